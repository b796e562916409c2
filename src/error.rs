//! Errors are data: a code to switch on, the field at fault, and how to fix it.
//!
//! Anything that input can cause is an [`Error`] and never a panic, which would cost the host its
//! instance of the module. Codes are stable; hints are for a person and may be reworded. Work that
//! fails its checks is not an error, but a decision with reasons.

use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    InvalidPolicy,
    InvalidEvent,
    InvalidId,
    InvalidJournal,
    /// Past a stated limit of size or nesting.
    TooLarge,
    /// Stored by a later release. The record is left untouched.
    NewerFormat,
    DamagedRecord,
    /// A callback threw, timed out or answered in the wrong shape.
    ReadFailed,
    /// A claim or result for work that has ended or passed to someone else.
    Stale,
    /// The event makes no sense in the record's present state.
    Refused,
    StoreFailed,
    /// The module trapped. It has been replaced, and stored state is unharmed.
    Internal,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "ErrorData")]
pub struct Error {
    pub code: ErrorCode,
    /// Such as `checks[0].timeout_seconds`. Empty when no one field is at fault.
    pub path: String,
    pub hint: String,
}

impl Error {
    pub fn new(code: ErrorCode, hint: impl Into<String>) -> Self {
        Self::at(code, "", hint)
    }

    pub fn at(code: ErrorCode, path: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { code, path: path.into(), hint: hint.into() }
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.hint)
    }
}
