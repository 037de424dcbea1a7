//! Where an FP8 type does harm. PyTorch and JAX convert every format by value on every GPU, so storing and widening are
//! sound. Matrix hardware and kernels are what read the bits.

use rocready_core::is_one_of;
use rocready_syntax::guard::Truth;
use rocready_syntax::python::flow::{Flow, Kind, Node, Owner, Passed, Step};
use rocready_syntax::python::{Site, accelerators, is_for_people};

use crate::python::flow::{Called, End, Fate, Outcome, Policy, follow};
use crate::python::view::View;

/// Libraries whose functions, but for products and kernels, only make, move or convert arrays.
const ARRAY_LIBRARIES: [&str; 7] = ["torch", "jax", "numpy", "ml_dtypes", "einops", "safetensors", "chex"];
/// Where they hand arrays to kernels.
const KERNELS: [&str; 6] = ["torch.ops", "torch._C", "triton", "jax.experimental.pallas", "jax.ffi", "jax._src.cudnn"];
const PRODUCTS: &str = "mm bmm addmm matmul linear einsum dot dot_general tensordot ragged_dot ragged_dot_general \
    _grouped_mm dot_product_attention conv_general_dilated";
/// Functions and methods whose results hold neither the type nor a value of it.
const READERS: &str = "float half bfloat16 double int long bool dequantize item tolist numpy size numel nelement dim stride \
    element_size is_contiguous is_floating_point finfo iinfo copy_ isinstance issubclass issubdtype len str repr hash id \
    hasattr format save save_file equal allclose count index";
/// Functions of Diffusers, Transformers, Accelerate and torchao that keep weights in a type, or only count their bytes.
const STORERS: &str = "enable_layerwise_casting apply_layerwise_casting attach_layerwise_casting_hooks from_pretrained \
    from_single_file load_state_dict set_module_tensor_to_device infer_auto_device_map compute_module_sizes \
    Float8WeightOnlyConfig float8_weight_only";
/// Methods that take a type, and give a tensor of it.
const MAKERS: &str = "to type astype view new_empty new_zeros new_ones new_full new_tensor";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Form {
    /// Values of the type, and not the type itself.
    is_tensor: bool,
    /// Whether it was one row of a table of types, from which the project's users pick.
    is_listed: bool,
}

struct Fp8<'v, 'a>(&'v View<'a>);

/// What the type that is named at `site` comes to, unless that is harmless.
pub fn harm(view: &View, site: &Site) -> Option<Outcome> {
    follow(view, site.span, Form { is_tensor: false, is_listed: false }, &Fp8(view))
}

impl Policy for Fp8<'_, '_> {
    type Form = Form;

    fn gets_to(&self, file: usize, _: &Flow, node: &Node) -> bool {
        self.0.runs_in(file, &node.site) != Truth::No
    }

    fn step(&self, form: Form, step: &Step, to: &Node) -> Option<Form> {
        match (step, &to.kind) {
            (Step::List, _) => Some(Form { is_listed: true, ..form }),
            (Step::Take(_) | Step::Compute, _) if form.is_tensor => Some(form),
            (Step::Member, Kind::Read { of, .. }) if &*of.word == "dtype" => Some(Form { is_tensor: false, ..form }),
            (Step::Member, Kind::Read { of, .. }) if is_one_of(&of.word, "T mT data weight value") => Some(form),
            _ => None,
        }
    }

    fn call(&self, form: Form, called: &Called, passed: &Passed) -> Option<Fate<Form>> {
        let (word, tensor) = (&*called.callee.word, Form { is_tensor: true, ..form });
        let is_scaled_product = word.contains("scaled_") && ["mm", "matmul", "dot"].iter().any(|it| word.contains(it));
        let is_method = called.callee.owner == Owner::Unknown;
        let is_builtin = called.callee.owner == Owner::Nothing && !called.origin.contains('.');
        let is_of_arrays = called.is_from(&ARRAY_LIBRARIES);
        Some(match passed {
            _ if accelerators::is_in_their_library(&called.origin) => Fate::Harmless,
            _ if called.call.is_launch => Fate::Harmful,
            // JAX's types convert when they are called, and a module that was cast widens its weights or fails anywhere.
            Passed::Callee if form.is_tensor => Fate::Harmless,
            Passed::Callee => Fate::Becomes(tensor),
            _ if is_one_of(word, STORERS) && self.0.flows.callees(called.file, called.call).is_empty() => {
                Fate::Harmless
            }
            _ if (is_of_arrays && is_scaled_product)
                || ((is_of_arrays || *passed == Passed::Receiver) && is_one_of(word, PRODUCTS)) =>
            {
                Fate::Harmful
            }
            _ if called.is_from(&KERNELS) && !called.is_from(&["torch.ops.aten", "torch.ops.prims"]) => Fate::Harmful,
            _ if is_for_people(word) || word.starts_with("assert") => Fate::Harmless,
            _ if (is_method || is_builtin || is_of_arrays) && is_one_of(word, READERS) => Fate::Harmless,
            Passed::Receiver
                if word == "type_as" || (word != "view" && is_one_of(word, MAKERS) && called.call.names_a_type) =>
            {
                Fate::Harmless
            }
            // Even `view(torch.uint8)` keeps the bits, which a kernel may read.
            Passed::Receiver => Fate::Becomes(form),
            _ if is_of_arrays || (is_method && (word == "type_as" || is_one_of(word, MAKERS))) => Fate::Becomes(tensor),
            _ => return None,
        })
    }

    fn minds(&self, form: Form, end: &End, is_contained: bool) -> bool {
        match end {
            End::Call(_) | End::Product => true,
            End::Picks(_) | End::Refusal => false,
            _ if form.is_listed => false,
            End::Stored(_) => !form.is_tensor,
            // Types in a container are a table.
            End::Leaves(_) => form.is_tensor || !is_contained,
            End::Lost(_) => true,
        }
    }
}
