//! The boundary with JavaScript, and the only module that knows it.
//!
//! Values cross as JavaScript values, whose types `src/bin/typescript.rs` generates. What is stored
//! or journalled crosses as JSON text. A refusal is thrown as an `ErrorData`. Each argument is
//! converted inside its function, since a conversion that fails in the signature leaks memory.

use crate::error::{Error, ErrorCode};
use crate::gate::output::{self, CheckKind, Stream};
use crate::gate::{audit, discover, project};
use crate::machine::Reply;
use crate::policy::Policy;
use crate::setup::Setup;
use crate::{codec, kinds, nudge, post_task, replay, step, supervisor, text, view, workstream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = r#"import type * as T from "./types.js";"#;

/// Faster than the default.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        to_js(&error).unwrap_or_default()
    }
}

fn to_js(value: &impl Serialize) -> Result<JsValue, Error> {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).or_else(|_| {
        // That refuses a whole number past 2^53, such as a time that never comes. JSON rounds it.
        js_sys::JSON::parse(&codec::to_text(value)?)
            .map_err(|_| Error::new(ErrorCode::Internal, "a value has no JavaScript form"))
    })
}

/// The shim passes only plain data of bounded depth, which this conversion does not check.
fn from_js(value: JsValue, code: ErrorCode) -> Result<Value, Error> {
    let mut value = serde_wasm_bindgen::from_value(value)
        .map_err(|error| Error::new(code, text::label(&error.to_string())))?;
    restore_integers(&mut value);
    Ok(value)
}

/// A whole number past 2^53, such as a limit of `1e18`, arrives as a float.
fn restore_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(restore_integers),
        Value::Object(fields) => fields.values_mut().for_each(restore_integers),
        _ => {
            let is_large = |number: &f64| (2_f64.powi(53)..u64::MAX as f64).contains(number);
            if let Some(number) = value.as_f64().filter(is_large) {
                *value = (number as u64).into();
            }
        }
    }
}

fn replies_from_js(replies: JsValue) -> Result<Vec<Reply>, Error> {
    serde_wasm_bindgen::from_value(replies)
        .map_err(|error| Error::new(ErrorCode::Internal, text::label(&error.to_string())))
}

fn policy_from_js(policy: JsValue) -> Result<Value, Error> {
    from_js(policy, ErrorCode::InvalidPolicy)
}

/// By way of a `Value`, so that unknown keys are refused and an error has its path.
fn read<T: DeserializeOwned>(value: JsValue) -> Result<T, Error> {
    codec::read(&from_js(value, ErrorCode::InvalidEvent)?, ErrorCode::InvalidEvent)
}

#[wasm_bindgen(start)]
fn start() {
    console_error_panic_hook::set_once();
}

/// After a trap: the next call gets a fresh instance.
#[wasm_bindgen]
pub fn discard_instance() {
    wasm_bindgen::handler::schedule_reinit();
}

#[wasm_bindgen]
pub fn check_policy(
    #[wasm_bindgen(unchecked_param_type = "unknown")] policy: JsValue,
) -> Result<(), Error> {
    Policy::check(&policy_from_js(policy)?)
}

/// Whether `current` has changes that only a repin would bring into force.
#[wasm_bindgen]
pub fn pins_differ(
    #[wasm_bindgen(unchecked_param_type = "T.Policy")] stored: JsValue,
    #[wasm_bindgen(unchecked_param_type = "T.Policy")] current: JsValue,
) -> Result<bool, Error> {
    Ok(workstream::pins_differ(&policy_from_js(stored)?, &policy_from_js(current)?))
}

#[wasm_bindgen(unchecked_return_type = "T.Summary")]
pub fn view_summary(stored: &str, now: f64) -> Result<JsValue, Error> {
    to_js(&view::summary(stored, now as u64)?)
}

#[wasm_bindgen(unchecked_return_type = "T.View")]
pub fn view_record(key: &str, stored: &str) -> Result<JsValue, Error> {
    to_js(&view::record(key, stored)?)
}

#[wasm_bindgen(unchecked_return_type = "T.TaskView")]
pub fn view_task(key: &str, stored: &str) -> Result<JsValue, Error> {
    to_js(&view::task(key, stored)?)
}

#[wasm_bindgen(unchecked_return_type = "T.Retention")]
pub fn view_retention(key: &str, stored: &str) -> Result<JsValue, Error> {
    to_js(&view::retention(key, stored)?)
}

#[wasm_bindgen(unchecked_return_type = "T.Policy")]
pub fn policy_defaults(is_hooked: bool) -> Result<JsValue, Error> {
    to_js(&Policy::defaults(is_hooked))
}

