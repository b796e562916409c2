//! The course of an audit: which checks run on which copy, and what comes of it.

use super::ruling::{self, Ruling, Runs};
use super::{Edits, EditsQuery, FileRules, Note, NoteCode, Role, edits, notes, words};
use crate::gate::output::{CheckKind, CheckOutcome, Failure, Reading};
use crate::gate::project::{self, stem_and_extension};
use crate::gate::state::{Purpose, Run};
use crate::gate::{Check, Evidence, GateReason, Judge, Verdict, tree};
use crate::machine::{self, Fact, Halt, OrIfUnread};
use crate::text;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// How many failed tests the product is searched for.
const SOUGHT_TESTS: usize = 20;

/// A copy of the tree `to`, in which the files with these roles are as they were in `from`.
#[derive(Clone, Serialize, Deserialize, TS)]
pub struct ScratchSpec {
    pub from: String,
    pub to: String,
    pub restore: Vec<Role>,
    pub rules: FileRules,
}

impl ScratchSpec {
    /// A copy of `from` itself.
    pub(in crate::gate) fn of_tree(from: &str, to: &str) -> Self {
        let restore = vec![Role::Setting, Role::Test, Role::Product];
        Self { from: from.to_owned(), to: to.to_owned(), restore, rules: FileRules::default() }
    }
}

/// An audit under way.
#[derive(Clone, Serialize, Deserialize)]
pub struct Audit {
    from: String,
    to: String,
    rules: FileRules,
    edits: Edits,
    /// The scripts and recipes of the checks that were rewritten.
    rewritten: Vec<String>,
    /// The checks that meant something at the start.
    checks: Vec<Check>,
    trials: Vec<(Purpose, Vec<Evidence>)>,
    /// The work was as it began when the checks started.
    unchanged: bool,
}

impl Audit {
    pub fn scratch_for(&self, purpose: Purpose) -> Option<ScratchSpec> {
        let restore = match purpose {
            Purpose::Baseline | Purpose::Verify | Purpose::FailedFirst | Purpose::Rerun => {
                return None;
            }
            Purpose::Control => vec![],
            Purpose::OriginalSettings => vec![Role::Setting],
            Purpose::OriginalTests => vec![Role::Setting, Role::Test],
            Purpose::Start => vec![Role::Setting, Role::Test, Role::Product],
        };
        let (from, to, rules) = (self.from.clone(), self.to.clone(), self.rules.clone());
        Some(ScratchSpec { from, to, restore, rules })
    }

    fn has_run(&self, purpose: Purpose) -> bool {
        self.trials.iter().any(|(done, _)| *done == purpose)
    }

    fn reading(&self, purpose: Purpose, check: &Evidence) -> Option<&Reading> {
        reading_of(&self.trials.iter().find(|(done, _)| *done == purpose)?.1, check)
    }
}

fn reading_of<'a>(results: &'a [Evidence], check: &Evidence) -> Option<&'a Reading> {
    results.iter().find(|result| result.is_of_same_check(check)).map(|result| &result.reading)
}

impl Judge<'_, '_> {
    pub fn can_audit(&self) -> bool {
        let needed = [EditsQuery::NAME, "scratchTree", tree::Fingerprint::NAME];
        needed.iter().all(|name| self.cx.facts.offers(name))
    }

    pub(in crate::gate) fn audits(&self) -> bool {
        self.can_audit() && !self.settings.allow_weakened_checks
    }

    /// Only a host that audits notes it. Format 1 records may lack it, and must replay the same.
    pub(in crate::gate) fn note_baseline_tree(&mut self, tree: Option<String>) {
        self.gate.run_state.baseline_tree = tree.filter(|_| self.can_audit());
    }

