//! Overloads that the generated header adds to HIP's.

use rocready_knowledge::api::Use;
use rocready_scan::cpp::model::Event;
use rocready_scan::hit::Hit;

use crate::repair::Repair;
use crate::shims;
use crate::top::Needs;
use crate::unit::Unit;

/// The function that a hit calls, and the name of the type, which the header has once it holds the overload.
fn wanted(unit: &Unit, hit: &Hit) -> Option<[&'static str; 2]> {
    unit.model.facts_in(unit.id, hit.span).iter().find_map(|fact| match fact.event {
        Event::Overload(row)
            if let Use::Call(function) = row.used
                && fact.place.span == hit.span =>
        {
            Some([function, row.spellings().into_iter().rfind(|name| *name != "half" && *name != "half2")?])
        }
        _ => None,
    })
}

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let [function, of] = wanted(unit, hit)?;
    let piece = shims::pieces(function).find(|piece| piece.code.contains(of)).or(shims::piece(function))?;
    Some(Repair { needs: Needs::HEADER, generated: Some(piece.code.clone()), ..Repair::default() })
}

pub fn is_fixed(unit: &Unit, hit: &Hit) -> bool {
    wanted(unit, hit).is_some_and(|names| names.iter().all(|name| unit.porter.headers.provide(unit, name)))
}

/// What the header must be asked for, since a template's file need not name the types that it is used with.
pub fn triggers<'u>(unit: &'u Unit) -> impl Iterator<Item = &'static str> + 'u {
    let rows =
        unit.facts().iter().filter_map(|fact| if let Event::Overload(row) = fact.event { Some(row) } else { None });
    rows.filter_map(|row| shims::trigger(row.of))
}
