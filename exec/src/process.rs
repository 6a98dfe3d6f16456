//! Runs a command in a shell, reads the lines that it prints, and ends it with all the processes that it started.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    process::{Child, ChildStdout, ExitStatus, Stdio},
    sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel},
    thread,
    time::{Duration, Instant},
};

use self::family::Family;

pub(crate) const MAX_LINE_BYTES: usize = 4096;
/// How many lines are read ahead. A program that prints without end is held up after these.
const QUEUED_LINES: usize = 16;
/// How often a wait for the command's end looks at it.
const POLL: Duration = Duration::from_millis(2);

/// What a program's standard output gave. Text is trimmed, and blank lines are left out.
pub(crate) enum Printed {
    Line(String),
    /// Text with no line break, at the end of the output.
    Rest(String),
    TooLong,
    End,
}

/// A running command. Dropping it kills the command and its descendants at once.
pub(crate) struct Process {
    child: Child,
    printed: Receiver<Printed>,
    family: Family,
}

impl Process {
    /// The command shares this program's standard error.
    pub(crate) fn start(command: &str) -> io::Result<Self> {
        let family = Family::new()?;
        let child = family.shell(command).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (lines, printed) = sync_channel(QUEUED_LINES);
        let mut process = Self { child, printed, family };
        let output = process.child.stdout.take().expect("the output is piped");
        // A pipe cannot be read with a time limit on every system, and a channel can.
        thread::Builder::new().name("bot's output".into()).spawn(move || read_lines(output, &lines))?;
        Ok(process)
    }

    /// A program that has ended takes no line. That is no error here, since its output and its status say more.
    pub(crate) fn send(&mut self, line: &str) {
        if let Some(input) = &mut self.child.stdin {
            drop(input.write_all(line.as_bytes()));
        }
    }

    pub(crate) fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// `None` if nothing came in time.
    pub(crate) fn receive(&self, patience: Duration) -> Option<Printed> {
        match self.printed.recv_timeout(patience) {
            Ok(printed) => Some(printed),
            Err(RecvTimeoutError::Disconnected) => Some(Printed::End),
            Err(RecvTimeoutError::Timeout) => None,
        }
    }

    /// `None` if the command is still running after this long.
    pub(crate) fn status(&mut self, patience: Duration) -> Option<ExitStatus> {
        let start = Instant::now();
        loop {
            let status = self.child.try_wait().ok().flatten();
            if status.is_some() || start.elapsed() >= patience {
                return status;
            }
            thread::sleep(POLL);
        }
    }

    /// Closes the command's input, and waits this long for it to end. What it prints meanwhile is thrown away, so that a
    /// full pipe cannot hold it up. Returns whether it ended.
    pub(crate) fn finish(&mut self, patience: Duration) -> bool {
        self.close_input();
        let start = Instant::now();
        while self.status(Duration::ZERO).is_none() {
            if start.elapsed() >= patience {
                return false;
            } else if let Some(Printed::End) = self.receive(POLL) {
                thread::sleep(POLL);
            }
        }
        true
    }

    /// It is safe to call this twice.
    pub(crate) fn kill(&mut self) {
        self.family.kill(&mut self.child);
        // Each fails only if the command has ended already.
        drop(self.child.kill());
        drop(self.child.wait());
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

fn read_lines(output: ChildStdout, lines: &SyncSender<Printed>) {
    let (mut output, mut bytes) = (BufReader::new(output), Vec::new());
    while let Ok(length @ 1..) = output.by_ref().take(MAX_LINE_BYTES as u64 + 1).read_until(b'\n', &mut bytes) {
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').trim().to_owned();
        let printed = match bytes.last() {
            _ if text.is_empty() => None,
            Some(b'\n') => Some(Printed::Line(text)),
            _ if length > MAX_LINE_BYTES => Some(Printed::TooLong),
            _ => Some(Printed::Rest(text)),
        };
        if printed.is_some_and(|printed| lines.send(printed).is_err()) {
            return;
        }
        bytes.clear();
    }
}

#[cfg(unix)]
mod family {
    use std::{
        io,
        os::unix::process::CommandExt,
        process::{Child, Command, Stdio},
    };

    /// Waits for its input to close, and then kills the process group that it leads. A bot that reads from the terminal
    /// gets the whole group a signal to stop, which this shell must ignore too.
    const KEEPER: &str = "trap '' HUP INT TERM TSTP TTIN TTOU; read line; kill -s KILL -- -$$";

    /// A process group, led by a shell that kills it when a pipe from this program closes. The system closes that pipe
    /// however this program ends, even by SIGKILL, so no signal needs a handler.
    pub(super) struct Family {
        keeper: Child,
    }

    impl Family {
        pub(super) fn new() -> io::Result<Self> {
            let mut keeper = Command::new("/bin/sh");
            keeper.args(["-c", KEEPER]).process_group(0);
            Ok(Self { keeper: keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()? })
        }

        pub(super) fn shell(&self, command: &str) -> Command {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", command]).process_group(self.keeper.id().cast_signed());
            shell
        }

        pub(super) fn kill(&mut self, _shell: &mut Child) {
            // Waiting closes the keeper's input first.
            drop(self.keeper.wait());
        }
    }
}

#[cfg(windows)]
mod family {
    use std::{
        io,
        os::windows::process::CommandExt,
        process::{Child, Command},
    };

    /// A shell and its descendants. They share this program's console, so Ctrl-C reaches them all.
    pub(super) struct Family;

    impl Family {
        pub(super) fn new() -> io::Result<Self> {
            Ok(Self)
        }

        pub(super) fn shell(&self, command: &str) -> Command {
            let mut shell = Command::new("cmd");
            // With /S, cmd removes the outer quotes and leaves all others as they are.
            shell.args(["/D", "/S", "/C"]).raw_arg(format!("\"{command}\""));
            shell
        }

        pub(super) fn kill(&mut self, shell: &mut Child) {
            if matches!(shell.try_wait(), Ok(None)) {
                drop(Command::new("taskkill").args(["/F", "/T", "/PID", &shell.id().to_string()]).output());
            }
        }
    }
}
