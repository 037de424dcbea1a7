//! Keeps CUDA's warp of 32 lanes on every GPU, a whole file at a time, and declines where that is unsound.

use rocready_core::{Edit, Verdict, lists};
use rocready_scan::Rule;
use rocready_scan::cpp::model::library::{MASKED, SEE_THE_WAVE};
use rocready_scan::cpp::model::{Event, Fact, LaneCall, Mask, WaveSource, WaveUse};
use rocready_scan::cpp::rules::{
    ballot, cub, early_exit, inline_ptx, mask, shifts, shuffles, spin_wait, warp_size_mixed,
};
use rocready_scan::hit::Hit;
use rustc_hash::FxHashSet;

use crate::repair::Repair;
use crate::top::Needs;
use crate::unit::Unit;
use crate::widths::{self, Site};
use crate::{names, ptx, shims, text};

pub use rocready_scan::cpp::model::library::WARPS_OF_32 as SWITCH;

pub static RULES: [&Rule; 8] = [
    &mask::MASK,
    &mask::RELEASE,
    &shuffles::RULE,
    &ballot::BALLOT,
    &ballot::VOTE,
    &warp_size_mixed::RULE,
    &shifts::BY_LANE,
    &cub::WARP_WIDTH,
];
/// What a [`Survey`] looks at.
pub const WORDS: [&str; 4] = ["asm __asm__ __uni_sync", MASKED, SEE_THE_WAVE, widths::WORDS];
/// Two warps in one wave cannot wait on each other, or part before a barrier.
static UNSOUND: [&Rule; 2] = [&spin_wait::RULE, &early_exit::RULE];
/// How many of the file's edits one finding shows.
const MAX_SHOWN_SITES: usize = 6;

pub fn is_about_lanes(hit: &Hit) -> bool {
    RULES.contains(&hit.rule) || hit.rule == &inline_ptx::RULE && hit.verdict == Verdict::Risk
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
        if !has_hits && !may_matter() || hits().any(|hit| UNSOUND.contains(&hit.rule)) || would_split_waves(unit) {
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
        let facts = || unit.model.facts_in(unit.id, hit.span).iter().filter(|fact| fact.place.span == hit.span);
        // The port is still written, but the model has not shown that it is right.
        let is_unproven = hit.verdict == Verdict::Risk && facts().any(|fact| fact.kernel.is_partial);
        let is_fixable = if hit.rule == &warp_size_mixed::RULE || hit.rule == &shifts::BY_LANE {
            !self.is_partly_ported && facts().all(|fact| fact.kernel.wave_size == Some(WaveSource::WarpSize))
        } else {
            let is_ported_elsewhere = |call: LaneCall| {
                let file = call.written.file as usize;
                let is_narrow = call.mask.map_or(call.name == "__activemask", |mask| !mask.is_wide());
                is_narrow && !self.is_partly_ported && !unit.porter.neighbours.sees_the_wave(unit, file)
            };
            has_site || is_narrow_call(unit, tokens.start) || facts().filter_map(ballot_call).any(is_ported_elsewhere)
        };
        let around = unit.function_at(tokens.start).map_or(tokens.clone(), |function| function.tokens());
        let start =
            self.sites.partition_point(|site| site.0 < around.start).max(first.saturating_sub(MAX_SHOWN_SITES / 2));
        let count = self.sites[start..].iter().take(MAX_SHOWN_SITES).take_while(|site| site.0 < around.end).count();
        let generated = shims::piece(code.text(tokens.start)).map(|piece| piece.code.clone());
        (is_fixable && !is_unproven).then(|| Repair { generated, ..self.with_sites(&self.sites[start..start + count]) })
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
                    let is_own = unit.is_own(at) || unit.project.declares(word);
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
        let stuck = unit.facts().iter().filter_map(|fact| match fact.event {
            Event::UsesWaveSize(used) if is_stuck(unit, used) => Some(code.tokens_in(fact.place.span).next()?),
            _ => None,
        });
        survey.wide.extend(stuck.filter(|_| unit.is_wave64()));
        // In a file that was written for both vendors, `warpSize` is meant, unless a 32-bit mask shows that it never ran on AMD.
        if unit.knows_amd() && survey.narrow.is_empty() {
            survey.wide.extend(survey.sites.iter().map(|site| site.0));
        }
        survey.wide.sort_unstable();
        survey
    }

    fn masked_call(&mut self, unit: &Unit, at: usize) -> Option<Site> {
        let code = unit.code;
        let span = code.span_of(code.arguments(at)?.into_iter().next()?);
        if unit.is_macro(at) || unit.function_at(at).is_some_and(|function| function.name == at) {
            return None;
        }
        let mask = unit.mask_at(at)?;
        if !mask.is_wide() {
            // A mask of unknown type in a ported file is the port's.
            self.narrow.extend((mask.bytes.is_some() || !unit.knows_amd()).then_some(at));
            return None;
        }
        // CUDA code may spell its 32 lanes as `0xffffffffUL`.
        self.narrow.extend(mask.is_low_half().then_some(at));
        Some(if mask.is_low_half() {
            Site::Edit(vec![Edit::insert(span.start, "unsigned("), Edit::insert(span.end, ")")])
        } else {
            Site::Stuck
        })
    }
}

