//! Each screen against its stored picture, on both panels. The pictures are the ones that the manual shows.
//!
//! After a deliberate change, run these tests with `UPDATE_PICTURES=1` and look at the result.

use std::{
    cmp::Reverse,
    collections::HashSet,
    env,
    fs::File,
    io::BufReader,
    path::{Path, PathBuf},
};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use twenty48_core::{Direction, Game, Seed, Tile};
use twenty48_handheld::{display::Panel, geometry::SCREEN, hardware::Key};
use twenty48_simulator::{Options, Simulator, network::AccessPoint, panel::PanelModel, picture::Picture};

use crate::{
    hands::*,
    online::{HOME_SERVER, lead_to, wait_for_sync},
    support::{
        announce::announce,
        proxy::{Fault, Proxy},
        server::TestServer,
    },
};

const IN_PLAY: [[u32; 4]; 4] = [[2, 0, 0, 0], [4, 8, 0, 2], [16, 32, 64, 4], [1024, 512, 256, 128]];
const LARGEST_TILES: [[u32; 4]; 4] =
    [[32, 16, 8, 4], [64, 128, 256, 512], [8192, 4096, 2048, 1024], [16384, 32768, 65536, 131072]];

/// 36 pixels are 6.4 mm of this screen.
const FINGER_PIXELS: i16 = 36;

fn both_panels() -> [Options; 2] {
    [Options::default(), Options { panel: PanelModel::ST7789, default_panel: Panel::ST7789, ..Options::default() }]
}

fn read_png(path: &Path) -> Option<Picture> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).ok()?)).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    Some(Picture(bytes.as_chunks().0.to_vec()))
}

#[track_caller]
fn check(handheld: &Simulator, name: &str) {
    let buttons = &handheld.state().buttons;
    for (index, (label, area)) in buttons.iter().enumerate() {
        assert!(area.width.min(area.height) >= FINGER_PIXELS, "{label} is too small on {name}");
        assert_eq!(area.overlap(SCREEN), Some(*area), "{label} is off the screen on {name}");
        assert!(buttons[..index].iter().all(|(_, other)| other.overlap(*area).is_none()), "{label} overlaps on {name}");
    }

    let (file, picture) = (format!("handheld-{name}.png"), handheld.chips.panel.picture());
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/images").join(&file);
    if env::var_os("UPDATE_PICTURES").is_some()
        && (handheld.options.panel == PanelModel::ILI9341 || name.ends_with("st7789"))
    {
        picture.write_png(File::create(&stored).unwrap()).unwrap();
    }
    if read_png(&stored).as_ref() != Some(&picture) {
        let seen = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(file);
        picture.write_png(File::create(&seen).unwrap()).unwrap();
        panic!("{seen:?}, on {:?}, differs from {stored:?}", handheld.options.panel);
    }
}

fn with_neighbours(options: Options) -> Options {
    for (ssid, password, rssi) in [
        ("Café Żółw", "", -66),
        ("A network with a very long name!", "password", -74),
        ("東京タワー", "password", -85),
        ("Attic", "password", -90),
    ] {
        options.air.add(AccessPoint { ssid: ssid.into(), password: password.into(), rssi, fault: None });
    }
    options
}

#[test]
fn the_game_and_its_dialogs_match_their_pictures() {
    for options in both_panels() {
        let stage = |rows, score| {
            let flash = Options::default().flash;
            Simulator::new(Options { staged: position(rows, score), flash, ..options.clone() })
        };
        let mut handheld = stage(IN_PLAY, 15_208);
        check(&handheld, "game");
        handheld.press_each(&["New game"]);
        check(&handheld, "new-game");
        handheld.press_each(&["No", "Hint"]);
        check(&handheld, "assist");

        // Only a push to the right moves this board.
        let mut handheld = stage([[2, 4, 2, 0], [4, 16, 8, 0], [32, 64, 4, 0], [512, 128, 16, 0]], 5_120);
        handheld.press_each(&["Hint", "Yes"]);
        check(&handheld, "hint");

        let mut handheld = stage(NEARLY_WON, 18_432);
        handheld.arrow(Direction::Left);
        check(&handheld, "won");

        let mut handheld = stage(NEARLY_OVER, 4_300);
        handheld.arrow(Direction::Left);
        check(&handheld, "over");
    }
}

