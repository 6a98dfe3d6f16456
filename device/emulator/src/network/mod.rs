//! The network behind the access point: a private namespace with dnsmasq, for DHCP and DNS, and the real game server.

mod proxy;
#[cfg_attr(not(target_os = "linux"), path = "no_tap.rs")]
mod tap;

use std::{
    env,
    fs::{self, File},
    net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpStream},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    rc::Rc,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail, ensure};
pub use proxy::Site;
pub use tap::Tap;
use tempfile::TempDir;

/// The game server's name on this network. Every name under it has the same address.
pub const SERVER_NAME: &str = "games.lan";

/// In the range that is set aside for examples.
const HOST: Ipv4Addr = Ipv4Addr::new(192, 0, 2, 1);
const LEASES: &str = "192.0.2.50,192.0.2.99,1h";
const SERVER_PORT: u16 = 2048;
const DNS_PORT: u16 = 53;
const DEVICE: &str = "air";

const START_LIMIT: Duration = Duration::from_secs(60);

/// A network with no way out. Its servers end, and its database is deleted, when it is dropped.
pub struct Network {
    server: Option<Daemon>,
    proxy: Option<Daemon>,
    _dnsmasq: Daemon,
    tap: Rc<Tap>,
    program: PathBuf,
    folder: TempDir,
}

impl Network {
    /// Starts dnsmasq and `program`, which is `twenty48`. This process must be in a network namespace that is new, so that
    /// a DHCP server can never appear on a real network.
    pub fn start(program: &Path) -> Result<Self> {
        ensure!(cfg!(target_os = "linux"), "the emulator's network needs Linux");
        let is_new = ip("link show up")?.is_empty();
        ensure!(is_new, "the network needs a namespace of its own: run under `unshare --map-root-user --net`");
        let tap = Rc::new(Tap::create(DEVICE)?);
        ip("link set lo up")?;
        ip(&format!("address add {HOST}/24 dev {DEVICE}"))?;
        ip(&format!("link set {DEVICE} up"))?;

        let folder = tempfile::tempdir()?;
        let mut dnsmasq = system_command("dnsmasq");
        dnsmasq.args(["--no-daemon", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--bind-interfaces"]).args(
            [
                format!("--interface={DEVICE}"),
                format!("--dhcp-range={LEASES}"),
                format!("--dhcp-leasefile={}", folder.path().join("leases").display()),
                format!("--address=/{SERVER_NAME}/{HOST}"),
            ],
        );
        let dnsmasq = Daemon::start(dnsmasq, DNS_PORT, &folder.path().join("dnsmasq.log"))
            .context("cannot start dnsmasq, which is in Debian's dnsmasq-base")?;

        let mut network =
            Self { server: None, proxy: None, _dnsmasq: dnsmasq, tap, program: program.to_owned(), folder };
        network.start_server()?;
        Ok(network)
    }

    pub(crate) fn tap(&self) -> Rc<Tap> {
        Rc::clone(&self.tap)
    }

    pub fn server_address(&self) -> SocketAddr {
        SocketAddrV4::new(HOST, SERVER_PORT).into()
    }

    /// Ends the game server with no warning.
    pub fn kill_server(&mut self) {
        self.server = None;
    }

    /// Starts the game server afresh, on the database that it had.
    pub fn start_server(&mut self) -> Result<()> {
        self.kill_server();
        let mut command = Command::new(&self.program);
        command.args(["serve", "--listen", &self.server_address().to_string(), "--database"]);
        command.arg(self.folder.path().join("games.db"));
        let server = Daemon::start(command, SERVER_PORT, &self.folder.path().join("server.log"));
        self.server = Some(server.with_context(|| format!("cannot start the server {:?}", self.program))?);
        Ok(())
    }

    /// Starts nginx, which takes TLS for `sites` and passes their requests to the game server.
    pub fn start_proxy(&mut self, sites: &[Site]) -> Result<()> {
        self.proxy = None;
        let mut nginx = system_command("nginx");
        proxy::configure(&mut nginx, self.folder.path(), self.server_address(), sites)?;
        let nginx = Daemon::start(nginx, proxy::PORT, &self.folder.path().join("nginx.log"));
        self.proxy = Some(nginx.context("cannot start nginx, which is in Debian's nginx")?);
        Ok(())
    }

    /// A line for each request that the proxy has had: the site's name, the method, the path and the status.
    pub fn proxied_requests(&self) -> Result<String> {
        Ok(fs::read_to_string(self.folder.path().join(proxy::REQUEST_LOG))?)
    }
}

/// Returns what it prints.
fn ip(arguments: &str) -> Result<Vec<u8>> {
    let output = system_command("ip").args(arguments.split(' ')).output();
    let output = output.context("cannot run ip, which is in Debian's iproute2")?;
    ensure!(output.status.success(), "`ip {arguments}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// Debian keeps such programs in a folder that is only on root's `PATH`.
fn system_command(name: &str) -> Command {
    let (mut command, mut path) = (Command::new(name), env::var_os("PATH").unwrap_or_default());
    path.push(":/usr/sbin:/sbin");
    command.env("PATH", path);
    command
}

/// A server that is killed when this is dropped.
struct Daemon(Child);

impl Daemon {
    /// Returns once it listens on `port`.
    fn start(mut command: Command, port: u16, log: &Path) -> Result<Self> {
        let file = File::create(log)?;
        let mut daemon = Self(command.stdin(Stdio::null()).stdout(file.try_clone()?).stderr(file).spawn()?);
        let started = Instant::now();
        while TcpStream::connect((HOST, port)).is_err() {
            if daemon.0.try_wait()?.is_some() || started.elapsed() > START_LIMIT {
                bail!("it did not listen on port {port}, and said: {}", fs::read_to_string(log)?.trim());
            }
            thread::sleep(Duration::from_millis(20));
        }
        Ok(daemon)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
