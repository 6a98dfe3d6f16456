//! The rule for upgrading several servers: one at a time if the schema stays, and all stopped first if it changes.

use std::process::Stdio;

use twenty48_server::testing::ScratchDatabase;

use crate::{
    crowd::Crowd,
    program::{Program, admin, command, complaint, eventually, try_admin},
    setting,
};

async fn scratch() -> ScratchDatabase {
    ScratchDatabase::postgres(&setting("TWENTY48_TEST_POSTGRES")).await
}

#[tokio::test]
async fn with_the_same_schema_servers_are_replaced_one_at_a_time_under_load() {
    let database = scratch().await.database();
    let mut servers = [Program::serve(&database), Program::serve(&database)];
    let mut crowd = Crowd::sign_up(&servers[0], 6).await;
    for index in 0..2 {
        crowd.play_on(&[&servers[0], &servers[1]]);
        crowd.make_moves(200).await;
        assert!(servers[index].stop("TERM").await.success());
        servers[index] = Program::serve(&database);
    }
    crowd.audit(&servers[0], &database).await;
}

#[tokio::test]
async fn a_new_schema_is_applied_only_when_the_older_servers_have_stopped() {
    let scratch = scratch().await;
    let database = scratch.database();
    scratch.restore_without_migrating(include_bytes!("../../../server/tests/fixtures/v1.db")).await;
    let stop_older_server = scratch.connect_as_server(1).await;

    let mut serve = command(&["serve", "--listen", "0", "--database", &database.argument()]);
    let mut newer_server = serve.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    eventually(async || newer_server.try_wait().unwrap()).await;
    let output = newer_server.wait_with_output().unwrap();
    assert!(complaint(&output).contains("servers of an older twenty48 are using it; stop them all first"));
    assert!(complaint(&try_admin(&database, &["pair", "anyone"]).await).contains("older twenty48 (schema 1"));
    assert!(admin(&database, &["verify"]).await.starts_with("Verified 3 players"));

    stop_older_server.await;
    let started =
        std::thread::scope(|scope| [(); 3].map(|()| scope.spawn(|| Program::serve(&database))).map(|s| s.join()));
    for (index, server) in started.into_iter().enumerate() {
        server.unwrap().player(&format!("Newcomer {index}")).await;
    }
    assert!(admin(&database, &["verify"]).await.starts_with("Verified 6 players"));
}

#[tokio::test]
async fn a_server_that_was_cut_off_during_a_migration_stops_by_itself() {
    let scratch = scratch().await;
    let mut server = Program::serve(&scratch.database());
    server.player("Ada").await;
    scratch
        .tamper(
            "DO $$ BEGIN \
                 INSERT INTO _sqlx_migrations VALUES (999, 'from the future', now(), true, '', 0); \
                 COMMIT; \
                 PERFORM pg_terminate_backend(pid) FROM pg_stat_activity \
                     WHERE datname = current_database() AND pid <> pg_backend_pid(); \
             END $$",
        )
        .await;
    assert_eq!(server.exit_status().await.code(), Some(1));
    eventually(async || server.log().contains("is from a newer twenty48 (schema 999").then_some(())).await;
}
