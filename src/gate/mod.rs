//! The gate answers an agent that claims to be done: accept, continue or stop.
//!
//! When a task starts, the gate pins its checks: those that the policy or the task names, or else
//! those that the project's files suggest ([`discover`]). At each claim it chooses the checks that
//! the changes call for, has them run, and gives a [`Verdict`]. [`Judge`] makes one such decision.
//!
//! With a host that can make copies, a claim goes through `stages` (what need not be waited for),
//! `blame` (what failed at the start), `flakes` and [`audit`], each of which may run checks.
//!
//! It asks the host for the work tree's fingerprint, the changes between two fingerprints, and a
//! few files. Its one effect is a run of checks, whose output the host passes through [`output`].
//!
//! What always holds:
//! - A pass counts only for the files that it ran on. If they change meanwhile, it runs again.
//! - A pass does not count if the checks were weakened ([`audit`]), or if nothing ran.
//! - Failing checks send an agent back at most `gate.retries` times before a person hears of it.
//! - A check's output reaches the agent only as quoted text.

pub mod audit;
mod blame;
mod check;
mod choose;
mod conclude;
mod contents;
mod derived;
pub mod discover;
mod evidence;
mod flakes;
mod handover;
mod judge;
mod last_run;
mod message;
pub mod output;
mod passes;
pub mod project;
mod report;
mod settings;
mod settle;
mod stages;
mod standalone;
mod state;
mod task;
mod tools;
pub mod tree;
mod verdict;
mod weakening;

pub use check::{Check, CheckSettings, CheckSpec};
pub use contents::Page;
pub use evidence::Evidence;
pub use judge::{GateWork, Judge};
pub use last_run::LastRun;
pub use passes::Pass;
pub use report::{Usage, add_usage};
pub use settings::{GatePolicy, Settings, When};
pub use standalone::{GateEvent, GateOutput, StandaloneGate};
pub use state::{Gate, GateStatus};
pub use task::{Plan, Task, check_count};
pub use tools::ToolUse;
pub use verdict::{Cause, GateReason, Ruling, Verdict};
