//! The ways in which a bot's program fails, each with what its author should do.

use std::{io, process::ExitStatus, time::Duration};

use twenty48_core::Direction;

use crate::{Position, process::MAX_LINE_BYTES};

/// How many characters of a bot's line a message quotes.
const QUOTED: usize = 60;
const FLUSH: &str = "flush the output after each answer, as with `print(direction, flush=True)` in Python or \
                     `fflush(stdout)` in C";

/// Why a bot gave no move.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No process could be started.
    #[error("cannot start the bot: {0}")]
    Start(io::Error),
    /// The shell did not find the command, or may not run it.
    #[error("the shell cannot run the bot's command. Give it as you would type it, such as \"python3 bot.py\"")]
    NoCommand,
    /// The program ran, and went wrong.
    #[error("the bot {fault}. It was last sent {position}")]
    Failed {
        /// What it did.
        fault: Fault,
        /// The last position that it was sent.
        position: Position,
    },
}

/// What a bot did in place of printing one legal move. A `String` is a line that it printed.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The push shifts nothing.
    #[error(
        "answered `{0}`, which shifts nothing: choose one of the `legal_moves`, and print only one line for each board"
    )]
    Illegal(Direction),
    /// The line names no direction.
    #[error(
        "printed `{}`, which is not a direction: answer up, right, down or left, and print all else to standard error",
        quote(.0)
    )]
    NoDirection(String),
    /// It had answered already.
    #[error("printed `{}` after its answer: print one line for each board, and all else to standard error", quote(.0))]
    SecondLine(String),
    /// The line is too long to be an answer.
    #[error("printed a line of over {MAX_LINE_BYTES} bytes: answer up, right, down or left, and end the line")]
    LongLine,
    /// It failed, or was killed.
    #[error("crashed ({0})")]
    Crashed(ExitStatus),
    /// It ended without a failure.
    #[error("ended without answering: it must go on reading boards and printing directions until its input ends")]
    Ended,
    /// It is still running, and can print nothing more.
    #[error("closed its standard output without answering")]
    Closed,
    /// It printed nothing in time, and nothing when its input was then closed.
    #[error("gave no answer within {0:?}. If it needs longer, raise --timeout. Otherwise check that you {FLUSH}")]
    Silent(Duration),
    /// It printed nothing in time, and a line when its input was then closed.
    #[error(
        "gave no answer within {:?}, and printed `{}` once its input was closed. Read one line at a time, and {FLUSH}. \
         If it is only slow, raise --timeout",
        .0, quote(.1)
    )]
    Unflushed(Duration, String),
    /// It printed text, and never ended the line.
    #[error("printed `{}` with no line break: end each answer with one, and then flush the output", quote(.0))]
    NoLineBreak(String),
}

fn quote(line: &str) -> String {
    line.char_indices().nth(QUOTED).map_or(line.into(), |(end, _)| format!("{}…", &line[..end]))
}
