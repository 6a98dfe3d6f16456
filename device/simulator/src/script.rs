//! Runs a script on a device: it reads one command a line, and prints one line of JSON after each.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Write},
    path::PathBuf,
    str::FromStr,
    time::Duration,
};

use anyhow::{Context, Result, bail};
use encoding_rs_io::DecodeReaderBytes;
use twenty48_handheld::{
    geometry::{HEIGHT, Point, WIDTH},
    hardware::Key,
};

use crate::device::Device;

const LONGEST_WAIT_MS: u64 = 24 * 60 * 60 * 1000;

#[derive(Debug, PartialEq)]
enum Command {
    Key(Key),
    Swipe(Point, Point),
    Tap(Point),
    Press(String),
    Boot(Duration),
    Wait(Duration),
    Wifi(bool),
    PowerCut,
    Screenshot(PathBuf),
    State,
}

impl FromStr for Command {
    type Err = anyhow::Error;

    fn from_str(line: &str) -> Result<Self> {
        let (name, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let lower = rest.to_lowercase();
        let words: Vec<_> =
            lower.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty()).collect();
        let text = unquoted(rest.trim());
        Ok(match (name.to_lowercase().as_str(), words.as_slice()) {
            ("key", ["select"]) => Self::Key(Key::Select),
            ("key", ["back"]) => Self::Key(Key::Back),
            ("key", [word]) if let Ok(direction) = word.parse() => Self::Key(Key::Arrow(direction)),
            ("key", _) => bail!("`key` takes up, right, down, left, select or back"),
            ("swipe", [x0, y0, x1, y1]) => Self::Swipe(point(x0, y0)?, point(x1, y1)?),
            ("swipe", _) => bail!("`swipe` takes four numbers: X0 Y0 X1 Y1"),
            ("tap", [x, y]) => Self::Tap(point(x, y)?),
            ("tap", _) => bail!("`tap` takes two numbers: X Y"),
            ("press", _) if !text.is_empty() => Self::Press(text.to_owned()),
            ("press", _) => bail!("`press` takes the label of a button"),
            ("boot", [length]) => Self::Boot(milliseconds(length)?),
            ("wait", [length]) => Self::Wait(milliseconds(length)?),
            ("boot" | "wait", _) => bail!("`{name}` takes one number, of milliseconds"),
            ("wifi", ["on"]) => Self::Wifi(true),
            ("wifi", ["off"]) => Self::Wifi(false),
            ("wifi", _) => bail!("`wifi` takes on or off"),
            ("screenshot", _) if !text.is_empty() => Self::Screenshot(text.into()),
            ("screenshot", _) => bail!("`screenshot` takes the name of a file"),
            ("power-cut", []) => Self::PowerCut,
            ("state", []) => Self::State,
            ("power-cut" | "state", _) => bail!("`{name}` takes nothing"),
            _ => bail!("{name:?} is none of key, swipe, tap, press, boot, wait, wifi, power-cut, screenshot and state"),
        })
    }
}

fn unquoted(text: &str) -> &str {
    let quotes = [('"', '"'), ('\'', '\''), ('“', '”')];
    quotes.into_iter().find_map(|(open, close)| text.strip_prefix(open)?.strip_suffix(close)).unwrap_or(text)
}

/// The right and bottom edges are allowed, since the touch screen is a little larger than the picture.
fn point(x: &str, y: &str) -> Result<Point> {
    let pixel = |word: &str, axis, size| {
        let pixel = word.parse().ok().filter(|pixel| (0..=size).contains(pixel));
        pixel.with_context(|| format!("{axis} is a whole number from 0 to {size}, not {word:?}"))
    };
    Ok(Point::new(pixel(x, "X", WIDTH)?, pixel(y, "Y", HEIGHT)?))
}

fn milliseconds(word: &str) -> Result<Duration> {
    let length = word.parse().ok().filter(|&length| length <= LONGEST_WAIT_MS).map(Duration::from_millis);
    length.with_context(|| format!("a time is a whole number of milliseconds up to {LONGEST_WAIT_MS}, not {word:?}"))
}

impl Command {
    fn run<D: Device>(self, device: &mut D) -> Result<()> {
        let done = match self {
            Self::Key(_) if !D::HAS_D_PAD => bail!("this device has no D-pad; use `swipe` and `press`"),
            Self::Key(key) => device.key(key),
            Self::Swipe(from, to) => device.swipe(from, to),
            Self::Tap(place) => device.tap(place),
            Self::Press(label) => return device.press(&label),
            Self::Boot(length) => device.hold_boot(length),
            Self::Wait(length) => device.wait(length),
            Self::Wifi(is_in_reach) => {
                device.set_in_reach(is_in_reach);
                Ok(())
            }
            Self::PowerCut => device.power_cut(),
            Self::Screenshot(path) => {
                let written = File::create(&path).and_then(|file| device.chips().panel.picture().write_png(file));
                return written.with_context(|| format!("cannot write {path:?}"));
            }
            Self::State => Ok(()),
        };
        done.map_err(Into::into)
    }
}

/// Carries out each command as soon as its line has come. Blank lines and those that start with `#` are skipped.
///
/// The script is UTF-8, or UTF-16 with a byte order mark, as Windows saves it.
pub fn run(device: &mut impl Device, script: impl Read, mut output: impl Write) -> Result<()> {
    // A carriage return by itself ends a line too.
    let lines = BufReader::new(DecodeReaderBytes::new(script)).lines().flat_map(|line| match line {
        Ok(line) => line.split('\r').map(|part| Ok(part.to_owned())).collect(),
        Err(error) => vec![Err(error)],
    });
    for (number, line) in (1..).zip(lines) {
        let place = || format!("line {number}");
        let line = line.context("cannot read the script").with_context(place)?;
        // Files that were joined have a byte order mark at the start of each.
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        line.parse::<Command>().and_then(|command| command.run(device)).with_context(place)?;
        let json = serde_json::to_string(&*device.state())?;
        writeln!(output, "{json}").and_then(|()| output.flush()).context("cannot write the state")?;
    }
    Ok(())
}
