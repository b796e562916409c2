//! Reads a check's output as it streams by, in bounded memory.

mod excerpt;
mod kind;
mod lines;
mod names;
mod pattern;
mod phrases;
mod reader;
mod results;
mod scan;
mod signs;
mod summary;
mod tally;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[doc(hidden)]
pub use phrases::compile_patterns;
pub use reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    Test,
    Typecheck,
    Lint,
    Build,
    Smoke,
    Runtime,
    Manual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Passed,
    Failed,
    NoTests,
    ToolMissing,
    TimedOut,
    Killed,
}

/// How a check's process ended.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct Exit {
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub timed_out: Option<bool>,
}

/// What one run of a check showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Reading {
    pub outcome: CheckOutcome,
    pub exit_code: Option<i32>,
    /// The runner's summary or first error, on one line.
    pub detail: String,
    /// The lines that best explain the outcome. Untrusted.
    pub excerpt: String,
    /// Tests that passed or failed, when the runner counted them.
    pub tests_run: Option<u32>,
    pub failing_tests: Vec<String>,
    /// Whether `failing_tests` accounts for everything that went wrong.
    pub all_failures_named: bool,
}
