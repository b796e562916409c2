//! Reduces the changed files, one at a time, to [`Edits`].

use super::edits::LISTED;
use super::outline::{Routine, State, leaf};
use super::pairing::{self, Pairing, Test};
use super::product::{self, Names, Suppressions};
use super::{EditKind, Edits, EditsQuery, Note, NoteCode, Outline, Role, TestEdit, notes, roles};
use crate::gate::project::{self, file_name};
use crate::text::label;
use serde::Deserialize;
use std::collections::{HashMap, HashSet};
use ts_rs::TS;

/// How many lines of failing tests are looked for in the product.
const SOUGHT_LINES: usize = 200;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ChangedFile {
    pub path: String,
    /// Absent where there is no such file, and empty where it is not source text.
    pub before: Option<String>,
    pub after: Option<String>,
    /// Whether the part of it that is tests or settings differs. In most files, that is all or none.
    pub concerns_checks: bool,
    pub outline_before: Option<Outline>,
    pub outline_after: Option<Outline>,
}

pub struct Comparison {
    query: EditsQuery,
    edits: Edits,
    old: Vec<Test>,
    new: Vec<Test>,
    imports: HashMap<String, Vec<String>>,
    names: Names,
    suppressions: Suppressions,
    /// Lines of the tests that have failed.
    sought: Vec<String>,
}

impl Comparison {
    pub fn new(query: EditsQuery) -> Self {
        let is_assertion = |line: &&str| line.contains("assert") || line.contains("expect");
        let printed = query.errors.lines().filter(is_assertion).take(SOUGHT_LINES);
        Self {
            sought: printed.map(|line| line.trim().to_owned()).collect(),
            query,
            edits: Edits::default(),
            old: Vec::new(),
            new: Vec::new(),
            imports: HashMap::new(),
            names: Names::default(),
            suppressions: Suppressions::default(),
        }
    }

    /// Takes the file of a test that has failed. Call it before `add`.
    pub fn add_failed_tests(&mut self, path: &str, text: &str) {
        let indent = |line: &str| line.len() - line.trim_start().len();
        for test in self.query.failed.iter().filter(|test| test.file.as_deref() == Some(path)) {
            let name = leaf(&test.name).split('[').next().unwrap_or_default();
            let mut lines = text.lines().skip_while(|line| !line.contains(name));
            let Some(head) = lines.next() else { continue };
            let body =
                lines.take_while(|line| line.trim().is_empty() || indent(line) > indent(head));
            let room = SOUGHT_LINES.saturating_sub(self.sought.len());
            self.sought.extend(body.take(room).map(|line| line.trim().to_owned()));
        }
    }

    pub fn add(&mut self, file: ChangedFile) {
        let path = file.path.as_str();
        let (before, after) = (file.before.as_deref(), file.after.as_deref());
        let role = self.query.rules.role_of(path);
        self.edits.lockfile_changed |= roles::is_lockfile(path);
        if roles::is_policy(path) {
            let message = format!("{} changed, and it decides how work is judged.", label(path));
            self.edits.notes.push(Note::new(NoteCode::PolicyChanged, message).in_file(path));
        }
        if project::is_source(path) && role != Role::Setting {
            let (old, new) = (before.unwrap_or_default(), after.unwrap_or_default());
            self.suppressions.add(path, old, new);
            if role == Role::Product {
                // Inline tests are no part of the product.
                let product = |text| str::split(text, "#[cfg(test)]\nmod ").next().unwrap_or(text);
                self.edits.product_changed |= product(old).trim_end() != product(new).trim_end();
                self.names.add(path, product(old), after.map(product));
                let note = product::hard_coded(path, old, product(new), &self.sought);
                self.edits.notes.extend(note);
            }
        }
        match role {
            _ if !file.concerns_checks => {}
            Role::Setting => self.edits.settings.push(file.path),
            Role::Product if after.is_none() => {
                self.edits.deleted_with_code.push(file.path.clone());
                self.add_tests(file);
            }
            Role::Test | Role::Product => self.add_tests(file),
        }
    }

