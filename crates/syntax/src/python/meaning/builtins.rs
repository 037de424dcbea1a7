//! The few of Python's own functions and methods that conditions on versions and GPU names are made of.

use rocready_core::split_at_last;

use crate::guard::{Truth, Value};

/// Operations with no name in Python, which the walker writes as calls.
pub const ITEM: &str = "$item";
pub const SLICE: &str = "$slice";
pub const EACH: &str = "$each";
pub const FORMAT: &str = "$format";

/// Methods of `str` that programs call on a version, a GPU's name or a path.
pub const TEXT_METHODS: [&str; 10] =
    ["split", "rsplit", "startswith", "endswith", "replace", "strip", "partition", "lower", "upper", "find"];

const FUNCTIONS: [&str; 11] =
    ["isinstance", "bool", "int", "float", "str", "tuple", "list", "map", "any", "all", "len"];
const VERSION_PARSERS: [&str; 6] =
    ["parse", "Version", "LooseVersion", "StrictVersion", "parse_version", "TorchVersion"];

pub fn is_function(name: &str) -> bool {
    FUNCTIONS.contains(&name) || parses_version(name)
}

pub fn parses_version(name: &str) -> bool {
    split_at_last(name, b'.').is_some_and(|(module, function)| {
        VERSION_PARSERS.contains(&function) && (module.ends_with("version") || module.ends_with("pkg_resources"))
    })
}

pub fn call(name: &str, arguments: &[Value]) -> Option<Value> {
    let (first, rest) = arguments.split_first()?;
    if let ("map", Value::Reference(function), [Value::List(items)]) = (name, first, rest) {
        return items
            .iter()
            .map(|item| call(function, std::slice::from_ref(item)))
            .collect::<Option<Vec<_>>>()
            .map(Value::list);
    }
    if name == FORMAT {
        return Some(arguments.iter().map(text_of).collect::<Option<String>>().map_or(Value::Unknown, Value::text));
    }
    (name.starts_with('$') || is_function(name))
        .then(|| first.map(|first| apply(name, first, rest).unwrap_or(Value::Unknown)))
}

fn apply(name: &str, first: &Value, rest: &[Value]) -> Option<Value> {
    Some(match (name, first, rest) {
        ("isinstance", Value::None | Value::Text(_), [Value::Reference(class)]) if &**class == "str" => {
            Value::Bool(*first != Value::None)
        }
        ("bool", _, []) => first.truth().into(),
        ("int", Value::Text(text), []) => Value::Int(text.trim().parse().ok()?),
        ("int", _, []) => Value::Int(first.as_int()?),
        ("float", Value::Text(text), []) => Value::Float(text.trim().parse().ok()?),
        ("float", _, []) => Value::Float(first.as_float()?),
        ("str", _, []) => Value::text(text_of(first)?),
        ("tuple" | "list", Value::List(_), []) => first.clone(),
        ("len", Value::List(items), []) => Value::Int(items.len() as i64),
        ("any", Value::List(items), []) => items.iter().map(Value::truth).fold(Truth::No, Truth::or).into(),
        ("all", Value::List(items), []) => items.iter().map(Value::truth).fold(Truth::Yes, Truth::and).into(),
        (EACH, Value::List(items), []) => Value::one_of(items.iter().cloned()),
        (ITEM, Value::List(items), [Value::Int(index)]) => items.get(position(*index, items.len())?)?.clone(),
        (SLICE, Value::List(items), [from, to]) => {
            Value::list(items.get(bounds(from, to, items.len())?)?.iter().cloned())
        }
        (SLICE, Value::Text(text), [from, to]) => Value::text(text.get(bounds(from, to, text.len())?)?),
        (_, Value::Text(text), []) if parses_version(name) => Value::version(text),
        _ => return None,
    })
}

pub fn attribute(of: &Value, name: &str) -> Value {
    let Value::Version(parts) = of else { return Value::Unknown };
    let part = |index: usize| Value::Int(parts.get(index).copied().unwrap_or(0));
    match name {
        "major" => part(0),
        "minor" => part(1),
        "release" => Value::list((0..parts.len()).map(part)),
        _ => Value::Unknown,
    }
}

pub fn method(of: &Value, name: &str, arguments: &[Value]) -> Option<Value> {
    if let (Value::Bool(_), "lower" | "upper" | "strip") = (of, name) {
        // A switch in the environment, which reads as on or off however it is spelled.
        return Some(of.clone());
    }
    let text = of.as_text()?;
    let any_of = |affixes: &Value, holds: &dyn Fn(&str) -> bool| {
        let affixes = if let Value::List(items) = affixes { &**items } else { std::slice::from_ref(affixes) };
        Value::from(
            affixes
                .iter()
                .map(|affix| affix.as_text().map_or(Truth::Maybe, |affix| holds(affix).into()))
                .fold(Truth::No, Truth::or),
        )
    };
    Some(match (name, arguments) {
        ("lower", []) => Value::text(text.to_lowercase()),
        ("upper", []) => Value::text(text.to_uppercase()),
        ("strip", []) => Value::text(text.trim()),
        ("startswith", [prefixes]) => prefixes.map(|prefixes| any_of(prefixes, &|prefix| text.starts_with(prefix))),
        ("endswith", [suffixes]) => suffixes.map(|suffixes| any_of(suffixes, &|suffix| text.ends_with(suffix))),
        ("split", [Value::Text(at)]) if !at.is_empty() => Value::list(text.split(&**at).map(Value::text)),
        _ => return None,
    })
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Text(text) => Some(text.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::None => Some("None".to_owned()),
        _ => None,
    }
}

fn position(index: i64, length: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

fn bounds(from: &Value, to: &Value, length: usize) -> Option<std::ops::Range<usize>> {
    let bound = |value: &Value, default: usize| match value {
        Value::None => Some(default),
        _ => Some(position(value.as_int()?, length)?.min(length)),
    };
    Some(bound(from, 0)?..bound(to, length)?)
}
