//! A clock that is set a year ahead, and then back.

use jiff::SignedDuration;
use twenty48_protocol::{BoardName, Code, Entry, Period, Scope};

use crate::harness::{App, MINUTE, eventually, refused};

const YEAR: SignedDuration = SignedDuration::from_hours(365 * 24);
const TODAY: &str = "UPDATE ranks SET game = game WHERE list_name LIKE 'day/2027-01-06/%'";
const THIS_WEEK: &str = "UPDATE rank_counts SET players = players WHERE list_name LIKE 'week/2027-01-04/%'";

async fn lists(app: &App) -> [Vec<Entry>; 2] {
    [app.entries(BoardName::Overall, Period::Day).await, app.entries(BoardName::Overall, Period::Week).await]
}

/// Lets minutes pass until the server has deleted the lists of the true day and week.
async fn wait_for_deletion(app: &App) {
    eventually(async || {
        app.clock.advance(MINUTE);
        app.database.tamper(TODAY).await + app.database.tamper(THIS_WEEK).await == 0
    })
    .await;
}

#[tokio::test]
async fn the_days_and_the_weeks_lists_come_back_with_the_clock_whether_or_not_the_server_restarts() {
    let mut app = App::start().await;
    for restarts in [false, true] {
        let (ada, bea) = (app.player(&format!("Ada {restarts}")).await, app.player(&format!("Bea {restarts}")).await);
        let number = 10 * u64::from(restarts);
        ada.uploaded(number + 1, 20).await;
        bea.uploaded(number + 2, 40).await;
        let (before, then) = (lists(&app).await, app.clock.now());

        app.clock.step(YEAR);
        // It is Ada's best, and must not hide today's.
        ada.uploaded(number + 3, 60).await;
        // Each minute deletes only twelve hours' worth, so this spares the test ten of them.
        app.database.tamper("DELETE FROM expiry").await;
        wait_for_deletion(&app).await;
        let back = app.clock.now().duration_until(then);
        if restarts {
            app = app.restart_with(|config| config.clock.step(back)).await;
        } else {
            app.clock.step(back);
        }
        let is_done = "UPDATE expiry SET key = key WHERE deleted_until < 1800000000000000";
        eventually(async || app.database.tamper(is_done).await == 1).await;
        assert_eq!(lists(&app).await, before);
        assert_eq!(app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);
    }
}

#[tokio::test]
async fn a_pairing_code_or_a_live_game_from_a_year_ahead_does_not_last_for_that_year() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    app.clock.step(YEAR);
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    let game = ada.step(&ada.new_game().await.unwrap()).await;
    app.clock.step(-YEAR);
    assert_eq!(app.anyone.live_games(9).await.unwrap(), []);
    let game = ada.step(&game).await;
    assert_eq!(app.anyone.live_games(9).await.unwrap(), [game]);
    app.clock.advance(MINUTE);
    eventually(async || app.database.tamper("UPDATE pairings SET scope = scope").await == 0).await;
    refused(app.anyone.claim(&code).await, Code::NotFound);
}
