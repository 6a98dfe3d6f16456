//! Shows a device in a window. The mouse is the finger, and the keyboard has the D-pad and the switches.

use std::{
    sync::mpsc::{self, Sender},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use minifb::{InputCallback, Key as HostKey, MouseButton, MouseMode, Scale, Window, WindowOptions};
use twenty48_core::Direction;
use twenty48_handheld::{
    geometry::Point,
    hardware::{Clock, Key},
};

use crate::{
    chips::Chips,
    device::Device,
    picture::{HEIGHT, WIDTH},
};

/// Under the screen is a strip of the yellow circuit board, with the LED on it.
const STRIP_HEIGHT: usize = 10;
const STRIP_YELLOW: u32 = 0xE8B820;

/// A mouse clicks faster than a finger can press, so it is held still for this long as it lands and as it lifts.
const REST_TIME: Duration = Duration::from_millis(30);

/// After a longer gap, such as the computer's sleep, the handheld does not catch up.
const LONGEST_STEP: Duration = Duration::from_millis(100);

/// The window tells only where the mouse is now, so a quick click would fall between two frames.
const POLLS_A_SECOND: usize = 500;
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// Runs in real time until the window is closed.
pub fn run(device: &mut impl Device) -> Result<()> {
    let options = WindowOptions { scale: Scale::X2, ..WindowOptions::default() };
    let mut window = Window::new("twenty48", WIDTH, HEIGHT + STRIP_HEIGHT, options)
        .context("cannot open a window; with no display, use --script")?;
    window.set_target_fps(POLLS_A_SECOND);
    let (sender, keys) = mpsc::channel();
    window.set_input_callback(Box::new(KeyPresses(sender)));
    #[cfg(feature = "sound")]
    let audio = crate::audio::Audio::open().inspect_err(|error| eprintln!("No sound: {error}")).ok();

    let (mut finger, mut is_in_reach) = (Finger::default(), true);
    let (mut deadline, mut last_frame) = (device.now(), Instant::now());
    while window.is_open() {
        finger.follow(&window, device.chips());
        if last_frame.elapsed() < FRAME_INTERVAL {
            window.update();
            continue;
        }
        device.chips().boot_is_down.set(window.is_key_down(HostKey::B));
        for key in keys.try_iter() {
            match key {
                HostKey::P => device.power_cut().map_err(Into::into)?,
                HostKey::N => {
                    is_in_reach = !is_in_reach;
                    device.set_in_reach(is_in_reach);
                    window.set_title(if is_in_reach { "twenty48" } else { "twenty48 (Wi-Fi out of reach)" });
                }
                _ => d_pad(key).into_iter().for_each(|key| device.queue_key(key)),
            }
        }
        deadline += std::mem::replace(&mut last_frame, Instant::now()).elapsed().min(LONGEST_STEP);
        device.run_until(deadline).map_err(Into::into)?;
        #[cfg(feature = "sound")]
        if let Some((audio, samples)) = audio.as_ref().zip(device.chips().speaker.take()) {
            audio.play(samples);
        }
        window.update_with_buffer(&pixels(device.chips()), WIDTH, HEIGHT + STRIP_HEIGHT)?;
    }
    Ok(())
}

/// Records every key press, even one that ends before the next frame.
struct KeyPresses(Sender<HostKey>);

impl InputCallback for KeyPresses {
    fn add_char(&mut self, _: u32) {}

    fn set_key_state(&mut self, key: HostKey, is_down: bool) {
        if is_down {
            let _ = self.0.send(key);
        }
    }
}

fn d_pad(key: HostKey) -> Option<Key> {
    Some(match key {
        HostKey::Up | HostKey::W => Key::Arrow(Direction::Up),
        HostKey::Right | HostKey::D => Key::Arrow(Direction::Right),
        HostKey::Down | HostKey::S => Key::Arrow(Direction::Down),
        HostKey::Left | HostKey::A => Key::Arrow(Direction::Left),
        HostKey::Enter | HostKey::Space => Key::Select,
        HostKey::Escape | HostKey::Backspace => Key::Back,
        _ => return None,
    })
}

#[derive(Default)]
struct Finger {
    place: Option<Point>,
    /// The end of the path that the touch screen has been given.
    planned_until: Duration,
}

impl Finger {
    fn follow(&mut self, window: &Window, chips: &Chips) {
        let mouse = window.get_mouse_pos(MouseMode::Clamp).filter(|_| window.get_mouse_down(MouseButton::Left));
        let place = mouse.map(|(x, y)| Point::new(x as i16, y as i16));
        let now = self.planned_until.max(chips.time.now());
        let path = match (std::mem::replace(&mut self.place, place), place) {
            (None, Some(_)) => [(now + REST_TIME, place), (now + 2 * REST_TIME, place)],
            (last @ Some(_), None) => [(now + REST_TIME, last), (now + REST_TIME, None)],
            (last, _) if last != place => [(now, last), (now, place)],
            _ => return,
        };
        for (at, place) in path {
            chips.touch_screen.plan(at, place);
            self.planned_until = at;
        }
    }
}

fn pixels(chips: &Chips) -> Vec<u32> {
    let pack = |[red, green, blue]: [u8; 3]| u32::from_be_bytes([0, red, green, blue]);
    // The light is in proportion to the duty cycle, and the square root corrects that for a monitor's gamma.
    let light = (f32::from(chips.backlight.percent()) / 100.0).sqrt();
    let lit = |pixel: [u8; 3]| pack(pixel.map(|level| (f32::from(level) * light) as u8));
    let led = pack(chips.led().map(|is_lit| if is_lit { 255 } else { 60 }));
    let is_led = |index: usize| (2..8).contains(&(index / WIDTH)) && (WIDTH - 14..WIDTH - 6).contains(&(index % WIDTH));
    let strip = (0..WIDTH * STRIP_HEIGHT).map(|index| if is_led(index) { led } else { STRIP_YELLOW });
    chips.panel.picture().0.into_iter().map(lit).chain(strip).collect()
}
