//! Stages run one at a time. An ordinary failure lets the next run, and an interruption ends all.

use super::PostTaskReason::StageEnded;
use super::lifecycle::offer;
use super::provider::{BUDGET_EXHAUSTED, OUTCOME_UNKNOWN, ProviderError};
use super::state::{Checkpoint, CurrentStep, ErrorRow, Role, StageOutcome, Step};
use super::{Flow, PostTaskWork};
use crate::error::ErrorCode;
use crate::machine::Halt;
use crate::{codec, text};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

const MAX_CALLS_OF_A_STAGE: usize = 50;

/// What a host's own stage answers. With no key at all, it has succeeded.
#[derive(Default, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct StageResult {
    /// Make this paid call, then run the stage again with the reply added to `replies`.
    pub prompt: Option<String>,
    pub role: Option<Role>,
    pub no_op: Option<bool>,
    pub errors: Option<Vec<ErrorRow>>,
    /// What it threw.
    pub error: Option<ProviderError>,
}

impl Flow<'_, '_> {
    pub(super) fn advance(&mut self) -> Result<(), Halt> {
        while self.job.is_open()
            && self.job.current.awaited.is_empty()
            && self.job.current.asked.is_none()
            && self.job.wait().is_none()
        {
            if self.job.stage().is_none() {
                return Ok(self.close()?);
            }
            if let Err(halt) = self.take_step() {
                let error = halt.failed_read()?;
                self.fail_step("read_failed", &error.to_string())?;
            }
        }
        Ok(())
    }

    fn take_step(&mut self) -> Result<(), Halt> {
        match self.job.current.step {
            _ if !self.job.current.messages.is_empty() => self.send(),
            Step::Enter => {
                self.enter_stage();
                Ok(())
            }
            Step::Chat => self.next_chunk(),
            Step::Scratchpad => self.compress_scratchpad(),
            Step::Reflect => self.reflect(),
            Step::Patterns => self.update_patterns(),
            Step::Backlog => self.append_to_backlog(),
            Step::Groom => self.groom(),
            Step::Count => self.count_task(),
            Step::Choose => self.choose(),
            Step::Custom => self.run_host_stage(),
            Step::Leave => {
                self.leave_stage();
                Ok(())
            }
        }
    }

    fn enter_stage(&mut self) {
        if let Some(cause) = self.reason_to_stop() {
            return self.interrupt(cause);
        }
        self.job.post_task_synthesis = Some(Checkpoint::Running);
        let has_model = self.route(Role::Light).is_some() && self.cx.facts.offers("callModel");
        self.job.current.step = match self.job.stage().map_or("", |stage| &stage.name) {
            "chat_consolidation" | "scratchpad_consolidation" | "reflection" | "promotion"
                if !has_model =>
            {
                Step::Leave
            }
            "chat_consolidation" => Step::Chat,
            "scratchpad_consolidation" => Step::Scratchpad,
            "reflection" => Step::Reflect,
            "promotion" => Step::Backlog,
            _ => Step::Custom,
        };
    }

    fn leave_stage(&mut self) {
        let did_work = std::mem::take(&mut self.job.current).did_work;
        let Some(stage) = self.job.stage() else { return };
        let failure = stage.errors.iter().find(|row| row.resolution.is_none());
        let (outcome, ending) = match failure {
            Some(row) => (StageOutcome::Failed, format!("failed: {}", row.message)),
            None if did_work => (StageOutcome::Succeeded, "succeeded".to_owned()),
            None => (StageOutcome::NoOp, "had nothing to do".to_owned()),
        };
        stage.outcome = outcome;
        let message = format!("{} {}.", text::label(&stage.name), ending.trim_end_matches('.'));
        self.cx.explain(StageEnded, message);
    }

