//! Reads the names that a project's task runners define: package scripts, make targets, just recipes, Taskfile tasks
//! and Cargo packages.

use super::json::{self, Comments};
use super::node::{Node, Value};
use super::{Span, lines, path, toml, yaml};

/// A program that runs the targets that a file in the project defines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Runner {
    /// npm, pnpm, yarn or bun.
    Node,
    Make,
    Just,
    Task,
    Cargo,
}

impl Runner {
    pub const ALL: [Self; 5] = [Self::Node, Self::Make, Self::Just, Self::Task, Self::Cargo];

    /// Returns the names of the files in which the runner looks for its targets.
    pub fn file_names(self) -> &'static [&'static str] {
        match self {
            Self::Node => &["package.json"],
            Self::Make => &["Makefile", "makefile", "GNUmakefile"],
            Self::Just => &["justfile", "Justfile", ".justfile"],
            Self::Task => &[
                "Taskfile.yml",
                "Taskfile.yaml",
                "taskfile.yml",
                "taskfile.yaml",
                "Taskfile.dist.yml",
                "Taskfile.dist.yaml",
            ],
            Self::Cargo => &["Cargo.toml"],
        }
    }

    pub fn of_file(file: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|runner| runner.file_names().contains(&path::name(file)))
    }

    /// Returns the runner whose included files usually have this file's extension.
    pub fn of_included_file(file: &str) -> Option<Self> {
        match path::extension(file)? {
            "mk" | "make" => Some(Self::Make),
            "just" => Some(Self::Just),
            _ => None,
        }
    }

    /// Returns the runner's own word for a target.
    pub fn target_noun(self) -> &'static str {
        match self {
            Self::Node => "script",
            Self::Make => "target",
            Self::Just => "recipe",
            Self::Task => "task",
            Self::Cargo => "package",
        }
    }
}

/// What one file defines.
#[derive(Default)]
pub struct TaskFile {
    pub targets: Vec<TaskDefinition>,
    /// The package's name, in a `package.json`.
    pub package_name: Option<(String, Span)>,
    /// The packages that a `package.json` depends on. Each may install a program.
    pub dependencies: Vec<String>,
    /// The files whose targets count as this file's own, as they are written.
    pub includes: Vec<String>,
    /// Whether the file may define any other target, because it computes names or does not parse.
    pub may_define_more: bool,
}

pub struct TaskDefinition {
    /// The name, in which a `*` stands for any text.
    pub name: String,
    pub span: Span,
}

impl TaskDefinition {
    pub fn matches(&self, name: &str) -> bool {
        match (self.name.split_once('*'), self.name.rsplit_once('*')) {
            (Some((start, _)), Some((_, end))) => name.starts_with(start) && name.ends_with(end),
            _ => self.name == name,
        }
    }
}

impl TaskFile {
    pub fn parse(runner: Runner, text: &str) -> Self {
        let mut file = Self::default();
        let whole_text = lines::after_bom(text)..text.len();
        match runner {
            Runner::Node => file.read_tree(json::parse(text, Comments::Allowed).ok(), Self::read_package),
            Runner::Task => file.read_tree(yaml::parse(text, whole_text).ok(), Self::read_taskfile),
            Runner::Cargo => file.read_tree(toml::parse(text).ok(), Self::read_cargo_manifest),
            Runner::Make => {
                lines::lines(text, whole_text).for_each(|line| file.read_make_line(&text[line.span.clone()], line.span))
            }
            Runner::Just => {
                lines::lines(text, whole_text).for_each(|line| file.read_just_line(&text[line.span.clone()], line.span))
            }
        }
        file
    }

    /// Whether two versions of a file define the same names, wherever those are in the text.
    pub fn defines_the_same_as(&self, other: &Self) -> bool {
        let names = |file: &Self| Vec::from_iter(file.targets.iter().map(|target| target.name.clone()));
        let package_name = |file: &Self| file.package_name.clone().map(|(name, _)| name);
        names(self) == names(other)
            && package_name(self) == package_name(other)
            && self.dependencies == other.dependencies
            && self.includes == other.includes
            && self.may_define_more == other.may_define_more
    }

    fn add(&mut self, name: impl Into<String>, span: &Span) {
        self.targets.push(TaskDefinition {
            name: name.into(),
            span: span.clone(),
        });
    }

    fn read_tree(&mut self, root: Option<Node>, read: fn(&mut Self, &Node)) {
        match root {
            Some(root) => read(self, &root),
            None => self.may_define_more = true,
        }
    }

    fn read_package(&mut self, root: &Node) {
        let fields = |key| root.get(key).into_iter().flat_map(Node::fields);
        fields("scripts").for_each(|script| self.add(&script.key, &script.key_span));
        self.dependencies = fields("dependencies")
            .chain(fields("devDependencies"))
            .map(|field| field.key.clone())
            .collect();
        self.package_name = root
            .get("name")
            .and_then(|node| Some((node.as_text()?.to_owned(), node.span.clone())));
    }

    fn read_cargo_manifest(&mut self, root: &Node) {
        if let Some(node) = root.get_by_dotted_path("package.name") {
            self.add(node.as_text().unwrap_or("*"), &node.span);
        }
    }