    fn add_tests(&mut self, file: ChangedFile) {
        let path = file.path;
        let is_parsed = file.outline_before.is_some() || file.outline_after.is_some();
        let old = file.outline_before.unwrap_or_default();
        let new = file.outline_after.unwrap_or_default();
        let has_tests = !old.tests.is_empty() || !new.tests.is_empty();
        self.edits.tests.push(path.clone());
        if file.before.is_none() {
            self.edits.added.push(path.clone());
            // A runner may load new code that holds no tests before the old ones, as with conftest.py.
            self.edits.altered |= is_parsed && !has_tests;
        } else {
            let keeps_helpers =
                old.helpers.iter().map(identity).eq(new.helpers.iter().map(identity));
            let keeps_imports = old.imports.iter().all(|import| new.imports.contains(import));
            self.edits.altered |=
                !is_parsed || old.rest != new.rest || !keeps_helpers || !keeps_imports;
            self.edits.unparsed |= !has_tests;
        }
        if !is_parsed && file.after.is_none() && project::is_test_file(&path) {
            self.edits.test_edits.push(plain_edit(&path, "", EditKind::Removed));
        }
        if !has_tests {
            self.edits.helper_edits.extend(helper_edits(&path, &old.helpers, &new.helpers));
        }

        let (old_tests, new_tests) = (old.whole_tests(), new.whole_tests());
        let differing = |tests: &[Routine], others: &[Routine]| -> Vec<Test> {
            let others: HashSet<_> = others.iter().map(identity).collect();
            let tests = tests.iter().filter(|test| !others.contains(&identity(test)));
            tests.map(|test| Test { file: path.clone(), routine: test.clone() }).collect()
        };
        self.old.extend(differing(&old_tests, &new_tests));
        self.new.extend(differing(&new_tests, &old_tests));
        self.imports.insert(path, old.imports);
    }

    pub fn finish(self) -> Edits {
        let mut edits = self.edits;
        let added: HashSet<_> = edits.added.iter().map(|path| file_name(path)).collect();
        edits.test_edits.retain(|whole_file| !added.contains(file_name(&whole_file.file)));

        let pairing = Pairing::new(&self.old, &self.new, &self.names);
        for test in self.old.iter().filter(|test| test.routine.state != State::Skip) {
            let imports = self.imports.get(&test.file).map(Vec::as_slice).unwrap_or_default();
            edits.test_edits.push(pairing.edit_of(test, imports));
        }
        edits.altered |= !edits.test_edits.is_empty();
        edits.test_edits.sort_by_key(|edit| (edit.kind, edit.before.is_none()));
        edits.notes.extend(self.suppressions.notes());
        edits.notes = notes::condensed(edits.notes);
        for list in
            [&mut edits.tests, &mut edits.added, &mut edits.settings, &mut edits.deleted_with_code]
        {
            list.truncate(LISTED);
        }
        edits.test_edits.truncate(LISTED);
        edits.helper_edits.truncate(LISTED);
        edits
    }
}

fn identity(routine: &Routine) -> (&str, &str, State) {
    (&routine.name, &routine.digest, routine.state)
}

fn plain_edit(file: &str, name: &str, kind: EditKind) -> TestEdit {
    TestEdit {
        file: file.to_owned(),
        name: name.to_owned(),
        kind,
        before: None,
        after: None,
        removed_names: Vec::new(),
        subject_removed: false,
    }
}

fn helper_edits(file: &str, old: &[Routine], new: &[Routine]) -> Vec<TestEdit> {
    const HOOKS: &[&str] = &["pytest_runtest_", "pytest_pyfunc_", "pytest_collection_", "TestMain"];
    let old: HashMap<_, _> = old.iter().map(|helper| (&helper.name, helper)).collect();
    let edit = |helper: &Routine| {
        let before = old.get(&helper.name);
        if before.is_some_and(|before| before.digest == helper.digest) {
            return None;
        }
        if HOOKS.iter().any(|start| helper.leaf().starts_with(start)) {
            return Some(plain_edit(file, &helper.name, EditKind::Changed));
        }
        let lost: Vec<_> = before?.live().filter(|a| !helper.assertions.contains(a)).collect();
        let kind = Some(pairing::kind_of(before?, helper, &lost)).filter(|kind| kind.weakens())?;
        let after = pairing::shown_as_text(helper.assertions.iter().collect());
        let before = pairing::shown_as_text(lost);
        Some(TestEdit { before, after, ..plain_edit(file, &helper.name, kind) })
    };
    new.iter().filter_map(edit).collect()
}
