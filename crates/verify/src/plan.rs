//! Decides which files to compile, and with which flags.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rocready_core::is_one_of;
use rocready_core::path::{self, stem_and_extension};
use rocready_knowledge::api;
use rocready_syntax::Language;

use crate::database::Database;
use crate::declared::Declared;
use crate::includes::{Closure, Ported, Resolver, normal};
use crate::{Flags, Macro, Options, Sources, Unchecked, missing_header};

/// What nvcc and rocPRIM take for granted.
const DEFAULT_STANDARD: &str = "c++17";

const HALF_MACROS: [&str; 4] = [
    "__CUDA_NO_HALF_OPERATORS__",
    "__CUDA_NO_HALF_CONVERSIONS__",
    "__HIP_NO_HALF_OPERATORS__",
    "__HIP_NO_HALF_CONVERSIONS__",
];

pub struct Plan<'a> {
    pub ported: Ported<'a>,
    pub units: Vec<PlannedUnit>,
    /// The files that the scratch copy holds.
    pub files: BTreeSet<PathBuf>,
    pub unchecked: Vec<Unchecked>,
    pub database: Option<String>,
}

pub struct PlannedUnit {
    pub path: String,
    pub file: PathBuf,
    pub flags: Flags,
    pub closure: Closure,
    /// Host code in C, which has no device pass.
    pub is_c: bool,
    /// PyTorch builds it, and renames CUDA's API as it does.
    pub is_extension: bool,
    /// Which of PyTorch's macros against uses of `half` its `setup.py` takes back.
    pub undefined_by_setup: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(sources: &'a Sources, options: &Options) -> Result<Self> {
        let (ported, root) = (Ported::new(sources), &sources.root);
        let mut unchecked = Vec::new();
        let database = database(options, &ported, &mut unchecked)?;
        let paths = sources.paths.iter().chain(sources.changes.iter().map(|(path, _)| path));
        let paths: BTreeSet<&String> = paths.filter(|path| Language::of_path(path) == Some(Language::Cpp)).collect();
        let is_listed = |path: &str| database.flags.contains_key(&root.join(path));
        ensure!(
            options.compile_commands.is_none() || paths.iter().any(|path| is_listed(path)),
            "{} lists none of the files to verify; write it again where the project is now",
            database.file.display()
        );

        let mut planner = Planner { ported: &ported, resolver: Resolver::new(&ported), builds: HashMap::new() };
        let (mut units, mut declared) = (Vec::new(), Declared::default());
        for &path in &paths {
            let is_source = is_one_of(&stem_and_extension(path).1.to_ascii_lowercase(), "cu hip c cpp cc cxx c++");
            let listed = database.flags.get(&root.join(path)).cloned();
            let flags = listed.or_else(|| is_source.then(|| declared.flags(&ported, &root.join(path)))?);
            let flags = flags.unwrap_or_default().with(&options.flags);
            let Some(unit) = planner.unit(path, flags, sources.paths == [path.as_str()]) else { continue };
            let reason = match ported.read(&unit.file) {
                Err(error) => format!("it cannot be read: {error}"),
                _ if options.compile_commands.is_some() && !is_listed(path) => {
                    "the compile commands leave it out".into()
                }
                _ => {
                    units.push(unit);
                    continue;
                }
            };
            unchecked.push(Unchecked { path: path.clone(), reason });
        }
        drop_parts(&mut units, is_listed);

        let mut files: BTreeSet<PathBuf> = units.iter().flat_map(|unit| &unit.closure.files).cloned().collect();
        let reached: HashSet<PathBuf> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let named: HashSet<String> = unchecked.iter().map(|file| file.path.clone()).collect();
        for &path in paths.iter().filter(|&&path| !named.contains(path)) {
            let file = root.join(path);
            if file.exists() && !reached.contains(&file) && planner.resolver.facts(&file).has_device_code {
                unchecked.push(Unchecked { path: path.clone(), reason: "no compiled file includes it".to_owned() });
            }
            // An include that a macro spells may name any of them.
            files.insert(file);
        }
        let gaps: BTreeSet<&String> =
            units.iter().filter_map(|unit| database.gaps.get(&root.join(&unit.path))).collect();
        unchecked.extend(gaps.into_iter().map(|gap| Unchecked {
            path: ported.relative(&database.file.canonicalize().unwrap_or_else(|_| database.file.clone())),
            reason: format!("some flags of a command are left out: {gap}"),
        }));
        unchecked.sort();
        let database = units.iter().any(|unit| is_listed(&unit.path)).then(|| match database.file.strip_prefix(root) {
            Ok(inside) => inside.display().to_string(),
            Err(_) => database.file.display().to_string(),
        });
        Ok(Self { ported, units, files, unchecked, database })
    }
}

