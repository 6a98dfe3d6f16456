//! Draws the dialogs: notices, the win and the end of a game.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use twenty48_core::Tile;

use super::{
    board::{self, Sprite, TILE_SIZE},
    screen::{Action, Screen},
    state::Ui,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Style},
    geometry::{Rect, SCREEN},
};

const BUTTON_HEIGHT: i16 = 44;

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_game_over(&self, view: &mut View) {
        let game = self.saves.game();
        let (title, color) = if game.won() { ("You won!", theme::GOLD) } else { ("Game over", theme::TEXT) };
        let buttons = [("Try again", Action::NewGame), ("Menu", Action::Open(Screen::Menu))];
        let body = draw_card(view, title, color, if self.is_unconnected() { 134 } else { 92 }, &buttons);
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
            None if self.is_unconnected() => {
                view.scene.text(line, Style(Font::Small, theme::MUTED, Align::Center), "To get on the leaderboard:");
                view.button(Rect { y: line.bottom(), height: 40, ..body }, "Connect", Action::Connect, Emphasis::Plain);
            }
            None if self.saves.unsynced() > 0 => {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        hardware::TlsError,
        net::AddressError,
        sync::Failure::{self, *},
    };

    #[test]
    fn the_longest_causes_are_shown_whole() {
        let causes: [Failure; 9] = [
            Unreachable,
            NotTheApi(200),
            Redirected,
            Unproven,
            InviteOnly,
            DefaultServer(AddressError::Path),
            Tls(TlsError::Protocol),
            Tls(TlsError::NotAnIssuer),
            Tls(TlsError::Unsupported),
        ];
        for cause in causes {
            let mut view = View::new();
            draw_notice(&mut view, "Not done", theme::DANGER, &cause, &[("OK", Action::Back)]);
            assert!(view.scene.texts().all(|line| !line.ends_with('…')), "{cause}");
        }
    }
}
