//! Runs lane-wise operations: prepares whole registers as inputs, calls the operation's loop, and writes the result
//! to the active lanes. Modifiers are dealt with here, once, and never in an operation.

use std::ops::Range;

use crate::instruction::{Dpp, EXEC, Field, M0, Operand, Rest, Select, Source, Vector};
use crate::ops::{Input, Output, Rounding, Type};
use crate::wave::{Lanes, Wave, join, lanes, low_bits, mask_of, sign_extend};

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
        let output = || Output { value: [[0; 64]; 2], flags: [0; 64] };
        Self { inputs: [[[0; 64]; 2]; 4], outputs: [output(), output()], blend: [0; 64], blend_mask: 0 }
    }
}

impl Workspace {
    /// Runs one operation, or two at once. `None` if one of them cannot round as the wave's mode asks.
    #[inline]
    pub fn run(&mut self, operations: &[Vector], wave: &mut Wave) -> Option<()> {
        match operations {
            [vector] if vector.indexed | wave.indexed != 0 => self.run_plain(&[indexed(vector, wave)], wave),
            _ => self.run_plain(operations, wave),
        }
    }

    fn run_plain(&mut self, operations: &[Vector], wave: &mut Wave) -> Option<()> {
        let exec = wave.exec();
        // Idle lanes inside the span are computed too, which is faster than skipping them.
        let span = match exec {
            0 => 0..0,
            _ => exec.trailing_zeros() as usize & !7..(64 - exec.leading_zeros() as usize).next_multiple_of(8),
        };
        for (slot, vector) in operations.iter().enumerate() {
            self.compute(vector, slot, wave, span.clone())?;
        }
        for (slot, vector) in operations.iter().enumerate() {
            let enabled = vector.dpp.as_ref().map_or(exec, |dpp| dpp.writers(exec));
            self.commit(vector, slot, wave, enabled);
        }
        Some(())
    }

    #[inline]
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

