//! Decides a journal again, under its own policy or another, and shows what differs.
//!
//! It uses only the inputs, times and facts that the journal holds: nothing is read, performed or
//! stored. So it ends, and says why, where a decision needs a fact that was not recorded or starts
//! other work than was done.

use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::kinds::machine_for;
use crate::machine::{self, Decision, Entry, FORMAT, Facts, Halt, Input, Record, Time};
use crate::policy::Policy;
use crate::setup::Setup;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct Replayed {
    pub seq: u64,
    pub recorded: Decision,
    /// Null when it could not be decided again.
    pub replayed: Option<Decision>,
    /// In more than its words.
    pub differs: bool,
    /// It is the same decision, in other words.
    pub reworded: bool,
    /// Why the journal can say nothing about what would have followed.
    pub ends: Option<String>,
}

pub struct Replay {
    /// Its top-level keys replace the recorded policy's.
    policy: Value,
    /// The record and its key, from the first checkpoint on.
    record: Option<(String, Record)>,
    recorded_deadline: Option<Time>,
}

fn invalid(hint: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidJournal, hint)
}

impl Replay {
    pub fn new(policy: Value) -> Result<Self, Error> {
        Policy::check(&policy)?;
        Ok(Self { policy, record: None, recorded_deadline: None })
    }

    /// Takes the journal's entries in order, until one `ends` the replay.
    pub fn take(&mut self, line: &str) -> Result<Replayed, Error> {
        let entry = read_entry(line)?;
        let mut record = self.record_before(&entry)?;
        let (replayed, ends) = match self.decide(&mut record, &entry) {
            Ok(decision) => {
                let ends = other_work(&entry, &decision);
                (Some(decision), ends)
            }
            Err(Halt::Need(needs)) => {
                let fact = needs.first().map_or("a fact", |need| need.fact);
                (None, Some(format!("it asks for {fact}, which was not recorded")))
            }
            Err(Halt::Error(error)) if error.code == ErrorCode::Stale => (
                None,
                Some("the recorded input is about work that it would not have started".to_owned()),
            ),
            Err(Halt::Error(error) | Halt::ReadFailed(error)) => (None, Some(error.to_string())),
        };
        let is_same = replayed.as_ref() == Some(&entry.decision);
        let reworded = !is_same
            && replayed.as_ref().is_some_and(|it| substance(it) == substance(&entry.decision));
        let differs = !is_same && !reworded;
        record.seq = entry.seq;
        self.record = Some((entry.key, record));
        self.recorded_deadline = entry.deadline;
        Ok(Replayed { seq: entry.seq, recorded: entry.decision, replayed, differs, reworded, ends })
    }

    /// Later checkpoints give only the setup, so that every change of state is decided again.
    fn record_before(&mut self, entry: &Entry) -> Result<Record, Error> {
        let checkpoint =
            entry.checkpoint.as_ref().map(|stored| Record::load(stored.get())).transpose()?;
        match (self.record.take(), checkpoint) {
            (None, Some(checkpoint)) if checkpoint.seq.checked_add(1) == Some(entry.seq) => {
                self.recorded_deadline = checkpoint.deadline;
                Ok(checkpoint)
            }
            (None, _) => Err(invalid("the journal's first entry is missing")),
            (Some((key, _)), _) if key != entry.key => {
                Err(invalid("the journal mixes two records"))
            }
            (Some((_, record)), _) if record.seq.checked_add(1) != Some(entry.seq) => {
                Err(invalid(format!("entry {} follows entry {}", entry.seq, record.seq)))
            }
            (Some((_, record)), Some(Record { setup, place, .. })) => {
                Ok(Record { setup, place, ..record })
            }
            (Some((_, record)), None) => Ok(record),
        }
    }

    fn decide(&self, record: &mut Record, entry: &Entry) -> Result<Decision, Halt> {
        let input: Input = codec::read_tagged(&entry.input)
            .map_err(|error| Error { code: ErrorCode::InvalidJournal, ..error })?;
        let missed = record.deadline != self.recorded_deadline
            && record.deadline.is_some_and(|at| at < entry.now);
        if missed && !matches!(input, Input::Tick {}) {
            return Err(invalid(
                "a deadline would have passed first, and nothing was recorded then",
            )
            .into());
        }
        let Setup { mut policy, offers, host, .. } = Setup::of(record)?;
        if !policy.is_object() {
            policy = Value::Object(Default::default());
        }
        for (key, section) in self.policy.as_object().into_iter().flatten() {
            policy[key] = section.clone();
        }
        record.now = entry.now;
        let machine = machine_for(&entry.key, &policy, &host)?;
        let facts = Facts::new(&offers, &entry.facts);
        let applied = machine::apply(
            machine.as_ref(),
            &entry.key,
            record,
            &input,
            &entry.expired,
            entry.at_home,
            facts,
        )?;
        Ok(applied.decision)
    }
}

fn read_entry(line: &str) -> Result<Entry, Error> {
    let entry: Value = serde_json::from_str(line).unwrap_or_default();
    match entry["format"].as_u64() {
        Some(format) if format > FORMAT.into() => Err(machine::unknown_format(format as u32)),
        _ => codec::read(&entry, ErrorCode::InvalidJournal)
            .ok()
            .filter(|entry: &Entry| entry.format == FORMAT)
            .ok_or_else(|| invalid("this is not an entry of an exported journal")),
    }
}

/// What a decision says to people and agents.
const WORDING: [&str; 4] = ["message", "summary", "final_response", "decision_summary"];
/// The first release's journals lack these, which only repeat what a decision says elsewhere.
const LATER_FIELDS: [&str; 2] = ["retry", "memory_operation_errors"];

fn without_wording(mut value: Value) -> Value {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                fields
                    .retain(|key, _| !WORDING.iter().chain(&LATER_FIELDS).any(|name| name == key));
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    strip(&mut value);
    value
}

fn substance(decision: &Decision) -> Value {
    without_wording(codec::to_value(decision).unwrap_or_default())
}

/// A recorded result says nothing about different work. A reworded message is let pass.
fn other_work(entry: &Entry, replayed: &Decision) -> Option<String> {
    let work = |decision: &Decision| {
        without_wording(codec::to_value(&decision.effects).unwrap_or_default())
    };
    let why = match replayed.effects.is_empty() {
        true => "it would have started no work, and the journal goes on with the work that ran",
        false => "it would have started different work, whose results were not recorded",
    };
    (work(&entry.decision) != work(replayed)).then(|| why.to_owned())
}