/// One that was only found, and cannot be read, stops nothing.
fn database(options: &Options, ported: &Ported, unchecked: &mut Vec<Unchecked>) -> Result<Database> {
    if let Some(path) = &options.compile_commands {
        return Database::read(path);
    }
    let Some(file) = Database::usual_file(ported.root) else { return Ok(Database::default()) };
    Ok(Database::read(&file).unwrap_or_else(|error| {
        let reason = format!("it cannot be read ({}); flags were inferred instead", error.root_cause());
        unchecked.push(Unchecked { path: ported.relative(&file), reason });
        Database::default()
    }))
}

/// A source that another one includes is checked there; by itself it may lack what that one declares first.
fn drop_parts(units: &mut Vec<PlannedUnit>, is_listed: impl Fn(&str) -> bool) {
    let by_file: HashMap<&PathBuf, &PlannedUnit> = units.iter().map(|unit| (&unit.file, unit)).collect();
    let mut parts = HashSet::new();
    for whole in units.iter() {
        let included = whole.closure.files.iter().filter_map(|file| by_file.get(file));
        let included = included.filter(|part| !part.closure.files.contains(&whole.file) && !is_listed(&part.path));
        parts.extend(included.map(|part| part.file.clone()));
    }
    units.retain(|unit| !parts.contains(&unit.file));
}

/// What the build files of one folder say.
#[derive(Default)]
struct FolderBuild {
    standard: Option<&'static str>,
    /// The text of a `setup.py` that builds PyTorch extensions.
    torch_setup: Option<String>,
}

struct Planner<'a> {
    ported: &'a Ported<'a>,
    resolver: Resolver<'a>,
    builds: HashMap<String, FolderBuild>,
}

impl Planner<'_> {
    /// `None` for a header, and for a source that has nothing to do with GPUs.
    fn unit(&mut self, path: &str, mut flags: Flags, is_alone: bool) -> Option<PlannedUnit> {
        let extension = stem_and_extension(path).1.to_ascii_lowercase();
        let is_c = path.ends_with(".c") && !flags.is_gpu_language;
        let is_gpu_language = is_alone || flags.is_gpu_language || matches!(extension.as_str(), "cu" | "hip");
        if !is_gpu_language && !matches!(extension.as_str(), "c" | "cpp" | "cc" | "cxx" | "c++") {
            return None;
        }
        let (root, file) = (self.ported.root, self.ported.root.join(path));
        for folders in [&mut flags.include_folders, &mut flags.system_folders] {
            folders.iter_mut().for_each(|folder| *folder = folder.canonicalize().unwrap_or_else(|_| normal(folder)));
            folders.retain(|folder| !holds_nvidia_headers(folder, root));
        }
        // The port includes its own header from the root.
        flags.include_folders.push(root.to_owned());
        let folders: Vec<&Path> = flags.include_folders.iter().chain(&flags.system_folders).map(|f| &**f).collect();
        let forced = flags.forced_includes.iter().filter(|file| file.starts_with(root)).cloned();
        let closure = self.resolver.closure([file.clone()].into_iter().chain(forced).collect(), &folders);

        let is_gpu_header = |header: &String| api::header(header).is_some() || missing_header::is_gpu_header(header);
        if !is_gpu_language && !closure.foreign.iter().any(is_gpu_header) && !self.resolver.facts(&file).has_device_code
        {
            return None;
        }
        let mut is_extension = closure.foreign.iter().any(|header| missing_header::is_torch_header(header));
        let mut undefined_by_setup = Vec::new();
        for folder in path::ancestors(path) {
            let build = self.builds.entry(folder.to_owned()).or_insert_with(|| FolderBuild::read(self.ported, folder));
            flags.standard = flags.standard.or(build.standard.map(str::to_owned));
            let marks = [path::file_name(path), "*.cu", "\".cu\"", "'.cu'"];
            let takes_it = |setup: &String| marks.iter().any(|mark| setup.contains(mark));
            is_extension |= build.torch_setup.as_ref().is_some_and(takes_it);
            let undefines = |name: &&str| build.torch_setup.iter().any(|setup| setup.contains(&format!("-U{name}")));
            undefined_by_setup.extend(HALF_MACROS.into_iter().filter(undefines).map(str::to_owned));
        }
        Some(PlannedUnit { path: path.to_owned(), file, flags, closure, is_c, is_extension, undefined_by_setup })
    }
}

