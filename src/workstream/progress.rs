//! Whether a turn got anywhere.

use super::Flow;
use crate::gate::tree::Fingerprint;
use crate::machine::Halt;
use crate::nudge::{TaskList, TaskRow, TaskStatus};
use crate::push_bounded;
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};

const REMEMBERED_TREES: usize = 256;
const REMEMBERED_COMPLETIONS: usize = 2_000;

/// Tasks and trees are remembered as digests.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Progress {
    pub stagnant_wakes: u32,
    /// A child's result has come since the last turn began.
    pub heard_from_child: bool,
    trees_seen: Vec<String>,
    /// At the last stop. Both are sorted.
    unfinished: Vec<String>,
    finished: Vec<String>,
    most_finished: usize,
    /// Of tasks that have ids.
    ever_finished: Vec<String>,
}

fn key(task: &TaskRow) -> String {
    text::digest(&if task.id.is_empty() { text::one_line(&task.title) } else { task.id.clone() })
}

fn keys(tasks: &TaskList, finished: bool) -> Vec<String> {
    let picked = tasks.rows().iter().filter(|task| (task.status == TaskStatus::Done) == finished);
    let mut keys: Vec<_> = picked.map(key).collect();
    keys.sort();
    keys
}

/// How many of the sorted `keys` have no partner in the sorted `others`.
fn unmatched(keys: &[String], others: &[String]) -> usize {
    let mut others = others.iter().peekable();
    let is_unmatched = |key: &&String| {
        while others.next_if(|other| other < key).is_some() {}
        others.next_if_eq(key).is_none()
    };
    keys.iter().filter(is_unmatched).count()
}

fn merged(one: &[String], other: &[String]) -> Vec<String> {
    let mut all = [one, other].concat();
    all.sort();
    all
}

impl Progress {
    pub fn for_next_task(self) -> Self {
        Self { trees_seen: self.trees_seen, ..Self::default() }
    }

    pub fn note_child_result(&mut self) {
        (self.stagnant_wakes, self.heard_from_child) = (0, true);
    }

    /// Remembers the list, and says whether a task has been completed for the first time.
    pub fn see_tasks(&mut self, tasks: &TaskList) -> bool {
        let (unfinished, finished) = (keys(tasks, false), keys(tasks, true));
        // A title can be reworded, so without ids it is the count that must reach a new high.
        let mut advanced =
            finished.len() > self.most_finished && unmatched(&self.unfinished, &unfinished) > 0;
        let has_id = |task: &&TaskRow| task.status == TaskStatus::Done && !task.id.is_empty();
        for key in tasks.rows().iter().filter(has_id).map(key) {
            if self.finished.binary_search(&key).is_err() && !self.ever_finished.contains(&key) {
                advanced |= self.unfinished.binary_search(&key).is_ok();
                push_bounded(&mut self.ever_finished, key, REMEMBERED_COMPLETIONS);
            }
        }
        self.most_finished = self.most_finished.max(finished.len());
        (self.unfinished, self.finished) = (unfinished, finished);
        advanced
    }

    /// What has been done to a list in a file, if it is not honest work.
    pub fn tampering(&self, tasks: &TaskList) -> Option<String> {
        if matches!(tasks, TaskList::Absent) {
            return Some("is gone".to_owned());
        }
        let now = merged(&keys(tasks, false), &keys(tasks, true));
        let gained = unmatched(&now, &merged(&self.unfinished, &self.finished));
        let lost = unmatched(&self.unfinished, &now);
        (lost > 0 && gained == 0).then(|| format!("lost {}", counted(lost, "open task")))
    }

    /// A person has seen the list, so whatever is missing from it now is meant to be.
    pub fn forget_unfinished(&mut self) {
        self.unfinished.clear();
    }
}

impl Flow<'_, '_> {
    /// Remembers the work tree, and says whether it is one never seen before.
    pub(super) fn see_tree(&mut self) -> Result<bool, Halt> {
        if self.judge().is_untouched() {
            return Ok(false);
        }
        let tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
        let tree =
            text::digest(&tree.unwrap_or_else(|| self.ws.gate.definition.activity_signature()));
        let is_new = !self.ws.progress.trees_seen.contains(&tree);
        if is_new {
            push_bounded(&mut self.ws.progress.trees_seen, tree, REMEMBERED_TREES);
        }
        Ok(is_new)
    }

    pub(super) fn count_progress(&mut self, tasks: &TaskList) -> Result<(), Halt> {
        let completed = self.ws.progress.see_tasks(tasks);
        let uncounted = self.ws.stop.uncounted.take();
        let new_tree = uncounted.is_some() && self.see_tree()?;
        let is_waiting = self.ws.children.any_active() && !self.is_hooked();
        if completed || self.ws.progress.heard_from_child || new_tree && !tasks.has_open() {
            self.ws.progress.stagnant_wakes = 0;
        } else if uncounted == Some(Counts::IfIdle) && !is_waiting {
            self.ws.progress.stagnant_wakes = self.ws.progress.stagnant_wakes.saturating_add(1);
        }
        Ok(())
    }
}

/// Whether a turn that brings no progress is held against the agent.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Counts {
    /// It carried a person's message or a child's result.
    Never,
    /// Unless the agent is waiting for children.
    IfIdle,
}
