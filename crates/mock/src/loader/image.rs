//! Places one code object in a GPU's memory, as LLVM's "User Guide for AMDGPU Backend" describes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use object::read::elf::ElfFile64;
use object::{
    Endianness, Object, ObjectSegment, ObjectSymbol, ObjectSymbolTable, Relocation, RelocationTarget, SymbolKind,
};
use rocready_codeobj::{CodeObject, Target};
use rocready_isa::Descriptor;
use rocready_machine::Facts;

use super::lines::{self, Frame};
use crate::agent::Agent;
use crate::boundary::Span;
use crate::memory::Memory;
use crate::status::{Result, Status};

pub type Elf<'a> = ElfFile64<'a, Endianness>;

/// Where the header has `e_type` and `e_machine`.
const TYPE_AND_MACHINE: std::ops::Range<usize> = 16..20;
const SHARED_OBJECT_FOR_AMDGPU: [u8; 4] = [3, 0, 224, 0];

pub struct Image {
    pub gpu: Agent,
    pub span: Span,
    /// In the order of their names.
    pub symbols: Vec<Symbol>,
    /// Indexes into `symbols`, by the address of the descriptor.
    kernels: HashMap<u64, usize>,
    file: Arc<[u8]>,
}

#[derive(Clone, Debug)]
pub struct Symbol {
    pub name: String,
    pub address: u64,
    pub size: u64,
    /// A variable has none.
    pub kernel: Option<Descriptor>,
}

impl Image {
    pub fn load(
        file: Arc<[u8]>,
        gpu: Agent,
        facts: &Facts,
        externals: &BTreeMap<String, u64>,
        memory: &Memory,
    ) -> Result<Self> {
        let elf = Elf::parse(&*file).map_err(|_| Status::INVALID_CODE_OBJECT)?;
        Status::INVALID_CODE_OBJECT.unless(file[TYPE_AND_MACHINE] == SHARED_OBJECT_FOR_AMDGPU)?;
        let offered = Target::parse(&format!("{}{}", facts.gfx, facts.features));
        let fits = Target::in_header(&file).is_some_and(|code| code.runs_on(&offered));
        Status::INCOMPATIBLE_ARGUMENTS.unless(fits)?;

        let end = elf.segments().map(|segment| segment.address().saturating_add(segment.size())).max();
        let span = memory.allocate_for_code(gpu, end.ok_or(Status::INVALID_CODE_OBJECT)?)?;
        let symbols = place(&elf, span, externals).inspect_err(|_| memory.release(span.start()))?;
        let kernels = symbols.iter().enumerate().filter(|(_, symbol)| symbol.kernel.is_some());
        let kernels = kernels.map(|(index, symbol)| (symbol.address, index)).collect();
        Ok(Self { gpu, span, symbols, kernels, file })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.symbols.binary_search_by(|symbol| symbol.name.as_str().cmp(name)).ok()
    }

    /// The kernel's name for the linker, and its descriptor.
    pub fn kernel_at(&self, address: u64) -> Option<(&str, Descriptor)> {
        let symbol = &self.symbols[*self.kernels.get(&address)?];
        Some((symbol.name.strip_suffix(".kd")?, symbol.kernel?))
    }

    /// The number, from 1, and the offset of each argument of a kernel that is a pointer.
    pub fn pointer_arguments(&self, kernel: &str) -> Vec<(usize, u32)> {
        let kernels = CodeObject::parse(&self.file).map(|object| object.kernels).unwrap_or_default();
        let arguments = kernels.into_iter().filter(|found| found.name == kernel).flat_map(|found| found.arguments);
        let pointers = (1..).zip(arguments).filter(|(_, argument)| argument.kind == "global_buffer");
        pointers.map(|(number, argument)| (number, argument.offset)).collect()
    }

    /// The function that holds an instruction, then those that it was inlined into.
    pub fn frames(&self, address: u64) -> Vec<Frame> {
        Elf::parse(&*self.file).map(|elf| lines::frames(&elf, address - self.span.start())).unwrap_or_default()
    }
}

fn place(elf: &Elf, span: Span, externals: &BTreeMap<String, u64>) -> Result<Vec<Symbol>> {
    for segment in elf.segments() {
        segment
            .data()
            .ok()
            .and_then(|bytes| span.write(segment.address(), bytes))
            .ok_or(Status::INVALID_CODE_OBJECT)?;
    }
    for (offset, relocation) in elf.dynamic_relocations().into_iter().flatten() {
        let value = base_of(elf, &relocation, span, externals)?.wrapping_add_signed(relocation.addend()).to_le_bytes();
        let bytes = match kind_of(&relocation) {
            ABS32_LO | ABS32 => &value[..4],
            ABS32_HI => &value[4..],
            ABS64 | RELATIVE64 => &value[..],
            _ => return Err(Status::INVALID_CODE_OBJECT),
        };
        span.write(offset, bytes).ok_or(Status::INVALID_CODE_OBJECT)?;
    }
    let defined = elf.dynamic_symbols().filter(|symbol| symbol.kind() == SymbolKind::Data && !symbol.is_undefined());
    let symbols = defined.map(|symbol| {
        let (name, place) = (symbol.name().ok()?.to_owned(), span.part(symbol.address(), symbol.size())?);
        let kernel =
            if name.ends_with(".kd") { Some(Descriptor::parse(&place.to_vec().try_into().ok()?)) } else { None };
        Some(Symbol { name, address: place.start(), size: place.size(), kernel })
    });
    let mut symbols: Vec<_> = symbols.collect::<Option<_>>().ok_or(Status::INVALID_CODE_OBJECT)?;
    symbols.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(symbols)
}

const ABS32_LO: u32 = 1;
const ABS32_HI: u32 = 2;
const ABS64: u32 = 3;
const ABS32: u32 = 6;
const RELATIVE64: u32 = 13;

fn kind_of(relocation: &Relocation) -> u32 {
    if let object::RelocationFlags::Elf { r_type } = relocation.flags() { r_type } else { 0 }
}

/// The address that a relocation's addend is added to.
fn base_of(elf: &Elf, relocation: &Relocation, span: Span, externals: &BTreeMap<String, u64>) -> Result<u64> {
    let RelocationTarget::Symbol(index) = relocation.target() else { return Ok(span.start()) };
    let symbol = elf.dynamic_symbol_table().and_then(|table| table.symbol_by_index(index).ok());
    let symbol = symbol.ok_or(Status::INVALID_CODE_OBJECT)?;
    if !symbol.is_undefined() {
        return Ok(span.start().wrapping_add(symbol.address()));
    }
    let external = symbol.name().ok().and_then(|name| externals.get(name).copied());
    external.or(symbol.is_weak().then_some(0)).ok_or(Status::VARIABLE_UNDEFINED)
}
