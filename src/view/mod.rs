//! Stored records as hosts read them. A host never looks into a record itself, so the stored shape
//! is free to differ from these.

mod task;

pub use task::{Retention, TaskView, retention, task};

use crate::board::{Chain, Queue, Ticket};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::gate::Gate;
use crate::gate::audit::Note;
use crate::kinds::Kind;
use crate::machine::{LEASE_MS, Reason, Record, Summary, Time};
use crate::nudge::{Coordinator, Nudges};
use crate::post_task::Job;
use crate::setup::{Launch, PostedLists, Setup};
use crate::supervisor::Ledger;
use crate::workstream::{Turn, Workstream, WorkstreamReason, WorkstreamStatus};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

/// Places of this form belong to one process, so nobody else will do what is due there.
const RUN_PLACE: &str = "caller:run-";
const HOOK_PLACE: &str = "caller:hook-";

/// A stored summary as it reads at `now`.
pub fn summary(stored: &str, now: Time) -> Result<Summary, Error> {
    let mut summary: Summary = codec::load(stored)?;
    let overdue = summary.due_at.is_some_and(|due| due.saturating_add(LEASE_MS) < now);
    let at_rest = [
        WorkstreamStatus::Paused,
        WorkstreamStatus::Done,
        WorkstreamStatus::Failed,
        WorkstreamStatus::Cancelled,
    ]
    .map(<&str>::from)
    .contains(&summary.status.as_str());
    let message = match summary.place.as_str() {
        place if place.starts_with(RUN_PLACE) => {
            Some("The command that was driving it has gone. Resume it to go on.")
        }
        place if place.starts_with(HOOK_PLACE) => {
            Some("Its hook was ended before a verdict. The agent's next stop is checked.")
        }
        _ => None,
    };
    if let Some(message) = message.filter(|_| overdue && !at_rest) {
        summary.status = <&str>::from(WorkstreamStatus::NeedsHuman).to_owned();
        summary.reasons = vec![Reason::new(WorkstreamReason::DriverGone, message)];
    }
    Ok(summary)
}

/// A record, by the kind in its key.
#[derive(Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum View {
    Workstream(Box<WorkstreamView>),
    Gate {
        state: Box<Gate>,
    },
    Nudges {
        state: Nudges,
    },
    PostTask {
        state: Box<Job>,
    },
    Memory {
        #[ts(type = "MemoryParts & Record<string, unknown>")]
        parts: Value,
    },
    /// `board` is the key of the record that grants its slots.
    Chain {
        state: Box<Chain>,
        board: String,
        /// What the last review of an escalated chain asked for.
        findings: Vec<String>,
        is_editable: bool,
    },
    /// The tickets that have a worker, and how many wait for one.
    Board {
        granted: Vec<Ticket>,
        waiting: usize,
    },
    Ledger,
}

#[derive(Serialize, TS)]
#[ts(rename = "StoredWorkstream")]
pub struct WorkstreamView {
    /// The one in force.
    #[ts(type = "Policy")]
    pub policy: Value,
    /// The folder that it works in.
    pub cwd: Option<String>,
    /// Null unless `run` started it.
    pub launch: Option<Launch>,
    pub lists: PostedLists,
    /// The turn that a harness has yet to acknowledge.
    pub wake: Option<Turn>,
    /// The number of the turn that is running.
    pub live_turn: Option<u32>,
    /// What a person first asked for.
    pub task: String,
    /// The agent's last message.
    pub answer: String,
    /// The fingerprints when the work began, and when it was last accepted.
    pub start_tree: Option<String>,
    pub checked_tree: Option<String>,
    /// The fingerprints before and after each run of checks that wrote something, in turn.
    pub check_spans: Vec<String>,
    /// Those of the latest verdict that had any checks to audit.
    pub notes: Vec<Note>,
    /// Whether a tool that is made for editing has been used in its latest task.
    pub has_edited: bool,
    /// The id of the post-task work on its latest task.
    pub post_task: Option<String>,
}

/// Reads all of the record, so that damage anywhere in it is an error.
pub fn record(key: &str, stored: &str) -> Result<View, Error> {
    let record = Record::load(stored)?;
    Ok(match Kind::of(key)? {
        Kind::Workstream => View::Workstream(Box::new(workstream(&record)?)),
        Kind::Gate => View::Gate { state: record.state()? },
        Kind::Nudges => View::Nudges { state: record.state::<Coordinator>()?.nudges },
        Kind::PostTask => View::PostTask { state: record.state()? },
        Kind::Memory => View::Memory { parts: mapping(record.state()?) },
        Kind::Chain => {
            let state: Box<Chain> = record.state()?;
            let (findings, is_editable) = (state.open_findings(), state.is_editable());
            View::Chain { board: state.board.clone(), findings, is_editable, state }
        }
        Kind::Board => {
            let (granted, waiting) = record.state::<Queue>()?.split();
            View::Board { granted, waiting: waiting.len() }
        }
        Kind::Ledger => record.state::<Ledger>().map(|_| View::Ledger)?,
    })
}

fn workstream(record: &Record) -> Result<WorkstreamView, Error> {
    let ws: Workstream = record.state()?;
    let Setup { policy, host, .. } = Setup::of(record)?;
    Ok(WorkstreamView {
        policy: mapping(policy),
        cwd: host["cwd"].as_str().map(str::to_owned),
        // Other hosts may keep anything under these keys.
        launch: codec::read(&host, ErrorCode::DamagedRecord).ok(),
        lists: codec::read(&host, ErrorCode::DamagedRecord).unwrap_or_default(),
        wake: ws.unacknowledged_turn().cloned(),
        live_turn: ws.live_turn(),
        task: ws.task,
        answer: ws.stop.text,
        start_tree: ws.gate.run_state.start_tree,
        checked_tree: ws.gate.run_state.checked_tree,
        check_spans: ws.gate.run_state.check_spans,
        has_edited: ws.gate.run_state.has_edited,
        notes: ws.gate.run_state.notes,
        post_task: ws.handoff.task_id,
    })
}

fn mapping(value: Value) -> Value {
    if value.is_object() { value } else { Value::Object(Default::default()) }
}
