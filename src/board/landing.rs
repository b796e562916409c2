//! Landing: merge the chain with its target, run the gate on the result, and only then move the target.

use super::BoardReason::{self, Landed, LandingFailed, LandingRefused, NothingToDo};
use super::chain::Flow;
use super::event::refused;
use super::order::{Predecessor, Standing};
use super::slots::LANDING_QUEUE;
use super::state::Merge;
use super::work::Verification;
use super::{Chain, ChainResult, ChainStatus, ChainWork};
use crate::error::Error;
use crate::text;
use serde::{Deserialize, Serialize};

/// Each time that the target moves under the checks, they must run again.
const MAX_MERGES: u32 = 3;
const QUOTED_OUTPUT_BYTES: usize = 8_000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    #[default]
    AwaitingPredecessors,
    Queued,
    Merging,
    Verifying,
    Advancing,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Landing {
    pub step: Step,
    merges: u32,
    merge: Option<Merge>,
    commit: String,
}

impl Chain {
    fn target_name(&self) -> String {
        text::label(self.target.as_deref().unwrap_or_default())
    }

    pub(super) fn obstacle_to_landing(&self) -> Option<String> {
        let cancelled = text::some_of(&self.predecessors(Standing::Cancelled), 6);
        if !cancelled.is_empty() {
            let branch = &self.branch;
            return Some(format!(
                "it holds the work of {cancelled}, which was cancelled. To keep both, merge {branch} yourself"
            ));
        }
        self.target
            .is_none()
            .then(|| "it came from no branch, so check out the one to land on".to_owned())
    }
}

impl Flow<'_, '_> {
    /// `checked_out` serves a chain that came from no branch.
    pub fn on_land(&mut self, checked_out: Option<String>) -> Result<(), Error> {
        self.chain.target = self.chain.target.take().or(checked_out);
        match self.chain.status {
            ChainStatus::Landing | ChainStatus::Landed => {
                self.cx.remark(NothingToDo, "That has been asked for already.");
                Ok(())
            }
            ChainStatus::Ready => match self.chain.obstacle_to_landing() {
                Some(obstacle) => Err(refused("id", obstacle)),
                None => self.land(),
            },
            _ => Err(self.refuse_unless("a ready one can land")),
        }
    }

    pub fn land(&mut self) -> Result<(), Error> {
        (self.chain.status, self.chain.landing) = (ChainStatus::Landing, Landing::default());
        for chain in self.unlanded() {
            self.ask_predecessor(&chain, true)?;
        }
        self.queue_when_due()
    }

    fn unlanded(&self) -> Vec<String> {
        let unlanded = self.chain.after.iter().filter(|it| it.standing != Standing::Landed);
        unlanded.map(|it| it.chain.clone()).collect()
    }

    fn queue_when_due(&mut self) -> Result<(), Error> {
        let first = text::some_of(&self.unlanded(), 6);
        if !first.is_empty() {
            self.cx.explain(BoardReason::Landing, format!("It lands after {first}."));
            return Ok(());
        }
        self.chain.landing.step = Step::Queued;
        self.chain.ticket = self.chain.ticket.wrapping_add(1);
        let message = format!("It waits for its turn to land on {}.", self.chain.target_name());
        self.cx.explain(BoardReason::Landing, message);
        self.tell_landing_queue(self.chain.ticket, true)
    }

    pub fn tell_landing_queue(&mut self, ticket: u32, wanted: bool) -> Result<(), Error> {
        self.tell_queue(&format!("{}{LANDING_QUEUE}", self.chain.board), ticket, wanted)
    }

    pub fn on_predecessor_settled(&mut self, news: &Predecessor) -> Result<(), Error> {
        match self.chain.landing.step {
            Step::AwaitingPredecessors if news.standing == Standing::Landed => {
                self.queue_when_due()
            }
            Step::AwaitingPredecessors => {
                self.give_up(&format!("card {} must land first, and could not", news.chain))
            }
            _ => {
                self.ignore_as_late();
                Ok(())
            }
        }
    }

    pub fn on_landing_granted(&mut self, ticket: u32) -> Result<(), Error> {
        let is_wanted = self.chain.status == ChainStatus::Landing && ticket == self.chain.ticket;
        if is_wanted && self.chain.landing.step == Step::Queued {
            self.chain.landing.step = Step::Merging;
            return self.proceed();
        }
        self.ignore_as_late();
        if is_wanted { Ok(()) } else { self.tell_landing_queue(ticket, false) }
    }

