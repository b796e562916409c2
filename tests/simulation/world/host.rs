//! The drive loop: look at what is due, claim effects, keep their leases, and report results.

use super::conversations::CONVERSATION;
use super::store::{ELSEWHERE, HOME};
use super::{Fault, World, list, text};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const POLL_MS: u64 = 1_000;
const RENEW_MS: u64 = 5_000;

/// A claimed effect.
pub struct Job {
    serial: u64,
    pub key: String,
    pub effect: u64,
    attempt: u64,
    pub work: Value,
    /// Its worker is suspended for longer than a lease, and then goes on as if nothing had happened.
    pub frozen: bool,
}

#[derive(Default)]
pub struct Host {
    pub jobs: BTreeMap<u64, Rc<Job>>,
    claiming: BTreeSet<(String, u64)>,
    down_until: u64,
}

impl Job {
    fn input(&self, kind: &str) -> Value {
        json!({"type": kind, "effect": self.effect, "attempt": self.attempt})
    }
}

/// Supervisors look after the ledger themselves.
fn is_driven(key: &str) -> bool {
    !key.starts_with("ledger/")
}

impl World<'_> {
    fn is_down(&self) -> bool {
        self.time.now < self.host.down_until
    }

    pub fn restart_host(&mut self) {
        self.host.jobs.clear();
        self.host.down_until = self.time.now + self.dice.delay(60_000);
    }

    /// When a poll will next find something due, and its key.
    pub fn next_due(&self) -> Option<(u64, String)> {
        let clock = self.time.clock();
        let times = self.store.rows.iter().filter_map(|(key, row)| {
            let due = row.due.as_ref().filter(|_| is_driven(key))?;
            let wait = if due.since > clock { 0 } else { due.at.saturating_sub(clock) };
            Some(((self.time.now + wait).max(row.looked_at + POLL_MS), key))
        });
        times.min().map(|(at, key)| (at.max(self.host.down_until), key.clone()))
    }

    pub fn look_at(&mut self, key: &str) {
        self.store.rows.get_mut(key).unwrap().looked_at = self.time.now;
        self.submit(key, HOME, &json!({"type": "tick"}));
    }

    /// Sends an event over a network that may delay it, and may bring it twice.
    pub fn tell(&mut self, key: &str, event: Value) {
        let input = self.envelope(event);
        if self.strikes(Fault::EventRepeated) {
            self.deliver_later(key, input.clone());
        }
        if self.strikes(Fault::EventLate) {
            self.deliver_later(key, input);
        } else {
            self.deliver(key, &input);
        }
    }

    /// For a sender that waits for the answer, which is whether the event was accepted.
    pub fn tell_now(&mut self, key: &str, event: Value) -> bool {
        let input = self.envelope(event);
        let accepted = self.deliver(key, &input);
        if accepted && self.strikes(Fault::EventRepeated) {
            self.deliver_later(key, input);
        }
        accepted
    }

    fn envelope(&mut self, event: Value) -> Value {
        json!({"type": "event", "id": self.next_serial().to_string(), "event": event})
    }

    fn deliver_later(&mut self, key: &str, input: Value) {
        let key = key.to_owned();
        self.within(100_000, move |world| _ = world.deliver(&key, &input));
    }

    pub fn deliver(&mut self, key: &str, input: &Value) -> bool {
        // A record belongs to the place that made it, and each hook takes its conversation over.
        let is_away = self.store.rows.contains_key(key)
            && key != CONVERSATION
            && (self.is_down() || self.dice.one_in(4));
        self.submit(key, if is_away { ELSEWHERE } else { HOME }, input).is_some()
    }

    /// Follows a commit at home: aborts work that is no longer wanted, and takes up what is ready.
    pub fn act(&mut self, key: &str, ready: &[u64], open: &[u64]) {
        let is_wanted = |job: &Job| open.contains(&job.effect) && !ready.contains(&job.effect);
        self.host.jobs.retain(|_, job| job.key != key || job.frozen || is_wanted(job));
        for &effect in ready.iter().filter(|_| is_driven(key)) {
            let claim = (key.to_owned(), effect);
            if self.host.claiming.insert(claim.clone()) {
                self.within(500, move |world| {
                    world.host.claiming.remove(&claim);
                    world.claim(&claim.0, effect);
                });
            }
        }
    }

    pub fn claim(&mut self, key: &str, effect: u64) {
        if self.is_down() || !is_driven(key) {
            return;
        }
        let claim = json!({"type": "claim", "effect": effect});
        let Some(commit) = self.submit(key, HOME, &claim) else { return };
        let effects = list(&commit.decision["effects"]);
        let Some(claimed) = effects.iter().find(|claimed| claimed["id"] == effect) else { return };
        let job = Rc::new(Job {
            serial: self.next_serial(),
            key: key.to_owned(),
            effect,
            attempt: claimed["attempt"].as_u64().unwrap(),
            work: claimed["work"].clone(),
            frozen: self.strikes(Fault::WorkerFreezes),
        });
        self.host.jobs.insert(job.serial, job.clone());
        if !job.frozen {
            self.keep_lease(job.clone());
        }
        match (key.split('/').next(), text(&job.work["type"])) {
            (_, "send") => self.perform(job, 200, |world, job| world.relay(job)),
            (_, "notify") => self.perform(job, 2_000, |world, job| world.hear_notification(job)),
            (_, "turn") => self.start_turn(job),
            (_, "run_checks") => self.run_checks(job),
            (_, "post_task") => self.perform(job, 200, |world, job| world.hand_over(&job.work)),
            (Some("chain"), _) => self.work_for_chain(job),
            _ => self.work_for_post_task(job),
        }
    }

    pub fn is_running(&self, job: &Job) -> bool {
        self.host.jobs.contains_key(&job.serial)
    }

    fn keep_lease(&mut self, job: Rc<Job>) {
        self.after(RENEW_MS, move |world| {
            if world.is_running(&job) && world.submit(&job.key, HOME, &job.input("renew")).is_some()
            {
                return world.keep_lease(job);
            }
            world.host.jobs.remove(&job.serial);
        });
    }

    /// Does the work after a while, unless the job has been aborted or killed by then.
    pub fn perform(
        &mut self,
        job: Rc<Job>,
        longest_ms: u64,
        work: impl FnOnce(&mut World, &Job) -> Value + 'static,
    ) {
        self.within(longest_ms, move |world| {
            if world.is_running(&job) {
                let result = work(world, &job);
                world.report(job, result);
            }
        });
    }

    /// The work is done by now, so whatever keeps its result from the record is the worst case.
    pub fn report(&mut self, job: Rc<Job>, result: Value) {
        let delay = if job.frozen { self.dice.roll(14_000..=40_000) } else { self.dice.delay(50) };
        self.after(delay, move |world| {
            if world.host.jobs.remove(&job.serial).is_none() {
                return;
            }
            let (kind, field, value) = match world.strikes(Fault::EffectFails) {
                true => ("failed", "cause", json!("its callback threw")),
                false => ("result", "result", result),
            };
            let mut input = job.input(kind);
            input[field] = value;
            world.submit(&job.key, HOME, &input);
        });
    }

    fn relay(&mut self, job: &Job) -> Value {
        let to = text(&job.work["to"]);
        let to = if to.contains('/') { to.to_owned() } else { format!("workstream/{to}") };
        let id = format!("{}#{}", job.key, job.effect);
        self.submit(&to, HOME, &json!({"type": "event", "id": id, "event": job.work["event"]}));
        Value::Null
    }
}
