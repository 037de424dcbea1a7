//! CUB's collectives and sorts, where hipCUB's behave otherwise.

use rocready_core::Verdict;

use super::{Check, NO_WORDS, Run, Word};
use crate::Rule;
use crate::cpp::model::{Event, Fact};
use crate::cpp::unit::Unit;
use crate::hit::Hit;
use crate::rule::rule;

pub static WARP_WIDTH: Rule = rule!("cub-warp-width");
static BLOCK_SIZE: Rule = rule!("cub-block-size");
static STORAGE: Rule = rule!("cub-storage-reuse");
pub static SORT: Rule = rule!("cub-sort-high-bits");
pub const CHECK: Check =
    Check { rules: &[&WARP_WIDTH, &BLOCK_SIZE, &STORAGE, &SORT], words: NO_WORDS, run: Run::Once(check) };

fn check(unit: &Unit, _: &[Word]) {
    unit.facts().iter().filter_map(|fact| judge(unit, fact)).for_each(|hit| unit.report(hit));
}

fn judge(unit: &Unit, fact: &Fact) -> Option<Hit> {
    let (span, gfx, kernel) = (fact.place.span, unit.gfx(), fact.kernel);
    let means_the_wave = || kernel.follows_hardware() || unit.is_span_for_amd(span) && !kernel.counts_in_32;
    Some(match fact.event {
        Event::WarpCollective(name) if unit.is_wave64() && !means_the_wave() => {
            let message =
                format!("`{name}` has no width, so hipCUB joins 64 lanes on {gfx}: two warps of 32 become one.");
            WARP_WIDTH.hit(
                Verdict::Risk,
                span,
                message,
                "Pass 32 as the template argument for the logical warp's threads.",
            )
        }
        Event::BlockCollective { threads: threads @ 2..64 } if unit.is_wave64() => {
            let code = unit.quote_place(fact.place, "This");
            let message = format!(
                "{code} runs CUB's block collectives on {threads} threads, less than one 64-lane wave of {gfx}."
            );
            let advice = "On ROCm use blocks of at least 64 threads, with fewer items to a thread.";
            BLOCK_SIZE.hit(Verdict::Risk, span, message, advice)
        }
        Event::StorageReused { storage } => {
            let name = unit.quote_place(storage, "The storage");
            let message =
                format!("{name} is used by a second collective with no barrier after the first, so the two race.");
            let advice =
                "Call `__syncthreads()` between them. CUB asks for it too, but hipCUB's layout makes the race bite.";
            STORAGE.hit(Verdict::Risk, span, message, advice)
        }
        Event::SortOfHighBits { first_bit } => {
            let message =
                format!("This sorts from bit {first_bit} to the key's last, and rocPRIM loses keys in such a sort.");
            let hit = SORT.hit(
                Verdict::Risk,
                span,
                message,
                "Sort from bit 0, or move the bits that matter into keys of their own.",
            );
            // The fault was reported for 7.2.
            if unit.target.rocm == rocready_core::Version::new(7, 2) { hit } else { hit.likely() }
        }
        _ => return None,
    })
}
