//! The values and types of expressions in code, through local variables, constants, aliases and macros.

use rocready_syntax::cpp::{Code, Form, SIZE_OF, Tokens, Variable, integer, names_in, size_of_type};
use rocready_syntax::guard::{Evaluator, Property, Scope, Value, words};

use super::predefined::predefined;
use super::unit::Unit;

/// How many variables, aliases or macros are followed one after another.
const MAX_HOPS: usize = 4;
/// How much of an expression is searched for the names that it is built from.
const MAX_SEARCHED_TOKENS: usize = 48;

struct CodeScope<'u, 'a> {
    unit: &'u Unit<'a>,
    at: usize,
}

impl Scope for CodeScope<'_, '_> {
    fn name(&self, name: &str, evaluator: &Evaluator) -> Value {
        let Self { unit, at } = *self;
        let mut definitions = unit.macros_named(name, at);
        if definitions.is_empty() {
            if let Some(variable) = unit.variable(name, at) {
                return unit
                    .fixed_value(&variable)
                    .map_or(Value::Unknown, |value| evaluator.value(&unit.code.term(value)));
            }
            definitions = unit.declarations(name, at);
        }
        match name {
            _ if !definitions.is_empty() => {
                Value::one_of(definitions.iter().map(|(_, found)| evaluator.value(found.term())))
            }
            "warpSize" => evaluator.property(Property::WaveSize),
            "min" | "max" => Value::Reference(name.into()),
            "UINT_MAX" | "UINT32_MAX" => Value::Int(u32::MAX.into()),
            _ if name.starts_with("__") || name.contains("VERSION") => {
                predefined(name, &unit.worlds.rocm).filter(|value| *value != Value::None).unwrap_or(Value::Unknown)
            }
            _ => Value::Unknown,
        }
    }

    fn is_fixed(&self) -> bool {
        true
    }

    fn call(&self, callee: &str, arguments: &[Value], _: &Evaluator) -> Value {
        let numbers: Option<Vec<i64>> = arguments.iter().map(Value::as_int).collect();
        match callee {
            SIZE_OF => {
                let spelling = arguments.first().and_then(Value::as_text).unwrap_or("");
                self.unit.size_of_type(spelling, self.at).map_or(Value::Unknown, Value::Int)
            }
            "min" => numbers.and_then(|numbers| numbers.into_iter().min()).map_or(Value::Unknown, Value::Int),
            "max" => numbers.and_then(|numbers| numbers.into_iter().max()).map_or(Value::Unknown, Value::Int),
            _ => Value::Unknown,
        }
    }
}

impl<'a> Unit<'a> {
    /// The sizes along x, y and z that a number, a `dim3(...)` or a `dim3` variable gives.
    pub fn dimensions(&self, mut tokens: Tokens) -> Vec<Tokens> {
        let code = self.code;
        let is_variable = tokens.len() == 1 && code.is_name(tokens.start);
        let variable = is_variable.then(|| self.variable(code.text(tokens.start), tokens.start)).flatten();
        if let Some(value) = variable
            .filter(|found| code.contains(found.specifiers.clone(), "dim3"))
            .and_then(|found| self.fixed_value(&found))
        {
            tokens = value;
        }
        match code.text(tokens.start) {
            "dim3" => code.split(code.inside(tokens.start + 1)),
            "{" => code.split(code.inside(tokens.start)),
            _ => code.split(tokens),
        }
    }

    pub fn value(&self, tokens: Tokens) -> Value {
        if let Some(number) = integer(self.code.text(tokens.start)).filter(|_| tokens.len() == 1) {
            return Value::Int(number);
        }
        let scope = CodeScope { unit: self, at: tokens.start };
        Evaluator::new(&self.target.platform, &scope).value(&self.code.term(tokens))
    }

    pub fn int(&self, tokens: Tokens) -> Option<i64> {
        self.value(tokens).as_int()
    }

    /// The local variable or parameter that a name means at a token.
    pub fn variable(&self, name: &str, at: usize) -> Option<Variable> {
        let code = self.code;
        if let Some(body) = (at >= code.main.end).then(|| code.macro_at(at)).flatten()
            && let Some(parameter) = body.parameters.and_then(|open| code.inside(open).find(|&at| code.is(at, name)))
        {
            return Some(Variable { name: parameter, specifiers: 0..0, value: None, is_parameter: true });
        }
        let Some(outermost) = self.items.around(at).last().map(|index| self.items.get(index)) else {
            return code.variable(name, at, code.macro_at(at).filter(|_| at >= code.main.end)?.name);
        };
        code.variable(name, at, outermost.start)
    }

