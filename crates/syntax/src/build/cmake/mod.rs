//! CMake: conditions, options, variables, functions, subdirectories, and what is handed to compilers.

mod conditions;
mod lexer;
mod tagging;

use rocready_core::{Reach, Span};

use super::switches::{self, cuda_switch};
use super::word::Expansion;
use super::writer::{Branches, Writer};
use super::{Kind, Link, PartKind, Vendor, Word, is_one_of, offset_in};
use crate::guard::{Term, vendor_flag};
use lexer::{Argument, Lexer};
use tagging::Taggings;

/// Commands whose arguments are prose, patterns or files to copy, and never reach a compiler.
const NOT_BUILDING: &str = "message string install configure_file mark_as_advanced cmake_parse_arguments unset foreach \
                            check_cxx_compiler_flag check_compiler_flag check_language source_group add_test \
                            get_filename_component get_target_property find_library find_path";
/// NVIDIA's libraries whose names no project gives to a target of its own.
const BARE_LIBRARIES: &str = "cudart cudadevrt cublas cublasLt cufft curand cusparse cusolver nvrtc nvToolsExt";
const MAX_GENERATOR_NESTING: usize = 32;

enum Block {
    If(Branches),
    /// A function or macro, with the part that it is defined in.
    Function(usize),
}

struct Reader<'a> {
    out: &'a mut Writer,
    text: &'a str,
    blocks: Vec<(usize, Block)>,
    /// Whether the arguments being read are macros to define.
    is_defining: bool,
}

pub(super) fn read(out: &mut Writer, text: &str) {
    let mut lexer = Lexer { text, at: 0 };
    let mut reader = Reader { out, text, blocks: Vec::new(), is_defining: false };
    let mut taggings = Taggings::default();
    while let Some((name, arguments)) = lexer.command(reader.out) {
        let (lower_case, first_fact) = (name.to_ascii_lowercase(), reader.out.file.facts.len());
        reader.command(Word::literal(&lower_case, offset_in(text, name)), &arguments);
        taggings.command(&lower_case, &arguments, first_fact..reader.out.file.facts.len());
    }
    reader.out.file.taggings = taggings.found;
    if let Some((start, _)) = reader.blocks.first() {
        reader.out.flaw(*start, "this block is never closed");
    }
}

/// A command as it stands in its file.
pub struct CMakeCommand<'a> {
    /// In lower case.
    pub name: String,
    /// From its name to its closing bracket.
    pub span: Span,
    /// Slices of the file, without their quotes.
    pub arguments: Vec<&'a str>,
}

pub fn cmake_commands(text: &str) -> Vec<CMakeCommand<'_>> {
    let (mut lexer, mut ignored) = (Lexer { text, at: 0 }, Writer::default());
    let next = || {
        let (name, arguments) = lexer.command(&mut ignored)?;
        let arguments = arguments.iter().map(|argument| argument.text).collect();
        Some(CMakeCommand {
            name: name.to_ascii_lowercase(),
            span: Span::new(offset_in(text, name), lexer.at),
            arguments,
        })
    };
    std::iter::from_fn(next).collect()
}

