//! Joining a contest, an entrant's name, and starting games in it.

use serde_json::json;
use twenty48_client::Page;
use twenty48_protocol::{BoardName, Code, Mode, Period, Reason, StatusFilter, Uuid};

use super::{Class, closed, forbidden};
use crate::harness::{refused, seed};

#[tokio::test]
async fn a_code_is_read_as_people_type_it_and_joining_twice_is_joining_once() {
    let class = Class::waiting(|_| {}).await;
    let (ada, (left, right)) = (class.app.player("Ada").await, class.code().split_at(3));
    let full_width = class.code().chars().filter_map(|letter| char::from_u32(letter as u32 + 0xfee0)).collect();
    for typed in [format!(" {left} {right}\r\n"), format!("{left}–{right}").to_lowercase(), full_width] {
        assert_eq!(ada.join_contest(&typed, None).await.unwrap().entrants, 1);
        assert_eq!(class.app.anyone.contest_by_code(&typed).await.unwrap().id, class.contest.id);
    }
    for wrong in ["", left, "OOOOOO", "AAA\0AA", "' OR 1=1 --"] {
        refused(ada.join_contest(wrong, None).await, Code::NotFound);
    }
    assert_eq!(class.names().await, ["Ada"]);
}

#[tokio::test]
async fn an_entrant_has_a_name_in_that_contest_alone() {
    let class = Class::waiting(|_| {}).await;
    let (id, code) = (class.contest.id, class.code());
    let (ada, bob) = (class.app.player("Ada").await, class.app.player("Bob").await);
    ada.join_contest(code, Some(" Bob ")).await.unwrap();
    for name in [None, Some("BOB")] {
        refused(bob.join_contest(code, name).await, Code::NameTaken);
    }
    refused(bob.join_contest(code, Some("a\u{202e}b")).await, Code::InvalidRequest);
    bob.join_contest(code, Some("Host")).await.unwrap();
    ada.join_contest(code, None).await.unwrap();
    assert_eq!(class.names().await, ["Bob", "Host"]);
    assert_eq!(ada.me().await.unwrap().name, "Ada");

    refused(ada.join_contest(code, Some("host")).await, Code::NameTaken);
    ada.join_contest(code, Some("Rude")).await.unwrap();
    refused(class.host.rename_entrant(id, ada.id, "HOST").await, Code::NameTaken);
    refused(class.host.rename_entrant(id, class.host.id, "Nobody").await, Code::NotFound);
    assert_eq!(class.host.rename_entrant(id, ada.id, "Ada L").await.unwrap().name, "Ada L");
    forbidden(ada.join_contest(code, Some("Rude")).await, Reason::NameLocked);
    ada.join_contest(code, Some("Ada L")).await.unwrap();

    class.host.end_contest(id).await.unwrap();
    closed(bob.join_contest(code, Some("Rude")).await, Reason::Ended);
    bob.join_contest(code, Some("Host")).await.unwrap();
    closed(class.host.join_contest(code, Some("Late")).await, Reason::Ended);
    assert_eq!(class.names().await, ["Ada L", "Host"]);
}

#[tokio::test]
async fn a_removed_entrant_is_out_for_good_and_frees_its_name() {
    let class = Class::running(|_| {}).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    class.finished(&ada, 5).await;
    for _ in 0..2 {
        class.host.remove_entrant(id, ada.id).await.unwrap();
    }
    forbidden(ada.join_contest(class.code(), Some("Other")).await, Reason::Removed);
    forbidden(ada.new_contest_game(id).await, Reason::Removed);
    refused(ada.standing(id, ada.id).await, Code::NotFound);
    let seen = ada.contest(id).await.unwrap();
    assert_eq!((seen.entrants, seen.code), (0, None));

    class.host.join_contest(class.code(), Some("Ada")).await.unwrap();
    assert_eq!(Vec::from_iter(class.entries().await.iter().map(|entry| entry.player_id)), [class.host.id]);
}

