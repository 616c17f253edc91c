// Usage: reload LIBRARY FUNCTION
//
// Loads a library, calls a function of it that must not return zero, and unloads it, three times.
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
	for (int round = 0; round < 3 && argc == 3; round++) {
		void *library = dlopen(argv[1], RTLD_NOW);
		int (*function)(long, long, long) = library != NULL ? dlsym(library, argv[2]) : NULL;
		if (function == NULL || function(0, 0, 0) == 0 || dlclose(library) != 0) {
			fprintf(stderr, "round %d failed: %s\n", round, dlerror());
			return 1;
		}
	}
	return argc != 3;
}
