//! Textures, surfaces and graphics interop, which the data-centre GPUs lack in part or whole.

use rocready_core::Verdict;
use rocready_knowledge::gpus::Textures;

use super::{Check, Run, Words};
use crate::Rule;
use crate::cpp::unit::Unit;
use crate::rule::rule;
use rocready_core::lists;

static TEXTURES: Rule = rule!("texture-hardware");
static INTEROP: Rule = rule!("graphics-interop");
pub const CHECK: Check = Check {
    rules: &[&TEXTURES, &INTEROP],
    words: Words::Listed(&[ACCESSES, CREATIONS, FRAGILE, GRAPHICS]),
    run: Run::AtEach(check),
};

const ACCESSES: &str = "tex1D tex1Dfetch tex1DGrad tex1DLod tex1DLayered tex1DLayeredGrad tex1DLayeredLod tex2D tex2Dgather \
    tex2DGrad tex2DLod tex2DLayered tex2DLayeredGrad tex2DLayeredLod tex3D tex3DGrad tex3DLod texCubemap texCubemapGrad \
    texCubemapLod texCubemapLayered texCubemapLayeredGrad texCubemapLayeredLod surf1Dread surf1Dwrite surf2Dread \
    surf2Dwrite surf3Dread surf3Dwrite surf1DLayeredread surf1DLayeredwrite surf2DLayeredread surf2DLayeredwrite \
    surfCubemapread surfCubemapwrite surfCubemapLayeredread surfCubemapLayeredwrite";
const CREATIONS: &str = "cudaCreateTextureObject cudaCreateSurfaceObject cuTexObjectCreate cudaBindTexture cudaBindTexture2D \
    cudaBindTextureToArray hipCreateTextureObject hipCreateSurfaceObject";
const FRAGILE: &str = "cudaFilterModeLinear hipFilterModeLinear cudaResourceTypePitch2D hipResourceTypePitch2D";
const GRAPHICS: &str = "cudaGraphicsGLRegisterBuffer cudaGraphicsGLRegisterImage cuGraphicsGLRegisterBuffer \
    cuGraphicsGLRegisterImage cudaGLGetDevices hipGraphicsGLRegisterBuffer hipGraphicsGLRegisterImage";

fn check(unit: &Unit, at: usize, word: &str) {
    let (code, gpu, gfx) = (unit.code, unit.target.gpu, unit.gfx());
    let is_call = code.call_bracket(at).is_some();
    if code.is_member(at) || code.path_start(at) < at || !unit.declarations(word, at).is_empty() {
        return;
    }
    if lists(GRAPHICS, word) {
        if gpu.is_cdna() && is_call {
            let message = format!("`{word}` shares memory with OpenGL, and {gfx} has no graphics pipeline.");
            let advice = "Copy the result through host memory, or run the display on a Radeon GPU.";
            unit.report(unit.hit(&INTEROP, Verdict::Blocker, code.call(at), message, advice));
        }
        return;
    }
    let plain_loads = "Read from global memory, and do the filtering and the border handling in code.";
    let hit =
        |verdict, message: String, advice: &'static str| unit.hit(&TEXTURES, verdict, code.call(at), message, advice);
    unit.report(match gpu.textures {
        _ if lists(ACCESSES, word) && unit.is_macro(at) => return,
        Textures::None if is_call => {
            hit(Verdict::Blocker, format!("`{word}` needs image instructions, and {gfx} has none."), plain_loads)
        }
        Textures::Partial if word.ends_with("Linear") => {
            hit(Verdict::Risk, format!("{gfx} refuses linear filtering on textures of floats."), plain_loads).likely()
        }
        Textures::Partial if word.starts_with("surf") && word.contains("Layered") => hit(
            Verdict::Risk,
            format!("On {gfx} every layer of a layered surface reads as the last one written."),
            "Use a 3D array, or plain global memory.",
        ),
        Textures::Partial if word.ends_with("Pitch2D") && !unit.mentions("MallocPitch") => hit(
            Verdict::Risk,
            format!("{gfx} needs the pitch of a texture to be a multiple of 256 bytes."),
            "Allocate it with `cudaMallocPitch`.",
        )
        .likely(),
        _ => return,
    });
}
