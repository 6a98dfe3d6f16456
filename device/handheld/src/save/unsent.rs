//! Lets the sync read the finished games that wait for the server, and record what the server made of them.

use core::fmt;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Seed;

use super::{outbox::Refusal, saves::Saves, sector::Mark};

/// A finished game that waits for the server, and how far its moves have been read.
#[derive(Clone, Copy, Debug)]
pub struct Unsent {
    /// The seed that it started from.
    pub seed: Seed,
    /// Its last score.
    pub score: u32,
    /// How many moves it has.
    pub turn: u32,
    /// Whether it had a hint or auto-play.
    pub assisted: bool,
    number: u32,
    next_slot: u32,
    moves_read: u32,
}

/// The games that the server has refused for good. They stay until the outbox needs their room.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetAside {
    /// How many there are.
    pub games: usize,
    /// Why the last one was refused.
    pub latest: Refusal,
}

impl fmt::Display for SetAside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cause = match self.latest {
            Refusal::SeedTaken => "another player has handed in the same game",
            Refusal::IllegalMove => "the server found an illegal move",
            Refusal::InvalidRequest => "the server could not read the replay",
        };
        write!(f, "{} game{} set aside: {cause}.", self.games, if self.games == 1 { "" } else { "s" })
    }
}

impl<F: MultiwriteNorFlash> Saves<F> {
    /// How many finished games the server does not have yet.
    pub fn unsynced(&self) -> usize {
        self.games.borrow().unsynced(self.resend())
    }

    /// The best game that waits.
    pub fn next_unsent(&self) -> Option<Unsent> {
        let games = self.games.borrow();
        let game = games.outbox.next_to_send(self.resend())?;
        let (header, ..) = games.pool.find(game.number, 0)?.read(&mut *self.flash.borrow_mut())?;
        Some(Unsent {
            seed: header.seed,
            score: game.summary.score,
            turn: game.summary.turn,
            assisted: game.is_assisted(),
            number: game.number,
            next_slot: 0,
            moves_read: 0,
        })
    }

    /// Reads the game's next moves into `buffer`, as a replay's letters. The result is empty after the last move, and
    /// `None` if the game has meanwhile been dropped to make room.
    pub fn read_moves<'b>(&self, game: &mut Unsent, buffer: &'b mut [u8]) -> Option<&'b [u8]> {
        let wanted = buffer.len().min((game.turn - game.moves_read) as usize);
        let (games, flash) = (self.games.borrow(), &mut *self.flash.borrow_mut());
        games.pool.find(game.number, 0)?;
        let mut moves = games.pool.moves(flash, game.number, game.next_slot);
        for letter in &mut buffer[..wanted] {
            // Moves lost to flash damage are sent as spaces, which a replay allows, so they cannot block the outbox.
            *letter = moves.next().map_or(b' ', |direction| direction.letter() as u8);
        }
        (game.next_slot, game.moves_read) = (moves.slot, game.moves_read + wanted as u32);
        (!flash.failed).then_some(&buffer[..wanted])
    }

    /// Takes a game out of the outbox, because the server has accepted it or refused it for good.
    pub fn settle(&self, game: &Unsent, outcome: Result<(), Refusal>) {
        self.games.borrow_mut().outbox.mark(game.number, outcome.map_or_else(Refusal::mark, |()| Mark::Sent));
        self.change_profile(|profile| profile.resend = profile.resend.filter(|&number| number != game.number));
    }

    /// The games that the server has refused, if there are any.
    pub fn set_aside(&self) -> Option<SetAside> {
        let games = self.games.borrow();
        let refused = games.outbox.games.iter().filter_map(|game| Some((game.number, game.refusal()?)));
        let (_, latest) = refused.clone().max_by_key(|&(number, _)| number)?;
        Some(SetAside { games: refused.count(), latest })
    }

    /// The best game's score, if a server has taken that game.
    pub(crate) fn best_sent(&self) -> Option<u32> {
        let games = self.games.borrow();
        games.outbox.best().filter(|game| game.marks.has(Mark::Sent)).map(|game| game.summary.score)
    }

    /// Puts the best game back in the outbox, for a player who does not have it.
    pub(crate) fn resend_best(&self) {
        let best = self.games.borrow().outbox.best().map(|game| game.number);
        self.change_profile(|profile| profile.resend = best);
    }
}
