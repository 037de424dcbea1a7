// `cuda::std` is the standard library, whose constexpr functions HIP allows in device code.
//! switch ROCREADY_STD
//@ ROCREADY_STD
namespace std {}
namespace cuda { namespace std { using namespace ::std; } }