impl Reader<'_> {
    /// An argument with its variables. `links` says whether reading one is a use of what it holds.
    fn word(&mut self, argument: &Argument, links: bool) -> Word {
        let start = offset_in(self.text, argument.text);
        let mut word =
            Word { span: Span::new(start, start + argument.text.len()), quoted: argument.quoted, ..Word::default() };
        let mut rest = argument.text;
        while let Some((before, name, after)) = rest.split_once('$').and_then(|(before, after)| {
            let (name, after) = after
                .trim_start_matches("ENV")
                .strip_prefix('{')
                .map_or(Some(("", after)), |open| open.split_once('}'))?;
            Some((before, name, after))
        }) {
            word.push_text(before);
            match name {
                "" => word.push_text("$"),
                "CMAKE_CURRENT_SOURCE_DIR" | "CMAKE_CURRENT_LIST_DIR" => word.push_text("."),
                _ => word.push_variable(name, conditions::value(self.out, name)),
            }
            if links && !name.is_empty() {
                self.out.link(PartKind::Variable, name);
            }
            rest = after;
        }
        word.push_text(rest);
        word
    }

    fn words(&mut self, arguments: &[Argument], links: bool) -> Vec<Word> {
        arguments.iter().map(|argument| self.word(argument, links)).collect()
    }

    fn command(&mut self, name: Word, arguments: &[Argument]) {
        let first = arguments.first().map_or("", |argument| argument.text);
        match name.text.as_str() {
            "if" | "elseif" | "else" | "endif" | "function" | "macro" | "endfunction" | "endmacro" => {
                self.block(&name, arguments)
            }
            "return" => self.out.exit_if(Term::TRUE),
            "message" if first == "FATAL_ERROR" && !self.out.is_testing_for_nvidia() => self.out.fail(),
            "option" | "cmake_dependent_option" => self.option(first, arguments.get(2)),
            "set" => self.set(arguments, false),
            "list" | "string" if is_one_of(first, "APPEND PREPEND") => self.set(&arguments[1..], true),
            "file" if first.starts_with("GLOB") => self.set(&arguments[1..], first == "GLOB_RECURSE"),
            "add_subdirectory" | "include" => {
                let link = if name.text == "include" { Link::Include } else { Link::Subdirectory };
                self.words(arguments, true).into_iter().take(1).for_each(|word| self.out.add(Kind::Link(link(word))));
            }
            "project" | "enable_language" | "find_package" | "find_program" => {
                let is_search =
                    name.text.starts_with("find_") && !arguments.iter().any(|argument| argument.is("REQUIRED"));
                let arguments = self.words(arguments, true);
                let names_rocm = |word: &Word| word.is_literal() && is_one_of(&word.text, "hip rocm");
                self.out.file.knows_rocm |= arguments.iter().skip(usize::from(name.text == "project")).any(names_rocm);
                // Beside a path for ROCm, a search that may fail is a probe.
                self.out.add_if(
                    if is_search { cuda_switch(Term::TRUE) } else { Term::TRUE },
                    Kind::Call { name, arguments },
                );
            }
            "list" | "file" => drop(self.words(arguments, true)),
            other if is_one_of(other, NOT_BUILDING) => drop(self.words(arguments, other != "message")),
            other => {
                self.out.link(PartKind::Function, other);
                // Functions also take variables by name.
                for argument in
                    arguments.iter().filter(|argument| self.out.is_assigned(argument.text)).collect::<Vec<_>>()
                {
                    self.out.variable(argument.text);
                    self.out.link(PartKind::Variable, argument.text);
                }
                let words = self.words(arguments, false);
                self.is_defining =
                    other.ends_with("compile_definitions") || arguments.iter().any(|it| it.is("COMPILE_DEFINITIONS"));
                self.build_arguments(arguments, false, "");
                self.is_defining = false;
                if other.ends_with("link_libraries") {
                    let linked = words.into_iter().skip(usize::from(other.starts_with("target")));
                    for word in linked.filter(|word| is_one_of(word.text.trim_end_matches("_static"), BARE_LIBRARIES)) {
                        self.out.add(Kind::Call { name: Word::literal("link_libraries", 0), arguments: vec![word] });
                    }
                }
                if is_one_of(other, "cuda_add_library cuda_add_executable cuda_compile cuda_compile_ptx") {
                    self.out.add(Kind::Call { name, arguments: Vec::new() });
                }
            }
        }
    }

    fn block(&mut self, name: &Word, arguments: &[Argument]) {
        let (start, keyword) = (name.span.start as usize, name.text.as_str());
        let opened = match keyword {
            "if" => Some((start, Block::If(Branches::NONE))),
            "function" | "macro" => {
                let defined = arguments.first().map_or(String::new(), |argument| argument.text.to_ascii_lowercase());
                self.blocks.push((start, Block::Function(self.out.part)));
                self.out.part = self.out.part_named(PartKind::Function, &defined, Reach::Required);
                return self.out.enter(Term::TRUE);
            }
            _ => self.blocks.pop(),
        };
        match opened {
            None => self.out.flaw(start, format!("`{keyword}` closes nothing")),
            Some((_, Block::Function(outer))) => {
                self.out.leave_scope();
                self.out.part = outer;
            }
            Some((start, Block::If(mut branches))) => {
                if keyword != "if" {
                    self.out.leave();
                }
                if !keyword.starts_with("end") {
                    let words = self.words(arguments, false);
                    let condition = if keyword == "else" { Term::TRUE } else { conditions::of_if(self.out, &words) };
                    self.out.enter(branches.next(condition));
                    self.blocks.push((start, Block::If(branches)));
                }
            }
        }
    }

    fn option(&mut self, name: &str, default: Option<&Argument>) {
        self.out.file.knows_rocm |= vendor_flag(name) == Some(Term::IS_ROCM);
        let default = default.map_or(Word::literal("OFF", 0), |default| self.word(default, false));
        if default.is_literal() {
            self.out
                .file
                .options
                .push((name.to_owned(), !switches::OFF.contains(&default.text.to_ascii_uppercase().as_str())));
        }
        self.out.assign(name, default.value().overridable());
    }

    /// `set`, `list(APPEND)` and `file(GLOB)`, from the variable's name on.
    fn set(&mut self, arguments: &[Argument], appends: bool) {
        let Some((name, values)) = arguments.split_first() else { return };
        let end = values.iter().position(|value| value.is("CACHE") || value.is("PARENT_SCOPE"));
        let (name, is_default) = (name.text, end.is_some());
        let outer = self.out.part;
        // CMake itself reads its own variables, and other files read the ones that are handed up.
        let is_built_in = name.starts_with("CMAKE_") || name == "CUDA_NVCC_FLAGS";
        // A function's own variables are told from those that it sets for its caller by their underscore.
        if (outer == 0 || name.starts_with('_')) && !is_built_in && !is_default {
            self.out.part = self.out.part_named(PartKind::Variable, name, Reach::Required);
        }
        let is_recursive = self.text[..offset_in(self.text, name)].trim_end().ends_with("GLOB_RECURSE");
        let values = &values[..end.unwrap_or(values.len())];
        let joined = self
            .words(values, false)
            .iter()
            .map(Word::value)
            .reduce(|all, next| all.followed_by(Expansion::literal(" ")).followed_by(next));
        let value = joined.unwrap_or_else(|| Expansion::literal(""));
        let value = if is_default { value.overridable() } else { value };
        let kept = if appends && !is_recursive { self.out.append(name, value) } else { self.out.assign(name, value) };
        let for_nvcc = Vendor::of_name(name) == Some(Vendor::Cuda) && name.to_ascii_lowercase().contains("flags");
        let is_cuda_only = for_nvcc || name.starts_with("CMAKE_CUDA_");
        self.out.enter(Term::all([kept, if is_cuda_only { cuda_switch(Term::TRUE) } else { Term::TRUE }]));
        self.build_arguments(values, for_nvcc, if is_recursive { "**/" } else { "" });
        if let [value] = values {
            let (name, value) = (Word::literal(name, offset_in(self.text, name)), self.word(value, false));
            if ["_ARCHITECTURES", "_TARGETS", "_COMPILER"].iter().any(|end| name.text.ends_with(end)) {
                self.out.add(Kind::Assignment { name, value });
            }
        }
        self.out.leave();
        self.out.part = outer;
    }

    /// Notes the options and sources among arguments, each under the generator expressions around it.
    fn build_arguments(&mut self, arguments: &[Argument], for_nvcc: bool, depth_pattern: &str) {
        // For each open expression: the condition of its `else`, if it is an `IF`, and whether it is meant for nvcc.
        let mut open: Vec<(Option<Term>, bool)> = Vec::new();
        for argument in arguments.iter().take_while(|argument| !argument.is("COMMENT")) {
            let mut rest = argument.text;
            while !rest.is_empty() {
                let in_choice = open.last().is_some_and(|(otherwise, _)| otherwise.is_some());
                let is_mark = |(at, c): &(usize, char)| match c {
                    '$' => rest[at + 1..].starts_with('<') && open.len() < MAX_GENERATOR_NESTING,
                    '>' => !open.is_empty(),
                    _ => *c == ',' && in_choice,
                };
                let (piece, marked) = rest.split_at(rest.char_indices().find(is_mark).map_or(rest.len(), |(at, _)| at));
                self.piece(piece, for_nvcc || open.iter().any(|(_, for_nvcc)| *for_nvcc), depth_pattern);
                rest = marked.get(1..).unwrap_or("");
                if let Some(inner) = marked.strip_prefix("$<") {
                    let tested = inner.strip_prefix("IF:").unwrap_or(inner);
                    let length = conditions::expression_length(tested).filter(|_| tested.starts_with("$<"));
                    let condition =
                        length.map_or(Term::TRUE, |length| conditions::of_expression(self.out, &tested[..length], 0));
                    let is_for_nvcc = length.is_some_and(|length| tested[..length].contains(":CUDA"));
                    open.push(((tested.len() < inner.len()).then(|| !condition.clone()), is_for_nvcc));
                    self.out.enter(condition);
                    rest = length.and_then(|length| tested.get(length + 1..)).unwrap_or(inner);
                } else if let Some((otherwise, _)) = (!marked.is_empty()).then(|| open.pop()).flatten() {
                    self.out.leave();
                    if let Some(condition) = otherwise.filter(|_| marked.starts_with(',')) {
                        self.out.enter(condition);
                        open.push((None, false));
                    }
                }
            }
        }
        open.iter().for_each(|_| self.out.leave());
    }

    fn piece(&mut self, piece: &str, for_nvcc: bool, depth_pattern: &str) {
        if piece.contains('$') {
            self.word(&Argument { text: piece, quoted: false }, true);
        }
        if self.is_defining {
            piece.split(';').for_each(|name| self.out.add(Kind::Definition(Span::of_slice(self.text, name))));
        }
        if piece.contains('-') || piece.contains("CUDA::") || piece.contains("arch=") {
            self.out.add(Kind::Options { span: Span::of_slice(self.text, piece), for_nvcc });
        }
        for source in piece.split(';').filter(|source| source.contains('.') && !source.contains(' ')) {
            let here = ["${CMAKE_CURRENT_SOURCE_DIR}/", "${CMAKE_CURRENT_LIST_DIR}/"];
            let source = here.iter().find_map(|folder| source.strip_prefix(folder)).unwrap_or(source);
            if let Some(pattern) = Word::source_pattern(source) {
                let (folder, file) = pattern.split_at(pattern.rfind('/').map_or(0, |slash| slash + 1));
                self.out.add(Kind::Source(format!("{folder}{depth_pattern}{file}")));
            }
        }
    }
}
