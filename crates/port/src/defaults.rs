//! Moves a default argument from a member's definition to its declaration in the class, which may be in another file.

use rocready_core::{Edit, Span};
use rocready_scan::hit::Hit;
use rocready_syntax::cpp::{Code, Items, Space, Tokens};

use crate::repair::Repair;
use crate::text;
use crate::unit::Unit;

/// What tells a member's declaration from all others.
struct Member<'a> {
    class: &'a str,
    /// The template arguments after the class's name, without blanks.
    arguments: String,
    name: &'a str,
    parameters: usize,
}

pub fn repair(unit: &Unit, hit: &Hit) -> Option<Repair> {
    let code = unit.code;
    let default = text::tokens_of(unit, hit.span)?;
    let open = code.parent(default.start)?;
    let parameters = code.split(code.inside(open));
    let position = parameters.iter().position(|parameter| parameter.contains(&default.start))?;
    let class = code.angle_opener(open - 3)? - 1;
    let member = Member {
        class: code.text(class),
        arguments: without_blanks(code, class + 1..open - 2),
        name: code.text(open - 1),
        parameters: parameters.len(),
    };
    let mut found = Vec::new();
    for file in unit.headers_in_sight().keys().chain([&unit.id]).collect::<std::collections::BTreeSet<_>>() {
        let path = unit.project.files[*file].path;
        let Some(source) = unit.porter.context.read(path).filter(|it| it.text().contains(member.name)) else {
            continue;
        };
        found.extend(member.ends_of_parameter(source.text(), position).into_iter().map(|end| (path, end)));
    }
    let exact: Vec<_> = found.iter().filter(|(_, (is_exact, _))| *is_exact).copied().collect();
    let [(path, (_, end))] = (if exact.is_empty() { found } else { exact })[..] else { return None };
    let added = Edit::insert(end, format!(" {}", hit.span.text(code.source)));
    let removed = Edit::delete(Span { start: code.span(default.start - 1).end, ..hit.span });
    Some(match path == unit.file.path {
        true => vec![added, removed].into(),
        false => Repair { elsewhere: Some((path.to_owned(), added)), ..vec![removed].into() },
    })
}

impl Member<'_> {
    /// Where a parameter ends in each declaration that fits, and whether that is in the very specialization.
    fn ends_of_parameter(&self, text: &str, position: usize) -> Vec<(bool, u32)> {
        let code = Code::plain(text);
        let items = Items::new(&code, |_| Space::Host);
        let mut ends = Vec::new();
        for class in items.iter().filter(|item| item.parameters.is_none() && code.is(item.name, self.class)) {
            let arguments =
                code.angle_closer(class.name + 1).map(|close| without_blanks(&code, class.name + 1..close + 1));
            if arguments.as_ref().is_some_and(|arguments| *arguments != self.arguments) {
                continue;
            }
            let names = code.top_level(code.inside(class.body)).filter(|&at| code.is(at, self.name));
            let lists = names.filter_map(|name| code.arguments(name)).filter(|list| list.len() == self.parameters);
            ends.extend(lists.map(|list| (arguments.is_some(), code.span(list[position].end - 1).end)));
        }
        ends
    }
}

fn without_blanks(code: &Code, tokens: Tokens) -> String {
    tokens.map(|at| code.text(at)).collect()
}
