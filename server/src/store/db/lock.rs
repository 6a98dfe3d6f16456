//! The locks that a compound write names, so that writes that have nothing in common can run at the same time.
//!
//! They matter only on PostgreSQL, since SQLite runs one write at a time. A write takes each lock twice: in this
//! process before it joins a batch, and as an advisory lock in the batch's transaction.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use sqlx::AssertSqlSafe;
use tokio::sync::{Mutex, OwnedMutexGuard, OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};
use twenty48_core::Seed;
use uuid::Uuid;

use super::{connection::Db, error::Result, value::params};
use crate::domain::{keys::PlayerKey, secrets::sha256};

/// What a compound write checks or changes. No other write that names the same thing runs beside it.
#[derive(Clone, Debug)]
pub(crate) enum Lock {
    /// Everything. It is for rare writes that reach from one player's rows to another's, such as a merge.
    Site,
    /// A player's row, and its games, ranks, statistics, tokens, pairing codes and rows in contests.
    Player(PlayerKey),
    /// The names and the number of a contest's entrants.
    Contest(Uuid),
    /// Whether a player has a name with this key.
    Name(String),
    /// Whether this seed is taken.
    Seed(Seed),
}

impl Lock {
    /// The number of its advisory lock. Servers of different releases rely on these numbers, so they never change.
    fn key(&self) -> Option<i64> {
        let named = match self {
            Self::Site => return None,
            Self::Player(player) => [&b"player "[..], &player.0.to_be_bytes()].concat(),
            Self::Contest(id) => [&b"contest "[..], id.as_bytes()].concat(),
            Self::Name(key) => [b"name ", key.as_bytes()].concat(),
            Self::Seed(seed) => [&b"seed "[..], seed.as_bytes()].concat(),
        };
        sha256(named).first_chunk().copied().map(i64::from_be_bytes)
    }
}

/// The locks of one write.
#[derive(Clone)]
pub(super) enum Locks {
    Site,
    /// They are in order, so that two writes cannot wait for each other.
    Keys(Vec<i64>),
}

impl FromIterator<Lock> for Locks {
    fn from_iter<I: IntoIterator<Item = Lock>>(locks: I) -> Self {
        let Some(mut keys) = locks.into_iter().map(|lock| lock.key()).collect::<Option<Vec<_>>>() else {
            return Self::Site;
        };
        keys.sort_unstable();
        keys.dedup();
        Self::Keys(keys)
    }
}

impl Locks {
    /// Takes them in the open transaction. False if another process has one of the keys, or has or wants the whole
    /// site. Only a write that wants the whole site waits, since it is alone in its batch.
    pub(super) async fn try_take(&self, db: &mut Db) -> Result<bool> {
        let Self::Keys(keys) = self else {
            return db.all("SELECT pg_advisory_xact_lock(2048, 1)", params![]).await.map(|_| true);
        };
        let tries: String = (1..=keys.len()).map(|n| format!(" AND pg_try_advisory_xact_lock(${n})")).collect();
        let sql = format!("SELECT (pg_try_advisory_xact_lock_shared(2048, 1){tries})::int::int8 AS taken");
        db.one(AssertSqlSafe(sql), keys.iter().map(|&key| key.into()).collect()).await?.get("taken")
    }
}

/// Makes this process's writes with a lock in common take turns, in the order in which they came. The database cannot,
/// since the writes of one batch share a transaction.
#[derive(Default)]
pub(super) struct Turns {
    site: Arc<RwLock<()>>,
    keys: parking_lot::Mutex<HashMap<i64, Weak<Mutex<()>>>>,
}

/// Dropping it lets the next write go.
pub(super) enum Turn {
    Site { _alone: OwnedRwLockWriteGuard<()> },
    Keys { _shared: OwnedRwLockReadGuard<()>, _keys: Vec<OwnedMutexGuard<()>> },
}

impl Turns {
    pub(super) async fn wait(&self, locks: &Locks) -> Turn {
        let Locks::Keys(keys) = locks else { return Turn::Site { _alone: self.site.clone().write_owned().await } };
        let mut held = Vec::new();
        for &key in keys {
            held.push(self.mutex(key).lock_owned().await);
        }
        // This comes last, so that a write that wants the whole site does not wait for a long line at one key.
        Turn::Keys { _shared: self.site.clone().read_owned().await, _keys: held }
    }

    fn mutex(&self, key: i64) -> Arc<Mutex<()>> {
        let mut keys = self.keys.lock();
        if let Some(mutex) = keys.get(&key).and_then(Weak::upgrade) {
            return mutex;
        }
        if keys.len() == keys.capacity() {
            keys.retain(|_, mutex| mutex.strong_count() > 0);
        }
        let mutex = Arc::default();
        keys.insert(key, Arc::downgrade(&mutex));
        mutex
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_numbers_of_the_locks_never_change() {
        let locks = [
            Lock::Player(PlayerKey(1)),
            Lock::Contest(Uuid::nil()),
            Lock::Name("ada".into()),
            Lock::Seed(Seed::new([0; 32])),
        ];
        assert_eq!(
            locks.map(|lock| lock.key().unwrap()),
            [346945571548557424, 3368903652056870957, -279373124056262877, 5196510303441257810]
        );
    }

    #[tokio::test]
    async fn keys_that_nobody_holds_are_forgotten() {
        let turns = Turns::default();
        for key in 0..1000 {
            turns.wait(&Locks::Keys(vec![key])).await;
        }
        assert!(turns.keys.lock().len() < 10);
    }
}
