//! The gate's policy keys, and their defaults in each kind of host.

use super::CheckSpec;
use super::audit::{FileRoles, NoteCode};
use schemars::JsonSchema;
use serde::Deserialize;
use std::num::NonZeroU32;
use ts_rs::TS;

pub(super) const fn default_retries() -> u32 {
    3
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum When {
    Always,
    Changed,
}

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct GatePolicy {
    /// How many times an agent is sent back before the gate gives up.
    pub retries: Option<u32>,
    /// For each check that sets none of its own.
    pub timeout_seconds: Option<NonZeroU32>,
    /// Whether checks run even if nothing changed.
    pub when: Option<When>,
    /// Whether checks also run before the work starts.
    pub baseline: Option<bool>,
    /// Accept work whose only failing tests and findings were there at the start.
    pub accept_baseline_failures: Option<bool>,
    /// Accept a pass although a check was rewritten or tests were removed.
    pub allow_weakened_checks: Option<bool>,
    /// Globs of the files in which a violation is only a note.
    pub allow_test_changes: Option<Vec<String>>,
    /// The notes that count as violations.
    pub fail_on_notes: Option<Vec<NoteCode>>,
    pub files: Option<FileRoles>,
    /// In a workstream, skip a check that has passed on the very same files within a day.
    pub reuse_passes: Option<bool>,
}

#[derive(Clone)]
pub struct Settings {
    pub checks: Vec<CheckSpec>,
    pub retries: u32,
    pub timeout_seconds: u32,
    pub when: When,
    pub baseline: bool,
    pub accept_baseline_failures: bool,
    pub allow_weakened_checks: bool,
    pub allow_test_changes: Vec<String>,
    pub fail_on_notes: Vec<NoteCode>,
    pub files: FileRoles,
    /// Failed checks get one more run without a change: a fingerprint misses installs and flakes.
    pub second_look: bool,
    pub reuse_passes: bool,
    pub open_items_spend_retries: bool,
    /// A person works in the same tree, and waits for each answer.
    pub attended: bool,
}

impl Settings {
    pub fn standalone(checks: Vec<CheckSpec>, policy: &GatePolicy) -> Self {
        Self {
            checks,
            retries: policy.retries.unwrap_or(default_retries()),
            timeout_seconds: policy.timeout_seconds.map_or(600, NonZeroU32::get),
            when: policy.when.unwrap_or(When::Changed),
            baseline: policy.baseline.unwrap_or(false),
            accept_baseline_failures: policy.accept_baseline_failures.unwrap_or(false),
            allow_weakened_checks: policy.allow_weakened_checks.unwrap_or(false),
            allow_test_changes: policy.allow_test_changes.clone().unwrap_or_default(),
            fail_on_notes: policy.fail_on_notes.clone().unwrap_or_default(),
            files: policy.files.clone().unwrap_or_default(),
            second_look: false,
            reuse_passes: false,
            open_items_spend_retries: true,
            attended: false,
        }
    }

    /// In a workstream, where doing nothing must not pass a failing project.
    pub fn driven(checks: Vec<CheckSpec>, policy: &GatePolicy) -> Self {
        Self {
            when: policy.when.unwrap_or(When::Always),
            baseline: policy.baseline.unwrap_or(true),
            second_look: true,
            reuse_passes: policy.reuse_passes.unwrap_or(true),
            open_items_spend_retries: false,
            ..Self::standalone(checks, policy)
        }
    }

    /// In a client's hooks, where the agent answers only for what it has changed.
    pub fn hooked(checks: Vec<CheckSpec>, policy: &GatePolicy) -> Self {
        Self {
            when: policy.when.unwrap_or(When::Changed),
            accept_baseline_failures: policy.accept_baseline_failures.unwrap_or(true),
            attended: true,
            ..Self::driven(checks, policy)
        }
    }
}
