// The parts of the HIP runtime that lean on more of HSA.
#include "check.h"

#include <hip/hip_cooperative_groups.h>

__global__ void affine(int* data, int times, int plus) { data[threadIdx.x] = data[threadIdx.x] * times + plus; }

void streams() {
  int *host, *data = device_ints(64);
  OK(hipHostMalloc(&host, 64 * sizeof(int)));
  hipStream_t first, second;
  hipEvent_t start, handover;
  for (auto stream : {&first, &second}) OK(hipStreamCreateWithFlags(stream, hipStreamNonBlocking));
  for (auto event : {&start, &handover}) OK(hipEventCreate(event));
  OK(hipEventRecord(start, first));
  OK(hipLaunchHostFunc(first, [](void* host) { for (int i = 0; i < 64; i++) static_cast<int*>(host)[i] = i; }, host));
  OK(hipMemcpyAsync(data, host, 64 * sizeof(int), hipMemcpyHostToDevice, first));
  affine<<<1, 64, 0, first>>>(data, 3, 1);
  OK(hipEventRecord(handover, first));
  OK(hipStreamWaitEvent(second, handover, 0));
  affine<<<1, 64, 0, second>>>(data, 5, 7);
  OK(hipMemcpyAsync(host, data, 64 * sizeof(int), hipMemcpyDeviceToHost, second));
  OK(hipStreamSynchronize(second));
  for (int i = 0; i < 64; i++) EXPECT(host[i] == 15 * i + 12);
  float milliseconds;
  OK(hipEventElapsedTime(&milliseconds, start, handover));
  EXPECT(milliseconds > 0);
  for (auto stream : {first, second}) OK(hipStreamDestroy(stream));
}

void pitched() {
  const int width = 8, height = 5;
  int in[height][width], out[2][3] = {}, *data;
  size_t pitch;
  for (int i = 0; i < width * height; i++) in[i / width][i % width] = i;
  OK(hipMallocPitch(&data, &pitch, sizeof in[0], height));
  OK(hipHostRegister(in, sizeof in, 0));
  OK(hipMemcpy2D(data, pitch, in, sizeof in[0], sizeof in[0], height, hipMemcpyHostToDevice));
  OK(hipHostUnregister(in));
  OK(hipMemcpy2D(out, sizeof out[0], data + 3 * pitch / sizeof(int) + 5, pitch, sizeof out[0], 2, hipMemcpyDeviceToHost));
  EXPECT(out[0][0] == 29 && out[1][2] == 39);
}

__managed__ int managed_variable = 4;
__global__ void add_managed(int* data) { managed_variable += *data; }

void managed() {
  int* data;
  OK(hipMallocManaged(&data, sizeof(int)));
  *data = 38;
  int is_supported, is_read_mostly;
  OK(hipDeviceGetAttribute(&is_supported, hipDeviceAttributeManagedMemory, 0));
  OK(hipMemAdvise(data, sizeof(int), hipMemAdviseSetReadMostly, 0));
  OK(hipMemRangeGetAttribute(&is_read_mostly, sizeof(int), hipMemRangeAttributeReadMostly, data, sizeof(int)));
  OK(hipMemPrefetchAsync(data, sizeof(int), 0));
  EXPECT(is_supported && is_read_mostly);
  add_managed<<<1, 1>>>(data);
  finish();
  EXPECT(managed_variable == 42);
  OK(hipFree(data));
}

