//! What a person can do to a handheld, whether it is simulated or emulated.

use std::{ops::Deref, time::Duration};

use anyhow::bail;
use twenty48_handheld::{
    geometry::Point,
    hardware::{Clock, Key},
};

use crate::{Chips, State};

/// A finger rests this long after it lands and before it lifts.
const REST_TIME: Duration = Duration::from_millis(40);
const SWIPE_TIME: Duration = Duration::from_millis(60);

/// The handheld has noticed a release after this long.
const RELEASE_TIME: Duration = Duration::from_millis(40);

/// Far longer than any animation or search.
pub const SETTLE_LIMIT: Duration = Duration::from_secs(60);

/// A handheld that is switched on. Each action returns once it has settled, unless it says otherwise.
pub trait Device {
    /// Why the device cannot go on.
    type Fault: Into<anyhow::Error> + std::fmt::Debug;

    /// Whether [`Self::queue_key`] does anything.
    const HAS_D_PAD: bool;

    fn chips(&self) -> &Chips;

    /// What the screen shows. It is up to date whenever the handheld has settled.
    fn state(&self) -> impl Deref<Target = State>;

    /// Runs until `deadline`, settled or not.
    fn run_until(&mut self, deadline: Duration) -> Result<(), Self::Fault>;

    /// Runs until no input, animation, hint or painting is unfinished.
    fn settle(&mut self) -> Result<(), Self::Fault>;

    /// Cuts the power with no warning, and boots again.
    fn power_cut(&mut self) -> Result<(), Self::Fault>;

    /// Puts the Wi-Fi network in or out of reach, and lets no time pass.
    fn set_in_reach(&mut self, is_in_reach: bool);

    /// Presses a key of the D-pad, and lets no time pass.
    fn queue_key(&self, key: Key);

    fn now(&self) -> Duration {
        self.chips().time.now()
    }

    fn wait(&mut self, length: Duration) -> Result<(), Self::Fault> {
        self.run_until(self.now() + length)?;
        self.settle()
    }

    fn key(&mut self, key: Key) -> Result<(), Self::Fault> {
        self.queue_key(key);
        self.settle()
    }

    fn hold_boot(&mut self, length: Duration) -> Result<(), Self::Fault> {
        self.chips().boot_is_down.set(true);
        self.run_until(self.now() + length)?;
        self.chips().boot_is_down.set(false);
        self.wait(RELEASE_TIME)
    }

    /// A finger lands on `start`, takes the given time to reach each place of `path` in turn, and lifts.
    fn touch(&mut self, start: Point, path: &[(Duration, Point)]) -> Result<(), Self::Fault> {
        let (mut at, touch_screen) = (self.now(), &self.chips().touch_screen);
        touch_screen.plan(at, Some(start));
        for &(length, place) in path {
            at += length;
            touch_screen.plan(at, Some(place));
        }
        touch_screen.plan(at, None);
        self.wait(at - self.now() + RELEASE_TIME)
    }

    fn swipe(&mut self, from: Point, to: Point) -> Result<(), Self::Fault> {
        self.touch(from, &[(REST_TIME, from), (SWIPE_TIME, to), (REST_TIME, to)])
    }

    fn tap(&mut self, place: Point) -> Result<(), Self::Fault> {
        self.touch(place, &[(2 * REST_TIME, place)])
    }

    /// Taps the middle of a button, after a tap to wake the screen if that is dim.
    fn press(&mut self, label: &str) -> anyhow::Result<()> {
        let Some(area) = self.state().button(label) else {
            let State { screen, buttons, .. } = &*self.state();
            let labels: Vec<_> = buttons.iter().map(|(label, _)| label).collect();
            bail!("the {screen} screen has no button {label:?}; it has {labels:?}");
        };
        // If the screen could dim as the finger lands, wait until it has, so that the first tap surely only wakes it.
        let dims_at = self.state().dims_at;
        if dims_at <= self.now() + 2 * REST_TIME {
            self.run_until(dims_at).and_then(|()| self.tap(area.middle())).map_err(Into::into)?;
        }
        self.tap(area.middle()).map_err(Into::into)
    }
}
