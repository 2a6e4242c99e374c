#include "go_asm.h"
#include "textflag.h"

// Both routines leave by a jump: a return would always be mispredicted.
// The stack pointer is the same modulo 16 in both, so frames move in such units.

TEXT enter<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ  SP, Coroutine_Stack(DI)
	MOVQ  BP, Coroutine_Frame(DI)
	MOVL  Coroutine_Bytes(DI), CX
	TESTL CX, CX
	JNE   resume
	JMP   SI

resume:
	MOVL $0, Coroutine_Bytes(DI)
	MOVQ Coroutine_Saved(DI), SI
	MOVQ Coroutine_SavedFrame(DI), BP
	MOVQ (SI), R11
	SUBQ CX, SP

copy:
	VMOVDQU -16(SI)(CX*1), X0
	VMOVDQU X0, -16(SP)(CX*1)
	SUBQ    $16, CX
	JNE     copy
	LEAQ    8(SP), SP
	XORL    AX, AX
	JMP     R11

TEXT suspend<>(SB), NOSPLIT|NOFRAME, $0
	MOVQ Coroutine_Stack(DI), DX
	MOVQ DX, AX
	SUBQ SP, AX
	CMPL AX, Coroutine_Room(DI)
	JLS  save
	RET

save:
	MOVL AX, Coroutine_Bytes(DI)
	MOVQ BP, Coroutine_SavedFrame(DI)
	MOVQ Coroutine_Saved(DI), SI

	// A load that spans the recent, narrower stores would wait for them.
copy:
	MOVQ -8(SP)(AX*1), CX
	MOVQ -16(SP)(AX*1), BX
	MOVQ CX, -8(SI)(AX*1)
	MOVQ BX, -16(SI)(AX*1)
	SUBQ $16, AX
	JNE  copy
	MOVQ Coroutine_Frame(DI), BP
	MOVQ (DX), R11
	LEAQ 8(DX), SP
	JMP  R11

// func CoroutineRoutines() (enter, suspend Addr)
TEXT ·CoroutineRoutines(SB), NOSPLIT, $0-16
	LEAQ enter<>(SB), AX
	MOVQ AX, enter+0(FP)
	LEAQ suspend<>(SB), AX
	MOVQ AX, suspend+8(FP)
	RET
