//! Python's runners, linters and environments.

use super::*;

const UNITTEST: &str = "import unittest\nclass T(unittest.TestCase): pass\n";
const PYTEST: &str = "python3 -m pytest -q";

fn tox(commands: &str) -> Value {
    json!({"tox.ini": {"testenv": {"commands": commands}}})
}

#[test]
fn pytest_is_known_by_its_settings_or_its_plain_functions() {
    for (file, content) in [
        ("pytest.ini", json!("")),
        ("setup.cfg", json!({"tool:pytest": {}})),
        ("requirements-dev.txt", json!("rich\npytest==8\n")),
        ("tests/test_a.py", json!("def test_a(): pass")),
        ("a_test.py", json!("import unittest\ndef test_a(): pass")),
        ("test_a.py", json!("import pytest, unittest")),
    ] {
        let project = [json!({file: content})];
        finds(&project, &[PYTEST]);
        assert_eq!(field(&project, "source"), json!([file]));
    }
}

#[test]
fn other_runners_are_known_by_their_files() {
    finds(&[json!({"test_a.py": UNITTEST})], &["python3 -m unittest"]);
    finds(
        &[json!({"tests/test_a.py": UNITTEST, "tests/__init__.py": ""})],
        &["python3 -m unittest"],
    );
    finds(&[json!({"tests/test_a.py": UNITTEST})], &["python3 -m unittest discover -s tests"]);
    finds(&[json!({"a_test.py": UNITTEST})], &["python3 -m unittest discover -p '*_test.py'"]);
    finds(&[json!({"a_test.py": UNITTEST, "test_b.py": UNITTEST})], &["python3 -m unittest"]);
    finds(&[json!({"manage.py": "import Django"})], &["python3 manage.py test --noinput"]);
    finds(&[empty(&["tests/runtests.py"])], &["python3 tests/runtests.py"]);
}

#[test]
fn a_stray_python_file_makes_no_python_project() {
    finds(&[json!({"test_a.py": "print(1)"})], &[]);
    finds(&[json!({"tools/test_a.py": UNITTEST})], &[]);
    finds(&[json!({"examples/test_a.py": UNITTEST, "setup.py": ""})], &[]);
    finds(&[json!({"tests/package.json": {}, "tests/requirements.txt": "unittest"})], &[]);
    finds(
        &[json!({"tools/test_a.py": UNITTEST, "setup.py": ""})],
        &["python3 -m unittest discover -s tools"],
    );
}

#[test]
fn tools_run_in_the_projects_environment() {
    for (files, command) in [
        (&[".venv/bin/python"][..], ".venv/bin/python -m pytest -q"),
        (&["venv/bin/python", "venv/bin/pytest", "/bin/pytest"], "venv/bin/python -m pytest -q"),
        (&["env/bin/python", "uv.lock", "/bin/pytest"], "env/bin/python -m pytest -q"),
        (&[".venv/bin/python", "/bin/pytest"], PYTEST),
        (&["uv.lock"], "uv run --frozen --isolated pytest -q"),
        (&["poetry.lock"], "poetry run pytest -q"),
        (&["pdm.lock"], "pdm run pytest -q"),
        (&["Pipfile.lock"], "pipenv run pytest -q"),
    ] {
        finds(&[empty(files), empty(&["conftest.py"])], &[command]);
    }
    let tests = json!({"test_a.py": UNITTEST});
    finds(&[tests.clone(), empty(&["poetry.lock"])], &["poetry run python -m unittest"]);
    finds(&[tests, venv(), empty(&["/bin/unittest"])], &[".venv/bin/python -m unittest"]);
}

#[test]
fn the_linters_that_are_configured_run_and_may_be_missing() {
    let settings = json!({"pyproject.toml": {"tool": {"ruff": {"fix": true}, "mypy": {}}}});
    let project = [venv(), empty(&[".venv/bin/ruff", "src/a.py", "conftest.py"]), settings];
    finds(
        &project,
        &["mypy src", ".venv/bin/ruff check --no-fix", ".venv/bin/python -m pytest -q"],
    );
    assert_eq!(field(&project, "optional"), json!([true, true, false]));
    assert_eq!(field(&[npm(json!({"lint": "xo --fix"}))], "optional"), json!([false]));

    let hook = |id| json!({"repos": [{"hooks": [{"id": id}]}]});
    for (file, content, command) in [
        (".flake8", json!(""), "flake8"),
        ("setup.cfg", json!({"flake8": {}}), "flake8"),
        ("tox.ini", json!({"mypy": {}}), "mypy ."),
        ("mypy.ini", json!({"mypy": {"files": "lib"}}), "mypy"),
        (".pre-commit-config.yaml", hook("black"), "black --check ."),
        (".pre-commit-config.yaml", hook("ruff-check"), "ruff check --no-fix"),
    ] {
        let project = [json!({file: content})];
        finds(&project, &[command]);
        assert_eq!(field(&project, "source"), json!([file]));
    }
}

#[test]
fn a_guess_at_what_to_type_check_gives_way_to_ci() {
    let settings = empty(&["mypy.ini", ".flake8"]);
    finds(
        &[settings, ci(&["pyright lib", "pylint lib"])],
        &["pyright lib", "pylint lib", "flake8"],
    );
}

#[test]
fn the_commands_of_tox_run_without_it_if_they_are_known() {
    finds(&[tox("{envpython} -m unittest {posargs:-v}")], &["python3 -m unittest -v"]);
    finds(&[tox("unittest a"), json!({"test_a.py": UNITTEST})], &["python3 -m unittest a"]);
    finds(&[tox("python run.py")], &["tox -e py"]);
    finds(&[tox("unittest {toxinidir}")], &["tox -e py"]);
    let table = json!({"env_run_base": {"commands": [["unittest", "a b"]]}});
    finds(&[json!({"pyproject.toml": {"tool": {"tox": table}}})], &["python3 -m unittest 'a b'"]);
    let typing = json!({"tox.ini": {"testenv:typing": {"commands": "mypy lib"}}});
    finds(&[tox("pytest"), typing, ci(&["tox -e py,typing"])], &["mypy lib", "python3 -m pytest"]);
}

#[test]
fn a_folder_of_python_files_without_tests_suggests_no_runner() {
    finds(&[json!({"setup.py": "", "src/manage.py": UNITTEST})], &[]);
}
