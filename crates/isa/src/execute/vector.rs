//! Runs lane-wise operations: prepares whole registers as inputs, calls the operation's loop, and writes the result
//! to the active lanes. Modifiers are dealt with here, once, and never in an operation.

use std::ops::Range;

use multiversion::multiversion;

use super::modifiers::{finish_floats, keeps_denormals, modify, place};
use crate::instruction::{Dpp, EXEC, M0, Operand, Select, Source, Vector};
use crate::ops::{Input, Output, Type};
use crate::wave::{Lanes, Wave, lanes, mask_of};

const LANE_IDS: Lanes = {
    let (mut ids, mut lane) = ([0; 64], 0);
    while lane < 64 {
        ids[lane] = lane as u32;
        lane += 1;
    }
    ids
};

/// The bits of MODE as compilers set them by default: round to nearest, and keep denormals.
const USUAL_MODE: u32 = 0xf0;

pub struct Workspace {
    inputs: [[Lanes; 2]; 4],
    outputs: [Output; 2],
    /// `blend_mask`, with a word for each bit.
    blend: Lanes,
    blend_mask: u64,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { inputs: [[[0; 64]; 2]; 4], outputs: [Output::ZERO; 2], blend: [0; 64], blend_mask: 0 }
    }
}

impl Workspace {
    /// Runs one operation, or two at once. `None` if one of them cannot round as the wave's mode asks.
    #[inline]
    pub fn run(&mut self, operations: &[Vector], wave: &mut Wave) -> Option<()> {
        match operations {
            [vector] if vector.indexed | wave.indexed != 0 => run_plain(self, &[indexed(vector, wave)], wave),
            _ => run_plain(self, operations, wave),
        }
    }

    /// Runs an operation once, whatever EXEC says, and writes its result to a scalar register or to SCC.
    pub fn run_uniform(&mut self, vector: &Vector, destination: u8, wave: &mut Wave) -> Option<()> {
        self.compute(vector, 0, wave, 0..1)?;
        match vector.operation.result {
            Some(_) => wave.set_scalar(destination, 1, self.outputs[0].value[0][0].into()),
            None => wave.scc = self.outputs[0].flags[0] != 0,
        }
        Some(())
    }

    /// Writes a result that was computed elsewhere.
    pub fn write(&mut self, vector: &Vector, output: Output, wave: &mut Wave, enabled: u64) {
        self.outputs[0] = output;
        self.commit(vector, 0, wave, enabled);
    }

    #[inline(always)]
    fn compute(&mut self, vector: &Vector, slot: usize, wave: &Wave, span: Range<usize>) -> Option<()> {
        let is_unusual = wave.mode & 0xff != USUAL_MODE;
        let mut inputs: [Input; 4] = [[&LANE_IDS; 2]; 4];
        let mut dpp = vector.dpp.as_deref();
        for ((source, room), input) in vector.sources.iter().zip(&mut self.inputs).zip(&mut inputs) {
            let flushes = is_unusual && !keeps_denormals(wave.mode, source.ty, 0);
            *input = fetch(source, dpp.take(), flushes, wave, room);
        }
        let output = &mut self.outputs[slot];
        (vector.operation.kernel)(&inputs, output, span.clone());

        if is_unusual || vector.clamp || vector.scale != 1.0 {
            return finish_floats(vector, wave.mode, &inputs, output, span);
        }
        Some(())
    }

    #[inline(always)]
    fn commit(&mut self, vector: &Vector, slot: usize, wave: &mut Wave, enabled: u64) {
        let output = &mut self.outputs[slot];
        if let (Some(destination), Some(ty)) = (vector.destination, vector.operation.result) {
            if let Some(field) = destination.field {
                place(field, &mut output.value[0], wave.vgpr(destination.register));
            }
            let is_everyone = enabled == wave.all_lanes();
            if !is_everyone && self.blend_mask != enabled {
                self.blend_mask = enabled;
                expand(enabled, &mut self.blend);
            }
            for (register, value) in (destination.register..).zip(&output.value[..ty.dwords().into()]) {
                let register = wave.vgpr_mut(register);
                if is_everyone {
                    // By halves, which is too little for a call of `memcpy`, and all that a wave of 32 needs.
                    register[..32].copy_from_slice(&value[..32]);
                    if enabled == u64::MAX {
                        register[32..].copy_from_slice(&value[32..]);
                    }
                } else {
                    for ((old, new), mask) in register.iter_mut().zip(value).zip(&self.blend) {
                        *old = *old & !mask | new & mask;
                    }
                }
            }
        }
        if vector.operation.has_flag {
            let flags = pack(&output.flags) & enabled;
            for register in [vector.flags, vector.writes_exec.then_some(EXEC)].into_iter().flatten() {
                wave.set_mask(register, flags);
            }
        }
    }
}

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt"))]
fn run_plain(workspace: &mut Workspace, operations: &[Vector], wave: &mut Wave) -> Option<()> {
    let exec = wave.exec();
    // Idle lanes inside the span are computed too, which is faster than skipping them.
    let span = match exec {
        0 => 0..0,
        _ => exec.trailing_zeros() as usize & !7..(64 - exec.leading_zeros() as usize).next_multiple_of(8),
    };
    for (slot, vector) in operations.iter().enumerate() {
        workspace.compute(vector, slot, wave, span.clone())?;
    }
    for (slot, vector) in operations.iter().enumerate() {
        let enabled = vector.dpp.as_ref().map_or(exec, |dpp| dpp.writers(exec));
        workspace.commit(vector, slot, wave, enabled);
    }
    Some(())
}

