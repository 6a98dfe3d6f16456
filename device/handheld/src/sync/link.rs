//! The state that the screens share with the background work: what has been asked for, and how it is going.
//!
//! The other files of `sync` add the methods for their own subjects.

use core::{
    cell::{Cell, RefCell},
    time::Duration,
};

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;
use twenty48_core::Seed;

use super::{
    check::{Check, Marked},
    status::{Failure, Period, Phone, Request, Status, WifiStatus},
};
use crate::{
    hardware::{Credentials, CredentialsError},
    net::{AddressError, Networks, ServerAddress, discovery::Servers, timing::Backoff},
    save::{Leaderboard, Player, Profile, Saves, SetAside, Settings, Token},
};

/// The longest delay before a failed request is tried again.
const LONGEST_RETRY: Duration = Duration::from_secs(5 * 60);

/// How long the server keeps a pairing request.
const OFFER_LIFETIME: Duration = Duration::from_secs(600);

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
    pub(super) default_network: Option<Result<Credentials, CredentialsError>>,
    pub(super) default_server: Option<Result<ServerAddress, AddressError>>,
    pub(super) state: RefCell<State>,
    revision: Cell<u32>,
}

pub(super) struct State {
    pub(super) wifi: WifiStatus,
    pub(super) chosen_network: Option<Credentials>,
    pub(super) is_scanning: bool,
    pub(super) networks: Networks,
    pub(super) is_looking: bool,
    pub(super) servers: Servers,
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
    /// Whether the server that rejects the token does not know its player either, and so may have lost all its data.
    pub(super) is_player_gone: bool,
    /// The best game's score, if it went to a server that may not be this one, until the player has been asked about it.
    pub(super) best_to_offer: Option<u32>,
    /// Whether games wait while the player is asked whose they are.
    pub(super) is_holding_games: bool,
    /// When to look for the server at another address.
    pub(super) search_at: Option<Duration>,
    /// Whether the player must be fetched. Until then, the saved player may be one that a merge has deleted.
    pub(super) is_player_due: bool,
    pub(super) is_leaderboard_due: bool,
    pub(super) recent: Option<Recent>,
    pub(super) errand: Option<Errand>,
    /// The code of a merge whose reply was lost, and which may have succeeded. Only a merge can claim that code again.
    pub(super) unheard_merge: Option<PairingCode>,
    pub(super) request: Request,
    pub(super) phone: Phone,
    pub(super) polling: Polling,
    /// A browser's player's token that is no longer used, and that the server has yet to revoke.
    pub(super) retired: Option<Token>,
    /// Whether Improv has just set the Wi-Fi, so that the screen should go on with the set-up.
    pub(super) is_cued: bool,
    pub(super) rank: Option<(Seed, u32)>,
    /// The uploaded game that the server may yet make assisted.
    pub(super) check: Option<Check>,
    pub(super) marked: Option<(Seed, Marked)>,
}

/// A request that the player waits for. It is made once, and is not queued.
#[derive(Clone, PartialEq)]
pub(super) enum Errand {
    Claim(PairingCode),
    /// Finds out whether this is the server that gave the token.
    Identify(ServerAddress),
}

/// The day's or the week's leaderboard. It is not saved, since with no clock the handheld could not tell its age.
pub(super) struct Recent {
    pub(super) period: Period,
    /// `None` until it has been fetched.
    pub(super) copy: Option<Leaderboard>,
}

/// When to ask whether a browser has confirmed the awaited token, and when its code has surely run out.
#[derive(Clone, Copy)]
pub(super) struct Polling {
    pub(super) next: Duration,
    pub(super) end: Duration,
}

impl From<Duration> for Polling {
    /// For a code that was made at `start`, or at any time before.
    fn from(start: Duration) -> Self {
        Self { next: start, end: start + OFFER_LIFETIME }
    }
}

