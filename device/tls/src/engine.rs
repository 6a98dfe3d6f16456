//! Runs embedded-tls with no I/O: each order gets one reply, which is a result or a request to send or receive.

use alloc::{boxed::Box, rc::Rc, string::String, vec::Vec};
use core::{
    borrow::BorrowMut,
    cell::{Cell, RefCell},
    convert::Infallible,
    future::poll_fn,
    pin::Pin,
    task::{Context, Poll, Waker},
};

use embassy_futures::select::select;
use embedded_io_async::{ErrorKind, ErrorType, Read, Write};
use embedded_tls::{TlsConfig, TlsConnection, TlsContext, TlsError as Fault, alert::AlertDescription};
use rustls_pki_types::ServerName;
use twenty48_handheld::hardware::{TlsError, UnixTime};

use crate::{
    records::{Records, Suite},
    verifier::{Provider, Verifier},
};

/// What an [`Engine`] is told.
pub enum Order {
    /// Forget the last session, whatever its state, and make a handshake.
    Open {
        host: String,
        passed: UnixTime,
    },
    /// Decrypt at most this many bytes.
    Read(usize),
    Write(Vec<u8>),
    Flush,
    /// Answers [`Reply::Send`].
    Sent,
    /// Answers [`Reply::Receive`].
    Received(Vec<u8>),
}

/// What an [`Engine`] answers.
pub enum Reply {
    /// These bytes must go to the server before the order can go on.
    Send(Vec<u8>),
    /// At least one byte from the server is needed, and at most this many.
    Receive(usize),
    /// The server is verified, and this time has passed.
    Opened(UnixTime),
    /// It is empty once the server has closed the session properly.
    Read(Vec<u8>),
    Written,
    /// The session is over.
    Failed(TlsError),
}

/// The large buffers. The firmware keeps them in a static, so that they take nothing from the radio's heap.
pub struct Buffers {
    /// The longest record that TLS allows.
    received: [u8; 16_640],
    to_send: [u8; 1536],
    /// The server's own certificate, from when it is verified until its key has signed the handshake.
    leaf: [u8; 6144],
}

impl Buffers {
    #[expect(clippy::new_without_default, reason = "a default would be built on the stack")]
    pub const fn new() -> Self {
        Self { received: [0; _], to_send: [0; _], leaf: [0; _] }
    }
}

/// The cryptography and the state of one session at a time.
pub struct Engine {
    mailbox: Rc<Mailbox>,
    work: Pin<Box<dyn Future<Output = ()>>>,
}

impl Engine {
    /// `root` is a certificate in DER to trust beside the built-in ones, or empty. `random` must be fit for keys.
    pub fn new(
        mut buffers: impl BorrowMut<Buffers> + 'static,
        root: impl AsRef<[u8]> + 'static,
        random: fn(&mut [u8]),
    ) -> Self {
        let shared = Rc::new(Mailbox::default());
        let mailbox = Rc::clone(&shared);
        let work = Box::pin(async move {
            loop {
                let Order::Open { host, passed } = mailbox.next_order().await else { continue };
                let session = async {
                    let Err(error) = serve(&mailbox, buffers.borrow_mut(), root.as_ref(), random, &host, passed).await;
                    mailbox.reply.set(Some(Reply::Failed(error)));
                };
                // The first is polled first, so the old session never sees the order that ends it.
                select(mailbox.until_next_open(), session).await;
            }
        });
        Self { mailbox: shared, work }
    }

    /// One step of a handshake can take a second on the handheld.
    pub fn step(&mut self, order: Order) -> Reply {
        self.mailbox.order.replace(Some(order));
        // The work waits for nothing but orders, so it needs no waking.
        let _ = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        self.mailbox.reply.take().unwrap_or(Reply::Failed(TlsError::Broken))
    }
}

