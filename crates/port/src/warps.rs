//! Keeps CUDA's warp of 32 lanes on every GPU, a whole file at a time, and declines where that is unsound.

use rocready_core::{Edit, Verdict};
use rocready_syntax::cpp::{Form, Tokens};
use rustc_hash::FxHashSet;

use crate::neighbours::SEE_THE_WAVE;
use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::widths::{self, Site};
use crate::{names, ptx, shims, text};
use rocready_core::lists;
use rocready_scan::cpp::lanes::hardware_tokens;
use rocready_scan::cpp::rules::mask::{MASKED, mask_bytes};
use rocready_scan::hit::Hit;

pub const SWITCH: &str = "ROCREADY_WARP_32";
pub const RULES: [&str; 7] = [
    "warp-mask",
    "warp-sync-release",
    "warp-shuffle-width",
    "warp-ballot",
    "warp-vote",
    "warp-size-mixed",
    "cub-warp-width",
];
/// What a [`Survey`] looks at.
pub const WORDS: [&str; 4] = ["asm __asm__ __uni_sync", MASKED, SEE_THE_WAVE, widths::WORDS];
/// Two warps in one wave cannot wait on each other, or part before a barrier.
const UNSOUND: [&str; 2] = ["warp-spin-wait", "warp-early-exit"];
/// How many of the file's edits one finding shows.
const MAX_SHOWN_SITES: usize = 6;

pub fn is_about_lanes(hit: &Hit) -> bool {
    RULES.contains(&hit.rule.id) || hit.rule.id == "inline-ptx" && hit.verdict == Verdict::Risk
}

pub struct Plan {
    /// The edits beside the switch, by token.
    sites: Vec<(usize, Vec<Edit>)>,
    /// Whether some function goes by the hardware's width on purpose, and stays as it is.
    is_partly_ported: bool,
    /// Whether an edit writes one of the header's macros, which CUDA builds must then see too.
    names_a_macro: bool,
    /// Whether the file needs it with no finding to say so.
    pub is_called_for: bool,
}

impl Plan {
    pub fn new(unit: &Unit, hits: &[Vec<Hit>]) -> Option<Self> {
        let hits = || hits.iter().flatten().filter(|hit| hit.verdict != Verdict::Works);
        let has_hits = hits().any(is_about_lanes);
        let may_matter = || {
            unit.porter.context.porting.is_some()
                && ["_sync", "arpSize", "WARP_SIZE", "__syncwarp"].iter().any(|word| unit.mentions(word))
        };
        if !has_hits && !may_matter() || hits().any(|hit| UNSOUND.contains(&hit.rule.id)) {
            return None;
        }
        let survey = Survey::new(unit);
        let mut plan = Self {
            is_partly_ported: !survey.wide.is_empty(),
            sites: survey.sites,
            names_a_macro: false,
            is_called_for: false,
        };
        if plan.is_partly_ported {
            let is_touched = |&at: &usize| touches_the_wave(unit, at, &survey.wide);
            if survey.narrow.is_empty() || survey.narrow.iter().any(is_touched) {
                return None;
            }
            let functions: FxHashSet<usize> =
                survey.narrow.iter().filter_map(|&at| Some(unit.function_at(at)?.name)).collect();
            plan.sites
                .retain(|site| unit.function_at(site.0).is_some_and(|function| functions.contains(&function.name)));
        }
        plan.names_a_macro = plan.sites.iter().flat_map(|site| &site.1).any(|edit| edit.text.starts_with("ROCREADY_"));
        let places = survey.narrow.iter().copied().chain(plan.sites.iter().map(|site| site.0));
        let owner =
            |at: usize| unit.code.macro_at(at).map(|found| found.name).or(unit.function_at(at).map(|found| found.name));
        let offered: FxHashSet<&str> = places.filter_map(owner).map(|name| unit.code.text(name)).collect();
        let neighbours = &unit.porter.neighbours;
        if unit.file.is_included && neighbours.has_wide_user(unit, &offered) {
            return None;
        }
        let is_on_host = || plan.sites.iter().all(|site| !unit.is_on_device(site.0));
        let follows_others = || neighbours.shares_a_unit_with_32(unit) || is_on_host() && neighbours.launches_32(unit);
        plan.is_called_for = has_hits
            || !survey.narrow.is_empty()
            || !plan.sites.is_empty() && !unit.porter.headers.is_empty() && follows_others();
        Some(plan)
    }

    pub fn whole(&self) -> Repair {
        self.with_sites(&self.sites)
    }

    fn with_sites(&self, sites: &[(usize, Vec<Edit>)]) -> Repair {
        let edits: Vec<Edit> = sites.iter().flat_map(|site| site.1.iter().cloned()).collect();
        Repair { edits, needs: Needs { everywhere: self.names_a_macro, ..Needs::WARPS }, ..Repair::default() }
    }

