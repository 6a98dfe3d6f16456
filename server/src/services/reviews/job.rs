//! The work of one review, which is done in slices and gives way to hints.

use std::time::{Duration, Instant};

use prometheus_client::metrics::gauge::Gauge;
use twenty48_core::{Board, Direction, Spawn};
use twenty48_engines::{Engines, Reviewer};
use twenty48_protocol::{Replay, Review};
use twenty48_record::Record;

use crate::{
    domain::{
        error::{Error, Result},
        judgement::{self, NO_MEMORY},
        secrets::{Digest, sha256},
    },
    services::pool::{give_way, now_and_then},
};

/// How long a review works before another has its turn. Times decide only the order of the work, and never its result.
const SLICE: Duration = Duration::from_millis(5);

/// A game that is to be reviewed.
pub(super) enum Game {
    Seeded(Replay),
    Seedless(Board, Vec<(Direction, Spawn)>),
}

impl Game {
    pub(super) fn of(record: &Record) -> Self {
        record.replay.clone().map_or_else(|| Self::Seedless(record.start, record.steps.clone()), Self::Seeded)
    }

    pub(super) fn moves(&self) -> usize {
        match self {
            Self::Seeded(replay) => replay.moves.len(),
            Self::Seedless(_, steps) => steps.len(),
        }
    }

    /// A hash of all that the review depends on. A game that gains or loses a move gets another key, so nothing that is
    /// kept under a key can go stale.
    pub(super) fn key(&self) -> Digest {
        let mut bytes = Vec::new();
        match self {
            Self::Seeded(replay) => {
                bytes.extend(b"seed:".iter().chain(replay.seed.as_bytes()));
                bytes.extend(replay.moves.iter().map(|&direction| direction as u8));
            }
            Self::Seedless(start, steps) => {
                bytes.extend(b"board:".iter().chain(&start.exponents()));
                for &(direction, Spawn { cell, tile }) in steps {
                    bytes.extend([direction as u8, cell.row() as u8, cell.col() as u8, tile.exponent()]);
                }
            }
        }
        sha256(bytes)
    }

    fn start(self, engines: Engines) -> Result<Reviewer> {
        engines.unpack().map_err(|_| NO_MEMORY)?;
        let (start, steps) = match self {
            Self::Seeded(replay) => {
                Record::of_replay(replay).map(|record| (record.start, record.steps)).map_err(Error::stored_move)?
            }
            Self::Seedless(start, steps) => (start, steps),
        };
        Reviewer::new(engines, start, &steps).map_err(|error| Error::Internal(format!("in a checked game, {error}")))
    }
}

/// A review that is not finished. It takes little memory until it starts.
pub(super) enum Work {
    Waiting(Game),
    Started(Reviewer),
}

pub(super) enum Progress {
    Unfinished(Work),
    Finished(Review),
}

/// What a slice of work needs.
#[derive(Clone)]
pub(super) struct Worker {
    pub(super) engines: Engines,
    /// The number of hints and analyses to give way to.
    pub(super) searches: Gauge,
    /// The cores that reviews never use.
    pub(super) spare_cores: usize,
}

impl Worker {
    /// Blocks the thread for one slice.
    pub(super) fn advance(&self, work: Work) -> Result<Progress> {
        let end = Instant::now() + SLICE;
        let mut reviewer = match work {
            Work::Waiting(game) => game.start(self.engines.clone())?,
            Work::Started(reviewer) => reviewer,
        };
        let mut pause = now_and_then(|| give_way(&self.searches, self.spare_cores));
        while Instant::now() < end {
            if let Some(review) = reviewer.advance(&mut pause) {
                return Ok(Progress::Finished(judgement::review(&review)));
            }
            // A piece may be made of searches that are too small ever to pause.
            pause();
        }
        Ok(Progress::Unfinished(Work::Started(reviewer)))
    }
}
