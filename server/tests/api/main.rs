//! The whole API, over real HTTP and sockets and a real database. `TWENTY48_TEST_POSTGRES` runs it on PostgreSQL.

mod analysis;
mod client_retries;
mod collisions;
mod contests;
mod exports;
mod fixture;
mod games;
mod harness;
mod input;
mod leaderboard;
mod limits;
mod moderation;
mod names;
mod openapi;
mod pages;
mod pairing;
mod players;
mod ranks;
mod rate_limits;
mod released;
mod replays;
mod review_queue;
mod reviews;
mod site;
mod sockets;
mod stats;