    /// Whether the first use of a name in the file declares a local variable or a parameter. It spares [`Unit::variable`]
    /// the search back.
    pub fn is_first_declared(&self, at: usize) -> bool {
        (at >= self.code.main.end || self.code.declared_at(at).is_some())
            && self.variable(self.code.text(at), at).is_some()
    }

    /// What a variable holds for all its life.
    pub fn fixed_value(&self, variable: &Variable) -> Option<Tokens> {
        let is_constant = self.code.names(variable.specifiers.clone()).any(|(_, word)| word.starts_with("const"));
        let is_fixed = !variable.is_parameter && (is_constant || !self.code.is_reassigned(variable));
        variable.value.clone().filter(|_| is_fixed)
    }

    /// The size in bytes of a type that is spelled with these words, through aliases and macros.
    pub fn size_of_type(&self, spelling: &str, at: usize) -> Option<i64> {
        let mut spelling = spelling;
        for _ in 0..MAX_HOPS {
            if spelling.contains('<') {
                return None;
            }
            if let Some(size) = size_of_type(names_in(spelling)) {
                return Some(size);
            }
            let stands_for = |name| {
                let mut found = self.macros_named(name, at).into_iter().chain(self.declarations(name, at));
                found
                    .find(|(_, found)| matches!(found.form, Form::Alias | Form::Macro) && !found.body.starts_with("__"))
            };
            spelling = &names_in(spelling).filter_map(stands_for).last()?.1.body;
        }
        None
    }

    /// How the type of the variable or constant that is named here is spelled.
    pub fn type_of(&self, at: usize) -> Option<&'a str> {
        let name = self.code.text(at);
        match self.variable(name, at) {
            Some(variable) => Some(self.code.text_of(variable.specifiers)),
            None => self.declarations(name, at).first().map(|(_, found)| &*found.head),
        }
    }

    /// Whether an expression is built from a name for which `is_wanted` holds, directly or through local variables.
    pub fn derives_from(&self, tokens: Tokens, is_wanted: &dyn Fn(usize) -> bool) -> bool {
        let mut pending = vec![(tokens, 0)];
        let mut lookups = 0;
        while let Some((tokens, hops)) = pending.pop() {
            for (at, name) in self.code.names(tokens).take(MAX_SEARCHED_TOKENS) {
                if is_wanted(at) {
                    return true;
                }
                if hops < MAX_HOPS && lookups < MAX_SEARCHED_TOKENS / 2 && !self.code.is_member(at) {
                    lookups += 1;
                    pending.extend(self.variable(name, at).and_then(|variable| Some((variable.value?, hops + 1))));
                }
            }
        }
        false
    }

    /// The uses of a local variable after a token, within its function.
    pub fn later_uses(&self, name: &'a str, at: usize) -> impl Iterator<Item = usize> {
        const MAX_TOKENS: usize = 3000;
        let end = self.function_at(at).map_or(at, |function| function.end);
        let is_use = move |&at: &usize| self.code.is(at, name) && !self.code.is_member(at) && self.is_live(at);
        (at + 1..end).take(MAX_TOKENS).filter(is_use)
    }

    /// The name that the statement around a token declares or assigns to.
    pub fn assigned_name(&self, at: usize) -> Option<usize> {
        let code = self.code;
        let statement = code.statement(at);
        let is_assignment = |&at: &usize| matches!(code.text(at), "=" | "|=" | "&=" | "^=");
        let sign = code.top_level(statement.start..at).filter(is_assignment).last()?;
        let mut name = code.before(sign);
        while code.is(name, "[") {
            name = code.before(name);
        }
        code.is_name(name).then_some(name)
    }
}

/// Whether a value is only written out.
pub fn is_printed(code: &Code, at: usize) -> bool {
    let is_output = |name: &str| {
        name.contains("print")
            || words(name)
                .any(|word| ["log", "cout", "cerr", "format"].iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    code.enclosing(at).take(3).filter_map(|open| code.callee(open)).any(|name| is_output(code.text(name)))
        || code.statement(at).take(3).any(|first| is_output(code.text(first)))
}
