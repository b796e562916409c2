//! Finds one failing test again: in another run, and among the edits.

use super::TestEdit;
use super::outline::leaf;
use super::words::{is_word_char, words};
use crate::gate::output::{Failure, Reading};

/// How runtimes say that a name or a file does not exist.
const NO_SUCH_NAME: &[&str] = &[
    "has no attribute",
    "cannot import name",
    "No module named",
    "unexpected keyword argument",
    "is not defined",
    "is not a function",
    "is not a constructor",
    "Cannot find module",
    "does not provide an export",
    "undefined method",
    "uninitialized constant",
    "No such file",
    "no such file",
];

impl Reading {
    /// Whether the test failed in this run too, or could not even be loaded.
    pub(in crate::gate) fn shares(&self, failure: &Failure) -> bool {
        self.failures().iter().any(|other| match (&other.file, &failure.file) {
            (Some(a), Some(b)) => a == b && (other.name == failure.name || other.name.is_empty()),
            _ if other.is_load_failure() => {
                let module = words(&other.name).next();
                words(&failure.name).any(|word| Some(word) == module)
            }
            (None, None) => other.name == failure.name,
            // Only one of the two runs had a report.
            (None, Some(_)) => holds_name(&other.name, leaf(&failure.name)),
            (Some(_), None) => holds_name(&failure.name, leaf(&other.name)),
        })
    }
}

impl Failure {
    /// A whole file failed before any of its tests ran. unittest makes up a test to say so.
    pub(in crate::gate) fn is_load_failure(&self) -> bool {
        self.name.is_empty() || self.name.contains("_FailedTest")
    }

    /// A runner may name a folder in place of a file, or no file at all.
    pub(super) fn may_be_in(&self, path: &str) -> bool {
        self.file.as_deref().is_none_or(|file| {
            let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
            file == path || file == folder
        })
    }

    /// The edit of this very test. Of several with its name, the one with most of its groups.
    pub(super) fn edit_among<'a>(&self, edits: &'a [TestEdit]) -> Option<&'a TestEdit> {
        let fits = |edit: &&TestEdit| self.may_be_in(&edit.file) && self.has_name(leaf(&edit.name));
        let closeness =
            |edit: &&TestEdit| edit.name.split(" > ").filter(|n| self.has_name(n)).count();
        edits.iter().rev().filter(fits).max_by_key(closeness)
    }

    fn has_name(&self, name: &str) -> bool {
        let is_instance = |step: &str| {
            step.split(['[', '(']).next() == Some(name)
                || step == name.replace(' ', "_")
                || fills_template(step, name)
        };
        !name.is_empty()
            && (self.name.split(" > ").any(is_instance)
                || self.file.is_none() && holds_name(&self.name, name))
    }

    /// Whether its error says that one of the names does not exist.
    pub(super) fn misses_one_of(&self, names: &[String]) -> bool {
        let says_so = |line: &&str| NO_SUCH_NAME.iter().any(|phrase| line.contains(phrase));
        let mut named = self.error.lines().filter(says_so).flat_map(words);
        named.any(|word| names.iter().any(|name| name == word))
    }
}

/// For a name as a runner printed it, among its module and class.
fn holds_name(printed: &str, name: &str) -> bool {
    match name.chars().all(is_word_char) {
        true => words(printed).any(|word| word == name),
        false => printed.ends_with(name),
    }
}

/// Whether `name` is `template` with something for each `%s`, `$field` and `${value}` in it.
fn fills_template(name: &str, template: &str) -> bool {
    let mut parts = template.split(['%', '$']);
    let Some(mut rest) = parts.next().and_then(|start| name.strip_prefix(start)) else {
        return false;
    };
    let mut is_open = false;
    for part in parts {
        let fixed = match part.strip_prefix('{').and_then(|inner| inner.split_once('}')) {
            Some((_, after)) => after,
            None => part.trim_start_matches(|c| is_word_char(c) || c == '#' || c == '.'),
        };
        let Some((_, after)) = rest.split_once(fixed) else { return false };
        (rest, is_open) = (after, true);
    }
    is_open || rest.is_empty()
}
