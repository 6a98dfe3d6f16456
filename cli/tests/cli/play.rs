//! `twenty48 play`, in a real pseudo-terminal whose screen the tests read.
#![cfg(unix)]

use std::{
    io::{Read, Write},
    process::Child,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

use pty_process::{
    Size,
    blocking::{Command, Pty},
};
use twenty48_client::{
    Client, Page,
    protocol::{Board, Direction, Game, Status},
};
use twenty48_server::testing::ScratchDatabase;

use crate::{
    newer_server::newer,
    program::Program,
    remote::{Home, Site, replay, signal},
};

struct Terminal {
    pty: Arc<Pty>,
    output: mpsc::Receiver<Vec<u8>>,
    parser: vt100::Parser,
    program: Child,
}

impl Terminal {
    fn open(home: &Home, site: &Site, options: &[&str]) -> Self {
        let mut terminal = Self::run(home, &[&["play", "--server", site.url()], options].concat());
        terminal.shows("quit");
        terminal
    }

    fn run(home: &Home, arguments: &[&str]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_twenty48")).args(arguments);
        let program = command.env("TWENTY48_HOME", home.0.path()).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        Self { pty, output, parser: vt100::Parser::new(24, 80, 0), program }
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait_for(&mut self, holds: impl Fn(&vt100::Screen) -> bool) {
        // One limit for the whole wait, so that a screen that flickers cannot keep a failure hanging.
        let end = Instant::now() + Duration::from_secs(30);
        while !holds(self.parser.screen()) {
            let Ok(bytes) = self.output.recv_timeout(end.saturating_duration_since(Instant::now())) else {
                panic!("the screen stayed at:\n{}", self.parser.screen().contents());
            };
            self.parser.process(&bytes);
        }
    }

    #[track_caller]
    fn shows(&mut self, text: &str) {
        self.wait_for(|screen| screen.contents().contains(text));
    }

    #[track_caller]
    fn shows_board(&mut self, board: Board) {
        let tiles = board.values().concat().into_iter();
        let expected: Vec<_> = tiles.map(|value| if value == 0 { "·".into() } else { value.to_string() }).collect();
        self.wait_for(|screen| {
            // The board's columns, without the leaderboard beside them.
            let text = screen.rows(4, 38).collect::<Vec<_>>().join(" ");
            text.split_whitespace().collect::<Vec<_>>().windows(16).any(|seen| seen == expected)
        });
    }

    fn resize(&mut self, rows: u16, columns: u16) -> &mut Self {
        self.parser.screen_mut().set_size(rows, columns);
        self.pty.resize(Size::new(rows, columns)).unwrap();
        self
    }

    fn quit(&mut self, key: &str) {
        self.press(key).wait_for(|screen| !screen.alternate_screen() && screen.contents().contains("/games/"));
        assert!(self.program.wait().unwrap().success() && !self.parser.screen().hide_cursor());
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.program.kill().and_then(|()| self.program.wait());
    }
}

async fn newest_game(client: &Client) -> Game {
    client.games_of(client.me().await.unwrap().id, None, Page::first(1)).await.unwrap().games.remove(0)
}

/// Cycles through the arrows, WASD and the keys of vi.
fn keys(moves: &[Direction]) -> String {
    let layouts = [["\x1b[A", "\x1b[C", "\x1b[B", "\x1b[D"], ["w", "D", "s", "a"], ["k", "l", "j", "h"]];
    let index = |direction| Direction::ALL.iter().position(|other| other == direction).unwrap();
    moves.iter().zip(layouts.iter().cycle()).map(|(direction, layout)| layout[index(direction)]).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_practice_game_is_left_resumed_played_to_its_end_and_undone() {
    let (home, site, whole) = (Home::new(), Site::start().await, replay(1, u32::MAX));
    let board_at = |turn: usize| replay(1, turn as u32).play().unwrap().board();
    let options = ["--seed", &whole.seed.to_string()];
    let mut terminal = Terminal::open(&home, &site, &options);
    terminal.shows_board(board_at(0));
    terminal.press(&keys(&whole.moves[..20])).shows("turn 20");
    terminal.quit("q");

    let mut terminal = Terminal::open(&home, &site, &options);
    terminal.shows_board(board_at(20));
    terminal.press(&keys(&whole.moves[20..])).shows("Game over");
    let client = home.client(&site);
    assert_eq!(client.replay(newest_game(&client).await.id).await.unwrap().replay, whole);
    terminal.press("u").shows_board(board_at(whole.moves.len() - 1));
    terminal.quit("\x03");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_player_is_told_why_a_game_has_become_assisted() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &[]);
    let client = home.client(&site);
    let follow_the_engine = async || {
        let mut game = newest_game(&client).await;
        while game.turn < 350 {
            game = client
                .play(&game, client.analyze(game.board, None, None).await.unwrap().best.unwrap())
                .await
                .unwrap()
                .game;
        }
        game
    };
    client.resign(follow_the_engine().await.id).await.unwrap();
    terminal.shows("Game over. A long run of its moves matches an engine's");
    terminal.shows("Best 0");

    terminal.press("n").shows("ranked, turn 0");
    follow_the_engine().await;
    terminal.shows("ranked, turn 350");
    terminal.press("nn").shows("About your last game: A long run of its moves");
    terminal.shows("Best 0");

    site.admin(&["mark", &newest_game(&client).await.id.to_string(), "--assisted"]).await;
    terminal.shows("operator has marked this game as assisted");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_ranked_game_asks_before_a_hint_or_a_new_game() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &["--name", "Ada"]);
    let client = home.client(&site);
    terminal.press(&keys(&newest_game(&client).await.legal_moves[..1])).shows("ranked, turn 1");
    terminal.press("?").shows("Press ? again");
    terminal.press("n").shows("Press n again");
    let game = newest_game(&client).await;
    assert_eq!((game.assisted, game.status, &*game.player.name), (false, Status::Active, "Ada"));

    terminal.press("??").shows("Push ");
    terminal.shows("assisted, turn 1");
    terminal.press("nn").shows("ranked, turn 0");
    assert_eq!(client.game(game.id).await.unwrap().status, Status::Resigned);

    terminal.press("p").shows("within 10 minutes");
    let screen = terminal.parser.screen().contents();
    let code = screen.split("the code ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(site.client.claim(code).await.unwrap().player.name, "Ada");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_code_or_a_question_stays_when_another_device_moves() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &[]);
    let client = home.client(&site);
    for (key, notice) in [("p", "within 10 minutes"), ("n", "Press n again")] {
        terminal.press(key).shows(notice);
        let game = newest_game(&client).await;
        terminal.shows_board(client.play(&game, game.legal_moves[0]).await.unwrap().game.board);
        // This frame is drawn whole, so it cannot show what is left of an earlier one.
        terminal.parser.process(b"\x1b[2J");
        terminal.resize(25 + u16::try_from(game.turn).unwrap(), 80).shows(notice);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_screen_follows_other_devices_the_window_and_a_server_that_stops() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &[]);
    let client = home.client(&site);
    let game = newest_game(&client).await;
    let board = client.play(&game, game.legal_moves[0]).await.unwrap().game.board;
    terminal.shows_board(board);
    site.rank("Beatrice", 1, 30).await;
    terminal.shows("Beatrice");
    terminal.resize(5, 30).shows("too small");
    terminal.resize(24, 80).shows_board(board);
    site.server.shutdown().await;
    terminal.shows("does not answer");
    terminal.quit("q");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_server_that_hangs_is_waited_for_in_plain_sight_and_given_up_on() {
    let (home, scratch) = (Home::new(), ScratchDatabase::sqlite());
    let server = Program::serve(&scratch.database());
    let run = |command| Terminal::run(&home, &[command, "--server", server.address()]);
    let [mut leaves, mut stays] = ["play"; 2].map(|command| {
        let mut terminal = run(command);
        terminal.shows("quit");
        terminal
    });
    signal(server.id(), "STOP");
    let mut starting = ["leaderboard", "play"].map(run);
    stays.press("a").shows("Waiting for the server");

    // A hint's timeout is longer than `quit` waits, so this passes only if `q` cancels the hint.
    leaves.press("??").shows("Waiting for the server");
    assert!(leaves.parser.screen().contents().contains("ranked, turn 0"));
    leaves.quit("q");

    for terminal in &mut starting {
        terminal.shows("Waiting for http://");
        terminal.shows("error: no answer");
        assert_eq!(terminal.program.wait().unwrap().code(), Some(1));
    }
    stays.shows("does not answer");
    signal(server.id(), "CONT");
    stays.wait_for(|screen| !screen.contents().contains("does not answer"));
    stays.press("p").shows("within 10 minutes");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_removed_game_or_player_has_a_way_on() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &["--name", "Ada"]);
    let client = home.client(&site);
    let game = newest_game(&client).await;
    terminal.press(&keys(&game.legal_moves[..1])).shows("turn 1");
    site.admin(&["remove-game", &game.id.to_string()]).await;
    terminal.shows("removed from the server. Press n");
    terminal.press("a?un").shows("turn 0");
    terminal.press(&keys(&newest_game(&client).await.legal_moves[..1])).shows("turn 1");

    site.admin(&["remove-player", "Ada"]).await;
    terminal.shows("no longer knows your player. Press q");
    terminal
        .press("anq")
        .wait_for(|screen| !screen.alternate_screen() && screen.contents().contains("no longer knows"));
    assert!(terminal.program.wait().unwrap().success());
    Terminal::open(&home, &site, &[]).shows("turn 0");
}

#[tokio::test(flavor = "multi_thread")]
async fn an_untouched_game_is_new_already() {
    let (home, site) = (Home::new(), Site::start().await);
    let mut terminal = Terminal::open(&home, &site, &[]);
    let client = home.client(&site);
    let game = newest_game(&client).await;
    terminal.press("nnnp").shows("within 10 minutes");
    assert_eq!((newest_game(&client).await, client.me().await.unwrap().games), (game, 0));
    terminal.press("n").shows("new already");

    terminal.press("??").shows("assisted, turn 0");
    terminal.press("n").shows("Press n again");
    terminal.press("n").shows("ranked, turn 0");
}

#[test]
fn it_needs_a_terminal() {
    assert!(Home::new().error("", &["play"]).contains("needs a terminal"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_game_of_an_unknown_mode_can_be_played() {
    let (home, site, game) = (Home::new(), Site::start().await, replay(1, 3));
    let mut terminal = Terminal::run(&home, &["play", "--server", &newer(&site), "--seed", &game.seed.to_string()]);
    terminal.shows("unknown, turn 0");
    terminal.press(&keys(&game.moves)).shows("unknown, turn 3");
    terminal.quit("q");
}