#[test]
fn all_17_tiles_have_their_own_colour_and_fit_as_does_a_score_of_seven_digits() {
    for options in both_panels() {
        let mut rows = LARGEST_TILES;
        rows[0][3] = 0;
        let mut handheld = Simulator::new(Options { staged: position(rows, 3_888_888), ..options.clone() });
        handheld.press_each(&["Keep going"]);
        check(&handheld, "tiles");
        assert!(handheld.shows("SCORE 3888888 BEST 3888888"));

        let flash = Options::default().flash;
        let handheld = Simulator::new(Options { staged: position(LARGEST_TILES, 3_932_100), flash, ..options });
        check(&handheld, "over-won");
        assert!(handheld.shows("BEST SCORE 3932100"));
    }

    let mut colours = HashSet::new();
    for tile in (1..=17).filter_map(Tile::from_exponent) {
        let handheld = staged([[tile.value(), 0, 0, 0], [0; 4], [0; 4], [0; 4]], 0);
        assert!(handheld.state().texts.contains(&tile.to_string()), "{tile} is cut short");
        colours.insert(handheld.chips.panel.picture().pixel(36, 55));
    }
    assert_eq!(colours.len(), 17);
}

#[test]
fn the_settings_match_their_pictures() {
    for options in both_panels() {
        // The panel and the menu name the chip, so each has its own pictures.
        let chip = options.default_panel.chip().to_lowercase();
        let mut handheld = Simulator::new(with_neighbours(options));
        handheld.press_each(&["Menu"]);
        check(&handheld, &format!("menu-{chip}"));
        handheld.press_each(&["Panel"]);
        check(&handheld, &format!("panel-{chip}"));
        handheld.press_each(&["Back", "Wi-Fi"]);
        handheld.wait_for_text("Home");
        handheld.press_each(&["Home"]);
        check(&handheld, "keyboard");
        handheld.enter("twenty48");
        handheld.wait_for_text("Connected");
        check(&handheld, "wifi");
        handheld.press_each(&["Back", "Server", "Type", "https"]);
        handheld.type_in("2048.test:0");
        handheld.press_each(&["OK"]);
        check(&handheld, "refused");
        handheld.press_each(&["OK"]);
        check(&handheld, "keyboard-digits");
        handheld.press_each(&["Back", "Back", "Calibrate"]);
        check(&handheld, "calibrate");
    }
}

/// Eleven players who are better than one who always takes the first legal move.
fn server_with_rivals() -> TestServer {
    let server = TestServer::start();
    let names = [
        "Grace",
        "Наташа",
        "李明",
        "Nguyễn Thị Hạnh",
        "WWWWWWWWWWWWWWWWWWWWWWWW",
        "Łukasz",
        "🦀 Ferris",
        "مريم",
        "Søren",
        "王芳",
        "Alan",
    ];
    let mut games = (0..=255)
        .map(|byte| {
            let (mut game, mut moves) = (Game::new(Seed::new([byte; 32])), String::new());
            while let Some(direction) = game.board().legal_moves().next() {
                game.play(direction);
                moves.push(direction.letter());
            }
            (game, moves)
        })
        .collect::<Vec<_>>();
    games.sort_by_key(|(game, _)| Reverse(game.score()));
    for (name, (game, moves)) in names.into_iter().zip(games) {
        server.upload(&server.player(name).1, game.seed(), &moves);
    }
    server
}

