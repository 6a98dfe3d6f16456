//! A server with the default limits, filled with what some loads need.

use std::{
    net::{IpAddr, Ipv4Addr},
    sync::{
        LazyLock,
        atomic::{AtomicU32, Ordering},
    },
};

use twenty48_client::protocol::{Direction, Seed, Uuid};
use twenty48_server::testing::{Population, ScratchDatabase};

use super::{Load, visitor::Visitor};
use crate::{growth, program::Program};

/// A replay of 60,000 moves. No engine plays that long: a search that knew the seed found it.
const LONG_GAME: &str = include_str!("../../../../server/tests/fixtures/long-game.json");
pub const LONG_GAME_MOVES: u32 = 60_000;

/// Hints are asked for at different points of this game, since a hint on an empty board costs little.
static OPENING: LazyLock<(Seed, Vec<Direction>)> = LazyLock::new(|| growth::long_game(1500));

pub struct Site {
    server: Program,
    addresses: AtomicU32,
    /// Players whose scores are spread out.
    pub ranked: Vec<Uuid>,
    /// Players who tie for the last place, in their order.
    pub tied: Vec<Uuid>,
    /// The id of the game of 60,000 moves.
    pub long_game: Option<String>,
    _database: ScratchDatabase,
}

impl Site {
    pub async fn open(loads: &[Load]) -> Self {
        let number = |needs: fn(&Load) -> bool, players| if loads.iter().any(needs) { players } else { 0 };
        let population = Population {
            ranked: number(|load| matches!(load, Load::Pages | Load::SignedInPages), 10_000),
            tied: number(|load| matches!(load, Load::LastRank | Load::MiddleRanks), 100_000),
            playing: number(|load| matches!(load, Load::Pages | Load::SignedInPages), 20_000),
        };
        let database = ScratchDatabase::new().await;
        let mut players = database.populate(population).await.into_iter();
        let mut site = Self {
            server: Program::serve_with(&database.database(), &["--trusted-proxy", "127.0.0.1"]),
            addresses: AtomicU32::new(0),
            ranked: players.by_ref().take(population.ranked as usize).collect(),
            tied: players.take(population.tied as usize).collect(),
            long_game: None,
            _database: database,
        };
        if loads.contains(&Load::Viewers) {
            let uploaded = site.visitor().sign_up().await.post("replays", LONG_GAME).await.json();
            assert_eq!(uploaded["game"]["turn"], LONG_GAME_MOVES);
            site.long_game = uploaded["game"]["id"].as_str().map(String::from);
        }
        site
    }

    /// One that nobody has had, from the range that is set aside for benchmarks. It only ever goes in a header.
    pub fn address(&self) -> IpAddr {
        let first = Ipv4Addr::new(198, 18, 0, 1).to_bits();
        Ipv4Addr::from_bits(first + self.addresses.fetch_add(1, Ordering::Relaxed)).into()
    }

    /// Somebody at an address of their own.
    pub fn visitor(&self) -> Visitor {
        Visitor::new(self.server.client.clone(), self.address())
    }

    /// A new player, and a game of theirs that has gone on for so many moves.
    pub async fn player_at_turn(&self, turn: usize) -> (Visitor, Uuid) {
        let mut player = self.visitor().sign_up().await;
        let game = player.practise(OPENING.0, &OPENING.1[..turn]).await;
        player.hang_up();
        (player, game)
    }
}
