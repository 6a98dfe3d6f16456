//! The engine check, and what an operator can do about its findings.

use std::time::Duration;

use twenty48_core::Board;
use twenty48_engines::{Engine, Engines, Platform};
use twenty48_protocol::{
    AssistedBy, BoardName, Code, Direction, Game, GameCheck, Period, Replay, Scope, Suspicion, Uuid,
};
use twenty48_server::{CheckOutcome, ReadOnlyAdmin};

use crate::harness::{App, HOUR, User, eventually, refused, seed, soon};

/// Enough moves for 300 choices.
const LONG: usize = 330;

fn engine(board: Board) -> Option<Direction> {
    Engines::built_in().analyse(board, Engine::Network, Some(1), &mut || false).best()
}

/// The same engine, which takes its second choice at every `nth` turn.
fn engine_but_for_every(nth: usize) -> impl FnMut(Board) -> Option<Direction> {
    let mut turn = 0;
    move |board| {
        turn += 1;
        let moves = Engines::built_in().analyse(board, Engine::Network, Some(1), &mut || false).moves;
        moves.get(usize::from(turn % nth == 0)).or(moves.first()).map(|rated| rated.direction)
    }
}

/// A replay of so many moves that says it had no help. `number` chooses among such games.
fn played(number: u64, turns: usize, mut choose: impl FnMut(Board) -> Option<Direction>) -> Replay {
    let play = |seed| {
        let mut game = twenty48_core::Game::new(seed);
        let push = || choose(game.board()).inspect(|&direction| _ = game.play(direction));
        Replay::new(seed, std::iter::from_fn(push).take(turns).collect(), false)
    };
    (number * 1000..).map(seed).map(play).find(|replay| replay.moves.len() == turns).unwrap()
}

/// Plays on over a socket, up to `turn`.
pub async fn play_on(
    user: &User,
    game: &Game,
    turn: usize,
    mut choose: impl FnMut(Board) -> Option<Direction>,
) -> Game {
    let mut socket = user.game_socket(game.id).await.unwrap();
    while socket.game().turn < turn as u32
        && let Some(direction) = choose(socket.game().board)
    {
        socket.play(direction).await.unwrap();
    }
    socket.game().clone()
}

/// The default hint, which hardly ever loses so short a game, whatever the seed.
pub fn hint(board: Board) -> Option<Direction> {
    Engines::built_in().analyse(board, Engine::Network, None, &mut || false).best()
}

/// Waits until the game no longer waits for the check.
pub async fn checked(app: &App, game: Uuid) -> GameCheck {
    eventually(async || !app.anyone.game_check(game).await.unwrap().pending).await;
    app.anyone.game_check(game).await.unwrap()
}

async fn assisted_by(app: &App, game: Uuid) -> Option<AssistedBy> {
    let game = app.anyone.game(game).await.unwrap();
    assert_eq!(game.assisted, game.assisted_by.is_some());
    game.assisted_by
}

async fn assert_whole(app: &App) {
    assert_eq!(app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults, [""; 0]);
}

async fn without_the_check() -> App {
    App::with(|config| config.engine_check = false).await
}

#[tokio::test]
async fn a_game_says_why_it_is_assisted() {
    let app = App::start().await;
    let (ada, robo) = (app.player("Ada").await, app.bot("Robo").await);
    let game = ada.new_game().await.unwrap();
    assert_eq!(assisted_by(&app, game.id).await, None);
    ada.hint(game.id, None, Some(1)).await.unwrap();
    assert_eq!(assisted_by(&app, game.id).await, Some(AssistedBy::Hint));
    let mut replay = played(1, 20, engine);
    replay.assisted = true;
    assert_eq!(ada.upload(&replay).await.unwrap().game.assisted_by, Some(AssistedBy::Replay));
    assert_eq!(robo.new_game().await.unwrap().assisted_by, Some(AssistedBy::Bot));
    assert_eq!(robo.uploaded(2, 20).await.assisted_by, Some(AssistedBy::Bot));

    app.database.tamper("UPDATE games SET assisted_by = NULL").await;
    assert_eq!(app.raw.get(&format!("games/{}", game.id)).await.json(200)["assisted_by"], "unknown");
    refused(app.anyone.game_check(Uuid::nil()).await, Code::NotFound);
}

