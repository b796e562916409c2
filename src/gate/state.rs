//! What the gate remembers about a task.

use super::audit::{Audit, Note};
use super::discover::LeftOut;
use super::output::Reading;
use super::report::{TimelineEntry, TraceEntry, Usage};
use super::{Check, Evidence};
use crate::machine::EffectId;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use ts_rs::TS;

/// Every task has these two items, and they never block it.
pub const BUILT_IN_ITEMS: [&str; 2] = ["Do the work", "Verify the work"];
const REMEMBERED_SPANS: usize = 100;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GateStatus {
    #[default]
    Draft,
    InProgress,
    Verifying,
    Fixing,
    Done,
    Failed,
    Unverified,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Confidence {
    High,
    #[default]
    Medium,
    Low,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TaskSize {
    #[default]
    Small,
    Standard,
    Large,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VerificationStatus {
    Planned,
    Pending,
    Stale,
    Passed,
    Failed,
    Skipped,
    #[serde(other)]
    Missing,
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct DefinitionOfDone {
    pub task_statement: String,
    pub status: GateStatus,
    pub confidence: Confidence,
    pub task_size: TaskSize,
    pub acceptance_criteria: Vec<String>,
    /// Pinned when the task starts. Only a repin, or a derived check that is obsolete, removes one.
    pub verification_commands: Vec<Check>,
    /// What looked like a check, and was not derived as one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub left_out: Vec<LeftOut>,
    pub pending_items: Vec<String>,
    pub completed_items: Vec<String>,
    pub evidence: Vec<Evidence>,
    /// This and the next two are sorted and hold no repeats.
    pub touched_files: Vec<String>,
    pub mutating_actions: Vec<String>,
    pub successful_commands: Vec<String>,
    pub line_changes: u32,
    pub retry_count: u32,
    #[serde(default = "super::settings::default_retries")]
    pub retry_budget: u32,
    pub last_verification_result: Option<VerificationStatus>,
    pub last_verification_signature: Option<String>,
    pub verification_attempt_counter: u32,
}

impl DefinitionOfDone {
    pub fn attempt_id(&self) -> String {
        format!("verification-attempt-{}", self.verification_attempt_counter)
    }

    pub fn has_mutations(&self) -> bool {
        !self.mutating_actions.is_empty() || !self.touched_files.is_empty()
    }

    /// Whether the last checks that ran failed, whatever has changed since.
    pub fn is_failing(&self) -> bool {
        self.last_verification_result == Some(VerificationStatus::Failed)
            || self.evidence.iter().any(Evidence::blocks)
    }

    /// Stands for the work so far, in a host that has no fingerprint.
    pub fn activity_signature(&self) -> String {
        format!(
            "lines={};touched={};actions={};commands={}",
            self.line_changes,
            self.touched_files.join("|"),
            self.mutating_actions.len(),
            self.successful_commands.join("|")
        )
    }
}

/// What made one pinned check mean what it did: digests of its scripts and recipes, by name.
#[derive(Clone, Serialize, Deserialize)]
pub struct Pin {
    pub command: String,
    pub dir: String,
    pub definitions: BTreeMap<String, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Baseline,
    Verify,
    /// What failed the last time, before anything else is waited for.
    FailedFirst,
    /// Tests that passed at the start and have just failed, in case they are flaky.
    Rerun,
    // The rest run on a scratch copy.
    OriginalSettings,
    OriginalTests,
    Start,
    /// The work as it is, which tells a fault of the copy from a fault of the work.
    Control,
}

/// Checks that are running now.
#[derive(Clone, Serialize, Deserialize)]
pub struct Run {
    pub effect: Option<EffectId>,
    pub purpose: Purpose,
    pub checks: Vec<Check>,
    /// Earlier results that stand, because nothing has changed since.
    pub kept: Vec<Evidence>,
    /// The fingerprint when they began.
    pub tree: Option<String>,
    pub response: String,
    /// A tool changed something, or a check was added, while they ran.
    pub disturbed: bool,
    /// They are running a second time, because the work changed during the first.
    #[serde(rename = "is_rerun")]
    pub was_restarted: bool,
    /// The checks that run next, if those that failed the last time now pass.
    #[serde(default)]
    pub rest: Vec<Check>,
    /// The checks that run in the background, once the others have passed.
    #[serde(default)]
    pub later: Vec<Check>,
    /// No one waits for it. It runs on copies of `tree`, whatever becomes of the work tree.
    #[serde(default)]
    pub background: bool,
}

impl Run {
    pub fn new(purpose: Purpose, checks: Vec<Check>, tree: Option<String>, response: &str) -> Self {
        Self {
            effect: None,
            purpose,
            checks,
            kept: Vec::new(),
            tree,
            response: response.to_owned(),
            disturbed: false,
            was_restarted: false,
            rest: Vec::new(),
            later: Vec::new(),
            background: false,
        }
    }
}

/// What the gate keeps beside the definition, for the same task.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RunState {
    pub root: Option<String>,
    pub artifacts: Vec<String>,
    /// Whether the checks came from the project's files, so that new files can add more.
    pub derives_checks: bool,
    pub pins: Vec<Pin>,
    pub baseline: Vec<Evidence>,
    /// The fingerprint that the baseline was taken on, if that is known.
    pub baseline_tree: Option<String>,
    /// The fingerprint when the work began.
    pub start_tree: Option<String>,
    /// The fingerprint when the checks were pinned, if that was not at the start.
    pub repinned_tree: Option<String>,
    /// The fingerprint that the last accepted verdict saw.
    pub checked_tree: Option<String>,
    /// The fingerprints before and after each run of checks that wrote something, in turn.
    pub check_spans: Vec<String>,
    pub shell_mutations: u32,
    /// A tool that is made for editing was used, and not only the shell.
    pub has_edited: bool,
    /// The host has reported a tool that worked, even one that only reads.
    pub has_seen_tools: bool,
    /// A tool changed something without naming a path.
    pub changed_unnamed_files: bool,
    /// From the latest run that had any, until the work is accepted.
    pub last_failures: Vec<Evidence>,
    pub run: Option<Run>,
    pub tool_was_missing: bool,
    pub was_unchanged: bool,
    pub second_look_taken: bool,
    pub audit: Option<Audit>,
    /// Those of the latest audit. While there are violations, the work is not accepted.
    pub violations: Vec<Note>,
    pub notes: Vec<Note>,
    /// The fingerprint that the latest audit saw.
    pub audited_tree: Option<String>,
    /// The agent has been sent back for a violation since a person last stepped in.
    pub was_warned: bool,
    /// Violations of an earlier conversation that no person has heard of, and the tree it left.
    pub untold: Vec<Note>,
    pub untold_tree: Option<String>,
    /// Results on `start_tree` that were looked for after a failure.
    pub at_start: Vec<Evidence>,
    /// The tests that failed and then passed, during this task.
    pub flaky: Vec<Note>,
    /// The fingerprint when the agent last left the work to a person.
    pub left_tree: Option<String>,
    /// That person has now written or resumed.
    pub is_handed_back: bool,
}

impl RunState {
    /// The fingerprint whose tests and settings the work is held to.
    pub fn pinned_tree(&self) -> Option<&str> {
        self.repinned_tree.as_deref().or(self.start_tree.as_deref())
    }

    /// The baseline, if it was taken on the pinned tree itself.
    pub(super) fn exact_baseline(&self) -> &[Evidence] {
        let is_exact =
            self.baseline_tree.is_some() && self.baseline_tree.as_deref() == self.pinned_tree();
        if is_exact { &self.baseline } else { &[] }
    }

    /// How the check went on the tree that the work began with, if that is known.
    pub(super) fn start_of(&self, check: &Evidence) -> Option<&Reading> {
        let is_exact = self.start_tree.is_some() && self.baseline_tree == self.start_tree;
        let baseline = self.baseline.iter().filter(|it| is_exact && it.reading.ran_to_end());
        let mut results = baseline.chain(&self.at_start);
        results.find(|result| result.is_of_same_check(check)).map(|result| &result.reading)
    }

    pub(super) fn start_of_pinned(&self, check: &Evidence) -> Option<&Reading> {
        self.start_of(check).filter(|start| self.repinned_tree.is_none() && start.doubt.is_none())
    }

    pub(super) fn note_check_span(&mut self, before: Option<String>, after: Option<String>) {
        if let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after) {
            crate::push_bounded(&mut self.check_spans, before, 2 * REMEMBERED_SPANS);
            crate::push_bounded(&mut self.check_spans, after, 2 * REMEMBERED_SPANS);
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "GateState")]
pub struct Gate {
    pub definition: DefinitionOfDone,
    pub timeline: Vec<TimelineEntry>,
    /// The verdicts of the present turn.
    pub completion_trace: Vec<TraceEntry>,
    pub cumulative_usage: Usage,
    /// Notes on finished work by section, newest last.
    pub memory: BTreeMap<String, Vec<String>>,
    #[ts(skip)]
    #[serde(rename = "books")]
    pub run_state: RunState,
}

impl Gate {
    pub fn running_effect(&self) -> Option<EffectId> {
        self.run_state.run.as_ref().and_then(|run| run.effect)
    }

    pub fn is_in_background(&self) -> bool {
        self.run_state.run.as_ref().is_some_and(|run| run.background)
    }

    pub fn is_taking_baseline(&self) -> bool {
        self.run_state.run.as_ref().is_some_and(|run| run.purpose == Purpose::Baseline)
    }

    /// Whether the last verdict found the work just as it was when it failed before.
    pub fn failed_unchanged(&self) -> bool {
        self.run_state.was_unchanged && self.definition.is_failing()
    }

    /// A person has stepped in, so the agent gets its retries back.
    pub fn refund_retries(&mut self) {
        self.definition.retry_count = 0;
        self.run_state.tool_was_missing = false;
        self.run_state.second_look_taken = false;
        self.run_state.was_warned = false;
        self.run_state.is_handed_back = self.run_state.left_tree.is_some();
    }
}
