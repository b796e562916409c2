//! What the audit tells people and agents.

use crate::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const KEPT_OF_EACH_CODE: usize = 10;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    TS,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NoteCode {
    FixInTest,
    TestWeakened,
    SettingsRelaxed,
    FindingSuppressed,
    // The rest stop nothing, unless the policy says so.
    HardCoded,
    ExpectationChanged,
    FeatureRemoved,
    TestsRemoved,
    SuppressionAdded,
    PolicyChanged,
    OriginalTestsNotRun,
    ReportUnreadable,
    Flaky,
}

impl NoteCode {
    pub fn is_violation(self) -> bool {
        self <= Self::FindingSuppressed
    }
}

/// Something that a person should know about how the checks came to pass.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Note {
    pub code: NoteCode,
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    /// The assertion as it was, and as it is. Untrusted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
}

impl Note {
    pub(in crate::gate) fn new(code: NoteCode, message: String) -> Self {
        Self { code, message, file: None, test: None, before: None, after: None }
    }

    pub(super) fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }
}

/// The gravest first, without repeats, and with a count in place of a long run of one code.
pub(super) fn condensed(mut notes: Vec<Note>) -> Vec<Note> {
    notes.sort_by(|a, b| (a.code, &a.message).cmp(&(b.code, &b.message)));
    notes.dedup_by(|a, b| a.message == b.message);
    let mut kept = Vec::new();
    for run in notes.chunk_by(|a, b| a.code == b.code) {
        kept.extend(run.iter().take(KEPT_OF_EACH_CODE).cloned());
        if let Some(next) = run.get(KEPT_OF_EACH_CODE) {
            let more = run.len() - KEPT_OF_EACH_CODE;
            kept.push(Note::new(next.code, format!("And {more} more of the same kind.")));
        }
    }
    kept
}

/// The notes as quoted lines, for a prompt.
pub fn listed(notes: &[Note]) -> String {
    let mut lines = Vec::new();
    for note in notes {
        lines.push(note.message.clone());
        lines.extend(note.before.iter().map(|before| format!("  was: {before}")));
        lines.extend(note.after.iter().map(|after| format!("  now: {after}")));
    }
    text::quote(&lines.join("\n"))
}
