//! DHCP, DNS, TCP and mDNS queries, on embassy-net.

use core::{
    cell::RefCell,
    future::poll_fn,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    pin::pin,
    task::{Context, Poll, Waker},
};

use embassy_executor::Spawner;
use embassy_net::{
    Config, ConfigV4, DhcpConfig, IpAddress, Runner, Stack, StackResources,
    dns::{self, DnsSocket},
    tcp::{self, TcpSocket},
    udp::{PacketMetadata, UdpSocket},
};
use embassy_sync::{
    blocking_mutex::raw::NoopRawMutex,
    mutex::{Mutex, MutexGuard},
};
use embassy_time::{Duration, with_timeout};
use embedded_io_async::{ErrorType, Read, Write};
use embedded_nal_async::{AddrType, Dns, TcpConnect};
use esp_hal::rng::Rng;
use esp_radio::wifi::Interface;
use static_cell::{ConstStaticCell, StaticCell};
use twenty48_handheld::hardware::{self, MDNS_GROUP};

/// One each for DHCP, DNS, TCP and mDNS.
const SOCKETS: usize = 4;

/// How long a new connection waits for the reset that ends the last one to be sent.
const RESET_LIMIT: Duration = Duration::from_secs(1);

/// How soon an unanswered DHCP REQUEST is first repeated. The default of 5 seconds is longer than the handheld's first
/// rounds of DHCP. Unlike a DISCOVER, a REQUEST keeps its transaction id, so a late answer still counts.
const DHCP_REQUEST_RETRY: core::time::Duration = core::time::Duration::from_secs(1);

/// Starts the network stack. The radio must be on, since the stack's seed comes from the chip's generator.
pub fn start(spawner: Spawner) -> (Internet, &'static StackRunner) {
    static RESOURCES: StaticCell<StackResources<SOCKETS>> = StaticCell::new();
    static RUNNER: StaticCell<StackRunner> = StaticCell::new();
    static RECEIVED: ConstStaticCell<[u8; 2048]> = ConstStaticCell::new([0; _]);
    static TO_SEND: ConstStaticCell<[u8; 4096]> = ConstStaticCell::new([0; _]);

    let seed = u64::from(Rng::new().random()) << 32 | u64::from(Rng::new().random());
    let resources = RESOURCES.init_with(StackResources::new);
    let (stack, runner) = embassy_net::new(Interface::station(), Config::dhcpv4(dhcp_config()), resources, seed);
    let runner = RUNNER.init(StackRunner { runner: runner.into(), task: None.into() });
    spawner.spawn(run_stack(runner).expect("the task is spawned once"));

    let mut socket = TcpSocket::new(stack, RECEIVED.take(), TO_SEND.take());
    // A request's last few bytes would otherwise wait for the server's delayed ACK.
    socket.set_nagle_enabled(false);
    (Internet { stack, socket: Mutex::new(socket), queries: query_socket(stack) }, runner)
}

