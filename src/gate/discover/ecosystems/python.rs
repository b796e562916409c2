//! Python: pytest, unittest and Django, the usual linters, tox, and uv's workspaces.

use super::{Ecosystem, Launches, PLAIN, tool};
use crate::gate::discover::ci::invocations_in;
use crate::gate::discover::project::{Project, entries, is_sample, path_of, texts};
use crate::gate::discover::tool::Tool;
use crate::gate::discover::workspace::{self, Member, Package};
use crate::gate::discover::{Candidate, Standing, vet};
use crate::gate::output::CheckKind::{Lint, Test, Typecheck};
use crate::gate::project::{Invocation, file_name, shell};
use crate::machine::{self, Halt};
use serde_json::Value;

const MANIFESTS: &[&str] =
    &["pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "manage.py"];
const DIFFING: &[&str] = &["--check", "--diff", "--check-only", "-c"];

pub const PYTHON: Ecosystem = Ecosystem {
    manifests: MANIFESTS,
    globs: &["**/{pyproject.toml,requirements.txt,manage.py,test*.py,*_test.py}"],
    tools: &[
        Tool::new("pytest", Test)
            .unsafe_with(&["--snapshot-update", "--looponfail", "-f"])
            .bails_with(&["-x", "--exitfirst", "--maxfail"]),
        Tool::new("unittest", Test).bails_with(&["-f"]),
        Tool::new("manage.py test", Test),
        Tool::new("runtests.py", Test),
        Tool::new("mypy", Typecheck).unsafe_with(&["--install-types", "--non-interactive"]),
        Tool::new("pyright", Typecheck).unsafe_with(&["-w"]),
        Tool::new("basedpyright", Typecheck),
        Tool::new("ty check", Typecheck),
        Tool::new("stubtest", Typecheck),
        Tool::new("ruff format", Lint).checks_with(&["--check", "--diff"]),
        // Its settings can turn fixing on.
        Tool::new("ruff check", Lint)
            .checks_with(&["--no-fix", "--diff"])
            .unsafe_with(&["--unsafe-fixes"]),
        Tool::new("black", Lint).checks_with(DIFFING),
        Tool::new("isort", Lint).checks_with(DIFFING),
        Tool::new("flake8", Lint),
        Tool::new("pylint", Lint),
        Tool::new("codespell", Lint).unsafe_with(&["-w", "--write-changes"]),
    ],
    installers: &["conda", "pdm", "pip", "pip3", "pipenv", "poetry", "uv"],
    watchers: &["ptw", "pytest-watch"],
    launch,
    members,
    propose,
    ..PLAIN
};

/// Each with its table in pyproject.toml, its own files, and its hook in pre-commit.
const LINTERS: &[(&str, &str, &[&str], &str)] = &[
    ("ruff check", "/tool/ruff", &["ruff.toml", ".ruff.toml"], "ruff"),
    ("ruff format", "/tool/ruff/format", &[], "ruff-format"),
    ("black .", "/tool/black", &[], "black"),
    ("flake8", "/tool/flake8", &[".flake8"], "flake8"),
    ("mypy", "/tool/mypy", &["mypy.ini", ".mypy.ini"], ""),
    ("pyright", "/tool/pyright", &["pyrightconfig.json"], ""),
];

/// The way from `dir` to its virtual environment, or to the root's.
pub fn environment(project: &Project, dir: &str) -> Result<Option<String>, Halt> {
    let pythons = [".venv/bin/python", "venv/bin/python", "env/bin/python"];
    let way_up = "../".repeat(dir.split_terminator('/').count());
    for (place, way) in [(dir, ""), ("", way_up.as_str())] {
        if let Some(python) = project.first(place, &pythons)? {
            return Ok(Some(format!("{way}{}", python.trim_end_matches("/bin/python"))));
        }
    }
    Ok(None)
}

fn launch(project: &Project, invocation: &Invocation, mut words: Vec<String>) -> Launches {
    let (program, dir) = (invocation.program(), &invocation.dir);
    let interpreted = match program {
        "manage.py" | "runtests.py" => {
            words.splice(..1, invocation.spellings.first().cloned());
            Some("")
        }
        "pytest" | "unittest" => Some("-m "),
        _ => None,
    };
    let locks = ["uv.lock", "poetry.lock", "pdm.lock", "Pipfile.lock"];
    let manager = match project.first(dir, &locks)?.or(project.first("", &locks)?) {
        // Without these, uv may rewrite the lock file, and makes an environment in the project.
        Some("uv.lock") => "uv run --frozen --isolated ",
        Some("poetry.lock") => "poetry run ",
        Some("pdm.lock") => "pdm run ",
        Some(_) => "pipenv run ",
        None => "",
    };
    let launcher = match (environment(project, dir)?, interpreted) {
        (Some(own), None) if project.exists(dir, &format!("{own}/bin/{program}"))? => {
            format!("{own}/bin/")
        }
        (Some(_), None) => String::new(),
        // pytest may be installed for the user, and not in each environment.
        (Some(own), Some(_))
            if program == "pytest"
                && manager.is_empty()
                && !project.exists(dir, &format!("{own}/bin/pytest"))?
                && project.has_program(program)? =>
        {
            "python3 -m ".to_owned()
        }
        (Some(own), Some(option)) => format!("{own}/bin/python {option}"),
        (None, Some(option)) if manager.is_empty() => format!("python3 {option}"),
        (None, Some(option)) if program != "pytest" => format!("{manager}python {option}"),
        (None, _) => manager.to_owned(),
    };
    Ok(vec![(launcher + &words.join(" "), dir.clone())])
}

fn members(project: &Project) -> Result<Vec<Package>, Halt> {
    let table = &project.data("", "pyproject.toml")?["tool"]["uv"]["workspace"];
    let is_in = |key, dir| workspace::is_member(&texts(&table[key]), dir);
    let dirs = project.folders_of("pyproject.toml");
    let dirs = dirs.filter(|dir| is_in("members", dir) && !is_in("exclude", dir));
    let name_of = |requirement: &str| {
        let mut words = requirement.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        words.next().unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
    };
    let members = machine::all([""].into_iter().chain(dirs).map(|dir| {
        let manifest = project.data(dir, "pyproject.toml")?;
        let groups =
            [&manifest["project"]["optional-dependencies"], &manifest["dependency-groups"]];
        let lists = groups.into_iter().flat_map(entries).map(|(_, list)| list);
        let lists = lists.chain([&manifest["project"]["dependencies"]]);
        Ok(Member {
            dir: dir.to_owned(),
            name: name_of(manifest["project"]["name"].as_str().unwrap_or_default()),
            dependencies: lists.flat_map(texts).map(name_of).collect(),
        })
    }))?;
    Ok(workspace::packages(&members))
}

fn propose(project: &Project, dir: &str) -> Result<Vec<Candidate>, Halt> {
    let mut candidates = match test_command(project, dir)? {
        Some((line, source)) => tool(project, &line, dir, &source)?,
        None => Vec::new(),
    };
    if candidates.is_empty() && dir.is_empty() && !tox_settings(project, "")?.is_empty() {
        let tox = Candidate::new("tox -e py", "", Test, "tox.ini");
        candidates =
            vet::as_tools(project, &tox, &invocations_in(&tox_settings(project, "")?, ""))?;
        candidates.extend(candidates.is_empty().then_some(tox));
    }
    let mut candidates: Vec<_> = candidates.into_iter().map(Candidate::fallback).collect();
    for (line, table, files, hook) in LINTERS {
        let Some(source) = configuration(project, dir, line, table, files, hook)? else { continue };
        let paths = if *line == "mypy" { mypy_paths(project, dir, &source)? } else { "" };
        for one in tool(project, &format!("{line}{paths}"), dir, &source)? {
            // Which files to check is a guess, and CI knows better.
            let standing = if one.check.kind == Typecheck { Standing::Named } else { one.standing };
            candidates.push(Candidate { standing, ..one });
        }
    }
    Ok(candidates)
}

/// The file that shows that the project uses the linter.
fn configuration(
    project: &Project,
    dir: &str,
    line: &str,
    table: &str,
    files: &[&str],
    hook: &str,
) -> Result<Option<String>, Halt> {
    let hooks = project.data(dir, ".pre-commit-config.yaml")?;
    let repos = hooks["repos"].as_array().into_iter().flatten();
    let mut ids = repos.filter_map(|repo| repo["hooks"].as_array()).flatten().map(|one| &one["id"]);
    let file = match project.first(dir, files)? {
        Some(file) => file,
        None if project.data(dir, "pyproject.toml")?.pointer(table).is_some() => "pyproject.toml",
        None if project.data(dir, "setup.cfg")?.get(line).is_some() => "setup.cfg",
        None if project.data(dir, "tox.ini")?.get(line).is_some() => "tox.ini",
        None if ids.any(|id| *id == hook || *id == line.replace(' ', "-")) => {
            ".pre-commit-config.yaml"
        }
        None => return Ok(None),
    };
    Ok(Some(path_of(dir, file)))
}

fn mypy_paths(project: &Project, dir: &str, file: &str) -> Result<&'static str, Halt> {
    let data = project.data("", file)?;
    let settings = data.pointer("/tool/mypy").unwrap_or(&data["mypy"]);
    Ok(match ["files", "packages", "modules"].iter().any(|key| settings.get(key).is_some()) {
        true => "",
        false if project.exists(dir, "src")? => " src",
        false => " .",
    })
}

