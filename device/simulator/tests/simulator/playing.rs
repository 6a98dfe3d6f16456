//! The game screen and its dialogs.

use std::time::Duration;

use twenty48_ai::{Entry, Heuristic, Settings, network::Network};
use twenty48_core::Direction::*;
use twenty48_handheld::{
    geometry::Point,
    hardware::{Clock, Key},
    sound::Sound,
};
use twenty48_simulator::{Options, Simulator};

use crate::{hands::*, support::games::one_move_from_winning};

fn labels(handheld: &Simulator) -> Vec<String> {
    handheld.state().buttons.iter().map(|(label, _)| label.clone()).collect()
}

#[test]
fn it_boots_into_the_saved_game_and_paints_what_the_animations_left() {
    let mut handheld = fresh();
    assert_eq!((handheld.screen(), handheld.state().turn), ("game", 0));
    assert_eq!(labels(&handheld), ["New game", "Hint", "Auto", "Menu"]);
    for _ in 0..40 {
        handheld.swipe_toward(handheld.legal_move());
    }
    let (before, picture) = (handheld.state().clone(), handheld.chips.panel.picture());
    handheld.power_cut();
    let after = handheld.state();
    assert_eq!((after.board, after.score, after.best, after.turn), (before.board, before.score, before.score, 40));
    assert!(handheld.chips.panel.picture() == picture);
}

#[test]
fn moves_in_quick_succession_are_all_played_and_saved_within_a_second() {
    let mut handheld = fresh();
    let mut turns = Vec::new();
    for _ in 0..40 {
        handheld.queue_key(Key::Arrow(handheld.legal_move()));
        handheld.run_until(handheld.chips.time.now() + SECOND / 20);
        turns.push(handheld.state().turn);
    }
    assert_eq!(turns, Vec::from_iter(1..=40));
    handheld.power_cut();
    assert!(handheld.state().turn >= 20, "only {} moves were saved", handheld.state().turn);
}

#[test]
fn new_game_asks_only_when_there_is_a_score_to_lose() {
    let mut handheld = fresh();
    handheld.press_each(&["New game"]);
    assert_eq!((handheld.screen(), handheld.state().unsynced), ("game", 0));

    handheld.swipe_until_scored();
    let score = handheld.state().score;
    handheld.press_each(&["New game"]);
    assert_eq!((handheld.screen(), labels(&handheld)), ("confirm", vec!["Yes".into(), "No".into()]));
    handheld.swipe_toward(handheld.legal_move());
    handheld.press_each(&["No"]);
    assert_eq!((handheld.screen(), handheld.state().score), ("game", score));

    handheld.press_each(&["New game", "Yes"]);
    let state = handheld.state();
    assert_eq!((state.screen, state.turn, state.best, state.unsynced), ("game", 0, score, 1));
}

#[test]
fn the_win_is_offered_until_it_is_answered_and_never_again() {
    let (flash, winning_move) = one_move_from_winning();
    let mut handheld = Simulator::new(Options { flash, ..Options::default() });
    handheld.swipe_toward(winning_move);
    assert_eq!((handheld.screen(), labels(&handheld)), ("won", vec!["Keep going".into(), "New game".into()]));
    assert_eq!(handheld.chips.led(), [false, true, false]);
    handheld.power_cut();
    handheld.press_each(&["New game", "No", "Keep going"]);
    handheld.power_cut();
    handheld.swipe_toward(handheld.legal_move());
    assert_eq!((handheld.screen(), handheld.chips.led()), ("game", [false; 3]));
}

#[test]
fn the_last_screen_outlives_a_power_cut_and_try_again_starts_over() {
    let mut handheld = fresh();
    handheld.swipe_until_over();
    let score = handheld.state().score;
    handheld.power_cut();
    assert!(handheld.shows("Game over") && handheld.shows(&format!("BEST SCORE {score}")));
    handheld.press_each(&["Menu", "Back", "Try again"]);
    let state = handheld.state();
    assert_eq!((state.screen, state.turn, state.best, state.unsynced), ("game", 0, score, 1));
}

#[test]
fn a_move_that_wins_and_ends_the_game_shows_the_last_screen_with_the_win() {
    let mut rows = NEARLY_OVER;
    rows[3] = [1024, 1024, 8, 32];
    let mut handheld = staged(rows, 18_000);
    handheld.arrow(Left);
    assert_eq!(handheld.screen(), "over");
    assert!(handheld.shows("You won!"));
}

