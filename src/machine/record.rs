//! The stored shape that wraps every machine's state.

use super::{EffectId, Reason, Time};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::{limits, text};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

/// The version of everything stored: records, journal entries and exports.
pub const FORMAT: u32 = 1;
pub const LEASE_MS: u64 = 15_000;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub format: u32,
    /// The last journal entry.
    pub seq: u64,
    /// Whose executors perform this record's effects and watch its deadline.
    pub place: String,
    /// The policy and callbacks of the host at `place`.
    pub setup: Option<Value>,
    /// The record's own time, which never runs backwards.
    pub now: Time,
    /// How far the record's time is ahead of the host's clock, after that clock stepped back.
    pub clock_offset: u64,
    pub deadline: Option<Time>,
    pub effects: Vec<Effect>,
    pub effects_started: EffectId,
    /// Processes of effects that ended without a result. They are ended before the next claim.
    pub leftovers: Vec<ProcessGroup>,
    /// Digests of the latest event ids.
    pub seen: Vec<String>,
    /// Where the journal can be cut, oldest first.
    pub segments: Vec<Segment>,
    /// Those of the last decision that gave any.
    pub reasons: Vec<Reason>,
    pub state: Option<Box<RawValue>>,
}

/// Journal entries from one checkpoint up to the next.
#[derive(Clone, Serialize, Deserialize)]
pub struct Segment {
    pub first_seq: u64,
    pub bytes: u64,
}

/// Work for the host, stored with the decision that asked for it.
#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Effect {
    pub id: EffectId,
    #[ts(type = "Work")]
    pub work: Value,
    /// How many times it has been claimed.
    pub attempt: u32,
    pub not_before: Option<Time>,
    pub leased_until: Option<Time>,
    pub process: Option<ProcessGroup>,
    /// Whose executors perform it, if not the record's own. Only a notification has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub place: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct ProcessGroup {
    pub pid: u32,
    /// The leader's start time, so that a reused id is never mistaken for it.
    pub started: String,
}

impl Effect {
    /// When someone should next look at it.
    pub fn due(&self, now: Time) -> Time {
        self.leased_until.or(self.not_before).unwrap_or(now)
    }
}

impl Record {
    pub fn load(stored: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Version {
            format: u32,
        }
        match codec::load_wrapper::<Self>(stored) {
            Ok(record) if record.format == FORMAT => Ok(record),
            // A later format may have any shape, so only its number is read.
            other => match codec::load::<Version>(stored)?.format {
                FORMAT => other,
                format => Err(unknown_format(format)),
            },
        }
    }

    /// Its machine's own state.
    pub fn state<T: Default + DeserializeOwned>(&self) -> Result<T, Error> {
        Ok(self.state.as_ref().map(|raw| codec::load(raw.get())).transpose()?.unwrap_or_default())
    }

    /// Moves the record's time on, and says whether its own host's clock has stepped back.
    pub fn follow_clock(&mut self, at: Time, at_home: bool) -> bool {
        let clock = at.saturating_add(self.clock_offset);
        let stepped_back = at_home && clock < self.now;
        if stepped_back {
            self.clock_offset = self.clock_offset.saturating_add(self.now - clock);
        }
        self.now = self.now.max(clock);
        stepped_back
    }

    pub fn has_seen(&self, event_id: &str) -> bool {
        self.seen.contains(&text::digest(event_id))
    }

    pub fn see(&mut self, event_id: &str) {
        crate::push_bounded(&mut self.seen, text::digest(event_id), limits::REMEMBERED_EVENTS);
    }

    pub fn effect_mut(&mut self, id: EffectId) -> Option<&mut Effect> {
        self.effects.iter_mut().find(|effect| effect.id == id)
    }

    /// The effect, if this attempt at it is the live one. Attempt 0 is for one never claimed.
    pub fn held(&mut self, id: EffectId, attempt: u32) -> Result<&mut Effect, Error> {
        self.effect_mut(id)
            .filter(|effect| effect.attempt == attempt)
            .filter(|effect| attempt == 0 || effect.leased_until.is_some())
            .ok_or_else(|| {
                let hint = format!("attempt {attempt} at effect {id} is no longer wanted");
                Error::new(ErrorCode::Stale, hint)
            })
    }

    pub fn release(&mut self, id: EffectId) {
        let process = self.effect_mut(id).and_then(|effect| {
            effect.leased_until = None;
            effect.process.take()
        });
        self.leftovers.extend(process);
    }

    /// For the record's own host.
    pub fn next_due(&self) -> Option<Time> {
        let own = self.effects.iter().filter(|effect| effect.place.is_none());
        own.map(|effect| effect.due(self.now)).chain(self.deadline).min()
    }
}

pub fn unknown_format(format: u32) -> Error {
    if format < FORMAT {
        return Error::new(ErrorCode::DamagedRecord, format!("there is no format {format}"));
    }
    let hint = format!("this is format {format}, from a later Afterturn; upgrade to read it");
    Error::new(ErrorCode::NewerFormat, hint)
}
