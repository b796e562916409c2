//! What an idle coordinator has earned.

use super::queue::Predicate;
use super::{Cap, Channel, Children, Nudges, QueueEntry, Reads, TaskList, TaskStatus, Tools, body};
use crate::error::{Error, ErrorCode};
use crate::machine::{Halt, Reason, Time};
use crate::text::{self, counted};
use serde::{Deserialize, Serialize};
use serde_json::json;
use ts_rs::TS;

const MIN_MESSAGES: u32 = 2;

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, TS, strum::IntoStaticStr, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NudgeReason {
    Fired,
    Abandoned,
    Disabled,
    Capped,
    Cooldown,
    AskedOperator,
    Waiting,
    Corrupt,
    NoneOpen,
    Parked,
    NoneActive,
    TooFewMessages,
    ReadFailed,
    TooLarge,
    /// It was planned, and then the other nudge's read failed.
    Vetoed,
    NotRun,
    // The rest are about the queue.
    StateRecorded,
    Queued,
    Discarded,
    Delivered,
    NothingToDeliver,
    Returned,
}

/// The latest assistant turn.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct LastTurn {
    pub ends_in_question: bool,
    pub tool_calls: Vec<String>,
}

impl LastTurn {
    pub fn asked(&self) -> bool {
        self.ends_in_question && self.tool_calls.is_empty()
    }
}

pub struct IdleContext<'a> {
    pub now: Time,
    pub message_count: u32,
    pub last_turn: &'a LastTurn,
    pub tools: &'a Tools,
    /// The message is an ordinary one, so it may quote titles. A system turn never does.
    pub quotes_titles: bool,
}

#[derive(Serialize, TS)]
pub struct Planning {
    pub idle_tasks: NudgeReason,
    pub idle_children: NudgeReason,
    /// The read that failed and so silenced both.
    pub veto: Option<Error>,
    /// One for each nudge.
    #[serde(skip)]
    pub reasons: Vec<Reason>,
}

/// What a nudge is about. It is put into words only once every read is in.
enum Subject {
    Tasks(TaskList, Children),
    Children(Children),
}

/// A nudge to queue, or why there is none.
type Path = Result<Subject, (NudgeReason, String)>;

fn refused(reason: NudgeReason, why: impl Into<String>) -> Result<Path, Halt> {
    Ok(Err((reason, why.into())))
}

impl Nudges {
    /// Tasks come first, so that a pair ends on the instruction to wait.
    pub fn plan(&mut self, idle: &IdleContext, reads: &dyn Reads) -> Result<Planning, Halt> {
        let mut veto = None;
        let mut tasks = contained(self.plan_tasks(idle, reads), &mut veto)?;
        let children = match veto {
            Some(_) => Err((NudgeReason::NotRun, "a read failed".to_owned())),
            None => contained(self.plan_children(idle, reads), &mut veto)?,
        };
        if veto.is_some() && tasks.is_ok() {
            tasks = Err((NudgeReason::Vetoed, "a read failed".to_owned()));
        }

        let mut reasons = Vec::new();
        let Self { queue, idle_tasks, idle_children, .. } = self;
        let mut commit = |path: Path, cap: &mut Cap, subject: &str| {
            let (reason, why) = match path {
                Ok(_) if idle.message_count < MIN_MESSAGES => {
                    (NudgeReason::TooFewMessages, "the conversation has barely begun".to_owned())
                }
                Ok(about) => {
                    *cap = Cap { charged: true, fired_at: Some(idle.now) };
                    queue.push(about.entry(idle));
                    let message = format!("Nudged about {subject}.");
                    reasons.push(Reason::new(NudgeReason::Fired, message));
                    return NudgeReason::Fired;
                }
                Err(refusal) => refusal,
            };
            reasons.push(Reason::new(reason, format!("No nudge about {subject}: {why}.")));
            reason
        };
        let idle_tasks = commit(tasks, idle_tasks, "tasks");
        let idle_children = commit(children, idle_children, "children");
        Ok(Planning { idle_tasks, idle_children, veto, reasons })
    }

