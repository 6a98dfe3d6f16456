//! The whole emulated handheld: an ESP32 wired to the simulator's chips, and what a person or a test can do to it.

use std::{ops::Deref, time::Duration};

use anyhow::{Context, Result, anyhow};
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_handheld::hardware::Key;
use twenty48_simulator::{Chips, Device, SETTLE_LIMIT, State, flash::Flash, panel::PanelModel, touch::TouchModel};

use crate::{
    cycles,
    firmware::Firmware,
    machine::Machine,
    network::Network,
    peripherals::Peripherals,
    probe::{Probe, Turn},
    usage::{self, Share, Usage},
    wifi::{AccessPoint, Way},
};

/// Which chips the device has.
#[derive(Clone)]
pub struct Options {
    /// The partition of the saves.
    pub flash: Flash,
    pub panel: PanelModel,
    pub touch: TouchModel,
    /// Decides the chip's random numbers and the touch screen's noise.
    pub seed: [u8; 32],
}

impl Default for Options {
    fn default() -> Self {
        Self { flash: Flash::blank(), panel: PanelModel::ILI9341, touch: TouchModel::default(), seed: [0; 32] }
    }
}

/// An emulated handheld. [`Device`] has what a person can do to it.
///
/// If the power fails inside a write to flash, it stands still until [`Device::power_cut`] boots it again.
pub struct Emulator {
    pub options: Options,
    pub chips: Chips,
    machine: Machine,
    random: ChaCha20Rng,
    /// Of the two stacks and the heap, in earlier boots.
    peaks: [Share; 3],
}

impl Emulator {
    /// Switches the device on, and stops before the app's first instruction. [`Device::settle`] lets it boot.
    pub fn new(firmware: Firmware, options: Options, network: Option<&Network>) -> Result<Self> {
        let mut random = ChaCha20Rng::from_seed(options.seed);
        let chips = Chips::new(options.panel, options.touch, random.next_u64());
        let peripherals = Peripherals::new(chips.clone(), options.flash.clone(), ChaCha20Rng::from_rng(&mut random), 0);
        let machine = Machine::new(firmware, peripherals, network.map(|network| AccessPoint::new(network.tap())))?;
        Ok(Self { options, chips, machine, random, peaks: Default::default() })
    }

    /// Runs to the end of the main loop's next turn.
    pub fn next_turn(&mut self) -> Result<Turn> {
        self.machine.probe.turn = None;
        self.run_to(|probe| probe.turn.is_some())?;
        self.machine.probe.turn.context("the power is off")
    }

    /// Shows `is_lost` each Ethernet frame that would otherwise arrive, and loses those for which it returns true.
    pub fn lose_frames(&mut self, is_lost: impl FnMut(Way, &[u8]) -> bool + 'static) -> Result<()> {
        self.access_point()?.is_lost = Box::new(is_lost);
        Ok(())
    }

    /// Holds back each Ethernet frame for the device until `is_held`, which is also told how long the frame has waited,
    /// returns false. It is asked once in each emulated millisecond.
    pub fn hold_frames(&mut self, is_held: impl FnMut(&[u8], Duration) -> bool + 'static) -> Result<()> {
        self.access_point()?.is_held = Box::new(is_held);
        Ok(())
    }

    /// Gives the Wi-Fi network another name, of up to 32 bytes.
    pub fn rename_network(&mut self, ssid: &[u8]) -> Result<()> {
        self.access_point()?.ssid = ssid.into();
        Ok(())
    }

    fn access_point(&mut self) -> Result<&mut AccessPoint> {
        Ok(&mut self.machine.wifi.as_mut().context("the emulator has no network")?.access_point)
    }

    pub fn usage(&mut self) -> Result<Usage> {
        let [stack, tls_stack, heap] = self.update_peaks()?;
        Ok(Usage { stack, tls_stack, heap, longest_turn: self.machine.probe.longest_turn })
    }

    fn update_peaks(&mut self) -> Result<[Share; 3]> {
        let latest = usage::peaks(&self.machine.firmware, &mut self.machine.bus, self.machine.probe.tls_stack.clone())?;
        self.peaks = [0, 1, 2].map(|index| self.peaks[index].max(latest[index]));
        Ok(self.peaks)
    }

    fn run_to(&mut self, is_done: fn(&Probe) -> bool) -> Result<()> {
        self.machine.run(cycles::from_duration(self.now() + SETTLE_LIMIT), is_done)?;
        if self.machine.has_power() && !is_done(&self.machine.probe) {
            return Err(self.machine.explain(&anyhow!("it has hung")));
        }
        Ok(())
    }
}

impl Device for Emulator {
    type Fault = anyhow::Error;

    const HAS_D_PAD: bool = false;

    fn chips(&self) -> &Chips {
        &self.chips
    }

    fn state(&self) -> impl Deref<Target = State> {
        &self.machine.probe.state
    }

    fn run_until(&mut self, deadline: Duration) -> Result<()> {
        self.machine.run(cycles::from_duration(deadline), |_| false)
    }

    fn settle(&mut self) -> Result<()> {
        self.machine.probe.wants_state = true;
        self.run_to(|probe| !probe.wants_state)
    }

    fn power_cut(&mut self) -> Result<()> {
        self.update_peaks()?;
        let Options { flash, panel, touch, .. } = self.options.clone();
        flash.restore_power();
        self.chips.power_on(panel, touch, self.random.next_u64());
        let random = ChaCha20Rng::from_rng(&mut self.random);
        self.machine.power_on(Peripherals::new(self.chips.clone(), flash, random, self.machine.bus.now))?;
        self.settle()
    }

    /// With no network, nothing is ever in reach.
    fn set_in_reach(&mut self, is_in_reach: bool) {
        if let Some(wifi) = &mut self.machine.wifi {
            wifi.access_point.set_in_reach(is_in_reach, self.machine.bus.now);
        }
    }

    fn queue_key(&self, _: Key) {}
}
