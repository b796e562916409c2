//! The journal holds every input and decision, so that each can be explained and replayed.

use super::record::{Record, Segment};
use super::{Answer, Effect, EffectId, Reason, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

const CHECKPOINT_EVERY: u64 = 100;
const KEPT_ENTRIES: u64 = 5_000;
const KEPT_BYTES: u64 = 16 << 20;
const KEPT_SEGMENTS: usize = 100;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Decision {
    pub status: String,
    pub reasons: Vec<Reason>,
    /// Those that this decision started or handed to an executor.
    pub effects: Vec<Effect>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(type = "Output", optional)]
    pub output: Option<Value>,
}

#[derive(Serialize, Deserialize, TS)]
#[ts(rename = "JournalLine", optional_fields)]
pub struct Entry {
    pub format: u32,
    pub key: String,
    pub seq: u64,
    /// By the host's clock.
    pub at: Time,
    /// By the record's own time, which is what the decision saw.
    pub now: Time,
    pub at_home: bool,
    #[ts(type = "Input")]
    pub input: Value,
    /// Leases that had run out. Renewals are not journalled, so a replay could not tell.
    pub expired: Vec<EffectId>,
    pub facts: Vec<Answer>,
    pub decision: Decision,
    /// The record's deadline afterwards.
    #[ts(optional = nullable)]
    pub deadline: Option<Time>,
    /// The record before this entry, with the policy that applies from here on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(type = "{ setup: Setup | null }", optional)]
    pub checkpoint: Option<Box<RawValue>>,
}

impl Record {
    pub(super) fn checkpoint_due(&self) -> bool {
        self.segments.last().is_none_or(|last| {
            self.seq.saturating_sub(last.first_seq) >= CHECKPOINT_EVERY - 1
                || last.bytes > KEPT_BYTES / 4
        })
    }

    /// Accounts for a new entry, and answers where to cut the journal if it has grown too long.
    pub(super) fn note_entry(&mut self, checkpoint: bool, bytes: usize) -> Option<u64> {
        if checkpoint {
            self.segments.push(Segment { first_seq: self.seq, bytes: 0 });
        }
        if let Some(last) = self.segments.last_mut() {
            last.bytes = last.bytes.saturating_add(bytes as u64);
        }
        let before = self.segments.len();
        while let [oldest, _, ..] = self.segments.as_slice()
            && (self.seq.saturating_sub(oldest.first_seq) >= KEPT_ENTRIES
                || self.segments.len() > KEPT_SEGMENTS
                || self.segments.iter().map(|segment| segment.bytes).fold(0, u64::saturating_add)
                    > KEPT_BYTES)
        {
            self.segments.remove(0);
        }
        self.segments.first().filter(|_| self.segments.len() < before).map(|kept| kept.first_seq)
    }
}
