//! What every record shares: the decision that changes it, its effects and leases, and its journal.
//!
//! A kind of record implements [`Machine`]. It is handed its state and one [`Trigger`], and uses a
//! [`Context`] to read facts, start effects, set a deadline and give reasons. This module does the
//! rest: it ignores repeated events, grants and expires leases, and writes the journal entry.
//!
//! What always holds:
//! - A decision is a pure function of the policy, the record, the input, the time and the facts,
//!   and its journal entry holds all of those that it used. So it can be replayed.
//! - A decision that halts changes nothing.
//! - An effect is stored before it is performed, and only its live attempt can report a result.
//! - A record's time never runs backwards, whatever the host's clock does.

mod apply;
mod context;
mod decide;
mod facts;
mod journal;
mod notify;
mod record;

pub use apply::{Input, MachineReason, apply, repeated_event};
pub use context::{Context, MachineWork, Reason};
pub use decide::{Due, Outcome, Request, Summary, decide};
pub use facts::{Answer, Fact, Facts, Need, OrIfUnread, Reply, StepResult, all, failed_read};
pub use journal::{Decision, Entry};
pub use notify::{Notifier, NotifyEvent, NotifyTarget, NotifyWork};
pub use record::{Effect, FORMAT, LEASE_MS, ProcessGroup, Record, unknown_format};

use crate::codec;
use crate::error::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

/// Milliseconds since the epoch.
pub type Time = u64;
/// Counts up from 1 within a record.
pub type EffectId = u64;

/// The cause of a loss that its executor did not report.
pub const LEASE_EXPIRED: &str = "its process went away";

/// Whether an effect was lost with its executor, and did not itself fail. The shim gives the second cause.
pub fn host_went_away(cause: &str) -> bool {
    matches!(cause, LEASE_EXPIRED | "its host shut down")
}

/// Why a decision could not go on.
#[derive(Debug)]
pub enum Halt {
    /// The host must read these, and the decision then starts over with the answers at hand.
    Need(Vec<Need>),
    /// A callback failed. A machine may deal with that, and otherwise it is an error like any other.
    ReadFailed(Error),
    Error(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

/// What can happen to a record.
pub enum Trigger<'a> {
    Event(&'a Value),
    /// An executor is about to begin this effect. It can still be rewritten or cancelled.
    Claim(EffectId),
    Result(EffectId, &'a Value),
    /// The effect's executor failed or vanished. It is offered again unless it is cancelled.
    Lost {
        effect: EffectId,
        attempt: u32,
        cause: &'a str,
    },
    Deadline,
}

/// One kind of record. The value holds the policy, and the state is handed in.
pub trait Machine {
    type State: Default + Serialize + DeserializeOwned;

    fn step(&self, state: &mut Self::State, trigger: Trigger, cx: &mut Context)
    -> Result<(), Halt>;

    fn describe(&self, state: &Self::State) -> Description;
}

/// What a list of records shows about one.
#[derive(Default)]
pub struct Description {
    pub status: &'static str,
    pub title: String,
    pub dir: Option<String>,
    pub turns: u32,
}

/// A machine whose state is stored text, so that one copy of the step serves every kind.
pub trait AnyMachine {
    fn run(
        &self,
        state: Option<&str>,
        triggers: Vec<Trigger>,
        cx: &mut Context,
    ) -> Result<(Box<RawValue>, Description), Halt>;
}

impl<M: Machine> AnyMachine for M {
    fn run(
        &self,
        state: Option<&str>,
        triggers: Vec<Trigger>,
        cx: &mut Context,
    ) -> Result<(Box<RawValue>, Description), Halt> {
        let mut state: M::State = state.map(codec::load).transpose()?.unwrap_or_default();
        for trigger in triggers {
            self.step(&mut state, trigger, cx)?;
        }
        Ok((codec::to_raw(&state)?, self.describe(&state)))
    }
}

/// 5 s, doubling with each failure in a row, up to 5 minutes.
pub fn backoff_ms(first_ms: u64, failures: u32) -> u64 {
    first_ms.saturating_mul(1 << failures.saturating_sub(1).min(20)).min(first_ms.max(300_000))
}
