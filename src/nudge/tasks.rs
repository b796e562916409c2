//! The task list, as the host stores it.

use super::{id_text, is_usable_id};
use crate::machine::{Fact, Facts, Halt};
use crate::text;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum TaskStatus {
    Pending,
    InProgress,
    NeedsUser,
    Blocked,
    Done,
    /// Neither open nor in anyone's way.
    Other,
    /// It earns no nudge, but no one can say that it is finished.
    Unknown,
}

impl TaskStatus {
    /// The exact words of a stored task list, which nudges used alone go by.
    pub fn named(name: &str) -> Self {
        match name {
            "pending" => Self::Pending,
            "in_progress" => Self::InProgress,
            "needs_user" => Self::NeedsUser,
            "blocked" => Self::Blocked,
            "done" | "completed" => Self::Done,
            _ => Self::Other,
        }
    }

    /// Also takes the words that trackers commonly use, however they are cased or spaced.
    /// A workstream goes by this, since it would call the work done over a word that it ignored.
    pub fn loosely_named(name: &str) -> Self {
        match name.trim().to_ascii_lowercase().replace([' ', '-'], "_").as_str() {
            "todo" | "to_do" | "open" | "new" | "not_started" | "queued" => Self::Pending,
            "doing" | "active" | "started" | "running" | "wip" => Self::InProgress,
            "complete" | "finished" | "closed" | "resolved" => Self::Done,
            "cancelled" | "canceled" | "deleted" | "dropped" | "skipped" | "archived"
            | "optional" | "lapsed" => Self::Other,
            word => match Self::named(word) {
                Self::Other => Self::Unknown,
                known => known,
            },
        }
    }
}

/// How a status is read.
type Naming = fn(&str) -> TaskStatus;

#[derive(Clone)]
pub struct TaskRow {
    /// Empty when it has none.
    pub id: String,
    pub status: TaskStatus,
    /// Untrusted, and so never in a system turn.
    pub title: String,
    pub line: Option<u64>,
    /// From 1.
    pub position: usize,
}

impl TaskRow {
    pub fn is_open(&self) -> bool {
        matches!(self.status, TaskStatus::Pending | TaskStatus::InProgress)
    }

    /// `task 7`, `line 12` or `item 3`, whichever is the best that we have.
    pub fn pointer(&self) -> String {
        match self.line {
            _ if is_usable_id(&self.id) => format!("task {}", self.id),
            Some(line) => format!("line {line}"),
            None => format!("item {}", self.position),
        }
    }

    /// The pointer and the title. It must be quoted before an agent sees it.
    pub fn described(&self) -> String {
        match text::label(&self.title).as_str() {
            "" => self.pointer(),
            title => format!("{}: {title}", self.pointer()),
        }
    }
}

#[derive(Clone)]
pub enum TaskList {
    Absent,
    Corrupt,
    Rows(Rc<Vec<TaskRow>>),
}

impl TaskList {
    pub fn rows(&self) -> &[TaskRow] {
        match self {
            Self::Rows(rows) => rows,
            Self::Absent | Self::Corrupt => &[],
        }
    }

    pub fn open(&self) -> impl Iterator<Item = &TaskRow> {
        self.rows().iter().filter(|task| task.is_open())
    }

    pub fn has_open(&self) -> bool {
        self.open().next().is_some()
    }

    pub fn first_with(&self, status: TaskStatus) -> Option<&TaskRow> {
        self.rows().iter().find(|task| task.status == status)
    }

    /// Any open task might depend on the unanswered question, so one that needs a person parks all.
    pub fn calls_for_advice(&self) -> bool {
        self.has_open() && self.first_with(TaskStatus::NeedsUser).is_none()
    }

    /// A stored list is parsed at each read, so only the fields that matter are kept.
    fn of_stored(stored: &str, named: Naming) -> Self {
        #[derive(Deserialize)]
        struct Envelope<'a> {
            #[serde(borrow)]
            tasks: Vec<&'a RawValue>,
        }

        let is_object = |json: &str| json.trim_start().starts_with('{');
        match serde_json::from_str(stored) {
            Ok(Envelope { tasks }) if is_object(stored) => {
                let rows = tasks.into_iter().map(RawValue::get).filter(|row| is_object(row));
                Self::of_rows(rows.map(serde_json::from_str), named)
            }
            _ => Self::Corrupt,
        }
    }

    fn of_values(rows: &Value, named: Naming) -> Self {
        rows.as_array().map_or(Self::Corrupt, |rows| {
            Self::of_rows(
                rows.iter().filter(|row| row.is_object()).map(HostRow::deserialize),
                named,
            )
        })
    }

    fn of_rows(rows: impl Iterator<Item = serde_json::Result<HostRow>>, named: Naming) -> Self {
        let rows = rows.zip(1..).map(|(row, position)| {
            row.map(|HostRow { id, status, title, line }| TaskRow {
                id: id_text(&id),
                status: named(status.as_str().unwrap_or_default()),
                title: String::deserialize(title).unwrap_or_default(),
                line: line.as_u64(),
                position,
            })
        });
        rows.collect::<Result<_, _>>().map_or(Self::Corrupt, |rows| Self::Rows(Rc::new(rows)))
    }
}

/// A field of the wrong type counts as absent, so each may be any value.
#[derive(Default, Deserialize)]
#[serde(default)]
struct HostRow {
    id: Value,
    status: Value,
    title: Value,
    line: Value,
}

#[derive(Serialize)]
struct Tasks {}

impl Fact for Tasks {
    const NAME: &'static str = "tasks";
    type Answer = Value;
}

/// Asks afresh. The host may answer with a stored envelope's text, the envelope, or its rows.
pub fn read_tasks(facts: &Facts, named: Naming) -> Result<TaskList, Halt> {
    if !facts.offers(Tasks::NAME) {
        return Ok(TaskList::Absent);
    }
    facts.read_afresh(&Tasks {}, |answer| {
        Ok(match answer {
            Value::Null => TaskList::Absent,
            Value::String(stored) if stored.is_empty() => TaskList::Absent,
            Value::String(stored) => TaskList::of_stored(stored, named),
            Value::Array(_) => TaskList::of_values(answer, named),
            envelope => TaskList::of_values(&envelope["tasks"], named),
        })
    })
}
