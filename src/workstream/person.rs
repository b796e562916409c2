//! Messages, interrupts, pauses and resumes. The person always wins.

use super::Flow;
use super::WorkstreamReason::{self, *};
use super::allowance::Allowance;
use super::backoff::Backoff;
use super::event::HumanMessage;
use super::state::*;
use super::turn::end_of;
use crate::error::{Error, ErrorCode};
use crate::{push_bounded, text};

const REPEATED_MESSAGES: usize = 10;
const QUESTION_BYTES: usize = 2_000;
const MESSAGE_BYTES: usize = 256 << 10;

pub(super) fn check_message(text: &str, field: &str) -> Result<(), Error> {
    if text.trim().is_empty() {
        return Err(Error::at(ErrorCode::InvalidEvent, field, "a message cannot be blank"));
    }
    if text.len() > MESSAGE_BYTES {
        let hint = format!("a message can be at most {} KiB long", MESSAGE_BYTES >> 10);
        return Err(Error::at(ErrorCode::TooLarge, field, hint));
    }
    Ok(())
}

impl Flow<'_, '_> {
    pub(super) fn on_message(&mut self, message: HumanMessage) -> Result<(), Error> {
        let HumanMessage { text, delivered, message_id, parent } = message;
        check_message(&text, "text")?;
        let delivered = delivered == Some(true);
        if self.is_our_own(&text, delivered) {
            self.cx.remark(NothingToDo, "That is our own message, echoed back.");
            return Ok(());
        }
        let starts_task = self.ws.phase == Phase::New || self.ws.has_ended();
        if starts_task {
            self.start_task(&text);
        } else {
            self.ws.had_failed |= self.ws.phase == Phase::Failed;
            self.accept_told_violations();
            self.cx.explain(
                WorkstreamReason::HumanMessage,
                "A person wrote to the agent, so its limits start again.",
            );
        }
        self.ws.parent = parent.or(self.ws.parent.take());
        self.refresh();
        let must_wait =
            matches!(self.ws.phase, Phase::Turn(_)) || self.ws.outbox.from_person.is_some();
        if !delivered && must_wait {
            self.ws.nudges.interjections.add_whole(message_id, &text)?;
        } else {
            if !delivered {
                // Those that a pause kept back were written first.
                self.take_interjections();
            }
            let text = self.with_question(text);
            self.ws.question = None;
            self.accept_list();
            if !starts_task {
                self.remember(&text);
            }
            let prompt = Prompt { states_task: starts_task, ..Prompt::of_person(text) };
            if delivered {
                return self.follow_turn(prompt);
            }
            prompt.add_to(&mut self.ws.outbox.from_person);
        }
        if !self.is_busy() {
            self.cancel_work();
        }
        Ok(())
    }

    /// The harness has started a turn of its own with a person's message.
    fn follow_turn(&mut self, prompt: Prompt) -> Result<(), Error> {
        self.cut_turn_short();
        self.ws.outbox.carry_on = false;
        if self.ws.pinning == Some(Pinning::Begin) {
            self.ws.pinning = Some(Pinning::BeginLate);
        }
        self.begin_turn(None, prompt, None)
    }

    /// Moves the queued messages to the outbox, from where they cannot be withdrawn.
    pub(super) fn take_interjections(&mut self) {
        if let Some(text) = std::mem::take(&mut self.ws.nudges.interjections).render() {
            self.ws.question = None;
            self.accept_list();
            self.remember(&text);
            Prompt::of_person(text).add_to(&mut self.ws.outbox.from_person);
        }
    }

    /// A bare "yes" means nothing to an agent that has forgotten what it asked.
    fn with_question(&self, reply: String) -> String {
        let (stop, open) = (&self.ws.stop, self.ws.question.as_ref());
        let asked = stop.blocked.is_some() || stop.last_turn.asked() || open.is_some();
        if !asked || self.rules.host.forgetful != Some(true) {
            return reply;
        }
        let latest = end_of(&stop.text, QUESTION_BYTES);
        let question =
            text::quote(open.filter(|open| !latest.contains(*open)).map_or(latest, |open| open));
        format!("{reply}\n\nThat is a reply to these words of yours:\n{question}")
    }

    fn remember(&mut self, text: &str) {
        if self.rules.host.forgetful == Some(true) {
            push_bounded(&mut self.ws.later_messages, text.to_owned(), REPEATED_MESSAGES);
        }
    }

    pub(super) fn on_retract(&mut self, message_id: &str) {
        if !self.ws.nudges.interjections.retract(message_id) {
            return self.cx.remark(NothingToDo, "No such message is waiting.");
        }
        self.cx.remark(EventRecorded, "The message is withdrawn.");
        // Without the message, the turn on offer would be a wake that no limit has been asked about.
        if matches!(self.ws.phase, Phase::Offered { .. }) {
            self.cancel_work();
        }
    }

    /// Some clients report every prompt as the user's, ours included, and some wrap it first.
    pub(super) fn is_our_own(&self, text: &str, delivered: bool) -> bool {
        let is_echo = |sent: &Prompt| match sent.from_person {
            true => text == self.render(sent),
            false => text.contains(&sent.body),
        };
        text::digest(text.trim()) == self.ws.last_wake
            || delivered && matches!(&self.ws.phase, Phase::Turn(turn) if is_echo(&turn.sent))
    }

