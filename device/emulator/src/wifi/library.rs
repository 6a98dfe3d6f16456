//! The hooks between esp-radio and Espressif's Wi-Fi library, and the layout of the structures that pass there.

use anyhow::{Result, ensure};

use super::access_point::{AccessPoint, Event};
use crate::{
    bus::ROM,
    cpu::{Call, Frame},
    firmware::Firmware,
};

pub type Function = fn(&mut Library, Call) -> Result<()>;

const HOOKS: [(&str, Function); 12] = [
    // These three only listen.
    ("esp_wifi_internal_reg_rxcb", Library::on_set_receive_callback),
    ("esp_wifi_set_tx_done_cb", Library::on_set_sent_callback),
    ("esp_wifi_set_config", Library::on_set_config),
    ("esp_wifi_connect_internal", Library::connect),
    ("esp_wifi_disconnect_internal", Library::disconnect),
    ("esp_wifi_scan_start", Library::start_scan),
    ("esp_wifi_scan_get_ap_num", Library::count_records),
    ("esp_wifi_scan_get_ap_record", Library::take_record),
    ("esp_wifi_clear_ap_list", Library::clear_records),
    ("esp_wifi_internal_tx", Library::send),
    ("esp_wifi_internal_free_rx_buffer", |library, call| call.jump(library.free)),
    // On the chip, the library's own task calls esp-radio back. Here the handler of the MAC's interrupt does, which
    // breaks into the main task at the same places but borrows its stack.
    ("WIFI_MAC", |_, call| call.open_frame(DELIVERY_FRAME_BYTES, DELIVERY_LOOP)),
];

/// An address in the ROM that no function has.
const DELIVERY_LOOP: u32 = ROM.end - 4;
const DELIVERY_FRAME_BYTES: u32 = 96;

/// About what the library keeps beside each frame.
const BUFFER_OVERHEAD: u32 = 100;
const LONGEST_FRAME: u32 = 1514;

const STATION: u32 = 0;
const OK: u32 = 0;
const FAIL: u32 = u32::MAX;
const WRONG_STATE: u32 = 0x3006;
const NOT_JOINED: u32 = 0x3015;

const EVENT_SCAN_DONE: u32 = 1;
const EVENT_CONNECTED: u32 = 4;
const EVENT_DISCONNECTED: u32 = 5;

const SSID_BYTES: usize = 32;
const PASSWORD_BYTES: usize = 64;
const BSSID: [u8; 6] = [2, 0, 0, 0, 0, 1];
const CHANNEL: u8 = 6;
const RSSI: u8 = -48i8 as u8;
const WPA2_PSK: u8 = 3;

pub struct Library {
    pub access_point: AccessPoint,
    // The addresses of the firmware's functions.
    malloc: u32,
    free: u32,
    post_event: u32,
    on_received: u32,
    on_sent: u32,
    ssid: Vec<u8>,
    password: Vec<u8>,
    has_unread_record: bool,
    /// A frame for which `malloc` is running.
    incoming: Option<Vec<u8>>,
}

impl Library {
    pub fn new(firmware: &Firmware, access_point: AccessPoint) -> Result<Self> {
        Ok(Self {
            access_point,
            malloc: firmware.address_of("malloc")?,
            free: firmware.address_of("free")?,
            post_event: firmware.address_of("esp_radio::wifi::os_adapter::event_post")?,
            on_received: 0,
            on_sent: 0,
            ssid: Vec::new(),
            password: Vec::new(),
            has_unread_record: false,
            incoming: None,
        })
    }

    pub fn hooks(firmware: &Firmware) -> Result<Vec<(u32, Function)>> {
        let named = HOOKS.into_iter().map(|(name, function)| Ok((firmware.address_of(name)?, function)));
        named.chain([Ok((DELIVERY_LOOP, Self::deliver as Function))]).collect()
    }

    pub fn power_on(&mut self) {
        self.access_point.forget_device();
        (self.has_unread_record, self.incoming) = (false, None);
    }

    fn on_set_receive_callback(&mut self, call: Call) -> Result<()> {
        if let [STATION, callback] = call.arguments() {
            self.on_received = callback;
        }
        call.proceed()
    }

    fn on_set_sent_callback(&mut self, call: Call) -> Result<()> {
        [self.on_sent] = call.arguments();
        call.proceed()
    }

    fn on_set_config(&mut self, call: Call) -> Result<()> {
        if let [STATION, config] = call.arguments() {
            let bytes = call.bus.read_bytes(config, (SSID_BYTES + PASSWORD_BYTES) as u32)?;
            let text = |field: &[u8]| field.iter().copied().take_while(|&byte| byte != 0).collect();
            (self.ssid, self.password) = (text(&bytes[..SSID_BYTES]), text(&bytes[SSID_BYTES..]));
        }
        call.proceed()
    }

