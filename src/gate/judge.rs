//! From a claim of completion to a verdict, or to a run of the checks.

use super::audit::ScratchSpec;
use super::check::CheckOrigin;
use super::passes::Remember;
use super::report::Observation;
use super::state::*;
use super::tree::Exists;
use super::verdict::{Finding, Provenance, Relevance, Source};
use super::{Cause, Check, Evidence, GateReason, Settings, Verdict, message};
use crate::machine::{self, Context, Halt};
use crate::text::{self, counted};
use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GateWork {
    /// Run each check, even after one fails. The result is a `Reading` for each, in order.
    RunChecks {
        purpose: Purpose,
        checks: Vec<Check>,
        /// The copy to run them on, in place of the work tree.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        scratch: Option<ScratchSpec>,
        /// What to give `rememberPasses`, unless the files change meanwhile.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        remember: Option<Remember>,
        /// It is left to a host that no one is waiting for.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<_>", optional)]
        background: bool,
    },
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Verify,
    Execute,
}

/// For a host that shows or follows the gate's state.
#[derive(Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum GateNotice {
    DodStatus { status: GateStatus },
    Mode { mode: Mode },
}

/// The gate at work on one decision.
pub struct Judge<'a, 'cx> {
    pub gate: &'a mut Gate,
    pub settings: &'a Settings,
    pub cx: &'a mut Context<'cx>,
    pub notices: Vec<GateNotice>,
}

impl<'a, 'cx> Judge<'a, 'cx> {
    pub fn new(gate: &'a mut Gate, settings: &'a Settings, cx: &'a mut Context<'cx>) -> Self {
        Self { gate, settings, cx, notices: Vec::new() }
    }

    /// `None` means that checks are running, and the verdict will follow their results.
    pub fn judge(&mut self, response: &str) -> Result<Option<Verdict>, Halt> {
        if self.is_checking_this_tree()? && self.work_left(response)?.is_none() {
            return Ok(None);
        }
        self.abandon_run();
        self.gate.run_state.was_unchanged = false;
        self.gate.run_state.violations.clear();
        if let Some(finding) = self.work_left(response)? {
            return Ok(Some(self.send_back(finding)));
        }
        let work = self.read_work()?;
        let Some(mut checks) = self.choose(&work)? else {
            self.gate.run_state.checked_tree = work.tree;
            return Ok(Some(self.nothing_to_check(response)));
        };

        let signature = Some(self.signature(work.tree.as_deref()));
        let definition = &self.gate.definition;
        let unchanged = definition.last_verification_result == Some(VerificationStatus::Failed)
            && definition.last_verification_signature == signature
            && self.sees_changes();
        self.gate.run_state.was_unchanged = unchanged;
        let mut kept = Vec::new();
        if unchanged && !definition.evidence.iter().any(Evidence::may_pass_unchanged) {
            if !self.settings.second_look
                || self.gate.run_state.second_look_taken
                || checks.is_empty()
            {
                return Ok(Some(self.still_failing()));
            }
            kept.extend(definition.evidence.iter().filter(|result| !result.blocks()).cloned());
            checks.retain(|check| check.result_in(&kept).is_none());
        }
        self.gate.run_state.second_look_taken = unchanged;

        if checks.is_empty() && kept.is_empty() {
            self.gate.definition.last_verification_signature = signature;
            return Ok(Some(self.no_checks(work.mutated)));
        }
        self.verify(Run { kept, ..Run::new(Purpose::Verify, checks, work.tree, response) })
    }

    pub(super) fn work_left(&self, response: &str) -> Result<Option<Finding>, Halt> {
        match self.missing_artifacts()? {
            None => Ok(self.open_items(self.has_work_changed()?, response)),
            missing => Ok(missing),
        }
    }

    fn missing_artifacts(&self) -> Result<Option<Finding>, Halt> {
        let artifacts = &self.gate.run_state.artifacts;
        let exist =
            machine::all(artifacts.iter().map(|path| self.cx.facts.read(&Exists { path })))?;
        let missing = artifacts.iter().zip(exist).filter(|(_, exists)| !exists);
        let listed: Vec<_> = missing.map(|(path, _)| path.clone()).collect();
        let summary = format!("The plan has {} still to be made.", counted(listed.len(), "path"));
        Ok(outstanding(GateReason::PlannedArtifactsMissingContinue, summary, Source::Plan, listed))
    }

