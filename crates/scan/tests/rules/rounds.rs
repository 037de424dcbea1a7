//! How many scans a port takes.

use std::sync::atomic::{AtomicUsize, Ordering};

use rocready_scan::{MemoryTree, Style, Tree};

use crate::case::{on_workers, options};

/// Plain C++, which each scan reads once for its directives and once for the rules.
const BYSTANDER: &str = "other/plain.cpp";

struct Counting(MemoryTree, AtomicUsize);

impl Tree for Counting {
    fn paths(&self) -> &[String] {
        self.0.paths()
    }

    fn bytes(&self, path: &str) -> Result<Vec<u8>, String> {
        self.1.fetch_add(usize::from(path == BYSTANDER), Ordering::Relaxed);
        self.0.bytes(path)
    }
}

#[test]
fn the_header_has_the_names_of_an_opened_branch_after_one_scan() {
    let source = "#include <cuda_runtime.h>\nvoid pin(void* p) {\n  cudaFree(0);\n\
                  #if CUDART_VERSION >= 4000\n  cudaHostRegister(p, 4, 0);\n#endif\n}\n";
    let tree = Counting([("pin.cu", source), (BYSTANDER, "int one;\n")].into_iter().collect(), 0.into());
    let changes = on_workers(|| rocready_port::port(&tree, &options(None, None), Style::Portable)).changes;
    let header = changes.iter().find(|change| change.path == "rocready_hip.h").unwrap();
    assert!(str::from_utf8(&header.after).unwrap().contains("#define cudaHostRegister hipHostRegister\n"));
    assert_eq!(tree.1.into_inner(), 2 * 2, "one scan to write the port, and one to judge it");
}
