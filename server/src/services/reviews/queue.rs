//! A bounded queue of long jobs, in which addresses take turns.
//!
//! A job is worked on in slices. Each address gets one slice in a round, whatever the number and size of its jobs, and
//! spends it on its cheapest. A job that several addresses ask for gets the slices of them all.

use std::collections::{BTreeSet, HashMap, VecDeque};

use crate::domain::{caller::Address, secrets::Digest};

/// An address may fill at most this part of the room that is left. So the fuller the queue, the less one address may
/// add, and many addresses with long games still leave room for another's short one.
const SHARE_OF_ROOM: u64 = 4;
/// The room that each asker of a job takes beside the job's own cost, so that their number is bounded too.
const ASKER_COST: u64 = 100;

pub(super) struct Queue<Job> {
    room: u64,
    jobs: HashMap<Digest, Entry<Job>>,
    lines: HashMap<Address, Line>,
    /// The addresses that have a line, starting with the one whose turn is next.
    turns: VecDeque<Address>,
}

struct Entry<Job> {
    job: Job,
    cost: u64,
    askers: Vec<Address>,
}

/// The jobs that one address has asked for.
#[derive(Default)]
struct Line {
    cheapest_first: BTreeSet<(u64, Digest)>,
    cost: u64,
}

impl<Job> Queue<Job> {
    /// The costs of its jobs will add up to less than `capacity`.
    pub(super) fn new(capacity: u64) -> Self {
        Self { room: capacity, jobs: HashMap::new(), lines: HashMap::new(), turns: VecDeque::new() }
    }

    pub(super) fn len(&self) -> usize {
        self.jobs.len()
    }

    pub(super) fn get(&mut self, key: &Digest) -> Option<&mut Job> {
        self.jobs.get_mut(key).map(|entry| &mut entry.job)
    }

    /// Finds the job with this key, or adds a `new` one. `None` if it is new and the address has no room for it.
    pub(super) fn ask(
        &mut self,
        address: Address,
        key: Digest,
        cost: u64,
        new: impl FnOnce() -> Job,
    ) -> Option<&mut Job> {
        let line = self.lines.get(&address);
        let is_in_line = line.is_some_and(|line| line.cheapest_first.contains(&(cost, key)));
        let wanted = line.map_or(0, |line| line.cost) + cost + ASKER_COST;
        if !is_in_line && wanted <= self.room / SHARE_OF_ROOM {
            let entry = self.jobs.entry(key).or_insert_with(|| {
                self.room -= cost;
                Entry { job: new(), cost, askers: Vec::new() }
            });
            entry.askers.push(address);
            self.room -= ASKER_COST;
            let line = self.lines.entry(address).or_insert_with(|| {
                self.turns.push_back(address);
                Line::default()
            });
            line.cheapest_first.insert((entry.cost, key));
            line.cost += entry.cost;
        }
        self.get(&key)
    }

    /// Offers jobs to `take`, in the order in which they are due a slice, until it takes something from one.
    pub(super) fn next<T>(&mut self, mut take: impl FnMut(&mut Job) -> Option<T>) -> Option<(Digest, T)> {
        for _ in 0..self.turns.len() {
            let line = &self.lines[&self.turns[0]];
            self.turns.rotate_left(1);
            let mut keys = line.cheapest_first.iter().map(|&(_, key)| key);
            if let Some(taken) = keys.find_map(|key| Some((key, take(&mut self.jobs.get_mut(&key)?.job)?))) {
                return Some(taken);
            }
        }
        None
    }

    pub(super) fn remove(&mut self, key: &Digest) -> Option<Job> {
        let Entry { job, cost, askers } = self.jobs.remove(key)?;
        self.room += cost + ASKER_COST * askers.len() as u64;
        for address in askers {
            let line = self.lines.get_mut(&address).expect("an asker has a line");
            line.cheapest_first.remove(&(cost, *key));
            line.cost -= cost;
            if line.cheapest_first.is_empty() {
                self.lines.remove(&address);
            }
        }
        self.turns.retain(|address| self.lines.contains_key(address));
        Some(job)
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    /// Each job is a letter, which is also its key.
    fn ask(queue: &mut Queue<char>, address: u8, job: char, cost: u64) -> bool {
        queue.ask(IpAddr::from([192, 0, 2, address]).into(), [job as u8; 32], cost, || job).is_some()
    }

    fn slices(queue: &mut Queue<char>, count: usize) -> String {
        (0..count).map_while(|_| queue.next(|job| Some(*job))).map(|(_, job)| job).collect()
    }

    #[test]
    fn addresses_take_turns_and_each_spends_its_turn_on_its_cheapest_job() {
        let mut queue = Queue::new(1_000_000);
        for (address, job, cost) in [(1, 'a', 30), (1, 'b', 10), (1, 'c', 20), (2, 'x', 5000)] {
            assert!(ask(&mut queue, address, job, cost));
        }
        assert_eq!(slices(&mut queue, 4), "bxbx");
        queue.remove(&[b'b'; 32]);
        assert_eq!(slices(&mut queue, 4), "cxcx");
        queue.remove(&[b'x'; 32]);
        assert_eq!(slices(&mut queue, 2), "cc");
        // A second thread passes over the job that the first has in hand.
        assert_eq!(queue.next(|job| (*job != 'c').then_some(*job)).unwrap().1, 'a');
    }

    #[test]
    fn a_job_at_the_end_of_one_line_gets_the_turns_of_another_address_that_asks_for_it() {
        let mut queue = Queue::new(1_000_000);
        for (address, job, cost) in [(1, 'a', 10), (1, 'b', 20), (2, 'b', 20), (2, 'b', 20)] {
            assert!(ask(&mut queue, address, job, cost));
        }
        assert_eq!((queue.len(), &*slices(&mut queue, 4)), (2, "abab"));
        queue.remove(&[b'b'; 32]);
        queue.remove(&[b'a'; 32]);
        assert_eq!((&*slices(&mut queue, 1), queue.room, queue.lines.len()), ("", 1_000_000, 0));
    }

    #[test]
    fn addresses_that_fill_their_shares_leave_room_for_a_short_job_and_can_still_wait_for_any() {
        let (mut queue, mut jobs) = (Queue::new(1_000_000), 'A'..);
        let mut fill = |address| jobs.by_ref().take_while(|&job| ask(&mut queue, address, job, 20_000)).count();
        let taken: Vec<_> = (1..=30).map(&mut fill).collect();
        assert!(taken[0] == 10 && taken[29] == 0 && taken.iter().sum::<usize>() < 50, "{taken:?}");
        assert!(ask(&mut queue, 31, '1', 2000));
        assert!(ask(&mut queue, 30, 'A', 20_000));
    }
}
