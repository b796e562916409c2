//! The gate's answer, and how giving it changes the task.

use super::audit::Note;
use super::report::{KEPT, Observation, TraceEntry, TraceOutcome, TraceStage};
use super::state::{BUILT_IN_ITEMS, Confidence, GateStatus, VerificationStatus};
use super::{Evidence, Judge, message};
use crate::{push_bounded, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Serialize,
    Deserialize,
    TS,
    strum::IntoStaticStr,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum GateReason {
    NonMutatingResponseAccepted,
    VerificationPassed,
    VerificationNoNewFailures,
    PlannedArtifactsMissingContinue,
    PendingItemsContinue,
    VerificationFailedReentry,
    VerificationFailedNoNewChanges,
    VerificationRetryBudgetExhausted,
    VerificationInconclusive,
    ChecksWeakenedReentry,
    // The rest explain steps on the way to a verdict.
    ChecksPinned,
    BaselineRunning,
    BaselineRecorded,
    VerificationPending,
    VerificationStale,
    PassesReused,
    StartRunning,
    RerunRunning,
    OriginalsRunning,
    ViolationsStand,
    ChecksLost,
    ActivityRecorded,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Ruling {
    Accept,
    Continue,
    Stop,
}

/// Why a verification was inconclusive.
#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, TS, strum::IntoStaticStr, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Cause {
    NothingRan,
    ToolMissing,
    WorkspaceUnstable,
    ChecksWeakened,
    RunIncomplete,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Relevance {
    Supports,
    Contradicts,
    Missing,
    Context,
}

#[derive(Clone, Copy, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Check,
    Plan,
    Items,
    WorkTree,
}

/// One thing that a verdict rests on.
#[derive(Clone, Serialize, TS)]
pub struct Provenance {
    pub source: Source,
    pub subject: String,
    pub status: Relevance,
}

impl Provenance {
    pub fn new(source: Source, subject: &str, status: Relevance) -> Self {
        Self { source, subject: text::label(subject), status }
    }

    fn of(evidence: &Evidence) -> Self {
        let relevance = match evidence.status {
            VerificationStatus::Passed => Relevance::Supports,
            VerificationStatus::Failed => Relevance::Contradicts,
            VerificationStatus::Missing => Relevance::Missing,
            _ => Relevance::Context,
        };
        Self::new(Source::Check, &evidence.command, relevance)
    }
}

#[derive(Clone, Serialize, TS)]
pub struct UserMessage {
    #[ts(type = "\"user\"")]
    pub role: &'static str,
    pub content: String,
}

#[derive(Clone, Serialize, TS)]
pub struct Verdict {
    pub result: Ruling,
    pub reason: GateReason,
    pub cause: Option<Cause>,
    /// A sentence for a person.
    pub summary: String,
    /// What to send the agent, when it must continue.
    pub message: Option<UserMessage>,
    /// What to show in place of the agent's own answer. Empty when it must continue.
    pub final_response: String,
    pub status: GateStatus,
    pub confidence: Confidence,
    pub verification_status: Option<VerificationStatus>,
    pub observations: Vec<Observation>,
    pub provenance: Vec<Provenance>,
    pub evidence: Vec<Evidence>,
    /// How the checks were bent. This and `notes` need a host that can run the original tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub violations: Option<Vec<Note>>,
    /// What a person should know, although it does not stop the work.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub notes: Option<Vec<Note>>,
}

/// What the gate found, before it is weighed against the retry budget.
pub(super) struct Finding {
    pub reason: GateReason,
    pub summary: String,
    /// Names or items to list for the agent.
    pub listed: Vec<String>,
    pub observations: Vec<Observation>,
    pub provenance: Vec<Provenance>,
    pub evidence: Vec<Evidence>,
    pub verification_status: Option<VerificationStatus>,
}

impl Finding {
    pub fn new(reason: GateReason, summary: impl Into<String>) -> Self {
        Self {
            reason,
            summary: summary.into(),
            listed: Vec::new(),
            observations: Vec::new(),
            provenance: Vec::new(),
            evidence: Vec::new(),
            verification_status: None,
        }
    }
}

impl Judge<'_, '_> {
    /// A finding that rests on the latest results.
    pub(super) fn found(&self, reason: GateReason, summary: String) -> Finding {
        let definition = &self.gate.definition;
        let observed = |evidence| Observation::of_result(evidence).in_attempt(definition);
        Finding {
            observations: definition.evidence.iter().map(observed).collect(),
            provenance: definition.evidence.iter().map(Provenance::of).collect(),
            evidence: definition.evidence.clone(),
            verification_status: definition.last_verification_result,
            ..Finding::new(reason, summary)
        }
    }

    pub(super) fn accept(&mut self, finding: Finding, response: &str) -> Verdict {
        let definition = &mut self.gate.definition;
        let all_passed = finding.evidence.iter().all(|evidence| evidence.passed);
        definition.confidence = match finding.reason {
            GateReason::VerificationPassed if all_passed => Confidence::High,
            _ => Confidence::Medium,
        };
        let finished = definition.pending_items.drain(..);
        let (built_in, _waived): (Vec<_>, Vec<_>) =
            finished.partition(|item| BUILT_IN_ITEMS.contains(&item.as_str()));
        definition.completed_items.extend(built_in);
        self.gate.run_state.last_failures.clear();
        self.set_status(GateStatus::Done);
        let final_response = message::with_evidence(response, &finding.evidence);
        Verdict { final_response, ..self.rule(Ruling::Accept, finding) }
    }

    /// Spends a retry to continue, or stops when there is none left.
    pub(super) fn send_back(&mut self, finding: Finding) -> Verdict {
        let free = finding.reason == GateReason::PendingItemsContinue
            && !self.settings.open_items_spend_retries;
        let excuses = self.settings.accept_baseline_failures && self.can_audit();
        let definition = &mut self.gate.definition;
        definition.retry_budget = self.settings.retries;
        if !free && definition.retry_count >= definition.retry_budget {
            let spent = match definition.retry_count {
                1 => "1 retry".to_owned(),
                count => format!("{count} retries"),
            };
            let summary = format!("Gave up after {spent}. {}", finding.summary);
            let reason = GateReason::VerificationRetryBudgetExhausted;
            return self.stop(GateStatus::Failed, Finding { reason, summary, ..finding });
        }
        definition.retry_count += u32::from(!free);
        definition.confidence = Confidence::Medium;
        let content = message::for_agent(&finding, definition, !free, excuses);
        self.set_status(GateStatus::Fixing);
        let message = Some(UserMessage { role: "user", content });
        Verdict { message, ..self.rule(Ruling::Continue, finding) }
    }

    /// This spends no retry, since it happens only once.
    pub(super) fn send_back_to_restore(&mut self, summary: String, violations: &[Note]) -> Verdict {
        let definition = &mut self.gate.definition;
        definition.last_verification_result = Some(VerificationStatus::Missing);
        definition.confidence = Confidence::Low;
        let content = message::about_violations(violations, definition);
        self.set_status(GateStatus::Fixing);
        let finding = self.found(GateReason::ChecksWeakenedReentry, summary);
        let message = Some(UserMessage { role: "user", content });
        Verdict { message, ..self.rule(Ruling::Continue, finding) }
    }

    pub(super) fn inconclusive(&mut self, cause: Cause, summary: String) -> Verdict {
        self.gate.definition.last_verification_result = Some(VerificationStatus::Missing);
        let finding = self.found(GateReason::VerificationInconclusive, summary);
        Verdict { cause: Some(cause), ..self.stop(GateStatus::Unverified, finding) }
    }

    fn stop(&mut self, status: GateStatus, finding: Finding) -> Verdict {
        self.gate.definition.confidence = Confidence::Low;
        self.set_status(status);
        let admission = format!("I cannot confirm that this work is done. {}", finding.summary);
        let final_response = message::with_evidence(&admission, &finding.evidence);
        Verdict { final_response, ..self.rule(Ruling::Stop, finding) }
    }

    fn rule(&mut self, result: Ruling, finding: Finding) -> Verdict {
        let entry = TraceEntry {
            stage: TraceStage::DefinitionOfDone,
            outcome: match result {
                Ruling::Accept => TraceOutcome::Complete,
                Ruling::Continue => TraceOutcome::Continue,
                Ruling::Stop => TraceOutcome::Finalize,
            },
            decision_code: finding.reason,
            decision_summary: finding.summary.clone(),
        };
        push_bounded(&mut self.gate.completion_trace, entry, KEPT);
        self.cx.explain(finding.reason, finding.summary.clone());
        Verdict {
            result,
            reason: finding.reason,
            cause: None,
            summary: finding.summary,
            message: None,
            final_response: String::new(),
            status: self.gate.definition.status,
            confidence: self.gate.definition.confidence,
            verification_status: finding.verification_status,
            observations: finding.observations,
            provenance: finding.provenance,
            evidence: finding.evidence,
            violations: self.can_audit().then(Vec::new),
            notes: self.can_audit().then(|| self.gate.run_state.flaky.clone()),
        }
    }
}
