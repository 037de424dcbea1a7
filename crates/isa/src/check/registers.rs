//! Follows undefined bits through the instructions that compute.
//!
//! No operation has a rule of its own. It is run again with the undefined bits of its inputs flipped, cleared and set, and
//! the bits of the result that change are undefined. Its [`Dependence`] then widens them, for the values that were not tried.

use std::ops::Range;

use super::finding::Findings;
use super::shadow::{Origin, SCC, Shadow, registers, sgprs, vgprs};
use crate::Target;
use crate::execute::{cross_lane, kept, matrix, scalar, vector};
use crate::instruction::{
    Action, Address, Condition, Control, CrossLane, EXEC, Instruction, Kind, Matrix, Memory, Operand, SINK, Scalar,
    Select, Source, VCC, Vector,
};
use crate::ops::{Alu, Dependence, Output, Type};
use crate::wave::{GROUP, Lanes, Wave, join, lanes, low_bits};

const DECIDES: &str = "decides a branch";

/// What is needed to run instructions again.
pub struct Tracker {
    target: Target,
    workspace: Box<vector::Workspace>,
    matrices: matrix::Workspace,
}

/// Which inputs have their undefined bits changed, and how.
#[derive(Clone, Copy)]
enum Trial {
    Flip(usize),
    Clear,
    Set,
}

impl Trial {
    fn all(undefined_inputs: impl Iterator<Item = usize>) -> impl Iterator<Item = Self> {
        undefined_inputs.map(Self::Flip).chain([Self::Clear, Self::Set])
    }

    #[inline(always)]
    fn apply(self, input: usize, value: u64, undefined: u64) -> u64 {
        match self {
            Self::Flip(flipped) => value ^ if flipped == input { undefined } else { 0 },
            Self::Clear => value & !undefined,
            Self::Set => value | undefined,
        }
    }
}

/// The undefined bits of a result, from those that changed. `is_unknown` says that a whole input is undefined.
fn widened(dependence: Dependence, changed: u64, is_unknown: bool) -> u64 {
    match dependence {
        Dependence::Moves => changed,
        Dependence::Carries => changed | changed.wrapping_neg(),
        Dependence::Mixes if changed != 0 || is_unknown => u64::MAX,
        Dependence::Mixes => 0,
    }
}

/// The operand that reads the same place in a shadow.
fn shadowed(operand: Operand) -> Operand {
    match operand {
        Operand::Sgpr(register) if register & !1 == EXEC => Operand::Constant(0),
        Operand::Sgpr(_) | Operand::Vgpr(_) | Operand::Scc => operand,
        _ => Operand::Constant(0),
    }
}

fn source_registers(source: &Source, wave: &Wave) -> Range<usize> {
    let is_pair = matches!(source.select, Select::Dword { high: true }) || source.ty == Type::Mask && wave.size == 64;
    registers(source.operand, if is_pair { 2 } else { source.ty.dwords() })
}

fn destination_registers(vector: &Vector) -> Range<usize> {
    vector.destination.zip(vector.operation.result).map_or(0..0, |(it, ty)| vgprs(it.register, ty.dwords()))
}

impl Tracker {
    pub fn new(target: Target) -> Self {
        Self { target, workspace: Box::default(), matrices: matrix::Workspace::default() }
    }

