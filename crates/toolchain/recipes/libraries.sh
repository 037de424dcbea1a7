# ROCm's math libraries. Their kernels for every GPU make them large.
once "rocBLAS and hipBLAS" unpack . experimental librocblas{5,-dev} libhipblas3 libhipblaslt1 librocsolver{0,-dev} libroctx64-4
once "rocFFT and hipFFT" unpack . experimental librocfft{0,-dev} libhipfft0 libhiprtc7 libhiprtc-builtins7
once "rocRAND and hipRAND" unpack . experimental librocrand1 libhiprand1
once "rocSPARSE and hipSPARSE" unpack . experimental librocsparse{1,-dev} libhipsparse4
# They are built for a still newer C library than the runtime is. The linker takes this one once it is there.
once "the libraries that these need" unpack mock/sid sid libc6 libgcc-s1 libstdc++6 libfmt11
# This helper cannot start with Debian 12's C library. Without it, rocFFT compiles its kernels in the calling process.
rm -f "$dir/$lib"/rocfft/*/rocfft_rtc_helper
