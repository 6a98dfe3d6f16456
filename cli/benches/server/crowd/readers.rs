//! Crowds that look: at the leaderboard page, at ranks among equal scores, and at a very long game.

use std::{sync::Arc, time::Duration};

use tokio::time;
use twenty48_client::protocol::{Replay, Seed, Uuid};
use twenty48_core::Game;

use super::{
    Crowd,
    site::{LONG_GAME_MOVES, Site},
    tally::Tally,
    visitor::Visitor,
};

/// As in `static/leaderboard/main.js`.
pub const REFRESH: Duration = Duration::from_secs(3);
const LIST: &str = "leaderboard?board=overall&period=all";

/// Opens 1,000 leaderboard pages, evenly over one [`REFRESH`].
pub fn pages(crowd: &mut Crowd, site: &Site, are_signed_in: bool) {
    for number in 0..1000 {
        let player = are_signed_in.then(|| site.ranked[number as usize]);
        crowd.tasks.spawn(page(site.visitor(), player, REFRESH * number / 1000, crowd.tally.clone()));
    }
}

/// Does what `static/leaderboard/` does on the first page, for a player who is not on that page.
async fn page(mut visitor: Visitor, player: Option<Uuid>, delay: Duration, tally: Tally) {
    time::sleep(delay).await;
    let mut socket = loop {
        match visitor.follow_leaderboard().await {
            Some(socket) => break socket,
            None => tally.add("sockets that did not open", 503),
        }
        time::sleep(REFRESH).await;
    };
    tally.add("first pages", visitor.get(&format!("{LIST}&limit=20")).await.status);
    let follow = async {
        loop {
            socket.receive().await.unwrap();
            tally.add("pushes", 200);
        }
    };
    let refresh = async {
        loop {
            if let Some(player) = player {
                tally.add("own ranks", visitor.get(&format!("{LIST}&around={player}&limit=1")).await.status);
            }
            tally.add("live games", visitor.get("games?limit=7").await.status);
            time::sleep(REFRESH).await;
        }
    };
    tokio::join!(follow, refresh);
}

/// Five times a second, somebody signs up and gets onto the leaderboard, which changes the `total` of every page.
pub fn newcomers(crowd: &mut Crowd, site: &Arc<Site>) {
    let (site, tally, mut arrivals) = (site.clone(), crowd.tally.clone(), time::interval(Duration::from_millis(200)));
    crowd.tasks.spawn(async move {
        loop {
            arrivals.tick().await;
            let mut game = Game::new(Seed::new(rand::random()));
            let (seed, play) = (game.seed(), || game.board().legal_moves().next().inspect(|&push| _ = game.play(push)));
            let replay = Replay::new(seed, std::iter::from_fn(play).take(50).collect(), false);
            let mut player = site.visitor().sign_up().await;
            tally.add("new players", player.post("replays", &serde_json::to_string(&replay).unwrap()).await.status);
        }
    });
}

/// Starts 32 readers who never pause. Half ask for the page around one of these players, and half follow a cursor there.
pub fn ranks(crowd: &mut Crowd, site: &Site, players: &[Uuid]) {
    for number in 0..32 {
        let (mut reader, tally) = (site.visitor(), crowd.tally.clone());
        let mut path = format!("{LIST}&around={}&limit=20", players[number * players.len() / 32]);
        crowd.tasks.spawn(async move {
            if number % 2 == 1 {
                path = format!("{LIST}&cursor={}&limit=20", reader.get(&path).await.text_at("/previous"));
            }
            loop {
                tally.add("pages among ties", reader.get(&path).await.status);
            }
        });
    }
}

/// Starts 300 viewers at the same instant. Each loads the game as its page does, and then plays its last moves from
/// `frames`, as a client with no rules of its own would, at 50 moves a second.
pub fn viewers(crowd: &mut Crowd, site: &Site) {
    for _ in 0..300 {
        let (mut viewer, tally) = (site.visitor(), crowd.tally.clone());
        let game = format!("games/{}", site.long_game.as_ref().unwrap());
        crowd.tasks.spawn(async move {
            tally.add("games", viewer.get(&game).await.status);
            tally.add("replays", viewer.get(&format!("{game}/replay")).await.status);
            let mut pause = Duration::from_secs(2).mul_f64(rand::random());
            for from in (LONG_GAME_MOVES - rand::random_range(2000..5000)..).step_by(100) {
                tally.add("frames", viewer.get(&format!("{game}/frames?from={from}&limit=100")).await.status);
                time::sleep(std::mem::replace(&mut pause, Duration::from_secs(2))).await;
            }
        });
    }
}
