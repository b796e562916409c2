//! What a project's files mean for its checks.

#[path = "project/definitions.rs"]
mod definitions;
#[path = "project/expansion.rs"]
mod expansion;

use afterturn::gate::project::*;
use afterturn::machine::Halt;
#[cfg(target_arch = "wasm32")]
use wasm_bindgen_test::wasm_bindgen_test as test;

/// Paths and texts. A later entry replaces an earlier one.
struct Project<'a>(&'a [(&'a str, &'a str)]);

impl Files for Project<'_> {
    fn exists(&self, path: &str) -> Result<bool, Halt> {
        Ok(self.0.iter().any(|(name, _)| *name == path))
    }

    fn read(&self, path: &str) -> Result<Option<String>, Halt> {
        assert!(!path.ends_with("rc"), "{path} may hold tokens, so must not be read whole");
        self.read_lines(path, &[""])
    }

    fn read_lines(&self, path: &str, containing: &[&str]) -> Result<Option<String>, Halt> {
        let wanted = |line: &&str| containing.iter().any(|word| line.contains(word));
        let file = self.0.iter().rfind(|(name, _)| *name == path);
        Ok(file.map(|(_, text)| text.split_inclusive('\n').filter(wanted).collect()))
    }
}

#[track_caller]
fn assert_derives(files: &[(&str, &str)], expected: &[&str]) {
    assert_eq!(derive(&Project(files)).unwrap(), expected);
    let texts: Vec<String> =
        files.iter().map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n"))).collect();
    let saved: Vec<_> =
        files.iter().zip(&texts).map(|((path, _), text)| (*path, text.as_str())).collect();
    assert_eq!(derive(&Project(&saved)).unwrap(), expected, "with a BOM and CRLF");
}

#[track_caller]
fn assert_sorts(accepts: fn(&str) -> bool, yes: &str, no: &str) {
    let wrong = |list: &str, expected| -> Vec<String> {
        list.split_whitespace().filter(|path| accepts(path) != expected).map(String::from).collect()
    };
    assert_eq!((wrong(yes, true), wrong(no, false)), (vec![], vec![]));
}

#[test]
fn derives_every_kind_of_check_in_order() {
    let package =
        r#"{"scripts": {"build": "b", "test": "t", "lint": "l", "typecheck": "c", "dev": "d"}}"#;
    assert_derives(
        &[
            ("go.mod", ""),
            ("pytest.ini", ""),
            ("Cargo.toml", "[package]\n"),
            ("package.json", package),
            ("Makefile", "test:\n"),
        ],
        &[
            "npm run typecheck",
            "npm run lint",
            "npm run test",
            "npm run build",
            "cargo test",
            "python3 -m pytest -q",
            "go vet ./...",
            "go test ./...",
        ],
    );
    assert_derives(&[], &[]);
}

