//! Joining Wi-Fi networks, finding servers and making HTTP requests, with time limits. It knows nothing of the game or
//! the server's API.

mod address;
pub mod discovery;
pub(crate) mod http;
pub(crate) mod tcp;
pub(crate) mod timing;
pub(crate) mod wifi;

pub use address::{AddressError, ServerAddress};
pub use wifi::Networks;
