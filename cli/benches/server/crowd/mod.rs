//! A site on a busy day: each kind of crowd or greedy neighbour against quiet rounds, and then all of them together.
//!
//! `crowd` runs every row, and `crowd/NAME` runs one. Each row has a new server, with the default rate limits.

mod bystander;
mod neighbours;
mod readers;
mod site;
mod tally;
mod visitor;

use std::{sync::Arc, time::Duration};

use tokio::{runtime, task::JoinSet, time};

use self::{bystander::Bystander, site::Site, tally::Tally};
use crate::{median, microseconds};

#[derive(Clone, Copy, PartialEq)]
enum Load {
    Pages,
    SignedInPages,
    DeepSearches,
    Classroom,
    WriteLoops,
    LastRank,
    MiddleRanks,
    Viewers,
}

/// What a row must show, beside that the server never fails.
#[derive(Clone, Copy, PartialEq)]
enum Must {
    /// The 99th percentile of the bystander's move is at most 3 times what it is in the quiet.
    QuickMoves,
    /// The median of the bystander's hint is at most 5 times what it is in the quiet.
    QuickHints,
    /// The slowest auto-player keeps to 95% of the pace of a lone one, and no hint in the classroom is refused.
    FullSpeed,
    /// Both loops run into a limit.
    LimitedWrites,
}

struct Row {
    name: &'static str,
    loads: &'static [Load],
    musts: &'static [Must],
}

const ROWS: [Row; 9] = {
    use self::{Load::*, Must::*};
    [
        Row { name: "pages", loads: &[Pages], musts: &[QuickMoves] },
        Row { name: "signed-in", loads: &[SignedInPages], musts: &[QuickMoves] },
        Row { name: "deep-searches", loads: &[DeepSearches], musts: &[QuickHints] },
        Row { name: "auto-play", loads: &[Classroom], musts: &[FullSpeed] },
        Row { name: "write-loops", loads: &[WriteLoops], musts: &[LimitedWrites] },
        Row { name: "last-rank", loads: &[LastRank], musts: &[QuickMoves] },
        Row { name: "middle-ranks", loads: &[MiddleRanks], musts: &[QuickMoves] },
        Row { name: "viewers", loads: &[Viewers], musts: &[] },
        Row {
            name: "together",
            loads: &[SignedInPages, DeepSearches, Classroom, WriteLoops, LastRank, Viewers],
            // These loads together fill two cores, so a move's time is shown and has no bound.
            musts: &[QuickHints, FullSpeed, LimitedWrites],
        },
    ]
};

/// Quiet and crowded rounds take turns. A ratio is the median of the ratios of these pairs.
const ROUNDS: usize = 5;
/// In this time every leaderboard page refreshes once.
const ROUND: Duration = readers::REFRESH;
const HINT_ROUND: Duration = Duration::from_secs(1);
/// A rate limit lets a burst through, so the classroom has one round, which is long enough to outlast that.
const CLASSROOM_ROUND: Duration = Duration::from_secs(20);
/// Time for the server to finish what a crowd that has left gave it to do.
const SETTLING: Duration = Duration::from_millis(1200);

pub async fn run(only: Option<&str>) {
    let rows = Vec::from_iter(ROWS.iter().filter(|row| only.is_none_or(|name| name == row.name)));
    assert!(!rows.is_empty(), "the rows are {}", ROWS.map(|row| row.name).join(", "));
    println!("{:14}{:34}{:>8}{:>9}{:>7}  must", "row", "", "quiet", "crowded", "ratio");
    let mut missed = Vec::new();
    for row in rows {
        if !on_own_thread(move || row.run()).await {
            missed.push(row.name);
        }
    }
    assert!(missed.is_empty(), "these rows miss what they must do: {}", missed.join(", "));
}

/// The crowd has one thread and the bystander another, so that the bystander never waits in the crowd's queue.
async fn on_own_thread<F: Future<Output: Send + 'static>>(work: impl FnOnce() -> F + Send + 'static) -> F::Output {
    let run = || runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work());
    tokio::task::spawn_blocking(run).await.unwrap()
}

/// The tasks of some loads. None of them ends by itself.
struct Crowd {
    tasks: JoinSet<()>,
    tally: Tally,
}

impl Crowd {
    /// Returns once the crowd has arrived.
    async fn gather(site: &Arc<Site>, loads: &[Load], tally: &Tally) -> Self {
        let mut crowd = Self { tasks: JoinSet::new(), tally: tally.clone() };
        // The classroom takes a while to set up, so it does not have to do that in a crowd.
        if loads.contains(&Load::Classroom) {
            neighbours::classroom(&mut crowd, site).await;
        }
        for load in loads {
            match load {
                Load::Pages => readers::pages(&mut crowd, site, false),
                Load::SignedInPages => {
                    readers::pages(&mut crowd, site, true);
                    readers::newcomers(&mut crowd, site);
                }
                Load::DeepSearches => neighbours::deep_searches(&mut crowd, site),
                Load::Classroom => {}
                Load::WriteLoops => neighbours::write_loops(&mut crowd, site).await,
                Load::LastRank => readers::ranks(&mut crowd, site, &site.tied[site.tied.len() - 1..]),
                Load::MiddleRanks => readers::ranks(&mut crowd, site, &site.tied[45_000..55_000]),
                Load::Viewers => readers::viewers(&mut crowd, site),
            }
        }
        time::sleep(if site.ranked.is_empty() { ROUND / 3 } else { ROUND }).await;
        crowd
    }

