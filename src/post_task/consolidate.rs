//! Condensing the chat and the scratchpad.

use super::memory::edit;
use super::provider::CONTEXT_OVERFLOW;
use super::reply::object_in;
use super::state::{Role, Step};
use super::{Flow, items, text_of};
use crate::error::Error;
use crate::machine::{Fact, Halt};
use crate::text;
use serde::Serialize;
use serde_json::{Value, json};

const CHUNK_ENTRIES: usize = 100;
const MAX_SPLITS: u64 = 6;
const SCRATCHPAD_CHARACTERS: usize = 30_000;
const CURSOR: &str = "last_consolidated_offset";
const LAST_ERROR: &str = "last_consolidation_error";

const SUMMARISE: &str = "Summarise this stretch of conversation for an agent's long-term memory. Keep \
    decisions, outcomes, names and open questions. Answer with the summary alone.";
const COMPRESS: &str = "Condense these old notes from an agent's scratchpad, and move lasting facts to \
    topics. Answer with JSON alone: {\"compressed_block\": \"…\", \"knowledge_entries\": [{\"topic\": \"…\", \"content\": \"…\"}]}";

/// Up to `limit` entries of the chat, so that its length does not matter.
#[derive(Serialize)]
struct Chat<'a> {
    project: Option<&'a str>,
    offset: u64,
    limit: usize,
}

impl Fact for Chat<'_> {
    const NAME: &'static str = "chat";
    type Answer = Vec<String>;
}

impl Flow<'_, '_> {
    /// Whether the step must pause or end because another task may be consolidating.
    fn is_locked_out(&mut self) -> Result<bool, Halt> {
        let holds = self.lock()?;
        if holds == Some(false) {
            self.job.current.step = Step::Leave;
        }
        Ok(holds != Some(true))
    }

    /// `basis` holds the chunk's `offset` and the `parts` of it still to summarise, the next last.
    pub(super) fn next_chunk(&mut self) -> Result<(), Halt> {
        if let Some(part) = items(&self.job.current.basis["parts"]).last().cloned() {
            self.ask(Role::Light, SUMMARISE, part["text"].as_str().unwrap_or_default());
            return Ok(());
        }
        let offset = self.read_memory(&self.scope(), CURSOR)?.as_u64().unwrap_or(0);
        self.job.current.basis = json!({"offset": offset});
        let chat =
            Chat { project: self.job.result.project.as_deref(), offset, limit: CHUNK_ENTRIES };
        let entries = self.cx.facts.read_if_offered(&chat)?.unwrap_or_default();
        match entries.get(..CHUNK_ENTRIES) {
            None => self.job.current.step = Step::Leave,
            Some(_) if self.is_locked_out()? => {}
            Some(chunk) => {
                self.job.current.basis["parts"] = Value::Array(vec![part(&chunk.join("\n"), 0)])
            }
        }
        Ok(())
    }

    /// Halves the part that overflowed, if this is the chat and it can be halved again.
    pub(super) fn split_chunk(&mut self, message: &str) -> bool {
        let Some(parts) = self.job.current.basis.get_mut("parts").and_then(Value::as_array_mut)
        else {
            return false;
        };
        let Some(whole) = parts.pop() else { return false };
        let (text, splits) =
            (whole["text"].as_str().unwrap_or_default(), whole["splits"].as_u64().unwrap_or(0));
        let (first, second) = halves(text);
        if splits >= MAX_SPLITS || first.is_empty() {
            return false;
        }
        parts.extend([part(second, splits + 1), part(first, splits + 1)]);
        self.job.current.messages.clear();
        self.note_error(CONTEXT_OVERFLOW, message);
        if let Some(row) = self.job.stage().and_then(|stage| stage.errors.last_mut()) {
            row.resolution = Some("split".to_owned());
        }
        true
    }

