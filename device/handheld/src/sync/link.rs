//! The state that the screens share with the background work: what has been asked for, and how it is going.

use core::{
    cell::{Cell, RefCell},
    time::Duration,
};

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;
use twenty48_core::Seed;

use super::check::{Check, Marked};
use super::status::{Failure, Request, Status, WifiStatus};
use crate::{
    hardware::{Credentials, CredentialsError, Ssid},
    net::{AddressError, Networks, ServerAddress, timing::Backoff},
    save::{Leaderboard, Name, Player, Saves, SetAside, Token},
};

/// The longest delay before a failed request is tried again.
const LONGEST_RETRY: Duration = Duration::from_secs(5 * 60);

const MAX_NAME_LETTERS: usize = 24;

pub(super) type PairingCode = String<8>;

/// The build-time settings, which apply until the player sets others. An empty string means that there is no default.
#[derive(Clone, Copy, Default)]
pub struct Defaults<'a> {
    /// The Wi-Fi network's name.
    pub ssid: &'a str,
    /// Its password.
    pub password: &'a str,
    /// The server's address.
    pub server: &'a str,
}

/// What the screens and Improv use to control Wi-Fi and sync. Every method returns at once.
pub struct Link<'a, F> {
    pub(crate) saves: &'a Saves<F>,
    default_network: Option<Result<Credentials, CredentialsError>>,
    default_server: Option<Result<ServerAddress, AddressError>>,
    pub(super) state: RefCell<State>,
    revision: Cell<u32>,
}

pub(super) struct State {
    pub(super) wifi: WifiStatus,
    pub(super) chosen_network: Option<Credentials>,
    pub(super) is_scanning: bool,
    pub(super) networks: Networks,
    /// Counts the changes of server or player. A request that began before such a change is abandoned.
    pub(super) epoch: u32,
    pub(super) backoff: Backoff,
    /// The end of the pause that `Retry-After` asked for. Only a change of server ends it early.
    pub(super) paused_until: Option<Duration>,
    pub(super) failure: Option<Failure>,
    /// Why the server refused a queued name, if that happened after the player had left the rename screen.
    pub(super) unseen_refusal: Option<Failure>,
    /// Whether the player has yet to be shown the games that were set aside.
    pub(super) is_set_aside_unseen: bool,
    pub(super) is_unauthorized: bool,
    /// Whether the player must be fetched. Until then, the saved player may be one that a merge has deleted.
    pub(super) is_player_due: bool,
    pub(super) is_leaderboard_due: bool,
    pub(super) pairing_code: Option<PairingCode>,
    /// The code of a merge whose reply was lost, and which may have succeeded. Only a merge can claim that code again.
    pub(super) unheard_merge: Option<PairingCode>,
    pub(super) request: Request,
    pub(super) rank: Option<(Seed, u32)>,
    /// The uploaded game that the server may yet make assisted.
    pub(super) check: Option<Check>,
    pub(super) marked: Option<(Seed, Marked)>,
}

impl State {
    pub(super) fn retry_now(&mut self) {
        self.backoff.reset();
        // While the server has asked for a pause, the screen goes on showing why.
        self.failure.take_if(|_| self.paused_until.is_none());
    }

    /// Ends a request that cannot be sent. A new name is queued for later, but a pairing fails, since its code expires.
    pub(super) fn stop_waiting(&mut self, failure: Failure) {
        self.request = if self.pairing_code.take().is_some() { Request::Failed(failure) } else { Request::Queued };
    }
}

impl<'a, F: MultiwriteNorFlash> Link<'a, F> {
    /// Nothing is sent until the background work is run with this link.
    pub fn new(saves: &'a Saves<F>, defaults: Defaults<'_>) -> Self {
        let default_network = (!defaults.ssid.is_empty()).then(|| Credentials::new(defaults.ssid, defaults.password));
        let has_network = matches!(default_network, Some(Ok(_))) || saves.profile(|profile| profile.wifi.is_some());
        let state = State {
            wifi: if has_network { WifiStatus::Joining } else { WifiStatus::Unset },
            chosen_network: None,
            is_scanning: false,
            networks: Networks::new(),
            epoch: 0,
            backoff: Backoff::new(LONGEST_RETRY, random(saves)),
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
            check: None,
            marked: None,
        };
        let default_server = (!defaults.server.trim().is_empty()).then(|| defaults.server.parse());
        Self { saves, default_network, default_server, state: state.into(), revision: Cell::new(0) }
    }

    pub(super) fn state<R>(&self, read: impl FnOnce(&State) -> R) -> R {
        read(&self.state.borrow())
    }

