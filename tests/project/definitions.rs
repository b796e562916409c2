use std::collections::BTreeMap;

use afterturn::gate::project::definitions;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

use super::Project;

const PACKAGE: &str = r#"{"scripts": {"test": "npm run unit && sh scripts/check.sh", "unit": "jest",
    "e2e": "npm test", "dev": "vite"}}"#;
const NPM_PROJECT: [(&str, &str); 2] =
    [("package.json", PACKAGE), ("scripts/check.sh", "set -e\nyarn e2e\n")];
const MAKEFILE: &str = "FLAGS = -q\nRUN := pytest $(FLAGS)\nOTHER = 1\n.PHONY: test\n\
    test: build | lint-py\n\t@$(RUN)\n\t$(MAKE) -C sub\nbuild:\n\tcc a.c\nlint-%:\n\truff\nclean:\n\trm a\n";
const MAKE_PROJECT: [(&str, &str); 2] =
    [("Makefile", MAKEFILE), ("sub/Makefile", "all: all ; true\n")];

fn pinned(command: &str, files: &[(&str, &str)]) -> BTreeMap<String, String> {
    definitions(command, "", &Project(files)).unwrap()
}

fn names(command: &str, files: &[(&str, &str)]) -> Vec<String> {
    pinned(command, files).into_keys().collect()
}

fn changes(command: &str, files: &[(&str, &str)], path: &str, text: &str) -> bool {
    pinned(command, files) != pinned(command, &[files, &[(path, text)]].concat())
}

