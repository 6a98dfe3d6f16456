//! The connections that are waiting for a request, and which of them to close when there is no room for them all.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

/// A connection that has waited for less than this is likely to have a request on its way.
const IN_USE_FOR: Duration = Duration::from_secs(1);
/// How many file descriptors are freed at once, so that some are left over for the database.
const SPARE_DESCRIPTORS: usize = 16;

pub(crate) struct IdleConnections {
    most: usize,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    next_number: u64,
    /// The longest idle comes first. Dropping a sender tells its connection to close.
    by_number: BTreeMap<u64, (Instant, oneshot::Sender<()>)>,
}

impl IdleConnections {
    pub(crate) fn new(most: usize) -> Self {
        Self { most, waiting: Mutex::default() }
    }

    /// Counts a connection as idle until this future is dropped. It resolves if the connection must make room.
    pub(super) async fn displaced(&self) {
        let (sender, receiver) = oneshot::channel();
        let _place = Place(self, self.add(sender));
        let _ = receiver.await;
    }

    fn add(&self, sender: oneshot::Sender<()>) -> u64 {
        let mut waiting = self.waiting.lock();
        let number = waiting.next_number;
        waiting.next_number += 1;
        waiting.by_number.insert(number, (Instant::now(), sender));
        if waiting.by_number.len() > self.most {
            waiting.by_number.pop_first();
        }
        number
    }

    /// Tells a few of the longest idle to close. False if there are none to spare.
    pub(super) fn free_descriptors(&self) -> bool {
        let (mut waiting, mut freed) = (self.waiting.lock(), 0);
        while freed < SPARE_DESCRIPTORS
            && let Some(longest) = waiting.by_number.first_entry()
            && longest.get().0.elapsed() >= IN_USE_FOR
        {
            longest.remove();
            freed += 1;
        }
        freed > 0
    }
}

struct Place<'a>(&'a IdleConnections, u64);

impl Drop for Place<'_> {
    fn drop(&mut self) {
        self.0.waiting.lock().by_number.remove(&self.1);
    }
}
