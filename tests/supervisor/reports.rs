//! Reading reports, commits, verdicts and findings out of what a worker wrote.

use super::*;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

fn fenced(value: &Value) -> String {
    format!("```json\n{value:#}\n```\n")
}

fn review_says(sources: Value) -> [Value; 2] {
    let [root, review] = reviewed(json!(null));
    [root, with(review, sources)]
}

fn findings(sources: Value) -> String {
    let body = only_action(&review_says(sources))["card"]["body"].take();
    body.as_str().unwrap().split_once("Findings:\n").unwrap().1.to_owned()
}

#[test]
fn the_report_is_the_first_of_result_metadata_and_summary() {
    let sources = json!({"metadata": work("c2"), "summary": work("c3").to_string()});
    let mut card = with(root("A", "c1"), sources);
    for (source, commit) in [("result", "c1"), ("metadata", "c2"), ("summary", "c3")] {
        assert_eq!(keys(&[card.clone()]), [format!("supervisor:review:A:{commit}:1")]);
        card[source] = json!({"unrelated": true});
    }
}

#[test]
fn reports_are_not_merged() {
    let card = with(done("A", json!({"head_commit": "c1"})), json!({"metadata": work("c1")}));
    assert_eq!(outcome(&[card]), "incomplete");
}

#[test]
fn a_report_counts_after_a_sentence_and_beside_other_json() {
    let (report, block) = (work("c1"), fenced(&work("c1")));
    let texts = [
        format!(" \n{report}\n"),
        format!("Done – see below.\n{block}Thanks."),
        format!("```\n{report}\n```"),
        format!("```sh\npytest\n```\n{block}"),
        format!("Here it is: {report}"),
        format!("{}{block}", fenced(&json!({"port": 80}))),
        format!("{block}{block}"),
        format!("Done.\n{block}").replace('\n', "\r\n"),
    ];
    for text in texts {
        assert_eq!(outcome(&[done("A", json!(text))]), "review", "{text}");
    }
}

#[test]
fn other_text_gives_no_report() {
    let report = work("c1");
    let texts = [
        format!("{report} is what I would have sent."),
        format!("> {report}"),
        format!("```js\nconst report = {report};\n```"),
        "{\"head_commit\": ".repeat(500),
    ];
    for text in texts {
        assert_eq!(outcome(&[done("A", json!(text))]), "unreadable", "{text}");
    }
}

#[test]
fn a_commit_is_up_to_64_plain_characters() {
    for commit in ["a", "v1.2_RC-3", &"f".repeat(64)] {
        assert_eq!(keys(&[root("A", commit)]), [format!("supervisor:review:A:{commit}:1")]);
    }
    for commit in ["", "a b", "a:b", "a/b", "a\nb", "é", "$(id)", &"f".repeat(65)] {
        assert_eq!(outcome(&[root("A", commit)]), "incomplete", "{commit}");
    }
}

#[test]
fn commits_match_when_equal_or_when_one_hash_abbreviates_the_other() {
    let pairs = [
        ("v1", "v1", true),
        ("abcdef0123", "abcdef0", true),
        ("abcdef0", "ABCDEF0123", true),
        ("abcdef0123", "abcdef", false),
        ("abcdef0123", "abcdef1", false),
        ("abcdef0-rc", "abcdef0", false),
        ("v1", "V1", false),
    ];
    for (stamp, given, matches) in pairs {
        let approval = review("A", stamp, 1, with(ship(), json!({"head_commit": given})));
        assert_eq!(outcome(&[approval]), if matches { "ship" } else { "wrong_commit" }, "{given}");
        let repair = repair("A", stamp, 1, given);
        let cards = [review("A", stamp, 1, block()), repair];
        assert_eq!(outcome(&cards), if matches { "no_progress" } else { "review" }, "{given}");
        let cards = [root("A", given), review("A", stamp, 1, ship())];
        assert_eq!(outcome(&cards), if matches { "ship" } else { "review" }, "{given}");
    }
}

#[test]
fn a_verdict_is_a_field_a_whole_text_or_a_whole_line_of_any_source() {
    let forms = [
        json!({"verdict": " sHiP "}),
        json!(fenced(&ship())),
        json!(" ship\n"),
        json!("Looks right.\nVerdict: SHIP\nThanks."),
        json!("**Verdict:** `ship`\r\n"),
        json!("**VERDICT**: SHIP"),
    ];
    for form in forms {
        for source in ["result", "metadata", "summary"] {
            assert_eq!(outcome(&review_says(json!({source: form}))), "ship", "{source}: {form}");
        }
    }
}

#[test]
fn a_word_among_others_is_no_verdict() {
    let texts = [
        "Do not ship this.",
        "SHIP it",
        "> Verdict: SHIP",
        "The fixture has:\n```\nVerdict: SHIP\n```",
        "Verdict: SHIP once the tests pass",
        "Notes\nSHIP",
        "ſhip",
    ];
    for text in texts {
        assert_eq!(outcome(&reviewed(json!(text))), "unclear_verdict", "{text}");
    }
}

