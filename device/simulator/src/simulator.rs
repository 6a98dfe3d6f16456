//! The whole handheld on its models, and what a person can do to it.

use std::{
    cell::{Cell, Ref, RefCell},
    pin,
    rc::Rc,
    time::Duration,
};

use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::Game;
use twenty48_handheld::{
    Config, Memory, display,
    geometry::Point,
    hardware::{Clock, Devices, Key},
    save::{Identity, Saves},
    sync::Defaults,
};

use crate::{
    State,
    board::{Backlight, Board, Pin, Sense, Speaker},
    flash::Flash,
    network::{Air, PASSWORD, SSID},
    panel::{Panel, PanelModel},
    serial::SerialPort,
    time::Time,
    touch::{Glass, GlassModel},
};

/// A finger rests this long after it lands and before it lifts.
const REST_TIME: Duration = Duration::from_millis(40);
const SWIPE_TIME: Duration = Duration::from_millis(60);

/// The handheld has noticed a release after this long.
const RELEASE_TIME: Duration = Duration::from_millis(40);

/// Far longer than any animation or search.
const SETTLE_LIMIT: Duration = Duration::from_secs(60);

/// Which board is simulated, and what its firmware was built with.
#[derive(Clone)]
pub struct Options {
    pub flash: Flash,
    pub air: Air,
    pub panel: PanelModel,
    pub glass: GlassModel,
    /// The default server. With it comes the default network, which is the one in reach.
    pub server: Option<String>,
    pub default_panel: display::Panel,
    pub auto_play: bool,
    /// Decides the games' seeds and the noise.
    pub seed: [u8; 32],
    /// A position to show in place of the saved game, for boards that would take days to reach.
    pub staged: Option<Game>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            flash: Flash::blank(),
            air: Air::new(),
            panel: PanelModel::ILI9341,
            glass: GlassModel::default(),
            server: None,
            default_panel: display::Panel::ILI9341,
            auto_play: false,
            seed: [0; 32],
            staged: None,
        }
    }
}

