//! A coordinator's children, as the host stores them.

use super::id_text;
use crate::machine::{Fact, Facts, Halt, failed_read};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::rc::Rc;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ChildState {
    Thinking,
    Running,
    Attention,
    Idle,
    Error,
}

impl ChildState {
    pub const ACTIVE: &[Self] = &[Self::Thinking, Self::Running, Self::Attention];
    /// Active, or stopped and not yet closed.
    pub const LIVE: &[Self] =
        &[Self::Thinking, Self::Running, Self::Attention, Self::Idle, Self::Error];

    pub fn is_active(self) -> bool {
        Self::ACTIVE.contains(&self)
    }

    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Serialize)]
pub struct Child {
    pub ws_id: String,
    pub state: ChildState,
}

/// Shared, since a decision runs again after each later answer.
pub type Children = Rc<Vec<Child>>;

/// The children of this coordinator and user that are in `states`, most recently updated first.
/// Apply `limit` after the filters, or many closed children could hide an active one.
#[derive(Serialize, TS)]
#[ts(optional_fields)]
pub struct ChildQuery<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<&'a str>,
    pub states: &'static [ChildState],
    /// Absent for every kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<&'static str>,
    pub limit: usize,
}

impl ChildQuery<'_> {
    pub const fn of(states: &'static [ChildState]) -> Self {
        Self { user: None, states, kind: None, limit: 200 }
    }
}

const NAME: &str = "children";

impl Fact for ChildQuery<'_> {
    const NAME: &'static str = NAME;
    type Answer = Value;
}

/// A row that cannot be understood fails the read: unknown must never pass for childless.
pub fn read_children(facts: &Facts, query: &ChildQuery) -> Result<Children, Halt> {
    if !facts.offers(NAME) {
        return Ok(Children::default());
    }
    facts.read_afresh(query, |rows| children_in(rows, query))
}

fn children_in(rows: &Value, query: &ChildQuery) -> Result<Children, Halt> {
    let mut children = Vec::new();
    for row in rows.as_array().ok_or_else(|| failed_read(NAME, "expected a list"))? {
        let name =
            row.get("state").ok_or_else(|| failed_read(NAME, "a row has no state"))?.as_str();
        let Some(&state) = query.states.iter().find(|state| Some(state.name()) == name) else {
            continue;
        };
        if query.kind.zip(row["kind"].as_str()).is_some_and(|(wanted, kind)| wanted != kind) {
            continue;
        }
        let id = row.get("ws_id").ok_or_else(|| failed_read(NAME, "a row has no ws_id"))?;
        children.push(Child { ws_id: id_text(id), state });
    }
    children.truncate(query.limit);
    Ok(Rc::new(children))
}
