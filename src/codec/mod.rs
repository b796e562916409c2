//! Reads our types from JSON and writes them back, with errors that name the field at fault.
//!
//! What a caller sends is taken to a `serde_json::Value` first, whether it came from JavaScript or
//! from a journal, so that it is read by the same rules in both. What is stored is JSON text.

mod wording;

use crate::error::{Error, ErrorCode};
use crate::{limits, text};
use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use std::marker::PhantomData;

/// Reads what a caller sent.
pub fn read<T: DeserializeOwned>(value: &Value, code: ErrorCode) -> Result<T, Error> {
    serde_path_to_error::deserialize(value).map_err(|fault| wording::explain(fault, 0, code))
}

/// Reads an event or a result, which is `{"type": "name", …fields}` or just `"name"`.
///
/// `#[serde(tag = "type")]` would read the same, but it buffers the fields and so cannot say which
/// is at fault. Such an enum therefore derives serde's default form, `{"name": {…fields}}`, and the
/// tag is moved here. A variant without fields is written `Name {}`.
pub fn read_tagged<T: DeserializeOwned>(value: &Value) -> Result<T, Error> {
    const CODE: ErrorCode = ErrorCode::InvalidEvent;
    let mut fields = value.as_object().cloned().unwrap_or_default();
    let tag = fields.remove("type");
    let Some(name) = tag.as_ref().unwrap_or(value).as_str() else {
        let found = wording::kind_of(value);
        let hint = format!("expected a name, or a mapping with a \"type\", found {found}");
        return Err(Error::new(CODE, hint));
    };
    let variant = Value::Object(Map::from_iter([(name.to_owned(), Value::Object(fields))]));
    serde_path_to_error::deserialize(&variant).map_err(|fault| {
        let is_in_tag = tag.is_some() && fault.path().iter().len() == 0;
        let error = wording::explain(fault, 1, CODE);
        if is_in_tag { Error { path: "type".to_owned(), ..error } } else { error }
    })
}

/// Reads what we stored ourselves. Going by way of a `Value` keeps one copy of each type's code.
pub fn load<T: DeserializeOwned>(stored: &str) -> Result<T, Error> {
    let value = serde_json::from_str(stored).map_err(damaged)?;
    read(&value, ErrorCode::DamagedRecord).map_err(damaged)
}

/// Likewise for a type that wraps other stored text as a `RawValue`, which is left unparsed.
pub fn load_wrapper<T: DeserializeOwned>(stored: &str) -> Result<T, Error> {
    let mut parser = serde_json::Deserializer::from_str(stored);
    let wrapper = serde_path_to_error::deserialize(&mut parser)
        .map_err(|fault| damaged(wording::explain(fault, 0, ErrorCode::DamagedRecord)))?;
    parser.end().map_err(damaged)?;
    Ok(wrapper)
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorCode::DamagedRecord, format!("the stored record is damaged: {cause}"))
}

pub fn to_text(value: &impl Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(unwritable)
}

/// JSON text that can be put into a record without being parsed again.
pub fn to_raw(value: &impl Serialize) -> Result<Box<RawValue>, Error> {
    serde_json::value::to_raw_value(value).map_err(unwritable)
}

pub fn to_value(value: &impl Serialize) -> Result<Value, Error> {
    serde_json::to_value(value).map_err(unwritable)
}

fn unwritable(error: serde_json::Error) -> Error {
    Error::new(ErrorCode::Internal, text::label(&error.to_string()))
}

/// Refuses a caller's value that is too large to journal, or too deep to be read back.
pub fn check_limits(value: &Value, code: ErrorCode) -> Result<(), Error> {
    /// The length of its JSON, but for escapes and the digits of numbers.
    fn size(value: &Value, depth: usize) -> Option<usize> {
        match value {
            Value::String(text) => Some(text.len() + 2),
            Value::Array(_) | Value::Object(_) if depth == limits::INPUT_DEPTH => None,
            Value::Array(items) => items.iter().map(|item| Some(size(item, depth + 1)? + 1)).sum(),
            Value::Object(fields) => {
                fields.iter().map(|(key, item)| Some(key.len() + size(item, depth + 1)? + 4)).sum()
            }
            _ => Some(1),
        }
    }
    match size(value, 0) {
        None => Err(Error::new(code, format!("it is nested over {} deep", limits::INPUT_DEPTH))),
        Some(bytes) if bytes > limits::INPUT_BYTES => {
            let hint = format!("the input is over {} MiB", limits::INPUT_BYTES >> 20);
            Err(Error::new(ErrorCode::TooLarge, hint))
        }
        Some(_) => Ok(()),
    }
}

/// For `deserialize_with`: callers often write null for what they leave out.
pub fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

/// For `deserialize_with`, on a section of the policy: a mapping, or null for the defaults.
/// Serde alone would also fill a struct from a list, field by field.
pub fn section<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Default + Deserialize<'de>,
{
    struct Section<T>(PhantomData<T>);

    impl<'de, T: Default + Deserialize<'de>> Visitor<'de> for Section<T> {
        type Value = T;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a map")
        }

        fn visit_unit<E>(self) -> Result<T, E> {
            Ok(T::default())
        }

        fn visit_map<M: MapAccess<'de>>(self, fields: M) -> Result<T, M::Error> {
            T::deserialize(MapAccessDeserializer::new(fields))
        }
    }

    deserializer.deserialize_any(Section(PhantomData))
}
