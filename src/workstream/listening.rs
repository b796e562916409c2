//! What the agent's answer asks for: a decision, time to wait, or tools that it was denied.

use super::Flow;
use super::WorkstreamReason::*;
use super::state::{Phase, Stop};
use super::turn::end_of;
use crate::answer::Answer;
use crate::machine::{Halt, Time};
use crate::nudge::LastTurn;
use crate::text;
use serde::{Deserialize, Serialize};

const ANSWER_BYTES: usize = 64 << 10;
const RECALLED_BYTES: usize = 1_000;
const FIRST_WAIT_MS: u64 = 30_000;
const LONGEST_WAIT_MS: u64 = 1_800_000;

/// The agent has been waiting on outside work since it last got anywhere.
#[derive(Clone, Serialize, Deserialize)]
pub struct OutsideWait {
    since: Time,
    /// How often it has been checked on.
    rounds: u32,
    pub until: Option<Time>,
}

impl Flow<'_, '_> {
    pub(super) fn hear(
        &mut self,
        text: &str,
        tool_calls: Vec<String>,
        denied: Option<Vec<String>>,
    ) {
        let answer = Answer::read(text);
        // An answer that a program reads waits for no one.
        let is_heard = self.rules.host.answer_only != Some(true) && tool_calls.is_empty();
        let question = is_heard.then(|| answer.question()).flatten();
        self.ws.stop = Stop {
            text: end_of(text, ANSWER_BYTES).to_owned(),
            completed: true,
            last_turn: LastTurn { ends_in_question: question.is_some(), tool_calls },
            blocked: answer.blocked(),
            waits: is_heard && !self.ws.children.any_active() && answer.waits(),
            denied: denied.filter(|_| is_heard).map(|tools| text::some_of(&tools, 6)),
            ..Stop::default()
        };
        // A later turn, as for a child's result, does not take a question back.
        self.ws.question = question.or(self.ws.question.take());
        self.ws.stop.last_turn.ends_in_question |= self.ws.question.is_some();
    }

    /// The sentence that puts the agent's open question to a person.
    pub(super) fn open_question(&self) -> Option<String> {
        // Records of format 1 hold only the answer.
        let last_line = || self.ws.stop.text.trim_end().lines().next_back();
        let asked = self.ws.stop.last_turn.asked().then(last_line).flatten();
        Some(format!("The agent asks: {}", text::one_line(self.ws.question.as_deref().or(asked)?)))
    }

    /// Says whether the stop is decided, because the turn could not do its work.
    pub(super) fn attend_to_denial(&mut self, got_anywhere: bool) -> Result<bool, Halt> {
        let Some(tools) = self.ws.stop.denied.take().filter(|_| !got_anywhere) else {
            return Ok(false);
        };
        let message = format!("The agent changed nothing, and was not permitted to use: {tools}.");
        self.ws.stop.completed = false;
        self.hold(ToolsDenied, message).map(|()| true)
    }

    /// Says whether the stop is decided, because the agent waits on outside work.
    pub(super) fn attend_to_wait(&mut self) -> Result<bool, Halt> {
        if !self.ws.stop.waits || self.is_hooked() || self.ws.nudges.abandoned {
            return Ok(false);
        }
        let now = self.cx.now;
        let begun = OutsideWait { since: now, rounds: 0, until: None };
        let wait = self.ws.progress.outside.get_or_insert(begun);
        let waited = now.saturating_sub(wait.since);
        if wait.until.is_none() && waited >= self.rules.policy.outside_wait_ms() {
            let message = format!(
                "The agent has waited {} for outside work (workstream.max_wait_seconds).",
                text::duration(waited)
            );
            self.ws.stop.completed = false;
            return self.hold(WaitedTooLong, message).map(|()| true);
        }
        let interval = (FIRST_WAIT_MS << wait.rounds.min(10)).min(LONGEST_WAIT_MS);
        let until = *wait.until.get_or_insert(now.saturating_add(interval));
        if now < until {
            let again = text::duration(until - now);
            self.wait(
                AwaitingOutsideWork,
                format!("The agent waits for outside work. Asking again in {again}."),
            );
            return Ok(true);
        }
        (wait.until, wait.rounds) = (None, wait.rounds.saturating_add(1));
        self.ws.phase = Phase::Deciding;
        self.ws.outbox.reminder = Some(format!(
            "You have been waiting for {}. See whether that is over, and carry on if it is. If not, \
             say that you are still waiting. You last said:\n{}",
            text::duration(waited),
            text::quote(end_of(&self.ws.stop.text, RECALLED_BYTES))
        ));
        self.wake().map(|()| true)
    }
}
