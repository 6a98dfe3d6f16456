//! Decides which searches have the cores. It is told how long each has run, and touches no thread and no clock.
//!
//! A search's *cost* is an estimate from its depth, plus the time that it has run. The address whose searches cost least
//! goes first. Within an address, the same holds for its askers, and an asker's own searches go in the order they came.

use std::time::Duration;

use crate::domain::{caller::Address, keys::PlayerKey};

/// A search takes the thread of one whose side costs this many times as much as its own.
const COST_TO_DISPLACE: u32 = 16;

/// The searches that wait in one line. Depths have separate lines, since callers with no token cannot be told apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::services) struct Asker {
    pub(in crate::services) address: Address,
    pub(in crate::services) player: Option<PlayerKey>,
    pub(in crate::services) depth: Option<u8>,
}

impl Asker {
    fn estimate(self) -> Duration {
        Duration::from_micros(match self.depth {
            None | Some(..=3) => 500,
            Some(4) => 8_000,
            Some(5..) => 64_000,
        })
    }

    pub(super) fn is_deep(self) -> bool {
        self.depth > Some(3)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(u64);

/// What a search that has a thread is to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    Run,
    Pause,
    /// Answer from the deepest level so far. It keeps its core until it has.
    Stop,
}

struct Search<Job> {
    id: Id,
    asker: Asker,
    job: Job,
    /// `None` until it has a thread.
    order: Option<Order>,
    is_overdue: bool,
    cost: Duration,
    /// The sums of `cost` over the searches of its address, and of its asker.
    address_cost: Duration,
    asker_cost: Duration,
}

impl<Job> Search<Job> {
    /// The lowest goes first. One that is overdue needs only a moment more.
    fn rank(&self) -> impl Ord + use<Job> {
        (!self.is_overdue, self.address_cost, self.asker_cost, self.id)
    }

    fn has_core(&self) -> bool {
        matches!(self.order, Some(Order::Run | Order::Stop))
    }

    fn may_displace(&self, other: &Self) -> bool {
        match self.asker.address == other.asker.address {
            true => self.asker_cost * COST_TO_DISPLACE <= other.asker_cost,
            false => self.address_cost * COST_TO_DISPLACE <= other.address_cost,
        }
    }
}

pub(super) struct Queue<Job> {
    cores: usize,
    threads: usize,
    places: usize,
    searches: Vec<Search<Job>>,
    arrivals: u64,
}

impl<Job> Queue<Job> {
    /// Of its `places` searches, `threads` may have begun, and `cores` of those run at once.
    pub(super) fn new(cores: usize, threads: usize, places: usize) -> Self {
        Self { cores, threads, places, searches: Vec::new(), arrivals: 0 }
    }

    pub(super) fn askers(&self) -> impl ExactSizeIterator<Item = Asker> {
        self.searches.iter().map(|search| search.asker)
    }

    /// If that overfills the queue, it drops the last in rank of those that have not begun, which may be this one.
    pub(super) fn add(&mut self, asker: Asker, job: Job) -> Id {
        let same_address = || self.searches.iter().filter(|other| other.asker.address == asker.address);
        let address_cost = same_address().map(|other| other.cost).sum();
        let asker_cost = same_address().filter(|other| other.asker == asker).map(|other| other.cost).sum();
        let (id, cost) = (Id(self.arrivals), Duration::ZERO);
        self.arrivals += 1;
        self.searches.push(Search { id, asker, job, order: None, is_overdue: false, cost, address_cost, asker_cost });
        self.charge(id, asker.estimate());
        if self.searches.len() > self.places {
            let waiting = self.searches.iter().filter(|search| search.order.is_none());
            self.remove(waiting.max_by_key(|search| search.rank()).map_or(id, |last| last.id));
        }
        id
    }

    pub(super) fn remove(&mut self, id: Id) {
        let Some(index) = self.searches.iter().position(|search| search.id == id) else { return };
        let Search { asker, cost, .. } = self.searches.swap_remove(index);
        self.change_sums(asker, |sum| *sum -= cost);
    }

    pub(super) fn order(&self, id: Id) -> Option<Order> {
        self.searches.iter().find(|search| search.id == id)?.order
    }

    /// Takes back the core of a search that has run for `time`. It may be given one again at once.
    pub(super) fn end_turn(&mut self, id: Id, time: Duration) {
        self.charge(id, time);
        if let Some(search) = self.get(id).filter(|search| search.order == Some(Order::Run)) {
            search.order = Some(Order::Pause);
        }
    }

    pub(super) fn set_overdue(&mut self, id: Id) {
        if let Some(search) = self.get(id) {
            search.is_overdue = true;
        }
    }

