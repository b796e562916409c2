//! `afterturn.yaml`, or the same object in code. Every key has a default.
//!
//! Each part defines its own section, and this module joins them. An unknown key or a wrong value is
//! refused with its path, except under `kanban`, which the supervisor reads leniently.
//!
//! [`Policy::read`] also opens the policies that records hold, so it must go on accepting whatever
//! an earlier release stored. A stricter rule belongs in [`Policy::check`].

use crate::board::{AgentSpec, Agents, BoardPolicy};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::gate::{self, CheckSpec, GatePolicy};
use crate::machine::NotifyTarget;
use crate::nudge::{self, NudgePolicy};
use crate::post_task::PostTaskPolicy;
use crate::supervisor::KanbanPolicy;
use crate::workstream::WorkstreamPolicy;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use ts_rs::TS;

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(default, deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Policy {
    /// Replaces the checks that would be derived from the project's files.
    #[serde(deserialize_with = "codec::null_as_default")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<Vec<CheckSpec>>")]
    pub checks: Vec<CheckSpec>,
    /// When checks run, and what counts as passing.
    #[serde(deserialize_with = "codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<GatePolicy>")]
    pub gate: GatePolicy,
    /// Waking an agent that has open tasks or running children.
    #[serde(deserialize_with = "codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<NudgePolicy>")]
    pub nudge: NudgePolicy,
    /// The limits on one agent at work.
    #[serde(deserialize_with = "codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<WorkstreamPolicy>")]
    pub workstream: WorkstreamPolicy,
    /// Agents by name, for `run --agent` and the board.
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<BTreeMap<String, AgentSpec>>")]
    pub agents: Agents,
    /// How cards are worked on.
    #[serde(deserialize_with = "codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<BoardPolicy>")]
    pub board: BoardPolicy,
    /// Paid work after the answer, which is off until `model` is set.
    #[serde(deserialize_with = "codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<PostTaskPolicy>")]
    pub post_task: PostTaskPolicy,
    /// Whom to tell when work needs a person or has ended.
    #[serde(deserialize_with = "codec::null_as_default")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<Vec<NotifyTarget>>")]
    pub notify: Vec<NotifyTarget>,
    /// The supervisor of review and repair.
    #[ts(as = "Option<KanbanPolicy>")]
    #[schemars(with = "Option<KanbanPolicy>")]
    pub kanban: Value,
}

impl Policy {
    pub fn read(value: &Value) -> Result<Self, Error> {
        #[derive(Deserialize)]
        #[serde(transparent)]
        struct Root(#[serde(deserialize_with = "codec::section")] Policy);

        let Root(policy) = codec::read(value, ErrorCode::InvalidPolicy)?;
        policy.agents.check()?;
        policy.post_task.check()?;
        NotifyTarget::check_all(&policy.notify)?;
        Ok(policy)
    }

    /// The defaults of the keys that most often change a workstream's decisions.
    pub fn defaults(is_hooked: bool) -> Value {
        let Self { checks, gate, nudge, workstream, .. } = Self::default();
        let settings = if is_hooked { gate::Settings::hooked } else { gate::Settings::driven };
        let (gate, nudge) = (settings(checks, &gate), nudge::Settings::driven(nudge));
        json!({
            "gate": {
                "retries": gate.retries,
                "accept_baseline_failures": gate.accept_baseline_failures,
                "allow_weakened_checks": gate.allow_weakened_checks,
            },
            "workstream": {
                "max_wakes": workstream.wakes(),
                "max_stagnant_wakes": workstream.stagnant_wakes(),
            },
            "nudge": {"enabled": nudge.enabled, "cooldown_seconds": nudge.cooldown_seconds},
        })
    }

    /// For a policy that a host is about to use. One that is stored already must still open.
    pub fn check(value: &Value) -> Result<(), Error> {
        codec::check_limits(value, ErrorCode::InvalidPolicy)?;
        let checks = Self::read(value)?.checks;
        let distinct: BTreeSet<_> =
            checks.iter().map(|CheckSpec(check)| (&check.command, &check.dir)).collect();
        gate::check_count(distinct.len())
    }
}
