//! A relay in front of PostgreSQL, which stands for a network that is slow or that loses its connections in silence.

#![allow(dead_code, reason = "the tests and the benchmark each use a part of it")]

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use twenty48_server::Database;

pub struct Relay {
    /// The same database, reached through the relay.
    pub database: Database,
    state: Arc<State>,
}

#[derive(Default)]
struct State {
    accepted: AtomicUsize,
    /// The connections that were accepted before this one pass nothing on, not even that they have closed.
    first_alive: AtomicUsize,
    is_down: AtomicBool,
}

impl Relay {
    pub fn new(database: &Database, round_trip: Duration) -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(State::default()));
        let mut url = url::Url::parse(&database.argument()).unwrap();
        let (target, shared) = (url.socket_addrs(|| None).unwrap()[0], state.clone());
        url.set_port(Some(listener.local_addr().unwrap().port())).unwrap();
        thread::spawn(move || {
            for near in listener.incoming() {
                let (near, far) = (near.unwrap(), TcpStream::connect(target).unwrap());
                let (number, state) = (shared.accepted.fetch_add(1, SeqCst), shared.clone());
                let is_alive = move || number >= state.first_alive.load(SeqCst) && !state.is_down.load(SeqCst);
                pass_on(near.try_clone().unwrap(), far.try_clone().unwrap(), round_trip, is_alive.clone());
                pass_on(far, near, Duration::ZERO, is_alive);
            }
        });
        Self { database: url.as_str().parse().unwrap(), state }
    }

    /// Every connection goes silent, and so do new ones.
    pub fn go_down(&self) {
        self.state.is_down.store(true, SeqCst);
    }

    /// The connections that exist are silent for good, and new ones work.
    pub fn fail_over(&self) {
        self.state.first_alive.store(self.state.accepted.load(SeqCst), SeqCst);
        self.state.is_down.store(false, SeqCst);
    }
}

/// It uses threads, since tokio's timers are only as exact as a millisecond.
fn pass_on(mut from: TcpStream, mut to: TcpStream, delay: Duration, is_alive: impl Fn() -> bool + Send + 'static) {
    to.set_nodelay(true).unwrap();
    let (sender, on_the_way) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut bytes)
            && sender.send((Instant::now() + delay, bytes[..length].to_vec())).is_ok()
        {}
    });
    thread::spawn(move || {
        for (due, bytes) in on_the_way {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if is_alive() {
                drop(to.write_all(&bytes));
            }
        }
        // Forgetting the socket keeps it open.
        if is_alive() { drop(to.shutdown(Shutdown::Write)) } else { std::mem::forget(to) }
    });
}
