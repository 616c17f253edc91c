package apps

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
)

func clblast() application {
	// docs/applications.md says what is wrong with these three.
	failEverywhere := []string{"iHAMAX", "HAXPYBATCHED", "HGEMMBATCHED"}
	// The programs compare each routine with CBLAS, in every precision.
	routines := func(s *session, programs ...string) {
		for _, program := range programs {
			// Status 1 only says that some case failed.
			out := s.run(`[1-9]\d* test\(s\) passed`, "sh", "-c", program+" -q; [ $? -le 1 ]")
			for _, result := range regexp.MustCompile(`(?s)tests for the '(\w+)'.*? (\d+) test\(s\) failed`).FindAllStringSubmatch(out, -1) {
				if routine, failed := result[1], result[2]; failed != "0" && !slices.Contains(failEverywhere, routine) {
					s.failf("%s: %s cases failed", routine, failed)
				}
			}
		}
	}
	return application{
		name: "CLBlast", needs: map[string]string{"clblast_test_xaxpy": "clblast-tests"},
		usual: func(s *session) {
			routines(s, "clblast_test_xaxpy", "clblast_test_xdot", "clblast_test_xgemv", "clblast_test_xsyrk")
		},
		wide: func(s *session) {
			one, _ := exec.LookPath("clblast_test_xaxpy")
			programs, _ := filepath.Glob(filepath.Join(filepath.Dir(one), "clblast_test_x*"))
			routines(s, programs...)
		},
	}
}

func clfft() application {
	transforms := func(list ...string) func(*session) {
		return func(s *session) {
			for _, options := range list {
				s.runLine("PASS", "clFFT-client -p 1 %s", options)
			}
		}
	}
	return application{
		name: "clFFT", needs: map[string]string{"clFFT-client": "clfft-client"}, quick: true,
		usual: transforms("-x 1024", "-x 60 -y 64 --double --inv"),
		wide: transforms("-x 2", "-x 4096 -b 64 -o", "-x 1048576", "-x 2187 --double", "-x 3125 --inv", "-x 343", "-x 512 -y 512",
			"-x 32 -y 32 -z 32", "-x 256 --inLayout 2 --outLayout 2", "-x 1024 --inLayout 5 --outLayout 3 -o",
			"-x 128 -y 128 --inLayout 3 --outLayout 5 -o --inv"),
	}
}

// compiled is a header-only library, with a program of ours that checks its results.
func compiled(name, program string, needs map[string]string) application {
	needs["g++"] = "g++"
	return application{
		name: name, needs: needs,
		prepare: func(s *session) { s.run("", "g++", "-O1", "-w", "-o", program, s.testdata(program+".cpp"), "-lOpenCL") },
		usual:   func(s *session) { s.run("all right", "./"+program) },
	}
}

func boostCompute() application {
	return compiled("Boost.Compute", "boost", map[string]string{"/usr/include/boost/compute.hpp": "libboost-dev"})
}

func viennacl() application {
	return compiled("ViennaCL", "viennacl", map[string]string{"/usr/include/viennacl/vector.hpp": "libviennacl-dev"})
}

func sycl() application {
	usual, rest := []string{"sycl", "sycl_globals"}, []string{"sycl_libraries"}
	// Without the list, DPC++'s runtime hides every device that is not Intel's.
	const allowed = "SYCL_DEVICE_ALLOWLIST=BackendName:opencl"
	return application{
		name: "SYCL", needs: map[string]string{"icpx": "dpcpp_linux-64, from conda-forge"},
		prepare: func(s *session) {
			compiler, _ := exec.LookPath("icpx")
			runtime := filepath.Join(compiler, "..", "..", "lib")
			for _, program := range chosen(usual, rest) {
				s.run("", compiler, "-fsycl", "-O2", "-Wl,-rpath,"+runtime, "-o", program, s.testdata(program+".cpp"))
			}
		},
		usual: func(s *session) {
			for _, program := range usual {
				s.run("all right", allowed, "./"+program)
			}
		},
		wide: func(s *session) { s.run(`(?s)hello 1\.5 42.*all right`, allowed, "./"+rest[0]) },
	}
}
