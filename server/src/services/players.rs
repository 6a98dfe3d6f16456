//! Signing up, tokens, names, statistics and pairing.

use std::{net::SocketAddr, sync::Arc, time::Duration};

use twenty48_protocol::{
    Challenge, Claim, NewPlayer, Pairing, PairingRequest, PairingRequestWithToken, Player, PlayerStats,
    PlayerWithToken, Proof, RecentScores, Scope, TokenInfo, TokenLabel,
};
use uuid::Uuid;

use super::{
    contests::Contests,
    limit::{Limit, Limits},
};
use crate::{
    domain::{
        blocked_words::BlockedWords,
        caller::{Address, Caller},
        error::{Bar, Error, Result},
        keys::PlayerKey,
        name::Name,
        secrets::{Digest, bare_code, claimed_token, code_digest, hex, new_token, proof, sha256},
        site::SiteOptions,
    },
    live::hub::Hub,
    store::Store,
};

/// How many names are made up for a player who gives none, in case the first ones are taken or blocked.
const MADE_UP_NAMES: u32 = 20;

pub(crate) struct Players {
    store: Arc<Store>,
    hub: Arc<Hub>,
    contests: Arc<Contests>,
    blocked_words: BlockedWords,
    invite_code: Option<Digest>,
    sign_ups: Limit<Address>,
    /// A name that is taken is found in a write, so those tries need a limit too.
    refused_sign_ups: Limit<Address>,
    changes: Limit<PlayerKey>,
    /// This is apart from `changes`, so that a program that is stuck in a loop cannot keep its token from being revoked.
    removals: Limit<PlayerKey>,
    claims: Limit<Address>,
    wrong_invites: Limit<Address>,
    unknown_codes: Limit<Address>,
    pairing_requests: Limit<Address>,
    proofs: Limit<Address>,
    /// A list of scores reads many more rows than any page does.
    score_lists: Limit<Address>,
}

/// A caller that stays connected, and whose token may be revoked meanwhile.
pub(crate) struct Login {
    pub(crate) caller: Caller,
    /// The player's epoch in the hub when the token was last checked.
    checked_at: Option<u64>,
}

impl From<Caller> for Login {
    fn from(caller: Caller) -> Self {
        Self { caller, checked_at: None }
    }
}

impl Players {
    pub(super) fn new(
        store: Arc<Store>,
        hub: Arc<Hub>,
        contests: Arc<Contests>,
        site: &SiteOptions,
        limits: &Limits,
    ) -> Self {
        Self {
            store,
            hub,
            contests,
            blocked_words: site.blocked_words.clone(),
            invite_code: site.invite_code.as_deref().map(code_digest),
            wrong_invites: limits.limit("wrong invite codes from this address", 100, Duration::from_secs(60)),
            sign_ups: limits.limit("new players from this address", 200, Duration::from_secs(1)),
            refused_sign_ups: limits.limit("refused sign-ups from this address", 500, Duration::from_secs(1) / 5),
            changes: limits.limit("changes to this player", 60, Duration::from_secs(1)),
            removals: limits.limit("revocations and deletions by this player", 120, Duration::from_secs(1)),
            claims: limits.limit("claims of pairing codes from this address", 500, Duration::from_secs(1) / 5),
            unknown_codes: limits.limit("unknown pairing codes from this address", 100, Duration::from_secs(60)),
            pairing_requests: limits.limit("requests to be paired from this address", 200, Duration::from_secs(1)),
            proofs: limits.limit("proofs from this address", 500, Duration::from_secs(1) / 50),
            score_lists: limits.limit("lists of scores from this address", 100, Duration::from_secs(1) / 10),
        }
    }

    /// The caller that a token of any scope stands for.
    pub(crate) async fn authenticate(&self, token: &str) -> Result<Caller> {
        self.store.authenticate(sha256(token.trim())).await
    }

    /// Refuses unless the login's token may still play. It reads the database only if the player has changed.
    pub(crate) async fn check(&self, Login { caller, checked_at }: &mut Login) -> Result<()> {
        loop {
            let (player, epoch) = (caller.key, self.hub.epoch(caller.key));
            if *checked_at == Some(epoch) {
                return caller.require_player();
            }
            *caller = Box::pin(self.store.authenticate(caller.token_sha256)).await?;
            // After a merge the token stands for another player, whose epoch was not the one that was read.
            *checked_at = (caller.key == player).then_some(epoch);
        }
    }

    pub(crate) async fn sign_up(&self, address: Address, new: NewPlayer) -> Result<PlayerWithToken> {
        self.require_invite(address, new.invite.as_deref()).await?;
        let names = match &new.name {
            Some(name) => vec![self.blocked_words.allowed_name(name)?],
            None => (0..MADE_UP_NAMES)
                .map(Name::made_up)
                .filter(|name| self.blocked_words.check(name.as_str()).is_ok())
                .collect(),
        };
        self.sign_ups.take(address)?;
        let created = async {
            self.refused_sign_ups.take(address)?;
            self.store.create_player(names, new.bot).await
        };
        let created = created.await;
        (if created.is_ok() { &self.refused_sign_ups } else { &self.sign_ups }).give_back(address);
        created
    }

    async fn require_invite(&self, address: Address, given: Option<&str>) -> Result<()> {
        let Some(invite_code) = self.invite_code else { return Ok(()) };
        let given = given.filter(|code| !code.trim().is_empty()).ok_or(Bar::InviteNeeded)?;
        self.wrong_invites.take(address)?;
        if code_digest(given) != invite_code && !self.contests.invites(address, given).await? {
            return Err(Bar::WrongInvite.into());
        }
        self.wrong_invites.give_back(address);
        Ok(())
    }

