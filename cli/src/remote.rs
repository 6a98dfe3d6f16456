//! What the commands that call a server share: its address, and how long to wait for it.

use std::{
    io::{self, IsTerminal},
    pin::pin,
    sync::Once,
    time::Duration,
};

use anyhow::anyhow;
use tokio::time::timeout;
use twenty48_client::{Client, Error, protocol::Reason};

use crate::output::printable;

pub const DEFAULT_SERVER: &str = "http://127.0.0.1:2048";
/// Someone is waiting, so a server that is down is reported soon.
const PATIENCE: Duration = Duration::from_secs(2);
/// The timeout for each try of a call that is cheap for the server and safe to repeat.
pub const QUICK: Duration = Duration::from_secs(5);
/// The timeout for each try of any other call: a hint, an upload, or one whose reply holds the only copy of a token.
pub const SLOW: Duration = Duration::from_secs(20);

/// Runs a command to its end. Its error may quote a server, so it is made safe to print.
pub fn run(command: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(command).map_err(|error| {
        let advice = error.downcast_ref().map_or("", advice_on);
        anyhow!("{}{advice}", printable(&format!("{error:#}")))
    })
}

fn advice_on(error: &Error) -> &'static str {
    match (error, reason_of(error)) {
        (Error::Network { server, cause, .. }, _) if server.starts_with("http:") && !cause.contains("timed out") => {
            ". Start a server with `twenty48 serve`, or name one with --server"
        }
        (_, Some(Reason::InviteNeeded)) => {
            ". Give it with --invite CODE, or become an existing player with --pair CODE"
        }
        (_, Some(Reason::NameLocked)) => ". Leave out --name to go on under that name",
        _ => "",
    }
}

pub fn reason_of(error: &Error) -> Option<Reason> {
    error.problem()?.reason
}

#[derive(clap::Args)]
pub struct ServerOptions {
    /// The server's address
    #[arg(long, env = "TWENTY48_SERVER", value_name = "URL", default_value = DEFAULT_SERVER)]
    server: String,
}

impl ServerOptions {
    pub fn client(&self) -> anyhow::Result<Client> {
        Ok(Client::new(&self.server)?.with_patience(PATIENCE).with_timeout(SLOW))
    }
}

/// Tells someone at a terminal why nothing is happening, if a call is slow.
pub async fn waiting_for<T>(server: &Client, call: impl Future<Output = T>) -> T {
    static TOLD: Once = Once::new();
    let mut call = pin!(call);
    if let Ok(reply) = timeout(Duration::from_secs(1), &mut call).await {
        return reply;
    }
    if io::stderr().is_terminal() {
        TOLD.call_once(|| eprintln!("Waiting for {}. Ctrl-C gives up.", server.server()));
    }
    call.await
}
