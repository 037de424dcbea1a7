//! The dependencies in the manifest of a language that is not analysed, such as `Cargo.toml` or `pom.xml`.

use rocready_core::{Flaw, Reach, Span, path};
use rustc_hash::FxHashSet;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

#[derive(Debug, PartialEq, Eq)]
pub struct Dependency {
    /// For a feature that is turned on in a Rust crate, `crate/feature`; for one of the crate's own, `/feature`.
    pub name: String,
    pub span: Span,
    pub reach: Reach,
}

/// For a format that is neither TOML nor JSON, every word that may name a dependency.
pub fn read(file: &str, text: &str) -> Result<Vec<Dependency>, Flaw> {
    let (stem, extension) = path::stem_and_extension(file);
    match extension.to_ascii_lowercase().as_str() {
        "toml" => {
            let document = DeTable::parse(text)
                .map_err(|error| Flaw::whole_file(format!("not valid TOML: {}", error.message())))?;
            let document = document.get_ref();
            Ok(if stem.eq_ignore_ascii_case("cargo") { cargo(document) } else { julia(document) })
        }
        "json" => npm(text).map_err(|error| Flaw::whole_file(format!("not valid JSON: {error}"))),
        _ => Ok(words(text)),
    }
}

type Entry<'a> = (&'a str, Span, &'a DeValue<'a>);

fn entries<'a>(table: Option<&'a Spanned<DeValue<'a>>>) -> impl Iterator<Item = Entry<'a>> {
    let pairs = table.and_then(|table| table.get_ref().as_table()).into_iter().flatten();
    pairs.map(|(key, value)| (&**key.get_ref(), Span::new(key.span().start, key.span().end), value.get_ref()))
}

fn strings<'a>(array: Option<&'a Spanned<DeValue<'a>>>) -> impl Iterator<Item = &'a str> {
    let items = array.and_then(|array| array.get_ref().as_array()).into_iter().flatten();
    items.filter_map(|item| item.get_ref().as_str())
}

fn julia(document: &DeTable) -> Vec<Dependency> {
    let section = |(name, reach): (&str, Reach)| {
        entries(document.get(name)).map(move |(name, span, _)| Dependency { name: name.to_owned(), span, reach })
    };
    [("deps", Reach::Required), ("weakdeps", Reach::Optional), ("extras", Reach::Test)]
        .into_iter()
        .flat_map(section)
        .collect()
}

/// A workspace's own table is left out: each member says whether it needs a crate.
fn cargo(document: &DeTable) -> Vec<Dependency> {
    const SECTIONS: [(&str, Reach); 3] =
        [("dependencies", Reach::Required), ("build-dependencies", Reach::Required), ("dev-dependencies", Reach::Test)];
    let by_default = default_features(document);
    let platforms = entries(document.get("target")).filter_map(|(_, _, platform)| platform.as_table());
    let mut found = Vec::new();
    for (table, (section, reach)) in platforms.chain([document]).flat_map(|table| SECTIONS.map(|it| (table, it))) {
        for (key, span, details) in entries(table.get(section)) {
            let name = details.get("package").and_then(|name| name.get_ref().as_str()).unwrap_or(key);
            let is_optional = details.get("optional").and_then(|flag| flag.get_ref().as_bool()) == Some(true);
            let reach = if is_optional && !by_default.contains(key) { reach.min(Reach::Optional) } else { reach };
            let features = strings(details.get("features")).map(|feature| format!("{name}/{feature}"));
            found.extend(std::iter::once(name.to_owned()).chain(features).map(|name| Dependency { name, span, reach }));
        }
    }
    for (feature, span, _) in entries(document.get("features")) {
        let reach = if by_default.contains(feature) { Reach::Required } else { Reach::Optional };
        found.push(Dependency { name: format!("/{feature}"), span, reach });
        let of_others = enabled_by(document, feature).filter(|enabled| enabled.contains('/'));
        found.extend(of_others.map(|name| Dependency { name: name.replace('?', ""), span, reach }));
    }
    found
}

fn enabled_by<'a>(document: &'a DeTable, feature: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    strings(document.get("features").and_then(|features| features.get_ref().get(feature)))
}

