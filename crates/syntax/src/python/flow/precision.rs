//! How programs pick among fp16, bf16, TF32 and fp32. PyTorch accepts each of them on every AMD GPU.

use rocready_core::is_one_of;
use ruff_python_ast::{Arguments, Expr, ExprCall, ExprList, ExprTuple};

use crate::guard::words;

const FLOAT_TYPES: &str = "bfloat16 float16 float32 half float bf16 fp16 fp32 tf32";
const OTHER_TYPES: &str = "float64 double int8 uint8 int16 int32 int64 long bool complex64";
/// Values of `set_float32_matmul_precision`, `fp32_precision` and Lightning's `precision`.
const SETTINGS: &str = "high highest medium ieee bf16-mixed 16-mixed bf16-true 16-true 32-true";

/// Whether a name, such as a keyword or an attribute of a library, is a switch for one of these precisions.
pub fn is_switch(name: &str) -> bool {
    words(name).any(|word| is_one_of(word, "bfloat16 float16 bf16 fp16 tf32 fp32 amp"))
}

/// Whether all that a function with this name does is to turn a precision on or off.
pub fn is_setter(function: &str) -> bool {
    is_one_of(function, "autocast GradScaler nullcontext set_float32_matmul_precision set_default_dtype")
}

/// The last identifier of a name or an attribute, or the text of a string.
fn last_word(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        Expr::StringLiteral(text) => Some(text.value.to_str()),
        _ => None,
    }
}

/// Whether an expression is one of these precisions, or something converted to one.
pub(super) fn is_choice(expression: &Expr) -> bool {
    match expression {
        Expr::Call(call) => is_set_by(call),
        Expr::Tuple(ExprTuple { elts, .. }) | Expr::List(ExprList { elts, .. }) => {
            !elts.is_empty() && elts.iter().all(is_choice)
        }
        // One more type for a list of them.
        Expr::BinOp(sum) => [&sum.left, &sum.right].iter().any(|side| side.is_list_expr() && is_choice(side)),
        _ => last_word(expression).is_some_and(|word| is_one_of(word, FLOAT_TYPES) || is_one_of(word, SETTINGS)),
    }
}

/// Whether all that a call does is to convert to a precision, or to turn one on.
pub(super) fn is_set_by(call: &ExprCall) -> bool {
    match last_word(&call.func).unwrap_or("") {
        "half" | "bfloat16" | "float" => call.arguments.is_empty(),
        "to" | "type" | "astype" => call.arguments.iter_source_order().any(|argument| is_choice(argument.value())),
        function => is_setter(function),
    }
}

/// Whether two pieces of code are the same but for the precisions that they name.
pub(super) fn alone_differs(one: &str, other: &str) -> bool {
    fn tokens(code: &str) -> impl Iterator<Item = &str> {
        let parts = code.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_');
        let is_precision = |part: &str| is_one_of(part.trim_end_matches(|c: char| !c.is_alphanumeric()), FLOAT_TYPES);
        parts.map(str::trim).filter(move |part| !part.is_empty() && !is_precision(part))
    }
    one != other && tokens(one).eq(tokens(other))
}

/// Whether some items name at least two of the usual number types, as a table of types does.
pub(super) fn is_table<'a>(items: impl Iterator<Item = &'a Expr>) -> bool {
    let named = items.filter_map(|item| Some(item.as_attribute_expr()?.attr.as_str()));
    let mut types = named.filter(|word| is_one_of(word, FLOAT_TYPES) || is_one_of(word, OTHER_TYPES));
    types.next().is_some_and(|first| types.any(|other| other != first))
}

/// Whether an argument is written as a number type, which tells `x.to(dtype)` from `x.to(device)`.
pub(super) fn names_a_type(arguments: &Arguments) -> bool {
    let is_type = |word: &str| {
        is_one_of(word, FLOAT_TYPES) || is_one_of(word, OTHER_TYPES) || word.ends_with("type") || word.ends_with("TYPE")
    };
    arguments.find_keyword("dtype").is_some() || arguments.args.iter().filter_map(last_word).any(is_type)
}
