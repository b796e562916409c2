//! Applies an input to a record: leases and repeats here, the rest by the record's machine.

use super::record::LEASE_MS;
use super::*;
use crate::error::ErrorCode;
use serde::Deserialize;
use ts_rs::TS;

#[derive(Deserialize, TS)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[ts(tag = "type", optional_fields)]
pub enum Input {
    Event {
        #[serde(default)]
        #[ts(type = "unknown")]
        event: Value,
        /// An event whose id the record has seen changes nothing.
        id: Option<String>,
        /// Makes the submitter's place the record's.
        adopt: Option<bool>,
    },
    Claim {
        effect: EffectId,
    },
    Renew {
        effect: EffectId,
        attempt: u32,
        process: Option<ProcessGroup>,
    },
    Result {
        effect: EffectId,
        attempt: u32,
        #[serde(default)]
        #[ts(type = "unknown")]
        result: Value,
    },
    Failed {
        effect: EffectId,
        attempt: u32,
        cause: String,
    },
    Tick {},
}

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum MachineReason {
    RepeatedEvent,
    WorkClaimed,
    NoChange,
    NotificationSent,
    NotificationFailed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Nothing,
    Renewed,
    Decided,
}

pub struct Applied {
    pub decision: Decision,
    pub description: Description,
    pub change: Change,
}

/// The part of a step that a replay repeats. `record.now` is already set.
pub fn apply(
    machine: &dyn AnyMachine,
    key: &str,
    record: &mut Record,
    input: &Input,
    expired: &[EffectId],
    at_home: bool,
    facts: Facts,
) -> Result<Applied, Halt> {
    let placed = record.effects.iter().filter(|effect| effect.place.is_some());
    let notifications: Vec<_> = placed.map(|effect| effect.id).collect();
    let is_for_anyone = match input {
        Input::Event { .. } => true,
        Input::Tick {} => !notifications.is_empty(),
        Input::Claim { effect }
        | Input::Renew { effect, .. }
        | Input::Result { effect, .. }
        | Input::Failed { effect, .. } => notifications.contains(effect),
    };
    if !at_home && !is_for_anyone {
        let hint = format!("this record is driven from {}", record.place);
        return Err(Error::new(ErrorCode::Stale, hint).into());
    }
    let started_before = record.effects_started;
    let triggers = triggers(record, input, expired, at_home)?;
    let change = match input {
        Input::Renew { .. } => Change::Renewed,
        _ if triggers.is_empty() => Change::Nothing,
        _ => Change::Decided,
    };

    let state = record.state.take();
    let id = key.split_once('/').map_or(key, |(_, id)| id);
    let mut cx = Context::new(id, record, at_home, facts);
    let for_machine = |trigger| notify::intercept(&mut cx, &notifications, trigger);
    let triggers = triggers.into_iter().filter_map(for_machine).collect();
    let (state, description) =
        machine.run(state.as_ref().map(|raw| raw.get()), triggers, &mut cx)?;
    let Context { mut reasons, explained, output, .. } = cx;
    record.state = Some(state);

    if explained {
        record.reasons.clone_from(&reasons);
    } else if reasons.is_empty() {
        reasons.push(match input {
            Input::Event { .. } if change == Change::Nothing => repeated_event(),
            Input::Claim { .. } => {
                Reason::new(MachineReason::WorkClaimed, "An executor has taken up the work.")
            }
            _ => Reason::new(MachineReason::NoChange, "Things stand as they did."),
        });
    }
    let reported = |effect: &&Effect| {
        effect.id > started_before
            || matches!(input, Input::Claim { effect: id } if *id == effect.id)
    };
    let effects = record.effects.iter().filter(reported).cloned().collect();
    let decision = Decision { status: description.status.to_owned(), reasons, effects, output };
    Ok(Applied { decision, description, change })
}

pub fn repeated_event() -> Reason {
    Reason::new(MachineReason::RepeatedEvent, "This event was seen before, so it changes nothing.")
}

/// Does the bookkeeping of leases and repeats, and says what is left for the machine.
fn triggers<'a>(
    record: &mut Record,
    input: &'a Input,
    expired: &[EffectId],
    at_home: bool,
) -> Result<Vec<Trigger<'a>>, Error> {
    let now = record.now;
    let lease = Some(now.saturating_add(LEASE_MS));
    Ok(match input {
        Input::Event { event, id, .. } => {
            if let Some(id) = id {
                if record.has_seen(id) {
                    return Ok(Vec::new());
                }
                record.see(id);
            }
            vec![Trigger::Event(event)]
        }
        &Input::Claim { effect: id } => {
            let effect = record
                .effect_mut(id)
                .filter(|effect| effect.leased_until.is_none() && effect.due(now) <= now)
                .ok_or_else(|| {
                    Error::new(ErrorCode::Stale, format!("effect {id} is not on offer"))
                })?;
            effect.attempt = effect.attempt.saturating_add(1);
            effect.leased_until = lease;
            effect.not_before = None;
            if at_home {
                record.leftovers.clear();
            }
            vec![Trigger::Claim(id)]
        }
        Input::Renew { effect, attempt, process } => {
            let effect = record.held(*effect, *attempt)?;
            effect.leased_until = lease;
            effect.process = process.clone().or(effect.process.take());
            Vec::new()
        }
        Input::Result { effect: id, attempt, result } => {
            record.held(*id, *attempt)?;
            record.effects.retain(|effect| effect.id != *id);
            vec![Trigger::Result(*id, result)]
        }
        Input::Failed { effect, attempt, cause } => {
            record.held(*effect, *attempt)?;
            record.release(*effect);
            vec![Trigger::Lost { effect: *effect, attempt: *attempt, cause }]
        }
        Input::Tick {} => {
            let mut due = Vec::new();
            for &effect in expired {
                let attempt = record.effect_mut(effect).map_or(0, |effect| effect.attempt);
                record.release(effect);
                due.push(Trigger::Lost { effect, attempt, cause: LEASE_EXPIRED });
            }
            due.extend(
                record.deadline.take_if(|at| at_home && *at <= now).map(|_| Trigger::Deadline),
            );
            due
        }
    })
}
