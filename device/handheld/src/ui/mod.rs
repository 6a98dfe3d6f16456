//! The screens, and what input does on each. Nothing here touches hardware: it is given the time and the input events.
//!
//! `screen` names the screens and their actions, and `state` holds what they share. Each screen's own file adds its
//! methods to [`Ui`]. At the top, `controller` and `render` call the methods of whichever screen is current.

mod about;
mod animation;
mod board;
mod calibrate;
mod connect;
mod controller;
mod dialog;
mod form;
mod keyboard;
mod leaderboard;
mod list;
mod menu;
mod panel;
mod play;
mod player;
mod questions;
mod render;
mod screen;
mod servers;
mod state;
mod sync;
mod text;
mod theme;
mod typing;
mod view;
mod wifi;

pub use state::Ui;
pub use view::View;
