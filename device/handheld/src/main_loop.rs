//! The main loop. Each turn reads the input, updates the screens, paints what changed, and saves.
//!
//! Wi-Fi, sync and Improv run between turns, so no turn may take long. Painting and the display's set-up are spread
//! over several turns. A search cannot be suspended, so it takes turns from inside its own progress callback.

use core::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
    time::Duration,
};

use embassy_futures::{select::select, yield_now};
use embedded_hal::{digital::OutputPin, pwm::SetDutyCycle};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_ai::Entry;

use crate::{
    background,
    display::{Display, Panel},
    draw::{Damage, Strip},
    engine::Table,
    geometry::SCREEN,
    hardware::{Clock, Devices, Hardware, Speaker},
    input::Input,
    report::Report,
    save::Saves,
    sync::{Defaults, Link},
    ui::{Ui, View},
};

/// The panel shows about 60 pictures a second, so more frames would not be seen.
const FRAME_INTERVAL: Duration = Duration::from_millis(16);

/// One turn paints for about this long at most. An animation's frame fits in it, but a whole screen may not.
const PAINT_LIMIT: Duration = Duration::from_millis(32);

/// A search takes a turn whenever it has run for this long.
const SEARCH_LIMIT: Duration = Duration::from_millis(16);

/// Saving waits for the finger to lift and the picture to come to rest, but no longer than this.
const MAX_UNSAVED: Duration = Duration::from_millis(600);

/// The settings that the firmware was built with.
pub struct Config<'a> {
    pub defaults: Defaults<'a>,
    /// The panel, until the player chooses another.
    pub panel: Panel,
    /// Whether to boot into auto-play.
    pub auto_play: bool,
}

/// The large buffers. The firmware keeps them in a static, so that they are never on the stack.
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

/// Runs the handheld until the power goes. `observe` is called in each turn of the loop.
pub async fn run<H: Hardware, F: MultiwriteNorFlash>(
    devices: Devices<H>,
    saves: &Saves<F>,
    config: Config<'_>,
    memory: &mut Memory,
    mut observe: impl FnMut(&Report),
) -> ! {
    let link = Link::new(saves, config.defaults);
    let Memory { view, damage, strip, table } = memory;
    let mut handheld = Handheld::<H, F> {
        ui: Ui::new(saves, &link, config.panel, config.auto_play, devices.clock.now()),
        input: Input::new(devices.keypad, devices.touch_spi, devices.touch_irq, devices.boot_button),
        display: Display::new(devices.display_spi, devices.display_dc),
        clock: &devices.clock,
        backlight: devices.backlight,
        led: devices.led,
        speaker: devices.speaker,
        observe: &mut observe,
        view,
        damage,
        strip,
        has_picture: false,
        brightness: None,
        frames: 0,
        next_frame: Duration::ZERO,
        saved_at: Duration::ZERO,
    };
    let background =
        pin!(background::run(&link, &devices.clock, devices.radio, devices.tcp, devices.tls, devices.serial));
    handheld.run(table, background).await
}

/// How far a turn got with painting.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Painting {
    Done,
    /// It stopped for input or ran out of time, and can go on at once.
    Interrupted,
    /// The display is not ready for pixels.
    Waiting,
}

struct Handheld<'a, H: Hardware, F> {
    ui: Ui<'a, F>,
    input: Input<H>,
    display: Display<H::DisplaySpi, H::Output>,
    clock: &'a H::Clock,
    backlight: H::Backlight,
    led: [H::Output; 3],
    speaker: H::Speaker,
    observe: &'a mut dyn FnMut(&Report),
    view: &'a mut View,
    damage: &'a mut Damage,
    strip: &'a mut Strip,
    /// Whether the whole panel has been painted since its reset. Until then it shows white or noise, so it is not lit.
    has_picture: bool,
    brightness: Option<u8>,
    frames: u32,
    next_frame: Duration,
    saved_at: Duration,
}

