//! Runs hints and analyses in short turns on the cores, so that none waits for a long one to end.
//!
//! A search cannot leave its thread, so one that has to give up its core sleeps there. There are several threads a core.

mod queue;

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc,
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};
use prometheus_client::metrics::gauge::Gauge;
use tokio::{sync::oneshot, time::timeout_at};

pub(super) use self::queue::Asker;
use self::queue::{Id, Order, Queue};
use super::pool::{QUEUED_PER_THREAD, YIELD_EVERY, cores, lower_priority};
use crate::{
    domain::error::{Error, Result},
    metrics::Metrics,
};

const THREADS_PER_CORE: usize = 4;
/// A search needs a small part of this, and the threads together take no more than one a core would by default.
const STACK_BYTES: usize = 512 << 10;
/// A turn ends sooner if a search arrives.
const TURN: Duration = Duration::from_millis(1);
/// A deep search yields its core more often than other slow work, since each of the threads that a hint or a move passes
/// through may have to wait for that.
const DEEP_YIELD_EVERY: Duration = Duration::from_micros(100);
/// What a search still gets if its time ran out in the queue.
const LEAST_TIME: Duration = Duration::from_millis(2);

pub(super) struct Searches(Arc<Shared>);

struct Shared {
    /// The last one to become idle is used first, so that the others' memory stays untouched until it is needed.
    idle: Mutex<Vec<Thread>>,
    queue: Mutex<Queue<Job>>,
    /// Whether a search has arrived since a turn last ended.
    has_news: AtomicBool,
    queued: Gauge,
    pressing: Gauge,
}

/// It ends when its last sender is dropped.
type Thread = mpsc::Sender<(Work, Turn)>;
type Work = Box<dyn FnOnce(Turn) + Send>;

struct Job {
    /// It is `None` once a thread has it.
    work: Option<Work>,
    wake: Arc<Condvar>,
    deadline: Instant,
}

impl Searches {
    pub(super) fn new(metrics: &Metrics) -> Self {
        let (cores, threads) = (cores(), cores() * THREADS_PER_CORE);
        Self(Arc::new(Shared {
            idle: Mutex::new((0..threads).map(|_| start_thread()).collect()),
            queue: Mutex::new(Queue::new(cores, threads, cores * QUEUED_PER_THREAD)),
            has_news: AtomicBool::new(false),
            queued: metrics.pool_gauge("ai"),
            pressing: Gauge::default(),
        }))
    }

    /// The number of searches for which background work should leave its core, as it changes. It is 0 while all are
    /// deep ones, so that a flood of those shares the cores with reviews and the engine check.
    pub(super) fn pressing(&self) -> Gauge {
        self.0.pressing.clone()
    }

    /// `work` is given a function to call often, which sleeps while others have their turns and says when to stop.
    /// The work itself holds its place in the queue, so a caller that gives up does not free the place early.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        asker: Asker,
        deadline: Instant,
        work: impl FnOnce(&mut dyn FnMut() -> bool) -> T + Send + 'static,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        let yield_every = if asker.is_deep() { DEEP_YIELD_EVERY } else { YIELD_EVERY };
        let work: Work = Box::new(move |mut turn| {
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&mut || turn.must_stop(yield_every))));
            turn.shared.idle.lock().push(turn.thread);
            turn.shared.change(|queue| queue.remove(turn.id));
            drop(done.send(outcome.ok()));
        });
        let id = self.0.change(|queue| queue.add(asker, Job { work: Some(work), wake: Arc::default(), deadline }));
        self.0.has_news.store(true, Relaxed);
        let mut outcome = pin!(outcome);
        let outcome = match timeout_at(deadline.into(), &mut outcome).await {
            Ok(outcome) => outcome,
            Err(_) => {
                self.0.change(|queue| queue.set_overdue(id));
                outcome.await
            }
        };
        // A panic is already on standard error.
        let outcome = outcome.map_err(|_| Error::Unavailable("the AI's queue is full"))?;
        outcome.ok_or_else(|| Error::Internal("a search panicked".into()))
    }
}

