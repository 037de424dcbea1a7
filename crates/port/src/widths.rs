//! The places where a file learns the warp's width from the hardware, and the edits that make it 32.

use rocready_core::Edit;
use rocready_syntax::cpp::{Code, Kind};

use crate::unit::Unit;
use rocready_scan::cpp::model::{Event, library};
use rocready_scan::cpp::values::is_printed;

/// The words that [`site`] knows.
pub const WORDS: &str = "warpSize __activemask cudaDevAttrWarpSize hipDeviceAttributeWarpSize \
    CU_DEVICE_ATTRIBUTE_WARP_SIZE __shfl __shfl_up \
    __shfl_down __ballot __any __all __match_any __match_all WarpReduce WarpScan WarpExchange WarpMergeSort WarpLoad WarpStore";

/// What a token means for a file that is to have warps of 32.
pub enum Site {
    Edit(Vec<Edit>),
    /// It goes by the hardware's width, and no edit changes that.
    Stuck,
}

pub fn site(unit: &Unit, at: usize, word: &str) -> Option<Site> {
    let code = unit.code;
    let rename = |name: &str| Some(Site::Edit(vec![Edit::replace(code.span(at), name)]));
    let is_library_call = || code.is(at + 1, "(") && !code.is_member(at) && !unit.is_own(at);
    match word {
        "warpSize" if is_printed(code, at) && code.is_member(at) || code.is(at + 1, "=") => None,
        "warpSize" if code.is_member(at) => Some(property(code, at).map_or(Site::Stuck, Site::Edit)),
        "warpSize" if is_builtin(unit, at) => rename("ROCREADY_WARP_SIZE"),
        "__activemask" if is_library_call() => rename("ROCREADY_ACTIVEMASK"),
        "cudaDevAttrWarpSize" | "hipDeviceAttributeWarpSize" => {
            Some(attribute(code, at, "ROCREADY_ASK_WARP_SIZE").map_or(Site::Stuck, Site::Edit))
        }
        "CU_DEVICE_ATTRIBUTE_WARP_SIZE" => {
            Some(attribute(code, at, "ROCREADY_ASK_DRIVER_WARP_SIZE").map_or(Site::Stuck, Site::Edit))
        }
        "__shfl" | "__shfl_up" | "__shfl_down" if is_library_call() => {
            let [_, step] = &code.arguments(at)?[..] else { return None };
            let is_declared = unit.function_at(at).is_some_and(|function| function.name == at);
            (!is_declared).then(|| Site::Edit(vec![Edit::insert(code.span_of(step.clone()).end, ", 32")]))
        }
        "__ballot" | "__any" | "__all" | "__match_any" | "__match_all" if is_library_call() => Some(Site::Stuck),
        "WarpReduce" | "WarpScan" | "WarpExchange" | "WarpMergeSort" | "WarpLoad" | "WarpStore" => cub_width(unit, at),
        _ => None,
    }
}

fn is_builtin(unit: &Unit, at: usize) -> bool {
    let code = unit.code;
    let is_parameter = code
        .macro_at(at)
        .and_then(|found| found.parameters)
        .is_some_and(|open| code.contains(code.inside(open), "warpSize"));
    let is_declared = code.is_name(at - 1)
        && !code.is(at - 1, "return")
        && code.macro_at(at).is_none_or(|found| found.name != at - 1);
    !is_parameter
        && !is_declared
        && !code.is(at - 1, "::")
        && !unit.is_own(at)
        && unit.variable("warpSize", at).is_none()
}

/// `properties.warpSize` or `pointer->warpSize`, after any chain of members, calls and indices.
fn property(code: &Code, at: usize) -> Option<Vec<Edit>> {
    const MAX_LINKS: usize = 32;
    let mut start = code.before(at - 1);
    for _ in 0..MAX_LINKS {
        let follows_value = code.is_name(start - 1) && !code.is(start - 1, "return") || code.is(start - 1, "]");
        start = match code.kind(start) {
            Kind::Open if follows_value => code.before(start),
            Kind::Name if code.is_member(start) || code.is(start - 1, "::") && code.is_name(start - 2) => {
                code.before(start - 1)
            }
            Kind::Name | Kind::Open if !code.is(start - 1, ">") || code.is_name(start) => {
                let star = if code.is(at - 1, "->") { "*" } else { "" };
                let opening = Edit::insert(code.span(start).start, format!("ROCREADY_WARP_SIZE_OF({star}"));
                return Some(vec![opening, Edit::replace(code.span_of(at - 1..at + 1), ")")]);
            }
            _ => return None,
        };
    }
    None
}

/// `cudaDeviceGetAttribute(&size, cudaDevAttrWarpSize, device)`.
fn attribute(code: &Code, at: usize, instead: &str) -> Option<Vec<Edit>> {
    let callee = code.callee(code.parent(at)?).filter(|&callee| code.text(callee).ends_with("DeviceGetAttribute"))?;
    let is_second = code.is(at - 1, ",") && code.is(at + 1, ",");
    is_second.then(|| vec![Edit::replace(code.span(callee), instead), Edit::delete(code.span_of(at - 1..at + 1))])
}

fn cub_width(unit: &Unit, at: usize) -> Option<Site> {
    let (code, width_index) = (unit.code, library::width_argument(unit.code.text(at)));
    let lacks_width = unit.facts_at(at).iter().any(|fact| matches!(fact.event, Event::WarpCollective(_)));
    let arguments = code.template_arguments(at).filter(|_| lacks_width)?;
    let close = code.angle_closer(at + 1)?;
    // The list may end in the middle of a `>>`.
    let is_second_half = code.is(close, ">>") && code.angle_opener(close) == Some(at + 1);
    let end = code.span(close).start + u32::from(is_second_half);
    Some(if arguments.len() == width_index { Site::Edit(vec![Edit::insert(end, ", 32")]) } else { Site::Stuck })
}
