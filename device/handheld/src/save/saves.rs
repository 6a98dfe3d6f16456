//! The interface that the screens and the sync use to read and change what is saved.

use core::cell::RefCell;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::Vec;
use twenty48_core::{Direction, Game, Move};

use super::{
    first_profile,
    games::{Games, Identity},
    journal::{Journal, Versioned},
    outbox::BEST_GAMES,
    partition::{LEADERBOARD_SECTOR, Medium, PROFILE_SECTOR, Partition},
    sector::{Mark, Summary},
    stored::{Leaderboard, Profile, Settings},
};

/// The saves, on a partition of `PARTITION_BYTES`. The screens and the sync share it within one task.
pub struct Saves<F> {
    pub(super) flash: RefCell<Partition<F>>,
    profile: RefCell<Kept<Profile>>,
    leaderboard: RefCell<Kept<Leaderboard>>,
    pub(super) games: RefCell<Games>,
}

impl Versioned for Profile {
    const VERSION: u8 = 2;

    fn read(version: u8, payload: &[u8]) -> Option<Self> {
        match version {
            1 => postcard::from_bytes::<first_profile::Profile>(payload).ok().map(Self::from),
            Self::VERSION => postcard::from_bytes(payload).ok(),
            _ => None,
        }
    }
}

impl Versioned for Leaderboard {
    const VERSION: u8 = 1;

    fn read(version: u8, payload: &[u8]) -> Option<Self> {
        postcard::from_bytes(payload).ok().filter(|_| version == Self::VERSION)
    }
}

/// A value and its journal.
struct Kept<T> {
    value: T,
    journal: Journal,
    is_flushed: bool,
}

impl<T: Versioned + Clone + PartialEq> Kept<T> {
    // Not inlined, so that the two journals and the games reuse the same stack space.
    #[inline(never)]
    fn mount(flash: &mut dyn Medium, first_sector: u32) -> Self {
        let (journal, value) = Journal::mount(flash, first_sector);
        Self { value, journal, is_flushed: true }
    }

    // Not inlined, or each call would add a copy of the value to the sync's stack frame.
    #[inline(never)]
    fn change(&mut self, change: impl FnOnce(&mut T)) {
        let before = self.value.clone();
        change(&mut self.value);
        self.is_flushed &= self.value == before;
    }

    fn flush(&mut self, flash: &mut dyn Medium) {
        if !core::mem::replace(&mut self.is_flushed, true) {
            self.journal.append(flash, &self.value);
        }
    }

    /// Writes the value, and leaves no older one in flash.
    fn flush_alone(&mut self, flash: &mut dyn Medium) {
        self.journal.replace(flash, &self.value);
        self.is_flushed = true;
    }
}

impl<F: MultiwriteNorFlash> Saves<F> {
    /// Reads what is saved, and writes nothing. Blank or foreign flash gives a fresh start.
    // Not inlined, or its buffers would stay in the stack frame of the caller, which never returns.
    #[inline(never)]
    pub fn mount(flash: F, identity: Identity) -> Self {
        let mut flash = Partition::new(flash);
        let profile = Kept::<Profile>::mount(&mut flash, PROFILE_SECTOR);
        Self {
            leaderboard: Kept::mount(&mut flash, LEADERBOARD_SECTOR).into(),
            games: Games::mount(&mut flash, identity, profile.value.first_game).into(),
            profile: profile.into(),
            flash: flash.into(),
        }
    }

    /// Writes every change. This costs nothing if there is none, but erases a sector when a game starts.
    pub fn flush(&self) {
        let flash = &mut *self.flash.borrow_mut();
        self.games.borrow_mut().flush(flash, self.resend());
        self.profile.borrow_mut().flush(flash);
        self.leaderboard.borrow_mut().flush(flash);
    }

    /// Whether [`Self::flush`] has nothing to do.
    pub fn is_flushed(&self) -> bool {
        self.games.borrow().is_flushed() && self.profile.borrow().is_flushed && self.leaderboard.borrow().is_flushed
    }

    /// Whether the chip has given an error. Play goes on, and nothing more is saved until the next boot.
    pub fn is_failing(&self) -> bool {
        self.flash.borrow().failed
    }

    /// What the menu has set.
    pub fn settings(&self) -> Settings {
        self.profile(|profile| profile.settings)
    }

    /// Replaces the settings.
    pub fn set_settings(&self, settings: Settings) {
        self.change_profile(|profile| profile.settings = settings);
    }

    /// The current game. A game that is over stays current until [`Self::new_game`].
    pub fn game(&self) -> Game {
        self.games.borrow().current.game
    }

