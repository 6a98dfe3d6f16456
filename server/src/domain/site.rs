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

    /// Whether the site cannot live under a path, because a request for it could also mean one of its own routes.
    pub fn is_own_path(path: &str) -> bool {
        const PAGES: [&str; 10] =
            ["analysis", "contests", "docs", "games", "healthz", "join", "leaderboard", "offline", "pair", "players"];
        let path = path.trim_matches('/').to_ascii_lowercase();
        PAGES.contains(&&*path) || matches!(path.split('/').next(), Some("api" | "static"))
    }

    /// The path of the public address, such as `/2048`. It is empty if there is none.
    pub(crate) fn path(&self) -> &str {
        let after_scheme = self.public_address.as_deref().and_then(|address| address.split_once("://"));
        after_scheme.and_then(|(_, rest)| Some(&rest[rest.find('/')?..])).unwrap_or_default()
    }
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
