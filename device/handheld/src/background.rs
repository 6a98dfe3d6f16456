//! The work that goes on beside the game: Wi-Fi, sync and Improv.

use embassy_futures::select::{Either3, select3};
use embedded_io_async::{Read, Write};
use embedded_nal_async::{Dns, TcpConnect};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use crate::{
    hardware::{Clock, Radio},
    improv,
    sync::Link,
};

/// Keeps the Wi-Fi connected, syncs with the server, and answers Improv on `serial`.
pub async fn run(
    link: &Link<'_, impl MultiwriteNorFlash>,
    clock: &impl Clock,
    mut radio: impl Radio,
    tcp: impl TcpConnect + Dns,
    mut serial: impl Read + Write,
) -> ! {
    let improv = improv::serve(link, clock, &mut serial);
    match select3(link.keep_wifi(clock, &mut radio), link.keep_synced(clock, &tcp), improv).await {
        Either3::First(never) | Either3::Second(never) | Either3::Third(never) => never,
    }
}
