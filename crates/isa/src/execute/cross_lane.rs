//! Instructions that move values between lanes.

use super::Outcome;
use super::spaces::{Lds, Space};
use crate::instruction::{CrossLane, M0, Pattern};
use crate::wave::{Lanes, Wave, lanes};
use crate::{Access, Target};

pub fn run(instruction: CrossLane, target: Target, wave: &mut Wave, lds: &mut [u8]) -> Outcome {
    let exec = wave.exec();
    match instruction {
        CrossLane::Read { destination, source, lane } => {
            let lane = lane.map_or(exec.trailing_zeros().into(), |lane| wave.scalar(lane)) as usize & (wave.size - 1);
            wave.set_scalar(destination, 1, wave.vgpr(source)[lane].into());
        }
        CrossLane::Write { destination, source, lane } => {
            let (lane, value) = (wave.scalar(lane) as usize & (wave.size - 1), wave.scalar(source) as u32);
            wave.vgpr_mut(destination)[lane] = value;
        }
        CrossLane::Shuffle { destination, source, pattern } => {
            let shuffled = shuffle(pattern, wave.vgpr(source), wave.vgpr(destination), target, wave);
            let destination = wave.vgpr_mut(destination);
            lanes(exec).for_each(|lane| destination[lane] = shuffled[lane]);
        }
        CrossLane::Swap { destination, source, distance } => swap([destination, source], distance, exec, wave),
        CrossLane::Count { destination, offset, step } => {
            let (mut lds, address) = (Lds(lds), u64::from(wave.sgpr(M0) & 0xffff) + u64::from(offset));
            let change = i64::from(step) * i64::from(exec.count_ones());
            let old = lds.update(0, address, 4, |old| old.wrapping_add_signed(change));
            let old = old.ok_or_else(|| lds.fault(address, 4, Access::Atomic))?;
            lanes(exec).for_each(|lane| wave.vgpr_mut(destination)[lane] = old as u32);
        }
    }
    Ok(())
}

pub fn swap([destination, source]: [u16; 2], distance: u8, exec: u64, wave: &mut Wave) {
    let (upper, lower, distance) = (*wave.vgpr(destination), *wave.vgpr(source), usize::from(distance));
    for lane in lanes(exec) {
        let (register, from) = if lane & distance != 0 { (destination, &lower) } else { (source, &upper) };
        wave.vgpr_mut(register)[lane] = from[lane ^ distance];
    }
}

/// Gives each lane a column of the matrix whose rows its group of lanes has loaded.
pub fn transpose(registers: &mut [Lanes], bits: u8, group: u8) {
    let (bits, group, mut rows) = (usize::from(bits), usize::from(group), [[0; 64]; 4]);
    rows[..registers.len()].swap_with_slice(registers);
    let items = 32 * registers.len() / bits;
    for (item, lane) in (0..items).flat_map(|item| (0..64).map(move |lane| (item, lane))) {
        let place = item * group + lane % group;
        let (from, bit) = (lane - lane % group + place / items, place % items * bits);
        let value = rows[bit / 32][from] >> (bit % 32) & ((1 << bits) - 1);
        registers[item * bits / 32][lane] |= value << (item * bits % 32);
    }
}

/// `wave` gives the active lanes, and the registers that say which lane to read.
pub fn shuffle(pattern: Pattern, source: &Lanes, old: &Lanes, target: Target, wave: &Wave) -> Lanes {
    let exec = wave.exec();
    let is_active = |lane: usize| exec >> lane & 1 != 0;
    let active = |lane: usize| if is_active(lane) { source[lane] } else { 0 };
    let reach = (target.generation().permute_reach - 1) & (wave.size - 1);
    let named = |lane: usize, address: u16, offset: u16| {
        lane & !reach | (wave.vgpr(address)[lane].wrapping_add(offset.into()) / 4) as usize & reach
    };
    let (mut result, lanes) = ([0; 64], lanes(exec));
    match pattern {
        Pattern::Gather { address, offset } => {
            lanes.for_each(|lane| result[lane] = active(named(lane, address, offset)))
        }
        Pattern::Scatter { address, offset } => {
            lanes.for_each(|lane| result[named(lane, address, offset)] = source[lane])
        }
        Pattern::Swizzle(pattern) => lanes.for_each(|lane| result[lane] = active(swizzle(pattern.into(), lane))),
        Pattern::SwapHalves if wave.size == 64 => lanes.for_each(|lane| result[lane] = source[lane ^ 32]),
        Pattern::SwapHalves => result = *old,
        Pattern::Rows { crossed, reads_inactive, zero_fills, .. }
        | Pattern::RowsBy { crossed, reads_inactive, zero_fills, .. } => {
            for lane in lanes {
                let select = match pattern {
                    Pattern::Rows { selects, .. } => wave.scalar(selects[lane % 16 / 8]) as u32 >> (lane % 8 * 4),
                    Pattern::RowsBy { selects, .. } => wave.vgpr(selects)[lane],
                    _ => 0,
                };
                let from = ((lane & !15) ^ if crossed { 16 } else { 0 }) + select as usize % 16;
                let missing = if zero_fills { 0 } else { old[lane] };
                result[lane] = if reads_inactive || is_active(from) { source[from] } else { missing };
            }
        }
    }
    result
}

/// The lane that `lane` reads in `ds_swizzle_b32`.
fn swizzle(pattern: usize, lane: usize) -> usize {
    let [low, middle, high] = [0, 5, 10].map(|shift| pattern >> shift & 31);
    match pattern {
        0xc000.. => {
            let rotated = if high & 1 == 0 { lane + middle } else { lane + 32 - middle };
            lane & 32 | lane & low | rotated & !low & 31
        }
        0x8000.. => lane & !3 | pattern >> (lane % 4 * 2) & 3,
        _ => lane & 32 | (lane & low | middle) ^ high,
    }
}
