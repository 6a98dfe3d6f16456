//! Makes requests to the server's API, one connection each, and turns error replies into failures.

use core::{fmt::Write as _, time::Duration};

use embassy_futures::yield_now;
use embedded_io_async::Write;
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::{String, format, string::StringView};
use serde::Deserialize;
use twenty48_core::REPLAY_VERSION;

use super::{json, proof::Challenge, status::Failure};
use crate::{
    hardware::{Clock, Stack, Tls, UnixTime},
    net::{
        ServerAddress,
        http::{self, Reply},
        tcp::{self, Connection},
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

/// The server's API, for the length of one task.
pub(super) struct Api<'a, C, T, S> {
    pub(super) clock: &'a C,
    pub(super) stack: &'a T,
    pub(super) tls: &'a S,
    pub(super) buffer: &'a mut [u8; BUFFER_BYTES],
    pub(super) server: &'a ServerAddress,
    /// Whether the server must prove that it knows a token, each time before it is sent that token.
    pub(super) must_prove: bool,
    pub(super) next_nonce: &'a mut dyn FnMut() -> [u8; 16],
    pub(super) time_passed: UnixTime,
}

/// Gives the next piece of a request's body, or an empty one after the last. `None` if the rest is lost.
type Rest<'a> = &'a mut dyn FnMut(&mut [u8]) -> Option<&[u8]>;

impl<C: Clock, T: Stack, S: Tls> Api<'_, C, T, S> {
    /// Makes a request. `read` extracts the result from a successful reply, or returns `None` if it makes no sense.
    pub(super) async fn call<'s, B: Deserialize<'s>, R>(
        &'s mut self,
        call: Call<'_>,
        read: impl FnOnce(B) -> Option<R>,
    ) -> Result<R, Setback> {
        understand(self.exchange(call).await?, read)
    }

    /// Makes a request, and returns its reply, whatever the status.
    pub(super) async fn exchange(&mut self, call: Call<'_>) -> Result<Reply<'_>, Setback> {
        self.guard(call.token).await?;
        Ok(self.send(self.server, &call, 0, &mut |_| Some(&[])).await?)
    }

    /// Sends a game straight from flash, and returns the player's rank and the game's id. Only a reply that names the
    /// seed is a success.
    pub(super) async fn upload(
        &mut self,
        token: &Token,
        saves: &Saves<impl MultiwriteNorFlash>,
        mut game: Unsent,
    ) -> Result<(Option<u32>, Option<GameId>), Setback> {
        const END: &[u8] = br#""}"#;
        self.guard(Some(token)).await?;
        let (Unsent { seed, assisted, turn, .. }, mut end) = (game, END);
        let start: String<128> =
            format!(r#"{{"version":{REPLAY_VERSION},"seed":"{seed}","assisted":{assisted},"moves":""#)
                .expect("a replay's start fits");
        let call = Call { token: Some(token), body: &start, ..Call::new("POST", "/replays") };
        let rest: Rest<'_> = &mut |buffer| match saves.read_moves(&mut game, &mut buffer[..MOVES_A_WRITE])? {
            [] => Some(core::mem::take(&mut end)),
            moves => Some(moves),
        };
        let reply = self.send(self.server, &call, turn as usize + END.len(), rest).await?;
        understand(reply, |reply: json::Uploaded<'_>| {
            (reply.game.seed.parse() == Ok(seed)).then(|| (reply.rank, reply.game.id.and_then(json::word)))
        })
    }

    /// Has the server prove that it knows `token`, if it must.
    pub(super) async fn guard(&mut self, token: Option<&Token>) -> Result<(), Setback> {
        match token {
            Some(token) if self.must_prove => self.prove_at(self.server, token).await,
            _ => Ok(()),
        }
    }

    /// Succeeds if the server at `address` proves that it knows the token, which is not sent.
    pub(super) async fn prove_at(&mut self, address: &ServerAddress, token: &Token) -> Result<(), Setback> {
        let challenge = Challenge::new(token, (self.next_nonce)());
        let call = Call { body: &challenge.body(), ..Call::new("POST", "/proofs") };
        let reply = self.send(address, &call, 0, &mut |_| Some(&[])).await?;
        match understand(reply, |proof: json::Proof<'_>| Some(challenge.is_met(address, proof.mac))) {
            Ok(true) => Ok(()),
            // The first release's server has no such route.
            Ok(false) | Err(Setback { code: Some(Code::NotFound), .. }) => Err(Failure::Unproven.into()),
            // No other code may pass for the answer to the request that was to follow, or it could set a game aside.
            Err(setback) => Err(Setback { code: setback.code.filter(|&code| code == Code::Unauthorized), ..setback }),
        }
    }

    /// Sends the headers, `call.body`, and `rest_bytes` from `rest`, and reads the reply.
    async fn send(
        &mut self,
        server: &ServerAddress,
        call: &Call<'_>,
        rest_bytes: usize,
        rest: Rest<'_>,
    ) -> Result<Reply<'_>, Failure> {
        let mut connection = tcp::connect(self.clock, self.stack, self.tls, server, &mut self.time_passed).await?;
        let head_bytes = write_request(self.buffer, server, call, rest_bytes);
        let request = send_request(&mut connection, self.buffer, head_bytes, rest);
        within(self.clock, SEND_LIMIT, request).await.ok_or(Failure::TimedOut)??;
        let reply = within(self.clock, REPLY_LIMIT, http::read_reply(&mut connection, self.buffer)).await;
        Ok(reply.ok_or(Failure::TimedOut)??)
    }
}

