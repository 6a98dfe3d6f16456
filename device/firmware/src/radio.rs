//! The Wi-Fi station, on esp-radio. The handheld sets the time limits and does the retrying.

use core::hash::{Hash, Hasher};

use embassy_net::Stack;
use esp_hal::{peripherals::WIFI, time::Duration};
use esp_radio::wifi::{
    AuthenticationMethod, AuthenticationMethodConfig, Config, ConnectionError, ControllerConfig, DisconnectReason,
    WifiController, WifiError,
    scan::{ScanConfig, ScanTypeConfig},
    sta::{ScanMethod, StationConfig},
};
use twenty48_handheld::hardware::{Credentials, JoinError, Network, Radio, Ssid};

use crate::network::{self, StackRunner};

/// In quarters of a dBm. esp-radio's default of 20 barely leaves the room, and above 65 some devices fail to join.
const TRANSMIT_POWER: i8 = 60;

/// Starts the radio, whether or not there is a network to join, and keeps it powered.
///
/// The chip's random numbers are truly random only while the radio is powered, and switching it on and off makes the
/// touch pins glitch. esp-radio disables power saving on a network by itself, but not while it is disconnected.
pub fn start(wifi: WIFI<'static>) -> WifiController<'static> {
    let config = ControllerConfig::default().with_sta_disconnected_pm(false);
    WifiController::new(wifi, config).expect("the heap has room for the radio")
}

pub struct Station {
    pub controller: WifiController<'static>,
    pub stack: Stack<'static>,
    pub stack_runner: &'static StackRunner,
}

impl Station {
    fn configure(&mut self, credentials: &Credentials) -> Result<(), WifiError> {
        // The method is a lower bound, so routers that mix WPA2 with WPA or WPA3 pass too.
        let authentication = match credentials.password() {
            "" => AuthenticationMethodConfig::Open,
            password => AuthenticationMethodConfig::Wpa2Personal(password.try_into()?),
        };
        let config = StationConfig::default()
            .with_ssid(credentials.ssid().as_bytes().try_into()?)
            .with_authentication(authentication)
            // The default takes the first access point with the name, which in a mesh may be the farthest.
            .with_scan_method(ScanMethod::AllChannels);
        self.controller.set_config(&Config::Station(config))?;
        // A `set_config` that fails stops the radio, which resets the power, so it is set each time.
        self.controller.set_max_tx_power(TRANSMIT_POWER)
    }
}

impl Radio for Station {
    async fn scan(&mut self, mut found: impl FnMut(Network)) {
        // The default of 20 ms a channel misses slow routers. The list is on the heap, so it needs a limit.
        let patient = ScanTypeConfig::Active { min: Duration::from_millis(50), max: Duration::from_millis(120) };
        let config = ScanConfig::default().with_scan_type(patient).with_max(32);
        self.controller.set_max_tx_power(TRANSMIT_POWER).ok();
        for point in self.controller.scan_async(&config).await.unwrap_or_default() {
            found(Network {
                ssid: bytes_of(&point.ssid),
                rssi: point.signal_strength,
                secured: point.auth_method != Some(AuthenticationMethod::None),
            });
        }
    }

    async fn join(&mut self, credentials: &Credentials) -> Result<(), JoinError> {
        self.configure(credentials).or(Err(JoinError::WrongPassword))?;
        match self.controller.connect_async().await {
            Ok(_) => Ok(()),
            Err(ConnectionError::Failed(info)) => Err(join_error(info.reason)),
            Err(_) => Err(JoinError::NoAnswer),
        }
    }

    fn restart_dhcp(&mut self) {
        network::restart_dhcp(self.stack, self.stack_runner);
    }

    async fn leave(&mut self) {
        // The only error is that there is nothing to leave.
        self.controller.disconnect_async().await.ok();
        // The stack drops its lease when it sees the link down, and must not carry it to the next network.
        self.stack.wait_config_down().await;
    }

    fn is_online(&self) -> bool {
        self.controller.is_connected() && self.stack.is_config_up()
    }
}

/// esp-radio offers a name only as text, cut at the first byte that is not UTF-8. But it hashes all 32 bytes.
fn bytes_of(ssid: &esp_radio::wifi::Ssid) -> Ssid {
    struct Bytes([u8; 32]);

    impl Hasher for Bytes {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.try_into().unwrap_or(self.0);
        }

        fn finish(&self) -> u64 {
            0
        }
    }

    let mut bytes = Bytes([0; _]);
    ssid.hash(&mut bytes);
    Ssid::new(&bytes.0[..ssid.len()]).unwrap_or_default()
}

fn join_error(reason: DisconnectReason) -> JoinError {
    use DisconnectReason as Reason;
    match reason {
        Reason::NoAccessPointFound | Reason::NoAccessPointFoundInRssiThreshold => JoinError::NotFound,
        Reason::NoAccessPointFoundWithCompatibleSecurity | Reason::NoAccessPointFoundInAuthmodeThreshold => {
            JoinError::Security
        }
        Reason::AuthenticationFailed
        | Reason::FourWayHandshakeTimeout
        | Reason::HandshakeTimeout
        | Reason::MicFailure => JoinError::WrongPassword,
        _ => JoinError::NoAnswer,
    }
}
