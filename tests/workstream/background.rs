//! Checks that run after a hook has answered the stop.

use super::conversations::hooked;
use super::*;

/// Its quick check has passed, and its tests are running in the background.
fn in_background() -> Host {
    let mut host = hooked(json!({"checks": ["x lint", {"command": "pytest", "background": true}]}));
    host.offer_copies();
    host.prompt(TASK);
    host.work();
    assert_eq!(host.run_due(), "verify: x lint");
    assert_outcome(&host.check(passing()), "wait", "checking_in_background");
    host
}

fn failed_in_background() -> Host {
    let mut host = in_background();
    assert_held(&host.check(reading(1, "error: boom")), "background_failed");
    host
}

#[test]
fn the_work_is_done_once_they_pass_on_a_copy_of_the_files_at_the_stop() {
    let mut host = in_background();
    assert_eq!(host.outcome.ready_in_background, [host.effect_id()]);
    assert_eq!(host.effect()["work"]["scratch"]["from"], "1");
    host.event("hook_end");
    host.edit();
    assert_done(&host.check(passing()));
    assert_eq!(host.prompt("Thanks.")["output"]["background"]["for_person"], Value::Null);
}

#[test]
fn a_stop_starts_them_afresh_only_if_the_files_are_newer() {
    let mut host = in_background();
    let first = host.effect_id();
    host.prompt("Why?");
    assert_outcome(&host.halt(), "wait", "checking_in_background");
    assert_eq!(host.effect_id(), first);
    host.prompt("More.");
    host.work();
    assert_eq!(host.run_due(), "verify: x lint");
}

#[test]
fn a_failure_goes_with_the_next_prompt_and_blocks_a_stop_that_ignores_it() {
    let mut host = failed_in_background();
    let news = host.prompt("Go on.")["output"]["background"].take();
    assert_has(&news["for_person"], "In the background: 1 check failed");
    assert_has(&news["for_agent"], "error: boom");
    assert_eq!(host.prompt("Well?")["output"]["background"], Value::Null);
    let decision = host.halt();
    assert_continues(&decision);
    assert_eq!(decision["output"]["background"], Value::Null);
    assert_has(&host.block(), "error: boom");

    let mut host = failed_in_background();
    host.prompt("Go on.");
    host.work();
    assert_eq!(host.effect()["work"]["type"], "run_checks");
}

#[test]
fn a_failure_during_a_turn_reaches_the_agent_at_its_stop() {
    let mut host = in_background();
    host.prompt("More.");
    assert_quiet(&host.check(reading(1, "error: boom")));
    let decision = host.work();
    assert_has(&decision["output"]["background"]["for_person"], "1 check failed");
    assert_has(&host.block(), "error: boom");
}

#[test]
fn a_copy_that_is_in_doubt_proves_nothing() {
    let decision = in_background().check(with(passing(), json!({"doubt": "it ran other code"})));
    assert_held(&decision, "verification_inconclusive");
    assert_says(&decision, "it ran other code");
}

#[test]
fn outside_hooks_they_are_waited_for() {
    let mut host = host_with(json!({"checks": [{"command": "pytest", "background": true}]}));
    host.offer_copies();
    let mut host = begun(host);
    assert_done(&host.edit_and_check(passing()));
}

#[test]
fn with_no_other_check_they_start_at_the_stop() {
    let mut host = hooked(json!({"checks": [{"command": "pytest", "background": true}]}));
    host.offer_copies();
    host.prompt(TASK);
    assert_outcome(&host.work(), "wait", "checking_in_background");
}
