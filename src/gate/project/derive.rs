//! Chooses checks from the files at a project's root, for a host that offers no `discover`.
//! Journals replay against these rules, so they cannot change.

use super::makefile::{self, Makefile};
use super::package::Package;
use super::{Files, normalized, shell};
use crate::machine::Halt;

const LAST_RESORT_FILES: usize = 3;

#[derive(Default)]
struct Checks {
    commands: Vec<String>,
    has_tests: bool,
}

impl Checks {
    fn add(&mut self, command: &str, runs_tests: bool) {
        self.commands.push(command.to_owned());
        self.has_tests |= runs_tests;
    }
}

/// The commands that the files at the project's root call for.
pub fn derive(files: &dyn Files) -> Result<Vec<String>, Halt> {
    let mut checks = Checks::default();
    if let Some(text) = read(files, "package.json")? {
        add_scripts(&mut checks, Package::parse(&text), files)?;
    }
    if let Some(manifest) = read(files, "Cargo.toml")? {
        let is_workspace = has_section(&manifest, "workspace");
        checks.add(if is_workspace { "cargo test --workspace" } else { "cargo test" }, true);
    }
    if uses_pytest(files)? {
        let launcher =
            by_lock_file(files, &[("uv.lock", "uv run"), ("poetry.lock", "poetry run")])?;
        checks.add(&format!("{} pytest -q", launcher.unwrap_or("python3 -m")), true);
    }
    if files.exists("go.mod")? {
        checks.add("go vet ./...", false);
        checks.add("go test ./...", true);
    }
    if !checks.has_tests
        && let Some(target) = make_target(files)?
    {
        checks.add(&format!("make {target}"), true);
    }
    Ok(checks.commands)
}

/// For a project without any check: that the first touched files exist and, if Python, compile.
pub fn last_resort(touched: &[String]) -> Vec<String> {
    let mut commands = Vec::new();
    for path in touched.iter().take(LAST_RESORT_FILES) {
        let prefix = if path.starts_with('-') { "./" } else { "" };
        let word = shell::quote(&format!("{prefix}{path}"));
        commands.push(format!("test -f {word}"));
        if path.ends_with(".py") {
            commands.push(format!("python3 -m py_compile {word}"));
        }
    }
    commands
}

fn read(files: &dyn Files, path: &str) -> Result<Option<String>, Halt> {
    Ok(files.read(path)?.map(|text| normalized(&text)))
}

fn add_scripts(
    checks: &mut Checks,
    package: Option<Package>,
    files: &dyn Files,
) -> Result<(), Halt> {
    let mut scripts = vec!["typecheck", "lint", "test", "build"];
    scripts.retain(|name| match &package {
        Some(package) => package.script(name).is_some_and(is_check),
        // package.json does not parse. Running its `test` script will show the agent why.
        None => *name == "test",
    });
    if scripts.is_empty() {
        return Ok(());
    }
    let locks = [
        ("pnpm-lock.yaml", "pnpm"),
        ("yarn.lock", "yarn"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
    ];
    let manager = match package.as_ref().and_then(Package::manager) {
        Some(manager) => manager,
        None => by_lock_file(files, &locks)?.unwrap_or("npm"),
    };
    for name in scripts {
        checks.add(&format!("{manager} run {name}"), name == "test");
    }
    Ok(())
}

/// False for npm's placeholder script, which checks nothing, and for a watcher, which never ends.
fn is_check(script: &str) -> bool {
    let words = shell::flattened_commands(script).concat();
    let words: Vec<&str> = words.iter().flat_map(|word| word.split('=')).collect();
    let watches = words.iter().enumerate().any(|(at, word)| {
        matches!(*word, "--watch" | "--watchAll" | "--watch-all" | "--watch-path")
            && words.get(at + 1) != Some(&"false")
    });
    !(watches || script.trim().is_empty() || script.contains("no test specified"))
}

fn by_lock_file(
    files: &dyn Files,
    choices: &[(&str, &'static str)],
) -> Result<Option<&'static str>, Halt> {
    for (lock_file, choice) in choices {
        if files.exists(lock_file)? {
            return Ok(Some(choice));
        }
    }
    Ok(None)
}

fn without_comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| line.split('#').next()).map(str::trim)
}

/// Whether a TOML or INI file has this section, or one inside it.
fn has_section(text: &str, name: &str) -> bool {
    without_comments(text)
        .filter_map(|line| line.strip_prefix('[')?.strip_suffix(']')?.split('.').next())
        .any(|section| section.trim() == name)
}

fn uses_pytest(files: &dyn Files) -> Result<bool, Halt> {
    let mentions_pytest =
        |text: String| without_comments(&text).any(|line| line.contains("pytest"));
    Ok(read(files, "pyproject.toml")?.is_some_and(mentions_pytest)
        || files.exists("pytest.ini")?
        || files.exists("conftest.py")?
        || files.exists("tests/conftest.py")?
        || read(files, "tox.ini")?.is_some_and(|text| has_section(&text, "pytest"))
        || read(files, "setup.cfg")?.is_some_and(|text| has_section(&text, "tool:pytest")))
}

fn make_target(files: &dyn Files) -> Result<Option<&'static str>, Halt> {
    for name in makefile::NAMES {
        if let Some(text) = read(files, name)? {
            let mut makefile = Makefile::default();
            makefile.add(name, &text);
            return Ok(["test", "check"].into_iter().find(|target| makefile.has_target(target)));
        }
    }
    Ok(None)
}
