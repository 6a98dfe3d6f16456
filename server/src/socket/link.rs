//! What every kind of socket needs: small buffers, pings, time limits and a clean close.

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
    extract::{
        FromRequestParts, WebSocketUpgrade,
        ws::{self, CloseFrame, WebSocket, close_code},
    },
    http::request::Parts,
    response::Response,
};
use futures_util::{FutureExt, future::BoxFuture};
use tokio::time::{self, Instant, Interval};
use tokio_util::sync::WaitForCancellationFutureOwned;
use twenty48_protocol::{Action, Message, RequestId, SocketMessage};

use super::request::Request;
use crate::{
    domain::{
        caller::Address,
        error::{Error, Result},
    },
    live::socket_caps::Slot,
    web::{app::App, observe::Trace, problem::problem},
};

const MESSAGE_LIMIT_BYTES: usize = 4 << 10;
/// This is room for a request or two. The default of 128 KiB would be nearly all the memory of an idle socket.
const READ_BUFFER_BYTES: usize = 128;
/// This is more than the longest message. It bounds the pongs owed to a client that pings and never reads.
const WRITE_BUFFER_LIMIT_BYTES: usize = 128 << 10;
/// This is room for nearly any `moved` message, so that writing one allocates once.
const USUAL_MESSAGE_BYTES: usize = 1024;
/// How long a client gets to read a close frame. Closing at once could reset the connection before it has.
const LINGER: Duration = Duration::from_millis(500);

/// A request to open a WebSocket.
pub(super) struct Upgrade(WebSocketUpgrade, Trace);

impl<S: Send + Sync> FromRequestParts<S> for Upgrade {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let trace = *parts.extensions.get().expect("`observe` adds the id");
        match WebSocketUpgrade::from_request_parts(parts, state).await {
            Ok(upgrade) => Ok(Self(upgrade, trace)),
            Err(cause) => Err(Error::Malformed(format!("this route takes a WebSocket upgrade: {cause}"))),
        }
    }
}

/// The socket has ended, and nothing more can be sent on it.
pub(super) struct Closed;

pub(super) enum Incoming<T> {
    /// A message from the client. Only a text one can be a request.
    Message(Option<ws::Utf8Bytes>),
    /// What the socket watches has changed.
    Update(T),
}

/// One open WebSocket.
pub(super) struct Link {
    socket: WebSocket,
    pings: Interval,
    /// How many ping intervals have ended since the client was last heard.
    silences: u8,
    stopping: Pin<Box<WaitForCancellationFutureOwned>>,
    trace: Trace,
    _slot: Slot,
}

/// Answers the upgrade, unless the caps forbid it, and then runs `session`. A shutdown waits for it.
pub(super) fn upgrade<F: Future<Output = Closed> + Send + 'static>(
    app: &Arc<App>,
    Upgrade(upgrade, trace): Upgrade,
    address: Address,
    session: impl FnOnce(Box<Link>) -> F + Send + 'static,
) -> Result<Response> {
    let (slot, tracked) = (app.services.socket_caps.admit(address)?, app.tasks.token());
    let (stopping, interval) = (Box::pin(app.stopping.child_token().cancelled_owned()), app.config.ping_interval);
    let upgrade = (upgrade.read_buffer_size(READ_BUFFER_BYTES).write_buffer_size(0))
        .max_write_buffer_size(WRITE_BUFFER_LIMIT_BYTES)
        .max_message_size(MESSAGE_LIMIT_BYTES)
        .max_frame_size(MESSAGE_LIMIT_BYTES);
    Ok(upgrade.on_upgrade(async move |socket| {
        let mut pings = time::interval_at(Instant::now() + interval, interval);
        pings.set_missed_tick_behavior(time::MissedTickBehavior::Delay);
        let link = Box::new(Link { socket, pings, silences: 0, stopping, trace, _slot: slot });
        // A new task holds only the session, and frees the memory that the upgrade needed.
        tokio::spawn(session(link).map(|Closed| drop(tracked)));
    }))
}

impl Link {
    /// Waits for a message or for `update`, whichever comes first, and keeps the socket alive meanwhile.
    ///
    /// An idle socket holds this future, so it is kept small: rare steps are boxed, and the caller pins `update`.
    pub(super) async fn next<T>(
        &mut self,
        mut update: Pin<&mut impl Future<Output = T>>,
    ) -> Result<Incoming<T>, Closed> {
        loop {
            let chore: BoxFuture<'_, Result<(), Closed>> = tokio::select! {
                update = &mut update => return Ok(Incoming::Update(update)),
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

    pub(super) fn send_update(&mut self, message: Message) -> impl Future<Output = Result<(), Closed>> {
        self.send(&SocketMessage { message, id: None })
    }

    /// Sends an update that is JSON already.
    pub(super) fn send_json(&mut self, json: String) -> impl Future<Output = Result<(), Closed>> {
        self.transmit(ws::Message::Text(json.into()))
    }

    /// Answers a request on a socket that takes none but `ping`.
    pub(super) fn answer_ping(&mut self, request: Request) -> impl Future<Output = Result<(), Closed>> {
        let reply = match request.action {
            Ok(Action::Ping) => Message::Pong,
            _ => self.refusal(Error::Invalid("this socket only sends, and takes no request but `ping`".into())),
        };
        self.reply(reply, request.id)
    }

    pub(super) fn reply(
        &mut self,
        message: Message,
        id: Option<RequestId>,
    ) -> impl Future<Output = Result<(), Closed>> {
        self.send(&SocketMessage { message, id: Some(id) })
    }

    /// This is not `async`, so that the future holds only the text and not the message.
    fn send<'a>(&'a mut self, message: &SocketMessage) -> impl Future<Output = Result<(), Closed>> + use<'a> {
        let mut json = Vec::with_capacity(USUAL_MESSAGE_BYTES);
        serde_json::to_writer(&mut json, message).expect("a message is plain data");
        self.transmit(ws::Message::Text(json.try_into().expect("JSON is UTF-8")))
    }

    /// A client that reads nothing for two ping intervals is dropped, as a silent one is.
    async fn transmit(&mut self, message: ws::Message) -> Result<(), Closed> {
        let time_limit = self.pings.period() * 2;
        let mut sending = pin!(self.socket.send(message));
        // Nearly every message goes at once, and so needs no timer.
        let sent = match poll_fn(|context| Poll::Ready(sending.as_mut().poll(context))).await {
            Poll::Ready(sent) => sent,
            Poll::Pending => Box::pin(time::timeout(time_limit, sending)).await.map_err(|_| Closed)?,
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

/// The close code and reason for a message that could not be read, if the fault is the client's.
fn complaint(error: &axum::Error) -> Option<(u16, &'static str)> {
    match error.source()?.downcast_ref()? {
        tungstenite::Error::Capacity(_) => Some((close_code::SIZE, "a message may be at most 4 KiB")),
        tungstenite::Error::Utf8(_) => Some((close_code::INVALID, "a text message is UTF-8")),
        _ => None,
    }
}
