//! Writes and reads checkpoints: files that hold all that a trainer has learned, so that training can resume.
//!
//! The numbers are little-endian. After the header and the tuples come the rows of 16 weights. A row has a bit for each
//! weight that training has updated, then three `f32` for each of those: the weight, the sum of its errors, and the sum
//! of their absolute values. The file ends with a CRC-32 of everything before it. Version 2 is the checkpoint of a network
//! with a baseline, whose rows follow the tuples'.

use std::io::{self, Read, Write};

use twenty48_ai::network::{
    Tuple,
    file::{MAGIC as WEIGHTS_MAGIC, ROW_LEN},
};
use twenty48_core::Tile;

use crate::{
    model::Row,
    trainer::{Design, TrainError, Trainer},
};

const MAGIC: [u8; 8] = *b"2048CKPT";
const WITHOUT_BASELINE: u16 = 1;
const WITH_BASELINE: u16 = 2;
const ENTRY_BYTES: usize = 12;

/// Why training cannot carry on from a file.
#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    /// It does not start as a checkpoint does.
    #[error("it is not a checkpoint of `twenty48 ai train`")]
    Foreign,
    /// It is a weights file, which lacks the precision and the error sums that training needs.
    #[error("it is a weights file, which holds too little to train on from, and not a checkpoint")]
    Weights,
    /// It has this format version, which this program cannot read.
    #[error("it is a checkpoint of version {0}, and this program reads versions up to {WITH_BASELINE}")]
    Version(u16),
    /// It is damaged, in the way that the text says.
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    /// It cannot be read.
    #[error(transparent)]
    Io(io::Error),
}

impl From<io::Error> for CheckpointError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::UnexpectedEof { Self::Damaged("it is cut short") } else { Self::Io(error) }
    }
}

impl Trainer {
    /// Writes a checkpoint. It makes many small writes, so `file` should be buffered.
    pub fn save(&self, mut file: impl Write) -> io::Result<()> {
        let mut checksum = crc32fast::Hasher::new();
        let mut bytes = MAGIC.to_vec();
        bytes.extend(if self.design.baseline { WITH_BASELINE } else { WITHOUT_BASELINE }.to_le_bytes());
        bytes.extend([self.design.tuples.len() as u8, self.design.largest_tile.exponent()]);
        bytes.extend(self.design.optimism.to_le_bytes());
        bytes.extend(self.moves.to_le_bytes());
        bytes.extend(self.design.tuples.iter().flat_map(|tuple| tuple.to_bytes()));
        for Row { weights, errors } in self.model.all_rows() {
            let met = errors.iter().rfold(0, |met, [_, size]| met << 1 | u16::from(size.get() != 0.0));
            bytes.extend(met.to_le_bytes());
            for at in places(met) {
                for number in [&weights[at], &errors[at][0], &errors[at][1]] {
                    bytes.extend(number.get().to_le_bytes());
                }
            }
            checksum.update(&bytes);
            file.write_all(&bytes)?;
            bytes.clear();
        }
        file.write_all(&checksum.finalize().to_le_bytes())
    }

    /// Reads a checkpoint. It makes many small reads, so `file` should be buffered. No input makes this panic.
    pub fn resume(file: impl Read) -> Result<Self, CheckpointError> {
        let mut file = Summed { file, checksum: crc32fast::Hasher::new() };
        let trainer = Self::from_header(&mut file)?;
        let (model, mut entries) = (&trainer.model, [0; ROW_LEN * ENTRY_BYTES]);
        for Row { weights, errors } in model.all_rows() {
            let met = u16::from_le_bytes(file.next()?);
            let entries = &mut entries[..met.count_ones() as usize * ENTRY_BYTES];
            file.fill(entries)?;
            let numbers = places(met).flat_map(|at| [&weights[at], &errors[at][0], &errors[at][1]]);
            numbers.zip(entries.as_chunks().0).for_each(|(number, &bytes)| number.set(f32::from_le_bytes(bytes)));
        }
        if file.checksum.clone().finalize() != u32::from_le_bytes(file.next()?) {
            return Err(CheckpointError::Damaged("its checksum does not match"));
        }
        Ok(trainer)
    }

    fn from_header(file: &mut Summed<impl Read>) -> Result<Self, CheckpointError> {
        const INVALID: CheckpointError = CheckpointError::Damaged("its header is not valid");
        match file.next() {
            Ok(MAGIC) => {}
            Ok(WEIGHTS_MAGIC) => return Err(CheckpointError::Weights),
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error.into()),
            _ => return Err(CheckpointError::Foreign),
        }
        let baseline = match u16::from_le_bytes(file.next()?) {
            WITHOUT_BASELINE => false,
            WITH_BASELINE => true,
            other => return Err(CheckpointError::Version(other)),
        };
        let [count, largest_exponent] = file.next()?;
        let (optimism, moves) = (u32::from_le_bytes(file.next()?), u64::from_le_bytes(file.next()?));
        let tuples = (0..count).map(|_| Tuple::from_bytes(&file.next()?).ok_or(INVALID)).collect::<Result<_, _>>()?;
        let largest_tile = Tile::from_exponent(largest_exponent).ok_or(INVALID)?;
        match Self::new(Design { tuples, optimism, largest_tile, baseline }) {
            Ok(mut trainer) => {
                trainer.moves = moves;
                Ok(trainer)
            }
            Err(TrainError::Memory(error)) => Err(error.into()),
            Err(_) => Err(INVALID),
        }
    }
}

/// A file, and the checksum of what has been read from it.
struct Summed<R> {
    file: R,
    checksum: crc32fast::Hasher,
}

impl<R: Read> Summed<R> {
    fn fill(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact(bytes)?;
        self.checksum.update(bytes);
        Ok(())
    }

    fn next<const N: usize>(&mut self) -> io::Result<[u8; N]> {
        let mut bytes = [0; N];
        self.fill(&mut bytes).map(|()| bytes)
    }
}

/// The positions of the bits that are set, lowest first.
fn places(mut bits: u16) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let place = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        place
    })
}
