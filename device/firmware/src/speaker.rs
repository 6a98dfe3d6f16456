//! Plays sound through the DAC, one sample at each interrupt of a timer. The timer runs only while there is a sound.

use core::cell::RefCell;

use critical_section::Mutex;
use esp_hal::{
    Blocking,
    analog::dac::Dac,
    handler,
    peripherals::{DAC2, GPIO26},
    time::Duration,
    timer::{PeriodicTimer, timg},
};
use twenty48_handheld::{
    hardware,
    sound::{MIDPOINT, SAMPLE_RATE_HZ, Samples},
};

/// The timer counts whole microseconds, so 62.5 becomes 62, and every note is 14 cents sharp.
const SAMPLE_PERIOD: Duration = Duration::from_micros(1_000_000 / SAMPLE_RATE_HZ as u64);

static PLAYER: Mutex<RefCell<Option<Player>>> = Mutex::new(RefCell::new(None));

struct Player {
    dac: Dac<'static, DAC2<'static>>,
    timer: PeriodicTimer<'static, Blocking>,
    samples: Samples,
}

pub struct Speaker(());

pub fn start(dac: DAC2<'static>, pin: GPIO26<'static>, timer: timg::Timer<'static>) -> Speaker {
    let mut player = Player { dac: Dac::new(dac, pin), timer: PeriodicTimer::new(timer), samples: Samples::default() };
    player.dac.write(MIDPOINT);
    player.timer.set_interrupt_handler(play_sample);
    player.timer.listen();
    critical_section::with(|token| PLAYER.replace(token, Some(player)));
    Speaker(())
}

fn with_player(act: impl FnOnce(&mut Player)) {
    critical_section::with(|token| PLAYER.borrow_ref_mut(token).as_mut().map(act));
}

impl hardware::Speaker for Speaker {
    fn play(&mut self, samples: Samples) {
        with_player(|player| {
            player.samples = samples;
            player.timer.start(SAMPLE_PERIOD).expect("the period is within range");
        });
    }
}

/// This may live in flash, since interrupts are off while flash is written.
#[handler]
fn play_sample() {
    with_player(|player| {
        // On the ESP32 this also arms the alarm for the next period.
        player.timer.clear_interrupt();
        let sample = player.samples.next();
        player.dac.write(sample.unwrap_or(MIDPOINT));
        if sample.is_none() {
            player.timer.cancel().ok();
        }
    });
}
