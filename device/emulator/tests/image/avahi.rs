//! Runs Debian's Avahi, an independent peer for mDNS, with a D-Bus and a `/run` of its own, and game servers beside it.

use std::{
    env,
    fs::{self, File},
    net::Ipv4Addr,
    path::PathBuf,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};

use tempfile::TempDir;
use twenty48_emulator::Network;

const SERVICE_TYPE: &str = "_twenty48._tcp";
pub const ANNOUNCED: &str = "announced on the local network";
const PATIENCE: Duration = Duration::from_secs(60);

/// Avahi insists on giving a folder in `/run` to its own user, and a user namespace has only root.
const START_DAEMON: &str = r#"mount -t tmpfs none /run && mount --bind "$1/passwd" /etc/passwd &&
    mount --bind "$1/group" /etc/group && mount -t tmpfs none /etc/avahi &&
    exec avahi-daemon --file="$1/avahi.conf" --no-drop-root --no-chroot --no-rlimits"#;

const BUS: &str = r#"<busconfig><listen>ADDRESS</listen><policy context="default">
    <allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>"#;

/// A program that runs beside a test, and is killed when this is dropped.
pub struct Process {
    child: Child,
    log: PathBuf,
    _folder: TempDir,
}

impl Process {
    /// Returns once it has printed `ready`.
    #[track_caller]
    pub fn start(command: &mut Command, ready: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let file = File::create(&log).unwrap();
        let child = command.stdin(Stdio::null()).stdout(file.try_clone().unwrap()).stderr(file).spawn();
        let child = child.unwrap_or_else(|error| panic!("cannot run {command:?}; .ci/run has the packages: {error}"));
        let mut process = Self { child, log, _folder: folder };
        process.wait_for(ready);
        process
    }

    /// All that it has printed.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap()).into()
    }

    #[track_caller]
    pub fn wait_for(&mut self, words: &str) {
        eventually(|| {
            let (status, log) = (self.child.try_wait().unwrap(), self.log());
            assert!(status.is_none() || log.contains(words), "it ended with {status:?} before {words:?}: {log}");
            if log.contains(words) { Ok(()) } else { Err(format!("no {words:?} in: {log}")) }
        });
    }

    /// Sends SIGTERM, and waits for a clean end.
    #[track_caller]
    pub fn stop(mut self) {
        assert!(Command::new("sh").args(["-c", &format!("kill {}", self.child.id())]).status().unwrap().success());
        assert!(self.child.wait().unwrap().success(), "{}", self.log());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Asks until there is an answer. The time limit only keeps a failure from hanging.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Result<T, String>) -> T {
    let start = Instant::now();
    loop {
        match ask() {
            Ok(answer) => return answer,
            Err(why) => assert!(start.elapsed() < PATIENCE, "{why}"),
        }
        thread::sleep(Duration::from_millis(50));
    }
}

/// Debian keeps some programs in a folder that is only on root's `PATH`.
pub fn system_command(name: &str) -> Command {
    let (mut command, mut path) = (Command::new(name), env::var_os("PATH").unwrap_or_default());
    path.push(":/usr/sbin:/sbin");
    command.env("PATH", path);
    command
}

#[track_caller]
pub fn ip(arguments: &str) {
    assert!(system_command("ip").args(arguments.split(' ')).status().unwrap().success(), "ip {arguments}");
}

/// Starts game servers, and holds their databases.
pub struct Servers(TempDir);

impl Servers {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn command(&self, database: &str, listen: &str) -> Command {
        let mut command = Command::new(env::var_os("TWENTY48_BIN").unwrap());
        command.args(["serve", "--listen", listen, "--database"]).arg(self.0.path().join(database));
        command
    }

    pub fn announced(&self, listen: &str, name: &str) -> Process {
        Process::start(self.command(listen, listen).args(["--site-name", name]), ANNOUNCED)
    }
}

/// A twenty48 server as `avahi-browse` resolves it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Service {
    pub port: u16,
    /// With `avahi-browse`'s escapes, such as `\032` for a space.
    pub instance: String,
    pub host: String,
    pub address: Ipv4Addr,
    /// The strings of the TXT record, each in quotes.
    pub text: String,
}

/// Avahi on one interface, over IPv4. Its host has the machine's name and that interface's addresses.
pub struct Avahi {
    pub daemon: Process,
    _bus: Process,
    bus_address: String,
    _folder: TempDir,
}

impl Avahi {
    /// A `Network` exists only in a namespace of its own, so nothing reaches a real network.
    pub fn start(_: &Network, interface: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let bus_address = format!("unix:path={}", folder.path().join("bus").display());
        for (name, text) in [
            ("bus.conf", &*BUS.replace("ADDRESS", &bus_address)),
            (
                "avahi.conf",
                &format!("[server]\nallow-interfaces={interface}\nuse-ipv6=no\n[wide-area]\nenable-wide-area=no\n"),
            ),
            ("passwd", "root:x:0:0::/:/bin/false\navahi:x:0:0::/:/bin/false\n"),
            ("group", "root:x:0:\navahi:x:0:\n"),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let mut bus = system_command("dbus-daemon");
        bus.args(["--nofork", "--nosyslog", "--print-address", "--config-file"]).arg(folder.path().join("bus.conf"));
        let bus = Process::start(&mut bus, &bus_address);
        let mut daemon = system_command("unshare");
        daemon.args(["--mount", "sh", "-c", START_DAEMON, "sh"]).arg(folder.path());
        let daemon = Process::start(daemon.env("DBUS_SYSTEM_BUS_ADDRESS", &bus_address), "Server startup complete");
        Self { daemon, _bus: bus, bus_address, _folder: folder }
    }

    fn client(&self, name: &str) -> Command {
        let mut command = system_command(name);
        command.env("DBUS_SYSTEM_BUS_ADDRESS", &self.bus_address).env("LC_ALL", "C");
        command
    }

    /// Announces a twenty48 server for as long as the result is kept. `text` has strings such as `name=Den`.
    pub fn publish(&self, instance: &str, port: u16, text: &[&str]) -> Process {
        let mut publish = self.client("avahi-publish");
        Process::start(publish.args(["--service", instance, SERVICE_TYPE, &port.to_string()]).args(text), "Established")
    }

    /// The twenty48 servers that Avahi knows of, by port. It fails if one of them cannot be resolved.
    pub fn browse(&self) -> Result<Vec<Service>, String> {
        let output =
            self.client("avahi-browse").args(["--parsable", "--resolve", "--terminate", SERVICE_TYPE]).output();
        let output = output.expect("avahi-browse is in Debian's avahi-utils");
        if !output.status.success() || !output.stderr.is_empty() {
            return Err(format!("{output:?}"));
        }
        let read = |line: &str| match line.splitn(10, ';').collect::<Vec<_>>()[..] {
            ["=", _, _, instance, _, _, host, address, port, text] => Some(Service {
                port: port.parse().unwrap(),
                instance: instance.into(),
                host: host.into(),
                address: address.parse().unwrap(),
                text: text.into(),
            }),
            _ => None,
        };
        let mut services: Vec<_> = String::from_utf8_lossy(&output.stdout).lines().filter_map(read).collect();
        services.sort();
        Ok(services)
    }

    /// Waits until Avahi knows of servers on exactly these ports, which must be in order.
    #[track_caller]
    pub fn finds(&self, ports: &[u16]) -> Vec<Service> {
        eventually(|| {
            let found = self.browse()?;
            if found.iter().map(|service| &service.port).eq(ports) { Ok(found) } else { Err(format!("{found:?}")) }
        })
    }
}
