# An interpreter with a CPU build of PyTorch, Triton and pytest. PyPI's PyTorch is a CUDA build, so it comes from conda-forge.
triton() {
  PIP_ROOT_USER_ACTION=ignore "$dir/python/bin/python" -m pip -q --disable-pip-version-check --no-cache-dir install "triton==$1"
}

once "Python and PyTorch" conda python "pytorch ==2.14.1 cpu*" numpy pytest pip setuptools wheel ninja
once "Triton" triton 3.9.0
