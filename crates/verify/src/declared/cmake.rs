//! The targets of a CMake project under `-DUSE_HIP=ON`, each with its sources and flags.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use rocready_syntax::build::{cmake_commands, is_one_of};

use super::{Branches, UNKNOWN};
use crate::includes::{Ported, normal};

/// A longer value is unknown.
const MAX_VALUE_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Project {
    variables: HashMap<String, String>,
    /// For every target of the folder.
    flags: Vec<String>,
    targets: Vec<Target>,
    /// To which `UseHIP.cmake` raises an older one.
    least_standard: String,
}

#[derive(Clone, Default)]
struct Target {
    name: String,
    sources: Vec<PathBuf>,
    flags: Vec<String>,
    /// What those that link it get.
    passed_on: Vec<String>,
    libraries: Vec<String>,
}

impl Project {
    pub fn with_folder(mut self, ported: &Ported, folder: &Path) -> Self {
        let Some(source) = ported.text(&folder.join("CMakeLists.txt")) else { return self };
        let here = folder.display().to_string();
        self.variables.entry("CMAKE_SOURCE_DIR".into()).or_insert(here.clone());
        self.variables
            .extend(["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"].map(|name| (name.into(), here.clone())));
        self.variables.insert("USE_HIP".into(), "ON".into());
        if let Some(module) = ported.text(&folder.join("UseHIP.cmake")) {
            let year = module.text().split_once("standard LESS ").and_then(|(_, rest)| rest.get(..2));
            year.unwrap_or_default().clone_into(&mut self.least_standard);
        }
        let mut branches = Branches::default();
        for command in cmake_commands(source.text()) {
            let expanded: Vec<String> = command.arguments.iter().map(|argument| self.expanded(argument)).collect();
            let words: Vec<&str> =
                expanded.iter().flat_map(|it| it.split(';')).filter(|word| !word.is_empty()).collect();
            match command.name.as_str() {
                "if" => branches.open(self.holds(&words)),
                "foreach" | "while" | "function" | "macro" => branches.open(None),
                "elseif" => branches.otherwise(self.holds(&words)),
                "else" => branches.otherwise(Some(true)),
                "endif" | "endforeach" | "endwhile" | "endfunction" | "endmacro" => branches.close(),
                name if branches.is_read() => self.follow(name, &words, folder),
                _ => {}
            }
        }
        self
    }

    fn expanded(&self, argument: &str) -> String {
        let mut text = argument.replace("\\\"", "\"");
        while let Some((start, end)) =
            text.rfind("${").and_then(|start| Some((start, start + text[start..].find('}')?)))
        {
            let name = &text[start + 2..end];
            let known = self
                .variables
                .get(name)
                .filter(|value| !value.contains("${") && value.len() + text.len() < MAX_VALUE_BYTES);
            let value =
                known.cloned().unwrap_or_else(|| if name.ends_with("_FLAGS") { String::new() } else { UNKNOWN.into() });
            text.replace_range(start..=end, &value);
        }
        match text.strip_prefix("$<$<COMPILE_LANGUAGE:HIP>:").and_then(|it| it.strip_suffix('>')) {
            Some(inside) => inside.to_owned(),
            None => text
                .strip_prefix("$<BUILD_INTERFACE:")
                .and_then(|it| it.strip_suffix('>'))
                .unwrap_or(&text)
                .replace("$<", &UNKNOWN.to_string()),
        }
    }

    fn holds(&self, condition: &[&str]) -> Option<bool> {
        match condition {
            [.., "OR", "USE_HIP"] => Some(true),
            ["NOT", name] => self.holds(&[name]).map(|holds| !holds),
            [name] => {
                let value = self.variables.get(*name).filter(|value| !value.contains(UNKNOWN))?;
                Some(!value.is_empty() && !is_one_of(&value.to_ascii_uppercase(), "0 OFF NO FALSE N"))
            }
            _ => None,
        }
    }