    /// Makes a move, or returns `None` if the push shifts nothing. A game that ends goes to the outbox.
    pub fn play(&self, direction: Direction) -> Option<Move> {
        self.games.borrow_mut().play(&mut *self.flash.borrow_mut(), direction, self.resend())
    }

    /// Ends the current game, which goes to the outbox if it has a score, and starts another. This writes flash.
    pub fn new_game(&self) {
        self.games.borrow_mut().start_next(&mut *self.flash.borrow_mut(), self.resend());
    }

    /// Puts any position in play, for pictures of boards that would take days to reach. No moves lead to it, so it
    /// is lost at the next boot, and no server would accept it.
    pub fn stage(&self, game: Game) {
        self.games.borrow_mut().current.game = game;
    }

    /// Whether the game in play has had a hint or auto-play.
    pub fn assisted(&self) -> bool {
        self.games.borrow().current.marks.has(Mark::Assisted)
    }

    /// Makes the game in play assisted, unless it is over.
    pub fn mark_assisted(&self) {
        self.games.borrow_mut().mark_current(Mark::Assisted);
    }

    /// Whether this game's win has been shown.
    pub fn win_seen(&self) -> bool {
        self.games.borrow().current.marks.has(Mark::WinSeen)
    }

    /// Notes that this game's win has been shown.
    pub fn mark_win_seen(&self) {
        self.games.borrow_mut().mark_current(Mark::WinSeen);
    }

    /// The highest score of an unassisted game, the one in play included.
    pub fn best_score(&self) -> u32 {
        let finished = self.games.borrow().outbox.best().map_or(0, |game| game.summary.score);
        finished.max(if self.assisted() { 0 } else { self.game().score() })
    }

    /// The finished, unassisted games with the highest scores, best first.
    pub fn best_games(&self) -> Vec<Summary, BEST_GAMES> {
        self.games.borrow().outbox.best_games().iter().map(|game| game.summary).collect()
    }

    /// Forgets every game, and makes a `change` to the profile. This writes flash at once. One record does both, so a
    /// power cut leaves all or nothing, and the older records, with their passwords and tokens, are then erased.
    pub(crate) fn clear_games(&self, change: impl FnOnce(&mut Profile)) {
        let (flash, mut games) = (&mut *self.flash.borrow_mut(), self.games.borrow_mut());
        games.clear();
        self.change_leaderboard(|copy| *copy = Leaderboard::default());
        self.leaderboard.borrow_mut().flush(flash);
        self.change_profile(|profile| {
            change(profile);
            (profile.first_game, profile.resend) = (games.current.number, None);
        });
        self.profile.borrow_mut().flush_alone(flash);
    }

    /// Bytes that nobody else can foresee, and that differ for each `number` and each boot.
    pub(crate) fn nonce(&self, number: u32) -> [u8; 16] {
        self.games.borrow().identity.nonce(number)
    }

    pub(super) fn resend(&self) -> Option<u32> {
        self.profile(|profile| profile.resend)
    }

    pub(crate) fn profile<R>(&self, read: impl FnOnce(&Profile) -> R) -> R {
        read(&self.profile.borrow().value)
    }

    /// The profile is written at the next flush, and only if `change` altered it.
    pub(crate) fn change_profile(&self, change: impl FnOnce(&mut Profile)) {
        self.profile.borrow_mut().change(change);
    }

    pub(crate) fn is_profile_flushed(&self) -> bool {
        self.profile.borrow().is_flushed && !self.is_failing()
    }

    pub(crate) fn leaderboard<R>(&self, read: impl FnOnce(&Leaderboard) -> R) -> R {
        read(&self.leaderboard.borrow().value)
    }

    /// Like [`Self::change_profile`].
    pub(crate) fn change_leaderboard(&self, change: impl FnOnce(&mut Leaderboard)) {
        self.leaderboard.borrow_mut().change(change);
    }
}

/// What a copy of the partition holds. Any bytes will do, which suits a fuzzer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contents {
    /// The settings, or the defaults.
    pub settings: Settings,
    /// The last copy of the leaderboard.
    pub leaderboard: Leaderboard,
    /// The game in play, or a new one.
    pub game: Game,
    /// How many games wait for the server.
    pub unsynced: usize,
}

impl Contents {
    /// Reads `image` as a boot would. What is missing at its end counts as blank.
    pub fn read(mut image: &[u8]) -> Self {
        let profile = Kept::<Profile>::mount(&mut image, PROFILE_SECTOR).value;
        let games = Games::mount(&mut image, Identity { mac: [0; 6], entropy: [0; 32] }, profile.first_game);
        Self {
            settings: profile.settings,
            leaderboard: Kept::mount(&mut image, LEADERBOARD_SECTOR).value,
            game: games.current.game,
            unsynced: games.unsynced(profile.resend),
        }
    }
}
