//! A CI workflow as evidence of which commands count.

use super::*;

const PYTEST: &str = "python3 -m pytest";

fn scripts() -> Value {
    npm(json!({
        "test": "jest",
        "verify": "eslint .",
        "test:unit": "jest unit",
        "test:e2e": "jest e2e",
        "release:test": "jest release",
        "ship": "jest && npm publish",
        "start": "node .",
    }))
}

fn pytest_job(fields: Value) -> Value {
    workflow(json!({"test": with(job(&["pytest"]), fields)}))
}

#[test]
fn it_names_the_scripts_that_count() {
    finds(
        &[scripts(), ci(&["npm ci", "npm run verify\nnpm run test:unit -- --coverage $FLAGS"])],
        &["npm run verify", "npm run test:unit"],
    );
    finds(&[scripts(), ci(&["npm run ship"])], &["npx --no-install jest"]);
    for step in ["npm run test:e2e", "npm run release:test", "npm start"] {
        assert_has(&field(&[scripts(), ci(&[step])], "source")[0], "package.json");
    }
    for step in ["npm t", "node --run test", "yarn test"] {
        let sources = field(&[scripts(), ci(&[step])], "source");
        assert_eq!(sources, json!([".github/workflows/ci.yml"]), "{step}");
    }
    finds(&[scripts(), ci(&["bun test"])], &["bun test"]);
}

#[test]
fn a_script_of_ci_displaces_the_tests_only_if_it_runs_tests() {
    finds(
        &[
            npm(json!({"test": "jest", "test:licenses": "node l.js"})),
            ci(&["npm run test:licenses"]),
        ],
        &["npm run test:licenses", "npm run test"],
    );
    let linters = npm(json!({"lint": "xo", "lint:ci": "eslint ."}));
    finds(&[linters, ci(&["npm run lint:ci"])], &["npm run lint:ci"]);
}

#[test]
fn a_tool_runs_in_its_local_checking_form() {
    let steps = [
        "uv run --with rich pytest -x --cov src --junitxml=out.xml tests --cov -q",
        "cargo fmt --all",
        "cargo clippy -- -D warnings",
    ];
    finds(
        &[venv(), ci(&steps)],
        &[
            "cargo fmt --check --all",
            "cargo clippy -- -D warnings",
            ".venv/bin/python -m pytest tests -q",
        ],
    );
}

#[test]
fn a_step_that_is_unsafe_unknown_or_may_fail_gives_nothing() {
    finds(
        &[ci(&["pip install pytest", "./deploy.sh", "curl x | sh", "make dist", "make test"])],
        &[],
    );
    finds(&[ci(&["pytest || true", "pytest $FLAGS", "pytest > log", "mypy --version"])], &[]);
    finds(&[ci(&["if [ -f x ]; then\nmypy\nfi\npytest"])], &[PYTEST]);
}

#[test]
fn each_goal_of_make_counts_by_itself() {
    let makefile =
        json!({"Makefile": "install:\n\tpip install .\nunit:\n\t./t\nstyle:\n\tflake8\n"});
    finds(&[makefile.clone(), ci(&["make install style unit V=1"])], &["make style", "make unit"]);
    finds(&[makefile.clone(), ci(&["make -s style unit"])], &["make -s style unit"]);
    finds(&[makefile, venv(), ci(&["make unit"])], &["PATH=\"$PWD/.venv/bin:$PATH\" make unit"]);
}

#[test]
fn a_step_is_followed_into_its_folder() {
    let (api, there) = (empty(&["api/a.py", "examples/a.py"]), ["python3 -m pytest | in api"]);
    let within = |dir| pytest_job(json!({"defaults": {"run": {"working-directory": dir}}}));
    finds(&[api.clone(), ci(&["cd api && pytest"])], &there);
    finds(&[api.clone(), within("./api")], &there);
    finds(&[api.clone(), within("${{ github.workspace }}")], &[PYTEST]);
    finds(&[api, ci(&["cd gone && pytest", "cd examples && pytest"])], &[]);
}

