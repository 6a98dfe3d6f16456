//! A model of NOR flash: a write only clears bits, an erase sets a whole sector, and the power can fail inside either.

use std::{
    cell::RefCell,
    fs::{File, TryLockError},
    io::{self, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
    rc::Rc,
    time::Duration,
};

use embedded_storage::nor_flash::{
    ErrorType, MultiwriteNorFlash, NorFlash, NorFlashErrorKind, ReadNorFlash, check_erase, check_read, check_write,
};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_handheld::save::{PARTITION_BYTES, SECTOR_BYTES};

const BYTES: usize = PARTITION_BYTES as usize;
const SECTOR: usize = SECTOR_BYTES as usize;

// Typical figures for the 25Q32 family, with room for the ROM's driver.
const ERASE_TIME: Duration = Duration::from_millis(45);
const WRITE_TIME: Duration = Duration::from_micros(60);
const WRITE_TIME_A_BYTE: Duration = Duration::from_nanos(2_500);

/// A handle on the saves' partition, which outlives a boot.
#[derive(Clone)]
pub struct Flash(Rc<RefCell<Chip>>);

struct Chip {
    bytes: Vec<u8>,
    file: Option<File>,
    erases: Vec<u64>,
    operations: u64,
    busy: Duration,
    power: Power,
}

enum Power {
    On,
    Failing { operations_left: u64, erases_only: bool, seed: u64 },
    Off,
}

impl Flash {
    /// As it leaves the factory.
    pub fn blank() -> Self {
        Self::holding(&[])
    }

    /// Starts with `image`, and is blank after it.
    pub fn holding(image: &[u8]) -> Self {
        let mut bytes = image.to_vec();
        bytes.resize(BYTES, 0xFF);
        let erases = vec![0; BYTES / SECTOR];
        let chip = Chip { bytes, file: None, erases, operations: 0, busy: Duration::ZERO, power: Power::On };
        Self(Rc::new(chip.into()))
    }

    /// Keeps every write in a file, which is made if it is missing or empty. A file of another size is refused
    /// untouched, since its name was probably given by mistake.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let mut file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another simulator is using it"));
        }
        let mut image = vec![0xFF; BYTES];
        match file.metadata()?.len() {
            0 => file.write_all(&image)?,
            size if size == BYTES as u64 => file.read_exact(&mut image)?,
            size => return Err(io::Error::other(format!("it holds {size} bytes, and a flash file holds {BYTES}"))),
        }
        let flash = Self::holding(&image);
        flash.0.borrow_mut().file = Some(file);
        Ok(flash)
    }

    /// A copy of every byte.
    pub fn image(&self) -> Vec<u8> {
        self.0.borrow().bytes.clone()
    }

    /// How often each sector has been erased.
    pub fn erases(&self) -> Vec<u64> {
        self.0.borrow().erases.clone()
    }

    /// How many writes and erases there have been.
    pub fn operations(&self) -> u64 {
        self.0.borrow().operations
    }

    /// How long writes and erases have stalled the processor since the last call.
    pub fn take_busy(&self) -> Duration {
        std::mem::take(&mut self.0.borrow_mut().busy)
    }

    /// Lets so many writes and erases finish, and cuts the power inside the next. `seed` decides how far that got.
    pub fn cut_power_after(&self, operations: u64, seed: u64) {
        self.0.borrow_mut().power = Power::Failing { operations_left: operations, erases_only: false, seed };
    }

    /// Cuts the power inside the next erase.
    pub fn cut_power_in_erase(&self, seed: u64) {
        self.0.borrow_mut().power = Power::Failing { operations_left: 0, erases_only: true, seed };
    }

    /// False once a cut has happened, until the power is restored.
    pub fn has_power(&self) -> bool {
        !matches!(self.0.borrow().power, Power::Off)
    }

    /// Turns the power on again, and cancels any cut that has not happened yet.
    pub fn restore_power(&self) {
        self.0.borrow_mut().power = Power::On;
    }
}

