//! A project's `+=` and its kin on vector types, left to HIP where they are plainly what HIP's do.

use rocready_syntax::cpp::Item;

use crate::repair::Repair;
use crate::text;
use crate::unit::Unit;
use rocready_scan::hit::Hit;

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let function = unit.function_at(text::tokens_of(unit, hit.span)?.start)?;
    is_element_wise(unit, function)?.then(|| text::for_cuda_alone(unit, function.tokens(), None))?.map(Repair::from)
}

/// Whether the body is, token for token, one of the usual ways to write the operation on every element.
fn is_element_wise(unit: &Unit, function: &Item) -> Option<bool> {
    let code = unit.code;
    let operator = code.text(function.name + 1);
    let sign = operator.trim_end_matches('=');
    let parameters = code.split(code.inside(function.parameters?));
    let (left, right) = (parameters.first()?, parameters.last()?);
    let (a, b) = (code.text(left.end - 1), code.text(right.end - 1));
    let vector = code.names(left.clone()).map(|(_, name)| name).find(|name| name.ends_with(['1', '2', '3', '4']))?;
    let elements = &["x", "y", "z", "w"][..usize::from(vector.as_bytes()[vector.len() - 1] - b'0')];
    let each = |pattern: &str, glue: &str| {
        elements.iter().map(|element| pattern.replace('#', element)).collect::<Vec<_>>().join(glue)
    };
    let result = if left == right { format!("{sign}{a}.#") } else { format!("{a}.#{sign}{b}.#") };
    let made = [
        format!("make_{vector}({})", each(&result, ",")),
        format!("{{{}}}", each(&result, ",")),
        format!("{vector}{{{}}}", each(&result, ",")),
    ];
    let body: String = code.inside(function.body).map(|at| code.text(at)).collect();
    if operator == sign {
        let local = code.text(function.body + 2);
        let by_element = format!("{vector}{local};{};return{local};", each(&format!("{local}.#={result}"), ";"));
        return Some(body == by_element || made.iter().any(|made| body == format!("return{made};")));
    }
    let body = body.strip_suffix(&format!("return{a};")).unwrap_or(&body).trim_end_matches(';');
    let in_place = format!("{a}.#{operator}{b}.#");
    let ways = [each(&in_place, ";"), each(&in_place, ","), each(&format!("{a}.#={result}"), ";")];
    let is_usual = ways.into_iter().chain(made.map(|made| format!("{a}={made}"))).any(|way| way == body);
    Some(is_usual && code.contains(left.clone(), "&"))
}
