//! Turns and reads that go wrong.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn a_rate_limit_waits_for_its_reset_or_else_backs_off() {
    for (reset, wait) in [(json!(900), 15 * MINUTE), (json!(null), 5_000), (json!(0), 5_000)] {
        let mut host = working();
        let end = json!({"stop": "rate_limited", "retry_after_seconds": reset});
        assert_outcome(&host.end_turn(end), "wait", "rate_limited");
        assert_quiet(&host.end_child("a", "forty-two"));
        assert_quiet(&host.tick_after(wait - 1));
        assert_continues(&host.tick_after(1));
        let message = host.message();
        assert_eq!([count(&message, TASK), count(&message, "forty-two")], [1, 1]);
    }
}

fn overflow(host: &mut Host) -> Value {
    host.end_turn(json!({"stop": "context_overflow"}))
}

#[test]
fn an_overflow_waits_for_compaction_and_a_repeat_needs_a_person() {
    let mut host = working();
    assert_outcome(&overflow(&mut host), "wait", "awaiting_compaction");
    assert_continues(&host.event("compacted"));
    assert_eq!(host.message(), TASK);
    assert_held(&overflow(&mut host), "context_overflow");
    assert_quiet(&host.event("compacted"));
}

#[test]
fn a_repeated_overflow_reported_from_elsewhere_is_not_undone_by_a_compaction() {
    let mut host = working();
    overflow(&mut host);
    host.event("compacted");
    host.take_turn();
    host.send_from_elsewhere(json!({"type": "turn_ended", "stop": "context_overflow"}));
    assert_held(&host.event("compacted"), "context_overflow");
}

#[test]
fn an_agent_that_can_start_afresh_does_so_once_after_an_overflow() {
    let mut host = working();
    host.traits = json!({"forgetful": true});
    assert_outcome(&overflow(&mut host), "wait", "turn_crashed");
    assert_continues(&host.jump());
    assert_eq!(host.message(), TASK);
    assert_held(&overflow(&mut host), "context_overflow");
}

#[test]
fn a_compaction_that_never_comes_needs_a_person() {
    let mut host = working();
    overflow(&mut host);
    assert_held(&host.jump(), "context_overflow");
}

#[test]
fn crashes_back_off_and_the_fifth_in_a_row_needs_a_person() {
    let mut host = working();
    for wait in [5_000, 10_000, 20_000, 40_000] {
        assert_outcome(&host.crash(), "wait", "turn_crashed");
        assert_eq!(host.due_in(), Some(wait));
        assert_continues(&host.jump());
        assert_eq!(host.message(), TASK);
    }
    let decision = host.crash();
    assert_held(&decision, "too_many_failures");
    assert_says(&decision, "exit 1");
}

#[test]
fn the_backoff_stops_at_five_minutes_and_a_good_turn_resets_it() {
    let mut host = working_with(json!({"workstream": {"max_failures": 20}}));
    host.list(&["pending"]);
    for _ in 0..8 {
        host.crash();
        host.jump();
        host.take_turn();
    }
    host.crash();
    assert_eq!(host.due_in(), Some(5 * MINUTE));
    host.jump();
    host.turn("Done.");
    host.take_turn();
    host.crash();
    assert_eq!(host.due_in(), Some(5_000));
}

#[test]
fn a_turn_whose_lease_ran_out_is_ended_and_sent_again_with_its_results() {
    let mut host = waiting_for(&["a"]);
    host.end_child("a", "forty-two");
    let sent = host.message();
    let process = json!({"pid": 7, "started": "then"});
    host.input(
        json!({"type": "renew", "effect": host.effect_id(), "attempt": 1, "process": process}),
    );
    assert_outcome(&host.jump(), "wait", "turn_crashed");
    host.jump();
    assert_eq!(json!(host.outcome.leftovers), json!([process]));
    assert_eq!(host.message(), sent);
}

#[test]
fn an_executors_error_counts_as_a_crash() {
    let mut host = working();
    let decision = host.fail(host.effect_id(), "no such program");
    assert_outcome(&decision, "wait", "turn_crashed");
    assert_says(&decision, "no such program");
}

#[test]
fn a_result_survives_the_failure_of_a_turn_that_took_over_from_its_own() {
    for stop in ["crashed", "interrupted"] {
        let mut host = waiting_for(&["a"]);
        host.end_child("a", "forty-two");
        host.take_turn();
        host.overhear("One moment.");
        host.end_turn(json!({"stop": stop}));
        host.event("resume");
        assert_has(&host.message(), "forty-two");
    }
}

#[test]
fn failed_turns_are_neither_stagnation_nor_an_interrupt() {
    let mut host = working_on(&["pending"]);
    host.stop("Done.");
    for stop in ["crashed", "rate_limited", "crashed", "rate_limited"] {
        host.take_turn();
        host.end_turn(json!({"stop": stop}));
        assert_continues(&host.jump());
    }
    assert_continues(&host.turn("Done."));
}

#[test]
fn a_turn_that_never_ends_needs_a_person() {
    let mut host = host_with(json!({"workstream": {"turn_timeout_seconds": 60}}));
    host.overhear(TASK);
    assert_eq!(host.due_in(), Some(MINUTE));
    assert_held(&host.jump(), "turn_timed_out");
}

#[test]
fn a_message_queued_behind_a_turn_that_never_ends_is_delivered() {
    let mut host = host();
    host.overhear(TASK);
    host.say("Are you there?");
    assert_continues(&host.jump());
    assert_eq!(host.message(), "Are you there?");
}

