//! Compares a line of LLVM's disassembly with ours, which spells some things differently.

use half::{bf16, f16};
use rocready_isa::Disassembly;

/// Cache policies, and what only says that an operand is absent.
const IGNORED: &[&str] = &["glc", "slc", "dlc", "scc", "sc0", "sc1", "nt", "nv", "off", "gds", "lds"];
/// Their operands are symbolic, and mean nothing to an interpreter or are checked by running them.
const ONLY_NAMED: &[&str] = &[
    "s_wait",
    "s_nop",
    "s_barrier",
    "s_prefetch",
    "s_buffer_prefetch",
    "global_inv",
    "global_wb",
    "s_delay",
    "s_clause",
    "s_sendmsg",
    "s_set_",
    "s_setprio",
    "s_setreg",
    "s_sleep",
    "s_trap",
    "s_endpgm",
    "s_version",
    "s_round_mode",
    "s_denorm_mode",
    "s_dcache",
    "s_ttrace",
    "s_incperf",
    "s_decperf",
    "ds_gws",
    "ds_nop",
    "v_nop",
];

pub fn mnemonic(line: &str) -> &str {
    let name = line.split_whitespace().next().unwrap_or_default();
    ["_dpp", "_sdwa", "_e32", "_e64"].iter().fold(name, |name, suffix| name.strip_suffix(suffix).unwrap_or(name))
}

/// Whether the two say the same: the mnemonic, every operand with its width and part, and every modifier.
pub fn agree(line: &str, ours: &Disassembly) -> bool {
    let name = mnemonic(line);
    let Some(words) = ours.operands.as_ref().filter(|_| name == ours.name) else { return false };
    if ONLY_NAMED.iter().any(|prefix| name.starts_with(prefix)) {
        return true;
    }
    let theirs = Line::parse(&spelled_out(line)).in_our_words(name);
    theirs.len() == words.len() && theirs.iter().zip(words).all(|(theirs, ours)| theirs.matches(&Word::parse(ours)))
}

/// Writes out what LLVM leaves implied, or has names of its own for.
fn spelled_out(line: &str) -> String {
    let line = line.replace("flat_scratch_lo", "s102").replace("flat_scratch_hi", "s103");
    let with_mask = |one: &str| format!("{one}{}", if one.starts_with("v_dual_cndmask") { ", vcc_lo" } else { "" });
    line.split(" :: ").map(with_mask).collect::<Vec<_>>().join(" ")
}

#[derive(Clone, Default)]
struct Word {
    neg: bool,
    abs: bool,
    sext: bool,
    core: String,
    suffix: String,
}

impl Word {
    fn parse(mut text: &str) -> Self {
        let mut unwrap = |open: &str, close: &str| {
            text.strip_prefix(open).and_then(|inner| inner.strip_suffix(close)).map(|inner| text = inner).is_some()
        };
        let (sext, called_neg) = (unwrap("sext(", ")"), unwrap("neg(", ")"));
        unwrap("lit(", ")");
        // LLVM's -1 is a constant, and our -0x1 a negated one.
        let is_constant = |text: &str| text.parse::<f64>().is_ok();
        let minus = text.starts_with('-') && !is_constant(text);
        let text = &text[usize::from(minus)..];
        let (abs, text) = (text.starts_with('|'), text.trim_matches('|'));
        let end = text.find('.').filter(|_| !is_constant(text) && !text.contains("mul:")).unwrap_or(text.len());
        Self { neg: minus || called_neg, abs, sext, core: text[..end].to_owned(), suffix: text[end..].to_owned() }
    }

    fn plain(core: String) -> Self {
        Self { core, ..Self::default() }
    }

    fn matches(&self, ours: &Self) -> bool {
        // A 16-bit operand is in the low half unless it says otherwise.
        let part = |word: &Self| if word.suffix == ".l" { String::new() } else { word.suffix.clone() };
        let is_same = match hexadecimal(&ours.core) {
            Some(bits) => meanings(&self.core).contains(&bits),
            None => self.core == ours.core,
        };
        is_same && (self.neg, self.abs, part(self)) == (ours.neg, ours.abs, part(ours))
    }
}

