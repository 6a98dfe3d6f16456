//! Telling an engine's game from any other.

use rand::{RngExt, SeedableRng, rngs::StdRng};
use twenty48_core::{Board, Direction, Game, Seed};
use twenty48_engines::{
    Engine, Engines, Platform,
    agreement::{Agreement, Comparison, LEAST_CHOICES, MOST_MISSES, STRETCH, Scan},
};

use crate::strategies::Strategy;

type Moves = Vec<(Board, Direction)>;

fn is_choice(board: Board) -> bool {
    board.legal_moves().count() > 1
}

/// Plays until the game is over or has so many choices. `choose` is also told how many it has so far.
fn play(number: u64, choices: usize, mut choose: impl FnMut(Game, usize) -> Option<Direction>) -> Moves {
    let (mut game, mut moves, mut made) = (Game::new(Seed::new(StdRng::seed_from_u64(number).random())), Vec::new(), 0);
    while made < choices
        && let Some(direction) = choose(game, made)
    {
        made += usize::from(is_choice(game.board()));
        moves.push((game.board(), direction));
        game.play(direction).expect("players choose moves");
    }
    moves
}

/// The network at depth 1, which takes its second choice wherever `misses` says so.
fn with_misses(number: u64, choices: usize, mut misses: impl FnMut(usize) -> bool) -> Moves {
    play(number, choices, |game, made| {
        let moves = Engines::built_in().analyse(game.board(), Engine::Network, Some(1), &mut || false).moves;
        moves.get(usize::from(is_choice(game.board()) && misses(made))).map(|rated| rated.direction)
    })
}

fn compare(moves: &[(Board, Direction)]) -> Comparison {
    Comparison::new(&Engines::built_in(), moves.iter().copied())
}

fn find(moves: &[(Board, Direction)]) -> Option<Agreement> {
    match compare(moves).scan(0, u64::MAX, &mut || ()) {
        Scan::Match(agreement) => Some(agreement),
        Scan::NoneBefore(next) => {
            assert!(next as usize > moves.len(), "with no budget, the scan goes to the end");
            None
        }
    }
}

/// The numbers of the moves that are choices.
fn choice_numbers(moves: &[(Board, Direction)]) -> Vec<u32> {
    (1..).zip(moves).filter(|(_, (board, _))| is_choice(*board)).map(|(number, _)| number).collect()
}

#[test]
fn every_engine_is_known_by_its_first_stretch() {
    let settings = [
        (Platform::Desktop, None, "{}"),
        (Platform::Desktop, Some(1), "{} at depth 1"),
        (Platform::Desktop, Some(2), "{} at depth 2"),
        (Platform::Desktop, Some(3), "{} at depth 3"),
        (Platform::Handheld, None, "handheld's {}"),
    ];
    for &engine in Engine::ALL {
        for (platform, depth, name) in settings {
            let search =
                |game: Game, _| Engines::built_in().search(game.board(), engine, platform, depth, &mut || false).best();
            let (moves, name) = (play(1, STRETCH, search), name.replace("{}", engine.name()));
            let found = find(&moves).unwrap_or_else(|| panic!("{name} is not found"));
            assert_eq!((&*found.engine_name, found.agreed, found.choices), (&*name, 300, 300));
            assert_eq!(found.stretch, Some(choice_numbers(&moves)[0]..=moves.len() as u32));
            assert_eq!(find(&moves[..moves.len() - 1]), None, "299 choices of {name} are too few");
        }
    }
}

#[test]
fn a_stretch_may_have_15_misses_and_not_16_wherever_it_starts() {
    for start in [0, 1, 37, 150, 299, 300, 451] {
        for (extra, matches) in [(None, true), (Some(start + 150), false)] {
            // Outside the stretch, the nearest choices and every third one are misses.
            let misses = |choice: usize| match choice.checked_sub(start).filter(|&inside| inside < STRETCH) {
                Some(inside) => inside % 20 == 9 || Some(choice) == extra,
                None => choice + 2 >= start && choice < start + STRETCH + 2 || choice.is_multiple_of(3),
            };
            let choices = start + STRETCH + 5;
            let games = (0..).map(|number| with_misses(number, choices, misses));
            let moves = games.into_iter().find(|moves| choice_numbers(moves).len() == choices).unwrap();
            let numbers = choice_numbers(&moves);
            let expected = matches.then(|| (285, Some(numbers[start]..=numbers[start + STRETCH - 1])));
            assert_eq!(find(&moves).map(|found| (found.agreed, found.stretch)), expected, "from choice {start}");
        }
    }
}