#[tokio::test]
async fn a_bots_replay_that_is_uploaded_as_a_persons_leaves_every_unassisted_list() {
    let app = App::start().await;
    let (ada, handheld) = (app.player("Ada").await, app.player("Handheld").await);
    let honest = ada.uploaded(1, 40).await;
    let on_handheld =
        |board| Engines::built_in().search(board, Engine::Network, Platform::Handheld, None, &mut || false).best();
    let replays = [played(2, LONG, hint), played(3, LONG + 100, engine), played(4, LONG, on_handheld)];
    let mut games = Vec::new();
    for (user, replay) in [&ada, &ada, &app.paired(&handheld, Scope::Sync).await].into_iter().zip(&replays) {
        games.push(user.upload(replay).await.unwrap().game);
    }
    // The lesser of Ada's two is checked only once the better one has made room for it.
    for game in &games {
        eventually(async || assisted_by(&app, game.id).await == Some(AssistedBy::EngineMatch)).await;
    }
    for &period in Period::ALL {
        for board in [BoardName::Overall, BoardName::Device] {
            let entries = app.entries(board, period).await;
            assert_eq!(entries.iter().map(|entry| entry.game_id).collect::<Vec<_>>(), [honest.id]);
        }
        assert_eq!(app.names(BoardName::Assisted, period).await, ["Ada", "Handheld"]);
    }
    let (me, stats) = (ada.me().await.unwrap(), ada.stats(ada.id).await.unwrap());
    assert_eq!((me.best_score, me.games, stats.games), (honest.score, 3, 1));
    let stretch = checked(&app, games[0].id).await.stretch.unwrap();
    assert!(stretch.first_move == 1 && (300..=LONG as u32).contains(&stretch.last_move), "{stretch:?}");
    assert!(ada.upload(&replays[0]).await.unwrap().game.assisted, "a second upload does not undo it");
    assert!(app.anyone.replay(games[0].id).await.unwrap().replay.assisted);
    eventually(async || app.metric("engine_matches_total").await == 3).await;
    assert_whole(&app).await;
}

#[tokio::test]
async fn a_game_that_follows_the_analysis_route_leaves_the_online_list_and_its_watchers_are_told() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let mut game = ada.new_game().await.unwrap();
    while game.turn < LONG as u32 + 20 {
        let best = app.anyone.analyze(game.board, None, Some(2)).await.unwrap().best.unwrap();
        game = ada.play(&game, best).await.unwrap().game;
    }
    let mut socket = app.anyone.game_socket(game.id).await.unwrap();
    assert!(!ada.resign(game.id).await.unwrap().assisted, "the reply does not wait for the check");
    while socket.game().assisted_by != Some(AssistedBy::EngineMatch) {
        soon(socket.changed()).await.unwrap();
    }
    assert_eq!(app.names(BoardName::Online, Period::All).await, [""; 0]);
    assert_eq!(app.names(BoardName::Assisted, Period::All).await, ["Ada"]);
    assert_whole(&app).await;
}

#[tokio::test]
async fn a_game_is_checked_when_it_comes_into_a_top_100_and_not_before() {
    let app = App::start().await;
    let (admin, mut others) = (app.admin().await, Vec::new());
    for number in 1..=100 {
        let other = app.player(&format!("Player {number}")).await;
        let game = other.upload(&played(number, LONG + 80, engine_but_for_every(8))).await.unwrap().game;
        admin.mark(&game.id.to_string(), false).await.unwrap();
        others.push((other, game.id));
    }
    let ways = [("deletion", 200), ("ban", 210), ("mark", 220)];
    for ((way, number), (leaver, leavers_game)) in ways.into_iter().zip(&others[1..]) {
        let uploaded = app.player(&format!("Ada {way}")).await.upload(&played(number, LONG, engine)).await.unwrap();
        assert_eq!(uploaded.rank, Some(101));
        // A later game, which shows that the check has been round since.
        let later = others[0].0.upload(&played(number + 1, 900, engine)).await.unwrap().game;
        assert_eq!(checked(&app, later.id).await.assisted_by, Some(AssistedBy::EngineMatch));
        assert_eq!(checked(&app, uploaded.game.id).await.assisted_by, None);

        match way {
            "deletion" => leaver.delete_me().await.unwrap(),
            "ban" => _ = admin.ban(&leaver.player).await.unwrap(),
            _ => _ = admin.mark(&leavers_game.to_string(), true).await.unwrap(),
        }
        assert_eq!(checked(&app, uploaded.game.id).await.assisted_by, Some(AssistedBy::EngineMatch), "after a {way}");
        let newcomer = app.player(&format!("Grace {way}")).await;
        newcomer.upload(&played(number + 2, LONG + 80, engine_but_for_every(8))).await.unwrap();
    }

    // The top of a new day's list is enough, however far down the others it is.
    app.clock.advance(24 * HOUR);
    let next_day = app.player("Linus").await.upload(&played(104, LONG, engine)).await.unwrap();
    assert_eq!(next_day.rank, Some(101));
    assert_eq!(checked(&app, next_day.game.id).await.assisted_by, Some(AssistedBy::EngineMatch));
}

