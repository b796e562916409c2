#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use afterturn::error::ErrorCode;
use afterturn::{codec, limits};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    limit: Option<u32>,
    #[serde(deserialize_with = "codec::null_as_default")]
    waits: Vec<Wait>,
    usage: BTreeMap<String, f64>,
    #[serde(deserialize_with = "codec::section")]
    first: Wait,
    unit: Option<Unit>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Unit {
    Seconds,
    Minutes,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Wait {
    ms: u64,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Event {
    Pause {},
    Run { command: String, waits: Option<Vec<Wait>> },
    Wait(Wait),
}

fn read<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    codec::read(&value, ErrorCode::InvalidPolicy).map_err(|error| error.to_string())
}

#[test]
fn names_the_field_at_fault_in_plain_words() {
    let cases = [
        (json!("x"), r#"expected a mapping of keys to values, found "x""#),
        (json!({"limit": -1}), "limit: expected a whole number, 0 or more, found -1"),
        (json!({"limit": 1.5}), "limit: expected a whole number, 0 or more, found 1.5"),
        (json!({"limt": null}), "limt: unknown key; use one of limit, waits, usage, first, unit"),
        (json!({"waits": {}}), "waits: expected a list, found a mapping"),
        (json!({"waits": [{"ms": 1}, {}]}), "waits[1].ms: this key is required"),
        (json!({"waits": [{"s": 1}]}), "waits[0].s: unknown key; use one of ms"),
        (json!({"usage": {"cost": null}}), "usage.cost: expected a number, found nothing"),
        (
            json!({"usage": {"a": "b, expected c"}}),
            r#"usage.a: expected a number, found "b, expected c""#,
        ),
        (json!({"first": [1]}), "first: expected a mapping of keys to values, found a list"),
        (json!({"unit": "h"}), r#"unit: "h" is not one of seconds, minutes"#),
        (json!({"unit": true}), "unit: expected a name, found true"),
    ];
    for (value, expected) in cases {
        assert_eq!(read::<Settings>(value).unwrap_err(), expected);
    }
}

#[test]
fn a_null_stands_for_the_default() {
    assert_eq!(read(json!({"limit": null, "waits": null, "first": null})), Ok(Settings::default()));
}

#[test]
fn reads_a_variant_from_its_type() {
    assert_eq!(codec::read_tagged(&json!("pause")), Ok(Event::Pause {}));
    assert_eq!(codec::read_tagged(&json!({"type": "pause"})), Ok(Event::Pause {}));
    assert_eq!(
        codec::read_tagged(&json!({"ms": 5, "type": "wait"})),
        Ok(Event::Wait(Wait { ms: 5 }))
    );
}

#[test]
fn names_the_field_at_fault_within_a_variant() {
    let cases = [
        (json!({"type": "go"}), r#"type: "go" is not one of pause, run, wait"#),
        (json!("go"), r#""go" is not one of pause, run, wait"#),
        (
            json!({"wait": {"ms": 1}}),
            r#"expected a name, or a mapping with a "type", found a mapping"#,
        ),
        (json!({"type": "pause", "ms": 1}), "ms: unknown key; none belongs here"),
        (json!({"type": "run"}), "command: this key is required"),
        (
            json!({"type": "run", "command": "x", "waits": [{}]}),
            "waits[0].ms: this key is required",
        ),
    ];
    for (value, expected) in cases {
        assert_eq!(codec::read_tagged::<Event>(&value).unwrap_err().to_string(), expected);
    }
}

#[test]
fn every_number_survives_the_store() {
    let mut bits = 1u64;
    for _ in 0..20_000 {
        bits = bits.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        for number in [f64::from_bits(bits), (bits >> 40) as f64 * 1e-6] {
            if number.is_finite() {
                assert_eq!(codec::load(&codec::to_text(&number).unwrap()), Ok(number));
            }
        }
    }
}

#[test]
fn limits_input_but_not_what_was_stored() {
    let large = json!({"text": "x".repeat(limits::INPUT_BYTES)});
    let error = codec::check_limits(&large, ErrorCode::InvalidEvent).unwrap_err();
    assert_eq!(error.code, ErrorCode::TooLarge);
    assert_eq!(codec::load(&large.to_string()), Ok(large));
}

#[test]
fn refuses_damaged_text_and_says_where() {
    for text in ["", "{", r#"{"ms": 1} x"#, &"[".repeat(100_000)] {
        assert_eq!(codec::load::<Value>(text).unwrap_err().code, ErrorCode::DamagedRecord);
    }
    let error = codec::load::<Settings>(r#"{"waits": [{"ms": true}]}"#).unwrap_err();
    let hint =
        "the stored record is damaged: waits[0].ms: expected a whole number, 0 or more, found true";
    assert_eq!(error.hint, hint);
}