/// Each game misses about as often as a stretch may, so that some have a match and some just lack one.
#[test]
fn a_scan_finds_what_trying_every_stretch_finds_however_it_is_cut_up() {
    let mut matches = 0;
    for number in 0..12 {
        let (mut random, mut missed) = (StdRng::seed_from_u64(number), Vec::new());
        let moves = with_misses(number, 800, |_| {
            missed.push(random.random_bool(0.075));
            missed[missed.len() - 1]
        });
        let numbers = choice_numbers(&moves);
        let first = missed.windows(STRETCH).position(|all| all.iter().filter(|&&miss| miss).count() <= MOST_MISSES);
        let expected = first.map(|first| numbers[first]..=numbers[first + STRETCH - 1]);
        matches += usize::from(expected.is_some());
        assert_eq!(find(&moves).and_then(|found| found.stretch), expected, "game {number}");

        // With no nodes to spare, on the whole game and on one that is still growing.
        for grows in [false, true] {
            let (mut from, mut found) = (0, None);
            while found.is_none() && from as usize <= moves.len() {
                let played = if grows { from as usize } else { moves.len() };
                match compare(&moves[..played]).scan(from, 0, &mut || ()) {
                    Scan::Match(agreement) => found = agreement.stretch,
                    Scan::NoneBefore(next) => from = Some(next).filter(|&next| next > from).expect("progress"),
                }
            }
            assert_eq!(found, expected, "game {number}");
        }
    }
    assert!((3..=9).contains(&matches), "{matches} of the games match");
}

#[test]
fn none_of_a_thousand_games_by_other_strategies_matches_and_they_are_cheap_to_rule_out() {
    let (mut long_games, mut moves_in_all, mut nodes) = (0, 0, 0);
    for (number, strategy) in (0..1000).zip(Strategy::ALL.into_iter().cycle()) {
        let mut random = StdRng::seed_from_u64(number);
        let moves = play(number, usize::MAX, |game, _| strategy.choose(game.board(), game.turn(), &mut random));
        let mut comparison = compare(&moves);
        let scan = comparison.scan(0, u64::MAX, &mut || ());
        assert!(matches!(scan, Scan::NoneBefore(_)), "game {number} of {strategy:?}: {scan:?}");
        if choice_numbers(&moves).len() >= STRETCH {
            (long_games, moves_in_all, nodes) =
                (long_games + 1, moves_in_all + moves.len(), nodes + comparison.nodes());
        }
    }
    assert!(long_games >= 500, "only {long_games} games are long enough to match");
    // Asking every engine about every choice takes over 30,000 nodes a move.
    assert!(nodes < 2500 * moves_in_all as u64, "{nodes} nodes for {moves_in_all} moves");
}

#[test]
fn a_sample_names_the_closest_engine_and_how_often_it_agrees() {
    let sample = |moves: &[_]| compare(moves).sample(&mut || ());
    let moves = with_misses(1, 250, |choice| choice.is_multiple_of(10));
    let expected = Agreement { engine_name: "network at depth 1".into(), agreed: 225, choices: 250, stretch: None };
    assert_eq!(sample(&moves), Some(expected));
    assert_eq!(sample(&with_misses(1, LEAST_CHOICES - 1, |_| false)), None);

    let hints =
        play(1, 700, |game, _| Engines::built_in().analyse(game.board(), Engine::Network, None, &mut || false).best());
    assert_eq!(
        sample(&hints),
        Some(Agreement { engine_name: "network".into(), agreed: 300, choices: 300, stretch: None })
    );
}

#[test]
fn a_network_from_a_file_is_compared_beside_the_built_in_one() {
    let own =
        Engines::with_weights(concat!(env!("CARGO_MANIFEST_DIR"), "/../ai/src/network/handheld.weights").as_ref())
            .unwrap();
    for (player, name) in [(own.clone(), "site's own network at depth 1"), (Engines::built_in(), "network at depth 1")]
    {
        let moves =
            play(1, STRETCH, |game, _| player.analyse(game.board(), Engine::Network, Some(1), &mut || false).best());
        let scan = Comparison::new(&own, moves).scan(0, u64::MAX, &mut || ());
        assert!(matches!(&scan, Scan::Match(found) if found.engine_name == name), "{scan:?}");
    }
}
