//! The generated header: where it is, what it holds, and how it is written.

use std::collections::BTreeSet;
use std::fmt::Write;

use rocready_core::{Span, path};
use rocready_knowledge::api::{self, Symbol, Twin};
pub use rocready_scan::cpp::predefined::FOR_AMD;
use rocready_syntax::cpp::names_in;
use rustc_hash::FxHashSet;

use crate::shims::{self, FAMILIES, Family, Piece};

pub const NAME: &str = "rocready_hip.h";

const BANNER: &str = "// Written by `rocready fix`: what this project needs to build for AMD GPUs with HIP.\n";
const OWN_PART: &str = "// `rocready fix` rewrites all above this line, and keeps what you add below it.\n";
/// Past HIP's last error code, and within the range of its enum.
const FIRST_UNUSED_ERROR: usize = 1800;
/// Errors of clang's that can be turned off. The last three come with the newer standard that a port may need.
const TOLERATED: [&str; 4] = ["c++11-narrowing", "reserved-user-defined-literal", "register", "dynamic-exception-spec"];

pub fn is_header(file: &str) -> bool {
    path::file_name(file) == NAME
}

/// What files ask of a header.
#[derive(Debug, Default)]
pub struct Wanted {
    /// The names that get a `#define`.
    pub mapped: BTreeSet<&'static str>,
    /// The names that call for a piece of the shims.
    pub triggers: BTreeSet<&'static str>,
}

impl Wanted {
    pub fn add(&mut self, other: Self) {
        self.mapped.extend(other.mapped);
        self.triggers.extend(other.triggers);
    }
}

/// The lines from the banner to the closing comment, which a formatter may have wrapped. The rest is the user's.
pub fn generated_part(text: &str) -> Option<Span> {
    let start = text.find("// Written by `rocready fix`")?;
    let closing = start + text[start..].find("// `rocready fix` rewrites")?;
    let last_word = closing + text[closing..].find(" it.")?;
    Some(Span::new(start, text[last_word..].find('\n').map_or(text.len(), |at| last_word + at + 1)))
}

/// Whether `fix` wrote this text, and a user's file does not merely share the header's name.
pub fn is_generated(text: &str) -> bool {
    generated_part(text).is_some()
}

/// What an earlier header was asked for.
pub fn held_by(text: &str) -> Wanted {
    let part = generated_part(text).map_or("", |part| part.text(text));
    let defined = |line| {
        let mut words = names_in(str::strip_prefix(line, '#')?);
        api::symbol(words.next().filter(|&word| word == "define").and(words.next())?)
    };
    let symbols = part.lines().filter_map(defined).filter(|&symbol| mapping(symbol).is_some());
    let mut held = Wanted { mapped: symbols.map(|symbol| symbol.cuda).collect(), ..Wanted::default() };

    let earlier: FxHashSet<&str> = part.lines().collect();
    let without_blanks =
        |code: &str| code.lines().map(before_comment).flat_map(str::split_whitespace).collect::<String>();
    let unformatted = without_blanks(part);
    // A piece need not name the companion or the type that calls for it, and is then looked for in any layout.
    let names_itself = |piece: &Piece| piece.names.iter().any(|name| piece.code.contains(name));
    let is_there = |piece: &&Piece| match piece.companions.is_empty() && names_itself(piece) {
        true => piece.code.lines().all(|line| earlier.contains(line)),
        false => unformatted.contains(&without_blanks(&piece.code)),
    };
    for piece in FAMILIES.iter().flat_map(|family| &family.pieces).filter(is_there) {
        held.triggers.extend(piece.names.first().into_iter().chain(piece.companions.first()));
    }
    // Lines that another release wrote, or that a formatter changed, are known by the names in them.
    let known = write(&held);
    let known: FxHashSet<&str> = known.lines().collect();
    for name in part.lines().filter(|line| !known.contains(line)).flat_map(names_outside_comment) {
        held.triggers.extend(shims::trigger(if name == "hipcub" { "rocready_cub" } else { name }));
    }
    held
}

/// What the rules read in place of the header. Its mappings stay out, so that CUDA's names are still judged as CUDA's.
pub fn stand_in(text: &str) -> String {
    let part = generated_part(text).unwrap_or_default().range();
    let known = "#include <hip/hip_runtime.h>\n#define ROCREADY_WARP_SIZE 32\n#define ROCREADY_GENERATION(asked) 80\n";
    [&text[..part.start], known, &text[part.end..]].concat()
}

/// The words outside comments, among which are all the names that a header provides.
pub fn words(text: &str) -> FxHashSet<Box<str>> {
    text.lines().flat_map(names_outside_comment).map(Box::from).collect()
}

fn names_outside_comment(line: &str) -> impl Iterator<Item = &str> {
    names_in(before_comment(line))
}

fn before_comment(line: &str) -> &str {
    line.split("//").next().unwrap_or(line)
}

/// The `#define` that stands for a name, where one is enough.
pub fn mapping(symbol: Symbol) -> Option<String> {
    let name = symbol.cuda;
    match symbol.twin {
        _ if name.contains([':']) || symbol.kind == api::Kind::Namespace || shims::defines(name) => None,
        Twin::Renamed(twin) => Some(["#define ", name, " ", twin, "\n"].concat()),
        Twin::Shim(_) if name.starts_with("CUBLAS_GEMM_") => Some(format!("#define {name} HIPBLAS_GEMM_DEFAULT\n")),
        Twin::Shim(_) if is_error_code(name) => {
            static UNUSED: std::sync::LazyLock<Vec<&str>> = std::sync::LazyLock::new(|| {
                let lacking = api::symbols().filter(|symbol| matches!(symbol.twin, Twin::Shim(_)));
                lacking.map(|symbol| symbol.cuda).filter(|name| is_error_code(name)).collect()
            });
            let code = FIRST_UNUSED_ERROR + UNUSED.binary_search(&name).ok()?;
            Some(format!("#define {name} ((hipError_t){code})  // HIP never returns it\n"))
        }
        _ => None,
    }
}

