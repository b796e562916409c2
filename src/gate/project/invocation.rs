//! One program that a check starts, and the launchers in front of it.

use super::paths::file_name;
use super::shell;

/// Words after which another command follows.
const WRAPPERS: &[&str] = &[
    "!",
    "{",
    "bunx",
    "c8",
    "command",
    "cross-env",
    "do",
    "dotenv",
    "elif",
    "else",
    "env",
    "exec",
    "if",
    "nice",
    "npx",
    "nyc",
    "then",
    "time",
    "timeout",
    "until",
    "while",
    "xvfb-run",
];
const ENVIRONMENT_MANAGERS: &[&str] =
    &["bundle", "hatch", "npm", "pdm", "pipenv", "pnpm", "poetry", "uv", "yarn"];
/// The options of those launchers that take a value.
const LAUNCHER_OPTIONS: &[&str] = &[
    "--extra",
    "--from",
    "--group",
    "--only-group",
    "--package",
    "--python",
    "--source",
    "--with",
];
/// Python scripts that are known by their own names.
const RUNNERS: &[&str] = &["manage.py", "runtests.py"];
const PACKAGE_MANAGERS: &[&str] = &["bun", "npm", "pnpm", "yarn"];

#[derive(Clone)]
pub struct Invocation {
    /// Such as `TZ=UTC`, as shell text.
    pub assignments: Vec<String>,
    /// The program's name, without its folder or launchers, and its arguments.
    pub words: Vec<String>,
    /// The same, as shell text.
    pub spellings: Vec<String>,
    pub dir: String,
    /// It may do more than its words show, or they are not known until they are expanded.
    pub is_opaque: bool,
    /// If it fails, the commands after it do not run.
    pub halts: bool,
    /// The script that it is part of, where only that script's name says what it checks.
    pub part_of: Option<String>,
}

impl Invocation {
    /// `words` are those of one simple command on `line`.
    pub fn new(words: &[&str], line: &str, dir: &str) -> Self {
        // A glob that was not in quotes must stay out of them.
        let spelling = |word: &&str| match line.split_whitespace().any(|raw| raw == *word) {
            true => (*word).to_owned(),
            false => shell::quote(word),
        };
        let assignment = |word: &&str| {
            let (name, value) = word.split_once('=').filter(|_| shell::is_assignment(word))?;
            Some(format!("{name}={}", shell::quote(value)))
        };
        let own = without_launchers(words);
        let name = own.first().map(|program| file_name(program));
        Self {
            assignments: words[..words.len() - own.len()].iter().filter_map(assignment).collect(),
            words: name.iter().chain(own.iter().skip(1)).map(|word| (*word).to_owned()).collect(),
            spellings: own.iter().map(spelling).collect(),
            dir: dir.to_owned(),
            is_opaque: words.iter().any(|word| word.contains('$') || word.contains("{{")),
            halts: false,
            part_of: None,
        }
    }

