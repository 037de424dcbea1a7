use rocready_core::Verdict;
use rocready_syntax::guard::Term;
use rocready_syntax::python::{Argument, Call, Site, last_part};

use super::mentions;
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("jax-backend-name");
/// The environment variables that choose the back end.
pub const WORDS: &[&str] = &["JAX_PLATFORMS", "JAX_PLATFORM_NAME"];

/// The functions that take a back end's name, each with its position.
const FUNCTIONS: [(&str, usize); 9] = [
    ("default_device", 0),
    ("device_count", 0),
    ("devices", 0),
    ("get_backend", 0),
    ("live_arrays", 0),
    ("local_device_count", 0),
    ("local_devices", 1),
    ("process_count", 0),
    ("process_index", 0),
];
const KEYWORDS: [&str; 2] = ["backend", "platform"];

const MESSAGE: &str = "JAX calls its back end for AMD GPUs \"rocm\", so there is none named \"cuda\".";
const ADVICE: &str =
    "Ask for \"gpu\", which means either vendor. In JAX_PLATFORMS, write \"rocm\" on ROCm or leave it unset.";

/// The words that matter in a file that uses JAX.
pub fn is_word(word: &str) -> bool {
    word == "update" || KEYWORDS.contains(&word) || FUNCTIONS.iter().any(|(function, _)| *function == word)
}

pub fn check(view: &View) {
    let report = |site: &Site, names: &Term| {
        let names = mentions::texts_of(view, names).join(",").to_ascii_lowercase();
        let has = |wanted: &str| names.split(',').any(|name| name.trim() == wanted);
        if has("cuda") && !has("gpu") && !has("rocm") && !mentions::has_case_for_rocm(view) {
            // Where the error is caught, the GPU is silently taken to be absent.
            let verdict = if site.caught { Verdict::Risk } else { Verdict::Mechanical };
            view.report(&Site { caught: false, ..*site }, RULE.hit(verdict, site.span, MESSAGE, ADVICE));
        }
    };
    for setting in WORDS.iter().flat_map(|variable| mentions::settings(view, variable)) {
        report(&Site { caught: false, ..setting.site }, setting.value);
    }
    for call in view.module.calls.iter().filter(|_| view.file.topics.jax) {
        if let Some(argument) = backend_of(view, call) {
            report(&call.site, &argument.value);
        }
    }
}

fn backend_of<'a>(view: &View, call: &'a Call) -> Option<&'a Argument> {
    let callee = view.origin(call.name()?);
    let is_jax = |name: &str| name.starts_with("jax.") || name.starts_with("jaxlib.");
    let by_keyword = || KEYWORDS.iter().find_map(|keyword| call.keyword(keyword));
    let first = call.arguments.first()?;
    match last_part(&callee) {
        // `partial(jax.jit, backend="cuda")`.
        "partial" => by_keyword().filter(|_| view.written(first.value_span).starts_with("jax.")),
        _ if !is_jax(&callee) => None,
        "update" => {
            let option = view.value(&first.value);
            call.arguments.get(1).filter(|_| matches!(option.as_text(), Some("jax_platforms" | "jax_platform_name")))
        }
        function => {
            let position = FUNCTIONS.iter().find(|(known, _)| *known == function).map(|(_, position)| *position);
            by_keyword().or_else(|| call.argument(position?, "backend"))
        }
    }
}
