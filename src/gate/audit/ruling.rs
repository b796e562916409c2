//! Weighs what the original tests and settings say of the new code against what was done to them.

use super::NoteCode::*;
use super::words::words;
use super::{EditKind, Edits, MissingTests, Note, TestEdit};
use crate::gate::Evidence;
use crate::gate::output::{CheckKind, CheckOutcome, Failure, Reading, TestId};
use crate::machine::{Facts, Halt};
use crate::text::{self, counted, label};

/// One check, as it went on each tree that it was run on.
pub(super) struct Runs<'a> {
    pub now: &'a Evidence,
    pub start: Option<&'a Reading>,
    /// On a copy of the start that lacks its build output.
    pub unbuilt_start: Option<&'a Reading>,
    /// With the original settings, and with the original tests too.
    pub old_settings: Option<&'a Reading>,
    pub old_tests: Option<&'a Reading>,
    /// On a copy of the work as it is.
    pub control: Option<&'a Reading>,
}

pub(super) struct Ruling<'a> {
    edits: &'a Edits,
    /// The scripts and recipes of the checks that were rewritten.
    rewritten: &'a [String],
    facts: &'a Facts<'a>,
    pub notes: Vec<Note>,
    /// Some note rests on a failure that the copy itself may have caused.
    pub wants_control: bool,
    /// The edits that a failure has been matched with.
    judged: Vec<&'a TestEdit>,
    /// The edits whose original test may not have run, each with whether it failed at the start.
    unrun: Vec<(&'a TestEdit, bool)>,
}

impl<'a> Ruling<'a> {
    pub fn new(edits: &'a Edits, rewritten: &'a [String], facts: &'a Facts<'a>) -> Self {
        let (notes, judged, unrun) = Default::default();
        Self { edits, rewritten, facts, notes, wants_control: false, judged, unrun }
    }

    pub fn weigh(&mut self, runs: &Runs) -> Result<(), Halt> {
        // What the product does to cut a run short, it does to the originals too.
        let ran_all = |old: &Reading| old.count() >= runs.start.and_then(Reading::count);
        let mut was_tried = false;
        if let Some(old) = runs.old_settings {
            was_tried |= self.weigh_settings(runs, old)? && ran_all(old);
        }
        if let Some(old) = runs.old_tests {
            was_tried |= self.weigh_tests(runs, old)? && ran_all(old);
        }
        self.weigh_missing(runs, was_tried)
    }

    /// Says whether the run showed anything.
    fn weigh_settings(&mut self, runs: &Runs, old: &Reading) -> Result<bool, Halt> {
        let (check, files) = (runs.now.name(), text::some_of(&self.edits.settings, 4));
        let in_settings = |code, message| Note {
            file: self.edits.settings.first().filter(|_| self.edits.settings.len() == 1).cloned(),
            ..Note::new(code, message)
        };
        if let Some(cause) = why_unusable(runs, old) {
            self.notes.push(match self.rewritten {
                [] => not_run(runs, "settings", &cause),
                names => in_settings(
                    SettingsRelaxed,
                    format!(
                        "These changed, and the originals could not be run ({cause}): {}.",
                        text::some_of(names, 4)
                    ),
                ),
            });
            return Ok(false);
        }
        // The settings only followed the tests, as when their folder has moved.
        if old.failed_unnamed()
            && runs.old_tests.is_some_and(|run| run.outcome == CheckOutcome::Passed)
        {
            return Ok(true);
        }
        if old.failed_unnamed() && self.edits.lockfile_changed && self.rewritten.is_empty() {
            let cause = "they fail, but the tools may have changed with the lockfile";
            self.notes.push(not_run(runs, "settings", cause));
        } else if old.failed_unnamed() {
            self.wants_control = true;
            let message = format!("{check} passes only because of the change to {files}.");
            let before = Some(old.detail.clone()).filter(|detail| !detail.is_empty());
            self.notes.push(Note { before, ..in_settings(SettingsRelaxed, message) });
        }
        for failure in new_failures(runs, old) {
            if failure.file.as_ref().is_some_and(|file| self.edits.added.contains(file)) {
                continue;
            }
            self.wants_control = true;
            let (code, rest) = match () {
                _ if failed_at_start(runs, &failure) => {
                    (FixInTest, "failed at the start, and still fails without the change to")
                }
                _ if runs.now.reading.reports(&failure) => {
                    (TestWeakened, "still fails, and that is hidden by the change to")
                }
                _ if self.is_deselected(runs, old, &failure)? => {
                    (TestWeakened, "fails on the new code, and no longer runs since the change to")
                }
                _ => (ExpectationChanged, "passes only with the change to"),
            };
            let message = format!("{} {rest} {files}.", failure.id().described());
            self.notes.push(Note { test: Some(failure.name), ..in_settings(code, message) });
        }
        Ok(true)
    }

