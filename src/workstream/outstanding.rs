//! Open tasks and running children: nudges, waits, and the holds that a task list can cause.

use super::Flow;
use super::WorkstreamReason::{self, *};
use super::state::Phase;
use crate::machine::{Halt, failed_read};
use crate::nudge::{
    self, Children, IdleContext, NudgeReason, QueueEntry, Reads, Settings, TaskList, TaskStatus,
};
use crate::text::counted;

/// Everything that planning or a drain asks for, read beforehand so that a failure is never silent.
pub(super) struct Outstanding<'a> {
    settings: &'a Settings,
    pub tasks: TaskList,
    children: Children,
}

impl Reads for Outstanding<'_> {
    fn advice_enabled(&self) -> Result<bool, Halt> {
        Ok(self.settings.enabled)
    }

    fn cooldown_seconds(&self) -> Result<u32, Halt> {
        Ok(self.settings.cooldown_seconds)
    }

    fn tasks(&self) -> Result<TaskList, Halt> {
        Ok(self.tasks.clone())
    }

    fn live_children(&self) -> Result<Children, Halt> {
        Ok(self.children.clone())
    }

    fn active_children(&self) -> Result<Children, Halt> {
        self.live_children()
    }

    fn has_active_child(&self) -> Result<bool, Halt> {
        Ok(!self.children.is_empty())
    }

    fn still_wanted(&self, entries: &[&QueueEntry]) -> Result<Vec<bool>, Halt> {
        Ok(vec![true; entries.len()])
    }
}

pub(super) fn needs_user(tasks: &TaskList) -> bool {
    tasks.first_with(TaskStatus::NeedsUser).is_some()
}

impl<'a> Flow<'a, '_> {
    pub(super) fn read_tasks(&self) -> Result<TaskList, Halt> {
        if self.is_hooked() {
            return Ok(self.todos());
        }
        match nudge::read_tasks(&self.cx.facts, TaskStatus::loosely_named)? {
            TaskList::Corrupt => Err(failed_read("tasks", "the list is corrupt")),
            tasks => Ok(tasks),
        }
    }

    pub(super) fn nothing_outstanding(&self) -> Outstanding<'a> {
        Outstanding {
            settings: &self.rules.nudge,
            tasks: TaskList::Absent,
            children: Children::default(),
        }
    }

    pub(super) fn read_outstanding(&mut self) -> Result<Outstanding<'a>, Halt> {
        let tasks = self.read_tasks()?;
        self.read_children()?;
        self.lose_silent_children();
        Ok(Outstanding {
            settings: &self.rules.nudge,
            tasks,
            children: self.ws.children.active().into(),
        })
    }

    /// Decides the stop if tasks or children have anything to say about it, and says whether so.
    pub(super) fn attend_to(&mut self, outstanding: &Outstanding) -> Result<bool, Halt> {
        let tasks = &outstanding.tasks;
        if !self.ws.has_news() && !self.ws.nudges.abandoned && self.needs_answer(tasks) {
            // Such a hold is looked at again whenever anything happens, but is checked only once.
            let checked = matches!(self.ws.phase, Phase::Held(Question | TaskNeedsUser));
            let hides_it = self.ws.question.is_some() && !outstanding.children.is_empty();
            if checked || hides_it || tasks.has_open() || !self.judge().has_work_changed()? {
                self.hold_for_answer(tasks)?;
                return Ok(true);
            }
        }
        // An agent with children waits for those.
        self.ws.stop.waits &= outstanding.children.is_empty();
        let is_free =
            !self.ws.has_news() && outstanding.children.is_empty() && !self.needs_answer(tasks);
        if is_free && (self.attend_to_wait()? || self.spare_running_work(tasks)?) {
            return Ok(true);
        }
        self.plan_nudges(outstanding)?;
        let blocked = tasks.rows().iter().filter(|task| task.status == TaskStatus::Blocked).count();
        if self.ws.has_news() {
            self.wake()?;
        } else if !outstanding.children.is_empty() && !self.is_hooked() {
            self.wait(AwaitingChildren, format!("Waiting for {}.", self.ws.children.names()));
        } else if self.ws.nudges.abandoned {
            self.hold_for_interrupt()?;
        } else if blocked > 0 && !tasks.has_open() && !needs_user(tasks) {
            let message = format!("All that is left is blocked: {}.", counted(blocked, "task"));
            self.hold_for_list(TasksBlocked, message)?;
        } else if let Some(task) =
            tasks.first_with(TaskStatus::Unknown).filter(|_| !tasks.has_open())
        {
            let message = format!(
                "The status of {} is not known. Give it pending, in_progress, needs_user, blocked, done or cancelled.",
                task.pointer()
            );
            self.hold(TaskStatusUnknown, message)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn plan_nudges(&mut self, outstanding: &Outstanding) -> Result<(), Halt> {
        let idle = IdleContext {
            now: self.cx.now,
            // Each turn is a message and its answer.
            message_count: self.ws.turns.saturating_mul(2),
            last_turn: &self.ws.stop.last_turn,
            tools: &self.rules.nudge.tools,
            quotes_titles: true,
        };
        let planning = self.ws.nudges.plan(&idle, outstanding)?;
        let at_stake = [outstanding.tasks.has_open(), !outstanding.children.is_empty()];
        let outcomes = [planning.idle_tasks, planning.idle_children];
        let is_new_stop = self.ws.phase == Phase::Deciding;
        for ((reason, outcome), at_stake) in
            planning.reasons.into_iter().zip(outcomes).zip(at_stake)
        {
            if outcome == NudgeReason::Fired || at_stake && is_new_stop {
                self.cx.give(reason);
            }
        }
        Ok(())
    }

    pub(super) fn needs_answer(&self, tasks: &TaskList) -> bool {
        self.open_question().is_some() || needs_user(tasks)
    }

    pub(super) fn hold_for_answer(&mut self, tasks: &TaskList) -> Result<(), Halt> {
        match self.open_question() {
            Some(question) => self.hold(Question, question),
            None => self.hold_for_task(tasks),
        }
    }

    fn hold_for_list(&mut self, reason: WorkstreamReason, message: String) -> Result<(), Halt> {
        if !self.ws.stop.overruled {
            return self.hold(reason, message);
        }
        self.ws.outbox.carry_on = true;
        self.wake()
    }

    pub(super) fn hold_for_task(&mut self, tasks: &TaskList) -> Result<(), Halt> {
        let pointer = tasks.first_with(TaskStatus::NeedsUser).map(|task| task.pointer());
        self.hold_for_list(
            TaskNeedsUser,
            format!("No nudge: {} needs you.", pointer.unwrap_or_default()),
        )
    }
}