    fn plan_tasks(&self, idle: &IdleContext, reads: &dyn Reads) -> Result<Path, Halt> {
        use NudgeReason::*;
        if self.abandoned {
            return refused(Abandoned, "a person stopped the last turn");
        }
        if !reads.advice_enabled()? {
            return refused(Disabled, "they are turned off, or the agent cannot see its list");
        }
        if self.idle_tasks.charged {
            return refused(Capped, "it has had one since a person last spoke");
        }
        let cooldown_ms = u64::from(reads.cooldown_seconds()?) * 1000;
        if let Some(elapsed) = self.idle_tasks.fired_at.map(|at| idle.now.saturating_sub(at))
            && elapsed < cooldown_ms
        {
            return refused(
                Cooldown,
                format!("the next may come in {}", text::duration(cooldown_ms - elapsed)),
            );
        }
        if idle.last_turn.asked() {
            return refused(AskedOperator, "the agent asked you a question");
        }
        if idle.is_waiting() {
            return refused(Waiting, "the agent is waiting for its children");
        }
        let tasks = reads.tasks()?;
        if matches!(tasks, TaskList::Corrupt) {
            return refused(Corrupt, "the stored list is corrupt");
        }
        if !tasks.has_open() {
            return refused(NoneOpen, "none is open");
        }
        if let Some(task) = tasks.first_with(TaskStatus::NeedsUser) {
            return refused(Parked, format!("{} needs you", task.pointer()));
        }
        Ok(Ok(Subject::Tasks(tasks, reads.live_children()?)))
    }

    /// No setting or question holds this one back, because nothing else would wake the agent.
    fn plan_children(&self, idle: &IdleContext, reads: &dyn Reads) -> Result<Path, Halt> {
        if self.idle_children.charged {
            return refused(NudgeReason::Capped, "it has had one since a person last spoke");
        }
        if idle.is_waiting() {
            return refused(NudgeReason::Waiting, "the agent is already waiting for them");
        }
        let children = reads.active_children()?;
        if children.is_empty() {
            return refused(NudgeReason::NoneActive, "none is active");
        }
        Ok(Ok(Subject::Children(children)))
    }
}

impl IdleContext<'_> {
    fn is_waiting(&self) -> bool {
        self.tools.wait.as_ref().is_some_and(|wait| self.last_turn.tool_calls.contains(wait))
    }
}

impl Subject {
    fn entry(&self, idle: &IdleContext) -> QueueEntry {
        let (kind, predicate, text, metadata) = match self {
            Self::Tasks(tasks, children) => {
                let rows: Vec<_> = tasks.open().collect();
                let open = rows.len();
                let pending = rows.iter().filter(|task| task.status == TaskStatus::Pending).count();
                let tasks = counted(open, "open task");
                let in_progress = open - pending;
                let counts = format!(
                    "You still have {tasks}: {in_progress} in_progress, {pending} pending."
                );
                let metadata = json!({"counts": {"open": open, "in_progress": in_progress, "pending": pending}});
                let text = body::for_tasks(counts, &rows, children, idle);
                ("idle_tasks", Predicate::TasksOpen, text, metadata)
            }
            Self::Children(children) => {
                let text = body::for_children(children, idle.tools);
                ("idle_children", Predicate::ChildrenActive, text, json!({"children": children}))
            }
        };
        let (kind, predicate) = (kind.to_owned(), Some(predicate));
        QueueEntry { seq: 0, kind, channel: Channel::Wake, text, metadata, predicate }
    }
}

/// A failed read silences both nudges. An answer that is too large costs only its own.
fn contained(planned: Result<Path, Halt>, veto: &mut Option<Error>) -> Result<Path, Halt> {
    let error = match planned {
        Err(halt) => halt.failed_read()?,
        path => return path,
    };
    let why = error.to_string();
    if error.code == ErrorCode::TooLarge {
        return refused(NudgeReason::TooLarge, why);
    }
    *veto = Some(error);
    refused(NudgeReason::ReadFailed, why)
}
