//! Decides a check's outcome from what both streams showed and how the process ended.

use super::diagnostics::{self, Diagnostic};
use super::excerpt::{Focus, Rank, excerpt};
use super::lines::Lines;
use super::names::MAX_NAMES;
use super::scan::Scan;
use super::tally::Totals;
use super::{CheckKind, CheckOutcome, Exit, Reading, Stream};
use crate::gate::project::shell;
use crate::text::{cut_chars, one_line};

const MAX_DETAIL_CHARS: usize = 240;

/// Reads the output of one run of a check.
pub struct Reader {
    kind: CheckKind,
    /// With `--if-present`, a package manager says nothing about a script that is absent.
    silence_means_absent: bool,
    streams: [(Lines, Scan); 2],
}

impl Reader {
    pub fn new(command: &str, kind: CheckKind) -> Reader {
        let words = shell::flattened_commands(command).concat();
        let has = |flag| words.iter().any(|word| word == flag);
        let silence_means_absent = has("--if-present") && !has("--silent") && !has("-s");
        Reader { kind, silence_means_absent, streams: Default::default() }
    }

    /// Chunks may end anywhere, even inside a character or an escape sequence.
    pub fn push(&mut self, stream: Stream, bytes: &[u8]) {
        let (lines, scan) = &mut self.streams[stream as usize];
        lines.push(bytes, &mut |line| scan.read(line));
    }

    pub fn finish(mut self, exit: &Exit) -> Reading {
        for (lines, scan) in &mut self.streams {
            lines.end_line(&mut |line| scan.read(line));
            scan.tally.finish();
        }
        let [(_, stdout), (_, stderr)] = &self.streams;
        let findings = Findings::of([stdout, stderr]);
        let outcome = self.outcome(&findings, exit);
        let focus = if outcome == CheckOutcome::Passed { Focus::Ending } else { Focus::Failures };
        Reading {
            outcome,
            exit_code: exit.exit_code,
            detail: findings.detail(outcome),
            excerpt: excerpt([&stdout.retained, &stderr.retained], focus),
            tests_run: findings.totals.ran,
            all_failures_named: outcome == CheckOutcome::Failed && findings.names_every_failure(),
            failing_tests: match outcome {
                CheckOutcome::Passed | CheckOutcome::NoTests => Vec::new(),
                _ => findings.names,
            },
            report: None,
            doubt: None,
            lacks_output: None,
            findings: None,
            duration_ms: None,
        }
    }

    fn outcome(&self, findings: &Findings, exit: &Exit) -> CheckOutcome {
        let exited_nonzero = match exit.exit_code {
            _ if exit.timed_out == Some(true) => return CheckOutcome::TimedOut,
            Some(124) => return CheckOutcome::TimedOut,
            _ if exit.signal.is_some() => return CheckOutcome::Killed,
            None | Some(129..=159) => return CheckOutcome::Killed,
            Some(126 | 127) => return CheckOutcome::ToolMissing,
            Some(code) => code != 0,
        };
        if exited_nonzero && findings.lacks_tool() {
            CheckOutcome::ToolMissing
        } else if findings.closes_with_failure() || (exited_nonzero && findings.has_errors()) {
            CheckOutcome::Failed
        } else if self.ran_no_tests(findings) {
            CheckOutcome::NoTests
        } else if exited_nonzero {
            CheckOutcome::Failed
        } else {
            CheckOutcome::Passed
        }
    }

    fn ran_no_tests(&self, findings: &Findings) -> bool {
        let certainly = findings.diagnostic(Diagnostic::NoTests).is_some()
            || findings.any(|scan| scan.results.found_empty)
            || (findings.totals.ran == Some(0) && findings.from_known_runner);
        let probably = findings.totals.ran == Some(0)
            || findings.diagnostic(Diagnostic::ScriptMissing).is_some()
            || findings.make_was_idle()
            || (self.silence_means_absent && !findings.any(|scan| scan.retained.line_count > 0));
        !findings.ran_tests()
            && match self.kind {
                CheckKind::Test => certainly || probably,
                CheckKind::Smoke | CheckKind::Runtime | CheckKind::Manual => certainly,
                CheckKind::Typecheck | CheckKind::Lint | CheckKind::Build => false,
            }
    }
}

/// What the two streams showed, taken together.
struct Findings<'a> {
    scans: [&'a Scan; 2],
    totals: Totals,
    /// Whether the totals are surely a test runner's.
    from_known_runner: bool,
    names: Vec<String>,
}

