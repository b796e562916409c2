//! The post-task policy keys.

use crate::error::{Error, ErrorCode};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};
use std::num::NonZeroU32;
use ts_rs::TS;

pub(super) const BUILT_IN_STAGES: [&str; 4] =
    ["chat_consolidation", "scratchpad_consolidation", "reflection", "promotion"];
/// Fields of a request on which the budget, or the reading of the reply, depends.
const OWN_FIELDS: [&str; 7] =
    ["model", "messages", "tools", "stream", "n", "max_tokens", "max_completion_tokens"];

#[derive(Default, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct PostTaskPolicy {
    /// Naming one turns post-task work on. It serves the role `main`.
    pub model: Option<String>,
    /// For the role `light`, which is all but the promotion's choice. `model` by default.
    pub light_model: Option<String>,
    /// Any endpoint with OpenAI's chat completions.
    pub base_url: Option<String>,
    /// The environment variable that holds the key.
    pub api_key_env: Option<String>,
    pub call_timeout_seconds: Option<NonZeroU32>,
    /// More fields for each request, such as `reasoning_effort`.
    #[ts(type = "Record<string, unknown>", optional)]
    pub request: Option<Map<String, Value>>,
    pub prices: Option<Vec<Price>>,
    /// For each task, in the prices' currency.
    pub budget: Option<f64>,
    pub max_output_tokens: Option<NonZeroU32>,
    /// In order. A name that is not built in is the host's own stage.
    pub stages: Option<Vec<String>>,
    /// For all of a task's waits on a model together.
    pub max_wait_seconds: Option<u32>,
    /// `off`, `llm` or `every_n:K`.
    pub promotion: Option<String>,
    /// Lets a project's evidence and knowledge reach the global stores.
    pub share_project_evidence: Option<bool>,
}

/// For a million tokens.
#[derive(Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
pub struct Price {
    pub model: String,
    pub input: f64,
    pub output: f64,
}

impl PostTaskPolicy {
    pub fn check(&self) -> Result<(), Error> {
        let models = [&self.model, &self.light_model];
        let is_negative = |price: &Price| price.input < 0.0 || price.output < 0.0;
        let stages = self.stages.as_deref().unwrap_or_default();
        let (key, hint) = if self.budget.is_some()
            && models.into_iter().flatten().any(|model| self.price(model).is_none())
        {
            ("prices", "a budget needs a price for each model")
        } else if self.prices.iter().flatten().any(is_negative) {
            ("prices", "a price cannot be below 0")
        } else if self
            .promotion
            .as_deref()
            .is_some_and(|cadence| cadence != "off" && self.cadence().is_none())
        {
            ("promotion", "expected off, llm or every_n:K")
        } else if (1..stages.len()).any(|index| stages[..index].contains(&stages[index])) {
            ("stages", "a stage can be listed only once")
        } else if self.request.iter().flatten().any(|(name, _)| OWN_FIELDS.contains(&name.as_str()))
        {
            (
                "request",
                "it cannot set model, messages, tools, stream, n or the limit on tokens, which is max_output_tokens",
            )
        } else {
            return Ok(());
        };
        Err(Error::at(ErrorCode::InvalidPolicy, format!("post_task.{key}"), hint))
    }

    pub(super) fn price(&self, model: &str) -> Option<&Price> {
        self.prices.iter().flatten().find(|price| price.model == model)
    }

    /// After how many eligible tasks the chooser is asked, if ever.
    pub(super) fn cadence(&self) -> Option<u64> {
        match self.promotion.as_deref()? {
            "llm" => Some(1),
            other => Some(other.strip_prefix("every_n:")?.trim().parse().unwrap_or(1).max(1)),
        }
    }

    pub(super) fn output_tokens(&self) -> u32 {
        self.max_output_tokens.map_or(4_096, NonZeroU32::get)
    }
}

impl Price {
    pub(super) fn of(&self, input_tokens: u64, output_tokens: u64) -> f64 {
        ((input_tokens as f64 * self.input + output_tokens as f64 * self.output) / 1e6)
            .min(f64::MAX)
    }
}
