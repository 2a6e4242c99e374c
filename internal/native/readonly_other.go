//go:build !(linux && amd64)

package native

// MakeReadOnly has no effect here, where no code runs.
func MakeReadOnly([]byte) error { return nil }