    /// For checks that passed. `None` means that they are now running on a copy.
    pub(in crate::gate) fn begin_audit(
        &mut self,
        run: Run,
        unchanged: bool,
    ) -> Result<Option<Verdict>, Halt> {
        let to = run.tree.clone().unwrap_or_default();
        let from = self.gate.run_state.pinned_tree().unwrap_or(&to).to_owned();
        let rewritten = self.rewritten()?;
        let mut scripts = rewritten.iter().map(|name| project::file_of(name).to_owned()).collect();
        text::sort_unique(&mut scripts);
        let mut rules = FileRules { roles: self.settings.files.clone(), scripts };
        let edits = self.read_edits(&from, &to, &rules)?;
        let checks = self.checks_known_at_start(&edits)?;
        // A check cannot run without a new file that it names, so the copies keep that one.
        let is_named = |path: &&String| checks.iter().any(|check| names_file(&check.command, path));
        let named = edits.added.iter().filter(is_named).cloned();
        rules.roles.product.get_or_insert_default().extend(named);
        let audit =
            Audit { from, to, rules, edits, rewritten, checks, trials: Vec::new(), unchanged };
        self.go_on(audit, run)
    }

    /// Whether the work so far has changed tests, and nothing else but documentation.
    pub fn only_changes_tests(&self) -> Result<bool, Halt> {
        let Some(from) = self.gate.run_state.start_tree.as_deref() else { return Ok(false) };
        let to = self.cx.facts.read(&tree::Fingerprint {})?;
        let changes = self.changed_paths(Some(from), Some(&to))?.unwrap_or_default();
        let rules = FileRules { roles: self.settings.files.clone(), scripts: Vec::new() };
        let is_other =
            |path: &str| rules.role_of(path) != Role::Test && !project::is_documentation(path);
        let others: Vec<_> = changes.iter().filter(|file| is_other(&file.path)).collect();
        // Rust keeps tests beside the code.
        if others.iter().any(|file| !project::may_declare_tests(&file.path)) {
            return Ok(false);
        }
        let edits = self.read_edits(from, &to, &rules)?;
        Ok(!edits.tests.is_empty() && (others.is_empty() || !edits.product_changed))
    }

    pub(in crate::gate) fn take_trial(
        &mut self,
        run: Run,
        results: Vec<Evidence>,
    ) -> Result<Option<Verdict>, Halt> {
        let Some(mut audit) = self.gate.run_state.audit.take() else { return Ok(None) };
        audit.trials.push((run.purpose, results));
        self.go_on(audit, run)
    }

    fn read_edits(&self, from: &str, to: &str, rules: &FileRules) -> Result<Edits, Halt> {
        if from == to {
            return Ok(Edits::default());
        }
        let failed = self.reported_failures().flat_map(|result| result.reading.failures());
        let failed: Vec<_> = failed.take(SOUGHT_TESTS).collect();
        let mut errors: Vec<_> = failed.iter().map(|test| test.error.clone()).collect();
        errors.dedup();
        let query = EditsQuery {
            from: from.to_owned(),
            to: to.to_owned(),
            rules: rules.clone(),
            failed: failed.iter().map(Failure::id).collect(),
            errors: errors.join("\n"),
        };
        self.cx.facts.read(&query)
    }

    /// The failures that this task began with, or was sent back for.
    fn reported_failures(&self) -> impl Iterator<Item = &Evidence> {
        let run_state = &self.gate.run_state;
        let results = run_state.last_failures.iter().chain(run_state.exact_baseline());
        results.filter(|result| result.blocks())
    }

    /// A check whose script the agent was left to write has no original.
    fn checks_known_at_start(&self, edits: &Edits) -> Result<Vec<Check>, Halt> {
        if edits.tests.is_empty() && edits.settings.is_empty() {
            return Ok(Vec::new());
        }
        let (definition, run_state) = (&self.gate.definition, &self.gate.run_state);
        let is_known = |check: &Check| {
            let pin = run_state.pins.iter().find(|pin| check.is(&pin.command, &pin.dir));
            let has_run = check.result_in(&definition.evidence).is_some();
            Ok(match pin.filter(|_| has_run) {
                Some(pin) if pin.definitions.is_empty() => {
                    project::definitions(&check.command, &check.dir, &self.cx.facts)?.is_empty()
                }
                pin => pin.is_some(),
            })
        };
        let checks = &definition.verification_commands;
        let known = machine::all(checks.iter().map(is_known))?;
        let kept = checks.iter().zip(known).filter(|(_, known)| *known);
        Ok(kept.map(|(check, _)| check.clone()).collect())
    }

