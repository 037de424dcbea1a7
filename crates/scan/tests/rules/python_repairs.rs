//! What `fix` writes into Python files.

use crate::case::{describe, port};

/// The ported text of a lone file, which must parse, have no fixable finding left, and need no second run.
fn ported(path: &str, text: &str) -> String {
    let first = port(&[(path, text)].into_iter().collect());
    let after =
        first.changes.first().map_or(text.to_owned(), |change| String::from_utf8(change.after.clone()).unwrap());
    assert_eq!(first.after.problems, [], "{after}");
    let unmended: Vec<String> = first.after.faults().filter(|finding| finding.fix.is_some()).map(describe).collect();
    assert_eq!(unmended, [""; 0], "{after}");
    assert_eq!(port(&[(path, after.as_str())].into_iter().collect()).changes, []);
    after
}

#[test]
fn nvcc_flags_stay_for_cuda_with_their_values() {
    let before = r#"from torch.utils import cpp_extension
flags = ["-O3", "-Xptxas", "-v", "--use_fast_math", "-DA", "--fmad=false", "--threads", str(4)]
flags.append("-gencode")
flags.append(target)
cpp_extension.load("a", ["a.cu"], extra_cuda_cflags=flags)
"#;
    let after = r#"import torch
from torch.utils import cpp_extension
flags = ["-O3", *([] if torch.version.hip else ["-Xptxas", "-v", "--use_fast_math"]), "-DA", "--fmad=false", *([] if torch.version.hip else ["--threads", str(4)])]
flags.extend([] if torch.version.hip else ["-gencode"])
flags.extend([] if torch.version.hip else [target])
cpp_extension.load("a", ["a.cu"], extra_cuda_cflags=flags)
"#;
    assert_eq!(ported("build.py", before), after);
}

#[test]
fn a_half_flag_gets_its_twin_only_in_a_list() {
    let listed = "from torch.utils.cpp_extension import load\nload('a', ['a.cu'], extra_cuda_cflags=['-U__CUDA_NO_HALF_OPERATORS__'])\n";
    assert_eq!(ported("build.py", listed), listed.replace("__'])", "__', '-U__HIP_NO_HALF_OPERATORS__'])"));
    let appended = "from torch.utils.cpp_extension import load\nflags = []\nflags.append('-U__CUDA_NO_HALF_OPERATORS__')\nload('a', flags)\n";
    assert_eq!(ported("build.py", appended), appended);
}

#[test]
fn a_toolkit_gate_opens_only_where_nothing_else_needs_the_toolkit() {
    let gate = "from torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\nif CUDA_HOME is not None:\n    CUDAExtension('a', ['a.cu'])\n";
    let opened = gate
        .replace("import CUDA_HOME", "import CUDA_HOME, ROCM_HOME")
        .replace("if CUDA_HOME", "if (CUDA_HOME or ROCM_HOME)");
    assert_eq!(ported("setup.py", gate), opened);
    let kept = |script: &str| script.replace("\nif ", "\nhas_gpu = ").replace("None:", "None\nif has_gpu:");
    assert_eq!(ported("setup.py", &kept(gate)), kept(&opened));
    let uses_it = format!("{gate}    include = CUDA_HOME + '/include'\n");
    assert_eq!(ported("setup.py", &uses_it), uses_it);
}

#[test]
fn a_toolkit_gate_is_not_called_fixed_while_the_rest_of_it_may_shut_rocm_out() {
    for rest in ["torch.version.cuda", "looks_like_nvidia(torch.__version__)"] {
        let gate = format!(
            "import torch\nfrom torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\nif {rest} and CUDA_HOME is not None:\n    CUDAExtension('a', ['a.cu'])\n"
        );
        let port = port(&[("setup.py", gate.as_str())].into_iter().collect());
        assert_eq!(port.changes, []);
        assert!(port.after.faults().any(|finding| (finding.rule.id, finding.line) == ("cuda-home-gate", 3)), "{rest}");
    }
}

#[test]
fn a_missing_cuda_version_reads_as_the_oldest() {
    let before =
        "import torch\r\nRECENT = torch.version.cuda >= '12' and int(torch.version.cuda.split('.')[1]) > 3\r\n";
    assert!(ported("env.py", before).ends_with("RECENT = (torch.version.cuda or \"0.0\") >= '12' and int((torch.version.cuda or \"0.0\").split('.')[1]) > 3\r\n"));
}

#[test]
fn maxnreg_is_left_out_on_amd() {
    let before = "import triton\nCONFIGS = [triton.Config({}, maxnreg=r, num_warps=4) for r in (None, 128)]\n";
    let after = "import torch\nimport triton\nCONFIGS = [triton.Config({}, **({} if torch.version.hip else {\"maxnreg\": r}), num_warps=4) for r in (None, 128)]\n";
    assert_eq!(ported("tune.py", before), after);
}

#[test]
fn libdevice_becomes_neutral_only_where_amd_has_the_functions() {
    let import = "from triton.language.extra.cuda import libdevice\n";
    assert_eq!(
        ported("k.py", &format!("{import}libdevice.erf(x)\n")),
        "from triton.language.extra import libdevice\nlibdevice.erf(x)\n"
    );
    let nvidia_only = format!("{import}libdevice.add_rz(x, y)\n");
    assert_eq!(ported("k.py", &nvidia_only), nvidia_only);
}

#[test]
fn simple_ptx_gets_a_portable_twin_and_one_helper() {
    let call = |ptx: &str| {
        format!("tl.inline_asm_elementwise(\"{ptx}\", \"=f,f\", [2 * x], dtype=tl.float32, is_pure=True, pack=1)")
    };
    let (sin, tanh, of_constant) =
        (call("sin.approx.f32 $0, $1;"), call("tanh.approx.f32 $0, $1;"), call("cos.approx.f32 $0, 0f00000000;"));
    let before = format!(
        "try:\n    import triton.language as tl\nexcept ImportError:\n    tl = None\ndef f(x):\n    return {sin} + {tanh} + {of_constant}\n"
    );
    let after = ported("k.py", &before);
    assert!(after.contains(&format!("(_libdevice.sin(2 * x) if _is_hip_backend() else {sin})")), "{after}");
    assert!(after.ends_with(&format!("else {tanh}) + {of_constant}\n")), "{after}");
    assert_eq!(after.matches("\n    def _is_hip_backend(").count(), 1, "{after}");
}

#[test]
fn a_gate_on_the_version_tag_opens_with_the_one_on_the_toolkit() {
    let before = "import torch\nfrom torch.utils.cpp_extension import CUDA_HOME, CUDAExtension\n\
                  if 'cu' in torch.__version__ and CUDA_HOME is not None:\n    CUDAExtension('a', ['a.cu'])\n";
    let gate = "if ('cu' in torch.__version__ or bool(torch.version.hip)) and (CUDA_HOME or ROCM_HOME) is not None:";
    assert!(ported("setup.py", before).contains(gate));
}