fn hexadecimal(text: &str) -> Option<u64> {
    match text.strip_prefix('-') {
        Some(size) => hexadecimal(size).map(u64::wrapping_neg),
        None => u64::from_str_radix(text.strip_prefix("0x")?, 16).ok(),
    }
}

/// The bits that a constant has in an operand of some type.
fn meanings(constant: &str) -> Vec<u64> {
    let named = match constant {
        "null" => Some(0),
        "src_shared_base" => Some(rocready_isa::LDS_APERTURE),
        "src_shared_limit" => Some(rocready_isa::LDS_APERTURE | 0xffff_ffff),
        "src_private_base" => Some(rocready_isa::SCRATCH_APERTURE),
        "src_private_limit" => Some(rocready_isa::SCRATCH_APERTURE | 0xffff_ffff),
        _ => None,
    };
    if let Some(bits) = named.or_else(|| hexadecimal(constant)).or_else(|| Some(constant.parse::<i64>().ok()? as u64)) {
        let sign_extended = [bits as i16 as u32 as u64, bits as i32 as u64];
        return [bits, bits & 0xffff, bits & 0xffff_ffff, bits << 32].into_iter().chain(sign_extended).collect();
    }
    let Ok(value) = constant.parse::<f64>() else { return Vec::new() };
    let single = u64::from((value as f32).to_bits());
    let halves = [f16::from_f64(value).to_bits(), bf16::from_bits((single >> 16) as u16).to_bits(), single as u16];
    halves.map(u64::from).into_iter().chain([single, value.to_bits()]).collect()
}

struct Line {
    operands: Vec<Word>,
    modifiers: Vec<(String, String)>,
}

impl Line {
    fn parse(text: &str) -> Self {
        let mut depth = 0;
        let ends_a_word = |letter: char| {
            depth += i32::from(matches!(letter, '(' | '[')) - i32::from(matches!(letter, ')' | ']'));
            depth == 0 && (letter == ',' || letter.is_whitespace())
        };
        let mut line = Self { operands: Vec::new(), modifiers: Vec::new() };
        for word in text.split(ends_a_word).filter(|word| !word.is_empty() && !IGNORED.contains(word)).skip(1) {
            match word.split_once(':').filter(|(name, _)| !name.contains('[')) {
                Some((name, value)) => line.modifiers.push((name.into(), value.into())),
                None if word.starts_with("hwreg") => {}
                None if matches!(word, "clamp" | "offen" | "idxen" | "row_mirror" | "row_half_mirror") => {
                    line.modifiers.push((word.into(), "1".into()));
                }
                None => line.operands.push(Word::parse(word)),
            }
        }
        line
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.modifiers.iter().find(|modifier| modifier.0 == name).map(|modifier| modifier.1.as_str())
    }

    fn number(&self, name: &str) -> Option<i64> {
        let text = self.get(name)?;
        text.parse().ok().or(hexadecimal(text).map(|bits| bits as i64))
    }

    fn item(&self, name: &str, index: usize) -> Option<i64> {
        self.get(name)?.trim_matches(['[', ']']).split(',').nth(index)?.parse().ok()
    }

