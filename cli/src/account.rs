//! Chooses the player that a command acts as: a remembered one, a paired one, or a new one.

use std::iter::repeat_n;

use anyhow::bail;
use twenty48_client::{
    Client, Error, Page,
    protocol::{
        BoardName, Code, Game, Mode, NewPlayer, Period, Player, PlayerWithToken, Reason, Scope, StatusFilter,
        TokenKind, TokenLabel,
    },
};

use crate::{
    output::printable,
    remote::{QUICK, ServerOptions, reason_of, waiting_for},
    saved_players::{Role, SavedPlayers},
};

/// Names the client's token in its player's list of devices, unless it has a label.
pub async fn label(client: &Client, bot: bool) -> Result<(), Error> {
    let label = TokenLabel::new(Some(TokenKind::Program), Some(if bot { "Bot" } else { "Terminal" }.into()));
    let Some(own) = client.tokens().await?.into_iter().find(|token| token.current && token.kind.is_none()) else {
        return Ok(());
    };
    client.label_token(own.id, &label).await.map(drop)
}

#[derive(clap::Args)]
pub struct PersonOptions {
    #[command(flatten)]
    server: ServerOptions,
    /// Switch to the remembered player of this name, or else take it as your name [default: the server makes one up]
    #[arg(long)]
    name: Option<String>,
    /// Become the player that made this pairing code, in a browser or another terminal
    #[arg(long, value_name = "CODE")]
    pair: Option<String>,
    #[command(flatten)]
    invite: InviteOption,
}

#[derive(clap::Args)]
pub struct InviteOption {
    /// The code that an invite-only site asks of a new player: its own, or that of a contest
    #[arg(long, env = "TWENTY48_INVITE", hide_env_values = true, value_name = "CODE")]
    pub invite: Option<String>,
}

/// A player, and a client that acts for it.
pub struct Account {
    pub client: Client,
    pub player: Player,
}

impl PersonOptions {
    /// The person that this computer remembers for the server, or a new one.
    pub async fn sign_in(&self) -> anyhow::Result<Account> {
        let mut keyring = Keyring { server: self.server.client()?, saved: SavedPlayers::open()? };
        let (current, name) = (keyring.recall(&Role::PERSON).await?, self.name.as_deref());
        let mut account = if let Some(code) = &self.pair {
            let claimed = keyring.claim(code, false).await?;
            keyring.switch(current, claimed)?
        } else if let Some(name) = name
            && !current.as_ref().is_some_and(|current| is_named(&current.player, name))
            && let Some(key) = keyring.find(false, name).await?
        {
            return keyring.switch(current, key);
        } else if let Some(current) = current {
            current
        } else {
            return keyring.sign_up(false, name, self.invite.invite.as_deref()).await;
        };
        if let Some(name) = name {
            account.player = waiting_for(&keyring.server, account.client.rename(name)).await?;
        }
        Ok(account)
    }
}

/// A token, and the player that it belongs to.
type Key = (String, Player);

/// A server, and the tokens that this computer has for it.
struct Keyring {
    server: Client,
    saved: SavedPlayers,
}

impl Keyring {
    /// The player of the role's first token that the server knows.
    async fn recall(&self, role: &Role) -> Result<Option<Account>, Error> {
        let tokens = self.saved.tokens(self.server.server(), role);
        let found = self.first(&tokens, |_| true).await?;
        if found.is_none() && !tokens.is_empty() {
            eprintln!("{} no longer knows the player that this computer remembers.", self.server.server());
        }
        Ok(found.map(|key| self.account(key)))
    }

    /// The remembered player that has this name on the server, whatever its role.
    async fn find(&self, bot: bool, name: &str) -> Result<Option<Key>, Error> {
        self.first(&self.saved.all_tokens(self.server.server()), |player| player.bot == bot && is_named(player, name))
            .await
    }

