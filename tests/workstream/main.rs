//! A workstream, driven as a harness would drive it.

#[path = "../support/mod.rs"]
mod support;

mod answers;
#[cfg(not(target_arch = "wasm32"))]
mod arbitrary;
mod background;
mod checks;
mod children;
mod conversations;
mod courtesy;
mod failures;
mod handoff;
mod handover;
mod identity;
mod interrupts;
mod limits;
mod notifications;
mod offers;
mod order;
mod pauses;
mod pinning;
mod questions;
mod receipts;
mod speaking;
mod stages;
mod steering;
mod task_lists;
mod waiting;
mod wording;

use afterturn::error::ErrorCode;
use serde_json::{Value, json};
use support::*;

const TASK: &str = "Fix the sum.";
const MINUTE: u64 = 60_000;

/// A host with one check and no baseline. `overrides` are laid over its policy, key by key.
fn host_with(overrides: Value) -> Host {
    let mut policy = json!({"checks": [{"command": "pytest"}], "gate": {"baseline": false}});
    for (section, keys) in overrides.as_object().unwrap() {
        match keys.as_object() {
            Some(keys) => keys.iter().for_each(|(key, value)| policy[section][key] = value.clone()),
            None => policy[section] = keys.clone(),
        }
    }
    let mut host = Host::new("workstream/w", policy);
    host.offers.push("runCheck".to_owned());
    host
}

fn host() -> Host {
    host_with(json!({}))
}

/// Gives the host its task, and starts the first turn.
fn begun(mut host: Host) -> Host {
    host.say(TASK);
    host.take_turn();
    host
}

fn working() -> Host {
    begun(host())
}

fn working_with(overrides: Value) -> Host {
    begun(host_with(overrides))
}

fn working_on(statuses: &[&str]) -> Host {
    let mut host = host();
    host.list(statuses);
    begun(host)
}

/// Idle, with its one nudge about these children behind it.
fn waiting_for(children: &[&str]) -> Host {
    let mut host = working();
    for child in children {
        host.start_child(child);
    }
    host.stop("Delegated.");
    assert_outcome(&host.turn("Waiting."), "wait", "awaiting_children");
    host
}

/// Its retries are spent.
fn failed() -> Host {
    let mut host = working_with(json!({"gate": {"retries": 1}}));
    host.edit_and_check(failing());
    host.take_turn();
    assert_outcome(
        &host.edit_and_check(failing()),
        "failed",
        "verification_retry_budget_exhausted",
    );
    host
}

impl Host {
    #[track_caller]
    fn event(&mut self, kind: &str) -> Value {
        self.send(json!({"type": kind}))
    }

    #[track_caller]
    fn say(&mut self, text: &str) -> Value {
        self.send(json!({"type": "human_message", "text": text}))
    }

    /// A message that the harness has already given to the agent.
    #[track_caller]
    fn overhear(&mut self, text: &str) -> Value {
        self.send(json!({"type": "human_message", "text": text, "delivered": true}))
    }

    #[track_caller]
    fn news(&mut self, text: &str) -> Value {
        self.send(json!({"type": "news", "kind": "ci", "text": text}))
    }

    #[track_caller]
    fn send_from_elsewhere(&mut self, event: Value) -> Value {
        let home = std::mem::replace(&mut self.place, "caller:elsewhere".to_owned());
        let decision = self.send(event);
        self.place = home;
        decision
    }

    /// Claims the turn that is due: `{turn, message, wake}`.
    #[track_caller]
    fn take_turn(&mut self) -> Value {
        assert_eq!(self.effect()["work"]["type"], "turn_due");
        self.claim(self.effect_id());
        let work = self.effect()["work"].take();
        assert_eq!(work["type"], "turn");
        work
    }

    #[track_caller]
    fn message(&mut self) -> Value {
        self.take_turn()["message"].take()
    }

    #[track_caller]
    fn end_turn(&mut self, mut end: Value) -> Value {
        end["type"] = json!("turn_ended");
        self.send(end)
    }

    #[track_caller]
    fn stop(&mut self, text: &str) -> Value {
        self.end_turn(json!({"text": text}))
    }

    #[track_caller]
    fn crash(&mut self) -> Value {
        self.end_turn(json!({"stop": "crashed", "error": "exit 1"}))
    }

    /// A whole turn in which the agent only talks.
    #[track_caller]
    fn turn(&mut self, text: &str) -> Value {
        self.take_turn();
        self.stop(text)
    }

    /// Makes a work tree never seen before.
    fn edit(&mut self) {
        self.project.write("sum.py", &self.record()["seq"].to_string());
    }

    #[track_caller]
    fn check(&mut self, reading: Value) -> Value {
        assert_eq!(self.effect()["work"]["type"], "run_checks");
        self.perform(json!([reading]))
    }

    #[track_caller]
    fn edit_and_check(&mut self, reading: Value) -> Value {
        self.edit();
        self.stop("Done.");
        self.check(reading)
    }

    /// Tasks `t1`, `t2` and so on.
    fn list(&mut self, statuses: &[&str]) {
        let row = |(status, n)| json!({"id": format!("t{n}"), "status": status});
        self.set_fact("tasks", statuses.iter().zip(1..).map(row).collect());
    }

    /// Tasks without ids, as a checklist has them: `x Title` is ticked.
    fn checklist(&mut self, lines: &[&str]) {
        let row = |(text, line): (&&str, u32)| match text.strip_prefix("x ") {
            Some(title) => json!({"title": title, "status": "done", "line": line}),
            None => json!({"title": text, "status": "pending", "line": line}),
        };
        self.set_fact("tasks", lines.iter().zip(1..).map(row).collect());
    }

    #[track_caller]
    fn start_child(&mut self, child: &str) -> Value {
        self.send(json!({"type": "child_started", "child": child}))
    }

    #[track_caller]
    fn end_child(&mut self, child: &str, result: &str) -> Value {
        self.send(json!({"type": "child_ended", "child": child, "result": result}))
    }

    fn due_in(&self) -> Option<u64> {
        self.due_at().map(|at| at - self.now)
    }
}

#[track_caller]
fn assert_outcome(decision: &Value, outcome: &str, reason: &str) {
    assert_eq!(decision["output"]["outcome"], outcome, "{decision}");
    assert_reason(decision, reason);
}

#[track_caller]
fn assert_reason(decision: &Value, reason: &str) {
    assert!(reasons(decision).iter().any(|code| code == reason), "no {reason} in {decision}");
}

#[track_caller]
fn assert_continues(decision: &Value) {
    assert_outcome(decision, "continue", "turn_due");
}

#[track_caller]
fn assert_held(decision: &Value, reason: &str) {
    assert_outcome(decision, "needs_human", reason);
    assert_eq!(decision["effects"], json!([]));
}

#[track_caller]
fn assert_done(decision: &Value) {
    assert_outcome(decision, "done", "verification_passed");
}

/// It announces no outcome and starts no work.
#[track_caller]
fn assert_quiet(decision: &Value) {
    let quiet = decision["output"]["outcome"].is_null() && decision["effects"] == json!([]);
    assert!(quiet, "{decision}");
}

#[track_caller]
fn assert_says(decision: &Value, part: &str) {
    assert_has(&json!(each(&decision["reasons"], "message").join("\n")), part);
}

#[track_caller]
fn assert_lacks(text: &Value, part: &str) {
    assert_eq!(count(text, part), 0, "{part:?} in {text}");
}

#[track_caller]
fn count(text: &Value, part: &str) -> usize {
    text.as_str().unwrap().matches(part).count()
}
