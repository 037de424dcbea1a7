use rocready_core::Span;

use super::switches::by_default;
use super::writer::MAX_TERM_PARTS;
use crate::guard::{Arithmetic, Evaluator, Term};

/// One argument or value, without its quotes.
#[derive(Clone, Debug, Default)]
pub struct Word {
    pub span: Span,
    /// With `${NAME}` for each variable.
    pub text: String,
    pub quoted: bool,
    /// `None` where it holds no variable.
    pub(super) expansion: Option<Box<Expansion>>,
}

/// What a text with variables comes to.
#[derive(Clone, Debug)]
pub(super) struct Expansion {
    /// With defaults filled in and `${NAME}` left for what is not known: enough to tell an image or a package.
    pub spelled: Term,
    /// Unknown if any part is: fit to decide a condition.
    pub exact: Term,
}

impl Expansion {
    pub fn literal(text: &str) -> Self {
        let text = Term::text(text);
        Self { spelled: text.clone(), exact: text }
    }

    pub fn unknown(name: &str) -> Self {
        Self { spelled: Term::text(&["${", name, "}"].concat()), exact: Term::UNKNOWN }
    }

    /// This value as a default that the user may replace.
    pub fn overridable(self) -> Self {
        Self { exact: by_default(self.exact), ..self }
    }

    pub fn followed_by(self, next: Self) -> Self {
        let join = |a: Term, b: Term| a.calculate(Arithmetic::Add, b).within(MAX_TERM_PARTS);
        Self { spelled: join(self.spelled, next.spelled), exact: join(self.exact, next.exact) }
    }

    /// This value where `condition` holds, and `otherwise` where it does not.
    pub fn only_if(self, condition: &Term, otherwise: Self) -> Self {
        let choose = |a: Term, b: Term| condition.clone().choose(a, b).within(MAX_TERM_PARTS);
        Self { spelled: choose(self.spelled, otherwise.spelled), exact: choose(self.exact, otherwise.exact) }
    }
}

impl Word {
    pub fn literal(text: &str, start: usize) -> Self {
        Self { span: Span::new(start, start + text.len()), text: text.to_owned(), ..Self::default() }
    }

    pub fn is_literal(&self) -> bool {
        self.expansion.is_none()
    }

    /// Each text that the word may come to.
    pub fn spellings(&self, evaluator: &Evaluator) -> Vec<String> {
        let value = self.expansion.as_ref().map(|expansion| evaluator.value(&expansion.spelled));
        let alternatives = value.iter().flat_map(|value| value.alternatives());
        let texts: Vec<String> = alternatives.filter_map(|value| value.as_text().map(str::to_owned)).collect();
        if texts.is_empty() { vec![self.text.clone()] } else { texts }
    }

    /// The variable that is the whole word.
    pub(super) fn variable(&self) -> Option<&str> {
        self.text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))
    }

    pub(super) fn value(&self) -> Expansion {
        self.expansion.as_deref().cloned().unwrap_or_else(|| Expansion::literal(&self.text))
    }

    pub(super) fn push_text(&mut self, text: &str) {
        if !text.is_empty() {
            self.text.push_str(text);
            if let Some(before) = &mut self.expansion {
                **before = before.clone().followed_by(Expansion::literal(text));
            }
        }
    }

    pub(super) fn push_variable(&mut self, name: &str, value: Expansion) {
        self.expansion = Some(Box::new(if self.text.is_empty() { value } else { self.value().followed_by(value) }));
        self.text.extend(["${", name, "}"]);
    }

    /// The word as the pattern of a C++ source, if it names one.
    pub(super) fn source_pattern(text: &str) -> Option<String> {
        let extension = text.rsplit_once('.')?.1;
        if !super::is_one_of(extension, "cu cuh hip cpp cc cxx c") || text.starts_with('-') || text.contains("://") {
            return None;
        }
        let part = |part: &str| match (part.find('$'), part.rfind(['}', ')'])) {
            (Some(0), Some(end)) if end + 1 == part.len() => "**".to_owned(),
            (Some(start), Some(end)) if start < end => format!("{}*{}", &part[..start], &part[end + 1..]),
            _ => part.to_owned(),
        };
        // A bare `%.cu` or `${name}.cu` says how sources are built, not which.
        let name = rocready_core::path::stem_and_extension(text).0;
        let is_named = !text.contains('%') && !name.starts_with(['$', '.']);
        is_named.then(|| text.split('/').map(part).collect::<Vec<_>>().join("/"))
    }
}
