//! Uploading replays, and reading them and their frames back.

use futures_util::future::try_join_all;
use serde_json::json;
use twenty48_protocol::{Code, Direction, Mode, Replay, Slide, Spawn, Status};

use crate::harness::{App, blocked_seed, long_replay, refused, replay, seed, start_time, vectors};

#[tokio::test]
async fn uploads_agree_with_another_implementation_of_the_rules() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut wins = 0;
    for vector in vectors("games").iter().filter(|vector| vector["moves"] != "") {
        let upload = json!({"version": 1, "seed": vector["seed"], "moves": vector["moves"], "assisted": false});
        let game = &ada.raw.post("replays", &upload).await.json(201)["game"];
        for key in ["board", "score", "seed", "seed_sha256"] {
            assert_eq!(game[key], vector[key]);
        }
        assert_eq!(game["status"], if vector["over"] == true { "over" } else { "resigned" });
        assert_eq!(game["won"], game["max_tile"].as_u64() >= Some(2048));
        wins += u32::from(game["won"] == true);

        let mut expected = upload;
        expected["score"] = vector["score"].clone();
        assert_eq!(app.raw.get(&format!("games/{}/replay", game["id"].as_str().unwrap())).await.json(200), expected);
    }
    assert!(wins > 0);
}

#[tokio::test]
async fn an_upload_is_a_finished_device_game_with_the_players_rank() {
    let app = App::start().await;
    let (ada, bea, bot) = (app.player("Ada").await, app.player("Bea").await, app.bot("Bot").await);
    let first = ada.upload(&replay(1, u32::MAX)).await.unwrap();
    assert_eq!((first.game.mode, first.game.status, first.rank), (Mode::Device, Status::Over, Some(1)));
    assert_eq!(first.game.finished_at, Some(start_time()));

    let pointless = Replay::new(blocked_seed(), vec![Direction::Right], false);
    let pointless = bea.upload(&pointless).await.unwrap();
    assert_eq!((pointless.game.score, pointless.game.legal_moves.len(), pointless.rank), (0, 0, None));
    assert_eq!(bea.upload(&replay(1002, 30)).await.unwrap().rank, Some(2));
    assert_eq!(ada.upload(&replay(1003, 1)).await.unwrap().rank, Some(1), "the player's rank, not the game's");

    let assisted = bea.upload(&Replay { assisted: true, ..replay(1004, 50) }).await.unwrap();
    assert_eq!((assisted.game.assisted, assisted.rank), (true, Some(1)));
    assert!(bea.replay(assisted.game.id).await.unwrap().replay.assisted);
    let by_bot = bot.upload(&replay(1005, 1)).await.unwrap();
    assert_eq!((by_bot.game.assisted, by_bot.rank), (true, Some(2)));
}

#[tokio::test]
async fn the_same_upload_again_gives_the_same_game_however_it_is_typed() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let clean = json!(replay(1, 30));
    let stored = ada.raw.post("replays", &clean).await.json(201);
    assert_eq!(ada.raw.post("replays", &clean).await.json(200), stored);
    let moves = clean["moves"].as_str().unwrap().to_lowercase();
    let typed = json!({
        "version": 1, "seed": clean["seed"].as_str().unwrap().to_uppercase(), "assisted": null,
        "moves": format!(" {}\r\n\t{} ", &moves[..9], &moves[9..]), "score": 999_999, "note": {"any": "thing"},
    });
    assert_eq!(ada.raw.post("replays", typed).await.json(200), stored);
    assert_eq!(ada.me().await.unwrap().games, 1);
}

#[tokio::test]
async fn a_seed_counts_once_but_can_always_be_practised() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    ada.uploaded(1, 30).await;
    refused(ada.upload(&replay(1, 31)).await, Code::SeedTaken);
    ada.practice(seed(2)).await.unwrap();
    refused(ada.upload(&replay(2, 30)).await, Code::SeedTaken);
    let ranked = ada.replay(ada.short_game().await.id).await.unwrap().replay;

    let taken = [replay(1, 30), replay(2, 30), ranked];
    for replay in &taken {
        refused(bea.upload(replay).await, Code::SeedTaken);
    }
    ada.delete_me().await.unwrap();
    for replay in &taken {
        refused(bea.upload(replay).await, Code::SeedTaken);
        bea.practice(replay.seed).await.unwrap();
    }
    assert_eq!(bea.me().await.unwrap().games, 0);
}

