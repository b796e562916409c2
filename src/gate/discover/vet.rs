//! Makes a candidate safe to run unasked, or says why it is not.

use super::ecosystems::{ECOSYSTEMS, Ecosystem, node};
use super::project::Project;
use super::tool::{Tool, WATCHING, WRITING, kind_behind, stops_at_first_failure};
use super::{Candidate, DerivedCheck, LeftOut};
use crate::gate::output::CheckKind;
use crate::gate::project::{Invocation, expand, is_read_only};
use crate::machine::{self, Halt};
use std::collections::BTreeSet;

const INERT: &[&str] = &[":", "echo", "exit", "printf", "set", "true"];
const SYSTEM_INSTALLERS: &[&str] = &["apt", "apt-get", "brew"];
const INSTALLING: &[&str] = &["add", "ci", "get", "i", "install", "sync", "update", "upgrade"];
const PUBLISHERS: &[&str] = &[
    "aws",
    "codecov",
    "coveralls",
    "gcloud",
    "gh",
    "gh-pages",
    "goreleaser",
    "kubectl",
    "netlify",
    "rsync",
    "scp",
    "ssh",
    "sudo",
    "twine",
    "vercel",
];
const PUBLISHING: &[&str] = &["deploy", "publish", "push", "release", "upload"];
const SYSTEM_WATCHERS: &[&str] = &["entr", "watch", "watchexec"];
/// With `-w` or `-i`, a program with one of these in its name rewrites files.
const FORMATTERS: &[&str] = &["fmt", "format", "fumpt", "imports", "pep8", "yapf", "sed"];
const COPIERS: &[&str] = &["cp", "mkdir", "mv", "rm"];
const SERVICES: &[&str] = &["cypress", "docker", "docker-compose", "playwright", "wdio"];

/// A candidate that may run, with what it comes down to.
pub struct Vetted {
    pub candidate: Candidate,
    pub invocations: Vec<Invocation>,
    pub through: BTreeSet<String>,
}

type Names = fn(&Ecosystem) -> &[&str];

pub type Outcome = Result<Vetted, LeftOut>;

/// From the gravest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Hazard {
    Publishes,
    Installs,
    Watches,
    NeedsServices,
    Writes,
}

impl Hazard {
    fn of(invocation: &Invocation) -> Option<Self> {
        let program = invocation.program();
        let operands: Vec<_> = invocation.operands().take(2).collect();
        let is_subcommand = |names: &[&str]| operands.iter().any(|word| names.contains(word));
        let is_among = |names: Names| ECOSYSTEMS.iter().any(|one| names(one).contains(&program));
        let publishes = |name: &str| {
            let has = |words: &[&str]| parts(name).any(|word| words.contains(&word));
            has(PUBLISHING) && !has(&["check", "lint", "test", "tests", "verify"])
        };
        Some(match Tool::of(invocation) {
            _ if INERT.contains(&program) => return None,
            _ if invocation.has_option(WATCHING) && !is_subcommand(&["false"]) => Self::Watches,
            Some((_, tool)) => return tool.is_unsafe(invocation).then_some(Self::Writes),
            _ if PUBLISHERS.contains(&program)
                || publishes(program)
                || operands.iter().any(|it| publishes(it)) =>
            {
                Self::Publishes
            }
            _ if (SYSTEM_INSTALLERS.contains(&program) || is_among(|one| one.installers))
                && is_subcommand(INSTALLING)
                || invocation.words == ["yarn"]
                || program == "pre-commit"
                || program.contains('@') =>
            {
                Self::Installs
            }
            _ if SYSTEM_WATCHERS.contains(&program)
                || is_among(|one| one.watchers)
                || is_among(|one| one.builders) && invocation.has_option(&["-w"])
                || invocation.words == ["ng", "test"]
                || is_subcommand(&["watch"]) =>
            {
                Self::Watches
            }
            _ if SERVICES.contains(&program) => Self::NeedsServices,
            _ if invocation.has_option(WRITING)
                || is_subcommand(&["fmt", "generate", "tidy"])
                || invocation.has_option(&["-w", "-i"])
                    && FORMATTERS.iter().any(|it| program.contains(it))
                || program == "git" && !is_read_only(&invocation.spellings.join(" ")) =>
            {
                Self::Writes
            }
            _ => return None,
        })
    }

    fn reason(self) -> &'static str {
        match self {
            Self::Publishes => "deploys or publishes",
            Self::Installs => "installs",
            Self::Watches => "watches, and never ends",
            Self::NeedsServices => "needs a browser or containers",
            Self::Writes => "rewrites files",
        }
    }
}

pub fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.split([':', '-', '_', '.', '/', ' '])
}

pub fn is_inert(invocation: &Invocation) -> bool {
    INERT.contains(&invocation.program())
}

pub fn all(project: &Project, candidates: Vec<Candidate>) -> Result<Vec<Outcome>, Halt> {
    let outcomes = machine::all(candidates.into_iter().map(|candidate| vet(project, candidate)))?;
    Ok(outcomes.into_iter().flatten().collect())
}

