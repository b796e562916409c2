//! What a file is, going by its path.

const CODE_EXTENSIONS: &[&str] = &[
    "astro", "bash", "bats", "c", "cc", "cjs", "clj", "cpp", "cs", "cts", "cxx", "dart", "erl",
    "ex", "exs", "fs", "go", "groovy", "h", "hpp", "hs", "java", "jl", "js", "jsx", "kt", "kts",
    "lua", "m", "mjs", "ml", "mm", "mts", "php", "pl", "pm", "ps1", "py", "pyi", "r", "rb", "rs",
    "scala", "sh", "sql", "svelte", "swift", "ts", "tsx", "vue", "zig", "zsh",
];
const BUILD_EXTENSIONS: &[&str] = &["cmake", "csproj", "gemspec", "gradle", "mk", "proto"];
const MANIFESTS: &[&str] = &[
    "cargo.toml",
    "cmakelists.txt",
    "composer.json",
    "deno.json",
    "gemfile",
    "gnumakefile",
    "go.mod",
    "justfile",
    "makefile",
    "package.json",
    "pom.xml",
    "pyproject.toml",
    "pytest.ini",
    "rakefile",
    "requirements.txt",
    "setup.cfg",
    "tox.ini",
    "tsconfig.json",
];
const TEST_DIRS: &[&str] = &["test", "tests", "__tests__", "spec", "specs"];
const TEST_DATA_DIRS: &[&str] = &[
    "fixture",
    "fixtures",
    "__fixtures__",
    "snapshots",
    "__snapshots__",
    "__mocks__",
    "testdata",
    "test-data",
    "test_data",
];
const INSTALLED_DIRS: &[&str] = &["node_modules", ".venv", "venv", "site-packages", "vendor"];
const NOTICES: &[&str] = &[
    "authors",
    "changelog",
    "changes",
    "contributing",
    "contributors",
    "copying",
    "licence",
    "license",
    "license-apache",
    "license-mit",
    "notice",
    "readme",
];

struct Path {
    lowercase: String,
}

impl Path {
    fn new(path: &str) -> Self {
        Self { lowercase: path.to_ascii_lowercase() }
    }

    fn extension(&self) -> &str {
        stem_and_extension(&self.lowercase).1
    }

    /// The lowercase directory names, innermost first.
    fn dirs(&self) -> impl Iterator<Item = &str> {
        self.lowercase.rsplit('/').skip(1)
    }

    fn is_under(&self, names: &[&str]) -> bool {
        self.dirs().any(|dir| names.contains(&dir))
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn stem_and_extension(path: &str) -> (&str, &str) {
    let name = file_name(path);
    name.rsplit_once('.').unwrap_or((name, ""))
}

/// Where `path` leads from `dir`, or `None` if that is outside the project or needs expanding.
pub fn join(dir: &str, path: &str) -> Option<String> {
    if path.starts_with(['/', '~']) || path.contains(['$', '`', '*']) {
        return None;
    }
    let mut parts = Vec::new();
    for part in dir.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Whether the path follows a convention for test code. Snapshots, fixtures and data do not.
pub fn is_test_file(path: &str) -> bool {
    let (stem, _) = stem_and_extension(path);
    let path = Path::new(path);
    let is_code = CODE_EXTENSIONS.contains(&path.extension()) && path.extension() != "sql";
    if !is_code || path.is_under(TEST_DATA_DIRS) || path.is_under(INSTALLED_DIRS) {
        return false;
    }
    let last_word = stem.rsplit(['.', '_', '-']).next().unwrap_or(stem);
    let named_after_class = ["cs", "groovy", "java", "kt", "php", "scala", "swift"]
        .contains(&path.extension())
        && ["Test", "Tests", "Spec", "IT"].iter().any(|suffix| stem.ends_with(suffix));
    path.is_under(TEST_DIRS)
        || path.extension() == "bats"
        || stem.starts_with("test_")
        || stem.starts_with("test-")
        || matches!(last_word, "test" | "tests")
        || last_word == "spec" && stem != "spec"
        || named_after_class
}

/// Whether it lies among the data that tests read, where a `package.json` is no setting.
pub fn is_fixture(path: &str) -> bool {
    Path::new(path).is_under(TEST_DATA_DIRS)
}

/// Test files, and Rust files, which keep unit tests beside the code.
pub fn may_declare_tests(path: &str) -> bool {
    is_test_file(path) || stem_and_extension(path).1 == "rs"
}

/// Whether the file is only for people to read.
pub fn is_documentation(path: &str) -> bool {
    let path = Path::new(path);
    let (stem, extension) = stem_and_extension(&path.lowercase);
    // Tests may compare against a file of any type.
    if path.is_under(TEST_DATA_DIRS) || path.is_under(&["test", "tests", "__tests__"]) {
        return stem == "readme" && extension == "md";
    }
    ["adoc", "asciidoc", "markdown", "md", "mdx", "rst"].contains(&extension)
        || NOTICES.contains(&stem) && matches!(extension, "" | "txt")
        || path.is_under(&["doc", "docs"])
            && ["gif", "jpeg", "jpg", "pdf", "png", "svg", "webp"].contains(&extension)
}

/// Whether the file is code or a build manifest.
pub fn is_source(path: &str) -> bool {
    let path = Path::new(path);
    CODE_EXTENSIONS.contains(&path.extension())
        || BUILD_EXTENSIONS.contains(&path.extension())
        || MANIFESTS.contains(&file_name(&path.lowercase))
}

/// Whether the file lies where builds and reports are usually written.
pub fn is_built(path: &str) -> bool {
    Path::new(path).is_under(&["build", "coverage", "dist", "htmlcov", "out", "target"])
}

/// Whether the name says that the script does the checking, rather than being what is checked.
pub fn is_check_script(path: &str) -> bool {
    let path = Path::new(path);
    let (stem, _) = stem_and_extension(&path.lowercase);
    let suggests_check = |word: &str| {
        matches!(word, "ci" | "spec" | "specs" | "rspec")
            || ["test", "check", "verify", "lint"].iter().any(|part| word.contains(part))
                && !matches!(word, "latest" | "checkout" | "checkpoint" | "checksum")
    };
    let in_check_dir =
        path.dirs().next().is_some_and(|dir| matches!(dir, "ci" | ".ci" | "test" | "tests"));
    !path.is_under(INSTALLED_DIRS)
        && (in_check_dir || stem.split(['.', '_', '-']).any(suggests_check))
}
