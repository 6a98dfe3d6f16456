//! What a site says about itself.

use crate::{BoardName, words};

object! {
    /// A site, as its operator has set it up.
    pub struct Site {
        /// Its name, which is `twenty48` unless the operator has chosen one.
        pub name: String,
        /// How to reach the operator, as free text. Null if they have not said.
        #[cfg_attr(feature = "server", schema(required))]
        pub contact: Option<String>,
        /// An address that other people can open, with no slash at its end. Null if only the server's own machine can
        /// connect.
        #[cfg_attr(feature = "server", schema(required, example = "http://192.168.1.20:2048"))]
        pub address: Option<String>,
        /// The leaderboard that its pages show first.
        #[serde(deserialize_with = "words::or_unknown")]
        pub default_board: BoardName,
        /// Whether signing up needs an `invite`.
        pub invite_only: bool,
    }
}
