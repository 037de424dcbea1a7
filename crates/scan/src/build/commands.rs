//! What a command installs, runs or compiles.

use rocready_knowledge::packages::{Status, by_distribution, is_rocm_source};
use rocready_syntax::build::{Requirement, is_nvidia_tool, is_one_of, program_name, wrapped_command};
use rocready_syntax::guard::{Evaluator, NoNames, Truth};

use super::judge::Argument;
use super::rules::package::{self, Setting};
use super::rules::{self, container_gpu, cuda_toolchain, cuda_wheel, image, nvidia_tool, visible_devices};
use crate::hit::Hit;

const INDEX_OPTIONS: &str = "-i --index-url --extra-index-url -f --find-links --index --default-index";
/// Options of pip, uv, Poetry and conda whose value is no package.
const INSTALL_OPTIONS: &str = "-r --requirement -c --constraint --channel -t --target --prefix --root -d --dest -w --wheel-dir \
                               --no-binary --only-binary --config-settings --global-option --build-option --python -p -n \
                               --name --file --extra --group --optional --source --no-build-isolation-package \
                               --reinstall-package --upgrade-package --src --cache-dir --trusted-host --clone \
                               --progress-bar --timeout --default-timeout --retries --upgrade-strategy --index-strategy \
                               --python-version --platform --prerelease --resolution --link-mode --solver --torch-backend";
/// Options of `docker run` that take no value. Short ones may be run together.
const DOCKER_SWITCHES: &str = "--rm --detach --interactive --tty --privileged --init --read-only --publish-all --quiet \
                               --no-healthcheck --oom-kill-disable";
const COMPILERS: &str = "nvcc hipcc clang clang++ amdclang++ gcc g++ cc c++ mpicc mpicxx cmake make";
/// How many containers inside containers are followed.
const MAX_NESTING: usize = 4;

pub fn check(text: &str, arguments: &[Argument], tested: bool, setting: Setting) -> Vec<Hit> {
    let mut hits = Vec::new();
    let mut rest = arguments;
    for _ in 0..MAX_NESTING {
        let words = wrapped_command(rest, |argument| &argument.text);
        let settings =
            rest[..rest.len() - words.len()].iter().filter(|word| word.text.starts_with("CUDA_VISIBLE_DEVICES="));
        hits.extend(settings.map(|word| visible_devices::hit(word.span)));
        let Some((first, arguments)) = words.split_first() else { break };
        rest = &[];
        match program_name(&first.text) {
            "docker" | "podman" | "nerdctl" | "nvidia-docker" => rest = container(first, arguments, &mut hits),
            "pip" | "pip3" if arguments.first().is_some_and(|word| word.text == "config") => {
                hits.extend(arguments.iter().filter_map(cuda_wheel::index));
            }
            "apptainer" | "singularity" => hits.extend(apptainer(arguments)),
            "git" if arguments.first().is_some_and(|word| word.text == "clone") => {
                hits.extend(arguments.iter().filter_map(|url| package::cloned(url, setting)));
            }
            program if is_one_of(program, COMPILERS) || program.starts_with('$') && install(words).is_none() => {
                hits.extend(compiler(text, first, arguments, tested));
            }
            program if is_nvidia_tool(program) => {
                hits.extend((!tested).then(|| first.qualify(nvidia_tool::hit(program, first.span))))
            }
            _ => hits
                .extend(install(words).map(|(kind, packages)| installed(kind, packages, setting)).unwrap_or_default()),
        }
    }
    hits
}

