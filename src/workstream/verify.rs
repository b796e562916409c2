//! The gate's place in a workstream.

use super::Flow;
use super::WorkstreamReason::*;
use super::outstanding::needs_user;
use super::state::{Phase, Pinning};
use crate::gate::{GateReason, Judge, Ruling, Settings, Task, Verdict};
use crate::machine::{Halt, failed_read};
use crate::nudge::{TaskList, TaskRow, TaskStatus};

impl Flow<'_, '_> {
    fn has_gate(&self) -> bool {
        self.cx.facts.offers("runCheck")
    }

    /// Pins the checks if that is still to do, and says whether a baseline is now running.
    pub(super) fn pin_checks(&mut self) -> Result<bool, Halt> {
        let Some(pinning) = self.ws.pinning.take() else { return Ok(false) };
        let baseline = self.rules.gate.baseline && pinning == Pinning::Begin;
        let settings = Settings { baseline, ..self.rules.gate.clone() };
        let task = Task { task: self.ws.task.clone(), ..Task::default() };
        let (has_gate, is_hooked) = (self.has_gate(), self.is_hooked());
        let is_as_shown = std::mem::take(&mut self.ws.repins_as_shown);
        if pinning == Pinning::Repin {
            self.ws.account.note_repin(&self.ws.gate.run_state.violations);
        }
        let mut judge = Judge::new(&mut self.ws.gate, &settings, self.cx);
        match pinning {
            Pinning::Repin if has_gate => judge.repin(is_as_shown)?,
            Pinning::Repin => {}
            _ if is_hooked => judge.begin_under_way(task)?,
            _ if has_gate => judge.begin(task)?,
            _ => judge.begin_unchecked(task.task)?,
        }
        if pinning == Pinning::BeginBlind {
            judge.forget_start();
        }
        if is_hooked && self.rules.gate.baseline {
            judge.adopt_last_run()?;
        }
        if pinning == Pinning::Repin {
            self.ws.gate.run_state.untold.clear();
        } else {
            self.see_tree()?;
            let tasks = self.read_tasks()?;
            self.ws.progress.see_tasks(&tasks);
            if !is_hooked {
                self.watch_tasks(&tasks);
            }
        }
        let running = self.ws.gate.is_taking_baseline();
        if running {
            self.ws.phase = Phase::Checking;
        }
        Ok(running)
    }

    /// For an agent that has stopped to ask, so that a person who answers knows what they accept.
    pub(super) fn mention_violations(&mut self) -> Result<(), Halt> {
        let violations = self.judge().standing_violations()?;
        let messages: Vec<_> = violations.into_iter().take(3).map(|note| note.message).collect();
        if !messages.is_empty() {
            let message = format!("The checks are still weakened. {}", messages.join(" "));
            self.cx.explain(GateReason::ViolationsStand, message);
        }
        Ok(())
    }

    /// In a conversation, a person who has been told of violations and writes again accepts them.
    pub(super) fn accept_told_violations(&mut self) {
        let was_told =
            matches!(self.ws.phase, Phase::Held(VerificationInconclusive | Blocked | Question));
        if self.is_hooked() && was_told && !self.ws.gate.run_state.violations.is_empty() {
            self.ws.pinning.get_or_insert(Pinning::Repin);
        }
    }

    pub(super) fn consult_gate(&mut self, tasks: &TaskList) -> Result<(), Halt> {
        if !self.has_gate() && !tasks.has_open() {
            // Another host of the store began the task, and may yet finish it.
            if !self.ws.gate.definition.verification_commands.is_empty() {
                return Err(failed_read(
                    "checks",
                    "the task has some, but this host has no runCheck",
                ));
            }
            if needs_user(tasks) {
                return self.hold_for_task(tasks);
            }
            let message = match self.rules.host.answer_only {
                Some(true) => "Its answer is in, and that is all that was asked for.",
                _ => "Done, but unchecked: this host runs no checks.",
            };
            self.cx.explain(GateSkipped, message);
            return self.conclude(Phase::Done, self.ws.stop.text.clone());
        }
        if self.pass_on_at_stop()? {
            return Ok(());
        }
        if !tasks.has_open() && self.is_others_work()? {
            self.cx.explain(
                OthersWork,
                "It edited nothing, and another conversation's work is under way here.",
            );
            return self.conclude(Phase::Done, self.ws.stop.text.clone());
        }
        if !tasks.has_open() && self.would_time_out()? {
            return self.hold_for_timeout();
        }
        let response = self.ws.stop.text.clone();
        let mut judge = self.judge();
        judge.set_items(tasks.open().map(TaskRow::described).collect(), Vec::new());
        let verdict = judge.judge(&response)?;
        self.act_on(verdict, tasks)
    }

