//! The nudge policy keys.

use crate::text;
use schemars::JsonSchema;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct NudgePolicy {
    /// Whether open tasks earn a nudge. Running children always do.
    pub enabled: Option<bool>,
    /// The least time between two nudges about tasks. 0 means none.
    pub cooldown_seconds: Option<u32>,
    /// What the agent's tools are called.
    #[serde(default, deserialize_with = "crate::codec::section")]
    #[ts(as = "Option<_>")]
    #[schemars(with = "Option<ToolNames>")]
    pub tools: ToolNames,
}

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ToolNames {
    /// The tool for its task list.
    pub tasks: Option<String>,
    /// The tool for waiting on children.
    pub wait: Option<String>,
}

/// The tools that a message may name.
#[derive(Clone, Default)]
pub struct Tools {
    pub tasks: Option<String>,
    pub wait: Option<String>,
}

#[derive(Clone)]
pub struct Settings {
    pub enabled: bool,
    pub cooldown_seconds: u32,
    pub tools: Tools,
}

impl Settings {
    /// Only the tools that the policy names.
    pub fn driven(policy: NudgePolicy) -> Self {
        let ToolNames { tasks, wait } = policy.tools;
        let named = |name: Option<String>| {
            name.map(|name| text::label(&name)).filter(|name| !name.is_empty())
        };
        Self {
            enabled: policy.enabled.unwrap_or(true),
            cooldown_seconds: policy.cooldown_seconds.unwrap_or(300),
            tools: Tools { tasks: named(tasks), wait: named(wait) },
        }
    }

    /// Both tools, unless the policy gives one an empty name.
    pub fn standalone(mut policy: NudgePolicy) -> Self {
        let names = &mut policy.tools;
        names.tasks.get_or_insert_with(|| "tasks".to_owned());
        names.wait.get_or_insert_with(|| "wait_for_workstream".to_owned());
        Self::driven(policy)
    }
}
