//! What one CMake command becomes under `USE_HIP`.

use std::collections::BTreeSet;

use rocready_core::{Edit, Span};
use rocready_syntax::build::{CMakeCommand, Vendor, is_one_of};
use rocready_syntax::guard::is_cuda_flag;

use super::flags::Options;
use super::standard::LeastStandard;
use super::{edited, find_cuda, libraries};

pub enum Twin {
    /// It serves both vendors, or does nothing without CUDA.
    Same,
    CudaOnly,
    /// Another command for HIP.
    Other(String),
    /// One condition for both.
    Widened(String),
}

/// Commands that hand options, sources or libraries to a compiler, or to a variable on the way there.
const BUILDING: &str = "set list string add_compile_options add_link_options add_definitions add_compile_definitions \
                        link_libraries set_property set_target_properties set_source_files_properties";
const RENAMED: [(&str, &str); 6] = [
    ("CMAKE_CUDA_FLAGS", "CMAKE_HIP_FLAGS"),
    ("$<COMPILE_LANGUAGE:CUDA>", "$<COMPILE_LANGUAGE:HIP>"),
    ("$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>", "$<COMPILE_LANGUAGE:HIP>"),
    ("$<COMPILE_LANG_AND_ID:CUDA,NVIDIA,Clang>", "$<COMPILE_LANGUAGE:HIP>"),
    ("$<LINK_LANGUAGE:CUDA>", "$<LINK_LANGUAGE:HIP>"),
    ("cuda_std_", "hip_std_"),
];
/// Variables that are empty without NVIDIA's toolkit, and that a build cannot do without once it reads them.
const TOOLKIT_VALUES: [&str; 6] = [
    "${CUDA_NVCC_EXECUTABLE",
    "${CMAKE_CUDA_COMPILER",
    "${CUDAToolkit_VERSION",
    "${CUDAToolkit_BIN",
    "${CUDAToolkit_NVCC",
    "${CUDA_VERSION",
];
const OTHER_OUTPUTS: &str = "CUDA_PTX_COMPILATION CUDA_CUBIN_COMPILATION CUDA_FATBIN_COMPILATION CUDA_OPTIX_COMPILATION CUDA_SOURCE_PROPERTY_FORMAT";

pub struct Translator<'a> {
    /// The targets that the project makes itself.
    pub own_targets: BTreeSet<&'a str>,
    /// The packages that the twins need.
    pub packages: BTreeSet<&'static str>,
    pub standard: &'a LeastStandard<'a>,
    pub uses_find_cuda: bool,
}

