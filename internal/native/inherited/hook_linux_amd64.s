//go:build !cgo

#include "go_asm.h"
#include "textflag.h"

#define SYS_RT_SIGACTION 13
#define MASK_BYTES 8
#define EINVAL 22

// This has C's calling convention, and gets the signal in DI. It changes
// nothing: EINVAL tells the runtime to make the call itself.
TEXT ilk_observe_sigaction(SB), NOSPLIT|NOFRAME, $0
	IMUL3Q $action__size, DI, AX
	LEAQ   ·found(SB), DX
	ADDQ   AX, DX
	CMPQ   action_seen(DX), $0
	JNE    done
	MOVQ   $1, action_seen(DX)
	XORL   SI, SI
	MOVL   $MASK_BYTES, R10
	MOVL   $SYS_RT_SIGACTION, AX
	SYSCALL

done:
	MOVL $EINVAL, AX
	RET
