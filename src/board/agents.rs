//! The agents that a policy names, for `run` and the board.

use crate::error::{Error, ErrorCode};
use crate::text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

const FORMS: &str = "expected a command, as text or a list of words; \
    {preset: claude, codex or gemini, args: a list of words}; \
    or {acp: a command, allow: a list of the kinds of tool, such as edit and execute}";

#[derive(Deserialize, JsonSchema, TS)]
#[serde(untagged, deny_unknown_fields)]
#[ts(optional_fields)]
pub enum AgentSpec {
    /// A preset's name, or a command that reads each prompt on standard input.
    Command(AgentCommand),
    Preset {
        preset: PresetName,
        /// Arguments for the client.
        args: Option<Vec<String>>,
    },
    Acp {
        /// Starts an agent that speaks the Agent Client Protocol.
        acp: AgentCommand,
        /// The kinds of tool that it may use when it asks. None by default.
        allow: Option<Vec<AcpPermission>>,
    },
}

/// Text for `sh`, or a program and its arguments.
#[derive(Deserialize, JsonSchema, TS)]
#[serde(untagged)]
pub enum AgentCommand {
    Shell(String),
    Words(Vec<String>),
}

#[derive(Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum PresetName {
    Claude,
    Codex,
    Gemini,
}

/// One of the protocol's kinds of tool, or all of them.
#[derive(Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum AcpPermission {
    All,
    Read,
    Edit,
    Delete,
    Move,
    Search,
    Execute,
    Think,
    Fetch,
    SwitchMode,
    Other,
}

impl AgentSpec {
    fn names_a_program(&self) -> bool {
        let (Self::Command(command) | Self::Acp { acp: command, .. }) = self else { return true };
        let program = match command {
            AgentCommand::Shell(text) => Some(text),
            AgentCommand::Words(words) => words.first(),
        };
        program.is_some_and(|program| !program.trim().is_empty())
    }
}

/// Kept as they were written, since the core only hands them to the host.
#[derive(Default, Deserialize, TS)]
#[serde(transparent)]
pub struct Agents(#[ts(type = "Record<string, AgentSpec>")] Value);

impl Agents {
    pub fn check(&self) -> Result<(), Error> {
        let is_sound = |spec| AgentSpec::deserialize(spec).is_ok_and(|it| it.names_a_program());
        let (path, hint) = match &self.0 {
            Value::Null => return Ok(()),
            Value::Object(agents) => match agents.iter().find(|(_, spec)| !is_sound(*spec)) {
                Some((name, _)) => (format!("agents.{}", text::label(name)), FORMS),
                None => return Ok(()),
            },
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
