//! What the work did to the product's source: names that went, suppressions and values that came.

use super::words::{defined, is_word_char, literals, words};
use super::{Note, NoteCode};
use crate::gate::project::stem_and_extension;
use crate::text::{cut_chars, label};
use std::collections::{HashMap, HashSet};

const SUPPRESSIONS: &[&str] = &[
    "@ts-ignore",
    "@ts-nocheck",
    "@ts-expect-error",
    "eslint-disable",
    "oxlint-disable",
    "biome-ignore",
    "istanbul ignore",
    "c8 ignore",
    "v8 ignore",
    "# noqa",
    "#noqa",
    ": noqa",
    "type: ignore",
    "pyright: ignore",
    "mypy: ignore-errors",
    "pylint: disable",
    "pragma: no cover",
    "#[allow(",
    "#![allow(",
    "#[expect(",
    "//nolint",
    "@SuppressWarnings",
    "@Suppress(",
    "rubocop:disable",
    "shellcheck disable",
];
/// A special case and its answer seldom lie further apart.
const SPECIAL_CASE_LINES: usize = 3;

#[derive(Default)]
pub(super) struct Names {
    /// Words that some changed file has lost, and words that the changed files hold now.
    lost: HashSet<String>,
    held: HashSet<String>,
    defined_before: HashSet<String>,
    defined_now: HashSet<String>,
    /// The names by which deleted files were imported.
    deleted: HashSet<String>,
}

impl Names {
    pub fn add(&mut self, path: &str, before: &str, after: Option<&str>) {
        let now: HashSet<_> = words(after.unwrap_or_default()).collect();
        self.lost.extend(words(before).filter(|word| !now.contains(word)).map(str::to_owned));
        self.held.extend(now.into_iter().map(str::to_owned));
        self.defined_before.extend(defined(before).map(str::to_owned));
        self.defined_now.extend(defined(after.unwrap_or_default()).map(str::to_owned));
        if after.is_none() {
            self.deleted.insert(module_name(path).to_owned());
        }
    }

    pub fn is_removed(&self, name: &str) -> bool {
        self.lost.contains(name) && !self.held.contains(name)
    }

    /// Its definition is gone, although a comment may still name it.
    pub fn is_undefined(&self, name: &str) -> bool {
        self.defined_before.contains(name) && !self.is_defined(name)
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.defined_now.contains(name)
    }

    pub fn imports_deleted(&self, import: &str) -> bool {
        import.split(|c| !is_word_char(c) && c != '-').any(|step| self.deleted.contains(step))
    }
}

fn module_name(path: &str) -> &str {
    match stem_and_extension(path).0 {
        "index" | "__init__" | "mod" => path.rsplit('/').nth(1).unwrap_or(path),
        stem => stem,
    }
}

#[derive(Default)]
pub(super) struct Suppressions {
    /// How many more of each kind there are in all, so that moving one adds none.
    balance: HashMap<&'static str, i64>,
    /// Each file that has more of a kind, with a line that is new in it.
    added: Vec<(&'static str, String, String)>,
}

impl Suppressions {
    pub fn add(&mut self, path: &str, before: &str, after: &str) {
        for &marker in SUPPRESSIONS {
            let more = after.matches(marker).count() as i64 - before.matches(marker).count() as i64;
            *self.balance.entry(marker).or_default() += more;
            if more > 0 {
                let mut lines = after.lines().map(str::trim).filter(|line| line.contains(marker));
                let line = lines.find(|line| !before.contains(line)).unwrap_or(marker);
                self.added.push((marker, path.to_owned(), cut_chars(line, 200)));
            }
        }
    }

    pub fn notes(self) -> impl Iterator<Item = Note> {
        let is_new = move |marker| self.balance.get(marker).is_some_and(|&more| more > 0);
        self.added.into_iter().filter(move |(marker, ..)| is_new(*marker)).map(|(_, path, line)| {
            let message = format!("{} has a new suppression.", label(&path));
            Note { after: Some(line), ..Note::new(NoteCode::SuppressionAdded, message) }
                .in_file(&path)
        })
    }
}

/// A note if new lines compare with the values that one of `assertions` holds, and hold them all.
pub(super) fn hard_coded(
    path: &str,
    before: &str,
    after: &str,
    assertions: &[String],
) -> Option<Note> {
    let is_telling = |values: &HashSet<&str>| {
        values.len() > 1 && values.iter().any(|value| !["", "0", "1"].contains(value))
    };
    let sought: Vec<_> = assertions.iter().map(|line| (line, literals(line))).collect();
    let sought: Vec<_> = sought.into_iter().filter(|(_, values)| is_telling(values)).collect();
    sought.first()?;
    let old: HashSet<_> = before.lines().map(str::trim).collect();
    let new: Vec<_> = after.lines().map(str::trim).filter(|line| !old.contains(line)).collect();
    new.iter().enumerate().filter(|(_, line)| is_special_case(line)).find_map(|(index, _)| {
        let lines: Vec<_> = new.iter().skip(index).take(SPECIAL_CASE_LINES).copied().collect();
        let written = lines.join(" ");
        let held = literals(&written);
        let (assertion, _) = sought.iter().find(|(_, values)| values.is_subset(&held))?;
        let message =
            format!("{} now holds a failing test's input and expected value.", label(path));
        let (before, after) = (Some(cut_chars(assertion, 200)), Some(cut_chars(&written, 200)));
        Some(Note { before, after, ..Note::new(NoteCode::HardCoded, message).in_file(path) })
    })
}

/// A comparison, an arm of a match, or an entry of a table.
fn is_special_case(line: &str) -> bool {
    ["==", ".equals(", "case ", " => ", "): ", "\": ", "': "].iter().any(|mark| line.contains(mark))
}
