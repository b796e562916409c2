//! When a task is reflected on, and what is kept.

use super::*;

#[test]
fn only_a_troubled_or_large_task_is_reflected_on() {
    for (task, paid) in [
        (json!({"rounds": 14, "cost": 4.99, "workspace": false}), &[][..]),
        (json!({"errors": ["a child failed"]}), &["reflect", "patterns"]),
        (json!({"rounds": 15}), &["reflect"]),
        (json!({"cost": 5}), &["reflect"]),
        (json!({"workspace": true}), &["reflect"]),
        (json!({"kind": "evolution"}), &["reflect"]),
        (json!({"kind": "deep_self_review"}), &["reflect"]),
    ] {
        assert_eq!(World::new(json!({})).finish(merged(json!({"errors": []}), task)).paid(), paid);
    }
}

#[test]
fn the_light_model_reflects_with_tools_and_its_entry_is_stored_once_then_used_for_patterns() {
    let mut world = World::new(json!({}));
    world.start(json!({})).reach("patterns");
    let entry = world.get("reflection");
    assert_eq!(world.run().memory()["reflections"], json!([entry]));
    assert_eq!((&entry["task_id"], &entry["reflection"]), (&json!("t"), &json!("Slow.")));
    assert_eq!(each(&entry["backlog_candidates"], "summary"), ["cache it"]);

    let call = world.all("reflect")[0];
    assert_eq!(
        (&call["route"]["role"], &call["route"]["model"]),
        (&json!("light"), &json!("small"))
    );
    let tools = call["tools"].as_array().unwrap().iter().map(|tool| tool["function"].clone());
    assert_eq!(
        each(&tools.collect(), "name"),
        ["knowledge_read", "knowledge_list", "compact_context", "read_file"]
    );
    assert!(world.material("patterns")[0].ends_with("| pytest failed\n| \n| Reflection:\n| Slow."));
    assert_eq!(world.memory()["patterns"], "pytest fails");
}

fn using(tools: &[(&str, Value)]) -> Value {
    let call = |(name, arguments): &(&str, Value)| json!({"id": name, "function": {"name": name, "arguments": arguments.to_string()}});
    json!({"tool_calls": tools.iter().map(call).collect::<Value>()})
}

#[test]
fn tools_read_knowledge_and_visible_files_of_the_project() {
    let mut world = World::new(json!({}));
    world.set_memory("knowledge", json!({"tax": "20%"}));
    world.host.set_fact("readFile", json!("code"));
    let mut tools =
        vec![("knowledge_list", json!({})), ("knowledge_read", json!({"topic": "tax"}))];
    let paths = ["src/a.py", ".env", "../a.py", "/a.py", "src\\..\\a.py"];
    tools.extend(paths.map(|path| ("read_file", json!({"path": path}))));
    world
        .script("reflect", using(&tools))
        .script("reflect", using(&[("compact_context", json!({}))]));
    assert_eq!(world.finish(json!({})).verdict(), "completed");
    let results =
        |round: usize| each(&world.all("reflect")[round]["messages"], "content")[3..10].to_vec();
    assert_eq!(results(1)[..3], ["| tax", "| 20%", "| code"]);
    assert_eq!(results(1)[3..], ["| There is no such thing."; 4]);
    assert_eq!(results(2), ["(dropped)"; 7]);
}

#[test]
fn a_model_that_only_calls_tools_is_cut_short() {
    let mut world = World::new(json!({}));
    for _ in 0..9 {
        world.script("reflect", using(&[("knowledge_list", json!({}))]));
    }
    assert_eq!(world.finish(json!({})).verdict(), "degraded");
    assert_eq!(world.paid(), ["reflect"; 7]);
    assert_eq!(world.all("reflect")[6]["tools"], json!([]));
}

#[test]
fn failed_preparation_buys_nothing_and_leaves_a_placeholder() {
    let mut world = World::new(json!({"stages": ["reflection", "next"]}));
    world.host.fail_fact("memory", "the store is locked");
    assert_eq!(world.finish(json!({})).verdict(), "degraded");
    assert_eq!(world.outcomes(), ["failed", "succeeded"]);
    assert!(world.paid().is_empty());
    assert_eq!(world.error_kinds(0), ["reflection_failed"]);
    assert_has(&world.get("stages")[0]["errors"][0]["message"], "the store is locked");
    let stored = each(&world.memory()["reflections"], "reflection");
    assert!(matches!(&stored[..], [only] if only.starts_with("(reflection generation failed")));
    let errors = &world.memory()["reflections"][0]["memory_operation_errors"];
    assert_eq!(each(errors, "kind"), ["reflection_failed"]);
    assert_has(&errors[0]["message"], "the store is locked");
}

#[test]
fn an_invalid_reply_is_stored_raw_and_neither_list_is_used() {
    let mut world = World::new(json!({}));
    let reply = reflection(json!([idea("cache it")]), json!({"type": "scratchpad_append"}));
    world.script("reflect", reply.clone()).finish(json!({}));
    assert_eq!(world.error_kinds(2), ["reflection_reply_invalid"]);
    assert_eq!(world.memory()["reflections"][0]["reflection"], reply["text"]);
    assert_eq!(world.backlog(), "");
}

#[test]
fn actions_write_and_edit_topics_and_only_record_a_change_of_identity() {
    let mut world = World::new(json!({}));
    world.set_memory("knowledge", json!({"tax": "It is 19%.", "tips": "Old."}));
    let actions = json!([
        {"type": "knowledge_write", "topic": "tax", "content": "", "edits": [{"old": "19", "new": "20"}]},
        {"type": "knowledge_write", "topic": "tips", "content": "New."},
        {"type": "identity_update_candidate", "content": "Be bold."},
    ]);
    let memory = world.script("reflect", reflection(json!([]), actions)).finish(json!({})).memory();
    assert_eq!(memory["knowledge"], json!({"tax": "It is 20%.", "tips": "New."}));
    assert_eq!(memory["identity_candidates"], json!(["Be bold."]));
}
