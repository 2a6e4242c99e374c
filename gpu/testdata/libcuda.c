// A stand-in for NVIDIA's driver that holds its callers to the API's rules. It
// runs no PTX itself: it hands each launch to a function that the test sets.
// Compiled with "-include cuda.h", it checks its signatures against the real ones.
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef CUDA_VERSION
typedef int CUresult, CUdevice, CUdevice_attribute, CUfunction_attribute, CUjit_option, CUlimit;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
enum {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NO_DEVICE = 100,
  CUDA_ERROR_INVALID_PTX = 218, CUDA_ERROR_ILLEGAL_ADDRESS = 700,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76,
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 0, CU_LIMIT_STACK_SIZE = 0,
  CU_JIT_ERROR_LOG_BUFFER = 5, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES = 6,
};
#endif

struct CUctx_st { int unused; };
struct CUfunc_st { CUmodule module; char *name; };
struct CUmod_st { char *text; CUdeviceptr fault; struct CUfunc_st function; };

// The test reads and writes this, through the same layout.
struct {
  int64_t cards, major, max_threads, stack_bytes;
  int64_t retained, modules, pushed, waits, held;
  char failing[32]; // a function that returns failure
  int64_t failure;
  char complaint[128];
  int (*launch)(char *text, char *name, unsigned *sizes, void **params, CUdeviceptr fault);
  struct { CUdeviceptr address; char *host; size_t bytes; } memory[64];
} mock = {.cards = 2, .major = 9, .max_threads = 1024, .stack_bytes = 1024};

enum { FIRST_DEVICE = 40, SLOTS = sizeof mock.memory / sizeof *mock.memory };

static struct CUctx_st primary;
static __thread int depth;
static int initialized, crash, sticky;
static CUdeviceptr next_address = 0x7f0000000000ull << 4; // no host address

static CUresult complain(const char *function, const char *rule) {
  if (!*mock.complaint) snprintf(mock.complaint, sizeof mock.complaint, "%s needs %s", function, rule);
  return CUDA_ERROR_INVALID_VALUE;
}

#define NEED(rule) if (!(rule)) return complain(__func__, #rule)
#define ENTER NEED(initialized); if (!strcmp(mock.failing, __func__)) return mock.failure
#define IN_CONTEXT NEED(depth == 1 && mock.retained > 0); ENTER; if (sticky) return sticky

static char *host(CUdeviceptr address, size_t bytes) {
  for (int i = 0; i < SLOTS; i++)
    if (bytes && address >= mock.memory[i].address && address + bytes <= mock.memory[i].address + mock.memory[i].bytes)
      return mock.memory[i].host + (address - mock.memory[i].address);
  return NULL;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes, int fill) {
  for (int i = 0; i < SLOTS && bytes < 1 << 30; i++)
    if (!mock.memory[i].host) {
      mock.memory[i].host = memset(malloc(bytes), fill, bytes);
      mock.memory[i].bytes = bytes;
      mock.memory[i].address = *address = next_address;
      next_address += (bytes + 511) & ~255ull;
      return CUDA_SUCCESS;
    }
  return CUDA_ERROR_OUT_OF_MEMORY;
}

static int release(CUdeviceptr address) {
  for (int i = 0; i < SLOTS; i++)
    if (mock.memory[i].host && mock.memory[i].address == address) {
      free(mock.memory[i].host);
      memset(&mock.memory[i], 0, sizeof *mock.memory);
      return 1;
    }
  return 0;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
        : error == CUDA_ERROR_INVALID_PTX ? "CUDA_ERROR_INVALID_PTX"
        : error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : NULL;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
  CUresult result = cuGetErrorName(error, text);
  if (*text) *text = "it went wrong";
  return result;
}

