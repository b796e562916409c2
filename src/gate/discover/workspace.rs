//! The packages of a workspace, and which of them a change concerns.

use crate::gate::output::CheckKind;
use crate::gate::{Check, project};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use ts_rs::TS;

/// The settings of editors, agents and CI, which no check reads.
const UNREAD: &[&str] =
    &[".changeset/", ".claude/", ".codex/", ".gemini/", ".github/", ".idea/", ".vscode/"];

#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(rename = "WorkspacePackage")]
pub struct Package {
    pub dir: String,
    /// The folders of the packages that it depends on. The root's is empty.
    pub needs: Vec<String>,
}

/// A package as its manifest describes it.
pub(super) struct Member {
    pub dir: String,
    pub name: String,
    /// By name, or by `./` and the path from the root.
    pub dependencies: Vec<String>,
}

pub(super) fn packages(members: &[Member]) -> Vec<Package> {
    let package = |member: &Member| {
        let needed = members.iter().filter(|other| {
            [other.name.clone(), format!("./{}", other.dir)]
                .iter()
                .any(|it| member.dependencies.contains(it))
        });
        Package { dir: member.dir.clone(), needs: needed.map(|other| other.dir.clone()).collect() }
    };
    members.iter().filter(|member| !member.dir.is_empty()).map(package).collect()
}

/// Whether the folder is a member, by globs of which some may start with `!`.
pub(super) fn is_member(globs: &[&str], dir: &str) -> bool {
    let matches = |glob: &str| {
        glob_match::glob_match(glob.trim_start_matches("./").trim_end_matches('/'), dir)
    };
    let is_excluded = globs.iter().filter_map(|glob| glob.strip_prefix('!')).any(matches);
    !is_excluded && globs.iter().any(|glob| !glob.starts_with('!') && matches(glob))
}

/// Each after those that it needs. A cycle is broken at its first member.
pub(super) fn in_order(mut waiting: Vec<Package>) -> Vec<Package> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let is_ready = |one: &Package| !waiting.iter().any(|other| one.needs.contains(&other.dir));
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}

/// The packages that a change concerns.
pub struct Scope<'a> {
    packages: &'a [Package],
    /// Those that changed, and those that depend on them.
    affected: BTreeSet<&'a str>,
    /// Those, and what they need built.
    built: BTreeSet<&'a str>,
}

impl<'a> Scope<'a> {
    /// `None` when the change concerns every package.
    pub fn of(packages: &'a [Package], changed: &[String]) -> Option<Self> {
        let mut affected = BTreeSet::new();
        for path in changed {
            let holds = |one: &&Package| {
                path.strip_prefix(&one.dir).is_some_and(|rest| rest.starts_with('/'))
            };
            let mut holders = packages.iter().filter(holds).map(|one| one.dir.as_str()).peekable();
            let is_unread =
                project::is_documentation(path) || UNREAD.iter().any(|dir| path.starts_with(dir));
            if holders.peek().is_none() && !is_unread {
                return None;
            }
            affected.extend(holders);
        }
        // The root may be a package too, and may depend on any other.
        let affected = closure(affected.into_iter().chain([""]).collect(), |dir| {
            let needs_it = |one: &&Package| one.needs.iter().any(|needed| needed == dir);
            packages.iter().filter(needs_it).map(|one| one.dir.as_str()).collect()
        });
        let built = closure(affected.clone(), |dir| {
            let named = packages.iter().filter(|one| one.dir == dir);
            named.flat_map(|one| &one.needs).map(String::as_str).collect()
        });
        Some(Self { packages, affected, built })
    }

    pub fn includes(&self, check: &Check) -> bool {
        let wanted = if check.kind == CheckKind::Build { &self.built } else { &self.affected };
        wanted.contains(check.dir.as_str()) || !self.packages.iter().any(|one| one.dir == check.dir)
    }
}

fn closure<'a>(
    mut reached: BTreeSet<&'a str>,
    next: impl Fn(&str) -> Vec<&'a str>,
) -> BTreeSet<&'a str> {
    let mut open: Vec<_> = reached.iter().copied().collect();
    while let Some(dir) = open.pop() {
        open.extend(next(dir).into_iter().filter(|other| reached.insert(other)));
    }
    reached
}
