GO ?= go
CFLAGS ?= -O2
CXXFLAGS ?= -O2
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# Loaders look only here, unless OCL_ICD_VENDORS names another folder, as a user who is not root must.
SYSTEM_VENDORS = /etc/OpenCL/vendors
VENDORS ?= $(if $(DESTDIR)$(filter 0,$(shell id -u)),,$(PREFIX))$(SYSTEM_VENDORS)
# quoted keeps a path with spaces whole. Not every shell expands the tilde in PREFIX=~/.local.
quoted = "$(patsubst ~/%,$(HOME)/%,$1)"
INSTALLED_TOOL = $(call quoted,$(DESTDIR)$(PREFIX)/bin/gocl)
INSTALLED_LIBRARY = $(call quoted,$(DESTDIR)$(LIBDIR)/libgocl.so)
INSTALLED_ICD = $(call quoted,$(DESTDIR)$(VENDORS)/gocl.icd)

BUILD_PACKAGES = gcc libc6-dev
DEMO_PACKAGES = $(BUILD_PACKAGES) ocl-icd-opencl-dev opencl-c-headers
TEST_PACKAGES = $(DEMO_PACKAGES) g++ clinfo pocl-opencl-icd

# The library takes native code from the tool only if both have the same stamp.
STAMP = $(shell GO="$(GO)" scripts/compiler-stamp)
LINK_FLAGS = -w -X gocl/compiler.stamp=$(STAMP)
WARNINGS = -Wall -Wextra -Wno-unused-parameter
WITH_GOCL = OCL_ICD_VENDORS="$(CURDIR)/build/vendors/"

export CGO_ENABLED = 1

.PHONY: all demo test test-avx512 race test-programs lint bench apps cts install uninstall deb clean FORCE

all: build/libgocl.so build/gocl build/vendors/gocl.icd

build/libgocl.so: FORCE
	@cmd/libgocl/overlay.sh "$$($(GO) env GOROOT)" "$(CURDIR)/build/overlay"
	GOROOT="$(CURDIR)/build/overlay/goroot" $(GO) build -trimpath -buildmode=c-shared -overlay build/overlay/overlay.json \
		-ldflags "$(LINK_FLAGS) -extldflags '\"-Wl,-T,$(CURDIR)/cmd/libgocl/link.ld,-soname,libgocl.so\"'" -o $@ ./cmd/libgocl

build/gocl: FORCE
	$(GO) build -trimpath -ldflags '$(LINK_FLAGS)' -o $@ ./cmd/gocl

build/bench build/cts: build/%: FORCE
	$(GO) build -trimpath -ldflags -w -o $@ ./tests/$*

build/vendors/gocl.icd: FORCE
	@mkdir -p $(@D)
	@echo "$(CURDIR)/build/libgocl.so" >$@

build/demo: examples/demo.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(WARNINGS) -o $@ $< -lOpenCL

demo:
	@scripts/need-packages $(DEMO_PACKAGES)
	@$(MAKE) --no-print-directory all build/demo
	$(WITH_GOCL) build/demo

test:
	@scripts/need-packages $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory all
	$(GO) test -trimpath -count=1 $(TEST) ./...

test-avx512: build/gocl
	$(GO) test -trimpath -ldflags '-s -w' -c -o build/tests/ ./tests/random
	scripts/test-avx512 $(TEST)

race:
	$(GO) test -trimpath -count=1 -race ./cl ./hw/cpu ./tests/stress

include tests/programs/programs.mk tests/levelzero/standin.mk

# With these, a copy of build/ runs the tests on a machine without Go.
test-programs: all build/demo build/bench build/cts $(HOST_PROGRAMS)
	$(GO) test -trimpath -ldflags '-s -w' -c -o build/tests/ ./tests/loader ./tests/hosts ./tests/stress ./tests/random ./hw/contract

lint:
	@unformatted=$$(gofmt -l $$($(GO) list -f '{{.Dir}}/*.go' ./...)); [ -z "$$unformatted" ] || { echo "gofmt would change:" $$unformatted; exit 1; }
	$(GO) vet -trimpath ./...
	golangci-lint run ./...

bench: all build/bench
	build/bench $(BENCH)

apps: all
	$(GO) test -trimpath -count=1 -timeout 2h -v ./tests/apps -apps $(APPS)

cts: all build/cts
	@[ -n "$(CTS)" ] || { echo "usage: make cts CTS=folder-of-a-built-suite [CTS_FLAGS=...]"; exit 2; }
	build/cts -suite $(CTS) $(CTS_FLAGS)

# sudo has neither the user's Go nor its caches, so it installs what make has built.
install: $(if $(and $(SUDO_USER),$(wildcard build/gocl)),,all)
	install -D -s build/gocl $(INSTALLED_TOOL)
	install -D -s -m 644 build/libgocl.so $(INSTALLED_LIBRARY)
	install -D -m 644 etc/OpenCL/vendors/gocl.icd $(INSTALLED_ICD)
	sed -i "s|^|$$(realpath -ms $(call quoted,$(LIBDIR)))/|" $(INSTALLED_ICD)
	@[ "$(VENDORS)" = $(SYSTEM_VENDORS) ] || echo "To use gocl: export OCL_ICD_VENDORS='$$(realpath -ms $(call quoted,$(VENDORS)))/'"

uninstall:
	rm -f $(INSTALLED_TOOL) $(INSTALLED_LIBRARY) $(INSTALLED_ICD)

deb:
	rm -rf build/deb
	$(MAKE) --no-print-directory install DESTDIR=build/deb PREFIX=/usr LIBDIR=/usr/lib/x86_64-linux-gnu VENDORS=$(SYSTEM_VENDORS)
	scripts/package-deb build/deb build

clean:
	rm -rf build
