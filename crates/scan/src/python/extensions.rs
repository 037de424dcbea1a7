//! What a Python file says about C++ code: the sources of its extensions, and the kernels in its strings.

use rocready_core::{Reach, Span, path};
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Call, Text};

use super::project::File;
use super::view::View;
use crate::native::{Builder, EmbeddedKernel, NativeCode, SourceClaim};

pub const WORDS: [&str; 6] = ["CUDAExtension", "CppExtension", "load", "load_inline", "RawKernel", "RawModule"];
const SOURCE_EXTENSIONS: [&str; 6] = ["cu", "cpp", "cc", "cxx", "c", "hip"];

pub fn is_source_path(text: &str) -> bool {
    let text = text.trim();
    !text.contains(char::is_whitespace)
        && text.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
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
pub fn native_code(views: &[View]) -> NativeCode {
    let Some(first) = views.first() else { return NativeCode::default() };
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
    NativeCode { claims: claims(views), embedded: embedded.collect() }
}

fn claims(views: &[View]) -> Vec<SourceClaim> {
    let first = &views[0];
    // Scripts often pick `CUDAExtension` by name and call it through a variable.
    let mentions = first.module.uses.iter().filter(|used| used.name.ends_with(".CUDAExtension")).map(|used| &used.site);
    let builds: Vec<_> = torch_builds(first)
        .filter(|call| !call.name().is_some_and(|name| name.ends_with("_inline")))
        .map(|call| &call.site)
        .chain(mentions)
        .collect();
    let Some(reach) = builds.iter().map(|site| first.reach(site, false)).max() else { return Vec::new() };
    let claim = |pattern, limit: Reach, truth: &dyn Fn(&View) -> Truth| SourceClaim {
        declared_in: first.file.path.to_owned(),
        pattern,
        builder: Builder::Torch,
        reached: views.iter().map(truth).collect(),
        reach: reach.min(limit),
    };
    let sources = first.module.texts.iter().filter(|text| !text.inert && is_source_path(&text.value));
    // Whether the build itself is reached is left out: a gate that ROCm fails is a finding of its own, to be mended.
    let mut claims: Vec<_> = sources
        .map(|text| claim(Some(pattern(&text.value)), first.reach(&text.site, false), &|view| view.uses(&text.site)))
        .collect();
    if claims.is_empty() {
        claims.push(claim(None, Reach::Required, &|view| {
            builds.iter().map(|site| view.runs(site)).fold(Truth::No, Truth::or)
        }));
    }
    claims
}

/// A literal is often only the last part of a path that the script joins together.
fn pattern(literal: &str) -> String {
    let parts = literal.trim().split('/').filter(|part| !matches!(*part, "" | "." | ".."));
    let parts: Vec<&str> = parts.map(|part| if part.contains("___") { "*" } else { part }).collect();
    match parts.as_slice() {
        [extension] if extension.starts_with('.') => format!("**/*{extension}"),
        [.., "*"] => format!("**/*.{}", path::stem_and_extension(literal.trim()).1),
        ["*", rest @ ..] | rest @ [_] => format!("**/{}", rest.join("/")),
        _ => parts.join("/"),
    }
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
