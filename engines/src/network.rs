//! A network unpacked into plain tables, for a computer that has the memory.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::Path,
    sync::{Mutex, OnceLock},
};

use twenty48_ai::{
    Evaluator, Packed,
    network::{
        WeightsError, WeightsFile,
        file::{HEADER_BYTES, Header},
    },
};

use crate::{
    baseline::{self, Standing},
    features::{Finder, Instructions, Kernel, Layout, slot},
    file::{Parts, expected_bytes},
    forecast::Fit,
    memory::Pages,
};

/// The server's built-in network. docs/training.md gives the commands that trained it.
static SERVER_WEIGHTS: &[u8] = include_bytes!("server.weights");
static BUILT_IN: OnceLock<Network> = OnceLock::new();
/// The memory that must be free for it to be unpacked. Its tables take 256 MiB. The rest is left to the process, which
/// would be ended by a small allocation that failed.
const ROOM_FOR_BUILT_IN_BYTES: usize = 272 << 20;

/// An evaluator for any weights file. For version 1 it gives the same values as [`twenty48_ai::network::Network`],
/// many times faster. It takes 2 bytes of memory for each weight, including those that were pruned from the file.
pub struct Network {
    header: Header,
    layout: Layout,
    weights: Pages<i16>,
    baseline: Option<Box<[f32; baseline::LEN]>>,
    fit: Option<Fit>,
    instructions: Instructions,
}

/// Why a weights file cannot be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// It cannot be read, or there is no memory for it.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// It is damaged, or it is not a weights file.
    #[error(transparent)]
    Weights(#[from] WeightsError),
}

/// The system refuses the memory that the built-in network needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the `network` engine needs about 300 MB of memory, and this process cannot get that much")]
pub struct NoMemory;

impl Network {
    /// The server's network. The first call that succeeds unpacks it. One that fails takes only microseconds.
    pub fn built_in() -> Result<&'static Self, NoMemory> {
        static UNPACKING: Mutex<()> = Mutex::new(());
        if let Some(network) = BUILT_IN.get() {
            return Ok(network);
        }
        let _turn = UNPACKING.lock();
        if let Some(network) = BUILT_IN.get() {
            return Ok(network);
        }
        Pages::<[i16; 512]>::zeroed(ROOM_FOR_BUILT_IN_BYTES >> 10).map_err(|_| NoMemory)?;
        match Self::parse(SERVER_WEIGHTS) {
            Ok(network) => Ok(BUILT_IN.get_or_init(|| network)),
            Err(LoadError::Io(_)) => Err(NoMemory),
            Err(LoadError::Weights(error)) => unreachable!("a test checks the built-in weights: {error}"),
        }
    }

    pub(crate) fn is_built_in_unpacked() -> bool {
        BUILT_IN.get().is_some()
    }

    /// Unpacks the bytes of a weights file. No input makes this panic.
    pub fn parse(bytes: &[u8]) -> Result<Self, LoadError> {
        let parts = Parts::read(bytes)?;
        let file = WeightsFile::parse(parts.tuples)?;
        let baseline = (!parts.baseline.is_empty()).then(|| parts.baseline.try_into());
        let baseline = baseline.transpose().map_err(|_| WeightsError::Invalid("baseline"))?;
        let fit = (!parts.fit.is_empty()).then(|| Fit::from_numbers(&parts.fit).ok_or(WeightsError::Invalid("fit")));
        let fit = fit.transpose()?;
        let layout = Layout::new(file.tuples());
        let mut weights = Pages::zeroed(layout.slots())?;
        for (first, row) in file.rows() {
            for (weight, &bytes) in weights[slot(first as u32) as usize..].iter_mut().zip(row) {
                *weight = i16::from_le_bytes(bytes);
            }
        }
        Ok(Self { header: *file.header(), layout, weights, baseline, fit, instructions: Instructions::best() })
    }

    /// Reads a weights file. A file of another kind is refused after its first bytes, however long it is.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.by_ref().take(HEADER_BYTES as u64).read_to_end(&mut bytes)?;
        let expected = expected_bytes(&bytes)?;
        let found = file.metadata()?.len();
        // A pipe reports a length of 0, so a file that is too short is left for `parse` to refuse.
        if found > expected as u64 {
            return Err(WeightsError::Length { expected, found: found as usize }.into());
        }
        file.take(expected as u64).read_to_end(&mut bytes)?;
        Self::parse(&bytes)
    }

    /// What its forecasts rest on, if its file has that.
    pub fn fit(&self) -> Option<&Fit> {
        self.fit.as_ref()
    }

    /// The same network, evaluated with another instruction set. Only the speed changes.
    pub fn with_instructions(self, instructions: Instructions) -> Self {
        Self { instructions, ..self }
    }
}

impl fmt::Debug for Network {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("header", &self.header).finish_non_exhaustive()
    }
}

impl Evaluator for Network {
    const COUNTS_POINTS: bool = true;
    const LOST: f32 = 0.0;

    fn value(&self, board: Packed) -> f32 {
        let mut value = [0.0];
        self.values(&[board], &mut value);
        value[0]
    }

    #[inline]
    fn values(&self, boards: &[Packed], values: &mut [f32]) {
        self.instructions.run(Judge { network: self, boards, values });
    }

    fn largest_exponent(&self) -> u8 {
        self.header.largest_exponent
    }
}

/// Computes the values of a batch of boards.
struct Judge<'a> {
    network: &'a Network,
    boards: &'a [Packed],
    values: &'a mut [f32],
}

impl Kernel for Judge<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, finder: impl Finder) {
        let (Network { header, layout, .. }, weights) = (self.network, &*self.network.weights);
        for (value, &board) in self.values.iter_mut().zip(self.boards) {
            let (mut sum, mut board, mut above) = (0, board, 0.0);
            if let Some(baseline) = &self.network.baseline {
                board = baseline::capped(board);
                let standing = Standing::of(board);
                above = baseline[standing.index()] + standing.unmerged as f32;
            }
            finder.find(
                layout,
                board,
                #[inline(always)]
                |_, indices| sum += indices.iter().map(|&index| i32::from(weights[index as usize])).sum::<i32>(),
            );
            *value = header.points_above(above, sum);
        }
    }
}
