//! From the results of the checks to a verdict.

use super::audit::Note;
use super::check::CheckOrigin;
use super::output::{CheckOutcome, Reading};
use super::report::Observation;
use super::state::{Purpose, Run, VerificationStatus};
use super::tree::{ChangeKind, FileChange, Fingerprint};
use super::{Cause, Evidence, GateReason, Judge, Ruling, Verdict, contents, message, project};
use crate::codec;
use crate::error::ErrorCode;
use crate::machine::{EffectId, Halt};
use crate::text::{self, counted};
use serde_json::Value;

/// How often the host is asked to run the same checks before they count as unreported.
const MAX_ATTEMPTS: u32 = 3;

impl Judge<'_, '_> {
    /// `None` after a baseline, or when the checks are running again.
    pub fn take_results(&mut self, result: &Value) -> Result<Option<Verdict>, Halt> {
        let readings = codec::read(result, ErrorCode::InvalidEvent)?;
        self.finish_run(readings)
    }

    pub fn lose_run(
        &mut self,
        effect: EffectId,
        attempt: u32,
        cause: &str,
    ) -> Result<Option<Verdict>, Halt> {
        let message = format!("The checks were cut off: {}.", text::label(cause));
        self.cx.explain(GateReason::ChecksLost, message);
        if attempt < MAX_ATTEMPTS {
            return Ok(None);
        }
        self.cx.cancel(effect);
        self.finish_run(Vec::new())
    }

    fn finish_run(&mut self, readings: Vec<Option<Reading>>) -> Result<Option<Verdict>, Halt> {
        match self.gate.run_state.run.take() {
            Some(run) if run.purpose == Purpose::Baseline => {
                self.record_baseline(&run, readings).map(|()| None)
            }
            Some(run) => self.settle(run, readings),
            None => Ok(None),
        }
    }

    fn record_baseline(&mut self, run: &Run, readings: Vec<Option<Reading>>) -> Result<(), Halt> {
        let baseline = self.evidence_of(run, readings)?;
        let message = match message::names(&baseline, Evidence::blocks).as_str() {
            "" => "No check fails before the work begins.".to_owned(),
            names => format!("Failing before the work begins: {names}."),
        };
        self.cx.explain(GateReason::BaselineRecorded, message);
        self.gate.run_state.baseline = baseline;
        // What the checks wrote is not the agent's work, unless the two cannot be told apart.
        if !self.gate.definition.has_mutations() {
            let tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
            let before = std::mem::replace(&mut self.gate.run_state.start_tree, tree.clone());
            self.note_baseline_tree(tree.clone());
            self.gate.run_state.note_check_span(before, tree);
        }
        Ok(())
    }

    fn evidence_of(
        &self,
        run: &Run,
        readings: Vec<Option<Reading>>,
    ) -> Result<Vec<Evidence>, Halt> {
        let mut readings = readings.into_iter();
        let mut evidence = Vec::new();
        for check in &run.checks {
            let reading = match check.origin {
                CheckOrigin::BuiltIn => Some(contents::read(&check.dir, &self.cx.facts)?),
                _ => readings.next().flatten(),
            };
            evidence.push(Evidence::new(check, reading, &self.gate.run_state.baseline));
        }
        Ok(evidence)
    }

