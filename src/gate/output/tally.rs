//! Adds up the summaries in one stream.

use super::summary::{Count, Summary};
use crate::text::cut_bytes;

const MAX_TEXT_BYTES: usize = 1_000;
/// Launchers add about this many lines after a runner's closing summary.
const MAX_LINES_AFTER_CLOSING: u32 = 8;

#[derive(Clone, Default)]
pub struct Totals {
    /// Tests that passed or failed, if the summaries were about tests at all.
    pub ran: Option<u32>,
    pub failed: u32,
    /// Errors that the runner did not count as failed tests.
    pub errors: u32,
    /// Whether the output ends with a summary that counts a failure or an error.
    pub ends_in_failure: bool,
    /// The summary that says most about the run, as the runner worded it.
    pub text: String,
    /// Decides which summary's text is kept: a failure's, then a pass's, then an empty run's.
    text_priority: u8,
}

impl Totals {
    pub fn of(summary: Summary, text: &str) -> Totals {
        let number = |count| summary.get(count).unwrap_or(0);
        let (mut failed, mut errors) = (number(Count::Failed), number(Count::Errors));
        // Runners that give a total count a test that threw among their errors.
        if summary.get(Count::Total).is_some() {
            failed = failed.saturating_add(std::mem::take(&mut errors));
        }
        // `2 of 3 passed` leaves the failure unsaid.
        if let (Some(total), Some(passed), None) =
            (summary.get(Count::Total), summary.get(Count::Passed), summary.get(Count::Failed))
        {
            failed =
                failed.max(total.saturating_sub(passed).saturating_sub(number(Count::Skipped)));
        }
        let ran = match (summary.get(Count::Passed), summary.get(Count::Total)) {
            (Some(passed), _) => Some(passed.saturating_add(failed)),
            // A lone `Total: 5` could be anything.
            (None, Some(_)) if summary.len() == 1 && !summary.explicit => None,
            (None, Some(total)) => Some(total.saturating_sub(number(Count::Skipped))),
            (None, None) => (failed > 0 || number(Count::Skipped) > 0).then_some(failed),
        };
        let ends_in_failure = failed > 0 || errors > 0;
        let text_priority = match (ends_in_failure, ran) {
            (true, _) => 3,
            (false, Some(1..)) => 2,
            (false, Some(0)) => 1,
            (false, None) => 0,
        };
        Totals { ran, failed, errors, ends_in_failure, text: text.to_owned(), text_priority }
    }

    pub fn is_empty(&self) -> bool {
        self.ran.is_none() && self.failed == 0 && self.errors == 0
    }

    /// Adds totals from another stream or runner. Unlike a later summary in the same stream, they
    /// cannot clear `ends_in_failure`.
    pub fn merge(&mut self, other: Totals) {
        let ends_in_failure = self.ends_in_failure || other.ends_in_failure;
        self.add(other);
        self.ends_in_failure = ends_in_failure;
    }

    fn add(&mut self, later: Totals) {
        if later.is_empty() {
            return;
        }
        if let Some(ran) = later.ran {
            self.ran = Some(self.ran.unwrap_or(0).saturating_add(ran));
        }
        self.failed = self.failed.saturating_add(later.failed);
        self.errors = self.errors.saturating_add(later.errors);
        self.ends_in_failure = later.ends_in_failure;
        if later.text_priority >= self.text_priority {
            (self.text, self.text_priority) = (later.text, later.text_priority);
        }
    }
}

/// A summary that the next line may continue, as `1 failing` continues `2 passing`.
struct PendingSummary {
    summary: Summary,
    text: String,
}

#[derive(Default)]
pub struct Tally {
    open: Option<PendingSummary>,
    /// Summaries that mention tests or a duration.
    pub explicit: Totals,
    /// Summaries such as `2 passed, 1 failed`, which are used only when none is explicit.
    pub bare: Totals,
    /// A single bare count such as `3 failed`, which matters only at the very end.
    pub single_count: Totals,
    lines_since_summary: u32,
    /// XCTest repeats its counts for each enclosing suite, so only the last are kept.
    outermost: Totals,
}

impl Tally {
    pub fn read(&mut self, summary: Summary, line: &str) {
        self.lines_since_summary = 0;
        if line.starts_with("Executed ") && line.contains(", with ") {
            self.outermost = Totals::of(summary, line);
            return;
        }
        if let Some(open) = &mut self.open
            && let Some(joined) = open.summary.joined(summary)
        {
            open.summary = joined;
            open.text = cut_bytes(&format!("{}, {line}", open.text), MAX_TEXT_BYTES);
            return;
        }
        self.close();
        self.open = Some(PendingSummary { summary, text: line.to_owned() });
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Notes a line that is not a summary, so that the next summary is taken for another suite's.
    pub fn read_other(&mut self) {
        self.close();
        self.lines_since_summary = self.lines_since_summary.saturating_add(1);
        if self.lines_since_summary == MAX_LINES_AFTER_CLOSING + 1 {
            self.read_progress();
        }
    }

    /// Notes that the run went on, so no summary so far was its closing one.
    pub fn read_progress(&mut self) {
        self.close();
        self.explicit.ends_in_failure = false;
        self.bare.ends_in_failure = false;
        self.single_count = Totals::default();
    }

    fn close(&mut self) {
        let Some(PendingSummary { summary, text }) = self.open.take() else { return };
        let totals = Totals::of(summary, &text);
        match (summary.explicit, summary.len()) {
            (true, _) => self.explicit.add(totals),
            (false, 1) => self.single_count = totals,
            (false, _) => self.bare.add(totals),
        }
    }

    pub fn finish(&mut self) {
        self.close();
        self.explicit.add(std::mem::take(&mut self.outermost));
    }
}
