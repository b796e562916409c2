//! Whose failure it is. One that the work began with is old, and may be excused.

use super::audit::MissingTests;
use super::discover::{kind_of, stops_at_first_failure};
use super::evidence::EXCERPT_BYTES;
use super::output::{CheckKind, CheckOutcome, Failure, Reading, TestId};
use super::stages::with_builds;
use super::state::{Purpose, Run};
use super::{Check, Evidence, GateReason, Judge, Verdict, project};
use crate::machine::Halt;
use crate::text;

/// Steps that check nothing, so that nothing is lost if they do not run.
const CHORES: &[&str] = &[
    "}", "cat", "cd", "coverage", "done", "echo", "esac", "exit", "fi", "kill", "popd", "printf",
    "report", "rimraf", "rm", "tail", "tee", "true",
];
const NEW: &str = "New since the task began:";

impl Judge<'_, '_> {
    pub(super) fn is_excused(&self, result: &Evidence) -> bool {
        result.preexisting && self.settings.accept_baseline_failures
    }

    /// The failing tests that the agent answers for.
    pub(super) fn held_against(&self, result: &Evidence) -> Vec<Failure> {
        match self.gate.run_state.start_of(result) {
            Some(start) if self.settings.accept_baseline_failures => {
                new_tests(&result.reading, start)
            }
            _ => result.reading.failures(),
        }
    }

    /// The pinned checks whose latest result `picked` selects.
    pub(super) fn checks_where(&self, picked: impl Fn(&Evidence) -> bool) -> Vec<Check> {
        let definition = &self.gate.definition;
        let is_picked = |check: &&Check| check.result_in(&definition.evidence).is_some_and(&picked);
        definition.verification_commands.iter().filter(is_picked).cloned().collect()
    }

    fn failed_without_start(&self) -> Vec<Check> {
        self.checks_where(|result| {
            result.reading.outcome == CheckOutcome::Failed
                && self.gate.run_state.start_of(result).is_none()
        })
    }

    /// Finds out how each failed check went at the start, on a copy if no result was recorded.
    pub(super) fn look_at_start(&mut self, run: Run) -> Result<Option<Verdict>, Halt> {
        let start = self.gate.run_state.start_tree.clone();
        let Some(start) = start.filter(|_| !self.failed_without_start().is_empty()) else {
            return self.look_for_flakes(run);
        };
        let passes = self.passes_on(&start, &self.failed_without_start())?;
        self.gate.run_state.at_start.extend(passes);
        let mut unknown = self.failed_without_start();
        unknown
            .retain(|check| check.result_in(&self.gate.definition.evidence).is_some_and(has_names));
        if unknown.is_empty() || !self.settings.accept_baseline_failures {
            return self.look_for_flakes(run);
        }
        if run.tree == Some(start) {
            let results = self.gate.definition.evidence.clone();
            return self.take_start(run, results);
        }
        let checks = with_builds(unknown, self.checks_where(|_| true).iter());
        self.cx
            .explain(GateReason::StartRunning, "Finding out what failed at the start, on a copy.");
        self.launch(Run { purpose: Purpose::Start, checks, ..run }).map(|()| None)
    }

    pub(super) fn take_start(
        &mut self,
        run: Run,
        mut results: Vec<Evidence>,
    ) -> Result<Option<Verdict>, Halt> {
        let is_built =
            results.iter().any(|result| result.kind == CheckKind::Build && result.passed);
        for Evidence { reading, .. } in &mut results {
            if is_built && reading.lacks_output == Some(true) {
                (reading.doubt, reading.lacks_output) = (None, None);
            }
        }
        results.retain(|result| self.gate.run_state.start_of(result).is_none());
        self.gate.run_state.at_start.extend(results);
        self.look_for_flakes(run)
    }

    /// Marks the results that hold only old failures. Where some are new, the excerpt names those.
    pub(super) fn mark_old(&self, results: &mut [Evidence]) -> Result<(), Halt> {
        if self.gate.run_state.start_tree.is_none() {
            return Ok(());
        }
        for result in results {
            let start = self.gate.run_state.start_of(result).filter(|start| {
                let is_sure = start.doubt.is_none() || start.lacks_output == Some(true);
                is_sure
                    && [start, &result.reading].iter().all(|r| r.outcome == CheckOutcome::Failed)
            });
            let news = start.map(|start| self.news(result, start)).transpose()?.flatten();
            result.preexisting = news.as_ref().is_some_and(Vec::is_empty);
            if let Some(news) = news.filter(|news| !news.is_empty()) {
                result.reading.lead_with(&news, self.settings.accept_baseline_failures);
            }
        }
        Ok(())
    }

