//! `twenty48 play`: a game in the terminal, on any server.

mod advice;
mod keys;
mod palette;
mod seed;
mod session;
mod view;

use std::{
    io::{self, IsTerminal},
    time::Duration,
};

use anyhow::{Context, ensure};
use indicatif::HumanCount;
use ratatui::{DefaultTerminal, layout::Rect};
use tokio::time::sleep;
use twenty48_client::protocol::Seed;

use self::{
    keys::{Key, Keys},
    palette::Palette,
    session::{Event, Session},
};
use crate::{
    account::PersonOptions,
    output::print,
    remote::{DEFAULT_SERVER, waiting_for},
};

const FRAME: Duration = Duration::from_millis(16);
/// Once a reply is this late, the screen says so, and `q` does not wait for the keys before it.
const STALL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    person: PersonOptions,
    /// Practise: you can undo, and the game is not ranked
    #[arg(long)]
    practice: bool,
    /// Practise this seed, which decides every new tile: any words, a shared link, or 64 hex digits
    #[arg(long, value_parser = seed::parse)]
    seed: Option<Seed>,
}

pub async fn run(arguments: Arguments) -> anyhow::Result<()> {
    ensure!(io::stdin().is_terminal() && io::stdout().is_terminal(), "`play` needs a terminal for its keys and screen");
    let account = arguments.person.sign_in().await?;
    let client = account.client.clone();
    let mut session = waiting_for(&client, Session::start(account, arguments.practice, arguments.seed)).await?;

    let mut terminal = ratatui::try_init().context("cannot use the terminal")?;
    let played = async {
        let (keys, interrupted) = keys::listen()?;
        tokio::select! {
            played = play(&mut terminal, &mut session, keys) => played,
            () = interrupted => Ok(()),
        }
    };
    let played = played.await;
    drop(terminal);
    ratatui::restore();
    played?;

    if let Some(gone) = session.gone {
        return print(gone.cause());
    }
    let (game, server) = (session.game(), client.server());
    print(&format!("Score {}: {server}/games/{}", HumanCount(game.score.into()), game.id))?;
    if game.finished_at.is_none() {
        let seed = game.seed.map(|seed| format!(" --seed {seed}")).unwrap_or_default();
        let server = if server == DEFAULT_SERVER { String::new() } else { format!(" --server {server}") };
        print(&format!("Go on with: twenty48 play{server}{seed}"))?;
    }
    Ok(())
}

async fn play(terminal: &mut DefaultTerminal, session: &mut Session, mut keys: Keys) -> io::Result<()> {
    let (palette, mut footer) = (Palette::for_this_terminal(), Rect::ZERO);
    loop {
        // Asked before drawing, so that the last frame drawn is the board at rest.
        let sliding = session.sliding().is_some();
        let shown = terminal.draw(|frame| footer = view::draw(frame, session, palette))?.buffer.clone();
        let event = tokio::select! {
            biased;
            key = keys.typed.recv() => match key {
                None | Some(Key::Quit) => return Ok(()),
                Some(key) => Event::Key(key),
            },
            () = sleep(FRAME), if sliding => continue,
            event = session.next_event() => event,
        };
        let give_up = async {
            sleep(STALL).await;
            terminal.draw(|frame| view::draw_waiting(frame, shown, footer, palette))?;
            keys.quit.notified().await;
            Ok(())
        };
        tokio::select! {
            () = session.take(event) => {}
            quit = give_up => return quit,
        }
        // Keys typed while the server was unreachable are dropped, since the player could not see their effect.
        while session.is_offline()
            && let Ok(typed) = keys.typed.try_recv()
        {
            if typed == Key::Quit {
                return Ok(());
            }
        }
    }
}
