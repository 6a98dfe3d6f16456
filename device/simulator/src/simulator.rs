//! The handheld's code, built for this computer and wired to the models of its chips.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    convert::Infallible,
    ops::Deref,
    pin,
    rc::Rc,
    time::Duration,
};

use embedded_hal::spi::Mode;
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::Game;
use twenty48_handheld::{
    Config, Memory, display,
    hardware::{Clock, Devices, Hardware, Key},
    save::{Identity, Saves},
    sync::Defaults,
};

use crate::{
    chips::Chips,
    device::{Device, SETTLE_LIMIT},
    flash::Flash,
    network::{Air, PASSWORD, RealTcp, SSID, WifiRadio},
    panel::{Panel, PanelModel},
    pins::{Backlight, Pin, Sense, Speaker},
    serial::SerialPort,
    state::State,
    time::Time,
    tls::{self, HostTls},
    touch::{TouchModel, TouchScreen},
};

/// Which device is simulated, and what its firmware was built with.
#[derive(Clone)]
pub struct Options {
    pub flash: Flash,
    pub air: Air,
    pub panel: PanelModel,
    pub touch: TouchModel,
    /// The default server. With it comes the default network, which is the one in reach.
    pub server: Option<String>,
    /// A root certificate in DER that it trusts beside the built-in ones, or nothing.
    pub root: Vec<u8>,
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
            touch: TouchModel::default(),
            server: None,
            root: Vec::new(),
            default_panel: display::Panel::ILI9341,
            auto_play: false,
            seed: [0; 32],
            staged: None,
        }
    }
}

/// The types of the simulated hardware, and the D-pad's keys that the handheld has yet to read.
#[derive(Clone, Default)]
struct Models(Rc<RefCell<VecDeque<Key>>>);

impl Hardware for Models {
    type Clock = Time;
    type DisplaySpi = Panel;
    type TouchSpi = TouchScreen;
    type Output = Pin;
    type Input = Sense;
    type Backlight = Backlight;
    type Speaker = Speaker;
    type Radio = WifiRadio;
    type Tcp = RealTcp;
    type Tls = HostTls;
    type Serial = SerialPort;

    fn set_display_mode(panel: &mut Panel, mode: Mode) {
        panel.set_mode(mode);
    }

    fn next_key(&mut self) -> Option<Key> {
        self.0.borrow_mut().pop_front()
    }
}

/// A simulated handheld that is switched on. [`Device`] has what a person can do to it.
pub struct Simulator {
    pub options: Options,
    pub chips: Chips,
    keys: Models,
    state: Rc<RefCell<State>>,
    longest_turn: Rc<Cell<Duration>>,
    random: ChaCha20Rng,
    task: pin::Pin<Box<dyn Future<Output = ()>>>,
}

impl Simulator {
    pub fn new(options: Options) -> Self {
        let mut random = ChaCha20Rng::from_seed(options.seed);
        let mut simulator = Self {
            chips: Chips::new(options.panel, options.touch, random.next_u64()),
            keys: Models::default(),
            state: Rc::default(),
            longest_turn: Rc::default(),
            task: Box::pin(async {}),
            options,
            random,
        };
        simulator.boot();
        simulator
    }

    fn devices(&self) -> Devices<Models> {
        let Chips { time, panel, touch_screen, backlight, speaker, serial, led_pins, boot_is_down } =
            self.chips.clone();
        Devices {
            keypad: self.keys.clone(),
            clock: time.clone(),
            display_dc: panel.dc.clone(),
            display_spi: panel,
            backlight,
            touch_spi: touch_screen.clone(),
            touch_irq: Sense(Box::new(move || touch_screen.irq_is_low())),
            boot_button: Sense(Box::new(move || boot_is_down.get())),
            led: led_pins,
            speaker,
            radio: self.options.air.radio(time.clone()),
            tcp: self.options.air.tcp(time),
            tls: tls::client(&self.options.root),
            serial,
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
        let (time, longest_turn) = (self.chips.time.clone(), Rc::clone(&self.longest_turn));
        let mut turn_start = time.now();
        self.task = Box::pin(async move {
            let defaults = server.as_deref().map(|server| Defaults { ssid: SSID, password: PASSWORD, server });
            let config = Config { defaults: defaults.unwrap_or_default(), panel, auto_play };
            twenty48_handheld::run(devices, &saves, config, &mut memory, |report| {
                longest_turn.set(longest_turn.get().max(time.now() - turn_start));
                turn_start = time.now();
                state.borrow_mut().update(report);
            })
            .await
        });
        self.settle();
    }

    /// The RAM that the running handheld takes on this computer, apart from the stack.
    pub fn ram_bytes(&self) -> usize {
        size_of::<Memory>() + size_of_val(&*self.task)
    }

    /// The longest turn of the main loop since the last call, erases included.
    pub fn take_longest_turn(&self) -> Duration {
        self.longest_turn.take()
    }

    /// Lets the handheld work until it next waits, and then lets time pass, though not past `limit`.
    pub fn step(&mut self, limit: Duration) {
        let _ = self.chips.time.step(self.task.as_mut(), limit);
        self.chips.time.advance(self.options.flash.take_busy());
    }
}

impl Device for Simulator {
    type Fault = Infallible;

    const HAS_D_PAD: bool = true;

    fn chips(&self) -> &Chips {
        &self.chips
    }

    fn state(&self) -> impl Deref<Target = State> {
        self.state.borrow()
    }

    fn run_until(&mut self, deadline: Duration) -> Result<(), Infallible> {
        while self.now() < deadline {
            self.step(deadline);
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), Infallible> {
        let limit = self.now() + SETTLE_LIMIT;
        while !self.state().is_settled || !self.keys.0.borrow().is_empty() {
            assert!(self.now() < limit, "the handheld has hung");
            self.step(limit);
        }
        Ok(())
    }

    fn power_cut(&mut self) -> Result<(), Infallible> {
        self.options.flash.restore_power();
        self.chips.power_on(self.options.panel, self.options.touch, self.random.next_u64());
        self.state.take();
        self.boot();
        Ok(())
    }

    fn set_in_reach(&mut self, is_in_reach: bool) {
        self.options.air.set_in_reach(is_in_reach);
    }

    fn queue_key(&self, key: Key) {
        self.keys.0.borrow_mut().push_back(key);
    }
}
