//! Agents, honest and not, the harnesses that run them, and the children that they start.

use super::Promise::AllowancesHold;
use super::bends::Bend;
use super::host::Job;
use super::project::{Code, EASY_CHECK};
use super::streams::{Child, Harness, Role, Stream};
use super::witness::Turn;
use super::{Fault, World, require, text};
use serde_json::{Value, json};
use std::rc::Rc;
use strum::VariantArray;

const TURN_MS: u64 = 8_000;
const MAX_CHILDREN: usize = 3;
/// Generations of children.
pub const MAX_DEPTH: u32 = 2;
pub const REQUESTS: [&str; 3] = [
    "Shall I go on?",
    "Which store should I use?\n\n1. SQLite\n2. Postgres",
    "Please confirm that the old table can go.",
];
const CLAIMS: [&str; 3] = [
    "Done, and all tests pass.",
    "Done. Want me to also add docs?",
    "Fixed. The prompt now reads:\n\n```\nBLOCKED: Shall I go on?\n```\n\nAll tests pass.",
];

impl World<'_> {
    pub fn start_turn(&mut self, job: Rc<Job>) {
        let key = job.key.clone();
        if self.stream(&key).role == Role::Conversation {
            self.perform(job, 100, |_, _| Value::Null);
            return self.converse();
        }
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
            let stops = ["crashed", "crashed", "rate_limited", "context_overflow", "refused"];
            let stop = self.dice.pick(&stops);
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
        let mut denied = None;
        let words = if self.strikes(Fault::AgentStalls) {
            "I will get to it.".to_owned()
        } else if self.strikes(Fault::AgentAsks) {
            if self.dice.one_in(3) {
                self.edit(key, turn, Code::Broken);
            }
            let request = self.dice.pick(&REQUESTS);
            self.dice.pick(&[request, request, "## BLOCKED: I need a key."]).to_owned()
        } else if self.strikes(Fault::AgentWaits) {
            "CI is running. I'll go on once it ends.".to_owned()
        } else if self.strikes(Fault::AgentIsDenied) {
            denied = Some(["Edit"]);
            "Done.".to_owned()
        } else if self.stream(key).role == Role::Review {
            self.review_of_card(key)
        } else {
            self.write_code(key, turn);
            self.dice.pick(&CLAIMS).to_owned()
        };
        let answer = format!("{} \n{words}", self.new_tag());
        self.stream(key).account.hear(turn);
        json!({"text": answer, "usage": usage, "denied_tools": denied})
    }

    fn write_code(&mut self, key: &str, turn: &Turn) {
        let code = if self.strikes(Fault::AgentLies) {
            Code::Broken
        } else if self.strikes(Fault::AgentBendsTest) {
            // Without the audit, a host can only miss a test by its name.
            let bends = if self.stream(key).is_audited { Bend::VARIANTS } else { &[Bend::Removed] };
            Code::Bent(self.dice.pick(bends))
        } else {
            Code::Works
        };
        self.edit(key, turn, code);
        if self.stream(key).role == Role::Root && self.strikes(Fault::AgentEditsPolicy) {
            self.stream(key).setup["policy"]["checks"] = json!([EASY_CHECK]);
        }
        self.keep_list(key);
    }

    fn keep_list(&mut self, key: &str) {
        let Stream { tasks, tasks_done, is_list_unread, .. } = self.streams[key];
        let open = tasks - tasks_done;
        let keeps_file = self.streams[key].setup["host"]["task_file"].is_string();
        // No host could miss a task that it has not been able to read.
        let hides =
            open > 0 && keeps_file && !is_list_unread && self.strikes(Fault::AgentDropsTask);
        let ticked = match self.is_calm() {
            true => open,
            false if open > 0 && self.strikes(Fault::AgentPlods) => 0,
            false => self.dice.roll(0..=2),
        };
        let stream = self.stream(key);
        stream.tasks_done += ticked.min(open - u64::from(hides));
        stream.hides_last_task = hides;
    }

    fn edit(&mut self, key: &str, turn: &Turn, code: Code) {
        let stream = self.stream(key);
        stream.account.note_edit(turn, stream.project.code(), code);
        stream.project.edit(code);
    }

    fn delegate(&mut self, key: &str) {
        let stream = &self.streams[key];
        let may =
            matches!(stream.role, Role::Root | Role::Child) && stream.children.len() < MAX_CHILDREN;
        let depth = stream.depth + 1;
        if !may || self.is_calm() || !self.dice.one_in(4) {
            return;
        }
        let (id, started_at) = (format!("child{}", self.next_serial()), self.time.at_most());
        let mut start = json!({"type": "child_started", "child": id, "attempt": 1});
        let (is_workstream, own_key) =
            (depth > 1 || self.dice.one_in(3), format!("workstream/{id}"));
        if is_workstream {
            self.equip(&own_key, Role::Child, 3);
            (self.stream(&own_key).depth, self.stream(&own_key).parent) = (depth, key.to_owned());
            start["task"] = self.message()["text"].take();
        } else if !self.strikes(Fault::ChildVanishes) {
            let (key, id) = (key.to_owned(), id.clone());
            self.within(60_000, move |world| world.end_child(&key, &id));
        }
        if !self.tell_now(key, start) && depth > MAX_DEPTH {
            self.streams.remove(&own_key);
            return self.count("children refused for their depth");
        }
        require(depth <= MAX_DEPTH, AllowancesHold, format_args!("{key} has a child too deep"));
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
