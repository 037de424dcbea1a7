//! Small edits in place that both compilers take.

use rocready_core::Edit;
use rocready_syntax::cpp::Kind;

use crate::repair::Repair;
use crate::text;
use crate::unit::Unit;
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
    let close_up = |span: rocready_core::Span| {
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
        "missing typename" => vec![Edit::insert(hit.span.start, "typename ")],
        "throwing access" if code.is(at - 1, ".") && code.arguments(at)?.len() == 1 => {
            vec![Edit::replace(code.span_of(at - 1..at + 2), "["), Edit::replace(code.span(tokens.end - 1), "]")]
        }
        "constant through a reference" => {
            let specifiers = unit.variable(code.text(at), at)?.specifiers;
            let mut names = code.names(specifiers).map(|(_, name)| name).filter(|&name| name != "const");
            let only = names.next().filter(|&name| name != "auto" && names.next().is_none())?;
            vec![Edit::replace(code.span_of(at..at + 2), format!("{only}::"))]
        }
        _ => return None,
    };
    Some(edits.into())
}