fn compiler(text: &str, first: &Argument, arguments: &[Argument], tested: bool) -> Vec<Hit> {
    let is_nvcc = program_name(&first.text) == "nvcc";
    let span = arguments.iter().fold(first.span, |span, argument| span.to(argument.span));
    let mut hits = rules::options(text, span, is_nvcc || first.text.ends_with("hipcc") || first.text.contains("NVCC"));
    // A variable that is named for a compiler is reported where it is set.
    let written = first.span.text(text);
    let is_reported = !written.contains("nvcc") && cuda_toolchain::names_compiler(written);
    let is_probe = tested && arguments.iter().all(|argument| is_one_of(&argument.text, "--version -V"));
    if is_nvcc && !is_reported && !is_probe {
        hits.push(cuda_toolchain::nvcc(first.span));
    }
    hits
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Installer {
    Pip,
    Conda,
    System,
}

/// The installer that a command runs, and the arguments after its `install`.
fn install(words: &[Argument]) -> Option<(Installer, &[Argument])> {
    let program = program_name(&words.first()?.text).to_ascii_lowercase();
    if program.contains("pip_install") || program.contains("pip-install") {
        return Some((Installer::Pip, &words[1..]));
    }
    let verb = words.iter().take(8).position(|word| is_one_of(&word.text, "install add create wheel download load"))?;
    let is_pip =
        |name: &str| name.starts_with("pip") || name.starts_with('$') && name.to_ascii_lowercase().contains("pip");
    let installer = match program.as_str() {
        "conda" | "mamba" | "micromamba" | "pixi" => Installer::Conda,
        "apt" | "apt-get" | "yum" | "dnf" | "zypper" | "microdnf" | "module" => Installer::System,
        "uv" | "poetry" | "pdm" => Installer::Pip,
        _ if is_pip(&program) || words[..verb].iter().any(|word| word.text == "pip" || word.text == "-mpip") => {
            Installer::Pip
        }
        _ => return None,
    };
    Some((installer, &words[verb + 1..]))
}

/// The indexes and the packages of a command that runs pip, or uv in its place.
pub fn pip_install(arguments: &[Argument]) -> Option<(Vec<&Argument>, Vec<&Argument>)> {
    let words = wrapped_command(arguments, |argument| &argument.text);
    let (installer, listed) = install(words)?;
    let runs_pip =
        words[..words.len() - listed.len()].iter().any(|word| word.text.to_ascii_lowercase().contains("pip"));
    (installer == Installer::Pip && runs_pip).then(|| indexes_and_packages(installer, listed))
}

fn indexes_and_packages(installer: Installer, arguments: &[Argument]) -> (Vec<&Argument>, Vec<&Argument>) {
    let (mut indexes, mut packages) = (Vec::new(), Vec::new());
    let mut option = ("", None);
    for argument in arguments {
        // Every value that a variable may have belongs to the option before it.
        let is_value = option.1.is_none_or(|span| span == argument.span && !argument.is_certain);
        match argument.text.split_once('=').map_or(argument.text.as_str(), |(name, _)| name) {
            name if name.starts_with('-') && name.len() < argument.text.len() => {
                indexes.extend(is_one_of(name, INDEX_OPTIONS).then_some(argument));
                option = ("", None);
            }
            name if name.starts_with('-') => option = (name, None),
            _ if is_value && installer == Installer::Pip && INDEX_OPTIONS.split(' ').any(|known| known == option.0) => {
                indexes.push(argument);
                option.1 = Some(argument.span);
            }
            _ if is_value && installer != Installer::System && is_one_of(option.0, INSTALL_OPTIONS) => {
                option.1 = Some(argument.span)
            }
            _ => packages.push(argument),
        }
    }
    (indexes, packages)
}

fn installed(installer: Installer, arguments: &[Argument], setting: Setting) -> Vec<Hit> {
    let (indexes, packages) = indexes_and_packages(installer, arguments);
    let builds_in_place = arguments.iter().any(|argument| argument.text == package::NO_ISOLATION);
    let setting = Setting {
        for_rocm: setting.for_rocm || indexes.iter().any(|index| is_rocm_source(&index.text)),
        builds_in_place,
        ..setting
    };
    // What a package with a ROCm build needs depends on the index: a CPU one asks for no GPU, and a variable may be any.
    let is_for_cpu =
        indexes.iter().any(|index| index.text.contains("/whl/") && index.text.trim_end_matches('/').ends_with("/cpu"));
    let index_is_unknown = indexes.iter().any(|index| !index.text.contains("://") && index.text.contains('$'));
    let mut hits: Vec<Hit> = indexes.into_iter().filter_map(cuda_wheel::index).collect();
    for argument in packages {
        let parsed = match installer {
            Installer::Pip => Requirement::parse(&argument.text, 0),
            Installer::Conda => Requirement::parse_conda(&argument.text, 0),
            Installer::System => Requirement::parse_conda(system_package(&argument.text), 0),
        };
        let Some(requirement) = parsed.map(|found| Requirement { span: argument.span, ..found }) else { continue };
        let applies = Evaluator::new(&setting.target.platform, &NoNames).truth(&requirement.marker);
        let row = by_distribution(&requirement.name, &requirement.extras);
        let follows_index = row.is_some_and(|package| package.status == Status::Build && package.imports.is_empty());
        if follows_index && is_for_cpu && requirement.extras.is_empty() && !requirement.name.contains("gpu") {
            continue;
        }
        let applies = applies.and(if follows_index && index_is_unknown { Truth::Maybe } else { Truth::Yes });
        let found = package::check(&requirement, setting).into_iter().map(|hit| argument.qualify(hit));
        hits.extend(found.filter_map(|hit| hit.reached(applies, rocready_core::Reach::Required)));
    }
    hits
}

/// The conda name of a Debian package, RPM package or cluster module of NVIDIA's, such as `cuda-toolkit-12-4`; nothing for any other.
pub fn system_package(name: &str) -> &str {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match name {
        _ if name == "cuda" || starts(&["cuda-", "cuda=", "cuda/", "CUDA/", "nvidia-cuda-"]) => "cuda-toolkit",
        _ if starts(&["libnccl", "cudnn"]) => "cudnn",
        _ if starts(&["libnvinfer", "tensorrt"]) => "tensorrt",
        _ if starts(&["libcu", "libnpp", "libnvj"]) && !starts(&["libcudf", "libcuml"]) => name,
        _ => "",
    }
}

/// Checks `docker run` and its kin, and returns the command that runs in the container.
fn container<'a>(program: &Argument, arguments: &'a [Argument], hits: &mut Vec<Hit>) -> &'a [Argument] {
    let Some(verb) = arguments.iter().take(2).position(|word| is_one_of(&word.text, "run create pull exec")) else {
        return &[];
    };
    if program.text.ends_with("nvidia-docker") {
        hits.push(container_gpu::hit(program.span, false));
    }
    let mut rest = &arguments[verb + 1..];
    while let Some((word, after)) = rest.split_first() {
        rest = after;
        if word.text.starts_with('$')
            && after.first().is_some_and(|next| next.text.starts_with('-') || next.text.contains(['/', ':', '$']))
        {
            continue;
        }
        if !word.text.starts_with('-') {
            hits.extend(image::check(word));
            break;
        }
        let is_switch =
            is_one_of(&word.text, DOCKER_SWITCHES) || word.text[1..].bytes().all(|letter| b"ditPq".contains(&letter));
        let (option, value) = match (word.text.split_once('='), after.split_first()) {
            (Some(attached), _) => attached,
            (None, Some((value, after))) if !is_switch && !value.text.starts_with('-') => {
                rest = after;
                (word.text.as_str(), value.text.as_str())
            }
            _ => (word.text.as_str(), ""),
        };
        if option == "--gpus"
            || is_one_of(option, "--runtime --device")
                && (value.starts_with("nvidia") || value.starts_with("/dev/nvidia"))
        {
            hits.push(word.qualify(container_gpu::hit(word.span, false)));
        }
    }
    rest
}

fn apptainer(arguments: &[Argument]) -> Vec<Hit> {
    let check = |word: &Argument| match word.text.as_str() {
        "--nv" | "--nvccli" => Some(container_gpu::apptainer(word.span)),
        text => image::check(word).filter(|_| text.starts_with("docker://")),
    };
    arguments.iter().filter_map(check).collect()
}
