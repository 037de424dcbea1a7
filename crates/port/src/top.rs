//! The lines at the top of a file that bring in the header.

use rocready_core::{Edit, path};
use rocready_syntax::cpp::Space;

use crate::repair::Repair;
use crate::unit::Unit;
use crate::{header, includes, text, warps};
use rocready_scan::native::Builder;

#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub header: bool,
    /// The header in CUDA builds too, for a macro that the source now names.
    pub everywhere: bool,
    /// HIP's own header, in the style that leaves CUDA.
    pub runtime: bool,
    pub warps: bool,
    /// A family of the header that is read only on request.
    pub switch: Option<&'static str>,
}

impl Needs {
    pub const HEADER: Self = Self { header: true, everywhere: false, runtime: false, warps: false, switch: None };
    pub const WARPS: Self = Self { warps: true, ..Self::HEADER };

    pub fn runtime(unit: &Unit) -> Self {
        if unit.porter.renames_outright() { Self { runtime: true, ..Self::default() } } else { Self::HEADER }
    }
}

pub struct Top {
    /// Where the first line stands that is neither a comment nor an include guard.
    first: u32,
    pub guard: String,
    /// The includes at the very top, which share their `#if` with the header.
    pub merged: std::ops::Range<usize>,
    has_header: bool,
    has_it_everywhere: bool,
}

impl Top {
    pub fn new(unit: &Unit) -> Self {
        let outline = &unit.file.outline;
        let first = first_statement(unit);
        let is_source = unit.file.has_extension(&["cu", "hip"]);
        let own = || outline.includes.iter().filter(|include| header::is_header(&include.path));
        let is_unconditional = |offset| outline.branches_around(offset).all(|branch| branch.defaults.is_some());
        let has_header = own().next().is_some();
        let starts_with_include = outline.includes.first().is_some_and(|include| include.directive.start == first);
        let can_merge = starts_with_include && !has_header && !unit.porter.renames_outright();
        Self {
            first,
            guard: if is_source { "#ifdef __HIP__\n".to_owned() } else { format!("#if {}\n", header::FOR_AMD) },
            merged: can_merge.then(|| includes::run_around(unit, 0)).flatten().unwrap_or_default(),
            has_header,
            has_it_everywhere: own().any(|include| is_unconditional(include.directive.start)),
        }
    }

    /// The edits that meet all these needs.
    pub fn edits(&self, unit: &Unit, needs: &[Needs]) -> Vec<Edit> {
        let any = |has: fn(&Needs) -> bool| needs.iter().any(has);
        let switches =
            needs.iter().flat_map(|needs| needs.warps.then_some(warps::SWITCH).into_iter().chain(needs.switch));
        let switches: std::collections::BTreeSet<&str> =
            switches.filter(|name| unit.file.outline.macros.named(name).is_empty()).collect();
        let mut lines: String =
            switches.iter().map(|switch| format!("#define {switch}  // {}\n", meaning(switch))).collect();
        let include =
            || format!("#include \"{}\"\n", relative(unit.file.path, unit.porter.headers.path_for(unit.file.path)));
        let needs_header = any(|needs| needs.header) && !self.has_header;
        let is_for_all =
            any(|needs| needs.everywhere) && !self.has_it_everywhere || needs_header && unit.porter.renames_outright();
        let mut merged = Vec::new();
        if is_for_all {
            lines += &include();
        }
        if needs_header && !self.merged.is_empty() {
            let first = if is_for_all { String::new() } else { include() };
            merged = includes::guard_run(unit, self.merged.clone(), &self.guard, &first);
        } else if needs_header && !is_for_all {
            lines += &format!("{}{}#endif\n", self.guard, include());
        } else if any(|needs| needs.runtime) && !is_for_all && !self.has_header {
            lines += "#include <hip/hip_runtime.h>\n";
        }
        let own = (!lines.is_empty()).then(|| text::lines_before(unit.code.source, self.first, &lines));
        own.into_iter().chain(merged).collect()
    }
}

