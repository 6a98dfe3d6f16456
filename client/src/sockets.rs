//! Playing and watching over WebSockets.

use std::time::Duration;

use tokio::time::timeout;
use twenty48_protocol::{
    Action, BoardName, Direction, Engine, Game, Hint, HintRequest, Leaderboard, Message, MoveRequest, Moved, Period,
    RequestId, SocketRequest, UndoRequest, Uuid,
};

use crate::{
    Client, Error, Page,
    connection::Connection,
    retry::{Failure, Repeat, Retries},
    routes::leaderboard_query,
    settle,
};

/// # Sockets
impl Client {
    /// Opens a game's socket. Anyone may watch; playing takes the token of the game's player.
    pub async fn game_socket(&self, game: Uuid) -> Result<GameSocket, Error> {
        let mut connection = Connection::new(self, self.url(&["games", &game.to_string(), "socket"], &[]));
        let game = next(&mut connection, |message| game_in(&message).cloned()).await?;
        Ok(GameSocket { connection, game, requests: 0 })
    }

    /// Follows the first `limit` entries of a leaderboard.
    pub async fn leaderboard_socket(
        &self,
        board: BoardName,
        period: Period,
        limit: u32,
    ) -> Result<LeaderboardSocket, Error> {
        let url = self.url(&["leaderboard", "socket"], &leaderboard_query(board, period, Page::first(limit)));
        let mut connection = Connection::new(self, url);
        let page = next(&mut connection, leaderboard_in).await?;
        Ok(LeaderboardSocket { connection, page })
    }
}

/// One game, played or watched over a socket, which is quicker than a request for each move.
#[derive(Debug)]
pub struct GameSocket {
    connection: Connection,
    game: Game,
    requests: u64,
}

impl GameSocket {
    /// The newest state of the game that the server has sent.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Gives each later try this long, in place of the time that [`Client::with_timeout`] set.
    pub fn set_timeout(&mut self, timeout: Duration) {
        self.connection.client.timeout = timeout;
    }

    /// Pushes the board of [`game`](Self::game), at most once. If the game has moved on since, the problem is
    /// `stale_turn`, and [`game`](Self::game) has caught up.
    pub async fn play(&mut self, direction: Direction) -> Result<Moved, Error> {
        let (before, mut retries) = (self.game.clone(), self.retries());
        match self.ask(Action::Move(MoveRequest::new(direction, Some(before.turn))), &mut retries).await {
            Ok(Message::Moved(moved)) => Ok(moved),
            Ok(_) => Err(self.wrong_reply()),
            Err(error) => settle::moved(error, &retries, &before, direction),
        }
    }

    /// Takes back the last move of a practice game, at most once.
    pub async fn undo(&mut self) -> Result<Game, Error> {
        let (before, mut retries) = (self.game.clone(), self.retries());
        match self.ask(Action::Undo(UndoRequest::new(Some(before.turn))), &mut retries).await {
            Ok(Message::Game { game }) => Ok(game),
            Ok(_) => Err(self.wrong_reply()),
            Err(error) => settle::undone(error, &retries, &before),
        }
    }

    /// Asks for the best move, which makes the game assisted. `None` leaves a choice to the server.
    pub async fn hint(&mut self, engine: Option<Engine>, depth: Option<u8>) -> Result<Hint, Error> {
        match self.ask(Action::Hint(HintRequest::new(engine, depth)), &mut self.retries()).await? {
            Message::Hint(hint) => Ok(hint),
            _ => Err(self.wrong_reply()),
        }
    }

    /// Ends the game. A finished one comes back as it is.
    pub async fn resign(&mut self) -> Result<Game, Error> {
        match self.ask(Action::Resign, &mut self.retries()).await? {
            Message::Game { game } => Ok(game),
            _ => Err(self.wrong_reply()),
        }
    }

    /// Waits until the game differs from [`game`](Self::game). A watcher that falls behind skips turns.
    /// Nothing is lost if this is cancelled, so it suits `select!`.
    pub async fn changed(&mut self) -> Result<&Game, Error> {
        let known = &self.game;
        let differs = |message: Message| game_in(&message).filter(|game| *game != known).cloned();
        self.game = next(&mut self.connection, differs).await?;
        Ok(&self.game)
    }

    /// Closes the socket with a close frame. Dropping it closes it without one.
    pub async fn close(self) {
        self.connection.close().await;
    }

    fn retries(&self) -> Retries {
        self.connection.client.retries(Repeat::Safe)
    }

    fn wrong_reply(&self) -> Error {
        self.connection.client.unexpected("a reply of the wrong type").error
    }

    async fn ask(&mut self, action: Action, retries: &mut Retries) -> Result<Message, Error> {
        self.requests += 1;
        let request = SocketRequest::new(action, Some(RequestId::from(self.requests)));
        loop {
            let reply = timeout(self.connection.client.timeout, self.exchange(&request)).await;
            match reply.unwrap_or_else(|_| Err(self.connection.broken("timed out"))) {
                Ok(message) => return Ok(message),
                Err(failure) => retries.wait(failure).await?,
            }
        }
    }

    /// Sends a request and waits for its reply. Updates, and replies to cancelled calls, only bring the game up to date.
    async fn exchange(&mut self, request: &SocketRequest) -> Result<Message, Failure> {
        self.connection.send(request).await?;
        loop {
            let received = self.connection.receive().await?;
            if let Some(game) = game_in(&received.message) {
                self.game.clone_from(game);
            }
            if received.id.flatten() == request.id {
                return match received.message {
                    Message::Error(problem) => Err(Failure::refused(problem, None)),
                    message => Ok(message),
                };
            }
        }
    }
}

/// The first page of a leaderboard, kept up to date.
#[derive(Debug)]
pub struct LeaderboardSocket {
    connection: Connection,
    page: Leaderboard,
}

impl LeaderboardSocket {
    /// The newest page that the server has sent.
    pub fn page(&self) -> &Leaderboard {
        &self.page
    }

    /// Waits until the page differs from [`page`](Self::page). Nothing is lost if this is cancelled.
    pub async fn changed(&mut self) -> Result<&Leaderboard, Error> {
        let known = &self.page;
        self.page = next(&mut self.connection, |message| leaderboard_in(message).filter(|page| page != known)).await?;
        Ok(&self.page)
    }

    /// Closes the socket with a close frame. Dropping it closes it without one.
    pub async fn close(self) {
        self.connection.close().await;
    }
}

/// Reads until `pick` takes a message.
pub(crate) async fn next<T>(connection: &mut Connection, pick: impl Fn(Message) -> Option<T>) -> Result<T, Error> {
    let mut retries = connection.client.retries(Repeat::Safe);
    loop {
        match connection.receive().await {
            Ok(received) => match pick(received.message) {
                Some(picked) => return Ok(picked),
                // The server is back, so a later break gets the whole of the client's patience.
                None => retries = connection.client.retries(Repeat::Safe),
            },
            Err(failure) => retries.wait(failure).await?,
        }
    }
}

fn game_in(message: &Message) -> Option<&Game> {
    match message {
        Message::Game { game } => Some(game),
        Message::Moved(moved) => Some(&moved.game),
        Message::Hint(hint) => Some(&hint.game),
        Message::Error(problem) => problem.game.as_deref(),
        _ => None,
    }
}

fn leaderboard_in(message: Message) -> Option<Leaderboard> {
    match message {
        Message::Leaderboard(page) => Some(page),
        _ => None,
    }
}
