//! CUDA's names: mapped or defined in the header, or renamed in place.

use rocready_core::{Edit, Verdict};
use rocready_knowledge::api::{self, Symbol, Twin};
use rocready_syntax::cpp::{Code, Tokens, names_in};
use rustc_hash::FxHashSet;

use crate::header::Wanted;
use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::{header, shims, text, warps};
use rocready_core::lists;
use rocready_scan::Rule;
use rocready_scan::cpp::rules::{api_names, device_pointer};
use rocready_scan::hit::Hit;
use rocready_scan::native::Builder;

pub static RULES: [&Rule; 4] = [&api_names::RENAME, &api_names::LEFT_BY_TORCH, &api_names::EDIT, &api_names::MISSING];
/// The parts of `cuda::std` whose standard namesakes do not work in device code.
const NOT_CONSTEXPR: &str =
    "atomic atomic_ref atomic_flag barrier latch counting_semaphore binary_semaphore complex chrono";
const SHORT_NAMES: &str = "umin umax llmin llmax ullmin ullmax";
const COLLECTIVES: &str = "reduce inclusive_scan exclusive_scan labeled_partition";

/// The names that keep CUDA's spelling in every style, because a finding that stays rests on them.
pub type Kept = FxHashSet<String>;

/// How a name comes to exist on ROCm.
enum Way {
    /// A `#define`, or a piece of the header.
    Plain(Symbol),
    Cub,
    /// A family of the header that the file asks for.
    Switch(&'static str),
}

/// The namespaces that [`way`] knows.
pub const WORDS: &str = "cub thrust cuda";

pub fn kept(unit: &Unit, hits: &[Vec<Hit>]) -> Kept {
    let stays = |hit: &&Hit| {
        hit.verdict > Verdict::Mechanical && !warps::RULES.contains(&hit.rule) && !RULES.contains(&hit.rule)
    };
    let mut kept = Kept::default();
    for hit in hits.iter().flatten().filter(|_| unit.porter.renames_outright()).filter(stays) {
        kept.extend(names_in(hit.span.text(unit.code.source)).map(str::to_owned));
        kept.extend((hit.rule == &device_pointer::RULE).then(|| "CUdeviceptr".to_owned()));
    }
    kept
}

/// For the name, with its namespaces, that starts at this token.
fn way(code: &Code, at: usize) -> Option<Way> {
    let part = |index: usize| if code.is(at + 2 * index - 1, "::") { code.text(at + 2 * index) } else { "" };
    match (code.text(at), part(1)) {
        ("cub", member) => {
            let is_lacking = |symbol: Symbol| !matches!(symbol.twin, Twin::Renamed(_) | Twin::Same);
            let is_namespace = !member.is_empty() || code.is(at - 1, "namespace") || code.is(at - 3, "namespace");
            (is_namespace && !api::symbol(&format!("cub::{member}")).is_some_and(is_lacking)).then_some(Way::Cub)
        }
        ("thrust", "cuda" | "cuda_cub") => Some(Way::Switch("ROCREADY_THRUST")),
        ("cuda", "std") => (!lists(NOT_CONSTEXPR, part(2))).then_some(Way::Switch("ROCREADY_STD")),
        (word, _) => {
            let symbol = api::symbol(word).filter(|symbol| symbol.twin != Twin::Same && word != "__uni_sync")?;
            (shims::defines(word) || header::mapping(symbol).is_some()).then_some(Way::Plain(symbol))
        }
    }
}

fn way_of_hit(code: &Code, tokens: &Tokens) -> Option<Way> {
    let last = code.text(tokens.end - 1);
    let is_collective = lists(COLLECTIVES, last) && !code.is(tokens.start, "cub") && !code.is(tokens.start, "thrust");
    if is_collective { Some(Way::Switch("ROCREADY_GROUPS")) } else { way(code, tokens.start) }
}

/// Whether the name that starts here is one of CUDA's that no repair brings to ROCm.
pub fn is_beyond_repair(code: &Code, at: usize) -> bool {
    let (word, is_qualifier) = (code.text(at), code.is(at + 1, "::"));
    match word {
        "nvcuda" | "wmma" | "cute" | "cutlass" | "cuda" | "cub" => {
            is_qualifier
                && !code.is(at - 2, "at")
                && !code.is(at - 2, "c10")
                && !code.is(at - 2, "thrust")
                && way(code, at).is_none()
        }
        _ if code.is(at - 1, "::") && lists("cg cooperative_groups", code.text(at - 2)) => {
            let symbol = api::symbol(&format!("cooperative_groups::{word}"));
            symbol.is_some_and(|symbol| symbol.twin == Twin::Missing) && !lists(COLLECTIVES, word)
        }
        _ => {
            let is_lacking = |symbol: Symbol| matches!(symbol.twin, Twin::Missing | Twin::Shim(_));
            !code.is_member(at)
                && api::symbol(word).is_some_and(is_lacking)
                && !shims::defines(word)
                && way(code, at).is_none()
        }
    }
}

/// Whether a name is a whole argument, and so takes no part in a test.
pub fn is_passed_on(code: &Code, at: usize) -> bool {
    matches!(code.text(at - 1), "(" | ",") && matches!(code.text(at + 1), ")" | ",")
}

pub fn has_switch(unit: &Unit, switch: &str) -> bool {
    !unit.file.outline.macros.named(switch).is_empty() && unit.porter.headers.provide(unit, switch)
}

pub fn is_fixed(unit: &Unit, hit: &Hit) -> bool {
    let is_provided = |name| unit.porter.headers.provide(unit, name);
    let Some(tokens) = text::tokens_of(unit, hit.span) else { return false };
    match way_of_hit(unit.code, &tokens) {
        Some(Way::Plain(symbol)) => is_provided(symbol.cuda),
        Some(Way::Cub) => is_provided("cub"),
        Some(Way::Switch(switch)) => has_switch(unit, switch),
        None => unit.code.is(tokens.start, "__uni_sync") && has_switch(unit, warps::SWITCH),
    }
}

/// The twin that takes the place of the token, in the style that leaves CUDA.
fn renamed(unit: &Unit, way: &Way, kept: &Kept) -> Option<&'static str> {
    match way {
        _ if !unit.porter.renames_outright() => None,
        Way::Plain(Symbol { cuda, twin: Twin::Renamed(twin), .. })
            if !kept.contains(*cuda) && !shims::defines(cuda) =>
        {
            Some(twin)
        }
        Way::Cub if !kept.contains("DeviceRadixSort") && !has_switch(unit, crate::sorts::SWITCH) => Some("hipcub"),
        _ => None,
    }
}

