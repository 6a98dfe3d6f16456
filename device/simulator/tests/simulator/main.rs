//! The handheld, tested on the models of its chips.

mod hands;
mod pictures;
mod playing;
mod script;
mod sounds;
mod touch;
