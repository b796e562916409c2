//! What has changed, and which checks that calls for.

use super::check::CheckOrigin;
use super::discover::Scope;
use super::tree::{ChangeKind, Fingerprint};
use super::{Check, Judge, When, contents, project};
use crate::machine::{Fact, Halt};
use crate::text;

/// The work since the task began.
pub(super) struct Work {
    pub tree: Option<String>,
    pub mutated: bool,
    /// Changed files in the project, or `None` when something changed and we cannot tell what.
    paths: Option<Vec<String>>,
    deleted: Vec<String>,
}

impl Judge<'_, '_> {
    pub fn has_work_changed(&self) -> Result<bool, Halt> {
        let (run_state, used_tools) = (&self.gate.run_state, self.gate.definition.has_mutations());
        let tree = || self.cx.facts.read_if_offered(&Fingerprint {});
        Ok(match self.settings.attended {
            true => {
                used_tools
                    && tree()?.as_ref()
                        != run_state.checked_tree.as_ref().or(run_state.start_tree.as_ref())
            }
            false => tree()? != run_state.start_tree || used_tools,
        })
    }

    /// The host gives fingerprints, or has shown that it reports edits.
    pub(super) fn sees_changes(&self) -> bool {
        self.cx.facts.offers(Fingerprint::NAME) || self.gate.definition.has_mutations()
    }

    /// There are checks, but the host reports no tool at all, so anything may have changed.
    pub(super) fn is_blind(&self) -> bool {
        !self.sees_changes()
            && !self.gate.run_state.has_seen_tools
            && !self.gate.definition.verification_commands.is_empty()
    }

    /// Whatever has changed is a person's doing, so the work tree need not even be read.
    pub fn is_untouched(&self) -> bool {
        let definition = &self.gate.definition;
        self.settings.attended
            && self.settings.when == When::Changed
            && !definition.has_mutations()
            && !definition.is_failing()
    }

    pub(super) fn read_work(&self) -> Result<Work, Halt> {
        if self.is_untouched() {
            return Ok(Work { tree: None, mutated: false, paths: None, deleted: Vec::new() });
        }
        if self.is_blind() {
            return Ok(Work { tree: None, mutated: true, paths: None, deleted: Vec::new() });
        }
        let run_state = &self.gate.run_state;
        let tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
        let changes = self.changed_paths(run_state.start_tree.as_deref(), tree.as_deref())?;
        let mut paths = self.touched_in_project();
        // A path stays absolute when the task gave no root, and then no glob can match it.
        let unaccounted = tree != run_state.start_tree
            || run_state.shell_mutations > 0
            || run_state.changed_unnamed_files
            || paths.iter().any(|path| path.starts_with('/'));
        let mutated = self.has_work_changed()?;
        let known = changes.is_some() || !unaccounted || !mutated;

        let mut deleted = Vec::new();
        for file in changes.unwrap_or_default() {
            if file.change == ChangeKind::Deleted {
                deleted.push(file.path.clone());
            }
            paths.push(file.path);
        }
        text::sort_unique(&mut paths);
        text::sort_unique(&mut deleted);
        Ok(Work { tree, mutated, paths: known.then_some(paths), deleted })
    }

    /// `None` when no check concerns what changed; empty when the project has no checks.
    pub(super) fn choose(&mut self, work: &Work) -> Result<Option<Vec<Check>>, Halt> {
        let failing = self.gate.definition.is_failing();
        let always = self.settings.when == When::Always;
        if !work.mutated && !always && !failing {
            return Ok(None);
        }
        let only_outside = work.paths.as_ref().is_some_and(Vec::is_empty)
            && !self.gate.definition.touched_files.is_empty();
        let is_prose =
            |paths: &Vec<String>| paths.iter().all(|path| project::is_documentation(path));
        let only_prose = self.settings.attended && work.paths.as_ref().is_some_and(is_prose);
        let derive = always || failing || !(only_outside || only_prose);
        let mut packages = Vec::new();
        if derive && self.gate.run_state.derives_checks {
            packages = self.derive_checks()?;
        }

        let (definition, run_state) = (&self.gate.definition, &self.gate.run_state);
        let pinned = &definition.verification_commands;
        let failed = |check: &Check, results: &[super::Evidence]| {
            results.iter().any(|result| result.blocks() && check.is(&result.command, &result.dir))
        };
        // A change that concerns no package's checks must not pass without any.
        let changed = work.paths.as_ref().filter(|paths| !paths.is_empty());
        let scope = changed.and_then(|paths| Scope::of(&packages, paths));
        let scope = scope.filter(|scope| pinned.iter().any(|check| scope.includes(check)));
        let applies = |check: &&Check| match &work.paths {
            _ if failed(check, &definition.evidence) => true,
            _ if check.origin == CheckOrigin::Project => {
                derive
                    && (scope.as_ref().is_none_or(|scope| scope.includes(check))
                        || always && failed(check, &run_state.baseline)
                        || self.can_audit() && failed(check, &run_state.last_failures))
            }
            Some(paths) if !check.paths.is_empty() => {
                // Doing nothing, or something else, must not pass a project that is failing.
                paths.iter().any(|path| check.covers(path))
                    || always && (paths.is_empty() || failed(check, &run_state.baseline))
            }
            _ => true,
        };
        let mut checks: Vec<Check> = pinned.iter().filter(applies).cloned().collect();

        let touched = work.paths.clone().unwrap_or_else(|| self.touched_in_project());
        let present: Vec<_> =
            touched.into_iter().filter(|path| work.deleted.binary_search(path).is_err()).collect();
        let built_in = contents::checks_for(&present, definition, &self.cx.facts)?;
        if pinned.is_empty() && built_in.is_empty() && derive {
            return Ok(Some(
                self.checks_of(project::last_resort(&present), CheckOrigin::LastResort),
            ));
        }
        checks.extend(built_in);
        if checks.is_empty() && failing {
            // What failed no longer applies, but only a run can clear a failure.
            checks.clone_from(pinned);
        }
        Ok((!checks.is_empty()).then_some(checks))
    }

    /// Equal signatures mean that running the same checks again would show nothing new.
    pub(super) fn signature(&self, tree: Option<&str>) -> String {
        let Some(tree) = tree else { return self.gate.definition.activity_signature() };
        let pinned = &self.gate.definition.verification_commands;
        let checks: Vec<_> =
            pinned.iter().map(|check| format!("{}\0{}", check.dir, check.command)).collect();
        let shell = self.gate.run_state.shell_mutations;
        format!("tree={tree};checks={};shell={shell}", text::digest(&checks.join("\0")))
    }
}
