//! The receipt for a task: how it ended, what was checked and what it cost.
//!
//! It is read from stored state alone. It names the fingerprints between which the work lies, and
//! the host, which keeps their snapshots, adds the files and the patch.

use crate::gate::audit::Note;
use crate::gate::{Evidence, Gate, GateStatus};
use crate::machine::Reason;
use crate::text;
use crate::workstream::WorkstreamStatus;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const LISTED: usize = 50;

#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Receipt {
    /// Which of its workstream's tasks it is, from 1.
    pub task: u32,
    pub title: String,
    pub status: WorkstreamStatus,
    pub reasons: Vec<Reason>,
    pub start_tree: Option<String>,
    /// Null while the work goes on, when it is the files as they are.
    pub end_tree: Option<String>,
    /// Fingerprints, of which each two enclose a run of the checks.
    pub check_spans: Vec<String>,
    /// Such as `PASS npm test`.
    pub checks: Vec<String>,
    pub failing: Vec<String>,
    /// Tests that failed at the start or since, and no longer do.
    pub fixed: Vec<String>,
    /// What did not pass, or was changed, and was let through. Each is a sentence.
    pub excused: Vec<String>,
    pub violations: Vec<Note>,
    pub notes: Vec<Note>,
    /// The end of what the agent printed, if its last turn crashed.
    pub crash_output: Option<String>,
    pub turns: Option<u32>,
    pub duration_ms: Option<u64>,
    pub tokens: Option<u64>,
    pub cost: Option<f64>,
}

impl Receipt {
    /// `failed_earlier` are tests that failed at some stop of the task.
    pub fn of_gate(gate: &Gate, reasons: &[Reason], failed_earlier: &[String]) -> Self {
        let (definition, run_state) = (&gate.definition, &gate.run_state);
        let evidence = &definition.evidence;
        let is_done = definition.status == GateStatus::Done;
        let is_excused = |result: &&Evidence| result.skipped || is_done && result.blocks();
        let counted = evidence.iter().filter(|result| !is_excused(result));
        Self {
            task: 1,
            title: text::label(
                definition.task_statement.trim_start().lines().next().unwrap_or_default(),
            ),
            status: match definition.status {
                GateStatus::Done => WorkstreamStatus::Done,
                GateStatus::Unverified => WorkstreamStatus::NeedsHuman,
                _ => WorkstreamStatus::Failed,
            },
            reasons: reasons.to_vec(),
            start_tree: run_state.start_tree.clone(),
            end_tree: run_state.checked_tree.clone().filter(|_| is_done),
            check_spans: run_state.check_spans.clone(),
            checks: evidence.iter().map(Evidence::headline).collect(),
            failing: shortened(failing_tests(counted)),
            fixed: shortened(fixed_tests(gate, failed_earlier)),
            excused: evidence.iter().filter(is_excused).map(excuse).collect(),
            violations: run_state.violations.clone(),
            notes: run_state.notes.clone(),
            crash_output: None,
            turns: None,
            duration_ms: None,
            tokens: None,
            cost: None,
        }
    }
}

pub fn failing_tests<'a>(results: impl IntoIterator<Item = &'a Evidence>) -> Vec<String> {
    let failed = results.into_iter().filter(|result| result.blocks());
    let mut names = failed.flat_map(|result| result.reading.failing_tests.clone()).collect();
    text::sort_unique(&mut names);
    names
}

fn fixed_tests(gate: &Gate, failed_earlier: &[String]) -> Vec<String> {
    let (evidence, run_state) = (&gate.definition.evidence, &gate.run_state);
    let has_run = |old: &&Evidence| evidence.iter().any(|now| now.is_of_same_check(old));
    // A run that broke off, or a test that was bent, shows nothing to be fixed.
    let is_known = |result: &Evidence| !result.blocks() || result.reading.all_failures_named;
    if evidence.is_empty() || !evidence.iter().all(is_known) || !run_state.violations.is_empty() {
        return Vec::new();
    }
    let failing = failing_tests(evidence);
    let mut names =
        failing_tests(run_state.baseline.iter().chain(&run_state.at_start).filter(has_run));
    names.extend_from_slice(failed_earlier);
    text::sort_unique(&mut names);
    let is_noted = |name: &str| {
        run_state
            .notes
            .iter()
            .filter_map(|note| note.test.as_deref())
            .any(|test| name.contains(test))
    };
    names.retain(|name| !failing.contains(name) && !is_noted(name));
    names
}

fn excuse(result: &Evidence) -> String {
    match result.reading.failing_tests.as_slice() {
        _ if result.skipped => format!("{} was skipped: {}", result.name(), result.reading.detail),
        [] => format!("{} failed before the work too.", result.name()),
        tests => {
            format!("{} failed before the work too: {}.", result.name(), text::some_of(tests, 10))
        }
    }
}

fn shortened(mut names: Vec<String>) -> Vec<String> {
    if names.len() > LISTED {
        let more = names.split_off(LISTED).len();
        names.push(format!("and {more} more"));
    }
    names
}
