//! What the commands and variables of CMake's old FindCUDA module become under `USE_HIP`.

use rocready_core::Span;
use rocready_syntax::build::{cmake_commands, is_one_of};

use super::libraries::{self, Twin};

/// The variables of libraries that are not named after their file.
const RUNTIME: &str = "CUDA_LIBRARIES CUDA_CUDART_LIBRARY";

/// The library in a variable such as `${CUDA_CUBLAS_LIBRARIES}` or `${CUDA_curand_LIBRARY}`, with its twin if it has one.
pub fn library(word: &str) -> Option<Option<&'static Twin>> {
    let name = word.strip_prefix("${")?.strip_suffix('}')?;
    let stem = name.strip_suffix("_LIBRARY").or(name.strip_suffix("_LIBRARIES"))?;
    let stem = if is_one_of(name, RUNTIME) { "cudart" } else { stem.strip_prefix("CUDA_")? };
    Some(libraries::twin(stem).or_else(|| libraries::twin(&stem.to_ascii_lowercase())))
}

/// `cuda_add_executable` or `cuda_add_library`, whose options are translated already, as plain commands.
pub fn plain_target(text: &str) -> Option<String> {
    let command = cmake_commands(text).into_iter().next()?;
    let target = command.arguments.first()?;
    let (declared, options) = match command.arguments.iter().find(|word| **word == "OPTIONS") {
        Some(keyword) => {
            let keyword = Span::of_slice(text, keyword);
            (text[..keyword.start as usize].trim_end(), text[keyword.end as usize..].strip_suffix(')')?)
        }
        None => (text.strip_suffix(')')?, ""),
    };
    // A comment would swallow the bracket after it.
    let end = if declared.rsplit('\n').next()?.contains('#') { "\n)" } else { ")" };
    Some(format!("{}{end}\nuse_hip_like_find_cuda({target}{options})", &declared["cuda_".len()..]))
}
