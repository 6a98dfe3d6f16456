//! The guided set-up in the linked image: discovery from Avahi and from our own server, pairing, and a server's move.

use std::net::SocketAddr;

use serde_json::json;
use twenty48_emulator::Options;
use twenty48_simulator::network::PASSWORD;

use crate::{
    avahi::{Avahi, Process, Servers, ip},
    hands::*,
    phone::{code_in, scan},
    support::*,
};

/// The interface that the access point leads to.
const AIR: &str = "air";

#[test]
#[ignore = "needs the firmware, Avahi, and a network namespace"]
fn a_new_handheld_pairs_with_one_of_two_servers_in_8_taps_and_follows_it_to_a_new_address() {
    on_a_network(|mut network| {
        network.kill_server();
        let (servers, avahi) = (Servers::new(), Avahi::start(&network, AIR));
        let [home, new_home]: [SocketAddr; 2] = ["192.0.2.1:4001", "192.0.2.2:4001"].map(|text| text.parse().unwrap());
        let den = Process::start(servers.command("den", &home.to_string()).arg("--no-announce"), "is listening");
        let published = avahi.publish("Published by Avahi", home.port(), &["name=Den"]);
        let _club = servers.announced("192.0.2.1:4002", "Chess club");
        let ada = call(home, "POST", "/players", None);
        let token = ada["token"].as_str();

        let mut device = switch_on(Options::default(), Some(&network));
        device.settle().unwrap();
        let taps = device.connect_after_a_game("Den", |device| {
            let url = scan(device);
            assert!(url.starts_with(&format!("http://{home}/pair/")), "{url}");
            call(home, "POST", &format!("/pairing-requests/{}/confirm", code_in(&url)), token);
        });
        println!("connect: {taps} taps from blank flash to a score under a browser's player");
        assert!(taps <= 8);
        device.wait_for_text("Your rank is 1");
        let entry = &call(home, "GET", "/leaderboard", None)["entries"][0];
        assert_eq!((&entry["player"]["id"], &entry["score"]), (&ada["id"], &json!(device.state().score)));
        device.press_each(&["Menu", "Server"]);
        assert!(device.shows("Chess club 192.0.2.1:4002 Den 192.0.2.1:4001"), "{:?}", device.state().texts);

        drop((den, published));
        ip(&format!("address add {}/24 dev {AIR}", new_home.ip()));
        let _den = Process::start(&mut servers.command("den", &new_home.to_string()), "announced on");
        device.press_each(&["Back", "Back", "Try again"]);
        device.swipe_until_scored();
        device.press_each(&["New game", "Yes"]);
        device.wait_until("the upload", |device| device.state().unsynced == 0);
        assert_eq!((device.screen(), &call(new_home, "GET", "/players/me", token)["games"]), ("game", &json!(2)));
        check_budgets(&mut device, "connect");
    });
}

/// esp-radio gives a name's bytes only by a detour, which a new version could close.
#[test]
#[ignore = "needs the firmware, and a network namespace"]
fn a_network_with_a_latin_1_name_is_listed_whole_and_joined() {
    on_a_network(|network| {
        let mut device = switch_on(Options::default(), Some(&network));
        device.rename_network(b"Caf\xE9").unwrap();
        device.settle().unwrap();
        device.press_each(&["Menu", "Wi-Fi"]);
        device.wait_for_text("Café");
        device.press_each(&["Café"]);
        device.enter(PASSWORD);
        device.wait_for_text("Connected");
    });
}
