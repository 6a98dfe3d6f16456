//! What each request to the server means for the saves.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    Failure, Link, PairingCode, Request, ServerAddress, Tcp,
    api::{Api, Call, Code, Setback},
    json,
};
use crate::{
    hardware::Clock,
    save::{Account, Entry, Name, Player, Refusal, Token, Unsent},
};

/// A claim that merges can be repeated, so it is, while the player watches.
const MERGE_ATTEMPTS: u32 = 3;
const MERGE_PAUSE: Duration = Duration::from_secs(1);

pub(super) enum Job {
    Pair(PairingCode),
    Register,
    Rename(Token, Name),
    Upload(Token, Unsent),
    FetchPlayer(Token),
    FetchLeaderboard,
}

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// An error means that the job is still to do.
    pub(super) async fn perform(&self, api: &mut Api<'_, impl Clock, impl Tcp>, job: &Job) -> Result<(), Setback> {
        match job {
            Job::Pair(code) => {
                let claimed = self.claim(api, code).await;
                self.change(|state| {
                    // If the reply to a merge was lost, the player that comes back shows that it happened.
                    (state.pairing_code, state.is_player_due) = (None, true);
                    state.request = claimed.map_or_else(Request::Failed, |()| Request::Done);
                });
            }
            Job::Register => {
                let server = api.server;
                let call = Call { body: "{}", ..Call::new("POST", "/players") };
                self.adopt(api.call(call, |player| account(server, &player, false)).await?, false);
                self.change(|state| state.is_player_due = false);
            }
            Job::Rename(token, name) => self.send_name(api, token, name).await?,
            Job::Upload(token, game) => self.send_game(api, token, *game).await?,
            Job::FetchPlayer(token) => {
                let call = Call { token: Some(token), ..Call::new("GET", "/players/me") };
                self.update_player(api.call(call, |reply| player(&reply, false)).await?);
                self.change(|state| state.is_player_due = false);
            }
            Job::FetchLeaderboard => self.fetch_leaderboard(api).await?,
        }
        Ok(())
    }

    async fn claim(&self, api: &mut Api<'_, impl Clock, impl Tcp>, code: &str) -> Result<(), Failure> {
        let server = api.server;
        let mut token = self.token().filter(|_| self.pairing_merges());
        let mut attempts = 0;
        loop {
            let body = if token.is_some() { r#"{"merge":true}"# } else { "{}" };
            let call = Call { method: "POST", path: ["/pairings/", code, "/claim"], token: token.as_ref(), body };
            let setback = match api.call(call, |player| account(server, &player, true)).await {
                Ok(account) => {
                    self.adopt(account, token.is_some());
                    return Ok(());
                }
                Err(setback) => setback,
            };
            attempts += 1;
            match setback.code {
                Some(Code::NotFound) => return Err(Failure::UnknownCode),
                // This token has nothing to merge: it is revoked, or an earlier merge went through unheard.
                Some(Code::Unauthorized | Code::Forbidden) if token.is_some() => token = None,
                None if token.is_some() && attempts < MERGE_ATTEMPTS && setback.retry_after.is_none() => {
                    api.clock.sleep(MERGE_PAUSE).await;
                }
                _ => return Err(setback.failure),
            }
        }
    }

    fn adopt(&self, account: Account, has_our_games: bool) {
        if !has_our_games && self.player().is_none_or(|old| old.id != account.player.id) {
            self.saves.resend_best();
        }
        self.saves.change_profile(|profile| {
            profile.new_name.take_if(|_| account.player.paired);
            profile.account = Some(account);
        });
        self.change(|state| (state.is_unauthorized, state.is_leaderboard_due) = (false, true));
    }

    fn update_player(&self, player: Player) {
        self.saves.change_profile(|profile| {
            if let Some(Account { player: known, .. }) = &mut profile.account {
                // Only a merge gives a token to another player.
                *known = Player { paired: known.paired || known.id != player.id, ..player };
            }
        });
    }

    async fn send_name(
        &self,
        api: &mut Api<'_, impl Clock, impl Tcp>,
        token: &Token,
        name: &Name,
    ) -> Result<(), Setback> {
        let body: String<160> = serde_json_core::to_string(&json::Rename { name }).expect("24 escaped letters fit");
        let call = Call { token: Some(token), body: &body, ..Call::new("PATCH", "/players/me") };
        let request = match api.call(call, |reply| player(&reply, false)).await {
            Ok(player) => {
                self.update_player(player);
                Request::Done
            }
            Err(setback) => Request::Failed(match setback.code {
                Some(Code::NameTaken) => Failure::NameTaken,
                Some(Code::Forbidden) => Failure::Paired,
                Some(Code::Refusal(Refusal::InvalidRequest)) => setback.failure,
                _ => return Err(setback),
            }),
        };
        // The player may have typed another name meanwhile.
        if self.saves.profile(|profile| profile.new_name.as_ref() == Some(name)) {
            self.saves.change_profile(|profile| profile.new_name = None);
            self.change(|state| {
                match (&state.request, &request) {
                    (Request::Working, _) => {}
                    (_, Request::Failed(failure)) => state.unseen_refusal = Some(failure.clone()),
                    _ => {}
                }
                state.is_leaderboard_due = true;
                if state.pairing_code.is_none() {
                    state.request = request;
                }
            });
        }
        Ok(())
    }

    async fn send_game(
        &self,
        api: &mut Api<'_, impl Clock, impl Tcp>,
        token: &Token,
        game: Unsent,
    ) -> Result<(), Setback> {
        match api.upload(token, self.saves, game).await {
            Ok(rank) => {
                self.saves.settle(&game, Ok(()));
                self.change(|state| {
                    // Assisted games are on another board, so years of auto-play never rewrite the copy of this one.
                    state.is_leaderboard_due |= !game.assisted;
                    if game.seed == self.saves.game().seed() {
                        state.rank = rank.map(|rank| (game.seed, rank));
                    }
                });
            }
            Err(Setback { code: Some(Code::Refusal(refusal)), .. }) => self.saves.settle(&game, Err(refusal)),
            Err(setback) => return Err(setback),
        }
        Ok(())
    }

    async fn fetch_leaderboard(&self, api: &mut Api<'_, impl Clock, impl Tcp>) -> Result<(), Setback> {
        let id = self.player().map(|player| player.id);
        let to_entry = |entry: &json::Entry<'_>| Entry {
            rank: entry.rank,
            name: json::text(entry.player.name),
            score: entry.score,
            is_own: id.as_deref() == Some(entry.player.id),
        };
        let own_of = |page: &json::Leaderboard<'_>| page.entries.iter().map(to_entry).find(|entry| entry.is_own);
        let keep_top = |page: json::Leaderboard<'_>| {
            self.saves.change_leaderboard(|copy| copy.top = page.entries.iter().map(to_entry).collect());
            Some(own_of(&page))
        };
        let mut own = api.call(Call::new("GET", "/leaderboard?limit=10"), keep_top).await?;
        if let (None, Some(id)) = (&own, &id) {
            let call = Call { path: ["/leaderboard?limit=1&around=", id, ""], ..Call::new("GET", "") };
            own = match api.call(call, |page| Some(own_of(&page))).await {
                Err(Setback { code: Some(Code::NotRanked | Code::NotFound), .. }) => None,
                around => around?,
            };
        }
        self.saves.change_leaderboard(|copy| copy.own = own);
        self.change(|state| state.is_leaderboard_due = false);
        Ok(())
    }
}

fn player(reply: &json::Player<'_>, paired: bool) -> Option<Player> {
    Some(Player { id: json::word(reply.id)?, name: json::text(reply.name), paired })
}

fn account(server: &ServerAddress, reply: &json::Player<'_>, paired: bool) -> Option<Account> {
    Some(Account { server: server.clone(), token: json::word(reply.token?)?, player: player(reply, paired)? })
}
