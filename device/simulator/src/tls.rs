//! The firmware's TLS client, run in the handheld's own task, where it takes no simulated time.

use std::cell::RefCell;

use twenty48_tls::{Buffers, Client, Engine};

pub type HostTls = Client<RefCell<Engine>>;

/// `root` is a certificate in DER to trust beside the built-in ones, or empty.
pub fn client(root: &[u8]) -> HostTls {
    // These keys can meet a real network, so they do not come from the simulator's seed.
    let random = |bytes: &mut [u8]| getrandom::fill(bytes).expect("the system has random numbers");
    Client::new(Engine::new(Box::new(Buffers::new()), Vec::from(root), random).into())
}
