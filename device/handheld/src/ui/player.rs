//! The screens about who plays: whose the scores are, the code for a phone, and the paired player.

use core::fmt::Display;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    screen::{Action, Field, Purpose, Question, Screen},
    state::Ui,
    text::clipped,
    theme,
    view::{Emphasis, View},
};
use crate::{
    draw::{Align, Color, Font, Style},
    geometry::Rect,
    sync::{Failure, Offer, Phone, Scores, Status},
};

const FOOT: Rect = Rect::new(6, 278, 228, 38);

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_whose(&self, view: &mut View, purpose: Purpose) {
        view.header("Whose scores?");
        let Scores { sent_as, unsent, is_in_play, .. } = self.link.scores();
        let moving: [Option<String<128>>; 3] = [
            sent_as.map(|name| clipped(format_args!("Those sent as {name}"))),
            (unsent > 0)
                .then(|| clipped(format_args!("{unsent} game{} not yet sent", if unsent == 1 { "" } else { "s" }))),
            is_in_play.then(|| clipped("The game in play")),
        ];
        let text = match purpose {
            _ if moving.iter().all(Option::is_none) => {
                "This handheld lists earlier scores, which do not move. They stay with the player who got them."
            }
            Purpose::Naming => "These scores of this handheld will go under the name that you type:",
            Purpose::Pairing => "These scores of this handheld will join your player for good:",
        };
        draw_message(view, Rect::new(6, 48, 228, 96), theme::TEXT, text);
        for (row, line) in (0..).zip(moving.iter().flatten()) {
            view.scene.text(Rect::new(6, 150 + row * 21, 228, 21), Style(Font::Body, theme::GOLD, Align::Center), line);
        }
        view.button(Rect::new(6, 220, 228, 44), "They are mine", Action::Proceed(purpose), Emphasis::Primary);
        let ask = Action::Open(Screen::Confirm(Question::NewOwner(purpose)));
        view.button(Rect::new(6, 272, 228, 44), "Start as a new player", ask, Emphasis::Plain);
    }

    pub(super) fn draw_phone(&self, view: &mut View) {
        let (phone, card) = (self.link.phone(), Rect::new(6, 48, 228, 172));
        match &phone {
            Phone::Offered(_) => view.header_with_note("Who are you?", "Scan this with your phone"),
            _ => self.draw_step(view, "Who are you?", 3),
        }
        match phone {
            Phone::Offered(_) if !self.link.is_online() => draw_message(view, card, theme::DANGER, Failure::Offline),
            Phone::Offered(offer) => draw_offer(view, &offer),
            Phone::Failed(failure) => {
                draw_message(view, card, theme::DANGER, failure);
                let buttons = [("Try again", Action::Proceed(Purpose::Pairing)), ("Server", Action::Look)];
                view.button_pair(Rect { y: 234, ..FOOT }, buttons, Emphasis::Primary);
            }
            _ => draw_message(view, card, theme::MUTED, "Asking the server…"),
        }

        let type_a_code = ("Type a code", Action::Edit(Field::Code));
        let has_no_player = matches!(self.link.status(), Status::Unauthorized | Status::Failed(Failure::InviteOnly));
        if self.link.is_paired() || has_no_player {
            view.button(FOOT, type_a_code.0, type_a_code.1, Emphasis::Plain);
        } else {
            view.button_pair(FOOT, [type_a_code, ("Just a name", Action::Edit(Field::Name))], Emphasis::Plain);
        }
    }

    pub(super) fn draw_paired(&self, view: &mut View) {
        view.header("Paired");
        let name = self.link.player().map(|player| player.name).unwrap_or_default();
        draw_message(view, Rect::new(6, 48, 228, 92), theme::GOOD, format_args!("You play as {name}."));
        let note = "Finished games go to that player. Its name and its devices are managed in the browser.";
        view.paragraph(Rect::new(12, 146, 216, 70), Style(Font::Small, theme::MUTED, Align::Center), note);
        view.button(Rect::new(6, 226, 228, 44), "Play", Action::Open(self.home()), Emphasis::Primary);
        let unpair = ("Unpair", Action::Open(Screen::Confirm(Question::Unpair)));
        view.button_pair(FOOT, [("Pair again", Action::AskWhose(Purpose::Pairing)), unpair], Emphasis::Plain);
    }
}

fn draw_offer(view: &mut View, Offer { code, url }: &Offer) {
    view.scene.qr_code(Rect::new(27, 45, 185, 185), url);
    let page = url.trim_start_matches("http://").trim_end_matches(code.as_str()).trim_end_matches('/');
    let line = Rect::new(2, 233, 236, 18);
    let lead = Some("Or open ").filter(|lead| Font::Small.width(lead) + Font::Small.width(page) <= line.width);
    view.scene.text(
        line,
        Style(Font::Small, theme::MUTED, Align::Center),
        format_args!("{}{page}", lead.unwrap_or_default()),
    );
    let (first, second) = code.split_at(code.len() / 2);
    view.scene.text(
        Rect::new(6, 252, 228, 24),
        Style(Font::Heavy24, theme::TEXT, Align::Center),
        format_args!("{first} {second}"),
    );
}

fn draw_message(view: &mut View, card: Rect, color: Color, text: impl Display) {
    view.scene.fill(card, 10, theme::CARD);
    view.paragraph(card.grown(-8), Style(Font::Body, color, Align::Center), text);
}