/// The values of a source, as the operation gets them.
pub fn read(source: &Source, dpp: Option<&Dpp>, wave: &Wave) -> [Lanes; 2] {
    fetch(source, dpp, false, wave, &mut [[0; 64]; 2]).map(|lanes| *lanes)
}

#[inline(always)]
fn fetch<'a>(source: &Source, dpp: Option<&Dpp>, flushes: bool, wave: &'a Wave, room: &'a mut [Lanes; 2]) -> Input<'a> {
    let is_wide = source.ty.dwords() == 2;
    let is_modified =
        !matches!(source.select, Select::Whole | Select::Dword { .. }) || source.abs || source.neg || flushes;
    let second = u16::from(source.select == Select::Dword { high: true });
    let [low, high] = room;
    match source.operand {
        Operand::LaneId => return [&LANE_IDS; 2],
        Operand::Vgpr(register) => {
            let registers = [wave.vgpr(register + second), wave.vgpr(register + u16::from(is_wide))];
            match dpp {
                None if !is_modified => return registers,
                None if is_wide => (*low, *high) = (*registers[0], *registers[1]),
                None => *low = *registers[0],
                Some(dpp) => [*low, *high] = registers.map(|register| dpp.permute(register, wave.exec())),
            }
            modify(source, flushes, low, high);
        }
        operand if source.ty == Type::Mask => expand(wave.scalar(operand), low),
        operand => {
            let value = wave.scalar(operand) >> (32 * second);
            let (mut first, mut second) = ([value as u32], [(value >> 32) as u32]);
            if is_modified {
                modify(source, flushes, &mut first, &mut second);
            }
            low.fill(first[0]);
            if is_wide {
                high.fill(second[0]);
            }
        }
    }
    [low, high]
}

/// Gives each lane a word of ones if its bit is set.
#[inline(always)]
fn expand(mask: u64, words: &mut Lanes) {
    for (byte, words) in mask.to_le_bytes().into_iter().zip(words.as_chunks_mut::<8>().0) {
        *words = [1, 2, 4, 8, 16, 32, 64, 128].map(|bit| if u32::from(byte) & bit != 0 { u32::MAX } else { 0 });
    }
}

#[inline(always)]
fn pack(flags: &[u8; 64]) -> u64 {
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let byte = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().rev().fold(0, |mask, flags| mask << 8 | byte(flags))
}

/// The operation with M0 added to the numbers of its indexed registers.
#[cold]
pub fn indexed(vector: &Vector, wave: &mut Wave) -> Vector {
    const LAST: u32 = 511;
    let (operands, index) =
        if vector.indexed != 0 { (vector.indexed, wave.sgpr(M0)) } else { (wave.indexed, wave.sgpr(M0) & 0xff) };
    let mut shift = |register: &mut u16| {
        *register = u32::from(*register).saturating_add(index).min(LAST) as u16;
        wave.need_vgprs(*register + 2);
    };
    let mut vector = vector.clone();
    for (position, source) in vector.sources.iter_mut().take(3).enumerate() {
        if let (Operand::Vgpr(register), 1) = (&mut source.operand, operands >> position & 1) {
            shift(register);
        }
    }
    if let (Some(destination), 8) = (&mut vector.destination, operands & 8) {
        shift(&mut destination.register);
    }
    vector
}

impl Dpp {
    fn source_of(&self, lane: usize, exec: u64) -> Option<usize> {
        self.from[lane].filter(|from| self.reads_inactive || exec >> from & 1 != 0).map(usize::from)
    }

    fn permute(&self, register: &Lanes, exec: u64) -> Lanes {
        let mut permuted = [0; 64];
        for lane in lanes(exec) {
            permuted[lane] = self.source_of(lane, exec).map_or(0, |from| register[from]);
        }
        permuted
    }

    pub fn writers(&self, exec: u64) -> u64 {
        mask_of(exec & self.enabled, |lane| self.zero_fills || self.source_of(lane, exec).is_some())
    }
}
