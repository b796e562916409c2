//! Reads a reflection: prose, and blocks of JSON after markers.

use super::{items, text_of};
use serde_json::{Value, json};

pub(super) const MARKERS: [&str; 2] = ["BACKLOG_CANDIDATES_JSON", "MEMORY_ACTIONS_JSON"];
const DECORATION: [char; 2] = ['*', '`'];
const FENCE: &str = "```";
/// What a model nests is stored some levels further in, and must still be read from there.
const MAX_DEPTH: usize = 32;

/// `{reflection, backlog_candidates, memory_actions, rejected_actions}`, or `None` if it is invalid.
pub fn read_reflection(reply: &str) -> Option<Value> {
    let reply = reply.replace("\r\n", "\n");
    let mut lists = [Value::Null, Value::Null];
    let mut pieces = Vec::new();
    let mut rest = Some(reply.as_str()).filter(|reply| !reply.trim().is_empty())?;
    while let Some((before, marker, payload)) = next_marker(rest) {
        (lists[marker], rest) = read_payload(payload)?;
        let is_fenced = before.ends_with(FENCE) && rest.trim_start().starts_with(FENCE);
        pieces.push(if is_fenced { before } else { before.trim_end_matches(DECORATION) }.trim());
    }
    pieces.push(rest.trim());

    let (mut actions, mut rejected) = (Vec::new(), Vec::new());
    for action in items(&lists[1]).iter().take(10) {
        match fault_of(action) {
            Some(fault) => rejected.push(fault),
            None if actions.len() < 3 => actions.push(action.clone()),
            None => {}
        }
    }
    Some(json!({
        "reflection": prose(pieces),
        "backlog_candidates": items(&lists[0]).iter().take(3).filter_map(candidate).collect::<Vec<_>>(),
        "memory_actions": actions,
        "rejected_actions": rejected,
    }))
}

/// The text before the first marker, which marker it is, and the text after its colon.
fn next_marker(text: &str) -> Option<(&str, usize, &str)> {
    text.match_indices("_JSON").find_map(|(at, suffix)| {
        let (head, tail) = text.split_at(at + suffix.len());
        let payload = tail.trim_start_matches(DECORATION).strip_prefix(':')?;
        MARKERS
            .iter()
            .enumerate()
            .find_map(|(marker, name)| Some((head.strip_suffix(name)?, marker, payload)))
    })
}

/// Skips asterisks and backticks, but not a fence.
fn undecorated(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix(DECORATION).filter(|_| !text.starts_with(FENCE)) {
        text = rest;
    }
    text
}

/// The list, and the text after it.
fn read_payload(text: &str) -> Option<(Value, &str)> {
    let text = undecorated(undecorated(text).trim_start());
    let fenced = text.strip_prefix(FENCE).map(|inside| {
        let is_language = |word: &&str| !word.eq_ignore_ascii_case("none");
        let word = inside
            .split(|c: char| !c.is_ascii_alphanumeric())
            .next()
            .filter(is_language)
            .unwrap_or_default();
        inside[word.len()..].trim_start()
    });
    let payload = fenced.unwrap_or(text);
    let (list, rest) = match payload.get(..4) {
        _ if payload.is_empty() => (Value::Null, payload),
        Some(word)
            if word.eq_ignore_ascii_case("none")
                && !payload[4..].starts_with(char::is_alphanumeric) =>
        {
            (Value::Null, payload[4..].strip_prefix('.').unwrap_or(&payload[4..]))
        }
        _ => leading_json(payload).filter(|(list, _)| list.is_array())?,
    };
    Some((
        list,
        fenced.and(rest.trim_start().strip_prefix(FENCE)).unwrap_or_else(|| undecorated(rest)),
    ))
}

/// The list or mapping that the text starts with, and what follows it.
fn leading_json(text: &str) -> Option<(Value, &str)> {
    let (mut depth, mut in_string, mut escaped) = (0_usize, false, false);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = in_string,
            b'"' => in_string = !in_string,
            b'[' | b'{' if !in_string => depth = (depth < MAX_DEPTH).then_some(depth + 1)?,
            b']' | b'}' if !in_string => depth = depth.checked_sub(1)?,
            _ => {}
        }
        if depth == 0 {
            let (json, rest) = text.split_at_checked(index + 1)?;
            return Some((serde_json::from_str(json).ok()?, rest));
        }
    }
    None
}

/// The first mapping in a reply, fenced or not, or null.
pub(super) fn object_in(reply: &str) -> Value {
    reply
        .find('{')
        .and_then(|start| leading_json(&reply[start..]))
        .map(|(object, _)| object)
        .unwrap_or_default()
}

/// Joins the text around the blocks, without fences that held nothing else.
fn prose(mut pieces: Vec<&str>) -> String {
    pieces.retain(|piece| !piece.is_empty());
    let mut fences = 0;
    for index in 1..pieces.len() {
        let (before, after) = (pieces[index - 1], pieces[index]);
        fences += before.matches(FENCE).count();
        let opened = before
            .trim_end_matches(|c: char| c.is_ascii_alphanumeric())
            .strip_suffix(FENCE)
            .filter(|_| fences % 2 == 1);
        if let Some((before, after)) = opened.zip(after.strip_prefix(FENCE)) {
            (pieces[index - 1], pieces[index]) = (before.trim_end(), after.trim_start());
            fences -= 1;
        }
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n\n")
}

fn candidate(given: &Value) -> Option<Value> {
    const DEFAULTS: [(&str, &str); 8] = [
        ("summary", ""),
        ("evidence", ""),
        ("context", ""),
        ("proposed_next_step", ""),
        ("category", "process"),
        ("source", "execution_reflection"),
        ("priority", "med"),
        ("kind", "improvement"),
    ];
    let mut candidate = json!({
        "requires_plan_review": given["requires_plan_review"].as_bool().unwrap_or(true),
    });
    for (key, default) in DEFAULTS {
        candidate[key] =
            Some(text_of(given, key)).filter(|text| !text.is_empty()).unwrap_or(default).into();
    }
    (!text_of(given, "summary").is_empty() && !text_of(given, "evidence").is_empty())
        .then_some(candidate)
}

fn fault_of(action: &Value) -> Option<&'static str> {
    let is_knowledge = text_of(action, "type") == "knowledge_write";
    if !is_knowledge
        && !matches!(text_of(action, "type"), "scratchpad_append" | "identity_update_candidate")
    {
        Some("unsupported_type")
    } else if text_of(action, "content").is_empty()
        && (!is_knowledge || items(&action["edits"]).is_empty())
    {
        Some("empty_content")
    } else {
        (is_knowledge && text_of(action, "topic").is_empty()).then_some("missing_topic")
    }
}
