//! What follows a stop. The first rule that applies decides.

use super::WorkstreamReason::*;
use super::children::{ChildOutcome, POLL_MS};
use super::state::{LiveTurn, Outbox, Phase, Pinning, Workstream};
use super::{Flow, TurnWork, WorkstreamOutcome, WorkstreamReason};
use crate::machine::{Halt, Time};
use crate::text::{self, counted};

impl Flow<'_, '_> {
    pub(super) fn advance(&mut self) -> Result<(), Halt> {
        let is_as_shown = self.ws.repins_as_shown;
        self.judge().take_back_from_person(is_as_shown)?;
        // Hooks report each tool, so they keep `left_tree` until the agent uses one.
        if matches!(self.ws.phase, Phase::Turn(_)) && !self.is_hooked() {
            self.ws.gate.run_state.left_tree = None;
        }
        if self.is_hooked() {
            // No process stays to watch a deadline, and only a stop is answered.
            let is_due =
                self.cx.at_home && matches!(self.ws.phase, Phase::Deciding | Phase::Turn(_));
            return if is_due { self.reading(&|flow| flow.decide()) } else { Ok(()) };
        }
        if !self.cx.at_home {
            let is_over =
                self.ws.has_ended() || self.ws.phase == Phase::Failed || self.ws.is_firmly_held();
            self.cx.set_deadline((!is_over).then_some(self.cx.now));
        } else {
            self.reading(&|flow| flow.decide())?;
            self.cx.set_deadline(self.next_deadline());
        }
        if self.ws.pinning == Some(Pinning::BeginLate) {
            self.ws.pinning = Some(Pinning::BeginBlind);
        }
        Ok(())
    }

    fn decide(&mut self) -> Result<(), Halt> {
        match &self.ws.phase {
            Phase::Turn(turn) if self.offer_ends_at(turn).is_some_and(|end| end <= self.cx.now) => {
                let limit = text::duration(self.rules.policy.acknowledge_ms());
                self.on_turn_lost(&format!("no harness acknowledged it within {limit}"));
            }
            Phase::Turn(turn) => return self.watch_turn(turn.started_at),
            Phase::Deciding | Phase::Waiting(_) => {}
            Phase::Held(_) if !self.ws.is_firmly_held() => {}
            _ => return Ok(()),
        }
        let addressed = self.ws.outbox.from_person.is_some();
        if self.ws.paused && !addressed {
            return self.hold_for_pause();
        }
        let person_spoke = addressed || self.ws.nudges.interjections.render().is_some();
        if self.is_backing_off(person_spoke)? {
            return Ok(());
        }
        let stopped = self.ws.nudges.abandoned && !person_spoke;
        if stopped && (self.is_hooked() || !self.may_hear_from_children()) {
            return self.hold_for_interrupt();
        }
        if !stopped && self.pin_checks()? {
            return Ok(());
        }
        if person_spoke {
            return self.offer_turn();
        }
        if let Some(reason) = &self.ws.stop.blocked {
            return self.hold(Blocked, format!("The agent is blocked: {reason}"));
        }
        let Outbox { unsent, deferred, from_gate, reminder, carry_on, .. } = &self.ws.outbox;
        let has_message = unsent.is_some() || from_gate.is_some() || reminder.is_some();
        if has_message || *carry_on || deferred.is_some() && !stopped {
            return self.wake();
        }

        let outstanding = self.read_outstanding()?;
        let tasks = &outstanding.tasks;
        let got_anywhere = self.count_progress(tasks)?;
        let is_decided = self.attend_to_denial(got_anywhere)?
            || self.attend_to_vanished(tasks)?
            || self.attend_to(&outstanding)?;
        if !is_decided {
            self.consult_gate(tasks)?;
        }
        // A turn or a run of checks has reads still to come, which must not fail for ever.
        if self.ws.is_held() || matches!(self.ws.phase, Phase::Waiting(_)) {
            self.ws.backoff.failed_reads = 0;
        }
        Ok(())
    }

    fn may_hear_from_children(&self) -> bool {
        let Workstream { children, outbox, .. } = &*self.ws;
        children.any_active()
            || children.has_reports()
            || outbox.unsent.is_some()
            || self.cx.facts.offers("children")
    }

    fn offer_ends_at(&self, turn: &LiveTurn) -> Option<Time> {
        let limit = self.rules.policy.acknowledge_ms();
        turn.offer.as_ref().map(|_| turn.started_at.saturating_add(limit))
    }

    fn watch_turn(&mut self, started_at: Time) -> Result<(), Halt> {
        let (policy, now) = (&self.rules.policy, self.cx.now);
        let out_of_time = self.ws.allowance.is_out_of_time(policy, now);
        let is_late = out_of_time || started_at.saturating_add(policy.turn_timeout_ms()) <= now;
        if is_late && !self.is_hooked() {
            self.cut_turn_short();
            if out_of_time {
                return self.wake();
            }
            if !self.ws.paused && self.ws.nudges.interjections.render().is_some() {
                return self.offer_turn();
            }
            let (turn, limit) = (self.ws.turns, text::duration(policy.turn_timeout_ms()));
            let message = format!(
                "Turn {turn} had not ended after {limit} (workstream.turn_timeout_seconds)."
            );
            return self.hold(TurnTimedOut, message);
        }
        if matches!(
            self.ws.pinning,
            Some(Pinning::BeginLate | Pinning::BeginBlind | Pinning::Repin)
        ) {
            self.pin_checks()?;
        }
        Ok(())
    }

