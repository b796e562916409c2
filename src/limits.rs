//! Limits that every part shares. Input past one is refused before any work is done.
//!
//! They bound the memory and the stack that one decision can take. A limit that concerns only one
//! part is a constant in that part.

/// One event, policy, result or answer to a read, as JSON.
pub const INPUT_BYTES: usize = 8 << 20;
/// A record holds such a value some levels further in, and `serde_json` reads 128 at most.
pub const INPUT_DEPTH: usize = 100;
pub const ID_BYTES: usize = 256;
/// How many event ids a record remembers, to ignore repeats.
pub const REMEMBERED_EVENTS: usize = 512;