impl Translator<'_> {
    /// `None` where the command stands in the way of a HIP build.
    pub fn twin(&mut self, file: &str, command: &CMakeCommand) -> Option<Twin> {
        let (text, name) = (command.span.text(file), command.name.as_str());
        let first = command.arguments.first().copied().unwrap_or("");
        let lacks_library =
            self.uses_find_cuda && command.arguments.iter().any(|it| matches!(find_cuda::library(it), Some(None)));
        if name != "message" && (needs_nvidia(command) || lacks_library) {
            return None;
        }
        let languages = command.arguments.iter().skip(usize::from(name == "project"));
        Some(match (name, languages.clone().find(|language| **language == "CUDA")) {
            ("find_package", _) if first == "CUDAToolkit" || first == "CUDA" => Twin::CudaOnly,
            ("cuda_select_nvcc_arch_flags", _) => Twin::CudaOnly,
            ("cuda_include_directories", _) => Twin::Other(text["cuda_".len()..].to_owned()),
            ("cuda_add_cublas_to_target" | "cuda_add_cufft_to_target", _) => {
                let library = libraries::twin(name.split('_').nth(2)?)?;
                self.packages.insert(library.package);
                Twin::Other(format!("target_link_libraries({first} {})", library.target))
            }
            ("cuda_add_executable" | "cuda_add_library", _) => {
                let options = Options { text, for_nvcc: true, separator: &|_| " " };
                Twin::Other(find_cuda::plain_target(&edited(text, self.translated(&options)?)?)?)
            }
            ("cuda_compile", _) => {
                let options = Options { text, for_nvcc: true, separator: &|_| " " };
                let translated = edited(text, self.translated(&options)?)?;
                Twin::Other(format!("use_hip_like_cuda_compile{}", &translated[name.len()..]))
            }
            ("enable_language", Some(_)) if command.arguments.iter().all(|word| is_one_of(word, "CUDA OPTIONAL")) => {
                Twin::CudaOnly
            }
            ("project" | "enable_language", Some(cuda)) => {
                let span = Span::of_slice(text, cuda);
                let is_quoted = text[span.end as usize..].starts_with('"');
                let edit = match languages.clone().any(|language| is_one_of(language, "CXX")) && !is_quoted {
                    true => Edit::delete(Span::new(text[..span.start as usize].trim_end().len(), span.end as usize)),
                    false => Edit::replace(span, "CXX"),
                };
                // A comment before the word would swallow what follows it.
                let edit = if text.contains('#') { Edit::replace(span, "CXX") } else { edit };
                Twin::Other(edited(text, vec![edit])?)
            }
            ("if" | "elseif" | "else" | "endif", _) => widened(text, &command.arguments)?,
            _ if name.starts_with("target_") || is_one_of(name, BUILDING) => self.building(text, command)?,
            _ => Twin::Same,
        })
    }

    fn translated(&self, options: &Options) -> Option<Vec<Edit>> {
        let raised = options.standards().into_iter().filter_map(|(span, value)| self.standard.raised(span, value));
        Some(options.edits()?.into_iter().chain(raised).collect())
    }

    fn building(&mut self, text: &str, command: &CMakeCommand) -> Option<Twin> {
        let (name, arguments) = (command.name.as_str(), command.arguments.as_slice());
        let is_edit_of_text = is_one_of(name, "list string") && !is_one_of(arguments.first()?, "APPEND PREPEND");
        if is_edit_of_text {
            return Some(Twin::Same);
        }
        let variable = match (name, arguments) {
            ("set", [variable, ..]) | ("list" | "string", [_, variable, ..]) => *variable,
            _ => "",
        };
        let is_built_in = variable.starts_with("CMAKE_CUDA_FLAGS");
        let holds_flags =
            Vendor::of_name(variable) == Some(Vendor::Cuda) && variable.to_ascii_uppercase().contains("FLAGS");
        let separator = |at: usize| {
            let index = arguments.partition_point(|word| Span::of_slice(text, word).end as usize <= at);
            let word = arguments.get(index).copied().unwrap_or("");
            let is_string = word.contains("SHELL:") || name == "string" || word.starts_with("${") && word.contains(' ');
            if is_built_in || is_string { " " } else { ";" }
        };
        let mut edits =
            self.translated(&Options { text, for_nvcc: holds_flags || text.contains(":CUDA"), separator: &separator })?;
        // Flags that stood alone in quotes are one string still.
        for edit in edits.iter_mut().filter(|edit| edit.text.contains(' ') && edit.span.text(text).starts_with('"')) {
            edit.text = format!("\"{}\"", edit.text);
        }
        edits.extend(self.renames(text, command, variable));
        if edits.is_empty() {
            return Some(Twin::Same);
        }
        let twin = edited(text, edits)?;
        Some(match says_nothing(&twin) {
            true if is_built_in => Twin::Same,
            true if name != "set" => Twin::CudaOnly,
            _ => Twin::Other(twin),
        })
    }

    fn renames(&mut self, text: &str, command: &CMakeCommand, variable: &str) -> Vec<Edit> {
        let mut edits = Vec::new();
        for (cuda, hip) in RENAMED {
            edits.extend(text.matches(cuda).map(|found| Edit::replace(Span::of_slice(text, found), hip)));
        }
        for (at, start) in text.match_indices("$<COMPILE_LANGUAGE:") {
            let listed = text[at + start.len()..].split('>').next().filter(|listed| listed.contains(','));
            let cuda = listed.into_iter().flat_map(|listed| listed.split(',')).filter(|language| *language == "CUDA");
            edits.extend(cuda.map(|found| Edit::replace(Span::of_slice(text, found), "HIP")));
        }
        for pair in command.arguments.windows(2).filter(|pair| pair[0].ends_with("LANGUAGE") && pair[1] == "CUDA") {
            edits.push(Edit::replace(Span::of_slice(text, pair[1]), "HIP"));
        }
        let links = command.name.ends_with("link_libraries") || variable.to_ascii_uppercase().contains("LIB");
        let words = command.arguments.iter().flat_map(|argument| argument.split([';', ',', '>', ' ']));
        for word in words.map(|word| word.trim_start_matches(':')) {
            let word = word.find("CUDA::").map_or(word, |at| &word[at..]);
            let is_bare = links && word != "toolkit" && !word.starts_with('-') && !self.own_targets.contains(word);
            let named = libraries::twin(word).filter(|_| is_bare || word.starts_with("CUDA::"));
            if let Some(twin) = named.or(find_cuda::library(word).flatten().filter(|_| self.uses_find_cuda)) {
                self.packages.insert(twin.package);
                edits.push(Edit::replace(Span::of_slice(text, word), twin.target));
            }
        }
        edits
    }
}

