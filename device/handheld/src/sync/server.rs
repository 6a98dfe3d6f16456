//! Which server the handheld uses: one that is typed, built in or found, and finding it again when its address changes.

use core::time::Duration;

use embedded_storage::nor_flash::MultiwriteNorFlash;

use super::{
    api::{Api, Call, Code, Setback},
    json,
    link::{Errand, Link},
    status::{Failure, Request},
};
use crate::{
    hardware::{Clock, Stack, Tls},
    net::{
        ServerAddress,
        discovery::{self, Servers},
        timing::until,
    },
    save::Leaderboard,
};

/// While the address rejects the token, the server that gave it is looked for this often.
const SEARCH_INTERVAL: Duration = Duration::from_secs(60);

impl<F: MultiwriteNorFlash> Link<'_, F> {
    /// The address that was chosen, or else the build's, or else the one that gave the token.
    pub fn server(&self) -> Option<ServerAddress> {
        self.saves.profile(|profile| {
            let of_account = profile.account.as_ref().map(|account| &account.server);
            profile.server.as_ref().or(self.default_server()).or(of_account).cloned()
        })
    }

    pub(super) fn default_server(&self) -> Option<&ServerAddress> {
        self.default_server.as_ref()?.as_ref().ok()
    }

    /// Whether there is a token that another address gave.
    pub fn must_ask_same_server(&self, address: &ServerAddress) -> bool {
        self.saves.profile(|profile| profile.account.as_ref().is_some_and(|account| account.server != *address))
    }

    /// Whether the address has changed, and the player has yet to say if it is still the server that gave the token.
    pub fn has_server_changed(&self) -> bool {
        self.server().is_some_and(|server| self.must_ask_same_server(&server))
    }

    /// Sets an address that the player has typed, and so vouches for. The token is kept only if it is the `same_server`.
    pub fn set_server(&self, address: ServerAddress, same_server: bool) {
        self.move_to(address, same_server, false);
        self.restart();
    }

    /// Sets an address that was announced. If there is a token, that needs the server's proof first, and
    /// [`Self::request`] reports the progress.
    pub fn choose_server(&self, address: ServerAddress) {
        if self.must_ask_same_server(&address) {
            return self
                .change(|state| (state.errand, state.request) = (Some(Errand::Identify(address)), Request::Working));
        } else if self.server().as_ref() != Some(&address) {
            self.choose_other_server(address);
        }
        self.sync_now();
        self.change(|state| (state.errand, state.request) = (None, Request::Done));
    }

    /// Sets an announced address that has given no proof. Unless the token came from there, it gets a new player.
    pub fn choose_other_server(&self, address: ServerAddress) {
        self.move_to(address, false, true);
        self.restart();
    }

    fn move_to(&self, address: ServerAddress, same_server: bool, is_found: bool) {
        let is_another = self.must_ask_same_server(&address) && !same_server;
        let has_moved = self.must_ask_same_server(&address) || self.server().as_ref() != Some(&address);
        self.saves.change_profile(|profile| {
            if is_another {
                (profile.account, profile.resend) = (None, None);
            }
            if let Some(account) = &mut profile.account {
                if let Some((server, _)) = profile.awaited.as_mut().filter(|(server, _)| *server == account.server) {
                    *server = address.clone();
                }
                account.server = address.clone();
            }
            profile.awaited.take_if(|(server, _)| *server != address);
            profile.server = Some(address).filter(|address| Some(address) != self.default_server());
            profile.is_server_found = is_found;
            if has_moved {
                // A private issuer with a wrong clock must not make the next server's certificate look expired.
                profile.time_passed = 0;
            }
        });
        if is_another {
            self.saves.change_leaderboard(|copy| *copy = Leaderboard::default());
            self.offer_best(true);
        }
        self.change(|state| {
            state.paused_until = None;
            state.retired.take_if(|_| has_moved);
        });
    }

    /// Starts looking for servers on the local network.
    pub fn look_for_servers(&self) {
        self.change(|state| state.is_looking = true);
    }

    /// Whether that is under way.
    pub fn is_looking(&self) -> bool {
        self.state(|state| state.is_looking)
    }

    /// What it last found.
    pub fn servers(&self) -> Servers {
        self.state(|state| state.servers.clone())
    }

    pub(crate) async fn look_when_asked(&self, clock: &impl Clock, stack: &impl Stack) -> ! {
        loop {
            until(clock, || self.is_looking()).await;
            let servers = if self.is_online() { discovery::look(clock, stack).await } else { Servers::new() };
            self.change(|state| (state.servers, state.is_looking) = (servers, false));
        }
    }

    /// Moves to `address` if the server there proves that it knows the token.
    pub(super) async fn identify(
        &self,
        api: &mut Api<'_, impl Clock, impl Stack, impl Tls>,
        address: ServerAddress,
    ) -> Result<(), Setback> {
        // A token that came over TLS must never be led onto plain HTTP, where one who is on the path could forge the
        // address in the proof as well.
        let token = self.saves.profile(|profile| {
            Some(profile.account.as_ref().filter(|account| !account.server.is_secure())?.token.clone())
        });
        api.prove_at(&address, &token.ok_or(Failure::Unauthorized)?).await?;
        self.move_to(address, true, true);
        self.resume();
        Ok(())
    }

    /// Whether this failure could mean that the router has given the server another address.
    pub(super) fn may_have_moved(&self, failure: &Failure) -> bool {
        use Failure::{Broken, NotHttp, NotTheApi, Redirected, ServerTrouble, TimedOut, Unproven, Unreachable};
        matches!(
            failure,
            Unreachable | Broken | TimedOut | ServerTrouble(_) | NotHttp | NotTheApi(_) | Redirected | Unproven
        ) && self.token().is_some()
            && self.server().is_some_and(|server| server.can_move())
    }

    /// Asks each server that announces itself for a proof, and moves to the first that gives one.
    pub(super) async fn search(&self, api: &mut Api<'_, impl Clock, impl Stack, impl Tls>) {
        let (here, is_rejected) = (api.server, self.state(|state| state.is_unauthorized));
        if is_rejected && let Some(player) = self.player() {
            let call = Call { path: ["/players/", &player.id, ""], ..Call::new("GET", "") };
            let found = api.call(call, |_: json::Player<'_>| Some(())).await;
            self.change(|state| {
                state.is_player_gone = matches!(found, Err(Setback { code: Some(Code::NotFound), .. }))
            });
        }
        if here.can_move() {
            self.look_for_servers();
            until(api.clock, || !self.is_looking()).await;
            for index in 0.. {
                let Some(address) = self.state(|state| Some(state.servers.get(index)?.address.into())) else { break };
                if address != *here && self.identify(api, address).await.is_ok() {
                    return;
                }
            }
        }
        self.change(|state| {
            state.search_at = (is_rejected && here.can_move()).then(|| api.clock.now() + SEARCH_INTERVAL)
        });
    }
}
