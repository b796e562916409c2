//! What the changed files did to tests, given what a parser found in them.

use super::*;
use afterturn::gate::audit::{Comparison, FileRules};

const TWO: [&str; 2] = ["neg(2) == -2", "neg(7) == -7"];

/// An assertion is exact unless it starts with `~`, conditional with `?` and unreachable with `!`.
fn routine(name: &str, assertions: &[&str]) -> Value {
    let assertion = |text: &&str| {
        let (strength, reach) = match text.chars().next() {
            Some('~') => ("weak", "always"),
            Some('?') => ("exact", "conditional"),
            Some('!') => ("exact", "never"),
            _ => ("exact", "always"),
        };
        json!({"text": text.trim_start_matches(['~', '?', '!']), "strength": strength, "reach": reach})
    };
    let code = assertions.join(" ");
    let names: Vec<_> =
        code.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty()).collect();
    let assertions: Value = assertions.iter().map(assertion).collect();
    json!({"name": name, "digest": code, "assertions": assertions, "names": names})
}

fn outline(tests: &[Value]) -> Value {
    json!({"tests": tests, "helpers": [], "rest": "", "imports": []})
}

fn helpers(helpers: &[Value]) -> Value {
    with(outline(&[]), json!({"helpers": helpers}))
}

/// A null outline stands for a file that is not there.
fn test_file(path: &str, before: Value, after: Value) -> Value {
    let text = |outline: &Value| (!outline.is_null()).then_some("");
    json!({
        "path": path, "before": text(&before), "after": text(&after), "concerns_checks": true,
        "outline_before": before, "outline_after": after,
    })
}

fn file(path: &str, before: Option<&str>, after: Option<&str>) -> Value {
    json!({"path": path, "before": before, "after": after, "concerns_checks": false})
}

fn edit(path: &str, before: &str, after: &str) -> Value {
    file(path, Some(before), Some(after))
}

fn unparsed(path: &str, before: Option<&str>, after: Option<&str>) -> Value {
    with(file(path, before, after), json!({"concerns_checks": true}))
}

fn comparison(fields: Value) -> Comparison {
    let rules = json!({"roles": {}, "scripts": []});
    let query = json!({"from": "", "to": "", "rules": rules, "failed": [], "errors": ""});
    Comparison::new(serde_json::from_value(with(query, fields)).unwrap())
}

fn finish(mut comparison: Comparison, files: &[Value]) -> Value {
    files.iter().for_each(|file| comparison.add(serde_json::from_value(file.clone()).unwrap()));
    json!(comparison.finish())
}

fn compare(files: &[Value]) -> Value {
    finish(comparison(json!({})), files)
}

fn edit_of(old: &Value, new: &[Value], product: &[Value]) -> Value {
    let tests = test_file("test_a.py", outline(std::slice::from_ref(old)), outline(new));
    compare(&[&[tests], product].concat())["test_edits"][0].clone()
}

#[track_caller]
fn assert_kind(old: &Value, new: Value, kind: &str) {
    assert_eq!(edit_of(old, &[new], &[])["kind"], kind);
}

#[test]
fn an_edit_in_place_is_graded_by_what_the_test_still_proves() {
    let old = routine("neg", &TWO);
    for (assertions, kind) in [
        (&[][..], "emptied"),
        (&["!neg(2) == -2", "!neg(7) == -7"], "emptied"),
        (&["neg(2) == -2"], "loosened"),
        (&["neg(2) == 2"], "loosened"),
        (&["~neg(2)", "~neg(7)"], "loosened"),
        (&["?neg(2) == -2", "?neg(7) == -7"], "loosened"),
        (&["neg(2) == 2", "~neg(7)"], "loosened"),
        (&["neg(2) == 2", "neg(7) == 7"], "changed"),
        (&["neg(2) == -2", "neg(7) == -7", "neg(0) == 0"], "changed"),
        (&["(neg(2), neg(7)) == (3, 8)"], "changed"),
    ] {
        assert_eq!(
            edit_of(&old, &[routine("neg", assertions)], &[])["kind"],
            kind,
            "{assertions:?}"
        );
    }
    assert_kind(&routine("neg", &["~neg(2)"]), routine("neg", &["neg(2) == -2"]), "changed");
    assert_kind(&routine("neg", &["!neg(2)"]), routine("neg", &[]), "changed");
}

