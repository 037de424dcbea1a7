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
# A program also gets the runtime through a shared library of its own project.
links_hip() {
  local word folder folders=() libraries=()
  [[ $words != *" -lamdhip64 "* && $words != *"$dir/"@(usr/|)lib/*libamdhip64.so* ]] || return 0
  set -f
  for word in $words; do [[ $word != -L* || $word == -L/@(usr/|)lib* ]] || folders+=("${word#-L}"); done
  for word in $words; do
    [[ $word != [^-]*.so?(.*) || $word == /@(usr/|)lib* ]] || libraries+=("$word")
    [[ $word != -l* ]] || for folder in "${folders[@]}"; do libraries+=("$folder/lib${word#-l}.so"); done
  done
  grep -qsaF libamdhip64.so /dev/null "${libraries[@]}"
}
links_hip && [[ $words != *" -r "* ]] || exec /usr/bin/ld "$@"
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
# Builds read HIP's release from this line.
[[ " $* " != *" --version "* ]] ||
  echo "HIP version: $(sed -En 's/^#define HIP_VERSION_(MAJOR|MINOR|PATCH) //p' "$dir/usr/include/hip/hip_version.h" | paste -sd.)-0"
language= has_cpp= runtime=() args=(-O2 ${HIPCC_COMPILE_FLAGS_APPEND-})
for arg; do
  case $arg in
    -x*) language=given has_cpp=1 runtime=(-lamdhip64) ;;
    -*) ;;
    *.cu | *.hip | *.cpp | *.cc | *.cxx | *.C) has_cpp=1 runtime=(-lamdhip64) ;;
    *.*) runtime=(-lamdhip64) ;;
  esac
done
[[ " $* " != *" -no-hip-rt "* ]] || runtime=()
[[ " $* " != *" -fgpu-rdc "* || " $* " == *" -"[cES]" "* ]] || args+=(--hip-link)
for arg; do
  if [[ $language || ${args[-1]} == -@(o|include|MF|MT) ]]; then args+=("$arg")
  elif [[ $arg == [^-]*.@(cu|cpp|cc|cxx|C) ]]; then args+=(-x hip "$arg" -x none)
  elif [[ $arg == [^-]*.c ]]; then args+=(-x c "$arg" -x none)
  elif [[ $has_cpp || $arg != ?(-)-std=*++* ]]; then args+=("$arg")
  fi
done
exec "$dir/bin/amdclang++" -Wno-unused-command-line-argument -isystem "$dir/usr/include" "${args[@]}" "${runtime[@]}"
END

# A program that is linked already, such as Python, has Debian 12's C library. It gets copies of the runtime that take the
# few newer functions from a small library, which hands all others on to the system's.
loadable() {
  local out=$dir/loadable name file version
  unpack mock/bookworm bookworm patchelf
  rm -rf "$out" && mkdir "$out"
  cp -L "$dir/$lib"/lib{amdhip64.so.7,amd_comgr.so.3} "$out"
  for version in $(objdump -p "$out"/* | grep -Eo '(GLIBC|GLIBCXX|CXXABI)_[A-Z0-9_.]+' | sort -u | grep -vx 'GLIBC_2.38\|GLIBCXX_3.4.32'); do
    echo "$version {};"
  done >"$scratch/versions"
  echo 'GLIBC_2.38 { __isoc23_*; }; GLIBCXX_3.4.32 { _ZSt21ios_base_library_initv; };' >>"$scratch/versions"
  g++ -x c -shared -fPIC -O1 -Wl,--version-script="$scratch/versions",--no-as-needed - -lstdc++ -lm -o "$out/libnewer.so" <<'END'
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#define NEWER(name) __typeof__(name(0, 0, 0)) __isoc23_##name(const char* text, char** end, int base) { return name(text, end, base); }
NEWER(strtol) NEWER(strtoul) NEWER(strtoll) NEWER(strtoull)
int __isoc23_sscanf(const char* text, const char* format, ...) {
  va_list rest;
  va_start(rest, format);
  int count = vsscanf(text, format, rest);
  va_end(rest);
  return count;
}
void _ZSt21ios_base_library_initv(void) {}
END
  for file in "$out"/libamd*; do
    for name in libc.so.6 libstdc++.so.6; do "$dir/mock/bookworm/usr/bin/patchelf" --replace-needed $name libnewer.so "$file"; done
    "$dir/mock/bookworm/usr/bin/patchelf" --force-rpath --set-rpath "$out:$dir/$lib:$dir/usr/lib/llvm-22/lib" "$file"
  done
  ln -s libamdhip64.so.7 "$out/libamdhip64.so"
}
once "a HIP runtime that Python can load" loadable

ln -sfn usr/include "$dir/include"
ln -sfn "$lib" "$dir/lib"
# CMake before 3.28 looks for the HIP language's package in lib/cmake only.
mkdir -p "$dir/usr/lib/cmake/hip-lang"
echo "include([[$dir/$lib/cmake/hip-lang/hip-lang-config.cmake]])" >"$dir/usr/lib/cmake/hip-lang/hip-lang-config.cmake"
