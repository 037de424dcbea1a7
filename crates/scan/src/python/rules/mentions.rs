//! What a file imports, names, looks for and sets: questions that several rules ask.

use std::sync::Arc;

use rocready_core::Span;
use rocready_syntax::guard::{Term, Value};
use rocready_syntax::python::{Answer, Import, Inspection, Look, Site};

use crate::python::view::View;

/// A value that is stored under a name, as an environment variable is.
pub struct Setting<'a> {
    pub site: Site,
    pub value: &'a Term,
    pub value_span: Span,
}

/// Whether a literal is a name for ROCm or its GPUs, as in `backend == "rocm"` or `JAX_PLATFORMS = "rocm,cpu"`.
pub fn names_rocm(text: &str) -> bool {
    let start = text.as_bytes().strip_prefix(b"+").unwrap_or(text.as_bytes());
    let is_rocm = start.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(b"rocm"));
    (is_rocm || start.starts_with(b"gfx")) && !text.contains([' ', '_'])
}

/// Whether the file has a case for ROCm, so that its author knew what a test for CUDA leaves out.
pub fn has_case_for_rocm(view: &View) -> bool {
    view.module.texts.iter().any(|text| names_rocm(text.value.trim()))
        || view.module.uses.iter().any(|used| used.name.starts_with("torch.version.hip"))
}

/// The first part of the name of each library that the file imports.
pub fn libraries<'a>(view: &View<'a>) -> impl Iterator<Item = &'a str> {
    let imports = view.module.imports.iter().filter(|import| !import.own);
    imports.filter_map(|import| import.module.split('.').next())
}

pub fn imports_jax(view: &View) -> bool {
    libraries(view).any(|library| matches!(library, "jax" | "jaxlib" | "flax" | "tokamax"))
}

/// The qualified name of each thing that an import brings in.
pub fn imported_names(import: &Import) -> impl Iterator<Item = String> {
    let members = import.members.iter().map(|member| format!("{}.{member}", import.module));
    members.chain([import.module.to_string()])
}

pub fn inspections_of<'a>(view: &View<'a>, answer: Answer) -> impl Iterator<Item = &'a Inspection> {
    view.module.probes.inspections.iter().filter(move |inspection| inspection.subject == Some(answer))
}

/// Each text that a term may be, or may have as an item.
pub fn texts_of(view: &View, term: &Term) -> Vec<Arc<str>> {
    let (mut texts, mut waiting) = (Vec::new(), vec![view.value(term)]);
    while let Some(value) = waiting.pop() {
        match value {
            Value::Text(text) => texts.push(text),
            Value::List(values) | Value::OneOf(values) => waiting.extend(values.iter().rev().cloned()),
            _ => {}
        }
    }
    texts
}

/// The texts that an inspection searches for.
pub fn sought(view: &View, inspection: &Inspection) -> Vec<Arc<str>> {
    if let Look::Search(term) = &inspection.look { texts_of(view, term) } else { Vec::new() }
}

/// Whether the function around `site` searches something for "cuda", which is how JAX programs ask for the
/// vendor: `"cuda" in client.platform_version`.
pub fn asks_for_cuda_by_text(view: &View, site: &Site) -> bool {
    let mut beside = view.module.probes.inspections.iter().filter(|inspection| inspection.site.owner == site.owner);
    beside.any(|inspection| sought(view, inspection).iter().any(|text| text.eq_ignore_ascii_case("cuda")))
}

/// Each place that sets `name`: an entry of a dictionary or of the environment, or a keyword. They are in the file's order.
pub fn settings<'a>(view: &View<'a>, name: &str) -> Vec<Setting<'a>> {
    let entries = view.module.probes.entries.iter();
    let stored = entries
        .filter(|entry| texts_of(view, &entry.key).iter().any(|key| **key == *name))
        .map(|entry| Setting { site: entry.site, value: &entry.value, value_span: entry.value_span });
    let passed = view.module.calls.iter().filter_map(|call| {
        let argument = call.keyword(name)?;
        let site = Site { span: argument.span, ..call.site };
        Some(Setting { site, value: &argument.value, value_span: argument.value_span })
    });
    let mut settings: Vec<Setting> = stored.chain(passed).collect();
    settings.sort_by_key(|setting| setting.value_span.start);
    settings.dedup_by_key(|setting| setting.value_span);
    settings
}
