use std::io::Cursor;

use rocready_codeobj::{CodeObject, Image, demangled, images, survey};
use rocready_isa::{Target, disassemble};

pub fn code_objects(input: &[u8]) {
    let mut open = |images: &[Image]| {
        for image in images {
            let _ = image.target();
            for kernel in CodeObject::parse(&image.bytes).map(|object| object.kernels).unwrap_or_default() {
                let _ = (kernel.uses_hostcall(), kernel.does_nothing("gfx942"), demangled(&kernel.name));
            }
        }
    };
    open(&images(input).unwrap_or_default());
    let _ = survey(Cursor::new(input), &mut open);
}

pub fn instructions(input: &[u8]) {
    let words: Vec<u32> = input.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect();
    for (target, wave_size) in
        [(Target::Gfx90a, 64), (Target::Gfx942, 64), (Target::Gfx1100, 32), (Target::Gfx1100, 64)]
    {
        let instruction = disassemble(target, wave_size, &words);
        assert!(
            instruction.size.is_multiple_of(4) && instruction.size > 0 && !instruction.name.is_empty(),
            "{instruction:?}"
        );
    }
}
