//! A loopback proxy that fails when told to.

use std::{
    collections::VecDeque,
    io,
    net::SocketAddr,
    sync::{Arc, Mutex},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use twenty48_client::Client;

/// What becomes of the next bytes that a client sends.
#[derive(Clone, Debug)]
pub enum Fault {
    /// The connection is cut before the server sees them.
    LoseRequest,
    /// The server carries them out, and the connection is cut.
    LoseReply,
    /// The server carries them out, and the connection stays open and silent.
    Stall,
    /// The proxy answers with this status, these header lines and this body.
    Answer(u16, &'static str, &'static str),
}

pub struct Proxy {
    address: SocketAddr,
    plan: Arc<Mutex<Plan>>,
}

struct Plan {
    server: SocketAddr,
    faults: VecDeque<Fault>,
}

impl Proxy {
    pub async fn start(server: SocketAddr) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let plan = Arc::new(Mutex::new(Plan { server, faults: VecDeque::new() }));
        let proxy = Self { address: listener.local_addr().unwrap(), plan: plan.clone() };
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, plan.clone()));
            }
        });
        proxy
    }

    /// A client that retries, as it does by default.
    pub fn client(&self, token: &str) -> Client {
        Client::new(&self.address.to_string()).unwrap().with_token(token)
    }

    pub fn fail(&self, fault: Fault) {
        self.plan.lock().unwrap().faults.push_back(fault);
    }

    pub fn faults_left(&self) -> usize {
        self.plan.lock().unwrap().faults.len()
    }

    pub fn point_at(&self, server: SocketAddr) {
        self.plan.lock().unwrap().server = server;
    }
}

async fn relay(mut client: TcpStream, plan: Arc<Mutex<Plan>>) -> io::Result<()> {
    let address = plan.lock().unwrap().server;
    let mut server = TcpStream::connect(address).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (mut up, mut down, mut fault) = (vec![0; 8192], vec![0; 8192], None);
    loop {
        tokio::select! {
            read = client.read(&mut up) => {
                let bytes @ 1.. = read? else { return Ok(()) };
                fault = fault.or_else(|| plan.lock().unwrap().faults.pop_front());
                match fault {
                    Some(Fault::LoseRequest) => return Ok(()),
                    Some(Fault::Answer(status, headers, body)) => {
                        let framing = format!("connection: close\r\ncontent-length: {}", body.len());
                        let reply = format!("HTTP/1.1 {status} Fault\r\n{headers}{framing}\r\n\r\n{body}");
                        return client.write_all(reply.as_bytes()).await;
                    }
                    _ => server.write_all(&up[..bytes]).await?,
                }
            }
            read = server.read(&mut down) => match (read?, &fault) {
                (0, _) | (_, Some(Fault::LoseReply)) => return Ok(()),
                (_, Some(_)) => {}
                (bytes, None) => client.write_all(&down[..bytes]).await?,
            },
        }
    }
}
