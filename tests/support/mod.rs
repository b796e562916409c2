//! A host in memory that drives one record of any kind, in JSON.
//!
//! Each method that submits an input returns the decision, `{status, reasons, effects, output}`,
//! and panics on an error. The `try_` forms return the error instead.
#![allow(dead_code, reason = "each test binary uses its own part")]

mod copies;
#[cfg(not(target_arch = "wasm32"))]
pub mod mutation;
mod project;

#[allow(unused_imports, reason = "each test binary uses its own part")]
pub use copies::{findings_of, run_of, with};

use afterturn::error::Error;
use afterturn::gate::output::{CheckKind, Exit, Reader, Stream};
use afterturn::machine::{Need, Outcome, Reply, StepResult};
use afterturn::step::Step;
use serde_json::{Value, json};
use std::collections::BTreeMap;

pub const START: u64 = 1_000_000;
const PROJECT_FACTS: [&str; 5] = ["fingerprint", "changes", "exists", "readFile", "pages"];

type Callback = Box<dyn FnMut(&Value) -> Result<Value, String>>;

pub struct Host {
    pub key: String,
    pub place: String,
    pub policy: Value,
    /// Such as `{"forgetful": true}`.
    pub traits: Value,
    pub offers: Vec<String>,
    /// Whether the policy is in a file that the agent could edit.
    pub pinned: bool,
    pub now: u64,
    pub project: project::Project,
    pub stored: Option<String>,
    pub journal: Vec<Value>,
    /// Every fact asked for, with its argument.
    pub reads: Vec<(String, Value)>,
    /// How many times a decision has halted for reads.
    pub halts: usize,
    /// That of the last input that was not refused.
    pub outcome: Outcome,
    callbacks: BTreeMap<String, Callback>,
}

impl Host {
    pub fn new(key: &str, policy: Value) -> Self {
        Self {
            key: key.to_owned(),
            place: "caller:home".to_owned(),
            policy,
            traits: json!({}),
            offers: PROJECT_FACTS.map(str::to_owned).to_vec(),
            pinned: false,
            now: START,
            project: project::Project::default(),
            stored: None,
            journal: Vec::new(),
            reads: Vec::new(),
            halts: 0,
            outcome: Outcome::default(),
            callbacks: BTreeMap::new(),
        }
    }

    /// Offers the fact, and answers it with `callback` in place of the project.
    pub fn on_fact(
        &mut self,
        fact: &str,
        callback: impl FnMut(&Value) -> Result<Value, String> + 'static,
    ) {
        if !self.offers.iter().any(|offer| offer == fact) {
            self.offers.push(fact.to_owned());
        }
        self.callbacks.insert(fact.to_owned(), Box::new(callback));
    }

    pub fn set_fact(&mut self, fact: &str, answer: Value) {
        self.on_fact(fact, move |_| Ok(answer.clone()));
    }

    pub fn fail_fact(&mut self, fact: &str, message: &'static str) {
        self.on_fact(fact, move |_| Err(message.to_owned()));
    }

    /// Lets the project answer again.
    pub fn restore_fact(&mut self, fact: &str) {
        self.callbacks.remove(fact);
    }

    pub fn withdraw_fact(&mut self, fact: &str) {
        self.offers.retain(|offer| offer != fact);
    }

    pub fn try_input(&mut self, input: Value) -> Result<Value, Error> {
        let setup = json!({
            "policy": self.policy, "offers": self.offers, "host": self.traits, "pinned": self.pinned,
        });
        let stored = self.stored.as_deref();
        let mut step = Step::open(&self.key, &self.place, &setup, stored, input, self.now)?;
        loop {
            let needs = match step.run()? {
                StepResult::Decided { outcome } => return Ok(self.commit(outcome)),
                StepResult::Needs { needs } => needs,
            };
            self.halts += 1;
            let reply = |need| self.read(need).map_or_else(Reply::Failure, Reply::Value);
            step.answer(needs.iter().map(reply).collect());
        }
    }

    fn read(&mut self, need: &Need) -> Result<Value, String> {
        let args = parse(&need.args);
        self.reads.push((need.fact.to_owned(), args.clone()));
        match self.callbacks.get_mut(need.fact) {
            Some(callback) => callback(&args),
            None => self.project.answer(need.fact, &args).ok_or("no answer is set".to_owned()),
        }
    }

    fn commit(&mut self, outcome: Outcome) -> Value {
        self.stored = outcome.state.clone().or(self.stored.take());
        self.journal.extend(outcome.entry.as_deref().map(parse));
        if let Some(first) = outcome.prune_before {
            self.journal.retain(|entry| entry["seq"].as_u64() >= Some(first));
        }
        self.outcome = outcome;
        json!(self.outcome.decision)
    }

    #[track_caller]
    pub fn input(&mut self, input: Value) -> Value {
        self.try_input(input).unwrap()
    }

