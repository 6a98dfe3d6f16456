//! A TAP device, on Linux.

use std::io::ErrorKind;

use anyhow::{Context, Result};
use tappers::Interface;

/// The largest Ethernet frame, without its checksum.
const FRAME_BYTES: usize = 1514;

/// Passes Ethernet frames to and from the kernel.
pub struct Tap(tappers::Tap);

impl Tap {
    pub fn create(name: &str) -> Result<Self> {
        let mut tap =
            tappers::Tap::new_named(Interface::new(name)?).context("cannot make a TAP device with /dev/net/tun")?;
        tap.set_nonblocking(true)?;
        Ok(Self(tap))
    }

    pub fn send(&self, frame: &[u8]) -> Result<()> {
        self.0.send(frame).map(drop).context("cannot write to the TAP device")
    }

    pub fn receive(&self) -> Result<Option<Vec<u8>>> {
        let mut frame = [0; FRAME_BYTES];
        match self.0.recv(&mut frame) {
            Ok(count) => Ok(Some(frame[..count].to_vec())),
            Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(None),
            Err(error) => Err(error).context("cannot read from the TAP device"),
        }
    }
}