    fn follow(&mut self, command: &str, words: &[&str], folder: &Path) {
        let flags = |word: &&str| match command {
            _ if is_one_of(word, "SYSTEM BEFORE AFTER") => Vec::new(),
            _ if command.ends_with("include_directories") => vec![format!("-I{}", folder.join(word).display())],
            _ if command.ends_with("compile_definitions") => vec![format!("-D{}", word.trim_start_matches("-D"))],
            _ => word.trim_start_matches("SHELL:").split(' ').map(str::to_owned).collect(),
        };
        let sources = |words: &[&str]| words.iter().map(|word| normal(&folder.join(word))).collect::<Vec<_>>();
        let mut set = |name: &str, value: String| self.variables.insert(name.to_owned(), value);
        match (command, words) {
            ("project", [name, ..]) => {
                set("PROJECT_NAME", (*name).to_owned());
                set("PROJECT_SOURCE_DIR", folder.display().to_string());
            }
            ("set", [name, values @ ..]) => {
                set(name, values.iter().copied().take_while(|it| *it != "CACHE").collect::<Vec<_>>().join(";"));
            }
            ("option", [name, .., default]) => drop(self.variables.entry((*name).into()).or_insert((*default).into())),
            ("list" | "string", ["APPEND", name, values @ ..]) => {
                self.variables.entry((*name).into()).or_default().extend(values.iter().flat_map(|value| [";", value]));
            }
            ("include_directories" | "add_definitions" | "add_compile_definitions" | "add_compile_options", _) => {
                self.flags.extend(words.iter().flat_map(flags));
            }
            ("add_executable" | "add_library", [name, rest @ ..]) => {
                self.targets.push(Target { name: (*name).into(), sources: sources(rest), ..Target::default() });
            }
            ("use_hip_like_cuda_compile", [name, rest @ ..]) => {
                let flags = rest.iter().skip_while(|word| **word != "OPTIONS").skip(1).flat_map(flags).collect();
                self.targets.push(Target { name: (*name).into(), sources: sources(rest), flags, ..Target::default() });
            }
            (_, [name, rest @ ..]) if let Some(target) = self.targets.iter_mut().find(|it| it.name == *name) => {
                match command {
                    "target_sources" => target.sources.extend(sources(rest)),
                    // The options that follow a build type count for that type alone.
                    "use_hip_like_find_cuda" => {
                        let is_type = |word: &str| is_one_of(word, "DEBUG RELEASE MINSIZEREL RELWITHDEBINFO");
                        target.flags.extend(rest.iter().take_while(|word| !is_type(word)).flat_map(flags));
                    }
                    "target_link_libraries" => target.libraries.extend(rest.iter().map(|it| (*it).to_owned())),
                    "target_include_directories" | "target_compile_definitions" | "target_compile_options" => {
                        let mut scope = "PRIVATE";
                        for word in rest {
                            if is_one_of(word, "PRIVATE PUBLIC INTERFACE") {
                                scope = word;
                                continue;
                            }
                            target.flags.extend(flags(word).into_iter().filter(|_| scope != "INTERFACE"));
                            target.passed_on.extend(flags(word).into_iter().filter(|_| scope != "PRIVATE"));
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn raised<'y>(&'y self, year: &'y str, is_cuda: bool) -> &'y str {
        if is_cuda && (year == "98" || *year < *self.least_standard) { &self.least_standard } else { year }
    }

    /// The flags of the first target that has a source, or those of its folder if its target is not known.
    pub fn command(&self, source: &Path) -> Option<Vec<String>> {
        self.variables.get("CMAKE_SOURCE_DIR")?;
        let is_cuda = source.extension().is_some_and(|extension| extension == "cu" || extension == "hip");
        let values = |name: &str| self.variables.get(name).into_iter().flat_map(|value| value.split([' ', ';']));
        let (standard, variables) = match is_cuda {
            true => ("CMAKE_CUDA_STANDARD", &["CMAKE_HIP_FLAGS", "CUDA_NVCC_FLAGS"][..]),
            false => ("CMAKE_CXX_STANDARD", &["CMAKE_CXX_FLAGS"][..]),
        };
        let mut words: Vec<String> =
            values(standard).map(|year| format!("-std=c++{}", self.raised(year, is_cuda))).collect();
        words.extend(
            variables.iter().flat_map(|name| values(name)).map(str::to_owned).chain(self.flags.iter().cloned()),
        );
        let own = self.targets.iter().find(|target| target.sources.iter().any(|it| it == source));
        words.extend(own.iter().flat_map(|target| target.flags.iter().cloned()));
        let (mut pending, mut seen) =
            (own.map_or(Vec::new(), |target| target.libraries.iter().collect()), BTreeSet::new());
        while let Some(name) = pending.pop() {
            if let Some(library) = self.targets.iter().find(|target| target.name == *name).filter(|_| seen.insert(name))
            {
                words.extend(library.passed_on.iter().cloned());
                pending.extend(&library.libraries);
            }
        }
        Some(words)
    }
}
