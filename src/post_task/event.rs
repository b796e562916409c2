//! What a host tells a task's post-task work, and what it is asked to do.

use super::state::{Role, Route, Wait};
use crate::machine::Time;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum TaskOutcome {
    #[default]
    Completed,
    Failed,
    Cancelled,
}

#[derive(Default, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct FinishedTask {
    pub status: TaskOutcome,
    pub task: String,
    pub answer: String,
    /// In ISO 8601, for the backlog and for requests.
    pub finished_at: String,
    /// `subagent` and `superseded` get no post-task work. `evolution` and `deep_self_review` are
    /// always reflected on, and never promoted from.
    pub kind: Option<String>,
    /// Its memory is kept apart from the global one, under this name.
    pub project: Option<String>,
    /// It worked in a folder.
    pub workspace: Option<bool>,
    /// The worker is free as soon as the answer is out.
    pub detached: Option<bool>,
    /// The host is in a light mode, or is not the canonical store, so nothing is promoted.
    pub no_promotion: Option<bool>,
    pub rounds: Option<u32>,
    pub cost: Option<f64>,
    /// Failed tool calls, tests and children.
    pub errors: Option<Vec<String>>,
    /// What the agent did, for the reflection.
    pub trace: Option<String>,
    /// Models chosen for this task.
    pub overrides: Option<Vec<Route>>,
    /// No paid call starts after it. In milliseconds since the epoch.
    pub deadline: Option<Time>,
    pub attachments_pending: Option<bool>,
    /// The canonical store first.
    pub stores: Option<Vec<FileStore>>,
}

#[derive(Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct FileStore {
    pub name: String,
    /// Null when it could not be read.
    pub files: Option<Vec<String>>,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type")]
pub enum PostTaskEvent {
    TaskFinished(Box<FinishedTask>),
    /// A person wants no more paid work.
    Stop {},
    Attachments {
        pending: bool,
    },
    /// Uses `to` in place of `from` for the rest of the task's work, and ends a wait for `from`.
    SwitchModel {
        from: String,
        to: String,
    },
    /// A malformed decision is answered with 400, so it is read later.
    WaitDecision {
        #[serde(default)]
        #[ts(type = "WaitDecision")]
        decision: Value,
    },
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PostTaskWork<'a> {
    DeliverAnswer {
        delivery_id: &'a str,
        answer: &'a str,
    },
    RecordFacts {
        #[ts(type = "TaskFacts")]
        row: &'a Value,
    },
    /// Send it exactly once, with retries off. The result is a `ModelResult`.
    CallModel {
        route: &'a Route,
        /// In the shape of OpenAI's chat completions, as are `tools`.
        #[ts(type = "ChatMessage[]")]
        messages: &'a [Value],
        #[ts(type = "ChatTool[]")]
        tools: Vec<Value>,
        max_output_tokens: u32,
    },
    /// A free check. The result is whether the model is available.
    ProbeModel {
        route: &'a Route,
    },
    PersistRole {
        route: &'a Route,
    },
    /// The result is a `StageResult`. `replies` answer the calls that it has asked for so far.
    RunStage {
        stage: &'a str,
        task: &'a FinishedTask,
        replies: &'a [String],
    },
    /// Replace the backlog with `text` if it is still `expected`. The result is whether it is `text` now.
    WriteBacklog {
        expected: Option<&'a str>,
        text: &'a str,
    },
    Propose {
        #[ts(type = "PromotionRequest")]
        request: &'a Value,
    },
    /// It carries the answer again under the same id, so that a receiver shows one.
    TaskDone {
        delivery_id: &'a str,
        answer: &'a str,
    },
    DeleteMailbox,
}

impl PostTaskWork<'_> {
    pub(super) fn callback(&self) -> &'static str {
        match self {
            Self::DeliverAnswer { .. } => "deliverAnswer",
            Self::RecordFacts { .. } => "recordFacts",
            Self::CallModel { .. } => "callModel",
            Self::ProbeModel { .. } => "probeModel",
            Self::PersistRole { .. } => "persistRole",
            Self::RunStage { .. } => "runStage",
            Self::WriteBacklog { .. } => "writeBacklog",
            Self::Propose { .. } => "propose",
            Self::TaskDone { .. } => "taskDone",
            Self::DeleteMailbox => "deleteMailbox",
        }
    }
}

#[derive(Serialize, TS)]
pub struct DecisionAnswer {
    /// As in HTTP.
    pub status: u16,
    pub reason: Option<&'static str>,
}

#[derive(Default, Serialize, TS)]
#[ts(optional_fields = nullable)]
pub struct PostTaskOutput {
    /// A wait that has changed, for the task's chat.
    pub wait: Option<Wait>,
    pub answer: Option<DecisionAnswer>,
}

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum PostTaskReason {
    ResultStored,
    ModelCalled,
    ModelWait,
    StageEnded,
    PostTaskCompleted,
    PostTaskDegraded,
    MemoryUpdated,
}

impl Role {
    pub(super) fn route(self, model: String) -> Route {
        Route { role: self, model, credential_profile_id: None, use_local: None }
    }
}
