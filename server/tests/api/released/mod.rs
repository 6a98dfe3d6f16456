//! A program that was written for a released API keeps working. The snapshots are in `released/`, at the root.

mod compare;
mod openapi;
#[path = "../../../../released/snapshots.rs"]
mod snapshots;
mod sockets;