fn is_error_code(name: &str) -> bool {
    name.starts_with("cudaError") || name.starts_with("CUDA_ERROR_")
}

/// The generated part of a header.
pub fn write(Wanted { mapped, triggers }: &Wanted) -> String {
    let wanted = with_dependencies(triggers);
    let mut out = format!(
        "{BANNER}// A CUDA build is not changed by it.\n\n#if !defined(ROCREADY_FOR_AMD) && ({FOR_AMD})\n#define ROCREADY_FOR_AMD\n\n\
         // nvcc includes these unasked.\n#include <assert.h>\n#include <math.h>\n\
         #include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
         #ifdef __cplusplus\n#include <array>\n#include <limits>\n#include <type_traits>\n#include <utility>\n#endif\n\n\
         // CUDA lets a status go unread, and HIP would warn at every such call.\n#define nodiscard\n\
         #include <hip/hip_runtime_api.h>\n#undef nodiscard\n#include <hip/hip_runtime.h>\n"
    );
    out += "\n// nvcc only warns of these, and clang would stop.\n#ifdef __HIP__\n";
    out.extend(TOLERATED.map(|warning| format!("#pragma clang diagnostic ignored \"-W{warning}\"\n")));
    out += "#endif\n";
    write_mappings(mapped, &mut out);
    let (apart, shared): (Vec<&Family>, Vec<&Family>) =
        FAMILIES.iter().partition(|family| family.switch.is_some() || family.is_everywhere);
    shared.into_iter().for_each(|family| write_family(family, &wanted, &mut out));
    out += "\n#endif  // ROCREADY_FOR_AMD\n";
    apart.into_iter().for_each(|family| write_family(family, &wanted, &mut out));
    format!("{out}\n{OWN_PART}")
}

fn write_mappings(names: &BTreeSet<&'static str>, out: &mut String) {
    let mut symbols: Vec<Symbol> = names.iter().filter_map(|name| api::symbol(name)).collect();
    symbols.sort_by_key(|symbol| (symbol.library.name, symbol.library.counterpart));
    for library in symbols.chunk_by(|a, b| a.library.name == b.library.name) {
        let lines: String = library.iter().filter_map(|&symbol| mapping(symbol)).collect();
        if !lines.is_empty() {
            let _ = write!(
                out,
                "\n// {}: the names that {} spells otherwise.\n{lines}",
                library[0].library.name, library[0].library.counterpart
            );
        }
    }
}

fn is_wanted(piece: &Piece, wanted: &BTreeSet<&str>) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| wanted.contains(name));
    has_any(&piece.names) && (piece.companions.is_empty() || has_any(&piece.companions))
}

fn with_dependencies(triggers: &BTreeSet<&'static str>) -> BTreeSet<&'static str> {
    let mut wanted = triggers.clone();
    let mut pending: Vec<&str> = triggers.iter().copied().collect();
    while let Some(name) = pending.pop() {
        if let Some(piece) = shims::piece(name).filter(|piece| is_wanted(piece, &wanted)) {
            let used = names_in(&piece.code).filter_map(shims::trigger);
            let is_helper = |name: &&str| shims::piece(name).is_some_and(|piece| piece.companions.is_empty());
            pending.extend(used.filter(is_helper).filter(|name| shims::defines(name) && wanted.insert(name)));
        }
    }
    wanted
}

fn write_family(family: &Family, wanted: &BTreeSet<&str>, out: &mut String) {
    let pieces: Vec<&Piece> = family.pieces.iter().filter(|piece| is_wanted(piece, wanted)).collect();
    if pieces.is_empty() {
        return;
    }
    let mut code: String = family.includes.iter().map(|path| format!("#include <{path}>\n")).collect();
    let is_long = |piece: &Piece| piece.code.lines().nth(1).is_some();
    for (index, piece) in pieces.iter().enumerate() {
        let stands_apart = index > 0 && (is_long(piece) || is_long(pieces[index - 1]));
        code.extend([if stands_apart { "\n" } else { "" }, &piece.code]);
    }
    let reader = if family.is_for_device { "__HIP__" } else { "ROCREADY_FOR_AMD" };
    let _ = match family.switch {
        Some(switch) => write!(
            out,
            "\n{}#if defined({reader}) && defined({switch}) && !defined({switch}_IS_READ)\n#define {switch}_IS_READ\n{code}#endif\n",
            family.reason
        ),
        None if family.is_for_device => write!(out, "\n{}#ifdef __HIP__\n{code}#endif\n", family.reason),
        None => write!(out, "\n{}{code}", family.reason),
    };
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn wanted() -> impl Strategy<Value = Wanted> {
        let names = |all: Vec<&'static str>| prop::collection::btree_set(prop::sample::select(all), 0..40);
        let mapped = api::symbols().filter(|&symbol| mapping(symbol).is_some()).map(|symbol| symbol.cuda);
        (names(mapped.collect()), names(shims::triggers().collect()))
            .prop_map(|(mapped, triggers)| Wanted { mapped, triggers })
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_header_tells_what_it_was_asked_for(wanted in wanted()) {
            let text = write(&wanted);
            prop_assert_eq!(&write(&held_by(&text)), &text);

            let reformatted = text.replace(" {", "\n{").replace("line, and", "line,\n// and");
            let rewritten = write(&held_by(&reformatted));
            let kept: FxHashSet<&str> = rewritten.lines().collect();
            prop_assert_eq!(text.lines().find(|line| !kept.contains(line)), None);
        }
    }
}
