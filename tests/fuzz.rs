//! Mutated check output, project files, JSON and journals.
#![cfg(not(target_arch = "wasm32"))]

mod support;

use afterturn::error::ErrorCode;
use afterturn::gate::output::{CheckKind, CheckOutcome, Exit, Reader, Reading, Stream};
use afterturn::gate::project::{self, Files};
use afterturn::machine::Halt;
use afterturn::replay::Replay;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::Value;
use support::mutation::{config, mutated};

const RUNNERS: &str = include_str!("fixtures/outputs/runners.jsonl");
const JOURNAL: &str = include_str!("fixtures/format-1/journal.jsonl");

fn outputs() -> impl Strategy<Value = String> {
    let mut samples = Vec::new();
    for line in RUNNERS.lines() {
        let runner: Value = serde_json::from_str(line).unwrap();
        for run in [&runner["passing"], &runner["failing"], &runner["empty"][0]] {
            samples.push(["stdout", "stderr"].map(|key| run[key].as_str().unwrap_or("")).concat());
        }
    }
    mutated(samples, "gate/output")
}

/// `sizes` are those of the first chunks.
fn reading(command: &str, output: &str, code: i32, sizes: &[usize]) -> Reading {
    let mut reader = Reader::new(command, CheckKind::of(command));
    let mut rest = output.as_bytes();
    for &size in sizes.iter().chain(&[usize::MAX]) {
        let (chunk, after) = rest.split_at(size.min(rest.len()));
        reader.push(Stream::Stdout, chunk);
        rest = after;
    }
    reader.finish(&Exit { exit_code: Some(code), ..Exit::default() })
}

const MAKEFILE: &str = "T := a $(U)\nU ?= ${T}\ninclude more.mk\nifeq ($(T),a)\nV += b\nelse\ndefine W\nx\nendef\nendif\n.PHONY: test\ntest: lint $(T) ; true\n\t@$(MAKE) -C sub check \\\n\t  && sh run.sh # x\nlint:\n\tnpm run lint\n%.o: %.c\n\tcc $<\n";
const PACKAGE: &str = r#"{"packageManager": "pnpm@9", "workspaces": ["a/*"], "scripts": {"pretest": "npm run lint", "test": "CI=1 sh run.sh && make test", "lint": "run-s 'lint:*'", "lint:js": "eslint ."}}"#;
const COMMANDS: [&str; 5] = [
    "make -j2 test",
    "cd sub && env A='b c' npm test -- --run 2>&1 | tee log",
    "#!/bin/sh\nset -e\n. ./more.sh\nif true; then bash -c \"make $(echo test)\"; fi\n",
    "git log --oneline | grep -v 'x' ; cat a > /dev/null",
    "## Verification\n- `npm test`\n```sh\n$ make test \\\n  -k\n```\n",
];

fn project_text(samples: &[&str]) -> impl Strategy<Value = String> + use<> {
    mutated(samples.iter().map(|&text| text.to_owned()).collect(), "gate/project")
}

