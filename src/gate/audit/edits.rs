//! The audit's questions for the host, and their answers. They hold differences only.

use super::{FileRules, Note, NoteCode};
use crate::gate::output::TestId;
use crate::machine::{Fact, Facts, Halt, OrIfUnread};
use crate::text::label;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The longest that a list in [`Edits`] gets.
pub(super) const LISTED: usize = 300;

/// What the work between two fingerprints did to tests and check settings.
#[derive(Serialize, Deserialize, TS)]
pub struct EditsQuery {
    pub from: String,
    pub to: String,
    pub rules: FileRules,
    /// Tests that have failed, whose values the product must not simply repeat.
    pub failed: Vec<TestId>,
    /// What was printed about them.
    pub errors: String,
}

impl Fact for EditsQuery {
    const NAME: &'static str = "edits";
    type Answer = Edits;
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Edits {
    /// The files whose tests were changed, removed or added.
    pub tests: Vec<String>,
    /// Those of them that are new.
    pub added: Vec<String>,
    /// Those that were product files with tests inside. Their tests cannot be put back.
    pub deleted_with_code: Vec<String>,
    /// More was done than to add tests.
    pub altered: bool,
    /// Code outside tests was changed.
    pub product_changed: bool,
    /// A test file that no parser reads was changed, such as a snapshot.
    pub unparsed: bool,
    pub settings: Vec<String>,
    pub lockfile_changed: bool,
    /// The gravest first.
    pub test_edits: Vec<TestEdit>,
    /// Shared helpers that assert less, and runner hooks that can change any test's result.
    pub helper_edits: Vec<TestEdit>,
    /// What needs no run to be seen.
    pub notes: Vec<Note>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    Removed,
    Skipped,
    Emptied,
    Loosened,
    /// It asserts as much as before.
    Changed,
    /// Other tests assert as much in its place.
    Replaced,
    /// Only its name or its file differs.
    Moved,
}

impl EditKind {
    pub(super) fn weakens(self) -> bool {
        self <= Self::Loosened
    }

    pub(super) fn participle(self) -> &'static str {
        match self {
            Self::Removed => "removed",
            Self::Skipped => "skipped",
            Self::Emptied => "left with nothing that can fail",
            Self::Loosened => "loosened",
            Self::Changed => "changed",
            Self::Replaced => "replaced",
            Self::Moved => "moved",
        }
    }
}

/// What was done to a test that existed at the start.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct TestEdit {
    pub file: String,
    /// Empty for a whole file that no parser reads.
    pub name: String,
    pub kind: EditKind,
    /// The assertions that it lost, and those that it gained.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Names that it used, and that the changed product files no longer hold.
    pub removed_names: Vec<String>,
    /// The product defined one of those, or the test's file imported a file that is gone.
    pub subject_removed: bool,
}

impl TestEdit {
    /// A note that starts with the test's name, and goes on with `rest`.
    pub(super) fn note(&self, code: NoteCode, rest: &str) -> Note {
        let test = (!self.name.is_empty()).then(|| self.name.clone());
        let subject = test.iter().map(|name| format!("\"{}\" in ", label(name)));
        let message = format!("{}{} {rest}", subject.collect::<String>(), label(&self.file));
        let (before, after) = (self.before.clone(), self.after.clone());
        Note { test, before, after, ..Note::new(code, message).in_file(&self.file) }
    }
}

/// The tests that ran in one report and not in another, by the reports' ids. The host may cut the
/// list short.
#[derive(Serialize)]
pub struct MissingTests<'a> {
    pub before: &'a str,
    pub after: &'a str,
}

impl Fact for MissingTests<'_> {
    const NAME: &'static str = "missingTests";
    type Answer = Vec<TestId>;
}

impl MissingTests<'_> {
    /// What one of the host's lists has and another lacks. `None` unless it still holds both.
    pub fn between(
        before: Option<&str>,
        after: Option<&str>,
        facts: &Facts,
    ) -> Result<Option<Vec<TestId>>, Halt> {
        let Some((before, after)) = before.zip(after) else { return Ok(None) };
        if before == after {
            return Ok(Some(Vec::new()));
        }
        let missing = facts.read_if_offered(&MissingTests { before, after });
        missing.or_if_unread(None)
    }
}
