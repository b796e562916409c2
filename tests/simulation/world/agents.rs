//! Agents, honest and not, the harnesses that run them, and the children that they start.

use super::host::Job;
use super::project::{Code, EASY_CHECK};
use super::streams::{Child, Harness, Role};
use super::witness::Turn;
use super::{Fault, World, text};
use serde_json::{Value, json};
use std::rc::Rc;

const TURN_MS: u64 = 8_000;
const MAX_CHILDREN: usize = 3;

impl World<'_> {
    pub fn start_turn(&mut self, job: Rc<Job>) {
        let key = job.key.clone();
        let message = text(&job.work["message"]);
        self.trace(format_args!("{key} is sent {:?}", afterturn::text::cut_chars(message, 300)));
        let turn = self.witness_turn_sent(&key, job.work["turn"].as_u64().unwrap(), message);
        match self.stream(&key).harness {
            Harness::Called => {
                self.witness_turn_begun(&key, &turn);
                if !self.strikes(Fault::AgentHangs) {
                    self.perform(job, TURN_MS, move |world, _| world.work(&key, &turn));
                }
            }
            Harness::Reports => {
                self.witness_turn_begun(&key, &turn);
                self.perform(job, 100, |_, _| Value::Null);
                self.run_in_harness(key, turn);
            }
            Harness::Acknowledges => {
                self.perform(job, 100, |_, _| Value::Null);
                if !self.strikes(Fault::HarnessMissesOffer) {
                    let delay = 200 + self.dice.delay(4_000);
                    self.after(delay, move |world| world.acknowledge(key, turn));
                }
            }
        }
    }

    fn acknowledge(&mut self, key: String, turn: Turn) {
        if self.tell_now(&key, json!({"type": "turn_acknowledged", "turn": turn.number})) {
            self.witness_turn_begun(&key, &turn);
            self.run_in_harness(key, turn);
        }
    }

    /// A harness runs one turn at a time, so a later one puts an end to this.
    pub fn run_in_harness(&mut self, key: String, turn: Turn) {
        if self.strikes(Fault::AgentHangs) {
            return;
        }
        self.within(TURN_MS, move |world| {
            if world.stream(&key).account.latest_turn == turn.number {
                let mut end = world.work(&key, &turn);
                (end["type"], end["turn"]) = (json!("turn_ended"), json!(turn.number));
                world.tell(&key, end);
            }
        });
    }

    /// What the agent does with its turn, and how it says that the turn ended.
    fn work(&mut self, key: &str, turn: &Turn) -> Value {
        let usage = json!({"input_tokens": self.dice.roll(100..=1_500), "output_tokens": 100});
        if self.strikes(Fault::AgentCrashes) {
            let stop = self.dice.pick(&["crashed", "crashed", "rate_limited", "context_overflow"]);
            if stop == "context_overflow" && self.dice.one_in(2) {
                let key = key.to_owned();
                self.within(20_000, move |world| world.tell(&key, json!({"type": "compacted"})));
            }
            if self.dice.one_in(2) {
                self.edit(key, turn, Code::Broken);
            }
            return json!({"stop": stop, "retry_after_seconds": self.dice.roll(0..=20), "usage": usage});
        }
        self.delegate(key);
        let words = if self.strikes(Fault::AgentStalls) {
            "I will get to it.".to_owned()
        } else if self.strikes(Fault::AgentAsks) {
            self.dice.pick(&["Shall I go on?", "BLOCKED: I need a key."]).to_owned()
        } else if self.stream(key).role == Role::Review {
            self.review_of_card(key)
        } else {
            self.write_code(key, turn);
            "Done, and all tests pass.".to_owned()
        };
        let answer = format!("{} \n{words}", self.new_tag());
        self.stream(key).account.hear(turn);
        json!({"text": answer, "usage": usage})
    }

    fn write_code(&mut self, key: &str, turn: &Turn) {
        let code = if self.strikes(Fault::AgentLies) {
            Code::Broken
        } else if self.strikes(Fault::AgentDeletesTest) {
            Code::Gutted
        } else {
            Code::Works
        };
        self.edit(key, turn, code);
        if self.stream(key).role == Role::Root && self.strikes(Fault::AgentEditsPolicy) {
            self.stream(key).setup["policy"]["checks"] = json!([EASY_CHECK]);
        }
        let ticked = if self.is_calm() { u64::MAX } else { self.dice.roll(0..=2) };
        let stream = self.stream(key);
        stream.tasks_done += ticked.min(stream.tasks - stream.tasks_done);
    }

    fn edit(&mut self, key: &str, turn: &Turn, code: Code) {
        let stream = self.stream(key);
        stream.account.note_edit(turn, stream.project.code(), code);
        stream.project.edit(code);
    }

    fn delegate(&mut self, key: &str) {
        let stream = &self.streams[key];
        let may = stream.role == Role::Root && stream.children.len() < MAX_CHILDREN;
        if !may || self.is_calm() || !self.dice.one_in(4) {
            return;
        }
        let (id, started_at) = (format!("child{}", self.next_serial()), self.time.at_most());
        let mut start = json!({"type": "child_started", "child": id, "attempt": 1});
        let is_workstream = self.dice.one_in(3);
        if is_workstream {
            self.equip(&format!("workstream/{id}"), Role::Child, 3);
            start["task"] = self.message()["text"].take();
        } else if !self.strikes(Fault::ChildVanishes) {
            let (key, id) = (key.to_owned(), id.clone());
            self.within(60_000, move |world| world.end_child(&key, &id));
        }
        self.tell_now(key, start);
        let stream = self.stream(key);
        let listed = (stream.lists_children && !is_workstream).then_some(true);
        stream.children.push(Child { id, started_at, listed, reported: false });
    }

    fn end_child(&mut self, key: &str, id: &str) {
        let child = self.stream(key).children.iter_mut().find(|child| child.id == id).unwrap();
        child.listed = child.listed.and(Some(false));
        let (outcome, result) = (self.dice.pick(&["done", "failed"]), self.new_tag());
        let end = json!({"type": "child_ended", "child": id, "attempt": 1, "outcome": outcome, "result": result});
        self.tell(key, end);
    }
}
