package apps

import (
	"io/fs"
	"path/filepath"
	"slices"
)

func piglit() application {
	const root = "/usr/lib/x86_64-linux-gnu/piglit/"
	// docs/applications.md says what is wrong with these.
	wrong := []string{
		"builtin-float-exp10-1.0.generated.cl", "builtin-float-tanpi-1.0.generated.cl",
		"amdgcn-f32-inline-immediates.cl", "include-directories.cl",
	}
	programs := func(folders ...string) func(*session) {
		return func(s *session) {
			for _, folder := range folders {
				err := filepath.WalkDir(root+folder, func(path string, entry fs.DirEntry, err error) error {
					if ext := filepath.Ext(path); (ext == ".cl" || ext == ".program_test") && !slices.Contains(wrong, entry.Name()) {
						before := s.failedBuilds
						s.run(`PIGLIT: \{"result": "(pass|skip)" ?\}`, "-C", root, "bin/cl-program-tester", path)
						s.expectedFailedBuilds += s.failedBuilds - before // piglit judges them
					}
					return err
				})
				if err != nil {
					s.failf("%v", err)
				}
			}
		}
	}
	return application{
		name: "piglit", needs: map[string]string{root + "bin/cl-program-tester": "piglit"},
		usual: programs("tests/cl/program/build", "tests/cl/program/execute/calls-struct.cl", "tests/cl/program/execute/switch-case.cl"),
		wide:  programs("tests/cl/program", "generated_tests/cl"),
	}
}
