//! What keeps a workstream from running forever.

use super::WorkstreamPolicy;
use super::usage::{INPUT, OUTPUT};
use crate::gate::Usage;
use crate::machine::Time;
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};

/// What has been spent since a person last spoke.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Allowance {
    pub since: Time,
    pub wakes: u32,
    pub usage: Usage,
}

impl Allowance {
    pub fn ends_at(&self, policy: &WorkstreamPolicy) -> Option<Time> {
        policy.time_limit_ms().map(|limit| self.since.saturating_add(limit))
    }

    pub fn is_out_of_time(&self, policy: &WorkstreamPolicy, now: Time) -> bool {
        self.ends_at(policy).is_some_and(|end| end <= now)
    }

    /// A sentence on the limit that has been reached, if any has.
    pub fn spent(&self, policy: &WorkstreamPolicy, now: Time) -> Option<String> {
        let used = |counter| self.usage.get(counter).copied().unwrap_or_default();
        let tokens = (used(INPUT) + used(OUTPUT)) as u64;
        let (amount, key) = if self.is_out_of_time(policy, now) {
            (text::duration(now - self.since), "max_seconds")
        } else if self.wakes >= policy.wakes() {
            (counted(self.wakes as usize, "wake"), "max_wakes")
        } else if policy.max_tokens.is_some_and(|max| tokens >= max) {
            (format!("{tokens} tokens"), "max_tokens")
        } else if policy.max_cost.is_some_and(|max| used("cost") >= max) {
            (format!("a cost of {}", serde_json::json!(used("cost"))), "max_cost")
        } else {
            return None;
        };
        Some(format!("Stopped after {amount} without a word from a person (workstream.{key})."))
    }
}
