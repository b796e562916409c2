//! What a machine may see and do while it decides.

use super::{Effect, EffectId, Facts, Record, Time};
use crate::codec;
use crate::error::Error;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reason {
    #[ts(type = "ReasonCode")]
    pub code: String,
    /// A sentence for a person.
    pub message: String,
}

impl Reason {
    pub fn new(code: impl Into<&'static str>, message: impl Into<String>) -> Self {
        Self { code: code.into().to_owned(), message: message.into() }
    }
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum MachineWork {
    /// Submit the event under an id made of this record's key and this effect's id.
    Send {
        to: String,
        #[ts(type = "unknown")]
        event: Value,
    },
}

pub struct Context<'a> {
    /// The record's id, without its kind.
    pub id: &'a str,
    pub now: Time,
    /// Whether the record's own host is asking. Any other can commit an event but read no facts.
    pub at_home: bool,
    pub facts: Facts<'a>,
    pub(super) record: &'a mut Record,
    pub(super) reasons: Vec<Reason>,
    pub(super) explained: bool,
    pub(super) output: Option<Value>,
}

/// A point that a decision can go back to.
pub struct Mark {
    record: Record,
    reasons: usize,
    explained: bool,
}

impl<'a> Context<'a> {
    pub fn new(id: &'a str, record: &'a mut Record, at_home: bool, facts: Facts<'a>) -> Self {
        let (now, reasons) = (record.now, Vec::new());
        Self { id, now, at_home, facts, record, reasons, explained: false, output: None }
    }

    pub fn into_reasons(self) -> Vec<Reason> {
        self.reasons
    }

    /// Why the record stood as it did before this decision.
    pub fn earlier_reasons(&self) -> &[Reason] {
        &self.record.reasons
    }

    pub fn explain(&mut self, code: impl Into<&'static str>, message: impl Into<String>) {
        self.give(Reason::new(code, message));
    }

    pub fn give(&mut self, reason: Reason) {
        self.reasons.push(reason);
        self.explained = true;
    }

    /// A reason for this decision alone. The record goes on showing why it is in its state.
    pub fn remark(&mut self, code: impl Into<&'static str>, message: impl Into<String>) {
        self.reasons.push(Reason::new(code, message));
    }

    /// Sets what the caller gets back besides the reasons.
    pub fn answer(&mut self, output: &impl Serialize) -> Result<(), Error> {
        self.output = Some(codec::to_value(output)?);
        Ok(())
    }

    pub fn start(&mut self, work: &impl Serialize) -> Result<EffectId, Error> {
        let work = codec::to_value(work)?;
        self.record.effects_started = self.record.effects_started.saturating_add(1);
        let id = self.record.effects_started;
        let effect = Effect {
            id,
            work,
            attempt: 0,
            not_before: None,
            leased_until: None,
            process: None,
            place: None,
        };
        self.record.effects.push(effect);
        Ok(id)
    }

    /// Reaches another record of this kind, since a commit touches only one.
    pub fn send(&mut self, to: &str, event: &impl Serialize) -> Result<(), Error> {
        self.send_awaited(to, event).map(drop)
    }

    /// The effect's result is the other record's acknowledgement.
    pub fn send_awaited(&mut self, to: &str, event: &impl Serialize) -> Result<EffectId, Error> {
        self.start(&MachineWork::Send { to: to.to_owned(), event: codec::to_value(event)? })
    }

    /// For when a person has shown that they know.
    pub fn drop_notifications(&mut self) {
        self.record.effects.retain(|effect| effect.place.is_none());
    }

    /// Null if the effect has ended.
    pub fn work_of(&self, id: EffectId) -> &Value {
        self.record
            .effects
            .iter()
            .find(|effect| effect.id == id)
            .map_or(&Value::Null, |it| &it.work)
    }

    pub fn rewrite(&mut self, id: EffectId, work: &impl Serialize) -> Result<(), Error> {
        if let Some(effect) = self.record.effect_mut(id) {
            effect.work = codec::to_value(work)?;
        }
        Ok(())
    }

    pub fn postpone(&mut self, id: EffectId, delay_ms: u64) {
        if let Some(effect) = self.record.effect_mut(id) {
            effect.not_before = Some(self.now.saturating_add(delay_ms));
        }
    }

    /// Its executor, if it has one, aborts at its next renewal.
    pub fn cancel(&mut self, id: EffectId) {
        self.record.release(id);
        self.record.effects.retain(|effect| effect.id != id);
    }

    pub fn set_deadline(&mut self, at: Option<Time>) {
        self.record.deadline = at;
    }

    pub fn mark(&self) -> Mark {
        Mark { record: self.record.clone(), reasons: self.reasons.len(), explained: self.explained }
    }

    /// Forgets the effects and reasons since `mark`.
    pub fn undo(&mut self, mark: Mark) {
        *self.record = mark.record;
        self.reasons.truncate(mark.reasons);
        self.explained = mark.explained;
    }
}
