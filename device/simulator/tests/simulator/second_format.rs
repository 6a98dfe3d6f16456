//! A flash with version 2 of the profile, which every later release must read in full. Never write the file again.
//!
//! Its first owner's three games are still in it. The next owner has played three, and asked to pair by phone.

use twenty48_handheld::sync::{Defaults, Link, Scores};
use twenty48_simulator::flash::Flash;

use crate::support::games::mount;

const IMAGE: &[u8] = include_bytes!("../format-2.flash");

#[test]
fn its_network_server_player_and_games_are_all_there() {
    let saves = mount(&Flash::holding(IMAGE));
    let link = Link::new(&saves, Defaults::default());
    assert_eq!(link.ssid().unwrap().as_bytes(), b"Caf\xE9");
    assert_eq!(link.server().unwrap().to_string(), "https://games.example/2048");
    assert_eq!(link.player().unwrap().id, "01a2c4ee-66e6-7359-8871-57dd60e92970");
    assert_eq!(link.scores(), Scores { sent_as: "Bob".try_into().ok(), unsent: 1, is_in_play: true, has_best: true });
    let best: Vec<_> = saves.best_games().iter().map(|game| (game.score, game.turn)).collect();
    assert_eq!((best, saves.game().score()), (vec![(168, 30), (76, 20), (44, 15)], 28));
}
