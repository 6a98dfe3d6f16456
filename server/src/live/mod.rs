//! Who is watching what, and the updates that they are sent.

pub(crate) mod feeds;
pub(crate) mod hub;
pub(crate) mod shared_read;
pub(crate) mod socket_caps;
pub(crate) mod standings;