impl Shared {
    /// Changes the queue, and hands out the cores that are then free.
    fn change<T>(self: &Arc<Self>, change: impl FnOnce(&mut Queue<Job>) -> T) -> T {
        let mut queue = self.queue.lock();
        let outcome = change(&mut queue);
        while let Some((id, job)) = queue.next() {
            let Some(work) = job.work.take() else {
                job.wake.notify_one();
                continue;
            };
            let thread = self.idle.lock().pop().expect("the queue begins no more searches than there are threads");
            let (shared, wake, now) = (self.clone(), job.wake.clone(), Instant::now());
            let deadline = job.deadline.max(now + LEAST_TIME);
            let turn = Turn { shared, id, thread: thread.clone(), wake, deadline, began: now, yielded: now };
            thread.send((work, turn)).expect("a thread outlives its senders");
        }
        let count = queue.askers().len() as i64;
        self.queued.set(count);
        self.pressing.set(if queue.askers().all(Asker::is_deep) { 0 } else { count });
        outcome
    }
}

fn start_thread() -> Thread {
    let (sender, work): (Thread, _) = mpsc::channel();
    let started = thread::Builder::new().name("ai".into()).stack_size(STACK_BYTES).spawn(|| {
        lower_priority();
        work.into_iter().for_each(|(work, turn)| work(turn));
    });
    started.expect("a process that has just started can start threads");
    sender
}

/// A search's hold on a core.
struct Turn {
    shared: Arc<Shared>,
    id: Id,
    thread: Thread,
    wake: Arc<Condvar>,
    deadline: Instant,
    began: Instant,
    yielded: Instant,
}

impl Turn {
    fn must_stop(&mut self, yield_every: Duration) -> bool {
        let now = Instant::now();
        if now >= self.deadline {
            return true;
        }
        if now >= self.began + TURN || self.shared.has_news.load(Relaxed) {
            self.shared.has_news.store(false, Relaxed);
            return self.wait_for_next(now - self.began) == Some(Order::Stop);
        }
        if now >= self.yielded + yield_every {
            thread::yield_now();
            self.yielded = Instant::now();
        }
        false
    }

    fn wait_for_next(&mut self, time: Duration) -> Option<Order> {
        self.shared.change(|queue| queue.end_turn(self.id, time));
        let mut queue = self.shared.queue.lock();
        self.wake.wait_while(&mut queue, |queue| queue.order(self.id) == Some(Order::Pause));
        self.began = Instant::now();
        queue.order(self.id)
    }
}

#[cfg(test)]
mod tests {
    use std::{net::IpAddr, sync::atomic::AtomicUsize};

    use futures_util::future::join_all;

    use super::*;
    use crate::{domain::keys::PlayerKey, metrics::CommitMetrics};

    /// The crowd's searches end only when they are told to, or once the bystander has its answer.
    #[tokio::test]
    async fn a_classmate_is_answered_while_endless_searches_hold_every_core_thread_and_place() {
        let searches = Searches::new(&Metrics::new(&CommitMetrics::new()));
        let (address, never) = (IpAddr::from([192, 0, 2, 1]).into(), Instant::now() + Duration::from_secs(3600));
        let (is_over, begun) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
        let crowd = join_all((0..cores() * QUEUED_PER_THREAD).map(|number| {
            let (is_over, begun) = (is_over.clone(), begun.clone());
            let asker = Asker { address, player: Some(PlayerKey(number as i64)), depth: Some(5) };
            searches.run(asker, never, move |must_stop| {
                begun.fetch_add(1, Relaxed);
                while !must_stop() && !is_over.load(Relaxed) {}
            })
        }));
        let classmate = async {
            while begun.load(Relaxed) < cores() * THREADS_PER_CORE {
                tokio::time::sleep(TURN).await;
            }
            assert_eq!(searches.pressing().get(), 0);
            let answer = searches.run(Asker { address, player: None, depth: None }, never, |_| "left").await;
            is_over.store(true, Relaxed);
            answer
        };
        let both = tokio::time::timeout(Duration::from_secs(30), async { tokio::join!(crowd, classmate) }).await;
        let (crowd, answer) = both.expect("the classmate waited for a search to end");
        assert_eq!(answer.unwrap(), "left");
        assert_eq!(crowd.iter().filter(|answer| matches!(answer, Err(Error::Unavailable(_)))).count(), 1);
        assert_eq!(searches.0.queued.get(), 0);
    }
}
