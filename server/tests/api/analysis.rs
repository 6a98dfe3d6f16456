//! Analyses and hints.

use futures_util::future::join_all;
use serde_json::json;
use twenty48_engines::Engines;
use twenty48_protocol::{Board, BoardName, Direction, Engine, Period};

use crate::harness::{App, seed, vectors};

/// Its only moves are right and down.
const CORNER: [[u32; 4]; 4] = [[2, 4, 0, 0], [4, 0, 0, 0], [0; 4], [0; 4]];

#[tokio::test]
async fn each_engine_rates_every_legal_move_best_first() {
    let app = App::start().await;
    for &engine in Engine::ALL {
        for vector in vectors("slides") {
            let board: Board = serde_json::from_value(vector["board"].clone()).unwrap();
            let analysis = app.anyone.analyze(board, Some(engine), Some(1)).await.unwrap();
            assert_eq!((analysis.engine, analysis.moves.len()), (engine, board.legal_moves().count()));
            assert_eq!(analysis.best, analysis.moves.first().map(|best| best.direction));
            assert!(analysis.moves.is_sorted_by(|better, worse| better.value >= worse.value));
            for rated in analysis.moves {
                assert_eq!(json!({"board": rated.board, "gained": rated.gained}), vector[rated.direction.name()]);
            }
        }
    }
}

#[tokio::test]
async fn the_default_is_the_network_and_depth_is_obeyed() {
    let app = App::start().await;
    let corner = Board::from_values(CORNER).unwrap();
    let analysis = app.anyone.analyze(corner, None, None).await.unwrap();
    assert_eq!(analysis.engine, Engine::Network);
    assert!(matches!(analysis.best, Some(Direction::Right | Direction::Down)));
    let shallow =
        app.raw.post("analysis", json!({"board": CORNER, "engine": " Heuristic", "depth": 1})).await.json(200);
    assert_eq!((&shallow["engine"], &shallow["depth"]), (&json!("heuristic"), &json!(1)));
    let deep = app.anyone.analyze(corner, Some(Engine::Heuristic), Some(5)).await.unwrap();
    assert!((2..=5).contains(&deep.depth));
}

#[tokio::test]
async fn the_network_forecasts_each_move_and_the_heuristic_does_not() {
    let app = App::start().await;
    for (largest, target) in [(2, 2048), (1024, 2048), (2048, 4096), (65_536, 131_072), (131_072, 131_072)] {
        let mut board = CORNER;
        board[0][0] = largest;
        let analysis = app.anyone.analyze(Board::from_values(board).unwrap(), None, Some(1)).await.unwrap();
        assert_eq!(analysis.target, Some(target));
        assert!(analysis.moves.iter().all(|rated| (0.0..=1.0).contains(&rated.chance.unwrap())), "{analysis:?}");
        assert!(analysis.moves.iter().all(|rated| rated.points.unwrap() >= rated.gained.into()), "{analysis:?}");
        assert!(analysis.moves.is_sorted_by(|better, worse| better.chance >= worse.chance), "{analysis:?}");
        assert!(analysis.moves.is_sorted_by(|better, worse| better.points >= worse.points), "{analysis:?}");
    }
    let plain = app.raw.post("analysis", json!({"board": CORNER, "engine": "heuristic", "depth": 1})).await.json(200);
    for key in ["/target", "/moves/0/chance", "/moves/0/points"] {
        assert_eq!(plain.pointer(key), Some(&json!(null)), "{key}");
    }
}

#[tokio::test]
async fn weights_with_no_fit_give_a_target_and_no_forecast() {
    let weights = concat!(env!("CARGO_MANIFEST_DIR"), "/../ai/src/network/handheld.weights");
    let app = App::with(|config| config.engines = Engines::with_weights(weights.as_ref()).unwrap()).await;
    let analysis = app.raw.post("analysis", json!({"board": CORNER, "depth": 1})).await.json(200);
    assert_eq!(analysis["target"], 2048);
    for key in ["/moves/0/chance", "/moves/0/points"] {
        assert_eq!(analysis.pointer(key), Some(&json!(null)), "{key}");
    }
}

