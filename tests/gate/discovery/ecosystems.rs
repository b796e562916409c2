//! The conventions of the other ecosystems, and of task runners.

use super::*;

const GO: [&str; 2] = ["go vet ./...", "go test ./..."];

#[test]
fn maven_and_gradle_run_through_their_wrappers_and_go_on_after_a_failure() {
    finds(&[empty(&["pom.xml", "mvnw"])], &["./mvnw -B test --fail-at-end"]);
    assert_has(&field(&[empty(&["pom.xml"])], "report")[0], "surefire-reports");
    finds(&[empty(&["build.gradle.kts"])], &["gradle test --continue"]);
    finds(&[empty(&["api/pom.xml"])], &["mvn -B test --fail-at-end | in api"]);
    for step in ["./gradlew check", "./gradlew build"] {
        finds(&[empty(&["build.gradle", "gradlew"]), ci(&[step])], &["./gradlew check --continue"]);
    }
}

#[test]
fn ruby_has_rspec_or_rake() {
    let specs = empty(&["Gemfile", "spec/a_spec.rb", ".rubocop.yml"]);
    finds(&[specs], &["bundle exec rubocop", "bundle exec rspec"]);
    finds(&[empty(&["Rakefile", "test/a.rb"])], &["rake test"]);
    finds(&[empty(&["api/Gemfile", "api/.rspec"])], &["bundle exec rspec | in api"]);
    finds(&[empty(&["Rakefile", "spec/a/go.mod"])], &[]);
    finds(&[npm(json!({"test": "bundle install && ./t"}))], &[]);
    finds(&[npm(json!({"test": "guard"}))], &[]);
}

#[test]
fn dotnet_tests_the_solution_or_else_each_test_project() {
    finds(&[empty(&["My Shop.sln", "tests/A.Tests.csproj"])], &["dotnet test 'My Shop.sln'"]);
    let projects = empty(&["src/A.csproj", "tests/A.Tests.csproj", "samples/Tests.csproj"]);
    finds(&[projects], &["dotnet test tests/A.Tests.csproj"]);
    finds(&[empty(&["A.csproj"])], &["dotnet test A.csproj"]);
    finds(&[ci(&["dotnet test --no-build"])], &["dotnet test"]);
}

#[test]
fn go_has_the_linters_that_the_project_names() {
    let module = empty(&["go.mod"]);
    finds(std::slice::from_ref(&module), &GO);
    assert_eq!(field(std::slice::from_ref(&module), "optional"), json!([false, false]));
    let action = workflow(json!({"lint": {"steps": [{"uses": "golangci/golangci-lint-action"}]}}));
    for (evidence, linter) in [
        (empty(&[".golangci.yml"]), "golangci-lint run"),
        (action, "golangci-lint run"),
        (ci(&["go install staticcheck@latest"]), "staticcheck ./..."),
        (ci(&["test -z \"$(gofmt -l .)\""]), "! gofmt -l . | grep -v ^vendor/"),
    ] {
        finds(&[module.clone(), evidence], &[GO[0], linter, GO[1]]);
    }
}

#[test]
fn cargo_runs_only_what_a_plain_toolchain_can() {
    finds(&[json!({"Cargo.toml": {"package": {}}})], &["cargo test --no-fail-fast"]);
    finds(&[json!({"Cargo.toml": {"workspace": {}}})], &["cargo test --no-fail-fast --workspace"]);
    finds(&[ci(&["cargo +stable test --verbose"])], &["cargo test --no-fail-fast"]);
    for step in ["cargo +beta test", "cargo test --no-run", "cargo hack test", "cargo nextest run"]
    {
        finds(&[ci(&[step])], &[]);
    }
    finds(
        &[ci(&["cargo nextest run"]), empty(&["/bin/cargo-nextest"])],
        &["cargo nextest run --no-fail-fast"],
    );
}

#[test]
fn a_recipe_runs_in_the_projects_environment_if_it_is_safe() {
    let make = |text| json!({"Makefile": text});
    finds(&[make("test:\n\t./t\nlint:\n\tflake8\n")], &["make lint", "make test"]);
    finds(&[venv(), make("test:\n\t./t\n")], &["PATH=\"$PWD/.venv/bin:$PATH\" make test"]);
    finds(&[make("test: up\n\t./t\nup:\n\tkubectl apply\n")], &[]);
    finds(&[make("test: fmt\n\t./t\nfmt:\n\tgofmt -w .\n")], &["make test | on a copy"]);
    finds(
        &[make("test:\n\t./t\nlint:\n\tflake8\n"), empty(&["go.mod"])],
        &[GO[0], "make lint", GO[1]],
    );
}

#[test]
fn just_and_task_give_way_to_their_tools_where_they_are_not_installed() {
    let (just, installed) = (|text| json!({"justfile": text}), empty(&["/bin/just", "/bin/task"]));
    finds(&[just("test:\n  go test ./...\n"), installed.clone()], &["just test"]);
    finds(&[just("test:\n  go test ./...\n")], &["go test ./..."]);
    finds(&[just("test:\n  ./t\n")], &["just test"]);
    finds(
        &[
            just("lint:\n  ruff format .\n\ntest *args: lint\n  @pytest {{args}}\n"),
            installed.clone(),
        ],
        &["ruff format --check .", "python3 -m pytest"],
    );
    let tasks = |tasks| json!({"Taskfile.yml": {"tasks": tasks}});
    finds(&[tasks(json!({"test": {"cmds": ["./t"]}})), installed.clone()], &["task test"]);
    finds(
        &[tasks(json!({"test": {"deps": ["i"], "cmds": ["./t"]}, "i": "npm ci"})), installed],
        &[],
    );
}
