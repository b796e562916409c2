//! A turn's usage, as the frameworks and providers spell it.

use crate::gate::Usage;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub const INPUT: &str = "input_tokens";
pub const OUTPUT: &str = "output_tokens";

const SPELLINGS: [(&str, [&str; 3]); 2] = [
    (INPUT, ["inputTokens", "prompt_tokens", "promptTokens"]),
    (OUTPUT, ["outputTokens", "completion_tokens", "completionTokens"]),
];

/// For `deserialize_with`. Only numbers are counters: the rest is a breakdown, or a label.
pub fn read<'de, D: Deserializer<'de>>(given: D) -> Result<Option<Usage>, D::Error> {
    let Some(fields) = Option::<Map<String, Value>>::deserialize(given)? else { return Ok(None) };
    let counter = |(name, value): (String, Value)| {
        let number = value.as_f64().or_else(|| value.as_str()?.parse().ok());
        Some((name, number.filter(|number| number.is_finite())?))
    };
    let mut usage: Usage = fields.into_iter().filter_map(counter).collect();
    for (name, others) in SPELLINGS {
        if let Some(count) = others.iter().find_map(|other| usage.remove(*other)) {
            usage.entry(name.to_owned()).or_insert(count);
        }
    }
    let total = usage.get("total_tokens").or(usage.get("totalTokens")).copied();
    if let Some(total) = total.filter(|_| !has_tokens(&usage)) {
        usage.insert(INPUT.to_owned(), total);
    }
    Ok(Some(usage))
}

pub fn has_tokens(usage: &Usage) -> bool {
    usage.contains_key(INPUT) || usage.contains_key(OUTPUT)
}
