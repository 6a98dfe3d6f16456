//! The real program as a server, in a process of its own. Tests and the benchmark share it.

#![allow(dead_code, reason = "each of the binaries that share this file uses a part of it")]

use std::{
    fs,
    io::{self, BufRead, BufReader, Read, Write},
    net::TcpStream,
    process::{Child, Command, ExitStatus, Output, Stdio},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

use twenty48_client::Client;
use twenty48_server::Database;

pub fn command(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_twenty48"));
    command.args(arguments).stdin(Stdio::null());
    command
}

/// Runs `twenty48 admin …` on a database, off the async threads.
pub async fn try_admin(database: &Database, arguments: &[&str]) -> Output {
    let mut command = command(&[&["admin", "--database", &database.argument()], arguments].concat());
    tokio::task::spawn_blocking(move || command.output().unwrap()).await.unwrap()
}

/// What an admin command that succeeds prints.
pub async fn admin(database: &Database, arguments: &[&str]) -> String {
    let output = try_admin(database, arguments).await;
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// The one line with which a command fails.
#[track_caller]
pub fn complaint(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(1) && text.lines().count() == 1, "{output:?}");
    text.trim().into()
}

/// A running server, which is killed on drop.
pub struct Program {
    /// It does not retry, so no fault can hide.
    pub client: Client,
    child: Child,
    log: Arc<Mutex<Vec<u8>>>,
}

impl Program {
    /// Starts a server without rate limits.
    pub fn serve(database: &Database) -> Self {
        Self::serve_with(database, &["--no-rate-limits"])
    }

    pub fn serve_with(database: &Database, options: &[&str]) -> Self {
        Self::start(command(
            &[&["serve", "--listen", "127.0.0.1:0", "--database", &database.argument()], options].concat(),
        ))
    }

    /// Returns once the program has printed its address.
    pub fn start(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (log, mut stderr) = (Arc::new(Mutex::new(Vec::new())), child.stderr.take().unwrap());
        let reader = thread::spawn({
            let (log, mut bytes) = (log.clone(), [0; 4096]);
            move || {
                while let Ok(length @ 1..) = stderr.read(&mut bytes) {
                    log.lock().unwrap().extend(&bytes[..length]);
                }
            }
        });
        let mut line = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let Some(start) = line.find("http://") else {
            reader.join().unwrap();
            panic!("{:?}: {}", child.wait(), String::from_utf8_lossy(&log.lock().unwrap()));
        };
        Self { client: Client::new(line[start..].trim()).unwrap().without_retries(), child, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn address(&self) -> &str {
        self.client.server().trim_start_matches("http://")
    }

    pub fn log(&self) -> String {
        String::from_utf8_lossy(&self.log.lock().unwrap()).into()
    }

    /// A new player, and its token.
    pub async fn player(&self, name: &str) -> (Client, String) {
        let token = self.client.create_player(Some(name)).await.unwrap().token;
        (self.client.with_token(&token), token)
    }

    /// The status of `/healthz`.
    pub async fn health(&self) -> u16 {
        let mut stream = TcpStream::connect(self.address()).unwrap();
        let ask = move || {
            stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").unwrap();
            io::read_to_string(stream).unwrap().split(' ').nth(1).unwrap().parse().unwrap()
        };
        tokio::task::spawn_blocking(ask).await.unwrap()
    }

    /// Sends a signal such as `STOP`.
    pub fn signal(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Sends a signal such as `TERM`, and waits for the program to end.
    pub async fn stop(&mut self, signal: &str) -> ExitStatus {
        self.signal(signal);
        self.exit_status().await
    }

    /// Waits for the program to end.
    pub async fn exit_status(&mut self) -> ExitStatus {
        eventually(async || self.child.try_wait().unwrap()).await
    }

    /// Resident memory, on Linux.
    pub fn memory_kib(&self) -> u64 {
        status_kib(self.id(), "VmRSS")
    }
}

/// One of the sizes that Linux reports for a running process.
pub fn status_kib(process: u32, name: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with(name)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse().unwrap()
}

impl Drop for Program {
    fn drop(&mut self) {
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

/// Asks until there is an answer. The time limit only keeps a failure from hanging.
pub async fn eventually<T>(mut ask: impl AsyncFnMut() -> Option<T>) -> T {
    let asking = async {
        loop {
            match ask().await {
                Some(answer) => return answer,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    };
    tokio::time::timeout(Duration::from_secs(60), asking).await.expect("an answer within a minute")
}
