//! Rate limits, counted exactly against a clock that stands still. Forwarded addresses are only text in a header.

use futures_util::{StreamExt, future::join_all, stream};
use jiff::SignedDuration;
use serde_json::json;
use twenty48_protocol::{Code, Direction, Scope};

use crate::harness::{App, MINUTE, Raw, Reply, SECOND, blocked_seed, refused, replay};

pub async fn limited() -> App {
    App::with(|config| config.rate_limits = true).await
}

/// Makes a request `count` times, and each must get `status`.
async fn spend(count: usize, status: u16, request: impl AsyncFn() -> Reply) {
    let mut replies = stream::iter(0..count).map(|_| request()).buffer_unordered(16);
    while let Some(reply) = replies.next().await {
        reply.json(status);
    }
}

/// The same, and one more is past the limit.
pub async fn exhaust(count: usize, status: u16, request: impl AsyncFn() -> Reply) -> Reply {
    spend(count, status, &request).await;
    let refusal = request().await;
    refusal.refused(429, "rate_limited");
    refusal
}

async fn guess(raw: &Raw) -> Reply {
    raw.post("pairings/AAAAAAAA/claim", "").await
}

#[tokio::test]
async fn an_address_makes_200_players_and_then_one_a_second() {
    let app = limited().await;
    let sign_up = async || app.raw.post("players", "").await;
    assert_eq!(exhaust(200, 201, sign_up).await.header("retry-after"), "1");
    refused(app.anyone.create_player(Some("Ada")).await, Code::RateLimited);
    app.clock.advance(3 * SECOND);
    app.player("Ada").await;
    exhaust(2, 201, sign_up).await;
}

#[tokio::test]
async fn guessing_100_codes_stops_every_claim_for_a_minute() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    app.paired(&ada, Scope::Sync).await;
    let code = ada.create_pairing(Scope::Sync).await.unwrap().code;
    assert_eq!(exhaust(100, 404, async || guess(&app.raw).await).await.header("retry-after"), "60");
    refused(app.anyone.claim(&code).await, Code::RateLimited);
    app.clock.advance(MINUTE);
    app.anyone.claim(&code).await.unwrap();
    exhaust(1, 404, async || guess(&app.raw).await).await;
}

#[tokio::test]
async fn guesses_at_a_handhelds_code_count_with_those_at_other_pairing_codes() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let code = app.anyone.request_pairing(false).await.unwrap().code;
    spend(150, 200, async || app.raw.get(&format!("pairing-requests/{code}")).await).await;
    spend(40, 404, async || app.raw.get("pairing-requests/AAAAAAAA").await).await;
    spend(40, 404, async || ada.raw.post("pairing-requests/AAAAAAAA/confirm", "").await).await;
    exhaust(20, 404, async || guess(&app.raw).await).await;
    refused(app.anyone.pairing_request(&code).await, Code::RateLimited);
    refused(ada.confirm_pairing(&code).await, Code::RateLimited);
    app.clock.advance(MINUTE);
    ada.confirm_pairing(&code).await.unwrap();
}

#[tokio::test]
async fn an_address_asks_200_times_to_be_paired_and_may_wait_without_limit() {
    let app = limited().await;
    let request = app.anyone.request_pairing(false).await.unwrap();
    let ask = async || app.raw.post("pairing-requests", "").await;
    exhaust(199, 201, ask).await;
    app.clock.advance(2 * SECOND);
    exhaust(2, 201, ask).await;
    let handheld = app.raw.token(&request.token);
    spend(600, 401, async || handheld.get("players/me").await).await;
    app.player("Ada").await.confirm_pairing(&request.code).await.unwrap();
    assert_eq!(handheld.get("players/me").await.json(200)["name"], "Ada");
}

#[tokio::test]
async fn an_address_asks_for_500_proofs_at_once_and_then_50_a_second() {
    let app = limited().await;
    let ask = async || app.raw.post("proofs", json!({"token_prefix": "0".repeat(16), "nonce": "0".repeat(32)})).await;
    exhaust(500, 401, ask).await;
    app.clock.advance(SECOND);
    exhaust(50, 401, ask).await;
}

#[tokio::test]
async fn a_player_starts_or_uploads_200_games_and_then_five_a_second() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    spend(50, 201, async || ada.raw.post("games", "").await).await;
    stream::iter(0..150).for_each_concurrent(16, async |number| drop(ada.uploaded(number, 1).await)).await;
    refused(ada.upload(&replay(150, 1)).await, Code::RateLimited);
    refused(app.paired(&ada, Scope::Full).await.new_game().await, Code::RateLimited);
    app.player("Bea").await.new_game().await.unwrap();
    app.clock.advance(SECOND);
    exhaust(5, 201, async || ada.raw.post("games", "").await).await;
}

#[tokio::test]
async fn an_address_asks_for_200_analyses_or_reviews_and_then_100_a_second() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let game = ada.new_game().await.unwrap();
    let finished = ada.uploaded(1, 1).await;
    let question = json!({"board": game.board, "depth": 1, "engine": "heuristic"});
    let analyze = async || app.raw.post("analysis", &question).await;
    exhaust(200, 200, analyze).await;
    refused(ada.review(finished.id).await, Code::RateLimited);
    ada.hint(game.id, None, Some(1)).await.unwrap();
    app.clock.advance(SECOND);
    exhaust(100, 200, analyze).await;
}

