//! The scalar formats.

use super::opcodes::Format;
use super::reader::Reader;
use crate::Target;
use crate::instruction::{Condition, Control, HardwareField, Kind, Operand, SINK, Scalar, ScalarLoad};
use crate::ops::{self, Type};

const MODE: u8 = 1;
const MESSAGE_INTERRUPT: u32 = 1;
const MESSAGE_FREE_VGPRS: u32 = 3;
const MESSAGE_GET_TIME: u32 = 0x83;
/// `s_trap 3` stops only under a debugger.
const DEBUG_TRAP: u16 = 3;
/// The code of the constant -1, which names the barrier of the whole block.
const BLOCK_BARRIER: u32 = 193;
/// The bits of gfx9's `s_waitcnt` that say how many vector memory accesses may still be under way.
const VECTOR_COUNT: u32 = 0xc00f;

/// SOP1, SOP2 and SOPC.
pub fn arithmetic(reader: &mut Reader, format: Format, name: &str) -> Option<Kind> {
    let destination = if format == Format::Sopc { SINK } else { reader.sgpr(reader.field(16, 7)) };
    let name = name.strip_prefix("s_")?;
    let Some(operation) = ops::scalar(name) else { return special(reader, name, destination).map(Kind::Control) };
    let mut source = |index: usize| {
        let ty = match operation.sources[index] {
            0 => return Some(Operand::Constant(0)),
            1 => Type::B32,
            _ if operation.signed => Type::I64,
            _ => Type::U64,
        };
        reader.scalar(reader.field(8 * index as u32, 8), ty)
    };
    Some(Kind::Scalar(Scalar::new(operation, destination, [source(0)?, source(1)?])))
}

fn special(reader: &mut Reader, name: &str, destination: u8) -> Option<Control> {
    let (code, second) = (reader.field(0, 8), reader.field(8, 4) as u8);
    let (dwords, ty) = if name.ends_with("64") { (2, Type::U64) } else { (1, Type::B32) };
    let mut source = || reader.scalar(code, ty);
    Some(match name {
        "getpc_b64" => Control::Jump { link: Some(destination), target: None },
        "setpc_b64" => Control::Jump { link: None, target: Some(source()?) },
        "swappc_b64" => Control::Jump { link: Some(destination), target: Some(source()?) },
        "movrels_b32" | "movrels_b64" | "movreld_b32" | "movreld_b64" => {
            Control::MoveRelative { destination, source: source()?, dwords, indexes_source: name.contains("rels") }
        }
        "barrier_signal" if code == BLOCK_BARRIER => Control::Barrier { arrives: true, waits: false },
        "sleep_var" => Control::Sleep(1),
        "set_gpr_idx_on" => Control::Indexing { index: Some(source()?), operands: Some(second) },
        "set_gpr_idx_idx" => Control::Indexing { index: Some(source()?), operands: None },
        "sendmsg_rtn_b32" | "sendmsg_rtn_b64" if code == MESSAGE_GET_TIME => Control::Clock { destination, dwords },
        _ => return None,
    })
}

/// SOPK.
pub fn with_constant(reader: &mut Reader, name: &str) -> Option<Kind> {
    let register = reader.sgpr(reader.field(16, 7));
    let value = reader.inline(reader.field(16, 7), Type::B32)?;
    let field = HardwareField {
        register: reader.field(0, 6) as u8,
        shift: reader.field(6, 5) as u8,
        bits: reader.field(11, 5) as u8 + 1,
    };
    Some(Kind::Control(match name {
        "s_call_b64" => Control::Call { link: register, offset: 4 * reader.signed(0, 16) },
        "s_getreg_b32" => Control::GetRegister { destination: register, field },
        "s_setreg_b32" if field.register == MODE => Control::SetMode { source: value, field },
        "s_setreg_imm32_b32" if field.register == MODE => {
            Control::SetMode { source: Operand::Constant(reader.extra().into()), field }
        }
        "s_waitcnt_vscnt" if reader.field(0, 6) == 0 => Control::Release,
        _ if name == "s_version" || name.starts_with("s_waitcnt_") => Control::Nop,
        _ => {
            // The rest are ordinary operations, with a `k` in their name.
            let operation = ops::scalar(&name.strip_prefix("s_")?.replacen("k_", "_", 1))?;
            let constant = if operation.signed { reader.signed(0, 16) as u64 } else { reader.field(0, 16).into() };
            let constant = Operand::Constant(constant);
            let sources = if operation.sources[1] == 0 { [constant; 2] } else { [value, constant] };
            return Some(Kind::Scalar(Scalar::new(operation, register, sources)));
        }
    }))
}

