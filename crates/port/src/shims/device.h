// Device intrinsics that HIP lacks, or gives other values for. Each is a template, so that a plain function of the same name goes before it.
//! device
//@ __CUDA_ARCH__
constexpr int __CUDA_ARCH__ = 0;  // for messages that print it; no macro, so `#if` does not see it
//@ __trap
template <int = 0> [[noreturn]] __host__ __device__ void __trap() { __builtin_trap(); }
//@ __brkpt
template <int = 0> __device__ void __brkpt() { __builtin_debugtrap(); }
//@ __nanosleep
// Like CUDA's, it promises no exact time. One step is about 64 clock cycles.
template <int = 0> __device__ void __nanosleep(unsigned nanoseconds) {
  for (unsigned slept = 0; slept < nanoseconds && slept < 1000000; slept += 64) __builtin_amdgcn_s_sleep(1);
}
//@ cudaGridDependencySynchronize
template <int = 0> __device__ void cudaGridDependencySynchronize() {}  // the kernel before has always ended
//@ cudaTriggerProgrammaticLaunchCompletion
template <int = 0> __device__ void cudaTriggerProgrammaticLaunchCompletion() {}  // the next kernel always waits
//@ __isShared __isLocal __isGlobal
#ifdef __HIP_DEVICE_COMPILE__
template <int = 0> __device__ unsigned __isShared(const void* at) { return __builtin_amdgcn_is_shared(at); }
template <int = 0> __device__ unsigned __isLocal(const void* at) { return __builtin_amdgcn_is_private(at); }
#else
template <int = 0> __device__ unsigned __isShared(const void*);
template <int = 0> __device__ unsigned __isLocal(const void*);
#endif
template <int = 0> __device__ unsigned __isGlobal(const void* at) { return !__isShared(at) && !__isLocal(at); }
//@ min
// clang's `min` of a signed and an unsigned integer is a double. The brackets keep a macro of that name away.
template <int = 0> __device__ unsigned (min)(int a, unsigned b) { return unsigned(a) < b ? a : b; }
template <int = 0> __device__ unsigned (min)(unsigned a, int b) { return a < unsigned(b) ? a : b; }
template <int = 0> __device__ size_t (min)(long a, size_t b) { return size_t(a) < b ? a : b; }
template <int = 0> __device__ size_t (min)(size_t a, long b) { return a < size_t(b) ? a : b; }
template <int = 0> __device__ unsigned long long (min)(long long a, unsigned long long b) { return size_t(a) < b ? a : b; }
template <int = 0> __device__ unsigned long long (min)(unsigned long long a, long long b) { return a < size_t(b) ? a : b; }
//@ max
// clang's `max` of a signed and an unsigned integer is a double. The brackets keep a macro of that name away.
template <int = 0> __device__ unsigned (max)(int a, unsigned b) { return unsigned(a) > b ? a : b; }
template <int = 0> __device__ unsigned (max)(unsigned a, int b) { return a > unsigned(b) ? a : b; }
template <int = 0> __device__ size_t (max)(long a, size_t b) { return size_t(a) > b ? a : b; }
template <int = 0> __device__ size_t (max)(size_t a, long b) { return a > size_t(b) ? a : b; }
template <int = 0> __device__ unsigned long long (max)(long long a, unsigned long long b) { return size_t(a) > b ? a : b; }
template <int = 0> __device__ unsigned long long (max)(unsigned long long a, long long b) { return a > size_t(b) ? a : b; }
//@ __tanhf
#define __tanhf tanhf  // the C library has the name, but for the host alone
//@ rocready_same
template <class T> struct rocready_same { using type = T; };
//@ rocready_load_afresh
// Goes past the compute unit's own cache, so that it sees what other blocks wrote.
template <class T> __device__ T rocready_load_afresh(const T* at) {
  using Part = std::conditional_t<alignof(T) % 4 == 0, unsigned, unsigned char>;
  Part parts[sizeof(T) / sizeof(Part)];
  for (unsigned i = 0; i < sizeof(T) / sizeof(Part); i++) parts[i] = reinterpret_cast<const volatile Part*>(at)[i];
  T value;
  __builtin_memcpy(static_cast<void*>(&value), parts, sizeof(T));
  return value;
}
//@ atomicAdd & float2 float4
// Each element is added atomically on its own, as in CUDA.
template <int = 0> __device__ float2 atomicAdd(float2* at, float2 value) {
  float* each = reinterpret_cast<float*>(at);
  return make_float2(atomicAdd(each, value.x), atomicAdd(each + 1, value.y));
}
template <int = 0> __device__ float4 atomicAdd(float4* at, float4 value) {
  float* each = reinterpret_cast<float*>(at);
  return make_float4(atomicAdd(each, value.x), atomicAdd(each + 1, value.y), atomicAdd(each + 2, value.z), atomicAdd(each + 3, value.w));
}
//@ atomicAnd
template <int = 0> __device__ long long atomicAnd(long long* at, long long value) {
  return atomicAnd(reinterpret_cast<unsigned long long*>(at), static_cast<unsigned long long>(value));
}
//@ atomicOr
template <int = 0> __device__ long long atomicOr(long long* at, long long value) {
  return atomicOr(reinterpret_cast<unsigned long long*>(at), static_cast<unsigned long long>(value));
}
//@ atomicXor
template <int = 0> __device__ long long atomicXor(long long* at, long long value) {
  return atomicXor(reinterpret_cast<unsigned long long*>(at), static_cast<unsigned long long>(value));
}
//@ __sad
template <int = 0> __device__ unsigned rocready__sad(int a, int b, unsigned sum) { return sum + (a < b ? unsigned(b) - a : unsigned(a) - b); }
#define __sad rocready__sad
//@ each
#define __umul24(a, b) unsigned(__umul24(a, b))  // HIP's is signed
#define __fns(mask, base, offset) unsigned(__fns(mask, base, offset))  // HIP's is signed
#define __saturatef(x) fminf(fmaxf(x, 0.f) + 0.f, 1.f)  // HIP's keeps a NaN
template <int = 0> __host__ __device__ unsigned umin(unsigned a, unsigned b) { return a < b ? a : b; }
template <int = 0> __host__ __device__ unsigned umax(unsigned a, unsigned b) { return a > b ? a : b; }
template <int = 0> __host__ __device__ long long llmin(long long a, long long b) { return a < b ? a : b; }
template <int = 0> __host__ __device__ long long llmax(long long a, long long b) { return a > b ? a : b; }
template <int = 0> __host__ __device__ unsigned long long ullmin(unsigned long long a, unsigned long long b) { return a < b ? a : b; }
template <int = 0> __host__ __device__ unsigned long long ullmax(unsigned long long a, unsigned long long b) { return a > b ? a : b; }
template <class T> __device__ T __ldca(const T* at) { return *at; }
template <class T> __device__ T __ldcs(const T* at) { return *at; }
template <class T> __device__ T __ldlu(const T* at) { return *at; }
template <class T> __device__ T __ldcg(const T* at) { return rocready_load_afresh(at); }
template <class T> __device__ T __ldcv(const T* at) { return rocready_load_afresh(at); }
template <class T> __device__ void __stwb(T* at, typename rocready_same<T>::type value) { *at = value; }
template <class T> __device__ void __stcg(T* at, typename rocready_same<T>::type value) { *at = value; }
template <class T> __device__ void __stcs(T* at, typename rocready_same<T>::type value) { *at = value; }
template <class T> __device__ void __stwt(T* at, typename rocready_same<T>::type value) { *at = value; __threadfence_system(); }
template <class T, class V> __device__ T atomicAdd_block(T* at, V value) { return atomicAdd(at, T(value)); }
template <class T, class V> __device__ T atomicSub_block(T* at, V value) { return atomicSub(at, T(value)); }
template <class T, class V> __device__ T atomicAnd_block(T* at, V value) { return atomicAnd(at, T(value)); }
template <class T, class V> __device__ T atomicOr_block(T* at, V value) { return atomicOr(at, T(value)); }
template <class T, class V> __device__ T atomicXor_block(T* at, V value) { return atomicXor(at, T(value)); }
template <class T, class V> __device__ T atomicMin_block(T* at, V value) { return atomicMin(at, T(value)); }
template <class T, class V> __device__ T atomicMax_block(T* at, V value) { return atomicMax(at, T(value)); }
template <class T, class V> __device__ T atomicInc_block(T* at, V limit) { return atomicInc(at, T(limit)); }
template <class T, class V> __device__ T atomicDec_block(T* at, V limit) { return atomicDec(at, T(limit)); }
template <class T, class V> __device__ T atomicExch_block(T* at, V value) { return atomicExch(at, T(value)); }
template <class T, class U, class V> __device__ T atomicCAS_block(T* at, U old, V value) { return atomicCAS(at, T(old), T(value)); }
//@ atomicInc_system
template <int = 0> __device__ unsigned atomicInc_system(unsigned* at, unsigned limit) {
  for (unsigned old = *at, seen;; old = seen)
    if ((seen = atomicCAS_system(at, old, old >= limit ? 0 : old + 1)) == old) return old;
}
//@ atomicDec_system
template <int = 0> __device__ unsigned atomicDec_system(unsigned* at, unsigned limit) {
  for (unsigned old = *at, seen;; old = seen)
    if ((seen = atomicCAS_system(at, old, old == 0 || old > limit ? limit : old - 1)) == old) return old;
}