#[tokio::test]
async fn with_the_check_off_a_game_waits_in_the_queue_for_a_server_that_has_it_on() {
    let app = without_the_check().await;
    let game = app.player("Ada").await.upload(&played(1, LONG, engine)).await.unwrap().game;
    assert!(!app.anyone.game_check(game.id).await.unwrap().pending);
    // Three times as long as the check takes to notice a game.
    tokio::time::sleep(Duration::from_millis(1500)).await;
    assert_eq!(assisted_by(&app, game.id).await, None);
    let app = app.restart().await;
    assert_eq!(checked(&app, game.id).await.assisted_by, Some(AssistedBy::EngineMatch));
}

#[tokio::test]
async fn a_damaged_game_does_not_hold_up_the_others() {
    let app = without_the_check().await;
    let damaged = app.player("Ada").await.upload(&played(1, LONG, engine)).await.unwrap().game;
    app.database.tamper("DELETE FROM moves").await;
    let app = app.restart().await;
    let sound = app.player("Grace").await.upload(&played(2, LONG, engine)).await.unwrap().game;
    assert_eq!(checked(&app, sound.id).await.assisted_by, Some(AssistedBy::EngineMatch));
    let mut outcomes = Vec::new();
    app.admin().await.check_all(&Engines::built_in(), &mut |outcome| outcomes.push(outcome)).await.unwrap();
    assert!(matches!(outcomes[..], [CheckOutcome::Damaged(id, _)] if id == damaged.id), "{outcomes:?}");
}

#[tokio::test]
async fn games_that_were_stored_before_the_check_are_left_to_the_operator() {
    let app = without_the_check().await;
    let ada = app.player("Ada").await;
    let mut games = Vec::new();
    let replays = [
        played(1, 800, engine),
        played(2, 600, engine),
        played(3, 450, engine_but_for_every(8)),
        played(4, LONG, engine),
    ];
    for replay in replays {
        games.push(ada.upload(&replay).await.unwrap().game.id);
    }
    let practice = play_on(&ada, &ada.practice(seed(5)).await.unwrap(), LONG, engine).await;
    games.push(ada.resign(practice.id).await.unwrap().id);
    app.database.tamper("DELETE FROM checks").await;
    let app = app.restart().await;
    let new = app.player("Grace").await.upload(&played(6, LONG, engine)).await.unwrap().game;
    assert_eq!(checked(&app, new.id).await.assisted_by, Some(AssistedBy::EngineMatch));
    let assisted = async || {
        let mut assisted = Vec::new();
        for &game in &games {
            assisted.push(assisted_by(&app, game).await.is_some());
        }
        assisted
    };
    assert_eq!(assisted().await, [false; 5]);

    let (admin, engines, mut count) = (app.admin().await, Engines::built_in(), 0);
    admin.check_top(&engines, &mut |_| count += 1).await.unwrap();
    assert_eq!((assisted().await, count), (vec![true, true, false, false, false], 3));
    admin.check_all(&engines, &mut |_| count += 1).await.unwrap();
    assert_eq!((assisted().await, count), (vec![true, true, false, true, false], 4));
    assert_whole(&app).await;
}