#[test]
fn the_first_hint_asks_and_makes_the_game_assisted() {
    let mut handheld = fresh();
    handheld.swipe_until_scored();
    handheld.press_each(&["Hint", "No"]);
    assert_eq!((handheld.state().assisted, handheld.state().hint), (false, None));

    handheld.press_each(&["Hint", "Yes"]);
    let state = handheld.state().clone();
    assert!(state.board.legal_moves().any(|direction| Some(direction) == state.hint));
    assert!(state.assisted && state.best == 0 && handheld.shows("ASSISTED"));

    handheld.arrow(state.hint.unwrap());
    assert_eq!(handheld.state().hint, None);
    handheld.power_cut();
    handheld.press_each(&["Hint"]);
    assert!(handheld.state().hint.is_some());
    handheld.press_each(&["New game", "Yes"]);
    assert!(!handheld.state().assisted);
}

#[test]
fn hints_come_from_the_network_until_the_engine_is_changed() {
    let mut table = vec![Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
    let mut best_moves = |board| {
        [Network::handheld_move, Heuristic::handheld_move].map(|engine| engine(board, &mut table, &mut |_| false))
    };
    let mut handheld = fresh();
    let [network, heuristic] = loop {
        let moves = best_moves(handheld.state().board);
        if moves[0] != moves[1] {
            break moves;
        }
        handheld.arrow(moves[0].unwrap());
    };
    handheld.press_each(&["Hint", "Yes"]);
    assert_eq!(handheld.state().hint, network);
    handheld.press_each(&["Menu", "Engine", "Back", "Hint"]);
    assert_eq!(handheld.state().hint, heuristic);
}

#[test]
fn any_touch_or_key_stops_auto_play_and_does_nothing_else() {
    let mut handheld = fresh();
    handheld.press_each(&["Auto", "Yes"]);
    let stops: [fn(&mut Simulator); 3] = [
        |handheld| handheld.press_each(&["Menu"]),
        |handheld| handheld.swipe_toward(handheld.legal_move()),
        |handheld| handheld.arrow(handheld.legal_move()),
    ];
    for stop in stops {
        let start = handheld.state().turn;
        handheld.wait(3 * SECOND);
        let turn = handheld.state().turn;
        assert!(turn > start + 4);
        stop(&mut handheld);
        handheld.wait(SECOND);
        // A search that is short may finish before the touch screen is next read.
        assert!(!handheld.state().is_auto_playing && handheld.state().turn <= turn + 1 && handheld.screen() == "game");
        handheld.press_each(&["Auto"]);
    }
}

#[test]
fn a_swipe_cuts_a_long_search_short() {
    let about_to_ask = || {
        let mut handheld = staged([[2, 2, 8, 0], [4, 16, 0, 8], [16, 2, 32, 4], [64, 128, 256, 512]], 9000);
        handheld.press_each(&["Hint"]);
        handheld.key(Key::Select);
        handheld.queue_key(Key::Select);
        (handheld.chips.time.now(), handheld)
    };
    let (start, mut undisturbed) = about_to_ask();
    undisturbed.wait(Duration::ZERO);
    let search_time = undisturbed.chips.time.now() - start;
    assert!(undisturbed.state().hint.is_some() && search_time > Duration::from_millis(70), "{search_time:?}");

    let (start, mut handheld) = about_to_ask();
    let middle = Point::new(120, 160);
    for (ms, place) in [(40, Some(middle)), (100, Some(middle)), (110, Some(step(middle, Left, 60))), (150, None)] {
        handheld.chips.touch_screen.plan(start + Duration::from_millis(ms), place);
    }
    handheld.run_until(start + Duration::from_millis(100));
    assert_eq!(handheld.state().hint, None, "the search should have given way to the finger");
    handheld.wait(SECOND);
    assert_eq!((handheld.state().turn, handheld.state().hint), (501, None));
}

#[test]
fn auto_play_goes_through_the_win_to_the_end() {
    let mut handheld = staged(NEARLY_WON, 19_000);
    handheld.press_each(&["Auto", "Yes"]);
    handheld.wait(10 * SECOND);
    assert!(handheld.state().is_auto_playing && handheld.shows("2048"));
    handheld.key(Key::Back);
    assert_eq!(handheld.screen(), "game");

    let mut handheld = staged(NEARLY_OVER, 4000);
    handheld.press_each(&["Auto", "Yes"]);
    handheld.wait_for_text("Game over");
    assert!(!handheld.state().is_auto_playing && handheld.shows("ASSISTED SCORE"));
}

#[test]
fn the_build_switch_boots_into_auto_play_and_spares_a_persons_score() {
    let mut handheld = fresh();
    handheld.swipe_until_scored();
    let score = handheld.state().score;
    handheld.options.auto_play = true;
    handheld.power_cut();
    handheld.wait(2 * SECOND);
    let state = handheld.state();
    assert!(state.is_auto_playing && state.assisted && state.turn > 3);
    assert_eq!((state.best, state.unsynced), (score, 1));
}

#[test]
fn each_event_has_its_sound_unless_sound_is_off() {
    use Sound::*;
    let heard = |rows, direction| {
        let mut handheld = staged(rows, 100);
        handheld.arrow(direction);
        handheld.chips.speaker.take().map(|samples| samples.sounds().collect::<Vec<_>>())
    };
    let corner = [[2, 2, 0, 0], [0; 4], [0; 4], [0; 4]];
    assert_eq!(heard(corner, Up), None);
    assert_eq!(heard(corner, Down), Some(vec![Move, NewTile]));
    assert_eq!(heard(corner, Left), Some(vec![Merge, NewTile]));
    assert_eq!(heard(NEARLY_WON, Left), Some(vec![Merge, NewTile, Win]));
    assert_eq!(heard(NEARLY_OVER, Left), Some(vec![Merge, NewTile, GameOver]));

    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Sound", "Back"]);
    handheld.power_cut();
    handheld.arrow(handheld.legal_move());
    assert_eq!(handheld.chips.speaker.take(), None);
}

#[test]
fn the_backlight_dims_when_idle_and_the_touch_that_wakes_it_is_not_a_move() {
    let mut handheld = fresh();
    handheld.press_each(&["Menu", "Brightness", "Back"]);
    handheld.wait(119 * SECOND);
    assert_eq!(handheld.chips.backlight.percent(), 60);
    handheld.wait(2 * SECOND);
    assert_eq!(handheld.chips.backlight.percent(), 4);
    handheld.swipe_toward(handheld.legal_move());
    assert_eq!((handheld.chips.backlight.percent(), handheld.state().turn), (60, 0));
    handheld.swipe_toward(handheld.legal_move());
    assert_eq!(handheld.state().turn, 1);
}

#[test]
fn the_tap_that_wakes_the_screen_presses_nothing() {
    let mut handheld = fresh();
    handheld.swipe_until_scored();
    handheld.press_each(&["New game"]);
    handheld.wait(125 * SECOND);
    let yes = handheld.state().button("Yes").unwrap().middle();
    handheld.tap(yes);
    assert_eq!((handheld.chips.backlight.percent(), handheld.screen(), handheld.state().unsynced), (100, "confirm", 0));
    handheld.tap(yes);
    assert_eq!((handheld.screen(), handheld.state().unsynced), ("game", 1));
}

#[test]
fn press_works_once_however_near_the_screen_is_to_dimming() {
    let mut handheld = fresh();
    handheld.press_each(&["Menu"]);
    for (early_ms, percent) in [(0, 60), (5, 35), (70, 15), (90, 100)] {
        let dims_at = handheld.state().dims_at;
        handheld.run_until(dims_at - early_ms * SECOND / 1000);
        handheld.press_each(&["Brightness"]);
        assert_eq!(handheld.chips.backlight.percent(), percent);
    }
}

#[test]
fn failing_flash_shows_and_play_goes_on() {
    let mut handheld = fresh();
    handheld.options.flash.cut_power_after(0, 0);
    handheld.swipe_until_scored();
    handheld.wait_for_text("CANNOT SAVE");
    assert_eq!(handheld.chips.led(), [true, false, false]);
}

#[test]
fn the_d_pad_reaches_the_buttons_and_comes_back_to_play() {
    let mut handheld = fresh();
    handheld.key(Key::Select);
    [Right; 3].into_iter().for_each(|direction| handheld.arrow(direction));
    handheld.key(Key::Select);
    assert_eq!((handheld.screen(), handheld.state().turn), ("menu", 0));
    handheld.arrow(Down);
    handheld.key(Key::Select);
    assert_eq!(handheld.screen(), "leaderboard");
    handheld.key(Key::Back);
    handheld.key(Key::Back);
    handheld.arrow(handheld.legal_move());
    assert_eq!(handheld.state().turn, 1);
}
