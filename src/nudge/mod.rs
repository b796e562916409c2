//! Nudges wake a coordinator that went idle with children running or tasks open.
//!
//! When it goes idle, [`Nudges::plan`] queues at most one nudge about tasks and one about children.
//! The host drains the queue at a *seam*: a point where a message can join the conversation. Each
//! nudge's predicate is checked again then, so one that has stopped being true is dropped.
//!
//! It asks the host for the task list and the children, through [`Reads`]. It has no effects: the
//! host sends what a drain gives it, and reports how that went.
//!
//! What always holds:
//! - Between two messages from a person there is at most one nudge of each type.
//! - A failed read never passes for an empty list. It silences both nudges.
//! - A person's queued message goes before any nudge, and a failed send does not lose it.
//! - What a failed send puts back cannot start a wake, so failures cannot loop.

mod body;
mod children;
mod delivery;
mod interjections;
mod plan;
mod queue;
mod reads;
mod resident;
mod settings;
mod standalone;
mod tasks;

pub use children::{Child, ChildQuery, ChildState, Children, read_children};
pub use plan::{IdleContext, LastTurn, NudgeReason, Planning};
pub use queue::{Addition, Channel, QueueEntry};
pub use reads::Reads;
pub use resident::{Resident, ResidentDecision};
pub use settings::{NudgePolicy, Settings, Tools};
pub use standalone::{Coordinator, NudgeEvent, NudgeOutput, NudgeStatus, StandaloneNudges};
pub use tasks::{TaskList, TaskRow, TaskStatus, read_tasks};

use crate::machine::Time;
use interjections::Interjections;
use queue::Queue;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// One type of nudge's share of a bracket, which runs from one real send to the next.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Cap {
    pub charged: bool,
    pub fired_at: Option<Time>,
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "NudgeState")]
pub struct Nudges {
    pub queue: Queue,
    pub interjections: Interjections,
    pub idle_tasks: Cap,
    pub idle_children: Cap,
    /// The last turn was stopped, so the agent gets no advice until a person sends something.
    pub abandoned: bool,
}

impl Nudges {
    pub fn reset_caps(&mut self) {
        self.idle_tasks.charged = false;
        self.idle_children.charged = false;
    }

    pub fn note_real_send(&mut self) {
        self.reset_caps();
        self.abandoned = false;
    }

    pub fn stop(&mut self) {
        self.queue.sweep();
        self.abandoned = true;
    }
}

/// An id that can stand in a message as it is. Others are left out, never repaired.
pub fn is_usable_id(id: &str) -> bool {
    let forbidden = |c| crate::text::is_hidden(c) || matches!(c, '<' | '>' | '\'' | '"' | '\\');
    !id.is_empty() && !id.contains(forbidden) && id.trim_matches(crate::text::is_space) == id
}

/// Ids are text, or integers in a database.
fn id_text(id: &Value) -> String {
    match id {
        Value::String(text) => text.clone(),
        Value::Number(number) if !number.is_f64() => number.to_string(),
        _ => String::new(),
    }
}
