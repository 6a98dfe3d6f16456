//! Draws the dialogs: questions, notices, the win and the end of a game.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Tile;

use super::{
    board::{self, Sprite, TILE_SIZE},
    screen::{Action, Help, Question, Screen},
    state::Ui,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Style},
    geometry::{Rect, SCREEN},
};

const BUTTON_HEIGHT: i16 = 44;

impl Question {
    pub(super) fn draw(self, view: &mut View) {
        let (title, text) = match self {
            Self::NewGame => ("New game?", "This game ends here, with the score that it has now."),
            Self::Help(Help::Hint) => ("Take a hint?", "The game becomes assisted, and will not count as your best."),
            Self::Help(Help::Auto) => ("Let it play?", "The game becomes assisted, and will not count as your best."),
            Self::Merge => ("Pair?", "The scores of this handheld will join the other player’s for good."),
            Self::SameServer => {
                ("Same server?", "Yes keeps your player, if the server only moved. No starts a new player there.")
            }
            Self::NewPlayer => ("New player?", "Your best game and those not yet sent go to a new player."),
        };
        let no = if self == Self::SameServer { Action::UseOtherServer } else { Action::Back };
        draw_notice(view, title, theme::TEXT, text, &[("Yes", Action::Yes(self)), ("No", no)]);
    }
}

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_game_over(&self, view: &mut View) {
        let game = self.saves.game();
        let (title, color) = if game.won() { ("You won!", theme::GOLD) } else { ("Game over", theme::TEXT) };
        let buttons = [("Try again", Action::NewGame), ("Menu", Action::Open(Screen::Menu))];
        let body = draw_card(view, title, color, 92, &buttons);
        if let Some(tile) = game.board().max_tile() {
            let middle = Rect::new(body.x + 4, body.y + 2, TILE_SIZE, TILE_SIZE).middle();
            board::draw_tile(&mut view.scene, Sprite { tile, middle, size: TILE_SIZE });
        }

        let marked = self.link.marked();
        let caption = match self.saves.assisted() || marked.is_some() {
            true => "ASSISTED SCORE",
            false if game.score() >= self.saves.best_score() => "BEST SCORE",
            false => "SCORE",
        };
        let beside = Rect::new(body.x + 64, body.y + 5, body.width - 64, 16);
        view.scene.text(beside, Style(Font::Small, theme::MUTED, Align::Center), caption);
        let score = Rect { y: beside.y + 18, height: 28, ..beside };
        view.scene.text(score, Style(Font::Heavy30, theme::TEXT, Align::Center), game.score());

        let line = Rect { y: body.y + 64, height: 22, ..body };
        let style = |color| Style(Font::Body, color, Align::Center);
        match self.link.rank() {
            _ if let Some(marked) = marked => view.scene.text(line, style(theme::GOLD), marked.reason()),
            Some(rank) if self.saves.assisted() => {
                view.scene.text(line, style(theme::GOOD), format_args!("Assisted rank {rank}"))
            }
            Some(rank) => view.scene.text(line, style(theme::GOOD), format_args!("Your rank is {rank}")),
            None if self.link.server().is_some() && self.saves.unsynced() > 0 => {
                view.scene.text(line, style(theme::MUTED), "Waiting to be sent");
            }
            None => view.scene.text(line, style(theme::MUTED), "No moves are left"),
        }
    }
}

pub(super) fn draw_win(view: &mut View) {
    let buttons = [("Keep going", Action::KeepGoing), ("New game", Action::NewGame)];
    let body = draw_card(view, "You made it!", theme::GOLD, 92, &buttons);
    let middle = Rect { height: 56, ..body }.middle();
    board::draw_tile(&mut view.scene, Sprite { tile: Tile::GOAL, middle, size: TILE_SIZE });
    let line = Rect { y: body.y + 64, height: 22, ..body };
    view.scene.text(line, Style(Font::Body, theme::MUTED, Align::Center), "How far can you go?");
}

pub(super) fn draw_notice(view: &mut View, title: &str, color: Color, text: impl Display, buttons: &[(&str, Action)]) {
    let body = draw_card(view, title, color, 100, buttons);
    view.paragraph(body, Style(Font::Body, theme::MUTED, Align::Center), text);
}

/// Dims the screen, draws a card with a row of buttons, and returns the room between those and the title.
fn draw_card(view: &mut View, title: &str, color: Color, body_height: i16, buttons: &[(&str, Action)]) -> Rect {
    view.scene.veil(SCREEN, theme::PAGE);
    let card = Rect::around(SCREEN.middle(), 220, 52 + body_height + BUTTON_HEIGHT + 14);
    view.scene.fill(card.grown(1), 15, theme::BUTTON);
    view.scene.fill(card, 14, theme::CARD);
    let inner = card.grown(-10);
    view.scene.text(Rect { height: 36, ..inner }, Style(Font::Heavy24, color, Align::Center), title);

    let pitch = (inner.width + 8) / buttons.len() as i16;
    for (index, &(label, action)) in (0..).zip(buttons) {
        let area = Rect::new(inner.x + index * pitch, inner.bottom() - BUTTON_HEIGHT, pitch - 8, BUTTON_HEIGHT);
        view.button(area, label, action, if index == 0 { Emphasis::Primary } else { Emphasis::Plain });
    }
    Rect { y: card.y + 50, height: body_height, ..inner }
}