fn as_windows_saves(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// A makefile, a package and a script, which every folder has.
struct Tree([String; 3]);

impl Files for Tree {
    fn exists(&self, path: &str) -> Result<bool, Halt> {
        Ok(self.read(path)?.is_some())
    }

    fn read(&self, path: &str) -> Result<Option<String>, Halt> {
        let mut files = ["Makefile", "package.json", ".sh"].iter().zip(&self.0);
        Ok(files.find(|(name, _)| path.ends_with(*name)).map(|(_, text)| text.clone()))
    }

    fn read_lines(&self, path: &str, _: &[&str]) -> Result<Option<String>, Halt> {
        self.read(path)
    }
}

fn journal_lines() -> impl Strategy<Value = (usize, String)> {
    let lines = JOURNAL.lines().enumerate();
    let edited =
        |(index, line): (usize, &str)| (Just(index), mutated(vec![line.into()], "machine"));
    prop::strategy::Union::new(lines.map(edited))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn fuzzed_output_reads_the_same_in_any_chunks_and_never_hides_a_failure(
        output in outputs(),
        command in select(vec!["npm test", "pytest", "cargo test", "go test", "tsc", "make"]),
        code in select(vec![0, 1, 5, 127]),
        sizes in vec(0..40usize, 0..200),
    ) {
        let whole = reading(command, &output, code, &[]);
        prop_assert_eq!(&reading(command, &output, code, &sizes), &whole);
        prop_assert!(code == 0 || whole.outcome != CheckOutcome::Passed);
        prop_assert!(whole.excerpt.len() <= 2_000 && whole.failing_tests.len() <= 200);
        for line in whole.failing_tests.iter().chain([&whole.detail]) {
            prop_assert!(!line.contains(char::is_control), "{line:?}");
        }
    }

    #[test]
    fn fuzzed_projects_define_the_same_checks_however_they_are_saved(
        files in (project_text(&[MAKEFILE]), project_text(&[PACKAGE]), project_text(&COMMANDS)),
        command in project_text(&COMMANDS),
    ) {
        let plain = <[String; 3]>::from(files).map(|text| text.replace('\r', ""));
        let saved = plain.clone().map(|text| as_windows_saves(&text));
        let read = |tree: Tree| {
            let defined = [&command, "make test"].map(|c| project::definitions(c, "", &tree).ok());
            (project::derive(&tree).ok().unwrap(), defined, project::plan_commands(&tree.0[2]))
        };
        prop_assert_eq!(read(Tree(saved)), read(Tree(plain)));
    }

    #[test]
    fn fuzzed_commands_do_not_hide_one_that_writes(command in project_text(&COMMANDS)) {
        let writes = format!("rm a; {command}");
        prop_assert!(!project::is_read_only(&writes));
    }

    #[test]
    fn fuzzed_journals_are_refused_or_replayed_and_show_a_changed_decision(
        (index, line) in journal_lines(), moved in any::<[Index; 2]>(), is_text in any::<bool>(),
    ) {
        let mut lines: Vec<_> = JOURNAL.lines().map(str::to_owned).collect();
        let recorded: Value = serde_json::from_str(&lines[index]).unwrap();
        lines[index] = if is_text { line } else { with_a_value_moved(&recorded, moved) };
        let mut replay = Replay::new(Value::Null).unwrap();
        for (at, line) in lines.iter().enumerate() {
            let Ok(step) = replay.take(line).inspect_err(|e| assert_ne!(e.code, ErrorCode::Internal))
            else {
                prop_assert!(at >= index);
                break;
            };
            if at == index && recorded["decision"]["status"] != step.recorded.status {
                prop_assert!(step.differs);
            }
            if step.ends.is_some() {
                break;
            }
        }
    }
}

/// Still JSON, which an edit of the text seldom leaves.
fn with_a_value_moved(entry: &Value, [from, to]: [Index; 2]) -> String {
    fn pointers(value: &Value, at: String) -> Vec<String> {
        let inner: Vec<(String, &Value)> = match value {
            Value::Object(fields) => {
                fields.iter().map(|(key, v)| (key.replace('/', "~1"), v)).collect()
            }
            Value::Array(items) => {
                items.iter().enumerate().map(|(n, v)| (n.to_string(), v)).collect()
            }
            _ => Vec::new(),
        };
        let inner = inner.iter().flat_map(|(key, value)| pointers(value, format!("{at}/{key}")));
        inner.chain([at.clone()]).collect()
    }
    let (all, mut edited) = (pointers(entry, String::new()), entry.clone());
    let mut values: Vec<_> = all.iter().map(|at| entry.pointer(at).unwrap().clone()).collect();
    values.extend(std::iter::repeat_n(Value::from(u64::MAX), all.len() / 2));
    *edited.pointer_mut(to.get::<String>(&all)).unwrap() = from.get(&values).clone();
    edited.to_string()
}