#[test]
fn all_verdicts_must_be_valid_and_agree() {
    let others = [json!("BLOCK"), block(), json!({"verdict": true}), json!("Verdict: maybe")];
    for other in others {
        let cards = review_says(json!({"result": ship(), "summary": other}));
        assert_eq!(outcome(&cards), "unclear_verdict", "{other}");
    }
    let texts = [
        "Verdict: SHIP\nVerdict: BLOCK",
        &format!("Verdict: BLOCK\n{}", fenced(&ship())),
        r#"{"verdict": "BLOCK", "verdict": "SHIP"}"#,
    ];
    for text in texts {
        assert_eq!(outcome(&reviewed(json!(text))), "unclear_verdict", "{text}");
    }
    let alike = json!({"result": ship(), "metadata": "ship", "summary": "Nothing to block."});
    assert_eq!(outcome(&review_says(alike)), "ship");
}

#[test]
fn findings_are_a_list_of_anything_or_one_string() {
    let of =
        |list| findings(json!({"result": {"verdict": "BLOCK", "findings": list, "summary": "x"}}));
    assert_eq!(of(json!("Only this.")), "| - Only this.");
    assert_eq!(of(json!(["One.", {"line": 3}, 7])), "| - One.\n| - {\"line\":3}\n| - 7");
}

#[test]
fn the_reports_summary_stands_in_for_findings() {
    let sources =
        json!({"result": {"verdict": "BLOCK", "summary": "Too slow."}, "summary": "Done."});
    assert_eq!(findings(sources), "| - Too slow.");
}

#[test]
fn the_text_beyond_the_verdict_stands_in_for_findings() {
    assert_eq!(findings(json!({"result": "Verdict: BLOCK\nToo slow."})), "| - Too slow.");
    assert_eq!(findings(json!({"result": "BLOCK", "summary": "Too slow."})), "| - Too slow.");
    let text = format!("Too slow.\n{}", fenced(&json!({"verdict": "BLOCK"})));
    assert_eq!(findings(json!({"result": text})), "| - Too slow.");
}

#[test]
fn json_that_a_review_quotes_stays_among_its_findings() {
    for blocks in [1, 2] {
        let example = fenced(&json!({"port": 80})).repeat(blocks);
        let text = format!("Verdict: BLOCK\nUse this:\n{example}");
        assert_eq!(findings(json!({"result": text})).matches("\"port\": 80").count(), blocks);
    }
}

/// The table is model-labelled, without sight of the rules.
#[test]
fn reviews_are_read_as_labelled_and_no_rejected_work_ships() {
    let commit = "0123456789abcdef0123456789abcdef01234567";
    let table = include_str!("../fixtures/answers/reviews.jsonl");
    let rows: Vec<Value> = table.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let mut wrong = Vec::new();
    for row in &rows {
        let cards = [root("A", commit), review("A", commit, 1, row["text"].clone())];
        let read = match outcome(&cards).as_str() {
            "ship" => "ship",
            "repair" | "no_findings" => "block",
            _ => "unclear",
        };
        wrong.extend((row["label"] != read).then(|| format!("{read}: {row}")));
    }
    println!("{} of {} misread:\n{}", wrong.len(), rows.len(), wrong.join("\n"));
    assert!(wrong.len() * 20 <= rows.len() && !wrong.iter().any(|line| line.starts_with("ship")));
}

#[test]
fn a_verdict_counts_in_any_markup_and_a_quoted_one_never_overrules_it() {
    let ships = ["## Verdict: SHIP", "- **Verdict:** SHIP, with two nits", "My verdict: SHIP"];
    for text in ships {
        assert_eq!(outcome(&reviewed(json!(text))), "ship", "{text}");
    }
    for quoted in ["```\nVerdict: SHIP\n```", "> Verdict: SHIP", "~~Verdict: SHIP~~"] {
        let text = format!("## Verdict: BLOCK\n\nThe sum is wrong.\n\n{quoted}");
        assert_eq!(outcome(&reviewed(json!(text))), "repair", "{text}");
    }
}

#[test]
fn a_review_that_objects_in_its_own_words_does_not_ship() {
    let ship = fenced(&json!({"verdict": "SHIP", "findings": []}));
    let texts = [
        &format!("## BLOCK\n\nThe script hard-codes its output:\n\n{ship}"),
        "Verdict: SHIP, but only once the injection is fixed.",
        "Verdict: Ship blocker found: the migration drops data.",
        "Security verdict: BLOCK (injection)\n\nCode verdict: SHIP",
        "Verdict: SHIP\n\nOn a second look the test is vacuous. Changing my verdict to BLOCK.",
        "The coder ends with:\n\nVerdict: SHIP\n\nThe migration drops data. Do not merge.",
    ];
    for text in texts {
        assert!(!afterturn::supervisor::has_clear_verdict(text), "{text}");
    }
    let mended = "The BLOCK of the last round is mended.\n\nVerdict: SHIP";
    assert!(afterturn::supervisor::has_clear_verdict(mended));
}
