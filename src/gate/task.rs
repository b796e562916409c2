//! Starting a task, which pins its checks, and recording what the agent plans.

use super::check::CheckOrigin;
use super::state::*;
use super::tree::Fingerprint;
use super::{Check, CheckSpec, Evidence, GateReason, Judge, project};
use crate::error::{Error, ErrorCode};
use crate::machine::{self, Halt};
use crate::text;
use serde::Deserialize;
use ts_rs::TS;

const MAX_CHECKS: usize = 100;
const PLANNED_ARTIFACTS: usize = 12;

#[derive(Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Task {
    pub task: String,
    pub acceptance_criteria: Option<Vec<String>>,
    /// In addition to the policy's.
    pub checks: Option<Vec<CheckSpec>>,
    pub plan: Option<Plan>,
    /// The project's absolute path, to tell which absolute paths lie inside it.
    pub root: Option<String>,
    /// The `evidence` of a verdict from before the work began.
    pub baseline: Option<Vec<Evidence>>,
}

#[derive(Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Plan {
    /// Files and folders that must exist at the end.
    pub artifacts: Option<Vec<String>>,
    /// Markdown, read for its "Verification Commands" section.
    pub verification_plan: Option<String>,
    pub implementation_plan: Option<String>,
}

impl Plan {
    fn commands(&self) -> Vec<String> {
        let plans = [&self.verification_plan, &self.implementation_plan].into_iter().flatten();
        plans
            .map(|plan| project::plan_commands(plan))
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }
}

pub fn check_count(checks: usize) -> Result<(), Error> {
    if checks > MAX_CHECKS {
        let hint = format!("a task can have at most {MAX_CHECKS} checks");
        return Err(Error::at(ErrorCode::TooLarge, "checks", hint));
    }
    Ok(())
}

impl Judge<'_, '_> {
    /// Pins the checks, and starts the baseline if one is wanted.
    pub fn begin(&mut self, task: Task) -> Result<(), Halt> {
        self.abandon_run();
        self.set_status(GateStatus::Draft);
        self.gate.definition = DefinitionOfDone {
            task_statement: task.task,
            acceptance_criteria: task.acceptance_criteria.unwrap_or_default(),
            pending_items: BUILT_IN_ITEMS.map(str::to_owned).to_vec(),
            retry_budget: self.settings.retries,
            ..DefinitionOfDone::default()
        };
        self.gate.run_state = RunState {
            root: task.root,
            baseline: task.baseline.unwrap_or_default(),
            start_tree: self.cx.facts.read_if_offered(&Fingerprint {})?,
            ..RunState::default()
        };
        self.note_baseline_tree(self.gate.run_state.start_tree.clone());
        let plan = task.plan.unwrap_or_default();
        self.pin(&task.checks.unwrap_or_default(), plan.commands())?;
        self.plan_artifacts(plan.artifacts);

        let checks = self.gate.definition.verification_commands.clone();
        if self.settings.baseline && self.gate.run_state.baseline.is_empty() && !checks.is_empty() {
            self.run_baseline(checks)?;
        }
        Ok(())
    }

    /// If tools have changed things already, how the work tree began is not known.
    pub fn begin_under_way(&mut self, task: Task) -> Result<(), Halt> {
        let actions = std::mem::take(&mut self.gate.definition.mutating_actions);
        let has_edited = self.gate.run_state.has_edited && !actions.is_empty();
        self.begin(task)?;
        self.gate.run_state.has_edited = has_edited;
        self.gate.run_state.start_tree.take_if(|_| !actions.is_empty());
        self.gate.definition.mutating_actions = actions;
        Ok(())
    }

    /// The work counts as changed from now on. Tests are still held to the files as they are now.
    pub fn forget_start(&mut self) {
        self.gate.run_state.repinned_tree = self.gate.run_state.start_tree.take();
    }

    /// For a host that runs no checks, and uses only the rule for open items.
    pub fn begin_unchecked(&mut self, task_statement: String) -> Result<(), Halt> {
        let start_tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
        self.gate.definition = DefinitionOfDone { task_statement, ..DefinitionOfDone::default() };
        self.gate.run_state = RunState { start_tree, ..RunState::default() };
        Ok(())
    }

