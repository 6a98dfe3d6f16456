//! `twenty48 bot`.

use serde_json::json;
use twenty48_client::{
    Page,
    protocol::{BoardName, Period},
};

use crate::remote::{Home, Site};

#[tokio::test(flavor = "multi_thread")]
async fn a_bot_plays_to_the_end_keeps_its_player_and_finishes_what_it_left() {
    let (home, site) = (Home::new(), Site::start().await);
    let weak = ["bot", "--engine", "heuristic", "--depth", "1", "--name"];
    let text = home.text(site.url(), &[&weak[..], &["Deep Tile"]].concat());
    assert!(text.starts_with("Scored ") && text.ends_with("Deep Tile is number 1 among bots.\n"), "{text}");

    let bot = home.client(&site);
    let left = bot.new_game().await.unwrap();
    let result = home.json(site.url(), &[&weak[..], &["deep tile "]].concat());
    assert_eq!(result, json!({"game": bot.game(left.id).await.unwrap(), "rank": 1}));
    assert_eq!((&result["game"]["status"], bot.me().await.unwrap().games), (&json!("over"), 2));
    assert_eq!(site.client.leaderboard(BoardName::Bots, Period::All, Page::first(5)).await.unwrap().total, 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_name_that_is_taken_is_refused() {
    let site = Site::start().await;
    site.rank("Ada", 1, 9).await;
    let detail = site.client.create_bot(Some("ada")).await.unwrap_err();
    assert_eq!(Home::new().error(site.url(), &["bot", "--name", "ada"]), format!("error: {detail}\n"));
}
