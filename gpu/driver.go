package gpu

import (
	"fmt"

	"github.com/ilk/ilk/internal/native"
)

// result is a CUresult, and handle a CUcontext, CUmodule, CUfunction or CUstream.
type (
	result int32
	handle uintptr
)

// The constants of cuda.h that are used.
const (
	success       result = 0
	errorNoDevice result = 100

	attributeComputeMajor = 75 // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
	attributeComputeMinor = 76
	functionMaxThreads    = 0 // CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
	jitErrorLog           = 5 // CU_JIT_ERROR_LOG_BUFFER
	jitErrorLogBytes      = 6
	limitStackBytes       = 0 // CU_LIMIT_STACK_SIZE
)

// driver is the part of the CUDA driver API that is used, under the names that
// cuda.h maps it to. Everything goes on the legacy default stream, which keeps it in order.
type driver struct {
	ErrorName   func(r result, name *native.Addr) result `c:"cuGetErrorName"`
	ErrorString func(r result, text *native.Addr) result `c:"cuGetErrorString"`
	Init        func(flags uint32) result                `c:"cuInit"`

	DeviceCount     func(count *int32) result                          `c:"cuDeviceGetCount"`
	Device          func(device *int32, ordinal int32) result          `c:"cuDeviceGet"`
	DeviceName      func(name *byte, length, device int32) result      `c:"cuDeviceGetName"`
	DeviceAttribute func(value *int32, attribute, device int32) result `c:"cuDeviceGetAttribute"`

	RetainContext  func(context *handle, device int32) result `c:"cuDevicePrimaryCtxRetain"`
	ReleaseContext func(device int32) result                  `c:"cuDevicePrimaryCtxRelease_v2"`
	PushContext    func(context handle) result                `c:"cuCtxPushCurrent_v2"`
	PopContext     func(context *handle) result               `c:"cuCtxPopCurrent_v2"`
	Synchronize    func() result                              `c:"cuCtxSynchronize"`
	Limit          func(value *uint64, limit int32) result    `c:"cuCtxGetLimit"`
	SetLimit       func(limit int32, value uint64) result     `c:"cuCtxSetLimit"`

	LoadModule   func(module *handle, image string, count uint32, options *int32, values *native.Addr) result `c:"cuModuleLoadDataEx"`
	UnloadModule func(module handle) result                                                                   `c:"cuModuleUnload"`
	Function     func(function *handle, module handle, name string) result                                    `c:"cuModuleGetFunction"`
	Global       func(address, bytes *uint64, module handle, name string) result                              `c:"cuModuleGetGlobal_v2"`

	FunctionAttribute func(value *int32, attribute int32, function handle) result `c:"cuFuncGetAttribute"`

	Alloc      func(address *uint64, bytes uint64) result            `c:"cuMemAlloc_v2"`
	Free       func(address uint64) result                           `c:"cuMemFree_v2"`
	Fill       func(address uint64, value byte, bytes uint64) result `c:"cuMemsetD8_v2"`
	CopyIn     func(to uint64, from *byte, bytes uint64) result      `c:"cuMemcpyHtoD_v2"`
	CopyOut    func(to *byte, from, bytes uint64) result             `c:"cuMemcpyDtoH_v2"`
	CopyWithin func(to, from, bytes uint64) result                   `c:"cuMemcpyDtoD_v2"`

	Launch func(function handle, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes uint32,
		stream handle, params, extra *native.Addr) result `c:"cuLaunchKernel"`
}

// check turns a result into an error that says what was being done.
func (d *driver) check(r result, doing string) error {
	if r == success {
		return nil
	}
	var name, text native.Addr
	if d.ErrorName(r, &name) != success || d.ErrorString(r, &text) != success {
		return fmt.Errorf("%s: CUDA error %d", doing, r)
	}
	return fmt.Errorf("%s: %s (%s)", doing, text.CString(), name.CString())
}
