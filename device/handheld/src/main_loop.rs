//! The main loop: read the input, update the screens, paint what changed, save, and think.

use core::time::Duration;

use embassy_futures::{join::join, yield_now};
use embedded_hal::{digital::OutputPin, pwm::SetDutyCycle};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;
use twenty48_ai::Entry;
use twenty48_core::{Direction, Game};

use crate::{
    display::{Display, Panel},
    draw::{Damage, Strip},
    engine::Table,
    geometry::{Rect, SCREEN},
    hardware::{Clock, Devices, Hardware, Speaker},
    input::Input,
    save::Saves,
    sync::{Defaults, Link},
    ui::{Ui, View},
};

/// The panel shows about 60 pictures a second, so more frames would not be seen.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// Saving waits for the finger to lift and the tiles to rest, but no longer than this.
const MAX_UNSAVED: Duration = Duration::from_millis(600);

/// What a board is told when it is built or starts.
pub struct Config<'a> {
    pub defaults: Defaults<'a>,
    /// The panel until another is chosen on the board.
    pub panel: Panel,
    /// Whether to boot into auto-play.
    pub auto_play: bool,
}

/// The large buffers. A static can hold them, so that no stack has to.
pub struct Memory {
    view: View,
    damage: Damage,
    strip: Strip,
    table: Table,
}

impl Memory {
    #[expect(clippy::new_without_default, reason = "a default would be built on the stack")]
    pub const fn new() -> Self {
        Self { view: View::new(), damage: Damage::new(), strip: Strip::new(), table: [Entry::EMPTY; _] }
    }
}

/// What the handheld shows, for an observer such as the simulator.
pub struct Report<'a> {
    pub screen: &'static str,
    pub game: Game,
    pub best: u32,
    pub assisted: bool,
    pub unsynced: usize,
    pub player_id: Option<String<36>>,
    pub hint: Option<Direction>,
    pub is_auto_playing: bool,
    /// When the backlight dims, or dimmed. From then on a touch only wakes it.
    pub dims_at: Duration,
    /// No input, animation, hint or painting is unfinished.
    pub is_settled: bool,
    /// How many frames have been started. The buttons and texts change only with this.
    pub frames: u32,
    view: &'a View,
}

impl Report<'_> {
    /// The label and place of each button.
    pub fn buttons(&self) -> impl Iterator<Item = (&str, Rect)> {
        self.view.buttons()
    }

    /// Each line of text, back to front.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.view.scene.texts()
    }
}

/// Runs the handheld until the power goes. `observe` is called on each turn of the loop.
pub async fn run<H: Hardware, F: MultiwriteNorFlash>(
    devices: Devices<H>,
    saves: &Saves<F>,
    config: Config<'_>,
    memory: &mut Memory,
    observe: impl FnMut(&Report),
) -> ! {
    let link = Link::new(saves, config.defaults);
    let mut handheld = Handheld::<H, F> {
        ui: Ui::new(saves, &link, config.panel, config.auto_play, devices.clock.now()),
        input: Input::new(devices.board, devices.touch_spi, devices.touch_irq, devices.boot_button),
        display: Display { spi: devices.display_spi, dc: devices.display_dc },
        clock: &devices.clock,
        delay: devices.delay,
        backlight: devices.backlight,
        led: devices.led,
        speaker: devices.speaker,
        memory,
        panel: None,
        brightness: None,
        frames: 0,
        next_frame: Duration::ZERO,
        saved_at: Duration::ZERO,
    };
    join(handheld.run(observe), link.run(&devices.clock, devices.radio, devices.tcp, devices.serial)).await.0
}

struct Handheld<'a, H: Hardware, F> {
    ui: Ui<'a, F>,
    input: Input<H>,
    display: Display<H::DisplaySpi, H::Output>,
    clock: &'a H::Clock,
    delay: H::Delay,
    backlight: H::Backlight,
    led: [H::Output; 3],
    speaker: H::Speaker,
    memory: &'a mut Memory,
    /// What the display has been set up as.
    panel: Option<Panel>,
    brightness: Option<u8>,
    frames: u32,
    next_frame: Duration,
    saved_at: Duration,
}

