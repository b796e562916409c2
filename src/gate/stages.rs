//! No needless waiting: which of the chosen checks run now, which first, and which afterwards.

use super::output::{CheckKind, CheckOutcome, Failure, Reading, TestId};
use super::state::{Purpose, Run, VerificationStatus};
use super::tree::Fingerprint;
use super::{Check, Evidence, Judge, Verdict};
use crate::machine::Halt;

/// With more failures than this, picking them out saves little.
const MAX_SELECTED: usize = 50;

impl Judge<'_, '_> {
    /// The first stage of a run of the checks. The run holds the others.
    pub(super) fn shortened(&mut self, run: Run) -> Result<Run, Halt> {
        if !self.can_audit() || run.background {
            return Ok(run);
        }
        let mut run = self.without_remembered(run)?;
        if self.settings.attended {
            (run.later, run.checks) = run.checks.into_iter().partition(|check| check.background);
        }
        if run.checks.is_empty() && !run.later.is_empty() {
            return Ok(Run { checks: std::mem::take(&mut run.later), background: true, ..run });
        }
        let first = self.failed_last_time(&run.checks);
        let first = with_builds(first, run.checks.iter());
        if first.is_empty() || first == run.checks {
            return Ok(self.with_builds_on_copy(run));
        }
        Ok(Run { purpose: Purpose::FailedFirst, rest: run.checks, checks: first, ..run })
    }

    /// Each run has a copy of its own, in which nothing has been built yet.
    fn with_builds_on_copy(&self, mut run: Run) -> Run {
        if run.checks.iter().any(|check| check.on_copy) {
            let pinned = self.gate.definition.verification_commands.iter();
            let builds = pinned.filter(|one| one.on_copy && one.result_in(&run.kept).is_some());
            run.checks = with_builds(run.checks, builds);
            run.kept.retain(|kept| !run.checks.iter().any(|one| one.is(&kept.command, &kept.dir)));
        }
        run
    }

    /// Each with just its failing tests, where its runner can select.
    fn failed_last_time(&self, checks: &[Check]) -> Vec<Check> {
        let run_state = &self.gate.run_state;
        let narrowed = |check: &Check| {
            let last = check.result_in(&run_state.last_failures)?;
            let only = selection(&last.reading, &self.held_against(last));
            (!self.is_excused(last)).then(|| Check { only, ..check.clone() })
        };
        let is_wanted = self.settings.second_look && !run_state.was_unchanged;
        checks.iter().filter(|_| is_wanted).filter_map(narrowed).collect()
    }

    /// Sends the agent back if what failed still does. Otherwise every check runs in full.
    pub(super) fn take_first_results(
        &mut self,
        mut run: Run,
        mut results: Vec<Evidence>,
    ) -> Result<Option<Verdict>, Halt> {
        self.mark_old(&mut results)?;
        let still_fails = |now: &Evidence| {
            let mut failures = self.gate.run_state.last_failures.iter();
            let Some(last) = failures.find(|last| last.is_of_same_check(now)) else { return false };
            now.reading.outcome == CheckOutcome::Failed
                && !self.is_excused(now)
                && (self.held_against(now).iter().any(|test| last.reading.shares(test))
                    || now.reading.failed_unnamed() && last.reading.failed_unnamed())
        };
        let is_whole = |result: &Evidence| {
            run.checks.iter().any(|one| one.only.is_none() && one.is(&result.command, &result.dir))
        };
        if results.iter().any(still_fails) {
            // A pass of some tests is no result for their check.
            results.retain(|result| is_whole(result) || still_fails(result));
            self.record_results(&run, results);
            return self.conclude(run);
        }
        results.retain(is_whole);
        let mut checks = std::mem::take(&mut run.rest);
        checks.retain(|check| check.result_in(&results).is_none());
        run.kept.extend(results);
        let run = self.with_builds_on_copy(Run { purpose: Purpose::Verify, checks, ..run });
        if run.checks.is_empty() {
            return self.settle(run, Vec::new());
        }
        self.launch(run).map(|()| None)
    }

    /// For work whose other checks have passed.
    pub(super) fn go_on_in_background(&mut self, mut run: Run) -> Result<Option<Verdict>, Halt> {
        let (checks, kept) =
            (std::mem::take(&mut run.later), self.gate.definition.evidence.clone());
        self.gate.definition.last_verification_result = Some(VerificationStatus::Planned);
        self.verify(Run { purpose: Purpose::Verify, checks, kept, background: true, ..run })
    }

    /// Whether checks are running in the background, on the files as they are now.
    pub(super) fn is_checking_this_tree(&self) -> Result<bool, Halt> {
        Ok(match self.gate.run_state.run.as_ref().filter(|run| run.background) {
            Some(run) => run.tree == Some(self.cx.facts.read(&Fingerprint {})?),
            None => false,
        })
    }
}

/// The checks, after those of `all` that build what they may need.
pub(super) fn with_builds<'a>(
    checks: Vec<Check>,
    all: impl Iterator<Item = &'a Check>,
) -> Vec<Check> {
    if checks.is_empty() {
        return checks;
    }
    let mut ordered: Vec<_> = all.filter(|one| one.kind == CheckKind::Build).cloned().collect();
    let others = checks.into_iter().filter(|check| !ordered.contains(check)).collect::<Vec<_>>();
    ordered.extend(others);
    ordered
}

/// The failed tests of a run as a check's `only`, if its runner can run them alone.
pub(super) fn selection(run: &Reading, tests: &[Failure]) -> Option<Vec<TestId>> {
    let can_select = run.report.as_ref().is_some_and(|report| report.can_select == Some(true))
        && (1..=MAX_SELECTED).contains(&tests.len())
        && !tests.iter().any(Failure::is_load_failure);
    can_select.then(|| tests.iter().map(Failure::id).collect())
}
