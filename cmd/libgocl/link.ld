/* The Go runtime's constructor is kept from the dynamic loader: icd/start.c calls it. */
SECTIONS {
	.gocl_go_constructor : {
		HIDDEN(gocl_go_constructor = .);
		KEEP(*/go.o(.init_array))
	}
} INSERT AFTER .data.rel.ro;
ASSERT(SIZEOF(.gocl_go_constructor) == 8, "the Go runtime's constructor was not found")

/* The runtime's own symbols would collide with those of a host written in Go. A debugger looks for the last two. */
VERSION {
	{ global: cl[A-Z]*; gocl_adopt; __jit_debug_descriptor; __jit_debug_register_code; local: *; };
}
