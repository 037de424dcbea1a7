//! The links between files' graphs: what a call runs, who reads a name, and who sets an attribute.
//!
//! Objects have no identity here. An attribute is matched by its name, and by its class where that is known.

use rocready_syntax::python::flow::{
    Call, Class, Function, Kind, Mention, NodeId, Owner, Parameter, Passed, Slot, Takes,
};
use rocready_syntax::python::{Name, Referent, last_part, prefixes};

use super::{Flows, Place};

/// A name that more files mention is too common to follow.
const MAX_FILES: usize = 16;
/// How many base classes are looked through.
const MAX_ANCESTORS: usize = 32;

/// What a call may run.
pub struct Callee<'a> {
    pub file: usize,
    pub parameters: &'a [Parameter],
    /// A class with no `__init__` has none.
    pub function: Option<&'a Function>,
}

impl Callee<'_> {
    /// The parameters that an argument may go to, each with the slot that it gets in `*args` or `**kwargs`.
    pub fn receivers(&self, passed: &Passed) -> Vec<(NodeId, Option<Slot>)> {
        let all = self.parameters.iter();
        let rest = |takes: Takes| all.clone().find(|parameter| parameter.takes == takes);
        let (named, rest) = match passed {
            Passed::Position(index) => (
                all.clone().filter(|parameter| parameter.takes == Takes::PositionOrKeyword).nth(*index),
                rest(Takes::Positions).zip(Some(Slot::SomeItem)),
            ),
            Passed::Keyword(name) => (
                all.clone().find(|parameter| parameter.name == *name),
                rest(Takes::Keywords).zip(Some(Slot::Key(name.clone()))),
            ),
            Passed::Unpacked | Passed::Somewhere => {
                let slot = |it: &Parameter| matches!(it.takes, Takes::Positions | Takes::Keywords).then_some(Slot::Any);
                return all.map(|parameter| (parameter.node, slot(parameter))).collect();
            }
            Passed::Receiver | Passed::Callee => (None, None),
        };
        Vec::from_iter(named.map(|it| (it.node, None)).or(rest.map(|(it, slot)| (it.node, Some(slot)))))
    }
}

