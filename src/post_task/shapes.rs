//! The shapes of what post-task work builds as JSON values. They exist only for TypeScript.
#![allow(dead_code)]

use super::TaskOutcome;
use super::state::ErrorRow;
use std::collections::BTreeMap;
use ts_rs::TS;

/// As in OpenAI's chat completions.
#[derive(TS)]
#[ts(tag = "role", rename_all = "snake_case", optional_fields)]
pub enum ChatMessage {
    System {
        content: String,
    },
    User {
        content: String,
    },
    Assistant {
        content: String,
        tool_calls: Option<Vec<ChatToolCall>>,
        reasoning_content: Option<String>,
    },
    Tool {
        content: String,
        tool_call_id: String,
    },
}

#[derive(TS)]
#[ts(tag = "type", rename = "ChatToolCall", rename_all = "snake_case")]
pub enum ChatToolCall {
    Function {
        id: String,
        #[ts(type = "{ name: string, arguments: string }")]
        function: (),
    },
}

#[derive(TS)]
#[ts(tag = "type", rename_all = "snake_case")]
pub enum ChatTool {
    Function {
        #[ts(type = "{ name: string, description: string, parameters: Record<string, unknown> }")]
        function: (),
    },
}

/// What is known of a task without asking a model.
#[derive(TS)]
pub struct TaskFacts {
    id: String,
    status: TaskOutcome,
    #[ts(
        type = "{ count: number, state: 'positive' | 'zero' | 'unknown', hash_computed: false, stores: string[] }"
    )]
    files_rescued: (),
}

#[derive(TS)]
#[ts(optional_fields)]
pub struct Reflection {
    task_id: String,
    reflection: String,
    backlog_candidates: Vec<BacklogCandidate>,
    #[ts(
        type = "{ type: 'knowledge_write' | 'scratchpad_append' | 'identity_update_candidate', topic?: string, content?: string }[]"
    )]
    memory_actions: (),
    /// Why actions were not taken.
    rejected_actions: Option<Vec<String>>,
    skipped_actions: Vec<String>,
    /// Why there is no reflection, if it failed.
    memory_operation_errors: Option<Vec<ErrorRow>>,
}

#[derive(TS)]
pub struct BacklogCandidate {
    summary: String,
    evidence: String,
    context: String,
    proposed_next_step: String,
    category: String,
    source: String,
    priority: String,
    kind: String,
    requires_plan_review: bool,
}

/// The parts of a memory that hold what has been learnt. The others are bookkeeping.
#[derive(TS)]
#[ts(optional_fields)]
pub struct MemoryParts {
    /// By topic.
    knowledge: Option<BTreeMap<String, String>>,
    scratchpad: Option<Vec<String>>,
    identity_candidates: Option<Vec<String>>,
    /// The register of recurring errors.
    patterns: Option<String>,
    /// The global memory only says where a project's reflection is.
    #[ts(type = "(Reflection | { task_id: string, stored_in: string })[]", optional)]
    reflections: (),
}
