//! A seeded run that cuts the power inside writes and erases, and checks every promise of the saves at each boot.
//!
//! `TWENTY48_POWER_CUTS` sets how many cuts it makes.

use std::collections::{HashMap, HashSet};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::{Direction, Game, Seed};
use twenty48_handheld::save::{BEST_GAMES, Saves, Settings};
use twenty48_simulator::flash::Flash;

use crate::support::games::{LONG_GAME, mount, outbox, play, replay};

/// A game as the player saw it.
#[derive(Clone)]
struct Played {
    seed: Seed,
    moves: String,
    /// The turn from which it is assisted.
    assisted_from: Option<usize>,
}

/// What the player has seen. `saved_…` is how it stood at the last flush that had power to the end.
struct Player {
    random: ChaCha8Rng,
    current: Played,
    saved_turn: usize,
    /// The game that `New game` was ending when the power went, and how much of it was saved before.
    ending: Option<(Played, usize)>,
    settings: Settings,
    saved_settings: Settings,
    /// Every game that has ended, with its score.
    finished: HashMap<Seed, (Played, u32)>,
    /// The games that the server has, and those of them that flash must have marked as sent.
    sent: HashSet<Seed>,
    saved_sent: HashSet<Seed>,
    /// The games that were last seen in the outbox, or have ended since.
    waiting: HashSet<Seed>,
    is_online: bool,
}

impl Player {
    fn below(&mut self, bound: u32) -> u32 {
        self.random.next_u32() % bound
    }

    fn begin(&mut self, saves: &Saves<Flash>) {
        let seed = saves.game().seed();
        assert!(!self.finished.contains_key(&seed), "a seed came twice");
        (self.current, self.saved_turn) = (Played { seed, moves: String::new(), assisted_from: None }, 0);
    }

    fn finish(&mut self, game: Played) {
        let score = replay(game.seed, &game.moves).score();
        if score > 0 && !self.finished.contains_key(&game.seed) {
            self.waiting.insert(game.seed);
            self.finished.insert(game.seed, (game, score));
        }
    }

    /// One thing that a player or the sync might do, and then the main loop's flush.
    fn act(&mut self, saves: &Saves<Flash>, flash: &Flash) {
        match self.below(16) {
            0..3 => {
                self.ending = Some((self.current.clone(), self.saved_turn));
                saves.new_game();
                if flash.has_power() {
                    let (game, _) = self.ending.take().unwrap();
                    self.finish(game);
                }
                self.begin(saves);
            }
            3 if !saves.game().is_over() && self.below(3) == 0 => {
                saves.mark_assisted();
                self.current.assisted_from.get_or_insert(self.current.moves.len());
                self.current.moves += &play(saves, 1);
            }
            4..7 => {
                self.settings = Settings { calibration: Some([self.random.next_u32() as i32; 6]), ..self.settings };
                saves.set_settings(self.settings);
            }
            7..11 if self.is_online => {
                if let Some(game) = saves.next_unsent() {
                    saves.settle(&game, Ok(()));
                    self.sent.insert(game.seed);
                }
            }
            11 if self.below(40) == 0 => self.current.moves += &play(saves, usize::MAX),
            // The engine would play a torn move again, which would hide the damage.
            12..14 => {
                let direction = Direction::ALL[self.below(4) as usize];
                self.current.moves.extend(saves.play(direction).map(|_| direction.letter()));
            }
            _ => self.current.moves += &play(saves, 1 + self.random.next_u32() as usize % 6),
        }
        saves.flush();
        if flash.has_power() {
            (self.saved_turn, self.saved_settings) = (self.current.moves.len(), self.settings);
            self.saved_sent.clone_from(&self.sent);
            if saves.game().is_over() {
                self.finish(self.current.clone());
            }
        }
    }

    fn check_boot(&mut self, saves: &Saves<Flash>, flash: &Flash) {
        assert!([self.saved_settings, self.settings].contains(&saves.settings()), "the settings were lost");
        (self.saved_settings, self.settings) = (saves.settings(), saves.settings());
        self.check_game(saves);
        self.check_outbox(flash);
        let unassisted = self.finished.values().filter(|(game, _)| game.assisted_from.is_none());
        let in_play = if saves.assisted() { 0 } else { saves.game().score() };
        let mut scores: Vec<_> = unassisted.map(|&(_, score)| score).collect();
        assert_eq!(saves.best_score(), scores.iter().copied().fold(in_play, u32::max));
        // A game that was over when the power went may enter the list only at the next flush.
        let copy = mount(&Flash::holding(&flash.image()));
        copy.flush();
        scores.sort_by_key(|score| !score);
        scores.truncate(BEST_GAMES);
        assert_eq!(copy.best_games().iter().map(|game| game.score).collect::<Vec<_>>(), scores);
    }

