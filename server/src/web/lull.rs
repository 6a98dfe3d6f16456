//! Telling when hyper has answered a connection's requests and only waits for another.
//!
//! hyper does not report that, and it would keep its buffers, as large as they have grown, for as long as it waited.
//! But it polls its timer only while it waits for a head, and its stream knows whether a reply is still going out.

use std::{
    io::{self, IoSlice},
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    task::{Context, Poll},
    time::{Duration, Instant},
};

use axum::body::Bytes;
use hyper::rt::{Sleep, Timer};
use hyper_util::rt::TokioTimer;
use tokio::{
    io::{AsyncRead, AsyncWrite, ReadBuf},
    net::TcpStream,
};

/// It is hyper's timer, and the source of its stream.
#[derive(Clone, Default)]
pub(super) struct Lull(Arc<Signs>);

#[derive(Default)]
struct Signs {
    has_had_request: AtomicBool,
    waits_for_head: AtomicBool,
    waits_to_write: AtomicBool,
}

impl Lull {
    pub(super) fn note_request(&self) {
        self.0.has_had_request.store(true, Relaxed);
        self.0.waits_for_head.store(false, Relaxed);
    }

    /// Call it after each poll of the connection. If it is true, hyper holds nothing but perhaps the start of a head.
    pub(super) fn has_come(&self) -> bool {
        let Signs { has_had_request, waits_for_head, waits_to_write } = &*self.0;
        waits_for_head.swap(false, Relaxed) && has_had_request.load(Relaxed) && !waits_to_write.load(Relaxed)
    }

    /// A stream that gives `unread`, and then what comes on `tcp`.
    pub(super) fn stream(&self, tcp: TcpStream, unread: Bytes) -> Stream {
        Stream { tcp, unread, signs: self.0.clone() }
    }
}

impl Timer for Lull {
    fn sleep(&self, duration: Duration) -> Pin<Box<dyn Sleep>> {
        self.sleep_until(self.now() + duration)
    }

    fn sleep_until(&self, deadline: Instant) -> Pin<Box<dyn Sleep>> {
        Box::pin(HeadTimeout { sleep: TokioTimer::new().sleep_until(deadline), signs: self.0.clone() })
    }
}

struct HeadTimeout {
    sleep: Pin<Box<dyn Sleep>>,
    signs: Arc<Signs>,
}

impl Sleep for HeadTimeout {}

impl Future for HeadTimeout {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let poll = self.sleep.as_mut().poll(context);
        self.signs.waits_for_head.store(poll.is_pending(), Relaxed);
        poll
    }
}

pub(super) struct Stream {
    tcp: TcpStream,
    unread: Bytes,
    signs: Arc<Signs>,
}

impl Stream {
    /// Takes it back from hyper, which had `buffered` these bytes. Returns all that has been received and not used.
    pub(super) fn into_parts(self, buffered: &[u8]) -> (TcpStream, Bytes) {
        // Some clients send a line break after a body, which is not the start of a head.
        let unread = buffered.iter().chain(&self.unread).copied().skip_while(|byte| matches!(byte, b'\r' | b'\n'));
        (self.tcp, unread.collect())
    }

    fn note_write<T>(&self, poll: Poll<T>) -> Poll<T> {
        self.signs.waits_to_write.store(poll.is_pending(), Relaxed);
        poll
    }
}

impl AsyncRead for Stream {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context<'_>, into: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        if self.unread.is_empty() {
            return Pin::new(&mut self.tcp).poll_read(context, into);
        }
        let length = self.unread.len().min(into.remaining());
        into.put_slice(&self.unread.split_to(length));
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Stream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut self.tcp).poll_write(context, bytes);
        self.note_write(poll)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let poll = Pin::new(&mut self.tcp).poll_write_vectored(context, slices);
        self.note_write(poll)
    }

    fn is_write_vectored(&self) -> bool {
        self.tcp.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.tcp).poll_shutdown(context)
    }
}
