use serde::{Deserialize, Serialize};

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::IntoStaticStr, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum WorkstreamReason {
    // What happened.
    TaskStarted,
    HumanMessage,
    Resumed,
    TurnDue,
    TurnStarted,
    TurnAccepted,
    TurnEnded,
    WakeDropped,
    TasksVanished,
    ChildStarted,
    ChildEnded,
    ChildLost,
    SendFailed,
    UsageNotCounted,
    EventRecorded,
    NothingToDo,
    // Waits.
    AwaitingChildren,
    CheckingInBackground,
    AwaitingOutsideWork,
    Planning,
    RateLimited,
    AwaitingCompaction,
    TurnCrashed,
    ReadFailed,
    // Holds.
    Paused,
    Interrupted,
    Blocked,
    Question,
    TaskNeedsUser,
    TasksBlocked,
    TaskListDamaged,
    TaskStatusUnknown,
    VerificationInconclusive,
    AllowanceSpent,
    NoProgress,
    TooManyFailures,
    ContextOverflow,
    TurnTimedOut,
    HookTimedOut,
    BackgroundFailed,
    ToolsDenied,
    TurnRefused,
    WaitedTooLong,
    NewTestFails,
    WorkStillRunning,
    DriverGone,
    // Ends.
    GateSkipped,
    OthersWork,
    StillFailed,
    Cancelled,
}