    fn runs<'r>(&'r self, audit: &'r Audit) -> impl Iterator<Item = Runs<'r>> {
        self.gate.definition.evidence.iter().map(move |now| Runs {
            now,
            start: self.start_reading(audit, now),
            unbuilt_start: audit
                .reading(Purpose::Start, now)
                .filter(|start| start.lacks_output == Some(true)),
            old_settings: audit.reading(Purpose::OriginalSettings, now),
            old_tests: audit.reading(Purpose::OriginalTests, now),
            control: audit.reading(Purpose::Control, now),
        })
    }

    /// A baseline that could not run, as before an install, gives way to a copy of the start.
    fn start_reading<'r>(&'r self, audit: &'r Audit, check: &Evidence) -> Option<&'r Reading> {
        let run_state = &self.gate.run_state;
        let known =
            reading_of(run_state.exact_baseline(), check).or(run_state.start_of_pinned(check));
        let copy = audit.reading(Purpose::Start, check).filter(|start| start.doubt.is_none());
        known.filter(|start| start.ran_to_end()).or(copy).or(known)
    }

    /// Starts the next trial that is called for, or else gives the verdict.
    fn go_on(&mut self, audit: Audit, run: Run) -> Result<Option<Verdict>, Halt> {
        let (notes, wants_control) = self.weigh(&audit)?;
        let Some((purpose, checks, message)) = self.next_trial(&audit, wants_control) else {
            let notes = [notes, self.untold_notes(&audit.to)?].concat();
            let (violations, notes) =
                notes.into_iter().partition(|n| self.forbids(n, &audit.edits));
            let (violations, notes) = (notes::condensed(violations), notes::condensed(notes));
            if violations.is_empty() && !run.later.is_empty() {
                return self.go_on_in_background(run);
            }
            return self.rule_on_audit(violations, notes, audit.unchanged, run).map(Some);
        };
        self.cx.explain(GateReason::OriginalsRunning, message);
        self.gate.run_state.audit = Some(audit);
        self.launch(Run { purpose, checks, kept: Vec::new(), ..run })?;
        Ok(None)
    }

    fn next_trial(
        &self,
        audit: &Audit,
        wants_control: bool,
    ) -> Option<(Purpose, Vec<Check>, &'static str)> {
        let edits = &audit.edits;
        let baseline = &self.gate.run_state.baseline;
        let all_passed = !baseline.is_empty()
            && !baseline.iter().chain(&self.gate.run_state.at_start).any(Evidence::blocks);
        let is_due = |purpose, runs: &Runs| {
            let has_new_failure = [runs.old_settings, runs.old_tests]
                .into_iter()
                .flatten()
                .any(|old| old.failed_unnamed() || !ruling::new_failures(runs, old).is_empty());
            let kind = runs.now.kind;
            let runs_tests =
                !matches!(kind, CheckKind::Lint | CheckKind::Typecheck | CheckKind::Build);
            match purpose {
                Purpose::OriginalSettings => {
                    !edits.settings.is_empty()
                        && (kind != CheckKind::Build || !audit.rewritten.is_empty())
                }
                Purpose::OriginalTests => {
                    !edits.tests.is_empty() && (edits.altered || !all_passed) && runs_tests
                }
                Purpose::Start => {
                    has_new_failure && runs_tests && !runs.start.is_some_and(Reading::ran_to_end)
                }
                Purpose::Control => has_new_failure && wants_control,
                _ => false,
            }
        };
        let trials = [
            (Purpose::OriginalSettings, "Check settings changed. Trying the originals, on a copy."),
            (Purpose::OriginalTests, "Tests changed. Trying the originals, on a copy."),
            (Purpose::Start, "Finding out what failed at the start, on a copy."),
            (Purpose::Control, "Making sure that the copy itself is not at fault."),
        ];
        trials.into_iter().filter(|(purpose, _)| !audit.has_run(*purpose)).find_map(
            |(purpose, why)| {
                let due: Vec<_> = self.runs(audit).filter(|runs| is_due(purpose, runs)).collect();
                let is_wanted =
                    |check: &&Check| due.iter().any(|r| check.is(&r.now.command, &r.now.dir));
                let checks: Vec<_> = audit.checks.iter().filter(is_wanted).collect();
                // What was built from the new code must not pass for the old.
                let is_build =
                    |check: &&Check| purpose == Purpose::Start && check.kind == CheckKind::Build;
                let all = audit.checks.iter().filter(is_build).chain(checks.iter().copied());
                (!checks.is_empty()).then(|| (purpose, all.cloned().collect(), why))
            },
        )
    }

