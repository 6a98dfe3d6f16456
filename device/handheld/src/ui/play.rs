//! The game screen: moves, new games, hints and auto-play.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Direction;

use super::{
    animation::{self, Animation},
    board,
    screen::{Action, Help, Question, Screen},
    state::{Play, Ui},
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Scene, Style},
    engine::Engine,
    geometry::Rect,
    sound::{Samples, Sound},
};

const MOVE_TIME: Duration = Duration::from_millis(200);

/// This also bounds how fast auto-play wears the flash.
const AUTO_MOVE_TIME: Duration = Duration::from_millis(140);

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    /// Plays at once. An animation that is still running is dropped, so input never waits for one.
    pub(super) fn push(&mut self, direction: Direction) {
        if self.screen != Screen::Game || self.home() != Screen::Game {
            return;
        }
        let before = self.saves.game();
        let Some(played) = self.saves.play(direction) else { return };
        let (after, is_auto) = (self.saves.game(), self.is_auto_playing());
        let wins = after.won() && !before.won();
        if wins && is_auto {
            self.saves.mark_win_seen();
        }
        let length = if is_auto { AUTO_MOVE_TIME } else { MOVE_TIME };
        self.play = Play {
            animation: Some(Animation::of_move(before.board(), direction, self.now, length)),
            help: (is_auto && !after.is_over()).then_some(Help::Auto),
            hint: None,
        };
        let slide = if played.gained > 0 { Sound::Merge } else { Sound::Move };
        let ending = if wins { Some(Sound::Win) } else { after.is_over().then_some(Sound::GameOver) };
        self.sound = Some(Samples::new([slide, Sound::NewTile].into_iter().chain(ending)));
        self.active_at = self.now;
        self.is_changed = true;
    }

    pub(super) fn advance_play(&mut self) {
        if self.play.animation.take_if(|animation| animation.has_ended(self.now)).is_some() {
            self.is_changed = true;
            if self.screen == Screen::Game && self.home() != Screen::Game {
                self.open(self.home());
            }
        }
    }

    pub(super) fn ask_for_new_game(&mut self) {
        let game = self.saves.game();
        if game.score() > 0 && !game.is_over() {
            self.open(Screen::Confirm(Question::NewGame))
        } else {
            self.new_game()
        }
    }

    pub(super) fn new_game(&mut self) {
        self.saves.new_game();
        self.play = Play { animation: Some(Animation::of_new_game(self.now, MOVE_TIME)), ..Play::default() };
        self.sound = Some(Samples::new([Sound::NewTile]));
        self.open(Screen::Game);
    }

    pub(super) fn keep_going(&mut self) {
        self.saves.mark_win_seen();
        self.open(Screen::Game);
    }

    pub(super) fn ask_for_help(&mut self, help: Help) {
        if self.saves.assisted() { self.start_help(help) } else { self.open(Screen::Confirm(Question::Help(help))) }
    }

    pub(super) fn start_help(&mut self, help: Help) {
        self.saves.mark_assisted();
        self.play.help = Some(help);
        self.open(Screen::Game);
    }

    /// Nobody can be asked at boot, so a game that a person has scored in is ended, and stays unassisted.
    pub(super) fn boot_into_auto_play(&mut self) {
        let game = self.saves.game();
        if game.is_over() || (game.score() > 0 && !self.saves.assisted()) {
            self.saves.new_game();
        } else if game.won() {
            self.saves.mark_win_seen();
        }
        self.start_help(Help::Auto);
    }

    /// Returns whether it was playing.
    pub(super) fn stop_auto_play(&mut self) -> bool {
        let was_playing = self.play.help.take_if(|help| *help == Help::Auto).is_some();
        self.is_changed |= was_playing;
        was_playing
    }

    /// Whether it is time to search, and then to call [`Ui::use_best_move`].
    pub fn wants_a_move(&self) -> bool {
        self.play.help.is_some() && self.screen == Screen::Game && !self.is_animating()
    }

    pub fn use_best_move(&mut self, best: Option<Direction>) {
        match (self.play.help, best) {
            (Some(Help::Auto), Some(direction)) => self.push(direction),
            _ => self.play = Play { hint: best, ..Play::default() },
        }
        self.is_changed = true;
    }

    pub fn engine(&self) -> Engine {
        Engine::from_setting(self.saves.settings().engine)
    }

    pub fn hint(&self) -> Option<Direction> {
        self.play.hint
    }

    pub fn is_auto_playing(&self) -> bool {
        self.play.help == Some(Help::Auto)
    }

    pub fn is_animating(&self) -> bool {
        self.play.animation.is_some()
    }

    /// Auto-play counts as settled between two of its moves.
    pub fn is_settled(&self) -> bool {
        !self.is_animating() && (self.is_auto_playing() || !self.wants_a_move())
    }

    pub(super) fn draw_game(&self, view: &mut View) {
        let game = self.saves.game();
        let caption = if self.saves.assisted() { ("ASSISTED", theme::GOLD) } else { ("SCORE", theme::MUTED) };
        draw_score(&mut view.scene, 6, caption, game.score());
        let caption = if self.flash_is_failing { ("CANNOT SAVE", theme::DANGER) } else { ("BEST", theme::MUTED) };
        draw_score(&mut view.scene, 122, caption, self.saves.best_score());

        board::draw_grid(&mut view.scene);
        let mut draw = |sprite| board::draw_tile(&mut view.scene, sprite);
        match self.play.animation {
            Some(animation) => animation.sprites(game.board(), self.now, draw),
            None => animation::resting(game.board()).for_each(|(_, sprite)| draw(sprite)),
        }
        if let Some(direction) = self.play.hint {
            board::draw_hint(&mut view.scene, direction);
        }

        let buttons = [
            (6, 78, "New game", Action::NewGame),
            (88, 46, "Hint", Action::Help(Help::Hint)),
            (138, 46, "Auto", Action::Help(Help::Auto)),
            (188, 46, "Menu", Action::Open(Screen::Menu)),
        ];
        for (x, width, label, action) in buttons {
            let is_at_work = self.play.help.map(Action::Help) == Some(action);
            let area = Rect::new(x, 278, width, 38);
            let ink =
                view.blank_button(area, label, action, if is_at_work { Emphasis::Primary } else { Emphasis::Plain });
            view.scene.text(area, Style(Font::Heavy13, ink, Align::Center), label);
        }
        if self.needs_attention() {
            view.scene.fill(Rect::new(224, 281, 7, 7), 4, theme::DANGER);
        }
    }
}

fn draw_score(scene: &mut Scene, x: i16, (caption, color): (&str, Color), score: u32) {
    let card = Rect::new(x, 4, 112, 38);
    scene.fill(card, 8, theme::CARD);
    scene.text(Rect { y: 7, height: 13, ..card }, Style(Font::Small, color, Align::Center), caption);
    scene.text(Rect { y: 21, height: 18, ..card }, Style(Font::Heavy19, theme::TEXT, Align::Center), score);
}
