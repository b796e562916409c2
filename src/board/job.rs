//! Takes a card that has a worker through its worktree and workstream to a report.

use super::BoardReason::*;
use super::chain::Flow;
use super::state::Job;
use super::work::CardEvent;
use super::{ChainResult, ChainStatus, ChainWork};
use crate::error::Error;
use crate::{supervisor, text};
use serde_json::Value;
use std::num::NonZeroU32;

const QUOTED_REVIEW_BYTES: usize = 16_000;

impl Flow<'_, '_> {
    pub fn begin(&mut self) -> Result<(), Error> {
        // Nobody has named an agent for a proposal.
        if let Some(card) = self.chain.cards.last_mut().filter(|card| card.assignee.is_none()) {
            let Some(name) = self.rules.agents.workers(&self.rules.reviewer).next() else {
                return self.block("there is no agent under agents: in afterturn.yaml");
            };
            card.assignee = Some(name.to_owned());
        }
        let chain = &*self.chain;
        let assignee =
            chain.cards.last().and_then(|card| card.assignee.as_deref()).unwrap_or_default();
        let command = match self.rules.agents.command(assignee) {
            Ok(command) => command,
            Err(cause) => return self.block(&cause),
        };
        let Job { task, begun, message, repin, .. } = &chain.job;
        let restated = format!("{task}\n\n{message}");
        let work = if chain.clean_tree.is_none() {
            self.cx.explain(
                PreparingWorktree,
                format!("Preparing a worktree on branch {}.", chain.branch),
            );
            ChainWork::OpenWorktree {
                branch: &chain.branch,
                copy_files: self.rules.policy.copied(),
            }
        } else {
            self.cx.explain(
                CardRunning,
                format!("{} is working on card {}.", text::label(assignee), chain.card_id()),
            );
            let text = if *begun { message } else { restated.trim_end() };
            let events = (!text.is_empty()).then_some(CardEvent::HumanMessage { text }).into_iter();
            ChainWork::WorkCard {
                card: chain.card_id(),
                command,
                event_id: match chain.job.was_unclear {
                    true => format!("ticket-{}-again", chain.ticket),
                    false => format!("ticket-{}", chain.ticket),
                },
                events: events
                    .chain(begun.then_some(CardEvent::Resume { repin: *repin }))
                    .collect(),
                is_review: chain.is_reviewing(),
                max_wakes: chain.max_turns.saturating_sub(1).min(self.rules.max_wakes.into()),
            }
        };
        self.chain.effect = Some(self.cx.start(&work)?);
        Ok(())
    }

    pub fn on_result(&mut self, result: ChainResult) -> Result<(), Error> {
        let chain = &mut *self.chain;
        let is_over = matches!(chain.status, ChainStatus::Ready | ChainStatus::Escalated);
        let work = match result {
            ChainResult::Closed { kept: Some(cause) } | ChainResult::Error { cause } if is_over => {
                let message = format!(
                    "The worktree was kept: {}.",
                    text::cut_chars(&text::one_line(&cause), 1_000)
                );
                chain.worktree_kept = Some(message.clone());
                self.cx.remark(WorktreeKept, message);
                return Ok(());
            }
            ChainResult::Closed { .. } => {
                chain.has_worktree = false;
                self.cx.remark(WorktreeRemoved, "The worktree is removed. The branch stays.");
                return Ok(());
            }
            ChainResult::Error { cause } => return self.block(&cause),
            ChainResult::Opened { base, files } => {
                (chain.base, chain.head, chain.has_worktree) =
                    (Some(base.clone()), Some(base), true);
                let timeout_seconds =
                    self.rules.policy.setup_timeout_seconds.map_or(900, NonZeroU32::get);
                ChainWork::SetUp { command: self.rules.policy.setup_for(&files), timeout_seconds }
            }
            ChainResult::SetUp { tree } => {
                chain.clean_tree = Some(tree);
                return self.begin();
            }
            ChainResult::Stopped { cause, start_tree } => {
                chain.job.note_settled(true, start_tree);
                return self.block(&cause);
            }
            ChainResult::Finished { answer, start_tree, checked_tree, check_spans, notes } => {
                chain.notes.extend(notes.into_iter().flatten());
                chain.job.note_settled(false, start_tree);
                chain.job.answer = answer;
                chain.job.check_spans.extend(check_spans);
                let (branch, commit, clean_tree) = chain.last_finished();
                if chain.is_reviewing() {
                    ChainWork::Inspect { branch, commit, clean_tree }
                } else {
                    let message =
                        chain.cards.last().and_then(|card| card.title.clone()).unwrap_or_default();
                    ChainWork::Commit {
                        branch,
                        message,
                        since: commit,
                        start_tree: chain.job.start_tree.as_deref().unwrap_or(clean_tree),
                        checked_tree,
                        check_spans: &chain.job.check_spans,
                        copy_files: self.rules.policy.copied(),
                    }
                }
            }
            ChainResult::Committed { changed_files, .. }
                if changed_files.is_empty() && chain.job.stamp.is_none() =>
            {
                return self.block("the agent changed nothing");
            }
            ChainResult::Committed { head_commit, mut changed_files, tree } => {
                changed_files.truncate(1_000);
                let mut report = Value::Object(Default::default());
                report["changed_files"] = changed_files.into();
                report["head_commit"] = head_commit.as_str().into();
                report["pull_request"] = chain.branch.as_str().into();
                (chain.head, chain.clean_tree) = (Some(head_commit), Some(tree));
                return self.complete(report);
            }
            ChainResult::Inspected { changed } if changed.is_empty() => {
                let answer = std::mem::take(&mut chain.job.answer);
                if self.rules.asks_again
                    && !chain.job.was_unclear
                    && !supervisor::has_clear_verdict(&answer)
                {
                    return self.ask_again(&answer);
                }
                return self.complete(answer.into());
            }
            ChainResult::Inspected { changed } => {
                chain.job.answer = text::some_of(&changed, 6);
                let (branch, commit, clean_tree) = chain.last_finished();
                ChainWork::Reset { branch, commit, clean_tree }
            }
            ChainResult::Reset {} => return self.escalate_review(),
        };
        let effect = self.cx.start(&work)?;
        self.chain.effect = Some(effect);
        Ok(())
    }

    /// The reviewer may have forgotten its answer, so that is quoted after the card.
    fn ask_again(&mut self, answer: &str) -> Result<(), Error> {
        self.chain.job.was_unclear = true;
        self.chain.job.message = format!(
            "Your review, quoted below, gives no clear verdict. Answer again, and end with the \
             report.\n{}",
            text::cut_bytes(&text::quote(answer), QUOTED_REVIEW_BYTES)
        );
        self.cx
            .remark(VerdictUnclear, "The review gives no clear verdict, and is asked once more.");
        self.begin()
    }

    fn escalate_review(&mut self) -> Result<(), Error> {
        self.set_stage(ChainStatus::Deciding, "blocked");
        self.tell_board(self.chain.ticket, false)?;
        let card = self.chain.card_id().to_owned();
        let key = format!("escalate:{card}:review_changed_files:{}", self.cx.now / 1000);
        let comment = format!(
            "supervisor: this needs a person (review_changed_files). These were reset: {}.",
            self.chain.job.answer
        );
        self.on_comment(&card, supervisor::signed(&comment, &key))
    }
}
