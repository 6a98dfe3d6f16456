//! Carries out each of the sync's tasks: makes its requests, and records the replies in the saves.

use core::time::Duration;

use embedded_nal_async::{Dns, TcpConnect};
use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    api::{Api, Call, Code, Setback},
    check::{Check, Marked},
    json,
    link::{Link, PairingCode},
    status::{Failure, Request},
};
use crate::{
    hardware::Clock,
    net::ServerAddress,
    save::{Account, Entry, Name, Player, Refusal, Token, Unsent},
};

/// A claim that merges is safe to repeat, so it is tried this often before the player is told that it failed.
const MERGE_ATTEMPTS: u32 = 3;
const MERGE_PAUSE: Duration = Duration::from_secs(1);

pub(super) enum Task {
    Pair(PairingCode),
    Register,
    Rename(Token, Name),
    Upload(Token, Unsent),
    FetchPlayer(Token),
    FetchLeaderboard,
    FetchCheck(Check),
}

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// An error means that the next request has to wait.
    pub(super) async fn perform(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        task: &Task,
    ) -> Result<(), Setback> {
        match task {
            Task::Pair(code) => {
                let claimed = self.claim(api, code).await;
                let request = claimed
                    .as_ref()
                    .map_or_else(|setback| Request::Failed(setback.failure.clone()), |()| Request::Done);
                self.change(|state| (state.pairing_code, state.request) = (None, request));
                // A failed claim is not retried, but a `Retry-After` applies to every later request.
                if let Err(setback @ Setback { retry_after: Some(_), .. }) = claimed {
                    return Err(setback);
                }
            }
            Task::Register => {
                let server = api.server;
                let call = Call { body: "{}", ..Call::new("POST", "/players") };
                self.adopt(api.call(call, |player| account(server, &player, false)).await?, false);
                self.change(|state| state.is_player_due = false);
            }
            Task::Rename(token, name) => self.send_name(api, token, name).await?,
            Task::Upload(token, game) => self.send_game(api, token, *game).await?,
            Task::FetchPlayer(token) => self.fetch_player(api, token).await?,
            Task::FetchLeaderboard => self.fetch_leaderboard(api).await?,
            Task::FetchCheck(check) => self.fetch_check(api, check).await?,
        }
        Ok(())
    }

    async fn fetch_player(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        token: &Token,
    ) -> Result<(), Setback> {
        let call = Call { token: Some(token), ..Call::new("GET", "/players/me") };
        self.update_player(api.call(call, |reply| player(&reply, false)).await?);
        self.change(|state| state.is_player_due = false);
        Ok(())
    }

    /// The token to claim `code` with, if the claim is to merge.
    async fn token_to_merge(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        code: &PairingCode,
    ) -> Result<Option<Token>, Setback> {
        let Some(token) = self.token() else { return Ok(None) };
        if self.state(|state| state.unheard_merge.as_ref() == Some(code)) {
            return Ok(Some(token));
        }
        // If an earlier merge succeeded but its reply was lost, a second would delete the first browser's player.
        if !self.is_paired() && self.state(|state| state.is_player_due) {
            match self.fetch_player(api, &token).await {
                Err(Setback { code: Some(Code::Unauthorized), .. }) => return Ok(None),
                fetched => fetched?,
            }
        }
        Ok((!self.is_paired()).then_some(token))
    }

    async fn claim(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        code: &PairingCode,
    ) -> Result<(), Setback> {
        if self.has_server_changed() {
            // The new token would overwrite the only token of a player who may still exist on this server.
            return Err(Failure::ServerChanged.into());
        } else if self.state(|state| state.paused_until.is_some()) {
            return Err(Failure::RateLimited.into());
        }
        let server = api.server;
        let mut token = self.token_to_merge(api, code).await?;
        // Note this before sending, as the task is dropped if the Wi-Fi is lost. Fetching the player reveals a merge.
        self.change(|state| (state.is_player_due, state.unheard_merge) = (true, token.is_some().then(|| code.clone())));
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
                Some(Code::NotFound) => return Err(Failure::UnknownCode.into()),
                // This token has nothing to merge: it is revoked or banned, or a merge whose reply was lost succeeded.
                Some(Code::Unauthorized | Code::Forbidden) if token.is_some() => token = None,
                None if token.is_some() && attempts < MERGE_ATTEMPTS && setback.retry_after.is_none() => {
                    api.clock.sleep(MERGE_PAUSE).await;
                }
                _ => return Err(setback),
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
        self.change(|state| {
            (state.is_unauthorized, state.is_leaderboard_due, state.unheard_merge) = (false, true, None)
        });
    }

    fn update_player(&self, player: Player) {
        // Only a merge gives a token to another player.
        let has_merged = self.player().is_some_and(|known| known.id != player.id);
        self.change(|state| state.is_leaderboard_due |= has_merged);
        self.saves.change_profile(|profile| {
            if let Some(Account { player: known, .. }) = &mut profile.account {
                *known = Player { paired: known.paired || has_merged, ..player };
            }
        });
    }

    async fn send_name(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        token: &Token,
        name: &Name,
    ) -> Result<(), Setback> {
        let body: String<160> = serde_json_core::to_string(&json::Rename { name }).expect("24 escaped letters fit");
        let call = Call { token: Some(token), body: &body, ..Call::new("PATCH", "/players/me") };
        let request = if self.is_paired() {
            Request::Failed(Failure::Paired)
        } else {
            match api.call(call, |reply| player(&reply, false)).await {
                Ok(player) => {
                    self.update_player(player);
                    Request::Done
                }
                Err(setback) => Request::Failed(match setback.code {
                    Some(Code::NameTaken) => Failure::NameTaken,
                    _ if matches!(setback.failure, Failure::Banned | Failure::NameLocked) => setback.failure,
                    Some(Code::Forbidden) => Failure::Paired,
                    Some(Code::Refusal(Refusal::InvalidRequest)) => setback.failure,
                    _ => return Err(setback),
                }),
            }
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
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
        token: &Token,
        game: Unsent,
    ) -> Result<(), Setback> {
        match api.upload(token, self.saves, game).await {
            Ok((rank, id)) => {
                self.saves.settle(&game, Ok(()));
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

    async fn fetch_leaderboard(&self, api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>) -> Result<(), Setback> {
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

    /// The game is safely stored, and an older server has no such route, so a failure here is not the sync's.
    async fn fetch_check(
        &self,
        api: &mut Api<'_, impl Clock, impl TcpConnect + Dns>,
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

fn player(reply: &json::Player<'_>, paired: bool) -> Option<Player> {
    Some(Player { id: json::word(reply.id)?, name: json::text(reply.name), paired })
}

fn account(server: &ServerAddress, reply: &json::Player<'_>, paired: bool) -> Option<Account> {
    Some(Account { server: server.clone(), token: json::word(reply.token?)?, player: player(reply, paired)? })
}