fn query_socket(stack: Stack<'static>) -> UdpSocket<'static> {
    // Several servers may answer within one turn of the main loop.
    static REPLIES: ConstStaticCell<([PacketMetadata; 8], [u8; 2048])> =
        ConstStaticCell::new(([PacketMetadata::EMPTY; _], [0; _]));
    static QUERY: ConstStaticCell<([PacketMetadata; 1], [u8; 64])> =
        ConstStaticCell::new(([PacketMetadata::EMPTY; _], [0; _]));

    let ((reply_heads, replies), (query_head, query)) = (REPLIES.take(), QUERY.take());
    let mut socket = UdpSocket::new(stack, reply_heads, replies, query_head, query);
    socket.bind(0).expect("the stack chooses a free port");
    socket
}

fn dhcp_config() -> DhcpConfig {
    let mut config = DhcpConfig::default();
    config.retry_config.initial_request_timeout = DHCP_REQUEST_RETRY.into();
    config
}

/// smoltcp repeats a DISCOVER at one fixed interval, 10 seconds, and each has a new transaction id. A shorter interval
/// would drop every offer of a slow router, so the handheld backs off by calling this.
pub fn restart_dhcp(stack: Stack<'_>, runner: &StackRunner) {
    stack.set_config_v4(ConfigV4::Dhcp(dhcp_config()));
    // A new configuration does not wake the stack's task.
    runner.poll();
}

/// Moves packets between the radio and the sockets. It has a task of its own, but no other task can run during a
/// search, so the main loop then calls [`Self::poll`] itself.
pub struct StackRunner {
    runner: RefCell<Runner<'static, Interface>>,
    /// Every poll uses the task's waker, so that the next packet or timer wakes the task, whoever polled last.
    task: RefCell<Option<Waker>>,
}

impl StackRunner {
    pub fn poll(&self) {
        if let Some(waker) = &*self.task.borrow() {
            // The future that `run` returns has no state of its own, and never ends.
            let _ = pin!(self.runner.borrow_mut().run()).poll(&mut Context::from_waker(waker));
        }
    }
}

#[embassy_executor::task]
async fn run_stack(runner: &'static StackRunner) -> ! {
    poll_fn(|context| {
        runner.task.replace(Some(context.waker().clone()));
        runner.poll();
        Poll::Pending
    })
    .await
}

/// DNS, one TCP socket and one for mDNS. embassy-net's own `TcpClient` can neither disable Nagle's algorithm nor tell the server
/// that a connection has been dropped.
pub struct Internet {
    pub stack: Stack<'static>,
    socket: Mutex<NoopRawMutex, TcpSocket<'static>>,
    queries: UdpSocket<'static>,
}

impl hardware::Stack for Internet {
    async fn send_query(&self, query: &[u8]) {
        self.queries.send_to(query, MDNS_GROUP).await.ok();
    }

    async fn receive_reply(&self, buffer: &mut [u8]) -> (usize, Ipv4Addr) {
        loop {
            // The only error is a datagram that is too long, which is then dropped.
            if let Ok((bytes, from)) = self.queries.recv_from(buffer).await {
                let IpAddress::Ipv4(sender) = from.endpoint.addr;
                return (bytes, sender);
            }
        }
    }
}

impl Dns for Internet {
    type Error = dns::Error;

    async fn get_host_by_name(&self, host: &str, kind: AddrType) -> Result<IpAddr, dns::Error> {
        DnsSocket::new(self.stack).get_host_by_name(host, kind).await
    }

    /// embassy-net has no reverse lookup.
    async fn get_host_by_address(&self, _: IpAddr, _: &mut [u8]) -> Result<usize, dns::Error> {
        Err(dns::Error::Failed)
    }
}

impl TcpConnect for Internet {
    type Error = tcp::Error;
    type Connection<'a> = Connection<'a>;

    async fn connect(&self, remote: SocketAddr) -> Result<Connection<'_>, tcp::Error> {
        let SocketAddr::V4(remote) = remote else { return Err(tcp::Error::ConnectionReset) };
        let mut connection = Connection(self.socket.lock().await);
        with_timeout(RESET_LIMIT, connection.0.flush()).await.ok();
        connection.0.connect(remote).await.or(Err(tcp::Error::ConnectionReset))?;
        Ok(connection)
    }
}

pub struct Connection<'a>(MutexGuard<'a, NoopRawMutex, TcpSocket<'static>>);

impl Drop for Connection<'_> {
    /// Ends the connection with a reset, since an orderly close would keep the only socket in TIME-WAIT.
    fn drop(&mut self) {
        self.0.abort();
    }
}

impl ErrorType for Connection<'_> {
    type Error = tcp::Error;
}

impl Read for Connection<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, tcp::Error> {
        self.0.read(buffer).await
    }
}

impl Write for Connection<'_> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, tcp::Error> {
        self.0.write(bytes).await
    }

    async fn flush(&mut self) -> Result<(), tcp::Error> {
        self.0.flush().await
    }
}
