//! Takes a card that has a worker through its worktree and workstream to a report.

use super::BoardReason::*;
use super::chain::Flow;
use super::state::Job;
use super::work::{CardEvent, Changes, Start};
use super::{BoardPolicy, Chain, ChainResult, ChainStatus, ChainWork};
use crate::error::Error;
use crate::{supervisor, text};
use serde_json::Value;

const QUOTED_REVIEW_BYTES: usize = 16_000;

impl Chain {
    fn start(&self) -> Start<'_> {
        let was_kept = self.worktree_kept.is_some();
        match (&self.job.merge, self.head.as_deref()) {
            (Some(merge), _) => Start::Commit { commit: &merge.onto, was_kept },
            (None, Some(head)) if self.cards.len() > 1 => Start::Branch { head, was_kept },
            _ => Start::Checkout {
                heads: self.after.iter().filter_map(|it| it.head.as_deref()).collect(),
                base: self.base.as_deref(),
            },
        }
    }

    pub(super) fn changes<'a>(&'a self, message: String, policy: &'a BoardPolicy) -> Changes<'a> {
        let (branch, head, clean_tree) = self.last_finished();
        let merge = self.job.merge.as_ref();
        Changes {
            branch,
            message,
            since: merge.map_or(head, |merge| &merge.onto),
            merged: merge.map(|merge| merge.head.as_str()),
            start_tree: self.job.start_tree.as_deref().unwrap_or(clean_tree),
            check_spans: &self.job.check_spans,
            copy_files: policy.copied(),
        }
    }
}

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
        let Job { task, begun, message, repin, shown_tree, .. } = &chain.job;
        let restated = format!("{task}\n\n{message}");
        let work = if chain.clean_tree.is_none() {
            self.cx.explain(
                PreparingWorktree,
                format!("Preparing a worktree on branch {}.", chain.branch),
            );
            ChainWork::OpenWorktree {
                branch: &chain.branch,
                copy_files: self.rules.policy.copied(),
                start: self.rules.revised.then(|| chain.start()),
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
                    .chain(begun.then_some(CardEvent::Resume {
                        repin: *repin,
                        tree: shown_tree.as_deref(),
                    }))
                    .collect(),
                is_review: chain.is_reviewing(),
                max_wakes: chain.max_turns.saturating_sub(1).min(self.rules.max_wakes.into()),
                merging: chain.job.merge.as_ref().map(|merge| merge.head.as_str()),
            }
        };
        self.chain.effect = Some(self.cx.start(&work)?);
        Ok(())
    }

    pub fn on_result(&mut self, result: ChainResult) -> Result<(), Error> {
        let chain = &mut *self.chain;
        let work = match result {
            ChainResult::Error { cause } => return self.block(&cause),
            ChainResult::Opened { base, target, tip, files } => {
                if let Some(merge) = &mut chain.job.merge {
                    merge.head = tip.unwrap_or(merge.head.clone());
                    (chain.base, chain.head) = (Some(base), Some(merge.head.clone()));
                } else if chain.cards.len() > 1 {
                    chain.head = Some(base);
                } else {
                    (chain.head, chain.target) = (tip.or(Some(base.clone())), target);
                    chain.base = Some(base);
                }
                (chain.has_worktree, chain.worktree_kept) = (true, None);
                let policy = &self.rules.policy;
                ChainWork::SetUp {
                    command: policy.setup_for(&files),
                    timeout_seconds: policy.setup_seconds(),
                }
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
                // The gate has just judged all of the work again.
                if chain.job.merge.is_some() {
                    chain.notes.clear();
                }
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
                        work: chain.changes(message, &self.rules.policy),
                        checked_tree,
                    }
                }
            }
            ChainResult::Committed { changed_files, .. }
                if changed_files.is_empty() && chain.job.stamp.is_none() =>
            {
                return self.block("the agent changed nothing");
            }
            ChainResult::Committed { changed_files, .. }
                if changed_files.is_empty() && chain.job.merge.is_some() =>
            {
                return self.block(
                    "the merge kept none of its work. If that is no longer needed, cancel it",
                );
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
                if self.rules.revised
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
            _ => return self.block("its host gave the answer to another step"),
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