    fn connect(&mut self, call: Call) -> Result<()> {
        self.access_point.join(&self.ssid, &self.password, call.bus.now);
        call.finish(OK)
    }

    fn disconnect(&mut self, call: Call) -> Result<()> {
        self.access_point.leave(call.bus.now);
        call.finish(OK)
    }

    fn start_scan(&mut self, call: Call) -> Result<()> {
        let has_started = self.access_point.scan(call.bus.now);
        call.finish(if has_started { OK } else { WRONG_STATE })
    }

    fn count_records(&mut self, call: Call) -> Result<()> {
        let [count] = call.arguments();
        call.bus.store::<2>(count, self.has_unread_record.into())?;
        call.finish(OK)
    }

    /// Fills in a `wifi_ap_record_t`.
    fn take_record(&mut self, call: Call) -> Result<()> {
        if !std::mem::take(&mut self.has_unread_record) {
            return call.finish(FAIL);
        }
        let [record] = call.arguments();
        let fields =
            [(0, &BSSID[..]), (6, &self.access_point.ssid), (39, &[CHANNEL]), (44, &[RSSI]), (48, &[WPA2_PSK])];
        call.bus.write_bytes(record, &structure(92, &fields))?;
        call.finish(OK)
    }

    fn clear_records(&mut self, call: Call) -> Result<()> {
        self.has_unread_record = false;
        call.finish(OK)
    }

    fn send(&mut self, call: Call) -> Result<()> {
        let [_interface, start, count] = call.arguments();
        let count = count & 0xFFFF;
        ensure!(count <= LONGEST_FRAME, "a frame of {count} bytes is too long to send");
        let is_taken = self.access_point.send(call.bus.read_bytes(start, count)?, call.bus.now);
        call.finish(if is_taken { OK } else { NOT_JOINED })
    }

    /// Makes one call to the firmware for the next event, and runs again when that returns, until no event is due.
    fn deliver(&mut self, call: Call) -> Result<()> {
        let Some(frame) = call.claim_frame() else { return Ok(()) };
        // Taking an event may lower the interrupt.
        frame.bus.next_event = 0;
        if let Some(bytes) = self.incoming.take() {
            let buffer = frame.result();
            ensure!(buffer != 0, "the heap has no room for a frame");
            frame.bus.write_bytes(buffer, &bytes)?;
            // The last argument is what esp-radio hands back to have the buffer freed.
            return frame.call(self.on_received, &[buffer, bytes.len() as u32, buffer]);
        }
        // `wifi_event_sta_connected_t` and `wifi_event_sta_disconnected_t` start alike.
        let ssid = self.access_point.ssid.clone();
        let network = [(0, &ssid[..]), (32, &[ssid.len() as u8]), (33, &BSSID)];
        match self.access_point.next_event(frame.bus.now)? {
            Some(Event::Joined) => {
                let fields = [&network[..], &[(39, &[CHANNEL]), (40, &[WPA2_PSK]), (44, &[1])]].concat();
                self.post(frame, EVENT_CONNECTED, &structure(48, &fields))
            }
            Some(Event::Disconnected(reason)) => {
                let reason_and_rssi = [reason as u8, RSSI];
                let fields = [&network[..], &[(39, &reason_and_rssi)]].concat();
                self.post(frame, EVENT_DISCONNECTED, &structure(41, &fields))
            }
            Some(Event::ScanDone { is_found }) => {
                self.has_unread_record = is_found;
                self.post(frame, EVENT_SCAN_DONE, &structure(8, &[(4, &[is_found.into()])]))
            }
            // esp-radio has only three frames on their way at a time, so it must be told of each, lost or not.
            Some(Event::Sent { is_heard }) => frame.call(self.on_sent, &[STATION, 0, 0, is_heard.into()]),
            // The buffer comes from the firmware's heap, as the library's would, so a leak shows.
            Some(Event::Received(bytes)) => {
                let count = self.incoming.insert(bytes).len() as u32;
                frame.call(self.malloc, &[count + BUFFER_OVERHEAD])
            }
            None => frame.close(),
        }
    }

    fn post(&self, frame: Frame, event: u32, data: &[u8]) -> Result<()> {
        let place = frame.stack_pointer();
        frame.bus.write_bytes(place, data)?;
        // esp-radio looks at neither the first argument, the event's family, nor the last, a time limit.
        frame.call(self.post_event, &[0, event, place, data.len() as u32, 0])
    }
}

/// A C structure of so many bytes, with each field at its offset and zeros between them.
fn structure(size: usize, fields: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    for &(offset, field) in fields {
        bytes[offset..][..field.len()].copy_from_slice(field);
    }
    bytes
}
