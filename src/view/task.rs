//! What a person is shown of a record, and whether it can be deleted.

use crate::board::{Chain, ChainStatus};
use crate::error::Error;
use crate::gate::audit::FileRules;
use crate::gate::{Gate, project};
use crate::kinds::Kind;
use crate::machine::{ProcessGroup, Record};
use crate::policy::Policy;
use crate::post_task::Job;
use crate::receipt::Receipt;
use crate::setup::Setup;
use crate::workstream::{Host, Workstream};
use serde::Serialize;
use ts_rs::TS;

#[derive(Serialize, TS)]
pub struct TaskView {
    /// Of the latest task.
    pub receipt: Receipt,
    /// Of the last few before it that changed any file, oldest first.
    pub earlier: Vec<Receipt>,
    /// The answer in which the agent asked for a decision, or said that it is blocked.
    pub request: Option<String>,
    /// The fingerprint whose tests and settings the work is held to, and what counts as those.
    pub pinned_tree: Option<String>,
    pub rules: FileRules,
    /// Processes of work that is no longer wanted.
    pub leftovers: Vec<ProcessGroup>,
    /// How many notifications have yet to be sent.
    pub unsent: usize,
}

/// For a workstream, or the gate alone.
pub fn task(key: &str, stored: &str) -> Result<TaskView, Error> {
    let record = Record::load(stored)?;
    let Setup { policy, host, .. } = Setup::of(&record)?;
    let (receipt, earlier, request, gate) = if let Kind::Gate = Kind::of(key)? {
        let gate: Gate = record.state()?;
        (Receipt::of_gate(&gate, &record.reasons, &[]), Vec::new(), None, gate)
    } else {
        let ws: Workstream = record.state()?;
        let is_hooked = Host::read(&host)?.hooked == Some(true);
        let receipt = ws.receipt(&record.reasons, record.now, is_hooked);
        let request = ws.request().map(str::to_owned);
        (receipt, ws.account.receipts, request, ws.gate)
    };
    let scripts = gate.run_state.pins.iter().flat_map(|pin| pin.definitions.keys());
    Ok(TaskView {
        receipt,
        earlier,
        request,
        pinned_tree: gate.run_state.pinned_tree().map(str::to_owned),
        rules: FileRules {
            roles: Policy::read(&policy)?.gate.files.unwrap_or_default(),
            scripts: scripts.map(|name| project::file_of(name).to_owned()).collect(),
        },
        unsent: record.effects.iter().filter(|effect| effect.place.is_some()).count(),
        leftovers: record.leftovers,
    })
}

#[derive(Serialize, TS)]
pub struct Retention {
    /// It has ended, and owes no one anything. Work that has failed still waits for a person.
    pub is_finished: bool,
    /// The id of the workstream that started it, which may yet resume it.
    pub parent: Option<String>,
}

pub fn retention(key: &str, stored: &str) -> Result<Retention, Error> {
    let record = Record::load(stored)?;
    let (has_ended, parent) = match Kind::of(key)? {
        Kind::Workstream => {
            let ws: Workstream = record.state()?;
            (ws.has_ended(), ws.parent.map(|parent| parent.id))
        }
        Kind::PostTask => (!record.state::<Job>()?.is_open(), None),
        Kind::Chain => {
            let Chain { status, has_worktree, .. } = record.state()?;
            (matches!(status, ChainStatus::Landed | ChainStatus::Cancelled) && !has_worktree, None)
        }
        _ => (false, None),
    };
    Ok(Retention { is_finished: has_ended && record.effects.is_empty(), parent })
}
