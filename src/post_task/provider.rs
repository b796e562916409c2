//! What a provider's answer means for the work and for the ledger.

use super::state::WaitReason;
use crate::machine::Time;
use serde::Deserialize;
use serde_json::Value;
use ts_rs::TS;

pub(super) const BUDGET_EXHAUSTED: &str = "budget_exhausted";
pub(super) const OUTCOME_UNKNOWN: &str = "provider_outcome_unknown";
pub(super) const CONTEXT_OVERFLOW: &str = "context_overflow";
/// How the providers that answer it with a 400, and no code, say that there is no such model.
const UNKNOWN_MODEL: [&str; 5] = [
    "model not exist",
    "supported api model names",
    "not a valid model",
    "invalid model",
    "model not found",
];

/// A reply, or an `error`.
#[derive(Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct ModelResult {
    pub text: Option<String>,
    /// In the shape of OpenAI's chat completions.
    #[ts(type = "unknown[] | null", optional)]
    pub tool_calls: Option<Vec<Value>>,
    /// Goes back with the tool calls, since DeepSeek refuses the next request without it.
    pub reasoning_content: Option<String>,
    pub finish_reason: Option<String>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    pub error: Option<ProviderError>,
}

#[derive(Default, Deserialize, TS)]
#[ts(optional_fields = nullable)]
pub struct ProviderError {
    pub message: String,
    /// HTTP's, so 200 for an error inside a stream. Absent if no response came.
    pub status: Option<u32>,
    /// Every `code` and `type` on the error, its body and its chain of causes.
    pub codes: Option<Vec<String>>,
    /// The headers `retry-after-ms`, and `retry-after` as seconds or as a time since the epoch.
    pub retry_after_ms: Option<f64>,
    pub retry_after_seconds: Option<f64>,
    pub retry_at: Option<f64>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Wait(WaitReason),
    /// The only class in which the call may have been billed.
    OutcomeUnknown,
    BudgetExhausted,
    ContextOverflow,
    Ordinary,
}

impl ModelResult {
    pub(super) fn is_truncated(&self) -> bool {
        matches!(
            self.finish_reason.as_deref(),
            Some("length" | "max_tokens" | "model_context_window_exceeded" | "content_filter")
        )
    }
}

impl ProviderError {
    fn has(&self, wanted: &[&str]) -> bool {
        self.codes.iter().flatten().any(|code| wanted.contains(&code.as_str()))
    }

    fn says_unknown(&self) -> bool {
        self.has(&[OUTCOME_UNKNOWN, "model_outcome_unknown", "unresolved", "dispatched"])
    }

    /// For a model call. The first rule that matches wins.
    pub(super) fn class(&self) -> Class {
        let message = self.message.to_ascii_lowercase();
        let bad_request = |phrases: &[&str]| {
            self.status == Some(400) && phrases.iter().any(|phrase| message.contains(phrase))
        };
        let cut_off = self.has(&["ECONNRESET", "EPIPE", "ETIMEDOUT", "UND_ERR_SOCKET"]);
        match self.status {
            _ if self.says_unknown() => Class::OutcomeUnknown,
            _ if self.has(&["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN"]) => {
                Class::Wait(WaitReason::Unavailable)
            }
            status if cut_off || matches!(status, Some(..400 | 408 | 502 | 504)) => {
                Class::OutcomeUnknown
            }
            status
                if status == Some(402)
                    || self.has(&[
                        BUDGET_EXHAUSTED,
                        "insufficient_quota",
                        "billing_error",
                        "enforced_spend_limit_reached",
                    ])
                    || bad_request(&["credit balance is too low", "api usage limits"]) =>
            {
                Class::BudgetExhausted
            }
            status
                if status == Some(413)
                    || self.has(&["context_length_exceeded", "exceed_context_size_error"])
                    || bad_request(&["prompt is too long", "maximum context length"]) =>
            {
                Class::ContextOverflow
            }
            status if status == Some(429) || self.has(&["subscription_window_exhausted"]) => {
                Class::Wait(WaitReason::Quota)
            }
            Some(503 | 529) => Class::Wait(WaitReason::Unavailable),
            Some(401) => Class::Wait(WaitReason::Auth),
            status
                if status == Some(404)
                    || self.has(&["model_not_found", "invalid_model", "unknown_model"])
                    || bad_request(&UNKNOWN_MODEL) =>
            {
                Class::Wait(WaitReason::UnknownModel)
            }
            Some(_) => Class::Ordinary,
            None => Class::OutcomeUnknown,
        }
    }

    /// For what a host's own stage threw, which is ordinary unless it says otherwise.
    pub(super) fn kind_in_stage(&self) -> &'static str {
        match self {
            _ if self.says_unknown() => OUTCOME_UNKNOWN,
            _ if self.has(&[BUDGET_EXHAUSTED]) => BUDGET_EXHAUSTED,
            _ => "stage_failed",
        }
    }

    pub(super) fn retry_after_ms(&self, now: Time) -> Option<u64> {
        let given = [
            self.retry_after_ms,
            self.retry_after_seconds.map(|s| s * 1000.0),
            self.retry_at.map(|at| at - now as f64),
        ];
        given.into_iter().flatten().find(|ms| *ms > 0.0).map(|ms| (ms as u64).max(1))
    }
}
