//! Takes a CI workflow as evidence of which local commands count.

use super::ecosystems::{node, python};
use super::project::{Project, entries, is_sample, texts};
use super::tool::{Tool, kind_behind, kind_of_tools};
use super::vet::{self, parts};
use super::{Candidate, Standing, runners};
use crate::gate::output::CheckKind;
use crate::gate::project::shell::{self, Step};
use crate::gate::project::{Files, Invocation, expand, join};
use crate::machine::{self, Facts, Halt};
use serde_json::Value;

const TRIGGERS: &[&str] = &["pull_request", "push", "merge_group", "workflow_call"];
/// A workflow, job or script with such a word in its name does not check an ordinary change.
const ASIDES: &[&str] = &[
    "audit",
    "bench",
    "benchmark",
    "benchmarks",
    "doc",
    "docs",
    "e2e",
    "example",
    "examples",
    "fuzz",
    "minimal",
    "miri",
    "msrv",
    "nightly",
    "pages",
    "perf",
    "size",
    "storybook",
    "wasm",
    "website",
];
const RELEASING: &[&str] = &["deploy", "publish", "release", "upload"];
const CHECKING: &[&str] = &["test", "tests", "lint", "ci", "check", "build"];
/// The variables that tests often cannot do without. Others are for CI's own machines.
const VARIABLES: &[&str] = &["DJANGO_SETTINGS_MODULE", "NODE_ENV", "PYTHONPATH", "RAILS_ENV", "TZ"];

/// The shell text of one step.
struct Script {
    text: String,
    dir: String,
    assignments: Vec<String>,
    file: String,
    job: String,
    /// It runs in only some legs of a matrix. For a linter that saves time, but tests are variants.
    is_conditional: bool,
}

#[derive(Default)]
pub struct Workflows {
    scripts: Vec<Script>,
    /// Each file with the actions that it uses and the text of its steps.
    mentions: Vec<(String, String)>,
}

impl Workflows {
    pub fn read(files: &Facts, listed: &[String]) -> Result<Self, Halt> {
        let is_workflow = |path: &&str| {
            path.starts_with(".github/workflows/")
                && (path.ends_with(".yml") || path.ends_with(".yaml"))
                && !is_aside(path)
        };
        let paths = listed.iter().map(String::as_str).filter(is_workflow);
        let paths: Vec<_> = paths.chain([".gitlab-ci.yml"]).collect();
        let data = machine::all(paths.iter().map(|path| files.read_data(path)))?;
        let mut workflows = Self::default();
        for (path, data) in paths.into_iter().zip(data) {
            match data {
                Some(data) if path == ".gitlab-ci.yml" => workflows.add_gitlab(path, &data),
                Some(data) => workflows.add_github(path, &data),
                None => {}
            }
        }
        // Of several forms of one tool the first counts, so the plainest job comes first.
        workflows.scripts.sort_by_key(|one| (!has_word(&one.job, CHECKING), one.job.len()));
        Ok(workflows)
    }

    /// The workflow that names the tool, in an action or in a command that could not be taken.
    pub fn naming(&self, tool: &str) -> Option<&str> {
        self.mentions.iter().find(|(_, text)| text.contains(tool)).map(|(file, _)| file.as_str())
    }

