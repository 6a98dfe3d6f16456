//! How reviews share the server: each is worked out once, in turns, within bounds, and whether or not anyone waits.

use std::time::Duration;

use futures_util::future::{join_all, try_join_all};
use serde_json::json;
use twenty48_protocol::Replay;

use crate::harness::{App, MINUTE, Raw, Reply, eventually, long_replay, replay, seed};

/// A server behind a proxy, so that a test can speak from several addresses.
async fn waiting(review_wait: Duration) -> App {
    App::with(|config| {
        config.review_wait = review_wait;
        config.trusted_proxies = vec!["127.0.0.1/32".parse().unwrap()];
    })
    .await
}

fn from(app: &App, address: u8) -> Raw {
    app.raw.header("x-forwarded-for", &format!("192.0.2.{address}"))
}

/// Files of long games that differ in their length.
fn long_files(count: usize) -> Vec<String> {
    let Replay { seed, moves, .. } = long_replay(1, 6000);
    (0..count).map(|less| json!(Replay::new(seed, moves[..6000 - less].into(), true)).to_string()).collect()
}

/// Sends a file, and leaves the reply unread.
async fn send(raw: &Raw, file: &str) -> tokio::net::TcpStream {
    raw.write((raw.head("POST", "reviews", &format!("content-length: {}", file.len())) + file).as_bytes()).await
}

#[tokio::test]
async fn thirty_viewers_share_one_review_and_a_later_one_finds_it_kept() {
    let app = waiting(10 * MINUTE).await;
    let path = format!("games/{}/review", app.player("Ada").await.uploaded(1, 60).await.id);
    let replies = join_all((0..30).map(async |viewer| from(&app, viewer).get(&path).await.json(200))).await;
    let later = app.raw.get(&path).await.json(200);
    assert!(replies.iter().all(|reply| *reply == later));
    assert_eq!((app.metric("reviews_total").await, app.metric("reviews_queued").await), (1, 0));
}

#[tokio::test]
async fn a_crowd_that_sends_one_file_all_get_its_review() {
    let (app, file) = (waiting(10 * MINUTE).await, json!(replay(1, 20)).to_string());
    try_join_all((0..150).map(|_| app.anyone.review_file(file.as_bytes()))).await.unwrap();
    assert_eq!(app.metric("reviews_total").await, 1);
}

#[tokio::test]
async fn a_short_game_and_a_hint_pass_long_games_and_the_review_is_that_of_an_idle_server() {
    let (idle, busy) = (waiting(10 * MINUTE).await, waiting(10 * MINUTE).await);
    let files = long_files(20);
    let _unread = join_all(files.iter().map(async |file| send(&from(&busy, 1), file).await)).await;
    eventually(async || busy.metric("reviews_queued").await + busy.metric("reviews_total").await == 20).await;

    // Both the address with the long games and another ask for a short one.
    for address in [1, 2] {
        let file = json!(replay(address.into(), 8)).to_string();
        let expected = idle.anyone.review_file(file.as_bytes()).await.unwrap();
        let reply = from(&busy, address).post("reviews", &file).await;
        assert_eq!(serde_json::from_slice::<twenty48_protocol::ReviewedGame>(&reply.body).unwrap(), expected);
    }
    busy.anyone.analyze(twenty48_core::Game::new(seed(1)).board(), None, None).await.unwrap();
    assert!(busy.metric("reviews_queued").await > 0, "the long games were all reviewed first");
}

#[tokio::test]
async fn an_address_that_has_filled_its_share_of_the_queue_is_refused_and_another_is_not() {
    let (app, files) = (waiting(Duration::ZERO).await, long_files(100));
    let mut files = files.iter();
    let mut is_queued = async |address| {
        let reply = from(&app, address).post("reviews", files.next().expect("the queue has a bound")).await;
        reply.refused(503, "unavailable")["pending"] == true
    };
    while is_queued(1).await {}
    assert!(is_queued(2).await);
}

#[tokio::test]
async fn a_review_that_is_not_ready_is_a_503_and_the_work_goes_on_with_nobody_waiting() {
    let app = waiting(Duration::ZERO).await;
    let path = format!("games/{}/review", app.player("Ada").await.uploaded(1, 1000).await.id);
    assert_eq!(app.raw.get(&path).await.refused(503, "unavailable")["pending"], true);
    eventually(async || app.metric("reviews_total").await == 1).await;
    app.raw.get(&path).await.json(200);
}

#[tokio::test]
async fn the_work_goes_on_when_the_client_hangs_up() {
    let app = waiting(10 * MINUTE).await;
    let connection = send(&app.raw, &json!(replay(1, 1000)).to_string()).await;
    eventually(async || app.metric("reviews_queued").await + app.metric("reviews_total").await > 0).await;
    drop(connection);
    eventually(async || app.metric("reviews_total").await == 1).await;
}

#[tokio::test]
async fn the_client_waits_for_a_pending_review_longer_than_it_would_for_a_failure() {
    let app = waiting(Duration::ZERO).await;
    let (game, file) = (app.player("Ada").await.uploaded(1, 1000).await, json!(replay(2, 1000)).to_string());
    let client = app.anyone.with_patience(Duration::from_millis(1));
    tokio::try_join!(client.review(game.id), client.review_file(file.as_bytes())).unwrap();
}

#[tokio::test]
async fn the_cache_keeps_to_its_size_and_a_review_that_it_dropped_comes_back_the_same() {
    const BYTES: u64 = 2000;
    let app = App::with(|config| (config.review_cache_bytes, config.review_wait) = (BYTES, 10 * MINUTE)).await;
    let review_all = async || {
        let review = async |number| app.anyone.review_file(json!(replay(number, 4)).to_string().as_bytes()).await;
        try_join_all((0..8).map(review)).await.unwrap()
    };
    assert_eq!(review_all().await, review_all().await);
    assert!(app.metric("reviews_total").await > 8 && (1..=BYTES).contains(&app.metric("review_cache_bytes").await));
}

#[tokio::test]
async fn a_shutdown_answers_those_who_wait_for_a_review() {
    let (app, files) = (waiting(10 * MINUTE).await, long_files(10));
    let mut connections = join_all(files.iter().map(|file| send(&app.raw, file))).await;
    eventually(async || app.metric("reviews_queued").await + app.metric("reviews_total").await == 10).await;
    let _restarted = app.restart().await;
    // The longest game is last in its line.
    assert_eq!(Reply::read(&mut connections[0]).await.refused(503, "unavailable")["detail"], "the server is stopping");
}
