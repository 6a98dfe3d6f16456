//! The memory that an export takes, in the server and in the terminal's command, against its length.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    thread,
    time::Duration,
};

use twenty48_server::testing::ScratchDatabase;

use crate::program::{Program, command, status_kib};

/// This many lines fit in no pipe, so a command that has them still to print is still running.
const LAST_LINES: u32 = 2000;

pub async fn memory() {
    compare("games", [4_000, 200_000], async |games| {
        let scratch = ScratchDatabase::new().await;
        let player = scratch.fill(1).await[0].to_string();
        scratch.repeat_game(games - 1).await;
        peaks_kib(&scratch, &["export", "--player", &player], games)
    })
    .await;
    compare("players", [4_000, 100_000], async |players| {
        let scratch = ScratchDatabase::new().await;
        scratch.fill(players).await;
        peaks_kib(&scratch, &["leaderboard", "--csv"], players + 1)
    })
    .await;
}

async fn compare(unit: &str, counts: [u32; 2], measure: impl AsyncFn(u32) -> [u64; 3]) {
    let mut peaks = Vec::new();
    for count in counts {
        let [output, server, client] = measure(count).await;
        println!("{count} {unit}, {output} KiB: at most {server} KiB in the server, {client} KiB in the command");
        peaks.push([server as f64, client as f64]);
    }
    println!("the server: {:.2} times; the command: {:.2} times", peaks[1][0] / peaks[0][0], peaks[1][1] / peaks[0][1]);
}

/// Runs a command against a new server. Returns the size of its output, and the peak memory of the server and of itself.
fn peaks_kib(scratch: &ScratchDatabase, arguments: &[&str], all_lines: u32) -> [u64; 3] {
    let server = Program::serve(&scratch.database());
    let mut client = command(arguments).args(["--server", server.address()]).stdout(Stdio::piped()).spawn().unwrap();
    let (mut lines, mut bytes, mut client_kib) = (0, 0, 0);
    for line in BufReader::new(client.stdout.take().unwrap()).split(b'\n') {
        (lines, bytes) = (lines + 1, bytes + line.unwrap().len() as u64 + 1);
        if lines == 1 {
            // A slow reader, for which a server that read ahead would have to keep everything.
            thread::sleep(Duration::from_secs(5));
        } else if lines == all_lines - LAST_LINES {
            client_kib = status_kib(client.id(), "VmHWM");
        }
    }
    assert!(client.wait().unwrap().success() && lines == all_lines);
    [bytes / 1024, status_kib(server.id(), "VmHWM"), client_kib]
}