#[wasm_bindgen(unchecked_return_type = "string[]")]
pub fn start_order(
    #[wasm_bindgen(unchecked_param_type = "Record<string, string[]>")] known: JsValue,
    #[wasm_bindgen(unchecked_param_type = "Record<string, string[]>")] new: JsValue,
) -> Result<JsValue, Error> {
    to_js(&crate::board::start_order(&read(known)?, &read(new)?)?)
}

#[wasm_bindgen]
pub fn may_declare_tests(path: &str) -> bool {
    project::may_declare_tests(path)
}

#[wasm_bindgen]
pub fn is_read_only(command: &str) -> bool {
    project::is_read_only(command)
}

#[wasm_bindgen]
pub fn edits_files(command: &str) -> bool {
    project::edits_files(command)
}

#[wasm_bindgen]
pub fn is_source(path: &str) -> bool {
    project::is_source(path)
}

#[wasm_bindgen(unchecked_return_type = "T.Role[]")]
pub fn roles_of(
    #[wasm_bindgen(unchecked_param_type = "T.FileChange[]")] changes: JsValue,
    #[wasm_bindgen(unchecked_param_type = "T.FileRules")] rules: JsValue,
) -> Result<JsValue, Error> {
    let rules: audit::FileRules = read(rules)?;
    to_js(&rules.roles_of(&read::<Vec<_>>(changes)?))
}

#[wasm_bindgen]
pub struct Comparison(audit::Comparison);

#[wasm_bindgen]
impl Comparison {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "T.EditsQuery")] query: JsValue,
    ) -> Result<Comparison, Error> {
        Ok(Self(audit::Comparison::new(read(query)?)))
    }

    pub fn add_failed_tests(&mut self, path: &str, text: &str) {
        self.0.add_failed_tests(path, text);
    }

    /// A file can be larger than any event, and is not stored, so the usual limits do not apply.
    pub fn add(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.ChangedFile")] file: JsValue,
    ) -> Result<(), Error> {
        let file = serde_json::from_value(from_js(file, ErrorCode::ReadFailed)?);
        self.0.add(file.map_err(|error| Error::new(ErrorCode::ReadFailed, error.to_string()))?);
        Ok(())
    }

    #[wasm_bindgen(unchecked_return_type = "T.Edits")]
    pub fn finish(self) -> Result<JsValue, Error> {
        to_js(&self.0.finish())
    }
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Survey(discover::Survey);

#[wasm_bindgen]
impl Survey {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    /// As for a `Step`.
    #[wasm_bindgen(unchecked_return_type = "T.StepResult<T.Discovery>")]
    pub fn run(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Reply[]")] replies: JsValue,
    ) -> Result<JsValue, Error> {
        to_js(&self.0.run(replies_from_js(replies)?)?)
    }
}

#[wasm_bindgen]
pub struct Step(step::Step);

#[wasm_bindgen]
impl Step {
    #[wasm_bindgen(constructor)]
    pub fn new(
        key: &str,
        place: &str,
        #[wasm_bindgen(unchecked_param_type = "T.Setup")] setup: JsValue,
        stored: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "T.Input")] input: JsValue,
        now: f64,
    ) -> Result<Step, Error> {
        let (setup, input) = (policy_from_js(setup)?, from_js(input, ErrorCode::InvalidEvent)?);
        step::Step::open(key, place, &setup, stored.as_deref(), input, now as u64).map(Self)
    }

    /// `replies` answer the needs of the last run, in order.
    #[wasm_bindgen(unchecked_return_type = "T.StepResult<T.Outcome>")]
    pub fn run(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Reply[]")] replies: JsValue,
    ) -> Result<JsValue, Error> {
        self.0.answer(replies_from_js(replies)?);
        to_js(&self.0.run()?)
    }
}

#[wasm_bindgen]
pub struct ResidentNudges(nudge::Resident);

#[wasm_bindgen]
impl ResidentNudges {
    #[wasm_bindgen(constructor)]
    pub fn new(
        id: &str,
        #[wasm_bindgen(unchecked_param_type = "T.Setup")] setup: JsValue,
    ) -> Result<ResidentNudges, Error> {
        kinds::check_id(id)?;
        let Setup { policy, offers, .. } = Setup::read(&policy_from_js(setup)?)?;
        let machine =
            nudge::StandaloneNudges(nudge::Settings::standalone(Policy::read(&policy)?.nudge));
        Ok(Self(nudge::Resident::new(machine, offers)))
    }

