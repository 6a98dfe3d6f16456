//! A game's socket, which answers requests and sends an update for each change that another connection makes.

use std::{pin::pin, sync::Arc};

use axum::{
    extract::{State, ws::close_code},
    response::Response,
};
use twenty48_core::Game;
use twenty48_protocol::{Action, Message};
use utoipa_axum::routes;
use uuid::Uuid;

use super::{
    link::{self, Closed, Incoming, Link, Upgrade},
    request::{self, Request},
};
use crate::{
    domain::{
        caller::Address,
        error::{Error, Result},
        game::Snapshot,
        view,
    },
    live::hub::{Version, Watch},
    services::{games::Outcome, limit::OverLimit, players::Login},
    web::{
        app::{App, AppState, Routes},
        extract::{Id, MaybeCaller},
        query::NoQuery,
    },
};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(open_game_socket))
}

struct Session {
    app: Arc<App>,
    address: Address,
    id: Uuid,
    login: Option<Login>,
    watch: Watch,
    /// The newest game that the client has been sent.
    shown: (Version, Game),
    /// Whether another connection has undone a move since this one's last strict request. A turn can then come round again,
    /// so `turn` alone would let in a request that was held up on its way.
    is_rewound: bool,
}

/// Watch or play on a WebSocket
///
/// The server sends `{"type": "game", "game": …}`, and then each change as `moved` or `game`. To play, send the
/// `Authorization` header or `{"type": "auth", "token": …}`, and then `move`, `hint`, `undo` or `resign` with the
/// keys of the REST body, or `moves` with `directions` and `turn`. Each request gets one reply, in order, which repeats the request's `id`.
#[utoipa::path(get, path = "/games/{id}/socket", tag = "sockets", security((), ("token" = [])),
    params(("id" = Uuid, Path)), responses((status = 101, description = "The socket is open")))]
async fn open_game_socket(
    State(app): AppState,
    MaybeCaller(caller): MaybeCaller,
    address: Address,
    Id(id): Id,
    _: NoQuery,
    upgrade: Upgrade,
) -> Result<Response> {
    let (first, watch) = app.services.games.watch(id).await?;
    let (login, shown) = (caller.map(Login::from), (Version::of(&first), first.game.state));
    let mut session = Box::new(Session { app: app.clone(), address, id, login, watch, shown, is_rewound: false });
    link::upgrade(&app, upgrade, address, async move |mut link| {
        let greeting = Box::pin(link.send_update(Message::Game { game: view::game(&first) }));
        drop(first);
        match greeting.await {
            Ok(()) => session.run(&mut link).await,
            Err(closed) => closed,
        }
    })
}

impl Session {
    /// The work on each message is boxed, so that an idle socket does not hold the memory for it.
    async fn run(&mut self, link: &mut Link) -> Closed {
        loop {
            let work = {
                let incoming = link.next(pin!(self.watch.next())).await;
                let Ok(incoming) = incoming else { return Closed };
                Box::pin(self.handle(link, incoming))
            };
            if let Err(closed) = work.await {
                return closed;
            }
        }
    }

    async fn handle(&mut self, link: &mut Link, incoming: Incoming<Option<Arc<Snapshot>>>) -> Result<(), Closed> {
        let text = match incoming {
            Incoming::Message(text) => text,
            Incoming::Update(Some(snapshot)) => return self.show(link, &snapshot).await,
            Incoming::Update(None) => return Err(link.close(close_code::NORMAL, "the game was deleted").await),
        };
        let Request { id, needs_token, is_strict, action } = request::read(text.as_deref());
        drop(text);
        let is_rewound = is_strict && std::mem::take(&mut self.is_rewound);
        let (reply, seen, is_own) = match self.act(needs_token, is_rewound, action).await {
            Ok((reply, Some(outcome))) => (reply, Some(outcome.after), outcome.changed),
            Ok((reply, None)) => (reply, None, false),
            Err(error) => {
                let seen = error.game().cloned();
                (link.refusal(error), seen, false)
            }
        };
        let Some(seen) = seen else { return link.reply(reply, id).await };

        // Updates that are older than the game in the reply go before it, so the client never sees the game go backwards.
        let mut update = self.watch.try_next();
        while let Some(earlier) = update.take_if(|update| update.game.revision < seen.game.revision) {
            self.show(link, &earlier).await?;
            update = self.watch.try_next();
        }
        if is_own {
            self.shown = (Version::of(&seen), seen.game.state);
        } else {
            self.show(link, &seen).await?;
        }
        link.reply(reply, id).await?;
        match update {
            Some(update) => self.show(link, &update).await,
            None => Ok(()),
        }
    }

    /// Sends an update, unless the client has seen this game: `moved` if it is one move on, and otherwise `game`.
    async fn show(&mut self, link: &mut Link, snapshot: &Snapshot) -> Result<(), Closed> {
        if !self.shown.0.is_behind(snapshot) {
            return Ok(());
        }
        let (version, before) = std::mem::replace(&mut self.shown, (Version::of(snapshot), snapshot.game.state));
        let changes = snapshot.game.revision - version.revision();
        let moves = i64::from(snapshot.game.state.turn()) - i64::from(before.turn());
        // One change that leaves the turn alone is no undo, but two may be a move and its undo.
        self.is_rewound |= snapshot.game.kind.policy().may_undo && (moves < 0 || changes > moves + 1);
        let is_next = changes == 1 && moves == 1;
        let message = match is_next {
            true => Message::Moved(view::moved(before, snapshot)),
            false => Message::Game { game: view::game(snapshot) },
        };
        link.send_update(message).await
    }

    /// Returns the reply, and what the request did to the game.
    async fn act(
        &mut self,
        needs_token: bool,
        is_rewound: bool,
        action: Result<Action>,
    ) -> Result<(Message, Option<Outcome>)> {
        let (services, id) = (&self.app.services, self.id);
        if needs_token {
            services.players.check(self.login.as_mut().ok_or(Error::NoToken)?).await?;
        }
        let caller = || self.login.as_ref().map(|login| &login.caller).ok_or(Error::NoToken);
        let as_game = |outcome: Outcome| (Message::Game { game: view::game(&outcome.after) }, outcome);
        let (reply, outcome) = match action? {
            Action::Auth { token } => {
                let caller = Box::pin(services.players.authenticate(&token)).await?;
                caller.require_full()?;
                self.login = Some(caller.into());
                return Ok((Message::Authenticated, None));
            }
            Action::Move(request) => {
                let outcome = services.games.play(caller()?, id, request, OverLimit::Wait).await?;
                (Message::Moved(view::moved(outcome.before, &outcome.after)), outcome)
            }
            Action::Moves(request) => {
                let outcome = Box::pin(services.games.play_all(caller()?, id, &request, is_rewound)).await?;
                let steps = view::steps(outcome.before, &request.directions);
                (Message::Played { game: view::game(&outcome.after), steps }, outcome)
            }
            Action::Ping => return Ok((Message::Pong, None)),
            Action::Undo(request) => {
                as_game(Box::pin(services.games.undo(caller()?, id, request.turn, is_rewound, OverLimit::Wait)).await?)
            }
            Action::Resign => as_game(Box::pin(services.games.resign(caller()?, id)).await?),
            Action::Hint(request) => {
                let (hint, outcome) =
                    Box::pin(services.hints.hint(self.address, caller()?, id, request, OverLimit::Wait)).await?;
                (Message::Hint(hint), outcome)
            }
        };
        Ok((reply, Some(outcome)))
    }
}
