//! What a person does from the page or the command line, beyond writing, pausing and resuming.

use super::WorkstreamReason::{self, EventRecorded};
use super::children::ChildOutcome;
use super::event::HumanMessage;
use super::person::check_message;
use super::state::Phase;
use super::{Flow, WorkstreamOutcome};
use crate::error::{Error, ErrorCode};
use crate::machine::Halt;
use crate::text;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

/// A `human_message` does one thing or the other by how the workstream stands when it arrives,
/// which a person cannot know. These say which is meant.
#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type")]
pub enum SteeringEvent {
    /// For the task under way. It waits out a pause, and is refused as stale once the task has ended.
    Interject { text: String },
    /// More to do on a task that has ended, which keeps its title.
    FollowUp { text: String },
}

impl SteeringEvent {
    pub(super) fn is(event: &Value) -> bool {
        matches!(event["type"].as_str(), Some("interject" | "follow_up"))
    }
}

impl Flow<'_, '_> {
    pub(super) fn on_steering(&mut self, event: SteeringEvent) -> Result<(), Error> {
        let (SteeringEvent::Interject { text } | SteeringEvent::FollowUp { text }) = &event;
        check_message(text, "text")?;
        let text = match event {
            SteeringEvent::Interject { .. } if self.ws.has_ended() => {
                return Err(Error::new(
                    ErrorCode::Stale,
                    "The task has ended, so the agent did not get this.",
                ));
            }
            SteeringEvent::Interject { text } if self.ws.paused => {
                self.cx.remark(EventRecorded, "The agent gets your message once you resume.");
                return self.ws.nudges.interjections.add_whole(None, &text);
            }
            // The cancelled task goes on, since a new one would accept any test that it had bent.
            SteeringEvent::FollowUp { text } if self.ws.phase == Phase::Cancelled => {
                self.ws.phase = Phase::Held(WorkstreamReason::Interrupted);
                text
            }
            SteeringEvent::FollowUp { text } if self.ws.has_ended() => {
                let task = &self.ws.task;
                self.say(format!(
                    "{task}\n\nThe work on that has ended. The person now asks:\n{text}"
                ))?;
                self.ws.account.follow_up = text.trim().lines().next().map(text::label);
                return Ok(());
            }
            SteeringEvent::Interject { text } | SteeringEvent::FollowUp { text } => text,
        };
        self.say(text)
    }

    pub(super) fn say(&mut self, text: String) -> Result<(), Error> {
        self.on_message(HumanMessage { text, delivered: None, message_id: None, parent: None })
    }

    /// `tree` is the work's fingerprint, from a sender that has read it.
    pub(super) fn on_cancel(&mut self, tree: Option<String>) -> Result<(), Halt> {
        self.cx.drop_notifications();
        if self.is_over() {
            return Ok(());
        }
        self.cut_turn_short();
        self.judge().abandon_run();
        self.cancel_children()?;
        let run_state = &mut self.ws.gate.run_state;
        run_state.left_tree = run_state.left_tree.take().or(tree);
        self.leave_tree()?;
        (self.ws.phase, self.ws.paused) = (Phase::Cancelled, false);
        self.ws.account.stopped_at = Some(self.cx.now);
        self.output.outcome = Some(WorkstreamOutcome::Cancelled);
        let message = "A person cancelled it. The files are as the agent left them.";
        self.cx.explain(WorkstreamReason::Cancelled, message);
        Ok(self.tell_parent(Some((ChildOutcome::Failed, "A person cancelled it.".to_owned())))?)
    }
}