#[test]
fn chooses_the_package_manager() {
    let package = ("package.json", r#"{"scripts": {"test": "t"}}"#);
    assert_derives(&[package, ("yarn.lock", ""), ("pnpm-lock.yaml", "")], &["pnpm run test"]);
    assert_derives(&[package, ("bun.lockb", "")], &["bun run test"]);
    let named = r#"{"packageManager": "yarn@4.1.0", "scripts": {"test": "t"}}"#;
    assert_derives(&[("package.json", named), ("bun.lock", "")], &["yarn run test"]);
    assert_derives(&[("package.json", &named.replace("yarn", "other"))], &["npm run test"]);
}

#[test]
fn a_broken_package_json_still_gets_a_check() {
    assert_derives(&[("package.json", "{\"scripts\": {,"), ("yarn.lock", "")], &["yarn run test"]);
}

#[test]
fn omits_placeholders_and_watchers() {
    for (script, expected) in [
        ("echo 'Error: no test specified' && exit 1", "make check"),
        ("jest --watch", "make check"),
        ("jest --watchAll=true", "make check"),
        ("ng test --watch=false", "npm run test"),
        ("jest --watchAll=false --watchman", "npm run test"),
    ] {
        let package = format!(r#"{{"scripts": {{"test": "{script}"}}}}"#);
        assert_derives(&[("package.json", &package), ("Makefile", "check:\n\tx\n")], &[expected]);
    }
}

#[test]
fn recognises_cargo_workspaces_and_pytest() {
    assert_derives(&[("Cargo.toml", "[workspace] # all\n")], &["cargo test --workspace"]);
    assert_derives(&[("Cargo.toml", "# [workspace]\n[package]\n")], &["cargo test"]);
    assert_derives(
        &[("pyproject.toml", "[tool.pytest.ini_options]\n"), ("uv.lock", "")],
        &["uv run pytest -q"],
    );
    assert_derives(&[("tests/conftest.py", ""), ("poetry.lock", "")], &["poetry run pytest -q"]);
    assert_derives(&[("tox.ini", "[pytest]\n")], &["python3 -m pytest -q"]);
    assert_derives(&[("setup.cfg", "[tool:pytest]\n")], &["python3 -m pytest -q"]);
    assert_derives(&[("pyproject.toml", "# no pytest\n"), ("tox.ini", "[flake8]\n")], &[]);
}

#[test]
fn finds_make_targets() {
    assert_derives(&[("makefile", "check:\n\tx\nall test : build\n\tx\n")], &["make test"]);
    assert_derives(&[("GNUmakefile", "check::\n"), ("Makefile", "test:\n")], &["make check"]);
    for text in [
        "test := x\n",
        "test ::= x\n",
        ".PHONY: test\n",
        "# test:\n",
        "a:\n\ttest: x\n",
        "test: V = 1\n",
        "define D\ntest:\nendef\n",
    ] {
        assert_derives(&[("Makefile", text)], &[]);
    }
}

#[test]
fn the_last_resort_quotes_three_paths() {
    assert_eq!(
        last_resort(&["-a.py", "it's $HOME", "src/b.c", "fourth"].map(String::from)),
        [
            "test -f ./-a.py",
            "python3 -m py_compile ./-a.py",
            r"test -f 'it'\''s $HOME'",
            "test -f src/b.c"
        ]
    );
}

#[test]
fn reads_commands_from_a_plans_lists() {
    let plan = "\u{feff}# Plan\r\n- `make early`\r\n### 4. VERIFICATION COMMANDS:\r\n\
        These show that `cargo` is content.\n- `npm test`\n1. cargo test --lib\n\
        * [ ] Lint: `ruff check .` covers `src/app.py`\n- make sure that it works\n\
        - Open the page.\n- Do not run `npm publish`\n#### More\n- `mytool --all`\n\
        - `src/app.py`\n- `npm test`\n### Notes\n- `make late`\n";
    assert_eq!(
        plan_commands(plan),
        ["npm test", "cargo test --lib", "ruff check .", "mytool --all"]
    );
    assert_eq!(plan_commands("**Verification commands**\n- `a b`\n\n**Risks**\n- `c`"), ["a b"]);
    assert_eq!(plan_commands("Verification Commands\n---\n- `a`\n\nNext\n---\n- `c`"), ["a"]);
    assert_eq!(plan_commands("**Verification Commands:**\nBackend:\n- `a`\n# Next\n- `c`"), ["a"]);
    assert!(plan_commands("# Steps\n- `npm test`").is_empty());
}

#[test]
fn reads_commands_from_a_plans_fences() {
    let plan = "```md\n## Verification Commands\n- `quoted`\n```\n## Verification Commands\n\
        ```bash\n# unit\npytest \\\n  -q\ncd web\nnpm test\n```\n```json\n{}\n```\n\
        ~~~console\n$ make check\nok\n~~~\n```\nmytool --all\n```\nExpected output:\n```\n3 passed\n```\n";
    assert_eq!(
        plan_commands(plan),
        ["pytest -q", "cd web && npm test", "make check", "mytool --all"]
    );
}

#[test]
fn knows_commands_that_only_look() {
    for command in [
        "ls -la",
        "cd src && grep -rn 'a > b; rm' . | sort | uniq -c | head",
        "cat \"$HOME/x\" 2>/dev/null",
        "git -C web --no-pager log --oneline 2>&1",
        "git branch -a",
        "git diff --stat; git status\n",
        "find . \\( -name '*.rs' \\) -print",
        "sed -n '1,20p;$p' a",
        "sed -n '/^a/,/^b/p' a",
        "rg \"end$\" --pretty",
        "(cd a; wc -l < b) # > c",
        "LC_ALL=C sort a",
        "node --version",
        "grep &>/dev/null word a",
        "date -u +%F",
        "env",
        "command -v node",
        "printf '%s' a",
        "file -b a",
        "tree -L 2",
        "uniq -c a",
        "git stash list",
        "git config --get user.name",
    ] {
        assert!(is_read_only(command), "{command}");
    }
}

#[test]
fn anything_else_may_change_something() {
    for command in [
        "",
        "npm test",
        "./ls",
        "ls; rm a",
        "ls\nrm a",
        "ls & rm a",
        "ls | tee a",
        "echo a > b",
        "echo a>>b",
        "ls &> a",
        "ls >& a",
        "cat <> a",
        "echo $(rm a)",
        "echo \"`rm a`\"",
        "cat <(rm a)",
        "cat <<E\nls\nE",
        "echo 'open",
        "find . -delete",
        "find . -exec rm {} +",
        "find . $ACTION",
        "sed -i s/a/b/ c",
        "sed -n 1p a -i",
        "sed -n 'w out' a",
        "sed -n '/a/w out' a",
        "sort -ro a a",
        "uniq a b",
        "rg --pre=x a",
        "git commit",
        "git branch new",
        "git stash",
        "git diff --output=a",
        "git -c core.pager=x log",
        "PATH=. ls",
        "env rm a",
        "ls() ( ls )",
        "ls a#b; rm a",
        "find . -dele\\te",
        "./tool --version",
        "date -s tomorrow",
        "command rm a",
        "printf -v PATH .",
        "file -C",
        "file --compile",
        "tree -o a",
        "uniq - b",
        "git config user.name a",
    ] {
        assert!(!is_read_only(command), "{command}");
    }
}

#[test]
fn sorts_paths() {
    assert_sorts(
        is_test_file,
        "test_a.py a_test.go a.test.ts a.spec.js test.js tests/a.rs x/__tests__/a.tsx spec/a_spec.rb FooTest.java a.bats",
        "latest.js Contest.java src/spec.rs tests/a.json tests/fixtures/a.py a.test.js.snap node_modules/a/test.js",
    );
    assert_sorts(may_declare_tests, "src/lib.rs test_a.py", "src/a.py rs");
    assert_sorts(
        is_documentation,
        "README.md a/b.rst LICENSE NOTICE.txt docs/a/b.PNG",
        "requirements.txt CMakeLists.txt docs/conf.py src/a.png license.js tests/expected.md",
    );
    assert_sorts(
        is_source,
        "a.ts b/c.PY Cargo.toml web/package.json Makefile",
        "a.md a.log a.json c go",
    );
}

#[cfg(not(target_arch = "wasm32"))]
proptest::proptest! {
    #[test]
    fn a_quoted_name_is_never_shell_syntax(name in r#"[a-c '"$`;>(\\\n-]{0,12}"#) {
        assert!(is_read_only(&last_resort(&[name])[0]));
    }

    #[test]
    fn odd_text_yields_only_names_that_it_holds(
        text in r#"(it|test_a|def |fn |func Test|@Test|#\[test\]|make |a:|r#|\.each|[é😀 \t\n"'`/*\\(){}$=,#-]){0,60}"#
    ) {
        let pinned = definitions(&format!("make; {text}"), "", &Project(&[("Makefile", &text)]));
        assert!(pinned.unwrap().keys().all(|name| name.ends_with("in Makefile")));
        let plan = format!("# Verification Commands\n{text}");
        assert!(plan_commands(&plan).iter().all(|command| !command.is_empty()));
    }
}

#[test]
fn knows_a_command_that_is_meant_to_edit_files() {
    for command in ["git apply a", "ls && sed -i s/a/b/ a", "echo a > b", "(rm a)", "eslint --fix"]
    {
        assert!(edits_files(command), "{command}");
    }
    for command in ["git status", "sed s/a/b/ a", "echo a", "npm test > log", "(ls)", ""] {
        assert!(!edits_files(command), "{command}");
    }
}

#[test]
fn a_command_that_asks_a_service_only_looks() {
    assert!(is_read_only("docker ps") && !is_read_only("docker rm a"));
}

#[test]
fn among_tests_only_a_readme_in_markdown_is_documentation() {
    assert_sorts(is_documentation, "tests/README.md", "tests/readme.txt tests/expected.md");
}
