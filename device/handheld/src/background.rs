//! The work that goes on beside the game: Wi-Fi, discovery, sync and Improv.

use embassy_futures::select::{Either4, select4};
use embedded_io_async::{Read, Write};
use embedded_storage::nor_flash::MultiwriteNorFlash;

use crate::{
    hardware::{Clock, Radio, Stack, Tls},
    improv,
    sync::Link,
};

/// Keeps the Wi-Fi connected, looks for servers, syncs with the server, and answers Improv on `serial`.
pub async fn run(
    link: &Link<'_, impl MultiwriteNorFlash>,
    clock: &impl Clock,
    mut radio: impl Radio,
    tcp: impl Stack,
    tls: impl Tls,
    mut serial: impl Read + Write,
) -> ! {
    let (wifi, discovery) = (link.keep_wifi(clock, &mut radio), link.look_when_asked(clock, &tcp));
    match select4(wifi, discovery, link.keep_synced(clock, &tcp, &tls), improv::serve(link, clock, &mut serial)).await {
        Either4::First(never) | Either4::Second(never) | Either4::Third(never) | Either4::Fourth(never) => never,
    }
}
