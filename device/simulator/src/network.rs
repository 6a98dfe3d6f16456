//! A model of Wi-Fi networks that can be scanned, joined and put out of reach. They lead to this computer's own TCP
//! and UDP.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::VecDeque,
    future::poll_fn,
    io::{self, ErrorKind, Read, Write},
    net::{IpAddr, Ipv4Addr, SocketAddr, SocketAddrV4, TcpStream, ToSocketAddrs, UdpSocket},
    rc::Rc,
    sync::mpsc,
    task::Poll,
    thread,
    time::Duration,
};

use embedded_io_async::ErrorKind as TcpError;
use embedded_nal_async::{AddrType, Dns, TcpConnect};
use twenty48_handheld::hardware::{Clock, Credentials, JoinError, MDNS_GROUP, Network, Radio, Ssid, Stack};

use crate::time::Time;

/// The name of the network that is always there.
pub const SSID: &str = "Home";
/// Its password.
pub const PASSWORD: &str = "twenty48";

const SCAN_TIME: Duration = Duration::from_millis(1500);
const JOIN_TIME: Duration = Duration::from_millis(400);
const DHCP_TIME: Duration = Duration::from_millis(200);
const CONNECT_LIMIT: Duration = Duration::from_secs(30);

/// A handle on the networks around the handheld, which outlive a boot.
#[derive(Clone)]
pub struct Air(Rc<Surroundings>);

struct Surroundings {
    access_points: RefCell<Vec<AccessPoint>>,
    is_in_reach: Cell<bool>,
    /// An address that the handheld dials, and where that leads.
    forward: Cell<Option<(SocketAddrV4, SocketAddrV4)>>,
    allows_any_host: Cell<bool>,
    /// The socket for real mDNS queries, if those are allowed.
    multicast: OnceCell<UdpSocket>,
    /// What each modelled responder answers to any query, and its address.
    announcements: RefCell<Vec<(Vec<u8>, Ipv4Addr)>>,
    is_paced: Cell<bool>,
    /// When DHCP answers, if the radio is on a network.
    online_at: Cell<Option<Duration>>,
}

/// A router. All of them lead to the same real network.
#[derive(Clone)]
pub struct AccessPoint {
    /// Empty if it is hidden.
    pub ssid: Vec<u8>,
    /// Empty if it is open.
    pub password: String,
    /// Its signal, in dBm.
    pub rssi: i8,
    /// What is wrong with it, if anything: `NoAddress` for a dead DHCP server, `NoAnswer` for a join that hangs.
    pub fault: Option<JoinError>,
}

impl Default for Air {
    fn default() -> Self {
        Self::new()
    }
}

impl Air {
    /// One network, [`SSID`], in reach. It leads only to loopback.
    pub fn new() -> Self {
        let home = AccessPoint { ssid: SSID.into(), password: PASSWORD.into(), rssi: -48, fault: None };
        Self(Rc::new(Surroundings {
            access_points: vec![home].into(),
            is_in_reach: true.into(),
            forward: None.into(),
            allows_any_host: false.into(),
            multicast: OnceCell::new(),
            announcements: RefCell::default(),
            is_paced: true.into(),
            online_at: None.into(),
        }))
    }

    /// Lets the handheld reach whatever this computer can.
    pub fn allow_any_host(&self) {
        self.0.allows_any_host.set(true);
    }

    /// Lets the handheld's mDNS queries out on this computer's network.
    pub fn allow_multicast(&self) -> io::Result<()> {
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        socket.set_nonblocking(true)?;
        self.0.multicast.get_or_init(|| socket);
        Ok(())
    }

    /// Replaces the replies that every mDNS query gets, each with the address that it comes from.
    pub fn set_announcements(&self, replies: Vec<(Vec<u8>, Ipv4Addr)>) {
        self.0.announcements.replace(replies);
    }

    /// Has calls to `dialled` go to `real`, so that a server on any port can stand at a fixed address.
    pub fn forward(&self, dialled: SocketAddrV4, real: SocketAddrV4) {
        self.0.forward.set(Some((dialled, real)));
    }

    /// Adds another network.
    pub fn add(&self, access_point: AccessPoint) {
        self.0.access_points.borrow_mut().push(access_point);
    }

    /// Puts every network in or out of reach.
    pub fn set_in_reach(&self, is_in_reach: bool) {
        self.0.is_in_reach.set(is_in_reach);
        self.0.online_at.set(self.0.online_at.get().filter(|_| is_in_reach));
    }

    /// Whether simulated time waits for a real socket, as it does at first. A test of a peer that is known to have
    /// stalled can turn that off, and see the time limit pass at once.
    pub fn set_paced(&self, is_paced: bool) {
        self.0.is_paced.set(is_paced);
    }

    /// The radio of a device that has just booted.
    pub fn radio(&self, time: Time) -> WifiRadio {
        self.0.online_at.set(None);
        WifiRadio { air: self.clone(), time }
    }

    /// Its TCP stack.
    pub fn tcp(&self, time: Time) -> RealTcp {
        RealTcp { air: self.clone(), time, replies: RefCell::default() }
    }

    fn in_reach(&self) -> Vec<AccessPoint> {
        if self.0.is_in_reach.get() { self.0.access_points.borrow().clone() } else { Vec::new() }
    }

    /// Whether the radio is on a network, with an address.
    pub fn is_online(&self, time: &Time) -> bool {
        self.0.online_at.get().is_some_and(|online_at| time.now() >= online_at)
    }
}

/// The model of the radio.
pub struct WifiRadio {
    air: Air,
    time: Time,
}

