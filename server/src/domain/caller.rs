//! Who sent a request: the player that its token names, and the network address that it came from.

use std::{
    net::{IpAddr, Ipv6Addr},
    sync::Arc,
};

use twenty48_protocol::{PlayerSummary, Scope};
use uuid::Uuid;

use super::{
    error::{Bar, Error, Result},
    keys::PlayerKey,
    secrets::Digest,
};

/// The sender of a valid token.
#[derive(Clone, Debug)]
pub(crate) struct Caller {
    pub(crate) key: PlayerKey,
    pub(crate) player: Arc<PlayerSummary>,
    pub(crate) is_banned: bool,
    pub(crate) scope: Scope,
    pub(crate) token_id: Uuid,
    pub(crate) token_sha256: Digest,
}

impl Caller {
    pub(crate) fn require_full(&self) -> Result<()> {
        const BEYOND_SCOPE: &str = "a `sync` token may only upload replays, read its own player and revoke itself";
        if self.scope == Scope::Full { Ok(()) } else { Err(Error::Forbidden(BEYOND_SCOPE)) }
    }

    pub(crate) fn require_unbanned(&self) -> Result<()> {
        if self.is_banned { Err(Bar::Banned.into()) } else { Ok(()) }
    }

    /// Refuses unless the caller may play: its token is a `full` one, and its player is not banned.
    pub(crate) fn require_player(&self) -> Result<()> {
        self.require_full().and_then(|()| self.require_unbanned())
    }
}

/// What the limits count as one client: an IPv4 address, or an IPv6 /64 network.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address(IpAddr);

impl From<IpAddr> for Address {
    fn from(address: IpAddr) -> Self {
        Self(match address.to_canonical() {
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}