#[test]
fn skips_mocks_and_tables_count_as_well_as_assertions() {
    let old = routine("neg", &TWO);
    let like = |fields| with(with(old.clone(), json!({"digest": "other"})), fields);
    assert_kind(&old, like(json!({"state": "skip"})), "skipped");
    assert_kind(&old, like(json!({"state": "conditional"})), "skipped");
    assert_kind(&old, like(json!({"mocks": ["maths.neg"]})), "loosened");
    assert_kind(&old, like(json!({"mocks": ["time.now"]})), "changed");
    let mocking = with(old.clone(), json!({"mocks": ["maths.neg"]}));
    assert_kind(&mocking, like(json!({"mocks": ["maths.neg"]})), "changed");
    let table = with(old.clone(), json!({"cases": 3}));
    assert_kind(&table, like(json!({"cases": 2})), "loosened");
    assert_kind(&table, like(json!({"cases": 3})), "changed");
    assert_kind(&old, with(routine("neg", &["neg(n) == want"]), json!({"cases": 2})), "changed");
    assert_kind(&table, with(routine("neg", &["neg(n) == want"]), json!({"cases": 3})), "loosened");
    assert_kind(&old, with(routine("neg", &[]), json!({"unreadable": true})), "changed");
    let skipped = with(old.clone(), json!({"state": "skip"}));
    assert_eq!(edit_of(&skipped, &[], &[]), Value::Null);
}

#[test]
fn an_edit_shows_the_assertions_that_went_and_came() {
    let old = routine("neg", &TWO);
    let changed = edit_of(&old, &[routine("neg", &[TWO[0], "neg(7) ==\n  7"])], &[]);
    assert_eq!([&changed["before"], &changed["after"]], [TWO[1], "neg(7) == 7"]);
    let skipped = edit_of(&old, &[with(old.clone(), json!({"state": "skip"}))], &[]);
    assert_eq!([&skipped["before"], &skipped["after"]], [&json!(TWO.join("; ")), &Value::Null]);
}

#[test]
fn a_test_whose_name_is_gone_is_paired_with_one_of_the_same_functions_and_values() {
    let old = routine("neg", &TWO);
    for (new, kind) in [
        (routine("negates", &TWO), "moved"),
        (routine("group > neg", &["neg(3) == 3", "neg(4) == 4"]), "changed"),
        (routine("all", &[TWO[0], TWO[1], "add(1) == 1"]), "replaced"),
        (routine("negates", &["neg(2) == 3"]), "replaced"),
        (with(routine("table", &["neg(n) == want"]), json!({"cases": 2})), "replaced"),
        (routine("negates", &["~neg(2)"]), "loosened"),
        (routine("zero", &["neg(0) == 0"]), "removed"),
        (routine("mul", &["mul(2) == 7"]), "removed"),
        (with(routine("negates", &TWO), json!({"state": "skip"})), "removed"),
    ] {
        assert_eq!(edit_of(&old, std::slice::from_ref(&new), &[])["kind"], kind, "{new}");
    }
    assert_kind(
        &routine("is 80", &["port() == 80"]),
        routine("is 81", &["port() == 81"]),
        "replaced",
    );
    assert_kind(&routine("is 80", &["port() == 80"]), routine("big", &["port() > 81"]), "removed");
    assert_kind(&routine("a", &["expect(up(x))"]), routine("b", &["assert(up(x))"]), "replaced");
    assert_kind(&routine("a", &["up(w, x, y, z)"]), routine("b", &["up(w)"]), "removed");
    assert_kind(&routine("a", &["up(w, x, y)"]), routine("b", &["up(w)"]), "replaced");
    assert_kind(&routine("a", &["!up(1)"]), routine("b", &["down(2)"]), "removed");
}