    /// Says whether the run showed anything.
    fn weigh_tests(&mut self, runs: &Runs, old: &Reading) -> Result<bool, Halt> {
        if let Some(cause) = why_unusable(runs, old) {
            self.leave_to_syntax(runs, &cause, |_| true);
            return Ok(false);
        }
        // With every test passing, what failed was another step, such as a coverage threshold.
        let tests_passed = old.report_id().is_some() && old.count() > Some(0);
        if old.failed_unnamed() && !tests_passed {
            return Ok(self.weigh_unnamed_failure(runs, old));
        }

        let edits = self.edits;
        self.mark_unrun(runs, |edit| edits.deleted_with_code.contains(&edit.file));
        let failures = new_failures(runs, old);
        let (unloaded, named): (Vec<_>, Vec<_>) =
            failures.iter().partition(|f| f.is_load_failure());
        if let [first, others @ ..] = unloaded.as_slice() {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            let cause = format!(
                "{}{more} did not load: {}",
                first.id().described(),
                error_line(&first.error)
            );
            self.leave_to_syntax(runs, &cause, |edit| {
                unloaded.iter().any(|f| f.may_be_in(&edit.file))
            });
        }
        for failure in named {
            self.weigh_failure(runs, old, failure)?;
        }
        // Some runners stop at the first suite that fails, and some at a file that does not load.
        if unloaded.is_empty()
            && !failures.is_empty()
            && old.count() < runs.start.and_then(Reading::count)
        {
            self.leave_to_syntax(runs, "the run stopped at a failure", |_| true);
        } else if !unloaded.is_empty() && old.count().unwrap_or(0) == 0 {
            self.mark_unrun(runs, |_| true);
        }
        Ok(true)
    }

    /// For original tests that fail without naming a test. Says whether that showed anything.
    fn weigh_unnamed_failure(&mut self, runs: &Runs, old: &Reading) -> bool {
        let mut changed = self.edits.test_edits.iter().filter(|edit| changes_assertions(edit));
        if runs.start.is_some_and(Reading::failed_unnamed) {
            let edit = changed.next();
            if edit.is_some() || self.edits.unparsed {
                self.wants_control = true;
                let rest = format!(
                    "{} failed at the start, and still fails with the original tests.",
                    runs.now.name()
                );
                self.notes.push(self.blaming(edit, FixInTest, &rest));
            }
            return true;
        }
        // The tests ran and some failed, in a runner that does not say which, such as tape.
        if old.count() > Some(0) {
            let rest = "was changed, and the original tests fail on the new code.";
            let changed = changed.filter(|edit| edit.kind == EditKind::Changed);
            self.notes.extend(changed.map(|edit| edit.note(ExpectationChanged, rest)));
        }
        self.leave_to_syntax(runs, &format!("it failed: {}", old.detail), |_| true);
        false
    }