    pub(super) fn change<R>(&self, change: impl FnOnce(&mut State) -> R) -> R {
        self.revision.set(self.revision.get().wrapping_add(1));
        change(&mut self.state.borrow_mut())
    }

    /// A counter that changes whenever the state does, so that the screen knows when to draw again.
    pub fn revision(&self) -> u32 {
        self.revision.get()
    }

    /// The state of the sync, with the cause of any failure.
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

    /// Why no request can be made at the moment, if that is so.
    pub(super) fn obstacle(&self) -> Option<Failure> {
        if self.saves.is_failing() {
            Some(Failure::Flash)
        } else if self.server().is_none() {
            Some(self.default_server.clone().and_then(Result::err).map_or(Failure::NoServer, Failure::DefaultServer))
        } else if self.is_online() {
            None
        } else if let (None, Some(Err(error))) = (self.ssid(), &self.default_network) {
            Some(Failure::DefaultWifi(*error))
        } else {
            Some(Failure::Offline)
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

    /// The rank that the server reported when the current game was uploaded.
    pub fn rank(&self) -> Option<u32> {
        self.state(|state| state.rank).filter(|&(seed, _)| seed == self.saves.game().seed()).map(|(_, rank)| rank)
    }

    /// Why the server has made the current game assisted since it was uploaded, if it has.
    pub fn marked(&self) -> Option<Marked> {
        self.state(|state| state.marked).filter(|&(seed, _)| seed == self.saves.game().seed()).map(|(_, why)| why)
    }

    /// Who the handheld plays as, once a server has given it a player.
    pub fn player(&self) -> Option<Player> {
        self.saves.profile(|profile| profile.account.as_ref().map(|account| account.player.clone()))
    }

    /// The token, if it came from the current server and that server has not rejected it.
    pub(super) fn token(&self) -> Option<Token> {
        let server = self.server().filter(|_| !self.state(|state| state.is_unauthorized))?;
        self.saves
            .profile(|profile| Some(profile.account.as_ref().filter(|account| account.server == server)?.token.clone()))
    }

    /// Asks for a new name. [`Self::request`] reports the progress.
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

    /// Claims a browser's pairing code, ignoring case, spaces and dashes. [`Self::request`] reports the progress.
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

    /// The progress of the last [`Self::rename`] or [`Self::pair`].
    pub fn request(&self) -> Request {
        self.state(|state| state.request.clone())
    }

    /// Whether the handheld shares a browser's player. If not, pairing moves its scores to that player for good.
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
            (state.check, state.marked) = (None, None);
            // The code was typed for another server or player, so the warning about merging may not have been shown.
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

    /// Whether the address has changed, and the player has yet to say if it is still the server that gave the token.
    pub fn has_server_changed(&self) -> bool {
        self.server().is_some_and(|server| self.must_ask_same_server(&server))
    }

    /// Sets the address, which is tried at once. The token is kept only if it is the `same_server`.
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

    /// Starts a scan for networks.
    pub fn scan(&self) {
        self.change(|state| state.is_scanning = true);
    }

    /// Whether a scan is under way.
    pub fn is_scanning(&self) -> bool {
        self.state(|state| state.is_scanning)
    }

    /// What the last scan found, strongest first.
    pub fn networks(&self) -> Networks {
        self.state(|state| state.networks.clone())
    }

    /// Tries a network, and saves it if it works. [`Self::wifi`] reports the progress.
    pub fn join(&self, credentials: Credentials) {
        self.change(|state| (state.chosen_network, state.wifi) = (Some(credentials), WifiStatus::Joining));
    }

    /// The state of the Wi-Fi connection.
    pub fn wifi(&self) -> WifiStatus {
        self.state(|state| state.wifi)
    }

    pub(super) fn is_online(&self) -> bool {
        self.wifi() == WifiStatus::Online
    }

    /// The name of the network that is being tried, or else of the saved one.
    pub fn ssid(&self) -> Option<Ssid> {
        let network = self.state(|state| state.chosen_network.clone()).or_else(|| self.saved_network())?;
        Some(network.ssid().clone())
    }

    pub(super) fn saved_network(&self) -> Option<Credentials> {
        self.saves.profile(|profile| profile.wifi.clone()).or_else(|| self.default_network.clone()?.ok())
    }
}

/// A number that differs between handhelds, to spread out their retries.
pub(super) fn random(saves: &Saves<impl MultiwriteNorFlash>) -> u32 {
    saves.game().seed().as_bytes().iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
