//! The built-in check of a table of contents.

#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::*;

const FIX_LINKS: &str = "Correct the links in the index.";

/// An agent has rewritten the index to hold these `chapters`.
fn book(task: Value, checks: Value, chapters: Value) -> Host {
    let mut host = gate(json!({"checks": checks}));
    host.project.write_page("book/chapters/1.html", json!({"heading": "Salt &\n  Pepper"}));
    host.project.write_page("book/chapters/2.html", json!({"heading": null}));
    host.start(task);
    host.project.write_page("book/index.html", json!({"chapters": chapters}));
    host
}

fn link(href: &str, label: &str) -> Value {
    json!([{"href": href, "label": label}])
}

fn judged(chapters: Value) -> Value {
    book(json!({"task": FIX_LINKS}), json!([]), chapters).verdict_at_once()
}

#[test]
fn it_runs_in_the_core_beside_the_explicit_commands() {
    let chapters = link("chapters/1.html", "Salt & Pepper");
    let mut host = book(json!({"task": FIX_LINKS}), json!(["grep href index.html"]), chapters);
    let verdict = host.verdict_after(&[reading(0, "ok")]);
    assert_verdict(&verdict, "accept", "verification_passed");
    let commands = each(&verdict["evidence"], "command");
    assert_eq!(commands, ["grep href index.html", "table of contents"]);
    assert_eq!(verdict["evidence"][1]["kind"], "smoke");
    assert_eq!(host.entry(0)["observations"][0]["attempt_id"], "verification-attempt-1");
}

#[test]
fn it_fails_without_a_list_a_link_a_target_or_the_right_title() {
    let faults = [
        (Value::Null, "no ul.chapter-list"),
        (json!([]), "no links"),
        (link("chapters/9.html", "Nine"), "chapters/9.html: there is no such file"),
        (link("chapters/1.html", "Sugar"), "Salt & Pepper"),
    ];
    for (chapters, explanation) in faults {
        let verdict = judged(chapters);
        assert_verdict(&verdict, "continue", "verification_failed_reentry");
        assert_has(&verdict["message"]["content"], explanation);
    }
}

#[test]
fn it_tolerates_fragments_spacing_and_pages_without_a_heading() {
    let fine = [link("./chapters/1.html#top", " Salt  & Pepper\n"), link("chapters/2.html", "Any")];
    for chapters in fine {
        assert_verdict(&judged(chapters), "accept", "verification_passed");
    }
}

#[test]
fn the_task_or_its_criteria_must_ask_for_it() {
    let reason = |task: Value| {
        book(task, json!(["true"]), json!([])).verdict_after(&[passing()])["reason"].take()
    };
    for words in ["each HREF", "a link", "the Table of Contents", "chapter titles"] {
        assert_eq!(reason(json!({"task": words})), "verification_failed_reentry");
        assert_eq!(reason(json!({"acceptance_criteria": [words]})), "verification_failed_reentry");
    }
    assert_eq!(reason(json!({"task": "Make it blue."})), "verification_passed");
}

#[test]
fn it_needs_a_touched_index_with_chapters_beside_it_and_a_host_that_parses_pages() {
    let spoilers: [fn(&mut Host); 3] = [
        |host| {
            host.project.remove("book/index.html");
            host.edit("book/old-index.html");
        },
        |host| host.project.files.retain(|path, _| !path.contains("chapters")),
        |host| host.withdraw_fact("pages"),
    ];
    for spoil in spoilers {
        let mut host = book(json!({"task": FIX_LINKS}), json!(["true"]), json!([]));
        spoil(&mut host);
        assert_eq!(each(&host.verdict_after(&[passing()])["evidence"], "command"), ["true"]);
    }
}

#[test]
fn removing_a_failing_index_is_not_taken_for_having_changed_nothing() {
    let checks = json!([{"command": "pytest", "paths": ["api"]}]);
    let mut host = book(json!({"task": FIX_LINKS}), checks, json!([]));
    assert_eq!(host.verdict_at_once()["result"], "continue");
    host.project.remove("book/index.html");
    assert_eq!(host.checks_on_claim(), ["pytest"]);
}

#[test]
fn a_link_is_followed_as_a_browser_would_and_one_to_another_site_is_not() {
    for (href, passes) in [
        ("chapters/%31.html", true),
        ("/chapters/1.html?a", true),
        ("chapters/%3.html", false),
        ("https://a.example/gone.html", true),
        ("//a.example/gone.html", true),
        ("a/b:c.html", false),
    ] {
        let verdict = judged(link(href, "Salt & Pepper"));
        assert_eq!(verdict["evidence"][0]["passed"], passes, "{href}");
    }
}
