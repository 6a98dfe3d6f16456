//! Tells a player that a game has come to count as assisted, and why.

use std::time::Duration;

use twenty48_client::{
    Client, GameSocket,
    protocol::{AssistedBy, Game, Mode},
};
use twenty48_engines::agreement::STRETCH;

const POLL: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// A sentence for a reason that the player may not know of. It says what was seen, and not what anyone did.
pub fn why_assisted(game: &Game) -> Option<&'static str> {
    match game.assisted_by? {
        AssistedBy::EngineMatch => {
            Some("A long run of its moves matches an engine's, so this game counts as assisted.")
        }
        AssistedBy::Operator => Some("The site's operator has marked this game as assisted."),
        _ => None,
    }
}

/// Whether the engine check could make a game assisted.
pub fn may_match(game: &Game) -> bool {
    game.mode != Mode::Practice && !game.assisted && game.turn as usize >= STRETCH
}

/// Waits until the watched game is marked, stops watching it, and says why. If there is no game, or its socket fails,
/// this waits for ever. Safe to cancel.
pub async fn until_marked(watched: &mut Option<GameSocket>) -> &'static str {
    while let Some(socket) = watched {
        if let Some(why) = why_assisted(socket.game()) {
            *watched = None;
            return why;
        }
        if socket.changed().await.is_err() {
            *watched = None;
        }
    }
    std::future::pending().await
}

/// Waits a short while for the server's engine check. Returns whether that has changed why the game is assisted, or
/// `None` if it is still pending. A server that cannot say, as an older one cannot, has changed nothing.
pub async fn has_check_changed(client: &Client, game: &Game) -> Option<bool> {
    let outcome = async {
        loop {
            match client.game_check(game.id).await {
                Ok(check) if check.pending => tokio::time::sleep(POLL).await,
                check => return check.is_ok_and(|check| check.assisted_by != game.assisted_by),
            }
        }
    };
    tokio::time::timeout(LONGEST_WAIT, outcome).await.ok()
}
