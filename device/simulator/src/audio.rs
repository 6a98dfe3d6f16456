//! Plays the handheld's samples on the computer's speakers.

use std::sync::mpsc::{self, Sender};

use anyhow::{Result, anyhow};
use tinyaudio::{OutputDevice, OutputDeviceParameters, run_output_device};
use twenty48_handheld::sound::{MIDPOINT, SAMPLE_RATE_HZ, Samples};

pub struct Audio {
    sender: Sender<Samples>,
    _device: OutputDevice,
}

impl Audio {
    pub fn open() -> Result<Self> {
        let (sender, receiver) = mpsc::channel();
        let mut playing = Samples::default();
        let format = OutputDeviceParameters {
            sample_rate: SAMPLE_RATE_HZ as usize,
            channels_count: 1,
            channel_sample_count: 512,
        };
        let device = run_output_device(format, move |buffer| {
            if let Some(samples) = receiver.try_iter().last() {
                playing = samples;
            }
            buffer.fill_with(|| f32::from(playing.next().unwrap_or(MIDPOINT)) / f32::from(MIDPOINT) - 1.0);
        });
        Ok(Self { sender, _device: device.map_err(|error| anyhow!("{error}"))? })
    }

    /// The game goes on in silence if the device has gone away.
    pub fn play(&self, samples: Samples) {
        let _ = self.sender.send(samples);
    }
}