/// Makes a handshake, and then reads and writes until something fails.
async fn serve(
    mailbox: &Mailbox,
    Buffers { received, to_send, leaf }: &mut Buffers,
    root: &[u8],
    random: fn(&mut [u8]),
    host: &str,
    passed: UnixTime,
) -> Result<Infallible, TlsError> {
    let host = host.strip_suffix('.').unwrap_or(host);
    let name = ServerName::try_from(host).or(Err(TlsError::WrongName))?;
    let mut config = TlsConfig::new().enable_rsa_signatures();
    // RFC 6066 forbids an address in the server name indication.
    if let ServerName::DnsName(_) = name {
        config = config.with_server_name(host);
    }
    let is_open = Cell::new(false);
    let mut tls = TlsConnection::<_, Suite>::new(Records::new(mailbox, &is_open), received, to_send);
    let mut provider = Provider { verifier: Verifier::new(name, root, passed, leaf), random };
    let handshake = tls.open(TlsContext::new(&config, &mut provider)).await;
    let mut reply = Reply::Opened(provider.verifier.conclude(handshake.map_err(cause))?);
    is_open.set(true);

    loop {
        let outcome = match mailbox.exchange(reply).await {
            Order::Read(most) if most == 0 || !tls.is_opened() => Ok(Reply::Read(Vec::new())),
            Order::Read(most) => match tls.read_buffered().await {
                Err(Fault::ConnectionClosed) => Ok(Reply::Read(Vec::new())),
                other => other.map(|mut bytes| Reply::Read(bytes.pop(most).into())),
            },
            Order::Write(bytes) => tls.write_all(&bytes).await.map(|()| Reply::Written),
            Order::Flush => tls.flush().await.map(|()| Reply::Written),
            Order::Open { .. } | Order::Sent | Order::Received(_) => Err(Fault::InternalError),
        };
        reply = outcome.or(Err(TlsError::Broken))?;
    }
}

/// Why a handshake failed, when the verifier had no complaint.
fn cause(fault: Fault) -> TlsError {
    match fault {
        Fault::HandshakeAborted(_, AlertDescription::UnrecognizedName) => TlsError::WrongName,
        // The certificates do not end within their record, and embedded-tls cannot join records.
        Fault::InvalidCertificate => TlsError::Unsupported,
        Fault::InvalidCertificateEntry => TlsError::Invalid,
        // A record, or the handshake as a whole, was changed on its way.
        Fault::CryptoError | Fault::InvalidSignature => TlsError::Broken,
        _ => TlsError::Protocol,
    }
}

/// Passes orders in to the work, and replies out. To embedded-tls it is the connection.
#[derive(Default)]
struct Mailbox {
    order: RefCell<Option<Order>>,
    reply: Cell<Option<Reply>>,
}

impl Mailbox {
    async fn next_order(&self) -> Order {
        poll_fn(|_| self.order.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    async fn until_next_open(&self) {
        poll_fn(|_| if let Some(Order::Open { .. }) = *self.order.borrow() { Poll::Ready(()) } else { Poll::Pending })
            .await;
    }

    async fn exchange(&self, reply: Reply) -> Order {
        self.reply.set(Some(reply));
        self.next_order().await
    }
}

impl ErrorType for &Mailbox {
    type Error = ErrorKind;
}

impl Read for &Mailbox {
    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, ErrorKind> {
        let Order::Received(bytes) = self.exchange(Reply::Receive(buffer.len())).await else {
            return Err(ErrorKind::Other);
        };
        buffer.get_mut(..bytes.len()).ok_or(ErrorKind::Other)?.copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl Write for &Mailbox {
    async fn write(&mut self, bytes: &[u8]) -> Result<usize, ErrorKind> {
        let Order::Sent = self.exchange(Reply::Send(bytes.into())).await else { return Err(ErrorKind::Other) };
        Ok(bytes.len())
    }

    /// The client flushes the real connection when that is needed.
    async fn flush(&mut self) -> Result<(), ErrorKind> {
        Ok(())
    }
}
