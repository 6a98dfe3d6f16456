//! Contests.

mod deadline;
mod entering;
mod fair_play;
mod hosting;
mod limits;
mod merges;
mod moderation;
mod standings;

use std::fmt::Debug;

use twenty48_client::{Error, Page};
use twenty48_protocol::{Code, Contest, Game, NewContest, Reason, Standing};

use crate::harness::{App, User, refused};

/// A contest of 30 minutes, on a server of its own.
struct Class {
    app: App,
    host: User,
    contest: Contest,
}

impl Class {
    async fn waiting(configure: impl FnOnce(&mut NewContest)) -> Self {
        let app = App::start().await;
        let (host, mut new) = (app.player("Host").await, NewContest::new("Class 7b".into(), 30));
        configure(&mut new);
        Self { contest: host.create_contest(&new).await.unwrap(), app, host }
    }

    async fn running(configure: impl FnOnce(&mut NewContest)) -> Self {
        let mut class = Self::waiting(configure).await;
        class.contest = class.host.start_contest(class.contest.id).await.unwrap();
        class
    }

    fn code(&self) -> &str {
        self.contest.code.as_deref().unwrap()
    }

    /// A new player who has joined: a bot in a contest for bots.
    async fn entrant(&self, name: &str) -> User {
        let user = if self.contest.bots { self.app.bot(name).await } else { self.app.player(name).await };
        user.join_contest(self.code(), None).await.unwrap();
        user
    }

    /// A new game that is played up to `turn`, and on until it has a score. No game is lost in 12 turns.
    async fn going(&self, user: &User, turn: u32) -> Game {
        user.play_until(&user.new_contest_game(self.contest.id).await.unwrap(), turn).await
    }

    async fn finished(&self, user: &User, turn: u32) -> Game {
        user.resign(self.going(user, turn).await.id).await.unwrap()
    }

    async fn entries(&self) -> Vec<Standing> {
        self.app.anyone.standings(self.contest.id, Page::first(100)).await.unwrap().entries
    }

    async fn names(&self) -> Vec<String> {
        self.entries().await.into_iter().map(|entry| entry.name).collect()
    }

    async fn standing(&self, user: &User) -> Standing {
        self.app.anyone.standing(self.contest.id, user.id).await.unwrap()
    }

    async fn faults(&self) -> Vec<String> {
        self.app.admin().await.verify(&mut |_, _| {}).await.unwrap().faults
    }

    async fn verify(&self) {
        assert_eq!(self.faults().await, [""; 0]);
    }
}

#[track_caller]
fn forbidden<T: Debug>(result: Result<T, Error>, reason: Reason) {
    assert_eq!(refused(result, Code::Forbidden).reason, Some(reason));
}

#[track_caller]
fn closed<T: Debug>(result: Result<T, Error>, reason: Reason) {
    assert_eq!(refused(result, Code::ContestClosed).reason, Some(reason));
}
