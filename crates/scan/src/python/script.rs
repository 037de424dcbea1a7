//! A scan of one script: the modules that it imports, and the build of any native module among them.

use rocready_core::{Reach, path};
use rocready_knowledge::{no_gpu_code, packages};
use rocready_syntax::Language;
use rocready_syntax::cpp::names_in;
use rocready_syntax::guard::Truth;
use rocready_syntax::python::{Import, prefixes};
use rustc_hash::FxHashMap;

use super::layout::{Layout, module_path};
use super::project::{File, Project};
use crate::context::{self, Context};
use crate::native::{Builder, NativeCode, SourceClaim};

const SETUP: &str = "setup.py";
const BUILDS: [&str; 2] = [SETUP, "CMakeLists.txt"];

pub struct Starts {
    /// The script, and `setup.py` if the script needs what that builds.
    pub files: Vec<usize>,
    imports_native_module: bool,
}

/// Every Python module of the tree, of which only the imported ones are read.
pub fn importable<'a>(context: &Context<'a>) -> impl Iterator<Item = &'a str> {
    context.paths().iter().map(String::as_str).filter(|file| Language::of_path(file) == Some(Language::Python))
}

/// Adds to `files`, which holds the script alone, all that it may import. Nothing is done for a whole project.
pub fn read_imported<'a>(
    context: &Context<'a>,
    layout: &Layout,
    files: &mut Vec<File<'a>>,
    read: impl Fn(&context::File<'a>) -> File<'a>,
) -> Option<Starts> {
    let entry = context.entry.filter(|_| !files.is_empty())?;
    let all: FxHashMap<String, &str> =
        importable(context).map(|file| (layout.name_of(module_path(file)), file)).collect();
    let builds: Vec<_> = BUILDS.iter().filter_map(|file| context.tree.read(file).ok()).collect();
    let is_built = |name: &str| builds.iter().any(|build| names_in(build.text()).any(|word| word == name));
    let is_native = |import: &Import| match import.own {
        true if !all.contains_key(&*import.module) => !layout.is_folder(&import.module),
        true => import.members.iter().any(|member| {
            member.starts_with('_') && !all.contains_key(&format!("{}.{member}", import.module)) && is_built(member)
        }),
        false => {
            let top = prefixes(&import.module).next().unwrap_or("");
            let is_package = no_gpu_code::is_listed(top) || packages::by_distribution(top, &[]).is_some();
            !is_package && !no_gpu_code::is_standard_library(top) && is_built(top)
        }
    };

    let mut imports_native_module = false;
    let mut next = 0;
    while let Some(file) = files.get(next) {
        imports_native_module |= file.module.imports.iter().any(is_native);
        let setup = imports_native_module.then(|| all.get(&layout.name_of(module_path(SETUP)))).flatten();
        let wanted: Vec<&str> = imported_names(file).filter_map(|name| all.get(&name)).chain(setup).copied().collect();
        for path in wanted {
            if !context.is_analysed(path) {
                context.read_as(path, Language::Python);
                files.push(read(&context::File { path, language: Language::Python }));
            }
        }
        next += 1;
    }
    files.sort_by_key(|file| file.path);
    let is_start = |file: &File| file.path == entry || imports_native_module && file.path == SETUP;
    Some(Starts { files: (0..files.len()).filter(|&index| is_start(&files[index])).collect(), imports_native_module })
}

/// The modules that a file's imports may load, with the packages around them and around itself.
fn imported_names<'f>(file: &'f File) -> impl Iterator<Item = String> + 'f {
    let own = file.module.imports.iter().filter(|import| import.own);
    let of_import = |import: &'f Import| {
        let members = import.members.iter().map(|member| format!("{}.{member}", import.module));
        prefixes(&import.module).map(str::to_owned).chain(members)
    };
    prefixes(&file.name).map(str::to_owned).chain(own.flat_map(of_import))
}

/// Where the script imports a native module and no Python file says how that is built, any C++ of the project may be in it.
pub fn unseen_build(context: &Context, project: &Project, native: &NativeCode) -> Option<SourceClaim> {
    let is_built_by_setup = native.claims.iter().any(|claim| path::file_name(&claim.declared_in) == SETUP);
    (project.starts.as_ref()?.imports_native_module && !is_built_by_setup).then(|| SourceClaim {
        declared_in: SETUP.to_owned(),
        pattern: None,
        builder: Builder::Plain,
        operator: None,
        reached: vec![Truth::Yes; context.targets().len()],
        reach: Reach::Required,
    })
}
