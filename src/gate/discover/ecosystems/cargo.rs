//! Rust: Cargo, and its workspaces.

use super::{Ecosystem, Launches, PLAIN, tool};
use crate::gate::discover::Candidate;
use crate::gate::discover::project::{Project, entries, path_of, texts};
use crate::gate::discover::tool::Tool;
use crate::gate::discover::workspace::{self, Member, Package};
use crate::gate::output::CheckKind::{Lint, Test, Typecheck};
use crate::gate::project::Invocation;
use crate::machine::{self, Halt};
use serde_json::Value;

const FIXING: &[&str] = &["--allow-dirty", "--allow-staged", "--allow-no-vcs"];

pub const CARGO: Ecosystem = Ecosystem {
    manifests: &["Cargo.toml"],
    globs: &["**/Cargo.toml"],
    tools: &[
        Tool::new("cargo nextest run", Test).goes_on_with("--no-fail-fast").for_one_package(),
        Tool::new("cargo test", Test).goes_on_with("--no-fail-fast").for_one_package(),
        Tool::new("cargo check", Typecheck),
        Tool::new("cargo clippy", Lint).unsafe_with(FIXING),
        Tool::new("cargo fmt", Lint).checks_with(&["--check"]),
    ],
    installers: &["cargo", "rustup"],
    launch,
    members,
    propose,
    ..PLAIN
};

/// Tests run in each member apart, so that a change can leave some out.
fn launch(project: &Project, invocation: &Invocation, mut words: Vec<String>) -> Launches {
    let is_for_ci = invocation.has_option(&["--target", "--no-run", "-Z"])
        || words.iter().any(|word| word.starts_with('+') && word != "+stable")
        || invocation.words.get(1).is_some_and(|word| matches!(&**word, "hack" | "miri" | "watch"))
        || words.contains(&"nextest".to_owned()) && !project.has_program("cargo-nextest")?;
    if is_for_ci {
        return Ok(Vec::new());
    }
    words.retain(|word| !matches!(word.as_str(), "+stable" | "--verbose" | "-v"));
    let picks = ["-p", "--package", "--exclude", "--features", "-F", "--test", "--manifest-path"];
    let is_split = words.contains(&"--no-fail-fast".to_owned())
        && invocation.dir.is_empty()
        && !invocation.has_option(&picks)
        && !invocation.has_option(&["--lib", "--doc"])
        && project.members_of(&CARGO).next().is_some();
    if !is_split {
        return Ok(vec![(words.join(" "), invocation.dir.clone())]);
    }
    words.retain(|word| word != "--workspace" && word != "--all");
    let root = project.data("", "Cargo.toml")?.get("package").map(|_| "");
    let dirs = root.into_iter().chain(project.members_of(&CARGO));
    Ok(dirs.map(|dir| (words.join(" "), dir.to_owned())).collect())
}

fn dependencies(manifest: &Value) -> impl Iterator<Item = (&String, &Value)> {
    let tables = entries(&manifest["target"]).map(|(_, table)| table).chain([manifest]);
    let lists = tables.flat_map(entries).filter(|(key, _)| key.ends_with("dependencies"));
    lists.flat_map(|(_, list)| entries(list))
}

fn members(project: &Project) -> Result<Vec<Package>, Halt> {
    let root = project.data("", "Cargo.toml")?;
    let Some(table) = root.get("workspace") else { return Ok(Vec::new()) };
    let is_in = |key, dir| workspace::is_member(&texts(&table[key]), dir);
    let folders: Vec<_> =
        project.folders_of("Cargo.toml").filter(|dir| !is_in("exclude", dir)).collect();
    let mut dirs: Vec<_> = [""]
        .into_iter()
        .chain(folders.iter().copied().filter(|dir| is_in("members", dir)))
        .collect();
    machine::all(dirs.iter().map(|dir| project.data(dir, "Cargo.toml")))?;
    // What a member depends on by path is a member too.
    let mut next = 0;
    while let Some(dir) = dirs.get(next).copied() {
        let manifest = project.data(dir, "Cargo.toml")?;
        let shared = entries(&manifest["workspace"]["dependencies"]);
        for path in
            dependencies(&manifest).chain(shared).filter_map(|(_, source)| source["path"].as_str())
        {
            let found = folders.iter().find(|folder| **folder == path_of(dir, path));
            dirs.extend(found.filter(|folder| !dirs.contains(folder)));
        }
        next += 1;
    }
    let dirs = dirs.into_iter();
    let members = machine::all(dirs.map(|dir| {
        let manifest = project.data(dir, "Cargo.toml")?;
        let real_name = |(name, source): (&String, &Value)| {
            let renamed = source["package"].as_str();
            renamed.or(table["dependencies"][name]["package"].as_str()).unwrap_or(name).to_owned()
        };
        Ok(Member {
            dir: dir.to_owned(),
            name: manifest["package"]["name"].as_str().unwrap_or_default().to_owned(),
            dependencies: dependencies(&manifest).map(real_name).collect(),
        })
    }))?;
    Ok(workspace::packages(&members))
}

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    let is_member = project.members_of(&CARGO).any(|member| member == dir);
    if is_member || !project.exists(dir, "Cargo.toml")? {
        return Ok(Vec::new());
    }
    let is_workspace = project.data(dir, "Cargo.toml")?.get("workspace").is_some();
    let line = if is_workspace { "cargo test --workspace" } else { "cargo test" };
    let candidates = tool(project, line, dir, &path_of(dir, "Cargo.toml"))?;
    Ok(candidates.into_iter().map(Candidate::fallback).collect())
}
