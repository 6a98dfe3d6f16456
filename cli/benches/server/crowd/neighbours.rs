//! Neighbours who take more than their share, or who only seem to because they share an address.

use std::time::{Duration, Instant};

use tokio::time;
use twenty48_client::protocol::Uuid;
use twenty48_load::{Error, Wire};

use super::{Crowd, site::Site, tally::Tally};

/// The default speed in `static/play/autoplay.js`.
const AUTO_PLAY_PAUSE: Duration = Duration::from_millis(160);

/// Starts 16 callers at one address, who ask for one analysis of depth 5 after another, and wait when they are told to.
pub fn deep_searches(crowd: &mut Crowd, site: &Site) {
    let request = r#"{"board":[[512,256,64,16],[8,32,4,2],[4,2,0,0],[2,0,0,0]],"depth":5}"#;
    let address = site.address();
    for _ in 0..16 {
        let (mut caller, tally) = (site.visitor(), crowd.tally.clone());
        caller.address = address;
        crowd.tasks.spawn(async move {
            loop {
                let reply = caller.post("analysis", request).await;
                tally.add("deep searches", reply.status);
                let wait = reply.retry_after;
                if !wait.is_zero() {
                    caller.hang_up();
                    time::sleep(wait).await;
                }
            }
        });
    }
}

/// Starts 30 players on auto-play at one address, and one more there who asks for five hints a second by hand.
pub async fn classroom(crowd: &mut Crowd, site: &Site) {
    let (address, mut games) = (site.address(), Vec::new());
    for number in 0..=30 {
        let (mut player, game) = site.player_at_turn(100 + 20 * number).await;
        player.address = address;
        games.push((game, player.open(game).await));
    }
    let ((_, mut by_hand), tally) = (games.pop().unwrap(), crowd.tally.clone());
    crowd.tasks.spawn(async move {
        loop {
            tally.add("hints by hand", status(&by_hand.hint().await));
            time::sleep(Duration::from_millis(200)).await;
        }
    });
    for (game, wire) in games {
        crowd.tasks.spawn(auto_play(game, wire, crowd.tally.clone()));
    }
}

/// Does what the page does: it asks for a hint on the game's socket, sends that move, and pauses from then on.
pub async fn auto_play(game: Uuid, mut wire: Wire, tally: Tally) {
    time::sleep(AUTO_PLAY_PAUSE.mul_f64(rand::random())).await;
    let (first_turn, mut backoff) = (wire.turn(), Duration::ZERO);
    loop {
        tally.set_moves(game.as_u128(), wire.turn() - first_turn);
        let (hint, answered) = (wire.hint().await, Instant::now());
        tally.add("auto-play hints", status(&hint));
        if let Ok(best) = hint {
            wire.play(best.expect("the engine does not lose so soon")).await.unwrap();
            backoff = backoff.mul_f64(0.8);
        } else {
            backoff = (2 * backoff).clamp(Duration::from_millis(200), Duration::from_secs(3));
        }
        time::sleep_until((answered + AUTO_PLAY_PAUSE + backoff).into()).await;
    }
}

/// The status that HTTP would have given.
fn status<T>(outcome: &Result<T, Error>) -> u16 {
    match outcome {
        Ok(_) => 200,
        Err(Error::Refused { status, .. }) => *status,
        Err(error) => panic!("{error}"),
    }
}

/// Starts one player who renames in one loop and pairs in another, and pays no heed to a refusal.
pub async fn write_loops(crowd: &mut Crowd, site: &Site) {
    let (mut renamer, mut pairer, mut device) = (site.visitor().sign_up().await, site.visitor(), site.visitor());
    (pairer.token, pairer.address, device.address) = (renamer.token.clone(), renamer.address, renamer.address);
    let tally = crowd.tally.clone();
    crowd.tasks.spawn(async move {
        loop {
            let name = format!(r#"{{"name":"Loop {}"}}"#, rand::random::<u32>());
            tally.add("renames", renamer.call("PATCH", "players/me", &name).await.status);
        }
    });
    let tally = crowd.tally.clone();
    crowd.tasks.spawn(async move {
        loop {
            let pairing = pairer.post("pairings", r#"{"scope":"full"}"#).await;
            let status = match pairing.status {
                ..300 => device.post(&format!("pairings/{}/claim", pairing.text_at("/code")), "{}").await.status,
                refusal => refusal,
            };
            tally.add("new tokens", status);
        }
    });
}