fn vet(project: &Project, mut candidate: Candidate) -> Result<Vec<Outcome>, Halt> {
    let expansion = expand(&candidate.check.command, &candidate.check.dir, project.files)?;
    let (mut invocations, mut of_members, mut has_own) = (Vec::new(), Vec::new(), false);
    for invocation in expansion.invocations {
        let scripts = node::scripts_of_members(project, &invocation, &candidate)?;
        if scripts.is_empty() {
            has_own |= !is_inert(&invocation);
            invocations.push(invocation);
        }
        of_members.extend(scripts);
    }
    // Run apart, each package's script can be left out when a change does not concern it.
    if !has_own && !of_members.is_empty() {
        return all(project, of_members);
    }
    let expanded = |one: &Candidate| expand(&one.check.command, &one.check.dir, project.files);
    let inner = machine::all(of_members.iter().map(expanded))?;
    invocations.extend(inner.into_iter().flat_map(|inner| inner.invocations));

    let left_out = |reason: String| {
        let (command, source) = (candidate.check.command.clone(), candidate.check.source.clone());
        Err(LeftOut { command, source, reason })
    };
    if is_placeholder(&invocations) {
        return Ok(vec![left_out("it checks nothing".to_owned())]);
    }
    let hazards = invocations.iter().filter_map(|one| Some((Hazard::of(one)?, one)));
    let worst = hazards.min_by_key(|(hazard, _)| *hazard);
    let is_known = |one: &Invocation| Tool::of(one).is_some() && !one.is_opaque;
    let is_plain = |one: &Invocation| is_known(one) || is_inert(one);
    let is_lone_runner = matches!(invocations.as_slice(), [one] if stops_at_first_failure(one));
    let can_go = |one: &Invocation| {
        Hazard::of(one).is_some_and(|hazard| hazard != Hazard::Writes && hazard != Hazard::Watches)
    };
    if (worst.is_some() || is_lone_runner && !expansion.through.is_empty())
        && invocations.iter().any(is_known)
        && invocations.iter().all(|one| is_plain(one) || can_go(one))
    {
        return checking_forms(project, &candidate, &invocations);
    }
    // On a copy, tests that update their snapshots would always pass.
    let is_runner = |one| Tool::of(one).is_some_and(|(_, tool)| tool.kind == CheckKind::Test);
    if let Some((hazard, one)) = worst.filter(|(it, one)| *it != Hazard::Writes || is_runner(one)) {
        return Ok(vec![left_out(format!("\"{}\" {}", one.spellings.join(" "), hazard.reason()))]);
    }
    let check = &mut candidate.check;
    check.kind = kind_behind(check.kind, &invocations);
    check.on_copy = worst.is_some() || may_write(project, check, &invocations, &expansion.through)?;
    Ok(vec![Ok(Vetted { candidate, invocations, through: expansion.through })])
}

/// A build writes its output, and a script with a program that we do not know may write anything.
fn may_write(
    project: &Project,
    check: &DerivedCheck,
    invocations: &[Invocation],
    through: &BTreeSet<String>,
) -> Result<bool, Halt> {
    let is_unknown = |one: &Invocation| Tool::of(one).is_none() && !is_inert(one);
    let is_builder = |one: &Invocation| {
        let program = one.program();
        COPIERS.contains(&program) || ECOSYSTEMS.iter().any(|all| all.builders.contains(&program))
    };
    let builds = match check.kind {
        CheckKind::Test => false,
        _ if invocations.iter().any(|one| is_unknown(one) && !is_builder(one)) => {
            return Ok(!through.is_empty());
        }
        CheckKind::Build => !invocations.iter().all(is_inert),
        _ => machine::all(invocations.iter().map(|one| node::emits(project, one)))?.contains(&true),
    };
    let settings = project.data(&check.dir, "tsconfig.json")?;
    let named = invocations.iter().flat_map(|one| one.words.iter().map(String::as_str));
    let named: Vec<_> = named.chain(settings["compilerOptions"]["outDir"].as_str()).collect();
    Ok(builds && !project.ignores_output(&check.dir, &named)?)
}

/// Such as `echo "No tests yet"`. One that only fails is a check, unless it says that it is none.
fn is_placeholder(invocations: &[Invocation]) -> bool {
    let fails =
        |one: &Invocation| one.program() == "exit" && one.operands().any(|code| code != "0");
    let says_so = |one: &Invocation| one.words.concat().to_lowercase().contains("no test");
    invocations.iter().all(|one| is_inert(one) && !one.is_opaque)
        && (invocations.iter().any(says_so) || !invocations.iter().any(fails))
}

/// Each known tool among the invocations, as a check of its own.
pub fn checking_forms(
    project: &Project,
    candidate: &Candidate,
    invocations: &[Invocation],
) -> Result<Vec<Outcome>, Halt> {
    let mut vetted = Vec::new();
    for Candidate { check, group, standing } in as_tools(project, candidate, invocations)? {
        let invocations = expand(&check.command, &check.dir, project.files)?.invocations;
        let candidate = Candidate { check, group, standing };
        vetted.push(Ok(Vetted { candidate, invocations, through: BTreeSet::new() }));
    }
    Ok(vetted)
}

/// The same, before vetting.
pub fn as_tools(
    project: &Project,
    candidate: &Candidate,
    invocations: &[Invocation],
) -> Result<Vec<Candidate>, Halt> {
    let mut candidates = Vec::new();
    for invocation in invocations.iter().filter(|one| !one.is_opaque) {
        let Some((ecosystem, tool)) = Tool::of(invocation) else { continue };
        let form = tool.checking_form(invocation);
        for (command, dir) in (ecosystem.launch)(project, invocation, form)? {
            let command = [invocation.assignments.as_slice(), &[command]].concat().join(" ");
            let mut one = candidate.becoming(command, &dir, tool.kind);
            one.check.optional = tool.kind != CheckKind::Test && !ecosystem.installs_its_tools;
            candidates.push(one);
        }
    }
    Ok(candidates)
}
