use super::*;

/// The rows for a wheel with these files, each as a name and its status.
fn rows_of(files: &[(&str, &str)]) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    let package = files[0].0.split('/').next().unwrap();
    process::stdout(Command::new("python3").args(["-m", "zipfile", "-c", "a.whl", package]).current_dir(&folder))
        .unwrap();
    read(&[folder.path().join("a.whl")]).unwrap().iter().map(|(name, status)| format!("{name} {status}")).collect()
}

#[test]
fn the_table_was_generated_from_the_present_inputs() {
    let table = std::fs::read_to_string(table_path()).unwrap();
    assert!(table.starts_with(&head(&toml::from_str(INPUTS).unwrap())), "run `cargo xtask python-table`");
}

#[test]
fn a_torch_function_is_judged_by_the_path_that_rocm_takes() {
    let cuda = "
from .pools import *
def _nvml():
    import pynvml
def _refuse():
    if torch.version.cuda is None or other():
        raise RuntimeError
def both():
    if not torch.version.hip:
        return _nvml()
    return 1
def only_nvml():
    handle = _nvml()
def checks_its_argument(x):
    if x:
        raise ValueError
class Context:
    def __init__(self):
        _refuse()
";
    let rows = rows_of(&[
        ("torch/__init__.py", ""),
        ("torch/_C/__init__.pyi", "class _CudaDeviceProperties:\n    major: int\n"),
        ("torch/cuda/__init__.py", cuda),
        ("torch/cuda/pools.py", "def size(): ...\ndef _private(): ...\n"),
    ]);
    let expected = [
        "torch.cuda module",
        "torch.cuda.Context nvidia",
        "torch.cuda._CudaDeviceProperties.major works",
        "torch.cuda._nvml nvidia",
        "torch.cuda._refuse nvidia",
        "torch.cuda.both works",
        "torch.cuda.checks_its_argument works",
        "torch.cuda.only_nvml nvidia",
        "torch.cuda.pools module",
        "torch.cuda.pools.size works",
        "torch.cuda.size works",
    ];
    assert_eq!(rows, expected);
}

#[test]
fn a_libdevice_function_works_only_if_amd_defines_it() {
    let rows = rows_of(&[
        ("triton/__init__.py", ""),
        ("triton/backends/nvidia/__init__.py", ""),
        ("triton/backends/nvidia/driver.py", ""),
        ("triton/language/extra/libdevice.py", "def erf(x): ...\ndef normcdf(x): ...\n"),
        ("triton/language/extra/hip/libdevice.py", "@extern\ndef erf(x): ...\n"),
    ]);
    let judged: Vec<_> = rows.iter().filter(|row| !row.ends_with(" module")).collect();
    let libdevice = ["triton.language.extra.libdevice.erf works", "triton.language.extra.libdevice.normcdf nvidia"];
    assert_eq!(judged, ["triton.backends.nvidia nvidia", libdevice[0], libdevice[1]]);
}

#[test]
fn a_jax_module_is_for_nvidia_by_its_lowerings_or_its_imports() {
    let for_cuda = "mlir.register_lowering(p, f, platform='cuda')\n";
    let rows = rows_of(&[
        ("jax/__init__.py", ""),
        ("jax/_src/cudnn/attention.py", for_cuda),
        ("jax/_src/cudnn/matmul.py", &format!("{for_cuda}mlir.register_lowering(p, g, platform='rocm')\n")),
        ("jax/experimental/pallas/ops/gpu/fast.py", "from jax.experimental.pallas import mosaic_gpu as plgpu\n"),
        ("jax/experimental/pallas/ops/gpu/plain.py", "from jax.experimental.pallas import triton as plgpu\n"),
    ]);
    assert_eq!(rows, ["jax._src.cudnn.attention nvidia", "jax.experimental.pallas.ops.gpu.fast nvidia"]);
}

#[test]
fn an_exception_replaces_the_names_below_it_and_must_match_one() {
    let derived = || ["a.b", "a.b.c", "a.bc"].map(|name| (name.to_owned(), "works".to_owned())).into();
    let exception =
        |name: &str| [Exception { name: name.into(), status: "differs".into(), note: "N".into(), source: "S".into() }];
    assert_eq!(rows(derived(), &exception("a.b")).unwrap(), "a.b\tdiffers\tN\tS\na.bc\tworks\n");
    assert!(rows(derived(), &exception("a.gone")).is_err());
}
