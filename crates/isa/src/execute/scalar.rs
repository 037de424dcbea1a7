//! Instructions that a wave runs once for all its lanes.

use super::{COST_OF_POLLING, Flow, Machine, Outcome, Pause};
use crate::instruction::{Condition, Control, EXEC, HardwareField, M0, Operand, SINK, Scalar, ScalarLoad, ZERO};
use crate::ops::Alu;
use crate::wave::{State, Wave, join, low_bits, sign_extend};
use crate::{Access, FaultKind, LDS_APERTURE, SCRATCH_APERTURE};

/// Each look at the clock moves it on, so that a loop that waits for a time ends soon.
const TICKS_PER_READING: u64 = 500;
const TICKS_PER_SLEEP: u64 = 64;

/// The values that an operation starts with.
#[inline(always)]
pub fn inputs(scalar: &Scalar, wave: &Wave) -> Alu {
    let operation = &scalar.operation;
    let [a, b] = match &scalar.feeds {
        Some([a, b]) => [a.read(wave), b.read(wave)],
        None => [wave.scalar(scalar.sources[0]), wave.scalar(scalar.sources[1])],
    };
    let widened = |value: u64, dwords: u8| match dwords {
        2 => value,
        _ if operation.signed => sign_extend(value, 32) as u64,
        _ => value & low_bits(32),
    };
    let (a, b) = (widened(a, operation.sources[0]), widened(b, operation.sources[1]));
    let high = if operation.result == 2 { scalar.destination + 1 } else { ZERO };
    let (d, exec) = (join(wave.sgpr(scalar.destination), wave.sgpr(high)), wave.pair(EXEC));
    Alu { a, b, d, exec, scc: wave.scc, bits: operation.bits.into(), signed: operation.signed }
}

#[inline(always)]
pub fn compute(scalar: &Scalar, wave: &mut Wave) {
    let (operation, mut alu) = (&scalar.operation, inputs(scalar, wave));
    let exec = alu.exec;
    (operation.run)(&mut alu);
    wave.scc = alu.scc;
    if alu.exec != exec {
        wave.set_scalar(EXEC, operation.bits / 32, alu.exec);
    }
    match operation.result {
        2 => wave.set_scalar(scalar.destination, 2, alu.d),
        dwords => wave.set_scalar(if dwords == 1 { scalar.destination } else { SINK }, 1, alu.d),
    }
}

