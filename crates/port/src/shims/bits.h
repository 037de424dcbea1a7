// What PTX's instructions on fields of bits give.
//! device
//@ rocready_field
// The bits from `start` on, of which those past the word's end are left out.
template <int = 0> __device__ unsigned rocready_field(unsigned start, unsigned length) {
  start &= 255, length &= 255;
  return start > 31 ? 0 : (length > 31 ? ~0u : (1u << length) - 1) << start;
}
//@ rocready_bfe
template <int = 0> __device__ unsigned rocready_bfe(unsigned from, unsigned start, unsigned length) {
  return (from & rocready_field(start, length)) >> (start & 31);
}
//@ rocready_bfi
template <int = 0> __device__ unsigned rocready_bfi(unsigned from, unsigned into, unsigned start, unsigned length) {
  return (into & ~rocready_field(start, length)) | (from << (start & 31) & rocready_field(start, length));
}
//@ rocready_prmt
template <int = 0> __device__ unsigned rocready_prmt(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (unsigned at = 0; at < 32; at += 8, selectors >>= 4) {
    const unsigned byte = (selectors & 4 ? high : low) >> 8 * (selectors & 3) & 255;
    result |= (selectors & 8 ? (byte >> 7) * 255 : byte) << at;
  }
  return result;
}
//@ each
template <int = 0> __device__ unsigned rocready_vshl(unsigned value, unsigned count) { return count > 31 ? 0 : value << count; }
template <int = 0> __device__ unsigned rocready_vshr(unsigned value, unsigned count) { return count > 31 ? 0 : value >> count; }