impl<H: Hardware, F: MultiwriteNorFlash> Handheld<'_, H, F> {
    async fn run(&mut self, table: &mut Table, mut background: Pin<&mut impl Future>) -> ! {
        loop {
            self.update();
            let painting = self.finish_turn(false);

            // The background work runs even when the loop has no time to sleep.
            select(yield_now(), background.as_mut()).await;
            if painting == Painting::Interrupted || self.input.has_events() {
                continue;
            }
            let is_painted = painting == Painting::Done;
            if is_painted && self.ui.wants_a_move() && !self.input.is_active() {
                poll_fn(|context| {
                    self.search(table, &mut || drop(background.as_mut().poll(context)));
                    Poll::Ready(())
                })
                .await;
            } else {
                let next_frame = if is_painted && self.ui.is_animating() { self.next_frame } else { Duration::MAX };
                select(self.clock.sleep_until(self.input.next_poll().min(next_frame)), background.as_mut()).await;
            }
        }
    }

    /// Handles one event a turn, so that each is matched against the buttons as the event before it left them.
    fn update(&mut self) {
        self.input.calibration = self.ui.calibration();
        self.input.poll(self.clock.now());
        self.ui.advance(self.clock.now());
        if let Some(event) = self.input.next_event() {
            self.ui.handle(event, self.view);
        }
        if let Some(samples) = self.ui.take_sound() {
            self.speaker.play(samples);
        }
    }

    /// Does all of a turn but the handling of input.
    fn finish_turn(&mut self, is_searching: bool) -> Painting {
        let painting = self.paint();
        self.has_picture |= painting == Painting::Done;
        self.set_lights();
        self.save(painting);
        self.report(painting, is_searching);
        painting
    }

    fn paint(&mut self) -> Painting {
        let panel = self.ui.panel();
        if self.display.panel() != Some(panel) {
            self.has_picture = false;
            self.set_lights();
            H::set_display_mode(&mut self.display.spi, panel.spi_mode());
            self.display.start(panel);
            self.damage.mark(SCREEN);
        }
        let start = self.clock.now();
        // Painting goes from the top down, so the bottom would fall behind if a frame began before the last had ended.
        let is_frame_due = self.ui.is_animating() && start >= self.next_frame && self.damage.is_empty();
        if self.ui.take_change() || is_frame_due {
            self.ui.draw(self.view);
            self.damage.compare(&self.view.scene);
            self.frames = self.frames.wrapping_add(1);
            self.next_frame = start + FRAME_INTERVAL;
        }
        if !self.display.continue_set_up(self.clock) {
            return Painting::Waiting;
        }
        while let Some(area) = self.damage.take() {
            if !self.display.write(area, self.strip.paint(&self.view.scene, area)) {
                return Painting::Waiting;
            }
            let now = self.clock.now();
            self.input.poll(now);
            if self.input.has_events() || now - start >= PAINT_LIMIT {
                return Painting::Interrupted;
            }
        }
        Painting::Done
    }

    /// A light that cannot be set is no reason to stop the game, so errors are ignored.
    fn set_lights(&mut self) {
        let percent = if self.has_picture { self.ui.backlight_percent() } else { 0 };
        if self.brightness.replace(percent) != Some(percent) {
            let _ = self.backlight.set_duty_cycle_percent(percent);
        }
        for (pin, is_lit) in self.led.iter_mut().zip(self.ui.led()) {
            let _ = pin.set_state((!is_lit).into());
        }
    }

    /// An erase stalls everything for 45 ms or more, which would show in an animation and could lose a swipe.
    fn save(&mut self, painting: Painting) {
        let is_quiet = painting != Painting::Interrupted && !self.ui.is_animating() && !self.input.is_active();
        let is_overdue = self.clock.now() - self.saved_at >= MAX_UNSAVED;
        if is_quiet || is_overdue || self.ui.saves.is_flushed() {
            self.ui.saves.flush();
            self.saved_at = self.clock.now();
        }
    }

    /// Searches for a hint or for auto-play's next move. Any input stops the search, and its result is then discarded.
    fn search(&mut self, table: &mut Table, poll_background: &mut dyn FnMut()) {
        let clock = self.clock;
        let mut next_turn = clock.now() + SEARCH_LIMIT;
        let best = self.ui.engine().best_move(self.ui.saves.game().board(), table, &mut |worked| {
            clock.spend(worked);
            self.input.poll(clock.now());
            if clock.now() >= next_turn && !self.input.is_active() {
                self.ui.advance(clock.now());
                self.finish_turn(true);
                poll_background();
                next_turn = clock.now() + SEARCH_LIMIT;
            }
            self.input.is_active()
        });
        if !self.input.is_active() {
            self.ui.advance(clock.now());
            self.ui.use_best_move(best);
        }
    }

    fn report(&mut self, painting: Painting, is_searching: bool) {
        let Ui { saves, link, .. } = self.ui;
        (self.observe)(&Report {
            screen: self.ui.screen_name(),
            game: saves.game(),
            best: saves.best_score(),
            assisted: saves.assisted(),
            unsynced: saves.unsynced(),
            player_id: link.player().map(|player| player.id),
            hint: self.ui.hint(),
            is_auto_playing: self.ui.is_auto_playing(),
            dims_at: self.ui.dims_at(),
            is_settled: painting == Painting::Done && !self.input.has_events() && self.ui.is_settled(),
            is_searching,
            frames: self.frames,
            view: self.view,
        });
    }
}
