//! Draining at a seam, and what happens when the send that follows fails.

use super::interjections::Interjections;
use super::queue::Entries;
use super::{Channel, Nudges, Reads};
use crate::machine::{Halt, Time};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A send that is neither running nor reported for this long is taken to have died with its host.
const HANDOFF_MS: u64 = 60_000;

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Seam {
    User,
    Tool,
    Wake,
}

#[derive(Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum DeliveryTurn {
    /// Start no turn. At the user and tool seams, add `entries` to the one that is running.
    None,
    /// Start a turn with an empty user message tagged `user_tag`, then each entry as a system one.
    Wake,
    /// Send `text` as the person's own message, and drain the user seam as for any other.
    Interjection,
}

#[derive(Serialize, TS)]
pub struct Delivery {
    pub turn: DeliveryTurn,
    /// The number to give `send_ended`, if there is a turn to start.
    pub send: Option<u32>,
    pub user_tag: Option<&'static str>,
    pub text: Option<String>,
    pub entries: Entries,
}

/// What was handed to the host for a turn, kept until the host says how the send went.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InFlight {
    pub entries: Entries,
    pub interjections: Interjections,
    /// False once a real send has taken its place.
    pub is_wake: bool,
    /// `None` while its turn runs.
    pub report_by: Option<Time>,
    turn_began: bool,
}

impl InFlight {
    /// Only the first turn can be this send's, so later ones do not put off the report.
    pub fn begin_turn(&mut self) {
        if !self.turn_began {
            (self.turn_began, self.report_by) = (true, None);
        }
    }

    pub fn await_report(&mut self, now: Time) {
        self.report_by.get_or_insert(now.saturating_add(HANDOFF_MS));
    }

    pub fn is_overdue(&self, now: Time) -> bool {
        self.report_by.is_some_and(|time| time <= now)
    }
}

#[derive(Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct SendFailure {
    /// A person cancelled it, so their own messages are not sent again.
    pub cancelled: Option<bool>,
    /// The user message had reached the conversation.
    pub appended: Option<bool>,
    /// How many of the entries had reached it.
    pub delivered: Option<u32>,
}

impl Nudges {
    pub(super) fn drain(
        &mut self,
        seam: Seam,
        budget_exhausted: bool,
        reads: &dyn Reads,
    ) -> Result<(Delivery, Option<InFlight>), Halt> {
        let of = |turn, entries| Delivery { turn, send: None, user_tag: None, text: None, entries };
        if seam != Seam::Wake {
            let own = if seam == Seam::User { Channel::User } else { Channel::Tool };
            let entries = self.queue.drain(&[own, Channel::Any, Channel::Quiet], reads)?;
            return Ok((of(DeliveryTurn::None, entries), None));
        }
        // With no budget the send would be refused, and nobody would be there to see it.
        let interjections = if budget_exhausted {
            Interjections::default()
        } else {
            std::mem::take(&mut self.interjections)
        };
        if let text @ Some(_) = interjections.render() {
            self.queue.drop_nudges();
            let delivery = Delivery { text, ..of(DeliveryTurn::Interjection, Vec::new()) };
            return Ok((delivery, Some(InFlight { interjections, ..InFlight::default() })));
        }
        let entries = self.queue.drain_for_wake(reads, false)?;
        if entries.is_empty() {
            return Ok((of(DeliveryTurn::None, entries), None));
        }
        let in_flight = InFlight { entries: entries.clone(), is_wake: true, ..InFlight::default() };
        Ok((
            Delivery { user_tag: Some("system_nudge"), ..of(DeliveryTurn::Wake, entries) },
            Some(in_flight),
        ))
    }

    /// Nothing comes back able to start a wake, or a send that keeps failing would loop.
    pub(super) fn take_back(&mut self, sent: InFlight, failure: &SendFailure) {
        let delivered = failure.delivered.unwrap_or(0) as usize;
        self.queue.return_quietly(sent.entries.into_iter().skip(delivered).collect());
        if failure.cancelled != Some(true) && failure.appended != Some(true) {
            self.interjections.restore(sent.interjections);
        }
    }
}