    /// A block commits with its cursor before the next chunk starts, so a stop loses no paid summary.
    pub(super) fn on_summary(&mut self, summary: &str) -> Result<bool, Error> {
        let current = &mut self.job.current;
        current.replies.push(summary.trim().to_owned());
        let parts = current.basis.get_mut("parts").and_then(Value::as_array_mut);
        if parts.is_some_and(|parts| parts.pop().is_some() && !parts.is_empty()) {
            return Ok(true);
        }
        let offset = current.basis["offset"].as_u64().unwrap_or(0);
        let block = json!({
            "offset": offset,
            "summary": std::mem::take(&mut current.replies).join("\n\n"),
        });
        let cursor = offset.saturating_add(CHUNK_ENTRIES as u64);
        // Apart from the cursor, whose record is read and locked for every chunk. One decision owes both.
        self.remember(&format!("{}.chat", self.scope()), vec![edit("append", "blocks", block)])?;
        let edits = vec![edit("set", CURSOR, cursor.into()), edit("set", LAST_ERROR, Value::Null)];
        self.remember(&self.scope(), edits).map(|()| true)
    }

    pub(super) fn record_chat_error(&mut self, kind: &str, message: &str) -> Result<(), Error> {
        let offset = self.job.current.basis["offset"].clone();
        let error = json!({
            "kind": kind,
            "message": text::label(message),
            "cursor_offset": offset,
        });
        self.remember(&self.scope(), vec![edit("set", LAST_ERROR, error)])
    }

    pub(super) fn compress_scratchpad(&mut self) -> Result<(), Halt> {
        let scratchpad = self.read_memory(&self.scope(), "scratchpad")?;
        let blocks: Vec<_> =
            items(&scratchpad).iter().map(|block| block.as_str().unwrap_or_default()).collect();
        let characters: usize = blocks.iter().map(|block| block.chars().count()).sum();
        if blocks.len() < 3 || characters <= SCRATCHPAD_CHARACTERS {
            self.job.current.step = Step::Leave;
        } else if !self.is_locked_out()? {
            let oldest = (blocks.len() / 2).max(2);
            self.job.current.basis = Value::Array(items(&scratchpad)[..oldest].to_vec());
            self.ask(Role::Light, COMPRESS, &blocks[..oldest].join("\n\n"));
        }
        Ok(())
    }

    /// The edit carries the originals, so the memory's journal keeps them.
    pub(super) fn on_compression(&mut self, reply: &str) -> Result<bool, Error> {
        let reply = object_in(reply);
        let block = text_of(&reply, "compressed_block");
        if block.is_empty() {
            return Ok(false);
        }
        let swap = json!({"old": self.job.current.basis.take(), "new": [block]});
        let mut edits = vec![edit("replace_start", "scratchpad", swap)];
        for entry in items(&reply["knowledge_entries"]) {
            let (topic, content) = (text_of(entry, "topic"), text_of(entry, "content"));
            // Added to the topic, since the model has not seen what it holds.
            let addition = Value::Array(vec![json!({"new": content})]);
            if !topic.is_empty() && !content.is_empty() {
                edits.push(edit(
                    "write_topic",
                    "knowledge",
                    json!({"topic": topic, "edits": addition}),
                ));
            }
        }
        self.job.current.step = Step::Leave;
        self.remember(&self.scope(), edits).map(|()| true)
    }
}

fn part(text: &str, splits: u64) -> Value {
    json!({"text": text, "splits": splits})
}

/// Splits after the newline nearest the middle, if one is within a quarter of the length.
fn halves(text: &str) -> (&str, &str) {
    let length = text.chars().count();
    let (mut cut, mut distance) =
        (text.char_indices().nth(length / 2).map_or(0, |(byte, _)| byte), length / 4 + 1);
    for (index, (byte, c)) in text.char_indices().enumerate() {
        let away = (index + 1).abs_diff(length / 2);
        if c == '\n' && away < distance && index + 1 < length {
            (cut, distance) = (byte + 1, away);
        }
    }
    text.split_at(cut)
}