    /// The tests or findings that the start did not have. `None` if that cannot be told.
    fn news(&self, result: &Evidence, start: &Reading) -> Result<Option<Vec<TestId>>, Halt> {
        let now = &result.reading;
        // Such as a crash after the tests.
        let has_other_fault = start.all_failures_named && !now.all_failures_named;
        if now.lists_every_failure() && start.lists_every_failure() {
            let news: Vec<_> = new_tests(now, start).iter().map(Failure::id).collect();
            return Ok((!news.is_empty() || !has_other_fault).then_some(news));
        }
        let found = now.findings.as_ref().filter(|_| has_names(result));
        let Some((found, before)) = found.zip(start.findings.as_ref()) else {
            return Ok(None);
        };
        let news = MissingTests::between(Some(&found.id), Some(&before.id), &self.cx.facts)?;
        Ok(news.filter(|news| !news.is_empty() || found.count <= before.count))
    }

    /// Why the failed run may have left other failures unseen, to follow the check's name.
    pub(super) fn shortfall(&self, result: &Evidence) -> Result<Option<String>, Halt> {
        let reading = &result.reading;
        let is_of_tests = !reading.failed_unnamed();
        let expansion = project::expand(&result.command, &result.dir, &self.cx.facts)?;
        let mut invocations = expansion.invocations;
        invocations.dedup_by(|one, other| one.part_of.is_some() && one.part_of == other.part_of);
        let steps = invocations.iter().map(|one| (one, kind_of(one)));
        let mut steps =
            steps.filter(|(step, _)| step.part_of.is_some() || !CHORES.contains(&step.program()));
        // Of several steps that could have failed so, it may have been the first.
        let failed = steps.find(|(_, kind)| match kind {
            CheckKind::Build | CheckKind::Runtime => false,
            kind => (*kind == CheckKind::Test) == is_of_tests,
        });
        Ok(Some(match (failed, steps.next()) {
            (Some((step, _)), Some((next, _))) if step.halts => {
                format!(
                    "may have stopped before \"{}\". Name its steps as separate checks",
                    text::label(&next.name())
                )
            }
            _ if reading.findings.as_ref().is_some_and(|found| found.is_cut_short) => {
                "stopped before the end".to_owned()
            }
            (Some((step, _)), _) if stops_at_first_failure(step) => {
                "stops at its first failure. Give it the option to go on, such as --no-fail-fast"
                    .to_owned()
            }
            _ if result.kind == CheckKind::Test
                && reading.count().unwrap_or(0) == 0
                && reading.failures().iter().all(Failure::is_load_failure) =>
            {
                "ran no tests".to_owned()
            }
            _ => return Ok(None),
        }))
    }

    /// Says where a failure could not be compared with the start.
    pub(super) fn doubts_of_start(&self) -> Option<String> {
        let mut failed =
            self.gate.definition.evidence.iter().filter(|r| r.blocks() && !r.preexisting);
        let start = failed.find_map(|result| self.gate.run_state.start_of(result))?;
        let doubt = start.doubt.as_ref().filter(|_| start.outcome != CheckOutcome::Passed)?;
        Some(format!(" Whether that is an old failure is not certain: {}", text::label(doubt)))
    }
}

impl Reading {
    /// Starts the excerpt with what is new. With `alone`, it leaves the old tests' errors out.
    fn lead_with(&mut self, news: &[TestId], alone: bool) {
        if self.excerpt.starts_with(NEW) {
            return;
        }
        let mut shown = self.clone();
        if let Some(report) = shown.report.as_mut().filter(|_| alone) {
            report.failures.retain(|test| news.contains(&test.id()));
            shown.take_report(EXCERPT_BYTES * 3 / 4);
        }
        let names: Vec<_> = news.iter().map(TestId::described).collect();
        let listed = text::cut_bytes(&text::some_of(&names, 8), EXCERPT_BYTES / 4);
        self.excerpt =
            text::cut_bytes(&format!("{NEW} {listed}\n{}", shown.excerpt), EXCERPT_BYTES);
    }
}

/// Whether it says what is wrong. A script that just fails may do so for a new reason.
fn has_names(result: &Evidence) -> bool {
    let is_of_findings = matches!(result.kind, CheckKind::Lint | CheckKind::Typecheck);
    let findings = result.reading.findings.as_ref();
    result.reading.lists_every_failure()
        || findings.is_some_and(|it| it.are_located || is_of_findings)
}

/// A copy without its build output fails for reasons of its own, so there the error must match too.
pub(super) fn new_tests(now: &Reading, start: &Reading) -> Vec<Failure> {
    let is_old = |test: &Failure| match start.doubt {
        None => start.shares(test),
        Some(_) => start.lacks_output == Some(true) && start.fails_alike(test),
    };
    now.failures().into_iter().filter(|test| !is_old(test)).collect()
}