impl State {
    fn new(random: u32) -> Self {
        Self {
            wifi: WifiStatus::Unset,
            chosen_network: None,
            is_scanning: false,
            networks: Networks::new(),
            is_looking: false,
            servers: Servers::new(),
            epoch: 0,
            backoff: Backoff::new(LONGEST_RETRY, random),
            paused_until: None,
            failure: None,
            unseen_refusal: None,
            is_set_aside_unseen: true,
            is_unauthorized: false,
            is_player_gone: false,
            best_to_offer: None,
            is_holding_games: false,
            search_at: None,
            is_player_due: true,
            is_leaderboard_due: true,
            recent: None,
            errand: None,
            unheard_merge: None,
            request: Request::Idle,
            phone: Phone::Idle,
            polling: Polling::from(Duration::ZERO),
            retired: None,
            is_cued: false,
            rank: None,
            check: None,
            marked: None,
        }
    }

    pub(super) fn retry_now(&mut self) {
        self.backoff.reset();
        // While the server has asked for a pause, the screen goes on showing why.
        self.failure.take_if(|_| self.paused_until.is_none());
    }

    /// Ends the requests that the player waits for, as they cannot be sent. Only a new name is queued for later.
    pub(super) fn stop_waiting(&mut self, failure: Failure) {
        if self.phone == Phone::Asking {
            self.phone = Phone::Failed(failure.clone());
        }
        if self.request == Request::Working {
            self.request = if self.errand.take().is_some() { Request::Failed(failure) } else { Request::Queued };
        }
    }
}

impl<'a, F: MultiwriteNorFlash> Link<'a, F> {
    /// Nothing is sent until the background work is run with this link.
    pub fn new(saves: &'a Saves<F>, defaults: Defaults<'_>) -> Self {
        let default_network = (!defaults.ssid.is_empty()).then(|| Credentials::new(defaults.ssid, defaults.password));
        let default_server = (!defaults.server.trim().is_empty()).then(|| defaults.server.parse());
        let state = State::new(random(saves)).into();
        let link = Self { saves, default_network, default_server, state, revision: Cell::new(0) };
        link.start_wifi();
        link
    }

    fn start_wifi(&self) {
        let wifi = if self.saved_network().is_some() { WifiStatus::Joining } else { WifiStatus::Unset };
        self.change(|state| state.wifi = wifi);
    }

    /// Forgets everything but the panel and the touch calibration, without which the screen might be of no use.
    pub fn factory_reset(&self) {
        self.saves.clear_games(|profile| {
            let Settings { panel, calibration, .. } = profile.settings;
            *profile =
                Profile { settings: Settings { panel, calibration, ..Settings::default() }, ..Profile::default() };
        });
        self.change(|state| *state = State { epoch: state.epoch.wrapping_add(1), ..State::new(random(self.saves)) });
        self.start_wifi();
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
        self.refresh_leaderboard(Period::All);
        self.change(|state| (state.is_unauthorized, state.unseen_refusal) = (false, None));
    }

    /// Asks the server for everything again, at its new address.
    pub(super) fn resume(&self) {
        self.sync_now();
        self.change(|state| {
            state.recent.iter_mut().for_each(|recent| recent.copy = None);
            (state.phone, state.search_at, state.is_player_gone) = (Phone::Idle, None, false);
        });
    }

    /// Also abandons whatever was under way, as it may have been for another server or player.
    pub(super) fn restart(&self) {
        self.resume();
        self.change(|state| {
            (state.epoch, state.rank) = (state.epoch.wrapping_add(1), None);
            (state.check, state.marked) = (None, None);
            // The warning about merging may not have been shown for a code that was typed before.
            if state.errand.take().is_some() {
                state.request = Request::Idle;
            }
        });
    }

    /// While `is_held`, no game is sent.
    pub fn hold_games(&self, is_held: bool) {
        self.state.borrow_mut().is_holding_games = is_held;
    }

    /// The progress of the last [`Self::rename`], [`Self::pair`] or [`Self::choose_server`].
    pub fn request(&self) -> Request {
        self.state(|state| state.request.clone())
    }

    /// The player's rank, once the current game has been uploaded.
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
}

/// A number that differs between handhelds, to spread out their retries.
pub(super) fn random(saves: &Saves<impl MultiwriteNorFlash>) -> u32 {
    saves.game().seed().as_bytes().iter().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