/// The request starts with the first `head_bytes` of `buffer`.
async fn send_request(
    connection: &mut Connection<impl Write, impl Write>,
    buffer: &mut [u8],
    head_bytes: usize,
    rest: Rest<'_>,
) -> Result<(), Failure> {
    let mut piece = &buffer[..head_bytes];
    while !piece.is_empty() && connection.send(piece).await {
        yield_now().await;
        piece = rest(buffer).ok_or(Failure::Broken)?;
    }
    connection.end_request().await;
    Ok(())
}

#[expect(clippy::result_large_err, reason = "there is no allocator to box the server's explanation")]
fn understand<'b, B: Deserialize<'b>, R>(reply: Reply<'b>, read: impl FnOnce(B) -> Option<R>) -> Result<R, Setback> {
    match reply.status {
        200 | 201 => Ok(json::parse(reply.body).and_then(read).ok_or(Failure::NotTheApi(reply.status))?),
        _ => Err(setback(&reply)),
    }
}

/// Puts the headers and `call.body` in `buffer`, and returns their length.
fn write_request(buffer: &mut [u8], server: &ServerAddress, call: &Call<'_>, more_bytes: usize) -> usize {
    let mut text = String::<640>::new();
    format_request(&mut text, server, call, more_bytes).expect("the longest request fits");
    buffer[..text.len()].copy_from_slice(text.as_bytes());
    text.len()
}

fn format_request(
    text: &mut StringView,
    server: &ServerAddress,
    call: &Call<'_>,
    more_bytes: usize,
) -> core::fmt::Result {
    let Call { method, path: [start, middle, end], token, body } = call;
    write!(text, "{method} {}/api/v1{start}{middle}{end} HTTP/1.1\r\nHost: {}", server.path(), server.host())?;
    if !server.has_usual_port() {
        write!(text, ":{}", server.port())?;
    }
    write!(text, "\r\nConnection: close\r\n")?;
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
        (404, _) if reason == Some("misplaced_code") => Failure::HandheldCode,
        (422, _) if reason == Some("wrong_scope") => Failure::BrowserCode,
        _ if code == Some(Code::Unauthorized) => Failure::Unauthorized,
        (300..400, _) => Failure::Redirected,
        (429, _) => Failure::RateLimited,
        (status @ 500..511, _) => Failure::ServerTrouble(status),
        (_, Some(problem)) => Failure::Refused(json::text(problem.detail)),
        (status, None) => Failure::NotTheApi(status),
    };
    Setback { failure, code, retry_after: reply.retry_after }
}
