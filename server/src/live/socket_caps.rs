//! The caps on how many sockets may be open, in all and from one address.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus_client::metrics::gauge::Gauge;

use crate::domain::{
    caller::Address,
    error::{Error, Result},
};

#[derive(Clone)]
pub(crate) struct SocketCaps(Arc<Inner>);

struct Inner {
    max: usize,
    max_per_address: usize,
    by_address: Mutex<HashMap<Address, usize>>,
    /// Changes only under the lock on `by_address`.
    open: Gauge,
}

/// One socket's share of the caps. It is given back on drop.
pub(crate) struct Slot(SocketCaps, Address);

impl SocketCaps {
    pub(crate) fn new(max: usize, max_per_address: usize, open: Gauge) -> Self {
        Self(Arc::new(Inner { max, max_per_address, by_address: Mutex::default(), open }))
    }

    pub(crate) fn admit(&self, address: Address) -> Result<Slot> {
        let mut by_address = self.0.by_address.lock();
        if by_address.get(&address).copied().unwrap_or(0) >= self.0.max_per_address {
            return Err(Error::RateLimited {
                what: "open sockets from this address",
                retry_after: Duration::from_secs(5),
            });
        }
        if self.0.open.get() as usize >= self.0.max {
            return Err(Error::Unavailable("the server has as many open sockets as it takes"));
        }
        *by_address.entry(address).or_default() += 1;
        self.0.open.inc();
        Ok(Slot(self.clone(), address))
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Self(SocketCaps(caps), address) = self;
        let mut by_address = caps.by_address.lock();
        caps.open.dec();
        match by_address.get_mut(address) {
            Some(open @ 2..) => *open -= 1,
            _ => drop(by_address.remove(address)),
        }
    }
}