/// Whether waves that wait for each other, or leave one by one, would become the halves of one wave.
fn would_split_waves(unit: &Unit) -> bool {
    let is_at_stake = |fact: &Fact| matches!(fact.event, Event::UsesWaveSize(_)) && fact.kernel.needs_independent_warps;
    unit.is_wave64() && unit.facts().iter().any(is_at_stake)
}

/// Whether the file's only tests for AMD are those of an earlier repair.
fn is_opened(unit: &Unit) -> bool {
    !unit.knows_amd() && !unit.file.has_extension(&["hip"])
}

fn is_masked(word: &str) -> bool {
    word == "__uni_sync" || lists(MASKED, word)
}

fn is_narrow_call(unit: &Unit, at: usize) -> bool {
    let word = unit.code.text(at);
    let aliased = || unit.macros(at).any(|(_, found)| is_masked(&found.body));
    (is_masked(word) && !unit.is_macro(at) || aliased()) && !unit.mask_at(at).is_none_or(Mask::is_wide)
}

fn ballot_call(fact: &Fact) -> Option<LaneCall> {
    if let Event::Ballot(call, _) = fact.event { Some(call) } else { None }
}

/// Whether the hardware's width comes by other means than a `warpSize` that gets its own edit.
fn is_stuck(unit: &Unit, used: WaveUse) -> bool {
    let home = used.origin.file as usize;
    used.source != WaveSource::WarpSize
        || if home == unit.id {
            used.is_in_callee && unit.knows_amd()
        } else {
            unit.porter.neighbours.sees_the_wave(unit, home)
        }
}

/// Whether the function around a token, or a kernel that runs it, goes by the hardware's width.
fn touches_the_wave(unit: &Unit, at: usize, wide: &[usize]) -> bool {
    let function = unit.function_at(at).map(|function| function.tokens());
    unit.facts_at(at).iter().any(|fact| fact.kernel.wave_size.is_some())
        || function.is_none_or(|tokens| {
            wide.get(wide.partition_point(|&other| other < tokens.start)).is_some_and(|other| tokens.contains(other))
        })
}

/// The hit as it stands in a file that was ported before. The model itself knows what the header's overloads do.
pub fn unless_fixed(unit: &Unit, hit: Hit) -> Option<Hit> {
    let Some(at) = text::tokens_of(unit, hit.span).map(|tokens| tokens.start) else { return Some(hit) };
    if !names::has_switch(unit, SWITCH) {
        let is_silent = hit.rule == &mask::MASK
            && hit.verdict == Verdict::Mechanical
            && unit.porter.neighbours.shares_a_unit_with_32(unit);
        let message = "Another file gives this call a warp of 32 lanes, which the code around it may not expect.";
        return Some(if is_silent { Hit { verdict: Verdict::Risk, message: message.into(), ..hit } } else { hit });
    }
    let is_about_the_call = hit.rule == &mask::MASK || hit.rule == &mask::RELEASE || !unit.is_modelled(at);
    let is_provided = unit.is_macro(at) || unit.porter.headers.provide(unit, unit.code.text(at));
    (!is_about_the_call || !is_narrow_call(unit, at) || !is_provided).then_some(hit)
}
