//! The client's promises about retries, through a proxy that loses requests and replies.

use std::time::{Duration, Instant};

use twenty48_client::{Client, Error, Page};
use twenty48_protocol::{BoardName, Code, Period, Scope, Status};

use crate::harness::{App, Fault, Proxy, SECOND, User, refused, replay, seed, soon};

const RATE_LIMITED: &str = r#"{"status": 429, "title": "Too Many Requests", "code": "rate_limited", "detail": "wait"}"#;
const UNAVAILABLE: &str = r#"{"status": 503, "title": "Service Unavailable", "code": "unavailable", "detail": "wait"}"#;

async fn start() -> (App, User, Proxy, Client) {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let proxy = Proxy::start(app.address()).await;
    let client = proxy.client(&ada.token);
    (app, ada, proxy, client)
}

/// Plans one or two faults for some of the calls, and always for the last.
fn sometimes_fail(proxy: &Proxy, random: &mut fastrand::Rng, last: bool) {
    if last {
        proxy.fail(Fault::LoseReply);
    } else if random.u8(..12) == 0 {
        for _ in 0..random.u8(1..=2) {
            proxy.fail(if random.bool() { Fault::LoseReply } else { Fault::LoseRequest });
        }
    }
}

#[tokio::test]
async fn a_game_over_a_bad_link_gets_the_replies_of_a_good_one() {
    let (_app, ada, proxy, client) = start().await;
    let (moves, mut random) = (replay(1, u32::MAX).moves, fastrand::Rng::with_seed(1));
    let mut good = ada.practice(seed(1)).await.unwrap();
    let mut bad = ada.practice(seed(1)).await.unwrap();
    let mut socket = client.game_socket(ada.practice(seed(1)).await.unwrap().id).await.unwrap();
    for (turn, &direction) in moves.iter().enumerate() {
        let expected = ada.play(&good, direction).await.unwrap();
        sometimes_fail(&proxy, &mut random, turn + 1 == moves.len());
        let by_request = client.play(&bad, direction).await.unwrap();
        sometimes_fail(&proxy, &mut random, turn + 1 == moves.len());
        let by_socket = socket.play(direction).await.unwrap();
        (good, bad) = (expected.game.clone(), by_request.game.clone());
        for mut reply in [by_request, by_socket] {
            reply.game.id = good.id;
            assert_eq!(reply, expected);
        }
    }
    assert_eq!((bad.status, proxy.faults_left()), (Status::Over, 0));
    for id in [bad.id, socket.game().id] {
        assert_eq!(ada.replay(id).await.unwrap().replay.moves, moves);
    }
}

#[tokio::test]
async fn an_undo_whose_reply_is_lost_takes_back_one_move() {
    let (_app, ada, proxy, client) = start().await;
    let game = ada.play_until(&ada.practice(seed(1)).await.unwrap(), 10).await;
    proxy.fail(Fault::LoseReply);
    assert_eq!(client.undo(&game).await.unwrap().turn, game.turn - 1);
    let mut socket = client.game_socket(game.id).await.unwrap();
    proxy.fail(Fault::LoseReply);
    assert_eq!(socket.undo().await.unwrap().turn, game.turn - 2);
    assert_eq!(ada.game(game.id).await.unwrap().turn, game.turn - 2);
}

#[tokio::test]
async fn another_tabs_move_is_not_taken_for_ones_own() {
    let (_app, ada, proxy, client) = start().await;
    let game = ada.practice(seed(1)).await.unwrap();
    let now = ada.step(&game).await;
    refused(client.play(&game, game.legal_moves[0]).await, Code::StaleTurn);
    proxy.fail(Fault::LoseRequest);
    let problem = refused(client.play(&game, game.legal_moves[1]).await, Code::StaleTurn);
    assert_eq!(problem.game.as_deref(), Some(&now));
}

#[tokio::test]
async fn a_silent_link_is_given_up_and_the_move_is_played_once() {
    let (_app, ada, proxy, client) = start().await;
    let client = client.with_timeout(SECOND);
    let game = ada.new_game().await.unwrap();
    proxy.fail(Fault::Stall);
    let game = client.play(&game, game.legal_moves[0]).await.unwrap().game;
    let mut socket = client.game_socket(game.id).await.unwrap();
    proxy.fail(Fault::Stall);
    let game = socket.play(game.legal_moves[0]).await.unwrap().game;
    assert_eq!((game.turn, ada.game(game.id).await.unwrap().turn), (2, 2));
}