    fn in_our_words(mut self, name: &str) -> Vec<Word> {
        let mut words = std::mem::take(&mut self.operands);
        self.select_parts(name, &mut words);
        let (mut offset, mut second) = (self.number("offset").unwrap_or(0), 0);
        if ["2_b", "2st64", "2_rtn", "2addr"].iter().any(|mark| name.starts_with("ds_") && name.contains(mark)) {
            let step = if name.ends_with("64") { 8 } else { 4 }
                * if name.contains("st64") || name.contains("stride64") { 64 } else { 1 };
            [offset, second] = ["offset0", "offset1"].map(|name| step * self.number(name).unwrap_or(0));
        }
        if name.starts_with("s_load") || name.starts_with("s_buffer") {
            if let Some(immediate) = hexadecimal(&words[2].core) {
                (offset, words[2]) = (if words[2].neg { -1 } else { 1 } * immediate as i64, Word::plain("0".into()));
            }
        } else if name == "ds_swizzle_b32" {
            offset = 0;
        } else if name == "s_getreg_b32" {
            words.truncate(1);
        }
        let scale = self.number("mul").map(|factor| factor as f64).or(self.get("div").map(|_| 0.5));
        let mut more: Vec<String> = ["idxen", "offen", "clamp"]
            .iter()
            .filter(|flag| self.get(flag).is_some())
            .map(|flag| (*flag).into())
            .collect();
        more.extend(scale.map(|factor| format!("mul:{factor}")));
        more.extend((offset != 0).then(|| format!("offset:{offset}")));
        more.extend((second != 0).then(|| format!("offset1:{second}")));
        // An f64 product has no lane pattern.
        let controls = ["cbsz", "abid", "blgp"].into_iter().filter(|it| *it != "blgp" || !name.contains("f64"));
        // There they give the formats, which show in the widths of the operands.
        let controls = controls.filter(|_| !name.ends_with("f8f6f4"));
        more.extend(controls.filter_map(|control| Some(format!("{control}:{}", self.get(control)?))));
        more.extend(self.dpp());
        if name.contains("permlane") && name.contains("16") && !name.contains("swap") {
            more.push(format!("op_sel:{}", self.get("op_sel").unwrap_or("[0,0]")));
        }
        words.into_iter().chain(more.into_iter().map(Word::plain)).collect()
    }

    /// Turns the modifiers that pick parts of registers into suffixes.
    fn select_parts(&self, name: &str, words: &mut [Word]) {
        let bit = |list: &str, index: usize| self.item(list, index).map(|bit| bit == 1);
        let is_set = |list: &str, index: usize| bit(list, index).unwrap_or(false);
        let half = |high: bool| if high { "h" } else { "l" };
        let sdwa = |name: &str| match self.get(name)? {
            "DWORD" => None,
            "WORD_0" => Some(".l".to_owned()),
            "WORD_1" => Some(".h".to_owned()),
            byte => Some(byte.replace("BYTE_", ".b")),
        };
        // LLVM prints op_sel even for an operand of 32 bits, where it does nothing.
        let has_whole_result = [
            "pknorm", "pk_norm", "pack", "32_u16", "32_i16", "32_f16", "align", "pk_f16_", "pk_bf16_", "pk_f32_",
            "cvt_f32_",
        ]
        .iter()
        .any(|mark| name.contains(mark));
        let has_whole_source = |index: usize| match name {
            "v_alignbit_b32" | "v_alignbyte_b32" => index < 2,
            "v_mad_u32_u16" | "v_mad_i32_i16" => index == 2,
            "v_dot2_f16_f16" | "v_dot2_bf16_bf16" => index < 2,
            _ if name.contains("scalef32") => index > 0 || name.ends_with("16") || name.ends_with("32"),
            _ => name.contains("ashr_pk") || name.ends_with("_f32") || name == "v_sat_pk_u8_i16",
        };
        let has_carry = name.contains("_co_");
        if ["permlane", "wmma", "mfma"].iter().any(|mark| name.contains(mark)) {
            return;
        }
        let is_byte = |ty: &str| if name.contains("_pk_") { ty == "fp4" } else { ty == "fp8" || ty == "bf8" };
        let byte = |first: usize| {
            let byte = u8::from(is_set("op_sel", first)) + 2 * u8::from(is_set("op_sel", first + 1));
            self.number("byte_sel").unwrap_or(byte.into())
        };
        match name.rsplit('_').collect::<Vec<_>>()[..] {
            [_, to, .., "cvt", "v"] if is_byte(to) => return words[0].suffix = format!(".b{}", byte(2)),
            [from, to, .., "cvt", "v"] if is_byte(from) && self.get("src0_sel").is_none() => {
                words[1].suffix = if byte(0) > 0 { format!(".b{}", byte(0)) } else { String::new() };
                words[0].suffix = if to == "f16" && !name.contains("_pk_") && is_set("op_sel", 2) {
                    ".h".into()
                } else {
                    String::new()
                };
                return;
            }
            _ => {}
        }
        // gfx11's v_cmpx names no destination.
        let destinations = usize::from(!name.starts_with("v_cmpx") || words.len() > 2) + usize::from(has_carry);
        let (destinations, sources) = words.split_at_mut(destinations.min(words.len()));
        let is_dot = matches!(name, "v_dot2_f32_f16" | "v_dot2_f32_bf16" | "v_dot2_i32_i16" | "v_dot2_u32_u16");
        let is_packed = name.starts_with("v_pk_") && !matches!(name, "v_pk_mov_b32" | "v_pk_fmac_f16");
        for (index, word) in sources.iter_mut().enumerate() {
            if is_packed || is_dot && index < 2 {
                let sign = |list| if is_set(list, index) { "-" } else { "" };
                let (low, high) = (half(is_set("op_sel", index)), half(bit("op_sel_hi", index).unwrap_or(true)));
                word.suffix = format!(".{}{low}{}{high}", sign("neg_lo"), sign("neg_hi"));
            } else if is_dot {
                word.neg = is_set("neg_lo", index);
            } else if name.contains("_mix") {
                word.suffix = if is_set("op_sel_hi", index) {
                    format!(".{}.f16", half(is_set("op_sel", index)))
                } else {
                    String::new()
                };
            } else if let Some(part) = sdwa(&format!("src{index}_sel")) {
                word.suffix = part + if word.sext { ".sext" } else { "" };
            } else if is_set("op_sel", index) && !has_whole_source(index) || name == "s_cvt_hi_f32_f16" {
                word.suffix = ".h".into();
            }
        }
        if let Some(part) = sdwa("dst_sel") {
            let rest = self.get("dst_unused").unwrap_or_default().replace("UNUSED_", ".").replace(".PRESERVE", "");
            destinations[0].suffix = part + &rest.to_lowercase();
        } else if name == "v_fma_mixhi_f16" || is_set("op_sel", sources.len()) && !has_whole_result {
            destinations[0].suffix = ".h".into();
        }
    }