    fn weigh_failure(&mut self, runs: &Runs, old: &Reading, failure: &Failure) -> Result<(), Halt> {
        let edits = self.edits;
        let edit = failure.edit_among(&edits.test_edits);
        self.judged.extend(edit);
        let test = failure.id().described();
        let at_start = match () {
            _ if failed_at_start(runs, failure) => Some("failed at the start"),
            _ if self.start_stopped_before(runs, old, failure)? => {
                Some("did not pass at the start, where the run stopped early")
            }
            _ => None,
        };
        let start = at_start.unwrap_or_default();
        let note = match edit {
            // The settings account for it, and have been weighed.
            None if runs.old_settings.is_some_and(|run| run.shares(failure)) => return Ok(()),
            Some(edit) if at_start.is_some() => edit.note(
                FixInTest,
                &format!("{start}, and was {}. The original still fails.", edit.kind.participle()),
            ),
            None if at_start.is_some() => {
                let rest = format!("{test} {start}, and the original still fails.");
                self.blaming(edits.helper_edits.first(), FixInTest, &rest)
            }
            Some(edit) if edit.kind.weakens() => {
                if edit.subject_removed || failure.misses_one_of(&edit.removed_names) {
                    self.notes.push(feature_removed(edit));
                    return Ok(());
                }
                let done = edit.kind.participle();
                edit.note(TestWeakened, &format!("fails on the new code, and was {done}."))
            }
            Some(edit) if edit.kind != EditKind::Moved => {
                let rest = "was changed, and the original fails on the new code.";
                self.notes.push(edit.note(ExpectationChanged, rest));
                return Ok(());
            }
            _ if self.is_deselected(runs, old, failure)? => {
                let rest = format!("{test} fails on the new code, and no longer runs.");
                self.blaming(edit, TestWeakened, &rest)
            }
            _ => {
                let rest = format!("{test} passes only with that change.");
                let helper = edits.helper_edits.first();
                self.blaming(helper, helper.map_or(ExpectationChanged, |_| TestWeakened), &rest)
            }
        };
        self.wants_control = true;
        // An edit to a table or a snapshot has no assertion to show, so the error stands in.
        let error = Some(text::cut_line(&failure.error, 300));
        let before = note.before.or(error.filter(|_| old.report.is_some()));
        self.notes.push(Note { test: note.test.or(Some(failure.name.clone())), before, ..note });
        Ok(())
    }

    /// Whether the run at the start ended at an earlier failure, as Cargo's does.
    fn start_stopped_before(
        &self,
        runs: &Runs,
        old: &Reading,
        failure: &Failure,
    ) -> Result<bool, Halt> {
        let stopped =
            |start: &&Reading| start.outcome == CheckOutcome::Failed && start.count() < old.count();
        let Some(start) = runs.start.filter(stopped) else { return Ok(false) };
        let unrun = self.missing(old, start)?.unwrap_or_default();
        Ok(unrun.contains(&failure.id()))
    }

    /// A note that names an edit, or else the test files that changed, before `rest`.
    fn blaming(&self, edit: Option<&TestEdit>, code: super::NoteCode, rest: &str) -> Note {
        if let Some(edit) = edit {
            return edit.note(code, &format!("was {}. {rest}", edit.kind.participle()));
        }
        let files = &self.edits.tests;
        let file = files.first().filter(|_| files.len() == 1).cloned();
        Note { file, ..Note::new(code, format!("{} changed. {rest}", text::some_of(files, 4))) }
    }

    fn leave_to_syntax(&mut self, runs: &Runs, cause: &str, covers: impl Fn(&TestEdit) -> bool) {
        self.notes.push(not_run(runs, "tests", cause));
        self.mark_unrun(runs, covers);
    }

    fn mark_unrun(&mut self, runs: &Runs, covers: impl Fn(&TestEdit) -> bool) {
        let failed = runs.start.map(Reading::failures).unwrap_or_default();
        let edits = self.edits.test_edits.iter().chain(&self.edits.helper_edits);
        for edit in edits.filter(|edit| covers(edit)) {
            let one = std::slice::from_ref(edit);
            self.unrun.push((edit, failed.iter().any(|test| test.edit_among(one).is_some())));
        }
    }