    /// Called before the instruction runs, while some register has undefined bits.
    #[inline(never)]
    pub fn follow(&mut self, instruction: &Instruction, wave: &mut Wave, shadow: &mut Shadow, findings: &mut Findings) {
        shadow.bits.set_scalar(EXEC, 2, wave.pair(EXEC));
        match &instruction.kind {
            Kind::Vector(it) if it.indexed | wave.indexed != 0 => {
                self.vectors(&[vector::indexed(it, wave)], wave, shadow, findings)
            }
            Kind::Vector(it) => self.vectors(std::slice::from_ref(it), wave, shadow, findings),
            Kind::Pair(pair) => self.vectors(&**pair, wave, shadow, findings),
            Kind::Uniform { vector, destination } => uniform(vector, *destination, wave, shadow),
            Kind::Scalar(it) => follow_scalar(it, wave, shadow, findings),
            Kind::Control(it) => control(*it, wave, shadow, findings),
            Kind::ScalarLoad(load) => {
                let parts = [sgprs(load.base, 2_u8), registers(load.register_offset, 1_u8)];
                check_address(parts, wave, shadow, findings);
                shadow.define(sgprs(load.destination, load.dwords()), 0, 0);
            }
            Kind::Memory(it) => memory(it, wave, shadow, findings),
            Kind::CrossLane(it) => self.cross_lane(*it, wave, shadow),
            Kind::Matrix(it) => self.matrix(it, wave, shadow),
            Kind::Unknown { .. } => {}
        }
    }

    fn vectors(&mut self, vectors: &[Vector], wave: &Wave, shadow: &mut Shadow, findings: &mut Findings) {
        let flag_registers = |vector: &Vector| vector.flags.map_or(0..0, |first| sgprs(first, wave.size / 32));
        let is_touched = |vector: &Vector| {
            let sources = vector.sources.iter().map(|source| source_registers(source, wave));
            sources.chain([destination_registers(vector), flag_registers(vector)]).any(|it| shadow.origin(it).is_some())
        };
        if !vectors.iter().any(is_touched) {
            return;
        }
        let enabled = |vector: &Vector| vector.dpp.as_ref().map_or(wave.exec(), |dpp| dpp.writers(wave.exec()));
        // Both of a pair read before either writes.
        let results =
            [0, 1].map(|slot| vectors.get(slot).and_then(|it| undefined_result(it, enabled(it), wave, shadow)));
        for (vector, result) in vectors.iter().zip(results) {
            let (mut output, origin) = result.map_or((Output::ZERO, None), |(output, origin)| (output, Some(origin)));
            if let (true, Some(origin)) = (vector.writes_exec, origin) {
                let lane = lanes(enabled(vector)).find(|&lane| output.flags[lane] != 0);
                lane.inspect(|_| origin.report(DECIDES, wave.pc, lane, findings));
                output.flags = [0; 64];
            }
            self.workspace.write(vector, output, &mut shadow.bits, enabled(vector));
            shadow.settle(destination_registers(vector), origin);
            settle_scalars(flag_registers(vector), origin, wave, shadow, findings);
        }
    }

    fn cross_lane(&mut self, instruction: CrossLane, wave: &Wave, shadow: &mut Shadow) {
        let (exec, lane_of) = (wave.exec(), |number: u64| number as usize & (wave.size - 1));
        let (written, read) = match instruction {
            CrossLane::Read { destination, source, lane } => {
                let lane = lane_of(lane.map_or(exec.trailing_zeros().into(), |lane| wave.scalar(lane)));
                let bits = if destination & !1 == EXEC { 0 } else { shadow.bits.vgpr(source)[lane] };
                shadow.bits.set_scalar(destination, 1, bits.into());
                (sgprs(destination, 1_u8), vgprs(source, 1_u8))
            }
            CrossLane::Write { destination, source, lane } => {
                shadow.bits.vgpr_mut(destination)[lane_of(wave.scalar(lane))] =
                    shadow.bits.scalar(shadowed(source)) as u32;
                (vgprs(destination, 1_u8), registers(source, 1_u8))
            }
            CrossLane::Shuffle { destination, source, pattern } => {
                let (from, old) = (shadow.bits.vgpr(source), shadow.bits.vgpr(destination));
                let bits = cross_lane::shuffle(pattern, from, old, self.target, wave);
                lanes(exec).for_each(|lane| shadow.bits.vgpr_mut(destination)[lane] = bits[lane]);
                (vgprs(destination, 1_u8), vgprs(source, 1_u8))
            }
            CrossLane::Swap { destination, source, distance } => {
                cross_lane::swap([destination, source], distance, exec, &mut shadow.bits);
                let (one, other) = (vgprs(destination, 1_u8), vgprs(source, 1_u8));
                shadow.settle(other.clone(), shadow.origin(one.clone()));
                (one, other)
            }
            CrossLane::Count { destination, .. } => return shadow.define(vgprs(destination, 1_u8), exec, 0),
        };
        shadow.settle(written, shadow.origin(read));
    }

