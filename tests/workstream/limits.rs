//! The allowance, and wakes that get nowhere.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

#[test]
fn the_default_allowance_is_fifty_wakes() {
    let mut host = working();
    for n in 0..50 {
        host.end_child(&n.to_string(), "ok");
        host.stop("Done.");
        assert_eq!(host.take_turn()["wake"], true);
    }
    host.end_child("last", "forty-two");
    let decision = host.stop("Done.");
    assert_held(&decision, "allowance_spent");
    assert_says(&decision, "50 wakes");
    host.event("resume");
    assert_has(&host.message(), "forty-two");
}

#[test]
fn nudges_results_news_retries_and_the_gate_share_one_allowance() {
    let mut host = working_with(json!({"workstream": {"max_wakes": 5}}));
    host.start_child("a");
    host.stop("Delegated.");
    host.turn("Waiting.");
    host.news("The build broke.");
    host.turn("Waiting.");
    host.end_child("a", "42");
    host.take_turn();
    host.crash();
    host.jump();
    host.take_turn();
    host.edit_and_check(failing());
    host.take_turn();
    assert_held(&host.edit_and_check(failing()), "allowance_spent");
}

#[test]
fn work_that_passes_on_the_last_wake_is_done() {
    let mut host = working_with(json!({"workstream": {"max_wakes": 1}}));
    host.edit_and_check(failing());
    host.take_turn();
    assert_done(&host.edit_and_check(passing()));
}

#[test]
fn tokens_and_cost_add_up_to_their_limits() {
    for (key, limit) in [("max_tokens", json!(200)), ("max_cost", json!(0.5))] {
        let mut host = working_with(json!({"workstream": {key: limit}}));
        host.list(&["pending"]);
        let end = json!({"usage": {"input_tokens": 60, "output_tokens": 40, "cost": 0.25}});
        assert_continues(&host.end_turn(end.clone()));
        host.take_turn();
        let decision = host.end_turn(end);
        assert_held(&decision, "allowance_spent");
        assert_says(&decision, key);
    }
}

#[test]
fn the_time_limit_ends_a_turn_without_the_agents_help() {
    let mut host = working_with(json!({"workstream": {"max_seconds": 10}}));
    assert_eq!(host.due_in(), Some(10_000));
    assert_held(&host.jump(), "allowance_spent");
    assert!(host.effects().is_empty());
}

#[test]
fn a_wake_claimed_after_the_time_limit_does_not_start() {
    let mut host = working_with(json!({"workstream": {"max_seconds": 10}}));
    host.end_child("a", "forty-two");
    host.stop("Done.");
    host.now += MINUTE;
    assert_held(&host.claim(host.effect_id()), "allowance_spent");
    assert_eq!(host.summary()["turns"], 1);
    host.event("resume");
    assert_has(&host.message(), "forty-two");
}

/// How many wakes it takes to be held, when the agent does `work` in each.
fn wakes_until_held(mut host: Host, work: impl Fn(&mut Host, usize)) -> usize {
    let mut decision = host.stop("Done.");
    let mut wakes = 0;
    while decision["status"] == "working" {
        wakes += 1;
        host.take_turn();
        work(&mut host, wakes);
        decision = host.stop("Done.");
        if decision["status"] == "checking" {
            decision = host.check(failing());
        }
    }
    assert_held(&decision, "no_progress");
    wakes
}

fn on_checklist() -> Host {
    let mut host = host();
    host.checklist(&["Add", "Test"]);
    begun(host)
}

#[test]
fn the_third_wake_without_progress_needs_a_person() {
    assert_eq!(wakes_until_held(on_checklist(), |_, _| {}), 3);
}

#[test]
fn a_toggled_task_is_progress_only_the_first_time() {
    let with_ids = |host: &mut Host, n| host.list(&[["pending", "done"][n % 2], "pending"]);
    assert_eq!(wakes_until_held(working_on(&["pending", "pending"]), with_ids), 4);
    let without = |host: &mut Host, n| host.checklist(&[["Add", "x Add"][n % 2], "Test"]);
    assert_eq!(wakes_until_held(on_checklist(), without), 4);
}

#[test]
fn rewording_or_adding_tasks_is_no_progress() {
    let works: [fn(&mut Host, usize); 3] = [
        |host, n| host.checklist(&[&format!("Add {n}"), "Test"]),
        |host, n| host.checklist(&[vec!["Add", "Test"], vec!["More"; n]].concat()),
        |host, n| host.checklist(&[vec!["Add", "Test"], vec!["x More"; n]].concat()),
    ];
    for work in works {
        assert_eq!(wakes_until_held(on_checklist(), work), 3);
    }
}

#[test]
fn new_code_on_one_long_task_is_progress_for_ten_turns() {
    assert_eq!(wakes_until_held(on_checklist(), |host, _| host.edit()), 13);
}

#[test]
fn with_no_task_open_only_a_tree_never_seen_before_is_progress() {
    let mut host = working_with(json!({"gate": {"retries": 20}}));
    host.news("Go.");
    let flip = |host: &mut Host, n: usize| host.project.write("sum.py", ["a", "b"][n % 2]);
    assert_eq!(wakes_until_held(host, flip), 5);
}

#[test]
fn a_tree_from_an_earlier_task_has_been_seen() {
    let mut host = working_with(json!({"workstream": {"max_stagnant_wakes": 1}}));
    host.edit_and_check(passing());
    let mut host = begun(host);
    host.news("Go.");
    assert_eq!(wakes_until_held(host, |host, _| host.project.remove("sum.py")), 1);
}

