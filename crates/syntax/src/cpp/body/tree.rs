//! The nodes of a function's body. They live in one arena, and refer to each other within it.

use rocready_core::Span;

use super::words::Name;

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
pub struct Body<'a> {
    /// Every parameter, variable and type alias, those of lambdas too.
    pub locals: Vec<Local<'a>>,
    pub template_parameters: &'a [Declaration<'a>],
    pub parameters: &'a [Declaration<'a>],
    pub result: Option<Type<'a>>,
    pub statements: &'a [Statement<'a>],
    /// Whether macros were left unexpanded, or code with control flow in it could not be read.
    pub is_partial: bool,
    /// Whether it has only the statements of a slice.
    pub is_sliced: bool,
}

#[derive(Debug)]
pub struct Local<'a> {
    pub name: &'a Name<'a>,
    pub place: Place,
    /// Whether it names a type and not a value.
    pub is_type: bool,
}

/// A name with its qualifiers and template arguments, such as `cub::WarpReduce<T>::TempStorage`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Path<'a> {
    /// The local that the first segment names.
    pub local: Option<Slot>,
    pub segments: &'a [Segment<'a>],
}

impl<'a> Path<'a> {
    /// The name of the last segment.
    #[inline]
    pub fn last(&self) -> &'a Name<'a> {
        self.segments.last().map_or(&Name::EMPTY, |segment| segment.name)
    }

    #[inline]
    pub fn name(&self) -> &'a str {
        self.last().text
    }

    /// The segment before the last.
    #[inline]
    pub fn qualifier(&self) -> Option<&'a str> {
        Some(self.segments[self.segments.len().checked_sub(2)?].name.text)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    pub name: &'a Name<'a>,
    pub arguments: Option<&'a [Expression<'a>]>,
    /// Where its text stands.
    pub place: Place,
}

/// A declared type. A built-in one has one segment in its shortest spelling, such as `unsigned long`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Type<'a> {
    pub path: Path<'a>,
    pub site: Site,
    /// How many `*` it has.
    pub pointers: u8,
    pub is_reference: bool,
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_shared: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub slot: Slot,
    /// For an alias, the type that it stands for.
    pub declared: Type<'a>,
    /// The sizes of an array, outermost first. `[]` is an unknown expression.
    pub bounds: &'a [Expression<'a>],
    /// The initializer, or a parameter's default. `T x(a, b)` and `T x{a, b}` have a list.
    pub value: Option<&'a Expression<'a>>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug)]
pub enum Statement<'a> {
    Expression(&'a Expression<'a>),
    Declaration(&'a Declaration<'a>),
    Block(&'a [Statement<'a>]),
    If(&'a If<'a>),
    Loop(&'a Loop<'a>),
    Switch(&'a Switch<'a>),
    Return(Option<&'a Expression<'a>>),
    Break,
    Continue,
}

#[derive(Clone, Copy, Debug)]
pub struct If<'a> {
    /// From the keyword to the end of the condition.
    pub head: Site,
    pub condition: Expression<'a>,
    pub then: &'a [Statement<'a>],
    pub otherwise: &'a [Statement<'a>],
}

/// `for`, `while`, `do` and a `goto` that jumps back. What a `for` declares comes before it, in a block around it.
#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    pub head: Site,
    pub condition: Option<Expression<'a>>,
    /// False for `do`.
    pub tests_first: bool,
    pub body: &'a [Statement<'a>],
    pub step: Option<Expression<'a>>,
    /// The locals from outside that it assigns to, each once.
    pub changes: &'a [(Slot, Change<'a>)],
}

/// How a loop changes a variable.
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// At one place, by one operation, as `i += 2` and `d = d / 2` do.
    Step(Operator, &'a Expression<'a>),
    /// Only to literals, as a flag is.
    Literal,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub struct Switch<'a> {
    pub subject: Expression<'a>,
    pub cases: &'a [Case<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// None for `default`.
    pub label: Option<Expression<'a>>,
    pub body: &'a [Statement<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Expression<'a> {
    pub kind: Node<'a>,
    pub site: Site,
}

#[derive(Clone, Copy, Debug)]
pub enum Node<'a> {
    Unknown,
    Integer {
        /// One of 64 bits wraps around.
        value: i64,
        bytes: u8,
        is_unsigned: bool,
    },
    /// A string, a character or a floating-point number, by the name of its type.
    Literal(&'static Name<'static>),
    Local(Slot),
    /// Any name but that of a local variable.
    Path(&'a Path<'a>),
    /// A template argument or an operand of `sizeof` that can only be a type.
    Type(&'a Type<'a>),
    /// `a.b` and `a->b`.
    Member(&'a Expression<'a>, &'a Segment<'a>),
    Index(&'a Expression<'a>, &'a Expression<'a>),
    /// Also `T(a)` and `T{a}`.
    Call(&'a Call<'a>),
    Launch(&'a Launch<'a>),
    Unary(Unary, &'a Expression<'a>),
    Binary(Operator, &'a Expression<'a>, &'a Expression<'a>),
    /// `a = b`, or `a += b` with its operator. `++a` is `a += 1`, and so is `a++`, which `yields_old`.
    Assign {
        operator: Option<Operator>,
        target: &'a Expression<'a>,
        value: &'a Expression<'a>,
        yields_old: bool,
    },
    /// `condition ? a : b`.
    Choice(&'a [Expression<'a>; 3]),
    Cast(&'a Type<'a>, &'a Expression<'a>),
    SizeOf(&'a Expression<'a>),
    /// `{a, b}`.
    List(&'a [Expression<'a>]),
    Lambda(&'a Lambda<'a>),
    /// Statements as the argument of a macro that is not the project's.
    Block(&'a [Statement<'a>]),
    Assembly(&'a Assembly<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub callee: Expression<'a>,
    pub arguments: &'a [Expression<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Launch<'a> {
    pub kernel: Expression<'a>,
    pub configuration: &'a [Expression<'a>],
    pub arguments: &'a [Expression<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Lambda<'a> {
    pub parameters: &'a [Declaration<'a>],
    pub body: &'a [Statement<'a>],
    pub is_on_device: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Assembly<'a> {
    pub text: &'a str,
    pub outputs: &'a [Expression<'a>],
    pub inputs: &'a [Expression<'a>],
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
