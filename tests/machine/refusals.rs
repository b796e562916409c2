//! Bad ids, input and stored data get an error that says what to fix.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn loading(stored: &str) -> ErrorCode {
    let mut host = started();
    host.stored = Some(stored.to_owned());
    host.try_send(edit()).unwrap_err().code
}

#[test]
fn a_newer_format_is_refused_whatever_its_shape() {
    assert_eq!(started().record()["format"], 1);
    for stored in [r#"{"format": 2}"#, r#"{"format": 2, "effects": "elsewhere"}"#] {
        assert_eq!(loading(stored), ErrorCode::NewerFormat);
    }
}

#[test]
fn a_damaged_record_is_refused_and_not_started_afresh() {
    let whole = started().stored.unwrap();
    let bad_state = whole.replace(r#""status":"draft""#, r#""status":7"#);
    let cut = &whole[..whole.len() / 2];
    for stored in
        ["", "null", "{}", r#"{"format": 0}"#, r#"{"format": 1, "seq": "x"}"#, cut, &bad_state]
    {
        assert_eq!(loading(stored), ErrorCode::DamagedRecord, "{stored}");
    }
}

#[test]
fn an_id_must_be_visible_and_short_and_of_a_known_kind() {
    let starting =
        |key: &str| Host::new(key, json!({})).try_send(task()).map_err(|error| error.code);
    let long = format!("gate/{}", "x".repeat(257));
    for key in ["gate", "gate/ ", "gate/a\nb", "gate/a\u{200b}", "gate/\u{fffd}", "door/a", &long] {
        assert_eq!(starting(key), Err(ErrorCode::InvalidId), "{key}");
    }
    for key in ["gate/a/b c", "gate/日本語", &long[..long.len() - 1]] {
        assert!(starting(key).is_ok(), "{key}");
    }
}

#[test]
fn a_bad_event_is_refused_by_field() {
    let faults = [
        (json!({"type": "danced"}), "type"),
        (json!({"type": "completion_claimed"}), "response"),
        (json!({"type": "tool_used", "kind": "edit", "path": "a"}), "path"),
        (json!({"type": "tool_used", "kind": "edit", "paths": ["a", 1]}), "paths[1]"),
        (json!({"type": "tool_used", "kind": "edit", "line_changes": -1}), "line_changes"),
    ];
    for (event, path) in faults {
        let error = started().try_send(event).unwrap_err();
        assert_eq!((error.code, error.path.as_str()), (ErrorCode::InvalidEvent, path));
    }
}

#[test]
fn a_bad_policy_is_refused_by_field() {
    let faults = [
        (json!({"gate": {"retrys": 1}}), "gate.retrys"),
        (json!({"gate": {"when": "never"}}), "gate.when"),
        (json!({"checks": ["a", " "]}), "checks[1]"),
        (json!({"checks": [{"command": "a", "timeout_seconds": 0}]}), "checks[0].timeout_seconds"),
    ];
    for (policy, path) in faults {
        let error = Host::new("gate/a", policy).try_send(task()).unwrap_err();
        assert_eq!((error.code, error.path.as_str()), (ErrorCode::InvalidPolicy, path));
    }
}

#[test]
fn input_that_is_nested_too_deep_is_refused() {
    let deep = (0..100).fold(json!(0), |inner, _| json!([inner]));
    let error = started().try_send(json!({"type": "turn_finished", "trace": deep})).unwrap_err();
    assert_eq!(
        (error.code, error.hint.as_str()),
        (ErrorCode::InvalidEvent, "it is nested over 100 deep")
    );
}

#[test]
fn input_over_eight_mebibytes_is_refused() {
    let event = json!({"type": "completion_claimed", "response": "x".repeat(8 << 20)});
    assert_eq!(started().try_send(event).unwrap_err().code, ErrorCode::TooLarge);
}

#[test]
fn a_task_has_at_most_a_hundred_checks() {
    let starting = |count: u32| {
        let checks: Vec<_> = (0..count).map(|number| format!("check {number}")).collect();
        Host::new("gate/a", json!({"checks": checks})).try_send(task())
    };
    assert!(starting(100).is_ok());
    assert_eq!(starting(101).unwrap_err().code, ErrorCode::TooLarge);
}
