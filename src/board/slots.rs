//! The board's own records: a queue of the cards that want a worker, of which the first few have one,
//! and a queue of the chains that want to land, of which only the first may.

use super::BoardReason;
use crate::codec;
use crate::error::ErrorCode;
use crate::machine::{Context, Description, Halt, Machine, Trigger, backoff_ms};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Follows the key of the queue for workers.
pub const LANDING_QUEUE: &str = "-landing";

/// A chain numbers its requests, so that a late release cannot undo a later request.
#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct Ticket {
    /// The chain's key.
    pub chain: String,
    pub number: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SlotEvent {
    pub ticket: Ticket,
    pub wanted: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ToChain {
    SlotGranted { ticket: u32 },
    LandingGranted { ticket: u32 },
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    tickets: Vec<Ticket>,
    granted: usize,
}

impl Queue {
    /// The tickets that have a worker, and those that wait for one.
    pub fn split(mut self) -> (Vec<Ticket>, Vec<Ticket>) {
        let waiting = self.tickets.split_off(self.granted.min(self.tickets.len()));
        (self.tickets, waiting)
    }
}

pub struct Slots {
    pub workers: usize,
}

impl Machine for Slots {
    type State = Queue;

    fn step(&self, queue: &mut Queue, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        match trigger {
            Trigger::Event(event) => {
                let SlotEvent { ticket, wanted } = codec::read(event, ErrorCode::InvalidEvent)?;
                match queue.tickets.iter().position(|queued| *queued == ticket) {
                    None if wanted => queue.tickets.push(ticket),
                    Some(index) if !wanted => {
                        queue.tickets.remove(index);
                        queue.granted -= usize::from(index < queue.granted);
                    }
                    _ => {}
                }
                let is_landing = cx.id.ends_with(LANDING_QUEUE);
                let slots = if is_landing { 1 } else { self.workers };
                for Ticket { chain, number } in queue.tickets.iter().take(slots).skip(queue.granted)
                {
                    let grant = match is_landing {
                        true => ToChain::LandingGranted { ticket: *number },
                        false => ToChain::SlotGranted { ticket: *number },
                    };
                    cx.send(chain, &grant)?;
                    queue.granted += 1;
                }
                let waiting = queue.tickets.len().saturating_sub(queue.granted);
                cx.explain(
                    BoardReason::SlotsChanged,
                    format!("{} at work, and {waiting} waiting.", queue.granted),
                );
            }
            Trigger::Lost { effect, attempt, .. } => {
                cx.postpone(effect, backoff_ms(1_000, attempt))
            }
            _ => {}
        }
        Ok(())
    }

    fn describe(&self, queue: &Queue) -> Description {
        Description {
            status: if queue.tickets.is_empty() { "idle" } else { "busy" },
            ..Description::default()
        }
    }
}