    pub(super) fn reason_to_stop(&self) -> Option<&'static str> {
        let late = self.job.result.deadline.is_some_and(|at| at <= self.cx.now);
        [(self.job.stop_asked, "owner_stopped"), (late, "deadline")]
            .into_iter()
            .find(|(holds, _)| *holds)
            .map(|(_, cause)| cause)
    }

    /// Ends all paid work. A stage that had not begun is listed as skipped too.
    pub(super) fn interrupt(&mut self, cause: &str) {
        let job = &mut *self.job;
        let mut begun = job.current.step != Step::Enter;
        let mut skipped = Vec::new();
        while let Some(stage) = job.stage() {
            stage.outcome = if std::mem::take(&mut begun) {
                StageOutcome::Interrupted
            } else {
                StageOutcome::Skipped
            };
            skipped.extend((stage.outcome == StageOutcome::Skipped).then(|| stage.name.clone()));
        }
        job.post_task_stop_reason.get_or_insert(format!("{cause}:skipped={}", skipped.join(",")));
        job.current = CurrentStep {
            awaited: std::mem::take(&mut job.current.awaited),
            ..CurrentStep::default()
        };
    }

    pub(super) fn note_error(&mut self, kind: &str, message: &str) {
        let row =
            ErrorRow { kind: kind.to_owned(), message: text::label(message), resolution: None };
        self.job.stage().into_iter().for_each(|stage| stage.errors.push(row.clone()));
    }

    /// Records the failure of the step in hand, and goes on to whatever can still run.
    pub(super) fn fail_step(&mut self, kind: &str, message: &str) -> Result<(), Halt> {
        let interrupts = matches!(kind, BUDGET_EXHAUSTED | OUTCOME_UNKNOWN);
        let step = self.job.current.step;
        self.job.current.messages.clear();
        let recorded = match step {
            Step::Reflect if kind == "read_failed" => "reflection_failed",
            Step::Patterns if !interrupts => "pattern_register_failed",
            _ => kind,
        };
        self.note_error(recorded, message);
        match step {
            // Only a stored summary clears the error, and an unread chat may need none.
            Step::Chat if kind != "read_failed" => self.record_chat_error(kind, message)?,
            Step::Reflect if self.job.reflection.is_null() => self.store_failed_reflection(
                &format!("(reflection generation failed: {})", text::label(message)),
                recorded,
                message,
            )?,
            _ => {}
        }
        if interrupts {
            self.interrupt(kind);
        } else {
            self.job.current.step = match step {
                Step::Backlog | Step::Groom => Step::Count,
                _ => Step::Leave,
            };
        }
        Ok(())
    }

    fn run_host_stage(&mut self) -> Result<(), Halt> {
        let stage = self.job.stage().map(|stage| stage.name.clone()).unwrap_or_default();
        let work = PostTaskWork::RunStage {
            stage: &stage,
            task: &self.job.result,
            replies: &self.job.current.replies,
        };
        self.job.current.asked = offer(self.cx, &work)?;
        match self.job.current.asked {
            None => self.fail_step("stage_failed", "the host has no such stage"),
            Some(_) => Ok(()),
        }
    }

    pub(super) fn on_stage_result(&mut self, result: &Value) -> Result<(), Halt> {
        let result = match codec::read::<Option<StageResult>>(result, ErrorCode::InvalidEvent) {
            Ok(result) => result.unwrap_or_default(),
            Err(error) => return self.fail_step("stage_failed", &error.to_string()),
        };
        self.job.current.did_work = result.no_op != Some(true);
        for row in result.errors.unwrap_or_default() {
            match row.kind.as_str() {
                BUDGET_EXHAUSTED => return self.fail_step(BUDGET_EXHAUSTED, &row.message),
                OUTCOME_UNKNOWN | "model_outcome_unknown" => {
                    return self.fail_step(OUTCOME_UNKNOWN, &row.message);
                }
                _ => self.job.stage().into_iter().for_each(|stage| stage.errors.push(row.clone())),
            }
        }
        match (result.error, result.prompt) {
            (Some(error), _) => self.fail_step(error.kind_in_stage(), &error.message)?,
            (_, Some(_)) if self.job.current.replies.len() >= MAX_CALLS_OF_A_STAGE => {
                self.fail_step("stage_failed", "it asked for too many calls")?
            }
            (_, Some(prompt)) => self.ask(result.role.unwrap_or_default(), &prompt, ""),
            (None, None) => self.job.current.step = Step::Leave,
        }
        Ok(())
    }
}
