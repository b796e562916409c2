//! The keys under `kanban:`. That section is shared with Hermes, so nothing in it is refused.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

const LONGEST_INTERVAL_SECONDS: u64 = 86_400;

#[derive(JsonSchema, TS)]
#[ts(optional_fields)]
pub struct KanbanPolicy {
    pub auto_supervise: Option<bool>,
    pub supervise_interval_seconds: Option<u32>,
    pub supervise_max_cycles: Option<u32>,
    pub supervise_max_chains: Option<u32>,
    pub supervise_review_assignee: Option<String>,
    pub supervise_repair_assignee: Option<String>,
    pub supervise_assignees: Option<Vec<String>>,
    /// Unix seconds.
    pub supervise_since: Option<u64>,
}

#[derive(Serialize, TS)]
pub struct SupervisorSettings {
    pub enabled: bool,
    pub interval_seconds: u64,
    pub max_cycles: u64,
    pub max_chains: u64,
    pub review_assignee: String,
    /// Null for the root's own.
    pub repair_assignee: Option<String>,
    /// Empty for all.
    pub assignees: Vec<String>,
    pub since: Option<u64>,
    /// A sentence for each value that was no good.
    pub fallbacks: Vec<String>,
}

impl SupervisorSettings {
    /// Each bad value falls back alone.
    pub fn read(kanban: &Value) -> Self {
        let mut fallbacks = Vec::new();
        if !kanban.is_object() && !kanban.is_null() {
            fallbacks.push("kanban is not a mapping, so the defaults apply".to_owned());
        }
        let mut checked = |key: &str, wanted: &str, is_good: &dyn Fn(&Value) -> bool| {
            let value = &kanban[key];
            if !value.is_null() && !is_good(value) {
                fallbacks.push(format!("kanban.{key} must be {wanted}, so its default applies"));
            }
            value
        };
        let mut number = |key| {
            positive(checked(key, "a whole number above 0", &|value| positive(value).is_some()))
        };
        let interval_seconds =
            number("supervise_interval_seconds").unwrap_or(30).min(LONGEST_INTERVAL_SECONDS);
        let (max_cycles, max_chains) =
            (number("supervise_max_cycles"), number("supervise_max_chains"));
        let since = number("supervise_since");
        let mut named = |key| name(checked(key, "a name", &|value| name(value).is_some()));
        let (review_assignee, repair_assignee) =
            (named("supervise_review_assignee"), named("supervise_repair_assignee"));
        let assignees = names(checked("supervise_assignees", "a list of names", &|value| {
            names(value).is_some()
        }));
        Self {
            enabled: checked("auto_supervise", "true or false", &Value::is_boolean)
                == &Value::Bool(true),
            interval_seconds,
            max_cycles: max_cycles.unwrap_or(5),
            max_chains: max_chains.unwrap_or(4),
            review_assignee: review_assignee.unwrap_or_else(|| "reviewer".to_owned()),
            repair_assignee,
            assignees: assignees.unwrap_or_default(),
            since,
            fallbacks,
        }
    }
}

/// How many turns a card may take.
pub fn goal_max_turns(value: &Value) -> u64 {
    positive(value).unwrap_or(20)
}

fn positive(value: &Value) -> Option<u64> {
    whole(value.as_f64()?)
}

/// 1 or more, and no fraction.
pub(super) fn whole(number: f64) -> Option<u64> {
    (number >= 1.0 && number.trunc() == number).then_some(number as u64)
}

fn name(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned)
}

fn names(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(name).collect()
}
