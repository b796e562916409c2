//! What a task's post-task work remembers.

use super::FinishedTask;
use crate::machine::{EffectId, Time};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Checkpoint {
    /// Nothing has been bought.
    PendingOnce,
    Running,
    Completed,
    Degraded,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "ModelRole")]
pub enum Role {
    Main,
    #[default]
    Light,
}

/// Which model serves a role, and on whose account.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(rename = "ModelRoute", optional_fields = nullable)]
pub struct Route {
    pub role: Role,
    pub model: String,
    pub credential_profile_id: Option<String>,
    pub use_local: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum SpendState {
    Reserved,
    Dispatched,
    Settled,
    Released,
    Unresolved,
}

/// One physical send.
#[derive(Serialize, Deserialize, TS)]
pub struct Spend {
    pub stage: String,
    pub model: String,
    pub state: SpendState,
    /// The upper bound until it is settled, and 0 once it is released.
    pub cost: f64,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WaitReason {
    Quota,
    Auth,
    Unavailable,
    /// The endpoint has no such model, or the address is not that of an endpoint.
    UnknownModel,
}

#[derive(Clone, Serialize, Deserialize, TS)]
#[ts(rename = "ModelWait")]
pub struct Wait {
    pub decision_id: String,
    pub revision: u32,
    pub reason: WaitReason,
    pub route: Route,
    pub since: Time,
    /// When the model is next probed or tried.
    pub next_at: Option<Time>,
    /// Null while it is waiting.
    pub resolution: Option<String>,
}

/// Something that went wrong in a stage. With a `resolution` it is only history.
#[derive(Clone, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct ErrorRow {
    pub kind: String,
    pub message: String,
    pub resolution: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum StageOutcome {
    Pending,
    NoOp,
    Succeeded,
    Failed,
    Interrupted,
    Skipped,
}

#[derive(Serialize, Deserialize, TS)]
#[ts(rename = "PostTaskStage")]
pub struct Stage {
    pub name: String,
    pub outcome: StageOutcome,
    pub errors: Vec<ErrorRow>,
}

/// What comes next within a stage.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    #[default]
    Enter,
    Chat,
    Scratchpad,
    Reflect,
    Patterns,
    Backlog,
    Groom,
    Count,
    Choose,
    Custom,
    Leave,
}

/// The step in hand.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CurrentStep {
    pub step: Step,
    pub did_work: bool,
    pub tries: u32,
    /// Effects that must end before the next step.
    pub awaited: Vec<EffectId>,
    /// The effect whose result the step is about.
    pub asked: Option<EffectId>,
    /// The paid call that is due or on its way.
    pub role: Role,
    pub messages: Vec<Value>,
    /// Times that it has been refused or probed in vain.
    pub refusals: u32,
    /// What the call was made from, to tell on its return whether that has changed.
    pub basis: Value,
    pub replies: Vec<String>,
    /// A person's decision on the wait, accepted and not yet applied.
    pub decision: Value,
}

#[derive(Default, Serialize, Deserialize, TS)]
#[serde(default)]
#[ts(rename = "PostTaskState")]
pub struct Job {
    /// Never altered by what follows.
    pub result: FinishedTask,
    pub delivery_id: String,
    /// Null for a task that gets no post-task work.
    pub post_task_synthesis: Option<Checkpoint>,
    pub post_task_stop_reason: Option<String>,
    /// For a history: `finalizing` while the checkpoint is open, and then the task's own status.
    pub phase: String,
    pub worker_slot_held: bool,
    pub stages: Vec<Stage>,
    pub ledger: Vec<Spend>,
    pub waits: Vec<Wait>,
    #[ts(type = "TaskFacts")]
    pub facts: Value,
    #[ts(type = "Reflection | null")]
    pub reflection: Value,
    #[ts(skip)]
    #[serde(rename = "desk")]
    pub current: CurrentStep,
    /// The task's own, and those of later switches.
    #[ts(skip)]
    pub routes: Vec<Route>,
    #[ts(skip)]
    pub applied_requests: Vec<String>,
    #[ts(skip)]
    pub waited_ms: u64,
    #[ts(skip)]
    pub stop_asked: bool,
    #[ts(skip)]
    pub holds_lock: bool,
    #[ts(skip)]
    pub attachments_pending: bool,
    #[ts(skip)]
    pub done_sent: bool,
    #[ts(skip)]
    pub mailbox_deleted: bool,
}

impl Job {
    pub fn is_open(&self) -> bool {
        matches!(self.post_task_synthesis, Some(Checkpoint::PendingOnce | Checkpoint::Running))
    }

    pub(super) fn stage(&mut self) -> Option<&mut Stage> {
        self.stages.iter_mut().find(|stage| stage.outcome == StageOutcome::Pending)
    }

    pub(super) fn wait(&mut self) -> Option<&mut Wait> {
        self.waits.last_mut().filter(|wait| wait.resolution.is_none())
    }
}
