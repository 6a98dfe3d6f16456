//! Parses a server's address in the forms that people type.

use core::{
    fmt::{self, Write},
    net::{Ipv4Addr, SocketAddrV4},
    str::FromStr,
};

use heapless::String;
use serde::{Deserialize, Serialize};

const DEFAULT_PORT: u16 = 2048;
const HTTP_PORT: u16 = 80;
const HTTPS_PORT: u16 = 443;

/// These are dropped from the end of a path, because people copy the address from a browser or from a bot's settings.
const PAGES: [&str; 3] = ["/leaderboard", "/pair", "/api/v1"];

/// Where the site is. It is stored in flash as it is, so a change to its fields changes the flash format.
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
    path: String<48>,
    is_secure: bool,
}

/// Why some text is not a server's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum AddressError {
    #[error("Type the server's address, such as 192.168.1.5.")]
    Empty,
    #[error("The address must start with https://, with http://, or with the host itself.")]
    Scheme,
    #[error("A host name has up to 80 letters, digits, dots and dashes.")]
    Host,
    #[error("An IP address is four numbers from 0 to 255, such as 192.168.1.5.")]
    Ip,
    #[error("The handheld has no IPv6. Use the server's IPv4 address.")]
    Ipv6,
    #[error("A port is a number from 1 to 65535.")]
    Port,
    #[error("After the host and port, type only the site's path, of up to 48 characters.")]
    Path,
}

impl ServerAddress {
    /// An http:// address with no path.
    pub(crate) fn plain(host: String<80>, port: u16) -> Self {
        Self { host, port, path: String::new(), is_secure: false }
    }

    /// A name in lower case, or an IPv4 address.
    pub fn host(&self) -> &str {
        &self.host
    }

    /// The port that was typed. The default is 2048 for a bare host, and a browser's after `http://` or `https://`.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// The path that the site lives under, such as `/2048`, or nothing.
    pub(crate) fn path(&self) -> &str {
        &self.path
    }

    /// Whether it is an https:// address.
    pub(crate) fn is_secure(&self) -> bool {
        self.is_secure
    }

    /// Whether a browser would leave the port out.
    pub(crate) fn has_usual_port(&self) -> bool {
        self.port == if self.is_secure { HTTPS_PORT } else { HTTP_PORT }
    }

    /// Whether it is a bare IP address, which a router may give to another machine, and which no certificate backs.
    pub(crate) fn can_move(&self) -> bool {
        !self.is_secure && self.host.parse::<Ipv4Addr>().is_ok()
    }
}

impl From<SocketAddrV4> for ServerAddress {
    fn from(address: SocketAddrV4) -> Self {
        Self::plain(heapless::format!("{}", address.ip()).expect("an IP address fits"), address.port())
    }
}

impl fmt::Display for ServerAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port, path, is_secure } = self;
        match is_secure {
            true if self.has_usual_port() => write!(f, "https://{host}{path}"),
            true => write!(f, "https://{host}:{port}{path}"),
            false => write!(f, "http://{host}:{port}{path}"),
        }
    }
}

impl FromStr for ServerAddress {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let (rest, usual_port) = match text.trim().split_once("://") {
            None => (text.trim(), DEFAULT_PORT),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (rest, HTTP_PORT),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (rest, HTTPS_PORT),
            Some(_) => return Err(AddressError::Scheme),
        };
        let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        if authority.starts_with('[') || authority.matches(':').count() > 1 {
            return Err(AddressError::Ipv6);
        }
        let (host, port) = match authority.split_once(':') {
            None => (authority, usual_port),
            Some((host, port)) => (host, port.trim().parse().ok().filter(|&port| port != 0).ok_or(AddressError::Port)?),
        };
        let (host, path) = (parse_host(host.trim())?, parse_path(path).ok_or(AddressError::Path)?);
        // Nobody serves plain HTTP on port 443, so a bare `host:443` means https:// too.
        Ok(Self {
            host,
            port,
            path,
            is_secure: usual_port == HTTPS_PORT || (usual_port, port) == (DEFAULT_PORT, HTTPS_PORT),
        })
    }
}

fn parse_path(text: &str) -> Option<String<48>> {
    let path = text.trim_end_matches('/');
    let without = |page: &str| {
        let (site, end) = path.split_at_checked(path.len().checked_sub(page.len())?)?;
        end.eq_ignore_ascii_case(page).then_some(site)
    };
    let path = PAGES.into_iter().find_map(without).unwrap_or(path);
    path.try_into().ok().filter(|_| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/.-_~%".contains(&byte)))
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
