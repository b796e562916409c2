//! Everything noted about one stream, line by line. Each stream is read on its own, so the way
//! that the two interleave changes nothing.

use super::diagnostics::{self, Diagnostic};
use super::excerpt::{Rank, RetainedLines};
use super::lines::without_task_prefix;
use super::names::{Names, has_failure_marker};
use super::phrases;
use super::results::Results;
use super::summary::{self, Count, Strictness, Summary};
use super::tally::{Tally, Totals};

/// How near the end of a stream an unfamiliar summary has to be.
const CLOSING_LINES: usize = 3;

#[derive(Default)]
pub struct Scan {
    pub tally: Tally,
    pub results: Results,
    pub names: Names,
    pub retained: RetainedLines,
    pub first_line: Option<String>,
    /// Something other than make or a package manager printed a line.
    pub has_command_output: bool,
    /// The first line of each kind.
    diagnostics: Vec<(Diagnostic, String)>,
}

impl Scan {
    pub fn read(&mut self, whole_line: &str) {
        let whole_line = whole_line.trim_ascii_end();
        let indented = without_task_prefix(whole_line);
        let line = indented.trim_ascii_start();
        if line.is_empty() {
            return;
        }
        // Package managers first echo the script, as `> jest`, which says nothing about the run.
        if self.first_line.is_none() && !line.starts_with("> ") {
            self.first_line = Some(line.to_owned());
        }
        self.has_command_output =
            self.has_command_output || !phrases::LAUNCHER_OUTPUT.is_match(line);
        let rank = if self.results.read(indented) || is_passing_test(line) {
            self.tally.read_progress();
            None
        } else if self.read_summary(indented, line) {
            phrases::FAILED_SUMMARY.is_match(line).then_some(Rank::Failure)
        } else {
            self.read_problem(indented, line)
        };
        self.retained.read(whole_line, rank);
    }

    fn read_summary(&mut self, indented: &str, line: &str) -> bool {
        // nextest indents the output of the Cargo harness that it runs, and then counts it again.
        if indented.len() > line.len() && line.starts_with("test result:") {
            return true;
        }
        let Some(summary) = summary_of(line) else {
            if !(self.tally.is_open() && phrases::WITHIN_SUMMARY.is_match(line)) {
                self.tally.read_other();
            }
            return false;
        };
        // pytest's expected failures did run, but are not counted as run. That way, marking a test
        // `xfail` shows as a drop in the number of tests.
        self.results.ran_uncounted |= summary.explicit && line.contains(" xfailed");
        self.tally.read(summary, line);
        true
    }

    fn read_problem(&mut self, indented: &str, line: &str) -> Option<Rank> {
        if !diagnostics::has_failure_keyword(line) && !has_failure_marker(line) {
            return None;
        }
        let diagnostic = diagnostics::read(line);
        if let Some(diagnostic) =
            diagnostic.filter(|&diagnostic| self.diagnostic(diagnostic).is_none())
        {
            self.diagnostics.push((diagnostic, line.to_owned()));
        }
        match diagnostic {
            Some(Diagnostic::Error) | None
                if self.names.read(line, indented.len() - line.len()) =>
            {
                Some(Rank::Failure)
            }
            Some(Diagnostic::Error | Diagnostic::BuildFailed) => Some(Rank::Error),
            Some(Diagnostic::MakeIdle | Diagnostic::SuitesFailed) => None,
            Some(_) => Some(Rank::Failure),
            None => None,
        }
    }

    pub fn diagnostic(&self, wanted: Diagnostic) -> Option<&str> {
        self.diagnostics
            .iter()
            .find(|(diagnostic, _)| *diagnostic == wanted)
            .map(|(_, line)| line.as_str())
    }

    pub fn closing_lines(&self) -> impl Iterator<Item = &str> {
        self.retained.tail.iter().rev().take(CLOSING_LINES).map(|line| line.text.trim())
    }

    /// The counts of an unknown runner, from a closing line such as `Verdict: 5 passed, 2 failed`.
    pub fn loose_totals(&self) -> Totals {
        let totals = |line| {
            let summary =
                summary::read(line, Strictness::Loose).filter(|_| !is_passing_test(line))?;
            let has_result = summary.get(Count::Passed).or(summary.get(Count::Failed)).is_some();
            (has_result && summary.len() > 1).then(|| Totals::of(summary, line))
        };
        self.closing_lines().find_map(totals).unwrap_or_default()
    }
}

fn summary_of(line: &str) -> Option<Summary> {
    // Perl's harness counts its tests, then says only that the run failed.
    if line == "Result: FAIL" {
        let mut summary = Summary::default();
        summary.add(Count::Errors, 1);
        return Some(summary);
    }
    // ExUnit puts excluded tests in brackets when its total leaves them out.
    let counted = if line.ends_with(" excluded)") { line.split(" (").next()? } else { line };
    summary::read(counted, Strictness::Strict).filter(|_| !phrases::NOT_SUMMARY.is_match(line))
}

/// The rest of such a line is a test's name, however much it sounds like a summary or an error.
fn is_passing_test(line: &str) -> bool {
    let is_ticked = line.starts_with(['✓', '✔', '√']) && !line.contains(" Test run with ");
    is_ticked || line.starts_with("(pass) ") || line.ends_with(" ... ok")
}