impl Radio for WifiRadio {
    async fn scan(&mut self, mut found: impl FnMut(Network)) {
        self.time.sleep(SCAN_TIME).await;
        for AccessPoint { ssid, password, rssi, .. } in self.air.in_reach() {
            let ssid = Ssid::new(ssid).expect("an SSID has at most 32 bytes");
            found(Network { ssid, rssi, secured: !password.is_empty() });
        }
    }

    async fn join(&mut self, credentials: &Credentials) -> Result<(), JoinError> {
        self.time.sleep(JOIN_TIME).await;
        let access_point = self.air.in_reach().into_iter().find(|known| known.ssid == credentials.ssid().as_bytes());
        let access_point = access_point.ok_or(JoinError::NotFound)?;
        let online_at = match access_point.fault {
            None if access_point.password != credentials.password() => return Err(JoinError::WrongPassword),
            None => self.time.now() + DHCP_TIME,
            Some(JoinError::NoAddress) => Duration::MAX,
            Some(JoinError::NoAnswer) => std::future::pending().await,
            Some(error) => return Err(error),
        };
        self.air.0.online_at.set(Some(online_at));
        Ok(())
    }

    /// The model loses no frames, so a DHCP server that has not answered by now never will.
    fn restart_dhcp(&mut self) {}

    async fn leave(&mut self) {
        self.air.0.online_at.set(None);
    }

    fn is_online(&self) -> bool {
        self.air.is_online(&self.time)
    }
}

/// The computer's own TCP, for as long as the radio is on a network.
pub struct RealTcp {
    air: Air,
    time: Time,
    /// The modelled responders' replies that have yet to be read.
    replies: RefCell<VecDeque<(Vec<u8>, Ipv4Addr)>>,
}

impl RealTcp {
    /// Repeats `attempt` until it no longer would block.
    async fn wait<T>(&self, mut attempt: impl FnMut() -> io::Result<T>) -> Result<T, TcpError> {
        poll_fn(|_| {
            if !self.air.is_online(&self.time) {
                return Poll::Ready(Err(TcpError::NotConnected));
            }
            match attempt() {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    if self.air.0.is_paced.get() {
                        self.time.wait_for_real();
                    }
                    Poll::Pending
                }
                done => Poll::Ready(done.or(Err(TcpError::ConnectionReset))),
            }
        })
        .await
    }

    /// std can look up and connect only by blocking, so those get a thread.
    async fn in_thread<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> io::Result<T> + Send + 'static,
    ) -> Result<T, TcpError> {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(work()).ok());
        self.wait(|| receiver.try_recv().unwrap_or(Err(ErrorKind::WouldBlock.into()))).await
    }
}

impl Dns for RealTcp {
    type Error = TcpError;

    async fn get_host_by_name(&self, host: &str, _: AddrType) -> Result<IpAddr, TcpError> {
        if !self.air.0.allows_any_host.get() {
            return (host == "localhost").then_some(Ipv4Addr::LOCALHOST.into()).ok_or(TcpError::NotFound);
        }
        let host = host.to_owned();
        let addresses = self.in_thread(move || (host, 0).to_socket_addrs()).await?;
        addresses.map(|address| address.ip()).find(IpAddr::is_ipv4).ok_or(TcpError::NotFound)
    }

    async fn get_host_by_address(&self, _: IpAddr, _: &mut [u8]) -> Result<usize, TcpError> {
        Err(TcpError::Unsupported)
    }
}

impl TcpConnect for RealTcp {
    type Error = TcpError;
    type Connection<'a> = Connection<'a>;

    async fn connect(&self, address: SocketAddr) -> Result<Connection<'_>, TcpError> {
        let forward = self.air.0.forward.get().filter(|&(dialled, _)| address == dialled.into());
        let address = forward.map_or(address, |(_, real)| real.into());
        if !self.air.is_online(&self.time) || !(address.ip().is_loopback() || self.air.0.allows_any_host.get()) {
            return Err(TcpError::ConnectionRefused);
        }
        let connect = move || {
            let stream = TcpStream::connect_timeout(&address, CONNECT_LIMIT)?;
            stream.set_nodelay(true)?;
            stream.set_nonblocking(true).map(|()| stream)
        };
        Ok(Connection { stream: self.in_thread(connect).await?, tcp: self })
    }
}

impl Stack for RealTcp {
    async fn send_query(&self, query: &[u8]) {
        self.replies.replace(self.air.0.announcements.borrow().iter().cloned().collect());
        if let Some(socket) = self.air.0.multicast.get() {
            socket.send_to(query, MDNS_GROUP).ok();
        }
    }

    async fn receive_reply(&self, buffer: &mut [u8]) -> (usize, Ipv4Addr) {
        let modelled = self.replies.borrow_mut().pop_front();
        if let Some((reply, sender)) = modelled {
            buffer[..reply.len()].copy_from_slice(&reply);
            return (reply.len(), sender);
        }
        if let Some(socket) = self.air.0.multicast.get()
            && let Ok((bytes, SocketAddr::V4(sender))) = self.wait(|| socket.recv_from(buffer)).await
        {
            return (bytes, *sender.ip());
        }
        std::future::pending().await
    }
}

/// An open connection, which fails once the radio has left its network.
pub struct Connection<'a> {
    tcp: &'a RealTcp,
    stream: TcpStream,
}

impl embedded_io_async::ErrorType for Connection<'_> {
    type Error = TcpError;
}

impl embedded_io_async::Read for Connection<'_> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, TcpError> {
        self.tcp.wait(|| self.stream.read(buffer)).await
    }
}

impl embedded_io_async::Write for Connection<'_> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, TcpError> {
        self.tcp.wait(|| self.stream.write(bytes)).await
    }

    async fn flush(&mut self) -> Result<(), TcpError> {
        self.tcp.wait(|| self.stream.flush()).await
    }
}
