//! The value-flow graph of one file: a node for each value, and an edge wherever one value goes into another.
//!
//! Local variables are followed in program order. Calls, attributes and globals end in nodes that carry their names,
//! and whoever follows a value links those across files. Few files need a graph, so it is made only on request.

mod calls;
mod definitions;
mod expressions;
mod lowering;
mod parameter_marks;
pub mod precision;
mod statements;

use std::ops::Range;

use rocready_core::Span;
use rustc_hash::FxHashMap;

pub(super) use lowering::{Notes, lower};

use super::{Name, Site};
use crate::guard::{Term, Value};

/// An index into a file's nodes.
pub type NodeId = u32;

#[derive(Debug, Default)]
pub struct Flow {
    nodes: Vec<Node>,
    /// Sorted by where they start.
    edges: Vec<Edge>,
    /// Indexes into `edges`, sorted by where they end.
    by_end: Vec<u32>,
    by_span: FxHashMap<Span, NodeId>,
    /// The reads, stores and globals, by the last part of their names.
    by_word: FxHashMap<Name, Vec<NodeId>>,
    pub calls: Vec<Call>,
    pub functions: Vec<Function>,
    pub classes: Vec<Class>,
}

#[derive(Debug)]
pub struct Node {
    pub site: Site,
    pub kind: Kind,
}

#[derive(Debug)]
pub enum Kind {
    /// Only what its edges bring: a variable, a container, or the choice of a branch.
    Plain,
    /// A value that the graph does not explain.
    Opaque,
    Constant(Value),
    /// An `and`, an `or` or arithmetic that the platform may decide.
    Platform(Term),
    /// The least of its inputs.
    Least,
    /// A read of an attribute, or of something that is defined or imported. `call` is the call that it is the callee of.
    Read {
        of: Mention,
        call: Option<usize>,
    },
    /// A store into an attribute.
    Store(Mention),
    /// A module's variable once the module has loaded, and whether the module itself reads it.
    Global {
        name: Name,
        is_read: bool,
    },
    Argument {
        call: usize,
        passed: Passed,
    },
    Result {
        call: usize,
    },
    Parameter {
        function: usize,
    },
    Return {
        function: usize,
    },
    /// A store into an object that came from elsewhere, whose readers are out of sight.
    Escape,
    /// An import or a definition.
    Load,
    /// A `raise` or an `assert`.
    Refusal,
}

#[derive(Clone, Debug, Default)]
pub struct Mention {
    /// The last part of the name.
    pub word: Name,
    /// The qualified name, where imports and definitions give one.
    pub name: Option<Name>,
    pub owner: Owner,
}

/// What a [`Mention`] is an attribute of.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Owner {
    /// It is a bare name.
    #[default]
    Nothing,
    /// A module that is not the project's.
    Library,
    /// The receiver of a method of this class.
    Instance(Name),
    Unknown,
}

#[derive(Debug)]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    pub step: Step,
}

/// What happens to a value along an edge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Step {
    Copy,
    /// It is copied, as one of several number types that stand side by side.
    List,
    Put(Slot),
    Take(Slot),
    /// The attribute that the edge ends in is read from it.
    Member,
    /// It is an operand of arithmetic.
    Compute,
    /// It is an operand of `@`.
    Multiply,
    /// It is compared, negated, formatted or used as a key. The result depends on it, but holds none of it.
    Inspect,
    /// It decides whether the node is reached.
    Decide,
    /// It decides whether the call whose result the edge ends in is made.
    Run,
}

/// A place in a tuple, list, set or dictionary.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Index(usize),
    Key(Name),
    /// Some item of a sequence, as a loop sees it.
    SomeItem,
    /// Some value of a dictionary.
    SomeValue,
    Any,
}

/// How an argument is given to a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passed {
    Receiver,
    /// No argument, but the thing that is called.
    Callee,
    Position(usize),
    Keyword(Name),
    /// `*items` or `**entries`.
    Unpacked,
    /// After `*items`, so that its position is not known.
    Somewhere,
}

#[derive(Debug)]
pub struct Call {
    /// A [`Kind::Read`]. For a launch it names the kernel.
    pub callee: NodeId,
    pub arguments: Vec<NodeId>,
    pub result: NodeId,
    /// Whether it is `kernel[grid](...)`.
    pub is_launch: bool,
    /// Whether an argument is written as a number type, as in `x.to(y.dtype)`.
    pub names_a_type: bool,
}

#[derive(Debug)]
pub struct Function {
    /// A nested function has a qualified name too, which only its own file uses.
    pub name: Name,
    pub class: Option<Name>,
    /// Without the receiver.
    pub parameters: Vec<Parameter>,
    pub result: NodeId,
    pub is_property: bool,
    /// The calls in its body, as indexes into [`Flow::calls`].
    pub calls: Range<usize>,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: Name,
    pub node: NodeId,
    pub takes: Takes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    PositionOrKeyword,
    Keyword,
    /// `*args`.
    Positions,
    /// `**kwargs`.
    Keywords,
}

#[derive(Debug)]
pub struct Class {
    pub name: Name,
    pub bases: Vec<Name>,
    /// The annotated members, which a dataclass takes as parameters. Their nodes are stores.
    pub fields: Vec<Parameter>,
}

impl Flow {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The value of the expression at `span`.
    pub fn at(&self, span: Span) -> Option<NodeId> {
        self.by_span.get(&span).copied()
    }

    /// The reads, stores and globals whose names end in `word`.
    pub fn named(&self, word: &str) -> &[NodeId] {
        self.by_word.get(word).map_or(&[], Vec::as_slice)
    }

    pub fn edges_from(&self, id: NodeId) -> impl Iterator<Item = &Edge> {
        let first = self.edges.partition_point(|edge| edge.from < id);
        self.edges[first..].iter().take_while(move |edge| edge.from == id)
    }

    pub fn edges_to(&self, id: NodeId) -> impl Iterator<Item = &Edge> {
        let edge = |index: &u32| &self.edges[*index as usize];
        let first = self.by_end.partition_point(|index| edge(index).to < id);
        self.by_end[first..].iter().map(edge).take_while(move |edge| edge.to == id)
    }

    /// The name in a read or a store.
    pub fn mention(&self, id: NodeId) -> Option<&Mention> {
        match &self.node(id).kind {
            Kind::Read { of, .. } | Kind::Store(of) => Some(of),
            _ => None,
        }
    }
}

impl Slot {
    /// Whether a value that was put in this slot may come out of `taken`.
    pub fn may_be(&self, taken: &Self) -> bool {
        match (self, taken) {
            (Self::Index(_) | Self::Key(_), Self::Index(_) | Self::Key(_)) => self == taken,
            (Self::Key(_) | Self::SomeValue, Self::SomeItem) => false,
            (Self::Index(_) | Self::SomeItem, Self::Key(_) | Self::SomeValue) => false,
            _ => true,
        }
    }
}
