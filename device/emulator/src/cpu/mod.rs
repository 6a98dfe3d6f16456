//! One Xtensa LX6 core. It takes the exceptions that a correct program causes, and stops with an error at any other.

mod blocks;
mod call;
mod decode;
mod execute;
mod float;
mod op;
mod state;
mod system;

pub use blocks::Blocks;
pub use call::{Call, Frame};
pub use execute::Hooked;
pub use state::Cpu;
