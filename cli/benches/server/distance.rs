//! Servers that are far from their PostgreSQL, that lose their connections to it, or that freeze while they hold locks.

use std::{
    env,
    time::{Duration, Instant},
};

use tokio::{task::JoinSet, time};
use twenty48_client::{Client, Error};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    median,
    program::{Program, eventually},
    relay::Relay,
};

const ROUND_TRIP: Duration = Duration::from_millis(5);
const PLAYERS_PER_SERVER: usize = 128;
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(3);

async fn scratch() -> ScratchDatabase {
    ScratchDatabase::postgres(&env::var("TWENTY48_TEST_POSTGRES").expect("run this under `cargo xtask postgres`")).await
}

async fn sign_up(server: &Program, players: usize) -> Vec<Client> {
    let sign_up = |client: Client| async move { client.with_token(&client.create_player(None).await.unwrap().token) };
    (0..players).map(|_| sign_up(server.client.clone())).collect::<JoinSet<_>>().join_all().await
}

/// Begins a ranked game, makes one move and resigns: three requests over REST.
async fn short_game(player: &Client) -> Result<(), Error> {
    let game = player.new_game().await?;
    player.play(&game, game.legal_moves[0]).await?;
    player.resign(game.id).await.map(drop)
}

async fn games_a_second(players: &[Client]) -> f64 {
    let start = Instant::now();
    let play = |player: Client| async move {
        let mut games = 0;
        while start.elapsed() < ROUND {
            short_game(&player).await.unwrap();
            games += 1;
        }
        games
    };
    let games: u32 = players.iter().cloned().map(play).collect::<JoinSet<_>>().join_all().await.into_iter().sum();
    f64::from(games) / start.elapsed().as_secs_f64()
}

pub async fn games() {
    let scratch = scratch().await;
    let relay = Relay::new(&scratch.database(), ROUND_TRIP);
    let servers = [&relay.database, &relay.database, &scratch.database()].map(Program::serve);
    let mut players = Vec::new();
    for server in &servers {
        players.extend(sign_up(server, PLAYERS_PER_SERVER).await);
    }
    let (far, near) = players.split_at(2 * PLAYERS_PER_SERVER);
    let runs = [
        ("5 ms away, one server, one player", &far[..1]),
        ("5 ms away, one server, 64 players", &far[..64]),
        ("5 ms away, two servers, 64 players each", &far[PLAYERS_PER_SERVER - 64..][..128]),
        ("5 ms away, one server, 128 players", &far[..PLAYERS_PER_SERVER]),
        ("no delay, one server, 128 players", near),
    ];
    let mut rates = vec![Vec::new(); runs.len()];
    for _ in 0..ROUNDS {
        for ((_, players), rates) in runs.iter().zip(&mut rates) {
            rates.push(games_a_second(players).await);
        }
    }
    let rates: Vec<_> = rates.into_iter().map(median).collect();
    for ((name, _), rate) in runs.iter().zip(&rates) {
        println!("{name:40} {rate:6.0} games a second, {:5.1} times one player's", rate / rates[0]);
    }
}

/// How long after every connection has gone silent under load each of 64 players has finished another game.
pub async fn failover() {
    let scratch = scratch().await;
    let relay = Relay::new(&scratch.database(), Duration::ZERO);
    let server = Program::serve(&relay.database);
    let players = sign_up(&server, 64).await;
    for _ in 0..ROUNDS {
        let cut = Instant::now() + Duration::from_secs(1);
        let play = |player: Client| async move {
            loop {
                let is_after_cut = Instant::now() > cut + Duration::from_millis(100);
                match short_game(&player).await {
                    Ok(()) if is_after_cut => return,
                    Ok(()) => {}
                    Err(_) => time::sleep(Duration::from_millis(100)).await,
                }
            }
        };
        let playing: JoinSet<_> = players.iter().cloned().map(play).collect();
        time::sleep_until(cut.into()).await;
        relay.fail_over();
        let health = server.health().await;
        playing.join_all().await;
        let took = cut.elapsed();
        println!("all play again after {took:.1?}; /healthz gave {health}, and then {}", server.health().await);
        assert!(took < Duration::from_secs(20));
    }
}

/// How long a new game waits on one server while another is frozen with the whole site locked.
pub async fn frozen() {
    const SITE_LOCKED: &str = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' \
                               AND (classid, objid, objsubid) = (2048, 1, 2) AND mode = 'ExclusiveLock' AND granted";
    let scratch = scratch().await;
    let other = Program::serve(&scratch.database());
    let relay = Relay::new(&scratch.database(), Duration::from_millis(100));
    let (frozen, (bystander, _)) = (Program::serve(&relay.database), other.player("Bystander").await);
    for leaver in sign_up(&frozen, ROUNDS).await {
        let meanwhile = async {
            eventually(async || (scratch.tamper(SITE_LOCKED).await > 0).then_some(())).await;
            frozen.signal("STOP");
            let start = Instant::now();
            bystander.new_game().await.unwrap();
            frozen.signal("CONT");
            start.elapsed()
        };
        let (_, waited) = tokio::join!(leaver.delete_me(), meanwhile);
        println!("a new game on the other server waited for {waited:.1?}");
        assert!(waited < Duration::from_secs(5));
    }
}
