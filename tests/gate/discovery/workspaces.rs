//! The packages of a workspace, and those that a change concerns.

use super::*;

const BUILDS: [&str; 2] = ["npm run build | in packages/core", "npm run build | in packages/app"];
const TESTS: [&str; 2] = ["npm run test | in packages/core", "npm run test | in packages/app"];

fn members() -> Value {
    let scripts = json!({"build": "tsup", "test": "jest"});
    json!({
        ".gitignore": "dist/\n",
        "package.json": {"workspaces": ["packages/*", "!packages/old"]},
        "packages/app/package.json": {"name": "app", "scripts": scripts, "devDependencies": {"core": "*"}},
        "packages/core/package.json": {"name": "core", "scripts": scripts},
        "packages/old/package.json": {"name": "old", "scripts": scripts},
    })
}

#[track_caller]
fn app_needs_core(files: Value, command: &str) {
    let found = discover(&[files]);
    let packages = json!([{"dir": "core", "needs": []}, {"dir": "app", "needs": ["core"]}]);
    assert_eq!(found["packages"], packages);
    let checks = found["checks"].as_array().unwrap();
    let tests: Value = checks.iter().filter(|check| check["kind"] == "test").cloned().collect();
    assert_eq!([each(&tests, "command"), each(&tests, "dir")], [[command; 2], ["core", "app"]]);
}

#[test]
fn each_package_is_checked_after_those_that_it_needs() {
    for fan_out in ["echo none", "npm test --workspaces", "turbo run test"] {
        finds(&[members(), npm(json!({"test": fan_out}))], &[BUILDS, TESTS].concat());
    }
}

#[test]
fn a_root_script_that_does_more_covers_every_package() {
    for script in ["jest", "node gen.js && npm test --workspaces"] {
        finds(&[members(), npm(json!({"test": script}))], &[BUILDS[0], BUILDS[1], "npm run test"]);
    }
}

#[test]
fn a_fan_out_keeps_to_its_filter_and_its_kind() {
    let unit = json!({"scripts": {"lint:all": "xo"}});
    let files = json!({
        "pnpm-workspace.yaml": {"packages": ["*"]},
        "a/package.json": with(unit.clone(), json!({"name": "first"})),
        "b/package.json": unit,
        "examples/package.json": unit,
    });
    for (filter, dirs) in [
        ("", json!(["a", "b"])),
        ("--filter first", json!(["a"])),
        ("--filter=!./a", json!(["b"])),
        ("--filter '*' -F '!b'", json!(["a"])),
    ] {
        let project = [files.clone(), ci(&[&format!("pnpm -r {filter} lint:all")])];
        assert_eq!(field(&project, "dir"), dirs, "{filter}");
        assert_eq!(field(&project, "kind")[0], "lint");
    }
}

#[test]
fn a_sample_package_has_only_its_tests_run() {
    let sample = json!({"scripts": {"lint": "xo", "test": "jest"}});
    let files = json!({"package.json": {"workspaces": {"packages": ["./*/"]}}, "demo/package.json": sample});
    finds(&[files], &["npm run test | in demo"]);
}

#[test]
fn a_node_dependency_may_go_by_a_path_or_another_name() {
    for range in ["file:../core", "link:../core", "workspace:../core", "workspace:lib@*"] {
        let files = json!({
            "package.json": {"workspaces": ["*"]},
            "app/package.json": {"scripts": {"test": "jest"}, "dependencies": {"base": range}},
            "core/package.json": {"name": "lib", "scripts": {"test": "jest"}},
        });
        app_needs_core(files, "npm run test");
    }
}

