//! The twenty48 handheld on the ESP32-2432S028R: its pins, radio and start-up. The game is in `twenty48-handheld`.
//!
//! This crate is internal to twenty48. `docs/firmware.md` says what has been checked, and what has not.

#![no_std]
#![no_main]

mod cyd;
mod defaults;
mod network;
mod probe;
mod radio;
mod speaker;
mod tls;

use embassy_executor::Spawner;
use esp_hal::{
    clock::CpuClock,
    delay::Delay,
    efuse,
    gpio::{Input, InputConfig, Level, Pull},
    ram,
    rng::Trng,
    time::Duration,
    timer::timg::{MwdtStage, TimerGroup},
    uart::{self, Uart},
};
use static_cell::ConstStaticCell;
use twenty48_handheld::{
    Config, Memory,
    hardware::Devices,
    improv,
    save::{Identity, Saves},
};

use crate::cyd::{Cyd, Uptime, output};

// espflash and the bootloader refuse an image without this descriptor.
esp_bootloader_esp_idf::esp_app_desc!();

/// Far longer than a slow erase, or the replay of the longest game at boot.
const WATCHDOG_TIMEOUT: Duration = Duration::from_secs(15);

/// Made at compile time, so the largest buffers never pass through the stack.
static MEMORY: ConstStaticCell<Memory> = ConstStaticCell::new(Memory::new());

#[esp_rtos::main]
async fn main(spawner: Spawner) -> ! {
    // The default is 80 MHz.
    let chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));

    // The order matters: the scheduler allocates, and the radio needs both. Only they and TLS use the heap. Its first
    // part is the RAM that the bootloader is done with. The second is a static, which start-up need not fill with zeros.
    esp_alloc::heap_allocator!(#[ram(reclaimed)] size: 96 * 1024);
    esp_alloc::heap_allocator!(#[allow(unsafe_code)] #[unsafe(link_section = ".noinit")] size: 32 * 1024);
    esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);

    // A browser waits only briefly for Improv after a reset, so this comes before anything slow. The log shares the
    // port, at the ROM's 115200 baud, which is also Improv's.
    let serial = Uart::new(chip.UART0, uart::Config::default()).expect("the default is valid");
    let mut serial = serial.with_tx(chip.GPIO1).with_rx(chip.GPIO3).into_async();
    improv::announce(&mut serial).await;
    esp_println::println!("twenty48 {}, after {:?}", env!("CARGO_PKG_VERSION"), esp_hal::system::reset_reason());

    let TimerGroup { timer0: sample_timer, wdt: mut watchdog, .. } = TimerGroup::new(chip.TIMG1);
    watchdog.set_timeout(MwdtStage::Stage0, WATCHDOG_TIMEOUT);
    watchdog.enable();

    let tls = tls::start();
    let controller = radio::start(chip.WIFI);
    let (tcp, stack_runner) = network::start(spawner);
    let saves = Saves::mount(cyd::saves(chip.FLASH), identity());
    let config = Config { defaults: defaults::NETWORK, panel: defaults::PANEL, auto_play: defaults::AUTO_PLAY };
    let devices = Devices::<Cyd> {
        keypad: Cyd,
        clock: Uptime,
        display_spi: cyd::display_spi(chip.SPI2, chip.DMA_SPI2, chip.GPIO14, chip.GPIO13, chip.GPIO15),
        display_dc: output(chip.GPIO2, Level::High),
        backlight: cyd::backlight(chip.LEDC, chip.GPIO21),
        touch_spi: cyd::touch_spi(chip.SPI3, chip.GPIO25, chip.GPIO32, chip.GPIO39, chip.GPIO33),
        // Pins from 34 up have no pull resistors. The XPT2046 pulls this one up itself.
        touch_irq: Input::new(chip.GPIO36, InputConfig::default()),
        boot_button: Input::new(chip.GPIO0, InputConfig::default().with_pull(Pull::Up)),
        led: [output(chip.GPIO4, Level::High), output(chip.GPIO16, Level::High), output(chip.GPIO17, Level::High)],
        speaker: speaker::start(chip.DAC2, chip.GPIO26, sample_timer),
        radio: radio::Station { controller, stack: tcp.stack, stack_runner },
        tcp,
        tls,
        serial,
    };
    twenty48_handheld::run(devices, &saves, config, MEMORY.take(), |report| {
        // Only the main loop feeds the watchdog, so it also catches a loop that waits for ever while other tasks run.
        watchdog.feed();
        if report.is_searching {
            stack_runner.poll();
        }
        probe::report(report);
    })
    .await
}

/// The generator is truly random only while the radio is powered. `Trng` checks that the radio has been started, and
/// `radio::start` keeps it from sleeping.
fn identity() -> Identity {
    let mut entropy = [0; 32];
    Trng::try_new().expect("the radio has started").read(&mut entropy);
    Identity { mac: efuse::base_mac_address().as_bytes().try_into().expect("a MAC address has 6 bytes"), entropy }
}

/// esp-hal turns processor exceptions and stack overflows into panics, so they end here too.
#[panic_handler]
fn panic(info: &core::panic::PanicInfo<'_>) -> ! {
    critical_section::with(|_| {
        esp_println::println!("\n{info}\nRestarting.");
        // The message must leave the UART before the reset clears it.
        Delay::new().delay_millis(1000);
        esp_hal::system::software_reset()
    })
}
