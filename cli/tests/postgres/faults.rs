//! Connections that go silent, and servers that freeze while they hold locks. The benchmarks `failover` and `frozen`
//! check how long each takes.

use std::time::Duration;

use twenty48_client::protocol::Code;
use twenty48_server::testing::ScratchDatabase;

use crate::{
    crowd::Crowd,
    program::{Program, eventually, try_admin},
    relay::Relay,
    setting,
};

const PLAYER_LOCKED: &str = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1";
const SITE_LOCKED: &str = "SELECT 1 FROM pg_locks WHERE locktype = 'advisory' \
                           AND (classid, objid, objsubid) = (2048, 1, 2) AND mode = 'ExclusiveLock' AND granted";

#[tokio::test]
async fn a_server_whose_connections_go_silent_says_so_and_then_recovers_and_loses_nothing() {
    let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
    let database = scratch.database();
    let relay = Relay::new(&database, Duration::ZERO);
    let (cut_off, other) = (Program::serve(&relay.database), Program::serve(&database));
    let mut crowd = Crowd::sign_up(&other, 12).await;
    let (ada, _) = other.player("Ada").await;
    let mut game = ada.new_game().await.unwrap();
    let mut watcher = cut_off.client.game_socket(game.id).await.unwrap();
    crowd.play_on(&[&cut_off]);
    crowd.make_moves(600).await;
    assert_eq!(cut_off.health().await, 200);

    relay.go_down();
    assert_eq!((cut_off.health().await, other.health().await), (503, 200));
    relay.fail_over();
    crowd.meet(Some(Code::Unavailable)).await;
    eventually(async || (cut_off.health().await == 200).then_some(())).await;
    crowd.make_moves(600).await;
    cut_off.player("Bea").await;
    assert_eq!(cut_off.log().matches("has gone silent").count(), 1, "{}", cut_off.log());

    // If it were not listening again, each of these would wait for the sweep, and the test would run out of time.
    let follow = async {
        for _ in 0..15 {
            game = ada.play(&game, game.legal_moves[0]).await.unwrap().game;
            while watcher.changed().await.unwrap() != &game {}
        }
    };
    tokio::time::timeout(Duration::from_secs(60), follow).await.unwrap();
    crowd.audit(&cut_off, &database).await;
}

#[tokio::test]
async fn an_admin_command_gives_up_on_a_database_that_has_gone_silent() {
    let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
    let database = scratch.database();
    let server = Program::serve(&database);
    Crowd::sign_up(&server, 20).await;
    let relay = Relay::new(&database, Duration::from_millis(100));
    let go_down = async {
        eventually(async || (scratch.tamper(SITE_LOCKED).await > 0).then_some(())).await;
        relay.go_down();
    };
    let (output, ()) = tokio::join!(try_admin(&relay.database, &["rebuild-ranks"]), go_down);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && stderr.contains("the database cannot save this now"), "{output:?}");
}

/// Freezes `server` once a transaction holds a lock that `held` finds.
async fn freeze_while(scratch: &ScratchDatabase, server: &Program, held: &'static str) {
    eventually(async || (scratch.tamper(held).await > 0).then_some(())).await;
    server.signal("STOP");
}

#[tokio::test]
async fn a_frozen_server_holds_up_only_what_it_has_locked_and_only_for_a_while() {
    let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
    let other = Program::serve(&scratch.database());
    let relay = Relay::new(&scratch.database(), Duration::from_millis(150));
    let frozen = Program::serve(&relay.database);
    let ((ada, token), (bea, _)) = (other.player("Ada").await, other.player("Bea").await);
    let far_ada = frozen.client.with_token(&token);

    let meanwhile = async {
        freeze_while(&scratch, &frozen, PLAYER_LOCKED).await;
        let bystander = async {
            bea.new_game().await.unwrap();
            assert_eq!(scratch.tamper(PLAYER_LOCKED).await, 1, "an unrelated player had to wait");
        };
        tokio::join!(ada.new_game(), bystander).0.unwrap();
        frozen.signal("CONT");
    };
    assert_eq!(tokio::join!(far_ada.new_game(), meanwhile).0.unwrap_err().code(), Some(Code::Unavailable));

    let meanwhile = async {
        freeze_while(&scratch, &frozen, SITE_LOCKED).await;
        assert_eq!(other.health().await, 200, "moves go on");
        bea.new_game().await.unwrap();
        frozen.signal("CONT");
    };
    assert_eq!(tokio::join!(far_ada.delete_me(), meanwhile).0.unwrap_err().code(), Some(Code::Unavailable));
    ada.me().await.unwrap();
}
