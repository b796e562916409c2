//! `improvement-backlog.md`. People edit it, so whatever is not changed stays byte for byte.

use super::text_of;
use crate::text;
use serde_json::{Value, json};

const HEADER: &str = "# Improvement backlog\n\nIdeas from reflections on finished tasks. Edit it as you like: your changes are kept.\n";
const CUT_NOTE: &str = "… [cut]";
/// In the order in which they are written.
const KEYS: [&str; 16] = [
    "status",
    "priority",
    "kind",
    "created_at",
    "last_seen",
    "count",
    "source",
    "category",
    "task_id",
    "requires_plan_review",
    "fingerprint",
    "closed_at",
    "summary",
    "evidence",
    "context",
    "proposed_next_step",
];

pub struct Backlog {
    /// The file, cut before each heading of up to three levels. Not every section is an item.
    sections: Vec<String>,
    line_end: &'static str,
}

fn entry(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.trim_start().strip_prefix(['-', '*'])?.split_once(':')?;
    Some((key.trim(), value.trim()))
}

pub(super) fn id(section: &str) -> Option<&str> {
    section.strip_prefix("### ")?.lines().next().map(str::trim).filter(|id| !id.is_empty())
}

pub(super) fn field<'a>(item: &'a str, key: &str) -> &'a str {
    item.lines()
        .filter_map(entry)
        .find(|(name, _)| name.eq_ignore_ascii_case(key))
        .map_or("", |(_, value)| value)
}

pub(super) fn is_open(item: &str) -> bool {
    field(item, "status").is_empty() || field(item, "status").eq_ignore_ascii_case("open")
}

fn count(item: &str) -> u64 {
    field(item, "count").parse().unwrap_or(1)
}

fn fingerprint(parts: [&str; 3]) -> String {
    let plain = parts
        .map(|part| text::one_line(part).chars().flat_map(char::to_lowercase).collect::<String>());
    text::digest(&plain.join(" | ")).chars().take(12).collect()
}

/// Whether it is ours, and as we wrote it.
pub(super) fn is_groomable(item: &str) -> bool {
    let [summary, category, source, stated] =
        ["summary", "category", "source", "fingerprint"].map(|key| field(item, key));
    let is_ours = |line: &str| {
        line.trim().is_empty() || entry(line).is_some_and(|(key, _)| KEYS.contains(&key))
    };
    id(item).and_then(|id| id.strip_prefix("ibl-")) == Some(stated)
        && is_open(item)
        && item.lines().skip(1).all(is_ours)
        && (summary.ends_with(CUT_NOTE) || fingerprint([summary, category, source]) == stated)
}

impl Backlog {
    pub fn read(file: Option<&str>) -> Self {
        let file = file.filter(|file| !file.is_empty()).unwrap_or(HEADER);
        // A byte order mark belongs to no item, so that it outlives the first.
        let body = file.trim_start_matches('\u{feff}');
        let mut sections = vec![file[..file.len() - body.len()].to_owned()];
        for line in body.split_inclusive('\n') {
            let is_heading = matches!(line.split_once(' '), Some(("#" | "##" | "###", _)));
            match sections.last_mut() {
                Some(section) if !is_heading => section.push_str(line),
                _ => sections.push(line.to_owned()),
            }
        }
        Self { sections, line_end: if file.contains("\r\n") { "\r\n" } else { "\n" } }
    }

    pub(super) fn write(&self) -> String {
        self.sections.concat()
    }

    /// The items by priority, then count, then recency.
    pub(super) fn ranked(&self) -> Vec<&str> {
        let mut items: Vec<_> =
            self.sections.iter().map(String::as_str).filter(|item| id(item).is_some()).collect();
        items.sort_by_cached_key(|item| {
            let priority = ["low", "med", "high"]
                .iter()
                .position(|name| field(item, "priority").to_ascii_lowercase().starts_with(name));
            let seen = Some(field(item, "last_seen"))
                .filter(|seen| !seen.is_empty())
                .unwrap_or(field(item, "created_at"));
            std::cmp::Reverse((priority.unwrap_or(1), count(item), seen))
        });
        items
    }

    /// Each item as a mapping of its keys and its `id`, by rank.
    pub fn list(&self) -> Value {
        let mapping = |item: &str| {
            let mut fields = json!({});
            for (key, value) in item.lines().filter_map(entry) {
                fields[key.to_ascii_lowercase().as_str()] = value.into();
            }
            fields["id"] = id(item).unwrap_or_default().into();
            fields
        };
        Value::Array(self.ranked().into_iter().map(mapping).collect())
    }

    pub(super) fn remove(&mut self, unwanted: &dyn Fn(&str) -> bool) {
        self.sections.retain(|section| !unwanted(section));
    }

    /// Says whether anything changed. Nothing does when this task has been counted already.
    pub(super) fn add(&mut self, candidate: &Value, task_id: &str, now: &str) -> bool {
        let print =
            fingerprint(["summary", "category", "source"].map(|key| text_of(candidate, key)));
        let (heading, end) = (format!("ibl-{print}"), self.line_end);
        let known = self
            .sections
            .iter_mut()
            .find(|item| id(item) == Some(&heading) || field(item, "fingerprint") == print);
        if let Some(item) = known {
            if field(item, "task_id") == task_id || field(item, "last_seen") == now {
                return false;
            }
            let raised = count(item).saturating_add(1).to_string();
            set(item, "count", &raised, end);
            set(item, "last_seen", now, end);
            if field(item, "status").eq_ignore_ascii_case("done") {
                set(item, "status", "open", end);
                set(item, "closed_at", "", end);
            }
            return true;
        }
        let mut item = format!("### {heading}{end}");
        for key in KEYS {
            let value = match key {
                "status" => "open",
                "created_at" | "last_seen" => now,
                "count" => "1",
                "task_id" => task_id,
                "fingerprint" => &print,
                "requires_plan_review" if candidate[key] == Value::Bool(false) => "no",
                "requires_plan_review" => "yes",
                _ => text_of(candidate, key),
            };
            set(&mut item, key, value, end);
        }
        if let Some(last) = self.sections.last_mut() {
            while !last.ends_with(&end.repeat(2)) {
                last.push_str(end);
            }
        }
        self.sections.push(item);
        true
    }
}

/// Rewrites the key's line, or adds one after the last key. An empty value removes it.
fn set(item: &mut String, key: &str, value: &str, end: &str) {
    let (value, limit) = (text::one_line(value), if key == "context" { 400 } else { 260 });
    let line = match value.char_indices().nth(limit) {
        _ if value.is_empty() => String::new(),
        Some((cut, _)) => format!("- {key}: {}{CUT_NOTE}{end}", &value[..cut]),
        None => format!("- {key}: {value}{end}"),
    };
    if !item.ends_with('\n') {
        item.push_str(end);
    }
    let mut lines: Vec<&str> = item.split_inclusive('\n').collect();
    match lines
        .iter()
        .position(|line| entry(line).is_some_and(|(name, _)| name.eq_ignore_ascii_case(key)))
    {
        Some(index) => lines[index] = &line,
        None => lines
            .insert(lines.iter().rposition(|line| entry(line).is_some()).unwrap_or(0) + 1, &line),
    }
    *item = lines.concat();
}