impl Flows<'_> {
    /// Nothing if the callee is not the project's, or cannot be told.
    pub fn callees(&self, file: usize, call: &Call) -> Vec<Callee<'_>> {
        let Some(Mention { word, name, owner }) = self.of(file).mention(call.callee) else { return Vec::new() };
        let defined =
            name.as_ref().filter(|_| !matches!(owner, Owner::Instance(_))).map(|name| self.defined(file, name));
        match (defined.filter(|found| !found.is_empty()), owner) {
            (Some(found), _) => found,
            (None, Owner::Instance(class)) => self.methods(file, word, Some(class)),
            (None, Owner::Unknown) => self.methods(file, word, None),
            (None, _) => Vec::new(),
        }
    }

    /// The functions with a qualified name, or what makes an instance of the class with it.
    fn defined(&self, file: usize, name: &str) -> Vec<Callee<'_>> {
        // `apply` runs an autograd function's `forward`.
        let origin = self.project.names.origin(name);
        let origin = origin.strip_suffix(".apply").map_or(origin.clone(), |class| format!("{class}.forward"));
        let Some(file) = self.home(file, &origin) else { return Vec::new() };
        let named = self.of(file).functions.iter().filter(|function| *function.name == *origin);
        let functions: Vec<Callee> = named.map(|function| callee(file, function)).collect();
        if !functions.is_empty() {
            return functions;
        }
        let ancestors = self.ancestors(file, &origin);
        let with_fields = ancestors.iter().filter(|(_, class)| !class.fields.is_empty());
        let fields = with_fields.map(|&(file, class)| Callee { file, parameters: &class.fields, function: None });
        self.inherited(&ancestors, "__init__").map_or_else(|| fields.collect(), |constructor| vec![constructor])
    }

    /// The file that defines a qualified name, looked for from `file`.
    fn home(&self, file: usize, name: &str) -> Option<usize> {
        let module = prefixes(name).rev().skip(1).find(|module| self.project.file_named(module).is_some())?;
        if module == self.project.files[file].name { Some(file) } else { self.project.file_named(module) }
    }

    /// A class and the project's classes that it derives from, nearest first.
    fn ancestors(&self, file: usize, class: &str) -> Vec<(usize, &Class)> {
        let find = |file: usize, name: &str| {
            let origin = self.project.names.origin(name);
            let file = self.home(file, &origin)?;
            Some((file, self.of(file).classes.iter().find(|class| *class.name == *origin)?))
        };
        let mut found = Vec::from_iter(find(file, class));
        let mut next = 0;
        while let Some(&(file, class)) = found.get(next).filter(|_| found.len() < MAX_ANCESTORS) {
            found.extend(class.bases.iter().filter_map(|base| find(file, base)));
            next += 1;
        }
        found
    }

    fn inherited(&self, ancestors: &[(usize, &Class)], method: &str) -> Option<Callee<'_>> {
        ancestors.iter().find_map(|&(file, class)| {
            let is_it = |it: &&Function| it.class.as_ref() == Some(&class.name) && last_part(&it.name) == method;
            Some(callee(file, self.of(file).functions.iter().find(is_it)?))
        })
    }

    /// Whether one object can be an instance of both classes. A class that is not known can be any.
    fn are_related(&self, one: (usize, Option<&Name>), other: (usize, Option<&Name>)) -> bool {
        let ((one_file, Some(one)), (other_file, Some(other))) = (one, other) else { return true };
        let derives =
            |file, class: &str, base: &Name| self.ancestors(file, class).iter().any(|(_, it)| it.name == *base);
        one == other || derives(one_file, one, other) || derives(other_file, other, one)
    }

    /// The methods with a name, of classes that are related to `class`.
    fn methods(&self, file: usize, word: &str, class: Option<&Name>) -> Vec<Callee<'_>> {
        let defines = |file: &usize| {
            let definitions = &self.project.files[*file].module.definitions;
            definitions.iter().filter_map(|it| it.name.as_deref()).any(|name| last_part(name) == word)
        };
        let Some(files) = few(self.mentioning(file, word).filter(defines)) else {
            let ancestors = class.map(|class| self.ancestors(file, class)).unwrap_or_default();
            // `super().__init__` is not told from `self.__init__`, so each ancestor's counts.
            return ancestors.chunks(1).filter_map(|class| self.inherited(class, word)).collect();
        };
        let functions =
            files.into_iter().flat_map(|at| self.of(at).functions.iter().map(move |function| (at, function)));
        functions
            .filter(|(_, function)| function.class.is_some() && last_part(&function.name) == word)
            .filter(|(at, function)| self.are_related((file, class), (*at, function.class.as_ref())))
            .map(|(at, function)| callee(at, function))
            .collect()
    }

    /// The files that may mention a word of `file`. What a test does with the product says nothing of the product.
    fn mentioning(&self, file: usize, word: &str) -> impl Iterator<Item = usize> + use<'_> {
        let (files, with_word) = (&self.project.files, self.files_with(word));
        let others = (0..with_word.len()).map(move |index| with_word[index]);
        std::iter::once(file)
            .chain(others.filter(move |&other| other != file && (files[file].is_test || !files[other].is_test)))
    }

    /// The reads of a global, a function or a class; `None` if there are too many to follow.
    pub fn reads_of_name(&self, file: usize, name: &str) -> Option<Vec<Place>> {
        let (word, origin) = (last_part(name), self.project.names.origin(name));
        let is_it = |other: &str| last_part(other) == word && self.project.names.origin(other) == origin;
        let refers = |other: &usize| {
            let mut references = self.project.files[*other].module.references.iter();
            *other == file || references.any(|it| matches!(&it.to, Referent::Named(name) if prefixes(name).any(is_it)))
        };
        let files = few(self.mentioning(file, word).filter(refers))?;
        let reads_it = |_, kind: &Kind| matches!(kind, Kind::Read { of, .. } if of.name.as_deref().is_some_and(is_it));
        Some(self.named(&files, word, reads_it))
    }

    /// The reads of a function, called or not.
    pub fn reads_of_function(&self, file: usize, function: &Function) -> Option<Vec<Place>> {
        match (&function.class, last_part(&function.name)) {
            (None, _) => self.reads_of_name(file, &function.name),
            (Some(class), "__init__") => self.reads_of_name(file, class),
            (Some(class), word) => self.reads_of_attribute(file, word, Some(class)),
        }
    }

    pub fn reads_of_attribute(&self, file: usize, word: &str, class: Option<&Name>) -> Option<Vec<Place>> {
        self.attributes(file, word, class, |kind| if let Kind::Read { of, .. } = kind { Some(of) } else { None })
    }

    /// The globals, or else the stores into attributes, that a read may get its value from.
    pub fn sources_of(&self, file: usize, read: &Mention) -> Option<Vec<Place>> {
        let origin = read.name.as_ref().map(|name| self.project.names.origin(name)).unwrap_or_default();
        let is_it = |_, kind: &Kind| matches!(kind, Kind::Global { name, .. } if **name == *origin);
        let globals = self.named(self.home(file, &origin).as_slice(), last_part(&origin), is_it);
        if !globals.is_empty() || matches!(read.owner, Owner::Nothing | Owner::Library) {
            return Some(globals);
        }
        self.attributes(
            file,
            &read.word,
            class_of(read),
            |kind| if let Kind::Store(of) = kind { Some(of) } else { None },
        )
    }

    fn attributes(
        &self,
        file: usize,
        word: &str,
        class: Option<&Name>,
        wanted: fn(&Kind) -> Option<&Mention>,
    ) -> Option<Vec<Place>> {
        // An attribute as common as `weight` is looked for only where its class is named too.
        let names_class = |other: &usize| {
            *other == file
                || class.is_some_and(|class| self.project.files[*other].module.words.may_have(last_part(class)))
        };
        let files =
            few(self.mentioning(file, word)).or_else(|| few(self.mentioning(file, word).filter(names_class)))?;
        Some(self.named(&files, word, |other, kind| {
            wanted(kind).is_some_and(|mention| {
                !matches!(mention.owner, Owner::Nothing | Owner::Library)
                    && self.are_related((file, class), (other, class_of(mention)))
            })
        }))
    }

    fn named(&self, files: &[usize], word: &str, is_wanted: impl Fn(usize, &Kind) -> bool) -> Vec<Place> {
        let places =
            files.iter().flat_map(|&file| self.of(file).named(word).iter().map(move |&node| Place { file, node }));
        places.filter(|place| is_wanted(place.file, &self.of(place.file).node(place.node).kind)).collect()
    }
}

pub fn class_of(mention: &Mention) -> Option<&Name> {
    if let Owner::Instance(class) = &mention.owner { Some(class) } else { None }
}

fn callee(file: usize, function: &Function) -> Callee<'_> {
    Callee { file, parameters: &function.parameters, function: Some(function) }
}

fn few(files: impl Iterator<Item = usize>) -> Option<Vec<usize>> {
    Some(files.take(MAX_FILES + 1).collect::<Vec<_>>()).filter(|files| files.len() <= MAX_FILES)
}
