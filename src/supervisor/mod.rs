//! The supervisor moves finished cards through review and repair until a person can merge them.
//!
//! A card and the reviews and repairs that follow from it form a *chain*. [`Planner`] takes all of
//! a board's cards and says what to write to the board: a new card, or a comment that ships or
//! escalates a chain. Planning is stateless, and asks the host for nothing more. The board's
//! [`Ledger`] record remembers what has been written, and holds the lease that a writer needs.
//!
//! What always holds:
//! - Each action has a key, and a key that is on the board or in the ledger is not written again.
//! - Only a clear SHIP of the chain's latest commit ships it. An unclear review escalates.
//! - A malformed card costs only itself.

mod action;
mod card;
mod chain;
mod ledger;
mod plan;
mod report;
mod settings;
mod snapshot;
mod verdict;

pub use action::{
    AUTHOR, Action, Escalation, NewCard, key_in, listed_findings, review_instructions, ship_key,
    signed,
};
pub use card::{Card, Comment, Stamp, StampKind};
pub use ledger::{Ledger, LedgerEvent, LedgerReason, LedgerWork, Ledgers};
pub use plan::{BoardPlan, PlanOptions};
pub use report::{findings_in, has_clear_verdict};
pub use settings::{KanbanPolicy, SupervisorSettings, goal_max_turns};
pub use snapshot::Planner;
