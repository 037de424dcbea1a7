//! What a code object says about one kernel.

use serde::Deserialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Kernel<'a> {
    /// As the linker knows it; see [`demangled`].
    #[serde(rename = ".name")]
    pub name: String,
    /// The symbol of its kernel descriptor.
    #[serde(rename = ".symbol")]
    pub descriptor: String,
    #[serde(rename = ".args")]
    pub arguments: Vec<Argument>,
    /// Static shared memory (LDS) for each block. What a launch adds is not known here.
    #[serde(rename = ".group_segment_fixed_size")]
    pub shared_bytes: u32,
    /// Scratch memory for each thread: its stack and its spills.
    #[serde(rename = ".private_segment_fixed_size")]
    pub scratch_bytes: u32,
    #[serde(rename = ".sgpr_count")]
    pub scalar_registers: u32,
    #[serde(rename = ".vgpr_count")]
    pub vector_registers: u32,
    #[serde(rename = ".sgpr_spill_count")]
    pub scalar_spills: u32,
    #[serde(rename = ".vgpr_spill_count")]
    pub vector_spills: u32,
    /// Its instructions, without those of the functions that it calls; `None` where no symbol gives them.
    #[serde(skip)]
    pub code: Option<&'a [u8]>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Argument {
    #[serde(rename = ".offset")]
    pub offset: u32,
    /// Such as `by_value`, `global_buffer` or `hidden_hostcall_buffer`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

impl Kernel<'_> {
    /// Whether it may call the host, as `printf` and `malloc` do. That needs PCIe atomics.
    pub fn uses_hostcall(&self) -> bool {
        self.arguments.iter().any(|argument| argument.kind == "hidden_hostcall_buffer")
    }

    /// Whether it has no instruction, or ends or traps with its first. `gfx` decides the encoding.
    pub fn does_nothing(&self, gfx: &str) -> bool {
        // The upper halves of `s_endpgm` and `s_trap`, which got new numbers in gfx11.
        let is_before_gfx11 = ["gfx7", "gfx8", "gfx9", "gfx10"].iter().any(|family| gfx.starts_with(family));
        let endings = if is_before_gfx11 { [0xBF81, 0xBF92] } else { [0xBFB0, 0xBF90] };
        match self.code {
            Some([]) => true,
            Some(&[_, _, low, high, ..]) => endings.contains(&u16::from_le_bytes([low, high])),
            _ => false,
        }
    }
}

/// A symbol as C++ spells it, without a result type. A name that is not mangled stays as it is.
pub fn demangled(symbol: &str) -> String {
    let options = cpp_demangle::DemangleOptions::new().no_return_type();
    // The demangler would read a plain `f` as the type `float`.
    let parsed = symbol.starts_with("_Z").then(|| cpp_demangle::Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|parsed| parsed.demangle_with_options(&options).ok()).unwrap_or_else(|| symbol.to_owned())
}
