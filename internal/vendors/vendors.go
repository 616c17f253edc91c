// Package vendors finds OpenCL implementations as the loader does.
package vendors

import (
	"os"
	"path/filepath"
	"strings"
)

// System is the folder in which implementations register.
const System = "/etc/OpenCL/vendors"

// Libraries returns the libraries that an .icd file or a folder of them
// names. Anything else is itself a library.
func Libraries(place string) ([]string, error) {
	files := []string{place}
	if info, err := os.Stat(place); err == nil && info.IsDir() || place == System {
		files, _ = filepath.Glob(filepath.Join(place, "*.icd")) // a folder whose name is a bad pattern has none
	} else if filepath.Ext(place) != ".icd" {
		return files, nil
	}
	var libraries []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, strings.TrimSpace(string(text)))
	}
	return libraries, nil
}

// Name is a short name for a library, such as pocl.
func Name(library string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(filepath.Base(library), "lib"), ".")
	return name
}
