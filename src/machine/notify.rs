//! Notifications: effects that tell a person how a record stands.
//!
//! Each is stored with the decision that it is about, so none can be lost. It has a place of its own,
//! because the record's host may be a hook that must answer at once, or a command that has exited.
//! The record's machine never hears how it went, so it cannot change an outcome.

use super::{Context, EffectId, MachineReason, Trigger, backoff_ms};
use crate::error::{Error, ErrorCode};
use crate::text;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use ts_rs::TS;

/// At five minutes apart, these take a day.
const MAX_ATTEMPTS: u32 = 300;
const MAX_TARGETS: usize = 20;
const TEXT_BYTES: usize = 3_000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, TS)]
#[serde(rename_all = "snake_case")]
pub enum NotifyEvent {
    NeedsHuman,
    Failed,
    Ready,
    Escalated,
    Done,
    /// Only for `on`. It is sent as `done`.
    DoneWithNotes,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields = nullable)]
pub struct NotifyTarget {
    /// Runs in the shell, and reads the notification on standard input.
    pub command: Option<String>,
    /// Gets the notification as a POST.
    pub url: Option<String>,
    /// The environment variable with the secret that signs requests to `url`.
    pub secret_env: Option<String>,
    /// By default, all but a `done` that has no notes.
    #[serde(default, deserialize_with = "one_or_more")]
    #[ts(type = "NotifyEvent | NotifyEvent[] | null", optional)]
    #[schemars(schema_with = "one_or_more_schema")]
    pub on: Option<Vec<NotifyEvent>>,
}

fn one_or_more_schema(generator: &mut SchemaGenerator) -> Schema {
    let list = generator.subschema_for::<Option<Vec<NotifyEvent>>>();
    json_schema!({"anyOf": [generator.subschema_for::<NotifyEvent>(), list]})
}

fn one_or_more<'de, D: Deserializer<'de>>(given: D) -> Result<Option<Vec<NotifyEvent>>, D::Error> {
    let list = match Value::deserialize(given)? {
        one @ Value::String(_) => Value::Array(vec![one]),
        other => other,
    };
    Deserialize::deserialize(&list).map_err(serde::de::Error::custom)
}

impl NotifyTarget {
    pub fn check_all(targets: &[Self]) -> Result<(), Error> {
        let refuse = |path, hint: &str| Err(Error::at(ErrorCode::InvalidPolicy, path, hint));
        if targets.len() > MAX_TARGETS {
            return refuse("notify".to_owned(), &format!("it can list {MAX_TARGETS} at most"));
        }
        let is_web = |url: &str| url.starts_with("https://") || url.starts_with("http://");
        for (index, target) in targets.iter().enumerate() {
            let hint = match (&target.command, &target.url) {
                (Some(_), None) if target.secret_env.is_some() => "only a url is signed",
                (Some(command), None) if !command.trim().is_empty() => continue,
                (None, Some(url)) if is_web(url) => continue,
                (None, Some(_)) => "a url starts with https:// or http://",
                _ => "give either a command or a url",
            };
            return refuse(format!("notify[{index}]"), hint);
        }
        Ok(())
    }

    fn wants(&self, event: NotifyEvent) -> bool {
        use NotifyEvent::{Done, DoneWithNotes};
        match &self.on {
            Some(on) => on.contains(&event) || event == DoneWithNotes && on.contains(&Done),
            None => event != Done,
        }
    }
}

#[derive(Clone, Serialize, TS)]
pub struct Notification {
    /// The same at each try, so that a receiver can drop a repeat.
    pub id: String,
    pub event: NotifyEvent,
    pub workstream: String,
    pub title: String,
    pub dir: Option<String>,
    /// What happened and what to do, as plain text. Agents and checks have a part in it.
    pub text: String,
}

#[derive(Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum NotifyWork {
    Notify { target: NotifyTarget, message: Notification },
}

/// Whom to tell, and the place whose executors do so. Without a place, no one is told.
pub struct Notifier {
    pub targets: Vec<NotifyTarget>,
    pub place: Option<String>,
}

impl Notifier {
    /// `more` follows the decision's last reason in the text.
    pub fn tell(
        &self,
        cx: &mut Context,
        event: NotifyEvent,
        about: super::Description,
        workstream: &str,
        more: &[String],
    ) -> Result<(), Error> {
        let Some(place) = &self.place else { return Ok(()) };
        let (sent_as, headline) = match event {
            NotifyEvent::NeedsHuman => (event, "Needs you"),
            NotifyEvent::Failed => (event, "Failed"),
            NotifyEvent::Ready => (event, "Ready to merge"),
            NotifyEvent::Escalated => (event, "Escalated"),
            NotifyEvent::Done => (event, "Done"),
            NotifyEvent::DoneWithNotes => (NotifyEvent::Done, "Done, with notes"),
        };
        let why = cx.reasons.last().map(|reason| &reason.message);
        let lines: Vec<_> = why.into_iter().chain(more).map(String::as_str).collect();
        let details = text::cut_bytes(&lines.join("\n"), TEXT_BYTES);
        let occasion = format!("{workstream} {} {}", cx.now, cx.record.effects_started);
        let message = Notification {
            id: format!("msg_{}", text::digest(&occasion)),
            event: sent_as,
            workstream: workstream.to_owned(),
            text: format!(
                "{headline}: {}\n{details}\nFor more: afterturn why {workstream}",
                about.title
            ),
            title: about.title,
            dir: about.dir,
        };
        for target in self.targets.iter().filter(|target| target.wants(event)).cloned() {
            let id = cx.start(&NotifyWork::Notify { target, message: message.clone() })?;
            cx.record.effect_mut(id).into_iter().for_each(|it| it.place = Some(place.clone()));
        }
        Ok(())
    }
}

/// Deals with what happened to one of the `notifications`, and hands any other trigger back.
pub(super) fn intercept<'a>(
    cx: &mut Context,
    notifications: &[EffectId],
    trigger: Trigger<'a>,
) -> Option<Trigger<'a>> {
    match trigger {
        Trigger::Claim(effect) if notifications.contains(&effect) => {}
        Trigger::Result(effect, _) if notifications.contains(&effect) => {
            cx.remark(MachineReason::NotificationSent, "A notification was sent.");
        }
        Trigger::Lost { effect, attempt, cause } if notifications.contains(&effect) => {
            let delay = backoff_ms(2_000, attempt);
            let next = if attempt < MAX_ATTEMPTS {
                cx.postpone(effect, delay);
                format!("Trying again in {}.", text::duration(delay))
            } else {
                cx.cancel(effect);
                format!("It is given up after {attempt} tries.")
            };
            let message = format!("A notification was not sent: {}. {next}", text::label(cause));
            cx.remark(MachineReason::NotificationFailed, message);
        }
        other => return Some(other),
    }
    None
}
