//! A call that was refused before it began waits, and is then sent again unchanged.

use super::PostTaskReason::ModelWait;
use super::event::DecisionAnswer;
use super::lifecycle::offer;
use super::state::{Role, Route, Wait, WaitReason};
use super::{Flow, PostTaskWork};
use crate::error::{Error, ErrorCode};
use crate::machine::{Time, backoff_ms};
use crate::{codec, push_bounded, text};
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

const KEPT: usize = 100;

#[derive(Clone, Copy, PartialEq, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum WaitAction {
    Retry,
    Switch,
    /// Go on by itself when the model is available, even from a wait for credentials.
    AutoContinue,
}

#[derive(Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct WaitDecision {
    pub request_id: String,
    pub decision_id: String,
    pub revision: u32,
    pub action: WaitAction,
    /// The rest are for `switch`, which needs `model`.
    pub model: Option<String>,
    pub credential_profile_id: Option<String>,
    pub use_local: Option<bool>,
    pub persist_role: Option<bool>,
}

fn read(decision: &Value) -> Option<WaitDecision> {
    let decision: WaitDecision = codec::read(decision, ErrorCode::InvalidEvent).ok()?;
    let has_model = decision.model.as_ref().is_some_and(|model| !model.trim().is_empty());
    let is_sound = !decision.request_id.is_empty()
        && decision.decision_id.starts_with("model_wait:")
        && decision.revision > 0;
    (is_sound && (has_model || decision.action != WaitAction::Switch)).then_some(decision)
}

impl Flow<'_, '_> {
    pub(super) fn begin_wait(&mut self, reason: WaitReason, retry_after_ms: Option<u64>) {
        let Some(route) = self.route(self.job.current.role) else { return };
        // The model was switched while the call was on its way, so there is nothing to wait for.
        if self.job.ledger.last().is_some_and(|call| call.model != route.model) {
            return;
        }
        let message =
            format!("Waiting for {} ({}).", text::label(&route.model), <&str>::from(reason));
        // Each wait follows a send of its own, so the ledger's length tells it from the others.
        let decision_id = format!("model_wait:{}:{}", self.cx.id, self.job.ledger.len());
        let wait = Wait {
            decision_id,
            revision: 0,
            reason,
            route,
            since: self.cx.now,
            next_at: None,
            resolution: None,
        };
        push_bounded(&mut self.job.waits, wait, KEPT);
        let needs_person = matches!(reason, WaitReason::Auth | WaitReason::UnknownModel);
        let next_at = (!needs_person || self.cx.facts.offers("probeModel"))
            .then(|| self.next_try(retry_after_ms));
        self.publish(next_at, None);
        self.cx.explain(ModelWait, message);
    }

    fn next_try(&mut self, retry_after_ms: Option<u64>) -> Time {
        self.job.current.refusals = self.job.current.refusals.saturating_add(1);
        let backoff = backoff_ms(4_000, self.job.current.refusals).min(60_000);
        // However soon a provider asks us back, the ledger must not grow by the millisecond.
        self.cx.now.saturating_add(retry_after_ms.map_or(backoff, |ms| {
            if self.job.current.refusals > 10 { ms.max(backoff) } else { ms }
        }))
    }

    fn publish(&mut self, next_at: Option<Time>, resolution: Option<&str>) {
        let Some(wait) = self.job.wait() else { return };
        (wait.next_at, wait.resolution) = (next_at, resolution.map(str::to_owned));
        wait.revision = wait.revision.saturating_add(1);
        let wait = self.output.wait.insert(wait.clone());
        if resolution.is_some() {
            self.job.waited_ms =
                self.job.waited_ms.saturating_add(self.cx.now.saturating_sub(wait.since));
            self.job.current.asked.take().into_iter().for_each(|probe| self.cx.cancel(probe));
        }
    }

    fn wait_ends_at(&self, wait: &Wait) -> Time {
        let limit_ms = u64::from(self.policy.max_wait_seconds.unwrap_or(3_600)) * 1000;
        wait.since.saturating_add(limit_ms.saturating_sub(self.job.waited_ms))
    }

    pub(super) fn wait_deadline(&self) -> Option<Time> {
        let wait = self.job.waits.last().filter(|wait| wait.resolution.is_none())?;
        let decided = (!self.job.current.decision.is_null()).then_some(self.cx.now);
        let next_at = wait.next_at.filter(|_| self.job.current.asked.is_none());
        [decided, next_at, self.job.result.deadline, Some(self.wait_ends_at(wait))]
            .into_iter()
            .flatten()
            .min()
    }

