//! The scripts of package.json, and making them safe to run.

use super::*;

#[track_caller]
fn test_script(script: &str, expected: &[&str]) {
    finds(&[npm(json!({"test": script}))], expected);
}

#[test]
fn builds_come_first_and_the_usual_names_are_known() {
    let scripts =
        json!({"test": "jest", "lint": "eslint .", "check-types": "tsc --noEmit", "build": "tsup"});
    let project = [ignored(), npm(scripts)];
    finds(&project, &["npm run build", "npm run check-types", "npm run lint", "npm run test"]);
    assert_eq!(field(&project, "kind"), json!(["build", "typecheck", "lint", "test"]));
    assert_eq!(field(&project, "source")[3], "the \"test\" script in package.json");
}

#[test]
fn a_script_is_of_the_kind_of_its_tools_if_they_are_all_known() {
    for (name, script, kind) in [
        ("check", "echo types && tsc --noEmit", "typecheck"),
        ("check", "eslint . && jest", "test"),
        ("check", "tsc --noEmit && node check.js", "lint"),
        ("build", "tsc", "build"),
    ] {
        assert_eq!(field(&[npm(json!({name: script}))], "kind"), json!([kind]), "{script}");
    }
}

#[test]
fn the_projects_own_package_manager_runs_scripts_and_tools() {
    let scripts = npm(json!({"test": "jest", "lint": "xo --fix"}));
    finds(&[scripts.clone(), empty(&["pnpm-lock.yaml"])], &["pnpm exec xo", "pnpm run test"]);
    finds(&[scripts.clone(), empty(&["yarn.lock"])], &["yarn run xo", "yarn run test"]);
    finds(&[scripts.clone(), empty(&["bun.lock"])], &["bun run xo", "bun run test"]);
    let unknown = json!({"package.json": {"packageManager": "rm -rf@1"}});
    finds(&[scripts, unknown], &["npx --no-install xo", "npm run test"]);
    test_script("node --test --watch", &["node --test"]);
}

#[test]
fn what_another_script_runs_is_not_repeated() {
    finds(&[npm(json!({"test": "npm run lint && jest", "lint": "eslint ."}))], &["npm run test"]);
    finds(&[npm(json!({"test": "xo && jest --coverage", "lint": "xo"}))], &["npm run test"]);
    let other_files = npm(json!({"test": "eslint test && jest", "lint": "eslint src"}));
    finds(&[other_files], &["npm run lint", "npm run test"]);
    let builds_too = npm(json!({"test": "npm run build && jest", "build": "tsup"}));
    finds(&[ignored(), builds_too], &["npm run build", "npm run test"]);
}

#[test]
fn a_broken_manifest_is_left_to_show_its_own_error() {
    finds(&[json!({"package.json": "{"})], &["npm run test"]);
    finds(&[json!({"package.json": {}})], &[]);
}

#[test]
fn a_known_tool_runs_in_its_checking_form() {
    finds(
        &[npm(json!({"lint": "TZ=UTC eslint --fix src/*.js && prettier --write \"**/*.md\""}))],
        &["TZ=UTC npx --no-install eslint src/*.js", "npx --no-install prettier --check '**/*.md'"],
    );
    finds(&[npm(json!({"lint": "prettier ."}))], &["npx --no-install prettier --check ."]);
    finds(&[npm(json!({"lint": "prettier -l -w ."}))], &["npx --no-install prettier -l ."]);
    finds(&[npm(json!({"lint": "prettier -l ."}))], &["npm run lint"]);
    test_script("jest -u", &["npx --no-install jest"]);
    test_script("vitest --watch", &["npx --no-install vitest"]);
    test_script("mocha --bail test/", &["npx --no-install mocha test/"]);
    test_script("jest -b 1 src", &["npx --no-install jest src"]);
    test_script("echo go && jest && codecov", &["npx --no-install jest"]);
    test_script("xo && mocha --bail", &["npm run test"]);
}

#[test]
fn what_may_write_runs_on_a_copy() {
    let behind_pre =
        json!({"pretest": "npm run tidy", "tidy": "node tidy.js --write", "test": "jest"});
    finds(&[npm(behind_pre)], &["npm run test | on a copy"]);
    finds(&[npm(json!({"lint": "node tools/style.js"}))], &["npm run lint | on a copy"]);
    for step in ["git checkout -- .", "prisma generate", "sed -i s/a/b/ a.js"] {
        test_script(&format!("node t.js && {step}"), &["npm run test | on a copy"]);
    }
    for step in ["git status", "sed s/a/b/ a.js", "grep -i a a.js", "node check-release-notes.js"] {
        test_script(&format!("node t.js && {step}"), &["npm run test"]);
    }
}

