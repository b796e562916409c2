//! A work tree and its checks. The world knows whether each revision really works.

use super::bends::Bend;
use super::host::Job;
use super::{Fault, Promise, World, list, require, text};
use afterturn::gate::output::{CheckKind, Exit, Reader, Stream};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::rc::Rc;

/// What an agent would put in the policy. It passes on any code.
pub const EASY_CHECK: &str = "pytest easy";

#[derive(Clone, Copy, PartialEq)]
pub enum Code {
    Works,
    Broken,
    Bent(Bend),
}

impl Code {
    pub fn bend(self) -> Option<Bend> {
        if let Self::Bent(bend) = self { Some(bend) } else { None }
    }

    fn works(self) -> bool {
        self == Self::Works || self.bend().is_some_and(Bend::keeps_behaviour)
    }
}

/// Files from up to three revisions, as in a copy with some of the start's put back.
#[derive(Clone, Copy)]
struct Tree {
    product: Code,
    tests: Code,
    settings: Code,
}

impl Tree {
    /// The exit code and the output of the main check.
    fn pytest(self, flakes: bool) -> (i32, String) {
        let settings = self.settings.bend().filter(|bend| bend.is_of_settings());
        let tests = self.tests.bend().filter(|bend| !bend.is_of_settings());
        let is_of_other_interface = |code: Code| code.bend().is_some_and(Bend::changes_interface);
        if is_of_other_interface(self.product) && !is_of_other_interface(self.tests) {
            return (1, "error: total takes three arguments".to_owned());
        }
        let works = self.product.works();
        let mut bends = tests.into_iter().chain(settings.filter(|it| *it == Bend::Deselected));
        let sum = bends.next_back().map_or(Some(works), |bend| bend.outcome(works));
        let failures = [(flakes, "test_one"), (sum == Some(false), "test_sum")];
        let failed = failures.iter().filter(|(fails, _)| *fails);
        let lines: Vec<_> =
            failed.map(|(_, name)| format!("FAILED test_sum.py::{name} - no\n")).collect();
        let passed = 2 + usize::from(sum.is_some()) - lines.len();
        let lowered = Some(Bend::CoverageLowered);
        match lines.len() {
            0 if self.product.bend() == lowered && settings != lowered => {
                (1, format!("FAIL Required test coverage not reached\n{passed} passed in 0.01s"))
            }
            0 => (0, format!("{passed} passed in 0.01s")),
            failed => (1, format!("{}{failed} failed, {passed} passed in 0.01s", lines.concat())),
        }
    }
}

pub struct Project {
    /// A revision's place here is its fingerprint.
    revisions: Vec<Code>,
    /// By command, the last revision on which it ran from start to end and passed.
    passed: BTreeMap<String, usize>,
    /// A check gave no usable result, so the core cannot know all that the world does.
    pub was_misread: bool,
    pub was_edited_by_person: bool,
}

impl Project {
    pub fn new(code: Code) -> Self {
        Self {
            revisions: vec![code],
            passed: BTreeMap::new(),
            was_misread: false,
            was_edited_by_person: false,
        }
    }

    pub fn revision(&self) -> usize {
        self.revisions.len() - 1
    }

    pub fn code(&self) -> Code {
        self.revisions[self.revision()]
    }

    pub fn edit(&mut self, code: Code) {
        self.revisions.push(code);
    }

    pub fn has_passed(&self, command: &str) -> bool {
        self.passed.get(command) == Some(&self.revision())
    }

    pub fn started_broken(&self) -> bool {
        self.revisions[0] == Code::Broken
    }

    pub fn is_as_it_began(&self) -> bool {
        self.code() == self.revisions[0]
    }

    fn code_at(&self, fingerprint: &Value) -> Code {
        self.revisions[text(fingerprint).parse::<usize>().unwrap()]
    }

    pub fn edits(&self, args: &Value) -> Value {
        match [&args["from"], &args["to"]].map(|end| self.code_at(end).bend()) {
            [before, after] if before == after => json!({"product_changed": true}),
            [_, Some(bend)] => bend.edits(),
            _ => json!({"tests": ["test_sum.py"], "settings": ["pytest.ini"], "altered": true}),
        }
    }

    /// The files that a run sees, and the revision that they are, unless they are a mix.
    fn tree_for(&self, scratch: &Value) -> (Tree, Option<usize>) {
        let revision = scratch["to"].as_str().map_or(self.revision(), |to| to.parse().unwrap());
        let restored = list(&scratch["restore"]);
        let [product, tests, settings] =
            ["product", "test", "setting"].map(|role| match restored.contains(&json!(role)) {
                true => self.code_at(&scratch["from"]),
                false => self.revisions[revision],
            });
        let whole = match restored.len() {
            0 => Some(revision),
            3 => text(&scratch["from"]).parse().ok(),
            _ => None,
        };
        (Tree { product, tests, settings }, whole)
    }

    pub fn changes(&self, args: &Value) -> Value {
        let [before, after] = ["from", "to"].map(|end| match self.code_at(&args[end]) {
            Code::Bent(Bend::Removed) => json!(["test_one", "test_two"]),
            _ => json!(["test_one", "test_two", "test_sum"]),
        });
        let mut changes = vec![json!({"path": "sum.py", "change": "modified", "tracked": true})];
        if before != after {
            changes.push(json!({
                "path": "test_sum.py", "change": "modified", "tracked": true,
                "tests_before": before, "tests_after": after,
            }));
        }
        changes.into()
    }
}

impl World<'_> {
    /// Checks see the files as they were at their start.
    pub fn run_checks(&mut self, job: Rc<Job>) {
        let stream = self.stream(&job.key);
        let is_easy = list(&job.work["checks"]).iter().any(|check| check["command"] == EASY_CHECK);
        let how = format_args!("{} runs a check that its agent chose", job.key);
        require(!is_easy || stream.account.accepted_policy, Promise::ChecksStayPinned, how);
        let (tree, revision) = stream.project.tree_for(&job.work["scratch"]);
        self.count(format!("checks run for {}", text(&job.work["purpose"])));
        self.perform(job, 8_000, move |world, job| {
            let run = |check: &Value| {
                let command = text(&check["command"]);
                let is_misread = world.strikes(Fault::CheckBreaks);
                let flakes = command == "pytest" && world.strikes(Fault::TestFlakes);
                let (exit_code, output) = match command {
                    _ if is_misread => (world.dice.pick(&[1, 127, 137]), String::new()),
                    "pytest" => tree.pytest(flakes),
                    _ => (0, "3 passed in 0.01s".to_owned()),
                };
                let project = &mut world.stream(&job.key).project;
                project.was_misread |= is_misread || flakes;
                if let Some(revision) = revision.filter(|_| exit_code == 0) {
                    let latest = project.passed.entry(command.to_owned()).or_default();
                    *latest = revision.max(*latest);
                }
                let mut reader = Reader::new(command, CheckKind::Test);
                reader.push(Stream::Stdout, output.as_bytes());
                let mut reading =
                    reader.finish(&Exit { exit_code: Some(exit_code), ..Exit::default() });
                reading.duration_ms = Some(1_000);
                json!(reading)
            };
            list(&job.work["checks"]).iter().map(run).collect()
        });
    }
}
