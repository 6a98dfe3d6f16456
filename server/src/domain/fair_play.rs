//! The engine check's rules: which games it is for, what it concludes, and which figures make a game worth a look.

use twenty48_core::{Direction, Game};
use twenty48_engines::{
    Engines,
    agreement::{self, Comparison, LEAST_CHOICES, Scan},
};
use twenty48_protocol::{Agreement, Stretch};

use super::{
    error::{Error, Result},
    game::GameRecord,
    judgement::NO_MEMORY,
    kind::Checked,
    list::Leaderboard,
};

/// The leaderboards whose best games are checked, and how many of each list's.
pub(crate) const CHECKED_LEADERBOARDS: [Leaderboard; 3] =
    [Leaderboard::Overall, Leaderboard::Online, Leaderboard::Device];
pub(crate) const TOP: u32 = 100;

/// A shorter game can neither match an engine nor be measured.
pub(crate) const LEAST_MOVES: u32 = LEAST_CHOICES as u32;
/// A game that takes more nodes than this is checked in several passes, with other games' in between.
const NODES_A_PASS: u64 = 10_000_000;

/// A game is worth a look from this agreement in percent, this pace in moves a second, or this score.
pub(crate) const SUSPICIOUS_AGREEMENT: u32 = 65;
pub(crate) const SUSPICIOUS_PACE: u32 = 8;
pub(crate) const SUSPICIOUS_SCORE: u32 = 100_000;
/// Anyone can hammer the keys, but such a game ends sooner than this. So the pace of a shorter game says nothing.
pub(crate) const MOVES_FOR_PACE: u32 = 1000;

/// Where the check of a game stands. The word of each is stored in `checks.state`, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum CheckState {
    Due,
    /// Due as soon as the game is in the top of a list, which may be never.
    DueInTop,
    Checked,
    /// An operator has said that the game is not assisted, so it is never checked again.
    Cleared,
}

impl CheckState {
    /// The state in which a game waits for the check, or `None` if it has no need of one as it stands.
    pub(crate) fn waiting(game: &GameRecord) -> Option<Self> {
        match game.kind.policy().checked {
            _ if game.is_assisted() || game.state.turn() < LEAST_MOVES => None,
            Checked::Always => Some(Self::Due),
            Checked::InTop if !game.is_active() => Some(Self::DueInTop),
            Checked::InTop | Checked::Never => None,
        }
    }

    pub(crate) fn word(self) -> &'static str {
        self.into()
    }
}

/// What one pass over a game found.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    /// The next pass starts with the stretches that end at this move. `None` if no pass is left to make.
    pub(crate) resume_at: Option<u32>,
    /// `None` if this pass did not measure it.
    pub(crate) agreement: Option<Agreement>,
}

impl Finding {
    /// Makes one pass, which searches for up to a few seconds. It calls `pause` often.
    pub(crate) fn of(
        engines: &Engines,
        game: &GameRecord,
        moves: &[Direction],
        from: u32,
        pause: &mut dyn FnMut(),
    ) -> Result<Self> {
        // A game is compared with the built-in network even on a site that has its own.
        Engines::built_in().unpack().map_err(|_| NO_MEMORY)?;
        let (mut state, mut boards) = (Game::new(game.state.seed()), Vec::with_capacity(moves.len()));
        for &direction in moves {
            boards.push((state.board(), direction));
            state.play(direction).ok_or_else(|| Error::damaged("list of moves"))?;
            pause();
        }
        let mut comparison = Comparison::new(engines, boards);
        let (resume_at, agreement) = match comparison.scan(from, NODES_A_PASS, pause) {
            Scan::Match(agreement) => (None, Some(agreement)),
            Scan::NoneBefore(next) if next <= state.turn() => (Some(next), None),
            Scan::NoneBefore(next) => (game.is_active().then_some(next), comparison.sample(pause)),
        };
        Ok(Self { resume_at, agreement: agreement.map(shown) })
    }

    pub(crate) fn is_match(&self) -> bool {
        self.agreement.as_ref().is_some_and(|agreement| agreement.stretch.is_some())
    }
}

fn shown(agreement::Agreement { engine_name, agreed, choices, stretch }: agreement::Agreement) -> Agreement {
    let stretch = stretch.map(|moves| Stretch { first_move: *moves.start(), last_move: *moves.end() });
    Agreement { engine_name, agreed, choices, stretch }
}

/// Moves a second, to two decimals. `None` if no time passed, as in an uploaded game.
pub(crate) fn pace(game: &GameRecord) -> Option<f64> {
    let seconds = game.moved_at.duration_since(game.created_at).as_secs_f64();
    (seconds > 0.0).then(|| (f64::from(game.state.turn()) / seconds * 100.0).round() / 100.0)
}