    pub(super) fn start_task(&mut self, text: &str) {
        let account = self.next_account();
        let Workstream {
            progress, paused, turns, usage, gate, nudges, children, conversation, ..
        } = std::mem::take(self.ws);
        *self.ws = Workstream {
            task: text.to_owned(),
            pinning: Some(Pinning::Begin),
            progress: progress.for_next_task(),
            handoff: super::Handoff::starting(turns, &usage),
            account,
            paused,
            turns,
            usage,
            gate,
            nudges,
            children,
            conversation,
            ..Workstream::default()
        };
        self.cx.explain(TaskStarted, "A new task has started.");
    }

    /// A turn, or the baseline before the first one, is running and must be left to finish.
    fn is_busy(&self) -> bool {
        matches!(self.ws.phase, Phase::Turn(_)) || self.ws.gate.is_taking_baseline()
    }

    /// Everything that counts against the agent starts again when a person steps in.
    fn refresh(&mut self) {
        self.ws.allowance = Allowance { since: self.cx.now, ..Allowance::default() };
        self.ws.progress.hear_person();
        self.ws.backoff = Backoff::default();
        self.ws.nudges.note_real_send();
        self.ws.nudges.queue.drop_nudges();
        (self.ws.outbox.from_gate, self.ws.outbox.reminder) = (None, None);
        self.ws.stop.uncounted = None;
        self.ws.gate.refund_retries();
    }

    pub(super) fn is_over(&mut self) -> bool {
        match self.ws.phase {
            Phase::Done => self.cx.remark(NothingToDo, "The task is already done."),
            Phase::Cancelled => self.cx.remark(NothingToDo, "The task has been cancelled."),
            _ => {}
        }
        self.ws.has_ended()
    }

    pub(super) fn on_interrupt(&mut self) {
        if self.is_over() {
            return;
        }
        self.ws.nudges.stop();
        if self.ws.phase == Phase::Failed || self.ws.is_firmly_held() {
            return self.cx.remark(NothingToDo, "Nothing is running.");
        }
        if self.ws.phase != Phase::Held(Interrupted) {
            self.cut_turn_short();
            self.ws.backoff.wait = None;
        }
        let Outbox { deferred, unsent, from_person, .. } = std::mem::take(&mut self.ws.outbox);
        for prompt in [deferred, unsent, from_person].into_iter().flatten() {
            prompt.add_to(&mut self.ws.outbox.deferred);
        }
        self.cx.remark(EventRecorded, "A person interrupted.");
    }

    pub(super) fn on_pause(&mut self) {
        // A conversation goes on to its next task by itself.
        if !self.is_hooked() && self.is_over() {
            return;
        }
        self.ws.paused = true;
        let wake_is_due = match &self.ws.phase {
            Phase::Offered { .. } => self.ws.outbox.from_person.is_none(),
            Phase::Turn(LiveTurn { offer: Some(offer), .. }) => offer.wake,
            _ => false,
        };
        if wake_is_due {
            self.cut_turn_short();
        }
        self.cx.explain(Paused, "A person asked for a pause. No wake starts until they resume.");
        self.mention_request();
    }

    pub(super) fn make_fresh_start(&mut self, repin: bool) {
        self.refresh();
        // What the agent does in the rest of a turn must not be accepted with it.
        if !matches!(self.ws.phase, Phase::Turn(_)) {
            self.accept_list();
        }
        self.ws.had_failed = false;
        if repin {
            self.ws.pinning.get_or_insert(Pinning::Repin);
        }
    }

    /// What the agent does before the repin is carried out must not be accepted with it.
    pub(super) fn repin_as_shown(&mut self, tree: Option<String>) {
        if self.ws.pinning == Some(Pinning::Repin) && tree.is_some() {
            (self.ws.gate.run_state.repinned_tree, self.ws.repins_as_shown) = (tree, true);
        }
    }

    pub(super) fn on_resume(&mut self, text: Option<String>, repin: bool) -> Result<(), Error> {
        // A message ends any hold but a pause by itself.
        let message_suffices = text.is_some() && !repin && !self.ws.paused;
        if let Some(text) = text {
            self.say(text)?;
        }
        if !message_suffices {
            self.resume(repin);
        }
        Ok(())
    }

    fn resume(&mut self, repin: bool) {
        // Ending a pause answers nothing.
        let keeps_question = std::mem::take(&mut self.ws.paused) && self.ws.request().is_some();
        if self.ws.phase != Phase::Cancelled && self.is_over() {
            return;
        }
        self.make_fresh_start(repin);
        self.cx.explain(Resumed, "A person resumed the work.");
        if self.is_busy() {
            return;
        }
        if keeps_question {
            return self.cancel_work();
        }
        let stop = &mut self.ws.stop;
        stop.waits = false;
        if self.ws.question.take().is_some() || stop.blocked.is_some() || stop.last_turn.asked() {
            *stop = Stop::default();
        }
        stop.last_turn = Default::default();
        stop.overruled |= matches!(self.ws.phase, Phase::Held(TaskNeedsUser | TasksBlocked));
        self.ws.outbox.carry_on = !stop.completed;
        self.cancel_work();
    }
}
