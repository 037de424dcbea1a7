//! TOML as a tree whose strings know their place.

use rocready_core::Span;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::Word;
use super::writer::Writer;

/// A value that may be missing, so that a path can be followed without a check at each step.
#[derive(Clone, Copy)]
pub(super) struct Node<'a>(Option<&'a Spanned<DeValue<'a>>>);

/// As much of a TOML file as can be parsed.
pub(super) fn parse<'a>(out: &mut Writer, text: &'a str) -> Spanned<DeValue<'a>> {
    let (table, errors) = DeTable::parse_recoverable(text);
    if let Some(error) = errors.first() {
        out.flaw(error.span().map_or(0, |span| span.start), format!("not valid TOML: {}", error.message()));
    }
    Spanned::new(table.span(), DeValue::Table(table.into_inner()))
}

impl<'a> Node<'a> {
    pub fn of(document: &'a Spanned<DeValue<'a>>) -> Self {
        Self(Some(document))
    }

    pub fn at(self, path: &str) -> Self {
        Self(path.split('.').fold(self.0, |node, key| node?.get_ref().get(key)))
    }

    pub fn text(self) -> Option<&'a str> {
        self.0?.get_ref().as_str()
    }

    pub fn is_true(self) -> bool {
        self.0.and_then(|node| node.get_ref().as_bool()) == Some(true)
    }

    pub fn word(self) -> Option<Word> {
        let (range, text) = (self.0?.span(), self.text()?);
        // What the parser recovers of a broken string may lack its quotes.
        let quote = usize::from(range.len() == text.len() + 2);
        Some(Word { span: Span::new(range.start + quote, range.end - quote), ..Word::literal(text, 0) })
    }

    /// The items of an array, or any other value by itself.
    pub fn items(self) -> Vec<Self> {
        match self.0.and_then(|node| node.get_ref().as_array()) {
            Some(array) => array.iter().map(|item| Self(Some(item))).collect(),
            None => self.0.map(|_| self).into_iter().collect(),
        }
    }

    pub fn entries(self) -> Vec<(Word, Self)> {
        let table = self.0.and_then(|node| node.get_ref().as_table());
        let key = |key: &Spanned<_>, text: &str| Word {
            span: Span::new(key.span().start, key.span().end),
            ..Word::literal(text, 0)
        };
        table.into_iter().flatten().map(|(name, value)| (key(name, name.get_ref()), Self(Some(value)))).collect()
    }
}
