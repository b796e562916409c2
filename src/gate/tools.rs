//! Recording the tools that the agent uses, which put earlier results out of date.

use super::state::*;
use super::{Judge, project, tree};
use crate::text;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Clone, Copy, PartialEq, Deserialize, TS, strum::IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ToolKind {
    Read,
    Write,
    Edit,
    Patch,
    Shell,
}

#[derive(Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct ToolUse {
    pub kind: ToolKind,
    /// The tool's own name, if it is not `kind`.
    pub name: Option<String>,
    pub failed: Option<bool>,
    pub paths: Option<Vec<String>>,
    pub command: Option<String>,
    pub line_changes: Option<u32>,
}

impl Judge<'_, '_> {
    pub fn record_tool(&mut self, tool: ToolUse) {
        self.gate.run_state.has_seen_tools |= tool.failed != Some(true);
        if tool.failed == Some(true) || tool.kind == ToolKind::Read {
            return;
        }
        let (definition, run_state) = (&mut self.gate.definition, &mut self.gate.run_state);
        run_state.left_tree = None;
        run_state.has_edited |= tool.kind != ToolKind::Shell;
        if tool.kind == ToolKind::Shell {
            let command = tool.command.unwrap_or_default();
            if project::is_read_only(&command) && !command.trim().is_empty() {
                return;
            }
            run_state.shell_mutations = run_state.shell_mutations.saturating_add(1);
            add_sorted(&mut definition.successful_commands, shortened(&command));
        }
        let name = tool.name.unwrap_or_else(|| <&str>::from(tool.kind).to_owned());
        add_sorted(&mut definition.mutating_actions, name);
        let paths = tool.paths.unwrap_or_default();
        run_state.changed_unnamed_files |= paths.is_empty();
        definition.touched_files.extend(paths);
        text::sort_unique(&mut definition.touched_files);
        definition.line_changes =
            definition.line_changes.saturating_add(tool.line_changes.unwrap_or(0));
        definition.task_size = match (definition.touched_files.len(), definition.line_changes) {
            (..=3, ..100) => TaskSize::Small,
            (..=15, ..500) => TaskSize::Standard,
            _ => TaskSize::Large,
        };
        self.outdate_results();
    }

    fn outdate_results(&mut self) {
        use VerificationStatus::{Passed, Pending, Planned, Stale};
        let now = self.cx.now;
        let checks = self.gate.definition.verification_commands.clone();
        match self.gate.definition.last_verification_result {
            Some(Pending) => {
                self.gate.run_state.run.iter_mut().for_each(|run| run.disturbed = true)
            }
            Some(Planned | Stale) => {}
            Some(Passed) => {
                self.gate.observe_checks(
                    now,
                    &checks,
                    Stale,
                    "The work changed after this passed.",
                );
                self.gate.definition.evidence.clear();
                self.open_attempt(Stale);
            }
            _ if checks.is_empty() => {}
            _ => {
                self.open_attempt(Planned);
                self.gate.observe_checks(
                    now,
                    &checks,
                    Planned,
                    "This will run when the agent stops.",
                );
            }
        }
        if !matches!(self.gate.definition.status, GateStatus::Verifying | GateStatus::Fixing) {
            self.set_status(GateStatus::InProgress);
        }
    }

    /// The touched files that lie in the project, by their path from its root.
    pub(super) fn touched_in_project(&self) -> Vec<String> {
        let root = self.gate.run_state.root.as_deref().and_then(tree::normalise);
        let inside = |path: &String| match (tree::normalise(path)?, &root) {
            (path, Some(root)) if path.starts_with('/') => {
                Some(path.strip_prefix(root.trim_end_matches('/'))?.strip_prefix('/')?.to_owned())
            }
            (path, _) => Some(path),
        };
        self.gate.definition.touched_files.iter().filter_map(inside).collect()
    }
}

/// Keeps long commands, such as those that write a file, distinct without storing them.
fn shortened(command: &str) -> String {
    match text::cut_chars(command, 200) {
        whole if whole == command => whole,
        start => format!("{start}{}", text::digest(command)),
    }
}

fn add_sorted(list: &mut Vec<String>, item: String) {
    if let Err(index) = list.binary_search(&item) {
        list.insert(index, item);
    }
}
