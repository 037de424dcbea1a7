//! Small edits in place that both compilers take.

use rocready_core::{Edit, Span};
use rocready_syntax::cpp::Kind;

use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::{shims, text};
use rocready_scan::cpp::rules::vector_braces;
use rocready_scan::hit::Hit;

pub fn cast_kernel(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let code = unit.code;
    let tokens = text::tokens_of(unit, hit.span)?;
    let kernel = code.arguments(tokens.start)?.into_iter().find(|argument| argument.end == tokens.end)?;
    let span = code.span_of(kernel);
    Some(vec![Edit::insert(span.start, "reinterpret_cast<const void*>("), Edit::insert(span.end, ")")].into())
}

pub fn close_chevrons(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let code = unit.code;
    let launch = code.launch(text::tokens_of(unit, hit.span)?.find(|&at| code.kind(at) == Kind::Launch)?)?;
    let close_up = |span: Span| {
        let spelled = span.text(code.source);
        let chevrons: String = spelled.chars().filter(|c| matches!(c, '<' | '>')).collect();
        // A fourth `>` ends template arguments.
        let closed = if chevrons.len() > 3 { "> >>>".to_owned() } else { chevrons };
        (spelled != closed).then(|| Edit::replace(span, closed))
    };
    let edits: Vec<Edit> =
        [code.span(launch.open), code.span_of(launch.close)].into_iter().filter_map(close_up).collect();
    (!edits.is_empty()).then(|| edits.into())
}

pub fn spell_for_clang(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let code = unit.code;
    let tokens = text::tokens_of(unit, hit.span)?;
    let at = tokens.start;
    let edits = match &*hit.subject {
        "late default argument" => return crate::defaults::repair(unit, hit),
        "member of a dependent base" if !code.contains(unit.function_at(at)?.specifiers(), "static") => {
            vec![Edit::insert(hit.span.start, "this->")]
        }
        "index as a vector" => vec![Edit::replace(hit.span, format!("{{{0}.x, {0}.y, {0}.z}}", code.text(at)))],
        "missing typename" => vec![Edit::insert(hit.span.start, "typename ")],
        "pragma in a macro" if !hit.span.text(code.source).contains(['"', '\\']) => {
            vec![Edit::replace(hit.span, format!("_Pragma(\"{}\")", code.text_of(at + 2..tokens.end)))]
        }
        // Unless it is inline, the host gets a copy, whose body must not use what only the device has.
        "specialization for the device"
            if unit.function_at(at).is_some_and(|it| {
                code.names(it.specifiers()).any(|(_, name)| name.contains("inline"))
                    || code
                        .inside(it.body)
                        .all(|at| !code.text(at).starts_with("__") && !code.text(at).ends_with("Idx"))
            }) =>
        {
            vec![Edit::insert(hit.span.start, "__host__ ")]
        }
        "specialization of a device template" => vec![Edit::insert(hit.span.start, "__device__ ")],
        "specialization of a template for both" => vec![Edit::insert(hit.span.start, "__host__ __device__ ")],
        "throwing access" if code.is(at - 1, ".") && code.arguments(at)?.len() == 1 => {
            vec![Edit::replace(code.span_of(at - 1..at + 2), "["), Edit::replace(code.span(tokens.end - 1), "]")]
        }
        "constant through a reference" => {
            let specifiers = unit.variable(code.text(at), at)?.specifiers;
            let mut names = code.names(specifiers).map(|(_, name)| name).filter(|&name| name != "const");
            let only = names.next().filter(|&name| name != "auto" && names.next().is_none())?;
            vec![Edit::replace(code.span_of(at..at + 2), format!("{only}::"))]
        }
        _ => return fill_braces(unit, hit),
    };
    Some(edits.into())
}

/// Writes out the zeros that CUDA puts in a vector's other members.
pub fn fill_braces(unit: &Unit, hit: &Hit) -> Option<Repair> {
    if &*hit.subject == vector_braces::ZEROED_ARRAY {
        return Some(vec![Edit::replace(hit.span, "{}")].into());
    }
    let lacking = vector_braces::LACKING.iter().position(|subject| *subject == &*hit.subject)? + 1;
    let written = hit.span.text(unit.code.source).trim_end_matches('}').trim_end().trim_end_matches(',');
    (!written.contains("//"))
        .then(|| vec![Edit::insert(hit.span.start + written.len() as u32, ", 0".repeat(lacking))].into())
}

/// `a << n` becomes a macro that gives 0, or the sign, for a count of the whole width.
pub fn clamp_shift(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let code = unit.code;
    let tokens = text::tokens_of(unit, hit.span)?;
    let operator = code.top_level(tokens.clone()).filter(|&at| matches!(code.text(at), "<<" | ">>")).last()?;
    let is_plain = code
        .top_level(tokens.clone())
        .all(|at| !matches!(code.text(at), "," | "=" | "?") && code.after(at) <= tokens.end);
    let name = if code.is(operator, "<<") { "ROCREADY_SHIFT_LEFT" } else { "ROCREADY_SHIFT_RIGHT" };
    let between = Span { start: code.span(operator - 1).end, end: code.span(operator).end };
    let edits = vec![
        Edit::insert(hit.span.start, format!("{name}(")),
        Edit::replace(between, ","),
        Edit::insert(hit.span.end, ")"),
    ];
    let (needs, generated) =
        (Needs { everywhere: true, ..Needs::HEADER }, shims::piece(name).map(|piece| piece.code.clone()));
    (is_plain && operator > tokens.start).then(|| Repair { needs, generated, ..edits.into() })
}
