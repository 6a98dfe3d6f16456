//! Script mode: a command a line in, and a line of JSON out.

use std::{
    fs::File,
    io::{BufRead, Write},
    path::PathBuf,
    str::FromStr,
    time::Duration,
};

use anyhow::{Context, Result, bail, ensure};
use twenty48_handheld::{
    geometry::{HEIGHT, Point, WIDTH},
    hardware::Key,
};

use crate::Simulator;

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

/// The far edges count as on the glass, which is a little larger than the picture.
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
    fn run(self, simulator: &mut Simulator) -> Result<()> {
        match self {
            Self::Key(key) => simulator.key(key),
            Self::Swipe(from, to) => simulator.swipe(from, to),
            Self::Tap(place) => simulator.tap(place),
            Self::Press(label) => simulator.press(&label)?,
            Self::Boot(length) => simulator.hold_boot(length),
            Self::Wait(length) => simulator.wait(length),
            Self::Wifi(is_in_reach) => simulator.options.air.set_in_reach(is_in_reach),
            Self::PowerCut => simulator.power_cut(),
            Self::Screenshot(path) => File::create(&path)
                .and_then(|file| simulator.panel.picture().write_png(file))
                .with_context(|| format!("cannot write {path:?}"))?,
            Self::State => {}
        }
        Ok(())
    }
}

/// Carries out each command as soon as its line has come. Blank lines and those that start with `#` are skipped.
pub fn run(simulator: &mut Simulator, script: impl BufRead, mut output: impl Write) -> Result<()> {
    for (number, line) in (1..).zip(lines(script)?) {
        let place = || format!("line {number}");
        let line = line.with_context(place)?;
        let line = line.trim_start_matches('\u{FEFF}').trim();
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        line.parse::<Command>().and_then(|command| command.run(simulator)).with_context(place)?;
        let json = serde_json::to_string(&*simulator.state())?;
        writeln!(output, "{json}").and_then(|()| output.flush()).context("cannot write the state")?;
    }
    Ok(())
}

/// The lines of UTF-8 as they come, or of UTF-16 with a byte order mark, as Windows saves it, once all have come.
fn lines<'a>(mut script: impl BufRead + 'a) -> Result<Box<dyn Iterator<Item = Result<String>> + 'a>> {
    let unit: fn([u8; 2]) -> u16 = match script.fill_buf().context("cannot read the script")? {
        [0xFF, 0xFE, ..] => u16::from_le_bytes,
        [0xFE, 0xFF, ..] => u16::from_be_bytes,
        _ => {
            let split = |line: std::io::Result<String>| match line {
                Ok(line) => line.split('\r').map(|part| Ok(part.to_owned())).collect(),
                Err(error) => vec![Err(error.into())],
            };
            return Ok(Box::new(script.lines().flat_map(split)));
        }
    };
    let mut bytes = Vec::new();
    script.read_to_end(&mut bytes).context("cannot read the script")?;
    let (units, rest) = bytes.as_chunks();
    ensure!(rest.is_empty(), "the script is UTF-16, and ends halfway through a character");
    let text = String::from_utf16(&units.iter().copied().map(unit).collect::<Vec<_>>())?;
    Ok(Box::new(text.lines().map(|line| Ok(line.to_owned())).collect::<Vec<_>>().into_iter()))
}
