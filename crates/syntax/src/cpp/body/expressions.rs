//! Expressions, by precedence.

use super::declarations::{is_builtin_type, is_keyword};
use super::parser::{List, Parser};
use super::tree::{Assembly, Call, Change, Expression, Lambda, Launch, Node, Operator, Segment, Slot, Unary};
use super::words::Name;
use crate::cpp::{Kind, integer, size_of_type};

fn binary_operator(text: &str) -> Option<(u8, Operator)> {
    Some(match text {
        "||" | "or" => (1, Operator::Or),
        "&&" | "and" => (2, Operator::And),
        "|" => (3, Operator::BitOr),
        "^" => (4, Operator::BitXor),
        "&" => (5, Operator::BitAnd),
        "==" => (6, Operator::Equal),
        "!=" => (6, Operator::NotEqual),
        "<" => (7, Operator::Less),
        "<=" => (7, Operator::LessOrEqual),
        ">" => (7, Operator::Greater),
        ">=" => (7, Operator::GreaterOrEqual),
        "<<" => (8, Operator::ShiftLeft),
        ">>" => (8, Operator::ShiftRight),
        "+" => (9, Operator::Add),
        "-" => (9, Operator::Subtract),
        "*" => (10, Operator::Multiply),
        "/" => (10, Operator::Divide),
        "%" => (10, Operator::Remainder),
        _ => return None,
    })
}

const FLOAT: Name = Name::constant("float", Some(4));
const DOUBLE: Name = Name::constant("double", Some(8));
const CHARACTER: Name = Name::constant("char", Some(1));
const STRING: Name = Name::constant("string", None);

fn number(text: &str) -> Node<'static> {
    let Some(value) = integer(text) else {
        return Node::Literal(if text.ends_with(['f', 'F']) { &FLOAT } else { &DOUBLE });
    };
    if text.len() < 10 && text.ends_with(|c: char| c.is_ascii_digit()) {
        return Node::Integer { value, bytes: 4, is_unsigned: false };
    }
    // A hexadecimal literal becomes unsigned before it becomes long.
    let most = if text.starts_with('0') || text.contains(['u', 'U']) { u32::MAX.into() } else { i32::MAX.into() };
    let is_long = text.contains(['l', 'L']) || !(0..=most).contains(&value);
    let is_unsigned = text.contains(['u', 'U']) || value < 0 || !is_long && value > i32::MAX.into();
    Node::Integer { value, bytes: if is_long { 8 } else { 4 }, is_unsigned }
}

/// The local that an assignment to this expression changes: `a` itself, or `a.b`.
fn changed_local(mut target: &Expression) -> Option<Slot> {
    loop {
        match &target.kind {
            Node::Local(slot) => return Some(*slot),
            Node::Member(object, _) => target = object,
            _ => return None,
        }
    }
}

