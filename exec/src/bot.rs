//! Asks a bot's program for moves, and works out what went wrong when none comes.

use std::{
    process::ExitStatus,
    time::{Duration, Instant},
};

use twenty48_core::{Direction, Game, Seed};

use crate::{
    Error, Fault, Position,
    lines::direction_in,
    process::{Printed, Process},
};

/// How often a wait for an answer checks whether it should go on.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// How long a program that has failed is given to show why, by its last output or its status. One that is still
/// thinking at a deadline gets as long to end.
const LAST_WORDS: Duration = Duration::from_secs(2);

/// A running bot. Dropping it closes its input, gives it as long to end as it has for an answer, and then kills whatever
/// is left of it.
pub struct Bot {
    process: Process,
    timeout: Duration,
    /// The last position that it answered.
    answered: Option<Position>,
}

impl Bot {
    /// Runs a command in the system's shell, and tries it on one opening board. So a bot that does not work fails before
    /// any game has begun, and its start-up is no part of a move's time. `timeout` is for each answer.
    pub fn start(command: &str, timeout: Duration) -> Result<Self, Error> {
        let mut bot = Self { process: Process::start(command).map_err(Error::Start)?, timeout, answered: None };
        match bot.choose(Position::from(&Game::new(Seed::new([0; 32])))) {
            // These are a POSIX shell's statuses for a command that it may not run, and for one that it cannot find.
            Err(Error::Failed { fault: Fault::Crashed(status), .. }) if matches!(status.code(), Some(126 | 127)) => {
                Err(Error::NoCommand)
            }
            tried => tried.map(|_| bot),
        }
    }

    /// A legal move, in a position that has one. After an error the program has been killed.
    pub fn choose(&mut self, position: Position) -> Result<Direction, Error> {
        self.choose_before(position, None).map(|direction| direction.expect("there is no deadline to pass"))
    }

    /// As [`choose`](Self::choose), but if the bot is still thinking at the `deadline`, there is no move. The bot
    /// then has a moment to end before it is killed.
    pub fn choose_before(&mut self, position: Position, deadline: Option<Instant>) -> Result<Option<Direction>, Error> {
        let chosen = if let Some(position) = self.answered
            && let Some(Printed::Line(line)) = self.process.receive(Duration::ZERO)
        {
            Err(Error::Failed { fault: Fault::SecondLine(line), position })
        } else {
            self.ask(position, deadline).map_err(|fault| Error::Failed { fault, position })
        };
        match chosen {
            Ok(Some(_)) => self.answered = Some(position),
            Ok(None) => self.end_within(LAST_WORDS),
            Err(_) => self.process.kill(),
        }
        chosen
    }

    fn ask(&mut self, position: Position, deadline: Option<Instant>) -> Result<Option<Direction>, Fault> {
        self.process.send(&format!("{position}\n"));
        let (mut waited, slice) = (Duration::ZERO, CHECK_EVERY.min(self.timeout));
        let line = loop {
            // The slices are added up, and no clock is read, so that time spent suspended is not held against the bot.
            match self.process.receive(slice) {
                Some(Printed::Line(line) | Printed::Rest(line)) => break line,
                Some(Printed::TooLong) => return Err(Fault::LongLine),
                Some(Printed::End) => return Err(self.process.status(LAST_WORDS).map_or(Fault::Closed, ending)),
                None => waited += slice,
            }
            // The output outlasts the program if a process that it started still has it open.
            if let Some(status) = self.process.status(Duration::ZERO) {
                return Err(ending(status));
            } else if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(None);
            } else if waited >= self.timeout {
                return Err(self.explain_silence());
            }
        };
        let direction = direction_in(&line).ok_or(Fault::NoDirection(line))?;
        position.board.push(direction).map(|_| Some(direction)).ok_or(Fault::Illegal(direction))
    }

    fn end_within(&mut self, patience: Duration) {
        if !self.process.finish(patience) {
            eprintln!("warning: the bot was killed, because it had not ended {patience:?} after its input closed");
        }
        self.process.kill();
    }

    /// Most programs end when their input does, and then print what they had kept in a buffer.
    fn explain_silence(&mut self) -> Fault {
        self.process.close_input();
        match self.process.receive(LAST_WORDS) {
            Some(Printed::Line(line)) => Fault::Unflushed(self.timeout, line),
            Some(Printed::Rest(text)) => Fault::NoLineBreak(text),
            _ => Fault::Silent(self.timeout),
        }
    }
}

fn ending(status: ExitStatus) -> Fault {
    if status.success() { Fault::Ended } else { Fault::Crashed(status) }
}

impl Drop for Bot {
    fn drop(&mut self) {
        self.end_within(self.timeout);
    }
}
