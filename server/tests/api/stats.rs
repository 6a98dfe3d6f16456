//! A player's statistics and recent scores.

use std::collections::BTreeMap;

use futures_util::{StreamExt, stream};
use serde_json::json;
use twenty48_protocol::{Code, Game, Replay, Scope, Uuid};

use crate::harness::{App, SECOND, User, refused, replay, seed};

/// Checks the statistics against the games that should count, and against `admin verify`.
async fn assert_sums_up(app: &App, player: &User, games: &[&Game]) {
    let mut tiles = BTreeMap::new();
    games.iter().for_each(|game| *tiles.entry(game.max_tile).or_default() += 1);
    let scores = || games.iter().map(|game| game.score);
    let mean = f64::from(scores().sum::<u32>()) / games.len() as f64;
    let stats = app.anyone.stats(player.id).await.unwrap();
    assert_eq!((stats.games, stats.best_score, stats.tiles), (games.len() as u64, scores().max().unwrap(), tiles));
    assert!((stats.mean_score - mean).abs() < 1e-9, "{} is not {mean}", stats.mean_score);
    assert_eq!(app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);
}

#[tokio::test]
async fn a_player_with_no_games_has_empty_statistics_and_a_missing_one_has_none() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let stats = app.raw.get(&format!("players/{}/stats", ada.id)).await.json(200);
    assert_eq!(stats, json!({"games": 0, "mean_score": 0.0, "best_score": 0, "tiles": {}}));
    assert_eq!(app.anyone.recent_scores(ada.id).await.unwrap(), []);
    refused(app.anyone.stats(Uuid::max()).await, Code::NotFound);
    refused(app.anyone.recent_scores(Uuid::max()).await, Code::NotFound);
}

#[tokio::test]
async fn only_finished_games_with_a_move_that_count_for_the_best_score_are_summed_up() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let started_first = ada.step(&ada.new_game().await.unwrap()).await;
    let (long, short, online) = (ada.uploaded(1, 1000).await, ada.uploaded(2, 30).await, ada.short_game().await);
    ada.uploaded(1, 1000).await;
    let helped = ada.upload(&Replay { assisted: true, ..replay(3, 1000) }).await.unwrap().game;
    ada.resign(ada.new_game().await.unwrap().id).await.unwrap();
    ada.play_until(&ada.new_game().await.unwrap(), 5).await;
    ada.resign(ada.play_until(&ada.practice(seed(4)).await.unwrap(), 5).await.id).await.unwrap();
    app.clock.advance(SECOND);
    let finished_last = ada.resign(started_first.id).await.unwrap();
    assert_sums_up(&app, &ada, &[&long, &short, &online, &finished_last]).await;

    let scores = app.anyone.recent_scores(ada.id).await.unwrap();
    let expected = [&finished_last, &helped, &online, &short, &long].map(|game| (game.id, game.score, !game.assisted));
    assert_eq!(scores.iter().map(|score| (score.game_id, score.score, score.counts)).collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn a_bots_statistics_are_those_of_its_ranked_games() {
    let app = App::start().await;
    let bot = app.bot("Marvin").await;
    bot.uploaded(1, 100).await;
    assert_sums_up(&app, &bot, &[&bot.short_game().await]).await;
}

#[tokio::test]
async fn statistics_follow_a_merge_and_a_removed_game() {
    let app = App::start().await;
    let (ada, guest) = (app.player("Ada").await, app.player("Guest").await);
    let (own, best, brought) = (ada.uploaded(1, 2).await, guest.uploaded(2, 1000).await, guest.uploaded(3, 2).await);
    guest.claim_and_merge(&ada.create_pairing(Scope::Full).await.unwrap().code).await.unwrap();
    assert_sums_up(&app, &ada, &[&own, &best, &brought]).await;
    app.admin().await.remove_game(&best.id.to_string()).await.unwrap();
    assert_sums_up(&app, &ada, &[&own, &brought]).await;
}

#[tokio::test]
async fn recent_scores_stop_at_a_thousand_and_statistics_do_not() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let oldest = ada.uploaded(0, 1).await;
    stream::iter(1..=1000).map(|number| ada.uploaded(number, 1)).buffer_unordered(32).count().await;
    let scores = app.anyone.recent_scores(ada.id).await.unwrap();
    assert!(scores.len() == 1000 && scores.iter().all(|score| score.game_id != oldest.id));
    assert_eq!(app.anyone.stats(ada.id).await.unwrap().games, 1001);
}
