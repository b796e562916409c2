//! The checks that a project's files suggest.

mod ci;
mod ecosystems;
mod python;
mod scripts;
mod workspaces;

use super::*;
use afterturn::gate::discover::Survey;
use afterturn::machine::{Reply, StepResult};

/// Each part maps paths to their text, or to what the host's parser would make of them.
/// A path under `/bin` is an installed program.
fn discover(parts: &[Value]) -> Value {
    let files = parts.iter().cloned().fold(json!({}), with);
    let (mut survey, mut replies) = (Survey::default(), Vec::new());
    loop {
        replies = match survey.run(replies).unwrap() {
            StepResult::Decided { outcome } => return json!(outcome),
            StepResult::Needs { needs } => {
                needs.iter().map(|need| answer(&files, need.fact, &need.args)).collect()
            }
        };
    }
}

fn answer(files: &Value, fact: &str, args: &str) -> Reply {
    let args: Value = serde_json::from_str(args).unwrap();
    let path = args["path"].as_str().unwrap_or_default();
    let mut paths = files.as_object().unwrap().keys();
    let text = |path: &str| {
        files.get(path).map(|file| file.as_str().map_or(file.to_string(), str::to_owned))
    };
    let is_wanted = |path: &&String| {
        let mut globs = args["globs"].as_array().unwrap().iter();
        globs.any(|glob| glob_match::glob_match(glob.as_str().unwrap(), path))
            && text(path).unwrap().contains(args["containing"].as_str().unwrap_or_default())
    };
    Reply::Value(match fact {
        "exists" => json!(paths.any(|it| it == path || it.starts_with(&format!("{path}/")))),
        "readFile" => json!(text(path)),
        "readData" if files[path].is_string() => return Reply::Failure("bad syntax".to_owned()),
        "readData" => files[path].clone(),
        "listFiles" => json!(paths.filter(is_wanted).collect::<Vec<_>>()),
        _ => json!(files.get(format!("/bin/{}", args["name"].as_str().unwrap())).is_some()),
    })
}

#[track_caller]
fn finds(parts: &[Value], expected: &[&str]) {
    let line = |check: &Value| {
        let mut line = check["command"].as_str().unwrap().to_owned();
        if check["dir"] != "" {
            line += &format!(" | in {}", check["dir"].as_str().unwrap());
        }
        line + if check["on_copy"] == true { " | on a copy" } else { "" }
    };
    let checks = discover(parts)["checks"].take();
    assert_eq!(checks.as_array().unwrap().iter().map(line).collect::<Vec<_>>(), expected);
}

/// One field of each check.
fn field(parts: &[Value], name: &str) -> Value {
    discover(parts)["checks"].as_array().unwrap().iter().map(|check| check[name].clone()).collect()
}

fn empty(paths: &[&str]) -> Value {
    paths.iter().map(|path| (*path, "")).collect()
}

fn npm(scripts: Value) -> Value {
    json!({"package.json": {"scripts": scripts}})
}

fn ignored() -> Value {
    json!({".gitignore": "dist/\n"})
}

fn venv() -> Value {
    empty(&[".venv/bin/python"])
}

fn workflow(jobs: Value) -> Value {
    json!({".github/workflows/ci.yml": {"on": "push", "jobs": jobs}})
}

fn job(runs: &[&str]) -> Value {
    json!({"steps": runs.iter().map(|run| json!({"run": run})).collect::<Value>()})
}

fn ci(runs: &[&str]) -> Value {
    workflow(json!({"test": job(runs)}))
}
