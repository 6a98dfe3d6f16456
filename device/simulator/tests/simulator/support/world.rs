//! A handheld's sync, a faulty proxy and the real server, joined up.

use twenty48_core::Game;
use twenty48_handheld::sync::Status;

use super::{
    games::finish_game,
    proxy::Proxy,
    rig::{Rig, at_home},
    server::TestServer,
};

pub struct World {
    pub rig: Rig,
    pub proxy: Proxy,
    pub server: TestServer,
    /// The games that were finished, best first.
    pub games: Vec<Game>,
}

impl World {
    /// Three games wait, and the network has not been tried yet.
    pub fn new() -> Self {
        Self::on(TestServer::start())
    }

    pub fn on(server: TestServer) -> Self {
        let proxy = Proxy::to(server.address());
        let mut world = Self { rig: Rig::new(at_home(&proxy.url)), proxy, server, games: Vec::new() };
        [40, 90, 20].into_iter().for_each(|moves| _ = world.finish_game(moves));
        world
    }

    pub fn synced() -> Self {
        let mut world = Self::new();
        world.assert_syncs();
        world
    }

    pub fn finish_game(&mut self, moves: usize) -> Game {
        let game = finish_game(self.rig.saves, moves);
        self.games.push(game);
        self.games.sort_by_key(|game| !game.score());
        game
    }

    pub fn cut_power(&mut self) {
        self.rig.cut_power(at_home(&self.proxy.url));
    }

    pub fn player_id(&self) -> String {
        self.rig.link.player().unwrap().id.to_string()
    }

    /// The sync comes to rest, having met every fault, with each game on the server once and no other.
    #[track_caller]
    pub fn assert_syncs(&mut self) {
        self.rig.run_to(Status::Synced);
        let mut found = self.server.seeds_of(&self.player_id());
        let mut expected: Vec<_> = self.games.iter().map(|game| game.seed().to_string()).collect();
        found.sort();
        expected.sort();
        assert_eq!((found, self.rig.saves.unsynced(), self.proxy.faults_left()), (expected, 0, 0));
    }
}