/// The CUDA toolkit's folders and those of a CUDA build of PyTorch would hide what the port lacks.
fn holds_nvidia_headers(folder: &Path, root: &Path) -> bool {
    let has = |file: &str| folder.join(file).exists();
    let is_installed = !folder.starts_with(root) || folder.iter().any(|part| part == "site-packages");
    is_installed && (has("crt/host_config.h") || has("cub/cub.cuh") || has("ATen/ATen.h") && !has("c10/hip"))
}

impl FolderBuild {
    fn read(ported: &Ported, folder: &str) -> Self {
        let mut build = Self::default();
        for name in ["CMakeLists.txt", "Makefile", "meson.build", "setup.py", "build.rs"] {
            let Some(source) = ported.text(&ported.root.join(folder).join(name)) else { continue };
            let text = source.text();
            let asks_for = |standard: &&str| {
                let marks = ["std=c++", "std=gnu++", "_STANDARD ", "cxx_std_", "cuda_std_"];
                marks.iter().any(|mark| text.contains(&format!("{mark}{}", &standard[3..])))
            };
            build.standard = build.standard.max(["c++23", "c++20"].into_iter().find(asks_for));
            if name == "setup.py" && text.contains("CUDAExtension") {
                build.torch_setup = Some(text.to_owned());
            }
        }
        build
    }
}

impl PlannedUnit {
    /// The flags that find its includes. `place` says where a path of the user's is to be found.
    pub fn include_arguments(&self, place: impl Fn(&Path) -> PathBuf) -> Vec<OsString> {
        let (flags, closure) = (&self.flags, &self.closure);
        let groups = [
            ("-I", &flags.include_folders),
            ("-isystem", &flags.system_folders),
            ("-iquote", &closure.quote_folders),
            // After the system's, so that a project's own `math.h` hides nothing.
            ("-idirafter", &closure.angle_folders),
            ("-include", &flags.forced_includes),
        ];
        let pairs = groups.into_iter().flat_map(|(flag, paths)| paths.iter().map(move |path| (flag, path)));
        pairs.flat_map(|(flag, path)| [flag.into(), place(path).into()]).collect()
    }

    /// The standard and the macros. PyTorch builds an extension with its own standard, whatever a CMake file beside it says.
    pub fn language_arguments(&self, of_torch: Option<&str>, keep: impl Fn(&Macro) -> bool) -> Vec<String> {
        let standards = self.flags.standard.as_deref().into_iter().chain(of_torch);
        let year = |standard: &&str| standard.rsplit('+').next().filter(|&year| year != "98").map(str::to_owned);
        let standard = standards.max_by_key(year).unwrap_or(DEFAULT_STANDARD);
        let macros = self.flags.macros.iter().filter(|definition| keep(definition)).map(Macro::flag);
        (!self.is_c).then(|| format!("-std={standard}")).into_iter().chain(macros).collect()
    }
}
