//! Reads the keyboard on a thread of its own, and turns key presses into commands.

use std::{io, sync::Arc, thread};

use ratatui::crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use tokio::sync::{Notify, mpsc, oneshot};
use twenty48_client::protocol::Direction;

use crate::signals;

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

pub struct Keys {
    /// Every key, in order.
    pub typed: mpsc::UnboundedReceiver<Key>,
    /// Notified as soon as [`Key::Quit`] is typed, even if earlier keys are still queued.
    pub quit: Arc<Notify>,
}

/// Starts reading keys. The future completes at Ctrl-C or SIGTERM, without waiting for queued keys.
pub fn listen() -> io::Result<(Keys, impl Future<Output = ()>)> {
    let ((sender, typed), quit) = (mpsc::unbounded_channel(), Arc::new(Notify::new()));
    let (keys, signalled) = (Keys { typed, quit: quit.clone() }, signals::stop()?);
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
            if key == Some(Key::Quit) {
                quit.notify_one();
            }
            if key.is_some_and(|key| sender.send(key).is_err()) {
                return;
            }
        }
    });
    let interrupted = async {
        tokio::select! {
            _ = stopped => {}
            () = signalled => {}
        }
    };
    Ok((keys, interrupted))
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
