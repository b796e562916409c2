//! From the results of the checks to a verdict.

use super::audit::Note;
use super::check::CheckOrigin;
use super::output::CheckOutcome;
use super::state::{Run, VerificationStatus};
use super::tree::Fingerprint;
use super::{Cause, Evidence, GateReason, Judge, Ruling, Verdict, message};
use crate::machine::Halt;
use crate::text::{self, counted};

impl Judge<'_, '_> {
    /// For results whose failures have been looked into.
    pub(super) fn conclude(&mut self, run: Run) -> Result<Option<Verdict>, Halt> {
        let mut evidence = self.gate.definition.evidence.clone();
        self.mark_old(&mut evidence)?;
        self.gate.definition.evidence = evidence;
        let before = run.tree.clone();
        self.rule_on_results(run, before)
    }

    /// `before` is the fingerprint when the checks began, without what they wrote.
    pub(super) fn rule_on_results(
        &mut self,
        run: Run,
        before: Option<String>,
    ) -> Result<Option<Verdict>, Halt> {
        if let Some(verdict) = self.rule_on_failures() {
            let failures = verdict.evidence.iter().filter(|result| result.blocks());
            self.gate.run_state.last_failures = failures.cloned().collect();
            return Ok(Some(verdict));
        }
        // The plan or the list may have grown while the checks ran.
        if let Some(finding) = self.work_left(&run.response)? {
            self.gate.definition.last_verification_result = Some(VerificationStatus::Passed);
            return Ok(Some(self.send_back(finding)));
        }
        let unchanged = before.is_some() && before == self.gate.run_state.start_tree;
        if self.audits() {
            return self.begin_audit(run, unchanged);
        }
        let weakened = self.weakenings(run.tree.as_deref())?;
        if weakened.is_empty() && !run.later.is_empty() {
            return self.go_on_in_background(run);
        }
        let verdict = self.rule_on_pass(&weakened, unchanged, &run.response)?;
        if verdict.result == Ruling::Accept {
            self.gate.run_state.checked_tree = run.tree;
        }
        Ok(Some(verdict))
    }

    /// A violation sends the agent back once, and the next is for a person.
    pub(super) fn rule_on_audit(
        &mut self,
        violations: Vec<Note>,
        notes: Vec<Note>,
        unchanged: bool,
        run: Run,
    ) -> Result<Verdict, Halt> {
        let run_state = &mut self.gate.run_state;
        let notes = [notes, run_state.flaky.clone()].concat();
        (run_state.violations, run_state.notes) = (violations.clone(), notes.clone());
        run_state.audited_tree.clone_from(&run.tree);
        let verdict = match violations.as_slice() {
            [] => self.rule_on_pass(&[], unchanged, &run.response)?,
            [first, others @ ..] => {
                let mut summary = format!("The checks were weakened. {}", first.message);
                if !others.is_empty() {
                    summary += &format!(
                        " There are {} in all.",
                        counted(violations.len(), "such finding")
                    );
                }
                match std::mem::replace(&mut run_state.was_warned, true) {
                    true => self.inconclusive(Cause::ChecksWeakened, summary),
                    false => self.send_back_to_restore(summary, &violations),
                }
            }
        };
        if verdict.result == Ruling::Accept {
            self.gate.run_state.checked_tree = run.tree;
        }
        Ok(Verdict { violations: Some(violations), notes: Some(notes), ..verdict })
    }

    /// The latest violations. They are forgotten if the work has changed since, as it may hold others.
    pub fn standing_violations(&mut self) -> Result<Vec<Note>, Halt> {
        let run_state = &mut self.gate.run_state;
        if !run_state.violations.is_empty()
            && self.cx.facts.read_if_offered(&Fingerprint {})? != run_state.audited_tree
        {
            run_state.violations.clear();
        }
        Ok(run_state.violations.clone())
    }

    fn rule_on_failures(&mut self) -> Option<Verdict> {
        let evidence = &self.gate.definition.evidence;
        // A test that did not run may hide a new failure. An audit looks into that by itself.
        let fewer = if self.audits() { Vec::new() } else { self.fewer_tests_run() };
        let lenient = self.settings.accept_baseline_failures && fewer.is_empty();
        let excused = |result: &Evidence| result.preexisting && lenient;
        let failed = |result: &Evidence| result.status == VerificationStatus::Failed;
        let missing =
            message::names(evidence, |result| result.status == VerificationStatus::Missing);
        let was_missing =
            std::mem::replace(&mut self.gate.run_state.tool_was_missing, !missing.is_empty());

        let summary = if evidence.iter().any(|result| failed(result) && !excused(result)) {
            let failed =
                |result: &Evidence| failed(result) && !(excused(result) && self.can_audit());
            let count = counted(evidence.iter().filter(|result| failed(result)).count(), "check");
            let mut summary = format!("{count} failed: {}.", message::names(evidence, failed));
            if !fewer.is_empty() && evidence.iter().any(|result| result.preexisting) {
                summary += &format!(" Fewer tests ran: {}.", text::some_of(&fewer, 4));
            }
            summary + &self.doubts_of_start().unwrap_or_default()
        } else if !missing.is_empty() {
            let summary = format!("A tool is missing, so this could not run: {missing}.");
            if was_missing {
                return Some(self.inconclusive(Cause::ToolMissing, summary));
            }
            summary
        } else {
            return None;
        };
        self.gate.definition.last_verification_result = Some(VerificationStatus::Failed);
        Some(self.send_back(self.found(GateReason::VerificationFailedReentry, summary)))
    }

    fn rule_on_pass(
        &mut self,
        weakened: &[String],
        unchanged: bool,
        response: &str,
    ) -> Result<Verdict, Halt> {
        if !weakened.is_empty() {
            let summary = format!("The checks were weakened: {}.", weakened.join("; "));
            return Ok(self.inconclusive(Cause::ChecksWeakened, summary));
        }
        let evidence = &self.gate.definition.evidence;
        let excused: Vec<_> = evidence.iter().filter(|result| result.blocks()).collect();
        for result in excused.iter().filter(|_| self.can_audit()) {
            if let Some(shortfall) = self.shortfall(result)? {
                let summary = format!(
                    "{} fails as it did at the start, which hides whether the work is right: it {shortfall}.",
                    result.name()
                );
                return Ok(self.inconclusive(Cause::RunIncomplete, summary));
            }
        }
        let passed = evidence
            .iter()
            .filter(|result| result.passed && result.origin != CheckOrigin::LastResort)
            .count();
        let (reason, mut summary) = match (passed, excused.as_slice()) {
            (0, []) => {
                let why = match evidence.iter().find(|result| result.skipped) {
                    Some(result) if result.reading.outcome == CheckOutcome::NoTests => {
                        "no tests ran"
                    }
                    Some(_) => "every check was skipped",
                    None => "the project has no checks",
                };
                let summary = format!("Nothing shows that it works: {why}.");
                return Ok(self.inconclusive(Cause::NothingRan, summary));
            }
            (_, []) => {
                (GateReason::VerificationPassed, format!("{} passed.", counted(passed, "check")))
            }
            _ => (GateReason::VerificationNoNewFailures, message::about_old_failures(&excused)),
        };
        if unchanged || self.gate.run_state.was_unchanged {
            summary += " Nothing had changed.";
        }
        self.gate.definition.last_verification_result = Some(VerificationStatus::Passed);
        Ok(self.accept(self.found(reason, summary), response))
    }
}
