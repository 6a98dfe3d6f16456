//! A QR code's modules, as `qrcodegen` works them out.

use qrcodegen_no_heap::{QrCode, QrCodeEcc, Version};

/// It has 53 modules a side, and holds 230 bytes.
const LARGEST: Version = Version::new(9);
const MOST_MODULES: usize = 53;

#[derive(Hash)]
pub(super) struct Modules {
    /// How many there are on a side.
    pub size: i16,
    /// A bit for each dark one.
    rows: [u64; MOST_MODULES],
}

impl Modules {
    pub const NONE: Self = Self { size: 0, rows: [0; _] };

    /// `None` if the text is too long.
    pub fn encode(text: &str) -> Option<Self> {
        let [scratch, output] = &mut [[0; LARGEST.buffer_len()]; 2];
        // A screen is never torn or stained, and the least error correction gives the largest modules.
        let code =
            QrCode::encode_text(text, scratch, output, QrCodeEcc::Low, Version::MIN, LARGEST, None, true).ok()?;
        let row = |y| (0..code.size()).fold(0, |bits, x| bits | u64::from(code.get_module(x, y as i32)) << x);
        Some(Self { size: code.size() as i16, rows: core::array::from_fn(row) })
    }

    pub fn is_dark(&self, x: i16, y: i16) -> bool {
        self.rows[y as usize] >> x & 1 == 1
    }
}
