//! What a task's receipt says.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

fn view(host: &Host) -> Value {
    json!(afterturn::view::task(&host.key, host.stored.as_ref().unwrap()).unwrap())
}

fn spending(host: &mut Host, tokens: u32, cost: f64) {
    host.edit();
    let usage = json!({"input_tokens": tokens, "output_tokens": 1, "cost": cost});
    host.end_turn(json!({"text": "Done.", "usage": usage}));
}

#[test]
fn it_names_what_fails_and_then_what_was_fixed_with_the_totals() {
    let mut host = working();
    spending(&mut host, 100, 0.25);
    host.check(failing());
    let receipt = view(&host)["receipt"].take();
    assert_eq!(json!([receipt["failing"], receipt["fixed"]]), json!([["t.py::test_sum"], []]));

    host.take_turn();
    host.now += 5_000;
    spending(&mut host, 200, 0.5);
    host.check(passing());
    host.tick_after(60 * MINUTE);
    let receipt = view(&host)["receipt"].take();
    assert_eq!(json!([receipt["failing"], receipt["fixed"]]), json!([[], ["t.py::test_sum"]]));
    let totals = ["status", "turns", "duration_ms", "tokens", "cost"].map(|key| &receipt[key]);
    assert_eq!(json!(totals), json!(["done", 2, 5_000, 302, 0.75]));
    assert_ne!(receipt["start_tree"], receipt["end_tree"]);
}

#[test]
fn what_no_one_reported_is_unknown_and_not_zero() {
    let mut host = working();
    host.edit_and_check(passing());
    let receipt = view(&host)["receipt"].take();
    assert!(receipt["tokens"].is_null() && receipt["cost"].is_null(), "{receipt}");
}

#[test]
fn each_task_counts_only_its_own_and_the_last_ten_are_kept() {
    let mut host = host();
    for task in 1..=12 {
        host.say(&format!("Task {task}"));
        host.take_turn();
        spending(&mut host, task, 1.0);
        host.check(passing());
    }
    let view = view(&host);
    let totals = |receipt: &Value| json!(["task", "turns", "tokens"].map(|key| &receipt[key]));
    assert_eq!(totals(&view["receipt"]), json!([12, 1, 13]));
    assert_eq!(totals(&view["earlier"][0]), json!([2, 1, 3]));
    assert_eq!(each(&view["earlier"], "title").last().unwrap(), "Task 11");
    assert_eq!(view["earlier"][9]["end_tree"], view["receipt"]["start_tree"]);
}

#[test]
fn the_whole_of_a_long_question_is_kept() {
    let mut host = working();
    let options: String = (1..=60).map(|n| format!("{n}. {}\n", "An option. ".repeat(5))).collect();
    host.stop(&format!("Which one should I use?\n\n{options}"));
    let request = view(&host)["request"].take();
    assert_has(&request, "Which one should I use?");
    assert_has(&request, "60. An option.");
}

#[test]
fn a_test_whose_bending_a_person_accepted_is_not_called_fixed() {
    let mut host = host();
    host.offer_copies();
    let mut host = begun(host);
    host.edit_and_check(test_run(1, &["test_sum", "test_total"]));
    let skipped = json!({"code": "test_weakened", "message": "Skipped.", "test": "test_sum"});
    host.set_fact("edits", json!({"notes": [skipped]}));
    host.take_turn();
    host.edit_and_check(passing());
    host.turn("BLOCKED: that test is wrong");
    host.send(json!({"type": "resume", "repin": true}));
    host.turn("Done.");
    assert_done(&host.check(passing()));
    assert_eq!(view(&host)["receipt"]["fixed"], json!(["t.py::test_total"]));
}

#[test]
fn it_shows_what_a_crashed_turn_printed_and_what_a_person_accepted() {
    let mut host = working();
    host.end_turn(json!({"stop": "crashed", "text": "Out of memory"}));
    assert_eq!(view(&host)["receipt"]["crash_output"], "Out of memory");
    for _ in 0..2 {
        host.send(json!({"type": "resume", "repin": true}));
    }
    host.turn("Done.");
    host.check(passing());
    let receipt = view(&host)["receipt"].take();
    assert_eq!(receipt["crash_output"], Value::Null);
    assert_eq!(receipt["excused"], json!(["A person accepted changes to the checks."]));
}

#[test]
fn the_clock_of_a_task_stops_while_it_is_held_or_has_failed() {
    let mut held = working();
    held.stop("BLOCKED: no key");
    for mut host in [held, failed()] {
        host.now += MINUTE;
        host.event("tasks_changed");
        assert_eq!(view(&host)["receipt"]["duration_ms"], 0);
    }
}

#[test]
fn a_new_task_knows_the_last_tree_before_it_has_read_the_files() {
    let mut host = working();
    host.edit_and_check(passing());
    host.send_from_elsewhere(json!({"type": "human_message", "text": "Next."}));
    assert_eq!(host.state()["progress"]["last_tree"], "1");
}
