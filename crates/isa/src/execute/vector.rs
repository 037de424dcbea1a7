//! Runs lane-wise operations: prepares whole registers as inputs, calls the operation's loop, and writes the result
//! to the active lanes. Modifiers are dealt with here, once, and never in an operation.

use std::ops::Range;

use super::modifiers::{finish_floats, keeps_denormals, modify, place};
use crate::instruction::{Change, Dpp, EXEC, M0, Operand, Plan, Preparation, Select, Source, Vector};
use crate::ops::{Input, Output, Type};
use crate::simd::{expand, for_each_processor, pack};
use crate::wave::{GROUP, Lanes, Wave};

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

#[repr(C, align(64))]
pub struct Workspace {
    inputs: [[Lanes; 2]; 4],
    outputs: [Output; 2],
    /// `blend_mask`, with a word for each bit.
    blend: Lanes,
    blend_mask: u64,
    /// Those that hold its lanes.
    groups: Range<usize>,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { inputs: [[[0; 64]; 2]; 4], outputs: [Output::ZERO; 2], blend: [0; 64], blend_mask: 0, groups: 0..0 }
    }
}

impl Workspace {
    /// Runs one operation, or two at once. `None` if one of them cannot round as the wave's mode asks.
    #[inline(always)]
    pub fn run<const COUNT: usize>(&mut self, operations: &[Vector; COUNT], wave: &mut Wave) -> Option<()> {
        let is_usual = wave.mode & 0xff == USUAL_MODE && wave.indexed == 0;
        let (Some(first), Some(last), true) = (&operations[0].plan, &operations[COUNT - 1].plan, is_usual) else {
            return match &operations[..] {
                [vector] if vector.indexed | wave.indexed != 0 => run_any(self, &[indexed(vector, wave)], wave),
                _ => run_any(self, operations, wave),
            };
        };
        let (exec, plans) = (wave.exec(), [first, last]);
        if self.blend_mask != exec {
            (self.blend_mask, self.groups) = (exec, groups(exec));
            expand(exec, &mut self.blend);
        }
        for slot in 0..COUNT {
            prepare(plans[slot], wave);
            let (rows, at) = (&wave.vgprs.rows[..], &plans[slot].rows);
            let input = |index: usize| [&rows[usize::from(at[index][0])].0, &rows[usize::from(at[index][1])].0];
            (operations[slot].operation.kernel)(
                &[input(0), input(1), input(2), input(3)],
                &mut self.outputs[slot],
                self.groups.clone(),
            );
        }
        for slot in 0..COUNT {
            self.commit_as_planned(&operations[slot], plans[slot], slot, wave);
        }
        Some(())
    }

    #[inline(always)]
    fn commit_as_planned(&self, vector: &Vector, plan: &Plan, slot: usize, wave: &mut Wave) {
        let (output, shift, field) = (&self.outputs[slot], plan.shift, plan.field);
        for dword in 0..usize::from(plan.dwords).min(2) {
            let (old, new) = (&mut wave.vgprs.rows[usize::from(plan.destination) + dword].0, &output.value[dword]);
            blend_half::<0>(old, new, &self.blend, shift, field);
            if wave.size == 64 {
                blend_half::<32>(old, new, &self.blend, shift, field);
            }
        }
        if vector.operation.has_flag {
            let flags = pack(&output.flags) & self.blend_mask;
            wave.set_mask(plan.flags, flags);
            if vector.writes_exec {
                wave.set_mask(EXEC, flags);
            }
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
            return finish_floats(vector, wave.mode, &inputs, output, GROUP * span.start..GROUP * span.end);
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
                (self.blend_mask, self.groups) = (enabled, groups(enabled));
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

/// Idle lanes among these are computed too, which is faster than skipping them.
#[inline(always)]
fn groups(exec: u64) -> Range<usize> {
    if exec == 0 { 0..0 } else { exec.trailing_zeros() as usize / GROUP..exec.ilog2() as usize / GROUP + 1 }
}

#[inline(always)]
fn prepare(plan: &Plan, wave: &mut Wave) {
    for (temporary, preparation) in plan.preparations.iter().enumerate() {
        match *preparation {
            Preparation::Broadcast { register, constant, change } => {
                wave.vgprs.rows[temporary].0 = [change.apply(wave.sgpr(register) | constant); 64];
            }
            Preparation::Copy { row, change } => {
                let (before, rest) = wave.vgprs.rows.split_at_mut(row.into());
                copy_changed(&mut before[temporary].0, &rest[0].0, change);
            }
            Preparation::Expand(register) => expand(wave.pair(register), &mut wave.vgprs.rows[temporary].0),
        }
    }
}

#[inline(always)]
fn copy_changed(to: &mut Lanes, from: &Lanes, change: Change) {
    for lane in 0..64 {
        to[lane] = change.apply(from[lane]);
    }
}

/// A function of its own, so that the compiler knows that the registers do not overlap.
#[inline(always)]
fn blend_half<const FIRST: usize>(old: &mut Lanes, new: &Lanes, lanes: &Lanes, shift: u8, field: u32) {
    for lane in FIRST..FIRST + 32 {
        let mask = lanes[lane] & field;
        old[lane] = old[lane] & !mask | new[lane].wrapping_shl(shift.into()) & mask;
    }
}

for_each_processor! {
    fn run_any(workspace: &mut Workspace, operations: &[Vector], wave: &mut Wave) -> Option<()> {
        let exec = wave.exec();
        for (slot, vector) in operations.iter().enumerate() {
            workspace.compute(vector, slot, wave, groups(exec))?;
        }
        for (slot, vector) in operations.iter().enumerate() {
            let enabled = vector.dpp.as_ref().map_or(exec, |dpp| dpp.writers(exec));
            workspace.commit(vector, slot, wave, enabled);
        }
        Some(())
    }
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
                Some(dpp) => {
                    dpp.permute(registers[0], wave.exec(), low);
                    if is_wide {
                        dpp.permute(registers[1], wave.exec(), high);
                    }
                }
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
    /// The lanes that have an active lane to read from.
    #[inline(always)]
    fn readers(&self, exec: u64) -> u64 {
        if self.reads_inactive || self.sources & !exec == 0 {
            return self.has_source;
        }
        let mut flags = [0; 64];
        for (flag, from) in flags.iter_mut().zip(&self.from) {
            *flag = (exec >> (from % 64) & 1) as u8;
        }
        pack(&flags) & self.has_source
    }

    #[inline(always)]
    fn permute(&self, register: &Lanes, exec: u64, permuted: &mut Lanes) {
        expand(self.readers(exec), permuted);
        for (word, from) in permuted.iter_mut().zip(&self.from) {
            *word &= register[usize::from(from % 64)];
        }
    }

    #[inline(always)]
    pub fn writers(&self, exec: u64) -> u64 {
        exec & self.enabled & if self.zero_fills { u64::MAX } else { self.readers(exec) }
    }
}
