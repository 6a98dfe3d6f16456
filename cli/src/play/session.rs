//! The game on the screen, and what each key asks of the server.

use std::time::{Duration, Instant};

use twenty48_client::{
    Error, GameSocket, LeaderboardSocket,
    protocol::{Analysis, Board, BoardName, Code, Direction, Game, Mode, Period, Scope, Seed, Slide},
};

use super::keys::Key;
use crate::{
    output::printable,
    remote::{Account, board_of},
};

const SLIDE_TIME: Duration = Duration::from_millis(90);
/// How long to leave a server alone once the client has given up on it.
const REST: Duration = Duration::from_secs(1);
const LEADERS: u32 = 8;

pub enum Notice {
    Plain(String),
    Cheer(String),
    Trouble(String),
}

/// What the server said unasked.
pub enum News {
    Game,
    Leaders,
    Failed(Error),
}

pub struct Session {
    pub account: Account,
    pub leaders: LeaderboardSocket,
    /// For the board as it stands.
    pub hint: Option<Analysis>,
    pub notice: Option<Notice>,
    socket: GameSocket,
    last_move: Option<(Instant, Board, Vec<Slide>)>,
    /// A key that cannot be taken back, and has been pressed once.
    to_confirm: Option<Key>,
    failed_at: Option<Instant>,
}

impl Session {
    /// Goes on with the game that was left, if there is one of the kind asked for.
    pub async fn start(account: Account, practice: bool, seed: Option<Seed>) -> Result<Self, Error> {
        let game = if practice || seed.is_some() {
            let wanted = |game: &Game| game.mode == Mode::Practice && (seed.is_none() || game.seed == seed);
            match account.active_games().await?.into_iter().find(wanted) {
                Some(game) => game,
                None => account.client.practice(seed.unwrap_or_else(random_seed)).await?,
            }
        } else {
            account.ranked_game().await?
        };
        let greeting = if game.turn > 0 { "Your game was waiting for you." } else { "Join equal tiles to make 2048." };
        Ok(Self {
            socket: account.client.game_socket(game.id).await?,
            leaders: account.client.leaderboard_socket(BoardName::Overall, Period::All, LEADERS).await?,
            account,
            hint: None,
            notice: Some(Notice::Plain(greeting.into())),
            last_move: None,
            to_confirm: None,
            failed_at: None,
        })
    }

    pub fn game(&self) -> &Game {
        self.socket.game()
    }

    pub fn is_offline(&self) -> bool {
        self.failed_at.is_some()
    }

    /// While tiles slide: how far they are, from 0 to 1, the board that they left, and their paths.
    pub fn sliding(&self) -> Option<(f32, Board, &[Slide])> {
        let (start, before, slides) = self.last_move.as_ref()?;
        let progress = start.elapsed().div_duration_f32(SLIDE_TIME);
        (progress < 1.0).then_some((progress, *before, slides))
    }

    pub async fn press(&mut self, key: Key) {
        if key == Key::Redraw {
            return;
        }
        (self.notice, self.failed_at) = (None, None);
        let (game, confirmed) = (self.socket.game(), self.to_confirm.take() == Some(key));
        let active = game.finished_at.is_none();
        let done = match key {
            Key::Hint if active && game.mode == Mode::Ranked && !game.assisted && !confirmed => {
                self.confirm(key, "A hint moves this game to the assisted leaderboard. Press ? again.")
            }
            Key::NewGame if active && game.turn > 0 && !confirmed => {
                self.confirm(key, "Press n again to end this game and start another.")
            }
            Key::Push(direction) if active => self.push(direction).await,
            Key::Hint if active => self.socket.hint(None, None).await.map(|hint| self.hint = Some(hint.analysis)),
            Key::Undo => self.socket.undo().await.map(|_| self.forget_board()),
            Key::NewGame => self.new_game().await,
            Key::Pair => self.pair().await,
            _ => self.sum_up().await,
        };
        done.unwrap_or_else(|error| self.fail(&error));
    }

    /// Waits for a change made elsewhere. Safe to cancel.
    pub async fn news(&mut self) -> News {
        if let Some(failed_at) = self.failed_at {
            tokio::time::sleep_until((failed_at + REST).into()).await;
            return self.account.client.me().await.map_or_else(News::Failed, |_| News::Game);
        }
        tokio::select! {
            changed = self.socket.changed() => changed.map_or_else(News::Failed, |_| News::Game),
            changed = self.leaders.changed() => changed.map_or_else(News::Failed, |_| News::Leaders),
        }
    }

    pub async fn take(&mut self, news: News) {
        match news {
            News::Game => {
                (self.notice, self.failed_at) = (None, None);
                self.forget_board();
                self.sum_up().await.unwrap_or_else(|error| self.fail(&error));
            }
            News::Leaders => {}
            News::Failed(error) => {
                self.fail(&error);
                self.failed_at = Some(Instant::now());
            }
        }
    }

    fn confirm(&mut self, key: Key, question: &str) -> Result<(), Error> {
        (self.to_confirm, self.notice) = (Some(key), Some(Notice::Plain(question.into())));
        Ok(())
    }

    fn forget_board(&mut self) {
        (self.hint, self.last_move) = (None, None);
    }

    fn fail(&mut self, error: &Error) {
        let text = match error.code() {
            Some(Code::StaleTurn) => {
                self.forget_board();
                "The game had moved on elsewhere.".into()
            }
            Some(_) => printable(&error.to_string()),
            None => {
                self.failed_at = Some(Instant::now());
                "The server does not answer. Your game is safe there; trying again.".into()
            }
        };
        self.notice = Some(Notice::Trouble(text));
    }

    async fn push(&mut self, direction: Direction) -> Result<(), Error> {
        let (board, won) = (self.game().board, self.game().won);
        let moved = self.socket.play(direction).await?;
        if moved.moved {
            (self.hint, self.last_move) = (None, Some((Instant::now(), board, moved.slides)));
        }
        if moved.game.won && !won {
            self.notice = Some(Notice::Cheer("You made 2048! Keep going.".into()));
        }
        self.sum_up().await
    }

    /// Says how a finished game went.
    async fn sum_up(&mut self) -> Result<(), Error> {
        let game = self.socket.game();
        if game.finished_at.is_none() {
            return Ok(());
        }
        let board = board_of(game);
        let rank = if game.mode == Mode::Practice { None } else { self.account.rank(board).await? };
        let place = rank.map(|rank| format!(" You are number {rank} on the {board} leaderboard.")).unwrap_or_default();
        self.notice = Some(Notice::Cheer(format!("Game over.{place} Press n for a new game.")));
        self.account.player = self.account.client.me().await?;
        Ok(())
    }

    async fn new_game(&mut self) -> Result<(), Error> {
        let (old, client) = (self.socket.resign().await?, &self.account.client);
        let game =
            if old.mode == Mode::Practice { client.practice(random_seed()).await? } else { client.new_game().await? };
        self.socket = client.game_socket(game.id).await?;
        self.account.player = client.me().await?;
        self.forget_board();
        Ok(())
    }

    async fn pair(&mut self) -> Result<(), Error> {
        let code = printable(&self.account.client.create_pairing(Scope::Full).await?.code);
        self.notice =
            Some(Notice::Cheer(format!("To be this player elsewhere, enter the code {code} within 10 minutes.")));
        Ok(())
    }
}

fn random_seed() -> Seed {
    Seed::new(rand::random())
}
