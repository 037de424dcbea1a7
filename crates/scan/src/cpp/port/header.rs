//! The generated header: where it is, what it holds, and how it is written.

use std::collections::BTreeSet;
use std::fmt::Write;

use rocready_core::path;
use rocready_knowledge::api::{self, Symbol, Twin};
use rocready_syntax::cpp::names_in;
use rustc_hash::FxHashSet;

use super::shims::{self, FAMILIES, Family, Piece};

pub const NAME: &str = "rocready_hip.h";
/// Holds under a HIP compiler, and under a host compiler that builds for ROCm.
pub const FOR_AMD: &str = "defined(__HIP__) || defined(__HIP_PLATFORM_AMD__)";

const BANNER: &str = "// Written by `rocready fix`: what this project needs to build for AMD GPUs with HIP.\n";
const OWN_PART: &str = "// `rocready fix` rewrites all above this line, and keeps what you add below it.\n";
/// Past HIP's last error code, and within the range of its enum.
const FIRST_UNUSED_ERROR: usize = 1800;

pub fn is_header(file: &str) -> bool {
    path::file_name(file) == NAME
}

/// What the user added to the header.
fn own_part(text: &str) -> &str {
    text.split_once(OWN_PART).map_or(if text.starts_with(BANNER) { "" } else { text }, |(_, own)| own)
}

/// What the rules read in place of the header. Its mappings stay out, so that CUDA's names are still judged as CUDA's.
pub fn stand_in(text: &str) -> String {
    format!("#include <hip/hip_runtime.h>\n#define ROCREADY_WARP_SIZE 32\n{}", own_part(text))
}

/// The words outside comments, among which are all the names that a header provides.
pub fn words(text: &str) -> FxHashSet<Box<str>> {
    text.lines().flat_map(|line| names_in(line.split("//").next().unwrap_or(line))).map(Box::from).collect()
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

/// The header for a project that has these names. `mapped` are those that get a `#define`.
pub fn write(mapped: &BTreeSet<&'static str>, triggers: &BTreeSet<&'static str>, earlier: &str) -> String {
    let wanted = with_dependencies(triggers);
    let mut out = format!(
        "{BANNER}// A CUDA build is not changed by it.\n\n#if !defined(ROCREADY_FOR_AMD) && ({FOR_AMD})\n#define ROCREADY_FOR_AMD\n\n\
         #include <hip/hip_runtime.h>\n\n// nvcc includes these unasked.\n#include <assert.h>\n#include <math.h>\n\
         #include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n\
         #ifdef __cplusplus\n#include <limits>\n#include <type_traits>\n#include <utility>\n#endif\n"
    );
    write_mappings(mapped, &mut out);
    let (apart, shared): (Vec<&Family>, Vec<&Family>) =
        FAMILIES.iter().partition(|family| family.switch.is_some() || family.is_everywhere);
    shared.into_iter().for_each(|family| write_family(family, &wanted, &mut out));
    out += "\n#endif  // ROCREADY_FOR_AMD\n";
    apart.into_iter().for_each(|family| write_family(family, &wanted, &mut out));
    format!("{out}\n{OWN_PART}{}", own_part(earlier))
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
