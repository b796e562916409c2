//! Our own board: the host's side of a chain, whose cards are real workstreams.

use super::Promise::*;
use super::host::Job;
use super::store::HOME;
use super::streams::Role;
use super::{Fault, World, list, require, tags_in, text};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::rc::Rc;

#[derive(Default)]
pub struct Chain {
    head: String,
    /// The key of the latest card's workstream.
    card: String,
    /// What people said when they resumed it.
    told: Vec<String>,
    /// The key of the chain whose work it started from.
    pub built_on: Option<String>,
    pub failed_merges: u64,
    pub is_pruned: bool,
}

fn chain_of(stream_key: &str) -> &str {
    stream_key.trim_start_matches("workstream/").split('-').next().unwrap()
}

impl World<'_> {
    pub fn open_chains(&mut self) {
        self.storm.steps_left *= 4;
        for number in 1..=self.dice.pick(&[1, 2]) {
            let (root, title) = (format!("card{number}"), self.message()["text"].take());
            let key = format!("chain/{root}");
            self.board.roots.push(root);
            self.chains.insert(key.clone(), Chain::default());
            let after = (number == 2 && !self.dice.one_in(3)).then_some(["card1"]);
            let added = json!({"type": "added", "after": after, "board": "board/main", "dir": "/p", "title": title, "goal_max_turns": 4});
            self.tell_now(&key, added);
        }
    }

    pub fn cards_of_chains(&self) -> Vec<Value> {
        self.chains
            .keys()
            .filter(|key| self.store.status(key) != "cancelled")
            .flat_map(|key| list(&self.store.contents(key)["cards"]).to_vec())
            .collect()
    }

    /// Every card's id starts with its root's.
    pub fn write_to_chain(&mut self, card: &str, event: Value) {
        self.tell_now(&format!("chain/{}", chain_of(card)), event);
    }

    pub fn review_of_card(&mut self, stream_key: &str) -> String {
        let head = self.chains[&format!("chain/{}", chain_of(stream_key))].head.clone();
        self.review(&head)
    }

    pub fn work_for_chain(&mut self, job: Rc<Job>) {
        if job.work["type"] == "work_card" {
            return self.work_card(job);
        }
        self.perform(job, 2_000, |world, job| match text(&job.work["type"]) {
            "set_up" if world.strikes(Fault::EffectFails) => {
                json!({"type": "error", "cause": "no network"})
            }
            "open_worktree" => world.open_worktree(job),
            "set_up" => json!({"type": "set_up", "tree": "clean"}),
            "commit" => world.commit_card(job),
            "inspect" => {
                let changed = world.strikes(Fault::ReviewerEdits).then_some("sum.py");
                json!({"type": "inspected", "changed": changed.as_slice()})
            }
            "reset" => json!({"type": "reset"}),
            "merge" => world.merge(job),
            "verify" => world.verify_merge(job),
            "advance" => world.advance(job),
            "abandon" => {
                let card = format!("workstream/{}", text(&job.work["card"]));
                if world.store.rows.contains_key(&card) {
                    world.tell_now(&card, json!({"type": "cancel"}));
                }
                json!({"type": "closed"})
            }
            _ => json!({"type": "closed"}),
        });
    }

    fn open_worktree(&mut self, job: &Job) -> Value {
        let (chain, start) = (self.chains.get_mut(&job.key).unwrap(), &job.work["start"]);
        if start["from"] == "checkout" {
            chain.built_on = (!list(&start["heads"]).is_empty()).then(|| "chain/card1".to_owned());
        }
        let base = start["head"].as_str().or(start["commit"].as_str()).unwrap_or("base");
        json!({"type": "opened", "base": base, "target": "main", "files": []})
    }

    /// As with git, the same files on the same parent make the same commit.
    fn commit_card(&mut self, job: &Job) -> Value {
        let chain = self.chains.get_mut(&job.key).unwrap();
        let (since, revision) =
            (text(&job.work["since"]), self.streams[&chain.card].project.revision());
        let changed = (revision > 0).then_some("sum.py");
        chain.head = match changed {
            Some(_) => afterturn::text::digest(&format!("{} {since} {revision}", chain.card)),
            None => since.to_owned(),
        };
        json!({"type": "committed", "head_commit": chain.head, "changed_files": changed.as_slice(), "tree": "clean"})
    }

    fn work_card(&mut self, job: Rc<Job>) {
        let jobs =
            self.host.jobs.values().filter(|job| job.work["type"] == "work_card" && !job.frozen);
        let at_work = jobs.map(|job| &job.key).collect::<BTreeSet<_>>().len() as u64;
        let has_room = Some(at_work) <= self.policy["board"]["workers"].as_u64();
        require(has_room, AllowancesHold, format_args!("{at_work} cards are at work at once"));

        let work = &job.work;
        let key = format!("workstream/{}", text(&work["card"]));
        if !self.streams.contains_key(&key) {
            let role = if work["is_review"] == true { Role::Review } else { Role::Card };
            self.equip(&key, role, work["max_wakes"].as_u64().unwrap());
        }
        self.chains.get_mut(&job.key).unwrap().card.clone_from(&key);
        for (index, event) in list(&work["events"]).iter().enumerate() {
            let id = format!("{}-{index}", text(&work["event_id"]));
            self.submit(&key, HOME, &json!({"type": "event", "id": id, "event": event}));
        }
        self.await_card(job, key);
    }

    fn await_card(&mut self, job: Rc<Job>, key: String) {
        let row = &self.store.rows[&key];
        match row.status.as_str() {
            _ if !self.is_running(&job) => {}
            "done" => {
                let answer = self.store.contents(&key)["stop"]["text"].take();
                self.report(job, json!({"type": "finished", "answer": answer, "check_spans": []}));
            }
            status @ ("failed" | "needs_human" | "paused" | "cancelled")
                if status != "paused" || row.due.is_none() =>
            {
                let stopped = json!({"type": "stopped", "cause": status});
                self.report(job, stopped);
            }
            _ => self.after(2_000, move |world| world.await_card(job, key)),
        }
    }

    /// Lands or resumes each chain that waits for a person, and says whether any did.
    pub fn tend_chains(&mut self) -> bool {
        let ready = self.chains.keys().filter(|key| self.store.status(key) == "ready");
        for key in ready.cloned().collect::<Vec<_>>() {
            let first = self.chains[&key].built_on.as_ref();
            // One that holds the work of a chain that will not land is left to a person.
            let can_land = first.is_none_or(|first| self.target.landed.contains(first));
            if can_land && self.tell_now(&key, json!({"type": "land"})) {
                return true;
            }
        }
        let blocked = self.chains.keys().filter(|key| self.store.status(key) == "blocked");
        let keys: Vec<_> = blocked.cloned().collect();
        for key in &keys {
            self.count("cards that were blocked");
            let words = self.message()["text"].take();
            self.chains.get_mut(key).unwrap().told.extend(tags_in(text(&words)));
            self.tell_now(key, json!({"type": "resume", "text": words}));
        }
        !keys.is_empty()
    }

    pub fn check_chains_ended(&mut self) {
        let is_first_stuck = self.store.status("chain/card1") == "escalated";
        for (key, chain) in std::mem::take(&mut self.chains) {
            let status =
                if chain.is_pruned { "pruned" } else { self.store.status(&key) }.to_owned();
            let has_ended = match status.as_str() {
                "landed" => self.target.landed.contains(&key),
                "ready" => chain.built_on.is_some_and(|first| !self.target.landed.contains(&first)),
                "pending" => is_first_stuck,
                other => matches!(other, "escalated" | "cancelled" | "pruned"),
            };
            require(
                has_ended,
                EverythingSettles,
                format_args!("{key} stalls in silence: {status}"),
            );
            require(
                ["board/main", "board/main-landing"]
                    .iter()
                    .all(|queue| matches!(self.store.status(queue), "idle" | "")),
                EverythingSettles,
                "a worker is held for ever",
            );
            for tag in
                chain.told.iter().filter(|_| !matches!(status.as_str(), "cancelled" | "pruned"))
            {
                let has_arrived =
                    self.streams.values().any(|card| card.account.accepted.contains(tag));
                let is_kept = status == "pending" && self.store.rows[&key].state.contains(tag);
                let how = format_args!("no card of {key} was told {tag}");
                require(has_arrived || is_kept, NothingLost, how);
            }
            self.count(format!("chain {status}"));
        }
    }
}
