//! Reduces a check's output and exit status to a [`Reading`]: the outcome, how many tests ran,
//! which of them failed, and an excerpt to show the agent.
//!
//! The host runs the check, hands each chunk of output to [`Reader::push`], and calls
//! [`Reader::finish`] when the process has ended. The reader asks the host for nothing.
//!
//! What always holds:
//! - Memory is bounded, however long the output or any line of it. Any bytes are valid input.
//! - The reading does not depend on where chunks end or on how the two streams interleave.
//! - A check that exits with a code other than 0 never passes. One that exits with 0 can still
//!   fail, or have run no tests, if its output says so: a pipe often hides the real exit code.
//! - Text in a reading has no terminal escapes and a bounded length. It is still untrusted.
//!
//! `lines` cuts each stream into clean lines, and `scan` offers every line to the parsers:
//! `summary` and `tally` for counts, `results` for runners that print no counts, `names` for
//! failing tests, `diagnostics` for other errors, and `excerpt` for the lines worth keeping.
//! `reader` combines their findings. To recognise another tool's wording, start in `phrases`.

mod diagnostics;
mod excerpt;
mod kind;
mod lines;
mod names;
mod pattern;
mod phrases;
mod reader;
mod report;
mod results;
mod scan;
mod summary;
mod tally;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[doc(hidden)]
pub use phrases::compile_patterns;
pub use reader::Reader;
pub use report::{Failure, Findings, TestId, TestReport};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, TS)]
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
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct Exit {
    pub exit_code: Option<i32>,
    pub signal: Option<String>,
    pub timed_out: Option<bool>,
}

/// What one run of a check showed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub report: Option<TestReport>,
    /// For a run on a copy: why it could not start, or may have run code from outside the copy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub doubt: Option<String>,
    /// The only doubt is that the copy lacks build output, which may be why a test failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub lacks_output: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub findings: Option<Findings>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub duration_ms: Option<u32>,
}
