//! Puts the checks in order, without doing anything twice.

use super::project::Project;
use super::tool::{Tool, kind_of_tools};
use super::vet::{Outcome, Vetted, is_inert};
use super::{DerivedCheck, Discovery, Standing};
use crate::gate::output::CheckKind;
use crate::gate::project::Invocation;

pub fn merged(project: &Project, outcomes: Vec<Outcome>) -> Discovery {
    let (mut kept, mut left_out) = (Vec::<Vetted>::new(), Vec::new());
    for outcome in outcomes {
        match outcome {
            Ok(vetted) if !is_covered(&vetted, &kept) => kept.push(vetted),
            Err(left) if !left_out.contains(&left) => left_out.push(left),
            _ => {}
        }
    }
    let mut checks: Vec<_> = kept.into_iter().map(|vetted| vetted.candidate.check).collect();
    let packages: Vec<_> = project.packages().cloned().collect();
    checks.sort_by_key(|check| {
        let kinds = [CheckKind::Build, CheckKind::Typecheck, CheckKind::Lint];
        let stage = kinds.iter().position(|kind| *kind == check.kind).unwrap_or(kinds.len());
        (stage, packages.iter().position(|package| package.dir == check.dir))
    });
    // What is built on a copy is not in the work tree, so whatever may need it runs there too.
    if checks.iter().any(|check| check.kind == CheckKind::Build && check.on_copy) {
        checks.iter_mut().for_each(|check| check.on_copy = true);
    }
    Discovery { checks, left_out, packages }
}

fn is_covered(new: &Vetted, kept: &[Vetted]) -> bool {
    let DerivedCheck { command, dir, kind, .. } = &new.candidate.check;
    // Other checks may need what a build makes, even if one of them builds too.
    let is_build = *kind == CheckKind::Build;
    let peers =
        || kept.iter().filter(|old| (old.candidate.check.kind == CheckKind::Build) == is_build);
    let is_same = |old: &Vetted| {
        let check = &old.candidate.check;
        let is_called = !new.through.is_empty() && new.through.is_subset(&old.through);
        let gives_way = match (new.candidate.standing, old.candidate.standing) {
            (Standing::Fallback, _) => check.dir == *dir,
            (Standing::Named, Standing::InCi) if *kind == CheckKind::Test => {
                check.dir == *dir && kind_of_tools(&old.invocations) == Some(CheckKind::Test)
            }
            (Standing::Named, Standing::InCi) => true,
            _ => false,
        };
        is_called
            || check.dir == *dir && check.command == *command
            || gives_way && check.kind == *kind
    };
    let is_run = |wanted: &Invocation| {
        let repeated_by = |old: &Vetted| {
            let is_sibling = old.candidate.group == new.candidate.group;
            old.invocations.iter().any(|other| repeats(wanted, other, is_sibling))
        };
        let is_build_step = !is_build && Tool::of(wanted).is_none();
        peers().any(repeated_by) || is_build_step && kept.iter().any(repeated_by)
    };
    let mut wanted = new.invocations.iter().filter(|one| !is_inert(one)).peekable();
    peers().any(is_same) || wanted.peek().is_some() && wanted.all(is_run)
}

fn repeats(new: &Invocation, old: &Invocation, is_sibling: bool) -> bool {
    let matters = |word: &&String| !matches!(word.as_str(), "--coverage" | "--run" | "run" | "-v");
    let is_identical =
        new.dir == old.dir && new.words.iter().filter(matters).eq(old.words.iter().filter(matters));
    match Tool::of(new).zip(Tool::of(old)) {
        Some(_) if is_sibling => is_identical,
        Some(((_, tool), (_, other))) => {
            let is_over_all = old.dir.is_empty()
                && (tool.is_recursive || old.has_option(&["--workspace", "--all"]));
            let is_path = |operand: &&str| operand.contains('/') && !operand.ends_with("...");
            let (paths, others) = (new.operands().find(is_path), old.operands().find(is_path));
            let is_elsewhere =
                paths.zip(others).is_some_and(|(path, other)| !path.starts_with(other));
            tool.name == other.name && !is_elsewhere && (new.dir == old.dir || is_over_all)
        }
        None => is_identical && !is_sibling,
    }
}
