//! What the server counts, in Prometheus's text format.

use std::time::Duration;

use prometheus_client::{
    metrics::{
        counter::Counter,
        family::Family,
        gauge::Gauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::{Registry, Unit},
};

/// Only names from the code become labels, so no client can make the list of series grow.
type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    registry: Registry,
    requests: Family<Labels<3>, Counter>,
    request_time: Family<Labels<1>, Histogram, fn() -> Histogram>,
    pools: Family<Labels<1>, Gauge>,
    pub(crate) moves: Counter,
    pub(crate) sockets: Gauge,
    pub(crate) reviews: ReviewMetrics,
    pub(crate) checks: CheckMetrics,
}

#[derive(Clone, Default)]
pub(crate) struct CheckMetrics {
    pub(crate) finished: Counter,
    pub(crate) matches: Counter,
    pub(crate) queued: Gauge,
}

#[derive(Clone, Default)]
pub(crate) struct ReviewMetrics {
    pub(crate) finished: Counter,
    pub(crate) queued: Gauge,
    pub(crate) cache_bytes: Gauge,
}

#[derive(Clone)]
pub(crate) struct CommitMetrics {
    time: Histogram,
    writes: Counter,
    failures: Counter,
}

impl CommitMetrics {
    pub(crate) fn new() -> Self {
        Self { time: seconds(), writes: Counter::default(), failures: Counter::default() }
    }

    pub(crate) fn committed(&self, writes: usize, time: Duration) {
        self.writes.inc_by(writes as u64);
        self.time.observe(time.as_secs_f64());
    }

    pub(crate) fn failed(&self) {
        self.failures.inc();
    }
}

/// A histogram whose buckets run from 0.1 ms to 6.5 s.
fn seconds() -> Histogram {
    Histogram::new(exponential_buckets(0.0001, 4.0, 9))
}

impl Metrics {
    pub(crate) fn new(commits: &CommitMetrics) -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("twenty48"),
            requests: Family::default(),
            request_time: Family::new_with_constructor(seconds),
            pools: Family::default(),
            moves: Counter::default(),
            sockets: Gauge::default(),
            reviews: ReviewMetrics::default(),
            checks: CheckMetrics::default(),
        };
        let registry = &mut metrics.registry;
        registry.register("http_requests", "HTTP requests answered", metrics.requests.clone());
        registry.register_with_unit("http_request", "Time to answer", Unit::Seconds, metrics.request_time.clone());
        registry.register("moves", "Moves saved, over REST and sockets", metrics.moves.clone());
        registry.register("sockets", "Open sockets", metrics.sockets.clone());
        registry.register("pool_jobs", "Tasks queued or running on a pool", metrics.pools.clone());
        let ReviewMetrics { finished, queued, cache_bytes } = metrics.reviews.clone();
        registry.register("reviews", "Reviews worked out", finished);
        registry.register("reviews_queued", "Reviews that are waiting or under way", queued);
        registry.register_with_unit("review_cache", "Memory of the finished reviews", Unit::Bytes, cache_bytes);
        let CheckMetrics { finished, matches, queued } = metrics.checks.clone();
        registry.register("engine_checks", "Games compared with the engines", finished);
        registry.register("engine_matches", "Games made assisted because they match an engine", matches);
        registry.register("engine_checks_queued", "Games that are due for the engine check", queued);
        registry.register_with_unit("commit", "Time to write and sync a batch", Unit::Seconds, commits.time.clone());
        registry.register("commit_writes", "Writes in all batches", commits.writes.clone());
        registry.register("commit_failures", "Batches that could not be saved", commits.failures.clone());
        metrics
    }

    pub(crate) fn pool_gauge(&self, pool: &str) -> Gauge {
        self.pools.get_or_create(&[("pool", pool.into())]).clone()
    }

    pub(crate) fn answered(&self, method: &str, route: &str, status: u16, time: Duration) {
        let labels = [("method", method.into()), ("route", route.into()), ("status", status.to_string())];
        self.requests.get_or_create(&labels).inc();
        self.request_time.get_or_create(&[("route", route.into())]).observe(time.as_secs_f64());
    }

    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry).expect("a String takes any text");
        text
    }
}