impl<'a> Findings<'a> {
    fn of(scans: [&'a Scan; 2]) -> Findings<'a> {
        let sum = |source: fn(&Scan) -> Totals| {
            let [mut totals, stderr] = scans.map(source);
            totals.merge(stderr);
            totals
        };
        // Only the most reliable source counts, since the others may repeat it or be stray lines.
        let first_of = |sources: &[fn(&Scan) -> Totals]| {
            sources
                .iter()
                .map(|&source| sum(source))
                .find(|totals| !totals.is_empty())
                .unwrap_or_default()
        };
        let mut totals =
            first_of(&[|scan| scan.tally.explicit.clone(), |scan| scan.results.tap_totals()]);
        totals.merge(sum(|scan| scan.results.go_totals()));
        let from_known_runner =
            !totals.is_empty() || scans.iter().any(|scan| scan.results.ran_uncounted);
        if !from_known_runner {
            totals = first_of(&[
                |scan| scan.tally.bare.clone(),
                |scan| scan.tally.single_count.clone(),
                Scan::loose_totals,
            ]);
        }
        Findings { scans, totals, from_known_runner, names: best_names(scans) }
    }

    fn any(&self, test: fn(&Scan) -> bool) -> bool {
        self.scans.into_iter().any(test)
    }

    fn diagnostic(&self, diagnostic: Diagnostic) -> Option<&'a str> {
        self.scans.iter().find_map(|scan| scan.diagnostic(diagnostic))
    }

    fn ran_tests(&self) -> bool {
        self.totals.ran.is_some_and(|ran| ran > 0) || self.any(|scan| scan.results.ran_uncounted)
    }

    /// Whether make found nothing to do. A nested make often says so on the way to the tests, so
    /// it counts only if no command printed anything, or if the outermost make ends with it.
    fn make_was_idle(&self) -> bool {
        let ends_idle = |scan: &Scan| {
            let is_idle = |line: &str| diagnostics::read(line) == Some(Diagnostic::MakeIdle);
            scan.closing_lines()
                .next()
                .is_some_and(|line| line.starts_with("make: ") && is_idle(line))
        };
        self.diagnostic(Diagnostic::MakeIdle).is_some() && !self.any(|scan| scan.has_command_output)
            || self.any(ends_idle)
    }

    fn counts_failures(&self) -> bool {
        self.totals.failed > 0 || self.totals.errors > 0
    }

    /// If tests failed then the runner did start, and `command not found` came from one of them.
    fn lacks_tool(&self) -> bool {
        self.diagnostic(Diagnostic::ToolMissing).is_some() && !self.counts_failures()
    }

    /// Whether the output shows a failure clearly enough to overrule exit code 0. A count of
    /// failures earlier in the output may be something that a test printed, so it is believed only
    /// if another line reports a failure too.
    fn closes_with_failure(&self) -> bool {
        let build_failed = |scan: &Scan| {
            scan.closing_lines()
                .any(|line| diagnostics::read(line) == Some(Diagnostic::BuildFailed))
        };
        let reached_tests = self.ran_tests()
            || self.totals.ran.is_some()
            || self.diagnostic(Diagnostic::NoTests).is_some();
        self.totals.ends_in_failure
            || (self.counts_failures()
                && self.any(|scan| scan.retained.first(Rank::Failure).is_some()))
            || self
                .diagnostic(Diagnostic::SuitesFailed)
                .and(self.diagnostic(Diagnostic::Fatal))
                .is_some()
            || (!reached_tests && self.any(build_failed))
    }

    fn has_errors(&self) -> bool {
        self.counts_failures()
            || self.diagnostic(Diagnostic::Fatal).or(self.diagnostic(Diagnostic::Error)).is_some()
    }

    fn names_every_failure(&self) -> bool {
        self.totals.errors == 0
            && self
                .diagnostic(Diagnostic::Fatal)
                .or(self.diagnostic(Diagnostic::ToolMissing))
                .is_none()
            && !self.names.is_empty()
            && u32::try_from(self.names.len()) == Ok(self.totals.failed)
    }

    fn detail(&self, outcome: CheckOutcome) -> String {
        let line = self.detail_line(outcome);
        let is_whole_output =
            self.scans.iter().map(|scan| scan.retained.line_count).sum::<u64>() == 1;
        let line = if is_whole_output { line.trim().replace('\t', " ") } else { one_line(line) };
        cut_chars(&line, MAX_DETAIL_CHARS)
    }

    fn detail_line(&self, outcome: CheckOutcome) -> &str {
        let summary = Some(self.totals.text.as_str()).filter(|text| !text.is_empty());
        let first = |rank| self.scans.iter().find_map(|scan| scan.retained.first(rank));
        let is_heading = |line: &&str| line.starts_with(['_', '⎯', '●']);
        let error = self
            .diagnostic(Diagnostic::Fatal)
            .filter(|line| !is_heading(line))
            .or(self.diagnostic(Diagnostic::Error));
        let best = match outcome {
            CheckOutcome::Passed => summary,
            CheckOutcome::NoTests => {
                let absent = self
                    .diagnostic(Diagnostic::NoTests)
                    .or(self.diagnostic(Diagnostic::ScriptMissing));
                absent.or(summary).or(self.diagnostic(Diagnostic::MakeIdle))
            }
            CheckOutcome::ToolMissing => {
                self.diagnostic(Diagnostic::Error).or(self.diagnostic(Diagnostic::ToolMissing))
            }
            CheckOutcome::Failed | CheckOutcome::TimedOut | CheckOutcome::Killed => {
                let counted = summary.filter(|_| self.totals.failed > 0);
                counted.or(error).or(first(Rank::Failure)).or(summary).or(first(Rank::Location))
            }
        };
        best.or_else(|| self.scans.iter().find_map(|scan| scan.first_line.as_deref()))
            .or_else(|| self.scans.iter().find_map(|scan| scan.closing_lines().last()))
            .unwrap_or("")
    }
}

/// The distinct names of both streams, in the best format that either of them has.
fn best_names(scans: [&Scan; 2]) -> Vec<String> {
    let mut names = Vec::new();
    for scan in scans {
        if scans.iter().all(|other| other.names.format <= scan.names.format) {
            for name in &scan.names.names {
                if names.len() < MAX_NAMES && !names.contains(name) {
                    names.push(name.clone());
                }
            }
        }
    }
    names
}
