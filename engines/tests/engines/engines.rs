use twenty48_core::{Board, Game, Seed, Tile};
use twenty48_engines::{Engine, Engines};

fn midgame() -> Board {
    Board::from_values([[512, 256, 64, 8], [4, 16, 32, 2], [2, 8, 0, 0], [0, 2, 0, 0]]).unwrap()
}

#[test]
fn an_engine_is_named_in_any_case_and_a_wrong_name_lists_the_right_ones() {
    for &engine in Engine::ALL {
        assert_eq!(format!(" {} ", engine.name().to_uppercase()).parse(), Ok(engine));
        assert!("oracle".parse::<Engine>().unwrap_err().to_string().contains(engine.name()));
    }
}

#[test]
fn an_analysis_has_the_depth_asked_for_and_is_the_same_on_any_thread() {
    let engines = Engines::built_in();
    for &engine in Engine::ALL {
        for depth in 1..=4 {
            let analyse = || engines.analyse(midgame(), engine, Some(depth), &mut || false);
            let analysis = analyse();
            assert_eq!((analysis.engine, analysis.depth), (engine, depth));
            assert_eq!(analysis.moves.len(), midgame().legal_moves().count());
            assert_eq!(std::thread::scope(|scope| scope.spawn(analyse).join().unwrap()), analysis);
        }
    }
}

#[test]
fn an_analysis_stopped_at_once_answers_from_depth_1() {
    let engines = Engines::built_in();
    for &engine in Engine::ALL {
        let stopped = engines.analyse(midgame(), engine, Some(5), &mut || true);
        assert_eq!(stopped, engines.analyse(midgame(), engine, Some(1), &mut || false));
    }
}

#[test]
fn every_engine_merges_a_chain_of_big_tiles_up_to_131072() {
    let engines = Engines::built_in();
    for &engine in Engine::ALL {
        for goal in [32768, 65536, 131072] {
            let rows = [[goal / 2, goal / 4, goal / 8, goal / 8], [8, 16, 32, 64], [4, 2, 8, 2], [2, 4, 2, 4]];
            let mut game = Game::resume(Seed::new([5; 32]), Board::from_values(rows).unwrap(), 0, 0);
            while game.board().max_tile() < Tile::new(goal) {
                assert!(game.turn() < 100, "{engine} dithers on {:?}", game.board());
                game.play(engines.analyse(game.board(), engine, Some(3), &mut || false).best().expect("it lost"));
            }
        }
    }
}
