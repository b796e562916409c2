//! An agent that waits for outside work, such as CI.

use super::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

const WAITS: &str = "CI is running. I'll merge once it is green.";

#[test]
fn it_is_asked_again_at_growing_intervals_until_the_limit() {
    let mut host = working_with(json!({"workstream": {"max_wait_seconds": 900}}));
    let mut decision = host.stop(WAITS);
    for seconds in [30, 60, 120, 240, 480] {
        assert_outcome(&decision, "wait", "awaiting_outside_work");
        assert_eq!(host.due_in(), Some(seconds * 1000));
        assert_continues(&host.jump());
        decision = host.turn(WAITS);
    }
    assert_held(&decision, "waited_too_long");
}

#[test]
fn the_work_is_checked_once_the_wait_is_over() {
    let mut host = working();
    host.stop(WAITS);
    host.jump();
    assert_has(&host.message(), "You have been waiting");
    assert_done(&host.edit_and_check(passing()));
}

#[test]
fn news_and_people_do_not_wait_with_it() {
    let (mut told, mut asked) = (working(), working());
    told.stop(WAITS);
    assert_continues(&told.news("It is green."));
    asked.stop(WAITS);
    assert_continues(&asked.say("Merge now."));
}

#[test]
fn it_is_told_how_long_it_has_waited_and_what_it_last_said() {
    let mut host = working();
    assert_says(&host.stop("CI is running. I'll wait for it."), "Asking again in 30 s.");
    host.jump();
    let message = host.message();
    assert_has(&message, "You have been waiting for 30 s.");
    assert_has(&message, "| CI is running.");
}
