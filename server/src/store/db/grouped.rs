//! Look-ups by key that share one statement when many come at once.

use parking_lot::Mutex;
use tokio::sync::{Semaphore, oneshot};

/// Fewer than there are connections for reading, so that other reads find one.
const READS_AT_ONCE: usize = 3;
const MOST_KEYS: usize = 64;

pub(crate) struct Grouped<K, V> {
    places: Semaphore,
    waiting: Mutex<Vec<(K, oneshot::Sender<V>)>>,
}

impl<K: Clone, V> Grouped<K, V> {
    pub(super) fn new() -> Self {
        Self { places: Semaphore::new(READS_AT_ONCE), waiting: Mutex::default() }
    }

    /// The first caller to get a place runs `read` for the keys that are waiting by then. `read` gives a value for each
    /// key, in order. No caller gets a value that was read before its call.
    pub(crate) async fn get<R: Future<Output = Vec<V>>>(&self, key: K, read: impl Fn(Vec<K>) -> R) -> V {
        loop {
            let (reply, mut value) = oneshot::channel();
            self.waiting.lock().push((key.clone(), reply));
            let value = loop {
                let place = tokio::select! {
                    biased;
                    value = &mut value => break value,
                    place = self.places.acquire() => place,
                };
                let (keys, replies) = self.take_waiting();
                if keys.is_empty() {
                    drop(place);
                    break value.await;
                }
                replies.into_iter().zip(read(keys).await).for_each(|(reply, value)| drop(reply.send(value)));
            };
            // There is no value if the caller that had taken this key was cancelled.
            if let Ok(value) = value {
                return value;
            }
        }
    }

    fn take_waiting(&self) -> (Vec<K>, Vec<oneshot::Sender<V>>) {
        let mut waiting = self.waiting.lock();
        waiting.retain(|(_, reply)| !reply.is_closed());
        let count = waiting.len().min(MOST_KEYS);
        waiting.drain(..count).unzip()
    }
}

#[cfg(test)]
mod tests {
    use futures_util::{FutureExt, future::join_all};
    use tokio::task::yield_now;

    use super::*;

    #[tokio::test]
    async fn callers_that_wait_share_a_read_and_outlive_a_cancelled_reader() {
        let (grouped, reads) = (Grouped::new(), Mutex::new(Vec::new()));
        let double = |key: u32| {
            grouped.get(key, |keys| {
                reads.lock().push(keys.len());
                yield_now().map(move |()| keys.iter().map(|key| key * 2).collect())
            })
        };
        assert_eq!(join_all((1..=7).map(double)).await, [2, 4, 6, 8, 10, 12, 14]);
        assert_eq!(reads.lock().split_off(0), [1, 1, 1, 4]);

        let held = grouped.places.acquire_many(READS_AT_ONCE as u32).await;
        let (mut cancelled, mut other) = (double(5).boxed_local(), double(6).boxed_local());
        assert_eq!([(&mut cancelled).now_or_never(), (&mut other).now_or_never()], [None; 2]);
        drop(held);
        assert_eq!(cancelled.now_or_never(), None);
        assert_eq!(other.await, 12);
        assert_eq!(*reads.lock(), [2, 1]);
    }
}
