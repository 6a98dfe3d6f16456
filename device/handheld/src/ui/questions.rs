//! The questions that are asked before anything that cannot be undone, and what each answer does.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    dialog::draw_notice,
    screen::{Action, Help, Question, Screen},
    state::{Play, Ui},
    text::clipped,
    theme,
    view::View,
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub(super) fn draw_question(&self, view: &mut View, question: Question) {
        const ASSISTED: &str = "The game becomes assisted, and will not count as your best.";
        let unsent = self.saves.unsynced();
        let lost: String<48> = match unsent {
            0 => clipped("Scores on the server stay."),
            1 => clipped("1 game was never sent, and is lost."),
            _ => clipped(format_args!("{unsent} games were never sent, and are lost.")),
        };
        let (title, text): (_, String<160>) = match question {
            Question::NewGame => ("New game?", clipped("This game ends here, with the score that it has now.")),
            Question::Help(Help::Hint) => ("Take a hint?", clipped(ASSISTED)),
            Question::Help(Help::Auto) => ("Let it play?", clipped(ASSISTED)),
            Question::SameServer => (
                "Same server?",
                clipped("Yes keeps your player, if the server only moved. No starts a new player there."),
            ),
            Question::OtherServer(_) => (
                "Change server?",
                clipped("This one has not shown that it knows your player. Start there as a new player?"),
            ),
            Question::SendBest(score) => (
                "Best game too?",
                clipped(format_args!(
                    "Your {score} would count as played today, unless this server has had it before."
                )),
            ),
            Question::NewPlayer => {
                ("New player?", clipped("Games not yet sent go to a new player. Those already sent do not."))
            }
            Question::NewOwner(_) => {
                ("Erase games?", clipped(format_args!("All games on this handheld are erased. {lost}")))
            }
            Question::Unpair => (
                "Unpair?",
                clipped("Games already sent stay with your player. The rest, and later ones, go to a new player."),
            ),
            Question::Reset => {
                ("Erase it all?", clipped(format_args!("Games, settings, Wi-Fi and player are erased. {lost}")))
            }
        };
        let no = if matches!(question, Question::SameServer | Question::SendBest(_)) {
            Action::No(question)
        } else {
            Action::Back
        };
        draw_notice(view, title, theme::TEXT, text, &[("Yes", Action::Yes(question)), ("No", no)]);
    }

    /// Only a question whose `No` does more than go back is ever answered with false.
    pub(super) fn answer(&mut self, question: Question, is_yes: bool) {
        match question {
            Question::NewGame => self.new_game(),
            Question::Help(help) => self.start_help(help),
            Question::SameServer => self.set_server(Some(is_yes)),
            Question::OtherServer(address) => {
                self.link.choose_other_server(address.into());
                self.go_on();
            }
            Question::SendBest(_) => {
                self.link.send_best_again(is_yes);
                self.go_on();
            }
            Question::NewPlayer | Question::Unpair => {
                self.link.start_as_new_player();
                self.is_guided = false;
                self.go_on();
            }
            Question::NewOwner(purpose) => {
                self.link.start_as_new_owner();
                self.play = Play::default();
                self.proceed_to(purpose);
            }
            Question::Reset => {
                self.link.factory_reset();
                self.play = Play::default();
                self.open(Screen::Game);
            }
        }
    }
}
