//! Results for each test, which the host takes from a runner's report.

use super::{CheckOutcome, Reading};
use crate::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const KEPT_FAILURES: usize = 200;
/// Errors past these are kept as a line or two.
const SHOWN_FAILURES: usize = 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct TestId {
    /// From the project's root, where the runner names it.
    pub file: Option<String>,
    /// With the groups that hold it, joined by ` > `.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Failure {
    pub file: Option<String>,
    /// Empty when the file itself did not load.
    pub name: String,
    /// Untrusted.
    pub error: String,
}

/// The host keeps the whole list of tests, and this names it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct TestReport {
    /// What `missingTests` knows the list by.
    pub id: Option<String>,
    /// How many tests passed or failed.
    pub ran: Option<u32>,
    pub failures: Vec<Failure>,
    /// Why a report could not be read.
    pub problem: Option<String>,
    /// The host can run some of these tests alone, given a check's `only`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub can_select: Option<bool>,
    /// Those of the check's `only` that ran and passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub passed: Option<Vec<TestId>>,
}

/// All that a failed check complained of: its failing tests, or else a linter's or a compiler's
/// findings without their line numbers. The host keeps the list, as it does for a report.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Findings {
    /// What `missingTests` knows the list by.
    pub id: String,
    /// By the tool's own summary, which also counts those that it did not print.
    pub count: u32,
    /// They point into files. Otherwise they are just the lines of the output.
    pub are_located: bool,
    /// The tool said that it stopped before the end.
    pub is_cut_short: bool,
}

impl Failure {
    pub(in crate::gate) fn id(&self) -> TestId {
        TestId { file: self.file.clone(), name: self.name.clone() }
    }

    /// A failure that was read from text has no file, so then the name decides.
    pub(in crate::gate) fn may_be(&self, test: &TestId) -> bool {
        self.name == test.name && (self.file.is_none() || self.file == test.file)
    }
}

impl TestId {
    /// On one line, for a sentence.
    pub(in crate::gate) fn described(&self) -> String {
        match &self.file {
            Some(file) if self.name.is_empty() => text::label(file),
            Some(file) => format!("\"{}\" in {}", text::label(&self.name), text::label(file)),
            None => format!("\"{}\"", text::label(&self.name)),
        }
    }
}

impl Reading {
    /// From the report if there is one, and otherwise from the text.
    pub(in crate::gate) fn failures(&self) -> Vec<Failure> {
        match &self.report {
            _ if self.outcome != CheckOutcome::Failed => Vec::new(),
            Some(report) if !report.failures.is_empty() => report.failures.clone(),
            _ => {
                let error = &self.excerpt;
                let failure = |name: &String| Failure {
                    file: None,
                    name: name.clone(),
                    error: error.clone(),
                };
                self.failing_tests.iter().map(failure).collect()
            }
        }
    }

    /// It failed, and no test is named for it: a build error, a lint finding or a low coverage.
    pub(in crate::gate) fn failed_unnamed(&self) -> bool {
        self.outcome == CheckOutcome::Failed && self.failures().is_empty()
    }

    pub(in crate::gate) fn count(&self) -> Option<u32> {
        self.report.as_ref().and_then(|report| report.ran).or(self.tests_run)
    }

    pub(in crate::gate) fn report_id(&self) -> Option<&str> {
        self.report.as_ref()?.id.as_deref()
    }

    /// Otherwise the run says nothing of which tests pass.
    pub(in crate::gate) fn ran_to_end(&self) -> bool {
        use CheckOutcome::{Killed, TimedOut, ToolMissing};
        !matches!(self.outcome, TimedOut | Killed | ToolMissing)
    }

    /// Whether the report has the test as failed, whatever the check's outcome.
    pub(in crate::gate) fn reports(&self, failure: &Failure) -> bool {
        let id = failure.id();
        self.report.iter().flat_map(|report| &report.failures).any(|other| other.id() == id)
    }

    /// Whether the test failed in this run with the same error, numbers such as lines aside.
    pub(in crate::gate) fn fails_alike(&self, failure: &Failure) -> bool {
        let wording = |test: &Failure| test.error.replace(|c: char| c.is_ascii_digit(), "");
        let (id, error) = (failure.id(), wording(failure));
        self.failures().iter().any(|other| other.id() == id && wording(other) == error)
    }

    /// Whether its failing tests are all listed.
    pub(in crate::gate) fn lists_every_failure(&self) -> bool {
        match self.report.as_ref().filter(|report| !report.failures.is_empty()) {
            Some(report) => report.id.is_some() && report.failures.len() < KEPT_FAILURES,
            None => self.all_failures_named,
        }
    }

    /// Bounds the report, and makes the excerpt its failing tests with their errors.
    pub(in crate::gate) fn take_report(&mut self, excerpt_bytes: usize) {
        let Some(report) = &mut self.report else { return };
        report.problem = report.problem.as_deref().map(text::label);
        let count = report.failures.len();
        let shown = count.min(SHOWN_FAILURES);
        if self.outcome == CheckOutcome::Failed && shown > 0 {
            let entry = |Failure { file, name, error }: &Failure| {
                let steps = file.iter().chain([name]).filter(|step| !step.is_empty());
                let title = text::label(&steps.cloned().collect::<Vec<_>>().join(" > "));
                let error = error.replace(|c| text::is_hidden(c) && c != '\n', " ");
                let entry = format!("FAIL {title}\n{error}");
                text::cut_bytes(entry.trim_end(), (excerpt_bytes - 40) / shown)
            };
            let mut entries: Vec<_> = report.failures.iter().take(shown).map(entry).collect();
            entries.extend((count > shown).then(|| format!("and {} more", count - shown)));
            self.excerpt = entries.join("\n");
        }
        report.failures.truncate(KEPT_FAILURES);
        for (index, failure) in report.failures.iter_mut().enumerate() {
            let bytes = if index < SHOWN_FAILURES { 1_000 } else { 200 };
            failure.error = text::cut_bytes(&failure.error, bytes);
        }
    }
}
