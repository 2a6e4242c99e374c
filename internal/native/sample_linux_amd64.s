#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's ucontext.
#define UC_R14 88
#define UC_RBP 120
#define UC_RSP 160
#define UC_RIP 168

// onTimer records a Sample. It has C's calling convention.
TEXT onTimer<>(SB), NOSPLIT|NOFRAME, $0
	MOVL  $1, DI
	LOCK
	XADDQ DI, ·sampleCount(SB)
	CMPQ  DI, $const_maxSamples
	JCC   full
	IMULQ $Sample__size, DI
	ADDQ  ·sampleBuffer(SB), DI
	XORL  CX, CX
	MOVQ  UC_RIP(DX), AX
	INCQ  AX
	MOVQ  UC_RBP(DX), SI

next:
	CMPQ AX, ·guestCodeStart(SB)
	JCS  done
	CMPQ AX, ·guestCodeEnd(SB)
	JCC  done
	MOVQ AX, Sample_PCs(DI)(CX*8)
	INCQ CX
	CMPQ CX, $const_sampleDepth
	JEQ  done

	// A guest's stack ends where its Thread begins. Any other frame pointer is not followed.
	CMPQ SI, UC_RSP(DX)
	JCS  done
	CMPQ SI, UC_R14(DX)
	JCC  done
	MOVQ 8(SI), AX
	MOVQ (SI), SI
	JMP  next

done:
	MOVQ CX, Sample_Depth(DI)

full:
	RET

// func samplingHandler() Addr
TEXT ·samplingHandler(SB), NOSPLIT, $0-8
	LEAQ onTimer<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
