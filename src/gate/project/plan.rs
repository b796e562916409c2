//! Finds the commands in a plan's "Verification Commands" section.

use std::collections::BTreeSet;

use super::{normalized, shell};

/// Programs that mark a line as a command even though it is not set as code.
const PROGRAMS: &[&str] = &[
    "bash",
    "bats",
    "biome",
    "bun",
    "bundle",
    "cargo",
    "cd",
    "cmake",
    "composer",
    "ctest",
    "curl",
    "deno",
    "diff",
    "docker",
    "dotnet",
    "eslint",
    "flake8",
    "git",
    "go",
    "gradle",
    "grep",
    "html5validator",
    "jest",
    "just",
    "ls",
    "make",
    "mix",
    "mvn",
    "mypy",
    "node",
    "nox",
    "npm",
    "npx",
    "php",
    "phpunit",
    "pnpm",
    "poetry",
    "pyright",
    "pytest",
    "python",
    "python3",
    "rake",
    "rspec",
    "ruby",
    "ruff",
    "sh",
    "shellcheck",
    "swift",
    "test",
    "tox",
    "tsc",
    "uv",
    "vitest",
    "yarn",
    "zig",
];
/// Words that mark a line as a sentence, even though it starts with the name of a program.
const PROSE_WORDS: &[&str] = &[
    "a", "an", "are", "by", "each", "every", "in", "is", "it", "manually", "must", "passes",
    "should", "still", "succeeds", "sure", "that", "the", "then", "through", "to", "will", "with",
];
const SHELL_LANGUAGES: &[&str] = &["bash", "console", "sh", "shell", "shell-session", "zsh"];
/// The level given to a bold or plain label used as a heading. It is below all six of Markdown's,
/// so any real heading ends its section.
const LABEL_LEVEL: usize = 7;

/// The section's distinct commands, in order.
pub fn plan_commands(markdown: &str) -> Vec<String> {
    let markdown = normalized(markdown);
    let mut lines = markdown.lines().map(str::trim).peekable();
    let mut commands = Vec::new();
    let mut section_level = None;
    while let Some(line) = lines.next() {
        let item = without_list_marker(line);
        if let Some((fence, language)) = opening_fence(item) {
            let block: Vec<&str> = lines.by_ref().take_while(|l| !l.starts_with(fence)).collect();
            if section_level.is_some() {
                commands.extend(fenced_commands(&block, language));
            }
        } else if let Some(level) = heading_level(line, lines.peek().copied()) {
            section_level = section_level.filter(|section| level > *section);
            if is_section_title(line) {
                section_level.get_or_insert(level);
            }
        } else if section_level.is_some() {
            commands.extend(inline_commands(item, item != line));
        }
    }
    let mut seen = BTreeSet::new();
    commands.retain(|command| seen.insert(command.clone()));
    commands
}

fn is_section_title(line: &str) -> bool {
    let title = line.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase();
    title.strip_prefix("verification command").is_some_and(|rest| {
        let before_remark = rest.split('(').next().unwrap_or(rest);
        !before_remark.trim_start_matches('s').contains(char::is_alphabetic)
    })
}

fn heading_level(line: &str, next: Option<&str>) -> Option<usize> {
    let title = line.trim_start_matches('#');
    if title != line && title.starts_with(' ') {
        return Some(line.len() - title.len());
    }
    if !line.starts_with(|c: char| c.is_alphabetic()) && !line.starts_with("**") {
        return None;
    }
    let underlined =
        |mark| next.is_some_and(|next| next.len() > 2 && next.chars().all(|c| c == mark));
    let is_bold = line.starts_with("**") && line.trim_end_matches(':').ends_with("**");
    let is_label = is_bold || is_section_title(line);
    if underlined('=') {
        Some(1)
    } else if underlined('-') {
        Some(2)
    } else {
        (is_label && !line.contains('`')).then_some(LABEL_LEVEL)
    }
}

