//! Starting an agent's turn, and taking in how it ended.

use super::WorkstreamReason::*;
use super::backoff::Backoff;
use super::progress::Counts;
use super::state::*;
use super::{Flow, usage};
use crate::error::{Error, ErrorCode};
use crate::gate::{Usage, add_usage};
use crate::machine::EffectId;
use crate::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const COMPACTION_WAIT_MS: u64 = 600_000;
const CRASH_BYTES: usize = 4_000;
const ACCEPTED: &str = "The agent has the message.";

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TurnWork {
    /// Becomes a `turn` when it is claimed, or vanishes if it is no longer needed by then.
    TurnDue,
    Turn(Turn),
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Turn {
    /// Counts from 1.
    pub turn: u32,
    pub message: String,
    /// No person asked for this turn.
    pub wake: bool,
    /// The last turn failed or was cut off, and this one repeats its message.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<_>", optional)]
    pub retry: bool,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum StopReason {
    Completed,
    Interrupted,
    RateLimited,
    ContextOverflow,
    Crashed,
    /// Trying again cannot help, as with a spent budget or a refused key.
    Refused,
}

#[derive(Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct TurnEnd {
    /// The agent's last message, or after a crash the end of its output.
    pub text: Option<String>,
    /// The tools that the last message called.
    pub tool_calls: Option<Vec<String>>,
    /// `completed` unless given.
    pub stop: Option<StopReason>,
    /// What went wrong, for a person to read.
    pub error: Option<String>,
    /// When a rate limit resets.
    pub retry_after_seconds: Option<u32>,
    /// Counters by name. `input_tokens`, `output_tokens` and `cost` count towards the allowance.
    #[serde(default, deserialize_with = "usage::read")]
    pub usage: Option<Usage>,
    /// The tools that the agent was not permitted to use.
    pub denied_tools: Option<Vec<String>>,
    /// The turn's number. The end of any turn but the live one is refused.
    pub turn: Option<u32>,
}

impl Flow<'_, '_> {
    pub(super) fn begin_turn(
        &mut self,
        effect: Option<EffectId>,
        sent: Prompt,
        offer: Option<Turn>,
    ) -> Result<(), Error> {
        self.ws.turns = self.ws.turns.saturating_add(1);
        self.ws.stop = Stop::default();
        self.ws.progress.heard_from_child = false;
        self.ws.phase = Phase::Turn(LiveTurn { effect, sent, started_at: self.cx.now, offer });
        self.cx.explain(TurnStarted, format!("Turn {} has started.", self.ws.turns));
        self.tell_parent(None)
    }

    /// Ends whatever is running. A message that was never taken, or that carried results, is kept.
    pub(super) fn cut_turn_short(&mut self) {
        if let Phase::Turn(LiveTurn { sent, offer, .. }) = &self.ws.phase
            && (sent.brings_results || offer.is_some())
        {
            sent.clone().add_to(&mut self.ws.outbox.unsent);
        }
        self.cancel_work();
    }

    /// No result means that the harness has taken the turn over, and will report its end.
    pub(super) fn on_turn_result(&mut self, end: Option<TurnEnd>) -> Result<(), Error> {
        match (end, &mut self.ws.phase) {
            (_, Phase::Offered { .. }) => {
                let hint =
                    "a turn_due has no result; claim it, and run the turn that the claim gives";
                return Err(Error::at(ErrorCode::Refused, "effect", hint));
            }
            (Some(end), _) => self.end_turn(end),
            (None, Phase::Turn(turn)) => {
                turn.effect = None;
                match turn.offer {
                    Some(_) => self.cx.remark(EventRecorded, "The message is on offer."),
                    None => self.cx.remark(TurnAccepted, ACCEPTED),
                }
            }
            (None, phase) => *phase = Phase::Deciding,
        }
        Ok(())
    }

    /// Succeeds once for each turn, so that of several harnesses only one runs it.
    pub(super) fn on_turn_acknowledged(&mut self, turn: u32) -> Result<(), Error> {
        if let Phase::Turn(LiveTurn { effect: None, offer, .. }) = &mut self.ws.phase
            && offer.take_if(|offer| offer.turn == turn).is_some()
        {
            self.cx.remark(TurnAccepted, ACCEPTED);
            return Ok(());
        }
        let hint = format!("turn {turn} is not on offer, so do not run it");
        Err(Error::at(ErrorCode::Stale, "turn", hint))
    }

    pub(super) fn on_turn_lost(&mut self, cause: &str) {
        let error = Some(cause.to_owned());
        self.end_turn(TurnEnd { stop: Some(StopReason::Crashed), error, ..TurnEnd::default() });
    }

    pub(super) fn on_turn_ended(&mut self, end: TurnEnd) -> Result<(), Error> {
        if let Some(turn) = end.turn.filter(|turn| *turn != self.ws.turns) {
            let hint = format!("turn {turn} has been superseded by turn {}", self.ws.turns);
            return Err(Error::at(ErrorCode::Stale, "turn", hint));
        }
        if matches!(self.ws.phase, Phase::Turn(_)) {
            self.end_turn(end);
        } else {
            self.cx.remark(NothingToDo, "That turn had already ended.");
        }
        Ok(())
    }

    fn end_turn(&mut self, end: TurnEnd) {
        let sent = match &mut self.ws.phase {
            Phase::Turn(turn) => Some(std::mem::take(&mut turn.sent)),
            _ => None,
        };
        self.cancel_work();
        self.ws.gate.run_state.left_tree = None;
        let usage = end.usage.unwrap_or_default();
        if self.rules.policy.max_tokens.is_some() && !usage.is_empty() && !usage::has_tokens(&usage)
        {
            let message = "The turn's usage has no input_tokens or output_tokens, so max_tokens cannot count it.";
            self.cx.remark(UsageNotCounted, message);
        }
        add_usage(&mut self.ws.usage, &usage);
        add_usage(&mut self.ws.allowance.usage, &usage);
        let error = end
            .error
            .as_deref()
            .map(|error| format!(": {}", text::label(error)))
            .unwrap_or_default();
        let output = end
            .text
            .as_deref()
            .filter(|_| matches!(end.stop, Some(StopReason::Crashed | StopReason::Refused)));
        self.ws.account.crash_output = output.map(|text| end_of(text, CRASH_BYTES).to_owned());
        let turn = self.ws.turns;
        let backoff = &mut self.ws.backoff;
        let (reason, cause, wait_ms) = match end.stop.unwrap_or(StopReason::Completed) {
            StopReason::Completed => {
                *backoff = Backoff::default();
                let excused = sent.is_none_or(|sent| sent.from_person || sent.brings_results);
                let uncounted = Some(if excused { Counts::Never } else { Counts::IfIdle });
                let tool_calls = end.tool_calls.unwrap_or_default();
                let denied = end.denied_tools.filter(|tools| !tools.is_empty());
                self.hear(&end.text.unwrap_or_default(), tool_calls, denied);
                self.ws.stop.uncounted = uncounted;
                return self.cx.explain(TurnEnded, format!("Turn {turn} has ended."));
            }
            StopReason::Interrupted => {
                if let Some(sent) = sent.filter(|sent| sent.brings_results) {
                    sent.add_to(&mut self.ws.outbox.unsent);
                }
                return self.on_interrupt();
            }
            // Its next turn can start afresh, so there is no compaction to wait for.
            StopReason::ContextOverflow
                if self.rules.host.forgetful == Some(true) && backoff.overflows == 0 =>
            {
                backoff.overflows = 1;
                (TurnCrashed, "The agent's context overflowed".to_owned(), None)
            }
            StopReason::ContextOverflow => {
                backoff.overflows = backoff.overflows.saturating_add(1);
                (
                    AwaitingCompaction,
                    "The agent's context overflowed".to_owned(),
                    Some(COMPACTION_WAIT_MS),
                )
            }
            StopReason::RateLimited => {
                let reset_ms = end
                    .retry_after_seconds
                    .filter(|seconds| *seconds > 0)
                    .map(|seconds| u64::from(seconds) * 1000);
                (RateLimited, format!("The agent hit a rate limit{error}"), reset_ms)
            }
            StopReason::Refused => {
                (TurnRefused, format!("Turn {turn} was refused{error}"), Some(0))
            }
            StopReason::Crashed => (TurnCrashed, format!("Turn {turn} failed{error}"), None),
        };
        if let Some(sent) = sent {
            sent.add_to(&mut self.ws.outbox.unsent);
        }
        self.ws.backoff.failed_turns =
            self.ws.backoff.failed_turns.saturating_add(u32::from(wait_ms.is_none()));
        let backoff_ms = self.rules.policy.backoff_ms(self.ws.backoff.failed_turns);
        let wait_ms = wait_ms.unwrap_or(backoff_ms);
        // A wait or the last failure's hold names the cause, and in these cases neither follows.
        let at_once = wait_ms == 0
            && reason != TurnRefused
            && self.ws.backoff.failed_turns < self.rules.policy.failures();
        if at_once || self.ws.paused || self.ws.nudges.interjections.render().is_some() {
            self.cx.explain(reason, format!("{}.", cause.trim_end_matches('.')));
        }
        self.wait_after(reason, cause, wait_ms);
    }
}

/// The end of an answer is where a question or a conclusion stands.
pub(super) fn end_of(answer: &str, bytes: usize) -> &str {
    &answer[answer.ceil_char_boundary(answer.len().saturating_sub(bytes))..]
}
