//! esp-radio and embassy-net behind the handheld's traits. The handheld sets the time limits and does the retrying.

use core::net::{Ipv4Addr, SocketAddrV4};

use embassy_executor::Spawner;
use embassy_net::{IpAddress, Runner, Stack, StackResources, dns::DnsQueryType, tcp::TcpSocket};
use esp_hal::{peripherals::WIFI, rng::Rng, time::Duration};
use esp_radio::wifi::{
    AuthenticationMethod, AuthenticationMethodConfig, Config, ConnectionError, DisconnectReason, Interface,
    WifiController, WifiError,
    scan::{ScanConfig, ScanTypeConfig},
    sta::{ScanMethod, StationConfig},
};
use static_cell::{ConstStaticCell, StaticCell};
use twenty48_handheld::sync::{Credentials, JoinError, Network, Radio, Tcp, TcpError};

/// In quarters of a dBm. esp-radio's default of 20 barely leaves the room, and above 65 some boards fail to join.
const TRANSMIT_POWER: i8 = 60;
/// For DHCP, DNS and TCP.
const SOCKETS: usize = 3;

pub struct Station {
    controller: WifiController<'static>,
    stack: Stack<'static>,
}

pub struct Connection {
    stack: Stack<'static>,
    socket: TcpSocket<'static>,
}

/// Starts the radio, whether or not there is a network to join. It never saves power, which is esp-radio's default and
/// keeps the touch pins from glitching.
pub fn start(spawner: Spawner, wifi: WIFI<'static>) -> (Station, Connection) {
    static RESOURCES: StaticCell<StackResources<SOCKETS>> = StaticCell::new();
    static RECEIVED: ConstStaticCell<[u8; 2048]> = ConstStaticCell::new([0; _]);
    static TO_SEND: ConstStaticCell<[u8; 4096]> = ConstStaticCell::new([0; _]);

    let controller = WifiController::new(wifi, Default::default()).expect("the heap has room for the radio");
    let seed = u64::from(Rng::new().random()) << 32 | u64::from(Rng::new().random());
    let dhcp = embassy_net::Config::dhcpv4(Default::default());
    let (stack, runner) = embassy_net::new(Interface::station(), dhcp, RESOURCES.init_with(StackResources::new), seed);
    spawner.spawn(run_stack(runner).expect("the task is spawned once"));
    let mut socket = TcpSocket::new(stack, RECEIVED.take(), TO_SEND.take());
    // A request's last few bytes would otherwise wait for the server's delayed ACK.
    socket.set_nagle_enabled(false);
    (Station { controller, stack }, Connection { stack, socket })
}

#[embassy_executor::task]
async fn run_stack(mut runner: Runner<'static, Interface>) -> ! {
    runner.run().await
}

impl Station {
    fn configure(&mut self, credentials: &Credentials) -> Result<(), WifiError> {
        // The method is a lower bound, so routers that mix WPA2 with WPA or WPA3 pass too.
        let authentication = match credentials.password() {
            "" => AuthenticationMethodConfig::Open,
            password => AuthenticationMethodConfig::Wpa2Personal(password.try_into()?),
        };
        let config = StationConfig::default()
            .with_ssid(credentials.ssid().as_str().try_into()?)
            .with_authentication(authentication)
            // The default takes the first access point with the name, which in a mesh may be the farthest.
            .with_scan_method(ScanMethod::AllChannels);
        self.controller.set_config(&Config::Station(config))?;
        // This holds only while the radio is started, and a `set_config` that fails stops it.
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
                ssid: point.ssid.as_str().try_into().unwrap_or_default(),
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

impl Tcp for Connection {
    async fn resolve(&mut self, host: &str) -> Option<Ipv4Addr> {
        let IpAddress::Ipv4(ip) = *self.stack.dns_query(host, DnsQueryType::A).await.ok()?.first()?;
        Some(ip)
    }

    async fn connect(&mut self, address: SocketAddrV4) -> Result<(), TcpError> {
        self.socket.connect(address).await.or(Err(TcpError))
    }

    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, TcpError> {
        self.socket.read(buffer).await.or(Err(TcpError))
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<usize, TcpError> {
        self.socket.write(bytes).await.or(Err(TcpError))
    }

    /// An orderly close would keep the one socket in TIME-WAIT. The flush lets the reset go out.
    async fn close(&mut self) {
        self.socket.abort();
        self.socket.flush().await.ok();
    }
}