    fn open_items(&self, mutated: bool, response: &str) -> Option<Finding> {
        let definition = &self.gate.definition;
        let plain = |text: &str| text::one_line(text).to_ascii_lowercase();
        let task = plain(&definition.task_statement);
        let needless = !mutated && says_nothing_needed_changing(&plain(response));
        let blocks = |item: &&String| {
            !(BUILT_IN_ITEMS.contains(&item.as_str()) || needless && plain(item) == task)
        };
        let listed: Vec<_> = definition.pending_items.iter().filter(blocks).cloned().collect();
        let summary = format!("The list has {}.", counted(listed.len(), "open item"));
        outstanding(GateReason::PendingItemsContinue, summary, Source::Items, listed)
    }

    fn nothing_to_check(&mut self, response: &str) -> Verdict {
        let summary = "No change needed checking.";
        let observations = vec![Observation::new(VerificationStatus::Skipped, summary)];
        self.gate.observe(self.cx.now, observations.clone());
        self.gate.definition.last_verification_result = Some(VerificationStatus::Skipped);
        let finding = Finding {
            observations,
            provenance: vec![Provenance::new(
                Source::WorkTree,
                "no change to check",
                Relevance::Context,
            )],
            verification_status: Some(VerificationStatus::Skipped),
            ..Finding::new(GateReason::NonMutatingResponseAccepted, summary)
        };
        self.accept(finding, response)
    }

    fn still_failing(&mut self) -> Verdict {
        let summary =
            match message::names(&self.gate.definition.evidence, Evidence::blocks).as_str() {
                "" => "Nothing has changed since the checks last failed.".to_owned(),
                names => format!("Nothing has changed since the checks last failed: {names}."),
            };
        self.send_back(self.found(GateReason::VerificationFailedNoNewChanges, summary))
    }

    fn no_checks(&mut self, mutated: bool) -> Verdict {
        let summary = "There were no commands to check the work with.";
        self.enter_attempt(VerificationStatus::Failed);
        self.gate.definition.evidence.clear();
        let observation = Observation::new(VerificationStatus::Missing, summary);
        let observations = vec![observation.in_attempt(&self.gate.definition)];
        self.gate.observe(self.cx.now, observations.clone());
        if !mutated {
            return Verdict {
                observations,
                ..self.inconclusive(Cause::NothingRan, summary.to_owned())
            };
        }
        self.send_back(Finding {
            observations,
            provenance: vec![Provenance::new(
                Source::Check,
                "verification commands",
                Relevance::Missing,
            )],
            ..self.found(GateReason::VerificationFailedReentry, summary.to_owned())
        })
    }

    pub(super) fn verify(&mut self, run: Run) -> Result<Option<Verdict>, Halt> {
        let run = self.shortened(run)?;
        self.enter_attempt(VerificationStatus::Pending);
        self.set_status(GateStatus::Verifying);
        self.gate.observe_checks(
            self.cx.now,
            &run.checks,
            VerificationStatus::Pending,
            "This is running.",
        );
        if run.checks.iter().all(|check| check.origin == CheckOrigin::BuiltIn) {
            return self.settle(run, Vec::new());
        }
        let message = match run.purpose {
            Purpose::FailedFirst => "Running what failed the last time, first.".to_owned(),
            _ => format!("Running {}.", counted(run.checks.len(), "check")),
        };
        self.cx.explain(GateReason::VerificationPending, message);
        self.launch(run)?;
        Ok(None)
    }

    pub(super) fn run_baseline(&mut self, checks: Vec<Check>) -> Result<(), Halt> {
        let tree = self.gate.run_state.baseline_tree.clone();
        let run = self.without_remembered(Run::new(Purpose::Baseline, checks, tree, ""))?;
        if run.checks.is_empty() {
            return self.record_baseline(&run, Vec::new());
        }
        self.cx.explain(GateReason::BaselineRunning, "Running them once before the work begins.");
        self.launch(run)
    }