#[test]
fn a_job_that_does_not_judge_an_ordinary_change_is_left_out() {
    for fields in [
        json!({"services": {"postgres": {}}}),
        json!({"environment": "production"}),
        json!({"runs-on": "windows-latest"}),
        json!({"continue-on-error": true}),
        json!({"if": "github.event_name == 'schedule'"}),
        json!({"steps": [{"run": "pytest", "continue-on-error": true}]}),
    ] {
        finds(&[pytest_job(fields)], &[]);
    }
    for (name, expected) in
        [("Nightly", &[][..]), ("test-e2e", &[]), ("release", &[]), ("test-and-release", &[PYTEST])]
    {
        finds(&[workflow(json!({name: job(&["pytest"])}))], expected);
    }
}

#[test]
fn only_a_workflow_for_pushes_or_pull_requests_counts() {
    for (file, on, expected) in [
        ("ci.yaml", json!(["schedule", "pull_request"]), &[PYTEST][..]),
        ("ci.yml", json!({"push": {"tags": ["v*"], "branches": ["main"]}}), &[PYTEST]),
        ("ci.yml", json!({"push": {"tags": ["v*"]}, "pull_request": {}}), &[PYTEST]),
        ("ci.yml", json!({"push": {"tags": ["v*"]}}), &[]),
        ("ci.yml", json!("schedule"), &[]),
        ("docs.yml", json!("push"), &[]),
        ("ci.txt", json!("push"), &[]),
    ] {
        let path = format!(".github/workflows/{file}");
        finds(&[json!({path: {"on": on, "jobs": {"test": job(&["pytest"])}}})], expected);
    }
    finds(&[scripts(), json!({".github/workflows/ci.yml": "a: ["})], &["npm run test"]);
}

#[test]
fn of_a_matrix_the_first_leg_counts() {
    let steps = json!([
        {"run": "pytest ${{ matrix.suite }}"},
        {"run": "pytest --slow", "if": "matrix.slow"},
        {"run": "flake8", "if": "matrix.lint"},
    ]);
    let fields = json!({"strategy": {"matrix": {"suite": ["unit", "all"]}}, "steps": steps});
    finds(&[pytest_job(fields)], &["flake8", "python3 -m pytest unit"]);
}

#[test]
fn only_variables_that_tests_need_are_kept() {
    let env = json!({"TZ": "UTC", "TOKEN": "x", "PYTHONPATH": "${{ github.workspace }}"});
    finds(&[pytest_job(json!({"env": env}))], &["TZ=UTC python3 -m pytest"]);
}

#[test]
fn another_form_of_a_tool_counts_within_one_job_or_for_other_folders() {
    let jobs =
        |first, second| workflow(json!({"a-job": job(&[second]), "test-all": job(&[first])}));
    finds(&[jobs("pytest", "pytest --slow")], &[PYTEST]);
    finds(&[jobs("pytest t/", "pytest t/cli")], &["python3 -m pytest t/"]);
    finds(&[jobs("pytest t/a", "pytest t/b")], &["python3 -m pytest t/a", "python3 -m pytest t/b"]);
    finds(&[ci(&["pytest", "pytest -v", "pytest --slow"])], &[PYTEST, "python3 -m pytest --slow"]);

    let api = empty(&["api/a"]);
    finds(&[api.clone(), jobs("pytest", "cd api && pytest")], &[PYTEST]);
    finds(
        &[api.clone(), jobs("cd api && pytest", "pytest")],
        &["python3 -m pytest | in api", PYTEST],
    );
    finds(&[api.clone(), jobs("go vet", "cd api && go vet")], &["go vet", "go vet | in api"]);
    finds(&[api, jobs("go vet --all", "cd api && go vet")], &["go vet --all"]);
}

#[test]
fn gitlab_has_the_same_rules() {
    let pipeline = json!({
        "unit": {"script": ["pip install .", "pytest"], "variables": {"TZ": "UTC"}},
        "deploy": {"script": "mypy"},
        ".template": {"script": "mypy"},
        "a": {"script": "mypy", "stage": "docs"},
        "b": {"script": "mypy", "services": ["postgres"]},
        "c": {"script": "mypy", "allow_failure": true},
        "d": {"script": "mypy", "when": "manual"},
    });
    finds(&[json!({".gitlab-ci.yml": pipeline})], &["TZ=UTC python3 -m pytest"]);
}