impl Machine<'_> {
    #[inline(always)]
    pub(super) fn control(&mut self, control: Control, next: u64, wave: &mut Wave) -> Outcome<Flow> {
        let pause = |state| Ok(Flow::Pause(Pause::Until(state)));
        match control {
            Control::Nop | Control::Release | Control::Acquire | Control::Priority => {}
            Control::End => return pause(State::Ended),
            Control::Barrier { arrives, waits } => {
                wave.arrivals += u64::from(arrives);
                if waits {
                    return pause(State::AtBarrier);
                }
            }
            Control::Branch { condition, offset } => {
                if holds(condition, wave) {
                    return Ok(Flow::Jump(next.wrapping_add_signed(offset.into())));
                }
            }
            Control::Call { link, offset } => {
                wave.set_scalar(link, 2, next);
                return Ok(Flow::Jump(next.wrapping_add_signed(offset.into())));
            }
            Control::Jump { link, target } => {
                let target = target.map(|target| wave.scalar(target));
                wave.set_scalar(link.unwrap_or(SINK), 2, next);
                return Ok(target.map_or(Flow::Next, Flow::Jump));
            }
            Control::GridBarrier { count } => {
                let state = State::AtGridBarrier(self.grid_barriers + 1);
                self.at_grid_barrier += 1;
                if self.at_grid_barrier > wave.vgpr(count)[wave.exec().trailing_zeros() as usize % 64] {
                    self.at_grid_barrier = 0;
                    self.grid_barriers += 1;
                }
                return pause(state);
            }
            Control::Sleep(length) => {
                self.skipped_ticks += TICKS_PER_SLEEP * u64::from(length);
                return Ok(Flow::Pause(Pause::Yield));
            }
            Control::Trap(code) => return Err(FaultKind::Trap { code: code.into() }.into()),
            Control::Interrupt => self.host.interrupt(wave.sgpr(M0)),
            Control::Clock { destination, dwords } => wave.set_scalar(destination, dwords, self.read_clock()),
            Control::GetRegister { destination, field } => {
                let value = self.hardware_register(field.register, wave) >> field.shift;
                wave.set_scalar(destination, 1, value & low_bits(field.bits.into()));
            }
            Control::SetMode { source, field: HardwareField { shift, bits, .. } } => {
                let mask = (low_bits(bits.into()) << shift) as u32;
                wave.mode = wave.mode & !mask | (wave.scalar(source) as u32) << shift & mask;
            }
            Control::Indexing { index, operands } => {
                wave.indexed = operands.unwrap_or(wave.indexed);
                if let Some(index) = index {
                    let m0 = wave.sgpr(M0) & !0xf0ff | u32::from(wave.indexed) << 12;
                    wave.set_scalar(M0, 1, u64::from(m0) | wave.scalar(index) & 0xff);
                }
            }
            Control::MoveRelative { destination, source, dwords, indexes_source } => {
                let moved = |register: u8| u32::from(register).saturating_add(wave.sgpr(M0)).min(SINK.into()) as u8;
                let (destination, source) = match source {
                    Operand::Sgpr(register) if indexes_source => (destination, Operand::Sgpr(moved(register))),
                    _ => (moved(destination), source),
                };
                wave.set_scalar(destination, dwords, wave.scalar(source));
            }
        }
        Ok(Flow::Next)
    }

    fn read_clock(&mut self) -> u64 {
        self.skipped_ticks += TICKS_PER_READING;
        self.instructions + self.skipped_ticks
    }

    fn hardware_register(&mut self, register: u8, wave: &Wave) -> u64 {
        match register {
            1 => wave.mode.into(),
            15 => LDS_APERTURE >> 48 << 16 | SCRATCH_APERTURE >> 48,
            _ => match self.target.generation().cycle_counter {
                Some((counter, bits)) if counter == register => self.read_clock() & low_bits(bits),
                // Status bits, and the numbers of the compute unit and engine: every wave runs on the first.
                _ => 0,
            },
        }
    }

    pub(super) fn scalar_load(&mut self, load: &ScalarLoad, wave: &mut Wave) -> Outcome {
        let offset = (wave.scalar(load.register_offset) & low_bits(32)).wrapping_add_signed(load.offset.into());
        let (mut base, mut dwords) = (wave.pair(load.base), usize::from(load.dwords()));
        if load.is_buffer {
            base &= low_bits(48);
            dwords = dwords.min((u64::from(wave.sgpr(load.base + 2)).saturating_sub(offset) / 4) as usize);
        }
        if load.polls {
            self.budget -= COST_OF_POLLING;
        }
        let address = base.wrapping_add(offset) & !(u64::from(load.bytes.min(4)) - 1);
        // Scalar instructions run even in a branch that no lane took, where an address may be anything.
        let matters = wave.exec() != 0 && dwords > 0;
        if let Some(checker) = self.checker.as_mut().filter(|_| matters) {
            checker.observe_scalar(load, address, wave, &mut self.global);
        }
        let registers = &mut wave.sgprs[load.destination.into()..][..load.dwords().into()];
        registers.fill(0);
        if !self.global.read_padded(address, &mut registers[..dwords]) && matters {
            return Err(FaultKind::BadAddress { address, size: 4 * dwords as u32, access: Access::Read }.into());
        }
        if load.bytes < 4 {
            let (value, bits) = (u64::from(registers[0]), 8 * u32::from(load.bytes));
            registers[0] = if load.signed { sign_extend(value, bits) as u32 } else { (value & low_bits(bits)) as u32 };
        }
        Ok(())
    }
}

#[inline]
fn holds(condition: Condition, wave: &Wave) -> bool {
    match condition {
        Condition::Always => true,
        Condition::Never => false,
        Condition::Scc(wanted) => wave.scc == wanted,
        Condition::VccZero(wanted) => (wave.vcc() == 0) == wanted,
        Condition::ExecZero(wanted) => (wave.exec() == 0) == wanted,
    }
}
