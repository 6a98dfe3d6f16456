//! What must not grow with the number of sockets, the length of a game, the number of players, or time.

use std::{
    fs,
    time::{Duration, Instant},
};

use twenty48_client::{
    Page,
    protocol::{BoardName, Direction, Period, Seed},
};
use twenty48_core::Game;
use twenty48_engines::{Engine, Engines};
use twenty48_load::{Load, Wire};
use twenty48_server::testing::ScratchDatabase;

use crate::{median, microseconds, program::Program};

/// Each socket has a game of its own and has made a move, so its buffers and its cached game count.
pub async fn idle() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let mut sockets = Vec::new();
    let mut open = async |players: usize| {
        for _ in 0..players {
            let token = server.client.create_bot(None).await.unwrap().token;
            let client = server.client.with_token(&token);
            for _ in 0..100 {
                let game = client.new_game().await.unwrap();
                let mut wire = Wire::open(&client, game.id, Some(&token)).await.unwrap();
                wire.play(game.legal_moves[0]).await.unwrap();
                sockets.push(wire);
            }
        }
        server.memory_kib()
    };
    let (few, many) = (open(1).await, open(99).await);
    println!("{few} KiB with 100 sockets, {many} KiB with 10,000: {:.1} KiB a socket", (many - few) as f64 / 9900.0);
}

pub fn long_game(turns: u32) -> (Seed, Vec<Direction>) {
    let play = |number: u8| {
        let (mut game, mut moves) = (Game::new(Seed::new([number; 32])), Vec::new());
        while game.turn() < turns {
            let best = Engines::built_in().analyse(game.board(), Engine::Network, Some(2), &mut || false).best()?;
            game.play(best);
            moves.push(best);
        }
        Some((game.seed(), moves))
    };
    (0..=255).find_map(play).expect("one of 256 games lasts")
}

pub async fn turns() {
    const MEASURED: usize = 512;
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let (client, token) = server.player("Ada").await;
    let (seed, moves) = long_game(10_000 + MEASURED as u32);
    let mut games = Vec::new();
    for start in [10_000, 10] {
        let mut wire = Wire::open(&client, client.practice(seed).await.unwrap().id, Some(&token)).await.unwrap();
        for &direction in &moves[..start] {
            wire.play(direction).await.unwrap();
        }
        games.push((wire, Vec::new()));
    }
    for _ in 0..MEASURED {
        for (wire, times) in &mut games {
            let start = Instant::now();
            wire.play(moves[wire.turn() as usize]).await.unwrap();
            times.push(microseconds(start.elapsed()));
        }
    }
    let [late, early] = [0, 1].map(|index| median(games[index].1.clone()));
    println!("a move: {early:.0} µs from turn 10, {late:.0} µs from turn 10,000: {:.2} times", late / early);
}

pub async fn players() {
    let mut sites = Vec::new();
    for players in [0, 10_000, 1_000_000] {
        let scratch = ScratchDatabase::sqlite();
        let ids = scratch.fill(players).await;
        println!("{players} players take {} KiB", fs::metadata(scratch.database().argument()).unwrap().len() / 1024);
        sites.push((scratch, ids));
    }

    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..21 {
        for (site, times) in [0, 2].into_iter().zip(&mut times) {
            let start = Instant::now();
            let mut server = Program::serve(&sites[site].0.database());
            times.push(microseconds(start.elapsed()));
            server.stop("TERM").await;
        }
    }
    let [none, many] = times.map(median);
    println!("start-up: {none:.0} µs with no players, {many:.0} µs with 1,000,000: {:.2} times", many / none);

    let servers = [1, 2].map(|site| Program::serve(&sites[site].0.database()));
    let (mut ranks, mut pages) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for _ in 0..2000 {
        for (index, Program { client, .. }) in servers.iter().enumerate() {
            let ids = &sites[index + 1].1;
            let (player, start) = (ids[rand::random_range(..ids.len())], Instant::now());
            let rank = client.leaderboard_around(BoardName::Overall, Period::All, player, 1).await.unwrap();
            ranks[index].push(microseconds(start.elapsed()));
            let (page, start) = (Page::at(&rank.next.or(rank.previous).unwrap(), 20), Instant::now());
            client.leaderboard(BoardName::Overall, Period::All, page).await.unwrap();
            pages[index].push(microseconds(start.elapsed()));
        }
    }
    for (what, [few, many]) in [("a rank", ranks.map(median)), ("a deep page", pages.map(median))] {
        println!("{what}: {few:.0} µs at 10,000 players, {many:.0} µs at 1,000,000: {:.2} times", many / few);
    }
}

/// Twenty minutes of play, watching, hints and reading. Each minute has new players, and half of them are deleted.
pub async fn soak() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    let size = |suffix| fs::metadata(scratch.database().argument() + suffix).map_or(0, |file| file.len() / 1024);
    let think = Duration::from_millis(2);
    let load = Load { watchers: 32, hints: 1, readers: 1, think, ..Load::new(64, Duration::from_secs(60)) };
    println!("minute    moves  games  failures  memory KiB  largest WAL KiB  database KiB");
    for minute in 1..=20 {
        let (mut wal, mut bots) = (0, Vec::new());
        let watch_wal = async {
            loop {
                tokio::time::sleep(Duration::from_millis(200)).await;
                wal = size("-wal").max(wal);
            }
        };
        let report = tokio::select! {
            report = load.run(&server.client, &mut bots) => report.unwrap(),
            never = watch_wal => never,
        };
        for bot in bots.iter().step_by(2) {
            bot.delete_me().await.unwrap();
        }
        let (moves, games, failures, memory) =
            (report.moves.count(), report.games, report.failures, server.memory_kib());
        println!("{minute:6} {moves:8} {games:6} {failures:9} {memory:11} {wal:16} {:13}", size(""));
    }
}
