//! The real program under a limit on its memory that leaves no room for the network.

use std::process::Command;

use rlimit::Resource;
use twenty48_client::protocol::{AssistedBy, Code, Engine, Game, Replay, Seed};
use twenty48_engines::Engines;
use twenty48_server::testing::ScratchDatabase;

use crate::program::{Program, complaint, eventually, status_kib};

/// The program with 100 MB for its data.
fn capped(arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", r#"ulimit -S -d 100000 && exec "$0" "$@""#, env!("CARGO_BIN_EXE_twenty48")]).args(arguments);
    command
}

/// A game that the engine check would mark.
fn engines_game() -> Replay {
    let (engines, mut game) = (Engines::built_in(), twenty48_core::Game::new(Seed::new([1; 32])));
    let play = |_| {
        let best = engines.analyse(game.board(), twenty48_engines::Engine::Heuristic, Some(2), &mut || false).best();
        best.inspect(|&best| assert!(game.play(best).is_some())).unwrap()
    };
    Replay::new(Seed::new([1; 32]), (0..400).map(play).collect(), false)
}

#[tokio::test]
async fn a_server_answers_with_the_heuristic_marks_no_game_in_vain_and_recovers_with_more_memory() {
    let scratch = ScratchDatabase::sqlite();
    let server = Program::serve(&scratch.database());
    // The threads of a machine with many cores take more than 100 MB by themselves, so that much is added.
    let limit = |soft| {
        let (_, hard) = Resource::DATA.get().unwrap();
        rlimit::prlimit(server.id() as i32, Resource::DATA, Some((hard.min(soft), hard)), None).unwrap();
    };
    limit((status_kib(server.id(), "VmData") + 100_000) << 10);
    let (ada, _) = server.player("Ada").await;
    let (game, uploaded) = (ada.new_game().await.unwrap(), ada.upload(&engines_game()).await.unwrap().game);
    let assisted_by = async |game: &Game| ada.game(game.id).await.unwrap().assisted_by;

    let refusal = ada.hint(game.id, Some(Engine::Network), None).await.unwrap_err();
    assert!(refusal.code() == Some(Code::Unavailable) && refusal.to_string().contains("300 MB"), "{refusal}");
    assert_eq!(assisted_by(&game).await, None);
    let hint = ada.hint(game.id, None, None).await.unwrap();
    assert_eq!(hint.analysis, ada.analyze(game.board, Some(Engine::Heuristic), None).await.unwrap());
    assert_eq!((hint.analysis.engine, assisted_by(&game).await), (Engine::Heuristic, Some(AssistedBy::Hint)));
    assert_eq!(ada.review(uploaded.id).await.unwrap_err().code(), Some(Code::Unavailable));
    eventually(async || server.log().contains("the engine check has to wait").then_some(())).await;
    assert_eq!(assisted_by(&uploaded).await, None);

    limit(rlimit::INFINITY);
    assert_eq!(eventually(async || assisted_by(&uploaded).await).await, AssistedBy::EngineMatch);
    let analysis = ada.hint(game.id, None, None).await.unwrap().analysis;
    assert!(analysis.engine == Engine::Network && analysis.moves[0].chance.is_some(), "{analysis:?}");
    assert!(!server.log().contains("panicked"), "{}", server.log());
}

#[tokio::test]
async fn each_command_that_needs_the_network_says_how_much_memory_that_takes() {
    let (scratch, folder) = (ScratchDatabase::sqlite(), tempfile::tempdir().unwrap());
    let server = Program::serve_with(&scratch.database(), &["--no-engine-check"]);
    server.player("Ada").await.0.upload(&engines_game()).await.unwrap();
    let file = folder.path().join("game.json");
    std::fs::write(&file, serde_json::to_vec(&engines_game()).unwrap()).unwrap();
    for arguments in [
        &["replay", "review", file.to_str().unwrap()][..],
        &["ai", "bench", "--games", "1"],
        &["bot", "--server", server.address()],
        &["admin", "--database", &scratch.database().argument(), "check"],
    ] {
        let output = capped(arguments).env("TOKIO_WORKER_THREADS", "2").output().unwrap();
        assert!(complaint(&output).contains("needs about 300 MB of memory"), "{output:?}");
    }
    let bench = ["ai", "bench", "--games", "1", "--engine", "heuristic", "--depth", "1", "--threads", "1"];
    assert!(capped(&bench).output().unwrap().status.success());
}
