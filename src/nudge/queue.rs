//! Entries wait here until a seam at which their channel is delivered.

use super::Reads;
use crate::error::{Error, ErrorCode};
use crate::machine::{Halt, OrIfUnread};
use crate::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::rc::Rc;
use ts_rs::TS;

const MAX_ENTRIES: usize = 1_000;
const TEXT_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    /// With the next real send.
    User,
    /// With the next tool result.
    Tool,
    /// At either seam, and it starts a wake.
    Any,
    /// At either seam, or with a wake that something else starts.
    Quiet,
    /// Only in a wake, which it starts.
    Wake,
}

/// What must still be true when an entry is delivered.
#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Predicate {
    TasksOpen,
    ChildrenActive,
    /// Ask the host's `stillWanted`.
    Host,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct QueueEntry {
    pub seq: u64,
    pub kind: String,
    pub channel: Channel,
    pub text: String,
    #[ts(type = "unknown")]
    #[serde(default)]
    pub metadata: Value,
    pub predicate: Option<Predicate>,
}

impl QueueEntry {
    pub(super) fn is_nudge(&self) -> bool {
        matches!(self.predicate, Some(Predicate::TasksOpen | Predicate::ChildrenActive))
    }
}

/// Something from outside for the agent to hear.
#[derive(Clone, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Addition {
    pub kind: String,
    pub text: String,
    /// `any` unless given.
    pub channel: Option<Channel>,
    #[serde(default)]
    #[ts(type = "unknown", optional)]
    pub metadata: Value,
    /// The oldest of this kind makes room past this many. 0 means no cap.
    pub cap: Option<i32>,
    /// Deliver it only if the host's `stillWanted` then says so.
    pub recheck: Option<bool>,
}

/// Shared, since a state is copied for each run of a decision.
pub type Entries = Vec<Rc<QueueEntry>>;

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Queue {
    pub last_seq: u64,
    /// In order of `seq`.
    pub entries: Entries,
}

impl Queue {
    pub(super) fn push(&mut self, entry: QueueEntry) {
        self.last_seq = self.last_seq.saturating_add(1);
        self.entries.push(Rc::new(QueueEntry { seq: self.last_seq, ..entry }));
    }

    /// False when nothing is left of its text.
    pub fn add(&mut self, addition: Addition) -> Result<bool, Error> {
        let Addition { kind, text, channel, metadata, cap, recheck } = addition;
        let text = text::cut_bytes(&text::without_markup(&text), TEXT_BYTES);
        if text.is_empty() {
            return Ok(false);
        }
        let cap = cap.unwrap_or(if kind == "watch_triggered" { 50 } else { 0 });
        let same_kind = |entry: &Rc<QueueEntry>| entry.kind == kind;
        let full =
            cap > 0 && self.entries.iter().filter(|entry| same_kind(entry)).count() >= cap as usize;
        if let Some(oldest) = self.entries.iter().position(same_kind).filter(|_| full) {
            self.entries.remove(oldest);
        }
        if self.entries.len() >= MAX_ENTRIES {
            return Err(Error::new(
                ErrorCode::TooLarge,
                format!("the queue holds {MAX_ENTRIES} entries already"),
            ));
        }
        let (channel, predicate) =
            (channel.unwrap_or(Channel::Any), (recheck == Some(true)).then_some(Predicate::Host));
        self.push(QueueEntry { seq: 0, kind, channel, text, metadata, predicate });
        Ok(true)
    }

    pub fn can_wake(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.channel, Channel::Any | Channel::Wake))
    }

    pub fn drop_nudges(&mut self) {
        self.entries.retain(|entry| entry.channel != Channel::Wake);
    }

    /// After a Stop nothing may start a turn, but news from outside is kept.
    pub(super) fn sweep(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        self.return_quietly(entries);
    }

    pub(super) fn return_quietly(&mut self, entries: Entries) {
        let news = entries
            .into_iter()
            .filter(|entry| matches!(entry.channel, Channel::Any | Channel::Quiet));
        for mut entry in news {
            Rc::make_mut(&mut entry).channel = Channel::Quiet;
            insert_in_order(&mut self.entries, entry);
        }
    }

    /// Removes every entry on these channels, and gives those whose predicates still hold.
    pub fn drain(&mut self, channels: &[Channel], reads: &dyn Reads) -> Result<Entries, Halt> {
        let holds = |read: Result<bool, Halt>| read.or_if_unread(false);
        let for_host = |entry: &&QueueEntry| {
            channels.contains(&entry.channel) && entry.predicate == Some(Predicate::Host)
        };
        let mut wanted = match self
            .entries
            .iter()
            .map(Rc::as_ref)
            .filter(for_host)
            .collect::<Vec<_>>()
            .as_slice()
        {
            [] => Vec::new(),
            entries => reads.still_wanted(entries).or_if_unread(Vec::new())?,
        }
        .into_iter();
        let mut children_active = None;
        let mut survivors = Vec::new();
        for entry in std::mem::take(&mut self.entries) {
            if !channels.contains(&entry.channel) {
                self.entries.push(entry);
                continue;
            }
            let survives = match (&entry.predicate, children_active) {
                (None, _) => true,
                (Some(Predicate::TasksOpen), _) => {
                    holds(reads.tasks().map(|tasks| tasks.calls_for_advice()))?
                }
                (Some(Predicate::ChildrenActive), Some(known)) => known,
                (Some(Predicate::ChildrenActive), None) => {
                    *children_active.insert(holds(reads.has_active_child())?)
                }
                (Some(Predicate::Host), _) => wanted.next().unwrap_or(false),
            };
            survivors.extend(survives.then_some(entry));
        }
        Ok(survivors)
    }

    /// Quiet entries ride along, but only if the wake happens: `anyway`, or for what survives.
    pub fn drain_for_wake(&mut self, reads: &dyn Reads, anyway: bool) -> Result<Entries, Halt> {
        let mut entries = self.drain(&[Channel::Any, Channel::Wake], reads)?;
        if anyway || !entries.is_empty() {
            for entry in self.drain(&[Channel::Quiet], reads)? {
                insert_in_order(&mut entries, entry);
            }
        }
        Ok(entries)
    }
}

fn insert_in_order(entries: &mut Entries, entry: Rc<QueueEntry>) {
    entries.insert(entries.partition_point(|other| other.seq < entry.seq), entry);
}
