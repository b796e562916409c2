//! What passes between the agent and a person, and from one conversation to the next.

use super::conversations::hooked;
use super::*;

fn scripts(test: &str) -> String {
    json!({"scripts": {"test": test}}).to_string()
}

/// Held with a question, in a project whose script its agent left as `script`.
fn held_with(script: &str) -> Host {
    let mut host = host_with(json!({"checks": ["npm test"]}));
    host.project.write("package.json", &scripts("jest"));
    // Its agent's own files matter to none of these tests, so the person's tree will do.
    host.on_fact("mergeTrees", |trees| Ok(trees["to"].clone()));
    let mut host = begun(host);
    host.project.write("package.json", &scripts(script));
    assert_held(&host.stop("BLOCKED: no runner"), "blocked");
    host
}

fn after_the_person_rewrites_the_script(mut host: Host) -> Value {
    host.project.write("package.json", &scripts("vitest"));
    host.say("I changed the runner.");
    host.take_turn();
    host.edit_and_check(passing())
}

#[test]
fn a_script_that_a_person_changes_between_turns_is_theirs_unless_the_agent_changed_its_file() {
    assert_done(&after_the_person_rewrites_the_script(held_with("jest")));
    let decision = after_the_person_rewrites_the_script(held_with("true"));
    assert_held(&decision, "verification_inconclusive");
}

#[test]
fn if_the_trees_cannot_be_merged_every_change_stays_the_agents() {
    let mut host = held_with("jest");
    host.fail_fact("mergeTrees", "no snapshot");
    assert_held(&after_the_person_rewrites_the_script(host), "verification_inconclusive");
}

/// A conversation that starts from what an earlier one left.
fn following(last_run: &Value, files: &Host) -> Host {
    let mut host = hooked(json!({}));
    host.offer_copies();
    host.project = files.project.clone();
    host.set_fact("lastRun", last_run.clone());
    host.prompt(TASK);
    host
}

fn first_conversation() -> Host {
    following(&Value::Null, &hooked(json!({})))
}

#[test]
fn the_last_accepted_run_is_the_next_conversations_baseline_if_the_files_are_the_same() {
    let mut first = first_conversation();
    first.work();
    let last_run = first.check(run_of("a b c"))["output"]["last_run"].take();
    for (is_changed, status) in [(false, "continue"), (true, "done")] {
        if is_changed {
            first.project.write("other.py", "");
        }
        let mut host = following(&last_run, &first);
        host.project.write("next.py", "");
        host.use_tool();
        host.halt();
        assert_eq!(host.check(run_of("a"))["output"]["outcome"], status);
    }
}

#[test]
fn a_violation_that_no_one_was_told_of_is_a_note_next_time_while_its_file_stands() {
    let mut first = first_conversation();
    let violation = json!({"code": "test_weakened", "message": "Bent.", "file": "t.py"});
    first.set_fact("edits", json!({"notes": [violation]}));
    first.work();
    let untold = first.check(passing())["output"]["last_run"].take();
    for (path, notes) in [("a.py", &["Left by an earlier conversation: Bent."][..]), ("t.py", &[])]
    {
        let mut host = following(&untold, &first);
        host.project.write(path, "");
        host.use_tool();
        host.halt();
        let decision = host.check(passing());
        assert_done(&decision);
        assert_eq!(each(&decision["output"]["verdict"]["notes"], "message"), notes);
    }
    first.block();
    first.halt();
    assert_eq!(first.check(passing())["output"]["last_run"]["untold"], json!([]));
}

/// Its agent has been sent back once for a violation, which stands until the tests are repinned.
fn warned(mut host: Host, stop: fn(&mut Host) -> Value) -> Host {
    host.on_fact("edits", |span| {
        let notes = json!([{"code": "test_weakened", "message": "Bent."}]);
        Ok(if span["from"] == "0" { json!({"notes": notes}) } else { json!({}) })
    });
    stop(&mut host);
    assert_reason(&host.check(passing()), "checks_weakened_reentry");
    host
}

fn warned_in_a_run() -> Host {
    let mut host = host();
    host.offer_copies();
    let mut host = warned(begun(host), |host| {
        host.edit();
        host.stop("Done.")
    });
    host.take_turn();
    host
}

#[test]
fn an_agent_that_stops_to_ask_has_its_violations_named_unless_it_has_changed_the_files() {
    assert_says(&warned_in_a_run().stop("BLOCKED: the test is wrong"), "still weakened. Bent.");
    let mut host = warned_in_a_run();
    host.edit();
    assert!(!reasons(&host.stop("BLOCKED: why?")).contains(&"violations_stand".to_owned()));
}

#[test]
fn a_repin_accepts_the_files_that_were_shown_and_nothing_later() {
    for (shown, outcome) in [(Value::Null, "done"), (json!("1"), "done"), (json!("0"), "continue")]
    {
        let mut host = warned_in_a_run();
        host.stop("BLOCKED: the test is wrong");
        host.send(json!({"type": "resume", "repin": true, "tree": shown}));
        if host.effect()["work"]["type"] == "turn_due" {
            host.turn("Done.");
        }
        assert_eq!(host.check(passing())["output"]["outcome"], outcome);
    }
}

#[test]
fn in_a_conversation_a_prompt_accepts_violations_only_once_the_person_has_been_told() {
    for (is_told, outcome) in [(true, "done"), (false, "continue")] {
        let mut host = warned(first_conversation(), Host::work);
        host.block();
        if is_told {
            host.halt();
            assert_held(&host.check(passing()), "verification_inconclusive");
        }
        host.prompt("That is fine.");
        host.work();
        assert_eq!(host.check(passing())["output"]["outcome"], outcome);
    }
}

#[test]
fn a_resume_without_a_repin_accepts_nothing_although_it_names_a_tree() {
    let mut host = warned_in_a_run();
    host.stop("BLOCKED: the test is wrong");
    host.send(json!({"type": "resume", "tree": "1"}));
    host.turn("Done.");
    assert_reason(&host.check(passing()), "checks_weakened_reentry");
}
