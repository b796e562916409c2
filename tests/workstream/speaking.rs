//! What a person's message resets, and what it keeps.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn only_a_message_after_done_starts_a_new_task() {
    let mut host = working();
    host.stop("BLOCKED: no key");
    assert_reason(&host.say("Here it is."), "human_message");
    assert_eq!(host.summary()["title"], TASK);
    host.turn("Done.");
    host.check(passing());
    assert_quiet(&host.news("Late."));
    assert_quiet(&host.end_child("a", "42"));
    assert_reason(&host.say("\n Now the docs.\r\n\nKeep them short."), "task_started");
    assert_eq!(host.summary()["title"], "Now the docs.");
}

#[test]
fn a_message_or_a_resume_resets_the_allowance_and_stagnation() {
    for (limit, hold) in [("max_wakes", "allowance_spent"), ("max_stagnant_wakes", "no_progress")] {
        let mut host = working_with(json!({"workstream": {limit: 2}}));
        host.list(&["pending"]);
        host.stop("Done.");
        for step_in in [Some("Go on."), None, None] {
            assert_continues(&host.turn("Done."));
            assert_held(&host.turn("Done."), hold);
            assert_continues(&match step_in {
                Some(text) => {
                    host.say(text);
                    host.turn("Done.")
                }
                None => host.event("resume"),
            });
        }
    }
}

#[test]
fn a_message_or_a_resume_gives_the_retries_back() {
    let mut spoken_to = failed();
    spoken_to.say("Try integers.");
    spoken_to.take_turn();
    assert_continues(&spoken_to.edit_and_check(failing()));
    assert_has(&spoken_to.message(), "retry 1 of 1");

    let mut resumed = failed();
    resumed.event("resume");
    assert_continues(&resumed.check(failing()));
    assert_has(&resumed.message(), "retry 1 of 1");
}

#[test]
fn a_failure_stands_when_a_message_leads_to_no_change() {
    let mut host = failed();
    for _ in 0..2 {
        host.say("What went wrong?");
        host.turn("The sum is off.");
        assert_outcome(&host.check(failing()), "failed", "still_failed");
    }
}

#[test]
fn a_message_keeps_the_pinned_checks() {
    let mut host = failed();
    host.policy["checks"] = json!([{"command": "true"}]);
    host.say("Try again.");
    host.turn("Done.");
    assert_eq!(each(&host.effect()["work"]["checks"], "command"), ["pytest"]);
}

#[test]
fn a_message_while_the_checks_run_ends_them() {
    let mut host = working();
    host.stop("Done.");
    assert_continues(&host.say("One more thing."));
    assert_eq!(host.message(), "One more thing.");
}

#[test]
fn our_own_wake_echoed_back_is_no_message() {
    let mut host = working_with(json!({"workstream": {"max_wakes": 1}}));
    host.list(&["pending"]);
    host.stop("Done.");
    let ours = host.message().as_str().unwrap().to_owned();
    assert_reason(&host.overhear(&ours), "nothing_to_do");
    assert_reason(&host.overhear(&format!("Hook feedback:\n{ours}")), "nothing_to_do");
    assert_reason(&host.say(&ours), "nothing_to_do");
    assert_held(&host.stop("Done."), "allowance_spent");
    assert_quiet(&host.overhear(&ours));
    assert_eq!(host.summary()["status"], "needs_human");
}

#[test]
fn the_echo_of_a_persons_message_does_not_end_the_turn_that_carries_it() {
    let mut host = working();
    assert_reason(&host.overhear(TASK), "nothing_to_do");
    assert_eq!(host.effect()["work"]["turn"], 1);
    assert_reason(&host.overhear(&format!("{TASK} Use integers.")), "turn_started");
}

#[test]
fn a_harness_can_run_the_turns_itself() {
    let mut host = host();
    assert_quiet(&host.overhear(TASK));
    assert_continues(&host.edit_and_check(failing()));
    assert_reason(&host.perform(Value::Null), "turn_accepted");
    assert_done(&host.edit_and_check(passing()));
}

#[test]
fn a_withdrawn_message_is_never_sent_or_repeated() {
    let mut host = host();
    host.traits = json!({"forgetful": true});
    host.list(&["pending"]);
    let mut host = begun(host);
    host.send(json!({"type": "human_message", "text": "Drop the table.", "message_id": "m"}));
    host.send(json!({"type": "retract", "message_id": "m"}));
    host.stop("Done.");
    assert_lacks(&host.message(), "Drop the table.");
}

#[test]
fn withdrawing_a_message_after_the_end_lets_the_next_rule_decide() {
    let mut host = working();
    host.news("The build broke.");
    host.send(json!({"type": "human_message", "text": "Wait.", "message_id": "m"}));
    host.stop("BLOCKED: no key");
    assert_held(&host.send(json!({"type": "retract", "message_id": "m"})), "blocked");
}

#[test]
fn a_blank_message_and_one_too_many_are_refused_and_lose_nothing() {
    let mut host = working();
    let message = |text: &str| json!({"type": "human_message", "text": text});
    assert_eq!(host.try_send(message(" \n")).unwrap_err().code, ErrorCode::InvalidEvent);
    for n in 0..10 {
        host.say(&format!("Note {n}."));
    }
    assert_eq!(host.try_send(message("More.")).unwrap_err().code, ErrorCode::Refused);
    host.stop("Done.");
    assert_eq!(count(&host.message(), "Note "), 10);
}

#[test]
fn a_long_message_that_waits_behind_the_first_arrives_whole() {
    let (mut host, long) = (host(), "word ".repeat(1_000) + "end");
    host.say(TASK);
    host.say(&long);
    assert_eq!(host.message(), format!("{TASK}\n\n{long}"));
}

#[test]
fn a_retraction_says_whether_the_message_was_still_waiting() {
    let mut host = working();
    host.send(json!({"type": "human_message", "text": "Wait.", "message_id": "m"}));
    let retract = json!({"type": "retract", "message_id": "m"});
    assert_says(&host.send(retract.clone()), "withdrawn");
    assert_reason(&host.send(retract), "nothing_to_do");
}

#[test]
fn a_message_that_joins_a_failed_wake_makes_it_a_persons_turn() {
    let mut host = working_on(&["pending"]);
    host.stop("Done.");
    host.take_turn();
    host.crash();
    host.say("Use the other file.");
    host.take_turn();
    host.crash();
    host.jump();
    let message = host.message();
    assert_has(&message, "Use the other file.");
    assert_lacks(&message, "BLOCKED:");
}

#[test]
fn what_an_interrupt_keeps_back_is_still_a_persons_message_that_states_the_task() {
    let mut host = host();
    host.traits = json!({"forgetful": true});
    host.say(TASK);
    host.take_turn();
    host.crash();
    host.say("Soon.");
    host.event("interrupt");
    host.event("resume");
    let message = host.message();
    assert_eq!(
        [count(&message, TASK), count(&message, "Soon."), count(&message, "BLOCKED:")],
        [1, 1, 0]
    );
}
