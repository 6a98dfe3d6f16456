use twenty48_core::{Direction, Game, Seed};
use twenty48_engines::{Engines, IllegalStep};

#[test]
fn a_step_that_cannot_be_played_is_refused() {
    let mut game = Game::new(Seed::new([3; 32]));
    let (start, direction) = (game.board(), game.board().legal_moves().next().unwrap());
    let spawn = game.play(direction).unwrap().spawn;
    let steps = [(direction, spawn), (Direction::Left, spawn)].repeat(20);
    assert!(matches!(Engines::built_in().review(start, &steps, &mut || ()), Err(IllegalStep { turn: 1.. })));
}
