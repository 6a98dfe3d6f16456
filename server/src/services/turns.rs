//! Turns for short reads that have no rate limit, so that callers who never pause leave some cores free for moves.

use std::{pin::pin, time::Duration};

use tokio::{sync::Semaphore, time};

/// A read that takes longer is most likely waiting for a distant database or a disk, and uses no core meanwhile.
const LONGEST_TURN: Duration = Duration::from_millis(1);

pub(super) struct Turns(Semaphore);

impl Turns {
    pub(super) fn new(at_once: usize) -> Self {
        Self(Semaphore::new(at_once))
    }

    /// Starts `read` when its turn comes. If the turn runs out first, the read goes on beside the next one.
    pub(super) async fn take<T>(&self, read: impl Future<Output = T>) -> T {
        let (turn, mut read) = (self.0.acquire().await, pin!(read));
        if let Ok(outcome) = time::timeout(LONGEST_TURN, &mut read).await {
            return outcome;
        }
        drop(turn);
        read.await
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_read_waits_for_the_one_before_it_but_not_for_ever() {
        let turns = Turns::new(1);
        let (mut stuck, mut next) = (pin!(turns.take(std::future::pending::<()>())), pin!(turns.take(async {})));
        assert_eq!(((&mut stuck).now_or_never(), (&mut next).now_or_never()), (None, None));
        tokio::select! {
            () = stuck => unreachable!("it never ends"),
            outcome = time::timeout(Duration::from_secs(30), next) => outcome.unwrap(),
        }
    }
}