impl<'a> Parser<'_, 'a> {
    fn node(&self, start: usize, kind: Node<'a>) -> Expression<'a> {
        Expression { kind, site: self.site_from(start) }
    }

    /// The expression that takes up the tokens before `end`, or an unknown one.
    pub(super) fn expression_up_to(&mut self, end: usize) -> Expression<'a> {
        let start = self.at;
        self.up_to(end, |parser| parser.expression().filter(|_| parser.is_done())).unwrap_or_else(|| {
            self.give_up(start);
            self.node(start, Node::Unknown)
        })
    }

    pub(super) fn arguments(&mut self) -> &'a [Expression<'a>] {
        self.separated(|parser, end| {
            // `.name = value`, in a list of initializers.
            if parser.peek() == "." && parser.text(parser.at + 2) == "=" {
                parser.at += 3;
            }
            parser.type_or_expression(end)
        })
    }

    pub(super) fn expression(&mut self) -> Option<Expression<'a>> {
        self.nested(|parser| {
            let start = parser.at;
            let mut left = parser.assignment()?;
            while parser.take(",") {
                parser.deepen()?;
                let right = parser.assignment()?;
                left = parser.node(start, Node::Binary(Operator::Comma, parser.keep(left), parser.keep(right)));
            }
            Some(left)
        })
    }

    fn assignment(&mut self) -> Option<Expression<'a>> {
        let start = self.at;
        let left = self.binary(0)?;
        if self.take("?") {
            let then = self.expression()?;
            self.take(":").then_some(())?;
            let otherwise = self.nested(Self::assignment)?;
            return Some(self.node(start, Node::Choice(self.keep([left, then, otherwise]))));
        }
        let operator = match self.peek().strip_suffix('=') {
            Some("") => None,
            Some(operator) => Some(binary_operator(operator)?.1),
            None => return Some(left),
        };
        self.at += 1;
        let value = self.nested(Self::assignment)?;
        Some(self.assign(start, operator, left, value, false))
    }

    fn assign(
        &mut self,
        start: usize,
        mut operator: Option<Operator>,
        target: Expression<'a>,
        mut value: Expression<'a>,
        yields_old: bool,
    ) -> Expression<'a> {
        // `a = a / 2` is `a /= 2`.
        if let (None, Node::Local(slot), Node::Binary(inner, left, right)) = (operator, target.kind, value.kind)
            && matches!(left.kind, Node::Local(same) if same == slot)
            && !inner.is_comparison()
            && !matches!(inner, Operator::And | Operator::Or | Operator::Comma)
        {
            operator = Some(inner);
            value = *right;
        }
        let value = self.keep(value);
        let change = match (operator, &target.kind, &value.kind) {
            (Some(operator), Node::Local(_), _) => Change::Step(operator, value),
            (None, Node::Local(_), Node::Integer { .. }) => Change::Literal,
            _ => Change::Other,
        };
        self.changes.extend(changed_local(&target).map(|slot| (slot, change)));
        self.node(start, Node::Assign { operator, target: self.keep(target), value, yields_old })
    }

    /// `++` or `--`, which has just been passed.
    fn step(&mut self, start: usize, is_up: bool, target: Expression<'a>, yields_old: bool) -> Expression<'a> {
        let one = self.node(start, number("1"));
        self.assign(start, Some(if is_up { Operator::Add } else { Operator::Subtract }), target, one, yields_old)
    }

    fn binary(&mut self, weaker_than: u8) -> Option<Expression<'a>> {
        self.nested(|parser| {
            let start = parser.at;
            let mut left = parser.unary()?;
            loop {
                let is_shift = parser.peek() == ">" && parser.text(parser.at + 1) == ">";
                let found = binary_operator(if is_shift { ">>" } else { parser.peek() });
                let Some((strength, operator)) = found.filter(|found| found.0 > weaker_than) else { return Some(left) };
                parser.at += 1 + usize::from(is_shift);
                parser.deepen()?;
                let right = parser.binary(strength)?;
                left = parser.node(start, Node::Binary(operator, parser.keep(left), parser.keep(right)));
            }
        })
    }

    fn unary(&mut self) -> Option<Expression<'a>> {
        let start = self.at;
        let operator = match self.peek() {
            "!" | "not" => Unary::Not,
            "-" => Unary::Negate,
            "~" => Unary::Complement,
            "*" => Unary::Dereference,
            "&" => Unary::AddressOf,
            sign @ ("+" | "++" | "--") => {
                let (is_step, is_up) = (sign != "+", sign == "++");
                self.at += 1;
                let operand = self.nested(Self::unary)?;
                return Some(if is_step { self.step(start, is_up, operand, false) } else { operand });
            }
            _ => {
                if self.peek() == "("
                    && let Some(cast) = self.nested(Self::cast)
                {
                    return Some(cast);
                }
                let operand = self.primary()?;
                return self.postfix(start, operand);
            }
        };
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        if operator == Unary::AddressOf {
            self.changes.extend(changed_local(&operand).map(|slot| (slot, Change::Other)));
        }
        Some(self.node(start, Node::Unary(operator, self.keep(operand))))
    }

    /// `(T) operand`. Where `T` is a bare name, what follows it tells a cast from a value in brackets.
    fn cast(&mut self) -> Option<Expression<'a>> {
        let (start, next) = (self.at, self.closer(self.at)? + 1);
        let is_plain_type = size_of_type([self.text(next - 2)]).is_some()
            || self.text(next - 2) == "void"
            || self.local(next - 2).is_some() && !self.is_variable(next - 2);
        let is_operand = matches!(self.kind(next), Kind::Name | Kind::Number | Kind::Character)
            && binary_operator(self.text(next)).is_none()
            || matches!(self.text(next), "(" | "~" | "!");
        (is_plain_type || is_operand).then_some(())?;
        let target = self.bracketed("(", Self::whole_type)??;
        let operand = self.unary()?;
        Some(self.node(start, Node::Cast(self.keep(target), self.keep(operand))))
    }

    fn primary(&mut self) -> Option<Expression<'a>> {
        let start = self.at;
        let kind = match (self.kind(start), self.peek()) {
            (Kind::Number, text) => {
                let kind = number(text);
                self.at += 1;
                kind
            }
            (Kind::String | Kind::Character, _) => {
                // Macros from outside the project, such as `PRId64`, may stand between strings.
                let is_character = self.kind(start) == Kind::Character;
                self.at += 1;
                while !is_character && matches!(self.kind(self.at), Kind::String | Kind::Name) {
                    self.at += 1;
                }
                Node::Literal(if is_character { &CHARACTER } else { &STRING })
            }
            (_, "(") => {
                let inner = self.bracketed("(", |parser| parser.expression_up_to(parser.end))?;
                // The place in the function takes in the brackets. The text of a call or literal is where it was.
                let mut site = inner.site;
                site.used =
                    if site.used == site.written { site.used } else { site.used.to(self.site_from(start).used) };
                return Some(Expression { site, ..inner });
            }
            (_, "{") => self.bracketed("{", |parser| {
                let has_statements =
                    parser.find(";") < parser.end || is_keyword(parser.peek()) && parser.text(parser.end - 1) == "}";
                if has_statements {
                    Node::Block(parser.scoped(Self::statements))
                } else {
                    Node::List(parser.arguments())
                }
            })?,
            (_, "[") => self.scoped(Self::lambda)?,
            _ => self.named()?,
        };
        Some(self.node(start, kind))
    }

    fn named(&mut self) -> Option<Node<'a>> {
        let start = self.at;
        let word = Some(self.peek()).filter(|_| !self.is_done())?;
        self.at += 1;
        Some(match word {
            "true" | "false" => Node::Integer { value: (word == "true").into(), bytes: 1, is_unsigned: true },
            "sizeof" => {
                let operand = self.bracketed("(", |parser| parser.type_or_expression(parser.end))?;
                Node::SizeOf(self.keep(operand))
            }
            "static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast" => {
                let close = self.angle_closer(true)?;
                self.at += 1;
                let target = self.up_to(close, Self::whole_type).unwrap_or_default();
                self.at += 1;
                let operand = self.bracketed("(", |parser| parser.expression_up_to(parser.end))?;
                Node::Cast(self.keep(target), self.keep(operand))
            }
            "asm" | "__asm__" | "__asm" => self.assembly()?,
            "new" | "delete" => {
                while !matches!(self.peek(), ";" | "") {
                    self.at = self.after(self.at);
                }
                Node::Unknown
            }
            "typename" => Node::Path(self.path(true).map(|path| self.keep(path))?),
            _ if is_keyword(word) && word != "this" => return None,
            _ if is_builtin_type(word) => {
                self.at = start;
                Node::Type(self.base_type().map(|found| self.keep(found))?)
            }
            _ if self.is_variable(start) && self.peek() != "::" => Node::Local(self.local(start)?),
            _ => {
                self.at = start;
                Node::Path(self.path(false).map(|path| self.keep(path))?)
            }
        })
    }

    fn lambda(&mut self) -> Option<Node<'a>> {
        self.at = self.after(self.at);
        let (mut parameters, mut is_on_device) = (None, false);
        while !matches!(self.peek(), "{" | ";" | "") {
            is_on_device |= matches!(self.peek(), "__device__" | "GPU_LAMBDA");
            if parameters.is_none() && self.peek() == "(" {
                parameters = Some(self.bracketed("(", Self::parameters)?);
            } else {
                self.at = self.after(self.at);
            }
        }
        let body = self.bracketed("{", Self::statements)?;
        Some(Node::Lambda(self.keep(Lambda { parameters: parameters.unwrap_or_default(), body, is_on_device })))
    }

    /// `asm volatile ("text" : "=r"(output) : "r"(input))`, after its keyword.
    fn assembly(&mut self) -> Option<Node<'a>> {
        while self.is_name(self.at) {
            self.at += 1;
        }
        self.bracketed("(", |parser| {
            let (mut text, mut outputs, mut inputs, mut colons) = (String::new(), List::new(), List::new(), 0);
            while !parser.is_done() {
                if let Some(operand) = parser.bracketed("(", |parser| parser.expression_up_to(parser.end)) {
                    if colons == 1 {
                        parser.changes.extend(changed_local(&operand).map(|slot| (slot, Change::Other)));
                    }
                    if colons == 1 { &mut outputs } else { &mut inputs }.push(operand);
                    continue;
                }
                match parser.peek() {
                    colon @ (":" | "::") => colons += colon.len(),
                    piece if colons == 0 => text.push_str(piece),
                    _ => {}
                }
                parser.at += 1;
            }
            let [outputs, inputs] = [outputs, inputs].map(|operands| parser.keep_all(&operands));
            Node::Assembly(parser.keep(Assembly { text: parser.keep_text(&text), outputs, inputs }))
        })
    }

    fn postfix(&mut self, start: usize, mut operand: Expression<'a>) -> Option<Expression<'a>> {
        loop {
            let kind = match self.peek() {
                "(" => self.call(operand, "(")?,
                "{" if matches!(operand.kind, Node::Path(_) | Node::Type(_)) && !self.holds_statements() => {
                    self.call(operand, "{")?
                }
                "[" => {
                    let index = self.bracketed("[", |parser| parser.expression_up_to(parser.end))?;
                    Node::Index(self.keep(operand), self.keep(index))
                }
                "." | "->" => Node::Member(self.keep(operand), self.member().map(|member| self.keep(member))?),
                sign @ ("++" | "--") => {
                    let is_up = sign == "++";
                    self.at += 1;
                    self.step(start, is_up, operand, true).kind
                }
                "..." => {
                    self.at += 1;
                    continue;
                }
                _ if self.kind(self.at) == Kind::Launch => self.launch(operand)?,
                _ => return Some(operand),
            };
            self.deepen()?;
            operand = self.node(start, kind);
        }
    }

    fn call(&mut self, callee: Expression<'a>, open: &str) -> Option<Node<'a>> {
        let arguments = self.bracketed(open, Self::arguments)?;
        Some(Node::Call(self.keep(Call { callee, arguments })))
    }

    fn holds_statements(&self) -> bool {
        self.closer(self.at).is_some_and(|close| self.text(close - 1) == ";")
    }

    fn member(&mut self) -> Option<Segment<'a>> {
        self.at += 1;
        self.take("template");
        let start = self.at;
        let name = self.name(start)?;
        self.at += 1;
        // `a.x < b` is a comparison, whatever follows it.
        let close = self.angle_closer(false).filter(|&close| name.text.len() > 1 && self.text(close + 1) == "(");
        let arguments = close.map(|close| self.template_arguments(close));
        Some(Segment { name, arguments, place: self.site_from(start).written })
    }

    fn launch(&mut self, kernel: Expression<'a>) -> Option<Node<'a>> {
        self.at += 1;
        let mut close = self.at;
        while [0, 1, 2, 3].map(|ahead| self.text(close + ahead)) != [">", ">", ">", "("] {
            close = Some(self.after(close)).filter(|&next| !matches!(self.text(next), ";" | ""))?;
        }
        let configuration = self.up_to(close, Self::arguments);
        self.at += 3;
        let arguments = self.bracketed("(", Self::arguments)?;
        Some(Node::Launch(self.keep(Launch { kernel, configuration, arguments })))
    }
}
