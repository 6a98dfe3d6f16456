//! Addresses as people type them, and getting on a network.

use std::time::Duration;

use twenty48_handheld::{
    hardware::{Credentials, CredentialsError, JoinError},
    net::{AddressError, ServerAddress},
    sync::{Defaults, Failure, Status, WifiStatus},
};
use twenty48_simulator::network::{AccessPoint, PASSWORD, SSID};

use crate::support::rig::{Rig, at_home};

fn neighbour(ssid: &str, rssi: i8, fault: Option<JoinError>) -> AccessPoint {
    AccessPoint { ssid: ssid.into(), password: String::new(), rssi, fault }
}

fn join(rig: &mut Rig, ssid: &str, password: &str) -> WifiStatus {
    rig.link.join(Credentials::new(ssid, password).unwrap());
    let took = rig.run_until(|rig| rig.link.wifi() != WifiStatus::Joining);
    assert!(took < Duration::from_secs(30));
    rig.link.wifi()
}

#[test]
fn an_address_is_read_as_people_type_it() {
    for (typed, meant) in [
        ("192.168.1.5", "http://192.168.1.5:2048"),
        (" 192.168.001.005:80 \n", "http://192.168.1.5:80"),
        ("HTTP://Games.Example:2048/", "http://games.example:2048"),
        ("http://games.example", "http://games.example:80"),
        ("den.local/leaderboard", "http://den.local:2048"),
        ("http://localhost:8080/api/v1/", "http://localhost:8080"),
        ("HTTPS://Games.Example/", "https://games.example"),
        ("games.example:443", "https://games.example"),
        ("https://games.example:8443/Play/2048/Leaderboard/", "https://games.example:8443/Play/2048"),
        ("den/games/pair", "http://den:2048/games"),
    ] {
        let address: ServerAddress = typed.parse().unwrap();
        assert_eq!(address.to_string(), meant);
        assert_eq!(meant.parse(), Ok(address));
    }
}

#[test]
fn a_wrong_address_is_refused_with_its_cause() {
    for (typed, error) in [
        ("  ", AddressError::Empty),
        ("http://", AddressError::Empty),
        ("ws://games.example", AddressError::Scheme),
        ("192.168.1", AddressError::Ip),
        ("192.168.1.256", AddressError::Ip),
        ("192.168.1.5.2048", AddressError::Ip),
        ("[::1]:2048", AddressError::Ipv6),
        ("den:0", AddressError::Port),
        ("den:65536", AddressError::Port),
        ("den/?seed=4", AddressError::Path),
        ("den/a b\r\nx", AddressError::Path),
        (&format!("den/{}", "a".repeat(48)), AddressError::Path),
        ("den\r\nx", AddressError::Host),
        ("ada@den", AddressError::Host),
        (&"a".repeat(81), AddressError::Host),
    ] {
        assert_eq!(typed.parse::<ServerAddress>(), Err(error), "{typed:?}");
    }
}

#[test]
fn a_wrong_default_shows_its_cause() {
    let socket = Rig::new(at_home("wss://localhost"));
    assert_eq!(socket.link.status(), Status::Failed(Failure::DefaultServer(AddressError::Scheme)));
    let short = Rig::new(Defaults { password: "short", ..at_home("localhost") });
    assert_eq!(short.link.status(), Status::Failed(Failure::DefaultWifi(CredentialsError::Password)));
}

#[test]
fn a_scan_lists_the_strongest_networks_once_each() {
    let mut rig = Rig::new(Defaults::default());
    (0..20).for_each(|index| rig.air.add(neighbour(&format!("Flat {index}"), -90 + index, None)));
    for (ssid, rssi) in [("", -30), ("Flat 0", -40), ("Flat 19", -80)] {
        rig.air.add(neighbour(ssid, rssi, None));
    }
    rig.link.scan();
    rig.run_until(|rig| !rig.link.is_scanning());

    let networks = rig.link.networks();
    let listed: Vec<_> = networks
        .iter()
        .map(|network| (str::from_utf8(network.ssid.as_bytes()).unwrap(), network.rssi, network.secured))
        .collect();
    assert_eq!(
        listed[..4],
        [("Flat 0", -40, false), (SSID, -48, true), ("Flat 19", -71, false), ("Flat 18", -72, false)]
    );
    assert_eq!(listed[11..], [("Flat 10", -80, false)]);
}

#[test]
fn a_network_is_saved_once_it_works_and_a_failure_does_not_replace_it() {
    let mut rig = Rig::new(Defaults::default());
    assert_eq!(rig.link.wifi(), WifiStatus::Unset);
    assert_eq!(join(&mut rig, SSID, PASSWORD), WifiStatus::Online);
    assert_eq!(join(&mut rig, SSID, "mistyped"), WifiStatus::Failed(JoinError::WrongPassword));
    assert_eq!(join(&mut rig, "Elsewhere", ""), WifiStatus::Failed(JoinError::NotFound));
    for fault in [JoinError::NoAddress, JoinError::NoAnswer, JoinError::Security] {
        rig.air.add(neighbour(&format!("{fault:?}"), -60, Some(fault)));
        assert_eq!(join(&mut rig, &format!("{fault:?}"), ""), WifiStatus::Failed(fault));
    }
    rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online);

    rig.cut_power(Defaults { ssid: "The build's", ..Defaults::default() });
    rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online);
    assert_eq!(rig.link.ssid().unwrap().to_string(), SSID);
}

#[test]
fn the_network_is_found_again_soon_after_a_long_absence() {
    let mut rig = Rig::new(at_home(""));
    rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online);
    rig.air.set_in_reach(false);
    rig.run_for(600);
    assert_eq!(rig.link.wifi(), WifiStatus::Failed(JoinError::NotFound));
    rig.air.set_in_reach(true);
    assert!(rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online) < Duration::from_secs(22));
}

#[test]
fn a_name_is_bytes_and_is_joined_from_the_list_or_as_people_type_it() {
    for (bytes, shown, typed) in [
        (&b"Caf\xE9"[..], "Café", "Café"),
        ("Café".as_bytes(), "Café", "Café"),
        ("Ann’s iPhone".as_bytes(), "Ann’s iPhone", "Ann's iPhone"),
        (b"Ann's iPhone", "Ann's iPhone", "Ann's iPhone"),
    ] {
        let mut rig = Rig::new(Defaults::default());
        rig.air.add(AccessPoint { ssid: bytes.into(), ..neighbour("", -30, None) });
        rig.link.scan();
        rig.run_until(|rig| !rig.link.is_scanning());
        let listed = rig.link.networks()[0].ssid.clone();
        assert_eq!((listed.as_bytes(), listed.to_string().as_str()), (bytes, shown));

        assert_eq!(join(&mut rig, typed, ""), WifiStatus::Online);
        rig.cut_power(Defaults::default());
        rig.run_until(|rig| rig.link.wifi() == WifiStatus::Online);
        assert_eq!(rig.link.ssid(), Some(listed));
    }
}
