//! The C++ that the generated header is made of, kept in `shims/` as one file for each family.
//!
//! A file starts with the reason for the family, and `//!` lines that say how it is wrapped. Each `//@ names` line starts a
//! piece, which is written out when the project or another piece has one of those names; `//@ a & b c` also wants one of
//! the names after the `&`. After `//@ each`, every line is a piece, named by what it defines.

use std::sync::LazyLock;

use rocready_syntax::cpp::names_in;
use rustc_hash::{FxHashMap, FxHashSet};

/// In the order of the header.
const SOURCES: [&str; 17] = [
    include_str!("shims/runtime.h"),
    include_str!("shims/nvml.h"),
    include_str!("shims/nvtx.h"),
    include_str!("shims/device.h"),
    include_str!("shims/host_math.h"),
    include_str!("shims/rounding.h"),
    include_str!("shims/bits.h"),
    include_str!("shims/packed.h"),
    include_str!("shims/half.h"),
    include_str!("shims/fp8.h"),
    include_str!("shims/cub.h"),
    include_str!("shims/sort.h"),
    include_str!("shims/thrust.h"),
    include_str!("shims/std.h"),
    include_str!("shims/groups.h"),
    include_str!("shims/widths.h"),
    include_str!("shims/warp.h"),
];

#[derive(Default)]
pub struct Family {
    pub reason: String,
    /// Whether only a HIP compiler can read it.
    pub is_for_device: bool,
    /// Whether CUDA builds read it too.
    pub is_everywhere: bool,
    /// The macro with which a file asks for it, where it would harm or slow the others.
    pub switch: Option<&'static str>,
    pub includes: Vec<&'static str>,
    pub pieces: Vec<Piece>,
}

#[derive(Default)]
pub struct Piece {
    pub names: Vec<&'static str>,
    /// If there are any, the project must have one of these too.
    pub companions: Vec<&'static str>,
    pub code: String,
}

pub static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| SOURCES.into_iter().map(read).collect());

/// Each name that some piece waits for, with the piece where it is the piece's own name.
static NAMES: LazyLock<FxHashMap<&'static str, Option<&'static Piece>>> = LazyLock::new(|| {
    let pieces = || FAMILIES.iter().flat_map(|family| &family.pieces);
    let companions = pieces().flat_map(|piece| &piece.companions).map(|&name| (name, None));
    companions.chain(pieces().flat_map(|piece| piece.names.iter().map(move |&name| (name, Some(piece))))).collect()
});

pub fn piece(name: &str) -> Option<&'static Piece> {
    NAMES.get(name).copied().flatten()
}

/// All pieces for a name, which may have one for each family of types.
pub fn pieces(name: &str) -> impl Iterator<Item = &'static Piece> {
    FAMILIES.iter().flat_map(|family| &family.pieces).filter(move |piece| piece.names.contains(&name))
}

/// The word itself, if it has a say in what the header holds.
pub fn trigger(word: &str) -> Option<&'static str> {
    NAMES.get_key_value(word).map(|(&name, _)| name)
}

pub fn triggers() -> impl Iterator<Item = &'static str> {
    NAMES.keys().copied()
}

/// Whether a piece defines this very name, rather than adding overloads to its twin.
pub fn defines(name: &str) -> bool {
    static DEFINED: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let is_defined = |name: &&str| piece(name).is_some_and(|piece| names_in(&piece.code).any(|word| word == *name));
        triggers().filter(is_defined).collect()
    });
    DEFINED.contains(name)
}

fn read(source: &'static str) -> Family {
    let mut family = Family::default();
    let mut is_line_by_line = false;
    for line in source.lines() {
        if let Some(setting) = line.strip_prefix("//! ") {
            match setting.split_once(' ') {
                Some(("include", path)) => family.includes.push(path),
                Some((_, switch)) => family.switch = Some(switch),
                None if setting == "device" => family.is_for_device = true,
                None => family.is_everywhere = true,
            }
        } else if let Some(names) = line.strip_prefix("//@ ") {
            is_line_by_line = names == "each";
            let (names, companions) = names.split_once('&').unwrap_or((names, ""));
            let [names, companions] = [names, companions].map(|list| list.split_whitespace().collect());
            family.pieces.extend((!is_line_by_line).then_some(Piece { names, companions, code: String::new() }));
        } else if is_line_by_line {
            family.pieces.push(Piece { names: vec![defined_by(line)], code: format!("{line}\n"), ..Piece::default() });
        } else {
            family.pieces.last_mut().map_or(&mut family.reason, |piece| &mut piece.code).extend([line, "\n"]);
        }
    }
    family
}

/// The name of the function or macro on a line, or the first argument of a macro that defines one.
fn defined_by(line: &'static str) -> &'static str {
    let head = line.split('(').next().unwrap_or(line);
    if line.starts_with("ROCREADY_") || line.starts_with("#define") {
        names_in(line).nth(1)
    } else {
        names_in(head).last()
    }
    .unwrap_or(line)
}
