//! Wi-Fi, the outbox's way to the server, the player and the leaderboard.
//!
//! The screens read and ask through a [`Link`], and never wait. [`Link::run`] does the work beside the main loop, in
//! the same task. It waits only for the clock and the network, and leaves the writing of flash to the main loop.

mod address;
mod api;
mod http;
mod jobs;
mod json;
mod network;
mod status;
pub(crate) mod timing;
mod wifi;
mod worker;

use core::{
    cell::{Cell, RefCell},
    time::Duration,
};

use embassy_futures::select::{Either3, select3};
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;
use twenty48_core::Seed;

use self::timing::Backoff;
pub use self::{
    address::{AddressError, ServerAddress},
    network::{Credentials, CredentialsError, JoinError, Network, Radio, Ssid, Tcp, TcpError},
    status::{Detail, Failure, Request, Status, WifiStatus},
    wifi::Networks,
};
pub use crate::save::{Entry, Leaderboard, Player, SetAside};
use crate::{
    hardware::Clock,
    improv,
    save::{Name, Saves, Token},
};

const MAX_NAME_LETTERS: usize = 24;

type PairingCode = String<8>;

/// A build's settings, which hold until the player sets others. Empty text means none.
#[derive(Clone, Copy, Default)]
pub struct Defaults<'a> {
    /// The Wi-Fi network's name.
    pub ssid: &'a str,
    /// Its password.
    pub password: &'a str,
    /// The server's address.
    pub server: &'a str,
}

/// The handheld's side of the network.
pub struct Link<'a, F> {
    pub(crate) saves: &'a Saves<F>,
    default_network: Option<Result<Credentials, CredentialsError>>,
    default_server: Option<Result<ServerAddress, AddressError>>,
    state: RefCell<State>,
    revision: Cell<u32>,
}

struct State {
    wifi: WifiStatus,
    chosen_network: Option<Credentials>,
    is_scanning: bool,
    networks: Networks,
    /// Counts the changes of server or player, each of which makes a request in flight moot.
    epoch: u32,
    backoff: Backoff,
    /// What `Retry-After` asked for. Unlike the backoff, only a change of server cuts it short.
    paused_until: Option<Duration>,
    failure: Option<Failure>,
    /// Why a queued name was refused while nobody was watching.
    unseen_refusal: Option<Failure>,
    /// Whether the player has yet to be shown the games that were set aside.
    is_set_aside_unseen: bool,
    is_unauthorized: bool,
    /// While this holds, the saved player may be one that a merge has done away with.
    is_player_due: bool,
    is_leaderboard_due: bool,
    pairing_code: Option<PairingCode>,
    /// The code of a merge that may have gone through unheard. Only another merge can claim it again.
    unheard_merge: Option<PairingCode>,
    request: Request,
    rank: Option<(Seed, u32)>,
}

impl State {
    fn retry_now(&mut self) {
        self.backoff.reset();
        // During a pause its cause stays on the screen.
        self.failure.take_if(|_| self.paused_until.is_none());
    }

    /// A name keeps, and a pairing code does not.
    fn stop_waiting(&mut self, failure: Failure) {
        self.request = if self.pairing_code.take().is_some() { Request::Failed(failure) } else { Request::Queued };
    }
}

impl<'a, F: MultiwriteNorFlash> Link<'a, F> {
    /// Nothing happens until [`Self::run`] is polled.
    pub fn new(saves: &'a Saves<F>, defaults: Defaults<'_>) -> Self {
        let default_network = (!defaults.ssid.is_empty()).then(|| Credentials::new(defaults.ssid, defaults.password));
        let has_network = matches!(default_network, Some(Ok(_))) || saves.profile(|profile| profile.wifi.is_some());
        let state = State {
            wifi: if has_network { WifiStatus::Joining } else { WifiStatus::Unset },
            chosen_network: None,
            is_scanning: false,
            networks: Networks::new(),
            epoch: 0,
            backoff: Backoff::new(worker::LONGEST_RETRY, random(saves)),
            paused_until: None,
            failure: None,
            unseen_refusal: None,
            is_set_aside_unseen: true,
            is_unauthorized: false,
            is_player_due: true,
            is_leaderboard_due: true,
            pairing_code: None,
            unheard_merge: None,
            request: Request::Idle,
            rank: None,
        };
        let default_server = (!defaults.server.trim().is_empty()).then(|| defaults.server.parse());
        Self { saves, default_network, default_server, state: state.into(), revision: Cell::new(0) }
    }

