//! A client's to-do list. No stop reports it, so it is put together from the tools that changed it.

use super::{Flow, WorkstreamReason};
use crate::error::{Error, ErrorCode};
use crate::nudge::{TaskList, TaskRow, TaskStatus};
use crate::push_bounded;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MAX_TODOS: usize = 1_000;

/// What is empty is not known, or has not changed.
#[derive(Clone, Default, Serialize, Deserialize, TS)]
#[serde(default, deny_unknown_fields)]
pub struct Todo {
    pub id: String,
    pub title: String,
    pub status: String,
}

impl Flow<'_, '_> {
    /// Hooks overlap, so a change may come before its row's creation. A deleted row stays, as such.
    pub(super) fn on_todos(&mut self, rows: Vec<Todo>, whole: bool) -> Result<(), Error> {
        if rows.len() > MAX_TODOS {
            let hint = format!("a to-do list can have at most {MAX_TODOS} rows");
            return Err(Error::new(ErrorCode::TooLarge, hint));
        }
        // The first change after a prompt may drop what the person has just called off.
        let is_own_doing = std::mem::replace(&mut self.ws.conversation.has_planned, true);
        let before = (whole && is_own_doing).then(|| self.todos());
        let todos = &mut self.ws.conversation.todos;
        if whole {
            todos.clear();
        }
        for row in rows {
            let Some(old) = todos.iter_mut().find(|old| !whole && old.id == row.id) else {
                push_bounded(todos, row, MAX_TODOS);
                continue;
            };
            if !row.title.is_empty() {
                old.title = row.title;
            }
            if !row.status.is_empty() {
                old.status = row.status;
            }
        }
        if let Some(before) = before {
            self.watch_dropped(&before, &self.todos());
        }
        self.cx.remark(WorkstreamReason::EventRecorded, "The task list has changed.");
        Ok(())
    }

    /// Each is open again once the agent gives it a status, or writes the list anew.
    pub(super) fn let_todos_lapse(&mut self) {
        self.ws.watched.clear();
        let open = self.ws.conversation.todos.iter_mut();
        for todo in open.filter(|todo| TaskStatus::loosely_named(&todo.status) != TaskStatus::Done)
        {
            todo.status = "lapsed".to_owned();
        }
    }

    pub(super) fn todos(&self) -> TaskList {
        let row = |(index, todo): (usize, &Todo)| TaskRow {
            id: todo.id.clone(),
            status: match todo.status.as_str() {
                "" => TaskStatus::Pending,
                // A person is watching the conversation, and cannot mend the client's words.
                status => match TaskStatus::loosely_named(status) {
                    TaskStatus::Unknown => TaskStatus::Other,
                    known => known,
                },
            },
            title: todo.title.clone(),
            line: None,
            position: index + 1,
        };
        let rows: Vec<_> = self.ws.conversation.todos.iter().enumerate().map(row).collect();
        TaskList::Rows(rows.into())
    }
}
