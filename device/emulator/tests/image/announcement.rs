//! The server's announcement, as Avahi sees it and as a one-shot question gets it. These tests run no firmware.

use std::{
    io::{Read, Write},
    net::{Ipv4Addr, TcpStream, UdpSocket},
    time::Duration,
};

use twenty48_emulator::Network;

use crate::{
    avahi::{ANNOUNCED, Avahi, Process, Servers, eventually, ip},
    support::on_a_network,
};

const LAN: Ipv4Addr = Ipv4Addr::new(198, 51, 100, 1);
const OTHER_LAN: Ipv4Addr = Ipv4Addr::new(203, 0, 113, 1);

/// Runs `test` with the interfaces `lan` and `other`, and with no game server but those that it starts.
fn on_two_lans(test: impl FnOnce(&Network, &Servers)) {
    on_a_network(|mut network| {
        network.kill_server();
        for (name, address) in [("lan", LAN), ("other", OTHER_LAN)] {
            ip(&format!("link add {name} up type veth peer name {name}-end"));
            ip(&format!("link set {name}-end up"));
            ip(&format!("address add {address}/24 dev {name}"));
        }
        test(&network, &Servers::new());
    });
}

/// What one reply says of a server.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Reply {
    port: u16,
    text: String,
    addresses: Vec<Ipv4Addr>,
}

impl Reply {
    fn new(port: u16, name: &str, address: Ipv4Addr) -> Self {
        Self { port, text: format!("name={name}"), addresses: vec![address] }
    }

    /// It checks that the records lead from the question to the addresses.
    fn read(packet: &[u8]) -> Self {
        let number = |at: usize| u16::from_be_bytes([packet[at], packet[at + 1]]);
        assert_eq!([number(0), number(4)], [2048, 1], "the id and the question come back");
        let (question, mut at) = name_at(packet, 12);
        at += 4;
        let mut records = Vec::new();
        for _ in 0..number(6) + number(8) + number(10) {
            let (owner, end) = name_at(packet, at);
            at = end + 10 + usize::from(number(end + 8));
            records.push((owner, number(end), end + 10..at));
        }
        let data = |owner: &[Vec<u8>], kind| -> Vec<_> {
            records
                .iter()
                .filter(|record| record.0 == owner && record.1 == kind)
                .map(|record| record.2.clone())
                .collect()
        };
        let [a, ptr, txt, srv] = [1, 12, 16, 33];
        let instance = name_at(packet, data(&question, ptr)[0].start).0;
        assert_eq!(instance[1..], question, "the instance's name is one label");
        let (service, text) = (data(&instance, srv)[0].start, &packet[data(&instance, txt)[0].clone()]);
        assert_eq!(usize::from(text[0]), text.len() - 1);
        let addresses = data(&name_at(packet, service + 6).0, a).into_iter();
        Self {
            port: number(service + 4),
            text: String::from_utf8(text[1..].to_vec()).unwrap(),
            addresses: addresses.map(|data| <[u8; 4]>::try_from(&packet[data]).unwrap().into()).collect(),
        }
    }
}

/// A name's labels, and where the packet goes on after it.
fn name_at(packet: &[u8], at: usize) -> (Vec<Vec<u8>>, usize) {
    match usize::from(packet[at]) {
        0 => (Vec::new(), at + 1),
        length @ ..0xc0 => {
            let (rest, end) = name_at(packet, at + 1 + length);
            ([vec![packet[at + 1..=at + length].to_vec()], rest].concat(), end)
        }
        high => (name_at(packet, (high & 0x3f) << 8 | usize::from(packet[at + 1])).0, at + 2),
    }
}

/// Asks from `source` as a handheld does, once and from a port other than 5353. The replies are in the order of their ports.
fn ask_once(source: Ipv4Addr) -> Vec<Reply> {
    const QUESTION: &[u8] = b"\x08\0\0\0\0\x01\0\0\0\0\0\0\x09_twenty48\x04_tcp\x05local\0\0\x0c\0\x01";
    let socket = UdpSocket::bind((source, 0)).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(1))).unwrap();
    socket.send_to(QUESTION, (Ipv4Addr::new(224, 0, 0, 251), 5353)).unwrap();
    let (mut replies, mut packet) = (Vec::new(), [0; 1500]);
    while let Ok(length) = socket.recv(&mut packet) {
        replies.push(Reply::read(&packet[..length]));
    }
    replies.sort();
    replies
}

#[track_caller]
fn is_answered(source: Ipv4Addr, expected: &[Reply]) {
    eventually(|| {
        Some(ask_once(source)).filter(|found| found != expected).map_or(Ok(()), |found| Err(format!("{found:?}")))
    });
}

