//! Requests that race have one winner, and a client that hangs up breaks nothing.

use std::fmt::Debug;

use futures_util::future::join_all;
use serde_json::json;
use twenty48_client::Error;
use twenty48_protocol::{BoardName, Code, Direction, Game, Period, Scope};

use crate::harness::{App, User, refused, replay, seed};

#[track_caller]
fn one_winner<T: Debug>(results: Vec<Result<T, Error>>, losers_get: Code) -> T {
    let (mut winners, losers): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
    assert_eq!(winners.len(), 1, "{winners:?} {losers:?}");
    for loser in losers {
        refused(loser, losers_get);
    }
    winners.remove(0).unwrap()
}

async fn crowd(app: &App) -> Vec<User> {
    join_all((0..8).map(async |number| app.player(&format!("Player {number}")).await)).await
}

/// The stored moves give the stored game.
async fn assert_whole(app: &App, game: &Game) {
    let played = app.anyone.replay(game.id).await.unwrap().replay.play().unwrap();
    assert_eq!((played.board(), played.score(), played.turn()), (game.board, game.score, game.turn));
}

#[tokio::test(flavor = "multi_thread")]
async fn one_turn_is_played_by_one_of_many_tabs() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut game = ada.practice(seed(1)).await.unwrap();
    for _ in 0..15 {
        let tabs = game.legal_moves.iter().cycle().take(6).map(|&direction| ada.play(&game, direction));
        game = one_winner(join_all(tabs).await, Code::StaleTurn).game;
    }
    let game = one_winner(join_all((0..6).map(|_| ada.undo(&game))).await, Code::StaleTurn);
    assert_eq!(game.turn, 14);
    assert_whole(&app, &game).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn moves_that_name_no_turn_are_all_played_one_after_another() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(seed(1)).await.unwrap();
    let path = format!("games/{}/moves", game.id);
    let pushes = Direction::ALL.iter().cycle().take(24).map(|direction| json!({"direction": direction}));
    let replies = join_all(pushes.map(async |push| ada.raw.post(&path, push).await.json(200))).await;
    let mut turns: Vec<_> =
        replies.iter().filter(|reply| reply["moved"] == true).map(|reply| &reply["game"]["turn"]).collect();
    turns.sort_by_key(|turn| turn.as_u64());
    let game = ada.game(game.id).await.unwrap();
    assert_eq!(json!(turns), json!((1..=game.turn).collect::<Vec<_>>()));
    assert_whole(&app, &game).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_that_is_hinted_and_resigned_at_once_lands_on_one_board() {
    let app = App::start().await;
    for user in crowd(&app).await {
        let game = user.play_until(&user.new_game().await.unwrap(), 0).await;
        let (hint, first, second) =
            tokio::join!(user.hint(game.id, None, Some(1)), user.resign(game.id), user.resign(game.id));
        let game = user.game(game.id).await.unwrap();
        assert_eq!((&first.unwrap(), &second.unwrap(), hint.is_ok()), (&game, &game, game.assisted));
        for (board, expected) in [(BoardName::Assisted, game.assisted), (BoardName::Overall, !game.assisted)] {
            assert_eq!(app.names(board, Period::All).await.contains(&user.player.name), expected);
        }
        assert_eq!(user.me().await.unwrap().games, 1);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn one_seed_goes_to_one_player_and_is_stored_once() {
    let app = App::start().await;
    let (crowd, contested) = (crowd(&app).await, replay(1, 20));
    let winner = one_winner(join_all(crowd.iter().map(|user| user.upload(&contested))).await, Code::SeedTaken);
    assert_eq!(app.names(BoardName::Overall, Period::All).await, [winner.game.player.name]);

    let retried = json!(replay(2, 20));
    let mut replies = join_all((0..8).map(|_| crowd[0].raw.post("replays", &retried))).await;
    replies.sort_by_key(|reply| reply.status);
    let created = replies.pop().unwrap().json(201);
    assert!(replies.iter().all(|reply| reply.json(200)["game"] == created["game"]));
}

#[tokio::test(flavor = "multi_thread")]
async fn one_name_goes_to_one_player() {
    let app = App::start().await;
    let names = ["Ada", "ADA", "ada", " aDa "].repeat(2);
    one_winner(join_all(names.iter().map(|name| app.anyone.create_player(Some(name)))).await, Code::NameTaken);
    one_winner(join_all(crowd(&app).await.iter().map(|user| user.rename("Bea"))).await, Code::NameTaken);
}

#[tokio::test(flavor = "multi_thread")]
async fn one_code_goes_to_one_claimer() {
    let app = App::start().await;
    let (ada, crowd) = (app.player("Ada").await, crowd(&app).await);
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    one_winner(join_all((0..8).map(|_| app.anyone.claim(&code))).await, Code::NotFound);
    let code = ada.create_pairing(Scope::Full).await.unwrap().code;
    let winner = one_winner(join_all(crowd.iter().map(|user| user.claim_and_merge(&code))).await, Code::NotFound);
    assert_eq!(ada.tokens().await.unwrap().len(), 3);
    for user in crowd {
        assert_eq!(user.me().await.unwrap().id, if user.token == winner.token { ada.id } else { user.id });
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_players_who_merge_into_each_other_leave_one_with_both_games() {
    let app = App::start().await;
    let (ada, bea) = (app.player("Ada").await, app.player("Bea").await);
    let games = [ada.uploaded(1, 9).await, bea.uploaded(2, 9).await];
    let (to_ada, to_bea) =
        (ada.create_pairing(Scope::Full).await.unwrap(), bea.create_pairing(Scope::Full).await.unwrap());
    let (first, second) = tokio::join!(ada.claim_and_merge(&to_bea.code), bea.claim_and_merge(&to_ada.code));
    assert!(first.is_ok() != second.is_ok(), "{first:?} {second:?}");
    let survivor = ada.me().await.unwrap();
    assert_eq!((&bea.me().await.unwrap(), survivor.games), (&survivor, 2));
    for game in games {
        assert_eq!(ada.game(game.id).await.unwrap().player.id, survivor.id);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn two_full_tokens_cannot_revoke_each_other() {
    let app = App::start().await;
    for user in crowd(&app).await {
        let browser = app.paired(&user, Scope::Full).await;
        let mut tokens = user.tokens().await.unwrap();
        tokens.sort_by_key(|token| token.current);
        let (first, second) = tokio::join!(user.revoke_token(tokens[0].id), browser.revoke_token(tokens[1].id));
        assert!(first.is_ok() != second.is_ok(), "{first:?} {second:?}");
        assert_eq!((user.me().await.is_ok(), browser.me().await.is_ok()), (first.is_ok(), second.is_ok()));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_player_deleted_while_it_scores_leaves_nothing_behind() {
    let app = App::start().await;
    for (number, user) in (0..).zip(crowd(&app).await) {
        let (game, upload) = (user.play_until(&user.new_game().await.unwrap(), 0).await, replay(number, 9));
        let (resigned, deleted, uploaded, started) =
            tokio::join!(user.resign(game.id), user.delete_me(), user.upload(&upload), user.new_game());
        deleted.unwrap();
        for result in [resigned, uploaded.map(|uploaded| uploaded.game), started] {
            match result {
                Ok(game) => drop(refused(app.anyone.game(game.id).await, Code::NotFound)),
                Err(error) => assert!(matches!(error.code(), Some(Code::Unauthorized | Code::NotFound)), "{error}"),
            }
        }
    }
    assert_eq!(app.entries(BoardName::Overall, Period::All).await, []);
}

#[tokio::test(flavor = "multi_thread")]
async fn hanging_up_in_the_middle_of_a_move_leaves_the_game_whole() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut game = ada.practice(seed(1)).await.unwrap();
    let path = format!("games/{}/moves", game.id);
    for turn in 0..45 {
        let direction = game.legal_moves[0];
        let body = json!({"direction": direction, "turn": turn}).to_string();
        let request = ada.raw.head("POST", &path, &format!("content-length: {}", body.len())) + &body;
        let connection = match turn % 3 {
            0 => ada.raw.write(&request.as_bytes()[..request.len() - 1]).await,
            1 => ada.raw.write(request.as_bytes()).await,
            _ => {
                let mut socket = ada.raw.game_socket(game.id).await;
                socket.send(json!({"type": "move", "direction": direction, "turn": turn})).await;
                socket.0.into_inner()
            }
        };
        // Each hang-up comes at another moment of the move.
        std::thread::sleep(std::time::Duration::from_micros(turn * 60));
        drop(connection);
        game = match ada.play(&game, direction).await {
            Ok(moved) => moved.game,
            stale => *refused(stale, Code::StaleTurn).game.unwrap(),
        };
        assert_eq!(u64::from(game.turn), turn + 1);
    }
    assert_eq!(ada.replay(game.id).await.unwrap().replay, replay(1, 45));
    assert_whole(&app, &game).await;
}