#[test]
fn a_build_runs_on_a_copy_unless_git_ignores_all_that_it_writes() {
    let build = |script| npm(json!({"build": script}));
    finds(&[ignored(), build("rm -rf dist && vite build --outDir=dist")], &["npm run build"]);
    finds(&[build("tsup")], &["npm run build | on a copy"]);
    finds(&[ignored(), build("babel src -d lib")], &["npm run build | on a copy"]);
    finds(&[ignored(), build("node version.js && tsup")], &["npm run build | on a copy"]);
    finds(
        &[ignored(), empty(&["dist/index.js"]), npm(json!({"build": "tsup", "test": "jest"}))],
        &["npm run build | on a copy", "npm run test | on a copy"],
    );
    finds(
        &[ignored(), npm(json!({"build": "tsup", "lint": "node style.js", "test": "jest"}))],
        &["npm run build", "npm run lint | on a copy", "npm run test"],
    );
}

#[test]
fn a_type_check_that_emits_counts_as_a_build() {
    let (quiet, loud) = (json!({"noEmit": true}), json!({"outDir": "lib"}));
    for (script, files, copy) in [
        ("tsc", json!({"tsconfig.json": {"compilerOptions": loud}}), true),
        ("tsc --noEmit", json!({"tsconfig.json": {"compilerOptions": loud}}), false),
        ("tsc", json!({"tsconfig.json": {"compilerOptions": quiet}}), false),
        (
            "tsc -p a.json",
            json!({"a.json": {"extends": "b.json"}, "b.json": {"compilerOptions": quiet}}),
            false,
        ),
    ] {
        assert_eq!(field(&[npm(json!({"types": script})), files], "on_copy")[0], copy, "{script}");
    }
}

#[test]
fn a_script_that_cannot_be_made_safe_is_left_out_with_the_reason() {
    for (script, reason) in [
        ("echo \"No tests yet\"", "checks nothing"),
        ("echo \"Error: no test specified\" && exit 1", "checks nothing"),
        ("exit 0", "checks nothing"),
        ("", "checks nothing"),
        ("node gen.js && jest --watchAll", "watches"),
        ("nodemon t.js", "watches"),
        ("entr node t.js", "watches"),
        ("rollup -w", "watches"),
        ("gulp watch", "watches"),
        ("ng test", "watches"),
        ("node gen.js && jest -u", "rewrites files"),
        ("node t.js && npm publish", "publishes"),
        ("node t.js && sh scripts/deploy.sh", "deploys"),
        ("node t.js && ./release", "deploys"),
        ("node t.js && rsync a b", "deploys"),
        ("npm ci && node t.js", "installs"),
        ("apt-get install jq && node t.js", "installs"),
        ("yarn && node t.js", "installs"),
        ("cargo install t && t", "installs"),
        ("go install t && t", "installs"),
        ("pre-commit run", "installs"),
        ("npx -y runner@latest", "installs"),
        ("playwright test", "needs a browser"),
    ] {
        let found = discover(&[npm(json!({"test": script}))]);
        assert_eq!(found["checks"], json!([]), "{script}");
        assert_eq!(each(&found["left_out"], "command"), ["npm run test"]);
        assert_has(&found["left_out"][0]["reason"], reason);
    }
}

#[test]
fn a_script_that_only_looks_unsafe_is_kept() {
    for script in
        ["ng test --watch=false", "karma --watch false", "runner install", "echo deploy && t"]
    {
        test_script(script, &["npm run test"]);
    }
    finds(&[npm(json!({"types": "echo error && exit 2"}))], &["npm run types"]);
}

#[test]
fn another_name_counts_only_where_the_first_cannot_run() {
    finds(&[npm(json!({"test": "nodemon t.js", "test:ci": "node t.js"}))], &["npm run test:ci"]);
    finds(&[npm(json!({"test": "node a.js", "test:ci": "node t.js"}))], &["npm run test"]);
}

#[test]
fn projects_side_by_side_are_found_if_the_root_has_no_tests() {
    let folders = json!({
        "web/package.json": {"scripts": {"test": "jest"}},
        "api/go.mod": "module api",
        "docs/go.mod": "",
        "tools/deep/go.mod": "",
    });
    finds(
        std::slice::from_ref(&folders),
        &["go vet ./... | in api", "npm run test | in web", "go test ./... | in api"],
    );
    finds(&[folders, npm(json!({"test": "node t.js"}))], &["npm run test"]);
}
