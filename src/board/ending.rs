//! How a chain ends: by the supervisor's comment, or by a person who accepts or cancels it.

use super::BoardReason::*;
use super::chain::Flow;
use super::event::refused;
use super::landing::Step;
use super::state::Job;
use super::{ChainResult, ChainStatus, ChainWork};
use crate::error::Error;
use crate::supervisor::{self, AUTHOR, Comment};
use crate::text;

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

    /// The comment and the chain's end are one commit, so a crash cannot part them.
    pub fn on_comment(&mut self, card: &str, body: String) -> Result<(), Error> {
        let key = supervisor::key_in(&body).unwrap_or_default();
        let end = match key.split(':').next() {
            Some("ship") => Some((
                ChainStatus::Ready,
                ReadyForMerge,
                format!("Ready for a person to merge branch {}.", self.chain.branch),
            )),
            Some("escalate") => Some((
                ChainStatus::Escalated,
                Escalated,
                text::label(body.lines().next().unwrap_or_default()),
            )),
            _ => None,
        };
        let card = self
            .chain
            .cards
            .iter_mut()
            .find(|known| known.id == card)
            .ok_or_else(|| refused("card", "there is no such card"))?;
        let comments = card.comments.get_or_insert_default();
        if comments.iter().all(|comment| comment.body != body) {
            comments.push(Comment { author: AUTHOR.to_owned(), body });
        }
        let Some((status, reason, message)) =
            end.filter(|_| self.chain.status == ChainStatus::Deciding)
        else {
            self.cx.remark(CommentAdded, "The comment is on its card.");
            return Ok(());
        };
        self.chain.status = status;
        self.cx.explain(reason, message);
        let (branch, commit, clean_tree) = self.chain.last_finished();
        self.chain.effect =
            Some(self.cx.start(&ChainWork::CloseWorktree { branch, commit, clean_tree })?);
        Ok(())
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