/// SOPP.
pub fn program_control(reader: &Reader, name: &str) -> Option<Control> {
    let constant = reader.field(0, 16);
    let branch = |condition| Control::Branch { condition, offset: 4 * reader.signed(0, 16) };
    let set_mode = |shift| Control::SetMode {
        source: Operand::Constant(constant.into()),
        field: HardwareField { register: MODE, shift, bits: 4 },
    };
    Some(match name.strip_prefix("s_")? {
        "endpgm" => Control::End,
        "barrier" => Control::Barrier { arrives: true, waits: true },
        "barrier_wait" if constant == 0xffff => Control::Barrier { arrives: false, waits: true },
        "setprio" => Control::Priority,
        "wait_storecnt" | "wait_storecnt_dscnt" if constant == 0 => Control::Release,
        // Only gfx9 counts its stores along with its loads.
        "waitcnt" if constant & VECTOR_COUNT == 0 && reader.target == Target::Gfx90a => Control::Release,
        wait if wait.starts_with("wait") && wait != "wait_event" => Control::Nop,
        "branch" => branch(Condition::Always),
        "cbranch_scc0" => branch(Condition::Scc(false)),
        "cbranch_scc1" => branch(Condition::Scc(true)),
        "cbranch_vccz" => branch(Condition::VccZero(true)),
        "cbranch_vccnz" => branch(Condition::VccZero(false)),
        "cbranch_execz" => branch(Condition::ExecZero(true)),
        "cbranch_execnz" => branch(Condition::ExecZero(false)),
        debugger if debugger.starts_with("cbranch_cdbg") => branch(Condition::Never),
        "sleep" => Control::Sleep(constant as u16 & 0x7f),
        "trap" if constant as u16 == DEBUG_TRAP => Control::Nop,
        "trap" => Control::Trap(constant as u16 & 0xff),
        "sendmsg" if constant == MESSAGE_INTERRUPT => Control::Interrupt,
        "sendmsg" if constant == MESSAGE_FREE_VGPRS => Control::Nop,
        "round_mode" => set_mode(0),
        "denorm_mode" => set_mode(4),
        "set_gpr_idx_off" => Control::Indexing { index: None, operands: Some(0) },
        "nop"
        | "delay_alu"
        | "clause"
        | "wakeup"
        | "icache_inv"
        | "set_inst_prefetch_distance"
        | "incperflevel"
        | "decperflevel"
        | "ttracedata"
        | "ttracedata_imm" => Control::Nop,
        _ => return None,
    })
}

/// SMEM.
pub fn memory(reader: &Reader, name: &str) -> Option<Kind> {
    let destination = reader.sgpr(reader.field(6, 7));
    if matches!(name, "s_memtime" | "s_memrealtime") {
        return Some(Kind::Control(Control::Clock { destination, dwords: 2 }));
    }
    if name.starts_with("s_dcache_") || name == "s_gl1_inv" || name.contains("prefetch") {
        return Some(Kind::Control(Control::Nop));
    }
    let (verb, size) = name.rsplit_once('_')?;
    let is_buffer = match verb {
        "s_load" => false,
        "s_buffer_load" => true,
        _ => return None,
    };
    let ((bytes, signed), layout) = (super::memory::size_of(size)?, &reader.encoding.scalar_memory);
    let (immediate, register) = (reader.signed(layout.offset.0, layout.offset.1), reader.field(57, 7));
    let (offset, register) = match (reader.bit(17), reader.bit(14)) {
        _ if !layout.has_offset_switches => (immediate, Some(register)),
        (true, has_register) => (immediate, has_register.then_some(register)),
        (false, true) => (0, Some(register)),
        (false, false) => (0, Some(reader.field(32, 7))),
    };
    let register_offset = register.map_or(Some(Operand::Constant(0)), |code| reader.inline(code, Type::B32))?;
    let polls = reader.any(layout.coherent);
    let base = 2 * reader.field(0, 6) as u8;
    Some(Kind::ScalarLoad(ScalarLoad { destination, bytes, signed, base, is_buffer, offset, register_offset, polls }))
}
