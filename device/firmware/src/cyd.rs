//! Sets up the Cheap Yellow Display's SPI buses, backlight, flash and clock.

use core::{cell::RefCell, time::Duration};

use embassy_embedded_hal::flash::partition::BlockingPartition;
use embassy_sync::blocking_mutex::{NoopMutex, raw::NoopRawMutex};
use embassy_time::{Instant, Timer};
use embedded_hal::spi::{MODE_3, Mode};
use embedded_hal_bus::spi::ExclusiveDevice;
use esp_hal::{
    Async, Blocking,
    delay::Delay,
    dma_rx_buffer, dma_tx_buffer,
    gpio::{DriveMode, Input, Level, Output, OutputConfig, OutputPin},
    ledc::{
        LSGlobalClkSource, Ledc, LowSpeed,
        channel::{self, Channel, ChannelIFace},
        timer::{self, TimerIFace},
    },
    peripherals::{DMA_SPI2, FLASH, GPIO13, GPIO14, GPIO15, GPIO21, GPIO25, GPIO32, GPIO33, GPIO39, LEDC, SPI2, SPI3},
    spi::{
        self,
        master::{Config, Spi, SpiDma},
    },
    time::Rate,
    uart::Uart,
};
use esp_storage::FlashStorage;
use static_cell::StaticCell;
use twenty48_handheld::{
    hardware::{Clock, Hardware},
    save::PARTITION_BYTES,
};

use crate::{network, radio, speaker, tls};

/// Where `partitions.csv` puts the saves; `cargo xtask firmware` checks that.
const SAVES_OFFSET: u32 = 4 * 1024 * 1024 - PARTITION_BYTES;

type Device<Bus> = ExclusiveDevice<Bus, Output<'static>, Delay>;
type DisplaySpi = Device<SpiDma<'static, Blocking>>;
type TouchSpi = Device<Spi<'static, Blocking>>;
type SavesPartition = BlockingPartition<'static, NoopRawMutex, FlashStorage<'static>>;

pub struct Cyd;

impl Hardware for Cyd {
    type Clock = Uptime;
    type DisplaySpi = DisplaySpi;
    type TouchSpi = TouchSpi;
    type Output = Output<'static>;
    type Input = Input<'static>;
    type Backlight = Channel<'static, LowSpeed>;
    type Speaker = speaker::Speaker;
    type Radio = radio::Station;
    type Tcp = network::Internet;
    type Tls = twenty48_tls::Client<tls::Thread>;
    type Serial = Uart<'static, Async>;

    fn set_display_mode(spi: &mut DisplaySpi, mode: Mode) {
        let mode = if mode == MODE_3 { spi::Mode::_3 } else { spi::Mode::_0 };
        spi.bus_mut().apply_config(&display_config().with_mode(mode)).expect("40 MHz is within range");
    }
}

pub struct Uptime;

impl Clock for Uptime {
    fn now(&self) -> Duration {
        Duration::from_micros(Instant::now().as_micros())
    }

    async fn sleep_until(&self, deadline: Duration) {
        // `as_micros` would multiply in 128 bits, which `cargo xtask firmware` forbids.
        let micros = deadline.as_secs().saturating_mul(1_000_000).saturating_add(deadline.subsec_micros().into());
        Timer::at(Instant::try_from_micros(micros).unwrap_or(Instant::MAX)).await;
    }
}

pub fn output(pin: impl OutputPin + 'static, level: Level) -> Output<'static> {
    Output::new(pin, level, OutputConfig::default())
}

fn device<Bus>(bus: Bus, select: impl OutputPin + 'static) -> Device<Bus> {
    let Ok(device) = ExclusiveDevice::new(bus, output(select, Level::High), Delay::new());
    device
}

fn display_config() -> Config {
    Config::default().with_frequency(Rate::from_mhz(40))
}

/// These are SPI2's own pins, which bypass the GPIO matrix. Nothing is read, so MISO is left alone.
pub fn display_spi(
    spi: SPI2<'static>,
    dma: DMA_SPI2<'static>,
    clock: GPIO14<'static>,
    data: GPIO13<'static>,
    select: GPIO15<'static>,
) -> DisplaySpi {
    // The ESP32's DMA reads only whole, aligned words of RAM. The driver copies all else, such as a one-byte command,
    // through these static buffers, and fails without them.
    let receive = dma_rx_buffer!(4).expect("a static is in internal RAM");
    let send = dma_tx_buffer!(2048).expect("a static is in internal RAM");
    let bus = Spi::new(spi, display_config()).expect("40 MHz is within range").with_sck(clock).with_mosi(data);
    device(bus.with_dma(dma).with_buffers(receive, send), select)
}

pub fn touch_spi(
    spi: SPI3<'static>,
    clock: GPIO25<'static>,
    to_chip: GPIO32<'static>,
    from_chip: GPIO39<'static>,
    select: GPIO33<'static>,
) -> TouchSpi {
    let bus = Spi::new(spi, Config::default().with_frequency(Rate::from_mhz(2))).expect("2 MHz is within range");
    device(bus.with_sck(clock).with_mosi(to_chip).with_miso(from_chip), select)
}

/// The backlight starts off. Its PWM runs at 24 kHz, which is too high to be heard through the speaker's amplifier.
pub fn backlight(ledc: LEDC<'static>, pin: GPIO21<'static>) -> Channel<'static, LowSpeed> {
    // The channel keeps a reference to its timer.
    static TIMER: StaticCell<timer::Timer<'static, LowSpeed>> = StaticCell::new();
    let mut ledc = Ledc::new(ledc);
    ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
    let timer = TIMER.init(ledc.timer(timer::Number::Timer0));
    let (duty, clock_source) = (timer::config::Duty::Duty8Bit, timer::LSClockSource::APBClk);
    timer
        .configure(timer::config::Config { duty, clock_source, frequency: Rate::from_khz(24) })
        .expect("80 MHz divides");
    let mut channel = ledc.channel(channel::Number::Channel0, pin);
    let config = channel::config::Config { timer, duty_pct: 0, drive_mode: DriveMode::PushPull };
    channel.configure(config).expect("the timer is configured");
    channel
}

/// No code can be fetched from flash while it is written. esp-storage therefore runs from RAM with interrupts off (its
/// `critical-section` feature), which holds up the radio's tasks and the sound as well. It would refuse to write if the
/// second core ran, and that is never started.
pub fn saves(flash: FLASH<'static>) -> SavesPartition {
    static CHIP: StaticCell<NoopMutex<RefCell<FlashStorage<'static>>>> = StaticCell::new();
    BlockingPartition::new(CHIP.init(NoopMutex::new(FlashStorage::new(flash).into())), SAVES_OFFSET, PARTITION_BYTES)
}
