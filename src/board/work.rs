//! What a chain asks of its host, and the answers. Any of these may be asked for twice.

use crate::gate::audit::Note;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChainWork<'a> {
    /// Make the worktree afresh, by default from the checkout.
    OpenWorktree {
        branch: &'a str,
        copy_files: &'a [String],
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        start: Option<Start<'a>>,
    },
    /// Run the command in it, unless the command is empty.
    SetUp { command: String, timeout_seconds: u32 },
    /// Send the events to the card's workstream under `event_id`, and drive it until it settles.
    WorkCard {
        card: &'a str,
        #[ts(type = "Agents[string]")]
        command: &'a Value,
        event_id: String,
        events: Vec<CardEvent<'a>>,
        /// The answer is all that matters: run no checks, and set the `answer_only` trait.
        is_review: bool,
        /// For the workstream's policy.
        max_wakes: u64,
        /// Before the agent's first turn, begin to merge this commit into the worktree.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(optional)]
        merging: Option<&'a str>,
    },
    /// Commit the work, if the files are still those of `checked_tree`.
    Commit {
        #[serde(flatten)]
        work: Changes<'a>,
        checked_tree: Option<String>,
    },
    /// Delete the untracked files that were added since `clean_tree`, and report any other change.
    Inspect { branch: &'a str, commit: &'a str, clean_tree: &'a str },
    /// Put the branch and its files back to `commit`, and delete what was added since `clean_tree`.
    Reset { branch: &'a str, commit: &'a str, clean_tree: &'a str },
    /// Remove the worktree unless anything in it has changed. The branch stays.
    CloseWorktree { branch: &'a str, commit: &'a str, clean_tree: &'a str },
    /// Cancel the card's workstream, commit any `work` unchecked, and remove the worktree.
    Abandon { card: &'a str, work: Option<Changes<'a>> },
    /// Merge the branch, or `head` if that is gone, with the target. Neither moves.
    Merge { branch: &'a str, head: &'a str, target: &'a str, message: String },
    /// Set a scratch worktree up at `commit`, and run the gate on what it adds to `onto`.
    Verify {
        onto: &'a str,
        commit: &'a str,
        copy_files: &'a [String],
        command: String,
        timeout_seconds: u32,
    },
    /// Fast-forward the target and its checkout to `commit`, if it is still at `onto`.
    Advance { target: &'a str, onto: &'a str, commit: &'a str },
}

#[derive(Serialize, TS)]
#[serde(tag = "from", rename_all = "snake_case")]
#[ts(rename = "WorktreeStart")]
pub enum Start<'a> {
    /// Its HEAD merged with `heads`. But stay on the branch if that has moved on from `base`.
    Checkout { heads: Vec<&'a str>, base: Option<&'a str> },
    /// Its tip, or `head` if it is gone. `was_kept` means that a person's files may be in the way.
    Branch { head: &'a str, was_kept: bool },
    /// Detached, so that the branch stays where it is until the work is committed.
    Commit { commit: &'a str, was_kept: bool },
}

/// What has changed since `start_tree`, as one commit on top of `since`. Copied files are left out,
/// and so are those that were added in one of `check_spans`.
#[derive(Serialize, TS)]
#[ts(rename = "CardChanges")]
pub struct Changes<'a> {
    pub branch: &'a str,
    pub message: String,
    pub since: &'a str,
    /// A second parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub merged: Option<&'a str>,
    pub start_tree: &'a str,
    /// Fingerprints, of which each two enclose a run of the checks.
    pub check_spans: &'a [String],
    pub copy_files: &'a [String],
}

/// Each is a `WorkstreamEvent`.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CardEvent<'a> {
    HumanMessage {
        text: &'a str,
    },
    Resume {
        repin: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        #[ts(skip)]
        tree: Option<&'a str>,
    },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields = nullable)]
pub enum ChainResult {
    /// `files` are the names in the project's root, and `target` is the checkout's branch.
    Opened {
        base: String,
        target: Option<String>,
        /// The branch's, which a person's own commits may have moved.
        tip: Option<String>,
        files: Vec<String>,
    },
    SetUp {
        tree: String,
    },
    /// The workstream is done. `answer` is the agent's last.
    Finished {
        answer: String,
        start_tree: Option<String>,
        checked_tree: Option<String>,
        check_spans: Vec<String>,
        #[ts(optional)]
        notes: Option<Vec<Note>>,
    },
    /// It failed, is paused or needs a person.
    Stopped {
        cause: String,
        start_tree: Option<String>,
    },
    /// `head_commit` is `since` if nothing changed.
    Committed {
        head_commit: String,
        changed_files: Vec<String>,
        tree: String,
    },
    /// A branch that has moved or been left counts as a change, named `HEAD`.
    Inspected {
        changed: Vec<String>,
    },
    Reset {},
    /// `head` is the commit of abandoned work.
    Closed {
        head: Option<String>,
        kept: Option<String>,
    },
    /// `head` is the branch's tip, and `onto` the target's.
    Merged {
        onto: String,
        head: String,
        commit: String,
        files: Vec<String>,
    },
    Conflicted {
        onto: String,
        head: String,
        paths: Vec<String>,
    },
    /// `output` is that of the checks that failed.
    Verified {
        outcome: Verification,
        summary: String,
        output: String,
    },
    TargetMoved {},
    /// The work is in the target, whose tip is `commit`.
    Landed {
        commit: String,
    },
    /// Something that trying again would not mend.
    Error {
        cause: String,
    },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Verification {
    Passed,
    Failed,
    Inconclusive,
}
