//! Why a call failed.

use std::time::Duration;

use twenty48_protocol::{Code, Problem};

/// Why a call failed, after any retries.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server answered with a problem.
    #[error("{problem}")]
    #[non_exhaustive]
    Refused {
        /// The problem that the server sent.
        problem: Box<Problem>,
        /// How long it asked the client to wait.
        retry_after: Option<Duration>,
    },
    /// There was no connection, or it broke, or no reply came in time.
    #[error("no answer from {server}: {cause}")]
    #[non_exhaustive]
    Network {
        /// The server's address.
        server: String,
        /// What went wrong.
        cause: String,
    },
    /// What answered is not a twenty48 server, or is a proxy that cannot reach one.
    #[error("{server} does not answer like a twenty48 server: {cause}")]
    #[non_exhaustive]
    Unexpected {
        /// The server's address.
        server: String,
        /// What was wrong with the answer.
        cause: String,
    },
    /// The address or the token cannot be used, so nothing was sent.
    #[error("{0}")]
    Setup(String),
}

impl Error {
    /// The server's problem, if it sent one.
    pub fn problem(&self) -> Option<&Problem> {
        match self {
            Self::Refused { problem, .. } => Some(problem),
            _ => None,
        }
    }

    /// The code of the server's problem, if it sent one.
    pub fn code(&self) -> Option<Code> {
        self.problem().map(|problem| problem.code)
    }
}

/// The last error of a chain, which for HTTP libraries is the one that names the cause.
pub(crate) fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string()
}