#[tokio::test]
async fn an_operator_marks_a_game_or_clears_it_for_good() {
    let app = App::start().await;
    let (ada, admin) = (app.player("Ada").await, app.admin().await);
    let game = ada.upload(&played(1, LONG, engine)).await.unwrap().game;
    assert_eq!(checked(&app, game.id).await.assisted_by, Some(AssistedBy::EngineMatch));
    for (assisted, expected) in [(false, None), (false, None), (true, Some(AssistedBy::Operator)), (false, None)] {
        let marked = admin.mark(&format!("http://example.org/games/{}", game.id), assisted).await.unwrap();
        admin.check_all(&Engines::built_in(), &mut |outcome| panic!("checked again: {outcome:?}")).await.unwrap();
        assert_eq!((marked.cleared, assisted_by(&app, game.id).await), (!assisted, expected));
        assert_eq!(checked(&app, game.id).await.stretch, None);
        assert_eq!(ada.me().await.unwrap().best_score, if assisted { 0 } else { game.score });
        assert_eq!(app.names(BoardName::Assisted, Period::All).await.len(), usize::from(assisted));
        assert_whole(&app).await;
    }

    let active = ada.play_until(&ada.new_game().await.unwrap(), 5).await;
    admin.mark(&active.id.to_string(), true).await.unwrap();
    assert_eq!(ada.step(&active).await.assisted_by, Some(AssistedBy::Operator), "the cached game is not written back");
    ada.hint(active.id, None, Some(1)).await.unwrap();
    let refusal = admin.mark(&active.id.to_string(), false).await.unwrap_err();
    assert_eq!(refusal.to_string(), "this game cannot be cleared, because it took a hint");
}

#[tokio::test]
async fn an_operator_sees_each_games_pace_and_agreement_and_which_are_worth_a_look() {
    let app = App::start().await;
    let (ada, grace, linus) = (app.player("Ada").await, app.player("Grace").await, app.player("Linus").await);
    let slow = ada.play_until(&ada.new_game().await.unwrap(), 29).await;
    app.clock.advance(Duration::from_secs(20));
    let slow = ada.step(&slow).await;
    let close = grace.upload(&played(1, LONG, engine_but_for_every(8))).await.unwrap().game;
    let high = linus.upload(&played(2, 5000, engine)).await.unwrap().game;
    app.bot("Robo").await.short_game().await;
    ada.play_until(&ada.practice(seed(3)).await.unwrap(), 5).await;
    assert_eq!(checked(&app, close.id).await.assisted_by, None);
    checked(&app, high.id).await;

    let database = app.database.database();
    let list =
        async |whose: Option<&str>, suspicious| ReadOnlyAdmin(&database).games(whose, suspicious, 10).await.unwrap();
    let all = list(None, false).await;
    assert_eq!(all.iter().map(|it| it.game.id).collect::<Vec<_>>(), [high.id, close.id, slow.id]);
    assert_eq!(all.iter().map(|it| it.pace).collect::<Vec<_>>(), [None, None, Some(1.5)]);
    let suspicions: Vec<_> = all.iter().map(|it| &it.suspicions[..]).collect();
    assert_eq!(suspicions, [&[Suspicion::Agreement, Suspicion::Score][..], &[Suspicion::Agreement], &[]]);
    let agreement = all[1].agreement.clone().unwrap();
    assert_eq!((&*agreement.engine_name, agreement.choices, agreement.stretch), ("network at depth 1", 300, None));
    assert!((255..270).contains(&agreement.agreed), "seven in eight of 300 is not {}", agreement.agreed);
    assert_eq!(all[2].agreement, None);
    assert_eq!(list(None, true).await, all[..2]);
    assert_eq!(list(Some("grace"), false).await, all[1..2]);
    assert_eq!(list(Some(&slow.id.to_string()), false).await, all[2..]);

    app.admin().await.mark(&close.id.to_string(), false).await.unwrap();
    assert_eq!(list(None, true).await, all[..1]);
    app.admin().await.mark(&high.id.to_string(), true).await.unwrap();
    assert_eq!(list(None, true).await, [], "a mark settles a match");
    // The slow game, as if its 20 seconds had held 1,000 moves, and then as if 1,000 moves had taken over 125 seconds.
    app.database.tamper("UPDATE games SET turn = 1000 WHERE status = 'active'").await;
    assert_eq!(list(Some("Ada"), true).await[0].suspicions, [Suspicion::Pace]);
    app.database.tamper("UPDATE games SET moved_at = created_at + 125000001 WHERE status = 'active'").await;
    assert_eq!(list(Some("Ada"), true).await, []);
}
