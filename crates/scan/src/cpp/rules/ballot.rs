//! Ballots, votes and warp reductions, which span the whole wave and have no width to pass.

use rocready_core::Verdict;
use rocready_syntax::cpp::{Form, names_in};

use super::{Check, Run, Words, mask};
use crate::Rule;
use crate::cpp::project::Project;
use crate::cpp::report::sure_if;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static BALLOT: Rule = rule!("warp-ballot");
static VOTE: Rule = rule!("warp-vote");
pub const CHECK: Check = Check { rules: &[&BALLOT, &VOTE], words: Words::Found(words), run: Run::AtEach(check) };

/// These return a bit for each lane.
const BALLOTS: &str = "__ballot_sync __ballot __activemask __match_any_sync __match_any __match_all_sync WARP_BALLOT";
const VOTES: &str = "__any_sync __all_sync __any __all __reduce_add_sync __reduce_min_sync __reduce_max_sync \
    __reduce_and_sync __reduce_or_sync __reduce_xor_sync";
const ON_32_BITS: &str = "__popc __ffs __clz __brev __fns __builtin_popcount __builtin_ctz __builtin_clz __builtin_ffs";

/// The intrinsics, and the project's macros and one-line functions that hand a ballot on.
fn words<'a>(project: &'a Project<'a>) -> Vec<&'a str> {
    let wrappers =
        project.definitions().filter(|found| found.form != Form::Constant && starts_with_ballot(&found.body));
    [BALLOTS, VOTES].into_iter().flat_map(str::split_whitespace).chain(wrappers.map(|found| &*found.name)).collect()
}

fn starts_with_ballot(body: &str) -> bool {
    body.trim_start_matches('(').starts_with("__") && names_in(body).next().is_some_and(|name| lists(BALLOTS, name))
}

fn check(unit: &Unit, at: usize, word: &str) {
    let is_declaration = unit.function_at(at).is_some_and(|function| function.name == at);
    if !unit.is_wave64() || is_declaration || !unit.code.is(at + 1, "(") || unit.code.is_member(at) || !unit.can_run(at)
    {
        return;
    }
    let mut definitions = unit.macros(at).chain(unit.declarations(word, at)).map(|(_, found)| found).peekable();
    let is_intrinsic = definitions.peek().is_none() && (lists(BALLOTS, word) || lists(VOTES, word));
    let is_plain_wrapper = |found: &rocready_syntax::cpp::Definition| {
        starts_with_ballot(&found.body)
            && !found.body.contains(">>")
            && (found.form != Form::Function || unit.size_of_type(&found.head, at) != Some(4))
    };
    if lists(VOTES, word) {
        // Where the project maps one vote to another, its uses are judged and the mapping is not.
        let is_mapping = unit.code.macro_at(at).is_some_and(|found| lists(VOTES, unit.code.text(found.name)));
        let is_mapped = definitions.any(|found| lists(VOTES, names_in(&found.body).next().unwrap_or("")));
        if is_intrinsic && !is_mapping || is_mapped && unit.counts_in_32(at) {
            check_vote(unit, at, word);
        }
    } else if is_intrinsic || definitions.any(is_plain_wrapper) {
        check_ballot(unit, at, word, is_intrinsic);
    }
}

/// Whether the author has seen to wave64 here, as far as the code shows.
fn is_ported(unit: &Unit, at: usize) -> bool {
    let first = unit.code.arguments(at).and_then(|arguments| arguments.into_iter().next());
    let has_wide_mask = || {
        lists(mask::MASKED, unit.code.text(at)) && first.is_some_and(|first| mask::mask_bytes(unit, first) == Some(8))
    };
    unit.assumption(at).follows_hardware()
        || (unit.is_for_amd(at) || unit.knows_amd() && has_wide_mask()) && !unit.counts_in_32(at)
}

fn check_vote(unit: &Unit, at: usize, word: &str) {
    if !is_ported(unit, at) {
        let message = format!("`{word}` joins all 64 lanes on {}, so two warps of 32 get one answer.", unit.gfx());
        let advice = "Mask the thread's own half of the wave, as in `0xffffffffull << (__lane_id() & 32)`, or make the code around it follow `warpSize`.";
        unit.report_if(
            sure_if(word.starts_with("__reduce")),
            unit.hit(&VOTE, Verdict::Risk, unit.code.call(at), message, advice),
        );
    }
}

/// What becomes of a ballot.
enum Fate {
    Narrowed(String),
    /// Kept in 64 bits, or used only as a mask.
    Whole,
    Unknown,
}