impl Chip {
    /// Takes each byte of `range` to its `goal`, or some of the way if the power fails.
    fn change(
        &mut self,
        range: Range<usize>,
        is_erase: bool,
        goal: impl Fn(usize, u8) -> u8,
    ) -> Result<(), NorFlashErrorKind> {
        let mut tear = None;
        match &mut self.power {
            Power::Off => return Err(NorFlashErrorKind::Other),
            Power::Failing { erases_only, .. } if *erases_only && !is_erase => {}
            Power::Failing { operations_left: 0, seed, .. } => {
                tear = Some(Tear::new(*seed, range.len()));
                self.power = Power::Off;
            }
            Power::Failing { operations_left, .. } => *operations_left -= 1,
            Power::On => {}
        }
        self.operations += 1;
        for (index, byte) in self.bytes[range.clone()].iter_mut().enumerate() {
            *byte ^= (*byte ^ goal(index, *byte)) & tear.as_mut().map_or(0xFF, |tear| tear.done_bits(index));
        }
        if let Some(file) = &mut self.file {
            let kept = file.seek(SeekFrom::Start(range.start as u64)).and_then(|_| file.write_all(&self.bytes[range]));
            kept.or(Err(NorFlashErrorKind::Other))?;
        }
        if tear.is_some() { Err(NorFlashErrorKind::Other) } else { Ok(()) }
    }
}

/// Which bits an interrupted operation reached: a random share of those in a random span. Chips promise no order.
struct Tear {
    random: ChaCha8Rng,
    span: Range<usize>,
    chance_in_256: u32,
}

impl Tear {
    fn new(seed: u64, bytes: usize) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut below = |bound: usize| random.next_u32() as usize % bound;
        let span = [0..bytes, 0..below(bytes + 1), below(bytes + 1)..bytes][below(3)].clone();
        let chance_in_256 = [1, 128, 255, 256][below(4)];
        Self { random, span, chance_in_256 }
    }

    fn done_bits(&mut self, index: usize) -> u8 {
        let draws = self.random.next_u64().to_le_bytes();
        let bits = draws.iter().fold(0, |bits, &draw| bits << 1 | u8::from(u32::from(draw) < self.chance_in_256));
        if self.span.contains(&index) { bits } else { 0 }
    }
}

impl ErrorType for Flash {
    type Error = NorFlashErrorKind;
}

impl ReadNorFlash for Flash {
    const READ_SIZE: usize = 4;

    fn read(&mut self, offset: u32, bytes: &mut [u8]) -> Result<(), Self::Error> {
        check_read(self, offset, bytes.len()).expect("a read is aligned and inside the partition");
        bytes.copy_from_slice(&self.0.borrow().bytes[offset as usize..][..bytes.len()]);
        Ok(())
    }

    fn capacity(&self) -> usize {
        BYTES
    }
}

impl NorFlash for Flash {
    const WRITE_SIZE: usize = 4;
    const ERASE_SIZE: usize = SECTOR;

    fn write(&mut self, offset: u32, bytes: &[u8]) -> Result<(), Self::Error> {
        check_write(self, offset, bytes.len()).expect("a write is aligned and inside the partition");
        let chip = &mut *self.0.borrow_mut();
        chip.busy += WRITE_TIME + WRITE_TIME_A_BYTE * bytes.len() as u32;
        chip.change(offset as usize..offset as usize + bytes.len(), false, |index, old| old & bytes[index])
    }

    fn erase(&mut self, from: u32, to: u32) -> Result<(), Self::Error> {
        check_erase(self, from, to).expect("an erase is of whole sectors inside the partition");
        let chip = &mut *self.0.borrow_mut();
        (from as usize..to as usize).step_by(SECTOR).try_for_each(|start| {
            chip.busy += ERASE_TIME;
            chip.erases[start / SECTOR] += 1;
            chip.change(start..start + SECTOR, true, |_, _| 0xFF)
        })
    }
}

impl MultiwriteNorFlash for Flash {}
