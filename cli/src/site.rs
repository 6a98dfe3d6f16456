//! The options of `twenty48 serve` that describe a site and say who may sign up there.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::{Context, ensure};
use twenty48_protocol::BoardName;
use twenty48_server::{BlockedWords, SiteOptions};
use url::Url;

const MAX_LIST_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[group(id = "site")]
#[command(next_help_heading = "The site")]
pub struct Options {
    /// The name at the top of every page
    #[arg(long, env = "TWENTY48_SITE_NAME", value_name = "NAME", default_value = SiteOptions::DEFAULT_NAME, value_parser = line::<40>)]
    site_name: String,
    /// How to reach you, such as an email address. It is at the foot of every page
    #[arg(long, env = "TWENTY48_CONTACT", value_name = "TEXT", value_parser = line::<200>)]
    contact: Option<String>,
    /// The address that people open, with its path if it has one [default: worked out for each visitor]
    #[arg(long, env = "TWENTY48_PUBLIC_ADDRESS", value_name = "URL", value_parser = public_address)]
    public_address: Option<String>,
    /// The leaderboard that the pages show first: overall, online, device (or offline), bots or assisted
    #[arg(long, env = "TWENTY48_DEFAULT_BOARD", value_name = "BOARD", default_value = "overall")]
    #[arg(value_parser = crate::leaderboard::board_name)]
    default_board: BoardName,
    /// Let people sign up only with this code, or with the code of a contest
    #[arg(long, env = "TWENTY48_INVITE_CODE", hide_env_values = true, value_name = "CODE", value_parser = invite_code)]
    invite_code: Option<String>,
    /// A text file of words that no new name may have, on separate lines or between commas
    #[arg(long, env = "TWENTY48_BLOCKED_WORDS", value_name = "FILE")]
    blocked_words: Option<PathBuf>,
}

impl Options {
    pub fn load(self) -> anyhow::Result<SiteOptions> {
        let Self { site_name: name, contact, public_address, default_board, invite_code, blocked_words } = self;
        let blocked_words = match blocked_words {
            Some(file) => {
                read_words(&file).with_context(|| format!("cannot read the blocked words in {}", file.display()))?
            }
            None => BlockedWords::default(),
        };
        Ok(SiteOptions { name, contact, public_address, default_board, invite_code, blocked_words })
    }
}

fn read_words(file: &Path) -> anyhow::Result<BlockedWords> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_LIST_BYTES + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() as u64 <= MAX_LIST_BYTES, "the file is larger than 1 MiB");
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(!is_malformed && !text.contains('\0'), "the file is not Unicode text; save it as UTF-8");
    let words = BlockedWords::parse(&text)?;
    tracing::info!("{} words are blocked in names", words.count());
    Ok(words)
}

fn line<const MAX_CHARACTERS: usize>(text: &str) -> Result<String, String> {
    let text = text.trim();
    let fits = (1..=MAX_CHARACTERS).contains(&text.chars().count()) && !text.contains(char::is_control);
    if fits { Ok(text.into()) } else { Err(format!("expected one line of 1 to {MAX_CHARACTERS} characters")) }
}

/// Spaces and dashes in a code are ignored, so a code of nothing else would let everybody in.
fn invite_code(text: &str) -> Result<String, String> {
    let code = line::<100>(text)?;
    if code.contains(char::is_alphanumeric) { Ok(code) } else { Err("expected letters or digits".into()) }
}

/// With no scheme it is plain HTTP, as in a browser.
fn public_address(text: &str) -> Result<String, String> {
    let text = text.trim();
    let url = Url::parse(&if text.contains("://") { text.into() } else { format!("http://{text}") }).ok();
    let address = |url: &Url| format!("{}{}", url.origin().ascii_serialization(), url.path());
    let url = (url.filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str() == address(url)))
        .ok_or("expected an address such as https://2048.example.org or https://example.org/2048")?;
    if SiteOptions::is_own_path(url.path()) {
        return Err(format!("the site uses the path {} itself", url.path()));
    }
    Ok(address(&url).trim_end_matches('/').into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_is_read_as_a_browser_would() {
        for (typed, address) in [
            (" HTTPS://2048.Example.org:443/ ", "https://2048.example.org"),
            ("192.168.1.20:2048", "http://192.168.1.20:2048"),
            ("den.local", "http://den.local"),
            ("example.org/games/2048/", "http://example.org/games/2048"),
        ] {
            assert_eq!(public_address(typed).unwrap(), address);
        }
        for wrong in [
            "",
            "https://example.org/games/",
            "den/api/v1",
            "den/Pair",
            "ftp://example.org",
            "http://me@example.org",
            "a b",
            "a?b",
        ] {
            assert!(public_address(wrong).is_err(), "{wrong}");
        }
    }
}
