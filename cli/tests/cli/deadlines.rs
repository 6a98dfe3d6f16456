//! A contest's deadline on the real clock, under load and with a server that is killed.

use tokio::time::sleep;
use twenty48_server::testing::ScratchDatabase;

use crate::{entrants::Entrants, program::Program};

#[tokio::test]
async fn a_deadline_is_exact_under_load() {
    let scratch = ScratchDatabase::new().await;
    let server = Program::serve(&scratch.database());
    Entrants::close_to_the_deadline(&[&server]).await.audit(&server, &scratch.database()).await;
}

#[tokio::test]
async fn an_early_end_is_exact_under_load_after_a_kill() {
    let scratch = ScratchDatabase::new().await;
    let mut server = Program::serve(&scratch.database());
    let mut entrants = Entrants::with_time_to_spare(&[&server]).await;
    server.stop("KILL").await;
    server = Program::serve(&scratch.database());
    entrants.play_on(&[&server]);
    entrants.make_moves(300).await;
    entrants.end_early(&server).await;
    entrants.audit(&server, &scratch.database()).await;
}

#[tokio::test]
async fn a_deadline_is_exact_if_the_server_is_killed_before_it_or_as_it_passes() {
    for is_killed_before in [true, false] {
        let scratch = ScratchDatabase::new().await;
        let mut server = Program::serve(&scratch.database());
        let mut entrants = Entrants::close_to_the_deadline(&[&server]).await;
        if !is_killed_before {
            sleep(entrants.time_left()).await;
        }
        server.stop("KILL").await;
        sleep(entrants.time_left()).await;
        server = Program::serve(&scratch.database());
        entrants.play_on(&[&server]);
        entrants.audit(&server, &scratch.database()).await;
    }
}
