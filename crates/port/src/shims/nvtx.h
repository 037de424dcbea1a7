// NVTX needs no library and does nothing without a profiler. These call ROCTx if the program or a profiler has loaded it.
//! include roctracer/roctx.h
//@ nvtxMarkA nvtxMark
#pragma weak roctxMarkA
static inline void nvtxMarkA(const char* text) { if (roctxMarkA) roctxMarkA(text); }
#define nvtxMark nvtxMarkA
//@ nvtxRangePushA nvtxRangePush
#pragma weak roctxRangePushA
static inline int nvtxRangePushA(const char* text) { return roctxRangePushA ? roctxRangePushA(text) : -2; }  // NVTX_NO_PUSH_POP_TRACKING
#define nvtxRangePush nvtxRangePushA
//@ nvtxRangePop
#pragma weak roctxRangePop
static inline int nvtxRangePop(void) { return roctxRangePop ? roctxRangePop() : -2; }
//@ nvtxRangeStartA nvtxRangeStart
#pragma weak roctxRangeStartA
static inline roctx_range_id_t nvtxRangeStartA(const char* text) { return roctxRangeStartA ? roctxRangeStartA(text) : 0; }
#define nvtxRangeStart nvtxRangeStartA
//@ nvtxRangeEnd
#pragma weak roctxRangeStop
static inline void nvtxRangeEnd(roctx_range_id_t range) { if (roctxRangeStop) roctxRangeStop(range); }
