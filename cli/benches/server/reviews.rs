//! How fast hints and a short review are, alone and beside long reviews. `taskset -c 0` measures one core.

use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use twenty48_client::{Client, protocol::Replay};
use twenty48_core::{Board, Game, Seed};
use twenty48_engines::Engines;
use twenty48_load::Latencies;
use twenty48_server::testing::ScratchDatabase;

use crate::{microseconds, program::Program};

const HINTS: usize = 500;
/// A pause between hints lets the reviews take the core, as it would between a player's hints.
const THINK: Duration = Duration::from_millis(5);
/// Any patience lets the client wait for a review that is under way.
const PATIENCE: Duration = Duration::from_secs(1);
const LONG_MOVES: usize = 10_000;
const SHORT_MOVES: usize = 1000;

pub async fn beside_hints() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let (client, (replay, boards)) = (&server.client, long_game());
    client.analyze(boards[0], None, None).await.unwrap();

    measure("alone", client, &boards, &file(&replay, SHORT_MOVES)).await;
    let mut long_reviews = JoinSet::new();
    for first in 0..8 {
        let (client, replay) = (client.with_patience(PATIENCE), replay.clone());
        long_reviews.spawn(async move {
            for less in (first..SHORT_MOVES).step_by(8) {
                client.review_file(&file(&replay, LONG_MOVES - less)).await.unwrap();
            }
        });
    }
    measure("beside 8 reviews of 10,000 moves", client, &boards, &file(&replay, SHORT_MOVES - 1)).await;
    assert!(long_reviews.try_join_next().is_none(), "the long reviews must last throughout");
}

/// The start of a game. Each length is another game to the server's cache.
fn file(replay: &Replay, moves: usize) -> Vec<u8> {
    serde_json::to_vec(&Replay::new(replay.seed, replay.moves[..moves].into(), true)).unwrap()
}

async fn measure(when: &str, client: &Client, boards: &[Board], file: &[u8]) {
    let mut hints = Latencies::default();
    for &board in boards.iter().step_by(LONG_MOVES / HINTS) {
        tokio::time::sleep(THINK).await;
        let start = Instant::now();
        client.analyze(board, None, None).await.unwrap();
        hints.record(start.elapsed());
    }
    let [p50, p99] = [50.0, 99.0].map(|percent| microseconds(hints.percentile(percent)));
    let start = Instant::now();
    client.with_patience(PATIENCE).review_file(file).await.unwrap();
    println!("{when}: a hint's p50 {p50:.0} µs, p99 {p99:.0} µs; a review of 1,000 moves {:.2?}", start.elapsed());
}

/// A game of [`LONG_MOVES`] by a quick search, and its board before each move.
fn long_game() -> (Replay, Vec<Board>) {
    let engines = Engines::built_in();
    let play = |number| {
        let (mut game, mut moves, mut boards) = (Game::new(Seed::new([number; 32])), Vec::new(), Vec::new());
        while moves.len() < LONG_MOVES {
            let best = engines.analyse(game.board(), engines.strongest(), Some(2), &mut || false).best()?;
            boards.push(game.board());
            moves.push(best);
            game.play(best);
        }
        Some((Replay::new(game.seed(), moves, true), boards))
    };
    (0..=u8::MAX).find_map(play).expect("the engine often lasts this long")
}