impl<H: Hardware, F: MultiwriteNorFlash> Handheld<'_, H, F> {
    async fn run(&mut self, mut observe: impl FnMut(&Report)) -> ! {
        loop {
            self.update();
            let is_painted = self.paint();
            self.set_lights();
            self.save();
            let is_busy = !is_painted || self.input.has_events();
            observe(&self.report(!is_busy && self.ui.is_settled()));

            // Sync gets its turn even when the loop has no time to sleep.
            yield_now().await;
            if is_busy {
                continue;
            }
            if self.ui.wants_a_move() && !self.input.is_active() {
                self.think();
            } else {
                let next_frame = if self.ui.is_animating() { self.next_frame } else { Duration::MAX };
                self.clock.sleep_until(self.input.next_poll().min(next_frame)).await;
            }
        }
    }

    /// Takes one event a turn, so that each meets the buttons that the one before left.
    fn update(&mut self) {
        self.input.calibration = self.ui.calibration();
        self.input.poll(self.clock.now());
        self.ui.advance(self.clock.now());
        if let Some(event) = self.input.next_event() {
            self.ui.handle(event, &self.memory.view);
        }
        if let Some(samples) = self.ui.take_sound() {
            self.speaker.play(samples);
        }
    }

    /// Brings the panel up to date. False if input cut that short, which leaves the rest for the next turn.
    fn paint(&mut self) -> bool {
        let Memory { view, damage, strip, .. } = self.memory;
        let panel = self.ui.panel();
        if self.panel != Some(panel) {
            // A reset panel shows white, and then whatever its memory holds.
            let _ = self.backlight.set_duty_cycle_fully_off();
            H::set_display_mode(&mut self.display.spi, panel.spi_mode());
            self.panel = self.display.start(panel, &mut self.delay).then_some(panel);
            self.brightness = None;
            damage.mark(SCREEN);
        }
        let now = self.clock.now();
        if self.ui.take_change() || (self.ui.is_animating() && now >= self.next_frame) {
            self.ui.draw(view);
            damage.compare(&view.scene);
            self.frames = self.frames.wrapping_add(1);
            self.next_frame = now + FRAME_INTERVAL;
        }
        while let Some(area) = damage.take() {
            if self.display.write(area, strip.paint(&view.scene, area)).is_err() {
                self.panel = None;
                break;
            }
            self.input.poll(self.clock.now());
            if self.input.has_events() {
                return false;
            }
        }
        true
    }

    /// A light that cannot be set is no reason to stop the game, so errors are dropped.
    fn set_lights(&mut self) {
        let percent = self.ui.backlight_percent();
        if self.brightness.replace(percent) != Some(percent) {
            let _ = self.backlight.set_duty_cycle_percent(percent);
        }
        for (pin, is_lit) in self.led.iter_mut().zip(self.ui.led()) {
            let _ = pin.set_state((!is_lit).into());
        }
    }

    /// An erase stalls everything for 45 ms or more, which would show in an animation and could lose a swipe.
    fn save(&mut self) {
        let is_quiet = !self.ui.is_animating() && !self.input.is_active();
        let is_overdue = self.clock.now() - self.saved_at >= MAX_UNSAVED;
        if is_quiet || is_overdue || self.ui.saves.is_flushed() {
            self.ui.saves.flush();
            self.saved_at = self.clock.now();
        }
    }

    /// Searches for a hint or for auto-play's next move, and gives way to any input.
    fn think(&mut self) {
        let (clock, input) = (self.clock, &mut self.input);
        let best = self.ui.engine().best_move(self.ui.saves.game().board(), &mut self.memory.table, &mut |worked| {
            clock.spend(worked);
            input.poll(clock.now());
            input.is_active()
        });
        // The input may have made the answer useless. If it has not, the search starts again.
        if !self.input.is_active() {
            self.ui.advance(clock.now());
            self.ui.use_best_move(best);
        }
    }

    fn report(&self, is_settled: bool) -> Report<'_> {
        let Ui { saves, link, .. } = self.ui;
        Report {
            screen: self.ui.screen_name(),
            game: saves.game(),
            best: saves.best_score(),
            assisted: saves.assisted(),
            unsynced: saves.unsynced(),
            player_id: link.player().map(|player| player.id),
            hint: self.ui.hint(),
            is_auto_playing: self.ui.is_auto_playing(),
            dims_at: self.ui.dims_at(),
            is_settled,
            frames: self.frames,
            view: &self.memory.view,
        }
    }
}
