//! Takes the TAP device's place on systems that have no network namespaces.

use anyhow::{Result, bail};

/// There is never one.
pub enum Tap {}

impl Tap {
    pub fn in_new_namespace(_name: &str) -> Result<Self> {
        bail!("the emulator's network needs Linux")
    }

    pub fn send(&self, _frame: &[u8]) -> Result<()> {
        match *self {}
    }

    pub fn receive(&self) -> Result<Option<Vec<u8>>> {
        match *self {}
    }
}