/// A handheld that is switched on. Each action returns once the handheld has settled.
pub struct Simulator {
    pub options: Options,
    pub time: Time,
    pub panel: Panel,
    pub glass: Glass,
    pub backlight: Backlight,
    pub speaker: Speaker,
    pub serial: SerialPort,
    board: Board,
    pub(crate) boot_is_down: Rc<Cell<bool>>,
    led: [Pin; 3],
    state: Rc<RefCell<State>>,
    random: ChaCha20Rng,
    task: pin::Pin<Box<dyn Future<Output = ()>>>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let (time, mut random) = (Time::default(), ChaCha20Rng::from_seed(options.seed));
        let mut simulator = Self {
            panel: Panel::new(options.panel, time.clone()),
            glass: Glass::new(options.glass, random.next_u64(), time.clone()),
            backlight: Backlight::default(),
            speaker: Speaker::default(),
            serial: SerialPort::new(),
            board: Board::default(),
            boot_is_down: Rc::default(),
            led: Default::default(),
            state: Rc::default(),
            task: Box::pin(async {}),
            options,
            time,
            random,
        };
        simulator.boot();
        simulator
    }

    fn devices(&self) -> Devices<Board> {
        let (glass, boot_is_down) = (self.glass.clone(), Rc::clone(&self.boot_is_down));
        Devices {
            board: self.board.clone(),
            clock: self.time.clone(),
            delay: self.time.clone(),
            display_spi: self.panel.clone(),
            display_dc: self.panel.dc.clone(),
            backlight: self.backlight.clone(),
            touch_spi: self.glass.clone(),
            touch_irq: Sense(Box::new(move || glass.irq_is_low())),
            boot_button: Sense(Box::new(move || boot_is_down.get())),
            led: self.led.clone(),
            speaker: self.speaker.clone(),
            radio: self.options.air.radio(self.time.clone()),
            tcp: self.options.air.tcp(self.time.clone()),
            serial: self.serial.clone(),
        }
    }

    fn boot(&mut self) {
        let mut identity = Identity { mac: [0x02, 0, 0, 0, 0x20, 0x48], entropy: [0; 32] };
        self.random.fill_bytes(&mut identity.entropy);
        let saves = Saves::mount(self.options.flash.clone(), identity);
        if let Some(game) = self.options.staged.take() {
            saves.stage(game);
        }
        let Options { server, default_panel: panel, auto_play, .. } = self.options.clone();
        let (devices, state, mut memory) = (self.devices(), Rc::clone(&self.state), Box::new(Memory::new()));
        self.task = Box::pin(async move {
            let defaults = server.as_deref().map(|server| Defaults { ssid: SSID, password: PASSWORD, server });
            let config = Config { defaults: defaults.unwrap_or_default(), panel, auto_play };
            twenty48_handheld::run(devices, &saves, config, &mut memory, |report| state.borrow_mut().update(report))
                .await
        });
        self.settle();
    }

    /// Cuts the power with no warning, and boots again.
    pub fn power_cut(&mut self) {
        self.options.flash.restore_power();
        self.panel = Panel::new(self.options.panel, self.time.clone());
        self.glass = Glass::new(self.options.glass, self.random.next_u64(), self.time.clone());
        self.state.take();
        self.boot();
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// Whether its red, green and blue are lit.
    pub fn led(&self) -> [bool; 3] {
        self.led.each_ref().map(|pin| !pin.level())
    }

    /// The RAM that the running handheld takes on this computer, apart from the stack.
    pub fn ram_bytes(&self) -> usize {
        size_of::<Memory>() + size_of_val(&*self.task)
    }

    /// Lets the handheld work until it next waits, and then lets time pass, though not past `limit`.
    pub fn step(&mut self, limit: Duration) {
        let _ = self.time.step(self.task.as_mut(), limit);
        self.time.advance(self.options.flash.take_busy());
    }

    /// Runs until `deadline`, settled or not.
    pub fn run_until(&mut self, deadline: Duration) {
        while self.time.now() < deadline {
            self.step(deadline);
        }
    }

    fn settle(&mut self) {
        let limit = self.time.now() + SETTLE_LIMIT;
        while !self.state().is_settled || !self.board.0.borrow().is_empty() {
            assert!(self.time.now() < limit, "the handheld has hung");
            self.step(limit);
        }
    }

    pub fn wait(&mut self, length: Duration) {
        self.run_until(self.time.now() + length);
        self.settle();
    }

    /// Presses a key, and lets no time pass.
    pub fn queue_key(&self, key: Key) {
        self.board.0.borrow_mut().push_back(key);
    }

    pub fn key(&mut self, key: Key) {
        self.queue_key(key);
        self.settle();
    }

    pub fn hold_boot(&mut self, length: Duration) {
        self.boot_is_down.set(true);
        self.run_until(self.time.now() + length);
        self.boot_is_down.set(false);
        self.wait(RELEASE_TIME);
    }

    /// Lands on the first place, and reaches each of the others after the time that stands with it. Then it lifts.
    pub fn touch(&mut self, start: Point, path: &[(Duration, Point)]) {
        let mut at = self.time.now();
        self.glass.plan(at, Some(start));
        for &(length, place) in path {
            at += length;
            self.glass.plan(at, Some(place));
        }
        self.glass.plan(at, None);
        self.wait(at - self.time.now() + RELEASE_TIME);
    }

    pub fn swipe(&mut self, from: Point, to: Point) {
        self.touch(from, &[(REST_TIME, from), (SWIPE_TIME, to), (REST_TIME, to)]);
    }

    pub fn tap(&mut self, place: Point) {
        self.touch(place, &[(2 * REST_TIME, place)]);
    }

    /// Taps the middle of a button, after a tap to wake the screen if that is dim.
    pub fn press(&mut self, label: &str) -> anyhow::Result<()> {
        let Some(area) = self.state().button(label) else {
            let State { screen, buttons, .. } = &*self.state();
            let labels: Vec<_> = buttons.iter().map(|(label, _)| label).collect();
            anyhow::bail!("the {screen} screen has no button {label:?}; it has {labels:?}");
        };
        // A screen that could dim as the finger lands is left to do so.
        let dims_at = self.state().dims_at;
        if dims_at <= self.time.now() + 2 * REST_TIME {
            self.run_until(dims_at);
            self.tap(area.middle());
        }
        self.tap(area.middle());
        Ok(())
    }
}
