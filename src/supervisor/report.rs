//! What a finished card says about its work.

use super::card::is_commit;
use serde::Deserialize;
use serde_json::Value;

const KNOWN_FIELDS: [&str; 5] =
    ["changed_files", "head_commit", "pull_request", "verdict", "findings"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ruling {
    Ship,
    Block,
}

#[derive(Default)]
pub(super) struct Report {
    /// Whether any source held an object with a known field.
    pub exists: bool,
    pub has_files: bool,
    /// As given, which may be no valid commit.
    pub head_commit: Option<String>,
    pub pull_request: Option<String>,
    /// `None` when there is none, or they are not all valid and alike.
    pub verdict: Option<Ruling>,
    pub findings: Vec<String>,
}

impl Report {
    /// Only a review has a verdict and findings.
    pub fn of(sources: [&Value; 3], is_review: bool) -> Self {
        let mut report = Self::default();
        let mut verdicts = Vec::new();
        let mut prose = String::new();
        for source in sources {
            let text = source.as_str().unwrap_or_default();
            let (parsed, around) = report_in(text).unwrap_or((Value::Null, [text, ""]));
            let object = if parsed.is_null() { source } else { &parsed };
            if !report.exists && is_report(object) {
                report = Self::of_object(object, is_review);
            }
            if is_review {
                if !object["verdict"].is_null() {
                    verdicts.push(object["verdict"].as_str().and_then(|word| ruling(word.trim())));
                }
                match ruling(bare(text)) {
                    None => take_verdicts(around, &mut verdicts, &mut prose),
                    whole => verdicts.push(whole),
                }
            } else if report.exists {
                break;
            }
        }
        let first = verdicts.first().copied().flatten();
        report.verdict = first.filter(|_| verdicts.iter().all(|other| *other == first));
        if report.findings.is_empty() && report.verdict == Some(Ruling::Block) {
            report.findings.extend(filled(&prose));
        }
        report
    }

    fn of_object(object: &Value, is_review: bool) -> Self {
        Self {
            exists: true,
            has_files: matches!(&object["changed_files"], Value::Array(files) if !files.is_empty()),
            head_commit: given(&object["head_commit"]),
            pull_request: given(&object["pull_request"]),
            verdict: None,
            findings: if is_review { findings_of(object) } else { Vec::new() },
        }
    }

    pub fn commit(&self) -> Option<&str> {
        self.head_commit.as_deref().filter(|commit| is_commit(commit))
    }
}

fn is_report(object: &Value) -> bool {
    KNOWN_FIELDS.iter().any(|name| object.get(name).is_some())
}

fn findings_of(object: &Value) -> Vec<String> {
    let mut findings = Vec::new();
    match &object["findings"] {
        Value::Array(items) => items.iter().for_each(|item| findings.extend(as_text(item))),
        other => findings.extend(given(other)),
    }
    if findings.is_empty() {
        findings.extend(given(&object["summary"]));
    }
    findings
}

fn filled(text: &str) -> Option<String> {
    let text = text.trim();
    (!text.is_empty()).then(|| text.to_owned())
}

/// Text trimmed, anything else as JSON, and nothing for what is blank.
fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => filled(text),
        other => Some(other.to_string()),
    }
}

/// A flag or an empty collection names nothing: `false` is neither a commit nor a pull request.
fn given(value: &Value) -> Option<String> {
    match value {
        Value::Bool(_) => None,
        Value::Array(items) if items.is_empty() => None,
        Value::Object(fields) if fields.is_empty() => None,
        other => as_text(other),
    }
}

fn object_in(text: &str) -> Option<Value> {
    /// Unlike a `Value`, which keeps the last, it refuses a key that is given twice.
    #[derive(Deserialize)]
    struct OneVerdict {
        #[serde(default)]
        verdict: Value,
    }

    let text = text.trim_start_matches('\u{feff}').trim();
    let mut object: Value = text.starts_with('{').then(|| serde_json::from_str(text).ok())??;
    if let Some(verdict) = object.get_mut("verdict") {
        *verdict =
            serde_json::from_str(text).map_or("unclear".into(), |one: OneVerdict| one.verdict);
    }
    Some(object)
}

/// The report that a text is or has as its only fenced object, and the text before and after it.
fn report_in(text: &str) -> Option<(Value, [&str; 2])> {
    if let Some(object) = object_in(text) {
        return Some((object, ["", ""]));
    }
    let (mut found, mut opened, mut end) = (None, None, 0);
    for line in text.split_inclusive('\n') {
        let start = end;
        end += line.len();
        if line.trim_start().strip_prefix("```").is_none_or(|rest| rest.contains("```")) {
            continue;
        }
        let Some((fence, content)) = opened.take() else {
            opened = Some((start, end));
            continue;
        };
        if let Some(object) = object_in(&text[content..start])
            && found.replace((object, [&text[..fence], &text[end..]])).is_some()
        {
            return None;
        }
    }
    found.filter(|(object, _)| is_report(object))
}

/// Without the space and Markdown emphasis around it.
fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '`'))
}

fn ruling(word: &str) -> Option<Ruling> {
    match word {
        _ if word.eq_ignore_ascii_case("ship") => Some(Ruling::Ship),
        _ if word.eq_ignore_ascii_case("block") => Some(Ruling::Block),
        _ => None,
    }
}

/// Only a whole line is a verdict, since "do not ship" has the word. The other lines become
/// `prose`, unless an earlier source gave some.
fn take_verdicts(parts: [&str; 2], verdicts: &mut Vec<Option<Ruling>>, prose: &mut String) {
    let is_first = prose.trim().is_empty();
    for part in parts {
        for line in part.split_inclusive('\n') {
            match line.split_once(':') {
                Some((label, word)) if bare(label).eq_ignore_ascii_case("verdict") => {
                    verdicts.push(ruling(bare(word)));
                }
                _ if is_first => prose.push_str(line),
                _ => {}
            }
        }
    }
}
