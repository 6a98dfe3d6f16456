//! The five sounds, as samples for an 8-bit DAC. They use only integers, so an interrupt handler may compute them.

pub const SAMPLE_RATE_HZ: u32 = 16_000;

/// The sample of silence.
pub const MIDPOINT: u8 = 128;

/// A note fades in and out over this many samples, or its ends would click.
const FADE_SAMPLES: u32 = 48;

/// The peak of one note. Two together stay inside a byte.
const AMPLITUDE: i32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    NewTile,
    Move,
    Merge,
    Win,
    GameOver,
}

#[derive(Clone, Copy)]
enum Wave {
    Triangle,
    Pulse,
    Noise,
}

struct Note {
    wave: Wave,
    /// How far a sample moves the phase, of which 2³² is one period.
    step: u32,
    start: u32,
    length: u32,
}

impl Note {
    const fn new(wave: Wave, centihertz: u64, start_ms: u32, length_ms: u32) -> Self {
        let step = ((centihertz << 32) / (100 * SAMPLE_RATE_HZ as u64)) as u32;
        Self { wave, step, start: start_ms * SAMPLE_RATE_HZ / 1000, length: length_ms * SAMPLE_RATE_HZ / 1000 }
    }

    fn level(&self, sample: u32) -> i32 {
        let Some(at) = sample.checked_sub(self.start).filter(|&at| at < self.length) else { return 0 };
        let phase = (at.wrapping_mul(self.step) >> 24) as i32;
        let level = match self.wave {
            Wave::Triangle => 2 * phase.min(255 - phase) - 127,
            // A square wave sounds much louder than a triangle of the same height.
            Wave::Pulse => 80 - 160 * (phase >> 7),
            Wave::Noise => (scramble(at / 4) - 128) * (self.length - at) as i32 / self.length as i32,
        };
        let fade = at.min(self.length - 1 - at).min(FADE_SAMPLES) as i32;
        level * AMPLITUDE * fade / (128 * FADE_SAMPLES as i32)
    }
}

/// A byte that looks random.
fn scramble(index: u32) -> i32 {
    let mixed = index.wrapping_mul(0x9E37_79B1);
    ((mixed ^ (mixed >> 15)).wrapping_mul(0x85EB_CA6B) >> 24) as i32
}

impl Sound {
    fn notes(self) -> &'static [Note] {
        use Wave::{Noise, Pulse, Triangle};
        match self {
            Self::NewTile => const { &[Note::new(Triangle, 44_000, 0, 80)] },
            Self::Move => const { &[Note::new(Triangle, 22_000, 0, 50)] },
            Self::Merge => const { &[Note::new(Triangle, 52_325, 0, 120), Note::new(Triangle, 65_925, 0, 100)] },
            Self::Win => {
                const {
                    &[
                        Note::new(Pulse, 52_325, 0, 120),
                        Note::new(Pulse, 65_925, 120, 120),
                        Note::new(Pulse, 78_399, 240, 120),
                    ]
                }
            }
            Self::GameOver => const { &[Note::new(Noise, 0, 0, 400)] },
        }
    }
}

/// Up to three sounds in turn, a sample at a time. The default is silence.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Samples {
    sounds: [Option<Sound>; 3],
    sample: u32,
}

impl Samples {
    pub fn new(sounds: impl IntoIterator<Item = Sound>) -> Self {
        let mut sounds = sounds.into_iter().fuse();
        Self { sounds: core::array::from_fn(|_| sounds.next()), sample: 0 }
    }

    /// The sounds that have yet to end.
    pub fn sounds(&self) -> impl Iterator<Item = Sound> {
        self.sounds.into_iter().flatten()
    }
}

impl Iterator for Samples {
    type Item = u8;

    fn next(&mut self) -> Option<u8> {
        let notes = self.sounds[0]?.notes();
        let level: i32 = notes.iter().map(|note| note.level(self.sample)).sum();
        self.sample += 1;
        if notes.iter().all(|note| self.sample >= note.start + note.length) {
            *self = Self { sounds: [self.sounds[1], self.sounds[2], None], sample: 0 };
        }
        Some((i32::from(MIDPOINT) + level) as u8)
    }
}