#[test]
fn the_online_screens_match_their_pictures() {
    for options in both_panels() {
        let server = server_with_rivals();
        lead_to(&options, server.address());
        let mut handheld = Simulator::new(Options { server: Some(HOME_SERVER.into()), ..options });
        wait_for_sync(&mut handheld);
        handheld.press_each(&["Menu", "Name"]);
        handheld.enter("Ada");
        handheld.wait_for_text("You play as Ada");
        handheld.press_each(&["OK", "Back"]);
        handheld.swipe_until_over();
        handheld.wait_for_text("Your rank is 12");
        check(&handheld, "over-ranked");

        handheld.press_each(&["Menu", "Leaderboard"]);
        wait_for_sync(&mut handheld);
        check(&handheld, "leaderboard");
        handheld.press_each(&["Today"]);
        handheld.wait_for_text("Grace");
        check(&handheld, "today");
        handheld.press_each(&["Back", "Sync"]);
        check(&handheld, "sync");
        handheld.press_each(&["Back", "Server", "Type"]);
        handheld.enter("192.168.1.6");
        check(&handheld, "same-server");
        handheld.key(Key::Back);
        handheld.press_each(&["Back", "Back", "Connect"]);
        check(&handheld, "whose");
        handheld.press_each(&["Start as a new player"]);
        check(&handheld, "new-owner");
        handheld.press_each(&["No", "They are mine", "Type a code"]);
        check(&handheld, "keypad");
        handheld.enter(&server.pairing_code(&server.player("Lovelace").1));
        handheld.wait_for_text("You play as Lovelace");
        check(&handheld, "paired");
        handheld.press_each(&["Unpair"]);
        check(&handheld, "unpair");
        handheld.press_each(&["No", "Back", "About"]);
        check(&handheld, "about");
        handheld.press_each(&["Factory reset"]);
        check(&handheld, "reset");
        wait_for_sync(&mut handheld);

        handheld.options.air.set_in_reach(false);
        handheld.power_cut();
        handheld.press_each(&["Menu", "Leaderboard"]);
        assert!(handheld.shows("1 Grace") && handheld.shows("12 Lovelace") && handheld.shows("the last copy"));

        let wiped = TestServer::start();
        lead_to(&handheld.options, wiped.address());
        handheld.options.air.set_in_reach(true);
        handheld.press_each(&["Back", "Sync"]);
        handheld.wait_for_text("no longer knows");
        check(&handheld, "signed-out");
        assert_eq!(handheld.chips.led(), [true, false, false]);
        handheld.wait(3 * SECOND);
        handheld.press_each(&["New player"]);
        check(&handheld, "new-player");
        handheld.press_each(&["Yes"]);
        check(&handheld, "send-best");
        handheld.press_each(&["Yes"]);
        handheld.wait_for_text("Everything is synced");
        assert_eq!(wiped.get("/leaderboard")["entries"][0]["score"], handheld.state().best);
    }
}

#[test]
fn the_steps_of_connect_match_their_pictures() {
    for options in both_panels() {
        let server = TestServer::start();
        let proxy = Proxy::to(server.address());
        lead_to(&options, proxy.address);
        let at = |address: &str| address.parse().unwrap();
        announce(&options.air, &[("The Lovelaces", at("192.168.1.5:2048")), ("Chess club", at("192.168.1.23:80"))]);
        let mut handheld = Simulator::new(options);
        handheld.press_each(&["Menu", "Leaderboard"]);
        check(&handheld, "unconnected");
        handheld.press_each(&["Connect"]);
        handheld.wait_for_text("Home");
        handheld.press_each(&["Home"]);
        handheld.enter("twenty48");
        handheld.wait_for_text("Chess club");
        check(&handheld, "servers");

        // The proxy stands between the handheld and the server, which so cannot prove itself.
        handheld.press_each(&["The Lovelaces"]);
        handheld.wait_for_text("cannot prove");
        check(&handheld, "unproven");
        let offer = r#"{"code":"K7MW3QXD","token":"t48_x","url":"http://192.168.1.5:2048/pair/K7MW3QXD"}"#;
        proxy.spoil("/pairing-requests", Fault::answer("201 Created", offer));
        handheld.press_each(&["Server", "Type", "OK"]);
        handheld.wait_for_text("Scan this");
        check(&handheld, "phone");

        handheld.press_each(&["Back", "Back"]);
        for _ in 0..3 {
            handheld.swipe_until_over();
            handheld.press_each(&["Try again"]);
        }
        handheld.press_each(&["Menu", "Leaderboard", "My best"]);
        check(&handheld, "my-best");
    }
}

#[test]
fn the_d_pad_reaches_every_button() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    for way in [
        &["Menu"][..],
        &["Menu", "Wi-Fi"],
        &["Menu", "Name"],
        &["Menu", "Panel"],
        &["Menu", "Sync"],
        &["Menu", "Leaderboard"],
        &["Menu", "Server", "Type"],
        &["Hint"],
    ] {
        let mut handheld = Simulator::new(with_neighbours(Options::default()));
        handheld.press_each(way);
        handheld.wait(3 * SECOND);
        handheld.key(Key::Select);
        let mut unreached = handheld.state().buttons.clone();
        for step in 0.. {
            let picture = handheld.chips.panel.picture();
            let has_gold_ring = |x: i16, y: i16| picture.pixel(x as usize, y as usize) == [255, 202, 49];
            unreached.retain(|(_, area)| !has_gold_ring(area.middle().x, area.y - 1));
            if unreached.is_empty() {
                break;
            }
            assert!(step < 3000, "{unreached:?}");
            handheld.arrow(Direction::ALL[random.next_u32() as usize % 4]);
        }
    }
}
