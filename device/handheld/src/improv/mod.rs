//! Improv serial, by which ESP Web Tools sets the Wi-Fi from a browser after flashing.

mod packet;

use core::time::Duration;

use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::{String, format};

pub use self::packet::{Command, Error, parse};
use self::packet::{Packet, Parser, State};
use crate::{
    hardware::Clock,
    sync::{
        Link, WifiStatus,
        timing::{POLL, until, within},
    },
};

/// ESP Web Tools offers an update, which keeps the saves, when this is the `name` in its manifest.
pub const FIRMWARE_NAME: &str = "twenty48";

/// A packet that stalls for this long is dropped, so that it cannot swallow the next one.
const PACKET_GAP: Duration = Duration::from_millis(500);

pub(crate) async fn serve(
    link: &Link<'_, impl MultiwriteNorFlash>,
    clock: &impl Clock,
    serial: &mut (impl Read + Write),
) -> ! {
    let mut parser = Parser::default();
    let mut buffer = [0; 64];
    loop {
        let limit = if parser.is_idle() { Duration::from_secs(3600) } else { PACKET_GAP };
        let Some(Ok(bytes @ 1..)) = within(clock, limit, serial.read(&mut buffer)).await else {
            parser = Parser::default();
            clock.sleep(POLL).await;
            continue;
        };
        for command in buffer[..bytes].iter().filter_map(|&byte| parser.push(byte)) {
            send(serial, Packet::error(command.as_ref().err().copied())).await;
            if let Ok(command) = command {
                answer(link, clock, serial, command).await;
            }
        }
    }
}

async fn answer(
    link: &Link<'_, impl MultiwriteNorFlash>,
    clock: &impl Clock,
    serial: &mut impl Write,
    command: Command,
) {
    let code = command.code();
    match command {
        Command::Join(credentials) => {
            send(serial, Packet::state(State::Provisioning)).await;
            link.join(credentials);
            until(clock, || link.wifi() != WifiStatus::Joining).await;
            if link.wifi() == WifiStatus::Online {
                // The board is unplugged as soon as the browser says that it worked.
                until(clock, || link.saves.is_profile_flushed() || link.saves.is_failing()).await;
            } else {
                send(serial, Packet::error(Some(Error::UnableToConnect))).await;
            }
            send_state(link, serial, code).await;
        }
        Command::State => send_state(link, serial, code).await,
        Command::Info => {
            let info = [FIRMWARE_NAME, env!("CARGO_PKG_VERSION"), "ESP32", "twenty48 handheld"];
            send(serial, Packet::result(code, &info)).await;
        }
        Command::Scan => {
            link.scan();
            until(clock, || !link.is_scanning()).await;
            for network in &link.networks() {
                let rssi: String<4> = format!("{}", network.rssi).unwrap_or_default();
                send(serial, Packet::result(code, &[&network.ssid, &rssi, if network.secured { "YES" } else { "NO" }]))
                    .await;
            }
            send(serial, Packet::result(code, &[])).await;
        }
    }
}

/// Once on a network, the browser also waits for a result, which may name a page to go to.
async fn send_state(link: &Link<'_, impl MultiwriteNorFlash>, serial: &mut impl Write, code: u8) {
    if link.wifi() == WifiStatus::Online {
        send(serial, Packet::state(State::Provisioned)).await;
        let page: Option<String<112>> = link.server().and_then(|server| format!("{server}/leaderboard").ok());
        send(serial, Packet::result(code, page.as_deref().as_slice())).await;
    } else {
        send(serial, Packet::state(State::Ready)).await;
    }
}

async fn send(serial: &mut impl Write, packet: Packet) {
    // Nobody could hear of an error but the browser, which times out and says so.
    serial.write_all(packet.bytes()).await.ok();
}