fn without_list_marker(line: &str) -> &str {
    let Some((marker, item)) = line.split_once([' ', '\t']) else { return line };
    let is_number =
        marker.strip_suffix(['.', ')']).is_some_and(|n| n.bytes().all(|b| b.is_ascii_digit()));
    if !is_number && !matches!(marker, "-" | "*" | "+") {
        return line;
    }
    let item = item.trim_start();
    ["[ ] ", "[x] ", "[X] "].iter().find_map(|tick| item.strip_prefix(tick)).unwrap_or(item)
}

fn opening_fence(line: &str) -> Option<(&str, &str)> {
    let language = line.trim_start_matches(['`', '~']);
    let fence = line.strip_suffix(language)?;
    (fence.len() >= 3 && !language.contains('`')).then_some((fence, language.trim()))
}

fn fenced_commands(block: &[&str], language: &str) -> Vec<String> {
    let is_shell = SHELL_LANGUAGES.contains(&language.to_ascii_lowercase().as_str());
    // Where there are prompts, the other lines are output.
    let has_prompts = block.iter().any(|line| line.starts_with("$ "));
    let joined = block.join("\n").replace("\\\n", "");
    let lines = joined.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let lines = lines.filter_map(|line| match language {
        _ if has_prompts => line.strip_prefix("$ "),
        "" | "text" => (is_bare_command(line) || has_option(line)).then_some(line),
        _ => is_shell.then_some(line),
    });
    // Each check gets its own shell, so lines that set one up are carried to those after them.
    let mut setup = String::new();
    let mut commands = Vec::new();
    for line in lines {
        let program = line.split(' ').next().unwrap_or(line);
        if ["cd", "export", "set", "source", "."].contains(&program) && !line.contains(['&', ';']) {
            setup += line.split(" #").next().unwrap_or(line).trim_end();
            setup += " && ";
        } else {
            commands.push(format!("{setup}{line}"));
        }
    }
    commands
}

fn inline_commands(text: &str, is_list_item: bool) -> Vec<String> {
    let text = text.trim_start_matches("$ ");
    if !text.contains('`') {
        return Vec::from_iter(is_bare_command(text).then(|| text.to_owned()));
    }
    let mut spans =
        text.split('`').skip(1).step_by(2).map(|span| span.trim().trim_start_matches("$ "));
    let stands_alone =
        text.starts_with('`') && text.ends_with('`') && text.matches('`').count() == 2;
    let words = text.to_ascii_lowercase();
    let forbids = ["do not ", "don't ", "never "].iter().any(|start| words.starts_with(start));
    let instructs = is_list_item || text.starts_with('`') || words.starts_with("run");
    if stands_alone {
        let is_command =
            |span: &&str| starts_with_program(span) || !span.is_empty() && !is_path(span);
        Vec::from_iter(spans.find(is_command).map(str::to_owned))
    } else if instructs && !forbids {
        spans
            .filter(|span| starts_with_program(span) || has_option(span))
            .map(str::to_owned)
            .collect()
    } else {
        Vec::new()
    }
}

fn starts_with_program(text: &str) -> bool {
    let program = text.split(' ').find(|word| !shell::is_assignment(word)).unwrap_or_default();
    let is_script = program.starts_with("./") || program.contains('/') && program.ends_with(".sh");
    is_script
        || program.contains("bin/")
        || PROGRAMS.contains(&program)
        || matches!(program, "export" | "source")
}

fn is_path(text: &str) -> bool {
    !text.contains(' ') && text.contains(['/', '.'])
}

/// A lowercase word with an option after it is a command, whatever the program.
fn has_option(text: &str) -> bool {
    let mut options = text.split(" -").skip(1).map(|option| option.trim_start_matches('-'));
    text.starts_with(|c: char| c.is_ascii_lowercase())
        && options.any(|option| option.starts_with(|c: char| c.is_ascii_alphabetic()))
}

/// Tells `make check` from `make sure that it works`.
fn is_bare_command(text: &str) -> bool {
    let unquoted = text.split(['"', '\'', '#']).next().unwrap_or(text);
    let ends_sentence =
        text.strip_suffix(['.', ':']).is_some_and(|t| t.ends_with(char::is_alphabetic));
    starts_with_program(text)
        && !ends_sentence
        && !unquoted.split(' ').any(|word| PROSE_WORDS.contains(&word))
}
