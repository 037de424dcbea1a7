use rocready_core::{Source, Span};
use rocready_knowledge::{NEWEST_ROCM, gpus};
use rocready_scan::Target;
use rocready_syntax::Language;
use rocready_syntax::build::{self, Kind as Fact};
use rocready_syntax::cpp::{Code, Items, Kind, Outline, Space, lower_text};
use rocready_syntax::guard::{Evaluator, NoNames, Platform};

pub fn cpp(input: &[u8]) {
    let Ok(source) = Source::decode(input.to_vec()) else { return };
    let code = Code::plain(source.text());
    let space_of = |word: &str| if word == "__global__" { Space::Kernel } else { Space::Host };
    Items::new(&code, space_of).definitions(&code);
    for at in code.all().filter(|&at| code.kind(at) != Kind::End) {
        assert!(!code.text(at).is_empty() && code.span(at).end <= code.span(at + 1).start);
        assert!(code.closer(at).is_none_or(|close| code.parent(close) == Some(at)));
        let _ = (code.launch(at), code.declared_at(at), code.arguments(at));
    }
}

pub fn conditions(input: &[u8]) {
    let Ok(source) = Source::decode(input.to_vec()) else { return };
    let (text, outline) = (source.text(), Outline::new(source.text()));
    outline.branches.iter().flat_map(|branch| [branch.directive, branch.body]).for_each(|span| lies_in(text, span));
    let whole = lower_text(text, &[]);
    for platform in [Platform::Cuda, Target::new(&gpus::all()[0], NEWEST_ROCM).platform] {
        for term in outline.branches.iter().map(|branch| &branch.condition).chain([&whole]) {
            Evaluator::new(&platform, &NoNames).value(term);
        }
    }
}

pub fn build_file(language: Language, input: &[u8]) {
    let Ok(source) = Source::decode(input.to_vec()) else { return };
    let text = source.text();
    for fact in build::read(language, text).facts {
        match fact.kind {
            Fact::Requirement(requirement) | Fact::BuildRequirement(requirement) => lies_in(text, requirement.span),
            Fact::Index(word) | Fact::Image(word) | Fact::Demand(word) => lies_in(text, word.span),
            Fact::Command { words, .. } | Fact::Call { arguments: words, .. } => {
                words.iter().for_each(|word| lies_in(text, word.span));
            }
            Fact::Assignment { name, value } => [name, value].iter().for_each(|word| lies_in(text, word.span)),
            Fact::Options { span, .. } | Fact::Definition(span) | Fact::GpuRequest { span, .. } => lies_in(text, span),
            Fact::Lock(packages) => packages.iter().for_each(|package| lies_in(text, package.pin.span)),
            Fact::Source(_) | Fact::Link(_) => {}
        }
    }
}

fn lies_in(text: &str, span: Span) {
    assert!(text.get(span.range()).is_some(), "{span:?} is no part of the text");
}