    pub(super) fn end_checks(
        &mut self,
        ending: &dyn Fn(&mut Judge) -> Result<Option<Verdict>, Halt>,
    ) -> Result<(), Halt> {
        let run = self.ws.gate.run_state.run.as_ref().filter(|run| run.background);
        let background = run.map(|run| run.tree.clone());
        self.reading(&|flow| {
            let verdict = ending(&mut flow.judge())?;
            match background.clone() {
                Some(tree) => flow.on_background_verdict(verdict, tree),
                None => flow.on_verdict(verdict),
            }
        })
    }

    /// From here on, what changes is a person's doing, unless children are still at work.
    pub(super) fn leave_tree(&mut self) -> Result<(), Halt> {
        if self.ws.children.any_active() { Ok(()) } else { self.judge().hand_to_person() }
    }

    /// Takes the outcome of a run of checks, during which tasks and children may have changed.
    pub(super) fn on_verdict(&mut self, verdict: Option<Verdict>) -> Result<(), Halt> {
        let outstanding =
            if verdict.is_some() { self.read_outstanding()? } else { self.nothing_outstanding() };
        self.act_on(verdict, &outstanding.tasks)
    }

    fn act_on(&mut self, verdict: Option<Verdict>, tasks: &TaskList) -> Result<(), Halt> {
        let running = self.ws.gate.running_effect().is_some();
        self.ws.phase = if running { Phase::Checking } else { Phase::Deciding };
        if self.ws.gate.is_in_background() {
            return self.wait_for_background();
        }
        if !running {
            // What the checks wrote must not pass for the agent's progress.
            self.see_tree()?;
        }
        let Some(verdict) = verdict else { return Ok(()) };
        self.output.verdict = Some(verdict.clone());
        self.note_failed_checks(&verdict);
        self.note_failed_tests(&verdict);
        let had_failed = std::mem::take(&mut self.ws.had_failed);
        let same_failure = self.ws.gate.failed_unchanged();
        let work_left = tasks.has_open()
            || self.ws.children.any_active()
            || self.ws.has_news()
            || tasks.first_with(TaskStatus::Unknown).is_some()
            || tasks.first_with(TaskStatus::Blocked).is_some() && !needs_user(tasks);
        if self.is_hooked() && verdict.result == Ruling::Accept {
            self.output.last_run = self.judge().run_to_record(verdict.evidence.clone());
            if self.ws.children.any_active() {
                let message = format!("Still at work: {}.", self.ws.children.names());
                return self.hold(AwaitingChildren, message);
            }
        }
        if self.is_hooked() && !self.ws.gate.run_state.violations.is_empty() {
            let is_told = verdict.result == Ruling::Stop;
            self.output.last_run = Some(self.judge().run_with_violations(is_told)?);
        }
        let is_unjudged = verdict.result != Ruling::Stop || verdict.cause.is_none();
        if self.ws.question.is_some() && is_unjudged && !self.ws.has_news() {
            return self.hold_for_answer(tasks);
        }
        if self.spare_new_test(&verdict)? || self.spare_failure(&verdict)? {
            return Ok(());
        }
        match verdict.result {
            // It turned up while the checks ran, and is decided next.
            Ruling::Accept if work_left => Ok(()),
            Ruling::Accept if needs_user(tasks) => self.hold_for_task(tasks),
            Ruling::Accept => self.conclude(Phase::Done, verdict.final_response),
            Ruling::Stop if verdict.cause.is_some() => {
                self.conclude(Phase::Held(VerificationInconclusive), verdict.final_response)
            }
            _ if same_failure && self.needs_answer(tasks) => self.hold_for_answer(tasks),
            Ruling::Continue if same_failure && had_failed => {
                self.cx
                    .explain(StillFailed, "The message led to no change, so the failure stands.");
                self.conclude(Phase::Failed, verdict.summary)
            }
            Ruling::Stop => self.conclude(Phase::Failed, verdict.final_response),
            Ruling::Continue => {
                self.ws.outbox.from_gate = self.message_for_agent(&verdict);
                if self.is_hooked() {
                    self.leave_tree()?;
                }
                self.ws.outbox.about_open_tasks =
                    verdict.reason == GateReason::PendingItemsContinue;
                self.wake()
            }
        }
    }
}
