//! Afterturn's own board. It takes each card through work, review and repair on a branch, and lands
//! it when a person asks.
//!
//! A chain's cards share one record ([`Chains`]). The board's own record ([`Slots`]) is a queue
//! that grants chains a worker. A chain reads no facts. Its effects ([`ChainWork`]) open a
//! worktree, drive a card's workstream, and commit, inspect or reset the files. The supervisor
//! decides which card follows, and tells the chain by an event.
//!
//! What always holds:
//! - A chain works on one card at a time, and only while it holds a slot.
//! - A card becomes one commit, and only of files that its checks accepted.
//! - Chains land one at a time, after those that they follow, and only as a commit that has passed.
//! - Any effect may be performed twice, so each starts again from a known commit.

mod agents;
mod card;
mod chain;
mod ending;
mod event;
mod job;
mod landing;
mod order;
mod policy;
mod rounds;
mod slots;
mod state;
mod work;

pub use agents::{AcpPermission, AgentSpec, Agents, PresetName};
pub use chain::Chains;
pub use event::ChainEvent;
pub use order::start_order;
pub use policy::BoardPolicy;
pub use slots::{LANDING_QUEUE, Queue, Slots, Ticket};
pub use state::{Chain, ChainStatus};
pub use work::{ChainResult, ChainWork};

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum BoardReason {
    AwaitingWorker,
    PreparingWorktree,
    CardRunning,
    VerdictUnclear,
    AwaitingSupervisor,
    CardBlocked,
    CardProposed,
    AwaitingPredecessors,
    PredecessorCancelled,
    CardEdited,
    ReadyForMerge,
    Escalated,
    Cancelled,
    Landing,
    LandingFailed,
    LandingRefused,
    Landed,
    WorktreeRemoved,
    WorktreeKept,
    WorkLost,
    CommentAdded,
    NothingToDo,
    SlotsChanged,
}
