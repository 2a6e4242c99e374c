//go:build !linux

package gpu_test

import "testing"

func onMock(t testing.TB) rig {
	t.Skip("the driver is loaded only on linux")
	return rig{}
}
