//! Downloads all of a player's finished games, one at a time.

use reqwest::{Method, Response};
use tokio::time::timeout;
use twenty48_protocol::{ExportedGame, Uuid};

use crate::{
    Client, Error,
    retry::{Failure, Outlook, Repeat},
};

/// Well above the line of the longest game.
const MAX_LINE_BYTES: usize = 1 << 20;

/// # Exports
impl Client {
    /// Starts to download all of a player's finished games, oldest first. The client's timeout applies to each wait for
    /// the server, and not to the whole download.
    ///
    /// ```no_run
    /// # async fn sum(client: twenty48_client::Client, player: twenty48_client::protocol::Uuid) -> Result<(), twenty48_client::Error> {
    /// let mut export = client.export_games(player).await?;
    /// while let Some(game) = export.next_game().await? {
    ///     println!("{} in {} moves", game.score, game.replay.moves.len());
    /// }
    /// # Ok(())
    /// # }
    /// ```
    pub async fn export_games(&self, player: Uuid) -> Result<Export, Error> {
        let url = self.url(&["players", &player.to_string(), "games", "export"], &[]);
        let open = async || {
            let response = self.request(Method::GET, &url).send().await;
            let response = response.map_err(|error| self.transport_failure(&error))?;
            if response.status().is_success() { Ok(response) } else { Err(self.refusal(response).await) }
        };
        let mut retries = self.retries(Repeat::Safe);
        loop {
            match self.in_time(open()).await {
                Ok(response) => {
                    return Ok(Export { client: self.clone(), response, received: Vec::new(), line: 0..0 });
                }
                Err(failure) => retries.wait(failure).await?,
            }
        }
    }

    async fn in_time<T>(&self, wait: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        timeout(self.timeout, wait).await.unwrap_or_else(|_| Err(self.no_answer("timed out", Outlook::MaybeDone)))
    }
}

/// A download of games that is under way. It holds only a few of them at a time.
#[derive(Debug)]
pub struct Export {
    client: Client,
    response: Response,
    received: Vec<u8>,
    /// Where the last game's line is in `received`, with its line break.
    line: std::ops::Range<usize>,
}

impl Export {
    /// The next game, or `None` once the export is known to be whole. A download that breaks off is an error, and is not
    /// tried again: start another.
    pub async fn next_game(&mut self) -> Result<Option<ExportedGame>, Error> {
        let (client, mut searched) = (&self.client, self.line.end);
        let end = loop {
            if let Some(at) = self.received[searched..].iter().position(|&byte| byte == b'\n') {
                break searched + at + 1;
            }
            self.received.drain(..self.line.end);
            (self.line, searched) = (0..0, self.received.len());
            if searched > MAX_LINE_BYTES {
                return Err(client.unexpected(format_args!("a line of over {} MiB", MAX_LINE_BYTES >> 20)).error);
            }
            let chunk = async { self.response.chunk().await.map_err(|error| client.transport_failure(&error)) };
            match client.in_time(chunk).await.map_err(|failure| failure.error)? {
                Some(chunk) => self.received.extend_from_slice(&chunk),
                None if self.received.is_empty() => return Ok(None),
                None => return Err(client.no_answer("the reply ended in the middle of a game", Outlook::Final).error),
            }
        };
        self.line = self.line.end..end;
        serde_json::from_slice(self.line())
            .map(Some)
            .map_err(|error| self.client.unexpected(format_args!("unreadable game ({error})")).error)
    }

    /// The last game's line as the server sent it, with its line break, and with any keys that this crate does not know.
    pub fn line(&self) -> &[u8] {
        &self.received[self.line.clone()]
    }
}
