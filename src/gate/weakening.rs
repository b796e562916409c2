//! Whether checks were made easier, going by names and counts. This is for a host that cannot run
//! the original tests, as `audit` does.

use super::output::CheckOutcome;
use super::tree::{ChangeKind, FileChange};
use super::{Evidence, Judge, project};
use crate::machine::{self, Halt};
use crate::text;
use std::collections::BTreeMap;

/// Ends the name of a test that runs only on some condition, so that adding the condition reads as
/// a rename, and removing such a test is still seen.
const CONDITIONAL: &str = " (conditional)";

impl Judge<'_, '_> {
    /// Each way in which they were, as part of a sentence.
    pub(super) fn weakenings(&self, tree: Option<&str>) -> Result<Vec<String>, Halt> {
        if self.settings.allow_weakened_checks {
            return Ok(Vec::new());
        }
        let run_state = &self.gate.run_state;
        let changes = self.changed_paths(run_state.pinned_tree(), tree)?.unwrap_or_default();
        let failures: Vec<_> = run_state
            .baseline
            .iter()
            .chain(&run_state.last_failures)
            .filter(|result| result.blocks())
            .collect();
        let found = [
            ("these changed", self.rewritten()?),
            ("test files are gone", vanished_files(&changes)),
            ("tests were removed or skipped", removed_tests(&changes, &failures)),
            ("fewer tests ran", self.fewer_tests_run()),
        ];
        let found = found.iter().filter(|(_, names)| !names.is_empty());
        Ok(found.map(|(what, names)| format!("{what} ({})", text::some_of(names, 4))).collect())
    }

    pub(super) fn rewritten(&self) -> Result<Vec<String>, Halt> {
        // A check that nothing defined at the start is for the agent to create.
        let pins = self.gate.run_state.pins.iter().filter(|pin| !pin.definitions.is_empty());
        let current =
            pins.clone().map(|pin| project::definitions(&pin.command, &pin.dir, &self.cx.facts));
        let mut names = Vec::new();
        for (pin, now) in pins.zip(machine::all(current)?) {
            let differs = |name: &&String| now.get(*name) != pin.definitions.get(*name);
            names.extend(pin.definitions.keys().chain(now.keys()).filter(differs).cloned());
        }
        text::sort_unique(&mut names);
        Ok(names)
    }

    pub(super) fn fewer_tests_run(&self) -> Vec<String> {
        let shortfall = |result: &Evidence| {
            let same = |before: &&Evidence| before.is_of_same_check(result);
            let earlier = self.gate.run_state.baseline.iter().find(same)?;
            let Some(before) = earlier.reading.tests_run else {
                // Some runners give no count.
                let ran_some = earlier.passed || !earlier.reading.failing_tests.is_empty();
                return (ran_some && result.reading.outcome == CheckOutcome::NoTests)
                    .then(|| format!("none where {} ran some", result.name()));
            };
            let now = result.reading.tests_run.unwrap_or(0);
            (now < before).then(|| format!("{now} where {} ran {before}", result.name()))
        };
        self.gate.definition.evidence.iter().filter_map(shortfall).collect()
    }
}

fn vanished_files(changes: &[FileChange]) -> Vec<String> {
    let of_kind = |kind| changes.iter().filter(move |file| file.change == kind);
    let mut added: Vec<_> =
        of_kind(ChangeKind::Added).map(|file| project::file_name(&file.path).to_owned()).collect();
    text::sort_unique(&mut added);
    let balance = test_balance(changes);
    let moved = |file: &FileChange| match file.tests_before.as_deref() {
        None | Some([]) => {
            added.binary_search_by_key(&project::file_name(&file.path), String::as_str).is_ok()
        }
        Some(tests) => tests.iter().all(|name| balance.get(name.as_str()) >= Some(&0)),
    };
    let gone = of_kind(ChangeKind::Deleted)
        .filter(|file| project::is_test_file(&file.path) && !moved(file));
    gone.map(|file| file.path.clone()).collect()
}

/// Renaming tests is honest work, unless one of them may have been failing.
fn removed_tests(changes: &[FileChange], failures: &[&Evidence]) -> Vec<String> {
    let balance = test_balance(changes);
    let removed = balance.iter().filter(|(_, count)| **count < 0).map(|(name, _)| *name);
    let may_have_failed = |name: &str| {
        let name = name.strip_suffix(CONDITIONAL).unwrap_or(name);
        failures.iter().map(|failure| &failure.reading).any(|reading| {
            !reading.all_failures_named
                || reading.failing_tests.iter().any(|failed| failed.contains(name))
        })
    };
    let replaced = balance.values().sum::<i64>() >= 0;
    removed.filter(|name| !replaced || may_have_failed(name)).map(str::to_owned).collect()
}

/// For each test name, how many more times it is declared now than before.
fn test_balance(changes: &[FileChange]) -> BTreeMap<&str, i64> {
    let mut balance = BTreeMap::new();
    for file in changes {
        for (tests, step) in [(&file.tests_before, -1), (&file.tests_after, 1)] {
            for name in tests.iter().flatten() {
                *balance.entry(name.as_str()).or_default() += step;
            }
        }
    }
    balance
}
