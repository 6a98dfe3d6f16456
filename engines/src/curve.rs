//! Turns the condition of a board into the chance of passing its [stretch](crate::forecast).

/// Below this health, every line that the search tried was lost.
pub(crate) const DOOMED: f32 = 0.002;
/// No stretch is ever sure to be passed.
pub(crate) const SUREST: f32 = 0.9999;

/// How a move leaves the board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Condition {
    /// The exact chance of surviving the next few tiles, with the safest play.
    pub survives: f32,
    /// The health of the lines of play that survive them.
    pub health: f32,
    /// From 0 to 2: how many large tiles are missing from the edge that has most of them.
    pub strays: u8,
    /// Whether the largest tile is in a corner with the second largest beside it, or one push from that.
    pub is_in_order: bool,
    /// Whether the tiles already add up to the large ones that end the stretch.
    pub is_ripe: bool,
}

impl Condition {
    /// From 0 to 1: how near the danger is. Even a small exact risk is a sign of more risk just beyond it.
    pub fn danger(self) -> f32 {
        (1.0 - self.survives).max(0.0).sqrt().sqrt()
    }
}

/// A Kumaraswamy distribution function of health. Boards of one health recover at different rates, so the function is
/// raised to a power that depends on the rest of their condition. A higher power is a lower chance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Curve {
    /// The health at which it reaches its top.
    full: f32,
    /// The higher this is, the more slowly it leaves 0.
    foot: f32,
    /// The higher this is, the sooner it nears its top.
    shoulder: f32,
    /// The factor of the power for a danger of 1.
    for_danger: f32,
    /// The factor of the power for each stray tile.
    for_stray: f32,
    /// The factor of the power for a ripe board.
    for_ripe: f32,
    /// The factor of the power for a board that is neither ripe nor in order.
    for_disorder: f32,
}

impl Default for Curve {
    fn default() -> Self {
        Self::from_numbers([1.0; Self::NUMBERS])
    }
}

impl Curve {
    /// How many numbers describe a curve.
    pub const NUMBERS: usize = 7;
    /// The least and the most that a fit may choose for each number.
    pub const RANGES: [(f32, f32); Self::NUMBERS] =
        [(0.9, 1.6), (0.4, 3.6), (0.8, 15.0), (1.0, 8.0), (1.0, 4.5), (0.125, 1.0), (1.0, 16.0)];

    /// The inverse of [`Curve::to_numbers`].
    pub fn from_numbers(
        [full, foot, shoulder, for_danger, for_stray, for_ripe, for_disorder]: [f32; Self::NUMBERS],
    ) -> Self {
        Self { full, foot, shoulder, for_danger, for_stray, for_ripe, for_disorder }
    }

    /// The numbers that a weights file holds.
    pub fn to_numbers(self) -> [f32; Self::NUMBERS] {
        [self.full, self.foot, self.shoulder, self.for_danger, self.for_stray, self.for_ripe, self.for_disorder]
    }

    /// The chance of passing the stretch.
    pub fn chance(self, condition: Condition) -> f32 {
        let along = ((condition.health - DOOMED) / (self.full - DOOMED)).clamp(0.0, 1.0);
        let recovers = 1.0 - (1.0 - along.powf(self.foot)).powf(self.shoulder);
        let power = self.for_danger.powf(condition.danger())
            * self.for_stray.powi(condition.strays.into())
            * self.for_ripe.powi(condition.is_ripe.into())
            * self.for_disorder.powi((!condition.is_ripe && !condition.is_in_order).into());
        // A search escapes most of what the network fears, but nothing escapes an exact risk.
        SUREST * condition.survives * recovers.powf(power)
    }
}
