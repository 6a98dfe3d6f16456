//! The `twenty48-simulator` program.

use std::process::ExitCode;

use clap::Parser;
use twenty48_handheld::{display::Panel, net::ServerAddress};
use twenty48_simulator::{Options, SharedArguments, Simulator, panel::PanelModel};

/// Runs the twenty48 handheld on models of its chips.
///
/// In the window, the mouse is the finger and the arrow keys or WASD are the D-pad, with Enter to select and Escape to
/// go back. B is the BOOT button, N puts the Wi-Fi network in or out of reach, and P cuts the power.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    /// Sync with this server, like a device that was built with it and with a network in reach. Without it,
    /// `Connect` looks for servers on this computer's network
    #[arg(long, value_name = "URL")]
    server: Option<ServerAddress>,

    #[command(flatten)]
    shared: SharedArguments,
}

fn main() -> ExitCode {
    let Arguments { server, shared } = Arguments::parse();
    shared.run(|flash, panel, seed| {
        let options = Options {
            flash,
            panel,
            seed,
            default_panel: if panel == PanelModel::ST7789 { Panel::ST7789 } else { Panel::ILI9341 },
            server: server.map(|address| address.to_string()),
            auto_play: option_env!("GAME2048_AI_MODE") == Some("1"),
            ..Options::default()
        };
        options.air.allow_any_host();
        if options.server.is_none() {
            options.air.allow_multicast()?;
        }
        Ok(Simulator::new(options))
    })
}