    pub(super) fn settle(
        &mut self,
        run: Run,
        readings: Vec<Option<Reading>>,
    ) -> Result<Option<Verdict>, Halt> {
        let tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
        self.gate.run_state.note_check_span(run.tree.clone(), tree.clone());
        if let Some(moved) = self.disturbance(&run, tree.as_deref())? {
            self.gate.run_state.audit = None;
            self.mark_stale(&run, "The work changed while this ran.");
            let summary = format!("The work changed while the checks ran{moved}.");
            if run.is_rerun {
                self.gate.definition.evidence.clear();
                let summary =
                    format!("{summary} That happened twice, so their results prove nothing.");
                return Ok(Some(self.inconclusive(Cause::WorkspaceUnstable, summary)));
            }
            self.cx.explain(GateReason::VerificationStale, summary);
            let work = self.read_work()?;
            let checks =
                self.choose(&work)?.filter(|checks| !checks.is_empty()).unwrap_or(run.checks);
            return self.verify(Run {
                purpose: Purpose::Verify,
                checks,
                kept: Vec::new(),
                tree,
                disturbed: false,
                is_rerun: true,
                ..run
            });
        }

        let fresh = self.evidence_of(&run, readings)?;
        if run.purpose != Purpose::Verify {
            return self.take_trial(Run { tree, ..run }, fresh);
        }
        for result in &fresh {
            let observation = Observation::of_result(result).in_attempt(&self.gate.definition);
            self.gate.observe(self.cx.now, vec![observation]);
        }
        self.gate.definition.evidence = [run.kept.clone(), fresh].concat();
        self.gate.definition.last_verification_signature = Some(self.signature(tree.as_deref()));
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
        let unchanged = run.tree.is_some() && run.tree == self.gate.run_state.start_tree;
        if self.audits() {
            return self.begin_audit(run, tree, unchanged);
        }
        let weakened = self.weakenings(tree.as_deref())?;
        let verdict = self.rule_on_pass(&weakened, unchanged, &run.response);
        if verdict.result == Ruling::Accept {
            self.gate.run_state.checked_tree = tree;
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
    ) -> Verdict {
        let run_state = &mut self.gate.run_state;
        (run_state.violations, run_state.notes) = (violations.clone(), notes.clone());
        run_state.audited_tree.clone_from(&run.tree);
        let verdict = match violations.as_slice() {
            [] => self.rule_on_pass(&[], unchanged, &run.response),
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
        Verdict { violations: Some(violations), notes: Some(notes), ..verdict }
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

    /// What moved under the checks, as the end of a sentence. New untracked files are their output.
    fn disturbance(&self, run: &Run, tree: Option<&str>) -> Result<Option<String>, Halt> {
        let changes = self.changed_paths(run.tree.as_deref(), tree)?;
        let Some(changes) = changes.filter(|_| !run.disturbed) else {
            return Ok((run.disturbed || run.tree.as_deref() != tree).then(String::new));
        };
        let is_work = |file: &FileChange| {
            let is_written_by_hand =
                project::is_source(&file.path) && !project::is_built(&file.path);
            file.tracked || file.change != ChangeKind::Added && is_written_by_hand
        };
        let moved: Vec<_> = changes.into_iter().filter(is_work).map(|file| file.path).collect();
        Ok((!moved.is_empty()).then(|| format!(": {}", text::some_of(&moved, 4))))
    }

    fn rule_on_failures(&mut self) -> Option<Verdict> {
        let evidence = &self.gate.definition.evidence;
        // A test that did not run may hide a new failure. An audit looks into that by itself.
        let shortfalls = if self.audits() { Vec::new() } else { self.shortfalls() };
        let lenient = self.settings.accept_baseline_failures && shortfalls.is_empty();
        let excused = |result: &Evidence| result.preexisting && lenient;
        let failed = |result: &Evidence| result.status == VerificationStatus::Failed;
        let missing =
            message::names(evidence, |result| result.status == VerificationStatus::Missing);
        let was_missing =
            std::mem::replace(&mut self.gate.run_state.tool_was_missing, !missing.is_empty());

        let summary = if evidence.iter().any(|result| failed(result) && !excused(result)) {
            let count = counted(evidence.iter().filter(|result| failed(result)).count(), "check");
            let mut summary = format!("{count} failed: {}.", message::names(evidence, failed));
            if !shortfalls.is_empty() && evidence.iter().any(|result| result.preexisting) {
                summary += &format!(" Fewer tests ran: {}.", text::some_of(&shortfalls, 4));
            }
            summary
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

    fn rule_on_pass(&mut self, weakened: &[String], unchanged: bool, response: &str) -> Verdict {
        if !weakened.is_empty() {
            let summary = format!("The checks were weakened: {}.", weakened.join("; "));
            return self.inconclusive(Cause::ChecksWeakened, summary);
        }
        let evidence = &self.gate.definition.evidence;
        let excused = evidence.iter().filter(|result| result.blocks());
        let old_failures: Vec<_> =
            excused.flat_map(|result| result.reading.failing_tests.clone()).collect();
        let passed = evidence
            .iter()
            .filter(|result| result.passed && result.origin != CheckOrigin::LastResort)
            .count();
        let (reason, mut summary) = match (passed, old_failures.as_slice()) {
            (0, []) => {
                let why = match evidence.iter().find(|result| result.skipped) {
                    Some(result) if result.reading.outcome == CheckOutcome::NoTests => {
                        "no tests ran"
                    }
                    Some(_) => "every check was skipped",
                    None => "the project has no checks",
                };
                return self.inconclusive(
                    Cause::NothingRan,
                    format!("Nothing shows that it works: {why}."),
                );
            }
            (_, []) => {
                (GateReason::VerificationPassed, format!("{} passed.", counted(passed, "check")))
            }
            _ => {
                let names = text::some_of(&old_failures, 8);
                (
                    GateReason::VerificationNoNewFailures,
                    format!("Only tests that failed before fail: {names}."),
                )
            }
        };
        if unchanged || self.gate.run_state.was_unchanged {
            summary += " Nothing had changed.";
        }
        self.gate.definition.last_verification_result = Some(VerificationStatus::Passed);
        self.accept(self.found(reason, summary), response)
    }
}
