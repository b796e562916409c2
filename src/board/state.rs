//! What a chain remembers.

use crate::gate::audit::Note;
use crate::machine::EffectId;
use crate::supervisor::{Card, Stamp, StampKind};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChainStatus {
    /// For a worker.
    #[default]
    Waiting,
    Working,
    /// Its last card is done, and the supervisor has yet to say what follows.
    Deciding,
    Blocked,
    Ready,
    Escalated,
}

/// The card that is being worked on, which is always the chain's last.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub stamp: Option<Stamp>,
    pub task: String,
    /// Whether its workstream has been given the task and has not finished it.
    pub begun: bool,
    /// What a person said when they resumed it, until its workstream has heard it.
    pub message: String,
    pub repin: bool,
    /// The fingerprint before its first turn. What was untracked then is not its work.
    pub start_tree: Option<String>,
    /// The fingerprints before and after each run of its checks, in turn.
    pub check_spans: Vec<String>,
    pub answer: String,
    /// Its review gave no clear verdict, and has been asked for once more.
    pub was_unclear: bool,
}

impl Job {
    /// A task that is started again keeps its first fingerprint, so that no work falls between.
    pub(super) fn note_settled(&mut self, begun: bool, start_tree: Option<String>) {
        (self.begun, self.message, self.repin) = (begun, String::new(), false);
        self.start_tree = self.start_tree.take().or(start_tree);
    }
}

#[derive(Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "ChainState")]
pub struct Chain {
    pub status: ChainStatus,
    /// The root first.
    pub cards: Vec<Card>,
    /// The project's folder in the user's checkout.
    pub dir: String,
    pub branch: String,
    /// The commit that the branch started from.
    pub base: Option<String>,
    pub head: Option<String>,
    pub has_worktree: bool,
    /// What the gate noted about the work so far, for its reviewer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub notes: Vec<Note>,
    /// Why it still has one although it is finished, as a sentence.
    pub worktree_kept: Option<String>,
    #[ts(skip)]
    pub board: String,
    #[ts(skip)]
    pub task: String,
    #[ts(skip)]
    pub max_turns: u64,
    /// The worktree's fingerprint after its setup, or after the last card that finished.
    #[ts(skip)]
    pub clean_tree: Option<String>,
    #[ts(skip)]
    pub ticket: u32,
    #[ts(skip)]
    pub effect: Option<EffectId>,
    #[ts(skip)]
    pub job: Job,
}

impl Chain {
    pub(super) fn card_id(&self) -> &str {
        self.cards.last().map_or("", |card| &card.id)
    }

    pub(super) fn is_reviewing(&self) -> bool {
        self.job.stamp.as_ref().is_some_and(|stamp| stamp.kind == StampKind::Review)
    }

    /// The branch, commit and fingerprint at which the last finished card left the worktree.
    pub(super) fn last_finished(&self) -> (&str, &str, &str) {
        (
            &self.branch,
            self.head.as_deref().unwrap_or_default(),
            self.clean_tree.as_deref().unwrap_or_default(),
        )
    }
}