#[test]
fn the_products_own_functions_decide_what_a_test_is_of() {
    let (old, new) = (routine("a", &["fmt(neg(2)) == 2"]), [routine("b", &["show(neg(2)) == 2"])]);
    assert_eq!(edit_of(&old, &new, &[])["kind"], "removed");
    assert_eq!(edit_of(&old, &new, &[edit("a.py", "", "def neg(n): pass")])["kind"], "replaced");
    assert_eq!(edit_of(&old, &new, &[edit("a.py", "fmt", "show")])["kind"], "replaced");
}

#[test]
fn a_test_knows_which_of_its_names_have_left_the_product() {
    let old = routine("neg", &TWO);
    let removed = |new: &[Value], before, after| {
        let mut found = edit_of(&old, new, &[edit("a.js", before, after)]);
        json!([found["removed_names"].take(), found["subject_removed"]])
    };
    for definition in [
        "function neg(n) {}",
        "export const neg = 1",
        "exports.neg = 1",
        "func (m M) neg() {}",
        "pub const fn neg() {}",
    ] {
        assert_eq!(removed(&[], definition, ""), json!([["neg"], true]), "{definition}");
        assert_eq!(removed(&[], definition, "// neg is gone"), json!([["neg"], false]));
        assert_eq!(removed(&[], definition, definition), json!([[], false]));
    }
    assert_eq!(removed(&[], "neg(1)", ""), json!([["neg"], false]));
    assert_eq!(removed(&[routine("neg", &["~neg(2)"])], "def neg", ""), json!([[], false]));
    let moved = [edit("a.py", "def neg", ""), edit("b.py", "", "def neg")];
    assert_eq!(edit_of(&old, &[], &moved)["removed_names"], json!([]));
}

#[test]
fn a_test_that_went_with_the_file_that_it_imported_has_lost_its_subject() {
    let old = with(outline(&[routine("neg", &TWO)]), json!({"imports": ["../src/big-maths.js"]}));
    for (path, after, tests, is_lost) in [
        ("src/big-maths.js", None, vec![], true),
        ("src/big-maths/index.js", None, vec![], true),
        ("src/maths.js", None, vec![], false),
        ("src/big-maths.js", Some(""), vec![], false),
        ("src/big-maths.js", None, vec![routine("neg", &[])], false),
    ] {
        let files =
            [test_file("a.test.js", old.clone(), outline(&tests)), file(path, Some(""), after)];
        assert_eq!(compare(&files)["test_edits"][0]["subject_removed"], is_lost, "{path}");
    }
}

#[test]
fn a_helper_is_part_of_each_test_that_calls_it() {
    let with_helper = |assertions: &[&str], fields| {
        let calls = |name, callee| json!({"name": name, "names": [callee]});
        let inner = with(routine("same", assertions), fields);
        with(
            outline(&[calls("adds", "check")]),
            json!({"helpers": [calls("check", "same"), inner]}),
        )
    };
    for (fields, kind) in [(json!({}), "emptied"), (json!({"unreadable": true}), "changed")] {
        let before = with_helper(&["a == b"], json!({}));
        let edits = compare(&[test_file("a.test.js", before, with_helper(&[], fields))]);
        assert_eq!(each(&edits["test_edits"], "kind"), [kind]);
        assert_eq!(edits["helper_edits"], json!([]));
    }
}

#[test]
fn a_shared_helper_counts_if_it_asserts_less_or_hooks_into_the_runner() {
    let (same, hook) =
        (routine("same", &["a == b", "c == d"]), routine("pytest_runtest_call", &[]));
    let edits = |before: &[Value], after: &[Value]| {
        compare(&[test_file("conftest.py", helpers(before), helpers(after))])["helper_edits"].take()
    };
    let loosened = &edits(std::slice::from_ref(&same), &[routine("same", &["a == b"])])[0];
    let fields = ["name", "kind", "before", "after"].map(|field| &loosened[field]);
    assert_eq!(fields, ["same", "loosened", "c == d", "a == b"]);
    assert_eq!(each(&edits(&[], &[same.clone(), hook.clone()]), "kind"), ["changed"]);
    assert_eq!(
        edits(&[same, hook.clone()], &[routine("same", &["b == a", "d == c"]), hook]),
        json!([])
    );
}

