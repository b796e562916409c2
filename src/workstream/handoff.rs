//! What a task showed, handed to post-task work when it ends.

use super::Flow;
use super::state::Phase;
use crate::error::Error;
use crate::gate::{Usage, Verdict};
use crate::post_task::{FinishedTask, TaskOutcome};
use crate::{limits, push_bounded, text};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const KEPT_FAILURES: usize = 10;
const FAILURE_BYTES: usize = 1_000;
const ANSWER_BYTES: usize = 256 << 10;

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum HandoffWork {
    /// The host fills in `finished_at`.
    PostTask { task_id: String, task: FinishedTask },
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Handoff {
    /// Set once the task has been handed over.
    pub task_id: Option<String>,
    turns_before: u32,
    cost_before: f64,
    failures: Vec<String>,
}

impl Handoff {
    /// A workstream's turns and usage run on from one task to the next.
    pub fn starting(turns_before: u32, usage: &Usage) -> Self {
        Self {
            turns_before,
            cost_before: usage.get("cost").map_or(0.0, |cost| *cost),
            ..Self::default()
        }
    }
}

impl Flow<'_, '_> {
    fn owes_post_task(&self) -> bool {
        self.rules.has_post_task_model
            && self.cx.facts.offers("postTask")
            && self.ws.parent.is_none()
            && self.ws.handoff.task_id.is_none()
    }

    pub(super) fn note_failure(&mut self, failure: &str) {
        let failure = text::cut_bytes(failure, FAILURE_BYTES);
        if self.owes_post_task() && !self.ws.handoff.failures.contains(&failure) {
            push_bounded(&mut self.ws.handoff.failures, failure, KEPT_FAILURES);
        }
    }

    pub(super) fn note_failed_checks(&mut self, verdict: &Verdict) {
        for check in verdict.evidence.iter().filter(|check| check.blocks()) {
            self.note_failure(&format!("{} failed:\n{}", check.command, check.reading.excerpt));
        }
    }

    pub(super) fn hand_over(&mut self, report: &str) -> Result<(), Error> {
        let (status, answer) = match self.ws.phase {
            _ if !self.owes_post_task() => return Ok(()),
            Phase::Done => (TaskOutcome::Completed, self.ws.stop.text.as_str()),
            Phase::Failed => (TaskOutcome::Failed, report),
            _ => return Ok(()),
        };
        let mut task_id = format!("{}.{}", self.cx.id, self.ws.turns);
        if task_id.len() > limits::ID_BYTES {
            task_id = text::digest(&task_id);
        }
        let (notes, cwd) = (&mut self.ws.handoff, &self.rules.host.cwd);
        notes.task_id = Some(task_id.clone());
        let task = FinishedTask {
            status,
            task: self.ws.task.clone(),
            answer: text::cut_bytes(answer, ANSWER_BYTES),
            project: cwd.clone(),
            workspace: Some(cwd.is_some()),
            rounds: Some(self.ws.turns.saturating_sub(notes.turns_before)),
            cost: self.ws.usage.get("cost").map(|cost| cost - notes.cost_before),
            errors: Some(std::mem::take(&mut notes.failures)),
            ..FinishedTask::default()
        };
        self.cx.start(&HandoffWork::PostTask { task_id, task }).map(drop)
    }
}