/// The command, and the file that suggests it.
fn test_command(project: &Project, dir: &str) -> Result<Option<(String, String)>, Halt> {
    let members: Vec<_> = project.members_of(&PYTHON).collect();
    let inner: Vec<_> =
        members.iter().filter(|_| dir.is_empty()).map(|one| format!("{one}/")).collect();
    let is_python = project.first(dir, MANIFESTS)?.is_some();
    let is_own = |path: &&str| {
        let is_usual = !path.contains('/') || path.starts_with("test");
        let name = file_name(path);
        (name.starts_with("test") && name.ends_with(".py") || name.ends_with("_test.py"))
            && (is_python || is_usual)
            && !is_sample(path)
            && !inner.iter().any(|member| path.starts_with(member))
    };
    let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
    let tests = project.listed.iter().filter_map(|path| path.strip_prefix(&prefix));
    let mut tests: Vec<_> = tests.filter(is_own).collect();
    tests.sort_by_key(|path| !path.starts_with("test"));
    if tests.is_empty() && !members.is_empty() {
        return Ok(None);
    }
    let ignored = inner.iter().map(|member| format!(" --ignore={}", shell::quote(member)));
    let pytest = format!("pytest -q{}", ignored.collect::<String>());
    let place = if members.contains(&dir) { "" } else { dir };
    for dir in [dir, place] {
        if let Some(file) = pytest_configuration(project, dir)? {
            return Ok(Some((pytest, path_of(dir, file))));
        }
    }
    if project.text(dir, "manage.py")?.to_lowercase().contains("django") {
        return Ok(Some(("python manage.py test --noinput".to_owned(), path_of(dir, "manage.py"))));
    }
    if let Some(script) = project.first(dir, &["runtests.py", "tests/runtests.py"])? {
        return Ok(Some((format!("python {script}"), path_of(dir, script))));
    }
    // What tox runs says more than the names of files.
    let is_guess = !dir.is_empty() || tox_settings(project, "")?.is_empty();
    let Some(first) = tests.first().filter(|_| is_guess) else { return Ok(None) };
    let sources = machine::all(tests.iter().take(5).map(|path| project.text(dir, path)))?.concat();
    let has_functions = sources.contains("\ndef test") || sources.starts_with("def test");
    let line = match first.rsplit_once('/') {
        _ if has_functions || sources.contains("pytest") => pytest,
        _ if !sources.contains("unittest") => return Ok(None),
        // Discovery does not look into a folder that is no package.
        Some((folder, _)) if !project.exists(dir, &format!("{folder}/__init__.py"))? => {
            format!("unittest discover -s {}", shell::quote(folder))
        }
        _ if !file_name(first).starts_with("test") => "unittest discover -p '*_test.py'".to_owned(),
        _ => "unittest".to_owned(),
    };
    Ok(Some((line, path_of(dir, first))))
}

