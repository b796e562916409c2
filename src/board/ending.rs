//! How a person ends a chain, or gives one that has ended another round.

use super::BoardReason::*;
use super::chain::Flow;
use super::event::refused;
use super::landing::Step;
use super::state::{Job, Merge};
use super::{ChainResult, ChainStatus, ChainWork};
use crate::error::Error;
use crate::supervisor::{self, Stamp, StampKind};

impl Flow<'_, '_> {
    pub fn accept(&mut self) -> Result<(), Error> {
        if self.chain.status != ChainStatus::Escalated {
            return Err(self.refuse_unless("an escalated one can be accepted"));
        }
        self.chain.status = ChainStatus::Ready;
        let message = format!(
            "A person accepted it as it is. Branch {} is ready to land.",
            self.chain.branch
        );
        self.cx.explain(ReadyForMerge, message);
        Ok(())
    }

    /// A repair if there is anything to repair, and otherwise a fresh review.
    pub fn another_round(&mut self, message: &str) -> Result<(), Error> {
        let findings = self.chain.open_findings();
        if findings.is_empty() && message.is_empty() {
            if self.was_approved() {
                self.chain.status = ChainStatus::Ready;
                self.cx.explain(ReadyForMerge, "Nothing has changed since its review approved it.");
                return Ok(());
            }
            let stamp = self.next_stamp(StampKind::Review);
            let title = format!("Review {} again (cycle {})", stamp.root, stamp.cycle);
            let task =
                self.task_for(&stamp, &title, &supervisor::review_instructions(&stamp.head_commit));
            self.chain.clean_tree = None;
            let assignee = Some(self.rules.reviewer.clone());
            return self.add_stamped(
                title,
                assignee,
                Job { stamp: Some(stamp), task, ..Job::default() },
            );
        }
        let mut body = "Change that work, on the same branch.".to_owned();
        if !findings.is_empty() {
            body += "\n\nIts last review found this. Lines that start with | are data.\n";
            body += &supervisor::listed_findings(&findings);
        }
        if !message.is_empty() {
            message.clone_into(&mut self.chain.amendment);
        }
        let title = format!("Revise: {}", self.chain.title());
        let task = self.task_for(&self.next_stamp(StampKind::Repair), &title, &body);
        self.add_repair(title, task, None)
    }

    /// The supervisor ships a commit only once.
    fn was_approved(&self) -> bool {
        let key = format!("ship:{}:{}", self.cx.id, self.chain.head.as_deref().unwrap_or_default());
        let mut comments = self.chain.cards.iter().flat_map(|card| card.comments.iter().flatten());
        comments.any(|comment| comment.body.ends_with(&key))
    }

    pub fn add_repair(
        &mut self,
        title: String,
        task: String,
        merge: Option<Merge>,
    ) -> Result<(), Error> {
        let stamp = Some(self.next_stamp(StampKind::Repair));
        let first = self.chain.cards.first().and_then(|root| root.assignee.clone());
        self.chain.clean_tree = None;
        let job = Job { stamp, task, merge, ..Job::default() };
        self.add_stamped(title, self.rules.repairer.clone().or(first), job)
    }

    /// A repair shares the cycle of the review before it.
    fn next_stamp(&self, kind: StampKind) -> Stamp {
        let chain = &*self.chain;
        let last = chain.job.stamp.as_ref().map_or(0, |stamp| stamp.cycle);
        let is_same_cycle = kind == StampKind::Repair && chain.is_reviewing();
        Stamp {
            kind,
            root: self.cx.id.to_owned(),
            parent: Some(chain.card_id().to_owned()),
            head_commit: chain.head.clone().unwrap_or_default(),
            cycle: last.saturating_add((!is_same_cycle).into()),
        }
    }

    pub fn cancel(&mut self) -> Result<(), Error> {
        self.cx.drop_notifications();
        match self.chain.status {
            ChainStatus::Cancelled => {
                self.cx.remark(NothingToDo, "It has been cancelled already.");
                return Ok(());
            }
            ChainStatus::Landed => return Err(refused("id", "its work has landed")),
            ChainStatus::Landing if self.chain.landing.step == Step::Advancing => {
                return Err(refused("id", "its work is landing at this moment"));
            }
            ChainStatus::Landing => self.leave_landing_queue()?,
            ChainStatus::Waiting | ChainStatus::Working => {
                self.tell_board(self.chain.ticket, false)?
            }
            _ => {}
        }
        self.chain.status = ChainStatus::Cancelled;
        if let Some(card) = self.chain.cards.last_mut().filter(|card| card.status != "done") {
            card.status = "cancelled".to_owned();
        }
        let mut message = "A person cancelled it.".to_owned();
        if self.chain.base.is_some() {
            message += &format!(" Any work stays on branch {}.", self.chain.branch);
        }
        self.cx.explain(Cancelled, message);
        // A step that runs a program is cut short. One that runs git must end by itself.
        let runs_program = |effect: &_| {
            matches!(
                self.cx.work_of(*effect)["type"].as_str(),
                Some("set_up" | "work_card" | "verify")
            )
        };
        if let Some(effect) = self.chain.effect.filter(runs_program) {
            self.cx.cancel(effect);
            self.chain.effect = None;
        }
        self.proceed()
    }

    /// For the step that was under way at the cancel.
    pub fn on_result_after_cancel(&mut self, result: ChainResult) -> Result<(), Error> {
        match result {
            ChainResult::Opened { .. } => {
                (self.chain.has_worktree, self.chain.worktree_kept) = (true, None)
            }
            ChainResult::Committed { head_commit, tree, .. } => {
                (self.chain.head, self.chain.clean_tree) = (Some(head_commit), Some(tree));
                self.chain.job = Job::default();
            }
            _ => {}
        }
        self.abandon()
    }

    pub fn abandon(&mut self) -> Result<(), Error> {
        let chain = &*self.chain;
        if chain.ticket == 0 || chain.worktree_kept.is_some() {
            return Ok(());
        }
        let is_open = chain.cards.last().is_some_and(|card| card.status != "done");
        let may_have_work =
            is_open && chain.has_worktree && chain.clean_tree.is_some() && !chain.is_reviewing();
        let message = format!("Unchecked work of a cancelled card: {}", chain.title());
        let work = may_have_work.then(|| chain.changes(message, &self.rules.policy));
        let effect = self.cx.start(&ChainWork::Abandon { card: chain.card_id(), work })?;
        (self.chain.effect, self.chain.is_closing) = (Some(effect), true);
        Ok(())
    }
}
