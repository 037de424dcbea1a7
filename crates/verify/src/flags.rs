//! The flags that decide what a source means. No other flag of a project's build reaches the compiler.

use std::path::{Path, PathBuf};

use crate::expansion::Expansion;
use crate::includes::normal;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Flags {
    /// Absolute, as are the other paths.
    pub include_folders: Vec<PathBuf>,
    pub system_folders: Vec<PathBuf>,
    pub forced_includes: Vec<PathBuf>,
    pub macros: Vec<Macro>,
    /// Such as `c++20`.
    pub standard: Option<String>,
    /// The NVIDIA GPUs that the CUDA build is for: 80 is `sm_80`.
    pub cuda_architectures: Vec<u32>,
    /// Device code is linked across files.
    pub is_relocatable: bool,
    /// The build compiles the file as CUDA or HIP, whatever its name.
    pub is_gpu_language: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Macro {
    /// `NAME` or `NAME=VALUE`.
    Define(String),
    Undefine(String),
}

impl Macro {
    pub(crate) fn flag(&self) -> String {
        match self {
            Self::Define(text) => format!("-D{text}"),
            Self::Undefine(name) => format!("-U{name}"),
        }
    }

    /// Whether it turns a project's ROCm code on, as `USE_ROCM` does; a CUDA build would not have it.
    pub(crate) fn selects_rocm(&self) -> bool {
        let Self::Define(text) = self else { return false };
        let name = text.split('=').next().unwrap_or(text);
        name.split('_').any(|word| word.starts_with("HIP") || matches!(word, "ROCM" | "AMD" | "AMDGPU"))
    }
}

impl Flags {
    /// What can be kept of a command of nvcc, hipcc, gcc or clang that runs in `folder`, and why some of
    /// it was not read.
    pub(crate) fn of_command(words: &[String], folder: &Path) -> (Self, Option<String>) {
        let expanded = Expansion::of(words.get(1..).unwrap_or_default(), folder);
        let is_nvcc = words.iter().take(3).any(|word| word.ends_with("nvcc") || word.ends_with("nvcc.exe"));
        let (mut flags, mut words) = (Self::default(), expanded.words.into_iter());
        while let Some(word) = words.next() {
            if matches!(word.as_str(), "-dc" | "--device-c" | "-fgpu-rdc") {
                flags.is_relocatable = true;
            } else if let Some((option, joined)) = split_option(&word) {
                let Some(value) = joined.map(str::to_owned).or_else(|| words.next()) else { break };
                flags.take(option, &value, folder, is_nvcc);
            }
        }
        (flags, expanded.gap)
    }

    fn take(&mut self, option: Meaning, value: &str, folder: &Path, is_nvcc: bool) {
        // nvcc takes lists: `-I a,b`.
        let items = value.split(|c| is_nvcc && c == ',').filter(|item| !item.is_empty());
        let paths = items.clone().map(|item| normal(&folder.join(item)));
        let names = if value.contains(['"', '(', '{', '\\']) { vec![value] } else { items.collect() };
        let names = names.into_iter().filter(|text| text.starts_with(|c: char| c == '_' || c.is_ascii_alphabetic()));
        match option {
            Meaning::Include => self.include_folders.extend(paths),
            Meaning::System => self.system_folders.extend(paths),
            Meaning::Force => self.forced_includes.extend(paths.zip(value.split(',')).map(
                // What is not beside the command is looked for in the include folders.
                |(path, item)| if path.is_file() { path } else { item.trim_start_matches(['-', '@']).into() },
            )),
            Meaning::Define => self.macros.extend(names.map(|text| Macro::Define(text.to_owned()))),
            Meaning::Undefine => self.macros.extend(names.map(|name| Macro::Undefine(name.to_owned()))),
            Meaning::Standard => self.standard = standard(value).or(self.standard.take()),
            Meaning::Architecture => self.cuda_architectures.extend(architectures(value)),
            Meaning::Relocatable => self.is_relocatable = value == "true",
            Meaning::Language => self.is_gpu_language = matches!(value, "cu" | "cuda" | "hip"),
            Meaning::Dropped => {}
        }
    }

    /// These flags, and then `later`, which win.
    pub(crate) fn with(mut self, later: &Self) -> Self {
        self.include_folders.splice(..0, later.include_folders.iter().cloned());
        self.system_folders.splice(..0, later.system_folders.iter().cloned());
        self.forced_includes.extend_from_slice(&later.forced_includes);
        self.macros.extend_from_slice(&later.macros);
        self.standard = later.standard.clone().or(self.standard);
        if !later.cuda_architectures.is_empty() {
            self.cuda_architectures.clone_from(&later.cuda_architectures);
        }
        self.is_relocatable |= later.is_relocatable;
        self
    }
}

#[derive(Clone, Copy)]
enum Meaning {
    Include,
    System,
    Force,
    Define,
    Undefine,
    Standard,
    Architecture,
    Relocatable,
    Language,
    /// Its value must not be mistaken for a flag.
    Dropped,
}

/// An option that takes a value, and that value if it is in the same word.
fn split_option(word: &str) -> Option<(Meaning, Option<&str>)> {
    let (name, joined) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    let meaning = match name {
        "-I" | "--include-path" | "--include-directory" | "-iquote" => Meaning::Include,
        "-isystem" | "--system-include" | "-idirafter" => Meaning::System,
        "-include" | "--pre-include" | "--include" => Meaning::Force,
        "-D" | "--define-macro" => Meaning::Define,
        "-U" | "--undefine-macro" => Meaning::Undefine,
        "-std" | "--std" => Meaning::Standard,
        "-arch" | "--gpu-architecture" | "-gencode" | "--generate-code" | "--cuda-gpu-arch" => Meaning::Architecture,
        "-rdc" | "--relocatable-device-code" => Meaning::Relocatable,
        "-x" | "--x" => Meaning::Language,
        "-o" | "-MF" | "-MT" | "-Xclang" | "-Xptxas" | "-Xlinker" | "-Xcudafe" | "-mllvm" | "-ccbin" => {
            Meaning::Dropped
        }
        _ => {
            let short = [
                ("-I", Meaning::Include),
                ("-D", Meaning::Define),
                ("-U", Meaning::Undefine),
                ("-isystem", Meaning::System),
                ("-iquote", Meaning::Include),
                ("-x", Meaning::Language),
            ];
            return short.into_iter().find_map(|(name, meaning)| Some((meaning, Some(word.strip_prefix(name)?))));
        }
    };
    Some((meaning, joined))
}

fn standard(value: &str) -> Option<String> {
    let year = value.strip_prefix("c++").or_else(|| value.strip_prefix("gnu++"))?;
    (year.len() == 2 && year.bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| value.to_owned())
}

fn architectures(value: &str) -> impl Iterator<Item = u32> {
    let names = value.split(|c: char| c != '_' && !c.is_ascii_alphanumeric());
    let numbers = names.filter_map(|name| name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_")));
    numbers.filter_map(|number| number.trim_end_matches(['a', 'f']).parse::<u16>().ok().map(u32::from))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn of(command: &str, folder: &Path) -> Flags {
        Flags::of_command(&shlex::split(command).unwrap(), folder).0
    }

    #[test]
    fn translates_what_nvcc_was_given() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("more.rsp"), "-I\"/p/with space\" -isystem=/dep @more.rsp").unwrap();
        let flags = of(
            "/cuda/bin/nvcc -I/p/a,/p/b/../c -DA=1,B -D 'C=f(1,2)' --options-file more.rsp -Xcompiler=-fPIC,-DHOST \
             --std c++20 -gencode arch=compute_90a,code=sm_90a -rdc=true -x cu --expt-relaxed-constexpr -c k.cpp",
            folder.path(),
        );
        assert_eq!(flags.include_folders[..3], ["/p/a", "/p/c", "/p/with space"].map(PathBuf::from));
        assert_eq!(flags.system_folders[0], Path::new("/dep"));
        assert_eq!(flags.macros.iter().map(Macro::flag).collect::<Vec<_>>(), ["-DA=1", "-DB", "-DC=f(1,2)", "-DHOST"]);
        assert_eq!((flags.standard.as_deref(), flags.cuda_architectures[0]), (Some("c++20"), 90));
        assert!(flags.is_relocatable && flags.is_gpu_language);
    }

    #[test]
    fn keeps_nothing_that_runs_a_program_or_writes_a_file() {
        let command = "./cc -fplugin=a.so -Xclang -load -Xclang -Dx.so -B tools -wrapper w -ccbin cc --config c.cfg \
                       -o -Dout -MF deps -save-temps -std=c++17;x -D -fplugin=b.so -Xcompiler -fplugin=c.so -c k.cu";
        assert_eq!(of(command, Path::new("/p")), Flags::default());
    }
}