fn needs_nvidia(command: &CMakeCommand) -> bool {
    let (name, arguments) = (command.name.as_str(), &command.arguments);
    let has = |words: &str| arguments.iter().any(|argument| is_one_of(argument, words));
    let needs_by_name = match name {
        // PyTorch's package turns CUDA on by itself, and its sources need translating.
        "find_package" => has("CUDNN NCCL TensorRT OptiX Torch CCCL Thrust CUB"),
        "find_program" => has("nvcc"),
        "find_library" => arguments.iter().any(|argument| libraries::twin(argument).is_some()),
        "try_compile" | "try_run" => arguments.iter().any(|argument| argument.ends_with(".cu")),
        "check_compiler_flag" | "check_source_compiles" | "check_source_runs" => has("CUDA"),
        _ => ["cuda_wrap_", "cuda_compile_", "cuda_link_", "rapids_cuda"].iter().any(|start| name.starts_with(start)),
    };
    needs_by_name
        || (name == "find_library" || name.ends_with("link_libraries")) && has("cudnn CUDNN::cudnn nvinfer")
        || has(OTHER_OUTPUTS)
        || arguments.iter().any(|argument| TOOLKIT_VALUES.iter().any(|value| argument.contains(value)))
}

/// Whether a twin that sets options has none left.
fn says_nothing(twin: &str) -> bool {
    let Some((name, arguments)) = twin.split_once('(') else { return false };
    let skipped = match name.trim().to_ascii_lowercase().as_str() {
        "add_compile_options" | "add_link_options" | "add_definitions" => 0,
        "set" | "target_compile_options" | "target_link_options" => 1,
        "list" | "string" => 2,
        _ => return false,
    };
    let arguments = arguments.replace("$<$<COMPILE_LANGUAGE:HIP>:", " ").replace("SHELL:", " ");
    let words = arguments.split(|c: char| c.is_whitespace() || "\">);".contains(c)).filter(|word| !word.is_empty());
    words.skip(skipped).all(|word| is_one_of(word, "PRIVATE PUBLIC INTERFACE") || word.starts_with("${CMAKE_HIP_FLAGS"))
}

/// Opens the GPU path to HIP, and keeps HIP out of the path for an old CUDA.
fn widened(text: &str, arguments: &[&str]) -> Option<Twin> {
    let joins =
        |at: Option<usize>| at.and_then(|at| arguments.get(at)).is_none_or(|word| is_one_of(word, "AND OR NOT ( )"));
    let mut edits = Vec::new();
    for (at, &word) in arguments.iter().enumerate().filter(|(at, _)| joins(at.checked_sub(1))) {
        let name = word.strip_prefix("${").and_then(|name| name.strip_suffix('}')).unwrap_or(word);
        let is_switch = is_cuda_flag(name) || is_one_of(name, "CUDA_FOUND CUDAToolkit_FOUND CMAKE_CUDA_COMPILER");
        let (span, length, new) = match arguments[at + 1..] {
            _ if is_switch && joins(Some(at + 1)) => (Span::of_slice(text, word), 1, format!("{name} OR USE_HIP")),
            [operator, last, ..] if name.contains("CUDA") && name.contains("VERSION") => {
                let is_negated = at > 0 && arguments[at - 1] == "NOT";
                if operator.contains("LESS") == is_negated {
                    continue;
                }
                let end = Span::of_slice(text, last).end as usize;
                let span = Span::new(
                    Span::of_slice(text, word).start as usize,
                    end + usize::from(text[end..].starts_with('"')),
                );
                (span, 3, format!("{} {}", span.text(text), if is_negated { "OR USE_HIP" } else { "AND NOT USE_HIP" }))
            }
            _ => continue,
        };
        if text[..span.start as usize].ends_with('"') {
            return None;
        }
        edits.push(Edit::replace(span, if arguments.len() == length { new } else { format!("({new})") }));
    }
    Some(if edits.is_empty() { Twin::Same } else { Twin::Widened(edited(text, edits)?) })
}
