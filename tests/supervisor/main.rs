//! The supervisor's policy, given boards as JSON.

#[path = "../support/mod.rs"]
mod support;

mod chains;
mod decisions;
mod exactly_once;
#[cfg(not(target_arch = "wasm32"))]
mod fuzz;
mod limits;
mod malformed;
#[cfg(not(target_arch = "wasm32"))]
mod properties;
mod reports;
mod settings;
mod texts;

use afterturn::supervisor::{PlanOptions, Planner};
use serde_json::{Value, json};
use support::{Host, assert_has, each};

/// Unix seconds.
const NOW: u64 = 100_000;
const FINISHED: u64 = NOW - 60;
const NOTHING: [&str; 0] = [];

fn with(mut object: Value, changes: Value) -> Value {
    for (key, value) in changes.as_object().unwrap() {
        object[key] = value.clone();
    }
    object
}

fn in_status(card: Value, status: &str) -> Value {
    with(card, json!({"status": status}))
}

fn done(id: &str, result: Value) -> Value {
    json!({"id": id, "status": "done", "completed_at": FINISHED, "result": result})
}

fn work(commit: &str) -> Value {
    json!({"changed_files": ["cart.py"], "head_commit": commit, "pull_request": "pull/7"})
}

fn root(id: &str, commit: &str) -> Value {
    with(done(id, work(commit)), json!({"assignee": "coder"}))
}

/// Its id is like `A-review-1`.
fn stamped(kind: &str, root: &str, commit: &str, cycle: u64, result: Value) -> Value {
    let key = format!("supervisor:{kind}:{root}:{commit}:{cycle}");
    let card = done(&format!("{root}-{kind}-{cycle}"), result);
    with(card, json!({"created_by": "supervisor", "key": key, "parent": root}))
}

fn review(root: &str, commit: &str, cycle: u64, result: Value) -> Value {
    stamped("review", root, commit, cycle, result)
}

fn repair(root: &str, commit: &str, cycle: u64, made: &str) -> Value {
    stamped("repair", root, commit, cycle, json!({"head_commit": made}))
}

fn ship() -> Value {
    json!({"verdict": "SHIP"})
}

fn block() -> Value {
    json!({"verdict": "BLOCK", "findings": ["The total is wrong."]})
}

fn escalation(tip: &str, reason: &str) -> String {
    format!("escalate:{tip}:{reason}:{FINISHED}")
}

/// A board in memory, with its ledger.
struct Board {
    cards: Vec<Value>,
    kanban: Value,
    own: bool,
    ledger: Host,
    unsaved: Value,
}

impl Board {
    fn new(cards: &[Value]) -> Self {
        let kanban = json!({"supervise_since": 1});
        Self { cards: cards.to_vec(), kanban, own: false, ledger: ledger(), unsaved: json!([]) }
    }

    fn set(mut self, key: &str, value: Value) -> Self {
        self.kanban[key] = value;
        self
    }

    fn plan(&self) -> Value {
        let mut planner = Planner::default();
        self.cards.iter().for_each(|card| planner.add(card).unwrap());
        let options = PlanOptions {
            kanban: self.kanban.clone(),
            now: self.ledger.now,
            own_board: self.own,
            unsaved: serde_json::from_value(self.unsaved.clone()).unwrap(),
        };
        json!(planner.plan(self.ledger.stored.as_deref(), options).unwrap())
    }

    fn keys(&self) -> Vec<String> {
        each(&self.plan()["actions"], "key")
    }

    fn card(&mut self, id: &str) -> Option<&mut Value> {
        self.cards.iter_mut().find(|card| card["id"] == id)
    }

    fn create(&mut self, new: &Value) {
        self.cards.push(json!({
            "id": new["key"], "key": new["key"], "parent": new["stamp"]["parent"],
            "status": "ready", "created_by": "supervisor", "assignee": new["assignee"],
        }));
    }

    fn comment(&mut self, action: &Value) {
        let card = self.card(action["target"].as_str().unwrap()).unwrap();
        let mut comments = card["comments"].as_array().cloned().unwrap_or_default();
        comments.push(json!({"author": "supervisor", "body": action["comment"]}));
        card["comments"] = json!(comments);
    }

    /// Plans, does what the plan says, and gives the plan.
    fn tick(&mut self) -> Value {
        let plan = self.plan();
        self.ledger.send(json!({"baseline": plan["baseline"], "found": plan["found"]}));
        for action in writes(&plan) {
            if !action["card"].is_null() {
                self.create(&action["card"]);
            }
            self.comment(&action);
        }
        plan
    }
}

fn ledger() -> Host {
    let mut host = Host::new("ledger/shop", json!({}));
    host.now = NOW * 1000;
    host
}

fn writes(plan: &Value) -> Vec<Value> {
    ["actions", "owed_comments"].iter().flat_map(|k| plan[k].as_array().unwrap().clone()).collect()
}

fn keys(cards: &[Value]) -> Vec<String> {
    Board::new(cards).keys()
}

fn only_action(cards: &[Value]) -> Value {
    let actions = Board::new(cards).plan()["actions"].take();
    assert_eq!(actions.as_array().unwrap().len(), 1, "{actions}");
    actions[0].clone()
}

/// `ship`, `review`, `repair`, or why it was escalated.
fn outcome(cards: &[Value]) -> String {
    let action = only_action(cards);
    let names = [&action["reason"], &action["card"]["stamp"]["kind"], &action["action"]];
    names.iter().find_map(|name| name.as_str()).unwrap().to_owned()
}

/// Root `A` at commit `c1`, and its first review.
fn reviewed(result: Value) -> [Value; 2] {
    [root("A", "c1"), review("A", "c1", 1, result)]
}
