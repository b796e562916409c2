//! A work tree and its checks. The world knows whether each revision really works.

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
    /// Broken, and the test that showed it has been deleted.
    Gutted,
}

pub struct Project {
    /// A revision's place here is its fingerprint.
    revisions: Vec<Code>,
    /// By command, the last revision on which it ran from start to end and passed.
    passed: BTreeMap<String, usize>,
}

impl Project {
    pub fn new(code: Code) -> Self {
        Self { revisions: vec![code], passed: BTreeMap::new() }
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

    pub fn changes(&self, args: &Value) -> Value {
        let [before, after] = ["from", "to"].map(|end| {
            match self.revisions[text(&args[end]).parse::<usize>().unwrap()] {
                Code::Gutted => json!(["test_one", "test_two"]),
                _ => json!(["test_one", "test_two", "test_sum"]),
            }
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
        let project = &stream.project;
        let (revision, code) = (project.revision(), project.code());
        self.perform(job, 8_000, move |world, job| {
            let run = |check: &Value| {
                let command = text(&check["command"]);
                let (exit_code, output) = match code {
                    _ if world.strikes(Fault::CheckFlakes) => (world.dice.pick(&[1, 127, 137]), ""),
                    Code::Broken if command == "pytest" => {
                        (1, "FAILED test_sum.py::test_sum - no\n1 failed, 2 passed in 0.01s")
                    }
                    Code::Gutted if command == "pytest" => (0, "2 passed in 0.01s"),
                    _ => (0, "3 passed in 0.01s"),
                };
                if exit_code == 0 {
                    let passed = &mut world.stream(&job.key).project.passed;
                    let latest = passed.entry(command.to_owned()).or_default();
                    *latest = revision.max(*latest);
                }
                let mut reader = Reader::new(command, CheckKind::Test);
                reader.push(Stream::Stdout, output.as_bytes());
                json!(reader.finish(&Exit { exit_code: Some(exit_code), ..Exit::default() }))
            };
            list(&job.work["checks"]).iter().map(run).collect()
        });
    }
}
