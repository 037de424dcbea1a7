//! The build readers take any text: they do not panic, and each place that they name lies in it.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rocready_core::Span;
use rocready_syntax::Language;
use rocready_syntax::build::{Kind, read};

/// Pieces of every language, with `·` between them.
const PIECES: &str = "\n·\n·\n  ·\n\t· · ·\\\n·\\·\"·'·`·#·é·$·${·$(·$$·$<·${{·{{·}}·{·}·(·)·[·]·[[·]]·<<·<·>·;·;;·&&·||·|·=·:·: ·,·- ·@·.·/\
                      ·if·then·else·fi·case x in·esac·for·do·done·function·exit 1·bash -c ·EOF·pip install ·cuda·nvidia-smi·a.cu\
                      ·FROM ·RUN ·ENV ·ARG ·--from=·ifeq ·ifdef ·endif·define ·set(·list(·file(GLOB·if(·endif()·$<IF:·$<BOOL:\
                      ·run: ·image: ·if: ·env:·-r ·-e ·[project]\ndependencies=[·[options]\ninstall_requires=·dependencies:\n- \
                      ·[[package]]\nname=\"é\"\n·[[packages]]\nname='a'\n·version=·source={·markers=·\"default\":{·\"a\":{}";

fn spans(kind: &Kind) -> Vec<Span> {
    match kind {
        Kind::Requirement(requirement) | Kind::BuildRequirement(requirement) => vec![requirement.span],
        Kind::Index(word) | Kind::Image(word) | Kind::Demand(word) => vec![word.span],
        Kind::Command { words, .. } | Kind::Call { arguments: words, .. } => {
            words.iter().map(|word| word.span).collect()
        }
        Kind::Assignment { name, value } => vec![name.span, value.span],
        Kind::Options { span, .. } | Kind::GpuRequest { span, .. } => vec![*span],
        Kind::Lock(packages) => packages.iter().map(|package| package.pin.span).collect(),
        Kind::Definition(span) => vec![*span],
        Kind::Source(_) | Kind::Link(_) => Vec::new(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_span_lies_in_the_text(pieces in prop::collection::vec(prop::sample::select(PIECES.split('·').collect::<Vec<_>>()), 0..40)) {
        let text = format!("# cuda\n{}", pieces.concat());
        for language in Language::BUILD_FILES {
            for span in read(language, &text).facts.iter().flat_map(|fact| spans(&fact.kind)) {
                prop_assert!(text.get(span.range()).is_some(), "{language:?} {span:?} in {text:?}");
            }
        }
    }
}

#[test]
fn deep_nesting_is_a_flaw_and_what_came_before_counts() {
    for (language, before, opening) in [
        (Language::Shell, "nvidia-smi\n", "$("),
        (Language::Shell, "nvidia-smi\n", "if a; then "),
        (Language::Shell, "nvidia-smi\n", "${a:-"),
        (Language::Makefile, "CC = nvcc\nA = ", "$("),
        (Language::Yaml, "image: nvidia/cuda\nb: ", "["),
        (Language::CMake, "enable_language(CUDA)\nif(", "NOT ("),
    ] {
        let file = read(language, &(before.to_owned() + &opening.repeat(5000)));
        assert!(!file.flaws.is_empty() && !file.facts.is_empty(), "{language:?} {opening}");
    }
}
