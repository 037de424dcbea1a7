// What the test programs share. Each runs the cases that its arguments name, and prints PASS if all hold.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <vector>

#define OK(call) \
  do { if (hipError_t error = (call)) { printf("%s: %s\n", #call, hipGetErrorName(error)); exit(1); } } while (0)
#define EXPECT(condition) \
  do { if (!(condition)) { printf("line %d: not %s\n", __LINE__, #condition); exit(1); } } while (0)

inline int* device_ints(size_t count) {
  int* data;
  OK(hipMalloc(&data, count * sizeof(int)));
  return data;
}

inline std::vector<int> fetch(const int* data, size_t count) {
  std::vector<int> values(count);
  OK(hipMemcpy(values.data(), data, count * sizeof(int), hipMemcpyDeviceToHost));
  return values;
}

inline void finish() {
  OK(hipGetLastError());
  OK(hipDeviceSynchronize());
}

struct Case { const char* name; void (*run)(); };
#define CASE(function) Case{#function, function}

inline int run_cases(char** arguments, std::initializer_list<Case> cases) {
  while (const char* name = *++arguments) {
    auto found = cases.begin();
    while (found != cases.end() && strcmp(found->name, name)) found++;
    EXPECT(found != cases.end());
    found->run();
  }
  puts("PASS");
  return 0;
}