CUresult cuInit(unsigned flags) {
  NEED(flags == 0);
  initialized = 1;
  ENTER;
  return mock.cards ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDeviceGetCount(int *count) { ENTER; *count = mock.cards; return CUDA_SUCCESS; }

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
  ENTER; NEED(ordinal >= 0 && ordinal < mock.cards);
  *device = FIRST_DEVICE + ordinal;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device) {
  ENTER; NEED(device >= FIRST_DEVICE);
  snprintf(name, length, "Mock %d", device - FIRST_DEVICE);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  ENTER; NEED(device >= FIRST_DEVICE);
  NEED(attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR || attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? mock.major : 1;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  ENTER; NEED(device >= FIRST_DEVICE);
  mock.retained++;
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  ENTER; NEED(device >= FIRST_DEVICE && mock.retained > 0);
  if (mock.retained == 1 && sticky) { // the context goes, and what could not be freed with it
    for (int i = 0; i < SLOTS; i++) release(mock.memory[i].address);
    mock.modules = 0;
  }
  __sync_fetch_and_sub(&mock.retained, 1);
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  ENTER; NEED(context == &primary && depth == 0);
  depth++;
  __sync_fetch_and_add(&mock.pushed, 1);
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  NEED(depth == 1);
  depth--;
  __sync_fetch_and_sub(&mock.pushed, 1);
  *context = &primary;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
  IN_CONTEXT;
  __sync_fetch_and_add(&mock.waits, 1);
  while (__sync_fetch_and_add(&mock.held, 0)) sched_yield();
  return sticky = crash;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit) {
  IN_CONTEXT; NEED(limit == CU_LIMIT_STACK_SIZE);
  *value = mock.stack_bytes;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  IN_CONTEXT; NEED(limit == CU_LIMIT_STACK_SIZE && value > mock.stack_bytes);
  mock.stack_bytes = value;
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  NEED(count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER && options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  size_t room = (size_t)values[1];
  memset(values[0], 0, room);
  if (!strcmp(mock.failing, __func__)) values[1] = (void *)(size_t)snprintf(values[0], room, "line 7; error : the log\n");
  IN_CONTEXT; NEED(strstr(image, ".version"));
  *module = calloc(1, sizeof **module);
  (*module)->text = strdup(image);
  mock.modules++;
  return allocate(&(*module)->fault, 32, 0);
}

CUresult cuModuleUnload(CUmodule module) {
  IN_CONTEXT; NEED(release(module->fault));
  mock.modules--;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
  IN_CONTEXT; NEED(strstr(module->text, name));
  module->function = (struct CUfunc_st){module, strdup(name)};
  *function = &module->function;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module, const char *name) {
  IN_CONTEXT; NEED(!strcmp(name, "ilk_fault") && strstr(module->text, name));
  *address = module->fault;
  *bytes = 32;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function) {
  IN_CONTEXT; NEED(attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK && function->module->text);
  *value = mock.max_threads;
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) { IN_CONTEXT; NEED(bytes > 0); return allocate(address, bytes, 0xAB); }

CUresult cuMemFree_v2(CUdeviceptr address) { IN_CONTEXT; NEED(release(address)); return CUDA_SUCCESS; }

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t bytes) {
  IN_CONTEXT; NEED(host(to, bytes));
  memset(host(to, bytes), value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void *from, size_t bytes) {
  IN_CONTEXT; NEED(host(to, bytes));
  memcpy(host(to, bytes), from, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH_v2(void *to, CUdeviceptr from, size_t bytes) {
  IN_CONTEXT; NEED(host(from, bytes));
  memcpy(to, host(from, bytes), bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  IN_CONTEXT; NEED(host(to, bytes) && host(from, bytes) && to != from);
  memcpy(host(to, bytes), host(from, bytes), bytes);
  return CUDA_SUCCESS;
}

// As on a card, a crash shows only at the next wait, and from then on at every call.
CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY,
                        unsigned blockZ, unsigned shared, CUstream stream, void **params, void **extra) {
  IN_CONTEXT; NEED(host(function->module->fault, 32));
  NEED(gridX && gridY && gridZ && blockX && blockY && blockZ && blockX * blockY * blockZ <= mock.max_threads);
  NEED(!shared && !stream && !extra);
  unsigned sizes[] = {gridX, gridY, gridZ, blockX, blockY, blockZ};
  if (mock.launch(function->module->text, function->name, sizes, params, function->module->fault)) crash = CUDA_ERROR_ILLEGAL_ADDRESS;
  return CUDA_SUCCESS;
}