#[test]
#[ignore = "needs Avahi, and a network namespace"]
fn avahi_finds_two_sites_of_one_name_beside_its_own_and_sees_them_go() {
    on_two_lans(|network, servers| {
        let avahi = Avahi::start(network, "lan");
        let _published = avahi.publish("Den", 4000, &["name=Den"]);
        let [first, second] = ["0.0.0.0:4001", "198.51.100.1:4002"].map(|listen| servers.announced(listen, "St. Ann"));
        let found = avahi.finds(&[4000, 4001, 4002]);
        assert_eq!((&*found[0].instance, &*found[0].text), ("Den", "\"name=Den\""));
        for service in &found[1..] {
            assert_eq!((service.address, &*service.text), (LAN, "\"name=St. Ann\""));
            assert!(service.instance.starts_with(r"St\032\032Ann\032") && service.host != found[0].host, "{found:?}");
        }
        assert_eq!(first.log().matches(ANNOUNCED).count(), 1);
        assert!(!first.log().contains("WARN"), "{}", first.log());

        // Without a goodbye, Avahi would keep each for longer than this waits.
        first.stop();
        avahi.finds(&[4000, 4002]);
        second.stop();
        assert_eq!(avahi.finds(&[4000]), found[..1]);
        assert!(!avahi.daemon.log().contains("conflict"), "{}", avahi.daemon.log());
    });
}

#[test]
#[ignore = "needs Avahi, and a network namespace"]
fn avahi_finds_no_server_that_is_on_loopback_or_told_not_to_announce() {
    on_two_lans(|network, servers| {
        let _silent = [
            servers.command("4001", "0.0.0.0:4001").arg("--no-announce"),
            servers.command("4002", "0.0.0.0:4002").env("TWENTY48_NO_ANNOUNCE", "1"),
            &mut servers.command("4003", "127.0.0.1:4003"),
        ]
        .map(|command| Process::start(command, "is listening"));
        // The others have had longer than this one. Avahi starts last, so it has to ask.
        let _announced = servers.announced("0.0.0.0:4004", "Hill School");
        Avahi::start(network, "lan").finds(&[4004]);
        is_answered(LAN, &[Reply::new(4004, "Hill School", LAN)]);
    });
}

#[test]
#[ignore = "needs a network namespace"]
fn one_reply_has_the_name_the_port_and_the_address_on_the_network_that_asked() {
    on_two_lans(|_, servers| {
        let (long, second_address) = ("数.".repeat(20), Ipv4Addr::new(198, 51, 100, 2));
        let _everywhere = servers.announced("0.0.0.0:4001", &long);
        let _dual = servers.announced("[::]:4002", "Dual");
        let _on_other = servers.announced("203.0.113.1:4003", "Other");
        let everywhere = |address| [Reply::new(4001, &long, address), Reply::new(4002, "Dual", address)];
        is_answered(LAN, &everywhere(LAN));
        let mut on_other = Vec::from(everywhere(OTHER_LAN));
        on_other.push(Reply::new(4003, "Other", OTHER_LAN));
        is_answered(OTHER_LAN, &on_other);

        ip(&format!("address del {LAN}/24 dev lan"));
        ip(&format!("address add {second_address}/24 dev lan"));
        is_answered(second_address, &everywhere(second_address));
    });
}

#[test]
#[ignore = "needs a network namespace"]
fn of_an_interfaces_addresses_only_the_one_that_is_listened_on_is_announced() {
    on_two_lans(|_, servers| {
        ip("address add 198.51.100.2/24 dev lan");
        let _server = servers.announced("198.51.100.2:4001", "Den");
        is_answered(LAN, &[Reply::new(4001, "Den", Ipv4Addr::new(198, 51, 100, 2))]);
    });
}

#[test]
#[ignore = "needs a network namespace"]
fn a_server_that_cannot_announce_says_so_and_serves() {
    on_two_lans(|_, servers| {
        let _taken = UdpSocket::bind("0.0.0.0:5353").unwrap();
        let mut server = Process::start(&mut servers.command("4001", "0.0.0.0:4001"), "is listening");
        server.wait_for("cannot announce");
        let (mut stream, mut reply) = (TcpStream::connect((LAN, 4001)).unwrap(), String::new());
        stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut reply).unwrap();
        assert!(reply.contains(" 200 OK"), "{reply}");
        server.stop();
    });
}

#[test]
#[ignore = "needs a network namespace"]
fn a_server_that_starts_before_its_network_is_announced_once_that_is_up() {
    on_two_lans(|_, servers| {
        ip("link set lan down");
        let mut server =
            Process::start(&mut servers.command("4001", "198.51.100.1:4001"), "not on a local network yet");
        ip("link set lan up");
        server.wait_for(ANNOUNCED);
        is_answered(LAN, &[Reply::new(4001, "twenty48", LAN)]);
    });
}
