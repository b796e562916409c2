//! The project as discovery sees it.

use super::ci::Workflows;
use super::ecosystems::{ECOSYSTEMS, Ecosystem};
use super::workspace::{self, Package};
use crate::gate::project::{Files, file_name, is_fixture, join, normalized};
use crate::machine::{Fact, Facts, Halt};
use serde::Serialize;
use serde_json::Value;

/// Past this, a workspace is checked as a whole, by the commands at its root.
const MAX_MEMBERS: usize = 150;
/// Where builds usually put their output.
const OUTPUTS: &[&str] = &[
    ".next",
    ".nuxt",
    ".output",
    ".svelte-kit",
    "build",
    "cjs",
    "dist",
    "distribution",
    "es",
    "esm",
    "lib",
    "out",
    "target",
];
/// Folders of things that are made with the project, and are not part of it.
const SAMPLES: &[&str] = &[
    "bench",
    "benches",
    "benchmark",
    "benchmarks",
    "demo",
    "demos",
    "doc",
    "docs",
    "example",
    "examples",
    "fuzz",
    "playground",
    "playgrounds",
    "sample",
    "samples",
    "site",
    "templates",
    "vendor",
    "website",
    "www",
];

/// The files that match, leaving out what git ignores.
#[derive(Serialize)]
struct ListFiles<'a> {
    globs: Vec<&'a str>,
    containing: Option<&'a str>,
}

impl Fact for ListFiles<'_> {
    const NAME: &'static str = "listFiles";
    type Answer = Vec<String>;
}

#[derive(Serialize)]
struct HasProgram<'a> {
    name: &'a str,
}

impl Fact for HasProgram<'_> {
    const NAME: &'static str = "hasProgram";
    type Answer = bool;
}

pub struct Project<'a> {
    pub files: &'a Facts<'a>,
    /// The files that discovery may want and cannot name beforehand, sorted.
    pub listed: Vec<String>,
    pub workflows: Workflows,
    /// Of each ecosystem in turn.
    members: Vec<Vec<Package>>,
}

impl<'a> Project<'a> {
    pub fn open(files: &'a Facts<'a>) -> Result<Self, Halt> {
        let globs = ECOSYSTEMS.iter().flat_map(|ecosystem| ecosystem.globs.iter().copied());
        let globs = globs.chain([".github/workflows/*", "**/dist/*"]).collect();
        let mut listed = files.read(&ListFiles { globs, containing: None })?;
        listed.sort();
        let workflows = Workflows::read(files, &listed)?;
        Ok(Self { files, listed, workflows, members: Vec::new() })
    }

    pub fn with_members(self, members: Vec<Vec<Package>>) -> Self {
        let kept = |all: Vec<_>| if all.len() > MAX_MEMBERS { Vec::new() } else { all };
        Self { members: members.into_iter().map(kept).map(workspace::in_order).collect(), ..self }
    }

    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.members.iter().flatten()
    }

    /// Their folders, each after those that it needs.
    pub fn members_of(&self, ecosystem: &Ecosystem) -> impl Iterator<Item = &str> {
        let at = ECOSYSTEMS.iter().position(|other| other.manifests == ecosystem.manifests);
        at.and_then(|at| self.members.get(at)).into_iter().flatten().map(|one| one.dir.as_str())
    }

    pub fn exists(&self, dir: &str, name: &str) -> Result<bool, Halt> {
        self.files.exists(&path_of(dir, name))
    }

    /// The first of the names that is in the folder.
    pub fn first<'n>(&self, dir: &str, names: &[&'n str]) -> Result<Option<&'n str>, Halt> {
        let present = crate::machine::all(names.iter().map(|name| self.exists(dir, name)))?;
        Ok(names.iter().zip(present).find(|(_, exists)| *exists).map(|(name, _)| *name))
    }

    /// Empty when there is no such file.
    pub fn text(&self, dir: &str, name: &str) -> Result<String, Halt> {
        Ok(normalized(&Files::read(self.files, &path_of(dir, name))?.unwrap_or_default()))
    }

    /// Null when there is no such file, or it does not parse.
    pub fn data(&self, dir: &str, name: &str) -> Result<Value, Halt> {
        Ok(self.files.read_data(&path_of(dir, name))?.unwrap_or_default())
    }

    pub fn has_program(&self, name: &str) -> Result<bool, Halt> {
        self.files.read(&HasProgram { name })
    }

    pub fn files_with(&self, text: &str, glob: &str) -> Result<Vec<String>, Halt> {
        self.files.read(&ListFiles { globs: vec![glob], containing: Some(text) })
    }

    /// The folders of the listed files that have this name, but for the root.
    pub fn folders_of<'s>(&'s self, name: &'s str) -> impl Iterator<Item = &'s str> {
        self.listed.iter().filter_map(move |path| path.strip_suffix(name)?.strip_suffix('/'))
    }

    /// The folders just below the root that hold one of the manifests.
    pub fn folders_with(&self, manifests: &[&str]) -> Vec<String> {
        let is_manifest = |path: &&String| manifests.contains(&file_name(path));
        let folder = |path: &String| Some(path.rsplit_once('/')?.0.to_owned());
        let mut folders: Vec<_> =
            self.listed.iter().filter(is_manifest).filter_map(folder).collect();
        folders.retain(|dir| !dir.contains('/') && !is_sample(dir));
        folders.dedup();
        folders
    }

    /// Whether a build in the folder seems to write only what git ignores. Its `arguments` may
    /// name its output folder.
    pub fn ignores_output(&self, dir: &str, arguments: &[&str]) -> Result<bool, Halt> {
        let rules = self.text("", ".gitignore")? + "\n" + &self.text(dir, ".gitignore")?;
        let is_output = |step: &&str| OUTPUTS.contains(step);
        let ignored: Vec<_> =
            rules.lines().flat_map(|rule| rule.trim().split('/')).filter(is_output).collect();
        let named = arguments.iter().flat_map(|word| word.split(['/', '='])).filter(is_output);
        // `build` is more often a subcommand.
        let mut named = named.filter(|step| !matches!(*step, "build" | "cjs" | "es" | "esm"));
        let dist = path_of(dir, "dist") + "/";
        Ok(!ignored.is_empty()
            && named.all(|step| ignored.contains(&step))
            && !self.listed.iter().any(|path| path.starts_with(&dist)))
    }
}

pub fn path_of(dir: &str, name: &str) -> String {
    join(dir, name).unwrap_or_default()
}

pub fn is_sample(dir: &str) -> bool {
    is_fixture(&format!("{dir}/_")) || dir.split('/').any(|step| SAMPLES.contains(&step))
}

/// A value that is one text or a list of them.
pub fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        one => one.as_str().into_iter().collect(),
    }
}

/// The entries of a mapping. Any other value has none.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}
