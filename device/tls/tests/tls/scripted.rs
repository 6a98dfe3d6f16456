//! A TLS 1.3 server that follows a script, so that it can say what no real server would. The fuzzer uses it too.

use std::collections::VecDeque;

use aes_gcm::{AeadInPlace, Aes128Gcm, KeyInit};
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use hkdf::Hkdf;
use p256::{
    PublicKey, SecretKey,
    ecdh::diffie_hellman,
    ecdsa::{Signature, SigningKey, signature::Signer},
    elliptic_curve::sec1::ToEncodedPoint,
};
use sha2::{Digest, Sha256};

// The types of record.
pub const ALERT: u8 = 21;
pub const HANDSHAKE: u8 = 22;
pub const DATA: u8 = 23;

/// The group P-256 and the length of its points, which start a key share.
const KEY_SHARE: [u8; 4] = [0, 0x17, 0, 65];

#[derive(Clone)]
pub enum Step {
    /// A proper ServerHello. What follows is under the handshake's keys.
    Hello,
    /// A handshake message with its header, in a record of its own.
    Message(Vec<u8>),
    /// A CertificateVerify by this key, over all messages so far.
    Sign(SecretKey),
    /// A proper Finished. What follows is under the session's keys.
    Finish,
    /// An encrypted record, whose last byte is its type.
    Encrypted(Vec<u8>),
    /// Bytes on the wire.
    Raw(Vec<u8>),
}

/// `bytes` after their length, which takes `width` bytes.
pub fn counted(width: usize, bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes()[4 - width..], bytes].concat()
}

pub fn message(kind: u8, body: &[u8]) -> Vec<u8> {
    [vec![kind], counted(3, body)].concat()
}

pub fn record(kind: u8, body: &[u8]) -> Vec<u8> {
    [vec![kind, 3, 3], counted(2, body)].concat()
}

pub fn no_extensions() -> Vec<u8> {
    message(8, &[0, 0])
}

pub fn chain(certificates: &[&[u8]]) -> Vec<u8> {
    let entries: Vec<_> = certificates.iter().flat_map(|der| [counted(3, der), vec![0, 0]].concat()).collect();
    message(11, &[vec![0], counted(3, &entries)].concat())
}

pub fn server_hello(random: &[u8], key_share: &[u8]) -> Vec<u8> {
    let extensions = [&[0, 43, 0, 2, 3, 4, 0, 51], &*counted(2, key_share)].concat();
    message(2, &[&[3, 3], random, &[0, 0x13, 1, 0], &counted(2, &extensions)].concat())
}

/// A connection that answers the ClientHello with the whole script, and then ends.
pub struct Scripted {
    script: Option<Vec<Step>>,
    output: VecDeque<u8>,
}

impl Scripted {
    pub fn new(script: Vec<Step>) -> Self {
        Self { script: Some(script), output: VecDeque::new() }
    }
}

impl ErrorType for Scripted {
    type Error = ErrorKind;
}

impl Read for Scripted {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        Ok(std::io::Read::read(&mut self.output, buffer).unwrap())
    }
}

impl Write for Scripted {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        if let Some(script) = self.script.take() {
            let (client_hello, secret) = (&bytes[5..], extract(&[0; 32], &[0; 32]));
            let mut keys = Keys { transcript: client_hello.into(), secret, traffic: secret, records: 0 };
            self.output = script.into_iter().flat_map(|step| keys.perform(step, client_hello)).collect();
        }
        Ok(bytes.len())
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}

/// The server's side of the key schedule, by section 7.1 of RFC 8446.
struct Keys {
    transcript: Vec<u8>,
    secret: [u8; 32],
    traffic: [u8; 32],
    records: u64,
}

impl Keys {
    fn perform(&mut self, step: Step, client_hello: &[u8]) -> Vec<u8> {
        let hash = Sha256::digest(&self.transcript);
        match step {
            Step::Hello => {
                let share = client_hello.windows(69).rfind(|bytes| bytes.starts_with(&KEY_SHARE)).unwrap();
                let theirs = PublicKey::from_sec1_bytes(&share[4..]).unwrap();
                let ours = SecretKey::from_slice(&[48; 32]).unwrap();
                let point = ours.public_key().to_encoded_point(false);
                let hello = server_hello(&[20; 32], &[&KEY_SHARE, point.as_bytes()].concat());
                self.transcript.extend(&hello);
                let shared = diffie_hellman(ours.to_nonzero_scalar(), theirs.as_affine());
                self.advance(shared.raw_secret_bytes(), "s hs traffic");
                record(HANDSHAKE, &hello)
            }
            Step::Message(bytes) => self.send(bytes),
            Step::Sign(key) => {
                let signed = [&[b' '; 64], &b"TLS 1.3, server CertificateVerify\0"[..], &hash].concat();
                let signature: Signature = SigningKey::from(key).sign(&signed);
                self.send(message(15, &[vec![4, 3], counted(2, signature.to_der().as_bytes())].concat()))
            }
            Step::Finish => {
                // HKDF's first half is an HMAC.
                let sent = self.send(message(20, &extract(&expand::<32>(&self.traffic, "finished", &[]), &hash)));
                self.advance(&[0; 32], "s ap traffic");
                sent
            }
            Step::Encrypted(bytes) => self.encrypt(&bytes),
            Step::Raw(bytes) => bytes,
        }
    }

    fn advance(&mut self, input: &[u8], label: &str) {
        self.secret = extract(&expand::<32>(&self.secret, "derived", &Sha256::digest([])), input);
        (self.traffic, self.records) = (expand(&self.secret, label, &Sha256::digest(&self.transcript)), 0);
    }

    fn send(&mut self, mut message: Vec<u8>) -> Vec<u8> {
        self.transcript.extend(&message);
        message.push(HANDSHAKE);
        self.encrypt(&message)
    }

    fn encrypt(&mut self, text: &[u8]) -> Vec<u8> {
        let mut nonce = expand::<12>(&self.traffic, "iv", &[]);
        nonce[4..].iter_mut().zip(self.records.to_be_bytes()).for_each(|(byte, count)| *byte ^= count);
        self.records += 1;
        let (header, mut text) = (&record(DATA, &vec![0; text.len() + 16])[..5], text.to_vec());
        let cipher = Aes128Gcm::new(&expand::<16>(&self.traffic, "key", &[]).into());
        let tag = cipher.encrypt_in_place_detached(&nonce.into(), header, &mut text).unwrap();
        [header, &text, &tag].concat()
    }
}

fn extract(salt: &[u8], input: &[u8]) -> [u8; 32] {
    Hkdf::<Sha256>::extract(Some(salt), input).0.into()
}

fn expand<const N: usize>(secret: &[u8], label: &str, context: &[u8]) -> [u8; N] {
    let info = [vec![0, N as u8], counted(1, format!("tls13 {label}").as_bytes()), counted(1, context)].concat();
    let mut output = [0; N];
    Hkdf::<Sha256>::from_prk(secret).unwrap().expand(&info, &mut output).unwrap();
    output
}