    async fn leave(mut self) {
        assert!(self.tasks.try_join_next().is_none(), "one of the crowd gave up");
        self.tasks.shutdown().await;
        time::sleep(SETTLING).await;
    }
}

/// What the bystander measured in one round, in milliseconds.
#[derive(Clone, Copy)]
struct Times {
    move_p99: f64,
    hint_median: f64,
}

impl Row {
    /// Prints the row's lines, and returns whether it does all that it must.
    async fn run(&self) -> bool {
        let (site, tally) = (Arc::new(Site::open(self.loads).await), Tally::default());
        let has_classroom = self.loads.contains(&Load::Classroom);
        let (rounds, length) = if has_classroom { (1, CLASSROOM_ROUND) } else { (ROUNDS, ROUND) };
        let lone_pace = if has_classroom { bystander::lone_auto_play(&site, ROUND).await } else { 0.0 };
        let (mut pairs, mut pace) = (Vec::new(), 0.0);
        for _ in 0..rounds {
            let [one, other] = [Bystander::new(&site).await, Bystander::new(&site).await];
            let quiet = self.measure(one, length).await;
            let crowd = Crowd::gather(&site, self.loads, &tally).await;
            pairs.push([quiet, self.measure(other, length).await]);
            pace = tally.slowest_pace();
            crowd.leave().await;
        }

        let mut holds = self.compare(&pairs, "a move's 99th percentile, ms", |times| times.move_p99, Must::QuickMoves);
        if self.musts.contains(&Must::QuickHints) {
            holds &= self.compare(&pairs, "a hint's median, ms", |times| times.hint_median, Must::QuickHints);
        }
        if self.musts.contains(&Must::FullSpeed) {
            let ratio = pace / lone_pace;
            let figures = format!("{lone_pace:8.2}{pace:9.2}{ratio:7.2}");
            holds &= self.line("slowest auto-play, moves a second", &figures, "at least 0.95", ratio >= 0.95);
            let refused = tally.count(|what, status| what.contains("hints") && status >= 400);
            holds &= self.line("hints refused in the classroom", &format!("{refused:17}"), "0", refused == 0);
        }
        if self.musts.contains(&Must::LimitedWrites) {
            for loop_ in ["renames", "new tokens"] {
                let made = tally.count(|what, status| what == loop_ && status < 300) / rounds as u64;
                let is_limited = tally.count(|what, status| what == loop_ && matches!(status, 409 | 429)) > 0;
                holds &= self.line(&format!("{loop_} in a round"), &format!("{made:17}"), "meet a limit", is_limited);
            }
        }
        let may_be_refused = ["deep searches", "renames", "new tokens", "auto-play hints", "hints by hand"];
        let failed = tally.count(|what, status| status >= if may_be_refused.contains(&what) { 500 } else { 300 });
        holds &= self.line("requests that failed", &format!("{failed:17}"), "0", failed == 0);
        println!("{:14}in all: {}", "", tally.summary());
        holds
    }

    async fn measure(&self, mut bystander: Bystander, length: Duration) -> Times {
        let hint_round = if self.musts.contains(&Must::QuickHints) { HINT_ROUND } else { Duration::ZERO };
        on_own_thread(async move || Times {
            move_p99: microseconds(bystander.moves(length).await.percentile(99.0)) / 1000.0,
            hint_median: microseconds(bystander.hints(hint_round).await.percentile(50.0)) / 1000.0,
        })
        .await
    }

    fn compare(&self, pairs: &[[Times; 2]], what: &str, time: fn(Times) -> f64, must: Must) -> bool {
        let [quiet, crowded] = [0, 1].map(|side| median(pairs.iter().map(|pair| time(pair[side])).collect()));
        let ratio = median(pairs.iter().map(|&[quiet, crowded]| time(crowded) / time(quiet)).collect());
        let (figures, most) =
            (format!("{quiet:8.2}{crowded:9.2}{ratio:7.1}"), if must == Must::QuickHints { 5.0 } else { 3.0 });
        if self.musts.contains(&must) {
            self.line(what, &figures, &format!("at most {most}"), ratio <= most)
        } else {
            self.line(what, &figures, "", true)
        }
    }

    /// Prints one line of the table, and hands `holds` back.
    fn line(&self, what: &str, figures: &str, must: &str, holds: bool) -> bool {
        println!("{:14}{what:34}{figures:24}  {must}{}", self.name, if holds { "" } else { "  MISSED" });
        holds
    }
}
