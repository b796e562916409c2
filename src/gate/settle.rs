//! Takes in the results of a run of checks, and hands them to the stage that asked for it.

use super::check::CheckOrigin;
use super::output::Reading;
use super::report::Observation;
use super::state::{Purpose, Run};
use super::tree::{ChangeKind, FileChange, Fingerprint};
use super::{Cause, Evidence, GateReason, Judge, Verdict, contents, message, project};
use crate::codec;
use crate::error::ErrorCode;
use crate::machine::{EffectId, Halt, host_went_away};
use crate::text;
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
        // A check that takes its host down each time has failed. A runner that is down shows nothing.
        if host_went_away(cause) || self.gate.is_taking_baseline() {
            return self.finish_run(Vec::new());
        }
        self.abandon_run();
        let summary = format!("The checks could not be run: {}.", text::label(cause));
        Ok(Some(self.inconclusive(Cause::NothingRan, summary)))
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

    pub(super) fn record_baseline(
        &mut self,
        run: &Run,
        readings: Vec<Option<Reading>>,
    ) -> Result<(), Halt> {
        let baseline = [run.kept.clone(), self.evidence_of(run, readings)?].concat();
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
        let tree = match run.background {
            true => run.tree.clone(),
            false => self.cx.facts.read_if_offered(&Fingerprint {})?,
        };
        self.gate.run_state.note_check_span(run.tree.clone(), tree.clone());
        if let Some(moved) = self.disturbance(&run, tree.as_deref())?.filter(|_| !run.background) {
            return self.start_over(run, tree, &moved);
        }
        let fresh = self.evidence_of(&run, readings)?;
        let (before, run) = (run.tree.clone(), Run { tree, ..run });
        match run.purpose {
            Purpose::Verify => {
                let doubt = fresh.iter().find_map(|result| result.reading.doubt.clone());
                self.record_results(&run, fresh);
                match doubt.filter(|_| run.background) {
                    Some(doubt) => {
                        let summary = format!(
                            "A copy could not be checked for sure: {}",
                            text::label(&doubt)
                        );
                        Ok(Some(self.inconclusive(Cause::WorkspaceUnstable, summary)))
                    }
                    None if self.can_audit()
                        && self.gate.definition.evidence.iter().any(Evidence::blocks) =>
                    {
                        self.look_at_start(run)
                    }
                    None => self.rule_on_results(run, before),
                }
            }
            Purpose::FailedFirst => self.take_first_results(run, fresh),
            Purpose::Rerun => self.take_rerun(run, fresh),
            Purpose::Start if self.gate.run_state.audit.is_none() => self.take_start(run, fresh),
            _ => self.take_trial(run, fresh),
        }
    }

    /// The work changed under the checks. They run once more, and then prove nothing.
    fn start_over(
        &mut self,
        run: Run,
        tree: Option<String>,
        moved: &str,
    ) -> Result<Option<Verdict>, Halt> {
        self.gate.run_state.audit = None;
        self.mark_stale(&run, "The work changed while this ran.");
        let summary = format!("The work changed while the checks ran{moved}.");
        if run.was_restarted {
            self.gate.definition.evidence.clear();
            let summary = format!("{summary} That happened twice, so their results prove nothing.");
            return Ok(Some(self.inconclusive(Cause::WorkspaceUnstable, summary)));
        }
        self.cx.explain(GateReason::VerificationStale, summary);
        let work = self.read_work()?;
        let chosen = self.choose(&work)?.filter(|checks| !checks.is_empty());
        let checks = chosen.unwrap_or_else(|| match run.purpose {
            Purpose::Verify if run.later.is_empty() => run.checks,
            _ => self.gate.definition.verification_commands.clone(),
        });
        self.verify(Run {
            was_restarted: true,
            ..Run::new(Purpose::Verify, checks, tree, &run.response)
        })
    }

    pub(super) fn record_results(&mut self, run: &Run, fresh: Vec<Evidence>) {
        for result in &fresh {
            let observation = Observation::of_result(result).in_attempt(&self.gate.definition);
            self.gate.observe(self.cx.now, vec![observation]);
        }
        self.gate.definition.evidence = [run.kept.clone(), fresh].concat();
        self.gate.definition.last_verification_signature =
            Some(self.signature(run.tree.as_deref()));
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
}
