#include "go_asm.h"
#include "textflag.h"

// FIND_THREAD puts in thread the Thread whose stack holds the address in sp, or
// else jumps to none. It destroys sp and tmp.
#define FIND_THREAD(sp, thread, tmp, none) \
	MOVQ sp, thread; \
	SHRQ $const_stackTableBits, thread; \
	CMPQ thread, $(1<<(const_addressBits-const_stackTableBits)); \
	JCC  none; \
	LEAQ ·stackTables(SB), tmp; \
	MOVQ (tmp)(thread*8), tmp; \
	TESTQ tmp, tmp; \
	JEQ  none; \
	MOVL sp, thread; \
	SHRL $const_stackSpanBits, thread; \
	MOVQ (tmp)(thread*8), thread; \
	MOVQ thread, tmp; \
	ANDL $((1<<const_stackPageBits)-1), tmp; \
	SHLQ $const_pageShift, tmp; \
	SHRQ $const_stackPageBits, thread; \
	SHLQ $const_pageShift, thread; \
	NOTQ sp; \
	ADDQ thread, sp; \
	CMPQ sp, tmp; \
	JCC  none

#define REQUEST(request) MOVL $request, R11; CALL (Thread_Stubs+Stubs_Exit)(R14)

// From the stack pointer up: a link, which stack walks take for a frame that was
// called by the guest code that called C; a CallbackFrame; the registers that C expects to be kept.
#define LINK const_callbackLinkBytes
#define FRAME(field) (LINK+field)(SP)
#define KEPT(n) (LINK+CallbackFrame__size+8*n)(SP)
#define ALL_BYTES (LINK+CallbackFrame__size+56)

// callback has C's calling convention, and a Callback in R10.
TEXT callback<>(SB), NOSPLIT|NOFRAME, $0
	LEAQ -ALL_BYTES(SP), SP
	MOVQ BX, KEPT(0)
	MOVQ BP, KEPT(1)
	MOVQ R12, KEPT(2)
	MOVQ R13, KEPT(3)
	MOVQ R14, KEPT(4)
	MOVQ R15, KEPT(5)

	MOVQ    DI, FRAME(CallbackFrame_Ints+0)
	MOVQ    SI, FRAME(CallbackFrame_Ints+8)
	MOVQ    DX, FRAME(CallbackFrame_Ints+16)
	MOVQ    CX, FRAME(CallbackFrame_Ints+24)
	MOVQ    R8, FRAME(CallbackFrame_Ints+32)
	MOVQ    R9, FRAME(CallbackFrame_Ints+40)
	VMOVQ   X0, FRAME(CallbackFrame_Floats+0)
	VMOVQ   X1, FRAME(CallbackFrame_Floats+8)
	VMOVQ   X2, FRAME(CallbackFrame_Floats+16)
	VMOVQ   X3, FRAME(CallbackFrame_Floats+24)
	VMOVQ   X4, FRAME(CallbackFrame_Floats+32)
	VMOVQ   X5, FRAME(CallbackFrame_Floats+40)
	VMOVQ   X6, FRAME(CallbackFrame_Floats+48)
	VMOVQ   X7, FRAME(CallbackFrame_Floats+56)
	LEAQ    (ALL_BYTES+8)(SP), AX
	MOVQ    AX, FRAME(CallbackFrame_Stack)
	VPXOR   X0, X0, X0
	VMOVDQU X0, FRAME(CallbackFrame_IntResults)
	VMOVDQU X0, FRAME(CallbackFrame_FloatResults)
	MOVQ    R10, FRAME(CallbackFrame_Callback)
	MOVQ    (TLS), AX
	MOVQ    AX, FRAME(CallbackFrame_Goroutine)
	LEAQ    LINK(SP), DI

	MOVQ SP, AX
	FIND_THREAD(AX, R14, CX, stray)

	MOVQ  Thread_NativeFrame(R14), AX
	MOVQ  Thread_NativePC(R14), CX
	MOVQ  AX, FRAME(CallbackFrame_outerFrame)
	MOVQ  CX, FRAME(CallbackFrame_outerPC)
	TESTQ AX, AX
	JNE   link

	// The caller is not C, but the runtime standing in for it.
	MOVQ BP, AX
	MOVQ ALL_BYTES(SP), CX

link:
	MOVQ AX, 0(SP)
	MOVQ CX, 8(SP)
	MOVQ SP, BP
	MOVQ $0, Thread_NativeFrame(R14)
	CMPQ SP, Thread_StackLimit(R14)
	JCC  enter
	REQUEST(const_RequestPoll)

enter:
	MOVQ Callback_Owner(R10), AX
	CMPQ AX, Thread_Owner(R14)
	JNE  otherRuntime
	MOVQ Callback_Argument(R10), SI
	CALL Callback_Code(R10)

