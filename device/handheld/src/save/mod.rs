//! Everything that survives a power cut: the settings, the current game, the ten best games and the outbox, which holds the
//! finished games that the server does not have yet.
//!
//! Changes are made in RAM, and reach flash in [`Saves::flush`], which the main loop calls between animations.
//! `docs/handheld-sync.md` gives the format.

mod first_profile;
mod games;
mod journal;
mod outbox;
mod partition;
mod pool;
mod saves;
mod sector;
mod stored;
mod unsent;

pub use games::Identity;
pub use outbox::{BEST_GAMES, Refusal};
pub use partition::{PARTITION_BYTES, SECTOR_BYTES};
pub use saves::{Contents, Saves};
pub use sector::Summary;
pub(crate) use stored::{Account, Profile, Token};
pub use stored::{Entry, Leaderboard, Name, Player, Settings};
pub use unsent::{SetAside, Unsent};
