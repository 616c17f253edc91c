// Package comgr turns LLVM IR text into AMD code objects, with ROCm's code
// object manager library, version 2 or 3.
package comgr

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/ebitengine/purego"

	"gocl/internal/dynlib"
)

// Handles are structures of one word, which C passes as it does the word.
type (
	data    uint64
	dataSet uint64
	options uint64
	status  int32
)

// kind is an amd_comgr_data_kind_t.
type kind int32

const (
	kindLog        kind = 5
	kindBitcode    kind = 6 // text is taken too
	kindExecutable kind = 8
)

// action is an amd_comgr_action_kind_t.
type action int32

type library struct {
	generate, link action
	identity       string

	statusString   func(status, **byte) status
	createData     func(kind, *data) status
	setData        func(data, uintptr, []byte) status
	setDataName    func(data, string) status
	getData        func(data, *uintptr, []byte) status
	releaseData    func(data) status
	createSet      func(*dataSet) status
	addToSet       func(dataSet, data) status
	getFromSet     func(dataSet, kind, uintptr, *data) status
	destroySet     func(dataSet) status
	createOptions  func(*options) status
	setISA         func(options, string) status
	setLogging     func(options, bool) status
	setArguments   func(options, **byte, uintptr) status
	destroyOptions func(options) status
	do             func(action, options, dataSet, dataSet) status
}

var system = sync.OnceValues(func() (*library, error) {
	so, err := dynlib.Open(dynlib.ROCm(dynlib.Comgr)...)
	if err != nil {
		return nil, fmt.Errorf("ROCm's libamd_comgr is not installed: %w", err)
	}
	l := &library{}
	var version func(major, minor *uintptr)
	for name, function := range map[string]any{
		"get_version": &version, "status_string": &l.statusString, "do_action": &l.do,
		"create_data": &l.createData, "set_data": &l.setData, "set_data_name": &l.setDataName,
		"get_data": &l.getData, "release_data": &l.releaseData,
		"create_data_set": &l.createSet, "data_set_add": &l.addToSet,
		"action_data_get_data": &l.getFromSet, "destroy_data_set": &l.destroySet,
		"create_action_info": &l.createOptions, "destroy_action_info": &l.destroyOptions,
		"action_info_set_isa_name": &l.setISA, "action_info_set_logging": &l.setLogging,
		"action_info_set_option_list": &l.setArguments,
	} {
		f := so.Require("amd_comgr_" + name)
		if so.Err != nil {
			return nil, fmt.Errorf("libamd_comgr: %w", so.Err)
		}
		purego.RegisterFunc(function, f.Address)
	}
	var major, minor uintptr
	version(&major, &minor)
	l.generate, l.link = actionsOf(major)
	l.identity = fmt.Sprintf("comgr-%d.%d", major, minor)
	// One version number spans several releases of ROCm, and distributions keep LLVM in a file of its own.
	for _, symbol := range []string{"amd_comgr_get_version", "LLVMContextCreate"} {
		if file, err := os.Stat(so.Optional(symbol).File()); err == nil {
			l.identity += fmt.Sprintf("-%x-%x", file.Size(), file.ModTime().Unix())
		}
	}
	return l, nil
})

// actionsOf returns CODEGEN_BC_TO_RELOCATABLE and LINK_RELOCATABLE_TO_EXECUTABLE,
// which version 3 renumbered.
func actionsOf(major uintptr) (generate, link action) {
	if major >= 3 {
		return 4, 7
	}
	return 6, 9
}

// Available says why code objects cannot be made here, or returns nil.
func Available() error {
	_, err := system()
	return err
}

// Identity tells the installed library, with its LLVM, from every other. It is empty if there is none.
func Identity() string {
	if l, err := system(); err == nil {
		return l.identity
	}
	return ""
}

// ErrUnknownFamily says that the installed library predates a GPU.
var ErrUnknownFamily = errors.New("this libamd_comgr does not know the GPU")

// Build compiles and links a module for a family such as "gfx90a".
func Build(text []byte, family string) ([]byte, error) {
	l, err := system()
	if err != nil {
		return nil, err
	}
	j := &job{library: l}
	defer j.release()
	settings := j.newOptions()
	if j.err == nil && l.setISA(settings, "amdgcn-amd-amdhsa--"+family) != 0 {
		return nil, fmt.Errorf("%w: %s", ErrUnknownFamily, family)
	}
	object := j.run(l.generate, settings, j.source(text), "-O3", "-mcode-object-version=4")
	code := j.read(j.run(l.link, settings, object), kindExecutable)
	return code, j.err
}