    /// A person accepts the checks as they are now, or as they were shown: in `repinned_tree`.
    pub fn repin(&mut self, is_as_shown: bool) -> Result<(), Halt> {
        let now = self.cx.facts.read_if_offered(&Fingerprint {})?;
        let shown = self.gate.run_state.repinned_tree.clone().filter(|_| is_as_shown);
        let unseen = self.changed_paths(shown.as_deref(), now.as_deref())?.unwrap_or_default();
        // A script in a file that has changed since keeps its check and its earlier definition.
        let is_unseen =
            |name: &String| unseen.iter().any(|file| file.path == project::file_of(name));
        let mut kept = std::mem::take(&mut self.gate.run_state.pins);
        kept.iter_mut().for_each(|pin| pin.definitions.retain(|name, _| is_unseen(name)));
        kept.retain(|pin| !pin.definitions.is_empty());
        let earlier = self.gate.definition.verification_commands.clone();
        let is_kept = |check: &Check| kept.iter().any(|pin| check.is(&pin.command, &pin.dir));
        self.gate
            .definition
            .verification_commands
            .retain(|check| check.source.is_some() && is_kept(check));
        self.gate.definition.last_verification_signature = None;
        self.gate.run_state.baseline.clear();
        self.gate.run_state.last_failures.clear();
        self.gate.run_state.violations.clear();
        self.gate.run_state.repinned_tree = shown.or(now);
        self.pin(&[], Vec::new())?;
        // A script that has become a mere stub is no longer derived, but it is what was accepted.
        let definition = &mut self.gate.definition;
        if definition.verification_commands.is_empty() {
            let is_stub =
                |check: &Check| definition.left_out.iter().any(|it| it.command == check.command);
            definition.verification_commands.extend(earlier.into_iter().filter(is_stub));
        }
        for pin in &mut self.gate.run_state.pins {
            let old = kept.iter().find(|old| old.command == pin.command && old.dir == pin.dir);
            pin.definitions.extend(old.into_iter().flat_map(|old| old.definitions.clone()));
        }
        Ok(())
    }

    fn pin(&mut self, given: &[CheckSpec], planned: Vec<String>) -> Result<(), Halt> {
        let specs = self.settings.checks.iter().chain(given);
        let mut checks: Vec<_> =
            specs.map(|spec| spec.to_check(self.settings.timeout_seconds)).collect();
        if checks.is_empty() {
            checks = self.checks_of(planned, CheckOrigin::Explicit);
        }
        self.gate.run_state.derives_checks = checks.is_empty();
        if checks.is_empty() {
            self.derive_checks()?;
        }
        self.add_checks(checks)?;

        let checks = &self.gate.definition.verification_commands;
        self.gate.run_state.pins =
            machine::all(checks.iter().map(|Check { command, dir, .. }| {
                let definitions = project::definitions(command, dir, &self.cx.facts)?;
                Ok(Pin { command: command.clone(), dir: dir.clone(), definitions })
            }))?;
        let named = |check: &Check| match check.source.is_some() && !check.dir.is_empty() {
            true => format!("{} (in {})", check.command, check.dir),
            false => check.command.clone(),
        };
        let commands: Vec<_> = checks.iter().map(named).collect();
        let message = match commands.as_slice() {
            [] => "No checks are configured, and the project's files suggest none.".to_owned(),
            _ => format!("The checks are: {}.", text::some_of(&commands, 8)),
        };
        let left_out = self.gate.definition.left_out.iter().take(3).map(|left| {
            text::label(&format!("{} is left out, because {}.", left.command, left.reason))
        });
        let message = [message].into_iter().chain(left_out).collect::<Vec<_>>().join(" ");
        self.cx.explain(GateReason::ChecksPinned, message);
        Ok(())
    }

    pub(super) fn checks_of(&self, commands: Vec<String>, origin: CheckOrigin) -> Vec<Check> {
        let check = |command| Check::new(command, origin, self.settings.timeout_seconds);
        commands.into_iter().map(check).collect()
    }

    pub(super) fn add_checks(&mut self, checks: Vec<Check>) -> Result<(), Error> {
        let definition = &mut self.gate.definition;
        for check in checks {
            let pinned = &mut definition.verification_commands;
            if pinned.iter().any(|old| old.is(&check.command, &check.dir)) {
                continue;
            }
            // Discovery has a limit of its own, on the packages of a workspace.
            if check.source.is_none() {
                check_count(pinned.iter().filter(|old| old.source.is_none()).count() + 1)?;
            }
            pinned.push(check);
            definition.last_verification_signature = None;
        }
        Ok(())
    }

    /// A plan made after the start is the agent's own, so it can add checks but not replace any.
    pub fn plan(&mut self, plan: Plan) -> Result<(), Error> {
        let before = self.gate.definition.verification_commands.len();
        self.add_checks(self.checks_of(plan.commands(), CheckOrigin::Explicit))?;
        if let Some(run) = &mut self.gate.run_state.run {
            run.disturbed |= self.gate.definition.verification_commands.len() > before;
        }
        self.plan_artifacts(plan.artifacts);
        Ok(())
    }

    fn plan_artifacts(&mut self, artifacts: Option<Vec<String>>) {
        if let Some(mut artifacts) = artifacts {
            artifacts.truncate(PLANNED_ARTIFACTS);
            self.gate.run_state.artifacts = artifacts;
        }
    }

    pub fn set_items(&mut self, pending: Vec<String>, completed: Vec<String>) {
        let definition = &mut self.gate.definition;
        definition.pending_items.retain(|item| BUILT_IN_ITEMS.contains(&item.as_str()));
        definition.pending_items.extend(pending);
        definition.completed_items = completed;
    }
}
