//! What the keys mean.

use std::thread;

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use tokio::sync::{mpsc, oneshot};
use twenty48_client::protocol::Direction;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Push(Direction),
    Hint,
    Undo,
    NewGame,
    Pair,
    Quit,
    /// The window changed, and the game did not.
    Redraw,
}

/// The keys in order, and a future for Ctrl-C and SIGTERM, which wait for no server.
pub fn listen() -> (mpsc::UnboundedReceiver<Key>, impl Future<Output = ()>) {
    let (sender, keys) = mpsc::unbounded_channel();
    let (reading, stopped) = oneshot::channel::<()>();
    thread::spawn(move || {
        let _reading = reading;
        while let Ok(event) = event::read() {
            let key = match event {
                Event::Key(key) if key.kind == KeyEventKind::Release => None,
                Event::Key(key) if key.modifiers == KeyModifiers::CONTROL && key.code.is_char('c') => return,
                Event::Key(key) if !key.modifiers.intersects(!KeyModifiers::SHIFT) => meaning(key.code),
                Event::Resize(..) => Some(Key::Redraw),
                _ => None,
            };
            if key.is_some_and(|key| sender.send(key).is_err()) {
                return;
            }
        }
    });
    let interrupted = async {
        tokio::select! {
            _ = stopped => {}
            () = terminated() => {}
        }
    };
    (keys, interrupted)
}

async fn terminated() {
    #[cfg(unix)]
    if let Ok(mut signal) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        signal.recv().await;
        return;
    }
    std::future::pending().await
}

fn meaning(code: KeyCode) -> Option<Key> {
    let code = code.as_char().map_or(code, |letter| KeyCode::Char(letter.to_ascii_lowercase()));
    Some(match code {
        KeyCode::Up | KeyCode::Char('w' | 'k') => Key::Push(Direction::Up),
        KeyCode::Right | KeyCode::Char('d' | 'l') => Key::Push(Direction::Right),
        KeyCode::Down | KeyCode::Char('s' | 'j') => Key::Push(Direction::Down),
        KeyCode::Left | KeyCode::Char('a' | 'h') => Key::Push(Direction::Left),
        KeyCode::Char('?' | ' ') => Key::Hint,
        KeyCode::Backspace | KeyCode::Char('u') => Key::Undo,
        KeyCode::Char('n') => Key::NewGame,
        KeyCode::Char('p') => Key::Pair,
        KeyCode::Esc | KeyCode::Char('q') => Key::Quit,
        _ => return None,
    })
}