#[tokio::test]
async fn a_player_takes_200_hints_and_then_100_a_second_and_a_socket_is_slowed() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let (game, other) = (ada.new_game().await.unwrap(), ada.new_game().await.unwrap());
    let hint = async || ada.raw.post(&format!("games/{}/hint", game.id), json!({"depth": 1})).await;
    exhaust(200, 200, hint).await;
    refused(ada.hint(other.id, None, None).await, Code::RateLimited);
    assert!(!ada.step(&other).await.assisted);
    ada.game_socket(game.id).await.unwrap().hint(None, Some(1)).await.unwrap();
    app.clock.advance(SECOND);
    exhaust(99, 200, hint).await;
}

/// No time passes, so 30 players make the moves of two seconds of auto-play at once.
#[tokio::test]
async fn a_class_on_auto_play_leaves_a_classmate_its_hint() {
    let app = limited().await;
    let auto_play = async |number| {
        let pupil = app.player(&format!("Pupil {number}")).await;
        let mut socket = pupil.game_socket(pupil.new_game().await.unwrap().id).await.unwrap();
        for _ in 0..12 {
            let best = socket.hint(None, None).await.unwrap().analysis.best;
            socket.play(best.unwrap()).await.unwrap();
        }
    };
    join_all((0..30).map(auto_play)).await;
    let ada = app.player("Ada").await;
    ada.hint(ada.new_game().await.unwrap().id, None, None).await.unwrap();
}

#[tokio::test]
async fn an_address_sends_100_game_files_at_once_and_then_5_a_second() {
    let app = limited().await;
    let send = async || app.raw.post("reviews", "not a game").await;
    exhaust(100, 400, send).await;
    app.clock.advance(SECOND);
    exhaust(5, 400, send).await;
}

#[tokio::test]
async fn an_address_reads_100_lists_of_scores_at_once_and_then_10_a_second() {
    let app = limited().await;
    let path = format!("players/{}/scores", app.player("Ada").await.id);
    let read = async || app.raw.get(&path).await;
    exhaust(100, 200, read).await;
    app.clock.advance(SECOND);
    exhaust(10, 200, read).await;
}

#[tokio::test]
async fn past_2000_moves_a_second_a_request_is_refused_and_a_socket_is_slowed() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(blocked_seed()).await.unwrap();
    let mut socket = ada.game_socket(game.id).await.unwrap();
    for _ in 0..2000 {
        socket.play(Direction::Left).await.unwrap();
    }
    refused(ada.play(&game, Direction::Right).await, Code::RateLimited);
    let bea = app.player("Bea").await;
    bea.step(&bea.new_game().await.unwrap()).await;

    // The clock stands still, so each move waits half a millisecond longer than the last.
    let start = std::time::Instant::now();
    for _ in 0..50 {
        socket.play(Direction::Left).await.unwrap();
    }
    assert!(start.elapsed() >= SECOND / 2);
    app.clock.advance(SECOND);
    ada.play(&game, Direction::Right).await.unwrap();
}

#[tokio::test]
async fn setting_the_time_of_day_neither_takes_permits_nor_gives_any() {
    let app = limited().await;
    let ada = app.player("Ada").await;
    let mut game = ada.new_game().await.unwrap();
    spend(95, 404, async || guess(&app.raw).await).await;
    for hours in [-1, 365 * 24, -365 * 24, 1] {
        game = ada.step(&game).await;
        app.clock.step(SignedDuration::from_hours(hours));
        game = ada.step(&game).await;
        guess(&app.raw).await.refused(404, "not_found");
    }
    assert_eq!(exhaust(1, 404, async || guess(&app.raw).await).await.header("retry-after"), "60");
}

#[tokio::test]
async fn a_forwarded_address_counts_only_from_a_trusted_proxy() {
    let app = limited().await;
    let from = |address| app.raw.header("x-forwarded-for", address);
    spend(100, 404, async || guess(&from("192.0.2.1")).await).await;
    guess(&from("192.0.2.2")).await.refused(429, "rate_limited");
}

#[tokio::test]
async fn behind_a_proxy_each_address_and_each_ipv6_network_counts_alone() {
    let app = App::with(|config| {
        config.rate_limits = true;
        config.trusted_proxies = vec!["127.0.0.0/8".parse().unwrap()];
    })
    .await;
    let from = |address| app.raw.header("x-forwarded-for", address);
    for address in ["192.0.2.1", "2001:db8:0:1::1"] {
        exhaust(100, 404, async || guess(&from(address)).await).await;
    }
    // A client can put anything in front of what the proxies append.
    for same in ["192.0.2.9, 192.0.2.1", "192.0.2.1, 127.0.0.2", "::ffff:192.0.2.1", "2001:db8:0:1:ffff::2"] {
        guess(&from(same)).await.refused(429, "rate_limited");
    }
    for other in ["192.0.2.2", "192.0.2.1, 192.0.2.2", "2001:db8:0:2::1", "nonsense"] {
        guess(&from(other)).await.refused(404, "not_found");
    }
}

#[tokio::test]
async fn the_limits_can_be_lifted() {
    let app = App::start().await;
    spend(201, 201, async || app.raw.post("players", "").await).await;
    spend(101, 404, async || guess(&app.raw).await).await;
}
