//! `rocready.doctor/1`. Fields may be added to these types; none may change its name or meaning.

use std::collections::BTreeMap;
use std::io::{self, Write};

use rocready_host::{self as host, Snapshot, snapshot};
use schemars::JsonSchema;
use serde::Serialize;

use super::summary::Headline;

const SCHEMA: &str = "rocready.doctor/1";

pub fn write(snapshot: &Snapshot, checks: &[host::Check], out: &mut dyn Write) -> io::Result<()> {
    let headline = Headline::of(snapshot, checks);
    let report = Report {
        schema: SCHEMA,
        version: env!("CARGO_PKG_VERSION"),
        summary: format!("{}. {}", headline.label, headline.sentence),
        from_root: snapshot.from_root,
        facts: snapshot.facts(),
        gpus: snapshot.gpus.iter().map(Gpu::new).collect(),
        binaries: snapshot.binaries.iter().flat_map(|binary| &binary.files).map(Binary::new).collect(),
        checks: checks.iter().map(Check::new).collect(),
    };
    crate::write_json(&report, out)
}

/// The JSON Schema of what [`write`] prints.
pub fn schema() -> String {
    crate::schema_of::<Report>()
}

/// The result of `rocready doctor --format json`.
#[derive(Serialize, JsonSchema)]
#[schemars(title = "rocready doctor report")]
struct Report<'a> {
    #[schemars(extend("const" = SCHEMA))]
    schema: &'a str,
    /// The version of rocready that wrote the report.
    version: &'a str,
    /// The verdict in words.
    summary: String,
    /// The files came from `--root`; the variables and the Python did not.
    from_root: bool,
    /// Flat facts for comparing machines, such as `gfx`, `kernel` and `env.NAME`. One that is not known is absent.
    facts: BTreeMap<String, String>,
    /// In the driver's order, whatever the variables hide. Each partition counts as a GPU.
    gpus: Vec<Gpu<'a>>,
    /// The files with GPU code among those that were named.
    binaries: Vec<Binary<'a>>,
    /// Worst first. A check that does not apply to the machine is absent.
    checks: Vec<Check<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct Gpu<'a> {
    /// As the driver gives it, whatever `HSA_OVERRIDE_GFX_VERSION` says.
    gfx: Option<&'a str>,
    /// On its link to system memory; null if the driver does not say.
    pcie_atomics: Option<bool>,
    /// Its number in the KFD topology.
    node: u32,
    name: Option<&'a str>,
    pci_address: Option<&'a str>,
    integrated: bool,
    compute_units: Option<u64>,
    memory_bytes: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct Binary<'a> {
    path: &'a str,
    targets: Vec<Code<'a>>,
    has_cuda_code: bool,
    /// Why some or all of its code could not be read.
    unread: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
struct Code<'a> {
    /// Such as `gfx90a:xnack-`, `gfx11-generic` or `amdgcnspirv`.
    target: &'a str,
    /// Null for code that is not yet compiled for a GPU, or has no metadata.
    kernels: Option<u64>,
    hostcall_kernels: u64,
    /// The first 100 of them.
    hostcall_names: &'a [String],
}

#[derive(Serialize, JsonSchema)]
struct Check<'a> {
    id: &'a str,
    #[schemars(extend("enum" = ["host", "software", "settings", "libraries", "variables", "binaries"]))]
    area: &'a str,
    #[schemars(extend("enum" = ["critical", "warning", "info", "ok", "unknown"]))]
    severity: &'a str,
    message: &'a str,
    evidence: &'a [String],
    /// What goes wrong if it is ignored. Every critical check and warning has one.
    consequence: Option<&'a str>,
    /// Lines to paste, in which what only a person can do is a comment. Every critical check and warning has one.
    fix: Option<&'a str>,
    #[schemars(extend("enum" = ["shell", "python", null]))]
    fix_language: Option<&'a str>,
}

impl<'a> Gpu<'a> {
    fn new(gpu: &'a snapshot::Gpu) -> Self {
        Self {
            gfx: gpu.gfx.as_deref(),
            pcie_atomics: gpu.pcie_atomics,
            node: gpu.node,
            name: gpu.name.as_deref(),
            pci_address: gpu.pci_address.as_deref(),
            integrated: gpu.integrated,
            compute_units: gpu.compute_units,
            memory_bytes: gpu.memory_bytes,
        }
    }
}

impl<'a> Binary<'a> {
    fn new(file: &'a snapshot::CodeFile) -> Self {
        let targets = file.targets.iter().map(|code| Code {
            target: &code.target,
            kernels: code.kernels,
            hostcall_kernels: code.hostcall_kernels,
            hostcall_names: &code.hostcall_names,
        });
        Self {
            path: &file.path,
            targets: targets.collect(),
            has_cuda_code: file.has_cuda_code,
            unread: file.unread.as_deref(),
        }
    }
}

impl<'a> Check<'a> {
    fn new(check: &'a host::Check) -> Self {
        Self {
            id: check.id,
            area: check.area.name(),
            severity: check.severity.name(),
            message: &check.message,
            evidence: &check.evidence,
            consequence: check.consequence.as_deref(),
            fix: check.fix.as_deref(),
            fix_language: check.fix.as_ref().map(|_| check.fix_language.name()),
        }
    }
}
