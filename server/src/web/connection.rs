//! Accepting connections. `axum::serve` has no time limit for a request's head, so this calls hyper directly.
//!
//! hyper has a connection only while there is a request on it. In between, it is a bare stream with no buffers.

use std::{
    future::poll_fn,
    io,
    net::SocketAddr,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use axum::{
    Router,
    body::{Bytes, HttpBody},
    extract::ConnectInfo,
    http::{Request, header},
};
use hyper::{
    body::{Frame, Incoming, SizeHint},
    server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::TokioIo;
use tokio::{
    net::{TcpListener, TcpStream},
    time,
};
use tower::ServiceExt;

use super::{app::App, lull::Lull, site_path};

const MAX_HEAD_BYTES: usize = 64 << 10;
const MAX_DISCARDED_BYTES: usize = 16 << 20;

/// Marks a response that is not to be sent: the connection is closed instead.
#[derive(Clone, Copy)]
pub(super) struct HangUp;

/// The server's end of a request's connection. No header can change it, and an IPv4 address is never mapped to IPv6.
#[derive(Clone, Copy)]
pub(crate) struct OwnEnd(pub(crate) SocketAddr);

pub(crate) async fn accept(listener: TcpListener, router: Router, app: Arc<App>) {
    let mut failing = false;
    while let Some(accepted) = app.stopping.run_until_cancelled(listener.accept()).await {
        match accepted {
            Ok((stream, peer)) => {
                failing = false;
                app.tasks.spawn(serve(stream, peer, router.clone(), app.clone()));
            }
            // The client gave up while it waited. Windows reports that as a reset.
            Err(error) if matches!(error.kind(), io::ErrorKind::ConnectionAborted | io::ErrorKind::ConnectionReset) => {
            }
            // Most likely file descriptors have run out. New clients wait in the backlog until some are freed.
            Err(_) if app.idle.free_descriptors() => time::sleep(Duration::from_millis(1)).await,
            Err(error) => {
                if !std::mem::replace(&mut failing, true) {
                    tracing::error!(%error, "cannot accept connections; those that are open go on");
                }
                time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

async fn serve(mut stream: TcpStream, peer: SocketAddr, router: Router, app: Arc<App>) {
    let Ok(local) = stream.local_addr() else { return };
    let own_end = OwnEnd(SocketAddr::new(local.ip().to_canonical(), local.port()));
    drop(stream.set_nodelay(true));
    // Otherwise the kernel would queue megabytes for each watcher that has stopped reading.
    #[cfg(target_os = "linux")]
    drop(socket2::SockRef::from(&stream).set_tcp_notsent_lowat(16 << 10));
    // A proxy may open a connection that it turns out not to need yet, and keeps it as long as any other.
    let is_proxy = app.config.trusted_proxies.iter().any(|proxy| proxy.contains(&peer.ip().to_canonical()));
    let mut patience = if is_proxy { app.config.idle_timeout } else { app.config.request_timeout };
    let mut unread = Bytes::new();
    while !unread.is_empty() || request_begins(&stream, patience, &app).await {
        // It is boxed so that an idle connection does not hold the memory for it.
        let Some(kept) = Box::pin(answer(stream, unread, peer, own_end, &router, &app)).await else { return };
        (stream, unread) = kept;
        patience = app.config.idle_timeout;
    }
}

/// Waits for the first byte of a request. False if the connection is to be closed instead.
async fn request_begins(stream: &TcpStream, patience: Duration, app: &App) -> bool {
    let mut first = [0];
    tokio::select! {
        biased;
        peeked = stream.peek(&mut first) => matches!(peeked, Ok(1)),
        () = app.idle.displaced() => false,
        () = time::sleep(patience) => false,
        () = app.stopping.cancelled() => false,
    }
}

/// Answers requests until there is a lull, and then returns the stream with any start of the next one. `None` if the
/// connection has ended or become a socket.
async fn answer(
    stream: TcpStream,
    unread: Bytes,
    peer: SocketAddr,
    own_end: OwnEnd,
    router: &Router,
    app: &App,
) -> Option<(TcpStream, Bytes)> {
    let (timeout, site, lull) = (app.config.request_timeout, &app.config.site, &Lull::default());
    let service = service_fn(move |mut request: Request<Incoming>| {
        lull.note_request();
        request.extensions_mut().insert(ConnectInfo(peer));
        request.extensions_mut().insert(own_end);
        site_path::normalise(&mut request, site.path());
        let is_coming = !request.headers().contains_key(header::EXPECT);
        let reply = router.clone().oneshot(request.map(|body| Drained { body: Some(body), is_coming, timeout }));
        async {
            let Ok(response) = reply.await;
            let hangs_up = response.extensions().get::<HangUp>().is_some();
            if hangs_up { Err(io::Error::from(io::ErrorKind::TimedOut)) } else { Ok(response) }
        }
    });
    let mut builder = http1::Builder::new();
    // Half-closing is how `printf … | nc` ends its request, and it still wants the reply.
    builder.timer(lull.clone()).header_read_timeout(timeout).max_buf_size(MAX_HEAD_BYTES).half_close(true);
    let mut connection = builder.serve_connection(TokioIo::new(lull.stream(stream, unread)), service).with_upgrades();
    let has_ended = poll_fn(|context| match Pin::new(&mut connection).poll(context) {
        Poll::Pending if !lull.has_come() => Poll::Pending,
        poll => Poll::Ready(poll.is_ready()),
    });
    match app.stopping.run_until_cancelled(has_ended).await {
        Some(true) => None,
        Some(false) => connection.into_parts().map(|parts| parts.io.into_inner().into_parts(&parts.read_buf)),
        None => {
            Pin::new(&mut connection).graceful_shutdown();
            drop(connection.await);
            None
        }
    }
}

/// A request's body. Whatever a handler leaves unread is read and discarded, because closing with unread bytes would
/// reset the connection, and a client that is still sending would never see why it was refused.
struct Drained {
    /// `None` once it has ended.
    body: Option<Incoming>,
    /// False while the client waits for `100 Continue`, which reading would send.
    is_coming: bool,
    timeout: Duration,
}

impl HttpBody for Drained {
    type Data = Bytes;
    type Error = hyper::Error;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.is_coming = true;
        let frame = self.body.as_mut().map_or(Poll::Ready(None), |body| Pin::new(body).poll_frame(context));
        if matches!(frame, Poll::Ready(None | Some(Err(_)))) {
            self.body = None;
        }
        frame
    }

    fn size_hint(&self) -> SizeHint {
        self.body.as_ref().map_or(SizeHint::with_exact(0), Incoming::size_hint)
    }
}

impl Drop for Drained {
    fn drop(&mut self) {
        let Some(mut body) = self.body.take().filter(|body| self.is_coming && !body.is_end_stream()) else { return };
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let timeout = self.timeout;
        runtime.spawn(async move {
            let discard = async {
                let mut discarded = 0;
                while discarded < MAX_DISCARDED_BYTES
                    && let Some(Ok(frame)) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await
                {
                    discarded += frame.data_ref().map_or(0, Bytes::len);
                }
            };
            drop(time::timeout(timeout, discard).await);
        });
    }
}
