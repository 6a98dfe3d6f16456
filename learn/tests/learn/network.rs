use rand::{Rng, SeedableRng, rngs::SmallRng};
use twenty48_ai::{
    Evaluator, Packed,
    network::{self, HANDHELD_WEIGHTS, SYMMETRIES},
};
use twenty48_core::{Board, Game, Seed};
use twenty48_engines::{Engine, Engines, Instructions, Network, file::Parts};

use crate::training::{drilled, trained};

/// Boards of a real game, whose weights are kept, and of noise, whose weights are mostly pruned.
fn boards() -> Vec<Packed> {
    let (mut game, mut boards) = (Game::new(Seed::new([3; 32])), Vec::new());
    while let Some(best) = Engines::built_in().analyse(game.board(), Engine::Heuristic, Some(1), &mut || false).best() {
        game.play(best);
        boards.push(Packed::saturating(game.board()));
    }
    let mut random = SmallRng::seed_from_u64(0);
    boards.extend((0..1000).map(|_| Packed(random.next_u64())).chain([Packed(0), Packed(u64::MAX)]));
    boards
}

fn small_file() -> Vec<u8> {
    trained(&["012", "456"], 10_000).pack(1500).unwrap().bytes
}

#[test]
fn every_set_of_instructions_gives_the_values_that_the_file_holds() {
    let mixed = trained(&["012", "4756", "01245", "45689a"], 200_000).pack(600_000).unwrap().bytes;
    let boards = boards();
    for file in [HANDHELD_WEIGHTS, &mixed, &small_file()] {
        let in_place = network::Network::parse(file).unwrap();
        let expected: Vec<_> = boards.iter().map(|&board| in_place.value(board)).collect();
        for instructions in Instructions::available() {
            let (unpacked, mut values) = (Network::parse(file).unwrap().with_instructions(instructions), [0.0; 32]);
            for (boards, expected) in boards.chunks(32).zip(expected.chunks(32)) {
                unpacked.values(boards, &mut values[..boards.len()]);
                assert_eq!(&values[..boards.len()], expected, "{}", instructions.name());
            }
        }
    }
}

#[test]
fn the_servers_network_has_one_value_under_all_8_symmetries() {
    for board in boards() {
        let exponents = board.exponents();
        let image = |cells: [u8; 16]| cells.iter().rfold(0, |bits, &at| bits << 4 | u64::from(exponents[at as usize]));
        let values = SYMMETRIES.map(|cells| Network::built_in().unwrap().value(Packed(image(cells))));
        assert_eq!(values, [values[0]; 8], "{board:x?}");
    }
}

#[test]
fn the_network_keeps_its_big_tiles_in_their_corner_and_plays_on() {
    for top in [[32768, 8192, 1024, 64], [65536, 16384, 1024, 64], [131072, 65536, 32768, 64]] {
        let board = Board::from_values([top, [2, 4, 8, 16], [0, 0, 2, 4], [0; 4]]).unwrap();
        let mut game = Game::resume(Seed::new([1; 32]), board, 0, 0);
        for _ in 0..300 {
            let best = Engines::built_in().analyse(game.board(), Engine::Network, None, &mut || false).best();
            assert!(game.play(best.expect("it lost")).is_some());
        }
        let rows = game.board().values();
        assert!([rows[0][0], rows[0][3], rows[3][0], rows[3][3]].contains(&top[0]), "{rows:?}");
    }
}

#[test]
fn a_damaged_or_foreign_file_is_refused_with_its_cause() {
    let (sound, refusal) = (small_file(), |bytes: &[u8]| Network::parse(bytes).unwrap_err().to_string());
    for at in 0..sound.len() {
        let mut changed = sound.clone();
        changed[at] ^= 0x10;
        let expected = match at {
            0..8 => "not a weights file",
            8..10 => "version",
            12..16 => "should have",
            _ => "checksum",
        };
        assert!(refusal(&changed).contains(expected), "byte {at}: {}", refusal(&changed));
        assert!(refusal(&sound[..at]).contains(if at < 8 { "not a weights file" } else { "should have" }));
    }
    assert!(refusal(&[&sound[..], b"\n"].concat()).contains("should have"));
}

#[test]
fn a_file_of_version_2_is_refused_if_damaged_and_gives_finite_numbers_if_forged() {
    let unfitted = drilled(&["012"], 10_000).pack(usize::MAX).unwrap().bytes;
    let fit = Network::built_in().unwrap().fit().unwrap().to_numbers();
    let sound = Parts { fit, ..Parts::read(&unfitted).unwrap() }.write();
    let refusal = |bytes: &[u8]| Network::parse(bytes).unwrap_err().to_string();
    let (content, fit_start) = (sound.len() - 4, 24 + 4 * twenty48_engines::baseline::LEN);
    let (board, mut random, mut refused) = (Game::new(Seed::new([3; 32])).board(), SmallRng::seed_from_u64(1), 0);
    for at in (10..48).chain(fit_start..fit_start + 500) {
        let mut changed = sound.clone();
        changed[at] ^= random.next_u32() as u8 | 1;
        let expected = match at {
            12..16 => "should have",
            _ => "checksum",
        };
        assert!(refusal(&changed).contains(expected) && refusal(&sound[..at]).contains("should have"), "byte {at}");

        changed.truncate(content);
        changed.extend(crc32fast::hash(&changed).to_le_bytes());
        let Ok(engines) = Network::parse(&changed).map(Engines::with_network) else {
            refused += 1;
            continue;
        };
        let best = engines.analyse(board, Engine::Network, Some(1), &mut || false).moves[0];
        let forecast = engines.forecast(board, &best).unwrap();
        assert!(best.value.is_finite() && forecast.points.is_finite() && (0.0..=1.0).contains(&forecast.chance));
    }
    assert!((50..400).contains(&refused), "{refused}");
}

#[test]
fn a_forged_file_with_a_right_checksum_is_refused_or_gives_finite_values() {
    let (sound, boards, mut random) = (small_file(), boards(), SmallRng::seed_from_u64(1));
    let (content, mut refused) = (sound.len() - 4, 0);
    for at in 10..content {
        let mut forged = sound[..content].to_vec();
        forged[at] = random.next_u32() as u8;
        forged.extend(crc32fast::hash(&forged).to_le_bytes());
        match (network::Network::parse(&forged), Network::parse(&forged)) {
            (Ok(in_place), Ok(unpacked)) => {
                for &board in boards.iter().step_by(20) {
                    assert!(unpacked.value(board).is_finite() && unpacked.value(board) == in_place.value(board));
                }
            }
            (Err(_), Err(_)) => refused += 1,
            _ => panic!("the two readers disagree on byte {at}"),
        }
    }
    assert!((100..content - 100).contains(&refused), "{refused} of {content}");
}
