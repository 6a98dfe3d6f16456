//! What a handheld asks of a server: to be paired from a browser, and a proof that the server knows its token.

use jiff::Timestamp;

use crate::{Player, forms};

object! {
    /// The body of `POST /pairing-requests`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewPairingRequest {
        /// Permanently moves the caller's games to the player who confirms. It needs the caller's own `full` token.
        #[serde(default, deserialize_with = "forms::flag")]
        #[cfg_attr(feature = "server", schema(value_type = Option<bool>))]
        pub merge: bool,
    }
}

impl NewPairingRequest {
    /// A request that merges, or that only asks for a new token.
    pub fn new(merge: bool) -> Self {
        Self { merge }
    }
}

object! {
    /// A request to be paired, as the handheld that made it sees it.
    pub struct PairingRequestWithToken {
        /// 8 letters and digits, for the handheld to show.
        pub code: String,
        /// It acts for the player who confirms, with the scope `sync`. For a merge it is the caller's own token, and
        /// otherwise a new one that does not work until then.
        pub token: String,
        /// The page on which a person confirms the request.
        pub url: String,
        /// When it can no longer be confirmed, which is ten minutes after it was made.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub expires_at: Timestamp,
    }
}

object! {
    /// A request to be paired that nobody has confirmed, as anyone with its code may see it.
    pub struct PairingRequest {
        /// The code, as the handheld shows it.
        pub code: String,
        /// The handheld's player, whose games would move to the player who confirms. Null if nothing would move.
        #[cfg_attr(feature = "server", schema(required))]
        pub merging: Option<Player>,
        /// When it can no longer be confirmed.
        #[serde(serialize_with = "forms::time")]
        #[cfg_attr(feature = "server", schema(value_type = String, format = DateTime))]
        pub expires_at: Timestamp,
    }
}

object! {
    /// The body of `POST /proofs`.
    #[serde(deny_unknown_fields)]
    pub struct Challenge {
        /// The first 8 bytes of the token's SHA-256, as 16 hex digits.
        #[serde(with = "forms::hex")]
        #[cfg_attr(feature = "server", schema(value_type = String))]
        pub token_prefix: [u8; 8],
        /// 16 random bytes that are used only once, as 32 hex digits.
        #[serde(with = "forms::hex")]
        #[cfg_attr(feature = "server", schema(value_type = String))]
        pub nonce: [u8; 16],
    }
}

impl Challenge {
    /// Asks about the token whose SHA-256 starts with `token_prefix`.
    pub fn new(token_prefix: [u8; 8], nonce: [u8; 16]) -> Self {
        Self { token_prefix, nonce }
    }
}

object! {
    /// A server's proof that it holds a token's hash.
    pub struct Proof {
        /// The server's own end of the connection, such as `192.0.2.1:2048`. If the caller connected to another address,
        /// the proof was relayed.
        pub address: String,
        /// 64 hex digits: the HMAC-SHA256, keyed by the token's SHA-256, of three lines with no line feed after the last:
        /// `twenty48 proof`, the nonce in lowercase hex, and `address`.
        pub mac: String,
    }
}
