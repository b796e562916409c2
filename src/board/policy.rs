//! The policy keys of our own board, and the agents that work on it.

use crate::error::{Error, ErrorCode};
use crate::text;
use serde::Deserialize;
use serde_json::Value;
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

#[derive(Default, Deserialize, TS)]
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

const PRESETS: [&str; 3] = ["claude", "codex", "gemini"];

/// By name: a preset, alone or with arguments, text for the shell, or a program and its arguments.
#[derive(Default, Deserialize, TS)]
#[serde(transparent)]
pub struct Agents(
    #[ts(
        type = "Record<string, string | string[] | { preset: 'claude' | 'codex' | 'gemini', args?: string[] }>"
    )]
    Value,
);

impl Agents {
    pub fn check(&self) -> Result<(), Error> {
        let is_word = |word: &Value| word.as_str().is_some_and(|word| !word.trim().is_empty());
        let is_command = |command: &Value| match command {
            Value::Array(words) => {
                words.first().is_some_and(is_word) && words.iter().all(Value::is_string)
            }
            Value::Object(form) => {
                form.contains_key("preset")
                    && form.iter().all(|(key, value)| match (key.as_str(), value) {
                        ("preset", Value::String(name)) => PRESETS.contains(&name.as_str()),
                        ("args", Value::Array(words)) => words.iter().all(Value::is_string),
                        _ => false,
                    })
            }
            other => is_word(other),
        };
        let (path, hint) = match &self.0 {
            Value::Null => return Ok(()),
            Value::Object(agents) => {
                match agents.iter().find(|(_, command)| !is_command(command)) {
                    Some((name, _)) => (
                        format!("agents.{}", text::label(name)),
                        "expected a command, as text or a list of words, or {preset: claude, codex or gemini, args: a list of words}",
                    ),
                    None => return Ok(()),
                }
            }
            _ => ("agents".to_owned(), "expected a mapping of names to commands"),
        };
        Err(Error::at(ErrorCode::InvalidPolicy, path, hint))
    }

    pub(super) fn command(&self, name: &str) -> Result<&Value, String> {
        self.0.get(name).ok_or_else(|| {
            format!("no agent is named \"{}\" under agents: in afterturn.yaml", text::label(name))
        })
    }

    /// Every agent but the reviewer, or the only one at all.
    pub(super) fn workers(&self, reviewer: &str) -> impl Iterator<Item = &str> {
        self.0.as_object().into_iter().flat_map(move |agents| {
            let names = agents.keys().map(String::as_str);
            names.filter(move |name| *name != reviewer || agents.len() == 1)
        })
    }

    pub(super) fn obvious(&self, reviewer: &str) -> Option<&str> {
        let mut workers = self.workers(reviewer);
        workers.next().filter(|_| workers.next().is_none())
    }
}
