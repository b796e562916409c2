//! What a command comes down to, once its scripts, recipes and launchers have been followed.

use super::Project;
use afterturn::gate::project::{Invocation, expand};

fn invocations(command: &str, files: &[(&str, &str)]) -> Vec<Invocation> {
    expand(command, "", &Project(files)).unwrap().invocations
}

/// Each program with its arguments, and `!` after one whose failure ends the check.
#[track_caller]
fn assert_runs(command: &str, files: &[(&str, &str)], expected: &[&str]) {
    let line = |one: Invocation| one.words.join(" ") + if one.halts { "!" } else { "" };
    let lines: Vec<_> = invocations(command, files).into_iter().map(line).collect();
    assert_eq!(lines, expected, "{command}");
}

#[test]
fn launchers_are_looked_through() {
    for launcher in [
        "uvx",
        "pipx run",
        "coverage run -m",
        "pnpm dlx",
        "bun x",
        "npx -y",
        "A=1 timeout 60",
        "uv run --with rich",
        "poetry run python -W error -m",
        "py -Im",
        "yarn",
        "pnpm run",
    ] {
        assert_runs(&format!("{launcher} tool a"), &[], &["tool a"]);
    }
    for command in ["yarn -v", "pnpm install", "npm tool", "python -c -m", "python a.py", "7z/x a"]
    {
        let name = command.trim_start_matches("7z/");
        assert_runs(command, &[], &[name]);
    }
    assert_runs("python3 src/manage.py test", &[], &["manage.py test"]);
    assert_eq!(invocations("A='b c' x B=1", &[])[0].assignments, ["A='b c'"]);
}

#[test]
fn a_command_that_runs_a_script_in_each_package_is_known_by_its_options() {
    for (command, scripts) in [
        ("pnpm -r --workspace-concurrency 2 run test -- more", &["test"][..]),
        ("pnpm --filter './p/*' lint", &["lint"]),
        ("yarn workspaces foreach run test", &["test"]),
        ("nx run-many --targets=lint,test", &["lint", "test"]),
        ("lerna run --scope a test", &["test"]),
        ("pnpm --filter core test", &[]),
        ("pnpm test '*'", &[]),
        ("pnpm -r exec tsc", &[]),
        ("npm workspaces run test", &[]),
        ("grep -r test", &[]),
    ] {
        assert_eq!(invocations(command, &[])[0].scripts_of_members(), scripts, "{command}");
    }
}

#[test]
fn a_step_ends_the_check_only_where_its_failure_stops_the_rest() {
    let scripts =
        r#"{"scripts": {"pretest": "a", "test": "b", "posttest": "c", "x:1": "d", "x:2": "e"}}"#;
    let package = [("package.json", scripts)];
    assert_runs("a; b", &[], &["a", "b"]);
    assert_runs("a && b", &[], &["a!", "b!"]);
    assert_runs("npm test", &package, &["a!", "b", "c"]);
    assert_runs("run-s 'x:*'", &package, &["d!", "e!"]);
    assert_runs("run-s --continue-on-error x:1", &package, &["d"]);
    assert_runs("concurrently npm:x:1 'f g'", &package, &["d", "f g"]);
    assert_runs("./check", &[("check", "#!/bin/sh -e\na")], &["a!"]);
    assert_runs("bash -o pipefail -ec 'a; b'", &[], &["a", "b"]);
    assert_runs("sh --rcfile-c check.sh", &[("check.sh", "a")], &["a"]);
    assert_runs("./check", &[("check", "#!/usr/bin/python\na")], &["check"]);
    assert_runs("./check", &[("check", "import shutil")], &["check"]);
}

#[test]
fn a_script_or_goal_that_is_reached_twice_runs_once() {
    let files = [("package.json", r#"{"scripts": {"a": "x"}}"#), ("Makefile", "b:\n\ty\n")];
    assert_runs("npm run a; npm run a; make b; make b", &files, &["x", "y!"]);
}

#[test]
fn many_scripts_side_by_side_are_all_followed() {
    let scripts: Vec<_> = (10..40).map(|n| format!("\"t{n}\": \"x{n}\"")).collect();
    let package = format!("{{\"scripts\": {{{}}}}}", scripts.join(", "));
    assert_eq!(invocations("run-s 't*'", &[("package.json", &package)]).len(), 30);
}

#[test]
fn a_step_is_named_after_its_script_where_its_own_name_says_nothing() {
    let files =
        [("package.json", r#"{"scripts": {"test": "node a.js", "check": "node b.js; xo lint"}}"#)];
    let names =
        |command| invocations(command, &files).iter().map(Invocation::name).collect::<Vec<_>>();
    assert_eq!(names("npm test"), ["npm test"]);
    assert_eq!(names("npm run check"), ["node b.js", "xo lint"]);
}

#[test]
fn a_step_runs_in_the_folder_that_the_line_has_moved_to() {
    let dirs: Vec<_> = invocations("(cd a && x); y; cd $ROOT; cd b; z; cd /; w", &[])
        .into_iter()
        .map(|one| one.dir)
        .collect();
    assert_eq!(dirs, ["a", "", "b"]);
}

#[test]
fn make_runs_prerequisites_first_with_its_variables_as_make_sets_them() {
    let makefile = "A = a
A ?= no
A += b
B ?= c
B = d
C ?= e
.PHONY: t
%.o: ; cc
\
        t: u
	-x $(A) ${B} $(C) ${D}
	@# no
u: ; y
v:
	z
";
    let files = [("Makefile", makefile)];
    assert_runs("make -j 4 V=1", &files, &["y!", "x a b d e ${D}!"]);
    assert_runs("make", &[("Makefile", &format!("{makefile}.DEFAULT_GOAL := v"))], &["z!"]);
    assert_runs(
        "make --file=a.mk v",
        &[("a.mk", "include b.mk c.d .env"), ("b.mk", makefile)],
        &["z!"],
    );
    for local in ["c.d", ".env"] {
        assert_runs("make v", &[("Makefile", "-include c.d .env"), (local, makefile)], &["make v"]);
    }
}

#[test]
fn just_runs_a_recipe_after_those_that_it_depends_on() {
    let justfile = "test := 'no'\ntests:\n  no\n@test *args='': (_lint \"x\") # c\n  -a {{ args }}\n\n  b\n_lint:\n  c\n";
    assert_runs("just test", &[("justfile", justfile)], &["c!", "a!", "b!"]);
    assert_runs("just other", &[("justfile", justfile)], &["just other"]);
}

#[test]
fn a_command_may_do_more_than_its_words_show() {
    let is_opaque = |command| invocations(command, &[])[0].is_opaque;
    for command in
        ["a $B", "a {{b}}", "a > b", "a `b`", "a <<EOF", "a 'b", "a >&3", "a <", "f() { a; }"]
    {
        assert!(is_opaque(command), "{command}");
    }
    for command in ["a < b", "a 2>&1", "a &> /dev/null", "(a)", "a # `b`", "a '`b`'", "a \"\\`b\""]
    {
        assert!(!is_opaque(command), "{command}");
    }
    assert_runs("a b#c \"d\\\"e\\f\" g\\ h '' 2>&1 \\\n i", &[], &["a b#c d\"e\\f g h  i"]);
}