fn pytest_configuration(project: &Project, dir: &str) -> Result<Option<&'static str>, Halt> {
    let own = ["pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"];
    let shared = ["pyproject.toml", "setup.cfg", "tox.ini"];
    let data = machine::all(shared.iter().map(|name| project.data(dir, name)))?;
    let mut naming =
        shared.iter().zip(data).filter(|(_, data)| data.to_string().contains("pytest"));
    let mut found = naming.next().map(|(name, _)| *name).or(project.first(dir, &own)?);
    for name in ["requirements-dev.txt", "requirements.txt"] {
        let is_listed = project.text(dir, name)?.lines().any(|line| line.starts_with("pytest"));
        found = found.or(is_listed.then_some(name));
    }
    Ok(found)
}

/// The commands of a tox environment, one on each line. The default's name is empty.
fn tox_settings(project: &Project, name: &str) -> Result<String, Halt> {
    let (ini, manifest) = (project.data("", "tox.ini")?, project.data("", "pyproject.toml")?);
    let toml = &manifest["tool"]["tox"];
    let places = [
        &ini[format!("testenv:{name}")],
        &toml["env"][name],
        &ini["testenv"],
        &toml["env_run_base"],
    ];
    let text = match places.iter().find_map(|place| place.get("commands")) {
        Some(Value::Array(commands)) => {
            let line = |command| texts(command).into_iter().map(shell::quote).collect::<Vec<_>>();
            commands.iter().map(|command| line(command).join(" ")).collect::<Vec<_>>().join("\n")
        }
        Some(Value::String(text)) => {
            text.replace("{envpython}", "python").replace("{env_python}", "python")
        }
        _ => String::new(),
    };
    // `{posargs:tests}` stands for its default.
    let with_default = |rest: &str| rest.trim_start_matches(':').replacen('}', "", 1);
    let mut pieces = text.split("{posargs");
    let text = pieces.next().unwrap_or_default().to_owned()
        + &pieces.map(with_default).collect::<String>();
    let is_known = |line: &str| if line.contains('{') { "tox" } else { line }.to_owned();
    Ok(text.replace("\\\n", " ").lines().map(is_known).collect::<Vec<_>>().join("\n"))
}

/// tox installs a fresh environment, so its commands run in the project's own instead.
pub fn tox_commands(
    project: &Project,
    step: &Candidate,
    tox: &Invocation,
) -> Result<Vec<Candidate>, Halt> {
    let named = tox.words.iter().skip_while(|word| !word.starts_with("-e"));
    let names = named.map(|word| word.trim_start_matches("-e")).find(|word| !word.is_empty());
    let mut candidates = Vec::new();
    for name in names.unwrap_or_default().split(',') {
        let invocations = invocations_in(&tox_settings(project, name)?, "");
        candidates.extend(vet::as_tools(project, step, &invocations)?);
    }
    Ok(candidates)
}