    pub fn repair(&self, unit: &Unit, hit: &Hit) -> Option<Repair> {
        let code = unit.code;
        let tokens = text::tokens_of(unit, hit.span)?;
        let first = self.sites.partition_point(|site| site.0 < tokens.start);
        let has_site = self.sites.get(first).is_some_and(|site| tokens.contains(&site.0));
        let is_mendable = match hit.rule.id {
            "warp-size-mixed" => !self.is_partly_ported,
            _ => {
                has_site
                    || is_narrow_call(unit, tokens.start)
                    || wrapped_file(unit, tokens.start).is_some() && !self.is_partly_ported
            }
        };
        let around = unit.function_at(tokens.start).map_or(tokens.clone(), |function| function.tokens());
        let start =
            self.sites.partition_point(|site| site.0 < around.start).max(first.saturating_sub(MAX_SHOWN_SITES / 2));
        let count = self.sites[start..].iter().take(MAX_SHOWN_SITES).take_while(|site| site.0 < around.end).count();
        let generated = shims::piece(code.text(tokens.start)).map(|piece| piece.code.clone());
        is_mendable.then(|| Repair { generated, ..self.with_sites(&self.sites[start..start + count]) })
    }
}

/// A file's work across lanes, by token.
#[derive(Default)]
struct Survey {
    /// Calls with a mask of 32 bits.
    narrow: Vec<usize>,
    sites: Vec<(usize, Vec<Edit>)>,
    /// What goes by the hardware's width, and must or will stay so. In order.
    wide: Vec<usize>,
}

impl Survey {
    fn new(unit: &Unit) -> Self {
        let code = unit.code;
        let mut survey = Self::default();
        static LIBRARIES: std::sync::LazyLock<FxHashSet<&str>> =
            std::sync::LazyLock::new(|| SEE_THE_WAVE.split_whitespace().collect());
        for (at, word) in code.noted().map(|at| (at, code.text(at))) {
            let site = match word {
                "asm" | "__asm__" if !ptx::may_read_lanes(code, at) => None,
                "asm" | "__asm__" => {
                    ptx::repair(unit, at).filter(|found| found.needs.warps).map(|found| Site::Edit(found.edits))
                }
                _ if LIBRARIES.contains(word) => {
                    let is_own = unit.is_own(at) || unit.project.has_lane_helper(word);
                    (!is_own).then_some(Site::Stuck)
                }
                _ if word.starts_with("__") && word.contains("sync") && is_masked(word) && unit.is_live(at) => {
                    survey.masked_call(unit, at)
                }
                _ => widths::site(unit, at, word),
            };
            match site.filter(|_| unit.is_live(at)) {
                Some(Site::Edit(edits)) if !unit.is_for_amd(at) || is_opened(unit) => survey.sites.push((at, edits)),
                Some(_) => survey.wide.push(at),
                None => {}
            }
        }
        let is_site = |at: &usize| survey.sites.binary_search_by_key(at, |site| site.0).is_ok();
        let borrowed: Vec<usize> =
            hardware_tokens(unit).into_iter().filter(|at| !is_site(at) && is_stuck(unit, *at)).collect();
        survey.wide.extend(borrowed.into_iter().filter(|_| unit.is_wave64()));
        // In a file that was written for both vendors, `warpSize` is meant, unless a 32-bit mask shows that it never ran on AMD.
        if unit.knows_amd() && survey.narrow.is_empty() {
            survey.wide.extend(survey.sites.iter().map(|site| site.0));
        }
        survey.wide.sort_unstable();
        survey
    }

    fn masked_call(&mut self, unit: &Unit, at: usize) -> Option<Site> {
        let code = unit.code;
        let mask = code.arguments(at)?.into_iter().next()?;
        if unit.is_macro(at) || unit.function_at(at).is_some_and(|function| function.name == at) {
            return None;
        }
        if !is_wide(unit, mask.clone()) {
            // A mask of unknown type in a ported file is the port's.
            let is_sure = mask_bytes(unit, mask).is_some() || !unit.knows_amd();
            self.narrow.extend(is_sure.then_some(at));
            return None;
        }
        // CUDA code may spell its 32 lanes as `0xffffffffUL`.
        let is_low_half = unit.int(mask.clone()).is_some_and(|value| (1..=0xffff_ffff).contains(&value))
            && !code.contains(mask.clone(), "~");
        let span = code.span_of(mask);
        self.narrow.extend(is_low_half.then_some(at));
        Some(if is_low_half {
            Site::Edit(vec![Edit::insert(span.start, "unsigned("), Edit::insert(span.end, ")")])
        } else {
            Site::Stuck
        })
    }
}

