//! Bazel's test rules that a tag, such as `no_rocm`, keeps out of ROCm's runs.

use rocready_core::{Span, path};

use super::{Naming, has_word};
use crate::guard::words;

/// A string of a rule, with the attribute that it is in.
type Value<'a> = (&'a str, &'a str);

pub fn is_build_file(file: &str) -> bool {
    matches!(path::file_name(file), "BUILD" | "BUILD.bazel")
}

/// Each such tag, with the source of its rule. `code` has its comments blanked.
pub fn tagged_off(code: &str) -> Vec<(Span, &str)> {
    let mut found = Vec::new();
    for (_, values) in rules(code).iter().filter(|(kind, _)| has_word(kind, "test")) {
        let of = |wanted: &'static str| values.iter().filter(move |value| value.0 == wanted).map(|value| value.1);
        let excludes = |tag: &&str| tag.starts_with("no") || has_word(tag, "skip");
        let is_off_on_cuda = of("tags").filter(excludes).any(names_only_cuda);
        let tag = of("tags").filter(excludes).find(|tag| Naming::of(tag) == Naming::Rocm);
        if let Some(tag) = tag.filter(|_| !is_off_on_cuda) {
            let source = of("main").chain(of("srcs")).chain(of("name")).next();
            found.extend(source.map(|source| (Span::of_slice(code, tag), source.trim_start_matches(':'))));
        }
    }
    found
}

/// Whether a tag is about every run on CUDA, as `no_gpu` is and `no_windows_gpu` is not.
fn names_only_cuda(tag: &str) -> bool {
    let mut named = words(tag.trim_start_matches("no")).filter(|word| !matches!(*word, "skip" | "on")).peekable();
    named.peek().is_some() && named.all(|word| matches!(word, "gpu" | "cuda" | "nvidia"))
}

/// Each call at the top of the file, with its strings.
fn rules(code: &str) -> Vec<(&str, Vec<Value<'_>>)> {
    let (mut rules, mut depth, mut attribute) = (Vec::<(&str, Vec<Value>)>::new(), 0_usize, "");
    let (mut rest, mut word) = (code, "");
    while let Some(first) = rest.chars().next() {
        let name_length = rest.bytes().take_while(|&byte| super::is_name_byte(byte)).count();
        let mut length = name_length.max(first.len_utf8());
        match first {
            _ if name_length > 0 => word = &rest[..length],
            '"' | '\'' => {
                let text = rest[1..].split([first, '\n']).next().unwrap_or("");
                length = (text.len() + 2).min(rest.len());
                rules.last_mut().filter(|_| depth > 0).into_iter().for_each(|rule| rule.1.push((attribute, text)));
            }
            '(' | '[' | '{' => {
                rules.extend((depth == 0).then(|| (word, Vec::new())));
                depth += 1;
            }
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '=' if depth == 1 => attribute = word,
            _ => {}
        }
        rest = &rest[length..];
    }
    rules
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_rule_is_found_whatever_follows_it(tail in r#"(é|a|=|"|'|\(|\)|\[|\]|\n){0,20}"#) {
            let code = format!("py_test(name = 'a', srcs = [\"b.py\"], tags = ['no_rocm'])\n{tail}");
            let found: Vec<_> = tagged_off(&code).into_iter().map(|(tag, source)| (tag.text(&code), source)).collect();
            prop_assert_eq!(found, [("no_rocm", "b.py")]);
        }
    }
}
