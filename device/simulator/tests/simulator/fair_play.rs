//! What the handheld says when the server makes its game assisted.

use twenty48_handheld::save::Saves;
use twenty48_simulator::{Options, Simulator, flash::Flash};

use crate::{
    hands::*,
    online::wait_for_sync,
    support::{
        games::{IDENTITY, play},
        server::{TestServer, text},
    },
};

#[test]
fn a_game_that_matches_an_engine_loses_its_rank_on_the_screen_and_says_why() {
    let (server, flash) = (TestServer::start(), Flash::blank());
    let saves = Saves::mount(flash.clone(), IDENTITY);
    while play(&saves, 400).len() < 400 {
        saves.new_game();
    }
    saves.flush();
    let mut handheld = Simulator::new(Options { flash, server: Some(server.url()), ..Options::default() });
    handheld.swipe_until_over();
    wait_for_sync(&mut handheld);

    // Simulated time passes far more quickly than the server's, so it stands still until the server has decided.
    let games = server.get(&format!("/players/{}/games", handheld.state().player_id.clone().unwrap()));
    let check = format!("/games/{}/check", text(&games["games"][0]["id"]));
    while server.get(&check)["pending"] == true {
        std::thread::sleep(SECOND / 20);
    }
    handheld.wait_for_text("Moves match an engine");
    assert!(handheld.shows("ASSISTED SCORE") && !handheld.shows("rank"), "{:?}", handheld.state().texts);
}