    fn add_github(&mut self, file: &str, workflow: &Value) {
        let on = &workflow["on"];
        let only_tags = on["push"].get("tags").is_some() && on["push"].get("branches").is_none();
        let events = entries(on).map(|(event, _)| event.as_str()).chain(texts(on));
        if !events.filter(|event| *event != "push" || !only_tags).any(|e| TRIGGERS.contains(&e)) {
            return;
        }
        for (name, job) in entries(&workflow["jobs"]) {
            let is_elsewhere = texts(&job["runs-on"]).iter().any(|os| os.starts_with("windows"));
            let has_needs = job.get("services").or(job.get("environment")).is_some();
            if is_aside(name) || is_elsewhere || has_needs || !counts(job) {
                continue;
            }
            for step in job["steps"].as_array().into_iter().flatten().filter(|step| counts(step)) {
                let text = &in_first_leg(step["run"].as_str().unwrap_or_default(), job);
                self.mentions.push((file.to_owned(), format!("{} {text}", step["uses"])));
                let dirs = [step, &job["defaults"]["run"], &workflow["defaults"]["run"]];
                let dir = dirs.iter().find_map(|place| place["working-directory"].as_str());
                let dir = dir.filter(|dir| !dir.contains("github.")).unwrap_or_default();
                let variables = [&step["env"], &job["env"], &workflow["env"]];
                let is_conditional = step["if"].as_str().is_some_and(|it| it.contains("matrix."));
                let script = Script::new(text, dir, &variables, file, name);
                self.scripts.extend(script.map(|script| Script { is_conditional, ..script }));
            }
        }
    }

    fn add_gitlab(&mut self, file: &str, pipeline: &Value) {
        for (name, job) in entries(pipeline) {
            let has_needs = job.get("services").or(job.get("environment")).is_some();
            let is_optional = job["allow_failure"] == true || job["when"] == "manual";
            let is_aside = is_aside(name) || job["stage"].as_str().is_some_and(is_aside);
            if !(name.starts_with('.') || is_aside || has_needs || is_optional) {
                let text = texts(&job["script"]).join("\n");
                let variables = [&job["variables"], &pipeline["variables"]];
                self.scripts.extend(Script::new(&text, "", &variables, file, name));
                self.mentions.push((file.to_owned(), text));
            }
        }
    }
}

impl Script {
    fn new(text: &str, dir: &str, variables: &[&Value], file: &str, job: &str) -> Option<Self> {
        let assignment = |name: &&str| {
            let value = variables.iter().find_map(|set| set[*name].as_str())?;
            (!value.contains('$')).then(|| format!("{name}={}", shell::quote(value)))
        };
        let assignments = VARIABLES.iter().filter_map(assignment).collect();
        let (text, file, job) = (text.to_owned(), file.to_owned(), job.to_owned());
        Some(Self { text, dir: join("", dir)?, assignments, file, job, is_conditional: false })
    }
}

/// The text with each of the matrix's variables as its first value.
fn in_first_leg(text: &str, job: &Value) -> String {
    entries(&job["strategy"]["matrix"]).fold(text.to_owned(), |text, (name, values)| {
        let Some(value) = values[0].as_str() else { return text };
        let spellings = [format!("${{{{ matrix.{name} }}}}"), format!("${{{{matrix.{name}}}}}")];
        spellings.iter().fold(text, |text, spelling| text.replace(spelling, value))
    })
}

/// Whether a failure of the job or step fails an ordinary pull request.
fn counts(job_or_step: &Value) -> bool {
    let condition = job_or_step["if"].as_str().unwrap_or_default().to_lowercase();
    let others = ["== 'windows", "== 'nightly", "== 'schedule", "refs/tags", "!= 'pull_request"];
    job_or_step["continue-on-error"] != true && !others.iter().any(|one| condition.contains(one))
}

fn has_word(name: &str, words: &[&str]) -> bool {
    parts(&name.to_lowercase()).any(|word| words.contains(&word))
}

/// For a workflow or a job. `test-and-release` has tests too, but `test-e2e` has only those.
fn is_aside(name: &str) -> bool {
    has_word(name, ASIDES) || has_word(name, RELEASING) && !has_word(name, CHECKING)
}

/// The simple commands that always run, and whose failure counts.
pub fn invocations_in(text: &str, dir: &str) -> Vec<Invocation> {
    let (mut found, mut dir, mut depth) = (Vec::new(), Some(dir.to_owned()), 0);
    for line in text.replace("\\\n", " ").lines() {
        let script = shell::split(line);
        let is_plain = !script.has_hidden_effects && !line.contains("||");
        for step in script.steps {
            let Step::Run(owned) = step else { continue };
            let words: Vec<_> = owned.iter().map(String::as_str).collect();
            match (words.as_slice(), &dir) {
                (["if" | "for" | "while" | "case", ..], _) => depth += 1,
                (["fi" | "done" | "esac", ..], _) => depth -= 1,
                (["cd" | "pushd", target], Some(from)) => dir = join(from, target),
                (_, Some(dir)) if is_plain && depth == 0 => {
                    found.push(Invocation::new(&words, line, dir));
                }
                _ => {}
            }
        }
    }
    found
}

