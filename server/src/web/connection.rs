//! Accepting connections. `axum::serve` has no time limit for a request's head, so this calls hyper directly.

use std::{
    io,
    net::SocketAddr,
    pin::{Pin, pin},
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
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    time,
};
use tower::ServiceExt;

use super::{app::App, site_path};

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
            Err(error) => {
                if !std::mem::replace(&mut failing, true) {
                    tracing::error!(%error, "cannot accept connections; those that are open go on");
                }
                time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

async fn serve(stream: TcpStream, peer: SocketAddr, router: Router, app: Arc<App>) {
    let Ok(local) = stream.local_addr() else { return };
    let own_end = OwnEnd(SocketAddr::new(local.ip().to_canonical(), local.port()));
    drop(stream.set_nodelay(true));
    // Otherwise the kernel would queue megabytes for each watcher that has stopped reading.
    #[cfg(target_os = "linux")]
    drop(socket2::SockRef::from(&stream).set_tcp_notsent_lowat(16 << 10));
    let (timeout, site) = (app.config.request_timeout, &app.config.site);
    let service = service_fn(move |mut request: Request<Incoming>| {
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
    builder.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(MAX_HEAD_BYTES).half_close(true);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service).with_upgrades());
    if app.stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        drop(connection.await);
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
                    && let Some(Ok(frame)) = std::future::poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await
                {
                    discarded += frame.data_ref().map_or(0, Bytes::len);
                }
            };
            drop(time::timeout(timeout, discard).await);
        });
    }
}
