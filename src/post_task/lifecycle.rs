//! The checkpoint, and what is owed to the task around it: its answer, its slot and its mailbox.

use super::PostTaskReason::*;
use super::event::{FileStore, TaskOutcome};
use super::policy::BUILT_IN_STAGES;
use super::provider::{BUDGET_EXHAUSTED, OUTCOME_UNKNOWN};
use super::state::{Checkpoint, Stage, StageOutcome};
use super::{FinishedTask, Flow, Job, PostTaskEvent, PostTaskPolicy, PostTaskWork};
use crate::error::{Error, ErrorCode};
use crate::machine::{Context, Description, EffectId, Halt, Machine, Trigger, backoff_ms};
use crate::{codec, text};
use serde_json::{Value, json};

/// A free step that fails this often holds nothing up any longer. It is still tried again.
const MAX_BLOCKING_ATTEMPTS: u32 = 5;
/// A store's own list of its files.
const MANIFEST: &str = ".artifact_manifest.json";

pub struct PostTasks(pub PostTaskPolicy);

impl Machine for PostTasks {
    type State = Job;

    fn step(&self, job: &mut Job, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        let asked = job.current.asked;
        let mut flow = Flow { job, policy: &self.0, cx, output: Default::default() };
        let mut woke = false;
        match trigger {
            Trigger::Event(event) => flow.on_event(codec::read_tagged(event)?)?,
            Trigger::Claim(effect) if asked == Some(effect) => flow.on_claim(),
            Trigger::Result(effect, result) if asked == Some(effect) => flow.on_answer(result)?,
            Trigger::Lost { effect, cause, .. } if asked == Some(effect) => {
                flow.on_answer_lost(effect, cause)?
            }
            Trigger::Result(effect, _) => {
                flow.job.current.awaited.retain(|awaited| *awaited != effect)
            }
            Trigger::Lost { effect, attempt, cause } => flow.on_write_lost(effect, attempt, cause),
            Trigger::Claim(_) => {}
            Trigger::Deadline => woke = true,
        }
        if flow.cx.at_home {
            flow.watch_wait(woke)?;
            flow.advance()?;
            flow.release_task()?;
        }
        let deadline = if flow.cx.at_home { flow.wait_deadline() } else { Some(flow.cx.now) };
        let output = flow.output;
        cx.set_deadline(deadline);
        // One tick can hold several happenings, and a later one must not blank a changed wait.
        if output.wait.is_some() || output.answer.is_some() {
            cx.answer(&output)?;
        }
        Ok(())
    }

    fn describe(&self, job: &Job) -> Description {
        let status = job.post_task_synthesis.map_or("not_required", Into::into);
        Description { status, title: text::label(&job.result.task), ..Description::default() }
    }
}

impl Flow<'_, '_> {
    fn on_event(&mut self, event: PostTaskEvent) -> Result<(), Error> {
        match event {
            PostTaskEvent::WaitDecision { decision } => {
                self.output.answer = Some(self.on_decision(decision))
            }
            PostTaskEvent::TaskFinished(task) if self.job.delivery_id.is_empty() => {
                self.open(*task)?
            }
            _ if self.job.delivery_id.is_empty() => {
                return Err(Error::new(ErrorCode::Refused, "send task_finished first"));
            }
            PostTaskEvent::TaskFinished(_) => {}
            PostTaskEvent::SwitchModel { from, to } => self.switch_model(&from, to.trim())?,
            PostTaskEvent::Stop {} => self.job.stop_asked = true,
            PostTaskEvent::Attachments { pending } => self.job.attachments_pending = pending,
        }
        Ok(())
    }

    fn open(&mut self, mut result: FinishedTask) -> Result<(), Error> {
        let is_root = !matches!(result.kind.as_deref(), Some("subagent" | "superseded"));
        let job = &mut *self.job;
        if is_root && result.status != TaskOutcome::Cancelled {
            job.post_task_synthesis = Some(Checkpoint::PendingOnce);
            let names = self
                .policy
                .stages
                .clone()
                .unwrap_or_else(|| BUILT_IN_STAGES.map(str::to_owned).to_vec());
            job.stages = names
                .into_iter()
                .map(|name| Stage { name, outcome: StageOutcome::Pending, errors: Vec::new() })
                .collect();
        }
        job.delivery_id = format!("final:{}:{}", self.cx.id, text::digest(&result.answer));
        job.routes = result.overrides.take().unwrap_or_default();
        job.attachments_pending = result.attachments_pending == Some(true);
        job.facts = facts_row(self.cx.id, &result);
        job.result = result;

        let job = &*self.job;
        let answer = offer(
            self.cx,
            &PostTaskWork::DeliverAnswer {
                delivery_id: &job.delivery_id,
                answer: &job.result.answer,
            },
        )?;
        offer(self.cx, &PostTaskWork::RecordFacts { row: &job.facts })?;
        self.job.current.awaited.extend(answer);
        self.cx.explain(ResultStored, "The task's result is stored, and nothing has been bought.");
        Ok(())
    }