#[test]
fn follows_scripts_through_each_other() {
    assert_eq!(
        names("CI=1 npm test -- --all", &NPM_PROJECT),
        [
            "scripts/check.sh",
            r#"the "e2e" script in package.json"#,
            r#"the "test" script in package.json"#,
            r#"the "unit" script in package.json"#
        ]
    );
    for command in [
        "pnpm unit",
        "bun run unit",
        "node --run unit",
        "npx run-s u*",
        "concurrently npm:unit",
        "bash -euo pipefail -c 'timeout 5m npm run -s unit'",
    ] {
        assert_eq!(
            names(command, &NPM_PROJECT),
            [r#"the "unit" script in package.json"#],
            "{command}"
        );
    }
    assert!(names("bun test; npm ci; echo npm test", &NPM_PROJECT).is_empty());
}

#[test]
fn notices_only_script_edits_that_matter() {
    let changes = |path, text: &str| changes("npm test", &NPM_PROJECT, path, text);
    assert!(changes("package.json", &PACKAGE.replace("jest", "true")));
    assert!(changes("package.json", &PACKAGE.replace("dev", "preunit")));
    assert!(changes("scripts/check.sh", "exit 0\nyarn e2e\n"));
    assert!(changes(".npmrc", "script-shell = /bin/true\n"));
    assert!(!changes(".npmrc", "save-exact=true\n; script-shell=x\n"));
    assert!(!changes("package.json", &PACKAGE.replace("vite", "serve").replace(", ", ",\r\n")));
    assert!(!changes("scripts/check.sh", "\u{feff}set -e\r\nyarn e2e"));
}

#[test]
fn follows_directories() {
    let files = [("web/package.json", r#"{"scripts": {"test": "jest"}}"#)];
    let expected = [r#"the "test" script in web/package.json"#];
    for command in [
        "cd ./web/ && npm t",
        "npm --prefix web test",
        "npm test -w web",
        "yarn --cwd=web test",
        "(cd api; ls) && pnpm -C web test",
        "cd web/src; npm test",
    ] {
        assert_eq!(names(command, &files), expected, "{command}");
    }
    assert_eq!(
        definitions("npm test", "web", &Project(&files)).unwrap(),
        pinned("cd web; npm t", &files)
    );
    assert!(names("cd ../web && npm test", &files).is_empty());
}

#[test]
fn follows_recipes_prerequisites_and_variables() {
    assert_eq!(
        names("make -j 4 test", &MAKE_PROJECT),
        [
            r#"the "FLAGS" variable in Makefile"#,
            r#"the "RUN" variable in Makefile"#,
            r#"the "all" recipe in sub/Makefile"#,
            r#"the "build" recipe in Makefile"#,
            r#"the "lint-%" recipe in Makefile"#,
            r#"the "test" recipe in Makefile"#
        ]
    );
    let included = [("ci.mk", "include ci.mk rules.mk\n"), ("rules.mk", "a:\n\tx\n")];
    assert_eq!(names("make -f ci.mk a", &included), [r#"the "a" recipe in rules.mk"#]);
}

#[test]
fn notices_only_makefile_edits_that_matter() {
    let changes =
        |from, to| changes("make test", &MAKE_PROJECT, "Makefile", &MAKEFILE.replace(from, to));
    assert!(changes("@$(RUN)", "-@$(RUN)"));
    assert!(changes("-q", "--collect-only"));
    assert!(changes("build |", "|"));
    assert!(changes("\t@$(RUN)\n", "ifdef NEVER\n\t@$(RUN)\nendif\n"));
    for addition in ["SHELL = true", ".IGNORE:", "export PYTEST_ADDOPTS = --co", "test: RUN = true"]
    {
        assert!(changes("OTHER = 1", addition), "{addition}");
    }
    assert!(!changes("OTHER = 1", "OTHER = 2\ndocs:\n\tmkdocs"));
    assert!(!changes(".PHONY: test", ".PHONY: test clean # all"));
    assert!(!changes("cc a.c", "cc \\\n\t  a.c\n\t# compiled"));
    assert!(!changes("\n", "\r\n"));
}

#[test]
fn pins_check_scripts_but_not_tests_or_the_product() {
    let files = [
        ("test.js", "test('a', () => {})"),
        ("verify.py", "assert 1"),
        ("ci/run", "x"),
        ("decimal.py", "x"),
        ("checkout.js", "x"),
        ("run_tests", "\0ELF"),
    ];
    let command = "node test.js; uv run python3.12 -u verify.py; ./ci/run; python decimal.py; node checkout.js; ./run_tests";
    assert_eq!(names(command, &files), ["ci/run", "verify.py"]);
}

#[test]
fn an_interpreters_script_is_told_from_the_values_of_its_options() {
    let files = [("check.js", "x"), ("test-setup.js", "x")];
    for option in ["-r", "--require", "--import", "--loader"] {
        assert_eq!(names(&format!("node {option} ./test-setup.js check.js"), &files), ["check.js"]);
    }
    for command in ["node --test check.js", "deno test check.js", "node -e 1 check.js"] {
        assert!(names(command, &files).is_empty(), "{command}");
    }
}

#[test]
fn a_path_outside_the_project_is_not_taken_for_one_inside() {
    let files = [("ci/check.sh", "x"), ("~/check.sh", "x"), ("$CI/check.sh", "x")];
    assert!(names("sh /ci/check.sh; sh ~/check.sh; sh $CI/check.sh", &files).is_empty());
}

#[test]
fn each_package_manager_has_its_own_settings_pinned() {
    let package = [("package.json", r#"{"scripts": {"test": "jest"}}"#)];
    for (command, path, text) in [
        ("yarn test", ".yarnrc", "script-shell \"/bin/true\"\n"),
        ("pnpm test", "pnpm-workspace.yaml", "scriptShell: /bin/true\n"),
    ] {
        assert!(changes(command, &package, path, text), "{command}");
        assert!(!changes("npm test", &package, path, text), "{path}");
    }
}

#[test]
fn a_blank_line_or_a_comment_does_not_end_a_recipe() {
    for gap in ["", "# then"] {
        let makefile = |last| format!("test:\n\truff\n{gap}\n\t{last}\n");
        let files = [("Makefile", &*makefile("pytest"))];
        assert!(changes("make test", &files, "Makefile", &makefile("true")), "{gap}");
    }
}

#[test]
fn a_script_with_an_equals_sign_in_its_path_is_no_assignment() {
    assert_eq!(names("./os=linux/check.sh", &[("os=linux/check.sh", "x")]), ["os=linux/check.sh"]);
}

#[test]
fn a_long_chain_of_scripts_is_cut_short() {
    let scripts: Vec<_> = (0..500).map(|n| format!(r#""s{n}": "npm run s{}""#, n + 1)).collect();
    let package = format!(r#"{{"scripts": {{{}}}}}"#, scripts.join(","));
    assert_eq!(names("npm run s0", &[("package.json", &package)]).len(), 12);
}

#[test]
fn the_longer_a_makefile_the_fewer_times_it_is_searched() {
    let variables: String = (0..20_000).map(|n| format!("V{n} = $(V{})\n", n + 1)).collect();
    let pins = names("make test", &[("Makefile", &format!("test:\n\techo $(V0)\n{variables}"))]);
    assert!((100..250).contains(&pins.len()), "{}", pins.len());
}

#[test]
fn a_script_among_the_tests_is_pinned_unless_it_holds_tests_itself() {
    for (text, is_pinned) in [
        ("test -f a", true),
        ("setup() {", true),
        ("test_sum() {", false),
        ("  await test('a')", false),
        ("\0ELF", false),
    ] {
        assert_eq!(
            !names("sh tests/a.sh", &[("tests/a.sh", text)]).is_empty(),
            is_pinned,
            "{text}"
        );
    }
    assert_eq!(names("sh check.sh", &[("check.sh", "test_sum() {")]), ["check.sh"]);
    assert_eq!(names("bun check.ts", &[("check.ts", "")]), ["check.ts"]);
    assert!(names("pnpm check.ts", &[("check.ts", "")]).is_empty());
    assert!(names("node dist/check.js", &[("dist/check.js", "")]).is_empty());
}

#[test]
fn a_change_to_the_conditions_or_exports_of_a_makefile_is_noticed() {
    let makefile = "export A = 1\nifdef B\nelse ifdef C\ntest:\n\tx $(call d,1)\nendif\ndefine d =\ny\nendef\nifdef E\nendif\n";
    for (old, new, is_noticed) in [
        ("A = 1", "A = 2", true),
        ("ifdef B", "ifndef B", true),
        ("ifdef C", "ifdef D", true),
        ("\ny\n", "\nz\n", true),
        ("ifdef E", "ifdef F", false),
    ] {
        let edited = makefile.replace(old, new);
        assert_eq!(
            changes("make test", &[("Makefile", makefile)], "Makefile", &edited),
            is_noticed,
            "{new}"
        );
    }
}
