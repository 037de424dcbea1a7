use std::sync::Arc;

use rocready_core::{Verdict, Version};
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Inspection, Site, Text};

use super::{Topics, mentions};
use crate::Rule;
use crate::python::view::View;
use crate::rule::rule;

pub static RULE: Rule = rule!("torch-error-text");
pub const WORDS: &[&str] = &["OutOfMemoryError"];

/// PyTorch 2.11 stopped writing HIP in place of CUDA. Releases from this one on are taken to come with it or a later one.
const FIRST_WITH_CUDAS_WORDS: Version = Version::new(10, 0);

const OUT_OF_MEMORY: &str = "out of memory";
const CUDA_OUT_OF_MEMORY: &str = "cuda out of memory";
const MESSAGE: &str = "Before 2.11, PyTorch for ROCm writes HIP for CUDA in its errors, so this text is never found.";
const ADVICE: &str =
    "Catch `torch.OutOfMemoryError`, or look for a part that names no vendor, such as \"out of memory\".";

/// A text that some code looks for, in lower case.
struct Sought<'a> {
    inspection: &'a Inspection,
    text: String,
}

pub fn wants_text(text: &str, topics: Topics) -> bool {
    let is_wanted = |text: &str| {
        text.contains(OUT_OF_MEMORY) || text.contains("cuda error") || text.starts_with("hip") || text == "cuda"
    };
    topics.errors && is_wanted(&text.to_ascii_lowercase())
}

pub fn check(view: &View) {
    if view.target.rocm >= FIRST_WITH_CUDAS_WORDS {
        return;
    }
    let all: Vec<Sought> = (view.module.probes.inspections.iter())
        .flat_map(|inspection| {
            let texts = sought_or_listed(view, inspection).into_iter();
            texts.map(move |text| Sought { inspection, text: text.to_ascii_lowercase() })
        })
        .collect();
    let names_hip = |sought: &Sought| sought.text.split(|c: char| !c.is_ascii_alphabetic()).any(|word| word == "hip");
    if all.is_empty() || all.iter().any(names_hip) || is_own_message(view, &all) {
        return;
    }
    let faulty = all.iter().filter(|sought| names_cuda(sought, &all));
    let faulty = faulty.filter(|sought| !is_caught_anyway(view, sought, &all));
    let mut sites: Vec<Site> =
        faulty.map(|sought| place_of(view, sought)).filter(|site| view.runs(site) != Truth::No).collect();
    // Several searches may go through one list.
    sites.sort_by_key(|site| site.span.start);
    sites.dedup_by_key(|site| site.span);
    for site in sites {
        view.report(&site, RULE.hit(Verdict::Risk, site.span, MESSAGE, ADVICE));
    }
}

/// A search through a list that cannot be followed, such as a member of a class, is taken to look for the start of
/// PyTorch's message if the file keeps just that as a literal.
fn sought_or_listed(view: &View, inspection: &Inspection) -> Vec<Arc<str>> {
    let sought = mentions::sought(view, inspection);
    if !sought.is_empty() || inspection.subject.is_some() {
        return sought;
    }
    let literals = view.module.texts.iter().filter(|text| !text.inert && text.site.holder != text.site.owner);
    let is_start = |text: &&str| text.trim_end_matches('.').to_ascii_lowercase().ends_with(OUT_OF_MEMORY);
    literals.map(|text| text.value.trim()).filter(is_start).map(Arc::from).collect()
}

/// Whether it is a part of PyTorch's message that has the vendor in it. That may be asked in two halves, joined by `and`.
fn names_cuda(sought: &Sought, all: &[Sought]) -> bool {
    let text = sought.text.trim_start_matches(['^', '.', '*']);
    let is_other_half = |other: &Sought| {
        other.text.contains(OUT_OF_MEMORY)
            && other.inspection.conjunction.is_some_and(|both| sought.inspection.conjunction == Some(both))
    };
    text.contains(CUDA_OUT_OF_MEMORY)
        || text.contains("cuda error") && !text.contains("unhandled cuda error")
        || text == "cuda" && all.iter().any(is_other_half)
}

/// Whether the same function also knows the error by its class, or by words that ROCm's message has too.
fn is_caught_anyway(view: &View, sought: &Sought, all: &[Sought]) -> bool {
    let Inspection { site, conjunction, .. } = sought.inspection;
    let is_neutral = |other: &Sought| {
        other.inspection.site.owner == site.owner
            && (conjunction.is_none() || other.inspection.conjunction != *conjunction)
            && other.text.contains(OUT_OF_MEMORY)
            && !other.text.contains("cuda")
    };
    // "CUDA error" among other symptoms is a net for any failure, and the other words still catch it.
    let is_other_symptom = |other: &Sought| {
        !sought.text.contains(OUT_OF_MEMORY)
            && other.inspection.site == *site
            && other.text.contains(' ')
            && !other.text.starts_with("cu")
    };
    let mut uses = view.module.uses.iter().filter(|used| used.site.owner == site.owner);
    all.iter().any(|other| is_neutral(other) || is_other_symptom(other))
        || uses.any(|used| used.name.ends_with(".OutOfMemoryError"))
}

/// A test that makes up such an error finds its own words again.
fn is_own_message(view: &View, all: &[Sought]) -> bool {
    let is_made_up = |text: &Text| {
        let words = text.value.trim().to_ascii_lowercase();
        words.contains(CUDA_OUT_OF_MEMORY) && !all.iter().any(|sought| sought.text.trim() == words)
    };
    let runs_torch = mentions::libraries(view).any(|library| library == "torch");
    view.file.is_test && (!runs_torch || view.module.texts.iter().any(is_made_up))
}

/// The search, or the literal in a list of messages that it goes through.
fn place_of(view: &View, sought: &Sought) -> Site {
    let search = sought.inspection.site;
    let literals =
        || view.module.texts.iter().filter(|text| text.value.trim().eq_ignore_ascii_case(sought.text.trim()));
    let is_inline = literals().any(|text| search.span.contains(text.site.span));
    let listed = literals().find(|text| !text.inert && !is_inline);
    listed.map_or(search, |text| Site { span: text.site.span, ..search })
}
