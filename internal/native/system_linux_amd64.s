#include "go_asm.h"
#include "textflag.h"

#define EINTR 4

// systemCall parks the thread as a call to C does, but supplies its own fences.
TEXT systemCall<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  0(SP), AX
	MOVQ  AX, Thread_NativePC(R14)
	MOVQ  BP, AX
	XCHGQ AX, Thread_NativeFrame(R14)
	MOVQ  $-EINTR, AX
	CMPQ  SP, Thread_StackLimit(R14)
	JCS   unpark

	MOVQ DI, AX
	MOVQ SI, DI
	MOVQ DX, SI
	MOVQ CX, DX
	MOVQ R8, R10
	XORL R8, R8
	XORL R9, R9
	SYSCALL

unpark:
	XORL  CX, CX
	XCHGQ CX, Thread_NativeFrame(R14)
	CMPQ  SP, Thread_StackLimit(R14)
	JCS   poll
	RET

poll:
	// Go resumes at the return address, with the result still in its register.
	MOVL $const_RequestPoll, R11
	JMP  (Thread_Stubs+Stubs_Exit)(R14)

// func SystemCallRoutine() Addr
TEXT ·SystemCallRoutine(SB), NOSPLIT, $0-8
	LEAQ systemCall<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
