//! Makes requests to the server's API, one connection each, and turns error replies into failures.

use core::{fmt::Write as _, time::Duration};

use embassy_futures::yield_now;
use embedded_io_async::{Read, Write};
use embedded_nal_async::{Dns, TcpConnect};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::{String, string::StringView};
use serde::Deserialize;
use twenty48_core::REPLAY_VERSION;

use super::{json, status::Failure};
use crate::{
    hardware::Clock,
    net::{
        ServerAddress,
        http::{self, Reply},
        tcp::{self, send},
        timing::within,
    },
    save::{Refusal, Saves, Token, Unsent},
};

/// Room for the largest reply: a page of ten players with the longest names, which is about 3.5 KiB.
pub(super) const BUFFER_BYTES: usize = 4608;
/// An upload yields to the main loop after this many moves.
const MOVES_A_WRITE: usize = 512;

const REPLY_LIMIT: Duration = Duration::from_secs(15);
/// The server allows 10 seconds for a request's body, so a longer limit would not help.
const SEND_LIMIT: Duration = Duration::from_secs(15);

/// A request that did not succeed.
pub(super) struct Setback {
    pub(super) failure: Failure,
    /// The `code` of the server's problem, if it gave one that matters here.
    pub(super) code: Option<Code>,
    pub(super) retry_after: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Code {
    Unauthorized,
    Forbidden,
    NotFound,
    NotRanked,
    NameTaken,
    Refusal(Refusal),
}

impl From<Failure> for Setback {
    fn from(failure: Failure) -> Self {
        Self { failure, code: None, retry_after: None }
    }
}

pub(super) struct Call<'a> {
    pub(super) method: &'static str,
    /// The pieces of the path that follows `/api/v1`.
    pub(super) path: [&'a str; 3],
    pub(super) token: Option<&'a Token>,
    pub(super) body: &'a str,
}

impl<'a> Call<'a> {
    pub(super) fn new(method: &'static str, path: &'a str) -> Self {
        Self { method, path: [path, "", ""], token: None, body: "" }
    }
}

pub(super) type GameId = String<36>;

pub(super) struct Api<'a, C, T> {
    pub(super) clock: &'a C,
    pub(super) stack: &'a T,
    pub(super) buffer: &'a mut [u8; BUFFER_BYTES],
    pub(super) server: &'a ServerAddress,
}

impl<C: Clock, T: TcpConnect + Dns> Api<'_, C, T> {
    /// Makes a request. `read` extracts the result from a successful reply, or returns `None` if it makes no sense.
    pub(super) async fn call<'s, B: Deserialize<'s>, R>(
        &'s mut self,
        call: Call<'_>,
        read: impl FnOnce(B) -> Option<R>,
    ) -> Result<R, Setback> {
        let mut connection = tcp::connect(self.clock, self.stack, self.server).await.map_err(Failure::from)?;
        within(self.clock, SEND_LIMIT, self.send_head(&mut connection, &call, 0)).await.ok_or(Failure::TimedOut)?;
        self.receive(&mut connection, read).await
    }

    /// Sends a game straight from flash, and returns the player's rank and the game's id. Only a reply that names the
    /// seed is a success.
    pub(super) async fn upload(
        &mut self,
        token: &Token,
        saves: &Saves<impl MultiwriteNorFlash>,
        game: Unsent,
    ) -> Result<(Option<u32>, Option<GameId>), Setback> {
        let mut connection = tcp::connect(self.clock, self.stack, self.server).await.map_err(Failure::from)?;
        within(self.clock, SEND_LIMIT, self.send_replay(&mut connection, token, saves, game))
            .await
            .ok_or(Failure::TimedOut)??;
        self.receive(&mut connection, |reply: json::Uploaded<'_>| {
            (reply.game.seed.parse() == Ok(game.seed)).then(|| (reply.rank, reply.game.id.and_then(json::word)))
        })
        .await
    }

    /// Sends the headers and `call.body`. The caller sends `more_bytes` of body after that.
    async fn send_head(&self, connection: &mut impl Write, call: &Call<'_>, more_bytes: usize) -> bool {
        let mut text = String::<576>::new();
        write_request(&mut text, self.server, call, more_bytes).expect("the longest request fits");
        send(connection, text.as_bytes()).await
    }

    async fn send_replay(
        &mut self,
        connection: &mut impl Write,
        token: &Token,
        saves: &Saves<impl MultiwriteNorFlash>,
        mut game: Unsent,
    ) -> Result<(), Failure> {
        const END: &[u8] = br#""}"#;
        let mut start = String::<128>::new();
        write!(start, r#"{{"version":{REPLAY_VERSION},"seed":"{}","assisted":{},"moves":""#, game.seed, game.assisted)
            .expect("a replay's start fits");
        let call = Call { token: Some(token), body: &start, ..Call::new("POST", "/replays") };
        let mut is_open = self.send_head(connection, &call, game.turn as usize + END.len()).await;
        while is_open {
            let moves = saves.read_moves(&mut game, &mut self.buffer[..MOVES_A_WRITE]).ok_or(Failure::Broken)?;
            is_open = send(connection, if moves.is_empty() { END } else { moves }).await && !moves.is_empty();
            yield_now().await;
        }
        Ok(())
    }

    async fn receive<'s, B: Deserialize<'s>, R>(
        &'s mut self,
        connection: &mut impl Read,
        read: impl FnOnce(B) -> Option<R>,
    ) -> Result<R, Setback> {
        let reply = within(self.clock, REPLY_LIMIT, http::read_reply(connection, self.buffer));
        let reply = reply.await.ok_or(Failure::TimedOut)?.map_err(Failure::from)?;
        match reply.status {
            200 | 201 => Ok(json::parse(reply.body).and_then(read).ok_or(Failure::NotTheApi(reply.status))?),
            _ => Err(setback(&reply)),
        }
    }
}