    /// Undefined bits that are all set make a NaN or -1, which changes each sum that they take part in.
    fn matrix(&mut self, product: &Matrix, wave: &Wave, shadow: &mut Shadow) {
        let (first, dwords) = (usize::from(product.destination), usize::from(product.result_dwords(wave.size)));
        let factors = product.factors.iter().map(|factor| vgprs(factor.register, factor.dwords()));
        let Some(origin) = factors.chain([registers(product.addend, dwords)]).find_map(|it| shadow.origin(it)) else {
            return shadow.define(vgprs(first, dwords), u64::MAX, 0);
        };
        let [cleared, set] = [Trial::Clear, Trial::Set].map(|trial| {
            let mut again = Wave::new(wave.size);
            again.vgprs.clone_from(&wave.vgprs);
            for (word, &undefined) in again.vgprs.as_flattened_mut().iter_mut().zip(shadow.bits.vgprs.as_flattened()) {
                *word = trial.apply(0, (*word).into(), undefined.into()) as u32;
            }
            matrix::run(product, &mut again, &mut self.matrices);
            again.vgprs
        });
        for (register, lane) in (first..first + dwords).flat_map(|it| (0..wave.size).map(move |lane| (it, lane))) {
            shadow.bits.vgprs[register][lane] =
                if cleared[register][lane] != set[register][lane] { u32::MAX } else { 0 };
        }
        shadow.settle(vgprs(first, dwords), Some(origin.computed_at(wave.pc)));
    }
}

/// The undefined bits of an operation's result and flags, if an input has any in these lanes.
fn undefined_result(vector: &Vector, enabled: u64, wave: &Wave, shadow: &Shadow) -> Option<(Output, Origin)> {
    let (operation, dpp) = (&vector.operation, |index| vector.dpp.as_deref().filter(|_| index == 0));
    let (mut undefined, mut origins, mut unknown) = ([[[0; 64]; 2]; 4], [None; 4], 0);
    for (index, source) in vector.sources.iter().enumerate() {
        let Some(origin) = shadow.origin(source_registers(source, wave)) else { continue };
        let select = if let Select::Halves { high, .. } = source.select {
            Select::Halves { high, neg: [false; 2] }
        } else {
            source.select
        };
        let plain = Source { operand: shadowed(source.operand), select, abs: false, neg: false, ..*source };
        let [low, high] = vector::read(&plain, dpp(index), &shadow.bits);
        let width = low_bits(if source.ty.is_half() { 16 } else { 32 * u32::from(source.ty.dwords()) });
        for lane in lanes(enabled) {
            let bits = join(low[lane], high[lane]) & width;
            (undefined[index][0][lane], undefined[index][1][lane]) = (bits as u32, (bits >> 32) as u32);
            unknown |= u64::from(bits as u8 == u8::MAX) << lane;
            origins[index] = origins[index].or((bits != 0).then_some(origin));
        }
        if source.ty == Type::Mask {
            origins[index] = origins[index].map(|origin: Origin| origin.computed_at(wave.pc));
        }
    }
    let origin = origins.into_iter().flatten().max_by_key(|origin| origin.computed.is_some())?;
    let values: [[Lanes; 2]; 4] = std::array::from_fn(|index| {
        vector.sources.get(index).map_or([[0; 64]; 2], |source| vector::read(source, dpp(index), wave))
    });
    let run = |inputs: &[[Lanes; 2]; 4]| {
        let mut output = Output::ZERO;
        (operation.kernel)(&inputs.each_ref().map(|[low, high]| [low, high]), &mut output, 0..wave.size / GROUP);
        output
    };
    let (usual, mut changed) = (run(&values), Output::ZERO);
    for trial in Trial::all((0..4).filter(|&index| origins[index].is_some())) {
        let mut inputs = values;
        for index in (0..4).filter(|&index| origins[index].is_some()) {
            for (word, &bits) in inputs[index].as_flattened_mut().iter_mut().zip(undefined[index].as_flattened()) {
                *word = trial.apply(index, (*word).into(), bits.into()) as u32;
            }
        }
        let other = run(&inputs);
        let words = usual.value.as_flattened().iter().zip(other.value.as_flattened());
        changed.value.as_flattened_mut().iter_mut().zip(words).for_each(|(all, (a, b))| *all |= a ^ b);
        changed.flags.iter_mut().zip(usual.flags.iter().zip(other.flags)).for_each(|(all, (a, b))| *all |= a ^ b);
    }
    for lane in lanes(enabled) {
        let (bits, is_unknown) = (join(changed.value[0][lane], changed.value[1][lane]), unknown >> lane & 1 != 0);
        let half = |bits: u64, is_unknown| widened(operation.dependence, bits & 0xffff, is_unknown) & 0xffff;
        let bits = match operation.result {
            Some(Type::B16x2 | Type::F16x2 | Type::Bf16x2) => half(bits, false) | half(bits >> 16, false) << 16,
            Some(Type::B16 | Type::F16) => half(bits, is_unknown),
            _ => widened(operation.dependence, bits, is_unknown),
        };
        (changed.value[0][lane], changed.value[1][lane]) = (bits as u32, (bits >> 32) as u32);
        changed.flags[lane] |= u8::from(is_unknown && operation.result.is_none());
    }
    Some((changed, if operation.dependence == Dependence::Moves { origin } else { origin.computed_at(wave.pc) }))
}

