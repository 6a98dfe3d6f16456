//! The image's screens against the simulator's, which are the pictures in the manual.

use std::{fs::File, path::Path};

use twenty48_core::Direction;
use twenty48_emulator::Emulator;
use twenty48_simulator::{Options, Simulator, flash::Flash};

use crate::{
    games::{mount, one_move_from_winning},
    hands::*,
    support::*,
};

/// The two devices, with the same saves.
pub struct Twins {
    pub emulator: Emulator,
    pub simulator: Simulator,
}

impl Twins {
    fn boot(flash: &Flash) -> Self {
        let copy = || Flash::holding(&flash.image());
        Self { emulator: boot(copy()), simulator: Simulator::new(Options { flash: copy(), ..Options::default() }) }
    }

    fn swipe(&mut self, direction: Direction) -> &mut Self {
        self.emulator.swipe_toward(direction);
        self.simulator.swipe_toward(direction);
        self
    }

    pub fn press(&mut self, labels: &[&str]) -> &mut Self {
        self.emulator.press_each(labels);
        self.simulator.press_each(labels);
        self
    }

    /// Both are on `screen`, and agree in every pixel and light. The emulator's picture is left in `target/tmp`.
    #[track_caller]
    pub fn compare(&mut self, screen: &str, name: &str) {
        let (emulated, simulated) = (&self.emulator.chips, &self.simulator.chips);
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("emulator-{name}.png"));
        emulated.panel.picture().write_png(File::create(&path).unwrap()).unwrap();
        assert_eq!([self.emulator.screen(), self.simulator.screen()], [screen; 2]);
        assert_eq!(self.emulator.state().texts, self.simulator.state().texts);
        assert!(emulated.panel.picture() == simulated.panel.picture(), "{path:?} differs from the simulator's picture");
        assert_eq!((emulated.backlight.percent(), emulated.led()), (simulated.backlight.percent(), simulated.led()));
    }
}

#[test]
#[ignore = "needs the firmware"]
fn the_main_screens_equal_the_simulator_s() {
    let (flash, winning_move) = one_move_from_winning();
    let mut twins = Twins::boot(&flash);
    twins.compare("game", "game");
    twins.press(&["New game"]).compare("confirm", "new-game");
    twins.press(&["No"]).swipe(winning_move).compare("won", "won");
    twins.press(&["Keep going", "Hint"]).compare("confirm", "assist");
    twins.press(&["Yes"]).compare("game", "hint");
    assert!(twins.emulator.state().hint.is_some());
    twins.press(&["Menu"]).compare("menu", "menu");
    twins.press(&["Brightness"]).compare("menu", "brightness");
    twins.press(&["Leaderboard"]).compare("leaderboard", "leaderboard");
    twins.press(&["Back", "Sync"]).compare("sync", "sync");
    twins.press(&["Back", "Server", "Type", "abc", "a"]).compare("keyboard", "keyboard");
    twins.press(&["Back", "Back", "Panel"]).compare("panel", "panel");
    twins.press(&["Back", "Calibrate"]).compare("calibrate", "calibrate");
    check_budgets(&mut twins.emulator, "screens");

    let (flash, last_move) = one_move_from_the_end();
    Twins::boot(&flash).swipe(last_move).compare("over", "over");
}

fn one_move_from_the_end() -> (Flash, Direction) {
    let flash = Flash::blank();
    let saves = mount(&flash);
    loop {
        let mut game = saves.game();
        let direction = game.board().legal_moves().next().unwrap();
        game.play(direction);
        if game.is_over() {
            saves.flush();
            return (flash, direction);
        }
        saves.play(direction);
    }
}