/// The features and optional crates that a plain `cargo build` turns on.
fn default_features<'a>(document: &'a DeTable) -> FxHashSet<&'a str> {
    let (mut on, mut pending) = (FxHashSet::default(), vec!["default"]);
    while let Some(feature) = pending.pop() {
        if on.insert(feature) {
            let enabled = enabled_by(document, feature).map(|enabled| enabled.trim_start_matches("dep:"));
            pending.extend(enabled.filter_map(|enabled| enabled.split('/').next()));
        }
    }
    on
}

fn npm(text: &str) -> serde_json::Result<Vec<Dependency>> {
    #[derive(serde::Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Package<'a> {
        #[serde(borrow, default)]
        dependencies: Versions<'a>,
        #[serde(borrow, default)]
        optional_dependencies: Versions<'a>,
        #[serde(borrow, default)]
        dev_dependencies: Versions<'a>,
    }
    type Versions<'a> = std::collections::BTreeMap<String, &'a serde_json::value::RawValue>;

    let package: Package = serde_json::from_str(text)?;
    let sections = [
        (package.dependencies, Reach::Required),
        (package.optional_dependencies, Reach::Optional),
        (package.dev_dependencies, Reach::Test),
    ];
    let section = |(versions, reach): (Versions, Reach)| -> Vec<Dependency> {
        let dependency = |(name, version): (String, &serde_json::value::RawValue)| Dependency {
            name,
            span: Span::of_slice(text, version.get()),
            reach,
        };
        versions.into_iter().map(dependency).collect()
    };
    Ok(sections.into_iter().flat_map(section).collect())
}

fn words(text: &str) -> Vec<Dependency> {
    const COMMENTS: [&str; 6] = ["//", "#", "--", "<!--", "/*", "*"];
    const PROSE: [&str; 8] = ["module ", "name", "description", "synopsis", "summary", "<name", "<description", "<url"];
    let lines = text.lines().map(str::trim_start);
    let lines = lines.filter(|line| !COMMENTS.iter().chain(&PROSE).any(|start| line.starts_with(start)));
    let in_line = |line| {
        let reach = if str::starts_with(line, "test") { Reach::Test } else { Reach::Required };
        let words = line.split(|c: char| !(c.is_ascii_alphanumeric() || "-_./".contains(c)));
        let words = words.filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()));
        words.map(move |word| Dependency { name: word.to_owned(), span: Span::of_slice(text, word), reach })
    };
    lines.flat_map(in_line).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn reaches(file: &str, text: &str) -> Vec<String> {
        read(file, text).unwrap().iter().map(|it| format!("{} {}", it.name, it.reach)).collect()
    }

    #[test]
    fn an_optional_crate_is_required_where_a_default_feature_turns_it_on() {
        let text = "[dependencies]\na = { optional = true }\nb = { package = 'c', optional = true, features = ['x'] }\n\
                    [features]\ndefault = ['gpu']\ngpu = ['dep:b']\nmore = ['a?/y']\n";
        assert_eq!(
            reaches("Cargo.toml", text),
            [
                "a optional",
                "c required",
                "c/x required",
                "/default required",
                "/gpu required",
                "/more optional",
                "a/y optional"
            ]
        );
    }

    #[test]
    fn sections_give_the_reach() {
        assert_eq!(reaches("Project.toml", "[weakdeps]\nCUDA = '1'\n[compat]\nX = '1'\n"), ["CUDA optional"]);
        assert_eq!(reaches("package.json", r#"{"name": "x", "devDependencies": {"cuda": "1"}}"#), ["cuda test"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn every_span_lies_in_the_text(
            text in r#"(\[deps\]\n|\[dependencies\]\n|é|a = 1\n|"b" = \{\}\n|\{"dependencies":\{"é":1\}\}|// | ){0,8}"#,
            file in prop::sample::select(vec!["Cargo.toml", "Project.toml", "package.json", "go.mod"]),
        ) {
            for dependency in read(file, &text).unwrap_or_default() {
                prop_assert!(text.get(dependency.span.range()).is_some());
            }
        }
    }
}