#[tokio::test]
async fn a_refused_upload_names_its_fault_and_leaves_the_seed_free() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let whole = replay(1, u32::MAX);
    let too_long = Replay { moves: [&whole.moves[..], &[Direction::Up]].concat(), ..whole.clone() };
    assert_eq!(refused(ada.upload(&too_long).await, Code::IllegalMove).turn, Some(whole.moves.len() as u32));
    let blocked = Replay::new(blocked_seed(), vec![Direction::Left], false);
    assert_eq!(refused(ada.upload(&blocked).await, Code::IllegalMove).turn, Some(0));

    for (key, values) in [
        ("version", json!([2, "1", null])),
        ("seed", json!(["abc", "g".repeat(64), "a".repeat(65), 7, null])),
        ("moves", json!(["", " \n", "LX", ["L"], "L".repeat(131_071), null])),
        ("assisted", json!(["yes", 1])),
    ] {
        for value in values.as_array().unwrap() {
            let mut upload = json!(whole);
            upload[key] = value.clone();
            ada.raw.post("replays", upload).await.invalid(&[key]);
        }
    }
    refused(app.anyone.upload(&whole).await, Code::Unauthorized);
    ada.raw.post("replays", json!(whole)).await.json(201);
}

#[tokio::test]
async fn frames_give_every_position_by_turn_or_by_cursor() {
    let app = App::start().await;
    let stored = app.player("Ada").await.uploaded(1, 29).await;
    let frames = app.anyone.frames(stored.id, 0, 100).await.unwrap();
    assert_eq!((frames.frames.len(), frames.next), (30, None));
    let frames = frames.frames;

    let mut game = twenty48_core::Game::new(seed(1));
    let start = json!({
        "turn": 0, "board": game.board(), "score": 0, "direction": null, "gained": 0, "spawn": null, "slides": [],
    });
    assert_eq!(json!(frames[0]), start);
    for (frame, direction) in frames[1..].iter().zip(replay(1, 29).moves) {
        assert_eq!(frame.slides, game.board().slides(direction).map(Slide::from).collect::<Vec<_>>());
        let made = game.play(direction).unwrap();
        assert_eq!((frame.turn, frame.board, frame.score), (game.turn(), game.board(), game.score()));
        assert_eq!((frame.direction, frame.gained), (Some(direction), made.gained));
        assert_eq!(frame.spawn, Some(Spawn::from(made.spawn)));
    }

    let path = format!("games/{}/frames", stored.id);
    let first = app.raw.get(&path).await.json(200);
    assert_eq!(first["frames"], json!(frames[..20]));
    let rest = app.raw.get(&format!("{path}?limit=10&cursor={}", first["next"].as_str().unwrap())).await.json(200);
    assert_eq!(rest, json!({"frames": frames[20..], "next": null}));
    assert_eq!(app.anyone.frames(stored.id, 7, 3).await.unwrap().frames, frames[7..10]);
    app.raw.get(&format!("{path}?from=-1")).await.invalid(&["from"]);
}

#[tokio::test]
async fn frames_are_the_same_wherever_a_page_starts() {
    let (app, replay) = (App::start().await, long_replay(1, 192));
    let id = app.player("Ada").await.upload(&replay).await.unwrap().game.id;
    let page = async |from| app.anyone.frames(id, from, 100).await.unwrap().frames;
    let all = [page(0).await, page(100).await].concat();
    assert_eq!((all.len(), all[192].board), (193, replay.play().unwrap().board()));
    for from in [1, 63, 64, 65, 66, 129, 192, 193] {
        assert_eq!(page(from as u32).await, all[from..193.min(from + 100)], "from {from}");
    }
    assert_eq!(page(1_000_000).await, []);
}

#[tokio::test]
async fn a_crowd_gets_the_last_frames_of_a_very_long_game() {
    let app = App::start().await;
    let replay = serde_json::from_str(include_str!("../fixtures/long-game.json")).unwrap();
    let game = app.player("Ada").await.upload(&replay).await.unwrap().game;
    for page in try_join_all((0..300).map(|_| app.anyone.frames(game.id, 60_000, 1))).await.unwrap() {
        assert_eq!((page.frames[0].board, page.frames[0].score), (game.board, game.score));
    }
}

#[tokio::test]
async fn a_game_that_has_been_viewed_is_never_served_as_it_was() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let start = ada.practice(seed(1)).await.unwrap();
    for &direction in &start.legal_moves {
        let game = ada.play(&start, direction).await.unwrap().game;
        assert_eq!(app.anyone.frames(game.id, 1, 9).await.unwrap().frames[0].board, game.board);
        assert_eq!(app.anyone.replay(game.id).await.unwrap().replay.moves, [direction]);
        ada.undo(&game).await.unwrap();
    }
    ada.delete_me().await.unwrap();
    refused(app.anyone.frames(start.id, 0, 9).await, Code::NotFound);
    refused(app.anyone.replay(start.id).await, Code::NotFound);
}