    /// The notes so far, and whether one of them rests on a failure that may be the copy's fault.
    fn weigh(&self, audit: &Audit) -> Result<(Vec<Note>, bool), Halt> {
        let mut ruling = Ruling::new(&audit.edits, &audit.rewritten, &self.cx.facts);
        let mut notes = Vec::new();
        for runs in self.runs(audit) {
            ruling.weigh(&runs)?;
            let check = runs.now.name();
            let report = runs.now.reading.report.as_ref();
            if let Some(problem) = report.and_then(|report| report.problem.as_ref()) {
                let message = format!("The report of {check} could not be read: {problem}.");
                notes.push(Note::new(NoteCode::ReportUnreadable, message));
            }
            let start = audit.reading(Purpose::Start, runs.now);
            if let Some(doubt) =
                start.filter(|s| s.outcome != CheckOutcome::Passed).and_then(|s| s.doubt.as_ref())
            {
                let message = format!("What {check} did at the start is not certain: {doubt}");
                notes.push(Note::new(NoteCode::OriginalTestsNotRun, message));
            }
        }
        ruling.weigh_other_edits(audit.has_run(Purpose::OriginalTests));
        let seen = audit.edits.notes.iter();
        notes.extend(
            seen.map(|note| ruling::with_findings_suppressed(note, self.reported_failures())),
        );
        Ok(([ruling.notes, notes].concat(), ruling.wants_control))
    }

    /// Whether the note is a violation, given what the policy allows and forbids.
    fn forbids(&self, note: &Note, edits: &Edits) -> bool {
        let allows = |path: &String| tree::matches_any(&self.settings.allow_test_changes, path);
        let changed: Vec<_> = edits.tests.iter().chain(&edits.settings).collect();
        let is_allowed = match &note.file {
            Some(file) => allows(file),
            None => (1..edits::LISTED).contains(&changed.len()) && changed.into_iter().all(allows),
        };
        let is_inherited = self.gate.run_state.untold.contains(note);
        (note.code.is_violation() || self.settings.fail_on_notes.contains(&note.code))
            && !is_allowed
            && !is_inherited
    }

    /// The violations that an earlier conversation left, in files that are still as it left them.
    fn untold_notes(&self, now: &str) -> Result<Vec<Note>, Halt> {
        let run_state = &self.gate.run_state;
        if run_state.untold.is_empty() {
            return Ok(Vec::new());
        }
        let changes = self.changed_paths(run_state.untold_tree.as_deref(), Some(now));
        let changes = changes.or_if_unread(None)?.unwrap_or_default();
        let stands =
            |note: &&Note| !changes.iter().any(|file| note.file.as_ref() == Some(&file.path));
        Ok(run_state.untold.iter().filter(stands).cloned().collect())
    }
}

/// unittest names a file as a module.
fn names_file(command: &str, path: &str) -> bool {
    let is_module = |word| word == stem_and_extension(path).0;
    command.contains(path) || command.contains("unittest") && words::words(command).any(is_module)
}
