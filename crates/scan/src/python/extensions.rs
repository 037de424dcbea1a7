//! The calls in a Python file that build GPU code, and the kernels in its strings.

use rocready_core::Span;
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Call, Text};

use super::project::File;
use super::view::View;
use crate::native::{Builder, EmbeddedKernel};

pub const WORDS: [&str; 6] = ["CUDAExtension", "CppExtension", "load", "load_inline", "RawKernel", "RawModule"];
const SOURCE_EXTENSIONS: [&str; 6] = ["cu", "cpp", "cc", "cxx", "c", "hip"];

pub fn is_source_path(text: &str) -> bool {
    let text = text.trim();
    let is_extension = |extension: &&str| text.strip_suffix(*extension).is_some_and(|rest| rest.ends_with('.'));
    text.ends_with(['u', 'p', 'c', 'x'])
        && SOURCE_EXTENSIONS.iter().any(is_extension)
        && !text.contains(char::is_whitespace)
}

pub fn is_kernel_source(text: &str) -> bool {
    text.contains('{') && ["__global__", "__device__", "#include <cuda"].iter().any(|mark| text.contains(mark))
}

/// The calls that build GPU code through `torch.utils.cpp_extension`.
pub fn torch_builds<'a>(view: &'a View) -> impl Iterator<Item = &'a Call> {
    let builds = |call: &&Call| {
        let origin = view.origin(call.name().unwrap_or(""));
        matches!(origin.strip_prefix("torch.utils.cpp_extension."), Some("CUDAExtension" | "load" | "load_inline"))
    };
    view.module.calls.iter().filter(move |call| view.file.topics.extension && builds(call))
}

/// `views` has one view of the file for each target.
pub fn embedded_kernels(views: &[View]) -> Vec<EmbeddedKernel> {
    let Some(first) = views.first() else { return Vec::new() };
    let by_target = |truth: &dyn Fn(&View) -> Truth| views.iter().map(truth).collect::<Vec<_>>();
    let kernels = first.module.texts.iter().filter(|text| !text.inert && is_kernel_source(&text.value));
    let embedded = compiler(first)
        .into_iter()
        .flat_map(|builder| kernels.clone().map(move |text| (builder, text)))
        .map(|(builder, text)| {
            let (span, value) = in_file(first.file, text);
            let (reached, reach) = (by_target(&|view| view.uses(&text.site)), first.reach(&text.site, false));
            EmbeddedKernel { path: first.file.path.to_owned(), span, text: value, builder, reached, reach }
        });
    embedded.collect()
}

/// What compiles the kernels in this file's strings, if anything in it does.
fn compiler(view: &View) -> Option<Builder> {
    let imports =
        |package: &str| view.module.imports.iter().any(|import| import.module.split('.').any(|part| part == package));
    let compiles_plainly = ["pycuda", "nvrtc", "cuda"].into_iter().any(imports) || view.file.is_notebook();
    if torch_builds(view).next().is_some() {
        Some(Builder::Torch)
    } else if imports("cupy") {
        Some(Builder::Cupy)
    } else {
        (compiles_plainly || !super::rules::kernel_compilations(view).is_empty()).then_some(Builder::Plain)
    }
}

/// In a notebook, JSON's quotes and escapes stand between the characters of a string, and become blanks.
fn in_file(file: &File, text: &Text) -> (Span, String) {
    let start = text.site.span.start as usize;
    let span = file.in_file(Span::new(start, start + text.value.len()));
    let mut value = String::new();
    for (at, character) in text.value.char_indices() {
        let offset = (file.in_file(Span::new(start + at, start + at + 1)).start - span.start) as usize;
        value.extend(std::iter::repeat_n(' ', offset.saturating_sub(value.len())).chain([character]));
    }
    (span, value)
}
