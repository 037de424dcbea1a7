// Calls HSA directly, compiled against AMD's own headers. The first argument names a case.
#include <fcntl.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) do { if (!(condition)) { printf("line %d: not %s\n", __LINE__, #condition); exit(1); } } while (0)
#define OK(call) EXPECT((call) == HSA_STATUS_SUCCESS)

static hsa_agent_t cpu, gpu;
static hsa_amd_memory_pool_t host_pool, gpu_pool;

static hsa_status_t first_pool(hsa_amd_memory_pool_t pool, void* place) {
  *(hsa_amd_memory_pool_t*)place = pool;
  return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t remember(hsa_agent_t agent, void* unused) {
  hsa_device_type_t type;
  OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
  *(type == HSA_DEVICE_TYPE_GPU ? &gpu : &cpu) = agent;
  EXPECT(hsa_amd_agent_iterate_memory_pools(agent, first_pool, type == HSA_DEVICE_TYPE_GPU ? &gpu_pool : &host_pool) ==
         HSA_STATUS_INFO_BREAK);
  return HSA_STATUS_SUCCESS;
}

static void* allocate(hsa_amd_memory_pool_t pool, size_t size) {
  void* memory;
  OK(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
  return memory;
}

static hsa_signal_t new_signal(void) {
  hsa_signal_t signal;
  OK(hsa_signal_create(1, 0, NULL, &signal));
  return signal;
}

static hsa_signal_value_t await(hsa_signal_t signal, uint64_t nanoseconds) {
  return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, nanoseconds, HSA_WAIT_STATE_BLOCKED);
}

static void submit(hsa_queue_t* queue, const void* packet, uint16_t type) {
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  char* slot = (char*)queue->base_address + index % queue->size * 64;
  memcpy(slot + 2, (const char*)packet + 2, 62);
  __atomic_store_n((uint16_t*)slot, type, __ATOMIC_RELEASE);
  hsa_signal_store_screlease(queue->doorbell_signal, index);
}

static hsa_status_t load(const char* path, hsa_executable_t* executable) {
  hsa_code_object_reader_t reader;
  int file = open(path, O_RDONLY);
  OK(hsa_code_object_reader_create_from_file(file, &reader));
  close(file);
  OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, executable));
  hsa_status_t status = hsa_executable_load_agent_code_object(*executable, gpu, reader, NULL, NULL);
  OK(hsa_code_object_reader_destroy(reader));
  return status ? status : hsa_executable_freeze(*executable, NULL);
}

// A copy, a barrier, a kernel and a copy back, all held up by one signal; often enough that the ring wraps.
static void pipeline(const char* path) {
  hsa_executable_t executable;
  hsa_executable_symbol_t symbol;
  hsa_queue_t* queue;
  hsa_kernel_dispatch_packet_t launch = {.setup = 1, .workgroup_size_x = 4, .workgroup_size_y = 1, .workgroup_size_z = 1,
                                         .grid_size_x = 4, .grid_size_y = 1, .grid_size_z = 1};
  OK(load(path, &executable));
  OK(hsa_executable_get_symbol_by_name(executable, "twice.kd", &gpu, &symbol));
  OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &launch.kernel_object));
  OK(hsa_queue_create(gpu, 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
  int *host = allocate(host_pool, 16), *device = allocate(gpu_pool, 16);
  *(int**)(launch.kernarg_address = allocate(host_pool, 512)) = device;
  for (int round = 0; round < 40; round++) {
    hsa_signal_t gate = new_signal(), copied = new_signal(), done = new_signal();
    hsa_barrier_and_packet_t barrier = {.dep_signal = {copied}};
    launch.completion_signal = new_signal();
    OK(hsa_amd_memory_async_copy(device, gpu, host, cpu, 16, 1, &gate, copied));
    submit(queue, &barrier, HSA_PACKET_TYPE_BARRIER_AND);
    submit(queue, &launch, HSA_PACKET_TYPE_KERNEL_DISPATCH);
    OK(hsa_amd_memory_async_copy(host, cpu, device, gpu, 16, 1, &launch.completion_signal, done));
    EXPECT(await(done, 1000000) == 1);
    host[3] = round;
    hsa_signal_subtract_screlease(gate, 1);
    EXPECT(await(done, UINT64_MAX) == 0 && host[3] == 2 * round);
  }
}

static void refusals(void) {
  void* memory = allocate(gpu_pool, 100);
  hsa_queue_t* queue;
  hsa_amd_pointer_info_t info = {.size = sizeof info};
  OK(hsa_amd_pointer_info((char*)memory + 99, &info, NULL, NULL, NULL));
  EXPECT(info.agentBaseAddress == memory && info.sizeInBytes == 100 && info.agentOwner.handle == gpu.handle);
  EXPECT(hsa_amd_memory_fill(memory, 0, 26) == HSA_STATUS_ERROR_INVALID_ALLOCATION);
  OK(hsa_amd_memory_pool_free(memory));
  EXPECT(hsa_amd_memory_pool_free(memory) == HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT(hsa_amd_memory_pool_allocate(gpu_pool, 0, 0, &memory) == HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT(hsa_amd_memory_pool_allocate(gpu_pool, SIZE_MAX, 0, &memory) == HSA_STATUS_ERROR_INVALID_ALLOCATION);
  EXPECT(hsa_agent_get_info((hsa_agent_t){7}, HSA_AGENT_INFO_NAME, &info) == HSA_STATUS_ERROR_INVALID_AGENT);
  EXPECT(hsa_agent_get_info(gpu, HSA_AGENT_INFO_NAME, NULL) == HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT(hsa_queue_create(gpu, 100, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue) == HSA_STATUS_ERROR_INVALID_ARGUMENT);
  EXPECT(hsa_signal_destroy((hsa_signal_t){8}) == HSA_STATUS_ERROR_INVALID_SIGNAL);
  OK(hsa_shut_down());
  EXPECT(hsa_iterate_agents(remember, NULL) == (hsa_status_t)HSA_STATUS_ERROR_NOT_INITIALIZED);
  OK(hsa_init());
}

static void leaks(void) {
  int* kept = allocate(gpu_pool, 1234);
  OK(hsa_amd_memory_pool_free(allocate(gpu_pool, 99)));
  hsa_signal_t never = new_signal();
  OK(hsa_amd_memory_async_copy(kept, gpu, kept + 1, gpu, 4, 1, &never, never));
}

static void long_copy(void) {
  hsa_signal_t done = new_signal();
  OK(hsa_amd_memory_async_copy(allocate(gpu_pool, 16), gpu, allocate(host_pool, 32), cpu, 32, 0, NULL, done));
  await(done, UINT64_MAX);
}

int main(int count, char** arguments) {
  hsa_executable_t executable;
  const char* name = arguments[1];
  OK(hsa_init());
  OK(hsa_iterate_agents(remember, NULL));
  if (!strcmp(name, "pipeline")) pipeline(arguments[2]);
  else if (!strcmp(name, "refusals")) refusals();
  else if (!strcmp(name, "leaks")) leaks();
  else if (!strcmp(name, "long_copy")) long_copy();
  else if (!strcmp(name, "load")) for (int i = 2; i < count; i++) printf("%#x\n", load(arguments[i], &executable));
  else hsa_amd_ipc_memory_detach(NULL);
  puts("PASS");
}
