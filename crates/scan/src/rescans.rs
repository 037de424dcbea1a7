//! The scans of a tree that is being ported, and what each leaves to the next.

use crate::build::ParsedBuilds;
use crate::context::{Context, Drafts, Results};
use crate::native::NativeCode;
use crate::{Options, Scan, Style, Tree, cpp};

pub struct Rescans<'a> {
    options: &'a Options,
    style: Style,
    builds: ParsedBuilds,
    /// What Python and the builds come to, for as long as only C++ changes.
    before_cpp: Option<(NativeCode, Results)>,
}

impl<'a> Rescans<'a> {
    pub fn new(options: &'a Options, style: Style) -> Self {
        Self { options, style, builds: ParsedBuilds::default(), before_cpp: None }
    }

    pub fn scan(&mut self, tree: &dyn Tree) -> (Scan, Drafts) {
        let context = Context::new(tree, self.options, Some(self.style), &self.builds);
        self.before_cpp.iter().for_each(|(_, results)| context.go_on_from(results.clone()));
        let check = || (crate::check_python_and_builds(&context), context.results_so_far());
        let kernels = cpp::check(&context, &self.before_cpp.get_or_insert_with(check).0);
        let drafts = context.take_drafts();
        (Scan::new(context, kernels), drafts)
    }

    /// Call this once any file but C++ has changed.
    pub fn forget_python_and_builds(&mut self) {
        self.before_cpp = None;
    }

    /// Freeing the build files takes long enough to be done beside other work.
    pub fn free_in_background(self) {
        let builds = self.builds;
        rayon::spawn(move || drop(builds));
    }
}
