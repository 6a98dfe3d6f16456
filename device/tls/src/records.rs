//! Keeps from embedded-tls the records that it would wrongly believe, or panic at.
//!
//! - It takes unencrypted records at any time, so anyone on the path could end a reply early, or make it panic.
//! - It panics at an encrypted record that holds nothing.
//! - Once the session is open, it panics at most handshake messages, and fails at a ticket that spans two records.
//!
//! [`Records`] sees each header, and [`Cipher`] each plaintext.

use core::cell::Cell;

use aes_gcm::{
    AeadCore, AeadInPlace, Aes128Gcm, Key, KeyInit, KeySizeUser,
    aead::{self, Buffer, Nonce, Tag},
};
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use embedded_tls::{Aes128GcmSha256, TlsCipherSuite};

use crate::groups;

const CHANGE_CIPHER_SPEC: u8 = 20;
const ALERT: u8 = 21;
const HANDSHAKE: u8 = 22;
const ENCRYPTED: u8 = 23;

/// A type, two bytes of version, and two of length.
type Header = [u8; 5];

/// Both bytes of an encrypted record's version.
const VERSION: u8 = 3;

/// embedded-tls makes a new cipher for each record, and tells it only the header. So this, in place of the version's
/// first byte, is how the cipher learns that the session is open.
const OPEN_MARK: u8 = 0xFF;

/// The connection, less the records that have no place in it.
pub struct Records<'a, T> {
    connection: T,
    is_open: &'a Cell<bool>,
    is_first: bool,
    header: Header,
    /// How many bytes of the current record have yet to be passed on.
    header_left: usize,
    body_left: usize,
}

impl<'a, T: Read<Error = ErrorKind>> Records<'a, T> {
    pub fn new(connection: T, is_open: &'a Cell<bool>) -> Self {
        Self { connection, is_open, is_first: true, header: [0; _], header_left: 0, body_left: 0 }
    }

    async fn start_record(&mut self) -> Result<(), ErrorKind> {
        self.connection.read_exact(&mut self.header).await.or(Err(ErrorKind::ConnectionReset))?;
        match (core::mem::take(&mut self.is_first), self.is_open.get(), self.header) {
            (true, _, [HANDSHAKE | ALERT, VERSION, ..]) => {}
            (false, false, [CHANGE_CIPHER_SPEC, ..] | [ENCRYPTED, VERSION, VERSION, ..]) => {}
            (false, true, [ENCRYPTED, VERSION, VERSION, ..]) => self.header[1] = OPEN_MARK,
            _ => return Err(ErrorKind::InvalidData),
        }
        self.header_left = self.header.len();
        self.body_left = u16::from_be_bytes([self.header[3], self.header[4]]).into();
        Ok(())
    }
}

impl<T> ErrorType for Records<'_, T> {
    type Error = ErrorKind;
}

impl<T: Read<Error = ErrorKind>> Read for Records<'_, T> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        if self.header_left + self.body_left == 0 {
            self.start_record().await?;
        }
        if self.header_left > 0 {
            let count = buffer.len().min(self.header_left);
            buffer[..count].copy_from_slice(&self.header[self.header.len() - self.header_left..][..count]);
            self.header_left -= count;
            return Ok(count);
        }
        let most = buffer.len().min(self.body_left);
        let count = self.connection.read(&mut buffer[..most]).await?;
        self.body_left -= count;
        Ok(count)
    }
}

impl<T: Write<Error = ErrorKind>> Write for Records<'_, T> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        self.connection.write(bytes).await
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        self.connection.flush().await
    }
}

/// `TLS_AES_128_GCM_SHA256`, which every TLS 1.3 server must have, with [`Cipher`] and [`groups::Hash`].
pub struct Suite;

impl TlsCipherSuite for Suite {
    const CODE_POINT: u16 = Aes128GcmSha256::CODE_POINT;
    type Cipher = Cipher;
    type KeyLen = <Aes128GcmSha256 as TlsCipherSuite>::KeyLen;
    type IvLen = <Aes128GcmSha256 as TlsCipherSuite>::IvLen;
    type Hash = groups::Hash;
    type LabelBufferSize = <Aes128GcmSha256 as TlsCipherSuite>::LabelBufferSize;
}

/// AES-128-GCM, which also looks at what it has decrypted.
pub struct Cipher(Aes128Gcm);

impl KeySizeUser for Cipher {
    type KeySize = <Aes128Gcm as KeySizeUser>::KeySize;
}

impl KeyInit for Cipher {
    fn new(key: &Key<Self>) -> Self {
        Self(Aes128Gcm::new(key))
    }
}

impl AeadCore for Cipher {
    type NonceSize = <Aes128Gcm as AeadCore>::NonceSize;
    type TagSize = <Aes128Gcm as AeadCore>::TagSize;
    type CiphertextOverhead = <Aes128Gcm as AeadCore>::CiphertextOverhead;
}

impl AeadInPlace for Cipher {
    fn decrypt_in_place(&self, nonce: &Nonce<Self>, header: &[u8], record: &mut dyn Buffer) -> aead::Result<()> {
        let mut header = Header::try_from(header).or(Err(aead::Error))?;
        let is_open = core::mem::replace(&mut header[1], VERSION) == OPEN_MARK;
        self.0.decrypt_in_place(nonce, &header, record)?;
        // The true type follows the content, and zeros may pad it.
        let &kind = record.as_ref().iter().rfind(|&&byte| byte != 0).ok_or(aead::Error)?;
        // Sessions are never resumed, so tickets are of no use. After a key update, the next record fails to decrypt.
        if is_open && kind == HANDSHAKE {
            record.as_mut()[0] = HANDSHAKE;
            record.truncate(1);
        } else if kind == HANDSHAKE {
            groups::hide(record.as_mut());
        }
        Ok(())
    }

    fn encrypt_in_place_detached(
        &self,
        nonce: &Nonce<Self>,
        header: &[u8],
        text: &mut [u8],
    ) -> aead::Result<Tag<Self>> {
        self.0.encrypt_in_place_detached(nonce, header, text)
    }

    fn decrypt_in_place_detached(
        &self,
        nonce: &Nonce<Self>,
        header: &[u8],
        text: &mut [u8],
        tag: &Tag<Self>,
    ) -> aead::Result<()> {
        self.0.decrypt_in_place_detached(nonce, header, text, tag)
    }
}
