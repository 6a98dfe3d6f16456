//! Pairing with a browser's player: by a code that the handheld shows, or by one that the browser shows.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, Call, Code, Setback},
    json,
    link::{Errand, Link, PairingCode, Polling},
    player::{account, player},
    status::{Failure, Offer, Phone, Request},
};
use crate::{
    hardware::{Clock, Stack, Tls},
    save::{Account, Token},
};

/// A claim that merges is safe to repeat, so it is tried this often before the player is told that it failed.
const MERGE_ATTEMPTS: u32 = 3;
const MERGE_PAUSE: Duration = Duration::from_secs(1);

const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// A poll that does not reach the server may start a search for it, so the next one waits longer.
const FAILED_POLL_INTERVAL: Duration = Duration::from_secs(15);
/// Once the code has run out, nobody is watching for the answer.
const LATE_POLL_INTERVAL: Duration = Duration::from_secs(300);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// Asks the server for a code to show, unless one is still good. [`Self::phone`] reports the progress.
    pub fn pair_by_phone(&self) {
        let is_fit = self.is_merge_awaited() == (self.token().is_some() && !self.is_paired());
        self.change(|state| {
            if !(is_fit && matches!(state.phone, Phone::Offered(_))) {
                state.phone = Phone::Asking;
            }
        });
    }

    /// Whether the awaited token is the handheld's own.
    fn is_merge_awaited(&self) -> bool {
        self.saves.profile(|profile| matches!((&profile.awaited, &profile.account), (Some((_, token)), Some(account)) if *token == account.token))
    }

    /// The progress of [`Self::pair_by_phone`].
    pub fn phone(&self) -> Phone {
        self.state(|state| state.phone.clone())
    }

    /// Claims a browser's pairing code, ignoring case, spaces and dashes. [`Self::request`] reports the progress.
    pub fn pair(&self, typed: &str) {
        let mut code = PairingCode::new();
        let mut letters = typed.chars().filter(|letter| !letter.is_whitespace() && *letter != '-');
        let is_code =
            letters.all(|letter| letter.is_ascii_alphanumeric() && code.push(letter.to_ascii_uppercase()).is_ok());
        let code = (is_code && code.len() == code.capacity()).then_some(code);
        self.change(|state| {
            state.request = if code.is_some() { Request::Working } else { Request::Failed(Failure::CodeShape) };
            state.errand = code.map(Errand::Claim);
        });
    }

    fn may_pair(&self) -> Result<(), Failure> {
        if self.has_server_changed() {
            // The new token would overwrite the only token of a player who may still exist on this server.
            Err(Failure::ServerChanged)
        } else if self.state(|state| state.paused_until.is_some()) {
            Err(Failure::RateLimited)
        } else {
            Ok(())
        }
    }

    /// The token of the handheld's own player, whose games a pairing is to move.
    async fn token_to_merge(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
    ) -> Result<Option<Token>, Setback> {
        let Some(token) = self.token() else { return Ok(None) };
        if self.is_paired() {
            // This token is not sent, but a code must not go to a stranger either. The sync finds out why a proof failed.
            self.change(|state| state.is_player_due = true);
            return api.guard(Some(&token)).await.map(|()| None);
        }
        // If an earlier merge succeeded but its reply was lost, a second would delete the first browser's player.
        if self.state(|state| state.is_player_due) {
            match self.fetch_player(api, &token).await {
                Err(Setback { code: Some(Code::Unauthorized), .. }) => return Ok(None),
                fetched => fetched?,
            }
        }
        Ok((!self.is_paired()).then_some(token))
    }

    pub(super) async fn ask_for_offer(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
    ) -> Result<(), Setback> {
        self.may_pair()?;
        // Were a player made while the code is out, the games sent to it would be left behind.
        if self.player().is_none() {
            return match self.register(api).await {
                Err(Setback { failure: Failure::InviteOnly, .. }) => self.request_offer(api, None).await,
                // The request follows once the token is saved.
                registered => registered,
            };
        }
        let token = self.token_to_merge(api).await?;
        match self.request_offer(api, token.as_ref()).await {
            // This token has nothing to merge, as it is revoked or banned.
            Err(Setback { code: Some(Code::Unauthorized | Code::Forbidden), .. }) if token.is_some() => {
                self.request_offer(api, None).await
            }
            requested => requested,
        }
    }

    async fn request_offer(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        token: Option<&Token>,
    ) -> Result<(), Setback> {
        let body = if token.is_some() { r#"{"merge":true}"# } else { "{}" };
        let read = |reply: json::PairingRequest<'_>| {
            Some((Offer { code: json::word(reply.code)?, url: json::url(reply.url)? }, json::word(reply.token)?))
        };
        let (offer, token) = match api.call(Call { token, body, ..Call::new("POST", "/pairing-requests") }, read).await
        {
            Err(Setback { code: Some(Code::NotFound), .. }) => return Err(Failure::OldServer.into()),
            reply => reply?,
        };
        self.saves.change_profile(|profile| profile.awaited = Some((api.server.clone(), token)));
        self.change(|state| (state.phone, state.polling) = (Phone::Offered(offer), api.clock.now().into()));
        Ok(())
    }

    /// The awaited token, if it is time to ask about it. This also takes a code that has run out off the screen.
    pub(super) fn due_poll(&self, now: Duration) -> Option<Token> {
        let Polling { next, end } = self.state(|state| state.polling);
        if now >= end && self.state(|state| matches!(state.phone, Phone::Offered(_))) {
            self.change(|state| state.phone = Phone::Failed(Failure::CodeExpired));
        }
        let (server, token) = self.saves.profile(|profile| profile.awaited.clone()).filter(|_| now >= next)?;
        (self.server() == Some(server)).then_some(token)
    }

    /// Asks whom the awaited token stands for. It is given up only on an answer that was asked for after its code ran out.
    pub(super) async fn poll_offer(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        token: &Token,
    ) -> Result<(), Setback> {
        let is_last = api.clock.now() >= self.state(|state| state.polling.end);
        let polled = if self.is_merge_awaited() {
            self.fetch_player(api, token).await
        } else {
            let (server, call) = (api.server, Call { token: Some(token), ..Call::new("GET", "/players/me") });
            let to_account =
                |player| Account { server: server.clone(), token: token.clone(), player, has_games: false };
            api.call(call, |reply| player(&reply, true)).await.map(|player| self.adopt(to_account(player)))
        };
        let is_answered = matches!(polled, Ok(()) | Err(Setback { code: Some(Code::Unauthorized), .. }));
        if is_answered && is_last {
            self.saves.change_profile(|profile| profile.awaited = None);
        }
        let pause = if is_answered {
            POLL_INTERVAL
        } else if is_last {
            LATE_POLL_INTERVAL
        } else {
            FAILED_POLL_INTERVAL
        };
        self.change(|state| state.polling.next = api.clock.now() + pause);
        polled
    }

    pub(super) async fn claim(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        code: &PairingCode,
    ) -> Result<(), Setback> {
        self.may_pair()?;
        let (server, is_repeat) = (api.server, self.state(|state| state.unheard_merge.as_ref() == Some(code)));
        let mut token = if is_repeat { self.token() } else { self.token_to_merge(api).await? };
        // Note this before sending, as the task is dropped if the Wi-Fi is lost. Fetching the player reveals a merge.
        self.change(|state| (state.is_player_due, state.unheard_merge) = (true, token.is_some().then(|| code.clone())));
        let (mut attempts, mut names_scope) = (0, true);
        loop {
            let body = match (token.is_some(), names_scope) {
                (true, true) => r#"{"merge":true,"scope":"sync"}"#,
                (true, false) => r#"{"merge":true}"#,
                (false, true) => r#"{"scope":"sync"}"#,
                (false, false) => "{}",
            };
            let call = Call { method: "POST", path: ["/pairings/", code, "/claim"], token: token.as_ref(), body };
            let setback = match api.call(call, |player| account(server, &player, true)).await {
                Ok(account) => {
                    self.adopt(account);
                    return Ok(());
                }
                Err(setback) => setback,
            };
            attempts += 1;
            match (setback.code, &setback.failure) {
                (_, Failure::HandheldCode) => return Err(setback),
                (Some(Code::NotFound), _) => return Err(Failure::UnknownCode.into()),
                // This token has nothing to merge: it is revoked or banned, or a merge whose reply was lost succeeded.
                (Some(Code::Unauthorized | Code::Forbidden), _) if token.is_some() => token = None,
                // The first release's server does not know that key.
                (_, Failure::Refused(why)) if names_scope && why.contains("unknown key `scope`") => names_scope = false,
                (None, _) if token.is_some() && attempts < MERGE_ATTEMPTS && setback.retry_after.is_none() => {
                    api.clock.sleep(MERGE_PAUSE).await;
                }
                _ => return Err(setback),
            }
        }
    }
}
