//! The memory of a connection that waits for its next request, which must not depend on what it has carried.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::TcpStream,
};

use twenty48_server::testing::ScratchDatabase;

use crate::program::Program;

const CONNECTIONS: usize = 5000;

pub async fn idle() {
    let padding = "x".repeat(60_000);
    let requests = [
        ("a small request", "GET /healthz HTTP/1.1\r\nHost: bench\r\n\r\n".into()),
        ("a head of 60 kB", format!("GET /healthz HTTP/1.1\r\nHost: bench\r\nPadding: {padding}\r\n\r\n")),
        ("the OpenAPI document", "GET /api/v1/openapi.json HTTP/1.1\r\nHost: bench\r\n\r\n".into()),
    ];
    for (name, request) in requests {
        let scratch = ScratchDatabase::sqlite();
        let server = Program::serve(&scratch.database());
        let open = |count| (0..count).map(|_| used(&server, &request)).collect::<Vec<_>>();
        let (_first, few) = (open(100), server.memory_kib());
        let (_rest, many) = (open(CONNECTIONS), server.memory_kib());
        println!("after {name}: {:.1} KiB a connection", (many as f64 - few as f64) / CONNECTIONS as f64);
    }
}

fn used(server: &Program, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.address()).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    let mut reply = BufReader::new(&stream);
    let head: Vec<_> = reply.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    reply.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
    stream
}