    async fn first(&self, tokens: &[&str], wanted: impl Fn(&Player) -> bool) -> Result<Option<Key>, Error> {
        for &token in tokens {
            match waiting_for(&self.server, self.server.with_token(token).with_timeout(QUICK).me()).await {
                Ok(player) if wanted(&player) => return Ok(Some((token.into(), player))),
                Err(error) if error.code() != Some(Code::Unauthorized) => return Err(error),
                _ => {}
            }
        }
        Ok(None)
    }

    async fn sign_up(&mut self, bot: bool, name: Option<&str>, invite: Option<&str>) -> anyhow::Result<Account> {
        let (server, new) = (&self.server, NewPlayer::new(name.map(Into::into), bot));
        let mut created = waiting_for(server, server.sign_up(&new)).await;
        // The code is sent only when it is asked for, since servers of 0.1.0 refuse a key that they do not know.
        if invite.is_some() && created.as_ref().is_err_and(|error| reason_of(error) == Some(Reason::InviteNeeded)) {
            created = waiting_for(server, server.sign_up(&new.with_invite(invite.map(Into::into)))).await;
        }
        let PlayerWithToken { token, player, .. } = created?;
        self.remember(Role::new(bot, name.filter(|_| bot)), (token, player))
    }

    /// Exchanges a pairing code for a token. A code works only once, so a bot's token that was claimed for a person, or
    /// the reverse, is still saved, under its player's name.
    async fn claim(&mut self, code: &str, bot: bool) -> anyhow::Result<Key> {
        const HANDHELDS: &str = "that code was for a handheld, and cannot play: make one for a browser";
        let server = &self.server;
        let PlayerWithToken { token, player, .. } =
            match waiting_for(server, server.claim_with_scope(code, Scope::Full)).await {
                Err(error) if reason_of(&error) == Some(Reason::WrongScope) => bail!(HANDHELDS),
                // A server of 0.1.0 refuses the scope, and shows it only once the code is spent.
                Err(error) if error.code() == Some(Code::InvalidRequest) => {
                    waiting_for(server, server.claim(code)).await?
                }
                claimed => claimed?,
            };
        // The token works without its label, so no other failure may lose it.
        if label(&server.with_token(&token).with_timeout(QUICK), bot)
            .await
            .is_err_and(|error| error.code() == Some(Code::Forbidden))
        {
            bail!(HANDHELDS);
        }
        if player.bot != bot {
            self.saved.add(self.server.server(), Role::new(player.bot, Some(&player.name)), &token)?;
            let (given, wanted) = if bot { ("person", "bot") } else { ("bot", "person") };
            let (name, command) = (&player.name, command_for(&player));
            bail!("that code was for the {given} {name}, not for a {wanted}. Its token is kept: use {command}");
        }
        Ok((token, player))
    }

    /// Makes `to` the person that commands act as from here on.
    fn switch(&mut self, from: Option<Account>, to: Key) -> anyhow::Result<Account> {
        let account = self.remember(Role::PERSON, to)?;
        if let Some(Account { player, .. }) = from.filter(|from| from.player.id != account.player.id) {
            eprintln!("You were {}. To go back, use {}", printable(&player.name), command_for(&player));
        }
        Ok(account)
    }

    fn remember(&mut self, role: Role, (token, player): Key) -> anyhow::Result<Account> {
        self.saved.add(self.server.server(), role, &token)?;
        eprintln!("Signed in as {}. The token is kept in {}", printable(&player.name), self.saved.path().display());
        Ok(self.account((token, player)))
    }

    fn account(&self, (token, player): Key) -> Account {
        Account { client: self.server.with_token(&token), player }
    }
}

fn is_named(player: &Player, name: &str) -> bool {
    player.name.to_lowercase() == name.trim().to_lowercase()
}

/// The command that acts as a remembered player.
fn command_for(player: &Player) -> String {
    // A name is someone else's text, and this may be pasted into a shell.
    let quote = if cfg!(windows) { quote_for_powershell } else { quote_for_sh };
    format!("`twenty48 {} --name={}`", if player.bot { "bot" } else { "play" }, quote(&printable(&player.name)))
}

