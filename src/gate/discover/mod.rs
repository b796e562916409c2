//! Finds the checks that a project's maintainer would name, for a project that names none.
//!
//! Candidates come from the CI workflow (`ci`), then from each ecosystem's conventions
//! (`ecosystems`), and last from task runners (`runners`). `vet` follows each to the programs that
//! it runs, and makes it safe or leaves it out. `merge` drops what an earlier check covers.
//!
//! The host answers the gate's `discover` fact by running a [`Survey`], so the files that are read
//! on the way stay out of the journal.
//!
//! What always holds:
//! - A check never installs, deploys or watches, as far as its scripts show.
//! - One that may rewrite sources runs in its checking form, or on a copy.
//! - A candidate that cannot be made safe is listed, with the reason.

mod ci;
mod ecosystems;
mod merge;
mod project;
mod runners;
mod tool;
mod vet;
mod workspace;

pub use tool::{kind_of, stops_at_first_failure};
pub use workspace::{Package, Scope};

use super::output::CheckKind;
use crate::error::Error;
use crate::machine::{self, Answer, Fact, Facts, Halt, Need, Reply, StepResult};
use ecosystems::ECOSYSTEMS;
use project::Project;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Serialize)]
pub struct Discover {}

impl Fact for Discover {
    const NAME: &'static str = "discover";
    type Answer = Discovery;
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Discovery {
    /// In an order that works: builds first, and a package after those that it needs.
    pub checks: Vec<DerivedCheck>,
    pub left_out: Vec<LeftOut>,
    /// The members of its workspaces.
    pub packages: Vec<Package>,
}

#[derive(Clone, Serialize, Deserialize, TS)]
pub struct DerivedCheck {
    pub command: String,
    pub dir: String,
    pub kind: CheckKind,
    /// Where it was found, for a person.
    pub source: String,
    pub optional: bool,
    pub on_copy: bool,
    pub report: Option<String>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LeftOut {
    pub command: String,
    pub source: String,
    /// Follows "because".
    pub reason: String,
}

/// A command that may become a check.
#[derive(Clone)]
struct Candidate {
    check: DerivedCheck,
    /// Within one CI job or manifest, two forms of a tool are two checks. Elsewhere they are one.
    group: String,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    InCi,
    Usual,
    /// It has a usual name, but where CI runs others of its kind, those count.
    Named,
    /// Counts only if its folder has no check of that kind yet.
    Fallback,
}

impl Candidate {
    fn new(command: impl Into<String>, dir: &str, kind: CheckKind, source: &str) -> Self {
        let (command, dir, source) = (command.into(), dir.to_owned(), source.to_owned());
        let group = super::project::file_of(&source).to_owned();
        let check = DerivedCheck {
            command,
            dir,
            kind,
            source,
            optional: false,
            on_copy: false,
            report: None,
        };
        Self { check, group, standing: Standing::Usual }
    }

    /// Another command, for the same reason.
    fn becoming(&self, command: String, dir: &str, kind: CheckKind) -> Self {
        let check = DerivedCheck { command, dir: dir.to_owned(), kind, ..self.check.clone() };
        Self { check, ..self.clone() }
    }

    fn fallback(self) -> Self {
        Self { standing: Standing::Fallback, ..self }
    }
}

fn discover(facts: &Facts) -> Result<Discovery, Halt> {
    let project = Project::open(facts)?;
    let members = machine::all(ECOSYSTEMS.iter().map(|ecosystem| (ecosystem.members)(&project)))?;
    let project = project.with_members(members);
    let mut outcomes = vet::all(&project, candidates(&project)?)?;
    // Projects side by side, such as `backend` and `frontend`.
    if !outcomes.iter().flatten().any(|one| one.candidate.check.kind == CheckKind::Test) {
        let proposals = ECOSYSTEMS.iter().flat_map(|ecosystem| {
            let folders = project.folders_with(ecosystem.manifests);
            folders.into_iter().map(|dir| (ecosystem.propose)(&project, &dir))
        });
        outcomes.extend(vet::all(&project, machine::all(proposals)?.concat())?);
    }
    Ok(merge::merged(&project, outcomes))
}

fn candidates(project: &Project) -> Result<Vec<Candidate>, Halt> {
    let usual = ECOSYSTEMS.iter().flat_map(|ecosystem| {
        let folders = [""].into_iter().chain(project.members_of(ecosystem));
        folders.map(|dir| (ecosystem.propose)(project, dir))
    });
    let sources = [ci::propose(project)].into_iter().chain(usual);
    Ok(machine::all(sources.chain([runners::propose(project)]))?.concat())
}

/// One discovery, which asks the host for files until it has all that it needs.
#[derive(Default)]
pub struct Survey {
    answers: Vec<Answer>,
    pending: Vec<Need>,
}

impl Survey {
    pub fn run(&mut self, replies: Vec<Reply>) -> Result<StepResult<Discovery>, Error> {
        self.answers.extend(Answer::each(&mut self.pending, replies));
        let offers =
            ["exists", "readFile", "readData", "listFiles", "hasProgram"].map(String::from);
        StepResult::of(discover(&Facts::new(&offers, &self.answers)), &mut self.pending)
    }
}
