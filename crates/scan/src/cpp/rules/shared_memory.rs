//! More shared memory than a block can have.

use rocready_core::{Span, Verdict};

use super::{Check, Run, Word, Words};
use crate::Rule;
use crate::cpp::model::library::SHARED_OPT_IN;
use crate::cpp::model::{Event, SharedRequest};
use crate::cpp::report::{quote, sure_if};
use crate::cpp::unit::Unit;
use crate::rule::rule;

static RULE: Rule = rule!("shared-memory-size");
pub const CHECK: Check = Check { rules: &[&RULE], words: Words::Listed(&[SHARED_OPT_IN]), run: Run::Once(check) };

const ADVICE: &str =
    "Use smaller tiles or fewer stages on this GPU, chosen by `hipDeviceAttributeMaxSharedMemoryPerBlock`.";

fn check(unit: &Unit, words: &[Word]) {
    for of_place in unit.facts().chunk_by(|a, b| a.place == b.place) {
        let (span, mut requests) = (of_place[0].place.span, Vec::new());
        for fact in of_place {
            match fact.event {
                Event::SharedArray { before, after, is_conditional }
                    if before <= limit(unit) && after > limit(unit) =>
                {
                    report_excess(unit, span, after, !is_conditional);
                }
                Event::SharedRequest(request) => requests.push(request),
                _ => {}
            }
        }
        check_requests(unit, span, &requests);
    }
    let code = unit.code;
    for &(at, _) in words.iter().filter(|&&(at, _)| !unit.is_modelled(at) && code.is(at + 1, ",")) {
        let Some(callee) = code.parent(at).and_then(|open| code.callee(open)) else { continue };
        let size = code.arguments(callee).and_then(|arguments| arguments.into_iter().find(|part| part.start > at));
        if let Some(size) = size.filter(|size| unit.int(size.clone()).is_none_or(|bytes| bytes > limit(unit))) {
            report_doubt(unit, code.span_of(code.call(callee)), quote(code.text_of(size)));
        }
    }
}

fn limit(unit: &Unit) -> i64 {
    i64::from(unit.target.gpu.lds_kib) * 1024
}

/// Judges one call, with a request for each way in which it is reached.
fn check_requests(unit: &Unit, span: Span, requests: &[SharedRequest]) {
    let excess = |request: &SharedRequest| {
        let bytes = request.bytes;
        Some(bytes.most().filter(|_| bytes.is_tight).unwrap_or(bytes.low)).filter(|&bytes| bytes > limit(unit))
    };
    let may_exceed =
        |request: &&SharedRequest| request.is_opt_in && !request.knows_limit && request.bytes.high > limit(unit);
    if let Some(most) = requests.iter().filter_map(excess).max() {
        report_excess(
            unit,
            span,
            most,
            requests.iter().all(|request| request.bytes.low > limit(unit) && !request.knows_limit),
        );
    } else if let Some(request) = requests.iter().find(may_exceed) {
        report_doubt(unit, span, unit.quote_place(request.size, "an unknown number of"));
    }
}

fn report_excess(unit: &Unit, span: Span, bytes: i64, is_sure: bool) {
    let (gfx, kib) = (unit.gfx(), unit.target.gpu.lds_kib);
    let message = format!("This needs {bytes} bytes of shared memory, but a block has {kib} KiB on {gfx}.");
    let verdict = if is_sure { Verdict::Blocker } else { Verdict::Risk };
    unit.report_if(sure_if(is_sure), RULE.hit(verdict, span, message, ADVICE));
}

fn report_doubt(unit: &Unit, span: Span, size: String) {
    let (gfx, kib) = (unit.gfx(), unit.target.gpu.lds_kib);
    let message =
        format!("This asks for {size} bytes of shared memory, which may pass the {kib} KiB that a block has on {gfx}.");
    if !unit.is_span_for_amd(span) {
        unit.report(RULE.hit(Verdict::Risk, span, message, ADVICE).likely());
    }
}