    pub fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// What to call it in a message.
    pub fn name(&self) -> String {
        self.part_of.clone().unwrap_or_else(|| self.spellings.join(" "))
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &str> {
        self.words.iter().skip(1).map(String::as_str).filter(|word| !word.starts_with('-'))
    }

    /// Whether it has one of the options, with or without a value other than `false`.
    pub fn has_option(&self, options: &[&str]) -> bool {
        let is_on = |word: &&String| !word.ends_with("=false");
        self.words.iter().filter(is_on).any(|word| is_one_of(word, options))
    }

    /// For `yarn eslint`, once it is known that there is no such script.
    pub(super) fn without_package_manager(mut self) -> Self {
        const OWN: &[&str] = &[
            "add", "audit", "build", "ci", "i", "install", "pack", "publish", "test", "update",
            "upgrade", "version",
        ];
        let is_program = |word: &String| !word.starts_with('-') && !OWN.contains(&word.as_str());
        let at = 1 + usize::from(self.words.get(1).is_some_and(|word| word == "run"));
        if matches!(self.program(), "bun" | "pnpm" | "yarn")
            && self.words.get(at).is_some_and(is_program)
            && self.scripts_of_members().is_empty()
        {
            self.words.drain(..at);
            self.spellings.drain(..at);
        }
        self
    }

    /// The scripts that it runs in each package of a workspace, as `pnpm -r test` does.
    pub fn scripts_of_members(&self) -> Vec<&str> {
        const VALUED: &[&str] = &["--filter", "-F", "--include", "--exclude", "--from", "--scope"];
        const VERBS: &[&str] =
            &["run", "workspaces", "foreach", "run-many", "turbo", "lerna", "nx"];
        let (mut operands, mut words) = (Vec::new(), self.words.iter().map(String::as_str));
        while let Some(word) = words.next().filter(|word| *word != "--") {
            match word.split_once('=') {
                _ if VALUED.contains(&word) => _ = words.next(),
                Some(("--target" | "--targets", names)) => operands.extend(names.split(',')),
                _ if word.starts_with('-') => {}
                _ => operands.push(word),
            }
        }
        let by_pattern = self.has_option(&["--filter", "-F"])
            && self.words.iter().any(|word| word.contains('*'));
        let by_option = PACKAGE_MANAGERS.contains(&self.program())
            && (by_pattern
                || self.has_option(&["--workspaces", "-ws", "--ws", "-r", "--recursive"]));
        operands.drain(..usize::from(PACKAGE_MANAGERS.contains(&self.program())));
        let is_fan_out = match operands.as_slice() {
            ["exec" | "install" | "publish", ..] => false,
            ["turbo", ..] | ["lerna", "run", ..] | ["nx", "run-many", ..] => true,
            ["workspaces", "run" | "foreach", ..] => self.program() == "yarn",
            _ => by_option,
        };
        operands.retain(|word| is_fan_out && !VERBS.contains(word) && word.parse::<u8>().is_err());
        operands
    }
}

/// Whether the word is one of the options, alone or with `=` and a value.
pub fn is_one_of(word: &str, options: &[&str]) -> bool {
    options.contains(&word.split('=').next().unwrap_or(word))
}

/// The command that remains after assignments, shell keywords and launchers.
pub(super) fn without_wrappers<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    let is_option = |word: &str| word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    loop {
        words = match words {
            ["npm" | "pnpm" | "yarn", "run", ..] => return words,
            [tool, "run" | "exec", rest @ ..] if ENVIRONMENT_MANAGERS.contains(tool) => rest,
            [word, rest @ ..] if WRAPPERS.contains(word) || shell::is_assignment(word) => rest,
            [word, rest @ ..] if is_option(word) && !word.contains('/') => rest,
            _ => return words,
        };
    }
}

/// The same, for more launchers: `uv run --with rich python -m pytest` is `pytest`.
pub(super) fn without_launchers<'a>(mut words: &'a [&'a str]) -> &'a [&'a str] {
    let is_python = |word: &str| file_name(word).starts_with("python") || word == "py";
    loop {
        let rest = without_wrappers(words);
        let last_dropped = words[..words.len() - rest.len()].last();
        words = match rest {
            [_, rest @ ..] if last_dropped.is_some_and(|word| LAUNCHER_OPTIONS.contains(word)) => {
                rest
            }
            ["uvx", rest @ ..]
            | ["pipx" | "coverage", "run", rest @ ..]
            | ["pnpm" | "yarn", "dlx", rest @ ..]
            | ["bun", "x", rest @ ..] => rest,
            [python, rest @ ..] if is_python(python) && rest.first() != Some(&"-c") => {
                match rest.iter().take(4).position(|word| *word == "-m" || *word == "-Im") {
                    Some(at) => &rest[at + 1..],
                    None if rest.first().is_some_and(|it| RUNNERS.contains(&file_name(it))) => rest,
                    None => return &words[words.len() - rest.len() - 1..],
                }
            }
            _ => return rest,
        };
    }
}
