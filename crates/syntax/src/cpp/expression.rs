//! Lowers integer expressions, in `#if` lines and in code, to [`Term`]s.

use super::{Code, Kind, Tokens, size_of_type};
use crate::guard::{Arithmetic, Comparison, Term, Value};

/// `defined(X)` is a call of the [`Value::Reference`] with this name, with the text `X`.
pub const DEFINED: &str = "defined";
/// The same for `sizeof(T)`, where `T` is not built in.
pub const SIZE_OF: &str = "sizeof";
/// The same for `__has_include(<path>)`.
pub const HAS_INCLUDE: &str = "__has_include";
/// A longer expression is unknown. This also bounds the depth of a term.
const MAX_TOKENS: usize = 400;

/// Lowers the text of a condition or of a macro that has these parameters.
pub fn lower_text(text: &str, parameters: &[&str]) -> Term {
    const MAX_BYTES: usize = 16 * MAX_TOKENS;
    if let Some(number) = integer(text) {
        return Term::int(number);
    }
    if text.len() > MAX_BYTES {
        return Term::UNKNOWN;
    }
    let code = Code::plain(text);
    lower(&code, code.main.clone(), parameters)
}

pub(super) fn defined(name: &str) -> Term {
    asking(DEFINED, name)
}

fn asking(operator: &str, about: &str) -> Term {
    Term::Call([Term::Value(Value::Reference(operator.into())), Term::text(about)].into())
}

/// The value of an integer literal. One of 64 bits wraps around.
pub fn integer(literal: &str) -> Option<i64> {
    if !literal.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let digits = literal.trim_end_matches(['u', 'U', 'l', 'L', 'z', 'Z']).as_bytes();
    let (digits, radix) = match digits {
        [b'0', b'x' | b'X', rest @ ..] => (rest, 16),
        [b'0', b'b' | b'B', rest @ ..] => (rest, 2),
        [b'0', rest @ ..] => (rest, 8),
        _ => (digits, 10),
    };
    let add =
        |sum: u64, &digit: &u8| sum.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into());
    digits.iter().filter(|&&byte| byte != b'\'').try_fold(0, add).map(|sum| sum as i64)
}

impl Code<'_> {
    /// An expression as a term. A qualified name keeps its last part, and a cast is passed through.
    pub fn term(&self, tokens: Tokens) -> Term {
        lower(self, tokens, &[])
    }
}

fn lower(code: &Code, tokens: Tokens, parameters: &[&str]) -> Term {
    if tokens.len() > MAX_TOKENS {
        return Term::UNKNOWN;
    }
    let mut parser = Parser { code, at: tokens.start, end: tokens.end, parameters };
    parser.choice().filter(|_| parser.at == tokens.end).unwrap_or(Term::UNKNOWN)
}

enum Operator {
    Or,
    And,
    Compare(Comparison),
    Calculate(Arithmetic),
}

fn operator(text: &str) -> Option<(u8, Operator)> {
    use Operator::{Calculate, Compare};
    Some(match text {
        "||" | "or" => (1, Operator::Or),
        "&&" | "and" => (2, Operator::And),
        "|" => (3, Calculate(Arithmetic::BitOr)),
        "^" => (4, Calculate(Arithmetic::BitXor)),
        "&" => (5, Calculate(Arithmetic::BitAnd)),
        "==" => (6, Compare(Comparison::Equal)),
        "!=" => (6, Compare(Comparison::NotEqual)),
        "<" => (7, Compare(Comparison::Less)),
        "<=" => (7, Compare(Comparison::LessOrEqual)),
        ">" => (7, Compare(Comparison::Greater)),
        ">=" => (7, Compare(Comparison::GreaterOrEqual)),
        "<<" => (8, Calculate(Arithmetic::ShiftLeft)),
        ">>" => (8, Calculate(Arithmetic::ShiftRight)),
        "+" => (9, Calculate(Arithmetic::Add)),
        "-" => (9, Calculate(Arithmetic::Subtract)),
        "*" => (10, Calculate(Arithmetic::Multiply)),
        "/" => (10, Calculate(Arithmetic::Divide)),
        "%" => (10, Calculate(Arithmetic::Remainder)),
        _ => return None,
    })
}

