// Arithmetic on the bytes and halves that are packed into one word, which HIP lacks.
//! device
//@ rocready_packed
// Applies an operation to each pair of elements of type E.
template <class E, class Operation> __device__ unsigned rocready_packed(unsigned a, unsigned b, Operation operation) {
  constexpr unsigned bits = 8 * sizeof(E), ones = (1u << bits) - 1;
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += bits) result |= (unsigned(operation(int(E(a >> at)), int(E(b >> at)))) & ones) << at;
  return result;
}
//@ ROCREADY_PACKED
#define ROCREADY_PACKED(name, E, result) \
  template <int = 0> __device__ unsigned name(unsigned x, unsigned y = 0) { \
    return rocready_packed<E>(x, y, [](int a, int b) { return (void)b, result; }); \
  }
//@ rocready_saturate
template <class E> __device__ int rocready_saturate(int value) {
  constexpr int count = 1 << 8 * sizeof(E), least = E(-1) < 0 ? -count / 2 : 0, most = least + count - 1;
  return value < least ? least : value > most ? most : value;
}
//@ rocready_dot
// Adds the products of the elements of type A in `a` with as many of type B in `b`.
template <class A, class B> __device__ unsigned rocready_dot(unsigned a, unsigned b, unsigned sum) {
  for (unsigned i = 0; i < 4 / sizeof(A); i++) sum += unsigned(A(a >> 8 * sizeof(A) * i) * B(b >> 8 * sizeof(B) * i));
  return sum;
}
//@ __dp4a
template <int = 0> __device__ int __dp4a(int a, int b, int sum) { return rocready_dot<int8_t, int8_t>(a, b, sum); }
template <int = 0> __device__ unsigned __dp4a(unsigned a, unsigned b, unsigned sum) { return rocready_dot<uint8_t, uint8_t>(a, b, sum); }
template <int = 0> __device__ int __dp4a(char4 a, char4 b, int sum) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
template <int = 0> __device__ unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) { return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }
//@ __dp2a_lo
template <int = 0> __device__ int __dp2a_lo(int a, int b, int sum) { return rocready_dot<int16_t, int8_t>(a, b, sum); }
template <int = 0> __device__ unsigned __dp2a_lo(unsigned a, unsigned b, unsigned sum) { return rocready_dot<uint16_t, uint8_t>(a, b, sum); }
//@ __dp2a_hi
template <int = 0> __device__ int __dp2a_hi(int a, int b, int sum) { return rocready_dot<int16_t, int8_t>(a, b >> 16, sum); }
template <int = 0> __device__ unsigned __dp2a_hi(unsigned a, unsigned b, unsigned sum) { return rocready_dot<uint16_t, uint8_t>(a, b >> 16, sum); }
//@ each
ROCREADY_PACKED(__vabs2, int16_t, a < 0 ? -a : a)
ROCREADY_PACKED(__vabsss2, int16_t, rocready_saturate<int16_t>(a < 0 ? -a : a))
ROCREADY_PACKED(__vneg2, int16_t, -a)
ROCREADY_PACKED(__vnegss2, int16_t, rocready_saturate<int16_t>(-a))
ROCREADY_PACKED(__vadd2, uint16_t, a + b)
ROCREADY_PACKED(__vsub2, uint16_t, a - b)
ROCREADY_PACKED(__vhaddu2, uint16_t, (a + b) / 2)
ROCREADY_PACKED(__vavgu2, uint16_t, (a + b + 1) / 2)
ROCREADY_PACKED(__vavgs2, int16_t, (a + b + (a + b < 0 ? -1 : 1)) / 2)
ROCREADY_PACKED(__vcmpeq2, uint16_t, -(a == b))
ROCREADY_PACKED(__vseteq2, uint16_t, a == b)
ROCREADY_PACKED(__vcmpne2, uint16_t, -(a != b))
ROCREADY_PACKED(__vsetne2, uint16_t, a != b)
ROCREADY_PACKED(__vabsdiffs2, int16_t, a < b ? b - a : a - b)
ROCREADY_PACKED(__vaddss2, int16_t, rocready_saturate<int16_t>(a + b))
ROCREADY_PACKED(__vsubss2, int16_t, rocready_saturate<int16_t>(a - b))
ROCREADY_PACKED(__vmaxs2, int16_t, a < b ? b : a)
ROCREADY_PACKED(__vmins2, int16_t, a < b ? a : b)
ROCREADY_PACKED(__vcmpges2, int16_t, -(a >= b))
ROCREADY_PACKED(__vsetges2, int16_t, a >= b)
ROCREADY_PACKED(__vcmpgts2, int16_t, -(a > b))
ROCREADY_PACKED(__vsetgts2, int16_t, a > b)
ROCREADY_PACKED(__vcmples2, int16_t, -(a <= b))
ROCREADY_PACKED(__vsetles2, int16_t, a <= b)
ROCREADY_PACKED(__vcmplts2, int16_t, -(a < b))
ROCREADY_PACKED(__vsetlts2, int16_t, a < b)
template <int = 0> __device__ unsigned __vsads2(unsigned a, unsigned b) { return rocready_dot<uint16_t, uint8_t>(__vabsdiffs2(a, b), 0x01010101, 0); }
ROCREADY_PACKED(__vabsdiffu2, uint16_t, a < b ? b - a : a - b)
ROCREADY_PACKED(__vaddus2, uint16_t, rocready_saturate<uint16_t>(a + b))
ROCREADY_PACKED(__vsubus2, uint16_t, rocready_saturate<uint16_t>(a - b))
ROCREADY_PACKED(__vmaxu2, uint16_t, a < b ? b : a)
ROCREADY_PACKED(__vminu2, uint16_t, a < b ? a : b)
ROCREADY_PACKED(__vcmpgeu2, uint16_t, -(a >= b))
ROCREADY_PACKED(__vsetgeu2, uint16_t, a >= b)
ROCREADY_PACKED(__vcmpgtu2, uint16_t, -(a > b))
ROCREADY_PACKED(__vsetgtu2, uint16_t, a > b)
ROCREADY_PACKED(__vcmpleu2, uint16_t, -(a <= b))
ROCREADY_PACKED(__vsetleu2, uint16_t, a <= b)
ROCREADY_PACKED(__vcmpltu2, uint16_t, -(a < b))
ROCREADY_PACKED(__vsetltu2, uint16_t, a < b)
template <int = 0> __device__ unsigned __vsadu2(unsigned a, unsigned b) { return rocready_dot<uint16_t, uint8_t>(__vabsdiffu2(a, b), 0x01010101, 0); }
ROCREADY_PACKED(__vabs4, int8_t, a < 0 ? -a : a)
ROCREADY_PACKED(__vabsss4, int8_t, rocready_saturate<int8_t>(a < 0 ? -a : a))
ROCREADY_PACKED(__vneg4, int8_t, -a)
ROCREADY_PACKED(__vnegss4, int8_t, rocready_saturate<int8_t>(-a))
ROCREADY_PACKED(__vadd4, uint8_t, a + b)
ROCREADY_PACKED(__vsub4, uint8_t, a - b)
ROCREADY_PACKED(__vhaddu4, uint8_t, (a + b) / 2)
ROCREADY_PACKED(__vavgu4, uint8_t, (a + b + 1) / 2)
ROCREADY_PACKED(__vavgs4, int8_t, (a + b + (a + b < 0 ? -1 : 1)) / 2)
ROCREADY_PACKED(__vcmpeq4, uint8_t, -(a == b))
ROCREADY_PACKED(__vseteq4, uint8_t, a == b)
ROCREADY_PACKED(__vcmpne4, uint8_t, -(a != b))
ROCREADY_PACKED(__vsetne4, uint8_t, a != b)
ROCREADY_PACKED(__vabsdiffs4, int8_t, a < b ? b - a : a - b)
ROCREADY_PACKED(__vaddss4, int8_t, rocready_saturate<int8_t>(a + b))
ROCREADY_PACKED(__vsubss4, int8_t, rocready_saturate<int8_t>(a - b))
ROCREADY_PACKED(__vmaxs4, int8_t, a < b ? b : a)
ROCREADY_PACKED(__vmins4, int8_t, a < b ? a : b)
ROCREADY_PACKED(__vcmpges4, int8_t, -(a >= b))
ROCREADY_PACKED(__vsetges4, int8_t, a >= b)
ROCREADY_PACKED(__vcmpgts4, int8_t, -(a > b))
ROCREADY_PACKED(__vsetgts4, int8_t, a > b)
ROCREADY_PACKED(__vcmples4, int8_t, -(a <= b))
ROCREADY_PACKED(__vsetles4, int8_t, a <= b)
ROCREADY_PACKED(__vcmplts4, int8_t, -(a < b))
ROCREADY_PACKED(__vsetlts4, int8_t, a < b)
template <int = 0> __device__ unsigned __vsads4(unsigned a, unsigned b) { return rocready_dot<uint8_t, uint8_t>(__vabsdiffs4(a, b), 0x01010101, 0); }
ROCREADY_PACKED(__vabsdiffu4, uint8_t, a < b ? b - a : a - b)
ROCREADY_PACKED(__vaddus4, uint8_t, rocready_saturate<uint8_t>(a + b))
ROCREADY_PACKED(__vsubus4, uint8_t, rocready_saturate<uint8_t>(a - b))
ROCREADY_PACKED(__vmaxu4, uint8_t, a < b ? b : a)
ROCREADY_PACKED(__vminu4, uint8_t, a < b ? a : b)
ROCREADY_PACKED(__vcmpgeu4, uint8_t, -(a >= b))
ROCREADY_PACKED(__vsetgeu4, uint8_t, a >= b)
ROCREADY_PACKED(__vcmpgtu4, uint8_t, -(a > b))
ROCREADY_PACKED(__vsetgtu4, uint8_t, a > b)
ROCREADY_PACKED(__vcmpleu4, uint8_t, -(a <= b))
ROCREADY_PACKED(__vsetleu4, uint8_t, a <= b)
ROCREADY_PACKED(__vcmpltu4, uint8_t, -(a < b))
ROCREADY_PACKED(__vsetltu4, uint8_t, a < b)
template <int = 0> __device__ unsigned __vsadu4(unsigned a, unsigned b) { return rocready_dot<uint8_t, uint8_t>(__vabsdiffu4(a, b), 0x01010101, 0); }
template <int = 0> __device__ int __vimax3_s32(int a, int b, int c) { return max(max(a, b), c); }
template <int = 0> __device__ int __vimax3_s32_relu(int a, int b, int c) { return max(max(max(a, b), c), 0); }
template <int = 0> __device__ int __viaddmax_s32(int a, int b, int c) { return max(int(unsigned(a) + unsigned(b)), c); }
template <int = 0> __device__ int __viaddmax_s32_relu(int a, int b, int c) { return max(max(int(unsigned(a) + unsigned(b)), c), 0); }
template <int = 0> __device__ int __vimax_s32_relu(int a, int b) { return max(max(a, b), 0); }
template <int = 0> __device__ int __vibmax_s32(int a, int b, bool* is_a) { return (*is_a = a >= b) ? a : b; }
template <int = 0> __device__ unsigned __vimax3_u32(unsigned a, unsigned b, unsigned c) { return max(max(a, b), c); }
template <int = 0> __device__ unsigned __viaddmax_u32(unsigned a, unsigned b, unsigned c) { return max(a + b, c); }
template <int = 0> __device__ unsigned __vibmax_u32(unsigned a, unsigned b, bool* is_a) { return (*is_a = a >= b) ? a : b; }
template <int = 0> __device__ unsigned __vimax3_s16x2(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(a, b), c); }
template <int = 0> __device__ unsigned __vimax3_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(__vmaxs2(a, b), c), 0); }
template <int = 0> __device__ unsigned __viaddmax_s16x2(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vadd2(a, b), c); }
template <int = 0> __device__ unsigned __viaddmax_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmaxs2(__vadd2(a, b), c), 0); }
template <int = 0> __device__ unsigned __vimax_s16x2_relu(unsigned a, unsigned b) { return __vmaxs2(__vmaxs2(a, b), 0); }
template <int = 0> __device__ unsigned __vibmax_s16x2(unsigned a, unsigned b, bool* high, bool* low) { return *high = int16_t(a >> 16) >= int16_t(b >> 16), *low = int16_t(a) >= int16_t(b), __vmaxs2(a, b); }
template <int = 0> __device__ unsigned __vimax3_u16x2(unsigned a, unsigned b, unsigned c) { return __vmaxu2(__vmaxu2(a, b), c); }
template <int = 0> __device__ unsigned __viaddmax_u16x2(unsigned a, unsigned b, unsigned c) { return __vmaxu2(__vadd2(a, b), c); }
template <int = 0> __device__ unsigned __vibmax_u16x2(unsigned a, unsigned b, bool* high, bool* low) { return *high = uint16_t(a >> 16) >= uint16_t(b >> 16), *low = uint16_t(a) >= uint16_t(b), __vmaxu2(a, b); }
template <int = 0> __device__ int __vimin3_s32(int a, int b, int c) { return min(min(a, b), c); }
template <int = 0> __device__ int __vimin3_s32_relu(int a, int b, int c) { return max(min(min(a, b), c), 0); }
template <int = 0> __device__ int __viaddmin_s32(int a, int b, int c) { return min(int(unsigned(a) + unsigned(b)), c); }
template <int = 0> __device__ int __viaddmin_s32_relu(int a, int b, int c) { return max(min(int(unsigned(a) + unsigned(b)), c), 0); }
template <int = 0> __device__ int __vimin_s32_relu(int a, int b) { return max(min(a, b), 0); }
template <int = 0> __device__ int __vibmin_s32(int a, int b, bool* is_a) { return (*is_a = a <= b) ? a : b; }
template <int = 0> __device__ unsigned __vimin3_u32(unsigned a, unsigned b, unsigned c) { return min(min(a, b), c); }
template <int = 0> __device__ unsigned __viaddmin_u32(unsigned a, unsigned b, unsigned c) { return min(a + b, c); }
template <int = 0> __device__ unsigned __vibmin_u32(unsigned a, unsigned b, bool* is_a) { return (*is_a = a <= b) ? a : b; }
template <int = 0> __device__ unsigned __vimin3_s16x2(unsigned a, unsigned b, unsigned c) { return __vmins2(__vmins2(a, b), c); }
template <int = 0> __device__ unsigned __vimin3_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmins2(__vmins2(a, b), c), 0); }
template <int = 0> __device__ unsigned __viaddmin_s16x2(unsigned a, unsigned b, unsigned c) { return __vmins2(__vadd2(a, b), c); }
template <int = 0> __device__ unsigned __viaddmin_s16x2_relu(unsigned a, unsigned b, unsigned c) { return __vmaxs2(__vmins2(__vadd2(a, b), c), 0); }
template <int = 0> __device__ unsigned __vimin_s16x2_relu(unsigned a, unsigned b) { return __vmaxs2(__vmins2(a, b), 0); }
template <int = 0> __device__ unsigned __vibmin_s16x2(unsigned a, unsigned b, bool* high, bool* low) { return *high = int16_t(a >> 16) <= int16_t(b >> 16), *low = int16_t(a) <= int16_t(b), __vmins2(a, b); }
template <int = 0> __device__ unsigned __vimin3_u16x2(unsigned a, unsigned b, unsigned c) { return __vminu2(__vminu2(a, b), c); }
template <int = 0> __device__ unsigned __viaddmin_u16x2(unsigned a, unsigned b, unsigned c) { return __vminu2(__vadd2(a, b), c); }
template <int = 0> __device__ unsigned __vibmin_u16x2(unsigned a, unsigned b, bool* high, bool* low) { return *high = uint16_t(a >> 16) <= uint16_t(b >> 16), *low = uint16_t(a) <= uint16_t(b), __vminu2(a, b); }
