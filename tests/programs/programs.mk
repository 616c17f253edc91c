# The host programs that tests run. Each test asks make for those that it needs.
HOST_PROGRAMS = $(addprefix build/tests/,binary callbacks faults fork handles kernel libguest.so lifetime load measured rank reload signals threads \
	binary-direct callbacks-direct fork-direct handles-direct)
HOST_FLAGS = $(WARNINGS) -pthread -o $@ $<

build/tests/%: tests/programs/%.c tests/programs/host.h | build/tests
	$(CC) $(CFLAGS) $(HOST_FLAGS) -lOpenCL -lm

build/tests/%: tests/programs/%.cc tests/programs/host.h | build/tests
	$(CXX) $(CXXFLAGS) $(HOST_FLAGS) -lOpenCL

build/tests/lib%.so: tests/programs/%.c tests/programs/host.h | build/tests
	$(CC) $(CFLAGS) $(HOST_FLAGS) -shared -fPIC -lOpenCL

# These are linked against gocl itself, with no loader.
build/tests/%-direct: tests/programs/%.c tests/programs/host.h | build/tests build/libgocl.so
	$(CC) $(CFLAGS) $(HOST_FLAGS) -DDIRECT -Lbuild -lgocl '-Wl,-rpath,$$ORIGIN/..'

build/tests/gl: tests/programs/gl.c tests/programs/host.h | build/tests
	$(CC) $(CFLAGS) $(HOST_FLAGS) -lOpenCL -lEGL -lGL -lX11

build/tests/reload: tests/programs/reload.c | build/tests
	$(CC) $(CFLAGS) $(HOST_FLAGS) -ldl

build/tests:
	mkdir -p $@