    /// Keeps the Wi-Fi up, syncs, and answers Improv on `serial`.
    pub async fn run(
        &self,
        clock: &impl Clock,
        mut radio: impl Radio,
        mut tcp: impl Tcp,
        mut serial: impl Read + Write,
    ) -> ! {
        let improv = improv::serve(self, clock, &mut serial);
        match select3(self.keep_wifi(clock, &mut radio), self.keep_synced(clock, &mut tcp), improv).await {
            Either3::First(never) | Either3::Second(never) | Either3::Third(never) => never,
        }
    }

    fn state<R>(&self, read: impl FnOnce(&State) -> R) -> R {
        read(&self.state.borrow())
    }

    fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        self.revision.set(self.revision.get().wrapping_add(1));
        change(&mut self.state.borrow_mut())
    }

    /// Changes whenever the link has news for a screen.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }

    /// How the sync stands, with the cause of any failure.
    pub fn status(&self) -> Status {
        match self.obstacle() {
            Some(Failure::NoServer) => Status::NoServer,
            Some(Failure::Offline) => Status::Offline,
            Some(failure) => Status::Failed(failure),
            None => self.state(|state| match (&state.failure, &state.unseen_refusal) {
                _ if self.has_server_changed() => Status::ServerChanged,
                _ if state.is_unauthorized => Status::Unauthorized,
                (Some(failure), _) => Status::Failed(failure.clone()),
                _ if state.is_player_due || state.is_leaderboard_due || self.saves.unsynced() > 0 => Status::Working,
                (None, Some(refusal)) => Status::Failed(refusal.clone()),
                (None, None) => Status::Synced,
            }),
        }
    }

    /// The games that the server has refused for good, if any.
    pub fn set_aside(&self) -> Option<SetAside> {
        self.saves.set_aside()
    }

    /// Whether a game is set aside that has not been shown since the boot.
    pub fn has_unseen_set_aside(&self) -> bool {
        self.state(|state| state.is_set_aside_unseen) && self.set_aside().is_some()
    }

    /// Notes that [`Self::set_aside`] has been shown.
    pub fn mark_set_aside_seen(&self) {
        self.change(|state| state.is_set_aside_unseen = false);
    }

    /// Tries again without waiting, unless the server has asked for a pause.
    pub fn sync_now(&self) {
        self.refresh_leaderboard();
        self.change(|state| (state.is_unauthorized, state.unseen_refusal) = (false, None));
    }

    /// The player's place when the game in play was sent.
    pub fn rank(&self) -> Option<u32> {
        self.state(|state| state.rank).filter(|&(seed, _)| seed == self.saves.game().seed()).map(|(_, rank)| rank)
    }

    /// Who the handheld plays as, once it has met a server.
    pub fn player(&self) -> Option<Player> {
        self.saves.profile(|profile| profile.account.as_ref().map(|account| account.player.clone()))
    }

    /// The token, if the server that is set gave it and still takes it.
    fn token(&self) -> Option<Token> {
        let server = self.server().filter(|_| !self.state(|state| state.is_unauthorized))?;
        self.saves
            .profile(|profile| Some(profile.account.as_ref().filter(|account| account.server == server)?.token.clone()))
    }

    /// Asks for a new name. [`Self::request`] follows it.
    pub fn rename(&self, name: &str) {
        let name =
            Name::try_from(name.trim()).ok().filter(|name| (1..=MAX_NAME_LETTERS).contains(&name.chars().count()));
        let request = if self.is_paired() {
            Request::Failed(Failure::Paired)
        } else if name.is_none() {
            Request::Failed(Failure::NameLength)
        } else {
            self.saves.change_profile(|profile| profile.new_name = name);
            Request::Working
        };
        self.change(|state| {
            (state.request, state.unseen_refusal) = (request, None);
            state.retry_now();
        });
    }

    /// Claims a code that a browser shows, in any case and with any spaces or dashes. [`Self::request`] follows it.
    pub fn pair(&self, typed: &str) {
        let mut code = PairingCode::new();
        let mut letters = typed.chars().filter(|letter| !letter.is_whitespace() && *letter != '-');
        let is_code =
            letters.all(|letter| letter.is_ascii_alphanumeric() && code.push(letter.to_ascii_uppercase()).is_ok());
        let code = (is_code && code.len() == code.capacity()).then_some(code);
        self.change(|state| {
            state.request = if code.is_some() { Request::Working } else { Request::Failed(Failure::CodeShape) };
            state.pairing_code = code;
        });
    }

    /// How the last [`Self::rename`] or [`Self::pair`] stands.
    pub fn request(&self) -> Request {
        self.state(|state| state.request.clone())
    }

    /// Whether the player is a browser's. Until then, pairing gives the scores to the other player for good.
    pub fn is_paired(&self) -> bool {
        self.player().is_some_and(|player| player.paired)
    }

    /// Forgets the player. The next one gets the outbox and the best game.
    pub fn start_as_new_player(&self) {
        let server = self.server().filter(|server| Some(server) != self.default_server());
        self.saves.change_profile(|profile| (profile.server, profile.account) = (server, None));
        self.saves.change_leaderboard(|copy| {
            copy.own = None;
            copy.top.iter_mut().for_each(|entry| entry.is_own = false);
        });
        self.restart();
    }

    fn restart(&self) {
        self.sync_now();
        self.change(|state| {
            (state.epoch, state.rank) = (state.epoch.wrapping_add(1), None);
            // It was typed for another server or player, and perhaps with no warning.
            if state.pairing_code.take().is_some() {
                state.request = Request::Idle;
            }
        });
    }

    /// Fetches the leaderboard again, and the name, which a browser may have changed.
    pub fn refresh_leaderboard(&self) {
        self.change(|state| {
            (state.is_leaderboard_due, state.is_player_due) = (true, true);
            state.retry_now();
        });
    }

    /// Reads the last copy of the leaderboard.
    pub fn leaderboard<R>(&self, read: impl FnOnce(&Leaderboard) -> R) -> R {
        self.saves.leaderboard(read)
    }

    /// Whether the copy has been fetched since it was last asked for, and the network is still there.
    pub fn leaderboard_is_fresh(&self) -> bool {
        self.is_online() && !self.state(|state| state.is_leaderboard_due)
    }

    /// The address that was typed, or else the build's, or else the one that gave the token.
    pub fn server(&self) -> Option<ServerAddress> {
        self.saves.profile(|profile| {
            let of_account = profile.account.as_ref().map(|account| &account.server);
            profile.server.as_ref().or(self.default_server()).or(of_account).cloned()
        })
    }

    fn default_server(&self) -> Option<&ServerAddress> {
        self.default_server.as_ref()?.as_ref().ok()
    }

    /// Whether there is a token that another address gave.
    pub fn must_ask_same_server(&self, address: &ServerAddress) -> bool {
        self.saves.profile(|profile| profile.account.as_ref().is_some_and(|account| account.server != *address))
    }

    /// Whether the player has yet to say if the address in force is the server that gave the token.
    pub fn has_server_changed(&self) -> bool {
        self.server().is_some_and(|server| self.must_ask_same_server(&server))
    }

    /// Sets the address, which is tried at once. The token follows only to the `same_server`.
    pub fn set_server(&self, address: ServerAddress, same_server: bool) {
        let is_another = self.must_ask_same_server(&address) && !same_server;
        self.saves.change_profile(|profile| {
            profile.account.take_if(|_| is_another);
            if let Some(account) = &mut profile.account {
                account.server = address.clone();
            }
            profile.server = Some(address).filter(|address| Some(address) != self.default_server());
        });
        if is_another {
            self.saves.change_leaderboard(|copy| *copy = Leaderboard::default());
        }
        self.change(|state| state.paused_until = None);
        self.restart();
    }

    /// Starts a search for networks.
    pub fn scan(&self) {
        self.change(|state| state.is_scanning = true);
    }

    /// Whether [`Self::networks`] is still to come.
    pub fn is_scanning(&self) -> bool {
        self.state(|state| state.is_scanning)
    }

    /// What the last search found, strongest first.
    pub fn networks(&self) -> Networks {
        self.state(|state| state.networks.clone())
    }

    /// Tries a network, and saves it if it works. [`Self::wifi`] follows it.
    pub fn join(&self, credentials: Credentials) {
        self.change(|state| (state.chosen_network, state.wifi) = (Some(credentials), WifiStatus::Joining));
    }

    /// How the radio stands.
    pub fn wifi(&self) -> WifiStatus {
        self.state(|state| state.wifi)
    }

    fn is_online(&self) -> bool {
        self.wifi() == WifiStatus::Online
    }

    /// The name of the network that is being tried, or else of the saved one.
    pub fn ssid(&self) -> Option<Ssid> {
        let network = self.state(|state| state.chosen_network.clone()).or_else(|| self.saved_network())?;
        Some(network.ssid().clone())
    }

    fn saved_network(&self) -> Option<Credentials> {
        self.saves.profile(|profile| profile.wifi.clone()).or_else(|| self.default_network.clone()?.ok())
    }
}

/// A number that differs from board to board.
fn random(saves: &Saves<impl MultiwriteNorFlash>) -> u32 {
    saves.game().seed().as_bytes().iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