#[test]
fn a_childs_result_is_progress_but_its_repeat_is_not() {
    let read =
        |host: &mut Host, _| drop(host.send(json!({"type": "child_result_read", "child": "a"})));
    assert_eq!(wakes_until_held(on_checklist(), read), 4);
    // It lands in the first wake and is delivered by the second.
    assert_eq!(wakes_until_held(on_checklist(), |host, _| drop(host.end_child("a", "42"))), 5);
}

#[test]
fn waiting_for_a_child_is_not_stagnation() {
    let mut host = waiting_for(&["a"]);
    for _ in 0..5 {
        assert_continues(&host.news("Still building."));
        assert_outcome(&host.turn("Waiting."), "wait", "awaiting_children");
    }
}

#[test]
fn an_agent_that_finishes_one_of_twenty_tasks_a_turn_gets_to_the_end_with_no_retries() {
    for has_ids in [true, false] {
        let mut host = host_with(json!({"gate": {"retries": 0}}));
        let tick = |host: &mut Host, n| match has_ids {
            true => host.list(&[vec!["done"; n], vec!["pending"; 20 - n]].concat()),
            false => host.checklist(&[vec!["x Step"; n], vec!["Step"; 20 - n]].concat()),
        };
        tick(&mut host, 0);
        host.say(TASK);
        for n in 1..=20 {
            host.take_turn();
            tick(&mut host, n);
            host.stop("Done.");
        }
        assert_done(&host.check(passing()));
    }
}

#[test]
fn when_progress_and_retries_run_out_together_it_has_failed() {
    let mut host = working();
    host.edit_and_check(failing());
    host.turn("Done.");
    host.check(failing());
    assert_continues(&host.turn("Done."));
    assert_outcome(&host.turn("Done."), "failed", "verification_retry_budget_exhausted");
}

#[test]
fn a_message_that_waited_out_the_time_limit_still_gets_its_turn() {
    let mut host = host_with(json!({"workstream": {"max_seconds": 10}}));
    host.say(TASK);
    host.now += MINUTE;
    assert_eq!(host.message(), TASK);
    host.stop("Done.");
    assert_outcome(&host.check(failing()), "continue", "verification_failed_reentry");
    host.take_turn();
    assert_held(&host.tick_after(10_000), "allowance_spent");
}

#[test]
fn tokens_count_in_any_usual_spelling_and_usage_without_them_is_pointed_out() {
    let end = |usage| {
        let mut host = working_with(json!({"workstream": {"max_tokens": 10}}));
        host.list(&["pending"]);
        reasons(&host.end_turn(json!({"usage": usage})))
    };
    for usage in [
        json!({"prompt_tokens": 6, "completionTokens": "6", "total_tokens": 1}),
        json!({"output_tokens": 12, "total_tokens": 1}),
        json!({"totalTokens": 12}),
    ] {
        assert!(end(usage).contains(&"allowance_spent".to_owned()));
    }
    let is_uncounted = |usage| end(usage).contains(&"usage_not_counted".to_owned());
    assert!(is_uncounted(json!({"words": 12})));
    assert!(!is_uncounted(json!({})) && !is_uncounted(json!({"input_tokens": 1})));
}

#[test]
fn a_message_can_be_256_kib_long_and_no_more() {
    let say = |bytes| host().try_send(json!({"type": "human_message", "text": "a".repeat(bytes)}));
    assert!(say(256 << 10).is_ok());
    assert_eq!(say((256 << 10) + 1).unwrap_err().code, ErrorCode::TooLarge);
}

/// How many wakes in a row have brought no progress, after one turn for each list.
fn stagnation_after(lists: &[&[&str]]) -> Value {
    let mut host = host();
    host.checklist(lists[0]);
    let mut host = begun(host);
    host.stop("Done.");
    for list in &lists[1..] {
        host.take_turn();
        host.checklist(list);
        host.stop("Done.");
    }
    host.state()["progress"]["stagnant_wakes"].take()
}

#[test]
fn a_task_that_is_added_already_ticked_is_no_progress_whatever_else_is_added() {
    let many = ["A", "B", "C", "D", "E", "F", "G", "x H"];
    assert_eq!(stagnation_after(&[&["A", "B"], &many]), 1);
    assert_eq!(stagnation_after(&[&["A", "B"], &["x A", "B", "C"]]), 0);
    assert_eq!(stagnation_after(&[&["A", "B"], &["x A", "B"], &["A", "B"], &["A", "x B"]]), 2);
}

#[test]
fn notes_and_the_checklist_itself_are_no_new_code() {
    for (path, stagnant) in [("a.py", 0), ("todo.txt", 1), ("NOTES.md", 1), ("progress.txt", 1)] {
        let mut host = host();
        host.traits = json!({"task_file": "plans/todo.txt"});
        host.offer_copies();
        host.checklist(&["A"]);
        let mut host = begun(host);
        host.stop("Done.");
        host.take_turn();
        host.project.write(path, "new");
        host.stop("Done.");
        assert_eq!(host.state()["progress"]["stagnant_wakes"], stagnant, "{path}");
    }
}

#[test]
fn the_hold_at_the_time_limit_says_how_long_it_was() {
    let mut host = working_with(json!({"workstream": {"max_seconds": 90}}));
    host.finish(host.effect_id(), Value::Null);
    assert_says(
        &host.jump(),
        "Stopped after 90 s without a word from a person (workstream.max_seconds).",
    );
}
