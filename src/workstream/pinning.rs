//! An agent cannot edit its own checks.
//!
//! The policy file lies in the tree that the agent edits. So a workstream keeps the `checks`, `gate`
//! and `notify` that it started with, and only a person's act lets the file replace them. It does so
//! in the decision about that act and never later, when the agent may have edited the file again.

use super::WorkstreamReason::{self, HumanMessage, Resumed, TaskStarted};
use super::state::Phase;
use super::{Host, Workstream};
use crate::error::Error;
use crate::machine::{Decision, Fact, Facts, Halt, OrIfUnread, Request};
use crate::policy::Policy;
use serde::Serialize;
use serde_json::{Map, Value};

/// The keys that say what counts as done, and who hears of it.
const PINNED_KEYS: [&str; 3] = ["checks", "gate", "notify"];

/// The policy file as it is now, for a host that reads it only when asked.
#[derive(Serialize)]
struct CurrentPolicy {}

impl Fact for CurrentPolicy {
    const NAME: &'static str = "currentPolicy";
    type Answer = Value;
}

/// How much of the current policy an input brings into force.
#[derive(Clone, Copy, PartialEq)]
pub enum PolicyUpdate {
    /// All of it, and nothing else will do: there is no task yet, or a person has repinned.
    Repin,
    /// All of it: a person has begun the next task of a conversation.
    NextTask,
    /// All but the pinned keys: a person has written or resumed.
    Unpinned,
    /// No person had a part in this input, so the file is not read for it. A host that has read it
    /// already, when it started, still brings its own limits.
    Nothing,
}

impl PolicyUpdate {
    /// `trial` is what the input comes to under the stored policy. It tells a person's message from
    /// an echo of our own, and from a repeat.
    pub fn of(request: &Request, host: &Value, trial: Option<&Decision>) -> Result<Self, Error> {
        let ws: Workstream = request.record.state()?;
        let host = Host::read(host)?;
        let says = |reason: WorkstreamReason| {
            let mut reasons = trial.iter().flat_map(|decision| &decision.reasons);
            reasons.any(|given| given.code == <&str>::from(reason))
        };
        let repins = says(Resumed) && request.input["event"]["repin"] == true;
        // A message to a finished `run` follows up the same work, so it is held to the same checks.
        let is_conversation = host.hooked == Some(true) || host.acknowledges == Some(true);
        // And no one has been told of what a cancelled task did to the file.
        Ok(if ws.phase == Phase::New || repins {
            Self::Repin
        } else if says(TaskStarted) && is_conversation && ws.phase != Phase::Cancelled {
            Self::NextTask
        } else if [TaskStarted, HumanMessage, Resumed].into_iter().any(says) {
            Self::Unpinned
        } else {
            Self::Nothing
        })
    }

    /// The policy to decide with. `given` is one that the host has read already, or null.
    pub fn apply(self, stored: Value, given: &Value, facts: &Facts) -> Result<Value, Halt> {
        let current = match self {
            _ if !given.is_null() => Some(given.clone()),
            Self::Nothing => None,
            Self::Repin => facts.read_if_offered(&CurrentPolicy {})?,
            // A broken file must not cost the work its checks.
            Self::NextTask | Self::Unpinned => {
                facts.read_if_offered(&CurrentPolicy {}).or_if_unread(None)?
            }
        };
        Ok(match (self, current) {
            (_, None) => stored,
            (Self::Repin | Self::NextTask, Some(current)) => current,
            // An earlier release stored more checks than a task can have, so none is in force.
            (Self::Unpinned, Some(current)) if Policy::check(&stored).is_err() => current,
            (Self::Unpinned | Self::Nothing, Some(current)) => with_pins(&current, &stored),
        })
    }
}

fn with_pins(current: &Value, stored: &Value) -> Value {
    let mut policy: Map<_, _> = current.as_object().cloned().unwrap_or_default();
    for key in PINNED_KEYS {
        match stored.get(key) {
            Some(pinned) => policy.insert(key.to_owned(), pinned.clone()),
            None => policy.remove(key),
        };
    }
    policy.into()
}

/// Whether `current` has changes that only a repin would bring into force.
pub fn pins_differ(stored: &Value, current: &Value) -> bool {
    PINNED_KEYS.iter().any(|key| stored[key] != current[key])
}
