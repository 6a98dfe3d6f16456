//! The memory that an export takes, in the server and in `twenty48 export`, against its length.

use std::{
    io::{BufRead, BufReader},
    process::Stdio,
    thread,
    time::{Duration, Instant},
};

use twenty48_server::testing::ScratchDatabase;

use crate::program::{Program, command, status_kib};

pub async fn memory() {
    let mut peaks = Vec::new();
    for games in [2_000, 500_000] {
        let scratch = ScratchDatabase::new().await;
        let player = scratch.fill(1).await[0].to_string();
        scratch.repeat_game(games - 1).await;
        let (server, start) = (Program::serve(&scratch.database()), Instant::now());
        let mut export = command(&["export", "--server", server.address(), "--player", &player]);
        let mut export = export.stdout(Stdio::piped()).spawn().unwrap();
        let (mut lines, mut bytes, mut client_kib) = (0, 0, 0);
        for line in BufReader::new(export.stdout.take().unwrap()).lines() {
            (lines, bytes) = (lines + 1, bytes + line.unwrap().len() + 1);
            if lines == 1 {
                // A slow reader, for which a server that read ahead would have to keep everything.
                thread::sleep(Duration::from_secs(5));
            } else if lines == games - 1000 {
                // The rest does not fit in the pipe, so the program is still running.
                client_kib = status_kib(export.id(), "VmHWM");
            }
        }
        assert!(export.wait().unwrap().success() && lines == games);
        let (server_kib, seconds) = (status_kib(server.id(), "VmHWM"), start.elapsed().as_secs_f64() - 5.0);
        println!(
            "{games} games, {} KiB, {seconds:.1} s: at most {server_kib} KiB in the server, {client_kib} KiB in the client",
            bytes / 1024
        );
        peaks.push([server_kib, client_kib].map(|kib| kib as f64));
    }
    println!("the server: {:.2} times; the client: {:.2} times", peaks[1][0] / peaks[0][0], peaks[1][1] / peaks[0][1]);
}
