//! Answers a browser's Improv commands on the serial port.

use core::time::Duration;

use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::{String, format};

use super::packet::{Command, Error, Packet, Parser, State};
use crate::{
    hardware::Clock,
    net::timing::{POLL, until, within},
    sync::{Link, Phone, WifiStatus},
};

/// ESP Web Tools offers an update, which keeps the saves, when this is the `name` in its manifest.
pub const FIRMWARE_NAME: &str = "twenty48";

/// A packet that stalls for this long is dropped, so that it cannot swallow the next one.
const PACKET_GAP: Duration = Duration::from_millis(500);

/// A browser waits 30 seconds for the answer to a join. After this long it gets the best page that there is so far.
const JOIN_ANSWER_LIMIT: Duration = Duration::from_secs(25);

/// Tells a browser that the handheld speaks Improv. Call this as early in the boot as possible.
///
/// Opening the port can reset the chip, and ESP Web Tools gives up unless it sees a state within 1.5 seconds. It asks
/// at once and again after a second, and both requests are lost if the bootloader is still running. It accepts a state
/// that it did not ask for, and then waits up to 30 seconds for the answer to its next command.
pub async fn announce(serial: &mut impl Write) {
    send(serial, Packet::state(State::Ready)).await;
}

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
            let deadline = clock.now() + JOIN_ANSWER_LIMIT;
            link.join(credentials);
            until(clock, || link.wifi() != WifiStatus::Joining).await;
            if link.wifi() == WifiStatus::Online {
                within(clock, deadline.saturating_sub(clock.now()), prepare_pairing(link, clock)).await;
                if link.server().is_none() || matches!(link.phone(), Phone::Asking | Phone::Offered(_)) {
                    link.cue_set_up();
                }
                // People unplug the device as soon as the browser reports success, so save the network first.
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
                // The browser reads UTF-8. If that changes the name's bytes, joining finds the right spelling again.
                let ssid: String<64> = format!("{}", network.ssid).unwrap_or_default();
                send(serial, Packet::result(code, &[&ssid, &rssi, if network.secured { "YES" } else { "NO" }])).await;
            }
            send(serial, Packet::result(code, &[])).await;
        }
    }
}

/// Gets a page on which the browser can pair with the handheld. Whatever needs a choice is left to the screen: which of
/// several servers, and whose the scores are.
async fn prepare_pairing(link: &Link<'_, impl MultiwriteNorFlash>, clock: &impl Clock) {
    if link.is_paired() || !link.scores().is_empty() {
        return;
    }
    if link.server().is_none() {
        link.look_for_servers();
        until(clock, || !link.is_looking()).await;
        let [only] = &link.servers()[..] else { return };
        link.choose_server(only.address.into());
    }
    link.pair_by_phone();
    until(clock, || link.phone() != Phone::Asking).await;
}

/// Once on a network, the browser also waits for a result, which may name a page to go to.
async fn send_state(link: &Link<'_, impl MultiwriteNorFlash>, serial: &mut impl Write, code: u8) {
    if link.wifi() == WifiStatus::Online {
        send(serial, Packet::state(State::Provisioned)).await;
        let page = match link.phone() {
            Phone::Offered(offer) => Some(offer.url),
            _ => link.server().and_then(|server| format!("{server}/leaderboard").ok()),
        };
        send(serial, Packet::result(code, page.as_deref().as_slice())).await;
    } else {
        send(serial, Packet::state(State::Ready)).await;
    }
}

async fn send(serial: &mut impl Write, packet: Packet) {
    // There is nowhere to report a write error. The browser times out and shows its own message.
    serial.write_all(packet.bytes()).await.ok();
}
