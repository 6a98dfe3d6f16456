//! The game on the screen, and what each key asks of the server.

use std::{
    mem,
    time::{Duration, Instant},
};

use twenty48_client::{
    Error, GameSocket, LeaderboardSocket,
    protocol::{Analysis, Board, BoardName, Code, Direction, Game, Mode, Period, Scope, Seed, Slide},
};

use super::keys::Key;
use crate::{
    account::{self, Account, board_of},
    fair_play::{may_match, until_marked, why_assisted},
    output::printable,
    remote::{QUICK, SLOW},
};

const SLIDE_TIME: Duration = Duration::from_millis(90);
/// How long to wait before trying the server again, once the client has run out of retries.
const REST: Duration = Duration::from_secs(1);
const LEADERS: u32 = 8;

pub enum Notice {
    Plain(String),
    Cheer(String),
    /// A pairing code, which the player needs time to copy.
    Code(String),
    Trouble(String),
}

/// A key press, an update from the server, or a failed connection.
pub enum Event {
    Key(Key),
    Game,
    Leaders,
    /// The game before this one has become assisted, as the sentence says.
    LastGameMarked(&'static str),
    Failed(Error),
}

/// What the server has lost since the game began, as when an operator removes it.
#[derive(Clone, Copy)]
pub enum Gone {
    Game,
    Player,
}

impl Gone {
    fn of(error: &Error) -> Option<Self> {
        match error.code()? {
            Code::NotFound => Some(Self::Game),
            Code::Unauthorized => Some(Self::Player),
            _ => None,
        }
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::Game => "This game was removed from the server.",
            Self::Player => "The server no longer knows your player.",
        }
    }

    fn notice(self) -> Notice {
        let advice = match self {
            Self::Game => "Press n for a new game.",
            Self::Player => "Press q, then run play again.",
        };
        Notice::Trouble(format!("{} {advice}", self.cause()))
    }
}

pub struct Session {
    pub account: Account,
    pub leaders: LeaderboardSocket,
    /// The hint for the current board, if one was asked for.
    pub hint: Option<Analysis>,
    pub notice: Option<Notice>,
    pub gone: Option<Gone>,
    socket: GameSocket,
    /// The game before this one, if the engine check may yet make it assisted.
    last_game: Option<GameSocket>,
    last_move: Option<(Instant, Board, Vec<Slide>)>,
    /// A key that has been pressed once, and needs a second press because its effect cannot be undone.
    to_confirm: Option<Key>,
    failed_at: Option<Instant>,
}

