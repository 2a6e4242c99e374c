//go:build !linux

package native

func populate(Addr, int) {}
