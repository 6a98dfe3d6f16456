//! `twenty48 play`: a game in the terminal, on any server.

mod keys;
mod palette;
mod session;
mod view;

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use ratatui::DefaultTerminal;
use tokio::{sync::mpsc::UnboundedReceiver, time::sleep};
use twenty48_client::protocol::Seed;

use self::{keys::Key, palette::Palette, session::Session};
use crate::{
    output::print,
    remote::{DEFAULT_SERVER, PersonOptions},
};

const FRAME: Duration = Duration::from_millis(16);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    person: PersonOptions,
    /// Practise: you can undo, and the game is not ranked
    #[arg(long)]
    practice: bool,
    /// Practise this seed of 64 hex digits, which decides every new tile
    #[arg(long)]
    seed: Option<Seed>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "`play` needs a terminal for its keys and screen");
    let account = arguments.person.sign_in().await?;
    let server = account.client.server().to_owned();
    let mut session = Session::start(account, arguments.practice, arguments.seed).await?;

    let mut terminal = ratatui::try_init().context("cannot use the terminal")?;
    let (keys, interrupted) = keys::listen();
    let played = tokio::select! {
        played = play(&mut terminal, &mut session, keys) => played,
        () = interrupted => Ok(()),
    };
    drop(terminal);
    ratatui::restore();
    played?;

    let game = session.game();
    print(&format!("Score {}: {server}/games/{}", HumanCount(game.score.into()), game.id))?;
    if game.finished_at.is_none() {
        let seed = game.seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
        let server = if server == DEFAULT_SERVER { String::new() } else { format!(" --server {server}") };
        print(&format!("Go on with: twenty48 play{server}{seed}"))?;
    }
    Ok(())
}

async fn play(
    terminal: &mut DefaultTerminal,
    session: &mut Session,
    mut keys: UnboundedReceiver<Key>,
) -> io::Result<()> {
    let palette = Palette::for_this_terminal();
    loop {
        // Asked before drawing, so that the last frame drawn is the board at rest.
        let sliding = session.sliding().is_some();
        terminal.draw(|frame| view::draw(frame, session, palette))?;
        tokio::select! {
            biased;
            key = keys.recv() => match key {
                None | Some(Key::Quit) => return Ok(()),
                Some(key) => {
                    session.press(key).await;
                    // Moves typed at a board that stood still were not meant for the board to come.
                    while session.is_offline() && let Ok(typed) = keys.try_recv() {
                        if typed == Key::Quit {
                            return Ok(());
                        }
                    }
                }
            },
            () = sleep(FRAME), if sliding => {}
            news = session.news() => session.take(news).await,
        }
    }
}
