//! A leaderboard's socket: its first page, whenever that changes.

use std::{pin::pin, sync::Arc};

use axum::response::Response;
use twenty48_protocol::{BoardName, Message, Period};

use super::{
    link::{self, Closed, Incoming},
    request,
};
use crate::{
    app::App,
    error::{Error, Result},
    feeds::Edition,
    http::Upgrade,
    limits::Address,
    view,
};

pub(crate) async fn open(
    app: Arc<App>,
    upgrade: Upgrade,
    address: Address,
    board: BoardName,
    period: Period,
    limit: u32,
) -> Result<Response> {
    let mut feed = app.feeds.subscribe(board, period);
    let mut shown = Arc::new(app.feeds.read(board, period).await?);
    link::upgrade(&app, upgrade, address, async move |mut link| {
        let message = |edition: &Edition| Message::Leaderboard(view::leaderboard(board, period, &edition.page, limit));
        let mut outcome = link.push(message(&shown)).await;
        while outcome.is_ok() {
            let incoming = link.next(pin!(feed.changed())).await;
            outcome = match incoming {
                Ok(Incoming::News(Ok(()))) => {
                    // A round of the feed that began before this socket's own first read may be older than it.
                    let edition = feed.borrow_and_update().clone().filter(|edition| edition.as_of > shown.as_of);
                    match edition.map(|edition| std::mem::replace(&mut shown, edition)) {
                        Some(old) if !old.page.starts_like(&shown.page, limit) => link.push(message(&shown)).await,
                        _ => Ok(()),
                    }
                }
                Ok(Incoming::Message(text)) => {
                    let refusal = link.refusal(Error::Invalid("this socket only sends, and takes no request".into()));
                    link.reply(refusal, request::read(text.as_deref()).id).await
                }
                Ok(Incoming::News(Err(_))) | Err(Closed) => Err(Closed),
            };
        }
        Closed
    })
}
