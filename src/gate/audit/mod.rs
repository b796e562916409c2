//! Whether checks pass because the work is right, or because they were bent.
//!
//! Once the checks pass, the audit asks the host what the work did to tests and check settings
//! ([`Edits`]). If it touched any, the checks run again on scratch copies with the originals put
//! back (`trials`), and `ruling` weighs each failure against what was done to that test. The result
//! is violations, which stop the work, and [`Note`]s, which a person is shown.
//!
//! The host answers `edits` by feeding each changed file, and its [`Outline`], to a [`Comparison`].
//! That keeps file contents and long lists out of the journal.
//!
//! What always holds:
//! - Work that changes no test or setting runs nothing extra.
//! - A failure on a copy counts only if a copy of the work as it is does not share it.
//! - What could not be run or read is a note that names the cause, never a silent pass.
//!
//! A host without these callbacks gets the simpler rules of `weakening`.

mod compare;
mod edits;
mod failures;
mod notes;
mod outline;
mod pairing;
mod product;
mod roles;
mod ruling;
mod trials;
mod words;

pub use compare::{ChangedFile, Comparison};
pub use edits::{EditKind, Edits, EditsQuery, MissingTests, TestEdit};
pub use notes::{Note, NoteCode, listed};
pub use outline::Outline;
pub use roles::{FileRoles, FileRules, Role};
pub use trials::{Audit, ScratchSpec};
