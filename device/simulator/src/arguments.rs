//! The command-line options that the simulator and the emulator share.

use std::{
    fs::File,
    io::{self, Read},
    path::PathBuf,
    process::ExitCode,
};

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::{Device, flash::Flash, panel::PanelModel, script, window};

/// Which chips a device has, and who drives it.
#[derive(Args)]
pub struct SharedArguments {
    /// Keep the saves in this file, which is made if it is missing [default: forget them at the end]
    #[arg(long, value_name = "FILE")]
    flash: Option<PathBuf>,

    /// The display controller
    #[arg(long, value_enum, default_value_t = Controller::Ili9341, ignore_case = true)]
    panel: Controller,

    /// Open no window, and run these commands (- for standard input), printing a line of JSON after each
    #[arg(long, value_name = "FILE|-")]
    script: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Controller {
    Ili9341,
    St7789,
}

impl SharedArguments {
    /// Gives `boot` the flash, the panel and a random seed, and hands the device to the script or the window.
    pub fn run<D: Device>(self, boot: impl FnOnce(Flash, PanelModel, [u8; 32]) -> Result<D>) -> ExitCode {
        match self.try_run(boot) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => {
                eprintln!("error: {error:#}");
                ExitCode::FAILURE
            }
        }
    }

    fn try_run<D: Device>(self, boot: impl FnOnce(Flash, PanelModel, [u8; 32]) -> Result<D>) -> Result<()> {
        let script: Option<Box<dyn Read>> = match self.script {
            Some(path) if path.as_os_str() == "-" => Some(Box::new(io::stdin().lock())),
            Some(path) => {
                Some(Box::new(File::open(&path).with_context(|| format!("cannot read the script {path:?}"))?))
            }
            None => None,
        };
        let flash = match self.flash {
            Some(path) => Flash::open(&path).with_context(|| format!("cannot use {path:?} as flash"))?,
            None => Flash::blank(),
        };
        let panel = match self.panel {
            Controller::Ili9341 => PanelModel::ILI9341,
            Controller::St7789 => PanelModel::ST7789,
        };
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).context("cannot get random numbers")?;

        let mut device = boot(flash, panel, seed)?;
        match script {
            Some(script) => script::run(&mut device, script, io::stdout().lock()),
            None => window::run(&mut device),
        }
    }
}
