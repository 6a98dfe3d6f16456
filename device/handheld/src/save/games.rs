//! Holds the current game, writes its moves to flash, and moves it to the outbox when it ends.

use heapless::Vec;
use rand_chacha::{
    ChaCha20Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::{Direction, Game, Move, Seed};

use super::{
    outbox::Outbox,
    partition::Medium,
    pool::Pool,
    sector::{Ending, Header, Mark, Marks, SLOTS, Sector, Summary},
};

/// A full outbox leaves this many sectors free, so that years of offline play do not wear out the last few.
const SPARE_SECTORS: usize = 32;

/// The inputs from which this handheld derives its games' seeds, and its nonces.
#[derive(Clone, Copy)]
pub struct Identity {
    /// The radio's MAC address.
    pub mac: [u8; 6],
    /// Random bytes, fresh at each boot.
    pub entropy: [u8; 32],
}

impl Identity {
    /// The MAC address picks a ChaCha20 stream and the game's number a place in it, so seeds differ between devices and
    /// between boots even if the entropy does not.
    fn seed(&self, number: u32) -> Seed {
        Seed::new(self.draw(0, number))
    }

    /// Seeds become public, so nonces come from a stream of their own.
    pub(super) fn nonce(&self, number: u32) -> [u8; 16] {
        self.draw(1, number)
    }

    fn draw<const N: usize>(&self, purpose: u64, number: u32) -> [u8; N] {
        let mut stream = ChaCha20Rng::from_seed(self.entropy);
        stream.set_stream(self.mac.iter().fold(purpose, |address, &byte| address << 8 | u64::from(byte)));
        stream.set_word_pos(u128::from(number) * 8);
        let mut bytes = [0; N];
        stream.fill_bytes(&mut bytes);
        bytes
    }
}

pub(super) struct Current {
    pub(super) number: u32,
    pub(super) game: Game,
    pub(super) marks: Marks,
    /// The marks that flash has, or `None` until the game has a sector.
    flushed_marks: Option<Marks>,
    unflushed_moves: Vec<Direction, 64>,
    next_slot: u32,
}

impl Current {
    fn new(number: u32, game: Game) -> Self {
        Self { number, game, marks: Marks::default(), flushed_marks: None, unflushed_moves: Vec::new(), next_slot: 0 }
    }

    fn after(number: u32, identity: &Identity) -> Self {
        let number = number.saturating_add(1);
        Self::new(number, Game::new(identity.seed(number)))
    }
}

pub(super) struct Games {
    pub(super) identity: Identity,
    pub(super) current: Current,
    pub(super) outbox: Outbox,
    pub(super) pool: Pool,
}

impl Games {
    /// Games before `first_game` are left out, and their sectors are freed when room is next made.
    #[inline(never)]
    pub(super) fn mount(flash: &mut dyn Medium, identity: Identity, first_game: u32) -> Self {
        let pool = Pool::mount(flash);
        let newest = pool.newest();
        let mut current = Current::after(newest.max(first_game.saturating_sub(1)), &identity);
        let mut outbox = Outbox::default();
        for sector in pool.first_parts() {
            let Some((Header { number, seed, .. }, ending, marks)) = sector.read(flash) else { continue };
            if number < first_game {
                continue;
            }
            if let (Ending::Whole(summary), false) = (&ending, number == newest) {
                outbox.add(number, *summary, marks);
                continue;
            }
            let (game, next_slot) = replay(&pool, flash, number, seed);
            let has_ended = number != newest || next_slot.is_none() || !matches!(ending, Ending::NotYet);
            if has_ended {
                outbox.add(number, Summary { score: game.score(), turn: game.turn() }, marks);
            }
            if number == newest && (!has_ended || game.is_over()) {
                let next_slot = next_slot.unwrap_or_default();
                current = Current { marks, flushed_marks: Some(marks), next_slot, ..Current::new(number, game) };
            }
        }
        Self { identity, current, outbox, pool }
    }

    pub(super) fn play(&mut self, flash: &mut dyn Medium, direction: Direction, resend: Option<u32>) -> Option<Move> {
        if self.current.unflushed_moves.is_full() {
            self.flush(flash, resend);
        }
        let played = self.current.game.play(direction)?;
        self.current.unflushed_moves.push(direction).expect("a flush empties the queue");
        Some(played)
    }

    /// A game that has ended cannot become assisted, or a second upload of it could differ from the first.
    pub(super) fn mark_current(&mut self, mark: Mark) {
        if !(self.current.game.is_over() && matches!(mark, Mark::Assisted)) {
            self.current.marks = self.current.marks.with(mark);
        }
    }

    pub(super) fn start_next(&mut self, flash: &mut dyn Medium, resend: Option<u32>) {
        self.flush(flash, resend);
        self.finish(flash);
        self.current = Current::after(self.current.number, &self.identity);
    }

    /// Forgets every game, and starts another. The profile must record its number before this is flushed.
    pub(super) fn clear(&mut self) {
        self.outbox.games.clear();
        self.current = Current::after(self.current.number, &self.identity);
    }

    /// Whether the game in play is over and not yet in the outbox.
    pub(super) fn is_finishing(&self) -> bool {
        self.current.game.is_over() && !self.outbox.contains(self.current.number)
    }

    /// How many finished games the server does not have yet.
    pub(super) fn unsynced(&self, resend: Option<u32>) -> usize {
        self.outbox.waiting(resend).count() + usize::from(self.is_finishing())
    }

    pub(super) fn is_flushed(&self) -> bool {
        self.current.flushed_marks == Some(self.current.marks)
            && self.current.unflushed_moves.is_empty()
            && !self.is_finishing()
            && self.outbox.games.iter().all(|game| game.is_flushed)
    }

    pub(super) fn flush(&mut self, flash: &mut dyn Medium, resend: Option<u32>) {
        // Marks go before moves, so that a hinted move is never saved in a game that looks unassisted.
        if self.current.flushed_marks != Some(self.current.marks)
            && let Some(sector) = self.sector_of_part(flash, 0, resend)
        {
            let in_outbox = self.outbox.games.iter().find(|game| game.number == self.current.number);
            sector.write_marks(flash, self.current.marks.union(in_outbox.map(|game| game.marks).unwrap_or_default()));
            self.current.flushed_marks = Some(self.current.marks);
        }
        for direction in core::mem::take(&mut self.current.unflushed_moves) {
            let slot = self.current.next_slot;
            if let Some(sector) = self.sector_of_part(flash, slot / SLOTS, resend) {
                sector.write_move(flash, slot % SLOTS, direction);
                self.current.next_slot += 1;
            }
        }
        if self.is_finishing() {
            self.finish(flash);
        }
        for game in self.outbox.games.iter_mut().filter(|game| !game.is_flushed) {
            if let Some(sector) = self.pool.find(game.number, 0) {
                sector.write_marks(flash, game.marks);
            }
            game.is_flushed = true;
        }
    }

    fn finish(&mut self, flash: &mut dyn Medium) {
        let Current { number, game, marks, .. } = self.current;
        if let Some(sector) = self.pool.find(number, 0)
            && !self.outbox.contains(number)
        {
            let summary = Summary { score: game.score(), turn: game.turn() };
            sector.write_summary(flash, summary);
            self.outbox.add(number, summary, marks);
        }
    }

    /// The sector for a part of the game in play, which is allocated if the part has none.
    fn sector_of_part(&mut self, flash: &mut dyn Medium, part: u32, resend: Option<u32>) -> Option<Sector> {
        let Current { number, game, .. } = self.current;
        if let Some(sector) = self.pool.find(number, part) {
            return Some(sector);
        }
        self.make_room(flash, resend);
        self.pool.allocate(flash, Header { number, part: part.try_into().ok()?, seed: game.seed() })
    }

    fn make_room(&mut self, flash: &mut dyn Medium, resend: Option<u32>) {
        let newest = self.pool.newest();
        self.outbox.drop_settled(resend, newest);
        self.pool.release(flash, |number| number != newest && !self.outbox.contains(number));
        while self.pool.free_sectors() <= SPARE_SECTORS
            && let Some(lowest) = self.outbox.drop_lowest(resend, newest)
        {
            self.pool.release(flash, |number| number == lowest);
        }
    }
}

/// Replays a game's saved moves, and returns it with the slot for its next move. If the flash is damaged, the game
/// stops before the first push that shifts nothing, and there is no next slot.
fn replay(pool: &Pool, flash: &mut dyn Medium, number: u32, seed: Seed) -> (Game, Option<u32>) {
    let mut moves = pool.moves(flash, number, 0);
    match Game::replay(seed, &mut moves) {
        Ok(game) => (game, Some(moves.slot)),
        Err(illegal) => {
            let legal = pool.moves(flash, number, 0).take(illegal.turn as usize);
            (Game::replay(seed, legal).unwrap_or(Game::new(seed)), None)
        }
    }
}