pub fn repair(unit: &Unit, hit: &Hit, kept: &Kept) -> Option<Repair> {
    let code = unit.code;
    let tokens = text::tokens_of(unit, hit.span)?;
    let at = tokens.start;
    let Some(way) = way_of_hit(code, &tokens) else { return leave_out_case(unit, at) };
    if let Some(twin) = renamed(unit, &way, kept) {
        return Some(vec![Edit::replace(code.span(at), twin)].into());
    }
    let piece = |name| shims::piece(name).map(|piece| piece.code.clone());
    let (generated, switch) = match way {
        Way::Plain(symbol) => (header::mapping(symbol).or_else(|| piece(symbol.cuda)), None),
        Way::Cub => (piece("rocready_cub"), None),
        Way::Switch(switch) => (piece(switch), Some(switch)),
    };
    Some(Repair { needs: Needs { switch, ..Needs::HEADER }, generated, ..Repair::default() })
}

/// The label of a `case` for a status that ROCm never returns.
fn leave_out_case(unit: &Unit, at: usize) -> Option<Repair> {
    let code = unit.code;
    let is_status = lists("STATUS ERROR", code.text(at).split('_').nth(1)?) || code.text(at).starts_with("CUFFT_");
    let is_label = code.is(at - 1, "case") && code.is(at + 1, ":");
    text::for_cuda_alone(unit, at - 1..at + 2, None).filter(|_| is_status && is_label).map(Repair::from)
}

pub fn triggers_in(text: &str) -> impl Iterator<Item = &'static str> {
    names_in(text).filter_map(shims::trigger)
}

/// Notes all that the tokens which count ask of the header, and renames them. Findings are too few for that: they list a name once.
pub fn whole(unit: &Unit, counts: &dyn Fn(usize) -> bool, kept: &Kept, asked: &mut Wanted) -> Option<Repair> {
    let code = unit.code;
    let mut repair = Repair::default();
    let switches = unit.file.outline.macros.iter().filter(|found| found.name.starts_with("ROCREADY_"));
    asked.triggers.extend(switches.filter_map(|found| shims::trigger(&found.name)));
    let includes_curand = unit.file.outline.includes.iter().any(|include| include.path.starts_with("curand"));
    asked.triggers.extend((includes_curand && unit.file.has_extension(&["c"])).then_some("rocready_half_for_c"));
    let mut is_own = rustc_hash::FxHashMap::default();
    for (at, word) in code.noted().filter(|&at| code.is_name(at) && !code.is_member(at)).map(|at| (at, code.text(at))) {
        let trigger = shims::trigger(word).filter(|&name| name != "__CUDA_ARCH__" || is_passed_on(code, at));
        let way = way(code, at);
        if trigger.is_none() && way.is_none() || !counts(at) {
            continue;
        }
        let is_foreign =
            matches!(way, Some(Way::Plain(symbol)) if unit.builder == Builder::Torch && symbol.torch_renames);
        let is_own = *is_own.entry(word).or_insert_with(|| unit.is_own(at) || unit.is_first_declared(at));
        // An overload of the project's own leaves room for the header's.
        if !is_own || word.starts_with("ROCREADY_") || !unit.is_macro(at) && code.is(at + 1, "(") {
            asked.triggers.extend(trigger.filter(|_| !is_foreign || !shims::defines(word)));
        }
        // These have no finding, since a project may own such short names.
        repair.needs.header |= !is_own && lists(SHORT_NAMES, word) && code.is(at + 1, "(") && unit.is_on_device(at);
        match way.filter(|_| !is_own && !is_foreign) {
            Some(way) if let Some(twin) = renamed(unit, &way, kept) => {
                repair.edits.push(Edit::replace(code.span(at), twin));
                repair.needs.header |= lacks_overload(code, at);
            }
            Some(Way::Plain(symbol)) => drop(asked.mapped.insert(symbol.cuda)),
            Some(Way::Cub) => drop(asked.triggers.insert("rocready_cub")),
            _ => {}
        }
    }
    (!repair.edits.is_empty() || repair.needs.header).then_some(repair)
}

/// Whether a renamed call needs an overload from the header.
fn lacks_overload(code: &Code, at: usize) -> bool {
    let count = code.arguments(at).map_or(0, |arguments| arguments.len());
    match code.text(at) {
        "cudaEventCreate" | "cudaStreamAttachMemAsync" => count == 2,
        "cudaMemcpyToSymbolAsync" | "cudaMemcpyFromSymbolAsync" => count < 5,
        "cudaMalloc3DArray" => count == 3,
        "cudaGraphInstantiate" | "cuGraphInstantiate" => count < 5,
        word => word == "cudaHostGetDevicePointer",
    }
}
