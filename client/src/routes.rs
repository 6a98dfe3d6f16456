//! The client's methods, one for each HTTP route of the API.

use reqwest::{Method, header::CONTENT_TYPE};
use serde::{Serialize, de::DeserializeOwned};
use twenty48_protocol::{
    Analysis, AnalysisRequest, Board, BoardName, Challenge, Claim, Direction, Engine, FramePage, Game, GamePage,
    GameScore, Hint, HintRequest, Leaderboard, LiveGames, MoveRequest, Moved, NewGame, NewPairing, NewPairingRequest,
    NewPlayer, Pairing, PairingRequest, PairingRequestWithToken, Period, Player, PlayerStats, PlayerWithToken, Proof,
    RecentScores, Rename, Replay, Review, ReviewedGame, Scope, ScoredReplay, Seed, Site, StatusFilter, TokenInfo,
    TokenLabel, Tokens, UndoRequest, Uploaded, Uuid,
};

use crate::{Client, Error, retry::Repeat, settle};

/// Which part of a list to get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    limit: u32,
    cursor: Option<String>,
}

impl Page {
    /// The start of a list: up to `limit` items, from 1 to 100.
    pub fn first(limit: u32) -> Self {
        Self { limit, cursor: None }
    }

    /// The page that a reply's `next` or `previous` names.
    pub fn at(cursor: &str, limit: u32) -> Self {
        Self { limit, cursor: Some(cursor.into()) }
    }

    pub(crate) fn query(self) -> Vec<(&'static str, String)> {
        let mut query = vec![("limit", self.limit.to_string())];
        query.extend(self.cursor.map(|cursor| ("cursor", cursor)));
        query
    }
}

/// # The site
impl Client {
    /// The site's name and address, and whether signing up there needs an invite code.
    pub async fn site(&self) -> Result<Site, Error> {
        self.get(&["site"], &[]).await
    }
}

/// # Players
impl Client {
    /// Signs a person or a program up, with an invite code if the site asks for one.
    pub async fn sign_up(&self, new: &NewPlayer) -> Result<PlayerWithToken, Error> {
        self.post(&["players"], new, Repeat::Unsafe).await
    }

    /// Signs a person up. With no name the server makes one up. Keep the token: it is shown only once.
    pub async fn create_player(&self, name: Option<&str>) -> Result<PlayerWithToken, Error> {
        self.sign_up(&NewPlayer::new(name.map(Into::into), false)).await
    }

    /// Signs a program up. Its games rank on the `bots` leaderboard.
    pub async fn create_bot(&self, name: Option<&str>) -> Result<PlayerWithToken, Error> {
        self.sign_up(&NewPlayer::new(name.map(Into::into), true)).await
    }

    /// The token's player.
    pub async fn me(&self) -> Result<Player, Error> {
        self.get(&["players", "me"], &[]).await
    }

    /// Renames the token's player.
    pub async fn rename(&self, name: &str) -> Result<Player, Error> {
        let url = self.url(&["players", "me"], &[]);
        self.call(Method::PATCH, url, &Rename::new(name.into()), &mut self.retries(Repeat::Safe)).await
    }

    /// Permanently deletes the token's player, with its tokens, games and ranks.
    pub async fn delete_me(&self) -> Result<(), Error> {
        self.delete(&["players", "me"]).await
    }

    /// Any player.
    pub async fn player(&self, id: Uuid) -> Result<Player, Error> {
        self.get(&["players", &id.to_string()], &[]).await
    }

    /// A player's mean score, and how often its games ended with each largest tile.
    pub async fn stats(&self, player: Uuid) -> Result<PlayerStats, Error> {
        self.get(&["players", &player.to_string(), "stats"], &[]).await
    }

    /// The scores of up to 1,000 of a player's newest finished games, the last to finish first.
    pub async fn recent_scores(&self, player: Uuid) -> Result<Vec<GameScore>, Error> {
        Ok(self.get::<RecentScores>(&["players", &player.to_string(), "scores"], &[]).await?.scores)
    }

    /// A player's games, newest first: all of them, or those with a status.
    pub async fn games_of(&self, player: Uuid, status: Option<StatusFilter>, page: Page) -> Result<GamePage, Error> {
        let mut query = page.query();
        query.extend(status.map(|status| ("status", status.to_string())));
        self.get(&["players", &player.to_string(), "games"], &query).await
    }
}

/// # Pairing
impl Client {
    /// Makes a code that lets another device act as the token's player.
    pub async fn create_pairing(&self, scope: Scope) -> Result<Pairing, Error> {
        self.post(&["pairings"], &NewPairing::new(scope), Repeat::Unsafe).await
    }

