//! From an instruction to its function and source line.

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use rocready_codeobj::demangled;

use super::image::Elf;

#[derive(Debug)]
pub struct Frame {
    pub function: String,
    /// `path:line:column`, where there is debug information.
    pub place: Option<String>,
}

impl Frame {
    /// The place without its column, or else the function without the offset in it.
    pub fn line(&self) -> String {
        let line = |place: &String| place.splitn(3, ':').take(2).collect::<Vec<_>>().join(":");
        self.place.as_ref().map_or_else(|| self.function.split(" + 0x").take(1).collect(), line)
    }
}

/// `offset` is the address before loading.
pub fn frames(elf: &Elf, offset: u64) -> Vec<Frame> {
    let described = from_debug_information(elf, offset).filter(|frames| !frames.is_empty());
    described.unwrap_or_else(|| from_symbols(elf, offset).into_iter().collect())
}

fn from_debug_information(elf: &Elf, offset: u64) -> Option<Vec<Frame>> {
    let dwarf = Dwarf::load(|id| {
        let bytes = elf.section_by_name(id.name()).map_or(Ok(&[][..]), |section| section.data());
        bytes.map(|bytes| EndianSlice::new(bytes, LittleEndian))
    });
    let context = addr2line::Context::from_dwarf(dwarf.ok()?).ok()?;
    let mut found = context.find_frames(offset).skip_all_loads().ok()?;
    let mut frames = Vec::new();
    while let Some(frame) = found.next().ok()? {
        let name = frame.function.and_then(|function| function.raw_name().ok().map(|name| demangled(&name)));
        let function = name.or_else(|| Some(from_symbols(elf, offset)?.function))?;
        frames.push(Frame { function, place: frame.location.as_ref().and_then(place) });
    }
    Some(frames)
}

fn place(location: &addr2line::Location) -> Option<String> {
    // The compiler gives no line to code that it has merged from several.
    let numbers = location.line.into_iter().chain(location.column).take_while(|&number| number > 0);
    Some(numbers.fold(location.file?.to_owned(), |place, number| format!("{place}:{number}")))
}

fn from_symbols(elf: &Elf, offset: u64) -> Option<Frame> {
    let mut functions = elf.symbols().chain(elf.dynamic_symbols()).filter(|symbol| symbol.kind() == SymbolKind::Text);
    let function =
        functions.find(|symbol| offset.checked_sub(symbol.address()).is_some_and(|at| at < symbol.size()))?;
    let name = demangled(function.name().ok()?);
    Some(Frame { function: format!("{name} + {:#x}", offset - function.address()), place: None })
}
