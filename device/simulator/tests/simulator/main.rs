//! The handheld, tested on the models of its chips.

mod support {
    pub mod announce;
    pub mod games;
    pub mod phone;
    pub mod proxy;
    pub mod rig;
    pub mod server;
    pub mod world;
}

mod by_phone;
mod connect;
mod discovery;
mod fair_play;
mod first_format;
mod hands;
mod https;
mod improv;
mod main_loop;
mod moderation;
mod online;
mod owners;
mod panel;
mod pictures;
mod players;
mod playing;
mod power_cuts;
mod saves;
mod script;
mod second_format;
mod sounds;
mod sync;
mod touch;
mod wifi;