    /// Trades a code for a new token of the code's player.
    pub async fn claim(&self, code: &str) -> Result<PlayerWithToken, Error> {
        self.post(&["pairings", code.trim(), "claim"], &Claim::new(false), Repeat::Unsafe).await
    }

    /// The same, but a code with another scope is refused and stays good. Servers of 0.1.0 refuse this call.
    pub async fn claim_with_scope(&self, code: &str, scope: Scope) -> Result<PlayerWithToken, Error> {
        let mut claim = Claim::new(false);
        claim.scope = Some(scope);
        self.post(&["pairings", code.trim(), "claim"], &claim, Repeat::Unsafe).await
    }

    /// Permanently moves this player's games to the code's player. The same token then acts for that player.
    pub async fn claim_and_merge(&self, code: &str) -> Result<PlayerWithToken, Error> {
        self.post(&["pairings", code.trim(), "claim"], &Claim::new(true), Repeat::Safe).await
    }

    /// All the tokens of the token's player, oldest first.
    pub async fn tokens(&self) -> Result<Vec<TokenInfo>, Error> {
        Ok(self.get::<Tokens>(&["players", "me", "tokens"], &[]).await?.tokens)
    }

    /// Says what holds one of the player's tokens.
    pub async fn label_token(&self, id: Uuid, label: &TokenLabel) -> Result<TokenInfo, Error> {
        let url = self.url(&["players", "me", "tokens", &id.to_string()], &[]);
        self.call(Method::PATCH, url, label, &mut self.retries(Repeat::Safe)).await
    }

    /// Stops one of the player's tokens from working.
    pub async fn revoke_token(&self, id: Uuid) -> Result<(), Error> {
        self.delete(&["players", "me", "tokens", &id.to_string()]).await
    }

    /// Stops this client's own token from working, whatever its scope.
    pub async fn revoke_own_token(&self) -> Result<(), Error> {
        self.delete(&["players", "me", "token"]).await
    }

    /// Makes a code for a player to confirm, and a token that then acts for that player with the scope `sync`. With
    /// `merge`, that is this client's token, and confirming permanently moves its player's games.
    pub async fn request_pairing(&self, merge: bool) -> Result<PairingRequestWithToken, Error> {
        self.post(&["pairing-requests"], &NewPairingRequest::new(merge), Repeat::Safe).await
    }

    /// What confirming a code from [`request_pairing`](Self::request_pairing) would do.
    pub async fn pairing_request(&self, code: &str) -> Result<PairingRequest, Error> {
        self.get(&["pairing-requests", code.trim()], &[]).await
    }

    /// Lets the device that shows this code add games to the token's player, and returns that player.
    pub async fn confirm_pairing(&self, code: &str) -> Result<Player, Error> {
        self.post(&["pairing-requests", code.trim(), "confirm"], &(), Repeat::Safe).await
    }

    /// Asks the server to show that it knows a token, and leaves checking the proof to the caller. A client that has a
    /// token sends it with every request, so ask with one that has none.
    pub async fn proof(&self, challenge: &Challenge) -> Result<Proof, Error> {
        self.post(&["proofs"], challenge, Repeat::Safe).await
    }
}

/// # Games
impl Client {
    /// Starts a ranked game.
    pub async fn new_game(&self) -> Result<Game, Error> {
        self.post(&["games"], &NewGame::new(None), Repeat::Unsafe).await
    }

    /// Starts a practice game, which allows undo and is never ranked.
    pub async fn practice(&self, seed: Seed) -> Result<Game, Error> {
        self.post(&["games"], &NewGame::new(Some(seed)), Repeat::Unsafe).await
    }

    /// The current state of any game.
    pub async fn game(&self, id: Uuid) -> Result<Game, Error> {
        self.get(&["games", &id.to_string()], &[]).await
    }

    /// Up to `limit` active ranked games that moved in the last five minutes, best first.
    pub async fn live_games(&self, limit: u32) -> Result<Vec<Game>, Error> {
        Ok(self.get::<LiveGames>(&["games"], &Page::first(limit).query()).await?.games)
    }

    /// Pushes the board of `game`, at most once. If the game has moved on since, the problem is `stale_turn` and
    /// carries the current game.
    pub async fn play(&self, game: &Game, direction: Direction) -> Result<Moved, Error> {
        let url = self.url(&["games", &game.id.to_string(), "moves"], &[]);
        let mut retries = self.retries(Repeat::Safe);
        let reply = self.call(Method::POST, url, &MoveRequest::new(direction, Some(game.turn)), &mut retries).await;
        reply.or_else(|error| settle::moved(error, &retries, game, direction))
    }

