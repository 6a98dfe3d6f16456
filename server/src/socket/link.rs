//! What both kinds of socket need: small buffers, pings, time limits and a clean close.

use std::{
    error::Error as _,
    future::poll_fn,
    pin::{Pin, pin},
    sync::Arc,
    task::Poll,
    time::Duration,
};

use axum::{
    body::Bytes,
    extract::ws::{self, CloseFrame, WebSocket, close_code},
    response::Response,
};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::time::{self, Instant, Interval};
use tokio_util::sync::WaitForCancellationFutureOwned;
use twenty48_protocol::{Message, RequestId, SocketMessage};

use super::{gate::Pass, json};
use crate::{
    app::App,
    error::{Error, Result},
    http::{Trace, Upgrade, problem},
    limits::Address,
};

const MESSAGE_LIMIT_BYTES: usize = 4 << 10;
/// Room for a request or two. The default is 128 KiB, which would be nearly all that an idle socket costs.
const READ_BUFFER_BYTES: usize = 128;
/// More than the longest message. It bounds the pongs owed to a client that pings and never reads.
const WRITE_BUFFER_LIMIT_BYTES: usize = 128 << 10;
/// How long a peer gets to read a close frame. Closing on its unread bytes would reset the connection first.
const LINGER: Duration = Duration::from_millis(500);

/// The socket has ended, and there is nothing more to say on it.
pub(super) struct Closed;

pub(super) enum Incoming<T> {
    /// A message from the client. Only a text one can be a request.
    Message(Option<ws::Utf8Bytes>),
    News(T),
}

pub(super) struct Link {
    socket: WebSocket,
    pings: Interval,
    /// How many ping intervals have ended since the client was last heard.
    silences: u8,
    stopping: Pin<Box<WaitForCancellationFutureOwned>>,
    trace: Trace,
    _pass: Pass,
}

/// Answers the upgrade, unless the caps forbid it, and then runs `session`. A shutdown waits for it.
pub(super) fn upgrade<F: Future<Output = Closed> + Send + 'static>(
    app: &Arc<App>,
    Upgrade(upgrade, trace): Upgrade,
    address: Address,
    session: impl FnOnce(Box<Link>) -> F + Send + 'static,
) -> Result<Response> {
    let (pass, tracked) = (app.sockets.admit(address)?, app.tasks.token());
    let (stopping, interval) = (Box::pin(app.stopping.child_token().cancelled_owned()), app.config.ping_interval);
    let upgrade = (upgrade.read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0))
        .max_write_buffer_size(WRITE_BUFFER_LIMIT_BYTES)
        .max_message_size(MESSAGE_LIMIT_BYTES)
        .max_frame_size(MESSAGE_LIMIT_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let mut pings = time::interval_at(Instant::now() + interval, interval);
        pings.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
        let link = Box::new(Link { socket, pings, silences: 0, stopping, trace, _pass: pass });
        // A task of its own holds only the session, and not all that the upgrade needed.
        tokio::spawn(session(link).map(|Closed| drop(tracked)));
    }))
}

impl Link {
    /// Waits for a message or for `news`, whichever comes first, and keeps the socket alive meanwhile.
    ///
    /// An idle socket holds this future, so what is rare is boxed, and `news` stays where its caller pinned it.
    pub(super) async fn next<T>(&mut self, mut news: Pin<&mut impl Future<Output = T>>) -> Result<Incoming<T>, Closed> {
        loop {
            let chore: BoxFuture<'_, Result<(), Closed>> = tokio::select! {
                news = &mut news => return Ok(Incoming::News(news)),
                () = &mut self.stopping => self.close(close_code::AWAY, "the server is stopping").map(Err).boxed(),
                message = self.socket.recv() => {
                    self.silences = 0;
                    match message.ok_or(Closed)? {
                        Ok(ws::Message::Text(text)) => return Ok(Incoming::Message(Some(text))),
                        Ok(ws::Message::Binary(_)) => return Ok(Incoming::Message(None)),
                        // The next read sends the pong or the close that answers these.
                        Ok(ws::Message::Ping(_) | ws::Message::Pong(_) | ws::Message::Close(_)) => continue,
                        Err(error) => {
                            let (code, reason) = complaint(&error).ok_or(Closed)?;
                            self.close(code, reason).map(Err).boxed()
                        }
                    }
                }
                _ = self.pings.tick() => {
                    self.silences += 1;
                    match self.silences {
                        1 => continue,
                        2 => self.transmit(ws::Message::Ping(Bytes::new())).boxed(),
                        _ => return Err(Closed),
                    }
                }
            };
            chore.await?;
        }
    }

    /// A failure of the server's own is logged under the id of the socket's upgrade.
    pub(super) fn refusal(&self, error: Error) -> Message {
        Message::Error(self.trace.span().in_scope(|| problem(error)))
    }

    pub(super) fn push(&mut self, message: Message) -> impl Future<Output = Result<(), Closed>> {
        self.send(&SocketMessage { message, id: None })
    }

    pub(super) fn reply(
        &mut self,
        message: Message,
        id: Option<RequestId>,
    ) -> impl Future<Output = Result<(), Closed>> {
        self.send(&SocketMessage { message, id: Some(id) })
    }

    /// Not `async`, so that the future holds only the text.
    fn send<'a>(&'a mut self, message: &SocketMessage) -> impl Future<Output = Result<(), Closed>> + use<'a> {
        self.transmit(ws::Message::Text(json::write(message).try_into().expect("JSON is UTF-8")))
    }

    /// A client that reads nothing for as long as a dead one is given is dropped like one.
    async fn transmit(&mut self, message: ws::Message) -> Result<(), Closed> {
        let patience = self.pings.period() * 2;
        let mut sending = pin!(self.socket.send(message));
        // Nearly every message goes at once, and so needs no timer.
        let sent = match poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await {
            Poll::Ready(sent) => sent,
            Poll::Pending => Box::pin(time::timeout(patience, sending)).await.map_err(|_| Closed)?,
        };
        sent.map_err(|_| Closed)
    }

    pub(super) async fn close(&mut self, code: u16, reason: &'static str) -> Closed {
        let farewell = async {
            self.socket.send(ws::Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await.ok()?;
            while let Some(Ok(message)) = self.socket.recv().await {
                if matches!(message, ws::Message::Close(_)) {
                    return None;
                }
            }
            std::future::pending::<Option<()>>().await
        };
        drop(Box::pin(time::timeout(LINGER, farewell)).await);
        Closed
    }
}

/// The close code and reason for a message that could not be read, if the client can mend it.
fn complaint(error: &axum::Error) -> Option<(u16, &'static str)> {
    match error.source()?.downcast_ref()? {
        tungstenite::Error::Capacity(_) => Some((close_code::SIZE, "a message may be at most 4 KiB")),
        tungstenite::Error::Utf8(_) => Some((close_code::INVALID, "a text message is UTF-8")),
        _ => None,
    }
}
