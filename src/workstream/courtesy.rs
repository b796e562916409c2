//! Where a hook holds back, because a block would push against the person or another conversation.

use super::Flow;
use super::WorkstreamReason::{Interrupted, NewTestFails, WorkStillRunning};
use crate::gate::{Evidence, Ruling, Verdict};
use crate::machine::{Fact, Halt, OrIfUnread, Time};
use crate::nudge::TaskList;
use crate::text;
use serde::Serialize;

const LEAVE_TO_STOP: &str = "You have changed only tests. If the person asked for a failing test \
    and no more, change nothing, and say so.";

/// Whether an unfinished conversation in the same folder has edited files since then.
#[derive(Serialize)]
struct OthersEditing {
    since: Time,
}

impl Fact for OthersEditing {
    const NAME: &'static str = "othersEditing";
    type Answer = bool;
}

impl Flow<'_, '_> {
    /// Open to-dos earn one block while the agent waits for a command. Says whether it is held.
    pub(super) fn spare_running_work(&mut self, tasks: &TaskList) -> Result<bool, Halt> {
        let running = &self.ws.conversation.running;
        let is_waiting = self.is_hooked() && (self.ws.stop.waits || !running.is_empty());
        if !is_waiting
            || !tasks.has_open()
            || !std::mem::replace(&mut self.ws.progress.was_pushed, true)
        {
            return Ok(false);
        }
        let message = match running.as_slice() {
            [] => "To-dos are open, and the agent waits for outside work. Write to it when that is over.".to_owned(),
            names => format!(
                "To-dos are open while this runs: {}. The agent goes on when it ends, or when you write.",
                text::some_of(names, 3)
            ),
        };
        self.hold(WorkStillRunning, message).map(|()| true)
    }

    /// A new test that fails may be just what was asked for. Says whether the work is held.
    pub(super) fn spare_new_test(&mut self, verdict: &Verdict) -> Result<bool, Halt> {
        if !self.is_hooked() || !has_only_failed(verdict) {
            return Ok(false);
        }
        let only_changes_tests = self.judge().only_changes_tests()?;
        if !std::mem::replace(&mut self.ws.only_changes_tests, only_changes_tests)
            || !only_changes_tests
        {
            return Ok(false);
        }
        let message =
            "Only tests were changed, and they fail. The work is left at that, and is not done.";
        self.hold(NewTestFails, message).map(|()| true)
    }

    /// For failing checks. Says whether the person is told, and the agent not sent back.
    pub(super) fn spare_failure(&mut self, verdict: &Verdict) -> Result<bool, Halt> {
        let has_failed = verdict.evidence.iter().any(Evidence::blocks);
        if !self.is_hooked() || verdict.result != Ruling::Continue || !has_failed {
            return Ok(false);
        }
        let running = text::some_of(&self.ws.conversation.running, 3);
        if self.ws.conversation.was_interrupted {
            self.hold(
                Interrupted,
                "That is the work that you interrupted, and it is left as it is.",
            )?;
        } else if !running.is_empty() && std::mem::replace(&mut self.ws.progress.was_pushed, true) {
            let message = format!(
                "This still runs: {running}. The agent goes on when it ends, or when you write."
            );
            self.hold(WorkStillRunning, message)?;
        }
        Ok(self.ws.is_held())
    }

    pub(super) fn message_for_agent(&self, verdict: &Verdict) -> Option<String> {
        let message = &verdict.message.as_ref()?.content;
        Some(match self.ws.only_changes_tests && has_only_failed(verdict) {
            true => format!("{message}\n\n{LEAVE_TO_STOP}"),
            false => message.clone(),
        })
    }

    /// It has only run commands, while someone else's edits are in the work tree.
    pub(super) fn is_others_work(&mut self) -> Result<bool, Halt> {
        let is_bystander = self.cx.facts.offers(OthersEditing::NAME)
            && !self.ws.gate.run_state.has_edited
            && !self.ws.gate.definition.is_failing()
            && self.judge().has_work_changed()?;
        if !is_bystander {
            return Ok(false);
        }
        let others = self.cx.facts.read(&OthersEditing { since: self.ws.conversation.task_since });
        others.or_if_unread(false)
    }
}

/// A check has failed, and the audit has nothing against the work.
fn has_only_failed(verdict: &Verdict) -> bool {
    verdict.cause.is_none()
        && verdict.violations.as_ref().is_some_and(Vec::is_empty)
        && verdict.evidence.iter().any(Evidence::blocks)
        && verdict.result != Ruling::Accept
}
