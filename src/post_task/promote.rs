//! From a reflection's candidates to the backlog, and now and then to a request for work.

use super::backlog::{self, Backlog};
use super::lifecycle::offer;
use super::memory::{GLOBAL, edit};
use super::reply::object_in;
use super::state::{Role, Step};
use super::{Flow, PostTaskWork, items, text_of};
use crate::error::Error;
use crate::machine::{Fact, Halt};
use crate::text;
use serde::Serialize;
use serde_json::{Value, json};
use ts_rs::TS;

const CAP: usize = 30;
const WRITE_TRIES: u32 = 5;
const SHOWN_TO_CHOOSER: usize = 8;

const CHOOSE: &str = "Decide whether one improvement to the agent is worth starting now. Usually none is. \
    Never repeat an earlier objective. Answer with JSON alone: {\"promote\": true or false, \"objective\": \
    \"what to do\", \"backlog_id\": \"its id, if it has one\", \"requires_plan_review\": true}";

/// Only a person, through the supervisor's board, starts work from it.
#[derive(TS)]
#[allow(dead_code, reason = "it declares the shape of a request for TypeScript")]
pub struct PromotionRequest {
    schema_version: u32,
    ts: String,
    objective: String,
    requires_plan_review: bool,
    backlog_id: String,
    source: String,
    origin_task_id: String,
}

#[derive(Serialize)]
struct ReadBacklog {}

impl Fact for ReadBacklog {
    const NAME: &'static str = "readBacklog";
    type Answer = Option<String>;
}

fn listing(items: &[&str]) -> String {
    let line = |item: &&str| {
        let [priority, count, summary] =
            ["priority", "count", "summary"].map(|key| backlog::field(item, key));
        format!("{} ({priority}, seen {count}): {summary}\n", backlog::id(item).unwrap_or_default())
    };
    items.iter().map(line).collect()
}

impl Flow<'_, '_> {
    fn backlog_file(&self) -> Result<Option<String>, Halt> {
        Ok(self.cx.facts.read_if_offered(&ReadBacklog {})?.flatten())
    }

    /// As the global stores may see them.
    fn candidates(&self) -> Vec<Value> {
        let mut candidates = items(&self.job.reflection["backlog_candidates"]).to_vec();
        for candidate in candidates.iter_mut().filter(|_| !self.may_share()) {
            (candidate["evidence"], candidate["context"]) = (Value::Null, Value::Null);
        }
        candidates
    }

    fn write_backlog(&mut self, expected: Option<&str>, backlog: &Backlog) -> Result<(), Error> {
        self.job.current.asked =
            offer(self.cx, &PostTaskWork::WriteBacklog { expected, text: &backlog.write() })?;
        if self.job.current.asked.is_none() {
            self.job.current.step = Step::Count;
        }
        Ok(())
    }

    pub(super) fn append_to_backlog(&mut self) -> Result<(), Halt> {
        let candidates = self.candidates();
        if candidates.is_empty() {
            // A project's only share in the global steps is its candidates.
            self.job.current.step =
                if self.job.result.project.is_some() { Step::Leave } else { Step::Groom };
            return Ok(());
        }
        let file = self.backlog_file()?;
        let mut backlog = Backlog::read(file.as_deref());
        let changed = candidates
            .iter()
            .filter(|candidate| backlog.add(candidate, self.cx.id, &self.job.result.finished_at))
            .count();
        self.job.current.did_work = true;
        if changed == 0 {
            self.job.current.step = Step::Groom;
            return Ok(());
        }
        self.job.reflection["backlog_items_changed"] = (changed as u64).into();
        Ok(self.write_backlog(file.as_deref(), &backlog)?)
    }

    /// An append is worked out again from the new file. Grooming is not: it was paid for.
    pub(super) fn on_backlog_written(&mut self, written: bool) -> Result<(), Halt> {
        let current = &mut self.job.current;
        current.tries += 1;
        match (current.step, written) {
            (Step::Backlog, true) => current.step = Step::Groom,
            (_, true) => current.step = Step::Count,
            (Step::Backlog, false) if current.tries < WRITE_TRIES => {}
            _ => {
                return self.fail_step(
                    "backlog_write_failed",
                    "the backlog could not be written, or was edited meanwhile",
                );
            }
        }
        Ok(())
    }