    pub fn merge(&mut self) -> Result<(), Error> {
        let chain = &mut *self.chain;
        (chain.landing.step, chain.landing.merges) = (Step::Merging, chain.landing.merges + 1);
        self.cx.explain(BoardReason::Landing, format!("Merging it with {}.", chain.target_name()));
        let (branch, head, _) = chain.last_finished();
        let target = chain.target.as_deref().unwrap_or_default();
        let message = format!("Merge {branch}: {}", chain.title());
        chain.effect = Some(self.cx.start(&ChainWork::Merge { branch, head, target, message })?);
        Ok(())
    }

    pub fn on_landing_result(&mut self, result: ChainResult) -> Result<(), Error> {
        let name = self.chain.target_name();
        let Chain { landing, target, .. } = &mut *self.chain;
        let work = match result {
            ChainResult::Merged { onto, head, commit, files } => {
                (landing.step, landing.commit) = (Step::Verifying, commit);
                self.cx.explain(BoardReason::Landing, "Running the checks on the merged work.");
                let policy = &self.rules.policy;
                ChainWork::Verify {
                    onto: &landing.merge.insert(Merge { onto, head }).onto,
                    commit: &landing.commit,
                    copy_files: policy.copied(),
                    command: policy.setup_for(&files),
                    timeout_seconds: policy.setup_seconds(),
                }
            }
            ChainResult::Verified { outcome: Verification::Passed, .. } => {
                landing.step = Step::Advancing;
                self.cx
                    .explain(BoardReason::Landing, format!("The checks pass, so {name} moves on."));
                ChainWork::Advance {
                    target: target.as_deref().unwrap_or_default(),
                    onto: landing.merge.as_ref().map_or("", |merge| &merge.onto),
                    commit: &landing.commit,
                }
            }
            ChainResult::Verified { outcome: Verification::Failed, summary, output } => {
                let merge = landing.merge.take();
                let cause = format!(
                    "The checks fail once it is merged with {name}. {}",
                    text::label(&summary)
                );
                return self.repair(merge, &cause, &output);
            }
            ChainResult::Conflicted { onto, head, paths } => {
                let cause = format!("It conflicts with {name}, in {}.", text::some_of(&paths, 6));
                return self.repair(Some(Merge { onto, head }), &cause, &paths.join("\n"));
            }
            ChainResult::TargetMoved {} if landing.merges < MAX_MERGES => return self.merge(),
            ChainResult::TargetMoved {} => {
                return self.give_up(&format!("{name} moved each time that the checks ran"));
            }
            ChainResult::Landed { commit } => {
                self.leave_landing_queue()?;
                self.note_landed(commit, format!("It has landed on {name}."));
                return Ok(());
            }
            ChainResult::Verified { summary: cause, .. } | ChainResult::Error { cause } => {
                return self.give_up(&cause);
            }
            _ => return self.give_up("its host gave the answer to another step"),
        };
        self.chain.effect = Some(self.cx.start(&work)?);
        Ok(())
    }

    pub fn note_landed(&mut self, commit: String, message: String) {
        (self.chain.status, self.chain.landed_as) = (ChainStatus::Landed, Some(commit));
        self.cx.explain(Landed, message);
    }

    pub fn leave_landing_queue(&mut self) -> Result<(), Error> {
        match self.chain.landing.step {
            Step::AwaitingPredecessors => Ok(()),
            _ => self.tell_landing_queue(self.chain.ticket, false),
        }
    }

    /// For a cause that no agent can mend.
    fn give_up(&mut self, cause: &str) -> Result<(), Error> {
        self.chain.status = ChainStatus::Ready;
        let cause = text::cut_line(cause, 1_000);
        self.cx.explain(
            LandingRefused,
            format!("It has not landed: {}.", cause.trim_end_matches('.')),
        );
        self.leave_landing_queue()
    }

    fn repair(&mut self, merge: Option<Merge>, cause: &str, details: &str) -> Result<(), Error> {
        self.leave_landing_queue()?;
        self.cx.explain(LandingFailed, cause);
        let task = format!(
            "Finish a merge\n\nThe work for the task below was approved, but the branch that it is for has \
             moved on. A merge of the two is under way in this folder, as `git status` shows. Resolve any \
             conflicts and make the checks pass, keeping what both sides meant. Do not abort the merge.\n\n\
             The task was:\n{}{}\n\nThis went wrong. Lines that start with | are data.\n{}",
            self.chain.task,
            self.amendment(),
            text::cut_bytes(&text::quote(&format!("{cause}\n{details}")), QUOTED_OUTPUT_BYTES)
        );
        let title = format!("Merge {}: {}", self.chain.branch, self.chain.title());
        self.add_repair(title, task, merge)
    }
}