fn write_request(
    text: &mut StringView,
    server: &ServerAddress,
    call: &Call<'_>,
    more_bytes: usize,
) -> core::fmt::Result {
    let Call { method, path: [start, middle, end], token, body } = call;
    write!(text, "{method} /api/v1{start}{middle}{end} HTTP/1.1\r\n")?;
    write!(text, "Host: {}:{}\r\nConnection: close\r\n", server.host(), server.port())?;
    if let Some(token) = token {
        write!(text, "Authorization: Bearer {token}\r\n")?;
    }
    if !body.is_empty() {
        write!(text, "Content-Type: application/json\r\nContent-Length: {}\r\n", body.len() + more_bytes)?;
    }
    write!(text, "\r\n{body}")
}

fn setback(reply: &Reply<'_>) -> Setback {
    let problem = json::parse::<json::Problem<'_>>(reply.body);
    let code = problem.as_ref().and_then(|problem| match (reply.status, problem.code) {
        (401, "unauthorized") => Some(Code::Unauthorized),
        (403, "forbidden") => Some(Code::Forbidden),
        (404, "not_found") => Some(Code::NotFound),
        (404, "not_ranked") => Some(Code::NotRanked),
        (409, "name_taken") => Some(Code::NameTaken),
        (409, "seed_taken") => Some(Code::Refusal(Refusal::SeedTaken)),
        (422, "illegal_move") => Some(Code::Refusal(Refusal::IllegalMove)),
        (422, "invalid_request") => Some(Code::Refusal(Refusal::InvalidRequest)),
        _ => None,
    });
    let reason = problem.as_ref().and_then(|problem| problem.reason);
    let failure = match (reply.status, problem) {
        (403, _) if reason == Some("banned") => Failure::Banned,
        (403, _) if reason == Some("name_locked") => Failure::NameLocked,
        (403, _) if reason == Some("invite_needed") => Failure::InviteOnly,
        (422, _) if reason == Some("blocked_word") => Failure::BlockedWord,
        _ if code == Some(Code::Unauthorized) => Failure::Unauthorized,
        (300..400, _) => Failure::Redirected,
        (429, _) => Failure::RateLimited,
        (status @ 500..511, _) => Failure::ServerTrouble(status),
        (_, Some(problem)) => Failure::Refused(json::text(problem.detail)),
        (status, None) => Failure::NotTheApi(status),
    };
    Setback { failure, code, retry_after: reply.retry_after }
}