impl Session {
    /// Resumes an unfinished game of the kind asked for, or else starts one.
    pub async fn start(mut account: Account, practice: bool, seed: Option<Seed>) -> Result<Self, Error> {
        account.client = account.client.with_timeout(QUICK);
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
            gone: None,
            last_game: None,
            last_move: None,
            to_confirm: None,
            failed_at: None,
        })
    }

    pub fn game(&self) -> &Game {
        self.socket.game()
    }

    pub fn is_offline(&self) -> bool {
        self.failed_at.is_some() && self.gone.is_none()
    }

    /// While tiles slide: how far they are, from 0 to 1, the board that they left, and their paths.
    pub fn sliding(&self) -> Option<(f32, Board, &[Slide])> {
        let (start, before, slides) = self.last_move.as_ref()?;
        let progress = start.elapsed().div_duration_f32(SLIDE_TIME);
        (progress < 1.0).then_some((progress, *before, slides))
    }

    async fn press(&mut self, key: Key) {
        (self.notice, self.failed_at) = (None, None);
        let (game, confirmed) = (self.socket.game(), self.to_confirm.take() == Some(key));
        let active = game.finished_at.is_none() && self.gone.is_none();
        let done = match key {
            Key::Hint if active && game.mode == Mode::Ranked && !game.assisted && !confirmed => {
                self.confirm(key, "A hint moves this game to the assisted leaderboard. Press ? again.")
            }
            Key::NewGame if active && game.turn == 0 && !game.assisted => {
                self.notice = Some(Notice::Plain("This game is new already.".into()));
                Ok(())
            }
            Key::NewGame if active && !confirmed => {
                self.confirm(key, "Press n again to end this game and start another.")
            }
            Key::Push(direction) if active => self.push(direction).await,
            Key::Hint if active => self.hint().await,
            Key::Undo => self.socket.undo().await.map(|_| self.forget_board()),
            Key::NewGame => self.new_game().await,
            Key::Pair => self.pair().await,
            _ => self.sum_up().await,
        };
        done.unwrap_or_else(|error| self.fail(&error));
    }

    /// Waits for a change made elsewhere. Safe to cancel.
    pub async fn next_event(&mut self) -> Event {
        if let Some(failed_at) = self.failed_at {
            tokio::time::sleep_until((failed_at + REST).into()).await;
            return self.account.client.me().await.map_or_else(Event::Failed, |_| Event::Game);
        }
        tokio::select! {
            changed = self.socket.changed(), if self.gone.is_none() => changed.map_or_else(Event::Failed, |_| Event::Game),
            changed = self.leaders.changed() => changed.map_or_else(Event::Failed, |_| Event::Leaders),
            why = until_marked(&mut self.last_game) => Event::LastGameMarked(why),
        }
    }

    pub async fn take(&mut self, event: Event) {
        match event {
            Event::Key(Key::Redraw) | Event::Leaders => {}
            Event::Key(key) => self.press(key).await,
            Event::Game => {
                // A question that awaits its answer, or a code, is still needed after the game has moved on.
                self.notice.take_if(|notice| match notice {
                    Notice::Code(_) => false,
                    Notice::Plain(_) => self.to_confirm.is_none(),
                    Notice::Cheer(_) | Notice::Trouble(_) => true,
                });
                self.failed_at = None;
                self.forget_board();
                self.sum_up().await.unwrap_or_else(|error| self.fail(&error));
            }
            Event::LastGameMarked(why) => {
                (self.notice, self.to_confirm) = (Some(Notice::Plain(format!("About your last game: {why}"))), None);
                match self.account.client.me().await {
                    Ok(player) => self.account.player = player,
                    Err(error) => self.fail(&error),
                }
            }
            Event::Failed(error) => {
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
        if let Some(gone) = Gone::of(error) {
            (self.gone, self.notice, self.hint) = (Some(gone), Some(gone.notice()), None);
            return;
        }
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

    /// If the game has ended, is gone or has been marked as assisted, shows a notice that says so.
    async fn sum_up(&mut self) -> Result<(), Error> {
        if let Some(gone) = self.gone {
            self.notice = Some(gone.notice());
            return Ok(());
        }
        let game = self.socket.game();
        let why = why_assisted(game);
        if game.finished_at.is_none() {
            self.notice = self.notice.take().or(why.map(|why| Notice::Plain(why.into())));
            return Ok(());
        }
        let board = board_of(game);
        let rank = if game.mode == Mode::Practice { None } else { self.account.rank(board).await? };
        let place = rank.map(|rank| format!(" You are number {rank} on the {board} leaderboard.")).unwrap_or_default();
        self.notice = Some(match why {
            Some(why) => Notice::Plain(format!("Game over. {why} Press n for a new game.")),
            None => Notice::Cheer(format!("Game over.{place} Press n for a new game.")),
        });
        self.account.player = self.account.client.me().await?;
        Ok(())
    }

    async fn hint(&mut self) -> Result<(), Error> {
        self.socket.set_timeout(SLOW);
        let hint = self.socket.hint(None, None).await;
        self.socket.set_timeout(QUICK);
        self.hint = Some(hint?.analysis);
        Ok(())
    }

    async fn new_game(&mut self) -> Result<(), Error> {
        if let Err(error) = self.socket.resign().await
            && error.code() != Some(Code::NotFound)
        {
            return Err(error);
        }
        let (client, practice) = (&self.account.client, self.socket.game().mode == Mode::Practice);
        // Starting a game is never retried, so its one try gets the longer time.
        let patient = client.with_timeout(SLOW);
        let game = if practice { patient.practice(random_seed()).await? } else { patient.new_game().await? };
        let last_game = mem::replace(&mut self.socket, client.game_socket(game.id).await?);
        (self.last_game, self.gone) = (Some(last_game).filter(|socket| may_match(socket.game())), None);
        self.account.player = client.me().await?;
        self.forget_board();
        Ok(())
    }

    async fn pair(&mut self) -> Result<(), Error> {
        // The other device will list this one, and pairing works as well if that fails.
        drop(account::label(&self.account.client.with_timeout(QUICK), false).await);
        let code = printable(&self.account.client.create_pairing(Scope::Full).await?.code);
        self.notice =
            Some(Notice::Code(format!("To be this player elsewhere, enter the code {code} within 10 minutes.")));
        Ok(())
    }
}

fn random_seed() -> Seed {
    Seed::new(rand::random())
}
