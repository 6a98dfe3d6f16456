//! Simulated time, and the executor that moves it on.

use std::{
    cell::Cell,
    future::poll_fn,
    pin::{Pin, pin},
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll, Wake, Waker},
    thread,
    time::Duration,
};

use twenty48_handheld::hardware::Clock;

/// How often a real socket is looked at while something waits for it.
const REAL_POLL: Duration = Duration::from_millis(1);

/// A handle on the simulation's clock. Time passes only when a model charges for its work, or when every task sleeps.
#[derive(Clone, Default)]
pub struct Time(Rc<Shared>);

#[derive(Default)]
struct Shared {
    now: Cell<Duration>,
    /// The earliest deadline that the last poll slept for.
    alarm: Cell<Option<Duration>>,
    waits_for_real: Cell<bool>,
    woken: Arc<Woken>,
}

#[derive(Default)]
struct Woken(AtomicBool);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl Time {
    /// Stalls the processor, as a bus transfer or an erase does.
    pub fn advance(&self, length: Duration) {
        self.0.now.set(self.now() + length);
    }

    /// A model calls this before it returns `Pending` on a real socket. It is then polled again soon, and until then
    /// simulated time runs no faster than real time.
    pub fn wait_for_real(&self) {
        self.0.waits_for_real.set(true);
    }

    /// Polls `task` once, and then lets time pass until it has more to do, but not past `limit`.
    pub fn step<T>(&self, task: Pin<&mut (impl Future<Output = T> + ?Sized)>, limit: Duration) -> Poll<T> {
        let waker = Waker::from(Arc::clone(&self.0.woken));
        let start = self.now();
        let poll = task.poll(&mut Context::from_waker(&waker));
        let (alarm, waits_for_real) = (self.0.alarm.take(), self.0.waits_for_real.take());
        if !self.0.woken.0.swap(false, Ordering::Relaxed) && poll.is_pending() {
            let mut idle = alarm.map_or(limit, |alarm| alarm.min(limit)).saturating_sub(self.now());
            if waits_for_real {
                idle = idle.min(REAL_POLL);
            }
            self.advance(idle);
        }
        if waits_for_real {
            thread::sleep(self.now() - start);
        }
        poll
    }

    /// Runs `task` to its end.
    ///
    /// # Panics
    /// If it waits for something that can never happen.
    pub fn block_on<T>(&self, task: impl Future<Output = T>) -> T {
        const NEVER: Duration = Duration::from_secs(u32::MAX as u64);
        let mut task = pin!(task);
        loop {
            if let Poll::Ready(output) = self.step(task.as_mut(), NEVER) {
                return output;
            }
            assert!(self.now() < NEVER, "the task waits for something that nothing will bring about");
        }
    }
}

impl Clock for Time {
    fn now(&self) -> Duration {
        self.0.now.get()
    }

    async fn sleep_until(&self, deadline: Duration) {
        poll_fn(|_| {
            if self.now() >= deadline {
                return Poll::Ready(());
            }
            self.0.alarm.set(Some(self.0.alarm.get().map_or(deadline, |alarm| alarm.min(deadline))));
            Poll::Pending
        })
        .await;
    }

    fn spend(&self, estimate: Duration) {
        self.advance(estimate);
    }
}
