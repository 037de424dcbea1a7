//! Do AITER's functions take the arguments that installed packages pass? They change between its releases.

use crate::checks::prelude::*;

pub const ID: &str = "aiter-signatures";

pub fn judge(machine: &Machine) -> Option<Answer> {
    let aiter = machine.python.as_ref()?.aiter.as_ref().filter(|aiter| !aiter.folder.is_empty())?;
    let signatures = aiter.signatures.iter().map(|(name, parameters)| format!("{name}({})", parameters.join(", ")));
    if aiter.calls == 0 {
        return Some(info("No installed package was seen to call AITER").evidence(signatures));
    }
    let calls = count(aiter.calls as usize, "call");
    if aiter.bad_calls.is_empty() {
        return Some(
            ok(format!("AITER takes the arguments of the {calls} that installed packages make")).evidence(signatures),
        );
    }
    let callers = joined(aiter.bad_calls.iter().filter_map(|call| call.split('/').next()));
    let message = format!("This AITER would refuse {} of {calls} from installed packages", aiter.bad_calls.len());
    Some(warning(message).evidence(aiter.bad_calls.iter().cloned()).mend(
        "A model that reaches such a call fails with a TypeError, unless the caller tests AITER's version first.",
        [note(format!("Install the AITER commit that is named in the ROCm Dockerfile of your release of {callers}."))],
    ))
}
