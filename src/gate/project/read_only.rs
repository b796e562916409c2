//! Recognises shell commands that change nothing.

use super::shell::{self, Step};

/// Programs that no argument can make write.
const READERS: &[&str] = &[
    "[",
    "basename",
    "cat",
    "cd",
    "cmp",
    "column",
    "comm",
    "cut",
    "df",
    "diff",
    "dirname",
    "du",
    "echo",
    "egrep",
    "false",
    "fgrep",
    "grep",
    "head",
    "id",
    "jq",
    "ls",
    "md5sum",
    "nl",
    "od",
    "printenv",
    "ps",
    "pwd",
    "readlink",
    "realpath",
    "seq",
    "sha1sum",
    "sha256sum",
    "shasum",
    "sleep",
    "stat",
    "tac",
    "tail",
    "test",
    "tr",
    "true",
    "type",
    "uname",
    "wc",
    "which",
    "whoami",
];
const GIT_READERS: &[&str] = &[
    "blame",
    "cat-file",
    "check-ignore",
    "describe",
    "diff",
    "diff-tree",
    "for-each-ref",
    "grep",
    "log",
    "ls-files",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "shortlog",
    "show",
    "show-ref",
    "status",
];
const SERVICE_READERS: &[&str] = &["describe", "get", "images", "inspect", "logs", "ps", "status"];
const EDITORS: &[&str] =
    &["apply_patch", "cp", "ln", "mv", "patch", "rm", "tee", "touch", "truncate"];
const GIT_EDITORS: &[&str] = &[
    "am",
    "apply",
    "checkout",
    "cherry-pick",
    "merge",
    "mv",
    "rebase",
    "reset",
    "restore",
    "revert",
    "rm",
];
const GIT_LISTING_OPTIONS: &[&str] =
    &["-a", "-r", "-v", "-vv", "-l", "--all", "--list", "--remotes", "--show-current", "--verbose"];
const FIND_ACTIONS: &[&str] =
    &["-delete", "-exec", "-execdir", "-ok", "-okdir", "-fls", "-fprint", "-fprint0", "-fprintf"];
const VERSIONED_TOOLS: &[&str] = &[
    "bun", "cargo", "git", "make", "node", "npm", "pnpm", "python", "python3", "ruby", "rustc",
    "yarn",
];

/// True only when the command is known to change nothing.
pub fn is_read_only(shell_command: &str) -> bool {
    let script = shell::split(shell_command);
    let only_reads = |step: &Step| match step {
        Step::Run(words) => only_reads(words, script.expands),
        Step::EnterSubshell | Step::LeaveSubshell => true,
    };
    !script.has_hidden_effects && !script.steps.is_empty() && script.steps.iter().all(only_reads)
}

/// True only when the command is plainly meant to change files.
pub fn edits_files(shell_command: &str) -> bool {
    let script = shell::split(shell_command);
    let edits = |step: &Step| {
        let Step::Run(words) = step else { return false };
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        match words.as_slice() {
            ["git", command, ..] => GIT_EDITORS.contains(command),
            ["sed" | "perl", args @ ..] => has_option(args, "i", &["--in-place"]),
            ["cat" | "echo" | "printf", ..] => script.has_hidden_effects,
            [program, args @ ..] => {
                EDITORS.contains(program) || has_option(args, "", &["--fix", "--write"])
            }
            [] => false,
        }
    };
    script.steps.iter().any(edits)
}

fn only_reads(words: &[String], expands: bool) -> bool {
    // Other variables, such as PATH or GIT_EXTERNAL_DIFF, can change what runs.
    let sets_display = |word: &&str| {
        word.split_once('=').is_some_and(|(name, _)| matches!(name, "LANG" | "LC_ALL" | "NO_COLOR"))
    };
    let words: Vec<&str> = words.iter().map(String::as_str).skip_while(sets_display).collect();
    let Some((&program, args)) = words.split_first() else { return false };
    let program = program.trim_start_matches("/usr/bin/").trim_start_matches("/bin/");
    match program {
        _ if READERS.contains(&program) => true,
        // The programs below write when given certain options, and `$VAR` could expand to one.
        _ if expands => false,
        _ if args == ["--version"] => VERSIONED_TOOLS.contains(&program),
        "date" => args.iter().all(|arg| arg.starts_with('+') || *arg == "-u"),
        "env" => args.is_empty(),
        "command" => args.first() == Some(&"-v"),
        "printf" => !has_option(args, "v", &[]),
        "file" => !has_option(args, "C", &["--co"]),
        "find" => !args.iter().any(|arg| FIND_ACTIONS.contains(arg)),
        "rg" => !args.iter().any(|arg| {
            matches!(arg.split_once('=').map_or(*arg, |(name, _)| name), "--pre" | "--hostname-bin")
        }),
        "sort" => !has_option(args, "o", &["--o", "--co"]),
        "tree" => !has_option(args, "oR", &[]),
        // A second operand is the output file.
        "uniq" => args.iter().filter(|arg| **arg == "-" || !arg.starts_with('-')).count() < 2,
        "sed" => sed_only_prints(args),
        "git" => git_only_reads(args),
        "docker" | "podman" | "kubectl" | "systemctl" => {
            args.first().is_some_and(|command| SERVICE_READERS.contains(command))
        }
        _ => false,
    }
}

/// Whether any argument is one of these short options, or a long option with one of these
/// prefixes. Prefixes are needed because programs accept long options abbreviated.
fn has_option(args: &[&str], letters: &str, long_prefixes: &[&str]) -> bool {
    args.iter().any(|arg| {
        if arg.starts_with("--") {
            return long_prefixes.iter().any(|prefix| arg.starts_with(prefix));
        }
        arg.starts_with('-') && arg.chars().any(|c| letters.contains(c))
    })
}

/// A sed script can write files and run commands, so only addresses with `p`, `d`, `q` or `=` pass.
fn sed_only_prints(args: &[&str]) -> bool {
    let mut operands =
        args.iter().filter(|arg| !["-n", "-E", "-r", "-nE", "-En", "--quiet"].contains(arg));
    let Some(script) = operands.next() else { return false };
    let (mut in_pattern, mut escaped) = (false, false);
    let prints = script.chars().all(|c| {
        let allowed = in_pattern || c.is_ascii_digit() || "/,;$+~! pdq=".contains(c);
        in_pattern ^= c == '/' && !escaped;
        escaped = c == '\\' && !escaped;
        // Some seds let a bracket expression hold an unescaped slash.
        allowed && c != '['
    });
    prints && !in_pattern && operands.all(|file| !file.starts_with('-'))
}

fn git_only_reads(mut args: &[&str]) -> bool {
    while let ["--no-pager" | "-P", rest @ ..] | ["-C", _, rest @ ..] = args {
        args = rest;
    }
    match args {
        _ if has_option(args, "O", &["--ou", "--op", "--ext-"]) => false,
        ["branch" | "tag" | "remote", options @ ..] => {
            options.iter().all(|option| GIT_LISTING_OPTIONS.contains(option))
        }
        ["stash" | "worktree", "list" | "show", ..] | ["config", "--get" | "--list", ..] => true,
        [subcommand, ..] => GIT_READERS.contains(subcommand),
        [] => false,
    }
}