    /// Starts a turn that no person asked for, if the limits allow one.
    pub(super) fn wake(&mut self) -> Result<(), Halt> {
        if self.ws.paused {
            return self.hold_for_pause();
        }
        if let Some(message) = self.ws.allowance.spent(&self.rules.policy, self.cx.now) {
            return self.hold(AllowanceSpent, message);
        }
        let stagnant = self.ws.progress.stagnant_wakes;
        if stagnant >= self.rules.policy.stagnant_wakes() && !self.ws.children.has_reports() {
            let wakes = counted(stagnant as usize, "wake");
            return self.hold(NoProgress, format!("{wakes} in a row brought no progress."));
        }
        if let Some(message) = self.ws.conversation.spend_block() {
            return self.hold(AllowanceSpent, message);
        }
        self.offer_turn()
    }

    fn offer_turn(&mut self) -> Result<(), Halt> {
        self.ws.phase = Phase::Offered { effect: self.cx.start(&TurnWork::TurnDue)? };
        self.output.outcome = Some(WorkstreamOutcome::Continue);
        self.cx.explain(TurnDue, format!("Turn {} is due.", self.ws.turns.saturating_add(1)));
        Ok(())
    }

    pub(super) fn wait(&mut self, reason: WorkstreamReason, message: String) {
        if self.ws.phase != Phase::Waiting(reason) {
            self.ws.phase = Phase::Waiting(reason);
            self.output.outcome = Some(WorkstreamOutcome::Wait);
            self.cx.explain(reason, message);
        }
    }

    pub(super) fn hold(
        &mut self,
        reason: WorkstreamReason,
        message: impl Into<String>,
    ) -> Result<(), Halt> {
        if self.ws.phase == Phase::Held(reason) {
            return Ok(());
        }
        let message = message.into();
        if matches!(reason, Blocked | Question) {
            self.mention_violations()?;
        }
        self.cx.explain(reason, message.clone());
        self.conclude(Phase::Held(reason), message)
    }

    /// Enters `Done`, `Failed` or a hold. `report` is for the parent.
    pub(super) fn conclude(&mut self, phase: Phase, report: String) -> Result<(), Halt> {
        let (outcome, for_parent) = match phase {
            Phase::Done => (WorkstreamOutcome::Done, ChildOutcome::Done),
            Phase::Failed => (WorkstreamOutcome::Failed, ChildOutcome::Failed),
            _ => (WorkstreamOutcome::NeedsHuman, ChildOutcome::NeedsHuman),
        };
        self.output.outcome = Some(outcome);
        match phase {
            Phase::Done => self.ws.gate.run_state.left_tree = None,
            _ => self.leave_tree()?,
        }
        self.ws.phase = phase;
        self.ws.account.stopped_at = Some(self.cx.now);
        self.hand_over(&report)?;
        // Whoever paused it knows, and will resume it.
        if self.ws.phase != Phase::Held(Paused) {
            self.tell_parent(Some((for_parent, report)))?;
        }
        Ok(())
    }

    fn hold_for_pause(&mut self) -> Result<(), Halt> {
        if self.ws.phase != Phase::Held(Paused) {
            self.hold(Paused, "Paused until a person resumes it.")?;
            self.mention_request();
        }
        Ok(())
    }

    /// A pause must not hide what the agent needs of a person.
    pub(super) fn mention_request(&mut self) {
        if let Some(reason) = &self.ws.stop.blocked {
            self.cx.explain(Blocked, format!("The agent is blocked: {reason}"));
        } else if let Some(question) = self.open_question() {
            self.cx.explain(Question, question);
        }
    }

    pub(super) fn with_open_question(&self, message: &str) -> String {
        self.open_question().map_or(message.to_owned(), |question| format!("{message} {question}"))
    }

    pub(super) fn hold_for_interrupt(&mut self) -> Result<(), Halt> {
        self.hold(Interrupted, "Interrupted. It waits for a person's message or a resume.")
    }

    /// Cancels the turn or the checks, whichever is on, and leaves the next step to be decided.
    /// Checks in the background go on, since they have a copy to themselves.
    pub(super) fn cancel_work(&mut self) {
        if let Some(effect) = self.ws.phase.effect() {
            self.cx.cancel(effect);
        }
        if self.ws.gate.is_taking_baseline() {
            self.ws.pinning = Some(Pinning::Begin);
        }
        if !self.ws.gate.is_in_background() {
            self.judge().abandon_run();
        }
        self.ws.phase = Phase::Deciding;
    }

    fn next_deadline(&self) -> Option<Time> {
        let (policy, ws) = (&self.rules.policy, &*self.ws);
        let loss = ws.children.next_loss(policy.child_timeout_ms());
        let poll = ws.children.any_listed().then(|| self.cx.now.saturating_add(POLL_MS));
        let deadlines = match (&ws.phase, &ws.backoff.wait) {
            (Phase::Turn(turn), _) => [
                Some(turn.started_at.saturating_add(policy.turn_timeout_ms())),
                ws.allowance.ends_at(policy),
                self.offer_ends_at(turn),
            ],
            _ if ws.is_firmly_held() => return None,
            (Phase::Waiting(_) | Phase::Held(_), Some(wait)) => [Some(wait.until), None, None],
            (Phase::Waiting(AwaitingOutsideWork), None) => {
                [loss, poll, ws.progress.outside.as_ref().and_then(|wait| wait.until)]
            }
            (Phase::Waiting(_) | Phase::Held(_), None) => [loss, poll, None],
            _ => return None,
        };
        deadlines.into_iter().flatten().min()
    }
}
