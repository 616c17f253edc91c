// gocl_cpu_call_on_stack(argument, function, stack_top, caller_stack) calls
// function(argument) on another stack. A signal handler ends the call early by
// resuming at gocl_cpu_abandon_stack with *caller_stack as the stack pointer.

	.text
	.globl	gocl_cpu_call_on_stack, gocl_cpu_abandon_stack
	.hidden	gocl_cpu_call_on_stack, gocl_cpu_abandon_stack
	.type	gocl_cpu_call_on_stack, @function
gocl_cpu_call_on_stack:
	.cfi_startproc
	.cfi_undefined rip // unwinders stop here
	push	%rbp
	push	%rbx
	push	%r12
	push	%r13
	push	%r14
	push	%r15
	mov	%rsp, (%rcx)
	mov	%rsp, %rbx
	mov	%rdx, %rsp
	call	*%rsi
	mov	%rbx, %rsp
gocl_cpu_abandon_stack:
	vzeroupper
	pop	%r15
	pop	%r14
	pop	%r13
	pop	%r12
	pop	%rbx
	pop	%rbp
	ret
	.cfi_endproc
	.size	gocl_cpu_call_on_stack, . - gocl_cpu_call_on_stack

	.section .note.GNU-stack, "", @progbits
