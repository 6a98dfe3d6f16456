//! A reply to the handheld's mDNS query, which anyone on its network can send.
#![no_main]

use std::net::Ipv4Addr;

use twenty48_handheld::net::discovery::{REPLY_BYTES, Servers, read_reply};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (reply, mut servers) = (&bytes[..bytes.len().min(REPLY_BYTES)], Servers::new());
    read_reply(reply, Ipv4Addr::LOCALHOST, &mut servers);
    let once = servers.clone();
    read_reply(reply, Ipv4Addr::LOCALHOST, &mut servers);
    assert_eq!(servers, once, "a repeated reply adds nothing");
    assert!(servers.iter().all(|found| found.address.port() != 0 && !found.name.contains(char::is_control)));
});
