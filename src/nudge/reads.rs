//! What planning and draining need to know, and how the part alone asks its host.

use super::{
    ChildQuery, ChildState, Children, QueueEntry, Settings, TaskList, TaskStatus, read_children,
    read_tasks,
};
use crate::machine::{Fact, Facts, Halt, failed_read};
use serde::Serialize;
use serde_json::Value;

pub trait Reads {
    fn advice_enabled(&self) -> Result<bool, Halt>;
    fn cooldown_seconds(&self) -> Result<u32, Halt>;
    fn tasks(&self) -> Result<TaskList, Halt>;
    fn live_children(&self) -> Result<Children, Halt>;
    fn active_children(&self) -> Result<Children, Halt>;
    /// Of any kind, and however many there are.
    fn has_active_child(&self) -> Result<bool, Halt>;
    /// The host's own predicate, for each entry that it wanted rechecked.
    fn still_wanted(&self, entries: &[&QueueEntry]) -> Result<Vec<bool>, Halt>;
}

#[derive(Serialize)]
struct NudgesEnabled {}

impl Fact for NudgesEnabled {
    const NAME: &'static str = "nudgesEnabled";
    type Answer = bool;
}

#[derive(Serialize)]
struct ToolVisible<'a> {
    tool: &'a str,
}

impl Fact for ToolVisible<'_> {
    const NAME: &'static str = "toolVisible";
    type Answer = bool;
}

#[derive(Serialize)]
struct CooldownSeconds {}

impl Fact for CooldownSeconds {
    const NAME: &'static str = "cooldownSeconds";
    type Answer = u32;
}

#[derive(Serialize)]
struct ChildCounts<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    user: Option<&'a str>,
}

impl Fact for ChildCounts<'_> {
    const NAME: &'static str = "childCounts";
    type Answer = Value;
}

#[derive(Serialize)]
struct StillWanted<'a> {
    entries: &'a [&'a QueueEntry],
}

impl Fact for StillWanted<'_> {
    const NAME: &'static str = "stillWanted";
    type Answer = Vec<bool>;
}

pub(super) struct HostReads<'a> {
    pub facts: &'a Facts<'a>,
    pub settings: &'a Settings,
    pub user: Option<&'a str>,
}

impl HostReads<'_> {
    fn query(&self, states: &'static [ChildState]) -> ChildQuery<'_> {
        ChildQuery { user: self.user, ..ChildQuery::of(states) }
    }
}

impl Reads for HostReads<'_> {
    fn advice_enabled(&self) -> Result<bool, Halt> {
        if !self.facts.read_if_offered(&NudgesEnabled {})?.unwrap_or(self.settings.enabled) {
            return Ok(false);
        }
        let Some(tool) = &self.settings.tools.tasks else { return Ok(true) };
        Ok(self.facts.read_if_offered(&ToolVisible { tool })?.unwrap_or(true))
    }

    fn cooldown_seconds(&self) -> Result<u32, Halt> {
        Ok(self
            .facts
            .read_if_offered(&CooldownSeconds {})?
            .unwrap_or(self.settings.cooldown_seconds))
    }

    fn tasks(&self) -> Result<TaskList, Halt> {
        read_tasks(self.facts, TaskStatus::named)
    }

    fn live_children(&self) -> Result<Children, Halt> {
        read_children(self.facts, &self.query(ChildState::LIVE))
    }

    fn active_children(&self) -> Result<Children, Halt> {
        let query = ChildQuery { kind: Some("interactive"), ..self.query(ChildState::ACTIVE) };
        read_children(self.facts, &query)
    }

    fn has_active_child(&self) -> Result<bool, Halt> {
        if !self.facts.offers(ChildCounts::NAME) {
            return Ok(!read_children(self.facts, &self.query(ChildState::ACTIVE))?.is_empty());
        }
        self.facts.read_afresh(&ChildCounts { user: self.user }, |counts| {
            let count = |state: &ChildState| {
                counts.as_object()?.get(state.name()).map_or(Some(0), Value::as_u64)
            };
            let counts: Option<Vec<_>> = ChildState::ACTIVE.iter().map(count).collect();
            let unclear =
                || failed_read(ChildCounts::NAME, "expected a whole number for each state");
            Ok(counts.ok_or_else(unclear)?.iter().any(|count| *count > 0))
        })
    }

    fn still_wanted(&self, entries: &[&QueueEntry]) -> Result<Vec<bool>, Halt> {
        self.facts.read(&StillWanted { entries })
    }
}
