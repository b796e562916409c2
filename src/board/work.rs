//! What a chain asks of its host, and the answers. Any of these may be asked for twice.

use crate::gate::audit::Note;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ChainWork<'a> {
    /// Make the worktree afresh from the checkout's HEAD, or on `branch` if that has other commits.
    OpenWorktree { branch: &'a str, copy_files: &'a [String] },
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
    },
    /// If the files are still those of `checked_tree`, make what has changed since `start_tree` one
    /// commit on top of `since`. Leave out copied files, and those added in one of `check_spans`.
    Commit {
        branch: &'a str,
        message: String,
        since: &'a str,
        start_tree: &'a str,
        checked_tree: Option<String>,
        /// Fingerprints, of which each two enclose a run of the checks.
        check_spans: &'a [String],
        copy_files: &'a [String],
    },
    /// Report the tracked files that have changed since `clean_tree`, and the added ones.
    Inspect { branch: &'a str, commit: &'a str, clean_tree: &'a str },
    /// Put the branch and its files back to `commit`, and delete what was added since `clean_tree`.
    Reset { branch: &'a str, commit: &'a str, clean_tree: &'a str },
    /// Remove the worktree unless `Inspect` would report anything. The branch stays.
    CloseWorktree { branch: &'a str, commit: &'a str, clean_tree: &'a str },
}

/// Each is a `WorkstreamEvent`.
#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum CardEvent<'a> {
    HumanMessage { text: &'a str },
    Resume { repin: bool },
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields = nullable)]
pub enum ChainResult {
    /// `files` are the names in the project's root.
    Opened {
        base: String,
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
    Closed {
        kept: Option<String>,
    },
    /// Something that trying again would not mend.
    Error {
        cause: String,
    },
}
