//! What a person changes between turns is part of the start, and never the agent's doing.

use super::tree::{FileChange, Fingerprint};
use super::{Judge, project};
use crate::machine::{Fact, Halt, OrIfUnread};
use serde::Serialize;

/// The fingerprint of `base`, with what changed between `from` and `to` added.
#[derive(Serialize)]
struct MergeTrees<'a> {
    base: &'a str,
    from: &'a str,
    to: &'a str,
}

impl Fact for MergeTrees<'_> {
    const NAME: &'static str = "mergeTrees";
    type Answer = String;
}

impl Judge<'_, '_> {
    /// The agent has stopped, and its task is not over. If a read fails, all changes stay its own.
    pub fn hand_to_person(&mut self) -> Result<(), Halt> {
        let can_merge = self.cx.at_home && self.cx.facts.offers(MergeTrees::NAME);
        let run_state = &mut self.gate.run_state;
        if can_merge && run_state.pinned_tree().is_some() && run_state.left_tree.is_none() {
            let tree = self.cx.facts.read(&Fingerprint {}).map(Some);
            run_state.left_tree = tree.or_if_unread(None)?;
        }
        Ok(())
    }

    /// With `is_as_shown`, what has changed since they were shown a repin is not taken for theirs.
    pub fn take_back_from_person(&mut self, is_as_shown: bool) -> Result<(), Halt> {
        if !self.cx.at_home || !std::mem::take(&mut self.gate.run_state.is_handed_back) {
            return Ok(());
        }
        let Some(left) = self.gate.run_state.left_tree.take() else { return Ok(()) };
        let shown = self.gate.run_state.repinned_tree.clone().filter(|_| is_as_shown);
        self.add_to_start(&left, shown).or_if_unread(())
    }

    fn add_to_start(&mut self, from: &str, to: Option<String>) -> Result<(), Halt> {
        let to = &to.map_or_else(|| self.cx.facts.read(&Fingerprint {}), Ok)?;
        let changes = self.changed_paths(Some(from), Some(to))?.unwrap_or_default();
        if changes.is_empty() {
            return Ok(());
        }
        let (facts, mut run_state) = (&self.cx.facts, self.gate.run_state.clone());
        for base in [&mut run_state.start_tree, &mut run_state.repinned_tree].into_iter().flatten()
        {
            *base = facts.read(&MergeTrees { base, from, to })?;
        }
        run_state.at_start.clear();
        let by_agent = self.changed_paths(self.gate.run_state.pinned_tree(), Some(from))?;
        let is_theirs = |name: &String| {
            let holds_it = |file: &FileChange| file.path == project::file_of(name);
            changes.iter().any(holds_it) && !by_agent.iter().flatten().any(holds_it)
        };
        for pin in &mut run_state.pins {
            let current = project::definitions(&pin.command, &pin.dir, facts)?;
            pin.definitions.retain(|name, _| !is_theirs(name));
            pin.definitions.extend(current.into_iter().filter(|(name, _)| is_theirs(name)));
        }
        self.gate.run_state = run_state;
        Ok(())
    }
}
