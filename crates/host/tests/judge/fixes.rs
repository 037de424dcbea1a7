use std::process::Command;

use rocready_host::fix::{Language, block};
use rocready_host::judge;

use crate::faults::cases;
use crate::{changed, check};

fn block_for(changes: &str, language: Language, conservative: bool) -> String {
    let snapshot = changed(changes);
    block(&snapshot, &judge(&snapshot), language, conservative)
}

fn accepts(program: &str, arguments: &[&str]) {
    let output = Command::new(program).args(arguments).output().unwrap_or_else(|_| panic!("install {program}"));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_fix_parses_in_its_language() {
    for (language, program, arguments) in [
        (Language::Shell, "sh", ["-n", "-c"]),
        (Language::Python, "python3", ["-c", "import ast, sys; ast.parse(sys.argv[1])"]),
    ] {
        let checks = cases().flat_map(|(changes, _)| judge(&changed(changes)));
        let fixes = checks.filter(|check| check.fix_language == language).filter_map(|check| check.fix);
        let blocks = cases().map(|(changes, _)| block_for(changes, language, false));
        let all = fixes.chain(blocks).chain([block_for("", language, true)]).collect::<Vec<_>>().join("\n");
        accepts(program, &[arguments[0], arguments[1], &all]);
    }
}

#[test]
fn a_shell_block_changes_nothing_but_variables() {
    for (changes, _) in cases() {
        let text = block_for(changes, Language::Shell, true);
        let is_harmless =
            |line: &str| line.is_empty() || ["#", "export ", "unset "].iter().any(|start| line.starts_with(start));
        assert!(text.lines().all(is_harmless), "{text}");
    }
}

#[test]
fn a_fix_names_the_gpus_and_the_group_of_this_machine() {
    let fix = |changes, id| check(changes, id).fix.unwrap();
    assert_eq!(fix("/gpus/0/integrated=true", "integrated-gpu-first"), "export HIP_VISIBLE_DEVICES=1");
    let reversed = "/gpus/1/integrated=true & ROCR_VISIBLE_DEVICES=1,0";
    assert_eq!(fix(reversed, "integrated-gpu-first"), "export HIP_VISIBLE_DEVICES=1");
    assert_eq!(fix("HIP_VISIBLE_DEVICES=1,0,7", "hip-visible-devices"), "export HIP_VISIBLE_DEVICES=1,0");
    assert!(fix("/driver/kfd/access=\"denied\"", "kfd-permission").starts_with("sudo usermod -aG render \"$USER\""));
    assert!(fix("/gpus/*/gfx=\"gfx1031\"", "torch-arch").ends_with("export HSA_OVERRIDE_GFX_VERSION=10.3.0"));
    let guest = fix("/gpus/0/pcie_atomics=false & /system/virtual_machine=true", "pcie-atomics");
    let metal = fix("/gpus/0/pcie_atomics=false", "pcie-atomics");
    assert!(guest.contains("pcie-root-port") && !metal.contains("QEMU") && metal.contains("0000:00:01.1"));
}

#[test]
fn the_profile_has_only_settings_that_this_pytorch_has() {
    let old = r#"/python/settings={"torch._dynamo.config.cache_size_limit":{"value":64,"stock":64}}"#;
    let assignments = |changes| {
        let text = block_for(changes, Language::Python, true);
        text.lines().filter_map(|line| Some(line.split_once(".config.")?.1.to_owned())).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(assignments(old), "cache_size_limit = 128");
    assert_eq!(
        assignments(""),
        "max_autotune = False; max_autotune_gemm = False; max_autotune_pointwise = False; triton.cudagraphs = False; \
         triton.cudagraph_trees = False; memory_planning = False; max_autotune_gemm_backends = \"ATEN\"; \
         recompile_limit = 128"
    );
    assert_eq!(block_for("", Language::Shell, false), "# rocready doctor found nothing to fix.\n");
}