/// As [`Shadow::settle`], for scalar registers that may be EXEC.
fn settle_scalars(
    written: Range<usize>,
    origin: Option<Origin>,
    wave: &Wave,
    shadow: &mut Shadow,
    findings: &mut Findings,
) {
    if written.start & !1 != EXEC.into() {
        return shadow.settle(written, origin);
    }
    let undefined = written.fold(0, |bits, register| bits | shadow.bits.sgprs[register]);
    origin.filter(|_| undefined != 0).inspect(|origin| origin.report(DECIDES, wave.pc, None, findings));
}

fn uniform(vector: &Vector, destination: u8, wave: &Wave, shadow: &mut Shadow) {
    let origin = vector.sources.iter().find_map(|source| shadow.origin(registers(source.operand, 1_u8)));
    let written = if vector.operation.result.is_some() { sgprs(destination, 1_u8) } else { SCC..SCC + 1 };
    match shadow.bits.sgprs.get_mut(written.start) {
        Some(bits) => *bits = origin.map_or(0, |_| u32::MAX),
        None => shadow.bits.scc = origin.is_some(),
    }
    shadow.settle(written, origin.map(|origin| origin.computed_at(wave.pc)));
}

fn follow_scalar(instruction: &Scalar, wave: &Wave, shadow: &mut Shadow, findings: &mut Findings) {
    let (operation, written) = (&instruction.operation, sgprs(instruction.destination, instruction.operation.result));
    let [a, b] = [0, 1].map(|index| registers(instruction.sources[index], operation.sources[index]));
    let Some(origin) = [a, b, written.clone(), SCC..SCC + 1].into_iter().find_map(|it| shadow.origin(it)) else {
        return;
    };
    let destination = if instruction.destination & !1 == EXEC { SINK } else { instruction.destination };
    let in_shadow = Scalar::new(*operation, destination, instruction.sources.map(shadowed));
    let (values, undefined) = (scalar::inputs(instruction, wave), scalar::inputs(&in_shadow, &shadow.bits));
    let run = |trial: Trial| {
        let [a, b, d, scc] = [
            (values.a, undefined.a),
            (values.b, undefined.b),
            (values.d, undefined.d),
            (values.scc.into(), undefined.scc.into()),
        ];
        let input = |index, (value, undefined)| trial.apply(index, value, undefined);
        let mut alu = Alu { a: input(0, a), b: input(1, b), d: input(2, d), scc: input(3, scc) != 0, ..values };
        (operation.run)(&mut alu);
        [alu.d, alu.scc.into(), alu.exec]
    };
    let usual = run(Trial::Flip(usize::MAX));
    let [d, scc, exec] =
        Trial::all(0..4).map(run).fold([0; 3], |all, other| std::array::from_fn(|at| all[at] | usual[at] ^ other[at]));
    let is_unknown = [undefined.a, undefined.b].iter().any(|&bits| bits as u32 == u32::MAX);
    let origin = if operation.dependence == Dependence::Moves { origin } else { origin.computed_at(wave.pc) };
    if exec & wave.all_lanes() != 0 {
        origin.report(DECIDES, wave.pc, Some(exec.trailing_zeros() as usize), findings);
    }
    shadow.bits.scc = scc != 0 || is_unknown && operation.result == 0 && operation.dependence == Dependence::Mixes;
    shadow.bits.set_scalar(instruction.destination, operation.result, widened(operation.dependence, d, is_unknown));
    shadow.settle(SCC..SCC + 1, Some(origin));
    settle_scalars(written, Some(origin), wave, shadow, findings);
}