struct Parser<'a> {
    code: &'a Code<'a>,
    at: usize,
    end: usize,
    parameters: &'a [&'a str],
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        if self.at < self.end { self.code.text(self.at) } else { "" }
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.peek() == text;
        self.at += usize::from(found);
        found
    }

    /// The inside of the brackets that open here, which are then passed.
    fn group(&mut self) -> Tokens {
        let inside = self.code.inside(self.at);
        self.at = self.code.after(self.at);
        inside
    }

    fn nested(&self, tokens: Tokens) -> Term {
        lower(self.code, tokens, self.parameters)
    }

    fn choice(&mut self) -> Option<Term> {
        let condition = self.binary(0)?;
        if !self.take("?") {
            return Some(condition);
        }
        let then = self.choice()?;
        self.take(":").then_some(())?;
        Some(condition.choose(then, self.choice()?))
    }

    fn binary(&mut self, weaker_than: u8) -> Option<Term> {
        let mut left = self.unary()?;
        while let Some((strength, operator)) = operator(self.peek()).filter(|found| found.0 > weaker_than) {
            self.at += 1;
            let right = self.binary(strength)?;
            // Kept flat, so that a long list of GPUs does not count as deep.
            left = match (operator, left) {
                (Operator::Or, Term::Any(terms)) => Term::any(terms.iter().cloned().chain([right])),
                (Operator::And, Term::All(terms)) => Term::all(terms.iter().cloned().chain([right])),
                (Operator::Or, left) => Term::any([left, right]),
                (Operator::And, left) => Term::all([left, right]),
                (Operator::Compare(comparison), left) => left.compare(comparison, right),
                (Operator::Calculate(operation), left) => left.calculate(operation, right),
            };
        }
        Some(left)
    }

    fn unary(&mut self) -> Option<Term> {
        let (text, kind) = (self.peek(), self.code.kind(self.at));
        if text == "(" {
            return self.bracketed();
        }
        self.at += 1;
        Some(match text {
            "" => return None,
            "!" | "not" => !self.unary()?,
            "-" => Term::int(0).calculate(Arithmetic::Subtract, self.unary()?),
            "~" => Term::int(-1).calculate(Arithmetic::BitXor, self.unary()?),
            "+" | "::" => self.unary()?,
            "*" | "&" => self.unary().map(|_| Term::UNKNOWN)?,
            "true" => Term::int(1),
            "false" => Term::int(0),
            DEFINED if self.peek() == "(" => defined(self.code.text(self.group().start)),
            DEFINED => defined(self.code.text(self.group().start - 1)),
            HAS_INCLUDE if self.peek() == "(" => {
                asking(HAS_INCLUDE, self.code.text_of(self.group()).trim_matches(['<', '>', '"', ' ']))
            }
            "sizeof" if self.peek() == "(" => {
                let code = self.code;
                let inside = self.group();
                let size = size_of_type(code.top_level(inside.clone()).map(|at| code.text(at)));
                let unknown = || asking(SIZE_OF, code.text_of(inside.clone()));
                size.filter(|_| !code.contains(inside.clone(), "<")).map_or_else(unknown, Term::int)
            }
            _ if kind == Kind::Name => self.named(),
            _ if kind == Kind::Number => integer(text).map_or(Term::UNKNOWN, Term::int),
            _ => return None,
        })
    }

    fn bracketed(&mut self) -> Option<Term> {
        let inside = self.group();
        let is_type = size_of_type(inside.clone().map(|at| self.code.text(at))).is_some()
            && inside.clone().all(|at| self.code.is_name(at) || self.code.is(at, "::"));
        let operand_follows = self.at < self.end && matches!(self.code.kind(self.at), Kind::Name | Kind::Number);
        if is_type || operand_follows && operator(self.peek()).is_none() {
            self.unary()
        } else {
            Some(self.nested(inside))
        }
    }

    /// A name, just passed, with whatever qualifies, calls or indexes it.
    fn named(&mut self) -> Term {
        let mut name = self.code.text(self.at - 1);
        loop {
            let closer = self.code.angle_closer(self.at).filter(|&close| close + 1 < self.end);
            if let Some(close) = closer.filter(|&close| matches!(self.code.text(close + 1), "::" | "(" | "{"))
                && !self.code.contains(self.at..close, "&&")
                && !self.code.contains(self.at..close, "||")
            {
                self.at = close + 1;
            }
            if !self.take("::") {
                break;
            }
            name = self.peek();
            self.at += 1;
        }
        let parameter = self.parameters.iter().position(|parameter| *parameter == name);
        let mut term = parameter.map_or_else(|| Term::Name(name.into()), Term::Parameter);
        loop {
            term = match self.peek() {
                "(" | "{" => self.called(name, term),
                "[" => {
                    self.group();
                    Term::UNKNOWN
                }
                "." | "->" => {
                    name = self.code.text(self.at + 1);
                    self.at += 2;
                    Term::Attribute(term.into(), name.into())
                }
                _ => return term,
            };
        }
    }

    fn called(&mut self, name: &str, callee: Term) -> Term {
        let inside = self.group();
        if name == "static_cast" || size_of_type([name]).is_some() {
            return self.nested(inside);
        }
        let arguments = self.code.split(inside).into_iter().map(|argument| self.nested(argument));
        Term::Call(std::iter::once(callee).chain(arguments).collect())
    }
}