#[tokio::test]
async fn what_is_unsafe_to_repeat_is_not_repeated() {
    let (_app, ada, proxy, client) = start().await;
    proxy.fail(Fault::LoseReply);
    assert!(matches!(client.new_game().await, Err(Error::Network { .. })));
    proxy.fail(Fault::Answer(503, "retry-after: 0\r\n", UNAVAILABLE));
    refused(client.new_game().await, Code::Unavailable);
    assert_eq!(ada.games_of(ada.id, None, Page::first(9)).await.unwrap().games.len(), 1);

    proxy.fail(Fault::LoseReply);
    assert!(matches!(client.create_player(Some("Bea")).await, Err(Error::Network { .. })));
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    proxy.fail(Fault::LoseReply);
    assert!(matches!(client.claim(&code).await, Err(Error::Network { .. })));
    proxy.fail(Fault::LoseReply);
    assert!(matches!(client.delete_me().await, Err(Error::Network { .. })));
}

#[tokio::test]
async fn what_is_safe_to_repeat_succeeds() {
    let (app, ada, proxy, client) = start().await;
    proxy.fail(Fault::Answer(502, "", "<h1>Bad Gateway</h1>"));
    proxy.fail(Fault::Answer(503, "retry-after: 0\r\n", UNAVAILABLE));
    assert_eq!(client.me().await.unwrap(), ada.player);
    proxy.fail(Fault::LoseReply);
    assert_eq!(client.upload(&replay(1, 9)).await.unwrap().rank, Some(1));
    let bea = app.player("Bea").await;
    proxy.fail(Fault::LoseReply);
    let merged = client.claim_and_merge(&bea.create_pairing(Scope::Full).await.unwrap().code).await.unwrap();
    assert_eq!((merged.player.id, merged.player.games, proxy.faults_left()), (bea.id, 1, 0));
}

#[tokio::test]
async fn retry_after_is_waited_out_unless_it_is_beyond_patience() {
    let (_app, _ada, proxy, client) = start().await;
    proxy.fail(Fault::Answer(429, "retry-after: 1\r\n", RATE_LIMITED));
    let start = Instant::now();
    client.new_game().await.unwrap();
    assert!(start.elapsed() >= SECOND);

    proxy.fail(Fault::Answer(429, "retry-after: 3600\r\n", RATE_LIMITED));
    let Err(Error::Refused { retry_after, .. }) = soon(client.new_game()).await else { panic!("no refusal") };
    assert_eq!(retry_after, Some(3600 * SECOND));
}

#[tokio::test]
async fn retries_end_with_patience_or_can_be_switched_off() {
    let (_app, _ada, proxy, client) = start().await;
    (0..20).for_each(|_| proxy.fail(Fault::LoseRequest));
    assert!(matches!(client.without_retries().me().await, Err(Error::Network { .. })));
    assert_eq!(proxy.faults_left(), 19);
    assert!(matches!(client.with_patience(Duration::from_millis(300)).me().await, Err(Error::Network { .. })));
    assert!((15..=17).contains(&proxy.faults_left()));
}

#[tokio::test]
async fn sockets_outlive_a_restart_and_catch_up() {
    let (app, ada, proxy, client) = start().await;
    let game = ada.new_game().await.unwrap();
    let mut player = client.game_socket(game.id).await.unwrap();
    let mut watcher = client.game_socket(game.id).await.unwrap();
    let mut leaders = client.leaderboard_socket(BoardName::Overall, Period::All, 5).await.unwrap();

    let app = app.restart().await;
    proxy.point_at(app.address());
    let moved = player.play(game.legal_moves[0]).await.unwrap();
    assert_eq!(soon(watcher.changed()).await.unwrap(), &moved.game);
    client.upload(&replay(1, 9)).await.unwrap();
    assert_eq!(soon(leaders.changed()).await.unwrap().entries[0].player.id, ada.id);
    player.close().await;
    leaders.close().await;
}

#[tokio::test]
async fn another_kind_of_server_is_named_as_such() {
    let (_app, _ada, proxy, client) = start().await;
    for (fault, cause) in [
        (Fault::Answer(200, "", "<h1>It works</h1>"), "unreadable reply"),
        (Fault::Answer(404, "", "nothing here"), "status 404"),
        (Fault::Answer(308, "location: /elsewhere\r\n", ""), "/elsewhere"),
    ] {
        proxy.fail(fault);
        let error = client.me().await.unwrap_err();
        assert!(matches!(error, Error::Unexpected { .. }) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn addresses_are_read_as_typed_and_tokens_stay_out_of_logs() {
    for typed in ["localhost:2048", " HTTP://LocalHost:2048/ ", "http://localhost:2048/api/v1/", "localhost:2048/#top"]
    {
        assert_eq!(Client::new(typed).unwrap().server(), "http://localhost:2048");
    }
    assert_eq!(Client::new("localhost:80/games/").unwrap().server(), "http://localhost/games");
    for wrong in ["", "ftp://localhost", "localhost:99999", "http://ada:secret@localhost"] {
        assert!(matches!(Client::new(wrong), Err(Error::Setup(_))), "{wrong}");
    }
    assert!(!format!("{:?}", Client::new("localhost").unwrap().with_token("secret")).contains("secret"));
}
