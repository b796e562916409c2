//! Failed turns and failed reads: back off, try again, and in the end call a person.

use super::WorkstreamReason::*;
use super::state::Phase;
use super::{Flow, WorkstreamReason};
use crate::machine::{Halt, Time};
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};

/// Faults in a row, and the wait that they have earned.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Backoff {
    pub failed_turns: u32,
    pub failed_reads: u32,
    pub overflows: u32,
    pub wait: Option<Wait>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Wait {
    pub until: Time,
    pub reason: WorkstreamReason,
    pub cause: String,
}

impl Flow<'_, '_> {
    /// Runs a step that reads facts. If a read fails, the step is undone and tried again later.
    pub(super) fn reading(
        &mut self,
        step: &dyn Fn(&mut Self) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let before = (self.ws.clone(), self.output.clone(), self.cx.mark());
        let Err(halt) = step(self) else { return Ok(()) };
        let error = halt.failed_read()?;
        (*self.ws, self.output) = (before.0, before.1);
        self.cx.undo(before.2);
        if self.ws.gate.is_in_background() {
            self.judge().abandon_run();
        }
        if matches!(self.ws.phase, Phase::Turn(_)) {
            // The read is made again when the turn ends.
            return Ok(());
        }
        self.back_off(format!("A read failed: {error}"))
    }

    /// For a fault of the host's, which is not held against the agent.
    pub(super) fn back_off(&mut self, cause: String) -> Result<(), Halt> {
        if !self.ws.is_held() {
            self.cancel_work();
        }
        self.ws.backoff.failed_reads = self.ws.backoff.failed_reads.saturating_add(1);
        let wait_ms = self.rules.policy.backoff_ms(self.ws.backoff.failed_reads).max(1);
        self.wait_after(ReadFailed, cause, wait_ms);
        self.is_backing_off(false).map(drop)
    }

    pub(super) fn wait_after(&mut self, reason: WorkstreamReason, cause: String, wait_ms: u64) {
        self.ws.backoff.wait =
            Some(Wait { until: self.cx.now.saturating_add(wait_ms), reason, cause });
    }

    /// Whether a fault still holds the workstream back, for now or until a person comes.
    pub(super) fn is_backing_off(&mut self, person_spoke: bool) -> Result<bool, Halt> {
        let backoff = &mut self.ws.backoff;
        backoff.wait.take_if(|wait| person_spoke && wait.reason != ReadFailed);
        let Some(Wait { until, reason, cause }) = backoff.wait.clone() else { return Ok(false) };
        let cause = cause.trim_end_matches('.');
        let failures =
            if reason == ReadFailed { backoff.failed_reads } else { backoff.failed_turns };
        let over = until <= self.cx.now;
        if self.rules.host.hooked == Some(true) || reason == TurnRefused {
            self.hold(reason, format!("{cause}."))?;
        } else if reason == AwaitingCompaction && (backoff.overflows > 1 || over) {
            self.hold(ContextOverflow, format!("{cause}, and no compaction has made room."))?;
        } else if failures >= self.rules.policy.failures() {
            let count = counted(failures as usize, "failure");
            self.hold(TooManyFailures, format!("{cause}. That makes {count} in a row."))?;
        } else if over {
            backoff.wait = None;
            if !self.ws.is_held() {
                self.ws.phase = Phase::Deciding;
            }
            return Ok(false);
        } else if self.ws.is_held() {
            // The hold stands meanwhile, or it would be announced again.
            self.cx.remark(reason, format!("{cause}."));
        } else if reason == AwaitingCompaction {
            self.wait(reason, format!("{cause}. Waiting for it to be compacted."));
        } else {
            self.wait(
                reason,
                format!("{cause}. Trying again in {}.", text::duration(until - self.cx.now)),
            );
        }
        Ok(true)
    }
}