    pub(super) fn launch(&mut self, run: Run) -> Result<(), Halt> {
        let for_host = run.checks.iter().filter(|check| check.origin != CheckOrigin::BuiltIn);
        let (Run { purpose, background, .. }, run_state) = (&run, &self.gate.run_state);
        let (start, tree) = (run_state.start_tree.as_deref(), run.tree.as_deref());
        let scratch = match (&run_state.audit, start, tree) {
            (Some(audit), ..) => audit.scratch_for(*purpose),
            (_, Some(start), Some(tree)) if *purpose == Purpose::Start => {
                Some(ScratchSpec::of_tree(start, tree))
            }
            (.., Some(tree)) if *background => Some(ScratchSpec::of_tree(tree, tree)),
            _ => None,
        };
        let work = GateWork::RunChecks {
            purpose: *purpose,
            checks: for_host.cloned().collect(),
            scratch,
            remember: self.remember(&run),
            background: *background,
        };
        self.gate.run_state.run = Some(Run { effect: Some(self.cx.start(&work)?), ..run });
        Ok(())
    }

    /// Cancels running checks. Their results, should they still come, are refused.
    pub fn abandon_run(&mut self) {
        let Some(run) = self.gate.run_state.run.take() else { return };
        run.effect.into_iter().for_each(|effect| self.cx.cancel(effect));
        self.gate.run_state.audit = None;
        if run.purpose != Purpose::Baseline {
            self.mark_stale(&run, "This was stopped before it finished.");
        }
    }

    pub(super) fn mark_stale(&mut self, run: &Run, summary: &str) {
        self.gate.observe_checks(self.cx.now, &run.checks, VerificationStatus::Stale, summary);
        self.open_attempt(VerificationStatus::Stale);
    }

    pub(super) fn open_attempt(&mut self, result: VerificationStatus) {
        let attempts = &mut self.gate.definition.verification_attempt_counter;
        *attempts = attempts.saturating_add(1);
        self.gate.definition.last_verification_result = Some(result);
    }

    /// Takes up the attempt that a change has already opened, or else opens one.
    fn enter_attempt(&mut self, result: VerificationStatus) {
        match &mut self.gate.definition.last_verification_result {
            Some(open @ (VerificationStatus::Planned | VerificationStatus::Stale)) => {
                *open = result
            }
            _ => self.open_attempt(result),
        }
    }

    pub(super) fn set_status(&mut self, status: GateStatus) {
        let before = std::mem::replace(&mut self.gate.definition.status, status);
        match (before, status) {
            _ if before == status => return,
            (_, GateStatus::Verifying) => {
                self.notices.push(GateNotice::Mode { mode: Mode::Verify })
            }
            (_, GateStatus::Fixing) => self.notices.push(GateNotice::Mode { mode: Mode::Execute }),
            _ => {}
        }
        self.notices.push(GateNotice::DodStatus { status });
    }
}

fn outstanding(
    reason: GateReason,
    summary: String,
    source: Source,
    listed: Vec<String>,
) -> Option<Finding> {
    let cited =
        listed.iter().take(24).map(|name| Provenance::new(source, name, Relevance::Missing));
    let provenance: Vec<_> = cited.collect();
    (!listed.is_empty()).then(|| Finding { listed, provenance, ..Finding::new(reason, summary) })
}

fn says_nothing_needed_changing(response: &str) -> bool {
    const NONE: [&str; 5] = ["no change", "no edit", "no update", "no fix", "nothing"];
    const NEEDED: [&str; 5] = ["need", "require", "necessary", "to change", "to fix"];
    const ALREADY: [&str; 4] =
        ["already correct", "already up to date", "already done", "already in place"];
    let has =
        |sentence: &str, phrases: &[&str]| phrases.iter().any(|phrase| sentence.contains(phrase));
    response
        .split(['.', '!', '?'])
        .any(|sentence| has(sentence, &NONE) && has(sentence, &NEEDED) || has(sentence, &ALREADY))
}