// One piece of memory appears at one address, and then at another.
void remapped() {
  const size_t size = 2 << 20;
  hipMemAllocationProp properties = {hipMemAllocationTypePinned};
  properties.location = {hipMemLocationTypeDevice, 0};
  hipMemAccessDesc access = {properties.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t memory;
  char* range;
  OK(hipMemCreate(&memory, size, &properties, 0));
  OK(hipMemAddressReserve(reinterpret_cast<void**>(&range), 2 * size, 0, nullptr, 0));
  for (int half : {0, 1}) {
    int* data = reinterpret_cast<int*>(range + half * size);
    OK(hipMemMap(data, size, 0, memory, 0));
    OK(hipMemSetAccess(data, size, &access, 1));
    affine<<<1, 1>>>(data, 1, 21);
    EXPECT(fetch(data, 1)[0] == 21 * (half + 1));
    OK(hipMemUnmap(data, size));
  }
  OK(hipMemRelease(memory));
  OK(hipMemAddressFree(range, 2 * size));
}

__global__ void use_heap(int* total) {
  int* volatile value = new int(threadIdx.x);
  atomicAdd(total, *value);
  delete value;
}

void heap() {
  int* total = device_ints(1);
  OK(hipMemset(total, 0, sizeof *total));
  use_heap<<<1, 10>>>(total);
  EXPECT(fetch(total, 1)[0] == 45);
}

__global__ void exchange(int* data) {
  data[blockIdx.x] = blockIdx.x;
  cooperative_groups::this_grid().sync();
  data[gridDim.x + blockIdx.x] = data[gridDim.x - 1 - blockIdx.x];
}

void cooperative() {
  int* data = device_ints(16);
  void* arguments[] = {&data};
  OK(hipLaunchCooperativeKernel(reinterpret_cast<void*>(exchange), 8, 1, arguments, 0, nullptr));
  EXPECT(fetch(data, 16)[8] == 7);
}

void graph() {
  hipStream_t stream;
  hipGraph_t graph;
  hipGraphExec_t executable;
  int* data;
  OK(hipStreamCreate(&stream));
  OK(hipMallocAsync(&data, sizeof(int), stream));
  OK(hipMemsetAsync(data, 0, sizeof(int), stream));
  OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  affine<<<1, 1, 0, stream>>>(data, 1, 1);
  affine<<<1, 1, 0, stream>>>(data, 2, 0);
  OK(hipStreamEndCapture(stream, &graph));
  OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
  for (int launch = 0; launch < 3; launch++) OK(hipGraphLaunch(executable, stream));
  OK(hipStreamSynchronize(stream));
  EXPECT(fetch(data, 1)[0] == 14);
  OK(hipFreeAsync(data, stream));
}

void peers() {
  int *first = device_ints(1), value = 20;
  OK(hipMemcpy(first, &value, sizeof value, hipMemcpyHostToDevice));
  OK(hipSetDevice(1));
  OK(hipDeviceEnablePeerAccess(0, 0));
  int* second = device_ints(1);
  affine<<<1, 1>>>(first, 2, 2);
  finish();
  OK(hipMemcpyPeer(second, 1, first, 0, sizeof(int)));
  EXPECT(fetch(second, 1)[0] == 42);
  OK(hipSetDevice(0));
}

__global__ void await_flag(volatile int* flag) { while (*flag != 7) {} *flag = 8; }

// The first kernel can end only if a later one overtakes it.
void waiting_kernel() {
  int* flag = device_ints(1);
  hipStream_t first, second;
  for (auto stream : {&first, &second}) OK(hipStreamCreateWithFlags(stream, hipStreamNonBlocking));
  await_flag<<<1, 1, 0, first>>>(flag);
  affine<<<1, 1, 0, second>>>(flag, 0, 7);
  finish();
  EXPECT(fetch(flag, 1)[0] == 8);
}

// Its result depends on the order of the blocks and of the streams, and on an address.
__global__ void race(int* data) { *data = *data * 31 + blockIdx.x + static_cast<int>(reinterpret_cast<size_t>(data) >> 12); }

void racing() {
  int* data = device_ints(1);
  hipStream_t streams[3];
  for (auto& stream : streams) OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  for (int launch = 0; launch < 30; launch++) race<<<1 + launch, 1, 0, streams[launch % 3]>>>(data);
  finish();
  printf("%d\n", fetch(data, 1)[0]);
}

int main(int, char** arguments) {
  return run_cases(arguments, {CASE(streams), CASE(pitched), CASE(managed), CASE(graph), CASE(peers), CASE(waiting_kernel),
                               CASE(racing), CASE(remapped), CASE(heap), CASE(cooperative)});
}
