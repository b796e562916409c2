//! Whether a file is product, test or check setting.

use crate::gate::project::{self, file_name};
use crate::gate::tree::{ChangeKind, FileChange, matches_any};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Settings of runners, linters, type checkers, coverage tools and package managers.
const SETTINGS: &[&str] = &[
    "{jest,vitest,vite,ava,playwright,cypress,eslint,prettier,stylelint,nyc}.config.*",
    "vitest.{workspace,projects}.*",
    "karma.conf.*",
    ".{mocharc,eslintrc,prettierrc,stylelintrc,oxlintrc,nycrc,c8rc,taprc,markdownlint}*",
    ".{eslint,prettier,stylelint}ignore",
    "{tsconfig,jsconfig}*.json",
    "{biome,deno}.json*",
    "{.npmrc,.yarnrc,.yarnrc.yml,bunfig.toml}",
    "{pytest,tox,mypy,.mypy,.pytest}.{ini,toml}",
    "{ruff,.ruff,ty}.toml",
    "{.flake8,.coveragerc,.pylintrc,pylintrc,pyrightconfig.json,noxfile.py}",
    "{clippy,.clippy,rustfmt,.rustfmt,nextest}.toml",
    ".golangci.*",
    "{.rspec,.rubocop.yml,.rubocop_todo.yml,.simplecov,.shellcheckrc}",
    "{phpunit,phpstan}.*",
    "checkstyle*.xml",
];
/// These also name dependencies or entry points, so only some of their keys concern checks.
const MANIFESTS: &[&str] = &["package.json", "pyproject.toml", "setup.cfg", "Cargo.toml"];
const TEST_SUPPORT: &[&str] = &[
    "**/conftest.py",
    "**/*.{snap,golden,ambr}",
    "**/{jest,vitest}.setup.*",
    "**/setupTests.*",
    "**/{test,tests,__tests__,spec,testdata,test-data,test_data}/**",
    "**/{__fixtures__,__snapshots__,__mocks__}/**",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// A Rust file keeps this role although its inline test modules are tests.
    Product,
    Test,
    Setting,
}

/// Globs that correct the guess of a file's role. The first of these lists that matches decides.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct FileRoles {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub product: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tests: Option<Vec<String>>,
}

#[derive(Clone, Default, Serialize, Deserialize, TS)]
pub struct FileRules {
    pub roles: FileRoles,
    /// The files whose scripts or recipes a check runs, and which the work has rewritten.
    pub scripts: Vec<String>,
}

impl FileRules {
    /// The role of each file. A package that comes or goes takes its own settings with it.
    pub fn roles_of(&self, changes: &[FileChange]) -> Vec<Role> {
        let is_own_code = |file: &FileChange| {
            file.change != ChangeKind::Modified
                && project::is_source(&file.path)
                && self.role_of(&file.path) == Role::Product
        };
        let packages = changes.iter().filter(|file| file.change != ChangeKind::Modified);
        let packages: Vec<_> = packages
            .filter_map(|file| file.path.rsplit_once('/'))
            .filter(|(_, name)| MANIFESTS.contains(name) && *name != "setup.cfg")
            .map(|(folder, _)| format!("{folder}/"))
            .filter(|folder| {
                changes.iter().any(|file| file.path.starts_with(folder) && is_own_code(file))
            })
            .collect();
        let role = |FileChange { path, change, .. }: &FileChange| match self.role_of(path) {
            Role::Setting
                if *change != ChangeKind::Modified
                    && packages.iter().any(|folder| path.starts_with(folder)) =>
            {
                Role::Product
            }
            role => role,
        };
        changes.iter().map(role).collect()
    }

    pub(super) fn role_of(&self, path: &str) -> Role {
        let among = |globs: &Option<Vec<String>>| matches_any(globs.iter().flatten(), path);
        let name = file_name(path);
        let is_support = || TEST_SUPPORT.iter().any(|glob| glob_match::glob_match(glob, path));
        match () {
            _ if among(&self.roles.product) => Role::Product,
            _ if among(&self.roles.settings) => Role::Setting,
            _ if among(&self.roles.tests) => Role::Test,
            _ if self.scripts.iter().any(|script| script == path) => Role::Setting,
            _ if project::is_documentation(path) && !is_support() => Role::Product,
            _ if project::is_fixture(path) && is_support() => Role::Test,
            _ if MANIFESTS.contains(&name) => Role::Setting,
            _ if SETTINGS.iter().any(|glob| glob_match::glob_match(glob, name)) => Role::Setting,
            _ if path.ends_with(".cargo/config.toml") => Role::Setting,
            _ if project::is_test_file(path) || is_support() => Role::Test,
            _ => Role::Product,
        }
    }
}

/// Whether a change to it can change which versions of the tools are installed.
pub(super) fn is_lockfile(path: &str) -> bool {
    let name = file_name(path);
    name.ends_with(".lock") || name.contains("-lock.") || matches!(name, "bun.lockb" | "go.sum")
}

/// Whether it decides how Afterturn judges, or whether a client calls it at all.
pub(super) fn is_policy(path: &str) -> bool {
    const GLOBS: &[&str] = &[
        "**/afterturn.{yaml,yml}",
        "**/.{claude,gemini}/settings{,.local}.json",
        "**/.codex/{hooks.json,config.toml}",
    ];
    GLOBS.iter().any(|glob| glob_match::glob_match(glob, path))
}
