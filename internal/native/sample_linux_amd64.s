#include "go_asm.h"
#include "textflag.h"

// Offsets in the kernel's ucontext.
#define UC_R14 88
#define UC_RBP 120
#define UC_RSP 160
#define UC_RIP 168

// Opcodes.
#define PUSH_RBP 0x55
#define RET_NEAR 0xC3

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
	MOVQ  (TLS), R8
	MOVQ  R8, Sample_goroutine(DI)
	CMPQ  AX, ·guestCodeStart(SB)
	JCS   inRoutine
	CMPQ  AX, ·guestCodeEnd(SB)
	JCC   inRoutine
	MOVB  $1, Sample_Interrupted(DI)

	// At a method's first and last instructions the frame pointer is its caller's, which would be left out.
	MOVQ    UC_RSP(DX), R8
	MOVBLZX -1(AX), R9
	CMPL    R9, $PUSH_RBP
	JEQ     frameless
	CMPL    R9, $RET_NEAR
	JEQ     frameless
	CMPQ    SI, (R8) // just after the push
	JNE     next
	CMPB    -2(AX), $PUSH_RBP
	JNE     next
	ADDQ    $8, R8

frameless:
	MOVQ AX, Sample_PCs(DI)
	INCQ CX
	MOVQ (R8), AX
	JMP  next

inRoutine:
	// The routines that guest code calls make no frame, so their caller is on top of the stack.
	CMPQ AX, ·routinesStart(SB)
	JCS  done
	CMPQ AX, ·routinesEnd(SB)
	JCC  done
	MOVQ UC_RSP(DX), AX
	MOVQ (AX), AX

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
	MOVL CX, Sample_Depth(DI)

full:
	RET

// func samplingHandler() Addr
TEXT ·samplingHandler(SB), NOSPLIT, $0-8
	LEAQ onTimer<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET
