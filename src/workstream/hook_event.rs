//! What a client's hooks report about a conversation.

use super::todos::Todo;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What only a hook reports.
#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
#[allow(clippy::enum_variant_names)]
pub enum HookEvent {
    HookPrompt {
        text: String,
        /// It was our own message before the host hid a secret in it.
        echo: Option<bool>,
    },
    /// The `whole` list, or changes to rows by their ids.
    HookTodos {
        rows: Vec<Todo>,
        whole: bool,
    },
    /// The agent has closed or interrupted a child, which it names by its id or otherwise.
    HookChildClosed {
        target: String,
        was_running: bool,
    },
    /// The agent has entered or left plan mode, in a client whose stops do not say so.
    HookPlanning {
        is_on: bool,
    },
    /// The person has cleared the agent's memory.
    HookCleared {},
    HookStop(HookStop),
    /// The stop's hook is about to be killed.
    HookTimeout {},
    /// The client gave the turn up.
    HookError {
        error: String,
    },
    HookEnd {},
}

#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct HookStop {
    pub text: String,
    pub timeout_seconds: u32,
    /// Children for whose end the client itself will wake the agent.
    pub awaited: Vec<String>,
    /// From a client that echoes: the last prompt that a person really wrote.
    pub prompt: Option<String>,
    /// Commands and monitors in the background, which may never end.
    pub running: Option<Vec<String>>,
    /// The prompts that the client will send by itself, on a schedule.
    pub scheduled: Option<Vec<String>>,
    /// The person has asked for a plan, and no changes.
    pub planning: Option<bool>,
    /// The client stops although the model never answered.
    pub unanswered: Option<bool>,
    pub block_limit: Option<BlockLimit>,
}

/// After this many blocked stops in a row, the client ends the turn whatever the hook says.
#[derive(Clone, Copy, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
pub struct BlockLimit {
    pub blocks: u32,
    /// The count starts again whenever the agent uses a tool.
    pub reset_by_tools: bool,
}
