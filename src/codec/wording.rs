//! Serde's complaints speak of `u32`, structs and variants. People who write a policy or an event
//! get them in the words of JSON and YAML instead.

use crate::error::{Error, ErrorCode};
use crate::text;
use serde_json::Value;
use serde_path_to_error::Segment;

/// The first `skipped` steps of the fault's path are left out.
pub(super) fn explain(
    fault: serde_path_to_error::Error<serde_json::Error>,
    skipped: usize,
    code: ErrorCode,
) -> Error {
    let step = |segment: &Segment| match segment {
        Segment::Seq { index } => format!("[{index}]"),
        named => format!(".{}", text::label(&named.to_string())),
    };
    let mut path: String = fault.path().iter().skip(skipped).map(step).collect();
    let mut message = fault.inner().to_string();
    if fault.inner().is_data() && fault.inner().line() > 0 {
        message.truncate(message.rfind(" at line ").unwrap_or(message.len()));
    }
    let hint = match message.strip_prefix("missing field ") {
        Some(field) => {
            path = format!("{path}.{}", field.trim_matches('`'));
            "this key is required".to_owned()
        }
        None => reworded(&message).unwrap_or_else(|| text::label(&message)),
    };
    Error::at(code, path.strip_prefix('.').unwrap_or(&path), hint)
}

fn reworded(message: &str) -> Option<String> {
    // What was found is the caller's text and may hold anything, so the split is from the end.
    let Some((complaint, expected)) = message.rsplit_once(", expected ") else {
        let is_unknown = message.starts_with("unknown field");
        return is_unknown.then(|| "unknown key; none belongs here".to_owned());
    };
    let choices = || expected.trim_start_matches("one of ").replace(" or ", ", ").replace('`', "");
    if complaint.starts_with("unknown field") {
        return Some(format!("unknown key; use one of {}", choices()));
    }
    if let Some(name) = complaint.strip_prefix("unknown variant ") {
        return Some(format!(
            "\"{}\" is not one of {}",
            text::label(name.trim_matches('`')),
            choices()
        ));
    }
    let found = match complaint.split_once(": ") {
        Some(("invalid type" | "invalid value", found)) => found,
        _ if complaint.starts_with("invalid length") => "sequence",
        _ => return None,
    };
    Some(text::label(&format!("expected {}, found {}", plain_type(expected), plain_value(found))))
}

fn plain_type(expected: &str) -> &str {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "i32" | "i64" => "a whole number",
        "a nonzero u32" => "a whole number, 1 or more",
        "f64" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list",
        "string or map" | "map with a single key" => "a name",
        _ if expected == "a map" || expected.starts_with("struct ") => {
            "a mapping of keys to values"
        }
        _ => expected,
    }
}

fn plain_value(found: &str) -> &str {
    match found {
        "null" | "unit value" => "nothing",
        "sequence" => "a list",
        "map" => "a mapping",
        // Such as "integer `-1`".
        _ => found.strip_prefix("string ").or_else(|| found.split('`').nth(1)).unwrap_or(found),
    }
}

pub fn kind_of(value: &Value) -> String {
    match value {
        Value::Null => "nothing".to_owned(),
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "a mapping".to_owned(),
        scalar => text::label(&scalar.to_string()),
    }
}
