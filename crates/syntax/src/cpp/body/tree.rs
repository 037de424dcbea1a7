//! The nodes of a function's body.

use std::sync::Arc;

use rocready_core::Span;

/// A stretch of one of the project's files. The caller numbers the files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: u32,
    pub span: Span,
}

impl Place {
    /// From this place to a later one. Across files it stays as it is.
    pub fn to(self, other: Self) -> Self {
        if self.file == other.file { Self { span: self.span.to(other.span), ..self } } else { self }
    }
}

/// Where a node comes from. The two places differ only for what a macro's body supplies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    /// Where its text stands.
    pub written: Place,
    /// Where the function has it: the use of the outermost macro.
    pub used: Place,
}

/// An index into [`Body::locals`].
pub type Slot = usize;

#[derive(Debug, Default)]
pub struct Body {
    /// Every parameter, variable and type alias, those of lambdas too.
    pub locals: Vec<Local>,
    pub template_parameters: Vec<Declaration>,
    pub parameters: Vec<Declaration>,
    pub result: Option<Type>,
    pub statements: Vec<Statement>,
    /// Whether macros were left unexpanded, or code with control flow in it could not be read.
    pub is_partial: bool,
    /// Whether it has only the statements of a slice.
    pub is_sliced: bool,
}

#[derive(Debug)]
pub struct Local {
    pub name: Box<str>,
    pub place: Place,
    /// Whether it names a type and not a value.
    pub is_type: bool,
}

/// A name with its qualifiers and template arguments, such as `cub::WarpReduce<T>::TempStorage`.
#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The local that the first segment names.
    pub local: Option<Slot>,
    pub segments: Vec<Segment>,
}

impl Path {
    pub fn name(&self) -> &str {
        self.segments.last().map_or("", |segment| &segment.name)
    }

    /// The segment before the last.
    pub fn qualifier(&self) -> Option<&str> {
        Some(&self.segments[self.segments.len().checked_sub(2)?].name)
    }
}

#[derive(Clone, Debug)]
pub struct Segment {
    pub name: Box<str>,
    pub arguments: Option<Arc<[Expression]>>,
    /// Where its text stands.
    pub place: Place,
}

/// A declared type. A built-in one has one segment in its shortest spelling, such as `unsigned long`.
#[derive(Clone, Debug, Default)]
pub struct Type {
    pub path: Path,
    pub site: Site,
    /// How many `*` it has.
    pub pointers: u8,
    pub is_reference: bool,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_shared: bool,
}

#[derive(Debug)]
pub struct Declaration {
    pub slot: Slot,
    /// For an alias, the type that it stands for.
    pub declared: Type,
    /// The sizes of an array, outermost first. `[]` is an unknown expression.
    pub bounds: Vec<Expression>,
    /// The initializer, or a parameter's default. `T x(a, b)` and `T x{a, b}` have a list.
    pub value: Option<Expression>,
    pub site: Site,
}

#[derive(Debug)]
pub enum Statement {
    Expression(Expression),
    Declaration(Box<Declaration>),
    Block(Vec<Statement>),
    If(Box<If>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Return(Option<Expression>),
    Break,
    Continue,
}

#[derive(Debug)]
pub struct If {
    /// From the keyword to the end of the condition.
    pub head: Site,
    pub condition: Expression,
    pub then: Vec<Statement>,
    pub otherwise: Vec<Statement>,
}

/// `for`, `while`, `do` and a `goto` that jumps back. What a `for` declares comes before it, in a block around it.
#[derive(Debug)]
pub struct Loop {
    pub head: Site,
    pub condition: Option<Expression>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: Vec<Statement>,
    pub step: Option<Expression>,
    /// The locals from outside that it assigns to, each once.
    pub changes: Vec<(Slot, Change)>,
}

/// How a loop changes a variable.
#[derive(Clone, Debug)]
pub enum Change {
    /// At one place, by one operation, as `i += 2` and `d = d / 2` do.
    Step(Operator, Arc<Expression>),
    /// Only to literals, as a flag is.
    Literal,
    Other,
}

#[derive(Debug)]
pub struct Switch {
    pub subject: Expression,
    pub cases: Vec<Case>,
}

#[derive(Debug)]
pub struct Case {
    /// None for `default`.
    pub label: Option<Expression>,
    pub body: Vec<Statement>,
}

#[derive(Debug)]
pub struct Expression {
    pub kind: Node,
    pub site: Site,
}

#[derive(Debug)]
pub enum Node {
    Unknown,
    Integer {
        /// One of 64 bits wraps around.
        value: i64,
        bytes: u8,
        is_unsigned: bool,
    },
    /// A string, a character or a floating-point number, by the name of its type.
    Literal(&'static str),
    Local(Slot),
    /// Any name but that of a local variable.
    Path(Path),
    /// A template argument or an operand of `sizeof` that can only be a type.
    Type(Box<Type>),
    /// `a.b` and `a->b`.
    Member(Box<Expression>, Segment),
    Index(Box<Expression>, Box<Expression>),
    /// Also `T(a)` and `T{a}`.
    Call(Box<Expression>, Vec<Expression>),
    Launch {
        kernel: Box<Expression>,
        configuration: Vec<Expression>,
        arguments: Vec<Expression>,
    },
    Unary(Unary, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// `a = b`, or `a += b` with its operator. `++a` is `a += 1`, and so is `a++`, which `yields_old`.
    Assign {
        operator: Option<Operator>,
        target: Box<Expression>,
        value: Arc<Expression>,
        yields_old: bool,
    },
    /// `condition ? a : b`.
    Choice(Box<[Expression; 3]>),
    Cast(Box<Type>, Box<Expression>),
    SizeOf(Box<Expression>),
    /// `{a, b}`.
    List(Vec<Expression>),
    Lambda {
        parameters: Vec<Declaration>,
        body: Vec<Statement>,
        is_on_device: bool,
    },
    /// Statements as the argument of a macro that is not the project's.
    Block(Vec<Statement>),
    Assembly {
        text: Box<str>,
        outputs: Vec<Expression>,
        inputs: Vec<Expression>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    Not,
    Negate,
    Complement,
    Dereference,
    AddressOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Comma,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    /// For a comparison, the one that holds where this one fails.
    pub fn negated(self) -> Option<Self> {
        Some(match self {
            Self::Equal => Self::NotEqual,
            Self::NotEqual => Self::Equal,
            Self::Less => Self::GreaterOrEqual,
            Self::LessOrEqual => Self::Greater,
            Self::Greater => Self::LessOrEqual,
            Self::GreaterOrEqual => Self::Less,
            _ => return None,
        })
    }

    /// The same comparison with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::LessOrEqual => Self::GreaterOrEqual,
            Self::Greater => Self::Less,
            Self::GreaterOrEqual => Self::LessOrEqual,
            other => other,
        }
    }

    pub fn is_comparison(self) -> bool {
        self.negated().is_some()
    }
}