    /// Starts a decision and runs it. An undefined event is a tick.
    #[wasm_bindgen(unchecked_return_type = "T.StepResult<T.ResidentDecision>")]
    pub fn open(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "unknown")] event: JsValue,
        event_id: Option<String>,
        now: f64,
    ) -> Result<JsValue, Error> {
        let event = (!event.is_undefined()).then(|| from_js(event, ErrorCode::InvalidEvent));
        self.0.open(event.transpose()?.as_ref(), event_id, now as u64)?;
        to_js(&self.0.run()?)
    }

    /// As for a `Step`.
    #[wasm_bindgen(unchecked_return_type = "T.StepResult<T.ResidentDecision>")]
    pub fn run(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Reply[]")] replies: JsValue,
    ) -> Result<JsValue, Error> {
        self.0.answer(replies_from_js(replies)?);
        to_js(&self.0.run()?)
    }

    pub fn can_be_freed(&self) -> bool {
        self.0.can_be_freed()
    }

    pub fn is_due(&self, now: f64) -> bool {
        self.0.is_due(now as u64)
    }

    #[wasm_bindgen(unchecked_return_type = "T.NudgeState")]
    pub fn state(&self) -> Result<JsValue, Error> {
        to_js(self.0.nudges())
    }
}

#[wasm_bindgen]
pub struct OutputReader(output::Reader);

#[wasm_bindgen]
impl OutputReader {
    /// Without a `kind`, it is guessed from the command.
    #[wasm_bindgen(constructor)]
    pub fn new(
        command: &str,
        #[wasm_bindgen(unchecked_param_type = "T.CheckKind | undefined")] kind: JsValue,
    ) -> Result<OutputReader, Error> {
        let kind: Option<CheckKind> = read(kind)?;
        Ok(Self(output::Reader::new(command, kind.unwrap_or_else(|| CheckKind::of(command)))))
    }

    pub fn push(&mut self, is_stderr: bool, bytes: &[u8]) {
        self.0.push(if is_stderr { Stream::Stderr } else { Stream::Stdout }, bytes);
    }

    #[wasm_bindgen(unchecked_return_type = "T.Reading")]
    pub fn finish(
        self,
        #[wasm_bindgen(unchecked_param_type = "T.Exit")] exit: JsValue,
    ) -> Result<JsValue, Error> {
        to_js(&self.0.finish(&read(exit)?))
    }
}

#[wasm_bindgen]
pub struct Replay(replay::Replay);

#[wasm_bindgen]
impl Replay {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "T.Policy | undefined")] policy: JsValue,
    ) -> Result<Replay, Error> {
        replay::Replay::new(policy_from_js(policy)?).map(Self)
    }

    /// Takes the next line of a journal.
    #[wasm_bindgen(unchecked_return_type = "T.Replayed")]
    pub fn take(&mut self, line: &str) -> Result<JsValue, Error> {
        to_js(&self.0.take(line)?)
    }
}

#[wasm_bindgen(unchecked_return_type = "T.SupervisorSettings")]
pub fn supervisor_settings(
    #[wasm_bindgen(unchecked_param_type = "unknown")] kanban: JsValue,
) -> Result<JsValue, Error> {
    let kanban = policy_from_js(kanban)?;
    codec::check_limits(&kanban, ErrorCode::InvalidPolicy)?;
    to_js(&supervisor::SupervisorSettings::read(&kanban))
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Planner(supervisor::Planner);

#[wasm_bindgen]
impl Planner {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "T.Card")] card: JsValue,
    ) -> Result<(), Error> {
        self.0.add(&from_js(card, ErrorCode::InvalidEvent)?)
    }

    /// `ledger` is the stored record of the board's ledger.
    #[wasm_bindgen(unchecked_return_type = "T.BoardPlan")]
    pub fn plan(
        self,
        ledger: Option<String>,
        #[wasm_bindgen(unchecked_param_type = "T.PlanOptions")] options: JsValue,
    ) -> Result<JsValue, Error> {
        to_js(&self.0.plan(ledger.as_deref(), read(options)?)?)
    }
}

/// Gives a reflection's entry, or null if the reply is invalid.
#[wasm_bindgen(unchecked_return_type = "unknown")]
pub fn read_reflection(reply: &str) -> Result<JsValue, Error> {
    to_js(&post_task::reply::read_reflection(reply))
}

/// Gives the items of a backlog file, by rank. People edit it, so any key but `id` can be missing.
#[wasm_bindgen(unchecked_return_type = "({ id: string } & Record<string, string | undefined>)[]")]
pub fn read_backlog(file: &str) -> Result<JsValue, Error> {
    to_js(&post_task::backlog::Backlog::read(Some(file)).list())
}
