//! A memory is one record for each scope: a mapping of named parts, changed by small edits.

use super::PostTaskReason::MemoryUpdated;
use super::{Flow, items, text_of};
use crate::error::{Error, ErrorCode};
use crate::machine::{Context, Description, Fact, Halt, Machine, Trigger};
use crate::{push_bounded, text};
use serde::Serialize;
use serde_json::{Value, json};

pub(super) const GLOBAL: &str = "global";
const KEPT_ITEMS: usize = 500;
/// A holder that has been gone for this long has lost the lock.
const LOCK_MS: u64 = 7_200_000;

/// One part of a memory, or null.
#[derive(Serialize)]
struct ReadMemory<'a> {
    key: String,
    part: &'a str,
}

impl Fact for ReadMemory<'_> {
    const NAME: &'static str = "memory";
    type Answer = Value;
}

/// A list of these is a memory's event, and is applied whole.
pub(super) fn edit(op: &str, part: &str, value: Value) -> Value {
    json!({"op": op, "part": part, "value": value})
}

fn key_of(scope: &str) -> String {
    format!("memory/{scope}")
}

impl Flow<'_, '_> {
    pub(super) fn scope(&self) -> String {
        self.job.result.project.as_ref().map_or_else(
            || GLOBAL.to_owned(),
            |project| format!("project-{}", text::digest(project)),
        )
    }

    pub(super) fn read_memory(&self, scope: &str, part: &str) -> Result<Value, Halt> {
        self.cx.facts.read(&ReadMemory { key: key_of(scope), part })
    }

    /// The next step waits until the edits are stored.
    pub(super) fn remember(&mut self, scope: &str, edits: Vec<Value>) -> Result<(), Error> {
        let effect = self.cx.send_awaited(&key_of(scope), &Value::Array(edits))?;
        self.job.current.awaited.push(effect);
        Ok(())
    }

    /// Whether this task may consolidate, so that two never pay to condense the same text.
    /// `None` means that it has asked, and the step is taken again once there is an answer.
    pub(super) fn lock(&mut self) -> Result<Option<bool>, Halt> {
        let scope = self.scope();
        if !std::mem::replace(&mut self.job.holds_lock, true) {
            self.remember(&scope, vec![edit("lock", "lock", self.cx.id.into())])?;
            return Ok(None);
        }
        Ok(Some(text_of(&self.read_memory(&scope, "lock")?, "owner") == self.cx.id))
    }

    pub(super) fn unlock(&mut self) -> Result<(), Error> {
        if std::mem::take(&mut self.job.holds_lock) {
            self.remember(&self.scope(), vec![edit("unlock", "lock", self.cx.id.into())])?;
        }
        Ok(())
    }
}

pub struct Memories;

impl Machine for Memories {
    type State = Value;

    fn step(&self, memory: &mut Value, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        let Trigger::Event(edits) = trigger else { return Ok(()) };
        if !memory.is_object() {
            *memory = json!({});
        }
        for edit in items(edits) {
            apply(text_of(edit, "op"), &mut memory[text_of(edit, "part")], &edit["value"], cx.now)?;
        }
        cx.explain(
            MemoryUpdated,
            format!("It took {}.", text::counted(items(edits).len(), "edit")),
        );
        Ok(())
    }

    fn describe(&self, _: &Value) -> Description {
        Description { status: "stored", ..Description::default() }
    }
}

fn apply(op: &str, part: &mut Value, value: &Value, now: u64) -> Result<(), Error> {
    let mut list = items(part).to_vec();
    *part = match op {
        "set" => value.clone(),
        "append" => {
            push_bounded(&mut list, value.clone(), KEPT_ITEMS);
            Value::Array(list)
        }
        // The list's first items give way to others, if they are still the same. Later ones stay.
        "replace_start" => {
            let rest = list.strip_prefix(items(&value["old"]));
            Value::Array(rest.map_or(list.clone(), |rest| [items(&value["new"]), rest].concat()))
        }
        "write_topic" => {
            let mut topics = if part.is_object() { part.take() } else { json!({}) };
            let topic = &mut topics[text_of(value, "topic")];
            let base =
                if text_of(value, "content").is_empty() { &*topic } else { &value["content"] };
            let mut content = base.as_str().unwrap_or_default().to_owned();
            for change in items(&value["edits"]) {
                let [old, new] =
                    ["old", "new"].map(|side| change[side].as_str().unwrap_or_default());
                content = match old {
                    "" if content.is_empty() || content.ends_with('\n') => content + new,
                    "" => content + "\n" + new,
                    _ => content.replacen(old, new, 1),
                };
            }
            *topic = content.into();
            topics
        }
        // Names the task at which the count reaches a multiple of `every`.
        "count" => {
            let count = part["count"].as_u64().unwrap_or(0).saturating_add(1);
            let is_due = count.is_multiple_of(value["every"].as_u64().unwrap_or(1));
            json!({"count": count, "due": if is_due { &value["task"] } else { &part["due"] }})
        }
        "lock" if part["until"].as_u64().is_some_and(|until| now < until) => return Ok(()),
        "lock" => {
            json!({"owner": value, "until": now.saturating_add(LOCK_MS)})
        }
        "unlock" if part["owner"] == *value => Value::Null,
        "unlock" => return Ok(()),
        _ => return Err(Error::at(ErrorCode::InvalidEvent, "op", "a memory has no such edit")),
    };
    Ok(())
}
