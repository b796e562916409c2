//! Reads the tasks of a Taskfile, once the host has parsed its YAML.

use serde_json::Value;

pub const NAMES: [&str; 4] = ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "taskfile.yaml"];

/// The task's commands, with a `task` command for each task that it depends on or calls.
pub fn commands(taskfile: &Value, name: &str) -> Option<Vec<String>> {
    let task = taskfile["tasks"].get(name)?;
    let listed = |value: &'_ Value| match value {
        Value::Array(items) => items.clone(),
        one => vec![one.clone()],
    };
    let call = |step: &Value| Some(format!("task {}", step.as_str().or(step["task"].as_str())?));
    let command = |step: &Value| match step.as_str().or(step["cmd"].as_str()) {
        Some(command) => Some(command.replace("{{.CLI_ARGS}}", "")),
        None => call(step),
    };
    let (dependencies, steps) = (listed(&task["deps"]), listed(task.get("cmds").unwrap_or(task)));
    Some(dependencies.iter().filter_map(call).chain(steps.iter().filter_map(command)).collect())
}
