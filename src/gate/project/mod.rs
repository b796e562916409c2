//! What a project's own files say about its checks.

mod declared;
mod definitions;
mod derive;
mod makefile;
mod package;
mod paths;
mod plan;
mod read_only;
pub(super) mod shell;

pub use declared::{CONDITIONAL, declared_tests};
pub use definitions::definitions;
pub use derive::{derive, last_resort};
pub use paths::{is_built, is_documentation, is_source, is_test_file, may_declare_tests};
pub use plan::plan_commands;
pub use read_only::is_read_only;

use crate::machine::Halt;

/// The project's files, by path from its root.
pub trait Files {
    fn exists(&self, path: &str) -> Result<bool, Halt>;
    /// The file's text, or `None` when there is no such file.
    fn read(&self, path: &str) -> Result<Option<String>, Halt>;
    /// Only the lines that contain one of the words. What is read is journalled, so this is for
    /// files that may also hold secrets.
    fn read_lines(&self, path: &str, containing: &[&str]) -> Result<Option<String>, Halt>;
}

/// The text without the differences that editors introduce when they save it.
fn normalized(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
