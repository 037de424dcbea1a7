//! The kernel files of rocBLAS and hipBLASLt.

use crate::checks::prelude::*;
use crate::snapshot::{Blas, Libraries};

/// One copy of a library.
pub struct Copy<'a> {
    pub owner: String,
    pub blas: &'a Blas,
    is_torch: bool,
}

/// PyTorch's, and then the system's, if that is another.
pub fn copies<'a>(machine: &'a Machine, pick: fn(&Libraries) -> &Option<Blas>) -> Vec<Copy<'a>> {
    let torch = machine.rocm_torch().and_then(|torch| pick(&torch.libraries).as_ref());
    let system = machine.rocm.installs.first().and_then(|install| {
        let blas = pick(&install.libraries).as_ref().filter(|blas| Some(*blas) != torch)?;
        Some(Copy { owner: format!("The copy in {}", install.path), blas, is_torch: false })
    });
    torch
        .map(|blas| Copy { owner: "PyTorch's copy".to_owned(), blas, is_torch: true })
        .into_iter()
        .chain(system)
        .collect()
}

/// A copy that has no files for some of the GPUs.
pub struct Gap<'a> {
    copy: &'a Copy<'a>,
    /// Whether it is the copy that is most likely to be used.
    pub is_first: bool,
    pub lacking: Vec<Target>,
    pub message: String,
    pub evidence: Vec<String>,
}

/// The first gap, or else the whole answer.
pub fn gap<'a>(machine: &Machine, library: &str, copies: &'a [Copy<'a>]) -> Result<Gap<'a>, Option<Answer>> {
    let described = copies.iter().map(|copy| match copy.blas.targets.as_deref() {
        None => format!("{} has its kernels packed, in a way that is not read", copy.owner),
        Some([]) => format!("{} has no kernel index in {}", copy.owner, copy.blas.folder),
        Some(targets) => format!("{} has {} in {}", copy.owner, joined(targets), copy.blas.folder),
    });
    for (index, copy) in copies.iter().enumerate() {
        let lacking = copy.blas.targets.as_ref().map(|targets| machine.not_covered_by(targets)).unwrap_or_default();
        if !lacking.is_empty() {
            let whose = if copy.is_torch { "PyTorch's" } else { "The system's" };
            let message = format!("{whose} {library} has no kernel files for {}", processors(&lacking));
            return Ok(Gap { copy, is_first: index == 0, lacking, message, evidence: described.collect() });
        }
    }
    let targets = machine.targets();
    let answer = match () {
        () if copies.is_empty() => return Err(None),
        () if copies.iter().any(|copy| copy.blas.targets.is_none()) => {
            unknown(format!("It is not known which GPUs {library} has kernels for"))
        }
        () if targets.is_empty() => info(format!(
            "{library} has kernel files for {}",
            count(copies[0].blas.targets.iter().flatten().count(), "gfx target")
        )),
        () => ok(format!("{library} has kernel files for {}", processors(&targets))),
    };
    Err(Some(answer.evidence(described)))
}

impl Gap<'_> {
    /// `variable` tells the library where its files are.
    pub fn steps(&self, machine: &Machine, variable: &str) -> Vec<Step> {
        if machine.variable(variable).is_some() {
            return vec![unset(variable)];
        }
        let mut steps = vec![note("Take a release that has files for this GPU.")];
        steps.extend(self.copy.is_torch.then(|| install_newest_torch(machine)));
        steps.extend(borrow_code(machine, self.copy.blas.targets.as_deref().unwrap_or_default()));
        steps
    }
}

pub fn avoid_hipblaslt() -> [Step; 3] {
    [
        note("To make PyTorch use rocBLAS:"),
        export("TORCH_BLAS_PREFER_HIPBLASLT", "0"),
        export("DISABLE_ADDMM_CUDA_LT", "1"),
    ]
}
