//! Tokens and codes: how they are generated and read, and the hashes that the database keeps in place of the secret ones.

use std::net::SocketAddr;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use icu_normalizer::ComposingNormalizer;
use icu_properties::{CodePointSetData, props::Dash};
use rand::seq::IndexedRandom;
use sha2::{Digest as _, Sha256};
use uuid::Uuid;

pub(crate) type Digest = [u8; 32];

/// It leaves out 0, O, 1, I and L, which are easily misread.
const CODE_ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_LENGTH: usize = 8;
const CONTEST_CODE_LENGTH: usize = 6;

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> Digest {
    Sha256::digest(bytes).into()
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    bytes.iter().flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]).map(char::from).collect()
}

/// The prefix lets secret scanners recognise a token, and keeps it from starting with a dash on a command line.
pub(crate) fn new_token() -> String {
    token_of(rand::random())
}

/// The token that a claim of a code gives, which is the same whenever the claim is repeated with its secret key.
pub(crate) fn claimed_token(code: &Digest, retry_key: Uuid) -> String {
    token_of(sha256([&code[..], retry_key.as_bytes()].concat()))
}

fn token_of(secret: Digest) -> String {
    format!("t48_{}", BASE64_URL_SAFE_NO_PAD.encode(&secret[..27]))
}

/// Shows that the server at `own_end` holds a token's hash. Handhelds compute the same, so the text must never change.
pub(crate) fn proof(token_sha256: &Digest, nonce: [u8; 16], own_end: SocketAddr) -> Digest {
    let mac = Hmac::<Sha256>::new_from_slice(token_sha256).expect("an HMAC takes a key of any length");
    let text = format!("twenty48 proof\n{:032x}\n{own_end}", u128::from_be_bytes(nonce));
    mac.chain_update(text).finalize().into_bytes().into()
}

/// A token shows this only once the code is spent, so it gives nothing away.
pub(crate) fn pairing_id(code: &Digest) -> Uuid {
    Uuid::from_bytes(*code.first_chunk().expect("a digest is longer than a UUID"))
}

pub(crate) fn new_code() -> String {
    random_code(CODE_LENGTH)
}

pub(crate) fn new_contest_code() -> String {
    random_code(CONTEST_CODE_LENGTH)
}

fn random_code(length: usize) -> String {
    CODE_ALPHABET.choose_iter(&mut rand::rng()).into_iter().flatten().take(length).map(|&c| char::from(c)).collect()
}

/// The contest code that a person meant by this text, or `None` if it cannot be one.
pub(crate) fn contest_code(typed: &str) -> Option<String> {
    Some(bare_code(typed))
        .filter(|code| code.len() == CONTEST_CODE_LENGTH && code.bytes().all(|byte| CODE_ALPHABET.contains(&byte)))
}

pub(crate) fn code_digest(code: &str) -> Digest {
    sha256(bare_code(code))
}

/// It ignores letter case, spaces and dashes, since people copy a code with any of those.
pub(crate) fn bare_code(code: &str) -> String {
    let is_filler = |character: char| character.is_whitespace() || CodePointSetData::new::<Dash>().contains(character);
    ComposingNormalizer::new_nfkc().normalize(code).replace(is_filler, "").to_uppercase()
}
