//! A test that passed at the start runs once more before the agent is sent back for it.

use super::audit::{MissingTests, Note, NoteCode};
use super::blame::new_tests;
use super::evidence::EXCERPT_BYTES;
use super::output::{CheckKind, CheckOutcome, Failure, Reading};
use super::stages::{selection, with_builds};
use super::state::{Purpose, Run};
use super::{Check, Evidence, GateReason, Judge, Verdict};
use crate::machine::{self, Halt};
use crate::push_bounded;

/// A check that took longer is not run again whole.
const QUICK_MS: u32 = 30_000;
/// Picking tests out of so short a check saves nothing, and hides those that fail only in company.
const INSTANT_MS: u32 = 2_000;
const KEPT_NOTES: usize = 10;

impl Judge<'_, '_> {
    pub(super) fn look_for_flakes(&mut self, run: Run) -> Result<Option<Verdict>, Halt> {
        let is_wanted = !self.gate.run_state.was_unchanged
            && !self.settings.fail_on_notes.contains(&NoteCode::Flaky);
        let failed =
            self.checks_where(|result| is_wanted && result.reading.outcome == CheckOutcome::Failed);
        let reruns = machine::all(failed.into_iter().map(|check| self.rerun_of(check)))?;
        let mut checks: Vec<_> = reruns.into_iter().flatten().collect();
        if checks.is_empty() {
            return self.conclude(run);
        }
        if run.background || checks.iter().any(|check| check.on_copy) {
            checks = with_builds(checks, self.checks_where(|_| true).iter());
        }
        self.cx.explain(GateReason::RerunRunning, "Running the failed tests once more.");
        self.launch(Run { purpose: Purpose::Rerun, checks, ..run }).map(|()| None)
    }

    /// The check with just its new failures, or whole if it is quick, unless they cannot be flakes.
    fn rerun_of(&self, check: Check) -> Result<Option<Check>, Halt> {
        let Some(result) = check.result_in(&self.gate.definition.evidence) else { return Ok(None) };
        let (now, start) = (&result.reading, self.gate.run_state.start_of(result));
        let is_quick = now.took_at_most(QUICK_MS);
        if now.failed_unnamed() {
            let has_passed =
                start.map_or(self.settings.attended, |it| it.outcome == CheckOutcome::Passed);
            return Ok((check.kind == CheckKind::Test && has_passed && is_quick).then_some(check));
        }
        let Some(start) = start else { return Ok(None) };
        let tests = new_tests(now, start);
        let added = MissingTests::between(now.report_id(), start.report_id(), &self.cx.facts)?;
        let is_added = |test: &Failure| added.iter().flatten().any(|id| *id == test.id());
        if tests.is_empty() || tests.iter().any(is_added) {
            return Ok(None);
        }
        // Their passing alone is enough only if everything else has run.
        let is_complete = now.lists_every_failure() && self.shortfall(result)?.is_none();
        let only = selection(now, &tests).filter(|_| is_complete && !now.took_at_most(INSTANT_MS));
        Ok((only.is_some() || is_quick).then_some(Check { only, ..check }))
    }

    pub(super) fn take_rerun(
        &mut self,
        run: Run,
        reruns: Vec<Evidence>,
    ) -> Result<Option<Verdict>, Halt> {
        // The tests passed, and something else did not: a later step, or the coverage of so few.
        let is_unsure = |(check, rerun): (&Check, &Evidence)| {
            let first = check.result_in(&self.gate.definition.evidence);
            check.only.is_some()
                && rerun.reading.failed_unnamed()
                && first.is_some_and(|first| first.reading.took_at_most(QUICK_MS))
        };
        if run.checks.iter().zip(&reruns).any(is_unsure) {
            let checks = run.checks.iter().map(|check| Check { only: None, ..check.clone() });
            return self.launch(Run { checks: checks.collect(), ..run }).map(|()| None);
        }
        let mut evidence = self.gate.definition.evidence.clone();
        for (check, rerun) in run.checks.iter().zip(reruns) {
            let is_its =
                |result: &&mut Evidence| result.is_of_same_check(&rerun) && result.blocks();
            let Some(result) = evidence.iter_mut().find(is_its) else { continue };
            let (first, second) = (&result.reading, &rerun.reading);
            let is_whole_pass =
                check.only.is_none() && rerun.passed && second.count() >= first.count();
            let has_passed = |test: &Failure| match &check.only {
                Some(_) if second.failed_unnamed() => false,
                Some(_) => second
                    .report
                    .iter()
                    .flat_map(|r| r.passed.iter().flatten())
                    .any(|id| *id == test.id()),
                None => {
                    let is_complete = [first, second].iter().all(|run| run.lists_every_failure());
                    is_whole_pass
                        || is_complete && second.count() >= first.count() && !second.shares(test)
                }
            };
            let flaky: Vec<_> = first.failures().into_iter().filter(has_passed).collect();
            for test in &flaky {
                let note = flaky_note(&test.id().described());
                self.note_flake(Note {
                    file: test.file.clone(),
                    test: Some(test.name.clone()),
                    ..note
                });
            }
            if is_whole_pass {
                if flaky.is_empty() {
                    self.note_flake(flaky_note(&result.name()));
                }
                *result = rerun;
            } else if !flaky.is_empty() {
                *result = Evidence::new(check, Some(first.without(&flaky)), &[]);
            }
        }
        self.gate.definition.evidence = evidence;
        self.conclude(run)
    }

    fn note_flake(&mut self, note: Note) {
        if !self.gate.run_state.flaky.contains(&note) {
            push_bounded(&mut self.gate.run_state.flaky, note, KEPT_NOTES);
        }
    }
}

fn flaky_note(subject: &str) -> Note {
    Note::new(NoteCode::Flaky, format!("{subject} is flaky: it failed, and passed when run again."))
}

impl Reading {
    fn took_at_most(&self, limit_ms: u32) -> bool {
        self.duration_ms.is_some_and(|ms| ms <= limit_ms)
    }

    /// As if these tests had passed.
    fn without(&self, passed: &[Failure]) -> Self {
        let mut reading = self.clone();
        reading.failing_tests.retain(|name| !passed.iter().any(|test| test.name == *name));
        if let Some(report) = &mut reading.report {
            report.failures.retain(|test| !passed.contains(test));
        }
        if passed.len() == self.failures().len() {
            let Self { tests_run, report, duration_ms, .. } = reading;
            let plain =
                Self::plain(CheckOutcome::Passed, "passed when its failed tests were run again");
            return Self { tests_run, report, duration_ms, ..plain };
        }
        reading.take_report(EXCERPT_BYTES);
        reading
    }
}
