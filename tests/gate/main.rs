//! The gate, driven as a host drives it.

#[path = "../support/mod.rs"]
mod support;

mod attempts;
mod audit;
mod baseline;
mod blame;
mod choosing;
mod comparing;
mod contents;
mod discovery;
mod driven;
mod flakes;
mod honesty;
mod messages;
mod outstanding;
mod state;
mod turns;
mod verdicts;
mod weakening;

use afterturn::error::ErrorCode;
use serde_json::{Value, json};
use support::*;

const TASK: &str = "Make the sum right.";

/// A gate with no task yet.
fn gate(policy: Value) -> Host {
    Host::new("gate/sums", policy)
}

/// A gate whose task has begun in a project of these files.
fn started_in(files: &[(&str, &str)], policy: Value) -> Host {
    let mut host = gate(policy);
    files.iter().for_each(|(path, text)| host.project.write(path, text));
    host.start(json!({}));
    host
}

fn started(checks: Value) -> Host {
    started_in(&[], json!({"checks": checks}))
}

/// A gate whose agent has changed one file.
fn edited(checks: Value) -> Host {
    let mut host = started(checks);
    host.edit("sum.py");
    host
}

/// A gate that knows of changes only through the agent's tools.
fn without_fingerprint(checks: Value) -> Host {
    let mut host = gate(json!({"checks": checks}));
    host.withdraw_fact("fingerprint");
    host.start(json!({}));
    host
}

/// A gate that can make copies, and whose agent has changed a file. `start` is its baseline, or null.
fn with_copies(policy: Value, start: Value) -> Host {
    let usual = json!({"checks": ["pytest"], "gate": {"baseline": !start.is_null()}});
    let mut host = gate(with(usual, policy));
    host.offer_copies();
    host.start(json!({}));
    if !start.is_null() {
        host.run_through(&[("baseline", start)]);
    }
    host.edit("sum.py");
    host
}

fn not_found() -> Value {
    reading(127, "sh: 1: tool: not found")
}

fn no_tests() -> Value {
    reading(5, "no tests ran in 0.01s")
}

fn verdict(mut decision: Value) -> Value {
    decision["output"]["verdict"].take()
}

#[track_caller]
fn assert_verdict(verdict: &Value, result: &str, reason: &str) {
    assert_eq!([&verdict["result"], &verdict["reason"]], [result, reason], "{verdict}");
}

#[track_caller]
fn assert_unverified(verdict: &Value, cause: &str) {
    assert_verdict(verdict, "stop", "verification_inconclusive");
    let found = [&verdict["cause"], &verdict["status"], &verdict["confidence"]];
    assert_eq!(found, [cause, "unverified", "low"]);
}

#[track_caller]
fn message(verdict: &Value) -> &str {
    assert_eq!(verdict["message"]["role"], "user");
    verdict["message"]["content"].as_str().unwrap()
}

fn typed(name: &str, mut fields: Value) -> Value {
    fields["type"] = json!(name);
    fields
}

impl Host {
    fn start(&mut self, mut task: Value) -> Value {
        if task["task"].is_null() {
            task["task"] = json!(TASK);
        }
        self.send(typed("task_started", task))
    }

    fn tool(&mut self, tool: Value) -> Value {
        self.send(typed("tool_used", tool))
    }

    /// Gives the file content that it never had, and reports the tool.
    fn edit(&mut self, path: &str) -> Value {
        self.project.write(path, &format!("# {}", self.journal.len()));
        self.tool(json!({"kind": "edit", "paths": [path], "line_changes": 1}))
    }

    fn shell(&mut self, command: &str) {
        self.tool(json!({"kind": "shell", "command": command}));
    }

    fn list(&mut self, pending: &[&str]) {
        self.send(json!({"type": "items_listed", "pending": pending}));
    }

    fn say(&mut self, response: &str) -> Value {
        self.send(json!({"type": "completion_claimed", "response": response}))
    }

    /// Claims to be done, expecting a verdict with nothing run.
    #[track_caller]
    fn verdict_at_once(&mut self) -> Value {
        let decision = self.say("Done.");
        assert_eq!(decision["effects"], json!([]));
        verdict(decision)
    }

    /// Claims to be done, and reports these results for the checks.
    #[track_caller]
    fn verdict_after(&mut self, results: &[Value]) -> Value {
        assert_eq!(self.checks_on_claim().len(), results.len());
        verdict(self.perform(json!(results)))
    }

    /// Claims to be done, and expects runs for just these purposes.
    #[track_caller]
    fn verdict_through(&mut self, runs: &[(&str, Value)]) -> Value {
        self.say("Done.");
        verdict(self.run_through(runs))
    }

    #[track_caller]
    fn checks_on_claim(&mut self) -> Vec<String> {
        self.say("Done.");
        self.running()
    }

    #[track_caller]
    fn running(&self) -> Vec<String> {
        each(&self.effect()["work"]["checks"], "command")
    }

    fn definition(&self) -> Value {
        self.state()["definition"].take()
    }

    fn timeline(&self) -> Vec<String> {
        each(&self.state()["timeline"], "reason_code")
    }

    /// The timeline entry that is `back` places before the newest.
    fn entry(&self, back: usize) -> Value {
        self.state()["timeline"][self.timeline().len() - 1 - back].take()
    }
}