pub fn propose(project: &Project) -> Result<Vec<Candidate>, Halt> {
    let proposals = project.workflows.scripts.iter().flat_map(|script| {
        let step = Candidate {
            group: format!("{} {}", script.file, script.job),
            standing: Standing::InCi,
            ..Candidate::new("", "", CheckKind::Runtime, &script.file)
        };
        invocations_in(&script.text, &script.dir).into_iter().map(move |mut invocation| {
            invocation.assignments.extend(script.assignments.iter().cloned());
            let mut found = recognise(project, &step, invocation)?;
            found.retain(|one| !script.is_conditional || one.check.kind != CheckKind::Test);
            Ok(found)
        })
    });
    Ok(machine::all(proposals)?.concat())
}

/// The local form of a command, if it is recognisably tests, lint, types or a build.
fn recognise(
    project: &Project,
    step: &Candidate,
    invocation: Invocation,
) -> Result<Vec<Candidate>, Halt> {
    let dir = &invocation.dir;
    if is_sample(dir) || !dir.is_empty() && !project.files.exists(dir)? {
        return Ok(Vec::new());
    }
    // A script is run without its arguments, so those need not be known.
    let script = node::script_command(project, &invocation)?;
    if invocation.has_option(&["--version", "--help"]) || invocation.is_opaque && script.is_none() {
        return Ok(Vec::new());
    }
    // Of `make install lint`, one goal may count and not the other.
    let goals: Vec<_> = invocation.operands().collect();
    if invocation.program() == "make"
        && goals.len() > 1
        && goals.len() + 1 == invocation.words.len()
    {
        let alone = |goal: &&str| {
            let Invocation { words, spellings, .. } = Invocation::new(&["make", goal], "", dir);
            recognise(project, step, Invocation { words, spellings, ..invocation.clone() })
        };
        let names = goals.iter().filter(|goal| !goal.contains('='));
        return Ok(machine::all(names.map(alone))?.concat());
    }
    if invocation.program() == "tox" {
        return python::tox_commands(project, step, &invocation);
    }
    let is_script = script.is_some();
    let command = script.unwrap_or_else(|| invocation.spellings.join(" "));
    let expansion = expand(&command, dir, project.files)?;
    let is_defined = !expansion.through.is_empty();
    let is_direct = |one: &Invocation| Tool::of(one).is_some();
    if !is_defined && expansion.invocations.iter().any(is_direct) {
        let with_variables =
            |one| Invocation { assignments: invocation.assignments.clone(), ..one };
        let direct: Vec<_> = expansion.invocations.into_iter().map(with_variables).collect();
        return vet::as_tools(project, step, &direct);
    }
    let is_fan_out = !invocation.scripts_of_members().is_empty();
    let named = Some(CheckKind::of(&command));
    let named = named.filter(|kind| !matches!(kind, CheckKind::Runtime | CheckKind::Smoke));
    let kind = named.or(kind_of_tools(&expansion.invocations));
    let is_other = has_word(&command, ASIDES) || has_word(&command, RELEASING);
    let Some(kind) = kind.filter(|_| (is_defined || is_fan_out) && !is_other) else {
        return Ok(Vec::new());
    };
    let command = [invocation.assignments.as_slice(), &[command]].concat().join(" ");
    let candidate = step.becoming(command, dir, kind_behind(kind, &expansion.invocations));
    if is_script || is_fan_out {
        return Ok(vec![candidate]);
    }
    runners::runnable(project, candidate, invocation.program())
}
