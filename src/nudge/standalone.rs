//! Nudges as a record of their own, for a harness that runs its own turns.

use super::NudgeReason::*;
use super::delivery::{Delivery, DeliveryTurn, InFlight, Seam, SendFailure};
use super::reads::HostReads;
use super::{Addition, Channel, IdleContext, LastTurn, Nudges, Planning, Settings};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::machine::{Context, Description, Halt, Machine, Time, Trigger};
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[ts(rename = "ConversationMessage", optional_fields)]
pub struct Message {
    pub role: String,
    pub text: Option<String>,
    /// The names of the tools that it called.
    pub tool_calls: Option<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BusyCause {
    /// A person or a program sent a message.
    Send,
    Wake,
    /// Such as an error state. During a wake it counts as part of that wake.
    Other,
}

/// What only the host can know. A key that is left out keeps its value.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Conditions {
    pub closed: Option<bool>,
    /// A message is waiting to be sent, or is being sent.
    pub deferred_send: Option<bool>,
    pub worker_busy: Option<bool>,
    pub budget_exhausted: Option<bool>,
    /// Holds back advice about tasks, or lets it through again. The queue is left as it is.
    pub abandoned: Option<bool>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
pub enum NudgeEvent {
    /// The workstream is loaded. Only a coordinator, which is the default, earns nudges.
    Attached {
        coordinator: Option<bool>,
        user: Option<String>,
    },
    Detached {},
    /// `messages` need only reach back to the latest assistant turn, if `message_count` is given.
    Idle {
        messages: Vec<Message>,
        message_count: Option<u32>,
    },
    LeftIdle {
        by: BusyCause,
    },
    /// A person pressed Stop, or the turn was abandoned in some other way.
    Stopped {},
    Conditions(Conditions),
    Enqueue(Addition),
    Interject {
        id: Option<String>,
        text: String,
    },
    Retract {
        id: String,
    },
    Drain {
        seam: Seam,
    },
    /// The turn that a wake drain asked for is over.
    SendEnded {
        /// From the delivery. With it, a late report cannot end a newer send.
        send: Option<u32>,
        failure: Option<SendFailure>,
    },
}

#[derive(Default, Serialize, TS)]
#[ts(optional_fields)]
pub struct NudgeOutput {
    /// Whether to drain the wake seam now.
    pub wake: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub planning: Option<Planning>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NudgeStatus {
    #[default]
    Detached,
    Busy,
    Idle,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Coordinator {
    pub nudges: Nudges,
    pub(super) status: NudgeStatus,
    earns_nudges: bool,
    user: Option<String>,
    conditions: Conditions,
    sends_started: u32,
    in_flight: Option<InFlight>,
}

pub struct StandaloneNudges(pub Settings);

impl Machine for StandaloneNudges {
    type State = Coordinator;

    fn step(
        &self,
        state: &mut Coordinator,
        trigger: Trigger,
        cx: &mut Context,
    ) -> Result<(), Halt> {
        let event = match trigger {
            Trigger::Event(event) => Some(codec::read_tagged(event)?),
            _ => None,
        };
        let output = self.take(state, event.as_ref(), cx)?;
        Ok(cx.answer(&output)?)
    }

    fn describe(&self, state: &Coordinator) -> Description {
        Description { status: state.status.into(), ..Description::default() }
    }
}

impl StandaloneNudges {
    pub(super) fn take(
        &self,
        state: &mut Coordinator,
        event: Option<&NudgeEvent>,
        cx: &mut Context,
    ) -> Result<NudgeOutput, Halt> {
        if state.in_flight.as_ref().is_some_and(|sent| sent.is_overdue(cx.now)) {
            state.end_send(Some(&SendFailure::default()));
            cx.explain(Returned, "A send was never reported, so what it carried is queued again.");
        }
        let mut output = NudgeOutput::default();
        if let Some(event) = event {
            output = self.on_event(state, event, cx)?;
        }
        cx.set_deadline(state.in_flight.as_ref().and_then(|sent| sent.report_by));
        Ok(NudgeOutput { wake: state.may_wake(), ..output })
    }

    fn on_event(
        &self,
        state: &mut Coordinator,
        event: &NudgeEvent,
        cx: &mut Context,
    ) -> Result<NudgeOutput, Halt> {
        let mut output = NudgeOutput::default();
        let reads = |user| HostReads { facts: &cx.facts, settings: &self.0, user };
        let (reason, message) = match event {
            NudgeEvent::Attached { coordinator, user } => {
                (state.earns_nudges, state.user) = (coordinator.unwrap_or(true), user.clone());
                if state.status == NudgeStatus::Detached {
                    state.status = NudgeStatus::Busy;
                }
                (StateRecorded, "It is attached.".to_owned())
            }
            NudgeEvent::Detached {} => {
                state.end_turn(NudgeStatus::Detached, cx.now);
                (StateRecorded, "It is detached.".to_owned())
            }
            NudgeEvent::Idle { .. } | NudgeEvent::LeftIdle { .. }
                if state.status == NudgeStatus::Detached =>
            {
                (NotRun, "Nothing is planned until it is attached.".to_owned())
            }
            NudgeEvent::Idle { messages, message_count } => {
                state.end_turn(NudgeStatus::Idle, cx.now);
                if !state.earns_nudges {
                    cx.explain(NotRun, "Only a coordinator earns nudges.");
                    return Ok(output);
                }
                let idle = IdleContext {
                    now: cx.now,
                    message_count: message_count.unwrap_or(messages.len() as u32),
                    last_turn: &last_turn(messages),
                    tools: &self.0.tools,
                    quotes_titles: false,
                };
                let reads = reads(state.user.as_deref());
                let planning = output.planning.insert(state.nudges.plan(&idle, &reads)?);
                planning.reasons.drain(..).for_each(|reason| cx.give(reason));
                return Ok(output);
            }
            NudgeEvent::LeftIdle { by } => {
                state.leave_idle(*by);
                (StateRecorded, "It is no longer idle.".to_owned())
            }
            NudgeEvent::Stopped {} => {
                state.nudges.stop();
                (
                    StateRecorded,
                    "A person stopped it, so nothing queued will start a turn.".to_owned(),
                )
            }
            NudgeEvent::Conditions(new) => {
                state.set_conditions(new);
                (StateRecorded, "The conditions are recorded.".to_owned())
            }
            NudgeEvent::Enqueue(Addition {
                channel: Some(Channel::User | Channel::Tool), ..
            }) if state.is_in_wake() => {
                (Discarded, "Advice raised during a wake is dropped.".to_owned())
            }
            NudgeEvent::Enqueue(addition) => match state.nudges.queue.add(addition.clone())? {
                true => (Queued, "It is queued.".to_owned()),
                false => (Discarded, "Its text is empty.".to_owned()),
            },
            NudgeEvent::Interject { id, text } => {
                state.nudges.interjections.add(id.clone(), text)?;
                (Queued, "The message is queued.".to_owned())
            }
            NudgeEvent::Retract { id } => {
                state.nudges.interjections.retract(id);
                if let Some(sent) = &mut state.in_flight {
                    sent.interjections.retract(id);
                }
                (Discarded, "The message is withdrawn, unless it has been sent.".to_owned())
            }
            &NudgeEvent::Drain { seam } => {
                let exhausted = state.conditions.budget_exhausted == Some(true);
                if seam == Seam::Wake && state.in_flight.is_some() {
                    let hint = "the last wake's send is still on; send send_ended first";
                    return Err(Error::new(ErrorCode::Refused, hint).into());
                }
                let reads = reads(state.user.as_deref());
                let (mut delivery, in_flight) = state.nudges.drain(seam, exhausted, &reads)?;
                if let Some(sent) = in_flight {
                    state.in_flight.insert(sent).await_report(cx.now);
                    state.sends_started = state.sends_started.wrapping_add(1);
                    delivery.send = Some(state.sends_started);
                }
                match output.delivery.insert(delivery) {
                    Delivery { turn: DeliveryTurn::Interjection, .. } => {
                        (Delivered, "A person's message goes first.".to_owned())
                    }
                    Delivery { entries, .. } if entries.is_empty() => {
                        (NothingToDeliver, "Nothing is still due.".to_owned())
                    }
                    Delivery { entries, .. } => {
                        (Delivered, format!("{} to deliver.", counted(entries.len(), "message")))
                    }
                }
            }
            NudgeEvent::SendEnded { send, .. } if !state.awaits_report_of(*send) => {
                (Discarded, "That send is over already.".to_owned())
            }
            NudgeEvent::SendEnded { failure, .. } => {
                let said = match failure {
                    Some(_) => (Returned, "The send failed. What can be kept is queued again."),
                    None => (StateRecorded, "The send went through."),
                };
                state.end_send(failure.as_ref());
                (said.0, said.1.to_owned())
            }
        };
        cx.explain(reason, message);
        Ok(output)
    }
}

impl Coordinator {
    /// Predicates are not asked here: they are for the moment of delivery.
    fn may_wake(&self) -> bool {
        let Conditions { closed, deferred_send, worker_busy, .. } = self.conditions;
        let barred =
            [closed, deferred_send, worker_busy].contains(&Some(true)) || self.in_flight.is_some();
        self.status == NudgeStatus::Idle && !barred && self.nudges.queue.can_wake()
    }

    /// Whether a send is under way, or anything but a nudge is waiting. A nudge can be planned again.
    pub(super) fn has_undelivered(&self) -> bool {
        let Nudges { queue, interjections, .. } = &self.nudges;
        self.in_flight.is_some()
            || !interjections.queued.is_empty()
            || !queue.entries.iter().all(|entry| entry.is_nudge())
    }

    /// Whether the host has said anything that holds a wake or a nudge back.
    pub(super) fn has_conditions(&self) -> bool {
        self.conditions != Conditions::default() || self.nudges.abandoned
    }

    fn is_in_wake(&self) -> bool {
        self.in_flight.as_ref().is_some_and(|sent| sent.is_wake)
    }

    fn awaits_report_of(&self, send: Option<u32>) -> bool {
        self.in_flight.is_some() && send.is_none_or(|send| send == self.sends_started)
    }

    fn leave_idle(&mut self, by: BusyCause) {
        match by {
            BusyCause::Send => self.nudges.note_real_send(),
            // A wake that fails must not earn the next one.
            BusyCause::Other if !self.is_in_wake() => self.nudges.reset_caps(),
            BusyCause::Other | BusyCause::Wake => {}
        }
        self.status = NudgeStatus::Busy;
        if let Some(sent) = &mut self.in_flight {
            sent.is_wake &= by != BusyCause::Send;
            sent.begin_turn();
        }
    }

    fn end_turn(&mut self, status: NudgeStatus, now: Time) {
        self.status = status;
        if let Some(sent) = &mut self.in_flight {
            sent.await_report(now);
        }
    }

    fn set_conditions(&mut self, new: &Conditions) {
        let old = &mut self.conditions;
        old.closed = new.closed.or(old.closed);
        old.deferred_send = new.deferred_send.or(old.deferred_send);
        old.worker_busy = new.worker_busy.or(old.worker_busy);
        old.budget_exhausted = new.budget_exhausted.or(old.budget_exhausted);
        self.nudges.abandoned = new.abandoned.unwrap_or(self.nudges.abandoned);
    }

    fn end_send(&mut self, failure: Option<&SendFailure>) {
        if let Some((sent, failure)) = self.in_flight.take().zip(failure) {
            self.nudges.take_back(sent, failure);
        }
    }
}

fn last_turn(messages: &[Message]) -> LastTurn {
    let latest = messages.iter().rfind(|message| message.role == "assistant");
    latest.map_or_else(LastTurn::default, |message| LastTurn {
        ends_in_question: message.text.as_deref().is_some_and(text::ends_in_question),
        tool_calls: message.tool_calls.clone().unwrap_or_default(),
    })
}
