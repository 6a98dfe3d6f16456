//! Who the handheld plays as: making a player, naming it, and leaving it for a new one.

use embedded_storage::nor_flash::MultiwriteNorFlash;
use heapless::String;

use super::{
    api::{Api, Call, Code, Setback},
    json,
    link::Link,
    status::{Failure, Phone, Request},
};
use crate::{
    hardware::{Clock, Stack, Tls},
    net::ServerAddress,
    save::{Account, Name, Player, Refusal, Token},
};

const MAX_NAME_LETTERS: usize = 24;

/// What naming or pairing the handheld would do with the scores that it has.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scores {
    /// The name of the handheld's own player, if that has games. They would move.
    pub sent_as: Option<Name>,
    /// How many finished games no server has. They would move.
    pub unsent: usize,
    /// Whether the game in play has a score. It would move when it ends.
    pub is_in_play: bool,
    /// Whether the handheld lists any finished game, be it one that moves or one that stays with an earlier player.
    pub has_best: bool,
}

impl Scores {
    /// Whether there is nothing to warn of.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// Whether the handheld shares a browser's player. If not, pairing moves its scores to that player for good.
    pub fn is_paired(&self) -> bool {
        self.player().is_some_and(|player| player.paired)
    }

    /// What naming or pairing the handheld would do with the scores that it has.
    pub fn scores(&self) -> Scores {
        let can_move = self.token().is_some() && self.state(|state| state.failure != Some(Failure::Banned));
        let own = self.saves.profile(|profile| {
            let account = profile.account.as_ref().filter(|account| account.has_games && !account.player.paired)?;
            Some(account.player.name.clone())
        });
        let game = self.saves.game();
        Scores {
            sent_as: own.filter(|_| can_move),
            unsent: self.saves.unsynced(),
            is_in_play: game.score() > 0 && !game.is_over(),
            has_best: !self.saves.best_games().is_empty(),
        }
    }

    /// Asks for a new name. [`Self::request`] reports the progress.
    pub fn rename(&self, name: &str) {
        let name =
            Name::try_from(name.trim()).ok().filter(|name| (1..=MAX_NAME_LETTERS).contains(&name.chars().count()));
        let request = if self.is_paired() {
            Request::Failed(Failure::Paired)
        } else if name.is_none() {
            Request::Failed(Failure::NameLength)
        } else {
            self.saves.change_profile(|profile| profile.new_name = name);
            Request::Working
        };
        self.change(|state| {
            (state.request, state.unseen_refusal) = (request, None);
            state.retry_now();
        });
    }

    /// Forgets the player, which unpairs the handheld. The next player gets the outbox.
    pub fn start_as_new_player(&self) {
        self.leave_player();
        let server = self.chosen_server();
        self.saves.change_profile(|profile| (profile.server, profile.account, profile.resend) = (server, None, None));
        self.saves.change_leaderboard(|copy| {
            copy.own = None;
            copy.top.iter_mut().for_each(|entry| entry.is_own = false);
        });
        self.restart();
    }

    /// Forgets the player and every game, for a handheld that is passed on. The Wi-Fi and the server stay.
    pub fn start_as_new_owner(&self) {
        self.leave_player();
        let server = self.chosen_server();
        self.saves.clear_games(|profile| (profile.server, profile.account, profile.new_name) = (server, None, None));
        self.restart();
    }

    /// The address as the profile must hold it once there is no account to take it from.
    fn chosen_server(&self) -> Option<ServerAddress> {
        self.server().filter(|server| Some(server) != self.default_server())
    }

    /// A browser's player would otherwise list this handheld for ever, with a token that still works.
    fn leave_player(&self) {
        if self.player().is_some() {
            let retired = self.token().filter(|_| self.is_paired());
            self.change(|state| state.retired = retired.or(state.retired.take()));
            self.offer_best(self.state(|state| state.is_player_gone));
        }
        self.saves.change_profile(|profile| profile.awaited = None);
    }

    pub(super) fn offer_best(&self, may_be_missing: bool) {
        let best = self.saves.best_sent().filter(|_| may_be_missing);
        self.change(|state| state.best_to_offer = best);
    }

    /// The best game's score, if it went to a server that may not be this one, and the player has yet to be asked.
    pub fn best_to_offer(&self) -> Option<u32> {
        self.state(|state| state.best_to_offer).filter(|&score| self.saves.best_sent() == Some(score))
    }

    /// Takes the answer to [`Self::best_to_offer`].
    pub fn send_best_again(&self, is_wanted: bool) {
        self.change(|state| state.best_to_offer = None);
        if is_wanted {
            self.saves.resend_best();
        }
    }

    pub(super) async fn register(&self, api: &mut Api<'_, impl Clock, impl Stack, impl Tls>) -> Result<(), Setback> {
        let (server, call) = (api.server, Call { body: "{}", ..Call::new("POST", "/players") });
        self.adopt(api.call(call, |player| account(server, &player, false)).await?);
        self.change(|state| state.is_player_due = false);
        Ok(())
    }

    pub(super) async fn fetch_player(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        token: &Token,
    ) -> Result<(), Setback> {
        let call = Call { token: Some(token), ..Call::new("GET", "/players/me") };
        self.update_player(api.call(call, |reply| player(&reply, false)).await?);
        self.change(|state| state.is_player_due = false);
        Ok(())
    }

    /// Plays with this account from here on.
    pub(super) fn adopt(&self, account: Account) {
        if self.token().as_ref() != Some(&account.token) {
            self.leave_player();
            self.change(|state| state.rank = None);
        }
        self.saves.change_profile(|profile| {
            profile.new_name.take_if(|_| account.player.paired);
            profile.account = Some(account);
        });
        self.change(|state| {
            (state.is_unauthorized, state.is_player_gone, state.search_at) = (false, false, None);
            (state.is_leaderboard_due, state.unheard_merge) = (true, None);
            state.retry_now();
        });
        self.end_pairing();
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
        if has_merged {
            self.end_pairing();
        }
    }

    fn end_pairing(&self) {
        if self.is_paired() {
            self.saves.change_profile(|profile| profile.awaited = None);
            self.change(|state| state.phone = Phone::Paired);
        }
    }

    /// It is only tidiness, so a token is given up once, whatever the answer.
    pub(super) async fn revoke(&self, api: &mut Api<'_, impl Clock, impl Stack, impl Tls>, token: &Token) {
        api.exchange(Call { token: Some(token), ..Call::new("DELETE", "/players/me/token") }).await.ok();
        self.change(|state| state.retired = None);
    }

    pub(super) async fn send_name(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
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
                let is_own = state.errand.is_none() && matches!(state.request, Request::Working | Request::Queued);
                if let (Request::Failed(failure), false) = (&request, is_own && state.request == Request::Working) {
                    state.unseen_refusal = Some(failure.clone());
                }
                state.is_leaderboard_due = true;
                if is_own {
                    state.request = request;
                }
            });
        }
        Ok(())
    }
}

pub(super) fn player(reply: &json::Player<'_>, paired: bool) -> Option<Player> {
    Some(Player { id: json::word(reply.id)?, name: json::text(reply.name), paired })
}

pub(super) fn account(server: &ServerAddress, reply: &json::Player<'_>, paired: bool) -> Option<Account> {
    let (token, player) = (json::word(reply.token?)?, player(reply, paired)?);
    Some(Account { server: server.clone(), token, player, has_games: false })
}
