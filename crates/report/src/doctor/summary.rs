//! The machine and the verdict in words, for every format.

use rocready_host::{Check, Severity, Snapshot};

use crate::wording::{count, listed};

/// How many lines of evidence a check shows, unless all are asked for.
const SHOWN_EVIDENCE: usize = 6;

pub struct Headline {
    pub severity: Severity,
    pub label: &'static str,
    pub sentence: String,
}

impl Headline {
    pub fn of(snapshot: &Snapshot, checks: &[Check]) -> Self {
        let parts = [
            ("an AMD GPU", snapshot.gpus.is_empty()),
            ("ROCm", !snapshot.facts().contains_key("rocm")),
            ("PyTorch", snapshot.torch().is_none()),
        ];
        let absent: Vec<String> = parts.iter().filter(|part| part.1).map(|part| part.0.to_owned()).collect();
        let number = |severity| checks.iter().filter(|check| check.severity == severity).count();
        let (severity, label) = match () {
            () if number(Severity::Critical) > 0 => (Severity::Critical, "GPU work will fail"),
            () if number(Severity::Warning) > 0 => (Severity::Warning, "Needs attention"),
            () if snapshot.gpus.is_empty() || absent.len() > 1 => (Severity::Info, "Little could be checked"),
            () => (Severity::Ok, "Nothing wrong was found"),
        };
        let parts = Severity::ALL.into_iter().filter(|&severity| number(severity) > 0).map(|severity| match severity {
            Severity::Warning => count(number(severity), "warning"),
            _ => format!("{} {}", number(severity), severity.name()),
        });
        let mut sentence = format!("{}: {}.", count(checks.len(), "check"), listed(&parts.collect::<Vec<_>>()));
        if !absent.is_empty() && severity != Severity::Critical {
            sentence += &format!(" Not found, and so not checked: {}.", listed(&absent));
        }
        Self { severity, label, sentence }
    }
}

/// A heading and a line for each part of the machine that is known.
pub fn machine(snapshot: &Snapshot) -> Vec<(&'static str, String)> {
    let facts = snapshot.facts();
    let labelled = |label: &str, fact: &str| facts.get(fact).map(|value| format!("{label} {value}"));
    let system = &snapshot.system;
    let guest =
        || system.hypervisor.as_ref().map_or("virtual machine".to_owned(), |name| format!("{name} virtual machine"));
    let kinds = snapshot.gpus.chunk_by(|a, b| a.gfx == b.gfx);
    let gpus =
        kinds.map(|same| Some(format!("{} x {}", same.len(), same[0].gfx.as_deref().unwrap_or("unknown target"))));
    let packages = snapshot.python.iter().flat_map(|python| &python.packages);
    let packages = packages
        .filter(|(name, _)| ["triton", "aiter", "flash-attn", "vllm", "sglang"].iter().any(|part| name.contains(part)));
    let python = [
        snapshot
            .python
            .as_ref()
            .and_then(|python| Some(format!("{} ({})", python.version.as_ref()?, python.executable))),
        snapshot.torch().map(|torch| {
            format!("PyTorch {} for {}", torch.version, torch.build().to_uppercase().replace("ROCM", "ROCm"))
        }),
    ];
    let rows = [
        (
            "System",
            vec![
                system.os.clone(),
                labelled("Linux", "kernel"),
                (system.virtual_machine == Some(true)).then(guest),
                system.container.as_ref().map(|kind| format!("{kind} container")),
            ],
        ),
        ("GPUs", gpus.chain([labelled("amdgpu", "amdgpu")]).collect()),
        ("ROCm", vec![facts.get("rocm").cloned(), labelled("HIP", "hip")]),
        (
            "Python",
            python.into_iter().chain(packages.map(|(name, version)| Some(format!("{name} {version}")))).collect(),
        ),
    ];
    let rows = rows.map(|(heading, parts)| (heading, parts.into_iter().flatten().collect::<Vec<_>>().join(", ")));
    rows.into_iter().filter(|(_, line)| !line.is_empty()).collect()
}

pub fn caveat(snapshot: &Snapshot) -> Option<&'static str> {
    let sentence = match (snapshot.variables.is_empty(), snapshot.python.is_none()) {
        (true, true) => "The machine was read from the files under --root, which do not show its variables.",
        (false, true) => {
            "The machine was read from the files under --root. The variables are those of the shell that ran doctor."
        }
        (_, false) => {
            "The machine was read from the files under --root. Python and the variables are those of the shell \
             that ran doctor."
        }
    };
    snapshot.from_root.then_some(sentence)
}

pub fn evidence(check: &Check, all: bool) -> Vec<String> {
    // "And 1 more" takes the room of that one.
    if all || check.evidence.len() <= SHOWN_EVIDENCE + 1 {
        return check.evidence.clone();
    }
    let rest = format!("and {} more; --all shows them", check.evidence.len() - SHOWN_EVIDENCE);
    check.evidence[..SHOWN_EVIDENCE].iter().cloned().chain([rest]).collect()
}
