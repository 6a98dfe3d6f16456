//! `cargo xtask postgres`: runs cargo commands, each with a scratch PostgreSQL server.

use std::{
    env, fs,
    net::TcpListener,
    os::unix::{
        fs::{MetadataExt, PermissionsExt, chown},
        process::CommandExt,
    },
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::Context;

use crate::process::{cargo, run};

/// PostgreSQL will not run as root, so root runs it as `nobody`.
const NOBODY: u32 = 65534;
const ACCESS: &str = "hostnossl all tls_only all reject\nhostssl all tls_only all trust\nhost all postgres all trust\n";

/// The store's tests, the API suite and the program's own tests, and then those of several servers, which crash the database.
const TESTS: [&[&str]; 2] = [
    &["test", "--workspace", "--lib", "--test", "api", "--test", "cli", "--"],
    &["test", "--workspace", "--test", "postgres", "--", "--test-threads=1"],
];

/// Slow tests that use no database or only SQLite, or for which the kind of database cannot matter.
const NOT_REPEATED: [&str; 10] = [
    "ai_bench::",
    "ai_train::",
    "bot_program::",
    "client_retries::",
    "damaged_file::",
    "exec::",
    "faults::",
    "idle_connections::",
    "memory::",
    "newer_server::",
];

pub fn with_server(root: &Path, arguments: &[String]) -> anyhow::Result<()> {
    let given: Vec<_> = arguments.iter().map(String::as_str).collect();
    let skips = NOT_REPEATED.iter().flat_map(|&name| ["--skip", name]);
    let all = vec![TESTS[0].iter().copied().chain(skips).collect(), TESTS[1].to_vec()];
    let commands = if given.is_empty() { all } else { vec![given] };
    commands.into_iter().try_for_each(|arguments| {
        // Each command gets a new server, or recovery from a crash would have to replay every earlier test's writes.
        let server = Scratch::start()?;
        run((cargo(root).args(arguments))
            .env("TWENTY48_TEST_POSTGRES", format!("postgres://postgres@127.0.0.1:{}", server.port))
            .env("TWENTY48_TEST_POSTGRES_CONTROL", server.path("control"))
            .env("TWENTY48_TEST_POSTGRES_CERTIFICATE", server.path("server.crt")))
    })
}

struct Scratch {
    folder: PathBuf,
    port: u16,
}

impl Scratch {
    fn start() -> anyhow::Result<Self> {
        let programs = programs().context("PostgreSQL is not installed: on Debian, `apt-get install postgresql`")?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let scratch = Self { folder: tempfile::tempdir()?.keep(), port };
        let (folder, data) = (scratch.folder.as_path(), scratch.path("data"));
        let is_root = fs::metadata(folder)?.uid() == 0;
        if is_root {
            chown(folder, Some(NOBODY), Some(NOBODY))?;
        }
        let as_owner = |program: &Path, arguments: &str| {
            let mut command = Command::new(program);
            command.current_dir(folder).args(arguments.split(' ')).stdout(Stdio::null());
            run(if is_root { command.uid(NOBODY).gid(NOBODY) } else { &mut command })
        };
        as_owner(
            &programs.join("initdb"),
            "--no-sync --auth=trust --username=postgres --encoding=UTF8 --locale=C data",
        )?;
        as_owner(
            Path::new("openssl"),
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=scratch -keyout server.key \
             -out server.crt -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE",
        )?;
        fs::write(data.join("pg_hba.conf"), ACCESS)?;
        let settings = format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nmax_connections = 400\n\
             ssl = on\nssl_cert_file = '../server.crt'\nssl_key_file = '../server.key'\n"
        );
        fs::write(data.join("postgresql.auto.conf"), settings)?;

        // Tests call this script too. Its `crash` is an immediate stop, after which the server must recover from its log.
        let user =
            if is_root { format!("setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups") } else { String::new() };
        let control = format!(
            "#!/bin/sh\ncd '{}'\n[ \"$1\" = crash ] && set -- stop --mode=immediate\n\
             exec {user} '{}' --silent --wait --pgdata=data --log=log \"$@\"\n",
            folder.display(),
            programs.join("pg_ctl").display()
        );
        fs::write(scratch.path("control"), control)?;
        fs::set_permissions(scratch.path("control"), fs::Permissions::from_mode(0o755))?;
        run(Command::new(scratch.path("control")).arg("start"))?;
        as_owner(&programs.join("createuser"), &format!("-h 127.0.0.1 -p {port} -U postgres --superuser tls_only"))?;
        Ok(scratch)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        drop(Command::new(self.path("control")).arg("crash").status());
        // The tests leave over 100,000 files, which some disks take minutes to free. Nothing has to wait for that.
        drop(Command::new("rm").arg("-rf").arg(&self.folder).stdout(Stdio::null()).stderr(Stdio::null()).spawn());
    }
}

/// The folder of the server's programs: on the `PATH`, or where Debian keeps its newest version.
fn programs() -> Option<PathBuf> {
    let has_all = |folder: &PathBuf| ["initdb", "pg_ctl", "createuser"].iter().all(|name| folder.join(name).is_file());
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let debian = versions.map(|version| version.path().join("bin")).filter(has_all).max();
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).find(has_all).or(debian)
}
