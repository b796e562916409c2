//! What the gate asks the host about the work tree.

use super::Judge;
use super::project::Files;
use crate::machine::{Fact, Facts, Halt, OrIfUnread};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// Equal for equal content.
#[derive(Serialize)]
pub struct Fingerprint {}

impl Fact for Fingerprint {
    const NAME: &'static str = "fingerprint";
    type Answer = String;
}

/// What differs between two fingerprints.
#[derive(Serialize)]
pub struct Changes<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// The tests of each file are not wanted, so the host need not parse any.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paths_only: bool,
}

impl Fact for Changes<'_> {
    const NAME: &'static str = "changes";
    type Answer = Vec<FileChange>;
}

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Added,
    Modified,
    Deleted,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct FileChange {
    pub path: String,
    pub change: ChangeKind,
    /// Whether version control tracks it.
    pub tracked: bool,
    /// The tests that it declared, and declares now.
    pub tests_before: Option<Vec<String>>,
    pub tests_after: Option<Vec<String>>,
}

#[derive(Serialize)]
pub struct Exists<'a> {
    pub path: &'a str,
}

impl Fact for Exists<'_> {
    const NAME: &'static str = "exists";
    type Answer = bool;
}

#[derive(Serialize)]
struct ReadFile<'a> {
    path: &'a str,
    /// Asks for just the lines that contain one of these words.
    #[serde(skip_serializing_if = "Option::is_none")]
    only: Option<&'a [&'a str]>,
}

impl Fact for ReadFile<'_> {
    const NAME: &'static str = "readFile";
    type Answer = Option<String>;
}

#[derive(Serialize)]
pub(super) struct ReadData<'a> {
    pub path: &'a str,
}

impl Fact for ReadData<'_> {
    const NAME: &'static str = "readData";
    type Answer = Option<Value>;
}

/// A host without these callbacks has an empty project.
impl Files for Facts<'_> {
    fn exists(&self, path: &str) -> Result<bool, Halt> {
        Ok(self.read_if_offered(&Exists { path })?.unwrap_or(false))
    }

    fn read(&self, path: &str) -> Result<Option<String>, Halt> {
        Ok(self.read_if_offered(&ReadFile { path, only: None })?.flatten())
    }

    fn read_lines(&self, path: &str, containing: &[&str]) -> Result<Option<String>, Halt> {
        Ok(self.read_if_offered(&ReadFile { path, only: Some(containing) })?.flatten())
    }

    /// A file that does not parse is there, but says nothing.
    fn read_data(&self, path: &str) -> Result<Option<Value>, Halt> {
        let data = self.read_if_offered(&ReadData { path }).map(Option::flatten);
        data.or_if_unread(Some(Value::Null))
    }
}

impl Judge<'_, '_> {
    /// `None` when the host cannot say.
    pub fn changed_paths(
        &self,
        from: Option<&str>,
        to: Option<&str>,
    ) -> Result<Option<Vec<FileChange>>, Halt> {
        let paths_only = self.can_audit();
        match (from, to) {
            (Some(from), Some(to)) if from == to => Ok(Some(Vec::new())),
            (Some(from), Some(to)) => {
                self.cx.facts.read_if_offered(&Changes { from, to, paths_only })
            }
            _ => Ok(None),
        }
    }
}

/// Whether one of a person's globs matches. A folder's name stands for everything in it.
pub fn matches_any<'a>(globs: impl IntoIterator<Item = &'a String>, path: &str) -> bool {
    globs.into_iter().any(|glob| {
        let glob = glob.trim_start_matches("./").trim_end_matches('/');
        glob_match::glob_match(glob, path) || glob_match::glob_match(&format!("{glob}/**"), path)
    })
}

/// The path without `.` and `..` steps, or `None` if it climbs out of where it starts.
pub fn normalise(path: &str) -> Option<String> {
    let mut steps = Vec::new();
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()?),
            name => steps.push(name),
        }
    }
    Some(format!("{}{}", if path.starts_with('/') { "/" } else { "" }, steps.join("/")))
}
