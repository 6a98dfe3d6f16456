//! Reads what the firmware's `probe` module reports in each turn of the main loop.

use std::{collections::BTreeSet, ops::Range, time::Duration};

use anyhow::{Context, Result, bail};
use twenty48_core::{Board, Direction};
use twenty48_handheld::geometry::Rect;
use twenty48_simulator::State;

use crate::{cpu::Call, cycles};

pub type Function = fn(&mut Probe, Call) -> Result<()>;

pub const HOOKS: [(&str, Function); 3] = [
    ("twenty48_firmware::probe::on_thread", Probe::on_thread),
    ("twenty48_firmware::probe::on_turn", Probe::on_turn),
    ("twenty48_firmware::probe::on_text", Probe::on_text),
];

/// The end of one turn of the main loop.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    pub at: Duration,
    /// How many frames this boot has drawn.
    pub frames: u32,
    /// How many moves the game in play has had.
    pub moves: u32,
    pub is_settled: bool,
    /// Whether it is taken from inside a search.
    pub is_searching: bool,
}

#[derive(Default)]
pub struct Probe {
    /// The latest turn, until it is taken.
    pub turn: Option<Turn>,
    /// Set this to have `state` replaced at the next turn that is settled, which also clears it.
    pub wants_state: bool,
    pub state: State,
    /// The longest time between two turns, less its erases. Start-up, which comes before the first, does not count.
    pub longest_turn: Duration,
    /// Where the TLS thread has its stack, once it has started.
    pub tls_stack: Option<Range<u32>>,
    /// When the last turn ended, on a clock that stands still during erases.
    last_turn_at: Option<u64>,
    powered_at: Duration,
    text: Vec<u8>,
    /// The state names its screen by a `&'static str`, so each name is leaked once.
    screen_names: BTreeSet<&'static str>,
}

impl Probe {
    pub fn power_on(&mut self, now: u64) {
        (self.last_turn_at, self.powered_at) = (None, cycles::to_duration(now));
        self.tls_stack = None;
        self.text.clear();
    }

    /// The caller is the thread's first function, whose frame is small.
    fn on_thread(&mut self, call: Call) -> Result<()> {
        let ([bytes], top) = (call.arguments(), call.callers_stack_pointer());
        self.tls_stack = Some(top - bytes..top);
        call.finish(0)
    }

    fn on_turn(&mut self, call: Call) -> Result<()> {
        let [frames, moves, is_settled, is_searching] = call.arguments();
        let (now, is_settled, is_searching) = (call.bus.now, is_settled & 1 == 1, is_searching & 1 == 1);
        let at = now - call.bus.peripherals.flash.erasing;
        if let Some(last) = self.last_turn_at.replace(at) {
            self.longest_turn = self.longest_turn.max(cycles::to_duration(at - last));
        }
        self.turn = Some(Turn { at: cycles::to_duration(now), frames, moves, is_settled, is_searching });
        let asks = self.wants_state && is_settled;
        if asks {
            self.state = State { frames, turn: moves, is_settled, ..State::default() };
        }
        call.finish(asks.into())
    }

    fn on_text(&mut self, call: Call) -> Result<()> {
        let [start, count] = call.arguments();
        self.text.extend(call.bus.read_bytes(start, count)?);
        if self.text.ends_with(b"\nend\n") {
            for line in String::from_utf8(std::mem::take(&mut self.text))?.lines() {
                self.read_line(line).with_context(|| format!("the firmware reported {line:?}"))?;
            }
        }
        call.finish(0)
    }

    fn read_line(&mut self, line: &str) -> Result<()> {
        let (name, value) = line.split_once(' ').unwrap_or((line, ""));
        let state = &mut self.state;
        match (name, &value.splitn(5, ' ').collect::<Vec<_>>()[..]) {
            ("screen", _) => {
                state.screen = self.screen_names.get(value).copied().unwrap_or_else(|| value.to_owned().leak());
                self.screen_names.insert(state.screen);
            }
            ("score", _) => state.score = value.parse()?,
            ("best", _) => state.best = value.parse()?,
            ("assisted", _) => state.assisted = value.parse()?,
            ("unsynced", _) => state.unsynced = value.parse()?,
            ("auto", _) => state.is_auto_playing = value.parse()?,
            // The firmware's clock starts when the power comes on.
            ("dims", [seconds, nanos]) => {
                state.dims_at = self.powered_at + Duration::new(seconds.parse()?, nanos.parse()?);
            }
            ("board", _) => {
                let exponents = value.split(' ').map(str::parse).collect::<Result<Vec<u8>, _>>()?;
                state.board = Board::from_exponents(exponents[..].try_into()?)?;
            }
            ("player", _) => state.player_id = Some(value.to_owned()),
            ("hint", _) => state.hint = Direction::from_letter(value.parse()?),
            ("button", [x, y, width, height, label]) => {
                let area = Rect::new(x.parse()?, y.parse()?, width.parse()?, height.parse()?);
                state.buttons.push(((*label).to_owned(), area));
            }
            ("text", _) => state.texts.push(value.to_owned()),
            ("end", _) => self.wants_state = false,
            _ => bail!("the emulator does not know that line"),
        }
        Ok(())
    }
}
