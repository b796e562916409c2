//! What a host can tell a workstream.

use super::Flow;
use super::WorkstreamReason::*;
use super::children::{ChildOutcome, Parent};
use super::state::Phase;
use super::turn::TurnEnd;
use crate::error::{Error, ErrorCode};
use crate::gate::ToolUse;
use crate::machine::Halt;
use crate::nudge::{Addition, Channel};
use crate::text;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
pub enum WorkstreamEvent {
    HumanMessage(HumanMessage),
    /// Withdraws a message that is waiting for a turn to end.
    Retract {
        message_id: String,
    },
    /// The harness takes a turn that is on offer.
    TurnAcknowledged {
        turn: u32,
    },
    TurnEnded(TurnEnd),
    ToolUsed(ToolUse),
    /// The agent's context has been made smaller after it overflowed.
    Compacted {},
    /// A person stopped the turn.
    Interrupt {},
    Pause {},
    Resume {
        /// Something to tell the agent, such as the answer to its question.
        text: Option<String>,
        /// Accept the checks as they are now.
        repin: Option<bool>,
        /// With `repin`: the fingerprint that the person was shown, in place of the files as they are.
        #[ts(skip)]
        tree: Option<String>,
    },
    /// Ends the turn and the checks, and asks nothing more of anyone.
    Cancel {
        #[ts(skip)]
        tree: Option<String>,
    },
    /// With a `task`, the child is started as a workstream, and reports its own end.
    ChildStarted {
        child: String,
        attempt: Option<u32>,
        task: Option<String>,
    },
    /// A sign of life, which keeps a child from counting as lost.
    ChildActive {
        child: String,
        attempt: Option<u32>,
    },
    ChildEnded {
        child: String,
        attempt: Option<u32>,
        outcome: Option<ChildOutcome>,
        result: Option<String>,
    },
    /// The agent has the result already, so it is not woken for it.
    ChildResultRead {
        child: String,
        attempt: Option<u32>,
    },
    /// Something other than the agent changed the task list.
    TasksChanged {},
    /// Anything else for the agent to hear. Unless it is `quiet`, it wakes the agent.
    News {
        kind: String,
        text: String,
        quiet: Option<bool>,
    },
}

/// The first, and the first after `done`, starts a task. During a turn it waits for the end.
#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct HumanMessage {
    pub text: String,
    /// The harness has already given it to the agent.
    pub delivered: Option<bool>,
    /// For `retract`.
    pub message_id: Option<String>,
    #[ts(skip)]
    pub parent: Option<Parent>,
}

impl Flow<'_, '_> {
    pub(super) fn on_event(&mut self, event: WorkstreamEvent) -> Result<(), Halt> {
        use WorkstreamEvent as Event;
        match event {
            Event::HumanMessage(message) => self.on_message(message)?,
            _ if self.ws.phase == Phase::New && !self.is_hooked() => {
                let hint = "this workstream has no task yet; send a human_message first";
                return Err(Error::new(ErrorCode::Refused, hint).into());
            }
            Event::Retract { message_id } => self.on_retract(&message_id),
            Event::TurnAcknowledged { turn } => self.on_turn_acknowledged(turn)?,
            Event::TurnEnded(end) => self.on_turn_ended(end)?,
            Event::ToolUsed(tool) => {
                if tool.failed == Some(true) {
                    let name = tool.name.as_deref().unwrap_or(tool.kind.into());
                    self.note_failure(&format!("The tool {} failed.", text::label(name)));
                }
                self.judge().record_tool(tool);
                self.cx.remark(EventRecorded, "The tool's use is recorded.");
            }
            Event::Compacted {} => {
                let backoff = &mut self.ws.backoff;
                backoff
                    .wait
                    .take_if(|wait| wait.reason == AwaitingCompaction && backoff.overflows < 2);
                self.cx.remark(EventRecorded, "The context has been compacted.");
            }
            Event::Interrupt {} => self.on_interrupt(),
            Event::Pause {} => self.on_pause(),
            Event::Resume { text, repin, tree } => {
                self.on_resume(text, repin == Some(true))?;
                self.repin_as_shown(tree);
            }
            Event::Cancel { tree } => self.on_cancel(tree)?,
            Event::ChildStarted { child, attempt, task } => {
                self.on_child_started(&child, attempt, task)?
            }
            Event::ChildActive { child, attempt } => self.on_child_active(&child, attempt)?,
            Event::ChildEnded { child, attempt, outcome, result } => {
                let outcome = outcome.unwrap_or(ChildOutcome::Done);
                self.on_child_ended(&child, attempt, outcome, &result.unwrap_or_default())?;
            }
            Event::ChildResultRead { child, attempt } => {
                self.on_child_result_read(&child, attempt)?
            }
            Event::TasksChanged {} => self.cx.remark(EventRecorded, "The task list has changed."),
            Event::News { kind, text, quiet } => {
                // After an interrupt, only children may wake the agent.
                let channel =
                    (quiet == Some(true) || self.ws.nudges.abandoned).then_some(Channel::Quiet);
                let metadata = Default::default();
                match self.ws.nudges.queue.add(Addition {
                    kind,
                    text,
                    channel,
                    metadata,
                    cap: None,
                    recheck: None,
                })? {
                    true => self.cx.remark(EventRecorded, "The news is queued."),
                    false => self.cx.remark(NothingToDo, "The news is empty."),
                }
                self.hold_the_gate();
            }
        }
        Ok(())
    }
}
