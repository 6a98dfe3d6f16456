//! The client against rustls, and against a server that says whatever it is told to. openssl makes the certificates.

mod certificates;
mod scripted;
mod support;

mod chains;
mod expiry;
mod misbehaving;
mod sessions;