    /// Gives a free core to a search, which is to be started or woken.
    pub(super) fn next(&mut self) -> Option<(Id, &mut Job)> {
        if self.searches.iter().filter(|search| search.has_core()).count() >= self.cores {
            return None;
        }
        let first = self.searches.iter().filter(|search| !search.has_core()).min_by_key(|search| search.rank())?;
        let begun = self.searches.iter().filter(|search| search.order.is_some()).count();
        let (id, order) = if first.order.is_some() || begun < self.threads {
            (first.id, Order::Run)
        } else {
            let paused = || self.searches.iter().filter(|search| search.order == Some(Order::Pause));
            let is_one_stopping = self.searches.iter().any(|search| search.order == Some(Order::Stop));
            match paused().max_by_key(|search| search.rank())? {
                last if first.may_displace(last) && !is_one_stopping => (last.id, Order::Stop),
                _ => (paused().min_by_key(|search| search.rank())?.id, Order::Run),
            }
        };
        let search = self.get(id)?;
        search.order = Some(order);
        Some((id, &mut search.job))
    }

    fn get(&mut self, id: Id) -> Option<&mut Search<Job>> {
        self.searches.iter_mut().find(|search| search.id == id)
    }

    fn charge(&mut self, id: Id, time: Duration) {
        let Some(search) = self.get(id) else { return };
        search.cost += time;
        let asker = search.asker;
        self.change_sums(asker, |sum| *sum += time);
    }

    fn change_sums(&mut self, asker: Asker, change: impl Fn(&mut Duration)) {
        for search in self.searches.iter_mut().filter(|search| search.asker.address == asker.address) {
            change(&mut search.address_cost);
            if search.asker == asker {
                change(&mut search.asker_cost);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    const TURN: Duration = Duration::from_millis(1);

    fn asker(address: u8, player: Option<i64>, depth: Option<u8>) -> Asker {
        Asker { address: IpAddr::from([192, 0, 2, address]).into(), player: player.map(PlayerKey), depth }
    }

    /// The searches that get the next turns on one core. Each is a letter, and none ends.
    fn turns(queue: &mut Queue<char>, count: usize) -> String {
        let turn = |_| {
            let (id, &mut job) = queue.next().unwrap();
            assert!(queue.next().is_none(), "the one core is taken");
            queue.end_turn(id, TURN);
            job
        };
        (0..count).map(turn).collect()
    }

    #[test]
    fn addresses_share_by_cost_however_many_players_each_has() {
        let mut queue = Queue::new(1, 8, 64);
        for (address, player, job) in [(1, 1, 'a'), (1, 2, 'b'), (1, 3, 'c'), (2, 4, 'x')] {
            queue.add(asker(address, Some(player), None), job);
        }
        assert_eq!(turns(&mut queue, 13), "xaxbxcxaxbxcx");
    }

    #[test]
    fn one_askers_searches_keep_their_order_until_one_is_overdue() {
        let mut queue = Queue::new(1, 8, 64);
        let [a, _, c] = ['a', 'b', 'c'].map(|job| queue.add(asker(1, None, Some(5)), job));
        assert_eq!(turns(&mut queue, 2), "aa");
        queue.remove(a);
        assert_eq!(turns(&mut queue, 2), "bb");
        queue.set_overdue(c);
        assert_eq!(turns(&mut queue, 1), "c");
    }

    #[test]
    fn a_stranger_and_a_classmate_get_a_place_a_thread_and_the_core_from_a_crowd_of_deep_searches() {
        for are_players in [false, true] {
            for bystander in [asker(2, None, None), asker(1, None, None), asker(1, Some(99), None)] {
                let mut queue = Queue::new(1, 4, 16);
                for number in 0..20 {
                    queue.add(asker(1, are_players.then_some(number), Some(5)), 'd');
                }
                turns(&mut queue, 50);
                queue.add(bystander, 'b');
                assert_eq!(queue.askers().len(), 16);
                if are_players {
                    let (displaced, _) = queue.next().unwrap();
                    assert_eq!(queue.order(displaced), Some(Order::Stop));
                    queue.remove(displaced);
                }
                assert_eq!(turns(&mut queue, 10), "b".repeat(10));
            }
        }
    }

    #[test]
    fn searches_of_like_cost_wait_for_a_thread_and_stop_nobody() {
        let mut queue = Queue::new(1, 2, 64);
        let ids = [(1, 'a'), (2, 'b'), (3, 'c')].map(|(player, job)| queue.add(asker(1, Some(player), Some(4)), job));
        assert_eq!(turns(&mut queue, 6), "ababab");
        assert_eq!(ids.map(|id| queue.order(id)), [Some(Order::Pause), Some(Order::Pause), None]);
    }
}
