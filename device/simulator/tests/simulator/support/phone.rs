//! A phone's camera: an independent reader of the QR code in the panel's pixels. The emulator's tests use it too.

use twenty48_simulator::{
    Device,
    picture::{HEIGHT, WIDTH},
};

/// The address in the one QR code on the screen.
#[track_caller]
pub fn scan(handheld: &impl Device) -> String {
    let picture = handheld.chips().panel.picture();
    let mut image = rqrr::PreparedImage::prepare_from_greyscale(WIDTH, HEIGHT, |x, y| picture.pixel(x, y)[1]);
    let [code] = &image.detect_grids()[..] else { panic!("the screen should have one QR code") };
    code.decode().unwrap().1
}

/// The pairing code that a page's address ends in.
pub fn code_in(url: &str) -> &str {
    url.rsplit_once("/pair/").unwrap().1
}
