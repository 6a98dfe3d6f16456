//! The client's methods for contests, and the socket that follows a contest's standings.

use reqwest::Method;
use twenty48_protocol::{
    Contest, ContestPage, Game, GamePage, JoinContest, Message, NewContest, NewGame, Rename, Standing, Standings, Uuid,
};

use crate::{Client, Error, Page, connection::Connection, retry::Repeat, sockets::next};

/// # Contests
impl Client {
    /// Makes a contest, with the token's player as its host.
    pub async fn create_contest(&self, contest: &NewContest) -> Result<Contest, Error> {
        self.post(&["contests"], contest, Repeat::Unsafe).await
    }

    /// Any contest. Only its host and its entrants are shown its code.
    pub async fn contest(&self, id: Uuid) -> Result<Contest, Error> {
        self.get(&["contests", &id.to_string()], &[]).await
    }

    /// The contest that has this code, without joining it.
    pub async fn contest_by_code(&self, code: &str) -> Result<Contest, Error> {
        self.get(&["contests", "code", code.trim()], &[]).await
    }

    /// The contests that the token's player hosts or has entered, newest first.
    pub async fn my_contests(&self, page: Page) -> Result<ContestPage, Error> {
        self.get(&["players", "me", "contests"], &page.query()).await
    }

    /// Enters a contest under `name`, or under the player's own. For an entrant, it only changes the name.
    pub async fn join_contest(&self, code: &str, name: Option<&str>) -> Result<Contest, Error> {
        self.post(&["contests", "join"], &JoinContest::new(code.into(), name.map(Into::into)), Repeat::Safe).await
    }

    /// Starts a contest that is waiting. Any other comes back as it is. Only for its host.
    pub async fn start_contest(&self, id: Uuid) -> Result<Contest, Error> {
        self.post(&["contests", &id.to_string(), "start"], &(), Repeat::Safe).await
    }

    /// Ends a contest, and every game in it as it stands. Only for its host.
    pub async fn end_contest(&self, id: Uuid) -> Result<Contest, Error> {
        self.post(&["contests", &id.to_string(), "end"], &(), Repeat::Safe).await
    }

    /// Permanently deletes a contest. Its games stay with their players. Only for its host.
    pub async fn delete_contest(&self, id: Uuid) -> Result<(), Error> {
        self.delete(&["contests", &id.to_string()]).await
    }

    /// Gives an entrant a name that the entrant cannot change. Only for the contest's host.
    pub async fn rename_entrant(&self, contest: Uuid, player: Uuid, name: &str) -> Result<Standing, Error> {
        let url = self.url(&["contests", &contest.to_string(), "entrants", &player.to_string()], &[]);
        self.call(Method::PATCH, url, &Rename::new(name.into()), &mut self.retries(Repeat::Safe)).await
    }

    /// Takes an entrant out of a contest for good. Only for its host.
    pub async fn remove_entrant(&self, contest: Uuid, player: Uuid) -> Result<(), Error> {
        self.delete(&["contests", &contest.to_string(), "entrants", &player.to_string()]).await
    }

    /// Starts a game in a running contest, which uses a try. If a person's earlier game is still going, the problem is
    /// `game_active` and carries that game.
    pub async fn new_contest_game(&self, contest: Uuid) -> Result<Game, Error> {
        self.post(&["games"], &NewGame::in_contest(contest), Repeat::Unsafe).await
    }

    /// A player's active games, newest first. Unlike [`games_of`](Self::games_of), it includes those in contests.
    pub async fn active_games_with_contests(&self, player: Uuid, page: Page) -> Result<GamePage, Error> {
        let mut query = page.query();
        query.extend([("status", "active".into()), ("contests", "true".into())]);
        self.get(&["players", &player.to_string(), "games"], &query).await
    }

    /// A page of a contest's standings.
    pub async fn standings(&self, contest: Uuid, page: Page) -> Result<Standings, Error> {
        self.get(&["contests", &contest.to_string(), "standings"], &page.query()).await
    }

    /// One entrant's place in a contest.
    pub async fn standing(&self, contest: Uuid, player: Uuid) -> Result<Standing, Error> {
        self.get(&["contests", &contest.to_string(), "entrants", &player.to_string()], &[]).await
    }

    /// All of a contest's standings, as the bytes of a CSV file for a spreadsheet.
    pub async fn standings_csv(&self, contest: Uuid) -> Result<Vec<u8>, Error> {
        let url = self.url(&["contests", &contest.to_string(), "standings"], &[("format", "csv".into())]);
        self.repeat_for_bytes(|| self.request(Method::GET, &url), &mut self.retries(Repeat::Safe)).await
    }

    /// Follows a contest's status, and the first `limit` entries of its standings, from 1 to 100.
    pub async fn standings_socket(&self, contest: Uuid, limit: u32) -> Result<StandingsSocket, Error> {
        let url = self.url(&["contests", &contest.to_string(), "socket"], &Page::first(limit).query());
        let mut connection = Connection::new(self, url);
        let standings = next(&mut connection, standings_in).await?;
        Ok(StandingsSocket { connection, standings })
    }
}

/// The first page of a contest's standings, kept up to date.
#[derive(Debug)]
pub struct StandingsSocket {
    connection: Connection,
    standings: Standings,
}

impl StandingsSocket {
    /// The newest standings that the server has sent.
    pub fn standings(&self) -> &Standings {
        &self.standings
    }

    /// Waits until more than the time differs from [`standings`](Self::standings). Nothing is lost if this is
    /// cancelled. If the contest is deleted, the problem is `not_found`.
    pub async fn changed(&mut self) -> Result<&Standings, Error> {
        let known = &self.standings;
        let differs = |new: &Standings| {
            let mut contest = new.contest.clone();
            contest.now = known.contest.now;
            contest != known.contest || new.entries != known.entries
        };
        self.standings = next(&mut self.connection, |message| standings_in(message).filter(differs)).await?;
        Ok(&self.standings)
    }

    /// Closes the socket with a close frame. Dropping it closes it without one.
    pub async fn close(self) {
        self.connection.close().await;
    }
}

fn standings_in(message: Message) -> Option<Standings> {
    match message {
        Message::Standings(standings) => Some(standings),
        _ => None,
    }
}
