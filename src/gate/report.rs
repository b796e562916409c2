//! Observations, the timeline, the completion trace and the turn summary.

use super::output::CheckKind;
use super::state::{DefinitionOfDone, GateStatus, VerificationStatus};
use super::{Check, Evidence, Gate, GateReason};
use crate::machine::Time;
use crate::push_bounded;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use ts_rs::TS;

pub const KEPT: usize = 24;
/// A large workspace has more, and would fill the record with them.
const OBSERVED_CHECKS: usize = 128;
const MEMORY_SECTION: &str = "definition_of_done";

/// Counters by name, such as `input_tokens`.
pub type Usage = BTreeMap<String, f64>;

pub fn add_usage(total: &mut Usage, more: &Usage) {
    for (name, amount) in more {
        let sum = total.entry(name.clone()).or_default();
        // JSON has no infinity, and a counter never goes down.
        *sum = (*sum + amount.max(0.0)).min(f64::MAX);
    }
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct Observation {
    pub status: VerificationStatus,
    pub summary: String,
    pub command: Option<String>,
    pub kind: Option<CheckKind>,
    pub exit_code: Option<i32>,
    pub detail: Option<String>,
    pub attempt_id: Option<String>,
    pub attempt_number: Option<u32>,
}

impl Observation {
    pub fn new(status: VerificationStatus, summary: impl Into<String>) -> Self {
        Self {
            status,
            summary: summary.into(),
            command: None,
            kind: None,
            exit_code: None,
            detail: None,
            attempt_id: None,
            attempt_number: None,
        }
    }

    pub fn of_check(check: &Check, status: VerificationStatus, summary: &str) -> Self {
        let command = Some(check.command.clone());
        Self { command, kind: Some(check.kind), ..Self::new(status, summary) }
    }

    pub fn of_result(evidence: &Evidence) -> Self {
        Self {
            command: Some(evidence.command.clone()),
            kind: Some(evidence.kind),
            exit_code: evidence.reading.exit_code,
            detail: Some(evidence.reading.detail.clone()),
            ..Self::new(evidence.status, evidence.headline())
        }
    }

    pub fn in_attempt(self, definition: &DefinitionOfDone) -> Self {
        let attempt_number = Some(definition.verification_attempt_counter);
        Self { attempt_id: Some(definition.attempt_id()), attempt_number, ..self }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TimelineKind {
    VerifySkip,
    VerifyObservation,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[expect(clippy::enum_variant_names, reason = "the names are the reason codes")]
pub enum TimelineReason {
    VerificationNotRequired,
    VerificationPlanned,
    VerificationPending,
    VerificationStale,
    VerificationCommandPassed,
    VerificationCommandFailed,
    VerificationCommandSkipped,
    VerificationCommandsMissing,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct TimelineEntry {
    pub at: Time,
    pub kind: TimelineKind,
    pub reason_code: TimelineReason,
    pub observations: Vec<Observation>,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TraceOutcome {
    Continue,
    Complete,
    Finalize,
}

#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum TraceStage {
    DefinitionOfDone,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct TraceEntry {
    pub stage: TraceStage,
    pub outcome: TraceOutcome,
    pub decision_code: GateReason,
    pub decision_summary: String,
}

/// What the host knows about a turn that has ended.
#[derive(Default, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TurnRecord {
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(as = "Option<_>")]
    pub usage: Usage,
    pub tool_results: Option<u32>,
    pub iterations: Option<u32>,
    /// The host's own trace events, handed back in the summary.
    #[serde(deserialize_with = "crate::codec::null_as_default")]
    #[ts(type = "unknown[]", optional)]
    pub trace: Vec<Value>,
}

#[derive(Serialize, TS)]
pub struct MemoryOffer {
    pub section: &'static str,
    /// Commands and outcomes, never their output. Empty when there is no evidence.
    pub text: String,
}

#[derive(Serialize, TS)]
pub struct TurnSummary {
    pub run_id: String,
    pub usage: Usage,
    pub cumulative_usage: Usage,
    #[ts(type = "unknown[]")]
    pub trace: Vec<Value>,
    pub completion_trace: Vec<TraceEntry>,
    pub completion_decision_code: Option<GateReason>,
    pub completion_decision_summary: Option<String>,
    pub memory_offer: Option<MemoryOffer>,
}

impl Gate {
    /// Adds one timeline entry for observations that share a status.
    pub(super) fn observe(&mut self, at: Time, observations: Vec<Observation>) {
        use {TimelineReason::*, VerificationStatus::*};
        let Some(first) = observations.first() else { return };
        let reason_code = match first.status {
            Skipped if first.command.is_none() => VerificationNotRequired,
            Planned => VerificationPlanned,
            Pending => VerificationPending,
            Stale => VerificationStale,
            Passed => VerificationCommandPassed,
            Failed => VerificationCommandFailed,
            Skipped => VerificationCommandSkipped,
            Missing => VerificationCommandsMissing,
        };
        let kind = match reason_code {
            VerificationNotRequired => TimelineKind::VerifySkip,
            _ => TimelineKind::VerifyObservation,
        };
        push_bounded(
            &mut self.timeline,
            TimelineEntry { at, kind, reason_code, observations },
            KEPT,
        );
    }

    pub(super) fn observe_checks(
        &mut self,
        at: Time,
        checks: &[Check],
        status: VerificationStatus,
        summary: &str,
    ) {
        let observed =
            |check| Observation::of_check(check, status, summary).in_attempt(&self.definition);
        self.observe(at, checks.iter().take(OBSERVED_CHECKS).map(observed).collect());
    }

    pub fn finish_turn(&mut self, run_id: &str, turn: TurnRecord) -> TurnSummary {
        let mut usage = turn.usage;
        usage.insert("tool_calls".to_owned(), turn.tool_results.unwrap_or(0).into());
        usage.insert("iterations".to_owned(), turn.iterations.unwrap_or(0).into());
        add_usage(&mut self.cumulative_usage, &usage);
        *self.cumulative_usage.entry("turns".to_owned()).or_default() += 1.0;

        let memory_offer = (self.definition.status == GateStatus::Done).then(|| {
            let lines: Vec<_> = self.definition.evidence.iter().map(Evidence::headline).collect();
            MemoryOffer { section: MEMORY_SECTION, text: lines.join("\n") }
        });
        let completion_trace = std::mem::take(&mut self.completion_trace);
        let last = completion_trace.last();
        if let Some(offer) =
            memory_offer.as_ref().filter(|offer| last.is_some() && !offer.text.is_empty())
        {
            let notes = self.memory.entry(offer.section.to_owned()).or_default();
            push_bounded(notes, offer.text.clone(), KEPT);
        }
        TurnSummary {
            run_id: run_id.to_owned(),
            usage,
            cumulative_usage: self.cumulative_usage.clone(),
            trace: turn.trace,
            completion_decision_code: last.map(|entry| entry.decision_code),
            completion_decision_summary: last.map(|entry| entry.decision_summary.clone()),
            completion_trace,
            memory_offer,
        }
    }
}
