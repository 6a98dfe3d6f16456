//! A read that many callers want at once, and that is done once for all of them.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::Mutex;

/// Callers that arrive while the read is running wait, and then share the next one. So no caller gets a result that is
/// older than its call, and only one read runs at a time.
pub(crate) struct SharedRead<T> {
    /// How many reads have begun.
    begun: AtomicU64,
    /// The number and the result of the last read that ended.
    last: Mutex<Option<(u64, T)>>,
}

impl<T: Clone> SharedRead<T> {
    pub(crate) fn new() -> Self {
        Self { begun: AtomicU64::new(0), last: Mutex::new(None) }
    }

    /// `read` is polled only if this caller is the one to do it.
    pub(crate) async fn get(&self, read: impl Future<Output = T>) -> T {
        let begun_before_call = self.begun.load(Ordering::SeqCst);
        let mut last = self.last.lock().await;
        if let Some((_, result)) = last.as_ref().filter(|(number, _)| *number > begun_before_call) {
            return result.clone();
        }
        let number = self.begun.fetch_add(1, Ordering::SeqCst) + 1;
        last.insert((number, read.await)).1.clone()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::future::join_all;

    use super::*;

    #[tokio::test]
    async fn callers_that_arrive_during_a_read_share_the_next_one() {
        let (shared, reads) = (SharedRead::new(), AtomicU64::new(0));
        let read = async || {
            let number = reads.fetch_add(1, Ordering::SeqCst) + 1;
            tokio::task::yield_now().await;
            number
        };
        assert_eq!(join_all((0..5).map(|_| shared.get(read()))).await, [1, 2, 2, 2, 2]);
        assert_eq!(shared.get(read()).await, 3, "a later caller gets a read of its own");
    }
}