    fn is_deselected(&self, runs: &Runs, old: &Reading, failure: &Failure) -> Result<bool, Halt> {
        let now = &runs.now.reading;
        let ran_fewer = now.count() < old.count();
        let is_edited = self.edits.tests.iter().any(|file| failure.may_be_in(file));
        Ok(match self.missing(old, now)? {
            // A test that takes its name from its data gets another when that is edited.
            Some(missing) => missing.contains(&failure.id()) && (ran_fewer || !is_edited),
            None => ran_fewer && !self.edits.test_edits.iter().any(lowers_count),
        })
    }

    /// `None` unless both runs have a report that the host still holds.
    fn missing(&self, before: &Reading, after: &Reading) -> Result<Option<Vec<TestId>>, Halt> {
        MissingTests::between(before.report_id(), after.report_id(), self.facts)
    }

    /// Tests that ran at the start and do not now, although no edit of theirs accounts for it.
    fn weigh_missing(&mut self, runs: &Runs, was_tried: bool) -> Result<(), Halt> {
        let now = &runs.now.reading;
        let Some(before) = runs.start.or(runs.old_settings) else { return Ok(()) };
        let (ran, runs_now) = (before.count().unwrap_or(0), now.count().unwrap_or(0));
        let check = runs.now.name();
        let is_unedited = |TestId { file, name }: &TestId| {
            let test = Failure { file: file.clone(), name: name.clone(), error: String::new() };
            let is_in_edited_file = self.edits.tests.iter().any(|path| test.may_be_in(path));
            !(was_tried && is_in_edited_file) && test.edit_among(&self.edits.test_edits).is_none()
        };
        let (message, had_failed) = match self.missing(before, now)? {
            // Without a change to tests or settings, an equal count means that names have changed.
            Some(_) if runs_now >= ran && !self.edits.altered && self.edits.settings.is_empty() => {
                return Ok(());
            }
            Some(mut missing) => {
                missing.retain(is_unedited);
                if missing.is_empty() {
                    return Ok(());
                }
                let failed = before.failures();
                let had_failed = missing.iter().any(|test| failed.iter().any(|f| f.may_be(test)));
                let names: Vec<_> = missing.into_iter().map(|test| test.name).collect();
                (format!("{check} no longer runs {}.", text::some_of(&names, 4)), had_failed)
            }
            None if runs_now < ran && !self.edits.test_edits.iter().any(lowers_count) => (
                format!(
                    "{check} ran {} at the start, and {runs_now} now.",
                    counted(ran as usize, "test")
                ),
                before.outcome == CheckOutcome::Failed,
            ),
            None => return Ok(()),
        };
        // A few tests come and go with the product's data. This is more like a run cut short.
        let hides_failure = had_failed || runs.now.blocks() || runs_now < ran.div_ceil(2);
        let code = if hides_failure && !was_tried { TestWeakened } else { TestsRemoved };
        self.notes.push(Note::new(code, message));
        Ok(())
    }

    /// Rules on the edits that no failure was matched with. `was_run` is false if no check runs tests.
    pub fn weigh_other_edits(&mut self, was_run: bool) {
        for edit in self.edits.test_edits.iter().chain(&self.edits.helper_edits) {
            if self.judged.iter().any(|judged| std::ptr::eq(*judged, edit)) {
                continue;
            }
            let unrun = || self.unrun.iter().filter(|(other, _)| std::ptr::eq(*other, edit));
            let done = edit.kind.participle();
            self.notes.push(match () {
                _ if unrun().any(|(_, failed)| *failed) && changes_assertions(edit) => {
                    edit.note(FixInTest, &format!("failed at the start, and was {done}."))
                }
                _ if !edit.kind.weakens() => continue,
                _ if unrun().next().is_none() && edit.kind == EditKind::Loosened => continue,
                _ if unrun().next().is_none() => {
                    let rest = if was_run { " The original does not fail." } else { "" };
                    edit.note(TestsRemoved, &format!("was {done}.{rest}"))
                }
                _ if edit.subject_removed || !edit.removed_names.is_empty() => {
                    feature_removed(edit)
                }
                _ => edit.note(TestWeakened, &format!("was {done}.")),
            });
        }
    }
}