    /// A DPP control, as the lane that each lane reads.
    fn dpp(&self) -> Vec<String> {
        let source = |lane: i64| {
            let (row, column) = (lane / 16 * 16, lane % 16);
            let in_row = |column: i64| (0..16).contains(&column).then_some(row + column);
            self.modifiers.iter().find_map(|(name, value)| {
                let count = value.parse::<i64>().unwrap_or(0);
                Some(match name.as_str() {
                    "quad_perm" => Some(lane / 4 * 4 + self.item(name, lane as usize % 4)?),
                    "dpp8" => Some(lane / 8 * 8 + self.item(name, lane as usize % 8)?),
                    "row_shl" => in_row(column + count),
                    "row_shr" => in_row(column - count),
                    "row_ror" => in_row((column - count).rem_euclid(16)),
                    "row_mirror" => in_row(15 - column),
                    "row_half_mirror" => Some(lane / 8 * 8 + 7 - lane % 8),
                    "row_share" | "row_newbcast" => in_row(count),
                    "row_xmask" => in_row(column ^ count),
                    "row_bcast" if count == 15 => (row > 0).then_some(row - 1),
                    "row_bcast" => (lane > 31).then_some(31),
                    "wave_shl" => Some(lane + 1).filter(|lane| *lane < 64),
                    "wave_shr" => Some(lane - 1).filter(|lane| *lane >= 0),
                    "wave_rol" => Some((lane + 1) % 64),
                    "wave_ror" => Some((lane + 63) % 64),
                    _ => return None,
                })
            })
        };
        let Some(from) = (0..64).map(source).collect::<Option<Vec<_>>>() else { return Vec::new() };
        let from: Vec<_> = from.iter().map(|lane| lane.map_or("-".into(), |lane| lane.to_string())).collect();
        let [rows, banks] = ["row_mask", "bank_mask"].map(|name| self.number(name).unwrap_or(15));
        let lanes = (0..64).filter(|lane| rows >> (lane / 16) & 1 == 1 && banks >> (lane % 16 / 4) & 1 == 1);
        let mut words = vec![
            format!("from:[{}]", from.join(",")),
            format!("lanes:{:#x}", lanes.map(|lane| 1_u64 << lane).sum::<u64>()),
        ];
        words.extend(self.get("bound_ctrl").or(self.get("dpp8")).map(|_| "bound_ctrl:1".into()));
        words.extend(self.get("fi").map(|_| "fi:1".into()));
        words
    }
}
