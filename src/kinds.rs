//! The kinds of record, and which machine and policy decide for a key.
//!
//! A key is `kind/id`. This is the one place that hands each part its sections of the policy, so a
//! live decision and its replay get the same machine. Every kind reads the whole policy, so a
//! mistake in it is refused whichever part meets it first.

use crate::board::{BoardReason, Chains, Slots};
use crate::error::{Error, ErrorCode};
use crate::gate::{GateReason, Settings, StandaloneGate};
use crate::machine::{self, AnyMachine, Notifier};
use crate::nudge::{self, NudgeReason, StandaloneNudges};
use crate::policy::Policy;
use crate::post_task::{Memories, PostTaskReason, PostTasks};
use crate::supervisor::{LedgerReason, Ledgers, SupervisorSettings};
use crate::workstream::{Host, WorkstreamReason, Workstreams};
use crate::{limits, text};
use serde_json::Value;
use strum::VariantNames;

/// What comes before the slash in a record's key.
#[derive(Clone, Copy, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Kind {
    Workstream,
    Gate,
    Nudges,
    PostTask,
    Memory,
    Chain,
    Board,
    Ledger,
}

impl Kind {
    pub fn of(key: &str) -> Result<Self, Error> {
        let (kind, id) = key.split_once('/').unwrap_or((key, ""));
        check_id(id)?;
        kind.parse().map_err(|_| {
            Error::new(ErrorCode::InvalidId, format!("no record is a {}", text::label(kind)))
        })
    }
}

pub fn machine_for(key: &str, policy: &Value, host: &Value) -> Result<Box<dyn AnyMachine>, Error> {
    let kind = Kind::of(key)?;
    let host = Host::read(host)?;
    let Policy { checks, gate, nudge, workstream, agents, board, post_task, notify, kanban } =
        Policy::read(policy)?;
    let notifier = Notifier { targets: notify, place: host.notifier.clone() };
    match kind {
        Kind::Gate => Ok(Box::new(StandaloneGate(Settings::standalone(checks, &gate)))),
        Kind::Ledger => Ok(Box::new(Ledgers)),
        Kind::Board => {
            Ok(Box::new(Slots { workers: board.workers.map_or(2, |count| count.get() as usize) }))
        }
        Kind::Chain => {
            let settings = SupervisorSettings::read(&kanban);
            Ok(Box::new(Chains {
                policy: board,
                agents,
                reviewer: settings.review_assignee,
                repairer: settings.repair_assignee,
                max_wakes: workstream.wakes(),
                revised: host.revised == Some(true),
                notifier,
            }))
        }
        Kind::PostTask => Ok(Box::new(PostTasks(post_task))),
        Kind::Memory => Ok(Box::new(Memories)),
        Kind::Nudges => Ok(Box::new(StandaloneNudges(nudge::Settings::standalone(nudge)))),
        Kind::Workstream => Ok(Box::new(Workstreams {
            policy: workstream,
            gate: match host.hooked {
                Some(true) => Settings::hooked(checks, &gate),
                _ => Settings::driven(checks, &gate),
            },
            nudge: nudge::Settings::driven(nudge),
            host,
            notifier,
            has_post_task_model: post_task.model.is_some(),
        })),
    }
}

pub fn reason_codes() -> std::collections::BTreeSet<&'static str> {
    let parts = [
        machine::MachineReason::VARIANTS,
        GateReason::VARIANTS,
        PostTaskReason::VARIANTS,
        BoardReason::VARIANTS,
        LedgerReason::VARIANTS,
        NudgeReason::VARIANTS,
        WorkstreamReason::VARIANTS,
    ];
    parts.into_iter().flatten().copied().collect()
}

pub fn check_id(id: &str) -> Result<(), Error> {
    // U+FFFD is what a lone surrogate turns into, so two different ids could share it.
    let hint = if id.trim().is_empty() {
        "an id cannot be empty".to_owned()
    } else if id.len() > limits::ID_BYTES {
        format!("an id can be at most {} bytes long", limits::ID_BYTES)
    } else if id.contains(|c| text::is_hidden(c) || c == char::REPLACEMENT_CHARACTER) {
        "an id cannot hold control, invisible or ill-formed characters".to_owned()
    } else {
        return Ok(());
    };
    Err(Error::at(ErrorCode::InvalidId, "id", hint))
}
