//! What is particular to each ecosystem. To add one, write a file like `ruby.rs` and list it below.

mod cargo;
mod dotnet;
mod go;
mod jvm;
pub mod node;
pub mod python;
mod ruby;

use super::Candidate;
use super::project::Project;
use super::tool::Tool;
use super::workspace::Package;
use crate::gate::project::Invocation;
use crate::machine::Halt;

pub const ECOSYSTEMS: &[&Ecosystem] = &[
    &node::NODE,
    &cargo::CARGO,
    &python::PYTHON,
    &go::GO,
    &jvm::JVM,
    &ruby::RUBY,
    &dotnet::DOTNET,
];

/// Commands, each with its folder.
type Launches = Result<Vec<(String, String)>, Halt>;

pub struct Ecosystem {
    /// The files that make a folder one of its projects.
    pub manifests: &'static [&'static str],
    /// The files that it wants in `Project::listed`.
    pub globs: &'static [&'static str],
    /// The programs to recognise in scripts and CI steps. Of two that fit, the first counts.
    pub tools: &'static [Tool],
    /// Its programs that install, given a subcommand such as `install` or `add`.
    pub installers: &'static [&'static str],
    /// Its programs that never end.
    pub watchers: &'static [&'static str],
    /// Its programs that write only to the output folder that they are given.
    pub builders: &'static [&'static str],
    /// Its linters are among a project's dependencies, so a missing one is a fault.
    pub installs_its_tools: bool,
    /// How to start one of `tools` here, given the words of its checking form.
    pub launch: fn(&Project, &Invocation, Vec<String>) -> Launches,
    /// The packages of the workspace at the root.
    pub members: fn(&Project) -> Result<Vec<Package>, Halt>,
    /// The usual checks for a folder, which may be no project of this ecosystem.
    pub propose: fn(&Project, &str) -> Result<Vec<Candidate>, Halt>,
}

const PLAIN: Ecosystem = Ecosystem {
    manifests: &[],
    globs: &[],
    tools: &[],
    installers: &[],
    watchers: &[],
    builders: &[],
    installs_its_tools: false,
    launch: |_, invocation, words| Ok(vec![(words.join(" "), invocation.dir.clone())]),
    members: |_| Ok(Vec::new()),
    propose: |_, _| Ok(Vec::new()),
};

/// A command line of known tools, started as their ecosystem starts them.
fn tool(project: &Project, line: &str, dir: &str, source: &str) -> Result<Vec<Candidate>, Halt> {
    let origin = Candidate::new(line, dir, crate::gate::output::CheckKind::Runtime, source);
    super::vet::as_tools(project, &origin, &super::ci::invocations_in(line, dir))
}
