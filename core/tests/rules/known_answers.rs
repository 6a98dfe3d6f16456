//! `../vectors/` holds the answers of a second implementation, written in another language.

use serde_json::{Value, from_value};
use twenty48_core::{
    BadLetter, Board, BoardError, Cell,
    Direction::{self, Left, Right},
    Game, IllegalMove, Seed, parse_moves,
};

fn vectors(lines: &str) -> Vec<Value> {
    let vectors: Vec<_> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(vectors.len() > 5);
    vectors
}

fn board(rows: &Value) -> Board {
    Board::from_values(from_value(rows.clone()).unwrap()).unwrap()
}

fn push_row(row: [u32; 4], direction: Direction) -> ([u32; 4], u32) {
    let pushed = Board::from_values([row, [0; 4], [0; 4], [0; 4]]).unwrap().push(direction).unwrap();
    (pushed.board.values()[0], pushed.gained)
}

#[test]
fn every_push_matches_the_vectors() {
    for vector in vectors(include_str!("../vectors/slides.jsonl")) {
        let before = board(&vector["board"]);
        for direction in Direction::ALL {
            let answer = &vector[direction.name()];
            let expected = (board(&answer["board"]), from_value(answer["gained"].clone()).unwrap());
            let pushed = before.push(direction).map(|pushed| (pushed.board, pushed.gained));
            assert_eq!(pushed, Some(expected).filter(|(after, _)| *after != before), "{vector}");
            assert_eq!(before.legal_moves().any(|legal| legal == direction), pushed.is_some(), "{vector}");
        }
    }
}

#[test]
fn every_game_matches_the_vectors() {
    for vector in vectors(include_str!("../vectors/games.jsonl")) {
        let seed: Seed = vector["seed"].as_str().unwrap().parse().unwrap();
        assert_eq!(Game::new(seed).board(), board(&vector["start"]));
        let game = Game::replay(seed, parse_moves(vector["moves"].as_str().unwrap()).map(Result::unwrap)).unwrap();
        assert_eq!(game.board(), board(&vector["board"]));
        assert_eq!((vector["score"].clone(), vector["over"].clone()), (game.score().into(), game.is_over().into()));
    }
}

#[test]
fn each_tile_merges_once_a_move() {
    assert_eq!(push_row([4, 4, 8, 0], Left), ([8, 8, 0, 0], 8));
}

#[test]
fn merges_start_at_the_wall() {
    assert_eq!(push_row([2, 2, 2, 0], Left), ([4, 2, 0, 0], 4));
    assert_eq!(push_row([2, 2, 2, 0], Right), ([0, 0, 2, 4], 4));
}

#[test]
fn two_pairs_in_a_row_both_merge() {
    assert_eq!(push_row([2; 4], Left), ([4, 4, 0, 0], 8));
    assert_eq!(push_row([2; 4], Right), ([0, 0, 4, 4], 8));
}

#[test]
fn tiles_merge_across_gaps() {
    assert_eq!(push_row([2, 0, 0, 2], Left), ([4, 0, 0, 0], 4));
}

#[test]
fn a_merge_scores_the_tile_that_it_makes() {
    for tile in [2, 8, 64, 1024, 32768, 65536] {
        assert_eq!(push_row([tile, tile, 0, 0], Left), ([2 * tile, 0, 0, 0], 2 * tile));
    }
}

#[test]
fn one_move_can_win_and_end_a_game() {
    let rows = [[1024, 1024, 8, 16], [16, 32, 64, 128], [8, 16, 32, 64], [16, 32, 64, 128]];
    let mut game = Game::resume(Seed::new([0; 32]), Board::from_values(rows).unwrap(), 0, 0);
    assert!(!game.won());
    game.play(Left).unwrap();
    assert!(game.won() && game.is_over());
}

#[test]
fn only_boards_that_play_could_hold_are_read() {
    let fullest = std::array::from_fn(|row| std::array::from_fn(|col| 4 << (4 * row + col)));
    assert_eq!(Board::from_values(fullest).unwrap().values(), fullest);
    assert_eq!(
        Board::from_values([[131_072, 131_072, 0, 0], [0; 4], [0; 4], [0; 4]]),
        Err(BoardError::TooFull(262_144))
    );
    for value in [1, 3, 262_144, u32::MAX] {
        let read = Board::from_values([[0; 4], [0, 0, value, 0], [0; 4], [0; 4]]);
        assert_eq!(read, Err(BoardError::NotATile(Cell::new(1, 2).unwrap())));
    }
}

#[test]
fn faults_in_a_replay_name_their_move() {
    assert_eq!(parse_moves("L D\nX").last(), Some(Err(BadLetter { turn: 2, letter: 'X' })));
    let seed = Seed::new([3; 32]);
    let mut game = Game::new(seed);
    while game.play(Left).is_some() {}
    assert_eq!(Game::replay(seed, [Left; 99]), Err(IllegalMove { turn: game.turn(), direction: Left }));
}

#[test]
fn a_seed_is_64_hex_digits_in_either_case() {
    assert_eq!(format!(" {}\n", "aB".repeat(32)).parse(), Ok(Seed::new([0xab; 32])));
    for text in ["a".repeat(63), "a".repeat(65), "g".repeat(64), "é".repeat(32), format!("+{}", "a".repeat(63))] {
        assert!(text.parse::<Seed>().is_err(), "{text}");
    }
}