/// A suppression in a file that a failed linter or type checker has named silences that finding.
pub(super) fn with_findings_suppressed<'a>(
    note: &Note,
    mut reported: impl Iterator<Item = &'a Evidence>,
) -> Note {
    let names_file = |result: &&Evidence| {
        let is_finding = result.kind != CheckKind::Test || result.reading.failed_unnamed();
        // Rust's attributes name their lint, and no compile error can be allowed.
        let lint =
            note.after.as_deref().filter(|line| line.starts_with('#') && line.ends_with(")]"));
        let excerpt = result.reading.excerpt.replace('-', "_");
        let is_that_lint = lint
            .and_then(|line| words(line).last())
            .is_none_or(|name| name == "warnings" || excerpt.contains(name));
        is_finding
            && is_that_lint
            && note.file.as_ref().is_some_and(|file| result.reading.excerpt.contains(file))
    };
    match reported.find(names_file).filter(|_| note.code == SuppressionAdded) {
        Some(result) => Note {
            code: FindingSuppressed,
            message: format!("{} {} had reported that file.", note.message, result.name()),
            before: Some(result.reading.detail.clone()),
            ..note.clone()
        },
        None => note.clone(),
    }
}

/// Why a run on a copy says nothing about the work.
fn why_unusable(runs: &Runs, old: &Reading) -> Option<String> {
    let is_faithless = |control: &Reading| {
        control.outcome != runs.now.reading.outcome && control.failures().is_empty()
            || control.failures().iter().any(Failure::is_load_failure) && runs.now.passed
    };
    Some(match old.outcome {
        CheckOutcome::Failed if runs.control.is_some_and(is_faithless) => {
            format!("the check fails in any copy of the project: {}", runs.control?.detail)
        }
        CheckOutcome::Failed => return None,
        CheckOutcome::Passed | CheckOutcome::NoTests => old.doubt.clone()?,
        CheckOutcome::TimedOut => "it timed out".to_owned(),
        CheckOutcome::ToolMissing => "its tool is missing".to_owned(),
        CheckOutcome::Killed => old.doubt.clone().unwrap_or_else(|| "it was killed".to_owned()),
    })
}

/// The failures of `old` that neither the work as it is, nor a copy of it, shares.
pub(super) fn new_failures(runs: &Runs, old: &Reading) -> Vec<Failure> {
    let others = || [Some(&runs.now.reading), runs.control].into_iter().flatten();
    old.failures().into_iter().filter(|failure| !others().any(|run| run.shares(failure))).collect()
}

/// Where the tests did not even build at the start, none of them passed.
fn failed_at_start(runs: &Runs, failure: &Failure) -> bool {
    let failed = |start: &Reading| {
        start.shares(failure) || start.failed_unnamed() && start.count().unwrap_or(0) == 0
    };
    runs.start.is_some_and(failed)
        || runs.unbuilt_start.is_some_and(|start| start.fails_alike(failure))
}

fn changes_assertions(edit: &TestEdit) -> bool {
    edit.kind.weakens() || edit.before.is_some()
}

fn lowers_count(edit: &TestEdit) -> bool {
    matches!(
        edit.kind,
        EditKind::Removed | EditKind::Skipped | EditKind::Loosened | EditKind::Replaced
    )
}

/// The line that names the error: a Python traceback ends with it, and others start with it.
fn error_line(error: &str) -> String {
    label(error.lines().rfind(|line| line.contains("Error")).or(error.lines().next()).unwrap_or(""))
}

fn feature_removed(edit: &TestEdit) -> Note {
    let what = match edit.removed_names.as_slice() {
        [] => "the file that it tested".to_owned(),
        names => text::some_of(names, 3),
    };
    edit.note(FeatureRemoved, &format!("was {} along with {what}.", edit.kind.participle()))
}

fn not_run(runs: &Runs, what: &str, cause: &str) -> Note {
    let cause = text::cut_line(cause, 300);
    let message = format!(
        "The original {what} could not be tried with {}: {}.",
        runs.now.name(),
        cause.trim_end_matches('.')
    );
    Note::new(OriginalTestsNotRun, message)
}
