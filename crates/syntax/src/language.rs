use rocready_core::path;

/// The kind of a file, which decides its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Language {
    Python,
    Notebook,
    /// CUDA, HIP, C and C++, sources and headers alike.
    Cpp,
    Requirements,
    /// `pyproject.toml`, `Pipfile` and `pixi.toml`.
    PackageToml,
    Lock(LockFormat),
    SetupCfg,
    Dockerfile,
    /// conda environments, compose, Kubernetes and CI files, told apart by their content.
    Yaml,
    Shell,
    Makefile,
    CMake,
    /// Source code that no reader handles, by the name of its language.
    Unsupported(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LockFormat {
    Uv,
    Poetry,
    Pdm,
    Pipenv,
    Pixi,
    /// PEP 751's `pylock.toml`.
    Standard,
}

impl Language {
    /// The languages that the build reader takes.
    pub const BUILD_FILES: [Self; 14] = [
        Self::Requirements,
        Self::PackageToml,
        Self::Lock(LockFormat::Uv),
        Self::Lock(LockFormat::Poetry),
        Self::Lock(LockFormat::Pdm),
        Self::Lock(LockFormat::Pipenv),
        Self::Lock(LockFormat::Pixi),
        Self::Lock(LockFormat::Standard),
        Self::SetupCfg,
        Self::Dockerfile,
        Self::Yaml,
        Self::Shell,
        Self::Makefile,
        Self::CMake,
    ];

    /// The language that a file's name gives it. Prose, data and media have none.
    pub fn of_path(file: &str) -> Option<Self> {
        let file = file.to_ascii_lowercase();
        // A template such as `config.h.in` is read as what it generates, but one for Python does not parse.
        let generated =
            file.strip_suffix(".in").and_then(Self::of_lower_case_path).filter(|language| *language != Self::Python);
        generated.or_else(|| Self::of_lower_case_path(&file))
    }

    /// The language of a script with no extension, from its `#!` line.
    pub fn of_first_line(text: &str) -> Option<Self> {
        let command = text.lines().next()?.strip_prefix("#!")?;
        command.split_whitespace().map(path::file_name).find_map(|program| match program {
            "sh" | "bash" | "zsh" | "dash" | "ksh" => Some(Self::Shell),
            _ => program.starts_with("python").then_some(Self::Python),
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Notebook => "notebook",
            Self::Cpp => "CUDA and C++",
            Self::Requirements | Self::PackageToml | Self::Lock(_) | Self::SetupCfg => "packaging",
            Self::Dockerfile => "Dockerfile",
            Self::Yaml => "YAML",
            Self::Shell => "shell",
            Self::Makefile => "Makefile",
            Self::CMake => "CMake",
            Self::Unsupported(name) => name,
        }
    }

    fn of_lower_case_path(file: &str) -> Option<Self> {
        let (stem, extension) = path::stem_and_extension(file);
        Some(match (stem, extension) {
            (_, "py" | "pyw") => Self::Python,
            (_, "ipynb") => Self::Notebook,
            (_, "cu" | "cuh" | "hip" | "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "h++") => {
                Self::Cpp
            }
            (_, "inl" | "inc" | "ipp" | "tpp" | "tcc" | "cuinc") => Self::Cpp,
            ("cmakelists", "txt") | (_, "cmake") => Self::CMake,
            (_, "txt" | "in" | "pip") if holds_requirements(file, stem) => Self::Requirements,
            ("pyproject" | "pixi", "toml") | ("pipfile", "") => Self::PackageToml,
            ("uv", "lock") => Self::Lock(LockFormat::Uv),
            ("poetry", "lock") => Self::Lock(LockFormat::Poetry),
            ("pdm", "lock") => Self::Lock(LockFormat::Pdm),
            ("pipfile", "lock") => Self::Lock(LockFormat::Pipenv),
            ("pixi", "lock") => Self::Lock(LockFormat::Pixi),
            (_, "toml") if stem == "pylock" || stem.starts_with("pylock.") => Self::Lock(LockFormat::Standard),
            ("setup", "cfg") => Self::SetupCfg,
            (_, "yml" | "yaml") => Self::Yaml,
            (_, "sh" | "bash" | "zsh" | "slurm" | "sbatch" | "pbs") => Self::Shell,
            (_, "md" | "rst" | "txt" | "dockerignore" | "png" | "jpg" | "svg" | "pdf" | "html" | "json") => {
                return None;
            }
            (_, "dockerfile" | "containerfile") => Self::Dockerfile,
            (_, "mk" | "mak" | "make") => Self::Makefile,
            _ if let Some(name) = unsupported(stem, extension) => Self::Unsupported(name),
            _ if stem.starts_with("dockerfile") || stem.starts_with("containerfile") => Self::Dockerfile,
            _ if stem.starts_with("makefile") || stem == "gnumakefile" => Self::Makefile,
            _ => return None,
        })
    }
}

fn holds_requirements(file: &str, stem: &str) -> bool {
    let folder = path::file_name(path::parent(file));
    [stem, folder].iter().any(|name| name.contains("requirement") || name.contains("constraints") || *name == "reqs")
}

fn unsupported(stem: &str, extension: &str) -> Option<&'static str> {
    Some(match (stem, extension) {
        (_, "ptx") => "PTX",
        (_, "cubin" | "fatbin") => "NVIDIA binary",
        (_, "pyx" | "pxd" | "pxi") => "Cython",
        (_, "f" | "for" | "ftn" | "fpp" | "f77" | "f90" | "f95" | "f03" | "f08" | "cuf") => "Fortran",
        (_, "rs") => "Rust",
        (_, "go") => "Go",
        (_, "jl") => "Julia",
        (_, "java" | "kt" | "scala" | "clj" | "groovy") => "JVM languages",
        (_, "cs" | "fs") => "C#",
        (_, "js" | "cjs" | "mjs" | "jsx" | "ts" | "tsx") => "JavaScript and TypeScript",
        (_, "lua") => "Lua",
        (_, "r") => "R",
        (_, "m" | "mm") => "MATLAB or Objective-C",
        (_, "hs" | "lhs" | "chs") => "Haskell",
        (_, "ml") => "OCaml",
        (_, "rb") => "Ruby",
        (_, "nim") => "Nim",
        (_, "ex" | "exs" | "erl") => "Elixir and Erlang",
        (_, "adb" | "ads") => "Ada",
        (_, "pas") => "Pascal",
        (_, "dart") => "Dart",
        (_, "php") => "PHP",
        (_, "chpl") => "Chapel",
        (_, "swift") => "Swift",
        (_, "zig") => "Zig",
        (_, "mojo") => "Mojo",
        (_, "cl") => "OpenCL",
        (_, "mlir" | "ll") => "MLIR and LLVM IR",
        (_, "jinja" | "jinja2" | "j2") => "Jinja",
        (_, "bzl" | "bazel") | ("build" | "workspace", "") => "Bazel",
        ("meson", "build") => "Meson",
        (_, "nix") => "Nix",
        (_, "tf") => "Terraform",
        (_, "ps1") => "PowerShell",
        (_, "bat" | "cmd") => "Windows batch",
        (_, "vcxproj") => "Visual Studio project",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_in_any_case() {
        let cases = [
            ("Train.PY", Some(Language::Python)),
            ("docker/Dockerfile.cu121", Some(Language::Dockerfile)),
            ("dockerfile_utils.py", Some(Language::Python)),
            ("requirements/dev.txt", Some(Language::Requirements)),
            ("Requirements.in", Some(Language::Requirements)),
            ("config.h.in", Some(Language::Cpp)),
            ("kernel.F90", Some(Language::Unsupported("Fortran"))),
            ("Pipfile.lock", Some(Language::Lock(LockFormat::Pipenv))),
            ("pylock.cu128.toml", Some(Language::Lock(LockFormat::Standard))),
            ("Cargo.lock", None),
            ("MANIFEST.in", None),
            ("Dockerfile.md", None),
        ];
        for (file, language) in cases {
            assert_eq!(Language::of_path(file), language, "{file}");
        }
    }

    #[test]
    fn a_script_is_known_by_its_interpreter() {
        assert_eq!(Language::of_first_line("#!/usr/bin/env python3.11\n"), Some(Language::Python));
        assert_eq!(Language::of_first_line("#! /bin/bash -eu\n"), Some(Language::Shell));
        assert_eq!(Language::of_first_line("MIT License\n"), None);
    }
}
