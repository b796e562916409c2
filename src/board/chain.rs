//! A chain's machine, and the stages that its last card moves through.

use super::BoardReason::*;
use super::landing::Step;
use super::slots::{SlotEvent, Ticket};
use super::state::Job;
use super::{Agents, BoardPolicy, Chain, ChainResult, ChainStatus};
use crate::error::Error;
use crate::machine::{
    Context, Description, Halt, Machine, Notifier, NotifyEvent, Trigger, backoff_ms,
};
use crate::supervisor::{Card, Comment};
use crate::{codec, text};
use serde_json::Value;

pub struct Chains {
    pub policy: BoardPolicy,
    pub agents: Agents,
    pub reviewer: String,
    pub repairer: Option<String>,
    /// The policy's own limit, which a card cannot raise.
    pub max_wakes: u32,
    pub revised: bool,
    pub notifier: Notifier,
}

/// A chain at work on one decision.
pub(super) struct Flow<'a, 'cx> {
    pub chain: &'a mut Chain,
    pub rules: &'a Chains,
    pub cx: &'a mut Context<'cx>,
}

impl Machine for Chains {
    type State = Chain;

    fn step(&self, chain: &mut Chain, trigger: Trigger, cx: &mut Context) -> Result<(), Halt> {
        use ChainStatus::{Blocked, Deciding, Escalated, Landing, Ready, Working};
        // A new chain is blocked only as a proposal, which no one is waiting on.
        let before = (!chain.cards.is_empty()).then_some(chain.status);
        // The one effect of a chain that has ended is the removal of its worktree.
        chain.is_closing |= chain.effect.is_some() && matches!(before, Some(Ready | Escalated));
        let standing = chain.standing();
        let mut flow = Flow { chain, rules: self, cx };
        match trigger {
            Trigger::Event(event) => flow.on_event(codec::read_tagged(event)?)?,
            Trigger::Result(effect, result) if flow.chain.effect == Some(effect) => {
                flow.chain.effect = None;
                flow.take_result(codec::read_tagged(result)?)?;
            }
            Trigger::Lost { effect, attempt, cause } => {
                flow.cx.postpone(effect, backoff_ms(1_000, attempt));
                flow.cx.remark(
                    WorkLost,
                    format!("A step was cut off, and will be repeated: {}.", text::label(cause)),
                );
            }
            _ => {}
        }
        let status = flow.chain.status;
        if flow.chain.standing() != standing || before == Some(Landing) && status != Landing {
            flow.report_to(&flow.chain.followers.clone())?;
        }
        // A person knows of what they did themselves.
        let event = match (before, status) {
            (Some(Working), Blocked) => NotifyEvent::NeedsHuman,
            (Some(Deciding), Ready) => NotifyEvent::Ready,
            (Some(Working | Deciding), Escalated) => NotifyEvent::Escalated,
            _ => return Ok(()),
        };
        let card = if event == NotifyEvent::Ready { cx.id } else { chain.card_id() };
        let notes: Vec<_> = chain.notes.iter().map(|note| note.message.clone()).collect();
        Ok(self.notifier.tell(cx, event, self.describe(chain), card, &notes)?)
    }

    fn describe(&self, chain: &Chain) -> Description {
        Description {
            status: chain.status.into(),
            title: chain.title().to_owned(),
            dir: Some(chain.dir.clone()),
            turns: 0,
        }
    }
}

impl Flow<'_, '_> {
    fn take_result(&mut self, result: ChainResult) -> Result<(), Error> {
        if std::mem::take(&mut self.chain.is_closing) {
            self.note_closed(result);
            return if self.chain.status == ChainStatus::Cancelled {
                Ok(())
            } else {
                self.proceed()
            };
        }
        match self.chain.status {
            ChainStatus::Landing => self.on_landing_result(result),
            ChainStatus::Cancelled => self.on_result_after_cancel(result),
            _ => self.on_result(result),
        }
    }

    fn note_closed(&mut self, result: ChainResult) {
        match result {
            ChainResult::Closed { kept: Some(cause), .. } | ChainResult::Error { cause } => {
                let cause = text::cut_line(&cause, 1_000);
                let message = format!("The worktree was kept: {cause}.");
                self.chain.worktree_kept = Some(message.clone());
                self.cx.remark(WorktreeKept, message);
            }
            closed => {
                if let ChainResult::Closed { head: Some(head), .. } = closed {
                    self.chain.head = Some(head);
                }
                self.chain.has_worktree = false;
                self.cx.remark(WorktreeRemoved, "The worktree is removed. The branch stays.");
            }
        }
    }

    /// Starts what the status calls for, unless an earlier step has yet to end.
    pub fn proceed(&mut self) -> Result<(), Error> {
        match self.chain.status {
            _ if self.chain.effect.is_some() => Ok(()),
            ChainStatus::Working => self.begin(),
            ChainStatus::Landing if self.chain.landing.step == Step::Merging => self.merge(),
            ChainStatus::Cancelled => self.abandon(),
            _ => Ok(()),
        }
    }

    pub fn add_card(&mut self, card: Card, job: Job) {
        self.chain.cards.push(Card { created_at: Some(self.cx.now / 1000), ..card });
        self.chain.job = job;
    }

    pub fn set_stage(&mut self, status: ChainStatus, card_status: &str) {
        self.chain.status = status;
        self.chain
            .cards
            .last_mut()
            .into_iter()
            .for_each(|card| card.status = card_status.to_owned());
    }

    pub fn tell_board(&mut self, number: u32, wanted: bool) -> Result<(), Error> {
        self.tell_queue(&self.chain.board.clone(), number, wanted)
    }

    pub fn tell_queue(&mut self, queue: &str, number: u32, wanted: bool) -> Result<(), Error> {
        let ticket = Ticket { chain: format!("chain/{}", self.cx.id), number };
        self.cx.send(queue, &SlotEvent { ticket, wanted })
    }

    pub fn ask_for_slot(&mut self) -> Result<(), Error> {
        self.chain.ticket = self.chain.ticket.wrapping_add(1);
        self.set_stage(ChainStatus::Waiting, "ready");
        self.cx
            .explain(AwaitingWorker, format!("Card {} waits for a worker.", self.chain.card_id()));
        self.tell_board(self.chain.ticket, true)
    }

    pub fn complete(&mut self, result: Value) -> Result<(), Error> {
        self.set_stage(ChainStatus::Deciding, "done");
        if let Some(card) = self.chain.cards.last_mut() {
            (card.result, card.completed_at) = (result, Some(self.cx.now / 1000));
        }
        self.cx.explain(
            AwaitingSupervisor,
            format!("Card {} is done, and waits for the supervisor.", self.chain.card_id()),
        );
        self.tell_board(self.chain.ticket, false)
    }

    pub fn block(&mut self, cause: &str) -> Result<(), Error> {
        let cause = text::cut_line(cause, 1_000);
        let cause = cause.trim_end_matches('.');
        let end = if text::ends_in_question(cause) { "" } else { "." };
        let message = format!("Card {} is blocked: {cause}{end}", self.chain.card_id());
        self.set_stage(ChainStatus::Blocked, "blocked");
        if let Some(card) = self.chain.cards.last_mut() {
            let comment = Comment { author: "afterturn".to_owned(), body: message.clone() };
            crate::push_bounded(card.comments.get_or_insert_default(), comment, 100);
        }
        self.cx.explain(CardBlocked, message);
        self.tell_board(self.chain.ticket, false)
    }
}
