//! A contest's deadline, with its entrants spread over two servers.

use crate::{empty_database, entrants::Entrants, program::Program};

#[tokio::test]
async fn a_deadline_is_exact_across_two_servers() {
    let database = empty_database().await;
    let (one, two) = (Program::serve(&database), Program::serve(&database));
    Entrants::close_to_the_deadline(&[&one, &two]).await.audit(&two, &database).await;
}

#[tokio::test]
async fn an_early_end_on_one_server_stops_the_moves_on_the_other() {
    let database = empty_database().await;
    let (one, two) = (Program::serve(&database), Program::serve(&database));
    let mut entrants = Entrants::with_time_to_spare(&[&one, &two]).await;
    entrants.end_early(&one).await;
    entrants.audit(&two, &database).await;
}

#[tokio::test]
async fn a_deadline_is_exact_if_one_server_is_killed_as_it_passes() {
    let database = empty_database().await;
    let (mut doomed, survivor) = (Program::serve(&database), Program::serve(&database));
    let mut entrants = Entrants::close_to_the_deadline(&[&doomed, &survivor]).await;
    tokio::time::sleep(entrants.time_left()).await;
    doomed.stop("KILL").await;
    entrants.play_on(&[&survivor]);
    entrants.audit(&survivor, &database).await;
}