fn check_ballot(unit: &Unit, at: usize, word: &str, is_intrinsic: bool) {
    let gfx = unit.gfx();
    let (message, is_sure) = match fate(unit, at) {
        Fate::Narrowed(how) => (format!("`{word}` gives 64 bits on {gfx}, and {how}, so lanes 32 to 63 vanish."), true),
        Fate::Whole if word == "__activemask" || unit.knows_amd() || !unit.counts_in_32(at) => return,
        Fate::Unknown if !is_intrinsic || word == "WARP_BALLOT" || is_ported(unit, at) => return,
        _ => (format!("`{word}` has a bit for each of 64 lanes on {gfx}, and this code expects 32."), false),
    };
    let advice = "Take the thread's own half, as in `(unsigned)(ballot >> (__lane_id() & 32))`, or keep 64 bits and use `__popcll` and `__ffsll`.";
    unit.report_if(sure_if(is_sure), unit.hit(&BALLOT, Verdict::Risk, unit.code.call(at), message, advice));
}

fn fate(unit: &Unit, at: usize) -> Fate {
    let code = unit.code;
    let end = code.call(at).end;
    if code.is(end, ">>") || code.is(end, ")") && code.is(end + 1, ">>") {
        return if unit.knows_amd() || unit.is_for_amd(at) { Fate::Whole } else { Fate::Unknown };
    }
    if let Some(fate) = fate_as_argument(unit, at) {
        return fate;
    }
    let is_narrow = |spelling: &str| unit.size_of_type(&spelling.replace('*', " "), at).map(|bytes| bytes < 8);
    let is_compared = matches!(code.text(end), "==" | "!=" | "?" | "&&" | "||") || code.is(at - 1, "!");
    if code.is(at - 1, ")") && is_narrow(code.text_of(code.inside(code.before(at)))) == Some(true) {
        return Fate::Narrowed("it is cast to 32".into());
    }
    let statement = code.statement(at);
    let declared = code.parent(at).filter(|&open| open > statement.start).and_then(|open| code.declared_at(open - 1));
    match unit.assigned_name(at).or(declared.map(|variable| variable.name)) {
        _ if is_compared => Fate::Unknown,
        Some(name) => match unit.type_of(name).and_then(is_narrow) {
            Some(true) => Fate::Narrowed(format!("`{}` holds 32", code.text(name))),
            wide => match unit.later_uses(code.text(name), at).find_map(|at| narrowing_call(unit, at)) {
                Some(function) => Fate::Narrowed(format!("`{function}` reads 32 of them")),
                None if wide.is_some() || code.is(at, "__activemask") => Fate::Whole,
                None => Fate::Unknown,
            },
        },
        None if code.is(statement.start, "return")
            && let Some(function) = unit.function_at(at) =>
        {
            match is_narrow(code.text_of(function.specifiers())) {
                Some(true) => Fate::Narrowed(format!("`{}` returns 32", code.text(function.name))),
                Some(false) => Fate::Whole,
                None => Fate::Unknown,
            }
        }
        None => Fate::Unknown,
    }
}

fn fate_as_argument(unit: &Unit, at: usize) -> Option<Fate> {
    if let Some(function) = narrowing_call(unit, at) {
        return Some(Fate::Narrowed(format!("`{function}` reads 32 of them")));
    }
    let code = unit.code;
    let callee = code.enclosing(at).take(2).find_map(|open| code.callee(open))?;
    match code.text(callee) {
        name if lists(mask::MASKED, name) || name.ends_with("ll") && name.starts_with("__") => Some(Fate::Whole),
        "static_cast" | "unsigned" | "uint32_t" | "int" => {
            let spelling =
                code.template_arguments(callee).and_then(|all| all.into_iter().next()).unwrap_or(callee..callee + 1);
            (unit.size_of_type(code.text_of(spelling), at) == Some(4))
                .then(|| Fate::Narrowed("it is cast to 32".into()))
        }
        _ => None,
    }
}

/// The 32-bit function that this token is an argument of.
fn narrowing_call<'a>(unit: &Unit<'a>, at: usize) -> Option<&'a str> {
    let code = unit.code;
    let open = code.enclosing(at).take(2).find(|&open| code.callee(open).is_some())?;
    Some(code.text(open - 1))
        .filter(|name| lists(ON_32_BITS, name) && !code.contains(code.inside(open), ">>") && !unit.is_macro(open - 1))
}
