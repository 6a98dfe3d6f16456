//! The engine check in a contest, and what the host sees of it.

use twenty48_client::Page;
use twenty48_protocol::{AssistedBy, BoardName, Code, Period, Reason, Suspicion};

use super::{Class, forbidden};
use crate::{
    fair_play::{checked, hint, play_on},
    harness::{MINUTE, eventually, refused},
};

const LONG: usize = 360;

#[tokio::test]
async fn a_game_that_matches_an_engine_stops_counting_while_it_is_still_being_played() {
    let class = Class::running(|_| {}).await;
    let (app, ada) = (&class.app, class.entrant("Ada").await);
    let own = class.finished(&ada, 12).await;
    let game = play_on(&ada, &ada.new_contest_game(class.contest.id).await.unwrap(), 280, hint).await;
    // By now it has been checked once, when it was too short to match.
    eventually(async || {
        class.host.contest_games(class.contest.id, false, Page::first(1)).await.unwrap().games[0].agreement.is_some()
    })
    .await;
    assert_eq!(class.standing(&ada).await.score, f64::from(game.score));

    let game = play_on(&ada, &game, LONG, hint).await;
    assert_eq!(checked(app, game.id).await.assisted_by, Some(AssistedBy::EngineMatch));
    for finished in [false, true] {
        if finished {
            ada.resign(ada.step(&game).await.id).await.unwrap();
        }
        let standing = class.standing(&ada).await;
        assert_eq!((standing.score, standing.game_id), (own.score.into(), Some(own.id)));
        assert_eq!((standing.games, standing.assisted_games, standing.playing), (2, 1, !finished));
        class.verify().await;
    }
    assert_eq!(app.entries(BoardName::Overall, Period::All).await[0].game_id, own.id);

    app.admin().await.mark(&game.id.to_string(), false).await.unwrap();
    let standing = class.standing(&ada).await;
    assert_eq!((standing.game_id, standing.assisted_games), (Some(game.id), 0));
    class.verify().await;
}

#[tokio::test]
async fn a_game_that_the_deadline_ends_is_checked_although_it_is_on_no_list() {
    let mut class = Class::running(|_| {}).await;
    class.app = class.app.restart_with(|config| config.engine_check = false).await;
    let ada = class.entrant("Ada").await;
    let best = play_on(&ada, &ada.new_game().await.unwrap(), 2 * LONG, hint).await;
    class.app.admin().await.mark(&ada.resign(best.id).await.unwrap().id.to_string(), false).await.unwrap();
    let game = play_on(&ada, &ada.new_contest_game(class.contest.id).await.unwrap(), LONG, hint).await;
    class.app.clock.advance(30 * MINUTE);
    eventually(async || ada.game(game.id).await.unwrap().finished_at.is_some()).await;
    assert_eq!(class.standing(&ada).await.game_id, Some(game.id));

    class.app = class.app.restart().await;
    assert_eq!(checked(&class.app, game.id).await.assisted_by, Some(AssistedBy::EngineMatch));
    let standing = class.standing(&ada).await;
    assert_eq!((standing.score, standing.assisted_games), (0.0, 1));
    class.verify().await;
}

#[tokio::test]
async fn a_bots_games_are_neither_checked_nor_suspicious() {
    let class = Class::running(|new| new.bots = true).await;
    let robo = class.entrant("Robo").await;
    let game = play_on(&robo, &robo.new_contest_game(class.contest.id).await.unwrap(), LONG, hint).await;
    robo.resign(game.id).await.unwrap();
    assert_eq!(checked(&class.app, game.id).await.assisted_by, Some(AssistedBy::Bot));
    assert_eq!(class.standing(&robo).await.score, f64::from(game.score));
    let listed = class.host.contest_games(class.contest.id, false, Page::first(5)).await.unwrap().games;
    assert_eq!((listed.len(), &listed[0].agreement, &listed[0].suspicions[..]), (1, &None, &[][..]));
}

#[tokio::test]
async fn only_the_host_lists_the_entrants_games_with_their_figures() {
    let class = Class::running(|_| {}).await;
    let (host, id) = (&class.host, class.contest.id);
    let [ada, grace, removed, banned] = [
        class.entrant("Ada").await,
        class.entrant("Grace").await,
        class.entrant("Removed").await,
        class.entrant("Banned").await,
    ];
    host.rename_entrant(id, ada.id, "Ada L").await.unwrap();
    let matched = play_on(&ada, &ada.new_contest_game(id).await.unwrap(), LONG, hint).await;
    checked(&class.app, matched.id).await;
    let mut expected = vec![(matched.score, matched.id, "Ada L".to_owned())];
    for turn in [12, 0, 0, 0, 0] {
        let game = class.finished(&grace, turn).await;
        expected.push((game.score, game.id, "Grace".into()));
    }
    expected.sort_by_key(|&(score, ..)| std::cmp::Reverse(score));
    grace.short_game().await;
    class.finished(&removed, 0).await;
    host.remove_entrant(id, removed.id).await.unwrap();
    class.finished(&banned, 0).await;
    class.app.admin().await.ban(&banned.player).await.unwrap();

    let (mut listed, mut page) = (Vec::new(), Some(Page::first(2)));
    while let Some(asked) = page {
        let reply = host.contest_games(id, false, asked).await.unwrap();
        listed.extend(reply.games.into_iter().map(|it| (it.game.score, it.game.id, it.name)));
        page = reply.next.map(|next| Page::at(&next, 2));
    }
    assert_eq!(listed, expected);

    let suspicious = host.contest_games(id, true, Page::first(5)).await.unwrap().games;
    assert_eq!(
        suspicious.iter().map(|it| (it.game.id, &it.suspicions[..])).collect::<Vec<_>>(),
        [(matched.id, &[Suspicion::Agreement][..])]
    );
    let agreement = suspicious[0].agreement.clone().unwrap();
    assert!(agreement.agreed >= 285 && agreement.stretch.is_some(), "{agreement:?}");

    forbidden(ada.contest_games(id, false, Page::first(5)).await, Reason::NotHost);
    refused(class.app.anyone.contest_games(id, false, Page::first(5)).await, Code::Unauthorized);
    refused(host.contest_games(host.id, false, Page::first(5)).await, Code::NotFound);
    refused(host.contest_games(id, false, Page::at("nonsense", 5)).await, Code::InvalidRequest);
}
