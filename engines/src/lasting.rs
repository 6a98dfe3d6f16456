//! What poor health costs after its own [stretch](crate::forecast).

/// The engine's healthy boards vary about this much in health, so only what is below it counts as poor.
const FULL_HEALTH: f32 = 0.95;

/// Turns the health of a board that passes its stretch into the share of a healthy board's later chance that it keeps.
/// With the default, it keeps all of it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lasting {
    /// The share that is lost even at full health, since the network overrates a board that is out of order.
    pub loss: f32,
    /// The higher this is, the faster the share falls with health.
    pub power: f32,
}

impl Lasting {
    /// From 0 to 1.
    pub fn share_left(self, health: f32) -> f32 {
        (1.0 - self.loss) * (health / FULL_HEALTH).clamp(0.0, 1.0).powf(self.power)
    }
}