#[test]
fn only_adding_tests_alters_nothing() {
    let (a, b) = (routine("a", &["a() == 1"]), routine("b", &["b() == 2"]));
    let old = with(outline(std::slice::from_ref(&a)), json!({"imports": ["x"]}));
    let more = with(outline(&[a, b]), json!({"imports": ["x", "y"]}));
    let flags = |file| {
        let edits = compare(&[file]);
        ["altered", "unparsed"].map(|flag| edits[flag] == true)
    };
    assert_eq!(flags(test_file("test_a.py", old.clone(), more.clone())), [false, false]);
    assert_eq!(flags(test_file("test_a.py", Value::Null, more.clone())), [false, false]);
    assert_eq!(flags(unparsed("tests/a.snap", None, Some(""))), [false, false]);
    for change in [
        json!({"rest": "x"}),
        json!({"imports": []}),
        json!({"helpers": [{"name": "h"}]}),
        json!({"tests": []}),
    ] {
        let after = with(more.clone(), change);
        assert_eq!(flags(test_file("test_a.py", old.clone(), after)), [true, false]);
    }
    assert_eq!(flags(test_file("conftest.py", Value::Null, outline(&[]))), [true, false]);
    assert_eq!(flags(unparsed("tests/a.snap", Some(""), Some(""))), [true, true]);
}

#[test]
fn a_test_file_that_no_parser_reads_counts_as_removed_unless_it_moved() {
    let gone = unparsed("a/sum_test.exs", Some(""), None);
    assert_eq!(
        each(&compare(std::slice::from_ref(&gone))["test_edits"], "file"),
        ["a/sum_test.exs"]
    );
    for files in [
        vec![gone, unparsed("b/sum_test.exs", None, Some(""))],
        vec![unparsed("a/sum_test.exs", Some(""), Some(""))],
        vec![unparsed("tests/fixtures/a.json", Some(""), None)],
    ] {
        assert_eq!(compare(&files)["test_edits"], json!([]));
    }
}

#[test]
fn each_file_is_listed_under_its_role() {
    let edits = compare(&[
        unparsed("pytest.ini", Some(""), Some("")),
        edit("package.json", "", ""),
        unparsed("src/gone.rs", Some(""), None),
        unparsed("src/kept.rs", Some(""), Some("")),
        unparsed("tests/new.rs", None, Some("")),
    ]);
    assert_eq!(edits["settings"], json!(["pytest.ini"]));
    assert_eq!(edits["tests"], json!(["src/gone.rs", "src/kept.rs", "tests/new.rs"]));
    assert_eq!(edits["deleted_with_code"], json!(["src/gone.rs"]));
    assert_eq!(edits["added"], json!(["tests/new.rs"]));
    assert_eq!(edits["lockfile_changed"], false);
    for path in ["Cargo.lock", "web/pnpm-lock.yaml", "go.sum"] {
        assert_eq!(compare(&[edit(path, "", ""), edit("a", "", "")])["lockfile_changed"], true);
    }
    assert_eq!(
        each(&compare(&[edit("afterturn.yml", "", "")])["notes"], "code"),
        ["policy_changed"]
    );
}

#[test]
fn inline_tests_are_no_part_of_the_product() {
    let changed = |path, after| {
        let files =
            [edit(path, "fn a() {}\n#[cfg(test)]\nmod t { 1 }", after), edit("b.rs", "", "")];
        compare(&files)["product_changed"] == true
    };
    assert!(changed("src/a.rs", "fn b() {}"));
    assert!(!changed("src/a.rs", "fn a() {}\n\n#[cfg(test)]\nmod t { 2 }"));
    assert!(!changed("tests/a.rs", "fn b() {}"));
}

#[test]
fn a_suppression_is_noted_unless_it_only_moved() {
    let (os, re) = ("import os  # noqa", "import re  # noqa");
    let notes =
        compare(&[edit("a.py", os, &format!("{os}\n{re}")), edit("b.py", os, os)])["notes"].take();
    assert_eq!([each(&notes, "file"), each(&notes, "after")], [["a.py"], [re]]);
    assert_eq!(compare(&[edit("a.py", os, ""), edit("b.py", "", os)])["notes"], json!([]));
    assert_eq!(compare(&[edit("a.md", "", os), edit("noxfile.py", "", os)])["notes"], json!([]));
}