#[tokio::test]
async fn bots_and_people_do_not_mix() {
    let (people, bots) = (Class::running(|_| {}).await, Class::running(|new| new.bots = true).await);
    forbidden(people.app.bot("Robot").await.join_contest(people.code(), None).await, Reason::PeopleOnly);
    forbidden(bots.host.join_contest(bots.code(), None).await, Reason::BotsOnly);
}

#[tokio::test]
async fn a_contest_game_is_a_ranked_game_with_no_hints() {
    let class = Class::running(|_| {}).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    forbidden(class.host.new_contest_game(id).await, Reason::NotEntrant);
    refused(ada.new_contest_game(Uuid::max()).await, Code::NotFound);
    ada.raw.post("games", json!({"contest_id": id, "seed": seed(1)})).await.invalid(&["seed", "contest_id"]);

    let game = class.going(&ada, 5).await;
    assert_eq!((game.mode, game.contest_id, game.seed), (Mode::Ranked, Some(id), None));
    ada.raw.post(&format!("games/{}/hint", game.id), "").await.refused(403, "forbidden");
    refused(ada.replay(game.id).await, Code::GameActive);
    assert_eq!(ada.game(game.id).await.unwrap(), game);
    assert_eq!(class.app.raw.get("games").await.json(200)["games"][0]["id"], json!(game.id));
    ada.resign(game.id).await.unwrap();
    assert_eq!(class.app.entries(BoardName::Online, Period::Day).await[0].game_id, game.id);
}

#[tokio::test]
async fn a_released_client_does_not_adopt_a_contest_game() {
    let class = Class::running(|_| {}).await;
    let ada = class.entrant("Ada").await;
    let (own, entered) = (ada.new_game().await.unwrap(), class.going(&ada, 1).await);
    let active = ada.games_of(ada.id, Some(StatusFilter::Active), Page::first(1)).await.unwrap();
    assert_eq!((active.games, active.next), (vec![own.clone()], None));
    let both = [entered, own];
    assert_eq!(ada.active_games_with_contests(ada.id, Page::first(5)).await.unwrap().games, both);
    assert_eq!(ada.games_of(ada.id, None, Page::first(5)).await.unwrap().games, both);
    ada.raw.get(&format!("players/{}/games?contests=maybe", ada.id)).await.invalid(&["contests"]);
}

#[tokio::test]
async fn a_person_has_one_game_going_and_each_start_is_a_try() {
    let class = Class::running(|new| new.games = Some(2)).await;
    let (id, ada) = (class.contest.id, class.entrant("Ada").await);
    for _ in 0..2 {
        let (game, refusal) = match tokio::join!(ada.new_contest_game(id), ada.new_contest_game(id)) {
            (Ok(game), refusal) | (refusal, Ok(game)) => (game, refusal),
            neither => panic!("{neither:?}"),
        };
        assert_eq!(refused(refusal, Code::GameActive).game.as_deref(), Some(&game));
        ada.resign(game.id).await.unwrap();
    }
    refused(ada.new_contest_game(id).await, Code::NoGamesLeft);
    assert_eq!(class.standing(&ada).await.games, 2);
}

#[tokio::test]
async fn a_bot_plays_many_games_at_once_and_too_many_games_uses_no_try() {
    let class = Class::running(|new| (new.bots, new.games) = (true, Some(101))).await;
    let (id, bot) = (class.contest.id, class.entrant("Robot").await);
    let games = futures_util::future::try_join_all((0..100).map(|_| bot.new_contest_game(id))).await.unwrap();
    refused(bot.new_contest_game(id).await, Code::TooManyGames);
    let leader = bot.play_until(&games[40], 1).await;
    let standing = class.standing(&bot).await;
    assert_eq!((standing.games, standing.active_game_id), (100, Some(leader.id)));
    assert_eq!((standing.score, standing.assisted_games), (leader.score.into(), 0));

    bot.resign(leader.id).await.unwrap();
    bot.new_contest_game(id).await.unwrap();
    refused(bot.new_contest_game(id).await, Code::NoGamesLeft);
    class.host.end_contest(id).await.unwrap();
    assert_eq!(bot.me().await.unwrap().games, 101);
    class.verify().await;
}
