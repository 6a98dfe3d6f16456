//! Players, their names, and their lists of games.

use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, Period, Scope, StatusFilter, Uuid};

use crate::harness::{App, refused, replay, seed};

#[tokio::test]
async fn a_new_player_has_every_key_and_only_it_sees_its_token() {
    let app = App::start().await;
    let mut created = app.raw.post("players", json!({"name": "Ada"})).await.json(201);
    let token = created.as_object_mut().unwrap().remove("token").unwrap();
    let id = created["id"].as_str().unwrap().parse::<Uuid>().unwrap();
    let created_at = "2027-01-06T12:00:00.000000Z";
    assert_eq!(
        created,
        json!({"id": id, "name": "Ada", "bot": false, "best_score": 0, "games": 0, "created_at": created_at})
    );
    assert_eq!(app.raw.token(token.as_str().unwrap()).get("players/me").await.json(200), created);
    assert_eq!(app.raw.get(&format!("players/{id}")).await.json(200), created);
}

#[tokio::test]
async fn made_up_names_and_tokens_differ() {
    let app = App::start().await;
    let mut seen = std::collections::HashSet::new();
    for _ in 0..30 {
        let created = app.anyone.create_player(None).await.unwrap();
        assert!((1..=24).contains(&created.player.name.chars().count()) && created.token.len() >= 22);
        assert!(seen.insert(created.player.name) && seen.insert(created.token));
    }
}

#[tokio::test]
async fn names_in_any_script_are_kept_trimmed_and_composed() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let longest = "é".repeat(24);
    let persian = "علی\u{200c}رضا";
    let family = "👩\u{200d}👩\u{200d}👧";
    for name in ["x", "李小龍", "<b>'\";--%_\\", "🎲 Dice", "\u{2764}\u{fe0f}", "नमस्ते", persian, family, &longest]
    {
        assert_eq!(ada.rename(name).await.unwrap().name, name);
        assert_eq!(app.anyone.player(ada.id).await.unwrap().name, name);
    }
    assert_eq!(ada.rename(" \u{a0}Zoe\u{308}\t\r\n").await.unwrap().name, "Zoë");
    assert_eq!(ada.rename(&"e\u{301}".repeat(24)).await.unwrap().name, longest);
}

#[tokio::test]
async fn names_that_hide_or_overflow_are_refused() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let too_long = "x".repeat(25);
    let marks = ["\0", "\n", "\u{1b}", "\u{85}", "\u{ad}", "\u{200b}", "\u{200f}", "\u{202e}", "\u{2028}", "\u{2066}"];
    let hidden = marks.map(|mark| format!("a{mark}b"));
    let blank = ["", "  ", "\u{3164}", "\u{200d}", "\u{fe0f}a", "\u{200c}a", &too_long];
    for name in hidden.iter().map(String::as_str).chain(blank) {
        let problem = refused(ada.rename(name).await, Code::InvalidRequest);
        assert!(problem.detail.contains("name"), "{name:?}: {problem}");
        refused(app.anyone.create_player(Some(name)).await, Code::InvalidRequest);
    }
    assert_eq!(ada.me().await.unwrap().name, "Ada");
}

#[tokio::test]
async fn names_are_unique_under_case_folding_without_joiners() {
    let app = App::start().await;
    let other = app.player("Other").await;
    for (name, twin) in
        [("Zoë", "ZOE\u{308}"), ("Straße", "STRASSE"), ("οδος", "ΟΔΟΣ"), ("ab", "a\u{200d}b"), ("❤", "❤\u{fe0f}")]
    {
        let owner = app.player(name).await;
        refused(app.anyone.create_bot(Some(twin)).await, Code::NameTaken);
        refused(other.rename(twin).await, Code::NameTaken);
        owner.rename(twin).await.unwrap();
    }
}

#[tokio::test]
async fn a_rename_shows_everywhere_and_frees_the_old_name() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    ada.uploaded(1, 9).await;
    let game = ada.step(&ada.new_game().await.unwrap()).await;
    ada.rename("Countess").await.unwrap();
    assert_eq!(ada.step(&game).await.player.name, "Countess");
    assert_eq!(app.anyone.game(game.id).await.unwrap().player.name, "Countess");
    assert_eq!(app.names(BoardName::Overall, Period::Day).await, ["Countess"]);
    app.player("Ada").await;
}

#[tokio::test]
async fn games_and_best_score_count_what_the_leaderboard_does() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let best = ada.uploaded(1, 40).await;
    ada.uploaded(2, 5).await;
    let mut assisted = replay(3, 90);
    assisted.assisted = true;
    assert!(ada.upload(&assisted).await.unwrap().game.score > best.score);
    ada.resign(ada.new_game().await.unwrap().id).await.unwrap();
    ada.new_game().await.unwrap();
    ada.resign(ada.play_until(&ada.practice(seed(4)).await.unwrap(), 5).await.id).await.unwrap();
    let me = ada.me().await.unwrap();
    assert_eq!((me.games, me.best_score), (4, best.score));

    let bot = app.bot("Bot").await;
    bot.uploaded(5, 90).await;
    let ranked = bot.short_game().await;
    let me = bot.me().await.unwrap();
    assert_eq!((me.bot, me.games, me.best_score), (true, 2, ranked.score));
}

#[tokio::test]
async fn deleting_a_player_removes_its_tokens_games_and_ranks() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    let browser = app.paired(&ada, Scope::Full).await;
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    let games = [ada.uploaded(1, 90).await, ada.step(&ada.new_game().await.unwrap()).await];
    bea.uploaded(2, 5).await;

    let reply = ada.raw.send("DELETE", "players/me", b"").await;
    assert_eq!((reply.status, reply.body.len()), (204, 0));
    refused(ada.me().await, Code::Unauthorized);
    refused(browser.new_game().await, Code::Unauthorized);
    refused(bea.player(ada.id).await, Code::NotFound);
    refused(bea.games_of(ada.id, None, Page::first(9)).await, Code::NotFound);
    refused(app.anyone.claim(&code).await, Code::NotFound);
    for game in games {
        refused(bea.game(game.id).await, Code::NotFound);
        refused(bea.resign(game.id).await, Code::NotFound);
    }
    assert_eq!(bea.live_games(9).await.unwrap(), []);
    assert_eq!(app.names(BoardName::Overall, Period::All).await, ["Bea"]);
    app.player("Ada").await;
}

#[tokio::test]
async fn a_players_games_are_paged_newest_first() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    app.player("Bea").await.new_game().await.unwrap();
    let mut games = Vec::new();
    for number in 0..24 {
        let game = if number % 3 == 0 { ada.uploaded(number, 5).await } else { ada.new_game().await.unwrap() };
        games.insert(0, game);
    }
    assert_eq!(app.raw.get(&format!("players/{}/games", ada.id)).await.json(200)["games"], json!(games[..20]));

    for status in [None, Some(StatusFilter::Active), Some(StatusFilter::Finished)] {
        let mut expected = games.clone();
        expected.retain(|game| status.is_none_or(|is| (is == StatusFilter::Finished) == game.finished_at.is_some()));
        let mut page = Some(Page::first(4));
        for chunk in expected.chunks(4) {
            let reply = app.anyone.games_of(ada.id, status, page.unwrap()).await.unwrap();
            assert_eq!(reply.games, chunk);
            page = reply.next.map(|next| Page::at(&next, 4));
        }
        assert_eq!(page, None);
    }
}
