# An interpreter with a CPU build of PyTorch, Triton and pytest. PyPI's PyTorch is a CUDA build, so it comes from conda-forge.
from_pypi() {
  PIP_ROOT_USER_ACTION=ignore "$dir/python/bin/python" -m pip -q --disable-pip-version-check --no-cache-dir install "$@"
}

once "Python and PyTorch" conda python "pytorch ==2.14.1 cpu*" numpy pytest pip setuptools wheel ninja
once "Triton" from_pypi triton==3.9.0
once "expecttest, which PyTorch's own TestCase imports" from_pypi expecttest==0.3.0
