package dynlib

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ebitengine/purego"

	"gocl/internal/settings"
)

// ROCmLibrary is one of AMD's libraries.
type ROCmLibrary struct {
	// names has its file for each major version, newest first.
	names []string
	// symbol is any function that it has.
	symbol string
}

// The libraries that gocl uses. Python's packages hold them with no version in the name.
var (
	HIP   = ROCmLibrary{[]string{"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5", "libamdhip64.so"}, "hipInit"}
	Comgr = ROCmLibrary{[]string{"libamd_comgr.so.3", "libamd_comgr.so.2", "libamd_comgr.so"}, "amd_comgr_get_version"}
)

// ROCmPath is AMD's own variable for the root of an installation.
var ROCmPath = settings.Setting{Name: "ROCM_PATH"}

// ROCm lists the files to try for a library. All come from one installation, since releases
// do not mix. Recent ones do not tell the system's loader of their folder, so its copy comes last.
func ROCm(library ROCmLibrary) []string { return library.in(rocmFolder()) }

var rocmFolder = sync.OnceValue(func() string {
	folders := []string{HIP.loadedFrom()}
	if root := ROCmPath.Value(); root != "" {
		folders = append(folders, filepath.Join(root, "lib"))
	}
	folders = append(folders, filepath.SplitList(settings.Setting{Name: "LD_LIBRARY_PATH"}.Value())...)
	return chooseROCm(append(folders, "/opt/rocm/lib"))
})

// chooseROCm returns the first folder with both libraries or, failing that, with the
// compiler, which serves without a GPU. It returns "" to leave both to the system's loader.
func chooseROCm(folders []string) string {
	for _, needsHIP := range []bool{true, false} {
		for _, folder := range folders {
			if Comgr.isIn(folder) && (!needsHIP || HIP.isIn(folder)) {
				return folder
			}
		}
	}
	return ""
}

func (l ROCmLibrary) in(folder string) (files []string) {
	for _, name := range l.names {
		files = append(files, filepath.Join(folder, name))
	}
	return files
}

func (l ROCmLibrary) isIn(folder string) bool {
	return filepath.IsAbs(folder) && slices.ContainsFunc(l.in(folder), func(file string) bool {
		_, err := os.Stat(file)
		return err == nil
	})
}

// loadedFrom returns the folder of a copy that the host has loaded, beside which a second would not work.
func (l ROCmLibrary) loadedFrom() string {
	const onlyIfLoaded = 4 // RTLD_NOLOAD
	for _, name := range l.names {
		if handle, err := purego.Dlopen(name, purego.RTLD_NOW|onlyIfLoaded); err == nil {
			return filepath.Dir((&Library{handle: handle}).Optional(l.symbol).File())
		}
	}
	return ""
}