/// Whether the file's only tests for AMD are those of an earlier repair.
fn is_opened(unit: &Unit) -> bool {
    !unit.knows_amd() && !unit.file.has_extension(&["hip"])
}

fn is_masked(word: &str) -> bool {
    word == "__uni_sync" || lists(MASKED, word)
}

/// Whether a mask has 64 bits even once ballots have 32.
fn is_wide(unit: &Unit, mask: Tokens) -> bool {
    if unit.code.is(mask.start, "unsigned") && unit.code.after(mask.start + 1) == mask.end {
        return false;
    }
    let is_ballot = |at: usize| lists("__ballot_sync __match_any_sync __activemask", unit.code.text(at));
    let is_declared_wide = || {
        unit.code
            .names(mask.clone())
            .any(|(at, _)| unit.type_of(at).and_then(|spelling| unit.size_of_type(spelling, at)) == Some(8))
    };
    mask_bytes(unit, mask.clone()) == Some(8) && (!unit.derives_from(mask.clone(), &is_ballot) || is_declared_wide())
}

fn is_narrow_call(unit: &Unit, at: usize) -> bool {
    let word = unit.code.text(at);
    let aliased = || unit.macros(at).any(|(_, found)| is_masked(&found.body));
    let mask = || unit.code.arguments(at)?.into_iter().next();
    (is_masked(word) && !unit.is_macro(at) || aliased()) && mask().is_some_and(|mask| !is_wide(unit, mask))
}

/// The file whose macro or function, named here, hands on a ballot with a mask.
fn wrapped_file(unit: &Unit, at: usize) -> Option<usize> {
    let mut definitions = unit.macros(at).chain(unit.declarations(unit.code.text(at), at));
    let (file, _) = definitions.find(|(_, found)| found.body.contains("_sync") || found.body.contains("ACTIVEMASK"))?;
    (!unit.porter.neighbours.sees_the_wave(unit, file)).then_some(file)
}

/// Whether a name that comes to the hardware's width does so by other means than a `warpSize` that gets its own edit.
fn is_stuck(unit: &Unit, at: usize) -> bool {
    let word = unit.code.text(at);
    let helpers = unit.project.lane_helpers.get(word).into_iter().flatten().map(|&(file, _)| file);
    let helpers = helpers.filter(|file| unit.headers_in_sight().contains_key(file));
    let definitions: Vec<_> = unit.macros(at).chain(unit.declarations(word, at)).collect();
    if definitions.iter().any(|(_, found)| found.form != Form::Function && !found.body.contains("warpSize"))
        && helpers.clone().next().is_none()
    {
        return true;
    }
    let definitions = definitions.into_iter().map(|(file, _)| file);
    let mut homes = definitions.chain(helpers).peekable();
    let is_local = || word == "warpSize" || unit.variable(word, at).is_some();
    if homes.peek().is_none() {
        !is_local()
    } else {
        homes.any(|file| unit.porter.neighbours.sees_the_wave(unit, file) || file == unit.id && unit.knows_amd())
    }
}

fn touches_the_wave(unit: &Unit, at: usize, wide: &[usize]) -> bool {
    let function = unit.function_at(at).map(|function| function.tokens());
    unit.assumption(at).hardware.is_some()
        || function.is_none_or(|tokens| {
            wide.get(wide.partition_point(|&other| other < tokens.start)).is_some_and(|other| tokens.contains(other))
        })
}

pub fn unless_mended(unit: &Unit, hit: Hit) -> Option<Hit> {
    let Some(at) = text::tokens_of(unit, hit.span).map(|tokens| tokens.start) else { return Some(hit) };
    if !names::has_switch(unit, SWITCH) {
        let is_silent = hit.rule.id == "warp-mask"
            && hit.verdict == Verdict::Mechanical
            && unit.porter.neighbours.shares_a_unit_with_32(unit);
        let message = "Another file gives this call a warp of 32 lanes, which the code around it may not expect.";
        return Some(if is_silent { Hit { verdict: Verdict::Risk, message: message.into(), ..hit } } else { hit });
    }
    let is_mapped = |file: usize| !unit.project.files[file].outline.macros.named(SWITCH).is_empty();
    let is_provided = unit.is_macro(at) || unit.porter.headers.provide(unit, unit.code.text(at));
    let has_32 = is_narrow_call(unit, at) && is_provided || wrapped_file(unit, at).is_some_and(is_mapped);
    (!has_32 || hit.rule.id == "warp-size-mixed" || unit.is_wave64() && unit.assumption(at).hardware.is_some())
        .then_some(hit)
}
