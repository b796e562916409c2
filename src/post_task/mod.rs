//! Post-task work is paid work after the answer: summaries, a reflection, and proposals.
//!
//! A finished task becomes a record whose stages run in order. It asks the host for the project's
//! chat, memory, files and backlog. Its effects are model calls, which cost money, and free writes,
//! which may be repeated. What is learnt goes to a memory, which is a record of its own.
//!
//! What always holds:
//! - The answer is delivered before anything is bought.
//! - A call is entered in the ledger before it is sent. One whose outcome is unknown is never sent
//!   again, and counts against the budget at its upper bound.
//! - A stage that fails or is skipped leaves the task `degraded`, with the cause.

pub mod backlog;
mod calls;
mod consolidate;
mod event;
mod lifecycle;
mod memory;
mod policy;
mod promote;
mod provider;
mod reflect;
pub mod reply;
pub mod shapes;
mod stages;
mod state;
mod waits;

pub use event::{
    FinishedTask, PostTaskEvent, PostTaskOutput, PostTaskReason, PostTaskWork, TaskOutcome,
};
pub use lifecycle::PostTasks;
pub use memory::Memories;
pub use policy::PostTaskPolicy;
pub use promote::PromotionRequest;
pub use provider::ModelResult;
pub use stages::StageResult;
pub use state::Job;
pub use waits::WaitDecision;

use crate::machine::Context;
use serde_json::Value;

/// One task's post-task work, at one decision.
struct Flow<'a, 'cx> {
    job: &'a mut Job,
    policy: &'a PostTaskPolicy,
    cx: &'a mut Context<'cx>,
    output: PostTaskOutput,
}

/// Trimmed, and empty for anything but text.
fn text_of<'a>(value: &'a Value, key: &str) -> &'a str {
    value[key].as_str().unwrap_or_default().trim()
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
