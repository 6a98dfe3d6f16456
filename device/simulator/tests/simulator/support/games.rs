//! Ways to fill the saves with games, and to read them back.

use std::{cmp::Reverse, sync::LazyLock};

use twenty48_ai::{Entry, Evaluator, Heuristic, Packed, Settings, network::Network, search};
use twenty48_core::{Direction, Game, Seed};
use twenty48_handheld::save::{Identity, Saves, Unsent};
use twenty48_simulator::flash::Flash;

/// The same at every boot, which is the worst that a device's random number generator can do.
pub const IDENTITY: Identity = Identity { mac: [2, 0, 4, 8, 0, 1], entropy: [48; 32] };

pub fn mount(flash: &Flash) -> Saves<Flash> {
    Saves::mount(flash.clone(), IDENTITY)
}

pub fn engine_move(game: Game) -> Option<Direction> {
    search(game.board(), &Heuristic, Settings::exact(1), &mut [], &mut |_| false).best()
}

/// Makes up to so many moves, and returns their letters.
pub fn play(saves: &Saves<Flash>, moves: usize) -> String {
    let play_one = || engine_move(saves.game()).inspect(|&direction| assert!(saves.play(direction).is_some()));
    std::iter::from_fn(play_one).take(moves).map(Direction::letter).collect()
}

/// Plays, and ends the game with `New game`.
pub fn finish_game(saves: &Saves<Flash>, moves: usize) -> Game {
    play(saves, moves);
    let game = saves.game();
    saves.new_game();
    saves.flush();
    game
}

/// Flash with a real game in it, and the move that makes its first 2048.
pub fn one_move_from_winning() -> (Flash, Direction) {
    let flash = Flash::blank();
    let saves = Saves::mount(flash.clone(), Identity { mac: [0; 6], entropy: [0; 32] });
    let mut table = vec![Entry::EMPTY; Settings::HANDHELD_TABLE_ENTRIES];
    loop {
        let mut game = saves.game();
        match Network::handheld_move(game.board(), &mut table, &mut |_| false) {
            Some(direction) if game.play(direction).is_some() && game.won() => return (flash, direction),
            Some(direction) => drop(saves.play(direction)),
            None => saves.new_game(),
        }
        saves.flush();
    }
}

pub struct Waiting {
    pub game: Unsent,
    pub moves: String,
}

/// The outbox in the order of sending, as a boot from this flash would find it.
pub fn outbox(flash: &Flash) -> Vec<Waiting> {
    let copy = mount(&Flash::holding(&flash.image()));
    let take_one = || {
        let mut game = copy.next_unsent()?;
        let mut moves = String::new();
        while let letters @ [_, ..] = copy.read_moves(&mut game, &mut [0; 100]).unwrap() {
            moves += str::from_utf8(letters).unwrap();
        }
        copy.settle(&game, Ok(()));
        Some(Waiting { game, moves })
    };
    std::iter::from_fn(take_one).collect()
}

pub fn replay(seed: Seed, moves: &str) -> Game {
    Game::replay(seed, moves.chars().map(|letter| Direction::from_letter(letter).unwrap())).unwrap()
}

/// Moves that run into a second sector, for the first game on blank flash: a beam search that knows the tiles to come.
pub static LONG_GAME: LazyLock<Vec<Direction>> = LazyLock::new(|| {
    let merit = |game: &Game| Heuristic.value(Packed::saturating(game.board())) as i64;
    let mut beam = vec![mount(&Flash::blank()).game()];
    let mut steps: Vec<Vec<(usize, Direction)>> = Vec::new();
    for _ in 0..8_200 {
        let mut next = Vec::new();
        for (parent, game) in beam.iter().enumerate() {
            for direction in Direction::ALL {
                let mut game = *game;
                next.extend(game.play(direction).map(|_| (Reverse(merit(&game)), game, (parent, direction))));
            }
        }
        next.sort_unstable_by_key(|&(merit, ..)| merit);
        next.dedup_by_key(|&mut (merit, ..)| merit);
        next.truncate(16);
        let step;
        (beam, step) = next.into_iter().map(|(_, game, step)| (game, step)).unzip();
        assert!(!beam.is_empty(), "every line ended by turn {}", steps.len());
        steps.push(step);
    }
    let back = steps.iter().rev().scan(0, |index, step| Some(step[*index]).inspect(|&(parent, _)| *index = parent));
    back.map(|(_, direction)| direction).collect::<Vec<_>>().into_iter().rev().collect()
});
