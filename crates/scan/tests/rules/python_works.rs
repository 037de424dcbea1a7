//! What the rules for Python call `works`, which a case cannot forbid.

use rocready_core::Verdict;

use crate::case::scan;

fn works(text: &str) -> usize {
    let findings = scan(&[("a.py", text)].into_iter().collect(), None, None).findings;
    findings.iter().filter(|finding| finding.verdict == Verdict::Works).count()
}

#[test]
fn what_the_table_vouches_for_works() {
    for text in [
        "import torch\ntorch.cuda.amp.autocast()\n",
        "import torch\ntorch.backends.cudnn.benchmark = True\n",
        "import open_clip\nmodel.to('cuda')\n",
        "load(device='cuda:0')\n",
        "import triton.language\n",
    ] {
        assert_eq!(works(text), 1, "{text}");
    }
}

#[test]
fn what_differs_or_is_unknown_does_not() {
    for text in [
        "import torch\ntorch.cuda.get_arch_list()\n",
        "import torch\ntorch.cuda.no_such_function()\n",
        "import torch\ntorch.backends.cudnn.version()\n",
        "import jax, torch\njax.devices('cuda')\n",
        "import faster_whisper\nfaster_whisper.WhisperModel('base', device='cuda')\n",
        "build('cuda')\n",
        "import triton.no_such_module\n",
        "from triton.backends import nvidia\n",
    ] {
        assert_eq!(works(text), 0, "{text}");
    }
}
