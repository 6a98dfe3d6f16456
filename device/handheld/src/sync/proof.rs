//! Checks a server's proof that it holds the token's hash, which only the server that knows the token does.
//!
//! The proof covers a fresh nonce, so it cannot be replayed, and the address at which the server took the connection,
//! so one that is relayed from the real server by a machine at another address fails.

use heapless::{String, format};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};

use crate::{net::ServerAddress, save::Token};

/// The server finds the token by this much of its hash. The other 24 bytes stay secret.
const PREFIX_BYTES: usize = 8;

pub(super) struct Challenge {
    token_hash: [u8; 32],
    nonce: String<32>,
}

impl Challenge {
    pub(super) fn new(token: &Token, nonce: [u8; 16]) -> Self {
        Self { token_hash: Sha256::digest(token).into(), nonce: to_hex(&nonce) }
    }

    /// The body of `POST /proofs`.
    pub(super) fn body(&self) -> String<80> {
        let (prefix, nonce) = (to_hex(&self.token_hash[..PREFIX_BYTES]), &self.nonce);
        format!(r#"{{"token_prefix":"{prefix}","nonce":"{nonce}"}}"#).expect("both fit")
    }

    /// The address that counts is the one that was `dialled`, whatever the reply claims.
    pub(super) fn is_met(&self, dialled: &ServerAddress, mac: &str) -> bool {
        let message: String<144> = format!("twenty48 proof\n{}\n{}:{}", self.nonce, dialled.host(), dialled.port())
            .expect("the longest host fits");
        let expected = Hmac::<Sha256>::new_from_slice(&self.token_hash).expect("a key may have any length");
        let mut given = [0; 32];
        hex::decode_to_slice(mac, &mut given).is_ok() && expected.chain_update(message).verify_slice(&given).is_ok()
    }
}

fn to_hex(bytes: &[u8]) -> String<32> {
    let digits = &mut [0; 32][..2 * bytes.len()];
    hex::encode_to_slice(bytes, digits).expect("there are two digits for each byte");
    digits.iter().map(|&digit| char::from(digit)).collect()
}