fn meaning(switch: &str) -> &'static str {
    match switch {
        warps::SWITCH => "a warp has 32 lanes here, on AMD GPUs too",
        _ => "asks rocready_hip.h for what HIP lacks of this library",
    }
}

fn first_statement(unit: &Unit) -> u32 {
    let (code, outline) = (unit.code, &unit.file.outline);
    let first_code = if code.main.is_empty() { code.source.len() as u32 } else { code.span(code.main.start).start };
    let guard = outline.branches.first().filter(|branch| {
        let holds_all = code.tokens_in(branch.body) == code.main
            && outline.includes.iter().all(|include| branch.body.contains(include.directive));
        branch.defaults.is_some() && holds_all && !unit.file.is_source()
    });
    let branches = outline.branches.iter().skip(usize::from(guard.is_some())).map(|branch| branch.directive.start);
    let is_guard = |name: &str| guard.is_some_and(|guard| guard.defaults.as_deref() == Some(name));
    // These choose what the standard headers declare, so they stay first.
    let is_feature = |name: &str| name.starts_with('_') && !name.starts_with("__") || name == "NOMINMAX";
    let macros = outline.macros.iter().filter(|found| !is_guard(&found.name) && !is_feature(&found.name));
    let includes = outline.includes.iter().take(1).map(|include| include.directive.start);
    let all = branches.take(1).chain(includes).chain(macros.map(|found| found.span.start));
    all.fold(above_its_comment(code.source, first_code), u32::min)
}

/// The start of the `//` lines that describe the code at `offset`. Those that open the file describe the file.
fn above_its_comment(source: &str, offset: u32) -> u32 {
    let Some((_, paragraph)) = source[..offset as usize].rsplit_once("\n\n") else { return offset };
    let is_comment = |line: &str| line.starts_with("//") && !line.contains("*/");
    if paragraph.lines().all(is_comment) { offset - paragraph.len() as u32 } else { offset }
}

/// The path by which `from` includes `to`, with no include folder.
fn relative(from: &str, to: &str) -> String {
    let folders: Vec<&str> = path::parent(from).split('/').filter(|part| !part.is_empty()).collect();
    let shared = folders.iter().zip(to.split('/')).take_while(|(a, b)| *a == b).count();
    "../".repeat(folders.len() - shared) + &to.split('/').skip(shared).collect::<Vec<_>>().join("/")
}

/// The header for a `.cu` file that has no finding, and still relies on what nvcc includes before its first line.
pub fn early_runtime(unit: &Unit) -> Option<Repair> {
    if unit.builder != Builder::Plain || !unit.file.has_extension(&["cu"]) || unit.file.is_included {
        return None;
    }
    let includes = || unit.file.outline.includes.iter().zip(&unit.file.included);
    let first_code = unit.code.span(unit.code.main.start).start;
    let is_late = match unit.worlds.rocm.files[unit.id].runtime_from {
        _ if !unit.sees_generated_header() => {
            let has_kernels = unit.items.iter().any(|item| item.space != Space::Host);
            let is_translated = || !unit.project.forced.is_empty() || unit.builds.mention(&["-include hip/", "hipify"]);
            let is_number_format = |path: &str| path.starts_with("hip/hip_fp") || path.starts_with("hip/hip_bf");
            let may_bring_it = |path: &str| path.contains("hip") && !is_number_format(path) || path.starts_with("roc");
            has_kernels && !rocready_scan::cpp::rules::headers::includes(unit, may_bring_it) && !is_translated()
        }
        Some(from) => {
            first_code < from || includes().any(|(include, own)| own.is_some() && include.directive.end < from)
        }
        None => true,
    };
    let has_own_fix = unit.porter.renames_outright()
        && includes().any(|(include, _)| include.path.starts_with("cuda_runtime") || &*include.path == "cuda.h");
    (is_late && !has_own_fix).then(|| Repair { needs: Needs::runtime(unit), ..Repair::default() })
}
