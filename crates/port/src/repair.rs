use rocready_core::Edit;

use crate::top::Needs;

/// The edits for one hit, and what they need at the top of the file.
#[derive(Clone, Default)]
pub struct Repair {
    pub edits: Vec<Edit>,
    pub needs: Needs,
    /// The lines that it adds to the header.
    pub generated: Option<String>,
    /// An edit that goes with it in another file, by that file's path.
    pub elsewhere: Option<(String, Edit)>,
    /// The branch that ROCm compiles from then on.
    pub opens: Option<usize>,
}

impl From<Vec<Edit>> for Repair {
    fn from(edits: Vec<Edit>) -> Self {
        Self { edits, ..Self::default() }
    }
}
