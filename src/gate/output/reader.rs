//! Weighs what both streams showed against the way that the process ended.

use super::excerpt::{Focus, Rank, excerpt};
use super::lines::Lines;
use super::names::MAX_NAMES;
use super::scan::Scan;
use super::signs::{self, Sign};
use super::tally::Totals;
use super::{CheckKind, CheckOutcome, Exit, Reading, Stream};
use crate::gate::project::shell;
use crate::text::{cut_chars, one_line};

const MAX_DETAIL_CHARS: usize = 240;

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
        let focus = if outcome == CheckOutcome::Passed { Focus::Ending } else { Focus::Trouble };
        Reading {
            outcome,
            exit_code: exit.exit_code,
            detail: findings.detail(outcome),
            excerpt: excerpt([&stdout.kept, &stderr.kept], focus),
            tests_run: findings.totals.ran,
            all_failures_named: outcome == CheckOutcome::Failed && findings.names_every_failure(),
            failing_tests: match outcome {
                CheckOutcome::Passed | CheckOutcome::NoTests => Vec::new(),
                _ => findings.names,
            },
        }
    }

    fn outcome(&self, findings: &Findings, exit: &Exit) -> CheckOutcome {
        let exited_badly = match exit.exit_code {
            _ if exit.timed_out == Some(true) => return CheckOutcome::TimedOut,
            Some(124) => return CheckOutcome::TimedOut,
            _ if exit.signal.is_some() => return CheckOutcome::Killed,
            None | Some(129..=159) => return CheckOutcome::Killed,
            Some(126 | 127) => return CheckOutcome::ToolMissing,
            Some(code) => code != 0,
        };
        if exited_badly && findings.lacks_tool() {
            CheckOutcome::ToolMissing
        } else if findings.closes_with_failure() || (exited_badly && findings.has_errors()) {
            CheckOutcome::Failed
        } else if self.ran_no_tests(findings) {
            CheckOutcome::NoTests
        } else if exited_badly {
            CheckOutcome::Failed
        } else {
            CheckOutcome::Passed
        }
    }

    fn ran_no_tests(&self, findings: &Findings) -> bool {
        let plainly = findings.sign(Sign::NoTests).is_some()
            || findings.any(|scan| scan.results.found_empty)
            || (findings.totals.ran == Some(0) && findings.is_certain);
        let probably = findings.totals.ran == Some(0)
            || findings.sign(Sign::ScriptMissing).is_some()
            || findings.make_was_idle()
            || (self.silence_means_absent && !findings.any(|scan| scan.kept.line_count > 0));
        !findings.ran_tests()
            && match self.kind {
                CheckKind::Test => plainly || probably,
                CheckKind::Smoke | CheckKind::Runtime | CheckKind::Manual => plainly,
                CheckKind::Typecheck | CheckKind::Lint | CheckKind::Build => false,
            }
    }
}

struct Findings<'a> {
    scans: [&'a Scan; 2],
    totals: Totals,
    /// Whether the totals are surely a test runner's.
    is_certain: bool,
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
            first_of(&[|scan| scan.tally.formal.clone(), |scan| scan.results.tap_totals()]);
        totals.merge(sum(|scan| scan.results.go_totals()));
        let is_certain = !totals.is_empty() || scans.iter().any(|scan| scan.results.ran_uncounted);
        if !is_certain {
            totals = first_of(&[
                |scan| scan.tally.informal.clone(),
                |scan| scan.tally.lone.clone(),
                Scan::loose_totals,
            ]);
        }
        Findings { scans, totals, is_certain, names: best_names(scans) }
    }

    fn any(&self, test: fn(&Scan) -> bool) -> bool {
        self.scans.into_iter().any(test)
    }

    fn sign(&self, sign: Sign) -> Option<&'a str> {
        self.scans.iter().find_map(|scan| scan.sign(sign))
    }

    fn ran_tests(&self) -> bool {
        self.totals.ran.is_some_and(|ran| ran > 0) || self.any(|scan| scan.results.ran_uncounted)
    }

    /// An inner make is often idle on the way to the tests, so its word counts only on its own.
    fn make_was_idle(&self) -> bool {
        let ends_idle = |scan: &Scan| {
            let is_idle = |line: &str| signs::read(line) == Some(Sign::Idle);
            scan.closing_lines()
                .next()
                .is_some_and(|line| line.starts_with("make: ") && is_idle(line))
        };
        self.sign(Sign::Idle).is_some() && !self.any(|scan| scan.has_own_output)
            || self.any(ends_idle)
    }

    fn counts_failures(&self) -> bool {
        self.totals.failed > 0 || self.totals.errors > 0
    }

    /// A failing test may well have printed a launcher's complaint.
    fn lacks_tool(&self) -> bool {
        self.sign(Sign::ToolMissing).is_some() && !self.counts_failures()
    }

    /// Failures that hold even against exit code 0. A count that a clean summary follows may be
    /// something that a test printed, so it needs a line about a failure to back it.
    fn closes_with_failure(&self) -> bool {
        let gave_up = |scan: &Scan| {
            scan.closing_lines().any(|line| signs::read(line) == Some(Sign::BuildFailed))
        };
        let reached_tests =
            self.ran_tests() || self.totals.ran.is_some() || self.sign(Sign::NoTests).is_some();
        self.totals.ends_badly
            || (self.counts_failures() && self.any(|scan| scan.kept.first(Rank::Failure).is_some()))
            || self.sign(Sign::SuitesFailed).and(self.sign(Sign::Broken)).is_some()
            || (!reached_tests && self.any(gave_up))
    }

    fn has_errors(&self) -> bool {
        self.counts_failures() || self.sign(Sign::Broken).or(self.sign(Sign::Error)).is_some()
    }

    fn names_every_failure(&self) -> bool {
        self.totals.errors == 0
            && self.sign(Sign::Broken).or(self.sign(Sign::ToolMissing)).is_none()
            && !self.names.is_empty()
            && u32::try_from(self.names.len()) == Ok(self.totals.failed)
    }

    fn detail(&self, outcome: CheckOutcome) -> String {
        let line = self.telling_line(outcome);
        let is_whole_output = self.scans.iter().map(|scan| scan.kept.line_count).sum::<u64>() == 1;
        let line = if is_whole_output { line.trim().replace('\t', " ") } else { one_line(line) };
        cut_chars(&line, MAX_DETAIL_CHARS)
    }

    fn telling_line(&self, outcome: CheckOutcome) -> &str {
        let summary = Some(self.totals.text.as_str()).filter(|text| !text.is_empty());
        let first = |rank| self.scans.iter().find_map(|scan| scan.kept.first(rank));
        let is_heading = |line: &&str| line.starts_with(['_', '⎯', '●']);
        let error =
            self.sign(Sign::Broken).filter(|line| !is_heading(line)).or(self.sign(Sign::Error));
        let best = match outcome {
            CheckOutcome::Passed => summary,
            CheckOutcome::NoTests => {
                let absent = self.sign(Sign::NoTests).or(self.sign(Sign::ScriptMissing));
                absent.or(summary).or(self.sign(Sign::Idle))
            }
            CheckOutcome::ToolMissing => self.sign(Sign::Error).or(self.sign(Sign::ToolMissing)),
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

fn best_names(scans: [&Scan; 2]) -> Vec<String> {
    let mut names = Vec::new();
    for scan in scans {
        if scans.iter().all(|other| other.names.form <= scan.names.form) {
            for name in &scan.names.names {
                if names.len() < MAX_NAMES && !names.contains(name) {
                    names.push(name.clone());
                }
            }
        }
    }
    names
}
