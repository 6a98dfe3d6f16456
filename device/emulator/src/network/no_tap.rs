//! Takes the TAP device's place on systems that have no network namespaces.

use anyhow::{Result, bail};

/// There is never one.
pub enum Tap {}

impl Tap {
    pub fn create(_name: &str) -> Result<Self> {
        bail!("only Linux has the TAP device")
    }

    pub fn send(&self, _frame: &[u8]) -> Result<()> {
        match *self {}
    }

    pub fn receive(&self) -> Result<Option<Vec<u8>>> {
        match *self {}
    }
}