    fn check_game(&mut self, saves: &Saves<Flash>) {
        let game = saves.game();
        match self.ending.take() {
            Some(ending) if ending.0.seed == game.seed() => (self.current, self.saved_turn) = ending,
            Some((ended, _)) => self.finish(ended),
            None => {}
        }
        if game.seed() != self.current.seed {
            // An empty game may give way to the one before it, if that is over, or to another empty one.
            assert!(self.current.moves.is_empty(), "the game in play was lost");
            match self.finished.get(&game.seed()) {
                Some((before, _)) if game.is_over() => self.current = before.clone(),
                _ => self.begin(saves),
            }
        }
        let turn = game.turn() as usize;
        assert!(turn >= self.saved_turn, "saved moves were lost");
        self.current.moves.truncate(turn);
        assert_eq!(game, replay(game.seed(), &self.current.moves));
        match self.current.assisted_from {
            Some(from) if from < turn => assert!(saves.assisted(), "a hinted move is in an unassisted game"),
            Some(_) if !saves.assisted() => self.current.assisted_from = None,
            from => assert_eq!(saves.assisted(), from.is_some()),
        }
        self.saved_turn = turn;
        if game.is_over() {
            self.finish(self.current.clone());
        }
    }

    fn check_outbox(&mut self, flash: &Flash) {
        let copy = Flash::holding(&flash.image());
        mount(&copy).flush();
        let found = outbox(&copy);
        for waiting in &found {
            let (game, score) = &self.finished[&waiting.game.seed];
            let expected = (&game.moves, *score, game.assisted_from.is_some());
            assert_eq!((&waiting.moves, waiting.game.score, waiting.game.assisted), expected);
            assert!(!self.saved_sent.contains(&game.seed), "a game that was sent waits again");
        }
        let seeds: HashSet<_> = found.iter().map(|waiting| waiting.game.seed).collect();
        assert_eq!(seeds.len(), found.len(), "a game waits twice");
        for dropped in self.waiting.iter().filter(|seed| !seeds.contains(seed) && !self.sent.contains(seed)) {
            let better = self.waiting.iter().filter(|seed| self.finished[seed].1 >= self.finished[dropped].1);
            assert!(better.count() > 80 - BEST_GAMES, "a finished game was lost, and not to make room");
        }
        self.sent.retain(|seed| !seeds.contains(seed));
        self.saved_sent.clone_from(&self.sent);
        self.waiting = seeds;
    }
}

#[test]
fn no_power_cut_breaks_a_promise() {
    let cuts: u32 = std::env::var("TWENTY48_POWER_CUTS").map_or(400, |cuts| cuts.parse().expect("a number of cuts"));
    let flash = Flash::blank();
    let mut player = Player {
        random: ChaCha8Rng::seed_from_u64(2048),
        current: Played { seed: mount(&flash).game().seed(), moves: String::new(), assisted_from: None },
        saved_turn: 0,
        ending: None,
        settings: Settings::default(),
        saved_settings: Settings::default(),
        finished: HashMap::new(),
        sent: HashSet::new(),
        saved_sent: HashSet::new(),
        waiting: HashSet::new(),
        is_online: false,
    };
    let (mut in_erases, mut with_full_outbox) = (0, 0);
    for cut in 0..cuts {
        let saves = mount(&flash);
        player.check_boot(&saves, &flash);
        with_full_outbox += u32::from(player.waiting.len() >= 88 - BEST_GAMES);
        player.is_online = cut % 400 >= 300;
        if player.below(4) == 0 {
            flash.cut_power_in_erase(cut.into());
            in_erases += 1;
        } else {
            // A cut that comes early hits a boot that is still repairing the damage of the last cut.
            let life = [4, 20, 120][player.below(3) as usize];
            flash.cut_power_after(player.below(life).into(), cut.into());
        }
        while flash.has_power() {
            player.act(&saves, &flash);
        }
        flash.restore_power();
    }
    player.check_boot(&mount(&flash), &flash);
    let (games, journal_erases) = (player.finished.len(), flash.erases()[0] + flash.erases()[1]);
    println!("{cuts} cuts, {in_erases} aimed at erases, {with_full_outbox} with a full outbox; {games} games finished");
    assert!(cuts < 400 || (with_full_outbox > 0 && journal_erases > 2), "the run missed the hard cases");
}

#[test]
fn no_cut_on_the_way_into_a_second_sector_harms_a_game() {
    let start = Flash::blank();
    let saves = mount(&start);
    let (before, across) = LONG_GAME.split_at(8_060);
    before.iter().for_each(|&direction| _ = saves.play(direction));
    saves.flush();
    let whole = Game::replay(saves.game().seed(), LONG_GAME[..8_070].iter().copied()).unwrap();

    for (operations, seed) in (0..12).flat_map(|operations| (0..3).map(move |seed| (operations, operations * 3 + seed)))
    {
        let flash = Flash::holding(&start.image());
        flash.cut_power_after(operations, seed);
        for has_power_after in [false, true] {
            let saves = mount(&flash);
            let done = saves.game().turn() as usize - before.len();
            across[done..10].iter().for_each(|&direction| assert!(saves.play(direction).is_some()));
            saves.flush();
            assert_eq!(flash.has_power(), has_power_after);
            flash.restore_power();
        }
        assert_eq!(mount(&flash).game(), whole);
    }
}