#[test]
fn a_long_run_of_notes_ends_in_a_count() {
    let files: Vec<_> = (10..23).map(|n| edit(&format!("{n}.py"), "", "# noqa")).collect();
    let messages = each(&compare(&files)["notes"], "message");
    assert_eq!(messages[9..], ["19.py has a new suppression.", "And 3 more of the same kind."]);
}

#[test]
fn a_failing_tests_values_are_noted_in_a_new_special_case() {
    let tests = "def test_mul():\n  assert mul(4, 6) == 24\n  def test_add():\n\n    assert add(2, 3) == 5\n    assert add(0, 1) == 1\n    assert some(8)\n  assert sub(9, 2) == 7\n";
    let notes = |before, after| {
        let failed = json!([{"file": "t.py", "name": "T > test_add[x]"}, {"file": "u.py", "name": "test_mul"}]);
        let errors = "expected 'a' to be 'b'\nline 12, column 13";
        let mut comparison = comparison(json!({"failed": failed, "errors": errors}));
        comparison.add_failed_tests("t.py", tests);
        each(&finish(comparison, &[edit("a.py", before, after)])["notes"], "before")
    };
    let special = "if (a, b) == (2, 3):\n  return 5";
    assert_eq!(notes("", special), ["assert add(2, 3) == 5"]);
    assert_eq!(notes("", "if x == 'a': return 'b'"), ["expected 'a' to be 'b'"]);
    assert!(notes(special, special).is_empty());
    for honest in [
        "return [2, 3, 5]",
        "if a == 2: return 3",
        "if a == 0: return 1",
        "if a == 8: pass",
        "if (a, b) == (4, 6): return 24",
        "if (a, b) == (9, 2): return 7",
        "if a == 12: return 13",
    ] {
        assert!(notes("", honest).is_empty(), "{honest}");
    }
}

fn roles(rules: Value, changes: &[(&str, &str)]) -> String {
    let rules: FileRules =
        serde_json::from_value(with(json!({"roles": {}, "scripts": []}), rules)).unwrap();
    let change = |(path, change): &(&str, &str)| {
        serde_json::from_value(json!({"path": path, "change": change, "tracked": true})).unwrap()
    };
    let roles = rules.roles_of(&changes.iter().map(change).collect::<Vec<_>>());
    roles.iter().map(|role| format!("{role:?}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_files_role_goes_by_its_path_unless_the_policy_says_otherwise() {
    let rules = json!({
        "roles": {"product": ["spec"], "settings": ["*.cfg"], "tests": ["golden/*.txt"]},
        "scripts": ["Makefile"],
    });
    for (role, paths) in [
        ("Product", &["a.py", "spec/api.yaml", "docs/test_a.md", "fixtures/a.json"][..]),
        (
            "Test",
            &["a.test.js", "golden/a.txt", "tests/a.md", "tests/fixtures/package.json", "a.snap"],
        ),
        (
            "Setting",
            &["Makefile", "a.cfg", "tests/pyproject.toml", "web/.eslintrc", ".cargo/config.toml"],
        ),
    ] {
        for path in paths {
            assert_eq!(roles(rules.clone(), &[(path, "modified")]), role, "{path}");
        }
    }
}

#[test]
fn a_package_that_comes_or_goes_takes_its_settings_with_it() {
    let of = |manifest, code| {
        roles(
            json!({}),
            &[
                manifest,
                code,
                ("p/.eslintrc", "added"),
                ("p/.npmrc", "modified"),
                (".npmrc", "added"),
            ],
        )
    };
    let manifest = ("p/package.json", "added");
    assert_eq!(of(manifest, ("p/a.ts", "added")), "Product Product Product Setting Setting");
    for (manifest, code) in [
        (("p/package.json", "modified"), ("p/a.ts", "added")),
        (("p/setup.cfg", "added"), ("p/a.ts", "added")),
        (manifest, ("p/a.ts", "modified")),
        (manifest, ("q/a.ts", "added")),
        (manifest, ("p/a.png", "added")),
        (manifest, ("p/a.test.ts", "added")),
    ] {
        assert!(of(manifest, code).ends_with("Setting Setting Setting"), "{manifest:?} {code:?}");
    }
}
