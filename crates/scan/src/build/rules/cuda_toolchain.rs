use rocready_core::{Span, Verdict};
use rocready_syntax::build::{Word, is_one_of, program_name};

use crate::Rule;
use crate::build::judge::Argument;
use crate::hit::Hit;
use crate::rule::rule;

pub static RULE: Rule = rule!("cuda-toolchain");

/// NVIDIA's libraries as the linker names them, and what takes their place.
const LIBRARIES: [(&str, &str); 10] = [
    ("cudart cuda cuda_driver cudadevrt", "HIP's runtime, amdhip64 (hip::host in CMake)"),
    ("cublas", "hipblas"),
    ("cublasLt", "hipblaslt"),
    ("cufft", "hipfft"),
    ("curand", "hiprand"),
    ("cusparse", "hipsparse"),
    ("cusolver", "hipsolver"),
    ("cudnn", "MIOpen, which has another API"),
    ("nccl", "rccl"),
    ("nvrtc", "hiprtc"),
];

pub fn nvcc(span: Span) -> Hit {
    let advice = "Let the compiler be chosen, and use hipcc on ROCm. Unlike a torch extension, this build does not translate its sources.";
    RULE.hit(Verdict::Mechanical, span, "nvcc compiles for NVIDIA GPUs only.", advice)
}

/// Whether a variable's name alone shows that its value is run. Any other may only choose among settings.
pub fn names_compiler(variable: &str) -> bool {
    let upper = variable.to_ascii_uppercase();
    ["CC", "CXX", "COMPILER", "LD", "LINK"].iter().any(|word| upper.contains(word))
}

/// `NVCC = nvcc` and its like.
pub fn compiler_variable(name: &Word, value: &Word) -> Option<Hit> {
    let program = value.text.split_whitespace().next().map(program_name);
    let program = program.filter(|program| names_compiler(&name.text) && is_one_of(program, "nvcc nvc++"))?;
    Some(Hit { message: format!("{program} compiles for NVIDIA GPUs only.").into(), ..nvcc(value.span) })
}

pub fn library(word: &str, span: Span) -> Option<Hit> {
    let name = word.strip_prefix("-l").or(word.strip_prefix("CUDA::"))?.trim_end_matches("_static");
    let advice = match LIBRARIES.iter().find(|(names, _)| is_one_of(name, names)) {
        Some((_, replacement)) => format!("On ROCm, link {replacement}."),
        None if word.starts_with("CUDA::") || is_one_of(name, "nvidia-ml nvToolsExt cupti") => {
            "Link it in the CUDA build only.".to_owned()
        }
        None => return None,
    };
    Some(RULE.hit(Verdict::Mechanical, span, format!("`{word}` links one of NVIDIA's libraries."), advice))
}

pub fn cmake_call(name: &Word, arguments: &[Argument]) -> Option<Hit> {
    let named = |skipped: usize, names: &str| {
        let mut listed = arguments.iter().skip(skipped);
        listed.find(|argument| argument.text.split(';').any(|text| names.split(' ').any(|known| known == text)))
    };
    let (found, message) = match name.text.as_str() {
        "link_libraries" => {
            let found = arguments.first()?;
            let hit = library(&format!("-l{}", found.text), found.span)?;
            return Some(Hit { message: hit.message.replacen("-l", "", 1).into(), ..hit });
        }
        "project" => (named(1, "CUDA")?, "CMake's CUDA language needs nvcc."),
        "enable_language" => (named(0, "CUDA")?, "CMake's CUDA language needs nvcc."),
        "find_program" => (named(1, "nvcc")?, "The build looks for nvcc, which compiles for NVIDIA GPUs only."),
        "find_package" => {
            let package = arguments.first().filter(|first| is_one_of(&first.text, "CUDA CUDAToolkit CUDNN NCCL"))?;
            (package, "The build looks for NVIDIA's toolkit, which a ROCm machine does not have.")
        }
        _ => return Some(nvcc(name.span)),
    };
    let advice = "Add a switch such as USE_HIP. Under it, call enable_language(HIP) and find_package(hip), and set the LANGUAGE of the .cu files to HIP.";
    Some(found.qualify(RULE.hit(Verdict::Mechanical, found.span, message, advice)))
}