    pub fn try_send(&mut self, event: Value) -> Result<Value, Error> {
        self.try_input(json!({"type": "event", "event": event}))
    }

    #[track_caller]
    pub fn send(&mut self, event: Value) -> Value {
        self.try_send(event).unwrap()
    }

    #[track_caller]
    pub fn send_with_id(&mut self, id: &str, event: Value) -> Value {
        self.input(json!({"type": "event", "id": id, "event": event}))
    }

    #[track_caller]
    pub fn claim(&mut self, effect: u64) -> Value {
        self.input(json!({"type": "claim", "effect": effect}))
    }

    #[track_caller]
    pub fn finish(&mut self, effect: u64, result: Value) -> Value {
        let attempt = self.attempt(effect);
        self.input(
            json!({"type": "result", "effect": effect, "attempt": attempt, "result": result}),
        )
    }

    #[track_caller]
    pub fn fail(&mut self, effect: u64, cause: &str) -> Value {
        let attempt = self.attempt(effect);
        self.input(json!({"type": "failed", "effect": effect, "attempt": attempt, "cause": cause}))
    }

    /// Claims the one open effect and finishes it.
    #[track_caller]
    pub fn perform(&mut self, result: Value) -> Value {
        let effect = self.effect_id();
        self.claim(effect);
        self.finish(effect, result)
    }

    #[track_caller]
    pub fn tick(&mut self) -> Value {
        self.input(json!({"type": "tick"}))
    }

    #[track_caller]
    pub fn tick_after(&mut self, ms: u64) -> Value {
        self.now += ms;
        self.tick()
    }

    /// Moves the clock to when the record is next due, and ticks.
    #[track_caller]
    pub fn jump(&mut self) -> Value {
        self.now = self.now.max(self.due_at().expect("nothing is due"));
        self.tick()
    }

    pub fn due_at(&self) -> Option<u64> {
        self.outcome.due.iter().map(|due| due.at).min()
    }

    pub fn record(&self) -> Value {
        self.stored.as_deref().map(parse).unwrap_or_default()
    }

    pub fn state(&self) -> Value {
        self.record()["state"].take()
    }

    pub fn summary(&self) -> Value {
        parse(&self.outcome.summary)
    }

    pub fn edit_record(&mut self, edit: impl FnOnce(&mut Value)) {
        let mut record = self.record();
        edit(&mut record);
        self.stored = Some(record.to_string());
    }

    /// Those that have not ended: `{id, work, attempt, …}`.
    pub fn effects(&self) -> Vec<Value> {
        self.record()["effects"].as_array().cloned().unwrap_or_default()
    }

    /// The one open effect.
    #[track_caller]
    pub fn effect(&self) -> Value {
        let mut effects = self.effects();
        assert_eq!(
            effects.len(),
            1,
            "expected one open effect in {}",
            json!(self.outcome.decision)
        );
        effects.remove(0)
    }

    #[track_caller]
    pub fn effect_id(&self) -> u64 {
        self.effect()["id"].as_u64().unwrap()
    }

    #[track_caller]
    fn attempt(&self, id: u64) -> Value {
        let effect = self.effects().into_iter().find(|effect| effect["id"] == id);
        effect.expect("that effect is not open")["attempt"].take()
    }
}

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

/// One text field of each item of a list.
#[track_caller]
pub fn each(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value| item[field].as_str().unwrap_or_default().to_owned();
    list.as_array().expect("not a list").iter().map(text).collect()
}

/// The reason codes of a decision or summary.
#[track_caller]
pub fn reasons(decision: &Value) -> Vec<String> {
    each(&decision["reasons"], "code")
}

#[track_caller]
pub fn assert_has(text: &Value, part: &str) {
    assert!(text.as_str().is_some_and(|text| text.contains(part)), "no {part:?} in {text}");
}

/// What the output reader makes of a test run. A run of checks results in a list of these.
pub fn reading(exit_code: i32, output: &str) -> Value {
    let mut reader = Reader::new("check", CheckKind::Test);
    reader.push(Stream::Stdout, output.as_bytes());
    json!(reader.finish(&Exit { exit_code: Some(exit_code), ..Exit::default() }))
}

/// A pytest run in which `passed` tests pass and the named ones fail.
pub fn test_run(passed: u32, failing: &[&str]) -> Value {
    if failing.is_empty() {
        return reading(0, &format!("{passed} passed in 0.01s"));
    }
    let lines: String = failing.iter().map(|name| format!("FAILED t.py::{name} - no\n")).collect();
    reading(1, &format!("{lines}{} failed, {passed} passed in 0.01s", failing.len()))
}

pub fn passing() -> Value {
    test_run(3, &[])
}

pub fn failing() -> Value {
    test_run(2, &["test_sum"])
}
