//! What an operator says about a site, and who may sign up there.

use twenty48_protocol::BoardName;

use super::blocked_words::BlockedWords;

#[derive(Clone, Debug)]
pub struct SiteOptions {
    pub name: String,
    /// Free text, such as an email address.
    pub contact: Option<String>,
    /// Where people reach the site, with no slash at its end. Without it, the server works one out for each request.
    pub public_address: Option<String>,
    /// The leaderboard that the pages show first. The API's own default stays `overall`, as released clients expect.
    pub default_board: BoardName,
    /// If there is one, signing up needs it or the code of a contest.
    pub invite_code: Option<String>,
    pub blocked_words: BlockedWords,
}

impl SiteOptions {
    pub const DEFAULT_NAME: &str = "twenty48";
}

impl Default for SiteOptions {
    fn default() -> Self {
        Self {
            name: Self::DEFAULT_NAME.into(),
            contact: None,
            public_address: None,
            default_board: BoardName::Overall,
            invite_code: None,
            blocked_words: BlockedWords::default(),
        }
    }
}