    fn read_taskfile(&mut self, root: &Node) {
        let fields = |key| root.get(key).into_iter().flat_map(Node::fields);
        let aliases = |node: &Node| -> Vec<String> {
            node.get("aliases")
                .into_iter()
                .flat_map(Node::texts)
                .map(|(alias, _)| alias.to_owned())
                .collect()
        };
        for task in fields("tasks") {
            self.add(&task.key, &task.key_span);
            aliases(&task.node)
                .into_iter()
                .for_each(|alias| self.add(alias, &task.key_span));
        }
        for include in fields("includes") {
            self.may_define_more |= include
                .node
                .get("flatten")
                .is_some_and(|node| node.value == Value::Boolean(true));
            for namespace in aliases(&include.node).into_iter().chain([include.key.clone()]) {
                self.add(format!("{namespace}:*"), &include.key_span);
                self.add(namespace, &include.key_span);
            }
        }
    }

    fn read_make_line(&mut self, line: &str, span: Span) {
        if line.starts_with('\t') {
            return;
        }
        let line = line.split('#').next().unwrap_or_default().trim();
        match line.split_once([' ', '\t']) {
            Some(("include" | "-include" | "sinclude", files)) => {
                self.includes.extend(files.split_whitespace().map(String::from))
            }
            _ if line.contains("$(eval") => self.may_define_more = true,
            // A list of targets may go on in the next line, and a backslash may put a colon into a name.
            _ if line.contains("\\:") || line.ends_with('\\') && !line.contains([':', '=']) => {
                line.split_whitespace()
                    .for_each(|name| self.add(name.trim_end_matches(':').replace("\\:", ":"), &span));
            }
            _ => {
                for name in make_targets(line) {
                    self.may_define_more |= name.contains('$') && !name.contains(['/', '.']) || name == ".DEFAULT";
                    self.add(name.replace('%', "*"), &span);
                }
            }
        }
    }

    fn read_just_line(&mut self, line: &str, span: Span) {
        let mut words = line.split_whitespace();
        match (words.next(), words.next()) {
            _ if line.starts_with([' ', '\t']) => {}
            (Some("import" | "import?"), Some(file)) if file.starts_with(['"', '\'']) => {
                self.includes.push(file.trim_matches(['"', '\'']).into())
            }
            (Some("mod" | "mod?"), Some(module)) if !line.contains(':') => {
                self.add(module, &span);
                self.add(format!("{module}::*"), &span);
            }
            (Some("alias"), Some(alias)) if line.contains(":=") => {
                self.add(alias.split(':').next().unwrap_or(alias), &span)
            }
            _ => just_recipe(line).into_iter().for_each(|name| self.add(name, &span)),
        }
    }
}

/// Returns the targets of the rule that starts on this line of a makefile.
fn make_targets(line: &str) -> impl Iterator<Item = &str> {
    let rule = line.split_once(':').filter(|(targets, rest)| {
        let is_function_call =
            targets.starts_with("$(") && targets.split(')').next().is_some_and(|call| call.contains(' '));
        !targets.contains('=') && !rest.trim_start_matches(':').starts_with('=') && !is_function_call
    });
    rule.into_iter().flat_map(|(targets, _)| targets.split_whitespace())
}

fn just_recipe(line: &str) -> Option<&str> {
    let name = line.trim_start_matches('@').split([' ', ':']).next()?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    (is_name && line.contains(':') && !line.contains(":=")).then_some(name)
}

/// Returns the scripts and the package name that one line of a `package.json` appears to define.
fn names_in_json_line(line: &str) -> Vec<&str> {
    let is_version = |value: &str| {
        value.starts_with(|c: char| c.is_ascii_digit() || "^~*<>=".contains(c))
            || value
                .split(' ')
                .next()
                .is_some_and(|word| word.contains(':') || word == "latest")
    };
    let pieces: Vec<&str> = line.split('"').collect();
    let pairs = pieces.windows(3).filter(|pair| pair[1].trim() == ":");
    pairs
        .filter_map(|pair| {
            if pair[0] == "name" {
                Some(pair[2])
            } else {
                (!is_version(pair[2])).then_some(pair[0])
            }
        })
        .collect()
}

/// Returns the targets and packages that one line of a file appears to define, judged without the lines around it.
pub fn names_defined_by_line(runner: Runner, line: &str) -> Vec<&str> {
    let name = match runner {
        Runner::Node => return names_in_json_line(line),
        Runner::Make => make_targets(line)
            .next()
            .filter(|_| !line.starts_with(['\t', '#', '.'])),
        Runner::Just => just_recipe(line),
        Runner::Task => {
            let key = line.strip_prefix("  ").and_then(|key| key.trim_end().strip_suffix(':'));
            key.map(|name| name.trim_matches(['"', '\'']))
                .filter(|name| !name.contains(' '))
        }
        Runner::Cargo => line
            .strip_prefix("name = \"")
            .and_then(|rest| rest.trim_end().strip_suffix('"')),
    };
    Vec::from_iter(name)
}
