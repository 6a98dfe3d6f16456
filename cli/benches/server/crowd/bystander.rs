//! Somebody at an address of their own, who plays while the site is quiet and while it is crowded.

use std::time::{Duration, Instant};

use tokio::time;
use twenty48_client::protocol::{Direction, Uuid};
use twenty48_load::Latencies;

use super::{neighbours, site::Site, tally::Tally, visitor::Visitor};

/// It is far faster than a person, so that a short round has enough moves for a 99th percentile.
const BETWEEN_MOVES: Duration = Duration::from_millis(2);
const BETWEEN_HINTS: Duration = Duration::from_millis(50);

pub struct Bystander {
    player: Visitor,
    /// Every hint is for the same board of this game, so that all cost the same.
    hinted: Uuid,
}

impl Bystander {
    pub async fn new(site: &Site) -> Self {
        let (player, hinted) = site.player_at_turn(500).await;
        Self { player, hinted }
    }

    /// Plays ranked games on a socket, and keeps to a corner as a beginner does.
    pub async fn moves(&mut self, length: Duration) -> Latencies {
        let (mut wire, mut times) = (self.player.new_game().await, Latencies::default());
        let end = Instant::now() + length;
        while Instant::now() < end {
            let order = [Direction::Left, Direction::Down, Direction::Right, Direction::Up];
            let Some(direction) = order.into_iter().find(|&direction| wire.board().push(direction).is_some()) else {
                wire = self.player.new_game().await;
                continue;
            };
            time::sleep(BETWEEN_MOVES).await;
            let start = Instant::now();
            wire.play(direction).await.unwrap();
            times.record(start.elapsed());
        }
        times
    }

    pub async fn hints(&self, length: Duration) -> Latencies {
        let (mut wire, mut times) = (self.player.open(self.hinted).await, Latencies::default());
        let end = Instant::now() + length;
        while let start = Instant::now()
            && start < end
        {
            wire.hint().await.unwrap();
            times.record(start.elapsed());
            time::sleep(BETWEEN_HINTS).await;
        }
        times
    }
}

/// The moves a second of auto-play on a site where nothing else happens.
pub async fn lone_auto_play(site: &Site, length: Duration) -> f64 {
    let ((player, game), tally) = (site.player_at_turn(400).await, Tally::default());
    let mut wire = player.open(game).await;
    // The first hint unpacks the network.
    wire.hint().await.unwrap();
    let playing = neighbours::auto_play(game, wire, tally.clone());
    time::timeout(length, playing).await.expect_err("auto-play goes on for ever");
    assert!(tally.slowest_pace() > 0.0, "auto-play makes no move even on a quiet site");
    tally.slowest_pace()
}
