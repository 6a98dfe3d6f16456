//! Uploads a finished game, and follows what the server's engine check makes of it.

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, Call, Code, Setback},
    check::{Check, Marked},
    json,
    link::Link,
};
use crate::{
    hardware::{Clock, Stack, Tls},
    save::{Token, Unsent},
};

impl<F: MultiwriteNorFlash> Link<'_, F> {
    pub(super) async fn send_game(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        token: &Token,
        game: Unsent,
    ) -> Result<(), Setback> {
        match api.upload(token, self.saves, game).await {
            Ok((rank, id)) => {
                self.saves.settle(&game, Ok(()));
                self.saves
                    .change_profile(|profile| profile.account.iter_mut().for_each(|account| account.has_games = true));
                self.change(|state| {
                    // Assisted games have their own leaderboard, so auto-play does not wear the flash with copies.
                    state.is_leaderboard_due |= !game.assisted;
                    if game.seed == self.saves.game().seed() {
                        state.rank = rank.map(|rank| (game.seed, rank));
                        state.check = id.and_then(|id| Check::of(&game, id, api.clock.now()));
                    }
                });
            }
            Err(Setback { code: Some(Code::Refusal(refusal)), .. }) => {
                self.saves.settle(&game, Err(refusal));
                self.change(|state| state.is_set_aside_unseen = true);
            }
            Err(setback) => return Err(setback),
        }
        Ok(())
    }

    /// The game is safely stored, and an older server has no such route, so a failure here is not the sync's.
    pub(super) async fn fetch_check(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        check: &Check,
    ) -> Result<(), Setback> {
        let read = |reply: json::Check<'_>| {
            let marked =
                reply.assisted_by.map(|by| if by == "engine_match" { Marked::EngineMatch } else { Marked::BySite });
            Some((reply.pending, marked))
        };
        let call = Call { path: ["/games/", &check.id, "/check"], ..Call::new("GET", "") };
        let (ask_again, marked) = match api.call(call, read).await {
            Ok(answer) => answer,
            Err(setback @ Setback { retry_after: Some(_), .. }) => return Err(setback),
            Err(setback) => (setback.code.is_none(), None),
        };
        self.change(|state| {
            state.check = check.again(api.clock.now()).filter(|_| ask_again);
            state.marked = marked.map(|why| (check.seed, why));
            state.is_leaderboard_due |= marked.is_some();
        });
        Ok(())
    }
}
