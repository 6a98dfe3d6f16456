//! The kinds of game, and the policy of each.
//!
//! No other code decides anything by comparing kinds: it asks the [`Policy`]. So a new kind does not compile until it
//! has answered every question here.

use twenty48_protocol::Mode;

use super::list::Leaderboard::{self, Assisted, Bots, Device, Online, Overall};

/// The word of each kind is stored in `games.mode`, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
pub(crate) enum Kind {
    /// Played on the server, from a seed that the server drew.
    #[strum(serialize = "ranked")]
    Ranked,
    /// Played on the server, from a seed that the player chose.
    #[strum(serialize = "practice")]
    Practice,
    /// Played elsewhere, and uploaded as a replay when it had ended.
    #[strum(serialize = "device")]
    Uploaded,
    /// A ranked game in a contest, which gives it a deadline.
    #[strum(serialize = "contest")]
    Contest,
}

/// All that differs between the kinds of game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Policy {
    /// What the API calls the game. Released clients refuse a new word, so a new kind takes one of the present three.
    pub(crate) mode: Mode,
    pub(crate) seed: SeedShown,
    pub(crate) may_undo: bool,
    pub(crate) may_take_hints: bool,
    /// Whether `GET /games` lists it while it is being played.
    pub(crate) is_listed_live: bool,
    /// Whether it adds to its player's number of games when it finishes. Only such a game can be on a leaderboard.
    pub(crate) is_counted: bool,
    pub(crate) leaderboards: CountsOn,
    pub(crate) checked: Checked,
}

/// When an unassisted game is compared with the engines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Checked {
    Never,
    /// When it has finished, and is at the top of a list.
    InTop,
    /// While it is being played, and when it has finished.
    Always,
}

/// When anyone may see a game's seed, and so its replay, its frames and its review.
#[derive(Clone, Copy, Debug)]
pub(crate) enum SeedShown {
    Always,
    WhenFinished,
}

/// The leaderboards that a finished game counts on, with the main one first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CountsOn {
    unassisted: &'static [Leaderboard],
    assisted: &'static [Leaderboard],
    by_bot: &'static [Leaderboard],
}

impl Kind {
    pub(crate) const fn policy(self) -> Policy {
        match self {
            Self::Ranked => Policy {
                mode: Mode::Ranked,
                seed: SeedShown::WhenFinished,
                may_undo: false,
                may_take_hints: true,
                is_listed_live: true,
                is_counted: true,
                leaderboards: CountsOn { unassisted: &[Overall, Online], assisted: &[Assisted], by_bot: &[Bots] },
                checked: Checked::InTop,
            },
            Self::Contest => Policy { may_take_hints: false, checked: Checked::Always, ..Self::Ranked.policy() },
            Self::Practice => Policy {
                mode: Mode::Practice,
                seed: SeedShown::Always,
                may_undo: true,
                may_take_hints: true,
                is_listed_live: false,
                is_counted: false,
                leaderboards: CountsOn { unassisted: &[], assisted: &[], by_bot: &[] },
                checked: Checked::Never,
            },
            Self::Uploaded => Policy {
                mode: Mode::Device,
                seed: SeedShown::Always,
                may_undo: false,
                may_take_hints: false,
                is_listed_live: false,
                is_counted: true,
                leaderboards: CountsOn { unassisted: &[Overall, Device], assisted: &[Assisted], by_bot: &[Assisted] },
                checked: Checked::InTop,
            },
        }
    }

    /// The word that the database holds.
    pub(crate) fn word(self) -> &'static str {
        self.into()
    }
}

impl CountsOn {
    pub(crate) fn of(self, assisted: bool, bot: bool) -> &'static [Leaderboard] {
        match (bot, assisted) {
            (true, _) => self.by_bot,
            (false, true) => self.assisted,
            (false, false) => self.unassisted,
        }
    }

    /// Whether the game counts for its player's `best_score`, and so for its statistics.
    pub(crate) fn best_score(self, assisted: bool, bot: bool) -> bool {
        self.of(assisted, bot).contains(&Leaderboard::of_best_score(bot))
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;

    use super::*;

    #[test]
    fn a_kind_that_is_not_counted_is_on_no_leaderboard() {
        for policy in Kind::VARIANTS.iter().map(|kind| kind.policy()) {
            let CountsOn { unassisted, assisted, by_bot } = policy.leaderboards;
            assert!(policy.is_counted || [unassisted, assisted, by_bot].concat().is_empty(), "{policy:?}");
        }
    }

    /// An undo does not take a game off a leaderboard or out of its player's count, and it shows the tiles to come.
    #[test]
    fn a_kind_with_undo_counts_for_nothing_and_has_no_secret() {
        for policy in Kind::VARIANTS.iter().map(|kind| kind.policy()) {
            assert!(!policy.may_undo || !policy.is_counted && matches!(policy.seed, SeedShown::Always), "{policy:?}");
        }
    }
}
