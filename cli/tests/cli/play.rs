//! `twenty48 play`, in a real pseudo-terminal whose screen the tests read.
#![cfg(unix)]

use std::{
    io::{Read, Write},
    process::Child,
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use pty_process::{
    Size,
    blocking::{Command, Pty},
};
use twenty48_client::{
    Client, Page,
    protocol::{Board, Direction, Game, Status},
};

use crate::remote::{Home, Site, replay};

struct Terminal {
    pty: Arc<Pty>,
    output: mpsc::Receiver<Vec<u8>>,
    parser: vt100::Parser,
    program: Child,
}

impl Terminal {
    fn open(home: &Home, site: &Site, options: &[&str]) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(Size::new(24, 80)).unwrap();
        let command = Command::new(env!("CARGO_BIN_EXE_twenty48")).args(["play", "--server", site.url()]).args(options);
        let program = command.env("TWENTY48_HOME", home.0.path()).spawn(pts).unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let reader = pty.clone();
        thread::spawn(move || {
            let mut bytes = [0; 4096];
            while let Ok(count @ 1..) = (&*reader).read(&mut bytes)
                && sender.send(bytes[..count].to_vec()).is_ok()
            {}
        });
        let mut terminal = Self { pty, output, parser: vt100::Parser::new(24, 80, 0), program };
        terminal.shows("quit");
        terminal
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    #[track_caller]
    fn wait_for(&mut self, holds: impl Fn(&vt100::Screen) -> bool) {
        while !holds(self.parser.screen()) {
            let Ok(bytes) = self.output.recv_timeout(Duration::from_secs(30)) else {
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

/// Arrows, WASD and the keys of vi, by turns.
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
    terminal.press(&keys(&whole.moves[..20])).quit("q");

    let mut terminal = Terminal::open(&home, &site, &options);
    terminal.shows_board(board_at(20));
    terminal.press(&keys(&whole.moves[20..])).shows("Game over");
    let client = home.client(&site);
    assert_eq!(client.replay(newest_game(&client).await.id).await.unwrap().replay, whole);
    terminal.press("u").shows_board(board_at(whole.moves.len() - 1));
    terminal.quit("\x03");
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

    terminal.press("??").shows("Try ");
    terminal.shows("assisted, turn 1");
    terminal.press("nn").shows("ranked, turn 0");
    assert_eq!(client.game(game.id).await.unwrap().status, Status::Resigned);

    terminal.press("p").shows("within 10 minutes");
    let screen = terminal.parser.screen().contents();
    let code = screen.split("the code ").nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(site.client.claim(code).await.unwrap().player.name, "Ada");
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

#[test]
fn it_needs_a_terminal() {
    assert!(Home::new().error("", &["play"]).contains("needs a terminal"));
}
