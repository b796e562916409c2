//! Whether a turn got anywhere.

use super::Flow;
use super::listening::OutsideWait;
use crate::gate::project;
use crate::gate::tree::{FileChange, Fingerprint};
use crate::machine::Halt;
use crate::nudge::{TaskList, TaskRow, TaskStatus};
use crate::push_bounded;
use crate::text;
use serde::{Deserialize, Serialize};

/// For how many turns new code counts as progress while no task gets finished.
const TURNS_ON_ONE_TASK: u32 = 10;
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
    /// The latest fingerprint, in full.
    pub last_tree: Option<String>,
    /// The rest start afresh when a task is finished, or a person speaks.
    turns_on_one_task: u32,
    pub outside: Option<OutsideWait>,
    /// In hooks: its stop was blocked although work that it started was still running.
    pub was_pushed: bool,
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

impl Progress {
    pub fn for_next_task(self) -> Self {
        Self { trees_seen: self.trees_seen, last_tree: self.last_tree, ..Self::default() }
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

    pub fn hear_person(&mut self) {
        self.stagnant_wakes = 0;
        self.note_advance();
    }

    fn note_advance(&mut self) {
        (self.turns_on_one_task, self.outside, self.was_pushed) = (0, None, false);
    }
}

impl Flow<'_, '_> {
    /// Remembers the work tree, and says whether it is one never seen before.
    pub(super) fn see_tree(&mut self) -> Result<bool, Halt> {
        if self.judge().is_untouched() {
            return Ok(false);
        }
        let tree = self.cx.facts.read_if_offered(&Fingerprint {})?;
        self.ws.progress.last_tree.clone_from(&tree);
        let tree =
            text::digest(&tree.unwrap_or_else(|| self.ws.gate.definition.activity_signature()));
        let is_new = !self.ws.progress.trees_seen.contains(&tree);
        if is_new {
            push_bounded(&mut self.ws.progress.trees_seen, tree, REMEMBERED_TREES);
        }
        Ok(is_new)
    }

    /// Says whether the last turn changed the work tree or finished a task.
    pub(super) fn count_progress(&mut self, tasks: &TaskList) -> Result<bool, Halt> {
        let completed = self.ws.progress.see_tasks(tasks);
        let uncounted = self.ws.stop.uncounted.take();
        let last_tree = self.ws.progress.last_tree.clone();
        let new_tree = uncounted.is_some() && self.see_tree()?;
        let is_long_task = new_tree
            && !completed
            && tasks.has_open()
            && self.ws.progress.turns_on_one_task < TURNS_ON_ONE_TASK
            && self.has_new_code(last_tree.as_deref())?;
        let is_waiting = (self.ws.children.any_active() || self.ws.stop.waits) && !self.is_hooked();
        let progress = &mut self.ws.progress;
        if completed {
            progress.note_advance();
        }
        progress.turns_on_one_task += u32::from(is_long_task);
        if completed || progress.heard_from_child || new_tree && !tasks.has_open() || is_long_task {
            progress.stagnant_wakes = 0;
        } else if uncounted == Some(Counts::IfIdle) && !is_waiting {
            progress.stagnant_wakes = progress.stagnant_wakes.saturating_add(1);
        }
        Ok(completed || new_tree)
    }

    /// Rewording the checklist or keeping notes is not work.
    fn has_new_code(&mut self, last_tree: Option<&str>) -> Result<bool, Halt> {
        let list = self.rules.host.task_file.as_deref().map(project::file_name);
        if !self.judge().can_audit() {
            return Ok(list.is_none());
        }
        let tree = self.ws.progress.last_tree.clone();
        let changes = self.judge().changed_paths(last_tree, tree.as_deref())?;
        let is_code = |file: &FileChange| {
            let name = project::file_name(&file.path);
            Some(name) != list
                && !project::is_documentation(&file.path)
                && !name.starts_with("progress.")
        };
        Ok(changes.is_none_or(|changes| changes.iter().any(is_code)))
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
