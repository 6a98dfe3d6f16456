//! Version 1 of the profile, which is only read. It has no https://, and no path in an address.

use heapless::String;
use serde::Deserialize;

use super::stored::{self, Name, Player, Settings, Token};
use crate::{hardware::Credentials, net::ServerAddress};

#[derive(Deserialize)]
pub(super) struct Profile {
    settings: Settings,
    wifi: Option<Credentials>,
    server: Option<Address>,
    account: Option<(Address, Token, Player)>,
    new_name: Option<Name>,
    resend: Option<u32>,
}

/// A host and a port.
type Address = (String<80>, u16);

impl From<Profile> for stored::Profile {
    fn from(Profile { settings, wifi, server, account, new_name, resend }: Profile) -> Self {
        let address = |(host, port)| ServerAddress::plain(host, port);
        // Whether the player has games was not recorded, and it is safer to warn of scores that are not there.
        let to_account =
            |(server, token, player)| stored::Account { server: address(server), token, player, has_games: true };
        Self {
            settings,
            wifi,
            server: server.map(address),
            account: account.map(to_account),
            new_name,
            resend,
            ..Self::default()
        }
    }
}