park:
	MOVQ  FRAME(CallbackFrame_outerFrame), AX
	TESTQ AX, AX
	JEQ   done
	MOVQ  FRAME(CallbackFrame_outerPC), CX
	MOVQ  CX, Thread_NativePC(R14)
	MOVQ  AX, Thread_NativeFrame(R14)
	CMPQ  SP, Thread_StackLimit(R14)
	JCC   done
	MOVQ  $0, Thread_NativeFrame(R14)
	REQUEST(const_RequestPoll)
	JMP   park

otherRuntime:
	REQUEST(const_RequestCallback)
	JMP park

stray:
	MOVQ ·strayCallback(SB), AX
	CALL AX

done:
	VZEROUPPER
	MOVQ  FRAME(CallbackFrame_IntResults+0), AX
	MOVQ  FRAME(CallbackFrame_IntResults+8), DX
	VMOVQ FRAME(CallbackFrame_FloatResults+0), X0
	VMOVQ FRAME(CallbackFrame_FloatResults+8), X1
	MOVQ  KEPT(0), BX
	MOVQ  KEPT(1), BP
	MOVQ  KEPT(2), R12
	MOVQ  KEPT(3), R13
	MOVQ  KEPT(4), R14
	MOVQ  KEPT(5), R15
	LEAQ  ALL_BYTES(SP), SP
	RET

// Offsets in the kernel's siginfo and ucontext.
#define INFO_CODE 8
#define INFO_ADDR 16
#define UC_R11 64
#define UC_R14 88
#define UC_RDI 104
#define UC_RSI 112
#define UC_RDX 136
#define UC_RSP 160
#define UC_RIP 168

#define SIGABRT 6
#define SI_TKILL -6
#define SIG_IGN 1
#define SYS_write 1
#define SYS_rt_sigaction 13
#define SYS_gettid 186
#define SYS_tkill 200

GLOBL defaultAction<>(SB), NOPTR, $32

DATA  strayFault<>+0(SB)/64, $"Fatal error.\nNative code crashed on a thread that it had started"
DATA  strayFault<>+64(SB)/2, $".\n"
GLOBL strayFault<>(SB), RODATA, $66

// onForeignFault makes a thread that crashed in C, on a guest's stack, exit with
// RequestNativeFault. It passes any other signal on. It has C's calling convention.
TEXT ·onForeignFault(SB), NOSPLIT|NOFRAME, $0
	CMPL INFO_CODE(SI), $0
	JGT  crashed
	CMPL DI, $SIGABRT
	JNE  chain
	CMPL INFO_CODE(SI), $SI_TKILL
	JNE  chain

crashed:
	MOVQ UC_RSP(DX), AX
	FIND_THREAD(AX, R8, CX, elsewhere)
	MOVQ UC_RIP(DX), AX
	MOVQ AX, UC_RDX(DX)
	MOVQ INFO_ADDR(SI), AX
	MOVQ AX, UC_RSI(DX)
	MOVQ DI, UC_RDI(DX)
	MOVQ R8, UC_R14(DX)
	MOVQ $const_RequestNativeFault, UC_R11(DX)
	MOVQ (Thread_Stubs+Stubs_Exit)(R8), AX
	MOVQ AX, UC_RIP(DX)

	// The stack may be what ran out, and guest frames never reach this far.
	MOVQ Thread_StackFloor(R8), AX
	SUBQ $const_StackSlack, AX
	MOVQ AX, UC_RSP(DX)
	RET

elsewhere:
	// Go lets the signal end the process without a word, if the thread is not its own.
	MOVQ (TLS), AX
	CMPQ AX, $0
	JNE  chain
	CMPQ ·strayCallback(SB), $0
	JEQ  chain
	MOVQ DI, R8
	MOVQ SI, R9
	MOVQ DX, R10
	MOVL $2, DI
	LEAQ strayFault<>(SB), SI
	MOVL $66, DX
	MOVL $SYS_write, AX
	SYSCALL
	MOVQ R8, DI
	MOVQ R9, SI
	MOVQ R10, DX

chain:
	MOVL DI, DI
	LEAQ ·previousHandlers(SB), AX
	MOVQ (AX)(DI*8), AX
	CMPQ AX, $SIG_IGN
	JCS  byDefault
	JEQ  ignore
	JMP  AX

byDefault:
	// The signal comes again once this handler returns.
	LEAQ defaultAction<>(SB), SI
	XORL DX, DX
	MOVL $8, R10
	MOVL $SYS_rt_sigaction, AX
	SYSCALL
	MOVL DI, SI
	MOVL $SYS_gettid, AX
	SYSCALL
	MOVL AX, DI
	MOVL $SYS_tkill, AX
	SYSCALL

ignore:
	RET

// func CallbackRoutine() Addr
TEXT ·CallbackRoutine(SB), NOSPLIT, $0-8
	LEAQ callback<>(SB), AX
	MOVQ AX, ret+0(FP)
	RET

// func foreignFaultHandler() Addr
TEXT ·foreignFaultHandler(SB), NOSPLIT, $0-8
	LEAQ ·onForeignFault(SB), AX
	MOVQ AX, ret+0(FP)
	RET
