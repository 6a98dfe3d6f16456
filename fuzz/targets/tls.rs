//! What a TLS server sends to the handheld.
//!
//! An input is a script for a server that holds the keys, so that the fuzzer reaches what lies behind the encryption.
//! Each step is a kind, a length and that many bytes. The certificates are made anew in each run, by `openssl`.
#![no_main]

#[allow(dead_code, reason = "the crate's tests use the rest")]
#[path = "../../device/tls/tests/tls/certificates.rs"]
mod certificates;
#[allow(dead_code, reason = "the crate's tests use the rest")]
#[path = "../../device/tls/tests/tls/scripted.rs"]
mod scripted;

use std::{cell::RefCell, sync::LazyLock};

use certificates::{Key, YEAR_START, authority, server};
use embassy_futures::block_on;
use embedded_io_async::{Read, Write};
use p256::SecretKey;
use scripted::{Scripted, Step};
use twenty48_handheld::hardware::Tls;
use twenty48_tls::{Buffers, Client, Engine};

struct Site {
    root: Vec<u8>,
    /// The server's certificate, and then its issuer's.
    chain: [Vec<u8>; 2],
    key: SecretKey,
}

static SITE: LazyLock<Site> = LazyLock::new(|| {
    let root = authority("Root", Key::p384()).self_signed();
    let issuer = authority("Issuer", Key::rsa(2048)).with("nameConstraints = permitted;DNS:example").signed_by(&root);
    let leaf = server("IP:192.0.2.1, DNS:*.games.example, DNS:games.example", Key::p256()).signed_by(&issuer);
    Site { root: root.der, key: SecretKey::from_sec1_der(&leaf.key.sec1()).unwrap(), chain: [leaf.der, issuer.der] }
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&SITE); }, |bytes: &[u8]| {
    let script = read_script(bytes);
    let holds_leaf = |step: &Step| match step {
        Step::Message(bytes) => bytes.windows(SITE.chain[0].len()).any(|part| part == SITE.chain[0]),
        _ => false,
    };
    let is_proved = script.iter().skip_while(|step| !holds_leaf(step)).any(|step| matches!(step, Step::Sign(_)));

    let client = Client::new(RefCell::new(Engine::new(Box::new(Buffers::new()), &SITE.root, |bytes| bytes.fill(7))));
    block_on(async {
        let Ok((mut session, passed)) = client.open(Scripted::new(script), "games.example", 0).await else { return };
        assert!(is_proved, "a session needs the true certificate, and then its key's signature");
        assert_eq!(passed, YEAR_START);
        session.write_all(b"Hello").await.unwrap();
        session.flush().await.unwrap();
        while let Ok(1..) = session.read(&mut [0; 100]).await {}
    });
});

fn read_script(mut input: &[u8]) -> Vec<Step> {
    let mut script = Vec::new();
    while let [kind, length, rest @ ..] = input {
        let bytes;
        (bytes, input) = rest.split_at(rest.len().min((*length).into()));
        script.push(match kind % 8 {
            0 => Step::Hello,
            1 => Step::Message(bytes.into()),
            2 => Step::Message(changed_chain(bytes)),
            3 => Step::Sign(SITE.key.clone()),
            4 => Step::Finish,
            5 => Step::Encrypted(bytes.into()),
            6 => Step::Raw(scripted::record(20 + kind / 8 % 4, bytes)),
            _ => Step::Raw(bytes.into()),
        });
    }
    script
}

/// The message with the true certificates. Each three bytes of `changes` are a place in it, and bits to flip there.
fn changed_chain(changes: &[u8]) -> Vec<u8> {
    let mut message = scripted::chain(&[&SITE.chain[0], &SITE.chain[1]]);
    for &[high, low, bits] in changes.as_chunks().0 {
        let place = usize::from(u16::from_be_bytes([high, low])) % message.len();
        message[place] ^= bits;
    }
    message
}
