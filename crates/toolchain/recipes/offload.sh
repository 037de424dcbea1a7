# clang 19 with OpenMP offload, as `ompcc`, and rocminfo.
once "clang 19 and rocminfo" unpack mock/bookworm bookworm rocminfo \
  clang-19 clang-tools-19 lld-19 llvm-19 libclang-common-19-dev libclang-cpp19 libllvm19 libomp-19-dev libomp5-19
# These are the newest that clang 19 can read.
once "its device libraries" unpack mock/trixie trixie rocm-device-libs-17

wrapper bin/ompcc <<'END'
llvm=$dir/mock/bookworm/usr/lib/llvm-19 libraries=$dir/mock/bookworm/usr/lib/x86_64-linux-gnu
PATH=$llvm/bin:$PATH LD_LIBRARY_PATH=$libraries:$llvm/lib exec "$llvm/bin/clang" -O2 -fopenmp "$@" --start-no-unused-arguments \
  --rocm-device-lib-path="$dir/mock/trixie/usr/lib/llvm-17/lib/clang/17/amdgcn/bitcode" \
  -L"$llvm/lib" -Wl,--disable-new-dtags -Xlinker -rpath="$llvm/lib:$libraries" --end-no-unused-arguments
END
# LLVM's offload libraries look for LLVM only beside themselves.
ln -sf "$dir/mock/bookworm/$lib/libLLVM.so.19.1" "$dir/mock/bookworm/usr/lib/llvm-19/lib/"
ln -sf "$dir/mock/bookworm/usr/bin/rocminfo" "$dir/bin/rocminfo"
