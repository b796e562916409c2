//! Answers the gate's questions about a project, from its files and from the text of commands:
//!
//! - Which checks to run when none is configured: [`plan_commands`] and [`last_resort`], and
//!   [`derive()`] for a host that offers no `discover`.
//! - Which programs a check comes down to: `expand`.
//! - Which scripts, recipes and settings a check depends on, so that the gate can notice an agent
//!   editing them: [`definitions()`].
//! - What a path is: [`is_test_file`], [`is_source`], [`is_documentation`], [`is_built`].
//! - Whether a shell command can have changed anything: [`is_read_only`].
//!
//! Nothing here runs a command or keeps state. Files are read only through [`Files`], whose `Halt`
//! means that the host has yet to supply the file or could not; it is passed on to the caller.
//!
//! Every file and command is untrusted. Malformed text gives a partial answer and never an error,
//! and following scripts and recipes stops at fixed limits. The answers are heuristics, except that
//! [`is_read_only`] says no whenever it is unsure.

mod definitions;
mod derive;
mod invocation;
pub(super) mod justfile;
pub(super) mod makefile;
mod package;
mod paths;
mod plan;
mod read_only;
pub(super) mod shell;
pub(super) mod taskfile;

pub use definitions::{definitions, expand, file_of};
pub use derive::{derive, last_resort};
pub use invocation::{Invocation, is_one_of};
pub use paths::{
    file_name, is_built, is_documentation, is_source, is_test_file, may_declare_tests,
};
pub(super) use paths::{is_fixture, join, stem_and_extension};
pub use plan::plan_commands;
pub use read_only::{edits_files, is_read_only};

use crate::machine::Halt;

/// The project's files, by path from its root.
pub trait Files {
    fn exists(&self, path: &str) -> Result<bool, Halt>;
    /// The file's text, or `None` when there is no such file.
    fn read(&self, path: &str) -> Result<Option<String>, Halt>;
    /// Only the lines that contain one of the words. What is read is journalled, so this is for
    /// files that may also hold secrets.
    fn read_lines(&self, path: &str, containing: &[&str]) -> Result<Option<String>, Halt>;
    /// A TOML, YAML, INI or JSON file, parsed. `None` also for a host that parses none.
    fn read_data(&self, _path: &str) -> Result<Option<serde_json::Value>, Halt> {
        Ok(None)
    }
}

/// The text without the differences that editors introduce when they save it.
pub(super) fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
