# clang 22, ROCm 7's headers and the HIP runtime, laid out as a ROCm installation is.
system ca-certificates g++ make libedit2 libffi8 libxml2 libz3-4 libzstd1 zlib1g

once "clang 22" unpack . bookworm-security clang-22 clang-tools-22 lld-22 llvm-22 libclang-common-22-dev libclang-cpp22 libllvm22 \
  libclang-rt-22-dev
once "OpenMP's headers" unpack . bookworm-security libomp-22-dev
once "OpenMP for the host" unpack . bookworm libomp5-19
# Experimental keeps only its newest version of a package, so none is pinned.
once "ROCm's headers and the HIP runtime" unpack . experimental rocm-device-libs-22 librocm-core-dev \
  libamdhip64-{7,dev} libamd-comgr{3,-dev} libhsa-runtime{64-1,-dev} \
  lib{hipcub,rocprim,rocthrust,hipblas,hipblas-common,hipblaslt,hipfft,hiprand,rocrand,hipsparse,hipsolver,rccl,roctx}-dev
once "the C library that the runtime needs" unpack mock/trixie trixie libc6 libgcc-s1 libstdc++6

# HIP 7.2 needs a newer C library than Debian 12's, so whatever links it gets Debian 13's, loader and all. This is done in
# the linker, since a build may link with any compiler. An RPATH, unlike a RUNPATH, also serves the libraries that HIP loads.
wrapper linker/ld <<'END'
own=$dir/usr/lib/x86_64-linux-gnu newer=$dir/mock/trixie/usr/lib/x86_64-linux-gnu llvm=$dir/usr/lib/llvm-22/lib
[[ ! -d $dir/mock/sid ]] || newer=$dir/mock/sid/usr/lib/x86_64-linux-gnu
words=" $* "
for word; do [[ $word != @* ]] || words+=" $(tr '\n"' '  ' <"${word#@}") "; done
[[ $words == *" -lamdhip64 "* || $words == *"$dir/"@(usr/|)lib/*libamdhip64.so* ]] && [[ $words != *" -r "* ]] || exec /usr/bin/ld "$@"
exec /usr/bin/ld "$@" -L"$own" -L"$llvm" --allow-shlib-undefined --disable-new-dtags -rpath "$newer:$own:$llvm" \
  --dynamic-linker="$newer/ld-linux-x86-64.so.2" "$llvm/clang/22/lib/linux/libclang_rt.builtins-x86_64.a"
END
wrapper bin/clang++ <<'END'
LD_LIBRARY_PATH=$dir/usr/lib/x86_64-linux-gnu:$dir/usr/lib/llvm-22/lib exec "$dir/usr/lib/llvm-22/bin/clang++" "$@"
END
wrapper bin/amdclang++ <<'END'
# With no HIP source beside it, clang takes a GPU and -fopenmp for OpenMP offload, which this toolchain does not have.
if [[ " $* " == *" -fopenmp"* && " $* " != *" "@(-x?( )hip|-fgpu-rdc|*.hip)" "* ]]; then
  for arg; do
    shift
    [[ $arg == --offload-arch=* ]] || set -- "$@" "$arg"
  done
fi
exec "$dir/bin/clang++" --start-no-unused-arguments --rocm-path="$dir/usr" -B"$dir/linker" -L"$dir/usr/lib/x86_64-linux-gnu" \
  -L"$dir/usr/lib/llvm-22/lib" --rocm-device-lib-path="$dir/usr/lib/llvm-22/lib/clang/22/amdgcn/bitcode" --end-no-unused-arguments "$@"
END
# As AMD's hipcc does, it reads .cu and C++ files as HIP and .c files as C, and links the runtime.
# Without -isystem, the older headers of a system HIP would win over --rocm-path.
wrapper bin/hipcc <<'END'
language= has_cpp= runtime=() args=(-O2)
for arg; do
  case $arg in
    -x*) language=given has_cpp=1 runtime=(-lamdhip64) ;;
    -*) ;;
    *.cu | *.hip | *.cpp | *.cc | *.cxx | *.C) has_cpp=1 runtime=(-lamdhip64) ;;
    *.*) runtime=(-lamdhip64) ;;
  esac
done
[[ " $* " != *" -no-hip-rt "* ]] || runtime=()
for arg; do
  if [[ $language || ${args[-1]} == -@(o|include|MF|MT) ]]; then args+=("$arg")
  elif [[ $arg == [^-]*.@(cu|cpp|cc|cxx|C) ]]; then args+=(-x hip "$arg" -x none)
  elif [[ $arg == [^-]*.c ]]; then args+=(-x c "$arg" -x none)
  elif [[ $has_cpp || $arg != ?(-)-std=*++* ]]; then args+=("$arg")
  fi
done
exec "$dir/bin/amdclang++" -Wno-unused-command-line-argument -isystem "$dir/usr/include" "${args[@]}" "${runtime[@]}"
END
ln -sfn usr/include "$dir/include"
ln -sfn "$lib" "$dir/lib"
# CMake before 3.28 looks for the HIP language's package in lib/cmake only.
mkdir -p "$dir/usr/lib/cmake/hip-lang"
echo "include([[$dir/$lib/cmake/hip-lang/hip-lang-config.cmake]])" >"$dir/usr/lib/cmake/hip-lang/hip-lang-config.cmake"
