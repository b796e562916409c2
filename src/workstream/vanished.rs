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
const GENERIC_VERBS: &[&str] =
    &["add", "added", "build", "built", "create", "implement", "make", "write", "written"];

/// A task that was open when the list was last seen.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watched {
    id: String,
    title: String,
    was_raised: bool,
}

/// Stems, so that "Write the importer" and "Importer written" share their words.
fn stems(title: &str) -> BTreeSet<String> {
    let title = title.to_lowercase();
    let words = title.split(|c: char| !c.is_alphanumeric());
    let stems = |words: &mut dyn Iterator<Item = &str>| -> BTreeSet<String> {
        words.map(|word| word.chars().take(4).collect()).collect()
    };
    let mut words =
        words.filter(|word| !matches!(*word, "" | "a" | "an" | "the" | "to" | "of" | "for"));
    let telling = stems(&mut words.clone().filter(|word| !GENERIC_VERBS.contains(word)));
    if telling.is_empty() { stems(&mut words) } else { telling }
}

/// Words may be added or left out. To replace one makes another task, unless the title is long.
fn is_rewording(old: &BTreeSet<String>, new: &BTreeSet<String>) -> bool {
    let shared = old.intersection(new).count();
    shared * 4 > old.len() * 3 || shared == new.len() && shared * 2 >= old.len()
}

fn title_of(row: &TaskRow) -> String {
    text::cut_line(&row.title, TITLE_CHARS)
}

/// A task may be reworded, annotated or split, so its words in a row that is new will do.
fn missing<'a>(watched: &'a [Watched], ticked: &[String], rows: &[&TaskRow]) -> Vec<&'a Watched> {
    let is_same = |task: &Watched, row: &TaskRow| match task.id.is_empty() || row.id.is_empty() {
        true => task.title == title_of(row),
        false if task.id != row.id => false,
        false => {
            task.title == title_of(row)
                || task.title.is_empty()
                || !stems(&task.title).is_disjoint(&stems(&row.title))
        }
    };
    let gone: Vec<_> =
        watched.iter().filter(|task| !rows.iter().any(|row| is_same(task, row))).collect();
    let is_new = |row: &&&TaskRow| {
        !gone.is_empty()
            && !watched.iter().any(|task| is_same(task, row))
            && !ticked.contains(&text::digest(&title_of(row)))
    };
    let mut others: Vec<_> =
        rows.iter().filter(is_new).map(|row| (row, stems(&row.title))).collect();
    let mut is_reworded = |task: &&Watched| {
        let own = stems(&task.title);
        let at = others.iter().position(|(_, other)| is_rewording(&own, other));
        at.map(|at| others.swap_remove(at)).is_some()
    };
    let lost: Vec<_> = gone.iter().copied().filter(|task| !is_reworded(task)).collect();
    // The parts of a task that is split need not share its words.
    let parts = others.iter().filter(|(row, _)| is_unfinished(row)).count();
    if parts >= 2 * lost.len() { Vec::new() } else { lost }
}

impl Watched {
    fn of(row: &TaskRow) -> Self {
        Self { id: row.id.clone(), title: title_of(row), was_raised: false }
    }
}

fn is_unfinished(row: &&TaskRow) -> bool {
    !matches!(row.status, TaskStatus::Done | TaskStatus::Other)
}

impl Flow<'_, '_> {
    /// A harness's own list may lose tasks for reasons of its own.
    fn list_name(&self) -> Option<String> {
        let file = self.rules.host.task_file.as_deref().map(text::label);
        file.or_else(|| self.is_hooked().then(|| "The to-do list".to_owned()))
    }

    pub(super) fn watch_tasks(&mut self, tasks: &TaskList) {
        let rows = if self.list_name().is_some() { tasks.rows() } else { &[] };
        self.ws.watched =
            rows.iter().filter(is_unfinished).take(WATCHED_TASKS).map(Watched::of).collect();
        let ticked = rows.iter().filter(|row| row.status == TaskStatus::Done).rev();
        self.ws.ticked =
            ticked.take(WATCHED_TASKS).map(|row| text::digest(&title_of(row))).collect();
    }

    /// A person who steps in may have asked for other work, or edited the list themselves.
    pub(super) fn accept_list(&mut self) {
        self.ws.watched.clear();
    }

    /// Within a turn an agent may plan anew. But to-dos that nothing takes the place of are dropped.
    pub(super) fn watch_dropped(&mut self, before: &TaskList, after: &TaskList) {
        let is_in =
            |list: &TaskList, row: &TaskRow| list.rows().iter().any(|it| it.title == row.title);
        if !after.rows().iter().all(|row| is_in(before, row)) {
            return;
        }
        for row in before.rows().iter().filter(is_unfinished).filter(|row| !is_in(after, row)) {
            if self.ws.watched.iter().all(|task| task.title != title_of(row)) {
                crate::push_bounded(&mut self.ws.watched, Watched::of(row), WATCHED_TASKS);
            }
        }
    }

    /// Says whether that decides the stop.
    pub(super) fn attend_to_vanished(&mut self, tasks: &TaskList) -> Result<bool, Halt> {
        let Some(list) = self.list_name() else { return Ok(false) };
        if matches!(tasks, TaskList::Absent) {
            self.ws.watched.clear();
            return self.hold(TaskListDamaged, format!("{list} is gone.")).map(|()| true);
        }
        // A task that is marked optional or skipped has left the list as surely as a deleted one.
        let is_kept = |row: &&TaskRow| row.status != TaskStatus::Other;
        let rows: Vec<_> = tasks.rows().iter().filter(is_kept).collect();
        let lost: Vec<_> =
            missing(&self.ws.watched, &self.ws.ticked, &rows).into_iter().cloned().collect();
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
        self.ws.outbox.reminder = Some(format!(
            "{summary}, quoted here as data:\n{}\nPut each back, and mark it when it is really done. \
             If one should not be done, say why, and a person will decide.",
            text::cut_bytes(&text::quote(&titles.join("\n")), 2_000)
        ));
        self.wake().map(|()| true)
    }
}
