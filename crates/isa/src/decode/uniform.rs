//! Float operations on scalar registers, which gfx12 has in the scalar formats and in VOP3.

use super::opcodes::Format;
use super::reader::{LITERAL, Reader};
use super::vector::{Fields, operation};
use crate::instruction::{Kind, Operand, Select};
use crate::ops::Implied;

pub fn is_uniform(name: &str) -> bool {
    let is_on_floats = name.split('_').any(|word| matches!(word, "f16" | "f32"));
    name.starts_with("v_s_") || name.starts_with("s_") && is_on_floats
}

pub fn uniform(reader: &mut Reader, format: Format, name: &str) -> Option<Kind> {
    let name = name.split_once("s_")?.1;
    let [first, second] = [0, 8].map(|at| reader.field(at, 8));
    let mut fields = match name {
        _ if format == Format::Vop3 => Fields { abs: reader.field(8, 3), ..Fields::long(reader) },
        "fmamk_f32" => Fields { sources: [first, LITERAL, second], ..Fields::default() },
        _ => Fields { sources: [first, second, LITERAL], ..Fields::default() },
    };
    let destination = reader.sgpr(if format == Format::Vop3 { first } else { reader.field(16, 7) });
    fields.selects[0] = (name == "cvt_hi_f32_f16").then(|| Select::half(true));
    let operation = operation(reader, &name.replace("cvt_hi_", "cvt_"), false)?;
    let mut vector = fields.build(reader, operation)?;
    if vector.operation.implied == Some(Implied::Destination) {
        vector.sources.last_mut()?.operand = Operand::Sgpr(destination);
    }
    let is_scalar = !vector.sources.iter().any(|source| matches!(source.operand, Operand::Vgpr(_)));
    is_scalar.then(|| Kind::Uniform { vector: Box::new(vector), destination })
}
