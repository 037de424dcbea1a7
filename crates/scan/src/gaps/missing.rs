//! Folders that belong to the project and are not there to read: submodules, sparse checkouts and links.

use rocready_core::{Reach, is_one_of, path};
use rocready_knowledge::packages::normalize;
use rocready_syntax::guard::words;
use rocready_syntax::{Language, gitmodules};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Gap, GapKind};
use crate::Skipped;
use crate::context::{Context, File};
use crate::location::reach_limit;

/// A folder or repository with one of these words in its name holds no code that runs on a GPU.
const NOT_CODE: &str = "doc docs documentation wiki theme themes website site www pages paper slides data dataset datasets \
                        assets images media fonts weights checkpoints ckpts logs outputs results runs licenses";
/// Libraries that projects often take as submodules, and that have no GPU code for ROCm to refuse.
const CPU_LIBRARIES: &str = "pybind11 nanobind googletest gtest googlemock benchmark catch2 doctest fmt spdlog json nlohmann_json \
                             rapidjson yaml-cpp toml11 tomlplusplus cereal protobuf flatbuffers abseil-cpp gflags glog cxxopts \
                             cli11 args argparse dlpack glm glfw glad imgui imguizmo stb tinyobjloader tinyexr tinygltf tinyply \
                             tinylogger zlib zstd lz4 cpuinfo sentencepiece eigen pcg32 cmrc doxygen-awesome-css";

/// Whether a file of this name could hold GPU code that the project needs, or say how that is built.
pub fn may_hold_gpu_code(file: &str) -> bool {
    let is_code = match Language::of_path(file) {
        None | Some(Language::Yaml) => false,
        Some(Language::Unsupported(name)) => !name.starts_with("JavaScript"),
        Some(_) => true,
    };
    is_code && reach_limit(file) != Reach::Test
}

/// `dependencies` are the imports that nothing answers for, which a missing folder of that name may.
pub(super) fn find(context: &Context, dependencies: &[Gap]) -> Vec<Gap> {
    let repositories = std::cell::LazyCell::new(|| repositories(context));
    let gap = |Skipped { path: folder, reason }: &Skipped| {
        let by_name = || {
            let reach = reach_by_name(folder, repositories.get(folder).map_or("", String::as_str));
            if stands_beside_package(context, dependencies, folder) { reach.min(Reach::Optional) } else { reach }
        };
        let (kind, reach, message) = match *reason {
            Skipped::SUBMODULE => (
                GapKind::Submodule,
                by_name(),
                "This submodule is not checked out. In a clone, run `git submodule update --init --recursive`.",
            ),
            Skipped::SUBMODULE_WITHOUT_COMMIT => (
                GapKind::Submodule,
                by_name(),
                "This submodule lacks the commit that it had at the earlier revision. Run `git fetch` in it.",
            ),
            Skipped::SPARSE_CODE => (
                GapKind::Sparse,
                Reach::Required,
                "The sparse checkout leaves this out. Run `git sparse-checkout disable`.",
            ),
            Skipped::SPARSE => {
                (GapKind::Sparse, Reach::Test, "The sparse checkout leaves this out. It has no required code.")
            }
            Skipped::LINK => (
                GapKind::Unread,
                by_name(),
                "This link leads out of the scanned folder. Scan what it leads to by itself.",
            ),
            _ => return None,
        };
        Some(Gap { kind, subject: folder.clone(), reach, message: message.to_owned() })
    };
    let mut gaps: Vec<Gap> = context.tree.left_out().0.iter().filter_map(gap).collect();
    if context.entry.is_some() {
        keep_those_near_read_files(context, dependencies, &mut gaps);
    }
    gaps
}

/// Whether a folder at the top of a pure Python package's repository is neither imported nor named by its metadata.
fn stands_beside_package(context: &Context, dependencies: &[Gap], folder: &str) -> bool {
    let is_native =
        |file: &File| matches!(file.language, Language::Cpp | Language::CMake) && reach_limit(file.path) != Reach::Test;
    let is_imported = |import: &Gap| {
        import.reach == Reach::Required && normalize(&import.subject) == normalize(path::file_name(folder))
    };
    context.shape.is_main_folder(path::parent(folder))
        && !context.shape.is_named_in_metadata(folder)
        && !dependencies.iter().any(is_imported)
        && !context.files.iter().any(is_native)
}

fn reach_by_name(folder: &str, repository: &str) -> Reach {
    let names = [path::file_name(folder), repository].map(str::to_ascii_lowercase);
    let is_harmless = |name: &String| {
        is_one_of(name, CPU_LIBRARIES) || words(name).last().is_some_and(|word| is_one_of(word, NOT_CODE))
    };
    if names.iter().any(is_harmless) { Reach::Test } else { reach_limit(&format!("{folder}/_")) }
}

/// The name of the repository that each submodule comes from, by its path.
fn repositories(context: &Context) -> FxHashMap<String, String> {
    let mut names = FxHashMap::default();
    for file in context.paths().iter().filter(|file| path::file_name(file) == ".gitmodules") {
        let Ok(source) = context.tree.read(file) else { continue };
        for submodule in gitmodules::read(source.text()) {
            let name = path::file_name(submodule.url).trim_end_matches(".git").to_owned();
            names.extend(path::join(path::parent(file), submodule.path).map(|folder| (folder, name)));
        }
    }
    names
}

/// One script needs a missing folder only if that is inside a package that it uses, or may be one that it imports.
fn keep_those_near_read_files(context: &Context, dependencies: &[Gap], gaps: &mut Vec<Gap>) {
    let read = context.languages();
    let has_cpp = read.iter().any(|file| file.language == Language::Cpp);
    let folders: FxHashSet<&str> = read.iter().map(|file| path::parent(file.path)).collect();
    gaps.retain(|gap| {
        let name = path::stem_and_extension(&gap.subject).0.replace('-', "_");
        has_cpp && gap.kind != GapKind::Unread
            || !path::parent(&gap.subject).is_empty() && folders.contains(path::parent(&gap.subject))
            || dependencies.iter().any(|import| import.subject.eq_ignore_ascii_case(&name))
    });
    gaps.iter_mut().for_each(|gap| gap.subject = context.shown(&gap.subject).into_owned());
}