#[test]
fn cargo_tests_each_member_apart_unless_the_command_picks() {
    let base = json!({"base": {"package": "core", "path": "../core"}});
    let files = json!({
        "Cargo.toml": {"workspace": {"members": ["app", "old"], "exclude": ["old"]}},
        "app/Cargo.toml": {"package": {"name": "app"}, "dev-dependencies": base},
        "core/Cargo.toml": {"package": {"name": "core"}},
        "old/Cargo.toml": {"package": {"name": "old"}},
        "stray/Cargo.toml": {"package": {"name": "stray"}},
    });
    app_needs_core(files.clone(), "cargo test --no-fail-fast");
    app_needs_core(with(files.clone(), ci(&["cargo test --all"])), "cargo test --no-fail-fast");
    let with_root = [files.clone(), json!({"Cargo.toml": {"package": {}}})];
    assert_eq!(field(&with_root, "dir"), json!(["", "core", "app"]));
    for step in ["cargo test --workspace --lib", "cargo test --workspace -F a"] {
        assert_eq!(field(&[files.clone(), ci(&[step])], "dir"), json!([""]), "{step}");
    }
    assert_eq!(field(&[files, ci(&["cargo clippy"])], "dir"), json!(["", "core", "app"]));
}

#[test]
fn a_go_module_needs_what_it_requires_or_imports() {
    let files = json!({
        "go.work": "use (\n\t./app\n\t./core\n\t// ./old\n)\n",
        "app/go.mod": "module x/app\n",
        "core/go.mod": "module x/core\n",
        "core/a_test.go": "import \"x/core\"",
        "old/go.mod": "module x/old\n",
    });
    for need in [
        json!({"app/a.go": "import \"x/core\""}),
        json!({"app/go.mod": "module x/app\nrequire x/core v1"}),
    ] {
        app_needs_core(with(files.clone(), need), "go test ./...");
    }
}

#[test]
fn a_uv_member_uses_the_roots_settings_and_environment() {
    let workspace = json!({"members": ["*"], "exclude": ["old"]});
    let files = json!({
        ".venv/bin/python": "",
        "pyproject.toml": {"tool": {"uv": {"workspace": workspace}, "pytest": {}}},
        "app/pyproject.toml": {"project": {"name": "app", "dependencies": ["My_Core>=1"]}},
        "app/tests/test_a.py": "",
        "core/pyproject.toml": {"project": {"name": "my-core"}},
        "core/tests/test_a.py": "",
        "old/pyproject.toml": {},
    });
    app_needs_core(files.clone(), "../.venv/bin/python -m pytest -q");
    assert_eq!(
        field(&[files, empty(&["test_root.py"])], "command")[0],
        ".venv/bin/python -m pytest -q --ignore=core/ --ignore=app/"
    );
}

#[test]
fn a_workspace_of_over_150_packages_is_checked_from_its_root() {
    for (count, kept) in [(150, 150), (151, 0)] {
        let members: Value =
            (0..count).map(|n| (format!("p{n}/package.json"), json!({}))).collect();
        let found = discover(&[
            members,
            json!({"package.json": {"workspaces": ["*"], "scripts": {"test": "t"}}}),
        ]);
        assert_eq!(found["packages"].as_array().unwrap().len(), kept);
    }
}

#[test]
fn a_change_is_checked_in_its_package_and_in_those_that_need_it() {
    let lone = json!({"packages/lone/package.json": {"scripts": {"test": "jest"}}});
    let found = discover(&[members(), lone]);
    for (changed, expected) in [
        (&["packages/app/a.js"][..], "core app app"),
        (&["packages/core/a.js", "README.md", ".vscode/a.json"], "core app core app"),
        (&["packages/lone/a.js"], "lone"),
        (&["packages/lone/a.js", "packages/lonely.js"], "core app core app lone"),
        (&["README.md"], "core app core app lone"),
    ] {
        let mut host = gate(json!({}));
        host.set_fact("discover", found.clone());
        host.start(json!({}));
        changed.iter().for_each(|path| _ = host.edit(path));
        host.say("Done.");
        let dirs = each(&host.effect()["work"]["checks"], "dir").join(" ");
        assert_eq!(dirs.replace("packages/", ""), expected, "{changed:?}");
    }
}
