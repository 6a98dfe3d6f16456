//! Parses a server's address in the forms that people type.

use core::{
    fmt::{self, Write},
    net::Ipv4Addr,
    str::FromStr,
};

use heapless::String;
use serde::{Deserialize, Serialize};

const DEFAULT_PORT: u16 = 2048;
const HTTP_PORT: u16 = 80;

/// The server's host and port. It is stored in flash as it is, so a change to its fields changes the flash format.
///
/// ```
/// # use twenty48_handheld::net::ServerAddress;
/// let address: ServerAddress = "192.168.1.5".parse().unwrap();
/// assert_eq!(address.to_string(), "http://192.168.1.5:2048");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ServerAddress {
    host: String<80>,
    port: u16,
}

/// Why some text is not a server's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AddressError {
    #[error("Type the server's address, such as 192.168.1.5.")]
    Empty,
    #[error("The handheld speaks plain HTTP, so it cannot use an https:// address.")]
    Https,
    #[error("The address must start with http://, or with the host itself.")]
    Scheme,
    #[error("A host name has up to 80 letters, digits, dots and dashes.")]
    Host,
    #[error("An IP address is four numbers from 0 to 255, such as 192.168.1.5.")]
    Ip,
    #[error("The handheld has no IPv6. Use the server's IPv4 address.")]
    Ipv6,
    #[error("A port is a number from 1 to 65535.")]
    Port,
    #[error("Leave out what follows the host and port.")]
    Path,
}

impl ServerAddress {
    /// A name in lower case, or an IPv4 address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port that was typed. The default is 2048 for a bare host, and 80 after `http://`, as in a browser.
    pub fn port(&self) -> u16 {
        self.port
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "http://{}:{}", self.host, self.port)
    }
}

impl FromStr for ServerAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (rest, usual_port) = match text.trim().split_once("://") {
            None => (text.trim(), DEFAULT_PORT),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (rest, HTTP_PORT),
            Some((scheme, _)) if scheme.eq_ignore_ascii_case("https") => return Err(AddressError::Https),
            Some(_) => return Err(AddressError::Scheme),
        };
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        if authority.starts_with('[') || authority.matches(':').count() > 1 {
            return Err(AddressError::Ipv6);
        }
        // These paths are allowed because people copy the address from a browser or from a bot's settings.
        if !["", "leaderboard", "api/v1"].iter().any(|known| path.trim_end_matches('/').eq_ignore_ascii_case(known)) {
            return Err(AddressError::Path);
        }
        let (host, port) = match authority.split_once(':') {
            None => (authority, usual_port),
            Some((host, port)) => (host, port.trim().parse().ok().filter(|&port| port != 0).ok_or(AddressError::Port)?),
        };
        Ok(Self { host: parse_host(host.trim())?, port })
    }
}

fn parse_host(text: &str) -> Result<String<80>, AddressError> {
    let mut host = String::new();
    if text.is_empty() {
        return Err(AddressError::Empty);
    } else if text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.') {
        write!(host, "{}", parse_ip(text).ok_or(AddressError::Ip)?).map_err(|_| AddressError::Ip)?;
    } else if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
        host.push_str(text).map_err(|_| AddressError::Host)?;
        host.make_ascii_lowercase();
    } else {
        return Err(AddressError::Host);
    }
    Ok(host)
}

/// Unlike core's parser it takes 192.168.001.005, which is how some routers show an address.
fn parse_ip(text: &str) -> Option<Ipv4Addr> {
    let mut numbers = text.split('.').map(|number| number.parse().ok());
    let ip = Ipv4Addr::new(numbers.next()??, numbers.next()??, numbers.next()??, numbers.next()??);
    numbers.next().is_none().then_some(ip)
}
