//! The leaderboard by example, and its socket.

use std::time::Duration;

use futures_util::future::try_join_all;
use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{
    BoardName::{Assisted, Bots, Device, Online, Overall},
    Code,
    Period::{All, Day, Week},
    Replay, Uuid,
};

use crate::harness::{App, HOUR, refused, replay, seed, soon};

#[tokio::test]
async fn a_page_has_every_key() {
    let app = App::start().await;
    let mut page =
        json!({"board": "overall", "period": "all", "total": 0, "previous": null, "next": null, "entries": []});
    assert_eq!(app.raw.get("leaderboard").await.json(200), page);
    let ada = app.player("Ada").await;
    let game = ada.uploaded(1, 40).await;
    page["total"] = json!(1);
    page["entries"] = json!([{
        "rank": 1, "player": {"id": ada.id, "name": "Ada", "bot": false}, "game_id": game.id, "mode": "device",
        "score": game.score, "max_tile": game.max_tile, "turn": 40, "finished_at": "2027-01-06T12:00:00.000000Z",
    }]);
    assert_eq!(app.raw.get("leaderboard").await.json(200), page);
}

#[tokio::test]
async fn each_kind_of_game_counts_on_its_own_boards() {
    let app = App::start().await;
    app.player("online").await.short_game().await;
    app.player("device").await.uploaded(1, 60).await;
    app.bot("bot").await.short_game().await;
    app.bot("bot upload").await.uploaded(2, 30).await;
    app.player("auto").await.upload(&Replay { assisted: true, ..replay(3, 90) }).await.unwrap();

    let none = app.player("none").await;
    none.play_until(&none.new_game().await.unwrap(), 0).await;
    none.resign(none.new_game().await.unwrap().id).await.unwrap();
    none.resign(none.play_until(&none.practice(seed(4)).await.unwrap(), 0).await.id).await.unwrap();

    for period in [All, Week, Day] {
        assert_eq!(app.names(Overall, period).await, ["device", "online"]);
        assert_eq!(app.names(Online, period).await, ["online"]);
        assert_eq!(app.names(Device, period).await, ["device"]);
        assert_eq!(app.names(Bots, period).await, ["bot"]);
        assert_eq!(app.names(Assisted, period).await, ["auto", "bot upload"]);
        refused(app.anyone.leaderboard_around(Overall, period, none.id, 5).await, Code::NotRanked);
    }
}

#[tokio::test]
async fn days_turn_at_midnight_and_weeks_on_monday() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    let tick = Duration::from_micros(1);
    app.clock.advance(12 * HOUR - tick);
    let best = ada.uploaded(1, 90).await;
    assert_eq!(app.names(Overall, Day).await, ["Ada"]);
    app.clock.advance(tick);
    bea.uploaded(2, 50).await;
    assert_eq!(app.names(Overall, Day).await, ["Bea"]);
    ada.uploaded(3, 5).await;
    assert_eq!(app.names(Overall, Day).await, ["Bea", "Ada"]);

    app.clock.advance(4 * 24 * HOUR - tick);
    assert_eq!(app.names(Overall, Week).await, ["Ada", "Bea"]);
    app.clock.advance(tick);
    assert_eq!(app.entries(Overall, Week).await, []);
    assert_eq!(app.entries(Overall, All).await[0].game_id, best.id);
}

#[tokio::test]
async fn a_wrong_query_is_refused() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    ada.uploaded(1, 9).await;
    app.player("Bea").await.uploaded(2, 9).await;
    let cursor = app.anyone.leaderboard(Overall, All, Page::first(1)).await.unwrap().next.unwrap();
    app.raw.get("leaderboard?board=best").await.invalid(&["board", "overall"]);
    app.raw.get("leaderboard?period=year").await.invalid(&["period", "week"]);
    app.raw.get(&format!("leaderboard?cursor={cursor}&around={}", ada.id)).await.invalid(&["cursor", "around"]);
    for query in [
        format!("board=device&cursor={cursor}"),
        format!("period=day&cursor={cursor}"),
        format!("cursor={}", &cursor[1..]),
    ] {
        app.raw.get(&format!("leaderboard?{query}")).await.invalid(&["cursor"]);
    }
    app.raw.get(&format!("players/{}/games?cursor={cursor}", ada.id)).await.invalid(&["cursor"]);
    refused(app.anyone.leaderboard_around(Overall, All, Uuid::max(), 5).await, Code::NotRanked);
}

#[tokio::test]
async fn the_socket_sends_the_first_page_and_each_change_to_it() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    let query = "board=Device&period=day&limit=1";
    let mut socket = app.raw.socket(&format!("leaderboard/socket?{query}")).await.unwrap();
    let mut follows = async |names: &[&str]| {
        let mut page = app.raw.get(&format!("leaderboard?{query}")).await.json(200);
        let shown: Vec<_> = page["entries"].as_array().unwrap().iter().map(|entry| &entry["player"]["name"]).collect();
        assert_eq!(shown, names);
        page["type"] = json!("leaderboard");
        assert_eq!(socket.receive().await, page);
    };
    follows(&[]).await;
    ada.uploaded(1, 30).await;
    follows(&["Ada"]).await;
    ada.uploaded(2, 1).await;
    app.bot("Elsewhere").await.short_game().await;
    bea.uploaded(3, 90).await;
    follows(&["Bea"]).await;
    bea.rename("Beatrice").await.unwrap();
    follows(&["Beatrice"]).await;
    bea.delete_me().await.unwrap();
    follows(&["Ada"]).await;
    app.clock.advance(12 * HOUR);
    follows(&[]).await;
}

#[tokio::test]
async fn sockets_with_different_limits_each_get_their_own_page() {
    let app = App::start().await;
    app.player("Ada").await.uploaded(1, 30).await;
    let mut short = app.anyone.leaderboard_socket(Overall, All, 1).await.unwrap();
    let mut long = app.anyone.leaderboard_socket(Overall, All, 5).await.unwrap();
    assert_eq!(short.page(), long.page());
    app.player("Bea").await.uploaded(2, 90).await;
    for (socket, limit) in [(&mut short, 1), (&mut long, 5)] {
        let expected = app.anyone.leaderboard(Overall, All, Page::first(limit)).await.unwrap();
        assert_eq!(soon(socket.changed()).await.unwrap(), &expected);
    }
}

#[tokio::test]
async fn every_socket_of_a_crowd_gets_each_change() {
    let app = App::start().await;
    let mut sockets = try_join_all((0..200).map(|_| app.anyone.leaderboard_socket(Overall, All, 5))).await.unwrap();
    app.player("Ada").await.uploaded(1, 30).await;
    let expected = app.anyone.leaderboard(Overall, All, Page::first(5)).await.unwrap();
    for socket in &mut sockets {
        assert_eq!(soon(socket.changed()).await.unwrap(), &expected);
    }
}