fn control(control: Control, wave: &Wave, shadow: &mut Shadow, findings: &mut Findings) {
    let (decisive, written) = match control {
        Control::Branch { condition: Condition::Scc(_), .. } => (SCC..SCC + 1, 0..0),
        Control::Branch { condition: Condition::VccZero(_), .. } if wave.vcc() & !shadow.bits.vcc() == 0 => {
            (sgprs(VCC, wave.size / 32), 0..0)
        }
        Control::Jump { link, target } => {
            (target.map_or(0..0, |it| registers(it, 2_u8)), sgprs(link.unwrap_or(SINK), 2_u8))
        }
        Control::Call { link, .. } => (0..0, sgprs(link, 2_u8)),
        Control::Clock { destination, dwords } | Control::MoveRelative { destination, dwords, .. } => {
            (0..0, sgprs(destination, dwords))
        }
        Control::GetRegister { destination, .. } => (0..0, sgprs(destination, 1_u8)),
        _ => return,
    };
    // A branch that no lane takes may go either way.
    shadow
        .origin(decisive)
        .filter(|_| wave.exec() != 0)
        .inspect(|origin| origin.report(DECIDES, wave.pc, None, findings));
    shadow.define(written, 0, 0);
}

fn check_address(parts: [Range<usize>; 2], wave: &Wave, shadow: &Shadow, findings: &mut Findings) {
    if let Some((lane, origin)) = parts.into_iter().find_map(|it| shadow.undefined(it, wave.exec(), u32::MAX)) {
        origin.report("is used in an address", wave.pc, Some(lane), findings);
    }
}

fn memory(memory: &Memory, wave: &Wave, shadow: &mut Shadow, findings: &mut Findings) {
    let one = |vector: Option<u16>| vector.map_or(0..0, |vector| vgprs(vector, 1_u8));
    let parts = match memory.address {
        Address::Lds(vector) => [one(Some(vector)), 0..0],
        Address::Flat(vector) | Address::Global { vector, base: None } => [vgprs(vector, 2_u8), 0..0],
        Address::Global { vector, base: Some(base) } => [one(Some(vector)), sgprs(base, 2_u8)],
        Address::Scratch { vector, base } => [one(vector), base.map_or(0..0, |base| sgprs(base, 1_u8))],
        Address::Buffer { resource, index, offset, .. } => [one(offset.or(index)), sgprs(resource, 2_u8)],
    };
    check_address(parts, wave, shadow, findings);
    // The load then writes only what is undefined. Lanes outside a buffer get zeros.
    if let (Action::Load { half, .. }, Some(result)) = (memory.action, memory.result) {
        let dwords = memory.dwords() << u16::from(memory.second_offset.is_some());
        shadow.define(vgprs(result, dwords), wave.exec(), half.map_or(0, kept));
    }
}
