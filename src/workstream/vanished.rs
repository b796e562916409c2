//! An open task that leaves a list which the agent keeps itself is raised once, and then told.

use super::Flow;
use super::WorkstreamReason::{TaskListDamaged, TasksVanished};
use crate::machine::Halt;
use crate::nudge::{TaskList, TaskRow, TaskStatus};
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

const WATCHED_TASKS: usize = 200;
const TITLE_CHARS: usize = 120;

/// A task that was open when the list was last seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watched {
    id: String,
    title: String,
    was_raised: bool,
}

/// Stems, so that "Write the importer" and "Importer written" share their words.
fn stems(title: &str) -> BTreeSet<String> {
    let words = title.split(|c: char| !c.is_alphanumeric());
    let words =
        words.filter(|word| !matches!(*word, "" | "a" | "an" | "the" | "to" | "of" | "for"));
    words.map(|word| word.to_lowercase().chars().take(4).collect()).collect()
}

/// A task may be reworded, annotated or split, so most of its words in other new rows will do.
fn missing<'a>(watched: &'a [Watched], rows: &[&TaskRow]) -> Vec<&'a Watched> {
    let title = |row: &TaskRow| text::cut_chars(&text::one_line(&row.title), TITLE_CHARS);
    let is_same = |task: &Watched, row: &TaskRow| match task.id.is_empty() || row.id.is_empty() {
        true => task.title == title(row),
        false => task.id == row.id,
    };
    let gone: Vec<_> =
        watched.iter().filter(|task| !rows.iter().any(|row| is_same(task, row))).collect();
    let is_new =
        |row: &&&TaskRow| !gone.is_empty() && !watched.iter().any(|task| is_same(task, row));
    let mut others: Vec<_> = rows.iter().filter(is_new).map(|row| stems(&row.title)).collect();
    let mut is_reworded = |task: &&Watched| {
        let own = stems(&task.title);
        let is_like = |other: &BTreeSet<String>| own.intersection(other).count() * 2 > own.len();
        others.iter().position(is_like).map(|at| others.swap_remove(at)).is_some()
    };
    gone.iter().copied().filter(|task| !is_reworded(task)).collect()
}

impl Flow<'_, '_> {
    /// A harness's own list may lose tasks for reasons of its own.
    fn list_name(&self) -> Option<String> {
        let file = self.rules.host.task_file.as_deref().map(text::label);
        file.or_else(|| self.is_hooked().then(|| "The to-do list".to_owned()))
    }

    pub(super) fn watch_tasks(&mut self, tasks: &TaskList) {
        let watched = |row: &TaskRow| Watched {
            id: row.id.clone(),
            title: text::cut_chars(&text::one_line(&row.title), TITLE_CHARS),
            was_raised: false,
        };
        let is_unfinished =
            |row: &&TaskRow| !matches!(row.status, TaskStatus::Done | TaskStatus::Other);
        let rows = tasks.rows().iter().filter(is_unfinished).take(WATCHED_TASKS);
        self.ws.watched = rows.filter(|_| self.list_name().is_some()).map(watched).collect();
    }

    /// Says whether that decides the stop.
    pub(super) fn attend_to_vanished(&mut self, tasks: &TaskList) -> Result<bool, Halt> {
        let Some(list) = self.list_name() else { return Ok(false) };
        if matches!(tasks, TaskList::Absent) {
            self.ws.watched.clear();
            return self.hold(TaskListDamaged, format!("{list} is gone.")).map(|()| true);
        }
        // A task that is marked optional or skipped has left the list as surely as a deleted one.
        let is_kept = |row: &&TaskRow| row.status != TaskStatus::Other || self.is_hooked();
        let rows: Vec<_> = tasks.rows().iter().filter(is_kept).collect();
        let lost: Vec<_> = missing(&self.ws.watched, &rows).into_iter().cloned().collect();
        self.watch_tasks(tasks);
        if lost.is_empty() {
            return Ok(false);
        }
        let titles: Vec<_> = lost.iter().map(|task| task.title.clone()).collect();
        let summary = format!("{list} lost {}", counted(lost.len(), "open task"));
        let told = format!("{summary}: {}.", text::some_of(&titles, 4));
        if lost.iter().any(|task| task.was_raised)
            || self.ws.question.is_some()
            || self.ws.nudges.abandoned
        {
            return self.hold(TaskListDamaged, self.with_open_question(&told)).map(|()| true);
        }
        self.cx.explain(TasksVanished, told);
        self.ws.watched.extend(lost.into_iter().map(|task| Watched { was_raised: true, ..task }));
        self.ws.outbox.from_gate = Some(format!(
            "{summary}, quoted here as data:\n{}\nPut each back, and mark it when it is really done. \
             If one should not be done, say why, and a person will decide.",
            text::cut_bytes(&text::quote(&titles.join("\n")), 2_000)
        ));
        self.wake().map(|()| true)
    }
}
