//! Allocates flash sectors to games, and reads a game's moves back across its sectors.

use twenty48_core::Direction;

use super::{
    partition::{FIRST_GAME_SECTOR, Medium, PARTITION_BYTES, SECTOR_BYTES},
    sector::{Block, Header, SLOTS, SLOTS_A_BLOCK, Sector, Slot},
};

pub(super) const POOL_SECTORS: usize = (PARTITION_BYTES / SECTOR_BYTES - FIRST_GAME_SECTOR) as usize;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Owner {
    /// 0 for a free sector.
    number: u32,
    part: u8,
}

pub(super) struct Pool {
    owners: [Owner; POOL_SECTORS],
}

fn sector_at(index: usize) -> Sector {
    Sector((FIRST_GAME_SECTOR as usize + index) as u8)
}

impl Pool {
    pub(super) fn mount(flash: &mut dyn Medium) -> Self {
        let owner = |(Header { number, part, .. }, _, _)| Owner { number, part };
        Self { owners: core::array::from_fn(|index| sector_at(index).read(flash).map(owner).unwrap_or_default()) }
    }

    /// The first sector of each game.
    pub(super) fn first_parts(&self) -> impl Iterator<Item = Sector> {
        let firsts = self.owners.iter().enumerate().filter(|(_, owner)| owner.number != 0 && owner.part == 0);
        firsts.map(|(index, _)| sector_at(index))
    }

    pub(super) fn find(&self, number: u32, part: u32) -> Option<Sector> {
        let wanted = Owner { number, part: part.try_into().ok()? };
        self.owners.iter().position(|&owner| owner == wanted).map(sector_at)
    }

    pub(super) fn free_sectors(&self) -> usize {
        self.owners.iter().filter(|owner| owner.number == 0).count()
    }

    /// The number of the newest game, or 0.
    pub(super) fn newest(&self) -> u32 {
        self.owners.iter().map(|owner| owner.number).max().unwrap_or(0)
    }

    /// Takes the first free sector after the newest one, which spreads the wear evenly, also across boots.
    pub(super) fn allocate(&mut self, flash: &mut dyn Medium, header: Header) -> Option<Sector> {
        let newest = (0..POOL_SECTORS).max_by_key(|&index| (self.owners[index].number, self.owners[index].part))?;
        let mut round = (1..=POOL_SECTORS).map(|step| (newest + step) % POOL_SECTORS);
        let index = round.find(|&index| self.owners[index].number == 0)?;
        self.owners[index] = Owner { number: header.number, part: header.part };
        sector_at(index).begin(flash, header);
        Some(sector_at(index))
    }

    /// Frees the sectors of the games that `is_dropped` picks by number.
    pub(super) fn release(&mut self, flash: &mut dyn Medium, is_dropped: impl Fn(u32) -> bool) {
        // Part 0 is freed first, so a power cut can leave unused later parts, but never a game with a part missing.
        for firsts_only in [true, false] {
            for (index, owner) in self.owners.iter_mut().enumerate() {
                if owner.number != 0 && (owner.part == 0 || !firsts_only) && is_dropped(owner.number) {
                    sector_at(index).release(flash);
                    *owner = Owner::default();
                }
            }
        }
    }

    /// A game's moves from `slot` on, counted through all its parts.
    pub(super) fn moves<'a>(&'a self, flash: &'a mut dyn Medium, number: u32, slot: u32) -> Moves<'a> {
        Moves { pool: self, flash, number, slot, block: None }
    }
}

pub(super) struct Moves<'a> {
    pool: &'a Pool,
    flash: &'a mut dyn Medium,
    number: u32,
    /// The slot to read next; at the end, the first blank one.
    pub(super) slot: u32,
    block: Option<Block>,
}

impl Iterator for Moves<'_> {
    type Item = Direction;

    fn next(&mut self) -> Option<Direction> {
        loop {
            if self.block.is_none() || self.slot.is_multiple_of(SLOTS_A_BLOCK) {
                let sector = self.pool.find(self.number, self.slot / SLOTS)?;
                self.block = Some(sector.read_block(self.flash, self.slot % SLOTS));
            }
            match self.block.as_ref()?.get(self.slot) {
                Slot::Blank => return None,
                Slot::Torn => self.slot += 1,
                Slot::Move(direction) => {
                    self.slot += 1;
                    return Some(direction);
                }
            }
        }
    }
}
