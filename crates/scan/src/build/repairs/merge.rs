//! Carries the changes of an original into its variant, and keeps every edit that the user made there.

use std::collections::BTreeMap;

use rocready_core::Edit;
use rocready_syntax::Language;
use rustc_hash::{FxHashMap, FxHashSet};

use super::statements::{Changes, Statement, Sum, statements, sums};

#[derive(Default)]
pub struct Merge<'a> {
    /// To the variant.
    pub edits: Vec<Edit>,
    /// The statements that the user has changed too. The variant keeps the user's.
    pub unmerged: Vec<&'a str>,
}

/// A three-way merge. `base` is the variant as `fix` last wrote it, and `fresh` is what `fix` would write today.
pub fn merge<'a>(base: &[Sum], fresh: &[Statement<'a>], text: &str, language: Language) -> Merge<'a> {
    let variant = statements(text, language);
    let by_user = Changes::between(base, &sums(&variant), language);
    // Where each statement of the base is in the variant: as it was, and as it was or edited.
    let mut intact = vec![None; base.len()];
    by_user.same.iter().enumerate().for_each(|(at, old)| old.iter().for_each(|&old| intact[old] = Some(at)));
    let mut places = intact.clone();
    by_user.rewrites.iter().flat_map(|it| it.pairs()).for_each(|(old, at)| places[old] = Some(at));
    let own: FxHashMap<Sum, usize> =
        by_user.rewrites.iter().flat_map(|it| &it.new).map(|&at| (variant[at].sum, at)).collect();
    let own_packages: FxHashSet<u32> =
        own.keys().filter(|_| language == Language::Requirements).map(|sum| sum.subject()).collect();

    let changes = Changes::between(base, &sums(fresh), language);
    let (mut merge, mut conflicts, mut forerunners) =
        (Merge::default(), FxHashSet::<usize>::default(), changes.same.clone());
    for rewritten in &changes.rewrites {
        rewritten.pairs().for_each(|(old, new)| forerunners[new] = Some(old));
        let is_edited = rewritten.old.iter().any(|&old| intact[old].is_none());
        let wanted = || rewritten.new.iter().filter(|&&new| !own.contains_key(&fresh[new].sum));
        if wanted().any(|&new| is_edited || own_packages.contains(&fresh[new].sum.subject())) {
            conflicts.extend(wanted().copied());
        } else {
            merge.edits.extend(rewritten.old.iter().filter_map(|&old| Some(Edit::delete(variant[intact[old]?].span))));
        }
    }

    let comments: FxHashSet<&str> = text.lines().filter(|line| line.starts_with('#')).collect();
    let mut added: BTreeMap<u32, String> = BTreeMap::new();
    let mut cursor = variant.first().map_or(text.len() as u32, |first| first.span.start);
    for (at, statement) in fresh.iter().enumerate() {
        let is_new = changes.same[at].is_none();
        let by_hand = own.get(&statement.sum).copied().filter(|_| is_new);
        let place = by_hand.or_else(|| places[forerunners[at]?]).map(|place| variant[place].span);
        let place = place.filter(|place| language != Language::Dockerfile || place.start >= cursor);
        if conflicts.contains(&at) {
            merge.unmerged.push(statement.text);
        } else if is_new && by_hand.is_none() {
            let comment =
                statement.comment.lines().filter(|line| !comments.contains(line) && !line.contains("`rocready fix`"));
            let lines = comment.chain(statement.text.lines()).flat_map(|line| [line, "\n"]);
            added.entry(place.map_or(cursor, |place| place.start)).or_default().extend(lines);
        }
        cursor = place.map_or(cursor, |place| place.end);
    }
    merge.edits.extend(added.into_iter().map(|(at, lines)| Edit::insert(at, lines)));
    merge
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use rocready_core::EditSet;

    use super::*;

    fn merged(base: &str, fresh: &str, variant: &str, language: Language) -> (String, String) {
        let merge = merge(&sums(&statements(base, language)), &statements(fresh, language), variant, language);
        (EditSet::from(merge.edits.as_slice()).apply(variant).unwrap(), merge.unmerged.concat())
    }

    fn dockerfile() -> impl Strategy<Value = String> {
        let steps =
            vec!["RUN a\n", "RUN b \\\n  c\n", "RUN <<EOF\nRUN a\nEOF\n", "COPY a b\n", "COPY c d\n", "FROM e\n"];
        prop::collection::vec(prop::sample::select(steps), 0..8).prop_map(|steps| steps.concat())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_change_on_one_side_comes_through_whole(base in dockerfile(), changed in dockerfile()) {
            prop_assert_eq!(merged(&base, &changed, &base, Language::Dockerfile), (changed.clone(), String::new()));
            prop_assert_eq!(merged(&base, &base, &changed, Language::Dockerfile), (changed, String::new()));
        }

        #[test]
        fn neither_side_loses_a_new_step(base in dockerfile(), parts in prop::array::uniform4(dockerfile())) {
            let [fresh, variant] = [(0, "new"), (2, "mine")].map(|(at, word)| format!("{}RUN {word}\n{}", parts[at], parts[at + 1]));
            let (text, unmerged) = merged(&base, &fresh, &variant, Language::Dockerfile);
            prop_assert!(text.contains("RUN mine\n") && (text + &unmerged).contains("RUN new\n"));
        }
    }
}
