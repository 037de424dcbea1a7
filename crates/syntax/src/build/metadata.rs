//! The `METADATA` file of a wheel or an installed package, and its markers for a known interpreter.

use rocready_core::Version;

use super::{Requirement, Word, logic, offset_in};
use crate::guard::{Evaluator, NoNames, Platform, Term, Truth};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata {
    pub name: String,
    pub version: String,
    pub requires: Vec<RequiresDist>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RequiresDist {
    pub requirement: Requirement,
    /// What follows the `;`.
    pub marker: String,
}

impl Metadata {
    /// Nothing where the text names no package.
    pub fn parse(text: &str) -> Option<Self> {
        let mut metadata = Self::default();
        // The description follows the first empty line, and may hold anything.
        for (field, value) in text.lines().take_while(|line| !line.is_empty()).filter_map(|it| it.split_once(':')) {
            match field.to_ascii_lowercase().as_str() {
                "name" => value.trim().clone_into(&mut metadata.name),
                "version" => value.trim().clone_into(&mut metadata.version),
                "requires-dist" => metadata.requires.extend(RequiresDist::parse(value, offset_in(text, value))),
                _ => {}
            }
        }
        (!metadata.name.is_empty()).then_some(metadata)
    }
}

impl RequiresDist {
    fn parse(text: &str, start: usize) -> Option<Self> {
        let marker = text.split_once(';').map_or("", |(_, marker)| marker.trim()).to_owned();
        Some(Self { requirement: Requirement::parse(text, start)?, marker })
    }

    /// The extra that the marker compares with.
    pub fn extra(&self) -> Option<String> {
        logic::tokens(&self.marker).windows(3).find_map(|comparison| match comparison {
            [name, _, value] | [value, _, name] if name.variable() == Some("extra") && value.quoted => {
                Some(value.text.clone())
            }
            _ => None,
        })
    }

    /// Whether the marker may hold, given the values of its variables, such as `extra` and `python_version`.
    pub fn applies(&self, value_of: &dyn Fn(&str) -> Option<String>) -> bool {
        let mut comparison = |tokens: &[Word]| match compare(tokens, value_of) {
            Some(true) => Term::TRUE,
            Some(false) => Term::FALSE,
            None => Term::UNKNOWN,
        };
        let marker = logic::KEYWORDS.lower(&logic::tokens(&self.marker), &mut comparison);
        Evaluator::new(&Platform::Cuda, &NoNames).truth(&marker) != Truth::No
    }
}

fn compare(tokens: &[Word], value_of: &dyn Fn(&str) -> Option<String>) -> Option<bool> {
    let [left, operator @ .., right] = tokens else { return None };
    let is_extra = [left, right].iter().any(|word| word.variable() == Some("extra"));
    let value = |word: &Word| {
        let text = word.variable().map_or_else(|| Some(word.text.clone()), |name| value_of(&name.replace('.', "_")))?;
        Some(if is_extra { text.to_ascii_lowercase().replace(['_', '.'], "-") } else { text })
    };
    let (left, right) = (value(left)?, value(right)?);
    let order = || Some(Version::parse(&left)?.cmp(&Version::parse(&right)?));
    let is_equal = || match right.strip_suffix('*') {
        Some(start) => format!("{left}.").starts_with(start),
        None => order().map_or(left == right, |order| order.is_eq()),
    };
    Some(match operator.iter().map(|word| word.text.as_str()).collect::<Vec<_>>()[..] {
        ["==" | "==="] => is_equal(),
        ["!="] => !is_equal(),
        ["<"] => order()?.is_lt(),
        ["<="] => order()?.is_le(),
        [">"] => order()?.is_gt(),
        [">="] => order()?.is_ge(),
        ["in"] => right.contains(&left),
        ["not", "in"] => !right.contains(&left),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_header_is_read() {
        let text =
            "Name: Acme\nVersion: 1.0\nRequires-Dist: jax[cuda12] (>=0.4) ; 'gpu' == extra\n\nRequires-Dist: x\n";
        let Metadata { name, version, requires } = Metadata::parse(text).unwrap();
        assert_eq!((name.as_str(), version.as_str(), requires.len()), ("Acme", "1.0", 1));
        assert_eq!(requires[0].requirement.span.text(text), "jax[cuda12] (>=0.4)");
        assert_eq!(requires[0].extra().as_deref(), Some("gpu"));
        assert_eq!(Metadata::parse("Version: 1.0\n"), None);
    }

    #[test]
    fn markers_are_decided_by_the_given_values() {
        let values = [("python_version", "3.11"), ("sys_platform", "linux"), ("extra", "with-cuda")];
        let value_of = |name: &str| Some(values.iter().find(|(known, _)| *known == name)?.1.to_owned());
        for (marker, applies) in [
            ("", true),
            ("python_version < '3.9'", false),
            ("python_version == '3.*' and extra == 'With_CUDA'", true),
            ("(sys_platform == 'win32' or python_version >= '3.12') and extra == 'with-cuda'", false),
            ("sys_platform not in 'linux darwin'", false),
            ("platform_release >= '5'", true),
        ] {
            assert_eq!(
                RequiresDist::parse(&format!("a; {marker}"), 0).unwrap().applies(&value_of),
                applies,
                "{marker}"
            );
        }
    }
}