    pub(super) fn groom(&mut self) -> Result<(), Halt> {
        let file = self.backlog_file()?;
        let backlog = Backlog::read(file.as_deref());
        let mut groomable = backlog.ranked();
        groomable.retain(|item| backlog::is_groomable(item));
        if groomable.len() <= CAP || !self.cx.facts.offers("writeBacklog") {
            self.job.current.step = Step::Count;
            return Ok(());
        }
        let instructions = format!(
            "This backlog has grown too long. Drop duplicates and items of little worth, and keep from {} to {CAP}. \
             Answer with JSON alone: {{\"keep\": [\"the id of each\"]}}",
            CAP / 2
        );
        self.job.current.basis = file.into();
        self.ask(Role::Light, &instructions, &listing(&groomable));
        Ok(())
    }

    pub(super) fn on_grooming(&mut self, reply: &str) -> Result<bool, Error> {
        let (reply, file) = (object_in(reply), self.job.current.basis.take());
        let is_kept =
            |item: &str| items(&reply["keep"]).iter().any(|id| id.as_str() == backlog::id(item));
        let mut backlog = Backlog::read(file.as_str());
        let kept = backlog
            .ranked()
            .into_iter()
            .filter(|item| backlog::is_groomable(item) && is_kept(item))
            .count();
        if kept != items(&reply["keep"]).len() || !(CAP / 2..=CAP).contains(&kept) {
            return Ok(false);
        }
        backlog.remove(&|item| backlog::is_groomable(item) && !is_kept(item));
        self.write_backlog(file.as_str(), &backlog).map(|()| true)
    }

    pub(super) fn count_task(&mut self) -> Result<(), Halt> {
        let is_eligible = !self.is_self_review() && self.job.result.no_promotion != Some(true);
        let every = self.policy.cadence().filter(|_| is_eligible);
        self.job.current.step = if every.is_some() { Step::Choose } else { Step::Leave };
        if let Some(every) = every.filter(|every| *every > 1) {
            let count = json!({"every": every, "task": self.cx.id});
            self.remember(GLOBAL, vec![edit("count", "promotion_counter", count)])?;
        }
        Ok(())
    }

    pub(super) fn choose(&mut self) -> Result<(), Halt> {
        if self.policy.cadence() > Some(1)
            && text_of(&self.read_memory(GLOBAL, "promotion_counter")?, "due") != self.cx.id
        {
            self.job.current.step = Step::Leave;
            return Ok(());
        }
        let backlog = Backlog::read(self.backlog_file()?.as_deref());
        let mut open = backlog.ranked();
        open.retain(|item| backlog::is_open(item));
        open.truncate(SHOWN_TO_CHOOSER);
        let lines = |values: &[Value], key| {
            values
                .iter()
                .rev()
                .take(50)
                .map(|value| text::label(text_of(value, key)) + "\n")
                .collect::<String>()
        };
        let learnt = match self.job.result.project {
            Some(_) => lines(&self.candidates(), "summary"),
            None => text_of(&self.job.reflection, "reflection").to_owned(),
        };
        let earlier = lines(items(&self.read_memory(GLOBAL, "requests")?), "objective");
        let material = format!(
            "From the last task:\n{learnt}\n\nBacklog:\n{}\nEarlier objectives:\n{earlier}",
            listing(&open)
        );
        self.ask(Role::Main, CHOOSE, &material);
        Ok(())
    }

    pub(super) fn on_choice(&mut self, reply: &str) -> Result<bool, Error> {
        let reply = object_in(reply);
        let objective = text::cut_chars(text_of(&reply, "objective"), 4_000);
        match reply["promote"].as_bool() {
            Some(false) => {}
            Some(true) if !objective.is_empty() => {
                let request = json!({
                    "schema_version": 1_u64,
                    "ts": self.job.result.finished_at.as_str(),
                    "objective": objective,
                    "requires_plan_review": reply["requires_plan_review"].as_bool().unwrap_or(true),
                    "backlog_id": text::label(text_of(&reply, "backlog_id")),
                    "source": "post_task",
                    "origin_task_id": self.cx.id,
                });
                self.job
                    .current
                    .awaited
                    .extend(offer(self.cx, &PostTaskWork::Propose { request: &request })?);
                self.remember(GLOBAL, vec![edit("append", "requests", request)])?;
            }
            _ => return Ok(false),
        }
        self.job.current.step = Step::Leave;
        Ok(true)
    }
}
