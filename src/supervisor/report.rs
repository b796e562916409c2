//! What a finished card says about its work.

use super::card::is_commit;
use super::verdict::{Ruling, Statement};
use serde_json::Value;

const KNOWN_FIELDS: [&str; 5] =
    ["changed_files", "head_commit", "pull_request", "verdict", "findings"];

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
            let said = source.as_str().map(|text| Statement::read(text, is_report));
            let said = said.unwrap_or_default();
            let mut objects = said.reports.iter().chain([source]).filter(|one| is_report(one));
            let first = objects.next().filter(|_| !report.exists);
            // Two reports that name different commits say nothing for sure.
            let commit = |one: &Value| given(&one["head_commit"]);
            let mut agrees = |first: &&Value| {
                objects.all(|other| commit(other).is_none() || commit(other) == commit(first))
            };
            match first.filter(|first| agrees(first)) {
                Some(object) => report = Self::of_object(object, is_review),
                None if first.is_some() => verdicts.push(None),
                None => {}
            }
            if is_review {
                let named = source.get("verdict").filter(|verdict| !verdict.is_null());
                verdicts.extend(named.map(|verdict| verdict.as_str().and_then(Ruling::named)));
                verdicts.extend(said.verdicts);
                if prose.trim().is_empty() {
                    prose = said.prose;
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

/// Whether a review's answer gives SHIP or BLOCK, and no other verdict.
pub fn has_clear_verdict(answer: &str) -> bool {
    Report::of([&answer.into(), &Value::Null, &Value::Null], true).verdict.is_some()
}

/// What a review's answer wants repaired.
pub fn findings_in(answer: &Value) -> Vec<String> {
    let report = Report::of([answer, &Value::Null, &Value::Null], true);
    if report.verdict == Some(Ruling::Ship) { Vec::new() } else { report.findings }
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
