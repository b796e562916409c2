//! The policy keys of our own board.

use schemars::JsonSchema;
use serde::Deserialize;
use std::num::NonZeroU32;
use ts_rs::TS;

/// A lock file, and the command that installs exactly what it names.
const INSTALLS: [(&str, &str); 10] = [
    ("pnpm-lock.yaml", "pnpm install --frozen-lockfile"),
    (".yarnrc.yml", "yarn install --immutable"),
    ("yarn.lock", "yarn install --frozen-lockfile"),
    ("bun.lock", "bun install --frozen-lockfile"),
    ("bun.lockb", "bun install --frozen-lockfile"),
    ("package-lock.json", "npm ci"),
    ("uv.lock", "uv sync --frozen"),
    ("poetry.lock", "poetry install"),
    ("Cargo.lock", "cargo fetch --locked"),
    ("go.sum", "go mod download"),
];
/// The first rows are rival package managers, of which only one may run.
const JAVASCRIPT_ROWS: usize = 6;

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct BoardPolicy {
    /// Cards that are worked on at once.
    pub workers: Option<NonZeroU32>,
    /// Runs once in each new worktree. Empty for nothing.
    pub setup: Option<String>,
    pub setup_timeout_seconds: Option<NonZeroU32>,
    /// Untracked files or folders that a worktree needs, such as `.env`.
    pub copy_files: Option<Vec<String>>,
}

impl BoardPolicy {
    pub(super) fn copied(&self) -> &[String] {
        self.copy_files.as_deref().unwrap_or_default()
    }

    pub(super) fn setup_seconds(&self) -> u32 {
        self.setup_timeout_seconds.map_or(900, NonZeroU32::get)
    }

    /// `files` are the names in the project's root.
    pub(super) fn setup_for(&self, files: &[String]) -> String {
        let present = |(file, _): &&(&str, &str)| files.iter().any(|name| name == file);
        let (javascript, others) = INSTALLS.split_at(JAVASCRIPT_ROWS);
        let installs =
            javascript.iter().find(present).into_iter().chain(others.iter().filter(present));
        self.setup.clone().unwrap_or_else(|| {
            installs.map(|(_, command)| *command).collect::<Vec<_>>().join(" && ")
        })
    }
}
