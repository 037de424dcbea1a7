//! Lists a file's imports with their reach, for the binaries and the installed packages that they may load.

use rocready_core::Verdict;
use rocready_syntax::python::Import;

use super::view::View;
use crate::binaries::needs::{NOTE, Need, Wanted};
use crate::context::Context;
use crate::hit::Hit;

/// `views` has one view of the file for each target, and none holds any hits.
pub fn list(context: &Context, views: &[View]) {
    let Some(View { file, module, .. }) = views.first().filter(|_| context.evidence.is_given()) else { return };
    let need = |(import, &line): (&Import, &u32)| {
        let note = |view: &View| {
            // Only a fault is given the chain that leads to it.
            view.report_import(&import.site, import.deferred, NOTE.hit(Verdict::Blocker, import.site.span, "", ""));
            view.take_hits().pop()
        };
        let notes: Vec<Option<Hit>> = views.iter().map(note).collect();
        // `?` marks a relative import of something that is no Python file.
        let name = import.module.replace('?', "");
        let name = name.trim_start_matches(['/', '.']).trim_end_matches('.');
        let members = import.members.iter().map(|member| format!("{name}.{member}"));
        Need {
            wanted: Wanted::Modules {
                names: members.chain([name.to_owned()]).collect(),
                is_own: import.own,
                is_deferred: import.deferred,
            },
            path: file.path.to_owned(),
            span: file.in_file(import.site.span),
            line,
            reached: notes.iter().map(|note| note.as_ref().map(|note| (note.reach, note.confidence))).collect(),
            chain: notes.into_iter().flatten().find_map(|note| note.chain),
        }
    };
    let needs: Vec<Need> = module.imports.iter().zip(&file.import_lines).map(need).collect();
    context.remark(|remarks| remarks.imports.extend(needs));
}
