//! Draws whichever screen is current.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    dialog,
    screen::{Question, Screen},
    state::Ui,
    typing,
    view::View,
};

impl<F: MultiwriteNorFlash> Ui<'_, F> {
    pub fn draw(&self, view: &mut View) {
        view.clear();
        // These dialogs have the game behind them.
        match self.screen {
            Screen::Won | Screen::Over | Screen::Confirm(Question::NewGame | Question::Help(_)) => self.draw_game(view),
            _ => {}
        }
        // While a winning or final move is animated, the buttons are drawn but cannot be pressed.
        if self.screen != Screen::Game || self.home() == Screen::Game {
            view.start_buttons(self.cursor);
        }
        match self.screen {
            Screen::Game => self.draw_game(view),
            Screen::Won => dialog::draw_win(view),
            Screen::Over => self.draw_game_over(view),
            Screen::Confirm(question) => self.draw_question(view, question),
            Screen::Menu => self.draw_menu(view),
            Screen::Leaderboard(period) => self.draw_leaderboard(view, period),
            Screen::OwnBest => self.draw_own_best(view),
            Screen::About => self.draw_about(view),
            Screen::Servers { page } => self.draw_servers(view, page),
            Screen::Identifying(address) => self.draw_identifying(view, address),
            Screen::Whose(purpose) => self.draw_whose(view, purpose),
            Screen::Phone => self.draw_phone(view),
            Screen::Paired => self.draw_paired(view),
            Screen::Sync => self.draw_sync(view),
            Screen::Wifi { page } => self.draw_wifi(view, page),
            Screen::Keyboard => self.form.draw(view),
            Screen::Refused => self.draw_refusal(view),
            Screen::Request => self.draw_request(view),
            Screen::NameIsPaired => typing::draw_name_is_paired(view),
            Screen::Panel => self.draw_panel(view),
            Screen::Calibrate(calibrating) => calibrating.draw(view),
        }
    }
}
