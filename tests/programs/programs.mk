# The host programs that tests run. Each test asks make for those that it needs.
HOST_PROGRAMS = $(patsubst tests/programs/%,build/tests/%,$(basename $(wildcard tests/programs/*.c tests/programs/*.cc)))
HOST_FLAGS = $(WARNINGS) -pthread -o $@ $<

build/tests/%: tests/programs/%.c tests/programs/host.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(HOST_FLAGS) -lOpenCL -lm
