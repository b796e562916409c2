//! What a host brings to its records. It is stored with each, so that an event from anywhere else,
//! and a replay, are decided as that host would decide them.

use crate::board::{AcpPermission, PresetName};
use crate::codec;
use crate::error::{Error, ErrorCode};
use crate::machine::Record;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Setup {
    #[serde(skip_serializing_if = "Value::is_null")]
    #[ts(type = "Policy", optional)]
    pub policy: Value,
    /// The names of its callbacks.
    pub offers: Vec<String>,
    /// Its traits, and whatever a later process needs in order to take over.
    #[serde(skip_serializing_if = "Value::is_null")]
    #[ts(type = "HostTraits & Partial<Launch> & PostedLists", optional)]
    pub host: Value,
    /// The policy is in a file that the agent could edit, so the core decides when a change applies.
    #[serde(skip_serializing)]
    #[ts(as = "Option<_>", optional)]
    pub pinned: bool,
}

impl Setup {
    pub fn read(setup: &Value) -> Result<Self, Error> {
        codec::check_limits(setup, ErrorCode::InvalidPolicy)?;
        codec::read(setup, ErrorCode::InvalidPolicy)
    }

    pub fn of(record: &Record) -> Result<Self, Error> {
        record.setup.as_ref().map_or(Ok(Self::default()), Self::read)
    }
}

/// How `afterturn run` started an agent.
#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Launch {
    /// For a preset, its program and the user's own arguments.
    pub command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub preset: Option<PresetName>,
    /// Present if the command speaks the Agent Client Protocol: what it may do when it asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acp: Option<Vec<AcpPermission>>,
    pub cwd: String,
    /// From the command line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checks: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub allow_test_changes: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task_file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forgetful: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub driver: Option<DriverProcess>,
}

/// The process that drives a workstream.
#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct DriverProcess {
    pub pid: u32,
    pub started: String,
    /// Absent when the store has only one machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
}

/// The lists that a harness last posted to the server, which answers the core's reads with them.
#[derive(Default, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PostedLists {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tasks: Option<Vec<PostedTask>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub children: Option<Vec<PostedChild>>,
}

#[derive(Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct PostedTask {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(type = "string | number", optional)]
    pub id: Option<Value>,
    pub status: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

#[derive(Serialize, Deserialize, TS)]
pub struct PostedChild {
    pub ws_id: String,
    pub state: String,
}
