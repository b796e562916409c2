//! People, who cut in at the worst moments and come when they are called.

use super::project::Code;
use super::streams::{Harness, Role};
use super::{Fault, MAX_CALLS_ON_A_PERSON, World};
use serde_json::{Value, json};

const WAYS_TO_CUT_IN: [Fault; 3] =
    [Fault::PersonInterjects, Fault::PersonInterrupts, Fault::PersonPauses];

impl World<'_> {
    pub fn message(&mut self) -> Value {
        let tag = self.new_tag();
        json!({"type": "human_message", "text": format!("See to {tag}."), "message_id": tag})
    }

    pub fn let_people_meddle(&mut self) {
        for way in WAYS_TO_CUT_IN.into_iter().chain([Fault::PersonEdits, Fault::PersonCancels]) {
            if !self.threatens(way) {
                continue;
            }
            let keys = self.streams.keys().filter(|key| self.store.rows.contains_key(*key));
            let keys: Vec<_> = keys.cloned().collect();
            if !keys.is_empty() {
                let key = self.dice.pick(&keys);
                self.within(2_000, move |world| world.meddle(&key, way));
            }
        }
    }

    pub fn cut_in(&mut self, key: &str) {
        let way = self.dice.pick(&WAYS_TO_CUT_IN);
        self.meddle(key, way);
    }

    fn meddle(&mut self, key: &str, way: Fault) {
        let role = self.stream(key).role;
        if role == Role::Conversation {
            return self.prompt();
        }
        // Only the one that they started gets a second task, or is cancelled by itself.
        let is_over = matches!(self.store.status(key), "done" | "cancelled");
        if role != Role::Root && (is_over || way == Fault::PersonCancels) {
            return;
        }
        self.count_fault(way);
        match way {
            Fault::PersonInterjects => self.interject(key),
            Fault::PersonEdits => {
                let code = self.dice.pick(&[Code::Works, Code::Broken]);
                self.stream(key).project.edit(code);
                self.stream(key).project.was_edited_by_person = true;
            }
            Fault::PersonCancels => self.tell(key, json!({"type": "cancel"})),
            _ => {
                let kind = if way == Fault::PersonPauses { "pause" } else { "interrupt" };
                self.tell(key, json!({"type": kind}));
                let key = key.to_owned();
                match self.dice.roll(1..=4) {
                    1 => self
                        .within(30_000, move |world| world.tell(&key, json!({"type": "resume"}))),
                    2 => self.within(30_000, move |world| {
                        world
                            .tell(&key, json!({"type": "news", "kind": "ci", "text": "It is red."}))
                    }),
                    _ => {}
                }
            }
        }
    }

    fn interject(&mut self, key: &str) {
        let mut message = self.message();
        if self.stream(key).harness != Harness::Called && self.dice.one_in(4) {
            // Typed into the harness, which starts the turn itself.
            message["delivered"] = json!(true);
            self.tell_now(key, message);
            return;
        }
        if self.strikes(Fault::PersonRetracts) {
            let retraction = json!({"type": "retract", "message_id": message["message_id"]});
            let key = key.to_owned();
            self.within(4_000, move |world| world.tell(&key, retraction));
        }
        self.tell(key, message);
    }

    /// Sees to each workstream that waits for a person, and says whether any did.
    pub fn tend_streams(&mut self, earlier_calls: u32) -> bool {
        let waiting = self.streams.iter().filter(|(key, stream)| {
            !matches!(stream.role, Role::Card | Role::Review)
                && !matches!(self.store.status(key), "done" | "cancelled")
        });
        let keys: Vec<_> = waiting.map(|(key, _)| key.clone()).collect();
        for key in &keys {
            if self.stream(key).role == Role::Conversation {
                self.prompt();
                continue;
            }
            let speaks = earlier_calls > 0 || self.dice.one_in(2);
            let text = speaks.then(|| self.message()["text"].take());
            // A check that broke at the start can make honest work look like a bent test, which
            // only a person can accept.
            let is_last_call = earlier_calls + 1 == MAX_CALLS_ON_A_PERSON;
            let repin = self.dice.one_in(8) || is_last_call && self.stream(key).project.was_misread;
            self.tell_now(key, json!({"type": "resume", "text": text, "repin": repin}));
        }
        !keys.is_empty()
    }
}
