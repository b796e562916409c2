//! What a chain remembers.

use super::landing::Landing;
use super::order::Predecessor;
use crate::gate::audit::Note;
use crate::machine::EffectId;
use crate::supervisor::{self, Card, Stamp, StampKind};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChainStatus {
    /// It waits for the chains that it follows.
    Pending,
    /// For a worker.
    #[default]
    Waiting,
    Working,
    /// Its last card is done, and the supervisor has yet to say what follows.
    Deciding,
    Blocked,
    Ready,
    Escalated,
    Landing,
    Landed,
    Cancelled,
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
    pub shown_tree: Option<String>,
    /// The fingerprint before its first turn. What was untracked then is not its work.
    pub start_tree: Option<String>,
    /// The fingerprints before and after each run of its checks, in turn.
    pub check_spans: Vec<String>,
    pub answer: String,
    /// Its review gave no clear verdict, and has been asked for once more.
    pub was_unclear: bool,
    /// For the repair of a landing that failed.
    pub merge: Option<Merge>,
}

/// Of the chain's `head` into `onto`, the tip of its target.
#[derive(Clone, Serialize, Deserialize)]
pub struct Merge {
    pub onto: String,
    pub head: String,
}

impl Job {
    /// A task that is started again keeps its first fingerprint, so that no work falls between.
    pub(super) fn note_settled(&mut self, begun: bool, start_tree: Option<String>) {
        (self.begun, self.message, self.repin) = (begun, String::new(), false);
        self.shown_tree = None;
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
    /// The branch that it came from, and lands on.
    #[ts(optional = nullable)]
    pub target: Option<String>,
    /// The chains whose work it starts from.
    #[ts(as = "Option<_>", optional)]
    pub after: Vec<Predecessor>,
    /// Its own work is what lies between this commit and `head`.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The target's tip once the work was in it.
    #[ts(optional = nullable)]
    pub landed_as: Option<String>,
    pub has_worktree: bool,
    /// What the gate noted about the work so far, for its reviewer.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<_>", optional)]
    pub notes: Vec<Note>,
    /// Why it still has one although it is finished, as a sentence.
    pub worktree_kept: Option<String>,
    #[ts(skip)]
    pub board: String,
    /// The first card's title, and after a blank line its body.
    #[ts(as = "Option<_>", optional)]
    pub task: String,
    /// What a person said when they last asked for another round, which later cards must know.
    #[ts(skip)]
    pub amendment: String,
    #[ts(skip)]
    pub max_turns: u64,
    /// The worktree's fingerprint after its setup, or after the last card that finished.
    #[ts(skip)]
    pub clean_tree: Option<String>,
    #[ts(skip)]
    pub ticket: u32,
    #[ts(skip)]
    pub effect: Option<EffectId>,
    /// That effect is the removal of the worktree, which any new work must wait for.
    #[ts(skip)]
    pub is_closing: bool,
    #[ts(skip)]
    pub job: Job,
    #[ts(skip)]
    pub landing: Landing,
    /// The chains that follow it, and how many times it has told them how it stands.
    #[ts(skip)]
    pub followers: Vec<String>,
    #[ts(skip)]
    pub reports: u32,
}

impl Chain {
    pub(super) fn card_id(&self) -> &str {
        self.cards.last().map_or("", |card| &card.id)
    }

    pub(super) fn title(&self) -> &str {
        self.cards.first().and_then(|root| root.title.as_deref()).unwrap_or_default()
    }

    /// Whether no agent has been given its first card.
    pub fn is_editable(&self) -> bool {
        use ChainStatus::{Blocked, Pending, Waiting};
        matches!(self.status, Pending | Waiting | Blocked)
            && self.cards.len() == 1
            && self.clean_tree.is_none()
    }

    /// What the last review asked for, if the chain has ended without its approval.
    pub fn open_findings(&self) -> Vec<String> {
        let review = self.cards.iter().rfind(|card| card.id.contains("-review"));
        let open = review.filter(|_| self.status == ChainStatus::Escalated);
        open.map(|card| supervisor::findings_in(&card.result)).unwrap_or_default()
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
