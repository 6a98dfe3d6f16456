//! What the commands that call a server share: its address, and who to be there.

use std::time::Duration;

use anyhow::{anyhow, bail};
use twenty48_client::{
    Client, Error, Page,
    protocol::{BoardName, Code, Game, Mode, Period, Player, PlayerWithToken, StatusFilter},
};

use crate::{output::printable, saved_players::SavedPlayers};

pub const DEFAULT_SERVER: &str = "http://127.0.0.1:2048";
/// Someone is waiting, so a server that is down is reported soon.
const PATIENCE: Duration = Duration::from_secs(2);

/// Runs a command to its end. Its error may quote a server.
pub fn run(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(command).map_err(|error| {
        let unreachable =
            matches!(error.downcast_ref(), Some(Error::Network { server, .. }) if server.starts_with("http:"));
        let advice = if unreachable { ". Start a server with `twenty48 serve`, or name one with --server" } else { "" };
        anyhow!("{}{advice}", printable(&format!("{error:#}")))
    })
}

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The server's address
    #[arg(long, env = "TWENTY48_SERVER", value_name = "URL", default_value = DEFAULT_SERVER)]
    server: String,
}

impl ServerOptions {
    pub fn client(&self) -> anyhow::Result<Client> {
        Ok(Client::new(&self.server)?.with_patience(PATIENCE))
    }
}

#[derive(clap::Args)]
pub struct PersonOptions {
    #[command(flatten)]
    server: ServerOptions,
    /// Your name on this server, which replaces any that you had [default: the server makes one up]
    #[arg(long)]
    name: Option<String>,
    /// Become the player that made this pairing code, in a browser or another terminal
    #[arg(long, value_name = "CODE")]
    pair: Option<String>,
}

/// A player, and a client that acts for it.
pub struct Account {
    pub client: Client,
    pub player: Player,
}

impl PersonOptions {
    /// The person that this computer remembers for the server, or a new one.
    pub async fn sign_in(&self) -> anyhow::Result<Account> {
        let (server, mut saved) = (self.server.client()?, SavedPlayers::open()?);
        let mut account = if let Some(code) = &self.pair {
            let claimed = server.claim(code).await?;
            if let Err(error) = server.with_token(&claimed.token).tokens().await
                && error.code() == Some(Code::Forbidden)
            {
                bail!("that code was for a handheld, and cannot play: make one for a browser");
            }
            Account::remember(&server, claimed, false, None, &mut saved)?
        } else if let Some(account) = Account::recall(&server, saved.tokens(server.server(), false, None)).await? {
            account
        } else {
            let created = server.create_player(self.name.as_deref()).await?;
            return Account::remember(&server, created, false, None, &mut saved);
        };
        if let Some(name) = &self.name {
            account.player = account.client.rename(name).await?;
        }
        Ok(account)
    }
}

impl Account {
    /// The bot that this computer remembers under that name, or a new one.
    pub async fn of_bot(server: &Client, name: Option<&str>) -> anyhow::Result<Self> {
        let mut saved = SavedPlayers::open()?;
        let label = name.map(|name| name.trim().to_lowercase());
        match Self::recall(server, saved.tokens(server.server(), true, label.as_deref())).await? {
            Some(account) => Ok(account),
            None => Self::remember(server, server.create_bot(name).await?, true, label, &mut saved),
        }
    }

    /// The player of the first token that the server knows.
    pub async fn recall(server: &Client, tokens: Vec<&str>) -> anyhow::Result<Option<Self>> {
        for token in &tokens {
            let client = server.with_token(token);
            match client.me().await {
                Ok(player) => return Ok(Some(Self { client, player })),
                Err(error) if error.code() == Some(Code::Unauthorized) => {}
                Err(error) => return Err(error.into()),
            }
        }
        if !tokens.is_empty() {
            eprintln!("{} no longer knows the player that this computer remembers.", server.server());
        }
        Ok(None)
    }

    fn remember(
        server: &Client,
        new: PlayerWithToken,
        bot: bool,
        label: Option<String>,
        saved: &mut SavedPlayers,
    ) -> anyhow::Result<Self> {
        saved.add(server.server(), bot, label, &new.token)?;
        eprintln!("Signed in as {}. The token is kept in {}", printable(&new.player.name), saved.path().display());
        Ok(Self { client: server.with_token(&new.token), player: new.player })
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
