//! An agent that asks, or says that it cannot go on.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn a_question_holds_at_once_when_tasks_are_open_or_nothing_changed() {
    let mut with_tasks = working_on(&["pending"]);
    with_tasks.edit();
    for mut host in [with_tasks, working()] {
        let decision = host.stop("I see two ways.\n**Which one?**\n");
        assert_held(&decision, "question");
        assert_says(&decision, "Which one?");
    }
}

#[test]
fn a_task_that_needs_the_user_holds_at_once_when_tasks_are_open_or_nothing_changed() {
    let mut with_tasks = working_on(&["pending", "needs_user"]);
    with_tasks.edit();
    for mut host in [with_tasks, working_on(&["done", "needs_user"])] {
        let decision = host.stop("Done.");
        assert_held(&decision, "task_needs_user");
        assert_says(&decision, "task t2 needs you");
    }
}

#[test]
fn a_question_is_not_hidden_behind_a_running_child() {
    let mut host = working();
    host.start_child("a");
    assert_held(&host.stop("Which one?"), "question");
    assert_outcome(&host.jump(), "continue", "child_lost");
}

#[test]
fn an_offer_of_more_after_a_change_is_checked_and_done() {
    let mut host = working();
    host.edit();
    host.stop("Fixed. Shall I add docs?");
    assert_done(&host.check(passing()));
}

#[test]
fn a_task_that_needs_the_user_holds_once_the_failure_is_unchanged() {
    let mut host = working_on(&["needs_user"]);
    assert_continues(&host.edit_and_check(failing()));
    host.turn("Done.");
    assert_held(&host.check(failing()), "task_needs_user");
    assert_quiet(&host.event("tasks_changed"));
}

const REQUEST: &str = "Choose a rounding rule so I can finish:\n\n1. Half up\n2. Half to even";

#[test]
fn a_request_holds_with_its_options_whether_the_checks_pass_or_fail() {
    for reading in [passing(), failing()] {
        let mut host = working();
        host.edit();
        host.stop(REQUEST);
        let decision = host.check(reading);
        assert_held(&decision, "question");
        assert_says(&decision, "Half to even");
    }
}

#[test]
fn an_offer_of_more_does_not_excuse_a_failure() {
    let mut host = working();
    host.edit();
    host.stop("Fixed. Want me to also add docs?");
    assert_continues(&host.check(failing()));
}

#[test]
fn only_a_person_answers_a_question() {
    let mut host = working();
    host.start_child("a");
    host.stop(REQUEST);
    host.end_child("a", "42");
    assert_held(&host.turn("Noted."), "question");
    assert_says(&host.event("pause"), "Half to even");
    assert_held(&host.event("resume"), "question");
    host.say("Half up.");
    assert_eq!(host.turn("It rounds half up already.")["status"], "checking");
}

#[test]
fn the_first_message_offers_the_way_out_only_where_no_one_watches() {
    for unattended in [false, true] {
        let mut host = host();
        host.traits = json!({"unattended": unattended});
        host.say(TASK);
        assert_eq!(count(&host.message(), "BLOCKED:"), usize::from(unattended));
    }
}

#[test]
fn a_turn_that_was_denied_its_tools_needs_a_person_unless_it_got_somewhere() {
    let end = json!({"text": "Done.", "denied_tools": ["Edit"]});
    assert_held(&working().end_turn(end.clone()), "tools_denied");
    let mut host = working();
    host.edit();
    host.end_turn(end);
    assert_done(&host.check(passing()));
}

#[test]
fn a_pass_is_not_done_while_a_task_needs_the_user() {
    let mut host = working_on(&["needs_user"]);
    assert_held(&host.edit_and_check(passing()), "task_needs_user");
    assert_quiet(&host.event("tasks_changed"));
}

#[test]
fn a_question_beside_a_tool_call_is_not_for_the_person() {
    let mut host = working_on(&["pending"]);
    assert_continues(&host.end_turn(json!({"text": "What is in here?", "tool_calls": ["ls"]})));
}

#[test]
fn every_kind_of_wake_offers_the_honest_exit() {
    let causes: [fn(&mut Host) -> Value; 5] = [
        |host| host.start_child("a"),
        |host| host.end_child("a", "42"),
        |host| host.news("The build broke."),
        |host| host.edit_and_check(failing()),
        |host| {
            host.event("interrupt");
            host.event("resume")
        },
    ];
    for cause in causes {
        let mut host = working();
        cause(&mut host);
        host.stop("Done.");
        assert_eq!(count(&host.message(), "\"BLOCKED:\""), 1);
    }
    let mut host = working_on(&["pending"]);
    for _nudge_then_gate in 0..2 {
        host.stop("Done.");
        assert_eq!(count(&host.message(), "\"BLOCKED:\""), 1);
    }
}

#[test]
fn a_blocked_line_holds_with_its_reason_and_runs_no_check() {
    for answer in [
        "BLOCKED: no key",
        "I tried.\r\n**BLOCKED:** no key\r\nSorry.",
        "BLOCKED: no key?",
        "## BLOCKED: \n\nno key",
    ] {
        let mut host = working();
        host.edit();
        let decision = host.stop(answer);
        assert_held(&decision, "blocked");
        assert_says(&decision, "blocked: no key");
    }
}

#[test]
fn the_word_inside_a_line_declares_nothing() {
    assert_eq!(working().stop("It is no longer BLOCKED: I found the key.")["status"], "checking");
}

#[test]
fn a_list_of_blocked_tasks_holds_and_wakes_once_when_one_is_freed() {
    let mut host = working_on(&["done", "blocked", "blocked"]);
    host.edit();
    assert_held(&host.stop("Done."), "tasks_blocked");
    assert_quiet(&host.event("tasks_changed"));
    host.list(&["done", "pending", "blocked"]);
    assert_continues(&host.event("tasks_changed"));
    assert_quiet(&host.event("tasks_changed"));
    assert_has(&host.message(), "task t2");
}

#[test]
fn a_hold_is_announced_once_and_only_the_softer_ones_give_way_to_a_result() {
    for (status, end, hold, gives_way) in [
        ("pending", json!({"text": "Which one?"}), "question", true),
        ("needs_user", json!({}), "task_needs_user", true),
        ("blocked", json!({}), "tasks_blocked", true),
        ("pending", json!({"stop": "interrupted"}), "interrupted", true),
        ("pending", json!({"text": "BLOCKED: no key"}), "blocked", false),
        ("pending", json!({"stop": "crashed"}), "too_many_failures", false),
    ] {
        let mut host = working_with(json!({"workstream": {"max_failures": 1}}));
        host.list(&[status]);
        assert_held(&host.end_turn(end), hold);
        assert_quiet(&host.event("tasks_changed"));
        assert_quiet(&host.send_from_elsewhere(json!({"type": "compacted"})));
        assert_quiet(&host.tick_after(MINUTE));
        assert_reason(&host.summary(), hold);
        let decision = host.end_child("a", "forty-two");
        if !gives_way {
            assert_quiet(&decision);
            host.say("Go on.");
        }
        assert_has(&host.message(), "forty-two");
    }
}
