//! A game's socket: requests and their replies, and the changes that other connections make.

use std::{pin::pin, sync::Arc};

use axum::{extract::ws::close_code, response::Response};
use twenty48_core::Game;
use twenty48_protocol::{Action, Message};
use uuid::Uuid;

use super::{
    link::{self, Closed, Incoming, Link},
    request::{self, Request},
};
use crate::{
    app::App,
    error::{Error, Result},
    games::Outcome,
    http::Upgrade,
    hub::{Version, Watch},
    limits::Address,
    secrets::sha256,
    store::{Caller, Snapshot},
    view,
};

struct Session {
    app: Arc<App>,
    address: Address,
    id: Uuid,
    /// The caller, and the hub's epoch for it as of when its token was last checked.
    login: Option<(Caller, Option<u64>)>,
    watch: Watch,
    /// The newest game that the client has been sent.
    shown: (Version, Game),
}

pub(crate) async fn open(
    app: Arc<App>,
    upgrade: Upgrade,
    address: Address,
    caller: Option<Caller>,
    id: Uuid,
) -> Result<Response> {
    let watch = app.hub.watch(&app.store.game(id).await?);
    // Whatever changes after this second look reaches the watch.
    let first = Arc::new(app.store.game(id).await?);
    app.hub.publish(&first);
    let (login, shown) = (caller.map(|caller| (caller, None)), (Version::of(&first), first.game.state));
    let mut session = Box::new(Session { app: app.clone(), address, id, login, watch, shown });
    link::upgrade(&app, upgrade, address, async move |mut link| {
        let greeting = Box::pin(link.push(Message::Game { game: view::game(&first) }));
        drop(first);
        match greeting.await {
            Ok(()) => session.run(&mut link).await,
            Err(closed) => closed,
        }
    })
}

impl Session {
    /// The work is boxed, so that a socket that waits holds no room for it.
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
            Incoming::News(Some(snapshot)) => return self.show(link, &snapshot).await,
            Incoming::News(None) => return Err(link.close(close_code::NORMAL, "the game was deleted").await),
        };
        let Request { id, needs_token, action } = request::read(text.as_deref());
        drop(text);
        let (reply, seen, is_own) = match self.act(needs_token, action).await {
            Ok((reply, Some(outcome))) => (reply, Some(outcome.after), outcome.changed),
            Ok((reply, None)) => (reply, None, false),
            Err(error) => {
                let seen = error.game().cloned();
                (link.refusal(error), seen, false)
            }
        };
        let Some(seen) = seen else { return link.reply(reply, id).await };

        // Others' changes up to the game in the reply go ahead of it, so the client never sees the game go backwards.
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

    /// Pushes a snapshot, unless the client has seen it: as `moved` if it is one move on, and otherwise as `game`.
    async fn show(&mut self, link: &mut Link, snapshot: &Snapshot) -> Result<(), Closed> {
        if !self.shown.0.is_behind(snapshot) {
            return Ok(());
        }
        let (version, before) = std::mem::replace(&mut self.shown, (Version::of(snapshot), snapshot.game.state));
        let is_next =
            snapshot.game.revision == version.revision() + 1 && snapshot.game.state.turn() == before.turn() + 1;
        let message = match is_next {
            true => Message::Moved(view::moved(before, snapshot)),
            false => Message::Game { game: view::game(snapshot) },
        };
        link.push(message).await
    }

    /// Returns the reply, and what the request did to the game.
    async fn act(&mut self, needs_token: bool, action: Result<Action>) -> Result<(Message, Option<Outcome>)> {
        if needs_token {
            self.check_login().await?;
        }
        let (app, id) = (&*self.app, self.id);
        let caller = || self.login.as_ref().map(|(caller, _)| caller).ok_or(Error::NoToken);
        let as_game = |outcome: Outcome| (Message::Game { game: view::game(&outcome.after) }, outcome);
        let (reply, outcome) = match action? {
            Action::Auth { token } => {
                let caller = Box::pin(app.store.authenticate(sha256(token.trim()))).await?;
                caller.require_full()?;
                self.login = Some((caller, None));
                return Ok((Message::Authenticated, None));
            }
            Action::Move(request) => {
                app.limits.moves.wait(caller()?.key).await;
                let outcome = app.games.play(caller()?, id, request).await?;
                (Message::Moved(view::moved(outcome.before, &outcome.after)), outcome)
            }
            Action::Undo(request) => {
                app.limits.moves.wait(caller()?.key).await;
                as_game(Box::pin(app.games.undo(caller()?, id, request.turn)).await?)
            }
            Action::Resign => as_game(Box::pin(app.games.resign(caller()?, id)).await?),
            Action::Hint(request) => {
                app.limits.searches.take(self.address)?;
                let (hint, outcome) = Box::pin(app.hints.hint(&app.games, caller()?, id, request)).await?;
                (Message::Hint(hint), outcome)
            }
        };
        Ok((reply, Some(outcome)))
    }

    /// Looks the token up again if anything has happened to its player since it last did.
    async fn check_login(&mut self) -> Result<()> {
        let (caller, checked_at) = self.login.as_mut().ok_or(Error::NoToken)?;
        loop {
            let (player, epoch) = (caller.key, self.app.hub.epoch(caller.key));
            if *checked_at == Some(epoch) {
                return caller.require_full();
            }
            *caller = Box::pin(self.app.store.authenticate(caller.token_sha256)).await?;
            *checked_at = (caller.key == player).then_some(epoch);
        }
    }
}
