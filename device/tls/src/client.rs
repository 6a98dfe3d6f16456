//! Carries bytes between the caller, the connection and the engine, which may be in another thread.

use alloc::vec;
use core::cell::{Cell, RefCell};

use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use twenty48_handheld::hardware::{Tls, TlsError, UnixTime};

use crate::engine::{Engine, Order, Reply};

/// The most that one order or reply carries, since its bytes are in the heap.
const CHUNK_BYTES: usize = 1024;

/// The way to an [`Engine`].
#[expect(async_fn_in_trait, reason = "a client stays in its thread")]
pub trait Worker {
    /// Returns what [`Engine::step`] does. If the future is dropped, its reply must not be given to a later call.
    async fn step(&self, order: Order) -> Reply;
}

/// Runs the engine in the caller's own task, which stands still meanwhile.
impl Worker for RefCell<Engine> {
    async fn step(&self, order: Order) -> Reply {
        self.borrow_mut().step(order)
    }
}

/// Opens sessions, one at a time. Opening one breaks the one before.
pub struct Client<W> {
    worker: W,
    /// The number of the session that the engine serves.
    latest: Cell<u32>,
}

impl<W> Client<W> {
    pub const fn new(worker: W) -> Self {
        Self { worker, latest: Cell::new(0) }
    }
}

impl<W: Worker> Tls for Client<W> {
    type Session<'a, T: Read + Write + 'a>
        = Session<'a, W, T>
    where
        W: 'a;

    async fn open<'a, T: Read + Write + 'a>(
        &'a self,
        connection: T,
        host: &str,
        passed: UnixTime,
    ) -> Result<(Session<'a, W, T>, UnixTime), TlsError> {
        self.latest.update(|number| number.wrapping_add(1));
        let mut session =
            Session { client: self, number: self.latest.get(), connection, is_broken: false, has_lost_bytes: false };
        match session.carry_out(Order::Open { host: host.into(), passed }).await? {
            Reply::Opened(passed) => Ok((session, passed)),
            _ => Err(TlsError::Broken),
        }
    }
}

/// A connection to a server whose certificate has been verified.
pub struct Session<'a, W, T> {
    client: &'a Client<W>,
    number: u32,
    connection: T,
    /// Whether a call failed, or was dropped half done.
    is_broken: bool,
    /// Whether the connection has refused bytes. Reading goes on, since the server may have said why.
    has_lost_bytes: bool,
}

impl<W: Worker, T: Read + Write> Session<'_, W, T> {
    /// Sends and receives for the engine until it has finished with `order`.
    async fn carry_out(&mut self, mut order: Order) -> Result<Reply, TlsError> {
        if core::mem::replace(&mut self.is_broken, true) {
            return Err(TlsError::Broken);
        }
        let mut has_sent = false;
        while self.number == self.client.latest.get() {
            order = match self.client.worker.step(order).await {
                Reply::Send(bytes) => {
                    self.has_lost_bytes = self.has_lost_bytes || self.connection.write_all(&bytes).await.is_err();
                    has_sent = true;
                    Order::Sent
                }
                Reply::Receive(most) => {
                    if core::mem::take(&mut has_sent) {
                        self.flush_connection().await;
                    }
                    let mut bytes = vec![0; most.min(CHUNK_BYTES)];
                    let Ok(count @ 1..) = self.connection.read(&mut bytes).await else { break };
                    bytes.truncate(count);
                    Order::Received(bytes)
                }
                Reply::Failed(error) => return Err(error),
                reply => {
                    self.is_broken = false;
                    return Ok(reply);
                }
            };
        }
        Err(TlsError::Broken)
    }

    async fn flush_connection(&mut self) {
        self.has_lost_bytes = self.has_lost_bytes || self.connection.flush().await.is_err();
    }

    fn check_sent(&self) -> Result<(), ErrorKind> {
        if self.is_broken || self.has_lost_bytes { Err(ErrorKind::BrokenPipe) } else { Ok(()) }
    }
}

impl<W, T> ErrorType for Session<'_, W, T> {
    type Error = ErrorKind;
}

impl<W: Worker, T: Read + Write> Read for Session<'_, W, T> {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Ok(Reply::Read(bytes)) = self.carry_out(Order::Read(buffer.len().min(CHUNK_BYTES))).await else {
            return Err(ErrorKind::ConnectionReset);
        };
        buffer[..bytes.len()].copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl<W: Worker, T: Read + Write> Write for Session<'_, W, T> {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let bytes = &bytes[..bytes.len().min(CHUNK_BYTES)];
        self.carry_out(Order::Write(bytes.into())).await.or(Err(ErrorKind::BrokenPipe))?;
        self.check_sent().map(|()| bytes.len())
    }

    async fn flush(&mut self) -> Result<(), ErrorKind> {
        self.carry_out(Order::Flush).await.or(Err(ErrorKind::BrokenPipe))?;
        self.flush_connection().await;
        self.check_sent()
    }
}
