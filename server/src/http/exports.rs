//! The route that streams a player's finished games as JSON Lines.

use axum::{body::Body, extract::State, http::header, response::IntoResponse};
use futures_util::{StreamExt, stream};
use tokio::sync::mpsc;
use twenty48_protocol::ExportedGame;
use utoipa_axum::routes;

use crate::{
    domain::{
        caller::Address,
        error::{Error, Result},
    },
    services::exports::Export,
    web::{
        app::{AppState, Routes},
        extract::Id,
        query::NoQuery,
    },
};

/// The end of a line, which is sent only with what follows it. So an export that breaks off between two batches ends in a
/// line that is not JSON, even in a saved file, or behind a proxy that hides the break.
const LINE_END: &[u8] = b"}\n";

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(export_games))
}

/// Export a player's games
///
/// All finished games as JSON Lines, oldest first. Each line is also a replay. If the server cannot finish, it breaks
/// the connection in the middle of a line.
#[utoipa::path(get, path = "/players/{id}/games/export", tag = "players", params(("id" = Uuid, Path)),
    responses((status = 200, description = "One game on each line", body = ExportedGame, content_type = "application/jsonl")))]
async fn export_games(State(app): AppState, address: Address, Id(id): Id, _: NoQuery) -> Result<impl IntoResponse> {
    let mut export = app.services.exports.start(address, id).await?;
    // The first batch is read before the reply begins, while a failure can still be sent as a problem.
    let first = export.next_batch().await?;
    let (pieces, mut body) = mpsc::channel(1);
    // Reads run in a task of their own. If the body drove them, it would leave one open whenever its client fell behind.
    let sending = tokio::spawn(async move {
        send_lines(export, first, pieces).await.inspect_err(|error| tracing::warn!(%error, "an export broke off"))
    });
    // The body ends well only if the task did. Any other end, even a panic, breaks the connection.
    let end = stream::once(async { sending.await.map_err(|lost| Error::Internal(lost.to_string()))? });
    let body = stream::poll_fn(move |context| body.poll_recv(context)).map(Ok).chain(end);
    let headers = [
        (header::CONTENT_TYPE, "application/jsonl".to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"twenty48-{id}.jsonl\"")),
    ];
    Ok((headers, Body::from_stream(body)))
}

/// Sends all but the end of the last line, and returns that. It stops early if the client has gone.
async fn send_lines(
    mut export: Export,
    mut games: Vec<ExportedGame>,
    pieces: mpsc::Sender<Vec<u8>>,
) -> Result<Vec<u8>> {
    let mut lines = Vec::new();
    while !games.is_empty() {
        for game in games {
            serde_json::to_writer(&mut lines, &game).expect("a game is plain data");
            lines.push(b'\n');
        }
        let held_back = lines.split_off(lines.len() - LINE_END.len());
        if pieces.send(lines).await.is_err() {
            return Ok(Vec::new());
        }
        (lines, games) = (held_back, export.next_batch().await?);
    }
    Ok(lines)
}
