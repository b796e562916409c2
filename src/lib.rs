//! Afterturn's decisions. Nothing here reads a clock, a file or a socket: the host passes in time
//! and facts, stores the state, and performs the effects.
//!
//! Start at [`step`], which is one decision as a host makes it. [`machine`] has what every record
//! shares. [`nudge`], [`gate`], [`post_task`] and [`supervisor`] are the four parts, and none
//! imports another. [`workstream`] combines the first three, and [`board`] builds on the fourth.
//! [`answer`] reads what an agent wrote, for any of them.
//! No input can cause a panic: a refusal is an [`error::Error`].
#![deny(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

pub mod answer;
pub mod board;
pub mod codec;
pub mod error;
pub mod gate;
pub mod kinds;
pub mod limits;
pub mod machine;
pub mod nudge;
pub mod policy;
pub mod post_task;
pub mod receipt;
pub mod replay;
pub mod setup;
pub mod step;
pub mod supervisor;
pub mod text;
pub mod view;
#[cfg(target_arch = "wasm32")]
pub mod wasm;
pub mod workstream;

/// Appends to a list that keeps only its newest `kept` items.
fn push_bounded<T>(list: &mut Vec<T>, item: T, kept: usize) {
    list.push(item);
    list.drain(..list.len().saturating_sub(kept));
}
