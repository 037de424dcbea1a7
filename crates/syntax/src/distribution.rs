//! What `pyproject.toml` and `setup.cfg` say of the Python distribution in their folder.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Distribution {
    pub name: Option<String>,
    /// The modules behind its commands.
    pub entry_points: Vec<String>,
    /// Whether its dependencies are written out in this file.
    pub lists_dependencies: bool,
}

type Node<'a> = &'a Spanned<DeValue<'a>>;

fn at<'a>(document: &'a DeTable<'a>, path: &str) -> Option<Node<'a>> {
    let mut keys = path.split('.');
    let first = document.get(keys.next()?)?;
    keys.try_fold(first, |node, key| node.get_ref().get(key))
}

fn entries<'a>(table: Option<Node<'a>>) -> impl Iterator<Item = (&'a str, Node<'a>)> {
    table
        .and_then(|table| table.get_ref().as_table())
        .into_iter()
        .flatten()
        .map(|(key, value)| (&**key.get_ref(), value))
}

impl Distribution {
    /// Nothing where the file only holds the settings of tools, or only lists what an application needs.
    pub fn of_pyproject(text: &str) -> Option<Self> {
        let document = DeTable::parse_recoverable(text).0;
        let document = document.get_ref();
        let name = ["project.name", "tool.poetry.name"].iter().find_map(|path| at(document, path)?.get_ref().as_str());
        let is_off = |path: &str| at(document, path).and_then(|flag| flag.get_ref().as_bool()) == Some(false);
        if is_off("tool.uv.package") || is_off("tool.poetry.package-mode") {
            return None;
        }
        let tables =
            ["project.scripts", "project.gui-scripts", "project.entry-points.console_scripts", "tool.poetry.scripts"];
        let commands = tables.iter().flat_map(|path| entries(at(document, path)));
        let modules = commands.filter_map(|(_, target)| target.get_ref().as_str()?.split(':').next());
        Some(Self {
            name: Some(name?.to_owned()),
            entry_points: modules.map(|module| module.trim().to_owned()).collect(),
            lists_dependencies: ["project.dependencies", "tool.poetry.dependencies"]
                .iter()
                .any(|it| at(document, it).is_some()),
        })
    }

    pub fn of_setup_cfg(text: &str) -> Option<Self> {
        let section = |name: &'static str| {
            let lines = text.lines().skip_while(move |line| line.trim() != name).skip(1);
            lines.take_while(|line| !line.starts_with('['))
        };
        let name =
            section("[metadata]").filter_map(|line| line.split_once('=')).find(|(key, _)| key.trim() == "name")?.1;
        let entry_points = section("[options.entry_points]").filter_map(entry_point).map(str::to_owned).collect();
        Some(Self { name: Some(name.trim().to_owned()), entry_points, lists_dependencies: false })
    }
}

/// The module in `command = package.module:function`.
pub fn entry_point(line: &str) -> Option<&str> {
    let module = line.split_once('=')?.1.split_once(':')?.0.trim();
    module.chars().all(|c| c.is_alphanumeric() || "._".contains(c)).then_some(module).filter(|it| !it.is_empty())
}

/// The extra or group of a `pyproject.toml` that holds the requirement at `offset`.
pub fn extra_at(text: &str, offset: usize) -> Option<String> {
    let document = DeTable::parse_recoverable(text).0;
    let document = document.get_ref();
    let tables = ["project.optional-dependencies", "dependency-groups"];
    let mut extras = tables.iter().flat_map(|path| entries(at(document, path)));
    extras.find(|(_, list)| list.span().contains(&offset)).map(|(name, _)| name.to_owned())
}

/// The same for a `setup.py`: the key in front of the list or call that `offset` lies in, as in `"gpu": [...]` and
/// `extras["gpu"] = [...]`.
pub fn extra_of_setup_at(text: &str, offset: usize) -> Option<String> {
    let mut depth = 0;
    let opens = |&(_, byte): &(usize, u8)| {
        depth += i32::from(b")]".contains(&byte)) - i32::from(b"([".contains(&byte));
        depth < 0
    };
    let (start, _) = text.get(..offset)?.bytes().enumerate().rev().find(opens)?;
    let before = text[..start].trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').trim_end();
    let key = before.strip_suffix(':').or(before.trim_end_matches(['=', '+', ' ']).strip_suffix(']'))?;
    let quotes = ['"', '\''];
    Some(key.strip_suffix(quotes)?.rsplit_once(quotes)?.1.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_extra_of_setup_py_is_the_key_before_its_list() {
        let extra = |text: &str| extra_of_setup_at(text, text.find("cupy").unwrap());
        assert_eq!(extra("setup(extras_require={'a': ['x'], 'gpu': ['y[z]', 'cupy']})").as_deref(), Some("gpu"));
        assert_eq!(extra("extras[\"gpu\"] += pick('x', 'cupy')").as_deref(), Some("gpu"));
        assert_eq!(extra("pins = ['cupy']"), None);
    }

    #[test]
    fn each_format_gives_the_name_and_the_modules_of_commands() {
        let expected = Some(Distribution {
            name: Some("paint".into()),
            entry_points: vec!["paint.cli".into()],
            lists_dependencies: false,
        });
        assert_eq!(Distribution::of_pyproject("[project]\nname = 'paint'\nscripts.go = 'paint.cli:main'\n"), expected);
        let cfg = "[metadata]\nname = paint\n[options.entry_points]\nconsole_scripts =\n  go = paint.cli:main\n";
        assert_eq!(Distribution::of_setup_cfg(cfg), expected);
        assert_eq!(Distribution::of_pyproject("[tool.ruff]\nname = 'paint'\n"), None);
    }
}