    #[inline]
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
                    *register = *value;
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

#[inline]
fn fetch<'a>(source: &Source, dpp: Option<&Dpp>, flushes: bool, wave: &'a Wave, room: &'a mut [Lanes; 2]) -> Input<'a> {
    let is_wide = source.ty.dwords() == 2;
    let is_modified = source.select != Select::Whole || source.abs || source.neg || flushes;
    let second = u16::from(source.select == Select::Dword { high: true });
    let [low, high] = room;
    match source.operand {
        Operand::LaneId => return [&LANE_IDS; 2],
        Operand::Vgpr(register) => {
            let registers = [wave.vgpr(register + second), wave.vgpr(register + u16::from(is_wide))];
            match dpp {
                None if !is_modified => return registers,
                None => (*low, *high) = (*registers[0], *registers[1]),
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

fn modify(source: &Source, flushes: bool, low: &mut [u32], high: &mut [u32]) {
    fn each(words: &mut [u32], change: impl Fn(u32) -> u32) {
        words.iter_mut().for_each(|word| *word = change(*word));
    }
    match source.select {
        Select::Whole | Select::Dword { .. } => {}
        Select::Field { shift, bits, signed: false } => each(low, |word| word << (32 - shift - bits) >> (32 - bits)),
        Select::Field { shift, bits, signed: true } => {
            each(low, |word| ((word << (32 - shift - bits)) as i32 >> (32 - bits)) as u32);
        }
        Select::Widened { high } => {
            each(low, |word| half::f16::from_bits((word >> (16 * u32::from(high))) as u16).to_f32().to_bits());
        }
        Select::Halves { high, neg } => each(low, |word| {
            let half = |which: usize| (word >> (16 * u32::from(high[which])) & 0xffff) ^ u32::from(neg[which]) << 15;
            half(0) | half(1) << 16
        }),
    }
    if source.abs || source.neg {
        let sign = if source.ty.is_half() { 1 << 15 } else { 1 << 31 };
        let (clear, flip) = (u32::from(source.abs) * sign, u32::from(source.neg) * sign);
        each(if source.ty.dwords() == 2 { high } else { low }, |word| word & !clear ^ flip);
    }
    if flushes {
        flush(source.ty, low, high);
    }
}

/// `end` is 0 for inputs and 1 for outputs.
fn keeps_denormals(mode: u32, ty: Type, end: u32) -> bool {
    match ty {
        Type::F32 => mode >> (4 + end) & 1 != 0,
        Type::F16 | Type::F64 => mode >> (6 + end) & 1 != 0,
        _ => true,
    }
}

fn flush(ty: Type, low: &mut [u32], high: &mut [u32]) {
    for (low, high) in low.iter_mut().zip(high) {
        match ty {
            Type::F16 if *low & 0x7c00 == 0 => *low &= 0x8000,
            Type::F32 if *low & 0x7f80_0000 == 0 => *low &= 1 << 31,
            Type::F64 if *high & 0x7ff0_0000 == 0 => (*low, *high) = (0, *high & 1 << 31),
            _ => {}
        }
    }
}

/// Applies the rounding mode, the output modifiers and the denormal mode to a float result.
fn finish_floats(vector: &Vector, mode: u32, inputs: &[Input; 4], out: &mut Output, span: Range<usize>) -> Option<()> {
    let Some(ty) = vector.operation.result.filter(|ty| ty.is_float()) else { return Some(()) };
    let [low, high] = &mut out.value;
    let rounding = Rounding::from_mode(if ty == Type::F32 { mode } else { mode >> 2 });
    if rounding != Rounding::Nearest || vector.clamp || vector.scale != 1.0 {
        for lane in span {
            let mut value = ty.to_f64(join(low[lane], high[lane]));
            if rounding != Rounding::Nearest {
                let mut arguments = [0.0; 3];
                for ((argument, source), [low, high]) in arguments.iter_mut().zip(&vector.sources).zip(inputs) {
                    *argument = source.ty.to_f64(join(low[lane], high[lane]));
                }
                value = vector.operation.exactness.round(value, arguments, ty, rounding)?;
            }
            value *= f64::from(vector.scale);
            if vector.clamp {
                value = if value > 0.0 { value.min(1.0) } else { 0.0 };
            }
            let bits = ty.bits_of(value);
            (low[lane], high[lane]) = (bits as u32, (bits >> 32) as u32);
        }
    }
    if !keeps_denormals(mode, ty, 1) {
        flush(ty, low, high);
    }
    Some(())
}

/// Moves a result to its field of a register.
fn place(Field { shift, bits, rest }: Field, result: &mut Lanes, old: &Lanes) {
    let mask = (low_bits(bits.into()) as u32) << shift;
    let kept = if rest == Rest::Keep { !mask } else { 0 };
    if rest == Rest::SignExtend {
        result.iter_mut().for_each(|word| *word = (sign_extend((*word).into(), bits.into()) as u32) << shift);
    } else {
        result.iter_mut().zip(old).for_each(|(word, old)| *word = *word << shift & mask | old & kept);
    }
}

/// Gives each lane a word of ones if its bit is set.
fn expand(mask: u64, words: &mut Lanes) {
    for (byte, words) in mask.to_le_bytes().into_iter().zip(words.as_chunks_mut::<8>().0) {
        *words = [1, 2, 4, 8, 16, 32, 64, 128].map(|bit| if u32::from(byte) & bit != 0 { u32::MAX } else { 0 });
    }
}

fn pack(flags: &[u8; 64]) -> u64 {
    // The product gathers the lowest bit of each of eight bytes in its top byte.
    let byte = |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks::<8>().0.iter().rev().fold(0, |mask, flags| mask << 8 | byte(flags))
}

/// The operation with M0 added to the numbers of its indexed registers.
#[cold]
fn indexed(vector: &Vector, wave: &mut Wave) -> Vector {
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

    fn writers(&self, exec: u64) -> u64 {
        mask_of(exec & self.enabled, |lane| self.zero_fills || self.source_of(lane, exec).is_some())
    }
}
