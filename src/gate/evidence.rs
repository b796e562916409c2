//! What one check's result means for the verdict.

use super::check::{Check, CheckOrigin};
use super::output::{CheckKind, CheckOutcome, Reading};
use super::state::VerificationStatus;
use crate::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub(super) const EXCERPT_BYTES: usize = 2_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    pub command: String,
    pub dir: String,
    pub kind: CheckKind,
    pub origin: CheckOrigin,
    pub status: VerificationStatus,
    pub passed: bool,
    pub skipped: bool,
    /// It failed at the start too, with every test or finding that it fails with now.
    pub preexisting: bool,
    pub reading: Reading,
}

impl Evidence {
    /// A check without a reading was never reported, and counts as killed.
    pub fn new(check: &Check, reading: Option<Reading>, baseline: &[Evidence]) -> Self {
        let mut reading = reading.unwrap_or_else(|| {
            Reading::plain(CheckOutcome::Killed, "no result was reported for this check")
        });
        // A host may have made the reading itself.
        reading.take_report(EXCERPT_BYTES);
        // What looks like a test's name in a linter's output is its prose.
        if reading.findings.is_some()
            && matches!(check.kind, CheckKind::Lint | CheckKind::Typecheck)
        {
            (reading.failing_tests, reading.all_failures_named) = (Vec::new(), false);
        }
        reading.detail = text::label(&reading.detail);
        reading.excerpt = text::cut_bytes(&reading.excerpt, EXCERPT_BYTES);
        let status = match reading.outcome {
            CheckOutcome::Passed => VerificationStatus::Passed,
            CheckOutcome::NoTests if check.origin == CheckOrigin::Project => {
                VerificationStatus::Skipped
            }
            CheckOutcome::ToolMissing if check.optional => VerificationStatus::Skipped,
            CheckOutcome::ToolMissing => VerificationStatus::Missing,
            _ => VerificationStatus::Failed,
        };
        let before = check.result_in(baseline);
        Self {
            command: check.command.clone(),
            dir: check.dir.clone(),
            kind: check.kind,
            origin: check.origin,
            status,
            passed: status == VerificationStatus::Passed,
            skipped: status == VerificationStatus::Skipped,
            preexisting: before.is_some_and(|before| fails_as_before(&reading, &before.reading)),
            reading,
        }
    }

    pub fn blocks(&self) -> bool {
        !self.passed && !self.skipped
    }

    pub(crate) fn is_of_same_check(&self, other: &Self) -> bool {
        self.command == other.command && self.dir == other.dir
    }

    /// Running it again might be enough, with nothing changed.
    pub fn may_pass_unchanged(&self) -> bool {
        self.blocks() && !self.reading.ran_to_end()
    }

    /// The command on one line, with its folder.
    pub fn name(&self) -> String {
        match self.dir.as_str() {
            "" => text::label(&self.command),
            dir => format!("{} (in {})", text::label(&self.command), text::label(dir)),
        }
    }

    /// `FAIL npm test (timed out)`: nothing in it comes from the check's output.
    pub fn headline(&self) -> String {
        let mark = match self.status {
            VerificationStatus::Passed => "PASS",
            VerificationStatus::Skipped => "SKIP",
            _ => "FAIL",
        };
        let note = match self.reading.outcome {
            CheckOutcome::TimedOut => " (timed out)",
            CheckOutcome::Killed => " (killed, or never reported)",
            CheckOutcome::ToolMissing => " (its tool is missing)",
            CheckOutcome::NoTests => " (ran no tests)",
            CheckOutcome::Failed if self.preexisting => " (pre-existing failure)",
            CheckOutcome::Failed | CheckOutcome::Passed => "",
        };
        format!("{mark} {}{note}", self.name())
    }
}

fn fails_as_before(now: &Reading, before: &Reading) -> bool {
    now.outcome == CheckOutcome::Failed
        && now.all_failures_named
        && !now.failing_tests.is_empty()
        && now.failing_tests.iter().all(|name| before.failing_tests.contains(name))
}

impl Reading {
    /// A reading that did not come from a process.
    pub(super) fn plain(outcome: CheckOutcome, text: &str) -> Self {
        Self {
            outcome,
            exit_code: None,
            detail: text.lines().next().unwrap_or_default().to_owned(),
            excerpt: text.to_owned(),
            tests_run: None,
            failing_tests: Vec::new(),
            all_failures_named: false,
            report: None,
            doubt: None,
            lacks_output: None,
            findings: None,
            duration_ms: None,
        }
    }
}
