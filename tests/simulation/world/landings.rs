//! The branch that chains land on, and people who land, cancel and prune them at any moment.

use super::Promise::LandsOnlyWhatPassed;
use super::host::Job;
use super::{Fault, World, require, text};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// It stands for 30 days, and is longer than any event is late.
const PRUNE_AGE_MS: u64 = 600_000;

#[derive(Default)]
pub struct Target {
    tip: String,
    /// By commit, the tip that it was merged onto.
    merges: BTreeMap<String, String>,
    /// Merges on which the checks really passed.
    passed: BTreeSet<String>,
    /// The keys of the chains whose work it holds.
    pub landed: BTreeSet<String>,
}

impl World<'_> {
    pub fn merge(&mut self, job: &Job) -> Value {
        let (onto, head) = (self.target.tip.clone(), &job.work["head"]);
        if self.target.landed.contains(&job.key) {
            return json!({"type": "landed", "commit": onto});
        }
        if self.strikes(Fault::MergeGoesWrong) {
            self.chains.get_mut(&job.key).unwrap().failed_merges += 1;
            return json!({"type": "conflicted", "onto": onto, "head": head, "paths": ["sum.py"]});
        }
        let commit = format!("merge{}", self.next_serial());
        self.target.merges.insert(commit.clone(), onto.clone());
        json!({"type": "merged", "onto": onto, "head": head, "commit": commit, "files": []})
    }

    pub fn verify_merge(&mut self, job: &Job) -> Value {
        let outcome = match self.strikes(Fault::MergeGoesWrong) {
            true => self.dice.pick(&["failed", "inconclusive"]),
            false => "passed",
        };
        self.chains.get_mut(&job.key).unwrap().failed_merges += u64::from(outcome == "failed");
        if outcome == "passed" {
            self.target.passed.insert(text(&job.work["commit"]).to_owned());
        }
        if self.strikes(Fault::TargetMoves) {
            self.target.tip = format!("own{}", self.next_serial());
        }
        json!({"type": "verified", "outcome": outcome, "summary": "It ran.", "output": ""})
    }

    pub fn advance(&mut self, job: &Job) -> Value {
        let (key, commit) = (&job.key, text(&job.work["commit"]));
        let Target { tip, merges, passed, landed } = &mut self.target;
        if !landed.contains(key) && job.work["onto"] != *tip {
            return json!({"type": "target_moved"});
        }
        if landed.insert(key.clone()) {
            let has_passed = passed.contains(commit) && merges[commit] == *tip;
            require(
                has_passed,
                LandsOnlyWhatPassed,
                format_args!("{key} lands {commit} unchecked"),
            );
            let first = &self.chains[key].built_on;
            let is_in_order = first.as_ref().is_none_or(|first| landed.contains(first));
            require(is_in_order, LandsOnlyWhatPassed, format_args!("{key} lands before {first:?}"));
            commit.clone_into(tip);
        }
        json!({"type": "landed", "commit": tip})
    }

    pub fn meddle_with_chains(&mut self) {
        let keys: Vec<_> = self.chains.keys().cloned().collect();
        for key in keys {
            if self.strikes(Fault::PersonCancels) {
                self.tell(&key, json!({"type": "cancel"}));
            }
            if self.strikes(Fault::PersonLandsEarly) {
                self.tell(&key, json!({"type": "land"}));
            }
            let has_ended = matches!(self.store.status(&key), "landed" | "cancelled");
            if has_ended && self.strikes(Fault::PersonPrunes) {
                self.after(PRUNE_AGE_MS, move |world| world.prune(&key));
            }
        }
    }

    fn prune(&mut self, key: &str) {
        if self.store.rows.get(key).is_some_and(|row| row.due.is_none()) {
            self.store.rows.remove(key);
            self.chains.get_mut(key).unwrap().is_pruned = true;
        }
    }
}
