//! Finds the commands, loops and functions that only set properties of source files. Naming a file there does not compile it.

use std::ops::Range;

use super::lexer::Argument;
use crate::build::{Tagging, is_one_of};

/// Commands that neither build anything nor hand a value to a caller.
const INERT: &str = "if elseif else endif while endwhile break continue return message math unset cmake_policy \
                     cmake_parse_arguments get_filename_component get_property get_source_file_property";

/// A function, macro or loop whose end has not been read yet.
struct Open {
    is_macro: bool,
    /// None once one of its commands may build something.
    tagging: Option<Tagging>,
}

#[derive(Default)]
pub(super) struct Taggings {
    open: Vec<Open>,
    pub found: Vec<Tagging>,
}

impl Taggings {
    /// Takes note of a command, which gave these facts.
    pub fn command(&mut self, name: &str, arguments: &[Argument], facts: Range<usize>) {
        let has = |word: &str| arguments.iter().any(|argument| argument.is(word));
        let first = arguments.first().map_or("", |argument| argument.text);
        match name {
            "function" | "macro" => {
                let tagging = Tagging { function: Some(first.to_ascii_lowercase()), ..Tagging::default() };
                self.open.push(Open { is_macro: name == "macro", tagging: Some(tagging) });
            }
            "foreach" => {
                let is_macro = self.open.last().is_none_or(|outer| outer.is_macro);
                self.open.push(Open { is_macro, tagging: Some(Tagging { facts, ..Tagging::default() }) });
            }
            "endfunction" | "endmacro" => self.found.extend(self.open.pop().and_then(|ended| ended.tagging)),
            "endforeach" => match self.open.pop().and_then(|ended| ended.tagging) {
                Some(tagging) => self.add(tagging),
                None => self.may_build(),
            },
            "set" | "list" | "string" if self.hands_on(name, arguments) => self.may_build(),
            "set" | "list" | "string" => {}
            _ if is_one_of(name, INERT) => {}
            // A file is given a language so that it is compiled.
            "set_source_files_properties" | "source_group" if !has("LANGUAGE") => {
                self.add(Tagging { facts, ..Tagging::default() });
            }
            "set_property" if first == "SOURCE" && !has("LANGUAGE") => {
                self.add(Tagging { facts, ..Tagging::default() })
            }
            _ => self.add(Tagging { function: None, facts, callees: vec![name.to_owned()] }),
        }
    }

    /// Whether a command may leave a value in a variable that is read after the function or loop. As elsewhere, an underscore
    /// marks a macro's own variables.
    fn hands_on(&self, name: &str, arguments: &[Argument]) -> bool {
        let is_for_caller = arguments.iter().any(|argument| argument.is("PARENT_SCOPE") || argument.is("CACHE"));
        let adds = |operation: &Argument| is_one_of(operation.text, "APPEND PREPEND INSERT CONCAT JOIN");
        let (variable, values) = match arguments {
            [variable, values @ ..] if name == "set" => (variable, values),
            [operation, variable, values @ ..] if adds(operation) => (variable, values),
            _ => return false,
        };
        let is_kept = self.open.last().is_some_and(|open| open.is_macro) && !variable.text.starts_with('_');
        (is_for_caller || is_kept) && values.iter().any(|value| value.text.contains('$'))
    }

    fn add(&mut self, tagging: Tagging) {
        if let Some(outer) = self.open.last_mut().and_then(|open| open.tagging.as_mut()) {
            outer.callees.extend(tagging.callees.iter().cloned());
            outer.callees.sort_unstable();
            outer.callees.dedup();
        }
        self.found.push(tagging);
    }

    fn may_build(&mut self) {
        self.open.last_mut().into_iter().for_each(|open| open.tagging = None);
    }
}
