//! Tokens and pairing codes: how they are generated, and the hashes that the database keeps in their place.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use icu_normalizer::ComposingNormalizer;
use icu_properties::{CodePointSetData, props::Dash};
use rand::seq::IndexedRandom;
use sha2::{Digest as _, Sha256};

pub(crate) type Digest = [u8; 32];

/// It leaves out 0, O, 1, I and L, which are easily misread.
const CODE_ALPHABET: &[u8] = b"23456789ABCDEFGHJKMNPQRSTUVWXYZ";
const CODE_LENGTH: usize = 8;

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> Digest {
    Sha256::digest(bytes).into()
}

pub(crate) fn hex(digest: &Digest) -> String {
    let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
    let digits = digest.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
    String::from_utf8(digits.as_flattened().to_vec()).expect("hex digits are ASCII")
}

/// The prefix lets secret scanners recognise a token, and keeps it from starting with a dash on a command line.
pub(crate) fn new_token() -> String {
    format!("t48_{}", BASE64_URL_SAFE_NO_PAD.encode(rand::random::<[u8; 27]>()))
}

pub(crate) fn new_code() -> String {
    CODE_ALPHABET
        .choose_iter(&mut rand::rng())
        .into_iter()
        .flatten()
        .take(CODE_LENGTH)
        .map(|&c| char::from(c))
        .collect()
}

/// It ignores letter case, spaces and dashes, since people copy a code with any of those.
pub(crate) fn code_digest(code: &str) -> Digest {
    let is_filler = |character: char| character.is_whitespace() || CodePointSetData::new::<Dash>().contains(character);
    sha256(ComposingNormalizer::new_nfkc().normalize(code).replace(is_filler, "").to_uppercase())
}
