//! A loopback proxy in front of the real server, which spoils the requests that it is told to.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
    time::Duration,
};

#[derive(Clone, Debug)]
pub enum Fault {
    /// The server does its part, and the connection closes with no reply.
    LoseReply,
    /// Likewise, but with all of the reply except its last byte.
    CutReply,
    /// The server does its part, and the connection stays open and silent.
    Stall,
    /// The reply comes a few bytes at a time.
    Pieces,
    /// Likewise, in chunked encoding and after a `100 Continue`.
    Chunked,
    /// The reply has no length, and ends when the connection does.
    UntilClose,
    /// The server never hears of the request, and this is the reply.
    Answer(String),
}

impl Fault {
    pub fn answer(status_and_headers: &str, body: &str) -> Self {
        Self::Answer(format!("HTTP/1.1 {status_and_headers}\r\nContent-Length: {}\r\n\r\n{body}", body.len()))
    }
}

struct Plan {
    upstream: SocketAddr,
    /// Each is used up by the first request whose first line holds its text.
    faults: Vec<(&'static str, Fault)>,
    requests: Vec<String>,
    stalls: usize,
}

pub struct Proxy {
    pub address: SocketAddr,
    pub url: String,
    plan: Arc<Mutex<Plan>>,
}

impl Proxy {
    pub fn to(upstream: SocketAddr) -> Self {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
        let plan = Arc::new(Mutex::new(Plan { upstream, faults: Vec::new(), requests: Vec::new(), stalls: 0 }));
        let address = listener.local_addr().unwrap();
        let proxy = Self { address, url: format!("http://{address}"), plan: Arc::clone(&plan) };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let plan = Arc::clone(&plan);
                thread::spawn(move || serve(client, &plan));
            }
        });
        proxy
    }

    pub fn set_upstream(&self, upstream: SocketAddr) {
        self.plan.lock().unwrap().upstream = upstream;
    }

    pub fn spoil(&self, request_line: &'static str, fault: Fault) {
        self.plan.lock().unwrap().faults.push((request_line, fault));
    }

    pub fn faults_left(&self) -> usize {
        self.plan.lock().unwrap().faults.len()
    }

    pub fn stalls(&self) -> usize {
        self.plan.lock().unwrap().stalls
    }

    /// The whole requests so far that hold this text.
    pub fn requests_with(&self, text: &str) -> Vec<String> {
        self.plan.lock().unwrap().requests.iter().filter(|request| request.contains(text)).cloned().collect()
    }
}

fn serve(mut client: TcpStream, plan: &Mutex<Plan>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let request = read_request(&client)?;
    let (upstream, fault) = {
        let plan = &mut *plan.lock().unwrap();
        let line = request.lines().next().unwrap_or_default();
        let planned = plan.faults.iter().position(|(text, _)| line.contains(text));
        plan.requests.push(request.clone());
        (plan.upstream, planned.map(|index| plan.faults.remove(index).1))
    };
    if let Some(Fault::Answer(reply)) = fault {
        return client.write_all(reply.as_bytes());
    }
    let mut server = TcpStream::connect(upstream)?;
    server.write_all(request.as_bytes())?;
    let mut reply = String::new();
    server.read_to_string(&mut reply)?;
    let (head, body) = reply.split_once("\r\n\r\n").unwrap();
    let status_line = head.lines().next().unwrap();
    match fault {
        None | Some(Fault::Answer(_)) => client.write_all(reply.as_bytes()),
        Some(Fault::LoseReply) => Ok(()),
        Some(Fault::CutReply) => client.write_all(&reply.as_bytes()[..reply.len() - 1]),
        Some(Fault::Stall) => {
            plan.lock().unwrap().stalls += 1;
            client.read(&mut [0]).map(drop)
        }
        Some(Fault::Pieces) => trickle(&mut client, reply.as_bytes()),
        Some(Fault::Chunked) => {
            let head = format!("HTTP/1.1 100 Continue\r\n\r\n{status_line}\r\nTransfer-Encoding: chunked\r\n\r\n");
            let chunk = |bytes: &[u8]| [format!("{:X};x=y\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat();
            let chunks = body.as_bytes().chunks(27).chain([&[][..]]).flat_map(chunk);
            trickle(&mut client, &head.bytes().chain(chunks).collect::<Vec<_>>())
        }
        Some(Fault::UntilClose) => write!(client, "{status_line}\r\n\r\n{body}"),
    }
}

pub fn read_request(client: impl Read) -> io::Result<String> {
    let mut reader = BufReader::new(client);
    let mut request = String::new();
    while !request.ends_with("\r\n\r\n") {
        if reader.read_line(&mut request)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    let length = request.lines().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok(request + str::from_utf8(&body).unwrap())
}

fn trickle(client: &mut TcpStream, bytes: &[u8]) -> io::Result<()> {
    bytes.chunks(7).try_for_each(|piece| {
        thread::sleep(Duration::from_micros(700));
        client.write_all(piece)
    })
}
