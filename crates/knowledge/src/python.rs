//! What ROCm makes of names in PyTorch, Triton, JAX and Flax. See docs/python-table.md.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::gpus::Fp8;

const TABLE: &str = include_str!("../data/python/names.tsv");

/// The class of what `torch.cuda.get_device_properties()` returns.
pub const DEVICE_PROPERTIES: &str = "torch.cuda._CudaDeviceProperties";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// A module that can be imported, which says nothing of its members.
    Module,
    Works,
    /// It is there, but gives or does something else.
    Differs,
    NvidiaOnly,
    /// A layer that computes in this FP8 format by default.
    Fp8(Fp8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub name: &'static str,
    pub status: Status,
    /// How it differs, or what to do in its place.
    pub note: Option<&'static str>,
}

static INDEX: LazyLock<FxHashMap<&str, Row>> = LazyLock::new(|| rows().map(|row| (row.name, row)).collect());

/// The row of a qualified name, or of what it is a member of. A member that its module's rows do not list is unknown.
pub fn lookup(name: &str) -> Option<Row> {
    let owners = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
    let row = std::iter::once(name).chain(owners).find_map(|key| INDEX.get(key))?;
    (row.status != Status::Module || row.name == name).then_some(*row)
}

pub fn status(name: &str) -> Option<Status> {
    lookup(name).map(|row| row.status)
}

/// Every row, in byte order.
pub fn rows() -> impl Iterator<Item = Row> {
    TABLE.lines().filter(|line| !line.starts_with('#')).map(|line| {
        let mut columns = line.split('\t');
        let name = columns.next().unwrap_or(line);
        let status = match columns.next() {
            Some("module") => Status::Module,
            Some("works") => Status::Works,
            Some("differs") => Status::Differs,
            Some("nvidia") => Status::NvidiaOnly,
            Some("ocp") => Status::Fp8(Fp8::Ocp),
            Some("fnuz") => Status::Fp8(Fp8::Fnuz),
            _ => panic!("the built-in table of Python names has no status for {name}"),
        };
        Row { name, status, note: columns.next() }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_member_takes_the_status_of_its_owner_unless_that_is_a_module() {
        assert_eq!(status("torch.cuda.Stream.priority_range"), Some(Status::Works));
        assert_eq!(status("triton.backends.nvidia.driver.libcuda_dirs"), Some(Status::NvidiaOnly));
        assert_eq!(status("torch.cuda"), Some(Status::Module));
        assert_eq!(status("torch.cuda.no_such_function"), None);
        assert_eq!(status("torch.cudagraph"), None);
    }

    #[test]
    fn amd_lacks_most_of_libdevice() {
        let count = |status| {
            rows()
                .filter(|row| row.name.starts_with("triton.language.extra.libdevice.") && row.status == status)
                .count()
        };
        assert_eq!([Status::NvidiaOnly, Status::Works].map(count), [139, 59]);
    }
}
