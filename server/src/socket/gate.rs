//! The caps on open sockets, in all and for each address.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use prometheus_client::metrics::gauge::Gauge;

use crate::{
    error::{Error, Result},
    limits::Address,
};

#[derive(Clone)]
pub(crate) struct Gate(Arc<Inner>);

struct Inner {
    max: usize,
    max_an_address: usize,
    by_address: Mutex<HashMap<Address, usize>>,
    /// Changes only under the lock on `by_address`.
    open: Gauge,
}

/// One socket's place, given back on drop.
pub(super) struct Pass(Gate, Address);

impl Gate {
    pub(crate) fn new(max: usize, max_an_address: usize, open: Gauge) -> Self {
        Self(Arc::new(Inner { max, max_an_address, by_address: Mutex::default(), open }))
    }

    pub(super) fn admit(&self, address: Address) -> Result<Pass> {
        let mut by_address = self.0.by_address.lock();
        if by_address.get(&address).copied().unwrap_or(0) >= self.0.max_an_address {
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
        Ok(Pass(self.clone(), address))
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        let Self(Gate(gate), address) = self;
        let mut by_address = gate.by_address.lock();
        gate.open.dec();
        match by_address.get_mut(address) {
            Some(open @ 2..) => *open -= 1,
            _ => drop(by_address.remove(address)),
        }
    }
}
