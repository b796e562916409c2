//! Load, decide, commit: the step that hosts take, on the same stored text.

use super::conversations::CONVERSATION;
use super::streams::Stream;
use super::{Fault, Promise, World, breach, list, text};
use afterturn::error::ErrorCode;
use afterturn::machine::{Due, Need, Outcome, Reply, StepResult};
use afterturn::step::Step;
use afterturn::text::cut_chars;
use serde_json::{Value, json};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// The place of the workers. Any other can only commit events.
pub const HOME: &str = "machine:home";
pub const ELSEWHERE: &str = "caller:elsewhere";

#[derive(Default)]
pub struct Row {
    version: u64,
    pub state: String,
    pub status: String,
    pub summary: String,
    pub due: Option<Due>,
    pub looked_at: u64,
}

pub struct Store {
    pub rows: BTreeMap<String, Row>,
    /// For every kind of record but workstreams.
    setup: Value,
    /// Keys and event ids, so that the world knows a repeat without asking the core.
    accepted: BTreeSet<(String, String)>,
}

impl Store {
    pub fn new(policy: &Value, offers: Vec<&str>) -> Self {
        let setup = json!({"policy": policy, "offers": offers, "host": {"revised": true, "notifier": HOME}});
        Self { rows: BTreeMap::new(), setup, accepted: BTreeSet::new() }
    }

    pub fn status(&self, key: &str) -> &str {
        self.rows.get(key).map_or("", |row| &row.status)
    }

    /// The machine's own state, for what hosts read from it too.
    pub fn contents(&self, key: &str) -> Value {
        self.rows.get(key).map_or(Value::Null, |row| parse(&row.state)["state"].take())
    }

    fn version(&self, key: &str) -> u64 {
        self.rows.get(key).map_or(0, |row| row.version)
    }
}

pub fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

pub fn codes(decision: &Value) -> Vec<&str> {
    list(&decision["reasons"]).iter().map(|reason| text(&reason["code"])).collect()
}

/// What is left of an outcome once it is committed.
pub struct Commit {
    pub decision: Value,
    pub open: Vec<u64>,
}

impl World<'_> {
    /// `None` if the core refuses the input.
    pub fn submit(&mut self, key: &str, place: &str, input: &Value) -> Option<Commit> {
        loop {
            let version = self.store.version(key);
            let outcome = self.decide(key, place, input)?;
            if version > 0 && outcome.state.is_some() && self.threatens(Fault::CommitRaceLost) {
                self.race(key, input);
            }
            if self.store.version(key) == version {
                return Some(self.commit(key, place, input, outcome));
            }
            self.count_fault(Fault::CommitRaceLost);
        }
    }

    fn decide(&mut self, key: &str, place: &str, input: &Value) -> Option<Outcome> {
        let setup = self.streams.get(key).map_or(Cow::Borrowed(&self.store.setup), Stream::setup);
        let stored = self.store.rows.get(key).map(|row| row.state.as_str());
        let step = Step::open(key, place, &setup, stored, input.clone(), self.time.clock());
        let mut step = step.unwrap_or_else(|error| panic!("{key} does not open: {error}"));
        loop {
            match step.run() {
                Ok(StepResult::Decided { outcome }) => return Some(outcome),
                Ok(StepResult::Needs { needs }) => {
                    step.answer(needs.iter().map(|need| self.read(key, need)).collect());
                }
                Err(error) => {
                    if !matches!(error.code, ErrorCode::Stale | ErrorCode::Refused) {
                        breach(Promise::EverythingSettles, format!("{key} is stuck: {error}"));
                    }
                    self.trace(format_args!("{key} refuses {}: {error}", brief(input)));
                    self.count(format!("input refused as {:?}", error.code).to_lowercase());
                    return None;
                }
            }
        }
    }

    fn read(&mut self, key: &str, need: &Need) -> Reply {
        // Without its policy a first event or a repin is refused, and these people never try twice.
        let fails = need.fact != "currentPolicy" && self.strikes(Fault::ReadFails);
        if need.fact == "tasks" {
            self.stream(key).is_list_unread = fails;
        }
        if fails {
            return Reply::Failure("the disk is away".to_owned());
        }
        Reply::Value(match self.streams.get(key) {
            Some(stream) => stream.answer(need.fact, &parse(&need.args)),
            None => self.answer_post_task(need.fact, &parse(&need.args)),
        })
    }

    /// Someone else gets to the record between a decision and its commit.
    fn race(&mut self, key: &str, input: &Value) {
        match input["effect"].as_u64() {
            Some(effect) if input["type"] == "claim" && self.dice.one_in(2) => {
                self.claim(key, effect);
            }
            _ if self.streams.contains_key(key) => self.cut_in(key),
            _ if key.starts_with("post_task/") => {
                self.tell_now(key, json!({"type": "attachments", "pending": false}));
            }
            _ => self.look_at(key),
        }
    }

    fn commit(&mut self, key: &str, place: &str, input: &Value, outcome: Outcome) -> Commit {
        let ready = [outcome.ready, outcome.ready_in_background].concat();
        let Outcome { state, status, summary, mut due, decision, open, .. } = outcome;
        let decision = json!(decision);
        if self.traced && input["type"] != "renew" {
            let (input, codes) = (brief(input), codes(&decision).join(", "));
            let from = if place == HOME { "" } else { " from elsewhere" };
            self.trace(format_args!("{key} {input}{from} => {status} ({codes})"));
        }
        let before = self.store.status(key).to_owned();
        if let Some(state) = state {
            let (version, due, looked_at) = (self.store.version(key) + 1, due.pop(), self.time.now);
            let row = Row { version, state, status, summary, due, looked_at };
            self.store.rows.insert(key.to_owned(), row);
            self.count("commits");
        }
        let id = input["id"].as_str().map(|id| (key.to_owned(), id.to_owned()));
        let is_repeat = id.is_some_and(|id| !self.store.accepted.insert(id));
        let input = if is_repeat { &Value::Null } else { input };
        self.witness_hold(key, &before, &decision);
        match key.split('/').next() {
            _ if key == CONVERSATION => self.witness_conversation(&before),
            Some("workstream") => self.witness(key, input, &before, &decision),
            Some("post_task") => self.witness_post_task(key, input),
            Some("chain") if self.store.status(key) != before => self.alert_supervisors(),
            _ => {}
        }
        if place == HOME {
            self.act(key, &ready, &open);
        }
        Commit { decision, open }
    }
}

fn brief(input: &Value) -> String {
    match (text(&input["type"]), &input["effect"]) {
        ("event", _) => cut_chars(&input["event"].to_string(), 160),
        ("tick", _) => "tick".to_owned(),
        ("result", effect) => {
            format!("result {effect} {}", cut_chars(&input["result"].to_string(), 120))
        }
        (kind, effect) => format!("{kind} {effect}"),
    }
}
