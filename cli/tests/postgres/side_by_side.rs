//! Writes that run at the same time on two servers keep every rule and every count.

use tokio::task::JoinSet;
use twenty48_client::{
    Client, Error, Page,
    protocol::{BoardName, Code, Period, Scope},
};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    pair,
    program::{Program, admin, eventually},
    setting,
};

/// Sends `count` requests at once, to each server in turn, and counts those that succeed. The rest must get `refusal`.
async fn race<F: Future<Output = Result<(), Error>> + Send + 'static>(
    clients: &[Client; 2],
    count: usize,
    refusal: Code,
    request: impl Fn(Client, usize) -> F,
) -> usize {
    let racing: JoinSet<_> = (0..count).map(|index| request(clients[index % 2].clone(), index)).collect();
    let (won, lost): (Vec<_>, Vec<_>) = racing.join_all().await.into_iter().partition(Result::is_ok);
    assert!(lost.iter().all(|lost| lost.as_ref().is_err_and(|error| error.code() == Some(refusal))), "{lost:?}");
    won.len()
}

#[tokio::test]
async fn a_players_caps_hold_however_its_requests_race() {
    let (_servers, clients) = pair().await;
    let new_game = |client: Client, _| async move { client.new_game().await.map(drop) };
    assert_eq!(race(&clients, 120, Code::TooManyGames, new_game).await, 100);

    let mut codes = Vec::new();
    for _ in 0..110 {
        codes.push(clients[0].create_pairing(Scope::Sync).await.unwrap().code);
    }
    let claim = |client: Client, index: usize| {
        let code = codes[index].clone();
        async move { client.claim(&code).await.map(drop) }
    };
    assert_eq!(race(&clients, 110, Code::Forbidden, claim).await, 99);
}

#[tokio::test]
async fn many_players_finish_at_once_beside_removals_with_no_failure_and_every_count_true() {
    let scratch = ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await;
    let database = scratch.database();
    let servers = [Program::serve(&database), Program::serve(&database)];
    let clients = servers.each_ref().map(|server| server.client.clone());
    let live = |client: Client, index: usize| async move {
        let player = client.with_token(&client.create_player(None).await?.token);
        for moves in [4, 12] {
            let mut game = player.new_game().await?;
            while game.turn < moves || game.score == 0 {
                game = player.play(&game, game.legal_moves[0]).await?.game;
            }
            player.resign(game.id).await?;
            player.rename(&format!("Player {index} of {moves}")).await?;
        }
        if index.is_multiple_of(8) { player.delete_me().await } else { Ok(()) }
    };
    assert_eq!(race(&clients, 64, Code::NameTaken, live).await, 64);
    assert_eq!(clients[0].leaderboard(BoardName::Online, Period::All, Page::first(1)).await.unwrap().total, 56);
    admin(&database, &["verify"]).await;
    assert!(servers.iter().all(|server| !server.log().contains("failed")), "{}", servers[0].log());

    // A deadlock would only have a batch tried again. PostgreSQL's count is complete once the connections have ended.
    drop(servers);
    let sessions = "SELECT 1 FROM pg_locks l JOIN pg_database d ON d.oid = l.database \
                    WHERE datname = current_database() AND locktype = 'advisory' AND objid = 2";
    eventually(async || (scratch.tamper(sessions).await == 0).then_some(())).await;
    let deadlocks = "SELECT 1 FROM pg_stat_database WHERE datname = current_database() AND deadlocks > 0";
    assert_eq!(scratch.tamper(deadlocks).await, 0);
}
