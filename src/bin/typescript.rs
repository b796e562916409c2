//! Prints the TypeScript declarations of every type that crosses the boundary.

use afterturn::post_task::shapes;
use afterturn::{
    board, error, gate, machine, nudge, policy, post_task, replay, setup, supervisor, view,
    workstream,
};
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only types that derive `TS` have a file, and so a declaration.
        if T::output_path().is_none() {
            return;
        }
        let declaration =
            format!("{}export {}", T::docs().unwrap_or_default(), T::decl(&self.config));
        if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
            T::visit_dependencies(self);
        }
    }
}

fn main() {
    let config = Config::new().with_large_int("number");
    let mut types = Declarations { config, by_name: BTreeMap::new() };
    macro_rules! declare {
        ($($root:ty),+) => { $(types.visit::<$root>();)+ };
    }
    declare!(error::Error, policy::Policy, board::AgentSpec);
    declare!(machine::Entry, machine::Input, machine::Outcome, machine::Summary);
    declare!(machine::StepResult<machine::Outcome>, machine::Reply, setup::Setup, view::View);
    declare!(gate::CheckSettings, gate::Gate, gate::GateEvent, gate::GateOutput, gate::GateWork);
    declare!(gate::Page, gate::output::Exit, gate::tree::FileChange);
    declare!(gate::audit::ChangedFile, gate::audit::Edits, gate::audit::EditsQuery);
    declare!(gate::Pass, gate::discover::Discovery);
    declare!(machine::MachineWork, replay::Replayed);
    declare!(nudge::ChildQuery, nudge::NudgeEvent, nudge::NudgeOutput, nudge::NudgeStatus);
    declare!(nudge::ResidentDecision);
    declare!(supervisor::BoardPlan, supervisor::PlanOptions, supervisor::SupervisorSettings);
    declare!(
        supervisor::LedgerWork,
        board::Chain,
        board::ChainEvent,
        board::ChainResult,
        board::ChainWork
    );
    declare!(post_task::Job, post_task::ModelResult, post_task::PostTaskEvent);
    declare!(post_task::PostTaskOutput, post_task::PostTaskWork, post_task::PromotionRequest);
    declare!(post_task::StageResult, post_task::WaitDecision);
    declare!(
        shapes::ChatMessage,
        shapes::ChatTool,
        shapes::TaskFacts,
        shapes::Reflection,
        shapes::MemoryParts
    );
    declare!(workstream::HandoffWork, workstream::SteeringEvent);
    declare!(machine::NotifyWork, machine::NotifyEvent, view::TaskView, view::Retention);
    declare!(workstream::Host, workstream::TurnWork, workstream::WorkstreamEvent);
    declare!(workstream::HookEvent, workstream::WorkstreamOutput, workstream::WorkstreamStatus);

    println!("// Generated from the Rust types by `npm run build:pkg`.\n");
    for declaration in types.by_name.values() {
        println!("{declaration}\n");
    }
    let codes: Vec<_> =
        afterturn::kinds::reason_codes().iter().map(|code| format!("{code:?}")).collect();
    println!("export type ReasonCode = {};\n", codes.join(" | "));
    println!(
        "export type Output = Partial<GateOutput & NudgeOutput & PostTaskOutput & WorkstreamOutput>;\n"
    );
    println!(
        "export type Work = HandoffWork | ChainWork | GateWork | LedgerWork | MachineWork | NotifyWork | PostTaskWork | TurnWork;"
    );
}