    /// Takes back the last move of a practice `game`, at most once.
    pub async fn undo(&self, game: &Game) -> Result<Game, Error> {
        let url = self.url(&["games", &game.id.to_string(), "undo"], &[]);
        let mut retries = self.retries(Repeat::Safe);
        let reply = self.call(Method::POST, url, &UndoRequest::new(Some(game.turn)), &mut retries).await;
        reply.or_else(|error| settle::undone(error, &retries, game))
    }

    /// Ends a game. A finished one comes back as it is.
    pub async fn resign(&self, game: Uuid) -> Result<Game, Error> {
        self.post(&["games", &game.to_string(), "resign"], &(), Repeat::Safe).await
    }

    /// Asks for the best move, which makes the game assisted. `None` leaves a choice to the server.
    pub async fn hint(&self, game: Uuid, engine: Option<Engine>, depth: Option<u8>) -> Result<Hint, Error> {
        self.post(&["games", &game.to_string(), "hint"], &HintRequest::new(engine, depth), Repeat::Safe).await
    }

    /// Rates each legal move of any board. `None` leaves a choice to the server.
    pub async fn analyze(&self, board: Board, engine: Option<Engine>, depth: Option<u8>) -> Result<Analysis, Error> {
        self.post(&["analysis"], &AnalysisRequest::new(board, engine, depth), Repeat::Safe).await
    }

    /// A game's seed and moves. A ranked game must be finished.
    pub async fn replay(&self, game: Uuid) -> Result<ScoredReplay, Error> {
        self.get(&["games", &game.to_string(), "replay"], &[]).await
    }

    /// Up to `limit` positions of a game, starting at the turn `from`.
    pub async fn frames(&self, game: Uuid, from: u32, limit: u32) -> Result<FramePage, Error> {
        let query = [("from", from.to_string()), ("limit", limit.to_string())];
        self.get(&["games", &game.to_string(), "frames"], &query).await
    }

    /// How the engine judges a game's moves. A ranked game must be finished.
    ///
    /// A long review may take several tries. Unless the client is [`without_retries`](Self::without_retries), this goes
    /// on asking for as long as the server says that it is working on it.
    pub async fn review(&self, game: Uuid) -> Result<Review, Error> {
        self.get(&["games", &game.to_string(), "review"], &[]).await
    }

    /// Reviews the game in a file of up to 1 MiB: a replay, or a 4×4 game from 2048verse. Nothing is stored or ranked.
    /// It waits as [`review`](Self::review) does.
    pub async fn review_file(&self, file: &[u8]) -> Result<ReviewedGame, Error> {
        let url = self.url(&["reviews"], &[]);
        let request =
            || self.request(Method::POST, &url).header(CONTENT_TYPE, "application/octet-stream").body(file.to_vec());
        self.repeat(request, &mut self.retries(Repeat::Safe)).await
    }

    /// Uploads a game that was played elsewhere. A seed counts once, so wait until the game has ended.
    pub async fn upload(&self, replay: &Replay) -> Result<Uploaded, Error> {
        self.post(&["replays"], replay, Repeat::Safe).await
    }
}

/// # Leaderboards
impl Client {
    /// A page of a leaderboard.
    pub async fn leaderboard(&self, board: BoardName, period: Period, page: Page) -> Result<Leaderboard, Error> {
        self.get(&["leaderboard"], &leaderboard_query(board, period, page)).await
    }

    /// The page with a player near its middle, or the problem `not_ranked`.
    pub async fn leaderboard_around(
        &self,
        board: BoardName,
        period: Period,
        player: Uuid,
        limit: u32,
    ) -> Result<Leaderboard, Error> {
        let mut query = leaderboard_query(board, period, Page::first(limit));
        query.push(("around", player.to_string()));
        self.get(&["leaderboard"], &query).await
    }
}

pub(crate) fn leaderboard_query(board: BoardName, period: Period, page: Page) -> Vec<(&'static str, String)> {
    let mut query = vec![("board", board.to_string()), ("period", period.to_string())];
    query.extend(page.query());
    query
}

impl Client {
    pub(crate) async fn get<T: DeserializeOwned>(&self, path: &[&str], query: &[(&str, String)]) -> Result<T, Error> {
        self.call(Method::GET, self.url(path, query), &(), &mut self.retries(Repeat::Safe)).await
    }

    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        path: &[&str],
        body: &impl Serialize,
        repeat: Repeat,
    ) -> Result<T, Error> {
        self.call(Method::POST, self.url(path, &[]), body, &mut self.retries(repeat)).await
    }

    /// Not repeated after a lost reply: if the first try had worked, the second would be refused like a real mistake.
    pub(crate) async fn delete(&self, path: &[&str]) -> Result<(), Error> {
        self.call(Method::DELETE, self.url(path, &[]), &(), &mut self.retries(Repeat::Unsafe)).await
    }
}
