//! The samples of the five sounds.

use std::f64::consts::TAU;

use twenty48_handheld::sound::{MIDPOINT, SAMPLE_RATE_HZ, Samples, Sound};

const SAMPLES_A_MS: usize = SAMPLE_RATE_HZ as usize / 1000;

fn levels(sound: Sound) -> Vec<f64> {
    Samples::new([sound]).map(|sample| f64::from(sample) - f64::from(MIDPOINT)).collect()
}

/// The amplitude of one frequency.
fn strength(levels: &[f64], hertz: f64) -> f64 {
    let angle = |index| TAU * hertz * index as f64 / f64::from(SAMPLE_RATE_HZ);
    let sum = |wave: fn(f64) -> f64| levels.iter().enumerate().map(|(i, level)| level * wave(angle(i))).sum::<f64>();
    sum(f64::sin).hypot(sum(f64::cos)) * 2.0 / levels.len() as f64
}

fn pitch(levels: &[f64]) -> u32 {
    (100..1000).max_by_key(|&hertz| (strength(levels, hertz.into()) * 1e6) as u64).unwrap()
}

#[test]
fn each_sound_has_its_length_and_starts_and_ends_in_silence() {
    use Sound::*;
    for (sound, ms) in [(NewTile, 80), (Move, 50), (Merge, 120), (Win, 360), (GameOver, 400)] {
        let levels = levels(sound);
        assert_eq!((levels.len(), levels[0], levels[levels.len() - 1]), (ms * SAMPLES_A_MS, 0.0, 0.0), "{sound:?}");
    }
    assert_eq!(Samples::new([Move, NewTile, GameOver]).count(), 530 * SAMPLES_A_MS);
}

#[test]
fn each_sound_has_its_pitch() {
    assert_eq!([Sound::NewTile, Sound::Move].map(|sound| pitch(&levels(sound))), [440, 220]);
    assert!(levels(Sound::Win).chunks(120 * SAMPLES_A_MS).map(pitch).eq([523, 659, 784]));

    let merge = levels(Sound::Merge);
    let (both, last) = merge.split_at(100 * SAMPLES_A_MS);
    assert!(strength(both, 523.25) > 40.0 && strength(both, 659.25) > 40.0 && strength(both, 590.0) < 5.0);
    assert!(pitch(last).abs_diff(523) < 3);

    let noise = levels(Sound::GameOver);
    assert!(noise.iter().any(|level| level.abs() > 40.0) && strength(&noise, pitch(&noise).into()) < 5.0);
}
