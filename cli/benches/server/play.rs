//! How fast moves are: alone, beside hints and watchers, and from one process to another.

use std::{
    env,
    io::{Seek, Write},
    time::{Duration, Instant},
};

use twenty48_load::{Latencies, Load, Report, Wire};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    echo, median, microseconds,
    program::{self, Program},
};

/// Each figure is the median of this many rounds. The rounds of the figures being compared alternate.
const ROUNDS: usize = 9;
const ROUND: Duration = Duration::from_secs(3);

/// Runs each load on its server, round after round.
async fn compare(runs: &[(&Program, Load)]) -> Vec<Vec<Report>> {
    let mut reports = vec![Vec::new(); runs.len()];
    for _ in 0..ROUNDS {
        for ((server, load), reports) in runs.iter().zip(&mut reports) {
            let report = load.run(&server.client, &mut Vec::new()).await.unwrap();
            assert_eq!(report.first_failure, None);
            reports.push(report);
        }
    }
    reports
}

fn rate(reports: &[Report]) -> f64 {
    median(reports.iter().map(|report| report.per_second(&report.moves)).collect())
}

/// The median ratio between neighbouring rounds, since a machine's speed can drift over a few rounds.
fn share(own: &[Report], other: &[Report]) -> f64 {
    median(own.iter().zip(other).map(|(own, other)| own.moves.count() as f64 / other.moves.count() as f64).collect())
}

fn latency(reports: &[Report], percent: f64) -> f64 {
    median(reports.iter().map(|report| microseconds(report.moves.percentile(percent))).collect())
}

fn sync_time() -> f64 {
    let mut file = tempfile::tempfile().unwrap();
    let time = |_| {
        let start = Instant::now();
        file.rewind().and_then(|()| file.write_all(&[1; 4096])).and_then(|()| file.sync_all()).unwrap();
        microseconds(start.elapsed())
    };
    median((0..500).map(time).collect())
}

pub async fn moves() {
    println!("a 4 KiB write and sync takes {:.0} µs", sync_time());
    let scratch = ScratchDatabase::sqlite();
    let sqlite = Program::serve(&scratch.database());
    let mut servers = vec![("echo", echo::start(&sqlite).await), ("SQLite", sqlite)];
    if let Ok(postgres) = env::var("TWENTY48_TEST_POSTGRES") {
        servers.push(("PostgreSQL", Program::serve(&ScratchDatabase::postgres(&postgres).await.database())));
    }
    for sockets in [64, 512] {
        let runs: Vec<_> = servers.iter().map(|(_, server)| (server, Load::new(sockets, ROUND))).collect();
        let reports = compare(&runs).await;
        for ((name, _), own) in servers.iter().zip(&reports) {
            println!(
                "{sockets:3} sockets, {name:10} {:7.0} a second, {:.2} of the echo, {:.2} of SQLite; p50 {:5.0} µs, \
                 p99 {:5.0} µs; replies of {} bytes",
                rate(own),
                share(own, &reports[0]),
                share(own, &reports[1]),
                latency(own, 50.0),
                latency(own, 99.0),
                own[0].reply_bytes / own[0].moves.count(),
            );
        }
    }
}

/// Runs a load alone, and then beside other traffic.
async fn burdened(plain: Load, burdened: Load) -> Vec<Report> {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let [without, with] = compare(&[(&server, plain), (&server, burdened)]).await.try_into().unwrap();
    for percent in [50.0, 99.0] {
        let (without, with) = (latency(&without, percent), latency(&with, percent));
        println!("p{percent} of a move: {without:.0} µs without, {with:.0} µs with: {:.2} times", with / without);
    }
    println!("moves a second: {:.0} without, {:.0} with", rate(&without), rate(&with));
    with
}

pub async fn hints() {
    let cores = std::thread::available_parallelism().unwrap().get();
    for (sockets, think) in [(64, 0), (64, 20), (1, 0)] {
        println!("{sockets} sockets that think for {think} ms, and {} analyses always queued:", 60 * cores);
        let plain = Load { think: Duration::from_millis(think), ..Load::new(sockets, ROUND) };
        let with = burdened(plain.clone(), Load { hints: 60 * cores, ..plain }).await;
        println!("analyses a second: {:.0}", with[0].per_second(&with[0].hints));
    }
}

pub async fn watchers() {
    // At this pace a game outlasts the round, so the watchers stay on one.
    let plain = Load { think: Duration::from_millis(5), ..Load::new(1, ROUND) };
    println!("one player who thinks for 5 ms, and 1,000 watchers:");
    let with = burdened(plain.clone(), Load { watchers: 1000, ..plain }).await;
    println!("updates a second: {:.0}", with[0].updates as f64 / ROUND.as_secs_f64());
}

fn check_delays(what: &str, delays: &Latencies, promised_ms: f64) {
    let [p50, max] = [50.0, 100.0].map(|percent| microseconds(delays.percentile(percent)) / 1000.0);
    println!("{what}: p50 {p50:.1} ms, at most {max:.1} ms, of {}", delays.count());
    assert!(max < promised_ms, "{promised_ms} ms are promised");
}

pub async fn admin() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let (player, _) = server.player("0").await;
    let mut watcher = Wire::open(&player, player.new_game().await.unwrap().id, None).await.unwrap();
    let mut delays = Latencies::default();
    for name in 0..20 {
        let start = Instant::now();
        program::admin(&scratch.database(), &["rename", &name.to_string(), &(name + 1).to_string()]).await;
        watcher.read_game().await.unwrap();
        delays.record(start.elapsed());
    }
    check_delays("from starting `admin rename` to a watcher's update", &delays, 1000.0);
}

pub async fn relay() {
    let postgres = env::var("TWENTY48_TEST_POSTGRES").expect("this runs under `cargo xtask postgres`");
    let database = ScratchDatabase::postgres(&postgres).await.database();
    let (one, two) = (Program::serve(&database), Program::serve(&database));
    let (player, token) = one.player("Ada").await;
    let measure = async |what: &str| {
        let mut delays = Latencies::default();
        while delays.count() < 100 {
            let game = player.new_game().await.unwrap().id;
            let mut mover = Wire::open(&one.client, game, Some(&token)).await.unwrap();
            let mut watcher = Wire::open(&two.client, game, None).await.unwrap();
            while let Some(direction) = mover.board().legal_moves().next().filter(|_| delays.count() < 100) {
                let start = Instant::now();
                mover.play(direction).await.unwrap();
                watcher.read_game().await.unwrap();
                delays.record(start.elapsed());
            }
        }
        check_delays(&format!("from sending a move to one server to its update from another, {what}"), &delays, 100.0);
    };
    measure("alone").await;
    let load = Load::new(64, Duration::from_secs(5));
    let mut bots = Vec::new();
    tokio::join!(measure("under full load"), load.run(&one.client, &mut bots)).1.unwrap();
}