    pub(super) fn watch_wait(&mut self, woke: bool) -> Result<(), Error> {
        let Some(wait) = self.job.wait().cloned() else { return Ok(()) };
        let timed_out = (self.wait_ends_at(&wait) <= self.cx.now).then_some("wait_timeout");
        if let Some(cause) = self.reason_to_stop().or(timed_out) {
            self.publish(None, Some(cause));
            self.interrupt(cause);
        } else if let Some(decision) = read(&self.job.current.decision).filter(|_| woke) {
            self.apply(decision, wait.route)?;
        } else if self.job.current.decision.is_null()
            && self.job.current.asked.is_none()
            && wait.next_at.is_some_and(|at| at <= self.cx.now)
        {
            self.job.current.asked =
                offer(self.cx, &PostTaskWork::ProbeModel { route: &wait.route })?;
            if self.job.current.asked.is_none() {
                self.on_probe(true);
            }
        }
        Ok(())
    }

    pub(super) fn on_probe(&mut self, available: bool) {
        if available && self.job.current.decision.is_null() {
            return self.publish(None, Some("resource_available"));
        }
        // Not published: a decision made a moment ago must not go stale with each probe.
        let next_at = Some(self.next_try(None));
        self.job.wait().into_iter().for_each(|wait| wait.next_at = next_at);
    }

    fn apply(&mut self, decision: WaitDecision, route: Route) -> Result<(), Error> {
        let WaitDecision {
            request_id,
            action,
            model,
            credential_profile_id,
            use_local,
            persist_role,
            ..
        } = decision;
        self.job.current.decision = Value::Null;
        push_bounded(&mut self.job.applied_requests, request_id, KEPT);
        match action {
            WaitAction::Retry => self.publish(None, Some("retry_requested")),
            WaitAction::AutoContinue => {
                let next_at = Some(self.next_try(None));
                self.publish(next_at, None);
            }
            WaitAction::Switch => {
                let route = Route {
                    model: model.unwrap_or_default(),
                    credential_profile_id,
                    use_local,
                    ..route
                };
                if persist_role == Some(true) {
                    offer(self.cx, &PostTaskWork::PersistRole { route: &route })?;
                }
                self.job.routes.push(route);
                self.publish(None, Some("model_switched"));
            }
        }
        Ok(())
    }

    /// Unlike a decision about one wait, this cannot go stale when the model is tried again.
    pub(super) fn switch_model(&mut self, from: &str, to: &str) -> Result<(), Error> {
        if to.is_empty() || !self.job.is_open() {
            let hint = if to.is_empty() { "name a model" } else { "this work has ended" };
            return Err(Error::new(ErrorCode::Refused, hint));
        }
        for route in [Role::Main, Role::Light].map(|role| self.route(role)).into_iter().flatten() {
            if route.model == from {
                push_bounded(&mut self.job.routes, Route { model: to.to_owned(), ..route }, KEPT);
            }
        }
        if self.job.wait().is_some_and(|wait| wait.route.model == from) {
            self.job.current.decision = Value::Null;
            self.publish(None, Some("model_switched"));
        }
        self.cx.remark(ModelWait, format!("The rest of this work uses {}.", text::label(to)));
        Ok(())
    }

    /// The first rule that matches answers. An accepted decision is applied at the next tick.
    pub(super) fn on_decision(&mut self, sent: Value) -> DecisionAnswer {
        let Some(decision) = read(&sent) else {
            return DecisionAnswer { status: 400, reason: None };
        };
        let (job, pending) = (&*self.job, &self.job.current.decision);
        let (status, reason) =
            match job.waits.iter().find(|wait| wait.decision_id == decision.decision_id) {
                _ if !job.is_open() => (409, Some("task_not_live")),
                None => (404, Some("model_wait_not_found")),
                _ if job.applied_requests.contains(&decision.request_id) || *pending == sent => {
                    (200, None)
                }
                _ if pending["request_id"] == sent["request_id"] => {
                    (409, Some("request_id_conflict"))
                }
                _ if !pending.is_null() => (409, Some("model_wait_action_pending")),
                Some(wait) if wait.resolution.is_some() || wait.revision != decision.revision => {
                    (409, Some("stale_model_wait"))
                }
                Some(_) => (202, None),
            };
        if status == 202 {
            self.job.current.decision = sent;
        }
        DecisionAnswer { status, reason }
    }
}
