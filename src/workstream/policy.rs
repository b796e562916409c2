//! The workstream's policy keys, and what it knows about its host.

use crate::codec;
use crate::error::{Error, ErrorCode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use std::num::NonZeroU32;
use ts_rs::TS;

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct WorkstreamPolicy {
    /// Wakes for each message from a person.
    pub max_wakes: Option<u32>,
    /// `input_tokens` plus `output_tokens`, since a person last spoke.
    pub max_tokens: Option<u64>,
    /// In the unit of the `cost` that turns report, since a person last spoke.
    pub max_cost: Option<f64>,
    /// Since a person last spoke.
    pub max_seconds: Option<NonZeroU32>,
    /// Wakes in a row that may bring no progress.
    pub max_stagnant_wakes: Option<NonZeroU32>,
    /// Crashed turns, or failed reads, in a row.
    pub max_failures: Option<NonZeroU32>,
    /// The first wait after a failure. It doubles each time, up to 5 minutes.
    pub backoff_seconds: Option<u32>,
    pub turn_timeout_seconds: Option<NonZeroU32>,
    /// How long a turn stays on offer to a harness before it counts as crashed.
    pub acknowledge_seconds: Option<NonZeroU32>,
    /// How long a child may be silent before it counts as lost.
    pub child_timeout_seconds: Option<NonZeroU32>,
    /// How many generations of children may be started below one workstream.
    pub max_depth: Option<u32>,
    /// How long the agent may wait for outside work without getting anywhere.
    pub max_wait_seconds: Option<u32>,
}

fn ms(seconds: u32) -> u64 {
    u64::from(seconds) * 1000
}

impl WorkstreamPolicy {
    pub fn wakes(&self) -> u32 {
        self.max_wakes.unwrap_or(50)
    }

    pub fn time_limit_ms(&self) -> Option<u64> {
        self.max_seconds.map(|seconds| ms(seconds.get()))
    }

    pub fn stagnant_wakes(&self) -> u32 {
        self.max_stagnant_wakes.map_or(3, NonZeroU32::get)
    }

    pub fn failures(&self) -> u32 {
        self.max_failures.map_or(5, NonZeroU32::get)
    }

    pub fn backoff_ms(&self, failures: u32) -> u64 {
        crate::machine::backoff_ms(ms(self.backoff_seconds.unwrap_or(5)), failures)
    }

    pub fn child_timeout_ms(&self) -> u64 {
        ms(self.child_timeout_seconds.map_or(2_700, NonZeroU32::get))
    }

    pub fn depth(&self) -> u32 {
        self.max_depth.unwrap_or(3)
    }

    pub fn outside_wait_ms(&self) -> u64 {
        ms(self.max_wait_seconds.unwrap_or(7_200))
    }

    pub fn acknowledge_ms(&self) -> u64 {
        ms(self.acknowledge_seconds.map_or(60, NonZeroU32::get))
    }

    pub fn turn_timeout_ms(&self) -> u64 {
        ms(self.turn_timeout_seconds.map_or(7_200, NonZeroU32::get))
    }
}

/// Facts about the host that never change, and so are no one's policy.
#[derive(Default, Deserialize, TS)]
#[ts(rename = "HostTraits", optional_fields)]
pub struct Host {
    /// The agent starts each turn knowing nothing, so every wake repeats the task.
    pub forgetful: Option<bool>,
    /// The folder that it works in, for lists of workstreams.
    pub cwd: Option<String>,
    /// The file that `tasks` reads. The agent is told of it, and may not remove open tasks from it.
    pub task_file: Option<String>,
    /// Its answer is read by a program, so a question at the end of it waits for no one.
    pub answer_only: Option<bool>,
    /// A client's hooks report its turns, and nothing can start one later.
    pub hooked: Option<bool>,
    /// A turn is only on offer until a `turn_acknowledged` event takes it.
    pub acknowledges: Option<bool>,
    /// No one watches the first turn either, so its message offers `BLOCKED:` too.
    pub unattended: Option<bool>,
    /// A chain follows today's rules. The first release's journals lack this, and replay as they ran.
    pub revised: Option<bool>,
    /// The place whose executors send its notifications.
    pub notifier: Option<String>,
}

impl Host {
    pub fn read(host: &Value) -> Result<Self, Error> {
        Ok(codec::read::<Option<_>>(host, ErrorCode::InvalidPolicy)?.unwrap_or_default())
    }
}