    fn on_write_lost(&mut self, effect: EffectId, attempt: u32, cause: &str) {
        self.cx.postpone(effect, backoff_ms(1_000, attempt));
        if attempt >= MAX_BLOCKING_ATTEMPTS
            && self.job.is_open()
            && self.job.current.awaited.contains(&effect)
        {
            self.job.current.awaited.retain(|awaited| *awaited != effect);
            // Later steps would pay to redo what could not be stored.
            self.note_error("write_failed", cause);
            self.interrupt("write_failed");
        }
    }

    pub(super) fn close(&mut self) -> Result<(), Error> {
        let is_good =
            |stage: &&Stage| matches!(stage.outcome, StageOutcome::Succeeded | StageOutcome::NoOp);
        let lost: Vec<_> = self
            .job
            .stages
            .iter()
            .filter(|stage| !is_good(stage))
            .map(|stage| stage.name.clone())
            .collect();
        if lost.is_empty() && self.job.post_task_stop_reason.is_none() {
            self.job.post_task_synthesis = Some(Checkpoint::Completed);
            self.cx.explain(PostTaskCompleted, "Post-task work is complete.");
        } else {
            self.job.post_task_synthesis = Some(Checkpoint::Degraded);
            let stop = self.job.post_task_stop_reason.as_deref().unwrap_or_default();
            let message = format!(
                "Post-task work is incomplete, because {}. Left undone: {}.",
                in_words(stop.split(':').next().unwrap_or_default()),
                text::some_of(&lost, 8).replace('_', " ")
            );
            self.cx.explain(PostTaskDegraded, message);
        }
        self.job.current = Default::default();
        self.unlock()
    }

    /// Does what has fallen due to the task itself.
    fn release_task(&mut self) -> Result<(), Error> {
        let job = &mut *self.job;
        if job.delivery_id.is_empty() {
            return Ok(());
        }
        let open = job.is_open();
        job.phase = if open { "finalizing" } else { job.result.status.into() }.to_owned();
        job.worker_slot_held = open && job.result.detached != Some(true);
        if !job.worker_slot_held && !std::mem::replace(&mut job.done_sent, true) {
            offer(
                self.cx,
                &PostTaskWork::TaskDone {
                    delivery_id: &job.delivery_id,
                    answer: &job.result.answer,
                },
            )?;
        }
        if !open && !job.attachments_pending && !std::mem::replace(&mut job.mailbox_deleted, true) {
            offer(self.cx, &PostTaskWork::DeleteMailbox)?;
        }
        Ok(())
    }
}

fn in_words(cause: &str) -> String {
    match cause {
        "" => "a stage failed",
        OUTCOME_UNKNOWN
        | "restart_indeterminate_running"
        | "owner_ended_indeterminate_post_task" => {
            "a call was cut off, and is not sent again since it may have been billed"
        }
        BUDGET_EXHAUSTED => "it would cost more than post_task.budget",
        "wait_timeout" => "the model was unavailable for longer than post_task.max_wait_seconds",
        "owner_stopped" => "a person stopped it",
        "deadline" => "its deadline passed",
        "write_failed" => "its result could not be stored",
        other => return format!("it was stopped ({})", other.replace('_', " ")),
    }
    .to_owned()
}

/// Starts the work if the host has a callback for it.
pub(super) fn offer(cx: &mut Context, work: &PostTaskWork) -> Result<Option<EffectId>, Error> {
    cx.facts.offers(work.callback()).then(|| cx.start(work)).transpose()
}

fn facts_row(id: &str, task: &FinishedTask) -> Value {
    let (mut count, mut unknown, mut names) = (0_u64, task.stores.is_none(), Vec::new());
    let is_artifact = |file: &&String| file.rsplit('/').next() != Some(MANIFEST);
    for FileStore { name, files } in task.stores.iter().flatten() {
        count += files.iter().flatten().filter(is_artifact).count() as u64;
        unknown |= files.is_none();
        names.push(name);
    }
    let state = match count {
        _ if unknown => "unknown",
        0 => "zero",
        _ => "positive",
    };
    json!({
        "id": format!("task-facts:{id}"),
        "status": task.status,
        "files_rescued": {"count": count, "state": state, "hash_computed": false, "stores": names},
    })
}
