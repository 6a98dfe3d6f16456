//! The server's speed and memory, each as a ratio within one run. It needs Linux.
//!
//!     cargo bench -p twenty48 --bench server [-- NAME…]
//!
//! With no name it runs those in `DEFAULT`. Under `cargo xtask postgres`, `moves` measures PostgreSQL too, the contests
//! and the crowds are on it, and `relay`, `distance`, `failover` and `frozen` can run.
//!
//! Databases go in `TMPDIR`, so that is the disk being measured.

mod connections;
mod contest;
mod crowd;
mod distance;
mod echo;
mod exports;
mod growth;
mod play;
#[path = "../../tests/support/program.rs"]
mod program;
#[path = "../../tests/support/relay.rs"]
mod relay;
mod reviews;

use std::{env, time::Duration};

const DEFAULT: [&str; 11] =
    ["moves", "idle", "connections", "hints", "reviews", "watchers", "turns", "admin", "players", "exports", "contest"];

#[tokio::main]
async fn main() {
    if let Ok(samples) = env::var(echo::VARIABLE) {
        return echo::serve(&samples).await;
    }
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let mut names: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    if names.is_empty() {
        names = DEFAULT.map(String::from).into();
    }
    for name in names {
        println!("## {name}");
        match &*name {
            "moves" => play::moves().await,
            "hints" => play::hints().await,
            "reviews" => reviews::beside_hints().await,
            "watchers" => play::watchers().await,
            "admin" => play::admin().await,
            "relay" => play::relay().await,
            "distance" => distance::games().await,
            "failover" => distance::failover().await,
            "frozen" => distance::frozen().await,
            "idle" => growth::idle().await,
            "connections" => connections::idle().await,
            "turns" => growth::turns().await,
            "players" => growth::players().await,
            "exports" => exports::memory().await,
            "contest" => contest::run(contest::FULL).await,
            "small-contest" => contest::run(contest::SMALL).await,
            "crowd" => crowd::run(None).await,
            row if row.starts_with("crowd/") => crowd::run(row.strip_prefix("crowd/")).await,
            "soak" => growth::soak().await,
            _ => panic!(
                "the benchmarks are moves, idle, hints, reviews, watchers, turns, admin, players, exports, contest, \
                 small-contest, crowd, crowd/ROW, connections, relay, distance, failover, frozen and soak"
            ),
        }
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn microseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e6
}
