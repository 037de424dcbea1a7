//! How a rule asks the model about its file.

use rocready_core::Span;

use super::model::{Event, Fact, LaneCall, Mask, Place};
use super::report::quote;
use super::unit::Unit;

impl<'a> Unit<'a> {
    /// What happens in this file, by place. A place has a fact for each way in which it is reached.
    pub fn facts(&self) -> &'a [Fact] {
        self.model.facts(self.id)
    }

    /// The facts that start at a token.
    pub fn facts_at(&self, at: usize) -> &'a [Fact] {
        self.model.facts_in(self.id, self.code.span(at))
    }

    /// Whether the model has read the call or name here. If not, a rule can only say that a fault is likely.
    pub fn is_modelled(&self, at: usize) -> bool {
        self.facts_at(at).iter().any(|fact| matches!(fact.event, Event::Read | Event::Masked { .. }))
    }

    /// The calls of an intrinsic among these words that the model has not read.
    pub fn unmodelled_calls<'w>(&self, words: &[(usize, &'w str)]) -> impl Iterator<Item = (usize, &'w str)> {
        let code = self.code;
        let is_declared = move |at: usize| self.function_at(at).is_some_and(|function| function.name == at);
        // The uses of a macro that maps one intrinsic to another are judged, and the mapping is not.
        let is_mapping =
            move |at: usize| code.macro_at(at).is_some_and(|found| code.text(found.name).starts_with("__"));
        words.iter().copied().filter(move |&(at, word)| {
            code.is(at + 1, "(")
                && !self.is_modelled(at)
                && !code.is_member(at)
                && !is_declared(at)
                && !is_mapping(at)
                && self.macros_named(word, at).is_empty()
        })
    }

    /// The mask of the `*_sync` call here. Of several, it is the widest.
    pub fn mask_at(&self, at: usize) -> Option<Mask> {
        let masks = self.facts_at(at).iter().filter_map(|fact| match fact.event {
            Event::Masked { mask, .. } => Some(mask),
            _ => None,
        });
        masks.max_by_key(|mask| mask.bytes).or_else(|| self.literal_mask(at))
    }

    /// What the text alone says of a mask that the model has not read.
    fn literal_mask(&self, at: usize) -> Option<Mask> {
        let tokens = self.code.arguments(at)?.into_iter().next()?;
        let literal = self.code.text_of(tokens.clone()).trim_start_matches(['~', '-']);
        let number = rocready_syntax::cpp::integer(literal);
        let is_long = |number: i64| literal.contains(['l', 'L']) || u32::try_from(number).is_err();
        Some(Mask {
            place: Place { file: self.id as u32, span: self.code.span_of(tokens.clone()) },
            bytes: number.map(|number| if is_long(number) { 8 } else { 4 }),
            is_of_ballot: false,
            value: number.filter(|_| tokens.len() == 1),
        })
    }

    /// Whether the author has written a call with 64 lanes in mind, as far as the code shows.
    pub fn is_written_for_amd(&self, span: Span, call: LaneCall) -> bool {
        self.is_span_for_amd(span) || self.knows_amd() && call.mask.is_some_and(|mask| mask.bytes == Some(8))
    }

    /// The code at a place, as a message quotes it. Code in another file is described as `otherwise`.
    pub fn quote_place(&self, place: Place, otherwise: &str) -> String {
        if place.file as usize == self.id { quote(place.span.text(self.code.source)) } else { otherwise.to_owned() }
    }
}
