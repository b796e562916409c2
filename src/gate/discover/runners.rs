//! The recipes of make, just and Task that have the usual names.

use super::ecosystems::python;
use super::project::Project;
use super::{Candidate, vet};
use crate::gate::output::CheckKind;
use crate::gate::project::makefile::{self, Makefile};
use crate::gate::project::{expand, justfile, taskfile};
use crate::machine::Halt;

const RECIPES: &[(&str, CheckKind)] = &[
    ("test", CheckKind::Test),
    ("tests", CheckKind::Test),
    ("check", CheckKind::Test),
    ("lint", CheckKind::Lint),
    ("typecheck", CheckKind::Typecheck),
    ("type-check", CheckKind::Typecheck),
];

pub fn propose(project: &Project) -> Result<Vec<Candidate>, Halt> {
    let mut candidates = Vec::new();
    let mut add = |program: &str, file: &str, has: &dyn Fn(&str) -> bool| {
        for (name, kind) in RECIPES.iter().filter(|(name, _)| has(name)) {
            let source = format!("the \"{name}\" recipe in {file}");
            let candidate = Candidate::new(format!("{program} {name}"), "", *kind, &source);
            // An ecosystem's own test command gives results for each test, so it goes first.
            let candidate = if *kind == CheckKind::Test { candidate.fallback() } else { candidate };
            candidates.extend(runnable(project, candidate, program)?);
        }
        Ok::<_, Halt>(())
    };
    if let Some(file) = project.first("", &makefile::NAMES)? {
        let mut makefile = Makefile::default();
        makefile.add(file, &project.text("", file)?);
        add("make", file, &|name| makefile.has_target(name))?;
    }
    if let Some(file) = project.first("", &justfile::NAMES)? {
        let text = project.text("", file)?;
        add("just", file, &|name| justfile::commands(&text, name).is_some())?;
    }
    if let Some(file) = project.first("", &taskfile::NAMES)? {
        let data = project.data("", file)?;
        add("task", file, &|name| taskfile::commands(&data, name).is_some())?;
    }
    Ok(candidates)
}

/// The recipe in the project's own environment, or its commands if its runner is not installed.
pub fn runnable(
    project: &Project,
    mut candidate: Candidate,
    program: &str,
) -> Result<Vec<Candidate>, Halt> {
    let (command, dir) = (&candidate.check.command, &candidate.check.dir);
    if matches!(program, "just" | "task") && !project.has_program(program)? {
        let invocations = expand(command, dir, project.files)?.invocations;
        let tools = vet::as_tools(project, &candidate, &invocations)?;
        if !tools.is_empty() {
            return Ok(tools);
        }
    }
    if let Some(environment) = python::environment(project, dir)? {
        candidate.check.command = format!("PATH=\"$PWD/{environment}/bin:$PATH\" {command}");
    }
    Ok(vec![candidate])
}
