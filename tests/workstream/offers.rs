//! A harness that is out of reach has a turn on offer until it acknowledges it.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

/// Its first turn is on offer.
fn offering(overrides: Value) -> Host {
    let mut host = host_with(overrides);
    host.traits = json!({"acknowledges": true});
    host.list(&["pending"]);
    host.say(TASK);
    host.perform(Value::Null);
    host
}

fn acknowledge(host: &mut Host, turn: u32) -> Result<(), ErrorCode> {
    let event = json!({"type": "turn_acknowledged", "turn": turn});
    host.try_send(event).map(drop).map_err(|error| error.code)
}

#[test]
fn a_turn_is_taken_once_and_then_has_the_whole_timeout() {
    let mut host = offering(json!({}));
    assert_eq!(host.due_in(), Some(MINUTE));
    assert_eq!(acknowledge(&mut host, 2), Err(ErrorCode::Stale));
    assert_eq!(acknowledge(&mut host, 1), Ok(()));
    assert_eq!(acknowledge(&mut host, 1), Err(ErrorCode::Stale));
    assert_eq!(host.due_in(), Some(120 * MINUTE));
}

#[test]
fn a_turn_that_nobody_takes_in_time_is_sent_again() {
    let mut host = offering(json!({"workstream": {"acknowledge_seconds": 5}}));
    assert_says(&host.tick_after(5_000), "no harness acknowledged it within 5 s");
    assert_eq!(acknowledge(&mut host, 1), Err(ErrorCode::Stale));
    assert_continues(&host.jump());
    assert_has(&host.message(), TASK);
}

#[test]
fn a_turn_cannot_be_taken_while_the_loss_of_its_executor_would_repeat_it() {
    let mut host = offering(json!({}));
    host.stop("Done.");
    host.take_turn();
    assert_eq!(acknowledge(&mut host, 2), Err(ErrorCode::Stale));
    host.finish(host.effect_id(), Value::Null);
    assert_eq!(acknowledge(&mut host, 2), Ok(()));
}

#[test]
fn an_interrupt_keeps_a_message_that_the_agent_never_saw() {
    let mut host = offering(json!({}));
    assert_held(&host.event("interrupt"), "interrupted");
    assert_eq!(acknowledge(&mut host, 1), Err(ErrorCode::Stale));
    host.event("resume");
    assert_has(&host.message(), TASK);
}

#[test]
fn a_pause_withdraws_a_wake_but_not_a_persons_message() {
    let mut host = offering(json!({}));
    assert_quiet(&host.event("pause"));
    assert_eq!(acknowledge(&mut host, 1), Ok(()));
    host.event("resume");
    host.stop("Done.");
    host.perform(Value::Null);
    assert_held(&host.event("pause"), "paused");
    assert_eq!(acknowledge(&mut host, 2), Err(ErrorCode::Stale));
    host.event("resume");
    assert_eq!(count(&host.message(), "t1"), 1);
}

#[test]
fn a_view_shows_the_live_turn_and_an_offer_until_it_is_taken() {
    let view = |host: &Host| {
        json!(afterturn::view::record(&host.key, host.stored.as_ref().unwrap()).unwrap())
    };
    let mut host = host();
    host.traits = json!({"acknowledges": true});
    host.say(TASK);
    for turn in [1, 2] {
        assert_eq!(view(&host)["live_turn"], Value::Null);
        host.take_turn();
        host.finish(host.effect_id(), Value::Null);
        assert_eq!([&view(&host)["live_turn"], &view(&host)["wake"]["turn"]], [turn, turn]);
        host.send(json!({"type": "turn_acknowledged", "turn": turn}));
        assert_eq!(view(&host)["wake"], Value::Null);
        host.edit_and_check(failing());
    }
}
