//! Whatever comes to need a person must reach that person.

use super::Promise::HoldsAreTold;
use super::host::Job;
use super::store::codes;
use super::streams::Role;
use super::{World, require};
use serde_json::Value;

/// The person did these themselves.
const KNOWN: [&str; 2] = ["interrupted", "predecessor_cancelled"];

fn is_held(status: &str) -> bool {
    matches!(status, "needs_human" | "failed" | "blocked" | "escalated")
}

impl World<'_> {
    pub fn witness_hold(&mut self, key: &str, status_before: &str, decision: &Value) {
        // A child is told of through its parent, and a card through its chain.
        let is_watched = self.chains.contains_key(key)
            || self
                .streams
                .get(key)
                .is_some_and(|it| matches!(it.role, Role::Root | Role::Conversation));
        let is_known = codes(decision).iter().any(|code| KNOWN.contains(code));
        if is_known || !is_held(self.store.status(key)) {
            self.untold.remove(key);
        } else if is_watched && !is_held(status_before) && status_before != "paused" {
            self.untold.insert(key.to_owned());
        }
    }

    pub fn hear_notification(&mut self, job: &Job) -> Value {
        self.count("notifications");
        self.untold.remove(&job.key);
        Value::Null
    }

    /// For when nothing is running or due.
    pub fn check_holds_told(&self) {
        let how = format_args!("no one has heard of {:?}", self.untold);
        require(self.untold.is_empty(), HoldsAreTold, how);
    }
}
