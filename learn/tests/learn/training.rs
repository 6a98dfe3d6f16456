use std::sync::LazyLock;

use twenty48_ai::{Settings, search};
use twenty48_core::{Game, Seed, Tile};
use twenty48_engines::{Instructions, Network};
use twenty48_learn::{Design, Method, Trainer};

fn design(tuples: &[&str]) -> Design {
    let tuples = tuples.iter().map(|tuple| tuple.parse().unwrap()).collect();
    Design { tuples, optimism: 0, largest_tile: Tile::GOAL, baseline: false }
}

fn method() -> Method {
    Method { rate: 1.0, drills: false, restarts: 1, instructions: Instructions::best() }
}

pub fn trained(tuples: &[&str], moves: u64) -> Trainer {
    let mut trainer = Trainer::new(design(tuples)).unwrap();
    trainer.train(moves, method());
    trainer
}

/// A network with a baseline, trained by drills.
pub fn drilled(tuples: &[&str], moves: u64) -> Trainer {
    let mut trainer = Trainer::new(Design { baseline: true, ..design(tuples) }).unwrap();
    trainer.train(moves, Method { drills: true, ..method() });
    trainer
}

const TINY: [&str; 4] = ["0123", "4756", "0145", "1256"];
static TAUGHT: LazyLock<Trainer> = LazyLock::new(|| trained(&TINY, 3_000_000));

fn checkpoint(trainer: &Trainer) -> Vec<u8> {
    let mut bytes = Vec::new();
    trainer.save(&mut bytes).unwrap();
    bytes
}

/// Over real games at depth 1, with the packed file.
fn mean_score(trainer: &Trainer, max_bytes: usize) -> u32 {
    let file = trainer.pack(max_bytes).unwrap().bytes;
    let network = Network::parse(&file).unwrap();
    let play = |seed| {
        let mut game = Game::new(Seed::new([seed; 32]));
        while let Some(best) = search(game.board(), &network, Settings::exact(1), &mut [], &mut |_| false).best() {
            game.play(best);
        }
        game.score()
    };
    (0..50).map(play).sum::<u32>() / 50
}

#[test]
fn a_tiny_network_learns_in_seconds() {
    let (before, after) = (mean_score(&trained(&TINY, 0), usize::MAX), mean_score(&TAUGHT, usize::MAX));
    assert!(before < 4_000 && after > 20_000, "from {before} to {after}");
}

#[test]
fn drills_teach_a_network_with_a_baseline_and_whole_games_still_give_its_curve() {
    let mut trainer = drilled(&TINY, 2_500_000);
    let tally = trainer.train(500_000, Method { drills: true, ..method() });
    let real = mean_score(&trainer, usize::MAX);
    assert!(real > 12_000, "{real}");
    assert!((0.6..1.6).contains(&(tally.mean_score() / f64::from(real))), "{tally:?} against {real}");
    // A game has about one move for every 18 points, and two runs of 16 are whole games or their restarts.
    assert!(tally.games as f64 * tally.mean_score() / 18.0 < tally.moves as f64 / 4.0, "{tally:?}");
}

#[test]
fn a_released_checkpoint_packs_to_the_released_weights_and_trains_on() {
    let mut trainer = Trainer::resume(&include_bytes!("../fixtures/format-1.checkpoint")[..]).unwrap();
    let weights = include_bytes!("../fixtures/format-1.weights");
    assert!(trainer.pack(usize::MAX).unwrap().bytes == weights);
    assert!(Network::parse(weights).unwrap().fit().is_none());
    let before = mean_score(&trainer, usize::MAX);
    trainer.train(1_000_000, method());
    assert!(mean_score(&trainer, usize::MAX) > before);
}

#[test]
fn threads_learn_together() {
    let mut trainer = Trainer::new(design(&TINY)).unwrap();
    trainer.seat_players(4, 0);
    let tally = trainer.train(3_000_000, method());
    assert!(tally.moves >= 3_000_000 && tally.moves == trainer.moves(), "{tally:?}");
    assert!(mean_score(&trainer, usize::MAX) > 12_000);
}

#[test]
fn pruning_fills_the_size_asked_for_and_keeps_most_of_the_strength() {
    let whole = TAUGHT.pack(usize::MAX).unwrap();
    assert_eq!(whole.kept, whole.met);
    let least = TAUGHT.least_file_bytes();
    for max_bytes in [least, least + 5_001, whole.bytes.len() / 2, whole.bytes.len() - 1] {
        let pruned = TAUGHT.pack(max_bytes).unwrap();
        assert!((max_bytes * 97 / 100..=max_bytes).contains(&pruned.bytes.len()), "{}", pruned.bytes.len());
        assert!(pruned.kept < whole.kept && Network::parse(&pruned.bytes).is_ok());
    }
    assert!(TAUGHT.pack(least - 1).is_err());
    assert!(mean_score(&TAUGHT, whole.bytes.len() / 2) > mean_score(&TAUGHT, usize::MAX) * 2 / 3);
}

#[test]
fn every_set_of_instructions_trains_the_same_network() {
    let train = |instructions| {
        let mut trainer = Trainer::new(design(&["012", "4756", "01245"])).unwrap();
        (trainer.train(100_000, Method { instructions, ..method() }), checkpoint(&trainer))
    };
    let portable = train(Instructions::PORTABLE);
    for instructions in Instructions::available() {
        assert!(train(instructions) == portable, "{}", instructions.name());
    }
}

#[test]
fn a_resumed_trainer_learns_as_if_it_had_not_stopped() {
    for (mut unbroken, drills) in [(trained(&TINY, 100_000), false), (drilled(&TINY, 100_000), true)] {
        let mut resumed = Trainer::resume(&checkpoint(&unbroken)[..]).unwrap();
        assert_eq!((resumed.design(), resumed.moves()), (unbroken.design(), unbroken.moves()));
        for trainer in [&mut unbroken, &mut resumed] {
            trainer.seat_players(1, 7);
            trainer.train(100_000, Method { drills, ..method() });
        }
        assert!(checkpoint(&resumed) == checkpoint(&unbroken));
    }
}

#[test]
fn a_damaged_or_foreign_checkpoint_is_refused() {
    let trainer = trained(&["012"], 1_000);
    let (sound, refusal) = (checkpoint(&trainer), |bytes: &[u8]| Trainer::resume(bytes).err().unwrap().to_string());
    for at in (0..40).chain((40..sound.len()).step_by(97)) {
        let mut changed = sound.clone();
        changed[at] ^= 0x40;
        let expected = ["not a checkpoint", "version", "damaged"][usize::from(at >= 8) + usize::from(at >= 10)];
        assert!(refusal(&changed).contains(expected), "byte {at}: {}", refusal(&changed));
        assert!(refusal(&sound[..at]).contains(if at < 8 { "not a checkpoint" } else { "cut short" }));
    }
    assert!(refusal(&trainer.pack(usize::MAX).unwrap().bytes).contains("a weights file"));
}
