//! Nudges alone, driven as a harness that runs its own turns drives them.

#[path = "../support/mod.rs"]
mod support;

mod bodies;
mod caps;
mod failed_reads;
mod gates;
mod handoff;
mod interjections;
#[cfg(not(target_arch = "wasm32"))]
mod never_lost;
mod predicates;
mod queue;
#[cfg(not(target_arch = "wasm32"))]
mod stored_text;
mod task_lists;
mod waking;

use afterturn::error::ErrorCode;
use serde_json::{Value, json};
use support::*;

const TASKS: &str = "idle_tasks";
const CHILDREN: &str = "idle_children";
const NOTHING: [&str; 0] = [];
const MINUTE: u64 = 60_000;

fn task(id: &str, status: &str) -> Value {
    json!({"id": id, "status": status})
}

fn child(id: &str, state: &str) -> Value {
    json!({"ws_id": id, "state": state})
}

fn running(count: usize) -> Value {
    (1..=count).map(|n| child(&format!("c{n}"), "running")).collect()
}

fn said(text: &str, calls: &[&str]) -> Value {
    json!({"role": "assistant", "text": text, "tool_calls": calls})
}

/// Attached and busy, with one open task and one running child, so that idling earns both nudges.
fn coordinator_with(policy: Value) -> Host {
    let mut host = Host::new("nudges/lead", json!({"nudge": policy}));
    host.set_tasks(json!([task("t1", "pending")]));
    host.set_fact("children", running(1));
    host.send(json!({"type": "attached", "user": "ada"}));
    host
}

fn coordinator() -> Host {
    coordinator_with(json!({}))
}

/// Idle, with both nudges queued.
fn nudged() -> Host {
    let mut host = coordinator();
    assert_eq!(host.idle(), ["fired", "fired"]);
    host.reads.clear();
    host
}

/// Idle, with nothing outstanding or queued.
fn resting() -> Host {
    let mut host = coordinator();
    host.set_tasks(json!([]));
    host.set_fact("children", json!([]));
    assert_eq!(host.idle(), ["none_open", "none_active"]);
    host
}

/// The nudge of this kind that these rows earn.
fn nudge_for(kind: &str, policy: Value, tasks: Value, children: Value) -> Value {
    let mut host = coordinator_with(policy);
    host.set_tasks(tasks);
    host.set_fact("children", children);
    host.idle();
    let entries = host.entries();
    let found = entries.as_array().unwrap().iter().find(|entry| entry["kind"] == kind);
    found.expect("that nudge did not fire").clone()
}

fn delivered(delivery: &Value) -> Vec<String> {
    each(&delivery["entries"], "kind")
}

impl Host {
    fn set_tasks(&mut self, rows: Value) {
        self.set_fact("tasks", json!(json!({"version": 1, "tasks": rows}).to_string()));
    }

    /// What became of the nudge about tasks, and of the one about children.
    fn idle_after(&mut self, messages: Value) -> [String; 2] {
        self.send(json!({"type": "idle", "messages": messages}));
        let planning = &self.output()["planning"];
        [TASKS, CHILDREN].map(|kind| planning[kind].as_str().unwrap_or("not_run").to_owned())
    }

    fn idle(&mut self) -> [String; 2] {
        self.idle_after(json!([{"role": "user", "text": "Go."}, said("Started.", &[])]))
    }

    fn leave_idle(&mut self, by: &str) {
        self.send(json!({"type": "left_idle", "by": by}));
    }

    fn stop(&mut self) {
        self.send(json!({"type": "stopped"}));
    }

    fn set_condition(&mut self, name: &str, value: bool) {
        self.send(json!({"type": "conditions", name: value}));
    }

    /// Queues an entry whose kind is the name of its channel.
    fn enqueue(&mut self, channel: &str) {
        self.send(json!({"type": "enqueue", "kind": channel, "text": "news", "channel": channel}));
    }

    fn interject(&mut self, id: &str, text: &str) {
        self.send(json!({"type": "interject", "id": id, "text": text}));
    }

    fn retract(&mut self, id: &str) {
        self.send(json!({"type": "retract", "id": id}));
    }

    fn drain(&mut self, seam: &str) -> Value {
        self.send(json!({"type": "drain", "seam": seam}))["output"]["delivery"].take()
    }

    /// A null `failure` means that it went through.
    fn end_send(&mut self, failure: Value) {
        self.send(json!({"type": "send_ended", "failure": failure}));
    }

    fn output(&self) -> Value {
        json!(self.outcome.decision.output)
    }

    fn may_wake(&self) -> bool {
        self.output()["wake"].as_bool().unwrap()
    }

    fn entries(&self) -> Value {
        self.state()["nudges"]["queue"]["entries"].take()
    }

    fn queued(&self) -> Vec<String> {
        each(&self.entries(), "kind")
    }

    fn interjections(&self) -> Vec<String> {
        each(&self.state()["nudges"]["interjections"]["queued"], "id")
    }

    /// The facts read since the last call. The two reads of children go by what they ask for.
    fn take_reads(&mut self) -> Vec<String> {
        let name = |(fact, args): (String, Value)| match args["states"].as_array() {
            Some(states) if states.contains(&json!("idle")) => "live".to_owned(),
            Some(_) => "active".to_owned(),
            None => fact,
        };
        self.reads.drain(..).map(name).collect()
    }
}