fn quote_for_sh(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

/// PowerShell also ends a string at a typographic single quote, and reads any doubled one as a single character.
fn quote_for_powershell(text: &str) -> String {
    let copies = |character| if matches!(character, '\'' | '\u{2018}'..='\u{201b}') { 2 } else { 1 };
    format!("'{}'", String::from_iter(text.chars().flat_map(|character| repeat_n(character, copies(character)))))
}

impl Account {
    /// The person that this computer remembers for the server.
    pub async fn recall(server: Client) -> anyhow::Result<Option<Self>> {
        Ok(Keyring { server, saved: SavedPlayers::open()? }.recall(&Role::PERSON).await?)
    }

    /// The remembered person or bot of this name. With no name it is the usual person, or else the usual bot.
    pub async fn remembered(server: Client, name: Option<&str>) -> anyhow::Result<Option<Player>> {
        let keyring = Keyring { server, saved: SavedPlayers::open()? };
        if let Some(name) = name {
            let tokens = keyring.saved.all_tokens(keyring.server.server());
            return Ok(keyring.first(&tokens, |player| is_named(player, name)).await?.map(|(_, player)| player));
        }
        for role in [Role::PERSON, Role::new(true, None)] {
            if let Some(account) = keyring.recall(&role).await? {
                return Ok(Some(account.player));
            }
        }
        Ok(None)
    }

    /// The bot of the pairing code, or the one that this computer remembers under that name, or a new one.
    pub async fn of_bot(
        server: Client,
        name: Option<&str>,
        code: Option<&str>,
        invite: Option<&str>,
    ) -> anyhow::Result<Self> {
        let (mut keyring, role) = (Keyring { server, saved: SavedPlayers::open()? }, Role::new(true, name));
        let current = keyring.recall(&role).await?;
        if let Some(code) = code {
            let (token, bot) = keyring.claim(code, true).await?;
            let Some(other) = current.filter(|current| current.player.id != bot.id) else {
                return keyring.remember(role, (token, bot));
            };
            let other = printable(&other.player.name);
            eprintln!("Without --pair this command still runs {other}. For the paired bot, use {}", command_for(&bot));
            keyring.remember(Role::new(true, Some(&bot.name)), (token, bot))
        } else if let Some(current) = current {
            Ok(current)
        } else if let Some(name) = name
            && let Some(key) = keyring.find(true, name).await?
        {
            Ok(keyring.account(key))
        } else {
            keyring.sign_up(true, name, invite).await
        }
    }

    /// The player's active games, newest first.
    pub async fn active_games(&self) -> Result<Vec<Game>, Error> {
        Ok(self.client.games_of(self.player.id, Some(StatusFilter::Active), Page::first(100)).await?.games)
    }

    /// The ranked game that was left unfinished, or a new one.
    pub async fn ranked_game(&self) -> Result<Game, Error> {
        match self.active_games().await?.into_iter().find(|game| game.mode == Mode::Ranked) {
            Some(game) => Ok(game),
            None => self.client.new_game().await,
        }
    }

    /// The player's all-time place on a leaderboard.
    pub async fn rank(&self, board: BoardName) -> Result<Option<u64>, Error> {
        match self.client.leaderboard_around(board, Period::All, self.player.id, 1).await {
            Ok(page) => Ok(page.entries.first().map(|entry| entry.rank)),
            Err(error) if error.code() == Some(Code::NotRanked) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

/// The leaderboard that a game counts on, unless it is practice.
pub fn board_of(game: &Game) -> BoardName {
    match (game.player.bot && game.mode == Mode::Ranked, game.assisted) {
        (true, _) => BoardName::Bots,
        (_, true) => BoardName::Assisted,
        _ => BoardName::Overall,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quote_in_a_name_does_not_end_the_shells_string() {
        assert_eq!(quote_for_sh("O'Hara’s $x"), r"'O'\''Hara’s $x'");
        assert_eq!(quote_for_powershell("O'Hara’s $x"), "'O''Hara’’s $x'");
    }
}
