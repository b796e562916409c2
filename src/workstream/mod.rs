//! A workstream is one agent at work. Each time it stops, this gives one outcome: continue, wait,
//! done, failed, or needs a person.
//!
//! `decide.rs` has the order of the rules. A person's word comes first, then the agent's own
//! `BLOCKED:`, then open tasks and running children (nudges), and last the checks (the gate).
//!
//! It asks the host for whatever those parts ask. Its effects are turns, runs of checks, messages
//! to a parent or a child, and the handoff to post-task work. Any host can commit an event, but
//! only the workstream's own host reads facts and performs effects.
//!
//! What always holds:
//! - It never stalls in silence: it is running, has a deadline, has ended or asks for a person.
//! - It never loops: wakes, time, tokens and cost are limited between two words from a person.
//! - No wake starts during a pause, and no message or child's result is lost.
//! - Only a person changes the checks that it is held to (`pinning.rs`).

mod account;
mod allowance;
mod background;
mod backoff;
mod children;
mod conversation;
mod courtesy;
mod decide;
mod event;
mod handoff;
mod hook_event;
mod listening;
mod outstanding;
mod person;
mod pinning;
mod policy;
mod progress;
mod prompt;
mod reason;
mod state;
mod steering;
mod todos;
mod turn;
mod usage;
mod vanished;
mod verify;

pub use event::WorkstreamEvent;
use handoff::Handoff;
pub use handoff::HandoffWork;
pub use hook_event::HookEvent;
pub use pinning::{PolicyUpdate, pins_differ};
pub use policy::{Host, WorkstreamPolicy};
pub use reason::WorkstreamReason;
pub use state::{Workstream, WorkstreamStatus};
pub use steering::SteeringEvent;
pub use turn::{Turn, TurnWork};

use crate::error::{Error, ErrorCode};
use crate::gate::{self, Judge, Verdict};
use crate::machine::{
    Context, Description, Halt, Machine, Notifier, NotifyEvent, Trigger, host_went_away,
};
use crate::{codec, nudge, text};
use serde::Serialize;
use state::Phase;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WorkstreamOutcome {
    Continue,
    Wait,
    Done,
    NeedsHuman,
    Failed,
    Cancelled,
}

#[derive(Clone, Default, Serialize, TS)]
pub struct WorkstreamOutput {
    /// Present when this decision reached one, so that each is announced once.
    pub outcome: Option<WorkstreamOutcome>,
    pub verdict: Option<Verdict>,
    /// For a hook to keep, and to answer `lastRun` with.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub last_run: Option<gate::LastRun>,
    /// For a hook to pass on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub background: Option<background::BackgroundNews>,
}

pub struct Workstreams {
    pub policy: WorkstreamPolicy,
    pub gate: gate::Settings,
    pub nudge: nudge::Settings,
    pub host: Host,
    pub notifier: Notifier,
    pub has_post_task_model: bool,
}

/// A workstream at work on one decision.
struct Flow<'a, 'cx> {
    ws: &'a mut Workstream,
    rules: &'a Workstreams,
    cx: &'a mut Context<'cx>,
    output: WorkstreamOutput,
}

impl<'cx> Flow<'_, 'cx> {
    fn judge(&mut self) -> Judge<'_, 'cx> {
        Judge::new(&mut self.ws.gate, &self.rules.gate, self.cx)
    }

    /// A person knows of their own pause or interrupt, and a child reports to its parent.
    fn notify(&mut self) -> Result<(), Error> {
        use WorkstreamReason::{Interrupted, Paused};
        let run_state = &self.ws.gate.run_state;
        let event = match self.ws.phase {
            _ if self.output.outcome.is_none() || self.ws.parent.is_some() => return Ok(()),
            Phase::Held(Paused | Interrupted) => return Ok(()),
            Phase::Held(_) => NotifyEvent::NeedsHuman,
            Phase::Failed => NotifyEvent::Failed,
            Phase::Done if run_state.notes.is_empty() => NotifyEvent::Done,
            Phase::Done => NotifyEvent::DoneWithNotes,
            _ => return Ok(()),
        };
        self.tell_person(event)
    }

    fn tell_person(&mut self, event: NotifyEvent) -> Result<(), Error> {
        let notes: Vec<_> =
            self.ws.gate.run_state.notes.iter().map(|note| note.message.clone()).collect();
        self.rules.notifier.tell(self.cx, event, self.rules.describe(self.ws), self.cx.id, &notes)
    }
}

impl Machine for Workstreams {
    type State = Workstream;

    fn step(&self, ws: &mut Workstream, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        let checks = ws.gate.running_effect();
        let turn = ws.phase.effect();
        let mut flow = Flow { ws, rules: self, cx, output: WorkstreamOutput::default() };
        match trigger {
            Trigger::Event(event) if flow.is_hooked() => flow.on_conversation_event(event)?,
            Trigger::Event(event) if SteeringEvent::is(event) => {
                flow.on_steering(codec::read_tagged(event)?)?
            }
            Trigger::Event(event) => flow.on_event(codec::read_tagged(event)?)?,
            Trigger::Claim(effect) if Some(effect) == turn => {
                flow.reading(&|flow| flow.deliver(effect))?
            }
            Trigger::Result(effect, result) if Some(effect) == turn => {
                flow.on_turn_result(codec::read(result, ErrorCode::InvalidEvent)?)?;
            }
            Trigger::Lost { effect, cause, .. } if Some(effect) == turn => flow.on_turn_lost(cause),
            Trigger::Result(effect, result) if Some(effect) == checks => {
                flow.end_checks(&|judge| judge.take_results(result))?
            }
            Trigger::Lost { effect, cause, .. }
                if Some(effect) == checks && !host_went_away(cause) && !flow.is_hooked() =>
            {
                flow.back_off(format!("The checks could not be run: {}", text::label(cause)))?
            }
            Trigger::Lost { effect, attempt, cause } if Some(effect) == checks => {
                flow.end_checks(&|judge| judge.lose_run(effect, attempt, cause))?
            }
            Trigger::Lost { effect, attempt, cause } => {
                flow.cx.postpone(effect, self.policy.backoff_ms(attempt).max(1_000));
                let message = format!("Another record could not be told: {}.", text::label(cause));
                flow.cx.remark(WorkstreamReason::SendFailed, message);
            }
            _ => {}
        }
        flow.advance()?;
        if flow.ws.phase == Phase::Cancelled && turn.or(checks).is_some() && !flow.is_hooked() {
            // So that its host looks now, and not at its next renewal.
            flow.cx.set_deadline(Some(flow.cx.now));
        }
        flow.notify()?;
        let output = flow.output;
        if output.outcome.is_some() || output.verdict.is_some() || output.background.is_some() {
            cx.answer(&output)?;
        }
        Ok(())
    }

    fn describe(&self, ws: &Workstream) -> Description {
        Description {
            status: ws.status().into(),
            title: ws.title(),
            dir: self.host.cwd.clone(),
            turns: ws.turns,
        }
    }
}
