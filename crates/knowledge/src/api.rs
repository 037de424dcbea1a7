//! What each CUDA name and header becomes under HIP. `cargo xtask api-table` generates the tables; see docs/api-table.md.

mod headers;
mod libraries;
mod overloads;
mod symbols;
#[cfg(test)]
mod tests;

pub use headers::{Header, HeaderTwin, header, headers};
pub use libraries::{LIBRARIES, Library};
pub use overloads::{Overload, Use, overloads};
pub use symbols::{Kind, Symbol, Twin, symbol, symbols};

/// The rows of a generated table, without its head.
fn rows(table: &'static str) -> impl Iterator<Item = &'static str> {
    table.lines().filter(|line| !line.starts_with('#'))
}

/// The columns of a row. Tests read every row, so a malformed one never ships.
fn columns<const N: usize>(row: &'static str) -> [&'static str; N] {
    let mut rest = row;
    std::array::from_fn(|_| {
        let end = rest.bytes().position(|byte| byte == b'\t').unwrap_or(rest.len());
        let column = &rest[..end];
        rest = rest.get(end + 1..).unwrap_or_default();
        column
    })
}
