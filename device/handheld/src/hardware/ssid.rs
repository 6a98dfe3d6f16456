//! A Wi-Fi network's name, which is any bytes and need not be text.

use core::fmt::{self, Write};

use heapless::Vec;
use serde::{Deserialize, Serialize};

/// Up to 32 bytes. They are shown as UTF-8, or else as Latin-1, which older routers use.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ssid(Vec<u8, 32>);

impl Ssid {
    /// `None` if it is too long.
    pub fn new(bytes: impl AsRef<[u8]>) -> Option<Self> {
        Vec::from_slice(bytes.as_ref()).ok().map(Self)
    }

    /// Empty for a hidden network.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The other names that a person who types this one may mean: with the curly apostrophe that phones put in their
    /// hotspots' names, and in Latin-1.
    pub(crate) fn other_spellings(&self) -> impl Iterator<Item = Self> {
        let text = str::from_utf8(&self.0).unwrap_or_default();
        let (mut curly, mut latin_1) = (heapless::String::<32>::new(), Vec::new());
        let has_curly = text.chars().all(|letter| curly.push(if letter == '\'' { '’' } else { letter }).is_ok());
        let has_latin_1 = text.chars().all(|letter| u8::try_from(letter).is_ok_and(|byte| latin_1.push(byte).is_ok()));
        let spellings = [has_curly.then(|| curly.into_bytes()), has_latin_1.then_some(latin_1)];
        spellings.into_iter().flatten().filter(|bytes| !bytes.is_empty() && *bytes != self.0).map(Self)
    }
}

impl fmt::Display for Ssid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut write = |letter: char| f.write_char(if letter.is_control() { '?' } else { letter });
        match str::from_utf8(&self.0) {
            Ok(text) => text.chars().try_for_each(write),
            Err(_) => self.0.iter().try_for_each(|&byte| write(byte.into())),
        }
    }
}