    pub(crate) async fn get(&self, id: Uuid) -> Result<Player> {
        self.store.player(id).await
    }

    pub(crate) async fn stats(&self, id: Uuid) -> Result<PlayerStats> {
        self.store.stats(id).await
    }

    pub(crate) async fn recent_scores(&self, address: Address, id: Uuid) -> Result<RecentScores> {
        self.score_lists.take(address)?;
        Ok(RecentScores { scores: self.store.recent_scores(id).await? })
    }

    pub(crate) async fn get_own(&self, caller: &Caller) -> Result<Player> {
        self.store.player(caller.player.id).await.map_err(caller_is_gone)
    }

    pub(crate) async fn rename(&self, caller: &Caller, name: &str) -> Result<Player> {
        // A player keeps a name that it had before the word was blocked.
        let name = if name.trim() == caller.player.name {
            Name::parse(name)?
        } else {
            self.blocked_words.allowed_name(name)?
        };
        self.changes.take(caller.key)?;
        self.store.rename(caller.player.id, name).await.map_err(caller_is_gone)
    }

    pub(crate) async fn delete(&self, caller: &Caller) -> Result<()> {
        self.removals.take(caller.key)?;
        self.store.remove_player(caller.player.id).await.map_err(caller_is_gone)
    }

    pub(crate) async fn tokens(&self, caller: &Caller) -> Result<Vec<TokenInfo>> {
        self.store.tokens(caller).await
    }

    pub(crate) async fn label_token(&self, caller: &Caller, token: Uuid, label: TokenLabel) -> Result<TokenInfo> {
        let name = label.name.as_deref().map(Name::parse).transpose()?;
        self.changes.take(caller.key)?;
        self.store.label_token(caller, token, label.kind, name).await
    }

    pub(crate) async fn revoke(&self, caller: &Caller, token: Uuid) -> Result<()> {
        self.removals.take(caller.key)?;
        self.store.revoke(caller.key, token).await
    }

    pub(crate) async fn revoke_own(&self, caller: &Caller) -> Result<()> {
        self.removals.take(caller.key)?;
        self.store.revoke(caller.key, caller.token_id).await.map_err(caller_is_gone)
    }

    /// Shows that this server, at `own_end`, holds the hash of the token that the challenge names.
    pub(crate) async fn prove(&self, address: Address, challenge: Challenge, own_end: SocketAddr) -> Result<Proof> {
        self.proofs.take(address)?;
        let key = self.store.token_sha256(challenge.token_prefix).await?;
        Ok(Proof { address: own_end.to_string(), mac: hex(&proof(&key, challenge.nonce, own_end)) })
    }

    pub(crate) async fn create_pairing(&self, caller: &Caller, scope: Scope) -> Result<Pairing> {
        self.changes.take(caller.key)?;
        self.store.create_pairing(caller.player.id, scope, Some(caller)).await.map_err(caller_is_gone)
    }

    /// Trades a code for a new token. Given a `merging_token`, it merges that token's player into the code's instead.
    pub(crate) async fn claim(
        &self,
        address: Address,
        code: &str,
        Claim { scope, retry_key, .. }: Claim,
        merging_token: Option<&str>,
    ) -> Result<PlayerWithToken> {
        self.claims.take(address)?;
        let code = code_digest(code);
        let Some(token) = merging_token else {
            let token = retry_key.map_or_else(new_token, |key| claimed_token(&code, key));
            return self.guess(address, self.store.claim(code, scope, token)).await;
        };
        let player = self.guess(address, self.store.claim_and_merge(code, scope, sha256(token))).await?;
        Ok(PlayerWithToken { player, token: token.into() })
    }

    /// Makes a code for a handheld to show. `site` is the address at which its owner can open the site.
    pub(crate) async fn request_pairing(
        &self,
        address: Address,
        merging_token: Option<&str>,
        site: &str,
    ) -> Result<PairingRequestWithToken> {
        self.pairing_requests.take(address)?;
        let token = merging_token.map_or_else(new_token, String::from);
        let (code, expires_at) = self.store.request_pairing(sha256(&token), merging_token.is_some()).await?;
        Ok(PairingRequestWithToken { url: format!("{site}/pair/{code}"), code, token, expires_at })
    }

    pub(crate) async fn pairing_request(&self, address: Address, code: &str) -> Result<PairingRequest> {
        let (merging, expires_at) = self.guess(address, self.store.pairing_request(code_digest(code))).await?;
        Ok(PairingRequest { code: bare_code(code), merging, expires_at })
    }

    pub(crate) async fn confirm_pairing(&self, address: Address, caller: &Caller, code: &str) -> Result<Player> {
        self.changes.take(caller.key)?;
        self.guess(address, self.store.confirm_pairing(code_digest(code), caller.token_sha256)).await
    }

    /// Does something with a code that may be a guess. It needs a permit, but only an unknown code uses one up.
    async fn guess<T>(&self, address: Address, attempt: impl Future<Output = Result<T>>) -> Result<T> {
        self.unknown_codes.take(address)?;
        let outcome = attempt.await;
        if !matches!(outcome, Err(Error::NotFound(_))) {
            self.unknown_codes.give_back(address);
        }
        outcome
    }
}

/// If the caller's own player is not found, it was deleted after its token was checked.
fn caller_is_gone(error: Error) -> Error {
    if matches!(error, Error::NotFound(_)) { Error::UnknownToken } else { error }
}
