//! A work tree in memory, which answers the gate's questions about files.

use afterturn::gate::project::may_declare_tests;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

type Files = BTreeMap<String, String>;

#[derive(Clone, Default)]
pub struct Project {
    pub files: Files,
    /// Version control tracks every other file.
    pub untracked: BTreeSet<String>,
    /// What an HTML parser would find, by path: `{heading, chapters}`.
    pub pages: BTreeMap<String, Value>,
    /// The files behind each fingerprint given out, whose place here is that fingerprint.
    trees: Vec<Files>,
}

impl Project {
    pub fn write(&mut self, path: &str, text: &str) {
        self.files.insert(path.to_owned(), text.to_owned());
    }

    pub fn write_untracked(&mut self, path: &str, text: &str) {
        self.write(path, text);
        self.untracked.insert(path.to_owned());
    }

    pub fn write_page(&mut self, path: &str, page: Value) {
        self.write(path, &page.to_string());
        self.pages.insert(path.to_owned(), page);
    }

    pub fn remove(&mut self, path: &str) {
        self.files.remove(path).expect("no such file");
        self.pages.remove(path);
    }

    /// `None` for a fact that is not about the project.
    pub(super) fn answer(&mut self, fact: &str, args: &Value) -> Option<Value> {
        let path = args["path"].as_str().unwrap_or_default();
        Some(match fact {
            "fingerprint" => json!(self.fingerprint()),
            "changes" => self.changes(self.tree(&args["from"])?, self.tree(&args["to"])?),
            "readFile" => json!(self.files.get(path)),
            "exists" => {
                let folder = format!("{}/", path.trim_end_matches('/'));
                json!(self.files.keys().any(|file| file == path || file.starts_with(&folder)))
            }
            "pages" => {
                let page = |path: &Value| json!(self.pages.get(path.as_str().unwrap()));
                args["paths"].as_array()?.iter().map(page).collect()
            }
            _ => return None,
        })
    }

    fn fingerprint(&mut self) -> String {
        if !self.trees.contains(&self.files) {
            self.trees.push(self.files.clone());
        }
        self.trees.iter().position(|tree| *tree == self.files).unwrap().to_string()
    }

    fn tree(&self, fingerprint: &Value) -> Option<&Files> {
        self.trees.get(fingerprint.as_str()?.parse::<usize>().ok()?)
    }

    fn changes(&self, from: &Files, to: &Files) -> Value {
        let paths: BTreeSet<_> = from.keys().chain(to.keys()).collect();
        let change = |path: &String| {
            let tests = |files: &Files| {
                let text = files.get(path).filter(|_| may_declare_tests(path));
                text.map(|text| declared_tests(text))
            };
            json!({
                "path": path,
                "change": match (from.get(path), to.get(path)) {
                    (None, _) => "added",
                    (_, None) => "deleted",
                    _ => "modified",
                },
                "tracked": !self.untracked.contains(path),
                "tests_before": tests(from),
                "tests_after": tests(to),
            })
        };
        paths.into_iter().filter(|path| from.get(*path) != to.get(*path)).map(change).collect()
    }
}

/// Stands in for the host's parser, for tests of one line each in Python or Go.
fn declared_tests(text: &str) -> Vec<String> {
    let is_conditional = text.contains("importorskip") || text.starts_with("//go:build");
    let suffix = if is_conditional { " (conditional)" } else { "" };
    let with_previous = text.lines().zip([""].into_iter().chain(text.lines()));
    with_previous
        .filter(|(_, previous)| !previous.contains("mark.skip"))
        .filter_map(|(line, _)| line.strip_prefix("def ").or(line.strip_prefix("func ")))
        .filter_map(|rest| Some(format!("{}{suffix}", rest.split_once('(')?.0)))
        .collect()
}
