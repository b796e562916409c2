//! What post-task work is told of a task.

use super::*;

fn with_post_task(id: &str, retries: u32) -> Host {
    let mut host = host_with(json!({"gate": {"retries": retries}, "post_task": {"model": "big"}}));
    (host.key, host.traits) = (format!("workstream/{id}"), json!({"cwd": "/project"}));
    host.offers.push("postTask".to_owned());
    begun(host)
}

/// Ends the turn at this cost, and takes the task that is handed over.
fn finish(host: &mut Host, cost: f64, reading: Value) -> Value {
    host.edit();
    host.end_turn(json!({"text": "Fixed.", "usage": {"cost": cost}}));
    host.check(reading);
    let work = host.effect()["work"].take();
    host.perform(Value::Null);
    work
}

#[test]
fn a_task_is_handed_over_with_its_outcome() {
    for (reading, status, answer) in
        [(passing(), "completed", "Fixed."), (failing(), "failed", "Gave up")]
    {
        let task = finish(&mut with_post_task("w", 0), 0.0, reading)["task"].take();
        assert_eq!([&task["status"], &task["task"], &task["project"]], [status, TASK, "/project"]);
        assert_eq!(task["workspace"], true);
        assert_has(&task["answer"], answer);
    }
}

#[test]
fn each_task_has_only_its_own_turns_cost_and_failures() {
    let mut host = with_post_task("w", 3);
    for _ in 0..2 {
        host.send(json!({"type": "tool_used", "kind": "shell", "name": "Bash", "failed": true}));
    }
    host.send(json!({"type": "tool_used", "kind": "read"}));
    host.send(json!({"type": "child_ended", "child": "a", "outcome": "failed", "result": "No."}));
    host.end_child("b", "Yes.");
    host.stop("Delegated.");
    host.take_turn();
    host.edit_and_check(reading(1, "boom"));
    host.take_turn();
    let first = finish(&mut host, 2.0, passing());
    let errors =
        ["The tool Bash failed.", "Child a has ended: failed. No.", "pytest failed:\nboom"];
    assert_eq!(first["task"]["errors"], json!(errors));

    host.say("Next.");
    host.take_turn();
    let second = finish(&mut host, 0.5, passing());
    let figures =
        |work: &Value| json!([work["task_id"], work["task"]["rounds"], work["task"]["cost"]]);
    assert_eq!(
        [figures(&first), figures(&second)],
        [json!(["w.3", 3, 2.0]), json!(["w.4", 1, 0.5])]
    );
    assert_eq!(second["task"]["errors"], json!([]));
}

#[test]
fn an_id_that_would_be_too_long_is_replaced_by_its_digest() {
    for (length, id_length) in [(254, 256), (255, 16)] {
        let work = finish(&mut with_post_task(&"w".repeat(length), 0), 0.0, passing());
        assert_eq!(work["task_id"].as_str().unwrap().len(), id_length);
    }
}

#[test]
fn nothing_is_handed_over_without_a_model_or_a_host_that_takes_it() {
    let mut without_model = working();
    without_model.offers.push("postTask".to_owned());
    for mut host in [without_model, working_with(json!({"post_task": {"model": "big"}}))] {
        assert_eq!(host.edit_and_check(passing())["effects"], json!([]));
    }
}
