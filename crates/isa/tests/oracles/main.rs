//! Checks the decoder and the interpreter against LLVM's tools and the host's processor. See docs/mock-isa.md.

mod any_code;
mod both;
mod decoder;
mod dispatch;
mod generator;
mod gpu;
mod llvm_syntax;
mod matrices;
mod opcode_table;
mod tools;
mod waves;
