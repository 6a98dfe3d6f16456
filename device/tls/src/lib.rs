//! The handheld's TLS 1.3 client: embedded-tls for the protocol, and rustls-webpki for the certificates.
//!
//! It has two halves, so that they can run in different threads. An [`Engine`] does all the cryptography and no I/O. A
//! [`Client`] does all the I/O and nothing slow. `docs/handheld-tls.md` says what is supported. This crate is internal
//! to twenty48, and its interface may change in any release.

#![no_std]

extern crate alloc;

mod chain;
mod client;
mod engine;
mod groups;
mod records;
mod signatures;
mod verifier;

pub use chain::RELEASED_AT;
pub use client::{Client, Session, Worker};
pub use engine::{Buffers, Engine, Order, Reply};
