//! Keeps a task's derived checks in step with the project's files.

use super::check::CheckOrigin;
use super::discover::{DerivedCheck, Discover, Package};
use super::project::{self, Files};
use super::state::VerificationStatus;
use super::{Check, Judge};
use crate::machine::{self, Halt};

impl Judge<'_, '_> {
    /// Adds those that are new, and gives the packages of the project's workspaces.
    pub(super) fn derive_checks(&mut self) -> Result<Vec<Package>, Halt> {
        let Some(discovery) = self.cx.facts.read_if_offered(&Discover {})? else {
            let checks = self.checks_of(project::derive(&self.cx.facts)?, CheckOrigin::Project);
            return Ok(self.add_checks(checks).map(|()| Vec::new())?);
        };
        let found: Vec<_> = discovery.checks.into_iter().map(|one| self.check_of(one)).collect();
        let pinned = &self.gate.definition.verification_commands;
        let obsolete = machine::all(pinned.iter().map(|check| self.is_obsolete(check, &found)))?;
        let (mut obsolete, pinned) =
            (obsolete.into_iter(), &mut self.gate.definition.verification_commands);
        pinned.retain(|_| obsolete.next() != Some(true));
        let place = |check: &Check| found.iter().position(|new| new.is(&check.command, &check.dir));
        for check in pinned {
            check.on_copy |=
                place(check).and_then(|at| found.get(at)).is_some_and(|new| new.on_copy);
        }
        self.add_checks(found.clone())?;
        let definition = &mut self.gate.definition;
        definition.verification_commands.sort_by_key(|check| place(check).unwrap_or(usize::MAX));
        definition.left_out = discovery.left_out;
        Ok(discovery.packages)
    }

    fn check_of(&self, derived: DerivedCheck) -> Check {
        let DerivedCheck { command, dir, kind, source, optional, on_copy, report } = derived;
        let plain = Check::new(command, CheckOrigin::Project, self.settings.timeout_seconds);
        Check { dir, kind, source: Some(source), optional, on_copy, report, ..plain }
    }

    /// A pinned check stays, whatever the agent does to the files that it came from. But its
    /// package may be removed, or its missing tool installed in a new virtual environment.
    fn is_obsolete(&self, check: &Check, found: &[Check]) -> Result<bool, Halt> {
        if check.source.is_none() || found.iter().any(|new| new.is(&check.command, &check.dir)) {
            return Ok(false);
        }
        let run_state = &self.gate.run_state;
        let results = [&run_state.baseline, &run_state.last_failures, &run_state.at_start];
        let had = |status| {
            results.iter().filter_map(|all| check.result_in(all)).any(|one| one.status == status)
        };
        let is_replaced = found.iter().any(|new| new.kind == check.kind && new.dir == check.dir);
        Ok(!had(VerificationStatus::Failed)
            && (had(VerificationStatus::Missing) && is_replaced
                || !check.dir.is_empty() && !self.cx.facts.exists(&check.dir)?))
    }
}