#[tokio::test]
async fn a_hint_has_the_forecasts_of_an_analysis_over_rest_and_on_the_socket() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.practice(seed(1)).await.unwrap();
    let analysis = ada.analyze(game.board, None, Some(1)).await.unwrap();
    assert!(analysis.target.is_some() && analysis.moves[0].points.is_some());
    assert_eq!(ada.hint(game.id, None, Some(1)).await.unwrap().analysis, analysis);
    assert_eq!(ada.game_socket(game.id).await.unwrap().hint(None, Some(1)).await.unwrap().analysis, analysis);
}

#[tokio::test]
async fn a_board_with_no_move_has_no_best() {
    let app = App::start().await;
    for board in [[[2, 4, 2, 4], [4, 2, 4, 2], [2, 4, 2, 4], [4, 2, 4, 2]], [[0; 4]; 4]] {
        let analysis = app.raw.post("analysis", json!({"board": board})).await.json(200);
        assert_eq!((analysis.get("best"), &analysis["moves"]), (Some(&json!(null)), &json!([])));
    }
}

#[tokio::test]
async fn a_wrong_board_depth_or_engine_is_named() {
    let app = App::start().await;
    let filled = |tile: i64| [[tile; 4]; 4];
    for (key, values) in [
        (
            "board",
            json!([CORNER[..3], [[0], [0], [0], [0]], filled(1), filled(3), filled(-2), filled(131_072), "", null]),
        ),
        ("depth", json!([0, 6, -1, 1.5, "deep", 256])),
        ("engine", json!(["oracle", "", 1])),
    ] {
        for value in values.as_array().unwrap() {
            let mut body = json!({"board": CORNER});
            body[key] = value.clone();
            app.raw.post("analysis", body).await.invalid(&[key]);
        }
    }
}

#[tokio::test]
async fn a_hint_is_an_analysis_that_marks_the_game() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.play_until(&ada.new_game().await.unwrap(), 0).await;
    let analysis = ada.analyze(game.board, Some(Engine::Heuristic), Some(1)).await.unwrap();
    ada.raw.post(&format!("games/{}/hint", game.id), json!({"depth": 9})).await.invalid(&["depth"]);
    assert_eq!(ada.game(game.id).await.unwrap(), game);

    let hint = ada.hint(game.id, Some(Engine::Heuristic), Some(1)).await.unwrap();
    assert_eq!((hint.analysis, hint.game.assisted, hint.game.turn), (analysis, true, game.turn));
    assert!(ada.step(&game).await.assisted);
    ada.resign(game.id).await.unwrap();
    assert!(ada.replay(game.id).await.unwrap().replay.assisted);
    assert_eq!(app.names(BoardName::Assisted, Period::All).await, ["Ada"]);
    assert_eq!(app.entries(BoardName::Overall, Period::All).await, []);
}

#[tokio::test]
async fn undo_does_not_take_back_a_hint() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let game = ada.step(&ada.practice(seed(1)).await.unwrap()).await;
    ada.hint(game.id, None, Some(1)).await.unwrap();
    assert!(ada.undo(&game).await.unwrap().assisted);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_first_hint_that_races_with_moves_is_for_the_board_of_its_game() {
    let app = App::start().await;
    let ada = app.player("Ada").await;
    let race = async |number| {
        let game = ada.practice(seed(number)).await.unwrap();
        let (hint, _) = tokio::join!(ada.hint(game.id, None, Some(2)), ada.play_until(&game, 5));
        let hint = hint.unwrap();
        assert_eq!(hint.analysis, ada.analyze(hint.game.board, None, Some(2)).await.unwrap());
        assert!(hint.game.assisted && ada.game(game.id).await.unwrap().assisted);
    };
    join_all((0..10).map(race)).await;
}
