//! Hides the server's list of key exchange groups from embedded-tls.
//!
//! The list is only advice for later connections. But embedded-tls fails at a group that it does not know, and OpenSSL 4
//! lists some by default. So [`hide`] gives the extension a type that embedded-tls passes over, and [`Hash`](struct@Hash)
//! puts the true type back, since the transcript must be what the server sent.

use sha2::{
    Sha256,
    digest::{FixedOutput, HashMarker, Output, OutputSizeUser, Reset, Update, core_api::BlockSizeUser},
};

const ENCRYPTED_EXTENSIONS: u8 = 8;
const SUPPORTED_GROUPS: [u8; 2] = [0, 10];
/// It is in the range for private use, and a server may send only extensions that it was offered.
const HIDDEN_GROUPS: [u8; 2] = [0xFF, 10];

/// `messages` are the decrypted contents of a record of the handshake.
pub fn hide(messages: &mut [u8]) {
    if let Some(at) = find(messages, SUPPORTED_GROUPS) {
        messages[at..][..2].copy_from_slice(&HIDDEN_GROUPS);
    }
}

/// Where an extension starts, if `bytes` start with an EncryptedExtensions message that has it.
fn find(bytes: &[u8], wanted: [u8; 2]) -> Option<usize> {
    let number_at = |at: usize| Some(usize::from(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)));
    // The message's length is followed by that of its extensions.
    let (mut at, end) = (6, 6 + number_at(4)?);
    if !bytes.starts_with(&[ENCRYPTED_EXTENSIONS, 0]) || 4 + number_at(2)? != end {
        return None;
    }
    let message = bytes.get(..end)?;
    while message.get(at..at + 2)? != wanted {
        at += 4 + number_at(at + 2)?;
    }
    Some(at)
}

/// SHA-256, which takes a message with a hidden list for the message that was sent.
///
/// Keys are derived with it too. The odds that one looks like such a message are about 1 in 2⁶⁴, and the handshake would
/// then fail.
#[derive(Clone, Default)]
pub struct Hash(Sha256);

impl Update for Hash {
    fn update(&mut self, bytes: &[u8]) {
        let Some(at) = find(bytes, HIDDEN_GROUPS) else { return self.0.update(bytes) };
        for part in [&bytes[..at], &SUPPORTED_GROUPS, &bytes[at + 2..]] {
            self.0.update(part);
        }
    }
}

impl FixedOutput for Hash {
    fn finalize_into(self, output: &mut Output<Self>) {
        self.0.finalize_into(output);
    }
}

impl Reset for Hash {
    fn reset(&mut self) {
        self.0.reset();
    }
}

impl OutputSizeUser for Hash {
    type OutputSize = <Sha256 as OutputSizeUser>::OutputSize;
}

impl BlockSizeUser for Hash {
    type BlockSize = <Sha256 as BlockSizeUser>::BlockSize;
}

impl HashMarker for Hash {}