#[test]
fn a_failed_read_or_a_corrupt_list_backs_off_and_in_the_end_needs_a_person() {
    let faults: [fn(&mut Host); 5] = [
        |host| host.fail_fact("tasks", "locked"),
        |host| host.set_fact("tasks", json!("{not json")),
        |host| host.fail_fact("children", "locked"),
        |host| host.set_fact("children", json!([{"ws_id": "a"}])),
        |host| host.fail_fact("fingerprint", "locked"),
    ];
    for fault in faults {
        let mut host = working();
        fault(&mut host);
        let mut decision = host.stop("Done.");
        for wait in [5_000, 10_000, 20_000, 40_000] {
            assert_outcome(&decision, "wait", "read_failed");
            assert_eq!(host.due_in(), Some(wait));
            decision = host.jump();
        }
        assert_held(&decision, "too_many_failures");
    }
}

#[test]
fn a_read_that_fails_at_delivery_loses_nothing_and_spends_no_retry() {
    let mut host = working_on(&["done"]);
    host.edit_and_check(failing());
    host.fail_fact("tasks", "locked");
    assert_outcome(&host.claim(host.effect_id()), "wait", "read_failed");
    host.list(&["done"]);
    assert_continues(&host.jump());
    assert_has(&host.message(), "retry 1 of 3");
}

#[test]
fn reads_that_fail_only_at_delivery_still_end_with_a_person() {
    let mut host = working();
    host.end_child("a", "forty-two");
    host.stop("Done.");
    for _ in 0..4 {
        host.fail_fact("tasks", "locked");
        host.claim(host.effect_id());
        host.list(&[]);
        assert_continues(&host.jump());
    }
    host.fail_fact("tasks", "locked");
    assert_held(&host.claim(host.effect_id()), "too_many_failures");
    host.say("Go on.");
    assert_has(&host.message(), "forty-two");
}

#[test]
fn a_read_that_fails_with_the_results_of_the_checks_gives_no_verdict() {
    let mut host = working();
    host.stop("Done.");
    host.fail_fact("fingerprint", "locked");
    assert_outcome(&host.check(passing()), "wait", "read_failed");
    host.restore_fact("fingerprint");
    host.jump();
    assert_done(&host.check(passing()));
}

#[test]
fn failed_reads_with_good_ones_between_do_not_add_up() {
    let mut host = waiting_for(&["a"]);
    for _ in 0..6 {
        host.fail_fact("tasks", "locked");
        host.event("tasks_changed");
        host.list(&[]);
        assert_outcome(&host.jump(), "wait", "awaiting_children");
    }
}

#[test]
fn a_failed_read_does_not_announce_a_hold_again_or_strand_a_result() {
    let mut host = working_on(&["pending"]);
    assert_held(&host.stop("Which one?"), "question");
    host.fail_fact("tasks", "locked");
    assert_quiet(&host.event("tasks_changed"));
    host.list(&["pending"]);
    assert_quiet(&host.jump());
    host.fail_fact("tasks", "locked");
    host.end_child("a", "42");
    host.list(&["pending"]);
    assert_continues(&host.jump());
}

#[test]
fn checks_whose_executor_keeps_vanishing_are_a_failure() {
    let mut host = working();
    host.stop("Done.");
    for _ in 0..2 {
        host.claim(host.effect_id());
        assert_eq!(host.jump()["status"], "checking");
    }
    host.claim(host.effect_id());
    assert_outcome(&host.jump(), "continue", "verification_failed_reentry");
}

#[test]
fn a_crash_is_named_even_when_no_wait_follows() {
    let mut at_once = working_with(json!({"workstream": {"backoff_seconds": 0}}));
    let mut spoken_to = working();
    spoken_to.say("Use integers.");
    let mut paused = working();
    paused.event("pause");
    for host in [&mut at_once, &mut spoken_to, &mut paused] {
        let decision = host.crash();
        assert_reason(&decision, "turn_crashed");
        assert_says(&decision, "Turn 1 failed: exit 1.");
    }
}

#[test]
fn the_last_crash_is_named_once() {
    let mut host = working_with(json!({"workstream": {"backoff_seconds": 0, "max_failures": 1}}));
    let decision = host.crash();
    assert_held(&decision, "too_many_failures");
    assert_eq!(decision["reasons"].to_string().matches("exit 1").count(), 1);
}

#[test]
fn a_damaged_count_of_failed_turns_does_not_wrap_around() {
    let mut host = working();
    host.edit_record(|record| record["state"]["trouble"]["failed_turns"] = json!(u32::MAX));
    assert_eq!(host.crash()["effects"], json!([]));
    assert_eq!(host.state()["trouble"]["failed_turns"], u32::MAX);
}

#[test]
fn a_refused_turn_is_never_tried_again() {
    let mut host = working();
    let decision = host.end_turn(json!({"stop": "refused", "error": "401"}));
    assert_held(&decision, "turn_refused");
    assert_says(&decision, "401");
    assert_eq!(host.due_in(), None);
}

#[test]
fn a_runner_that_is_down_is_waited_for_and_a_host_that_went_away_is_not() {
    for (cause, status) in [("no route", "waiting"), ("its host shut down", "checking")] {
        let mut host = working();
        host.edit();
        host.stop("Done.");
        host.claim(host.effect_id());
        assert_eq!(host.fail(host.effect_id(), cause)["status"], status);
    }
}

#[test]
fn a_wait_after_a_failure_says_how_long_it_is() {
    let limited =
        |seconds| json!({"stop": "rate_limited", "error": "429.", "retry_after_seconds": seconds});
    assert_says(
        &working().end_turn(limited(90)),
        "The agent hit a rate limit: 429. Trying again in 90 s.",
    );
    assert_says(&working().end_turn(limited(0)), "Trying again in 5 s.");
}
