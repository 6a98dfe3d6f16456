//! Servers that break the protocol. embedded-tls alone would believe several of them, and panic at others.

use std::sync::LazyLock;

use p256::SecretKey;
use sha2::{Digest, Sha256};
use twenty48_handheld::hardware::{Tls, TlsError, TlsError::*};

use crate::{
    certificates::{Certificate, Key, server},
    scripted::{Step::*, *},
    support::*,
};

static SITE: LazyLock<(Certificate, Certificate)> = LazyLock::new(root_and_leaf);

fn extensions() -> Step {
    Message(no_extensions())
}

fn certificate() -> Step {
    Message(chain(&[&SITE.1.der]))
}

fn sign_with(key: &Key) -> Step {
    Sign(SecretKey::from_sec1_der(&key.sec1()).unwrap())
}

fn sign() -> Step {
    sign_with(&SITE.1.key)
}

fn encrypted(kind: u8, content: &[u8]) -> Step {
    Encrypted([content, &[kind]].concat())
}

/// What the client reads, and whether the session ends properly.
fn follow(script: Vec<Step>) -> Result<(Vec<u8>, bool), TlsError> {
    block_on(client(&SITE.0.der).open(Scripted::new(script), HOST, 0)).map(|(mut session, _)| read_to_end(&mut session))
}

/// Takes `steps` in the middle of a reply, after a proper handshake.
fn interrupt_reply(steps: &[Step]) -> (String, bool) {
    let start = [Hello, extensions(), certificate(), sign(), Finish, encrypted(DATA, b"Hel")];
    let (reply, is_closed) =
        follow([&start, steps, &[encrypted(DATA, b"lo"), encrypted(ALERT, &[1, 0])]].concat()).unwrap();
    (String::from_utf8(reply).unwrap(), is_closed)
}

#[test]
fn padding_and_empty_data_are_passed_over() {
    assert_eq!(interrupt_reply(&[]), ("Hello".into(), true));
    assert_eq!(interrupt_reply(&[encrypted(DATA, b""), Encrypted(vec![b'-', DATA, 0, 0])]), ("Hel-lo".into(), true));
}

#[test]
fn a_handshake_needs_one_chain_and_then_one_signature() {
    let own = server(NAME, Key::p256()).self_signed();
    for (case, proof) in [
        ("nothing", vec![]),
        ("no signature", vec![certificate()]),
        ("no chain", vec![sign()]),
        ("an empty chain", vec![Message(chain(&[])), sign()]),
        ("no certificate in the chain", vec![Message(chain(&[b"Trust me"])), sign()]),
        ("the signature first", vec![sign(), certificate()]),
        ("a second chain", vec![certificate(), Message(chain(&[&own.der])), sign_with(&own.key)]),
        ("a chain after the signature", vec![certificate(), sign(), certificate()]),
        ("another key", vec![certificate(), sign_with(&own.key)]),
    ] {
        assert_eq!(follow([vec![Hello, extensions()], proof, vec![Finish]].concat()), Err(Invalid), "{case}");
    }
}

#[test]
fn a_handshake_may_not_be_signed_with_pkcs1() {
    let signature = Message(message(15, &[vec![4, 1], counted(2, &[1; 256])].concat()));
    assert_eq!(follow(vec![Hello, extensions(), certificate(), signature, Finish]), Err(Unsupported));
}

#[test]
fn a_handshake_that_is_cut_short_or_wrongly_finished_is_broken() {
    let proper = [Hello, extensions(), certificate(), sign()];
    for steps in 0..=proper.len() {
        assert_eq!(follow(proper[..steps].into()), Err(Broken));
    }
    assert_eq!(follow([&proper[..], &[Message(message(20, &[0; 32]))]].concat()), Err(Broken));
}

#[test]
fn what_is_not_tls_1_3_is_refused() {
    let retry = server_hello(&Sha256::digest("HelloRetryRequest"), &[0, 0x1D]);
    for answer in [b"HTTP/1.1 400 Bad Request\r\n\r\n".into(), b"SSH-2.0-OpenSSH\r\n".into(), record(HANDSHAKE, &retry)]
    {
        assert_eq!(follow(vec![Raw(answer)]), Err(Protocol));
    }
    assert_eq!(follow(vec![Hello, Raw(record(DATA, &[0; 16_641]))]), Err(Protocol));
}

#[test]
fn a_server_that_does_not_know_the_name_is_for_another() {
    assert_eq!(follow(vec![Raw(record(ALERT, &[2, 112]))]), Err(WrongName));
}

#[test]
fn an_unencrypted_record_after_the_hello_ends_the_session_as_broken() {
    assert_eq!(follow(vec![Hello, Raw(record(HANDSHAKE, &no_extensions())), certificate()]), Err(Protocol));
    for record in [record(ALERT, &[1, 0]), record(HANDSHAKE, &no_extensions()), record(20, &[1])] {
        assert_eq!(interrupt_reply(&[Raw(record)]), ("Hel".into(), false));
    }
}

#[test]
fn an_encrypted_record_with_no_type_ends_the_session_as_broken() {
    for content in [vec![], vec![0; 9]] {
        assert_eq!(follow(vec![Hello, Encrypted(content.clone())]), Err(Broken));
        assert_eq!(interrupt_reply(&[Encrypted(content)]), ("Hel".into(), false));
    }
}

#[test]
fn handshake_messages_in_an_open_session_are_passed_over() {
    let ticket = message(4, &[vec![0; 9], counted(2, &[7; 200]), vec![0, 0]].concat());
    let split_ticket = ticket.chunks(100).map(|part| encrypted(HANDSHAKE, part)).collect();
    for steps in [split_ticket, vec![extensions()], vec![certificate()], vec![Message(message(20, &[0; 32]))]] {
        assert_eq!(interrupt_reply(&steps), ("Hello".into(), true));
    }
}

/// The server is within its rights here. OpenSSL 4 lists SM2 by default.
#[test]
fn a_server_may_list_unknown_groups_and_any_number() {
    const SERVER_NAME: [u8; 4] = [0; 4];
    let (sm2, x25519) = ([0, 41], [0, 29]);
    for groups in [[x25519, sm2].concat(), x25519.repeat(20)] {
        let list = [&SERVER_NAME[..], &[0, 10], &counted(2, &counted(2, &groups))].concat();
        let script = vec![Hello, Message(message(8, &counted(2, &list))), certificate(), sign(), Finish];
        assert_eq!(follow([script, vec![encrypted(DATA, b"Hello")]].concat()), Ok((b"Hello".into(), false)));
    }
}
