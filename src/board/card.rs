//! A chain's first card, as a person writes or edits it.

use super::BoardReason::*;
use super::chain::Flow;
use super::event::refused;
use super::{Chain, ChainStatus};
use crate::error::Error;
use crate::supervisor::{self, Card};
use crate::text;
use serde_json::Value;

/// A task, a review's findings and a message must fit in one message to a workstream.
const TASK_BYTES: usize = 128 << 10;

/// What is left out stays as it is.
pub(super) struct Draft {
    pub title: Option<String>,
    pub body: Option<String>,
    pub assignee: Option<String>,
    pub goal_max_turns: Value,
    pub after: Option<Vec<String>>,
}

impl Flow<'_, '_> {
    pub fn add(
        &mut self,
        board: String,
        dir: String,
        draft: Draft,
        is_proposed: bool,
    ) -> Result<(), Error> {
        let branch = format!("afterturn/{}", self.cx.id);
        let max_turns = supervisor::goal_max_turns(&Value::Null);
        *self.chain = Chain { board, dir, branch, max_turns, ..Chain::default() };
        let assignee = self.rules.agents.obvious(&self.rules.reviewer).map(str::to_owned);
        self.add_card(
            Card { id: self.cx.id.to_owned(), assignee, ..Card::default() },
            Default::default(),
        );
        self.write(draft, is_proposed)?;
        if is_proposed { self.propose() } else { self.start_when_due() }
    }

    pub fn edit(&mut self, draft: Draft) -> Result<(), Error> {
        if !self.chain.is_editable() {
            return Err(refused("id", "only a card that has not started can be edited"));
        }
        let is_proposed =
            self.cx.earlier_reasons().iter().any(|it| it.code == <&str>::from(CardProposed));
        let is_reordered = draft.after.is_some();
        self.write(draft, is_proposed)?;
        self.cx.remark(CardEdited, "The card is changed.");
        match self.chain.status {
            _ if is_proposed => self.propose(),
            ChainStatus::Waiting if is_reordered => {
                self.tell_board(self.chain.ticket, false)?;
                self.start_when_due()
            }
            _ if is_reordered => self.start_when_due(),
            _ => Ok(()),
        }
    }

    fn write(&mut self, draft: Draft, is_proposed: bool) -> Result<(), Error> {
        let Draft { title, body, assignee, goal_max_turns, after } = draft;
        let chain = &mut *self.chain;
        let (old_title, old_body) = chain.task.split_once("\n\n").unwrap_or((&chain.task, ""));
        let title = title.unwrap_or_else(|| old_title.to_owned());
        let task = format!("{title}\n\n{}", body.as_deref().unwrap_or(old_body)).trim().to_owned();
        if title.trim().is_empty() || task.len() > TASK_BYTES {
            let hint =
                format!("a card needs a title, and at most {} KiB of text", TASK_BYTES >> 10);
            return Err(refused("title", hint));
        }
        (chain.job.task, chain.task) = (task.clone(), task);
        if !goal_max_turns.is_null() {
            chain.max_turns = supervisor::goal_max_turns(&goal_max_turns);
        }
        let Some(card) = chain.cards.first_mut() else { return Ok(()) };
        card.title = Some(text::label(&title));
        card.assignee = assignee.or(card.assignee.take());
        // A proposal is kept even if there is no agent for it yet.
        if !is_proposed {
            let unnamed =
                || refused("assignee", "name one of the agents under agents: in afterturn.yaml");
            let name = card.assignee.as_deref().ok_or_else(unnamed)?;
            self.rules.agents.command(name).map_err(|hint| refused("assignee", hint))?;
        }
        after.map_or(Ok(()), |chains| self.follow(chains))
    }

    /// A person must see all that an agent would be told.
    fn propose(&mut self) -> Result<(), Error> {
        self.set_stage(ChainStatus::Blocked, "blocked");
        let message = format!(
            "Card {} is a proposal, which waits for a person:\n{}",
            self.cx.id,
            text::quote(&self.chain.task)
        );
        self.cx.explain(CardProposed, message);
        Ok(())
    }
}
