//! What is kept of a Python file once its syntax tree is gone.

use std::sync::Arc;

use rocready_core::{Flaw, Span, split_at_last};

use crate::guard::{Comparison, Guard, Guards, Term};

/// A dotted name, with imports and aliases resolved: `tl.dot` is `triton.language.dot`.
pub type Name = Arc<str>;

#[derive(Debug, Default)]
pub struct Module {
    pub guards: Guards,
    /// The module's own body, and then its functions, classes and some variables, each after its parent.
    pub definitions: Vec<Definition>,
    pub references: Vec<Reference>,
    /// What the module's globals and class members come to, by qualified name, where anything is known.
    pub bindings: Vec<(Name, Term)>,
    pub imports: Vec<Import>,
    pub uses: Vec<Use>,
    pub calls: Vec<Call>,
    pub assignments: Vec<Assignment>,
    pub texts: Vec<Text>,
    /// The lists and `append` calls that may hold compiler flags, in order.
    pub sequences: Vec<Sequence>,
    pub floats: Vec<(Site, f64)>,
    pub probes: super::Probes,
    pub comparisons: Vec<Compared>,
    pub demands: Vec<Demand>,
    /// The conditions of `if` and `assert` that may depend on the platform.
    pub tests: Vec<(Site, Term)>,
    /// Each `raise`, failing `assert` and exit of the program that only some platforms reach.
    pub refusals: Vec<Site>,
    /// Shell text: `!` lines and `%%bash` cells, and commands given to `subprocess` and `os`.
    pub scripts: Vec<Text>,
    pub read_backs: Vec<ReadBack>,
    /// The code that follows an import of another accelerator's runtime.
    pub for_others: Vec<Span>,
    pub words: super::Words,
    pub flow: Option<super::flow::Flow>,
    /// Whether it has an `if __name__ == "__main__"` block.
    pub has_main: bool,
    /// The body of the last such block.
    pub main: Option<Span>,
    /// Whether it has a call as a statement at the top level.
    pub runs: bool,
    /// Whether any condition or value asks whether it is on ROCm.
    pub asks_for_rocm: bool,
    pub flaws: Vec<Flaw>,
}

/// An index into [`Module::definitions`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DefinitionId(pub u32);

impl DefinitionId {
    pub const MODULE: Self = Self(0);
}

/// Code that matters only if something refers to it.
#[derive(Debug)]
pub struct Definition {
    /// The qualified name, for one that other modules can refer to.
    pub name: Option<Name>,
    pub parent: DefinitionId,
    /// Where it is defined, and for a variable, not yet overwritten.
    pub guard: Guard,
    /// Whether it may be used with no reference in sight, as a public method or a registered function is.
    pub is_entry: bool,
    /// A keyword such as `install_requires` that it is passed under.
    pub passed_as: Option<Box<str>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Reference {
    pub from: DefinitionId,
    pub guard: Guard,
    pub manner: Manner,
    pub to: Referent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manner {
    Plain,
    /// Under a `try` that survives an error.
    Caught,
    /// In the module's `if __name__ == "__main__"` block.
    InMain,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Local(DefinitionId),
    /// Something of the project's, by qualified name.
    Named(Name),
    /// The same, where a package only imports it for its users.
    Exported(Name),
}

/// Where a fact stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    pub guard: Guard,
    /// The function or class that it runs in.
    pub owner: DefinitionId,
    /// The variable that its value goes into, or else the same as `owner`. Flags and settings matter only where used.
    pub holder: DefinitionId,
    /// Whether an error here is caught and the program goes on.
    pub caught: bool,
}

#[derive(Debug)]
pub struct Import {
    pub site: Site,
    pub module: Name,
    /// The names after `from module import`.
    pub members: Vec<Box<str>>,
    /// Whether `module` is the project's own.
    pub own: bool,
    /// Inside a function, or the fallback of another import.
    pub deferred: bool,
}

/// A mention of a wanted name, called or not.
#[derive(Debug)]
pub struct Use {
    pub site: Site,
    pub name: Name,
    /// How many leading bytes of `name` an import or alias supplied.
    pub imported: usize,
    /// Whether it is only compared with or looked up by, which asks nothing of the platform.
    pub only_compared: bool,
}

#[derive(Debug)]
pub struct Call {
    pub site: Site,
    pub callee: Callee,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Callee {
    /// For a method of an unknown object, a dot and the method's name.
    Named(Name),
    /// `kernel[grid](...)`.
    Launch,
    /// No call, but the entries of a dictionary, which may become keywords.
    Dictionary,
}

#[derive(Debug)]
pub struct Argument {
    pub keyword: Option<Box<str>>,
    /// With its keyword.
    pub span: Span,
    pub value_span: Span,
    pub value: Term,
}

/// A store into an attribute of something imported.
#[derive(Debug)]
pub struct Assignment {
    pub site: Site,
    pub target: Name,
    pub value: Term,
}

/// A string literal or shell text, padded so that each offset in `value` is as far from the start of the site's span.
#[derive(Debug)]
pub struct Text {
    pub site: Site,
    pub value: Box<str>,
    /// The keyword of the nearest enclosing call that it is passed under, such as `install_requires`.
    pub keyword: Option<Box<str>>,
    /// Whether it is only compared with, used as a key, printed or raised.
    pub inert: bool,
}

/// The items of a list or tuple, or the one item that a call appends.
#[derive(Debug)]
pub struct Sequence {
    pub items: Vec<Span>,
    /// Where the word `append` stands.
    pub appended: Option<Span>,
}

#[derive(Debug)]
pub struct Compared {
    pub site: Site,
    pub sides: [Term; 2],
    pub comparison: Comparison,
    /// The whole `and`, `or` and `not` expression that it is part of.
    pub condition: Term,
}

/// An operation that raises if its operand is `None`.
#[derive(Debug)]
pub struct Demand {
    pub site: Site,
    pub operand: Term,
    pub operand_span: Span,
}

/// A load in a Triton kernel of what other threads of the same program may not have stored yet.
#[derive(Debug)]
pub struct ReadBack {
    pub site: Site,
    /// The kernel's parameter that both go through.
    pub pointer: Box<str>,
}

impl Module {
    /// The project's modules that it imports `*` from.
    pub(super) fn stars(&self) -> impl Iterator<Item = Name> {
        let is_star = |import: &&Import| import.own && import.members.iter().any(|member| &**member == "*");
        self.imports.iter().filter(is_star).map(|import| import.module.clone())
    }
}

impl Call {
    pub fn name(&self) -> Option<&str> {
        if let Callee::Named(name) = &self.callee { Some(name) } else { None }
    }

    pub fn keyword(&self, keyword: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.keyword.as_deref() == Some(keyword))
    }

    /// The argument with this keyword, or else at this position.
    pub fn argument(&self, position: usize, keyword: &str) -> Option<&Argument> {
        self.keyword(keyword).or(self.arguments.get(position).filter(|argument| argument.keyword.is_none()))
    }
}

impl Text {
    pub(super) fn verbatim(site: Site, value: &str) -> Self {
        Self { site, value: value.into(), keyword: None, inert: false }
    }
}

/// The last part of a dotted name.
#[inline]
pub fn last_part(name: &str) -> &str {
    split_at_last(name, b'.').map_or(name, |(_, last)| last)
}

/// `a`, `a.b` and `a.b.c`.
pub fn prefixes(name: &str) -> impl DoubleEndedIterator<Item = &str> {
    name.bytes().enumerate().filter(|&(_, byte)| byte == b'.').map(|(at, _)| &name[..at]).chain([name])
}
