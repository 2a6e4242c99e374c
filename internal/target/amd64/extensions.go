package amd64

import "golang.org/x/sys/cpu"

// HasAES tells whether the processor has the instructions for AES and for multiplying without carries, which x86-64-v3 leaves out.
var HasAES = cpu.X86.HasAES && cpu.X86.HasPCLMULQDQ

// Extensions names what compiled code may use beyond x86-64-v3.
func Extensions() string {
	if HasAES {
		return "+aes"
	}
	return ""
}
