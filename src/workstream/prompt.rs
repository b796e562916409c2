//! Putting a turn's one message together, at the moment of delivery.

use super::Flow;
use super::WorkstreamReason::*;
use super::state::{Outbox, Prompt};
use super::turn::{Turn, TurnWork};
use crate::machine::{EffectId, Halt, OrIfUnread};
use crate::nudge::TaskList;
use crate::text::{self, quote};

const BLOCKED_HINT: &str =
    "If you cannot go on without a person, say why on a line that starts with \"BLOCKED:\".";

impl Flow<'_, '_> {
    pub(super) fn deliver(&mut self, effect: EffectId) -> Result<(), Halt> {
        self.take_interjections();
        let wake = self.ws.outbox.from_person.is_none();
        // The time limit may have passed since the turn was offered.
        if wake && self.ws.allowance.spent(&self.rules.policy, self.cx.now).is_some() {
            self.cancel_work();
            return Ok(());
        }
        // A person's message that waited out the limit would have its turn ended unheard.
        if self.ws.allowance.is_out_of_time(&self.rules.policy, self.cx.now) {
            self.ws.allowance.since = self.cx.now;
        }
        let retry = self.ws.outbox.unsent.is_some();
        let prompt = self.gather(wake)?;
        if prompt.body.is_empty() {
            self.cx.explain(WakeDropped, "What called for a wake no longer holds.");
            self.cancel_work();
            return Ok(());
        }
        let keeps_file =
            self.rules.host.task_file.is_some() && self.rules.host.unattended == Some(true);
        // A resume also starts the watch afresh, though its turn is a wake.
        if keeps_file && (!wake || self.ws.watched.is_empty()) {
            let tasks = self.read_tasks().or_if_unread(TaskList::Absent)?;
            self.watch_tasks(&tasks);
        }
        let message = self.render(&prompt);
        if !prompt.from_person {
            self.ws.last_wake = text::digest(message.trim());
        }
        self.ws.allowance.wakes += u32::from(wake);
        self.ws.backoff.failed_reads = 0;
        let turn = Turn { turn: self.ws.turns.saturating_add(1), message, wake, retry };
        let offer = (self.rules.host.acknowledges == Some(true)).then(|| turn.clone());
        self.begin_turn(Some(effect), prompt, offer)?;
        Ok(self.cx.rewrite(effect, &TurnWork::Turn(turn))?)
    }

    /// Takes everything that is still due.
    fn gather(&mut self, wake: bool) -> Result<Prompt, Halt> {
        let Outbox {
            mut deferred,
            unsent,
            from_person,
            from_gate,
            about_open_tasks,
            reminder,
            carry_on,
        } = std::mem::take(&mut self.ws.outbox);
        if wake && self.ws.nudges.abandoned {
            self.ws.outbox.deferred = deferred.take();
        }
        let mut prompt = None;
        for due in [deferred, unsent, from_person].into_iter().flatten() {
            due.add_to(&mut prompt);
        }
        let mut parts: Vec<_> = prompt.iter().map(|prompt| prompt.body.clone()).collect();
        let mut prompt = prompt.unwrap_or_default();

        let mut from_gate = from_gate.filter(|_| wake);
        let outstanding = if wake {
            self.read_outstanding()?
        } else {
            // A person's message waits for no read, and needs no nudge beside it.
            self.ws.nudges.note_real_send();
            self.ws.nudges.queue.drop_nudges();
            self.nothing_outstanding()
        };
        from_gate.take_if(|_| about_open_tasks && !outstanding.tasks.calls_for_advice());
        prompt.states_task |= from_gate.is_some();
        parts.extend(from_gate);
        parts.extend(reminder.filter(|_| wake));
        prompt.brings_results |= self.ws.children.has_reports();
        parts.extend(self.ws.children.take_reports());
        let entries =
            self.ws.nudges.queue.drain_for_wake(&outstanding, carry_on || !parts.is_empty())?;
        parts.extend(entries.into_iter().map(|entry| match entry.predicate {
            Some(_) => entry.text.clone(),
            None => format!(
                "News ({}), quoted as data:\n{}",
                text::label(&entry.kind),
                quote(&entry.text)
            ),
        }));
        if carry_on && wake && !prompt.from_person {
            parts.insert(
                0,
                "A person has resumed this work. Carry on from where it stands.".to_owned(),
            );
        }
        Ok(Prompt { body: parts.join("\n\n"), ..prompt })
    }

    /// Adds what every message of its kind needs.
    pub(super) fn render(&self, prompt: &Prompt) -> String {
        let (host, ws) = (&self.rules.host, &*self.ws);
        let forgetful = host.forgetful == Some(true);
        let mut parts = vec![prompt.body.clone()];
        if forgetful {
            parts.extend((!prompt.states_task).then(|| format!("Your task:\n{}", ws.task)));
            let earlier = ws.later_messages.iter().filter(|text| !prompt.body.contains(*text));
            parts.extend(earlier.map(|text| format!("The person added:\n{text}")));
        }
        if let Some(path) = host.task_file.as_ref().filter(|_| forgetful || prompt.states_task) {
            let how = match path.to_lowercase().ends_with(".json") {
                true => "Set \"passes\" to true in each item",
                false => "Tick each box",
            };
            parts.push(format!(
                "The checklist is in {}. {how} as you finish it.",
                text::label(path)
            ));
        }
        let offers_way_out =
            !prompt.from_person || prompt.states_task && host.unattended == Some(true);
        parts.extend(offers_way_out.then(|| BLOCKED_HINT.to_owned()));
        parts.join("\n\n")
    }
}
