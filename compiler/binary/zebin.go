package binary

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"gocl/target"
	"gocl/target/intel"
)

// Zebin is what gocl reads of Intel's native format; the driver reads the rest.
type Zebin struct {
	// IP, or else Product and Core, say what the code is for; zero says nothing.
	IP            intel.IP
	Product, Core uint32
	// flags may limit the steppings.
	flags uint32

	Kernels []ZebinKernel
	// Variables have no Offset.
	Variables []target.Variable
}

// ZebinKernel is a kernel of a zebin.
type ZebinKernel struct {
	target.Kernel
	// Unusable says why the kernel cannot be launched from its metadata.
	Unusable error
}

const (
	machineIntelGT elf.Machine = 205

	noteProduct = 1
	noteCore    = 2
	noteFlags   = 3
	noteIP      = 6

	flagCheckStepping = 1 << 13
	flagMachineIsCore = 1 << 15
)

func decodeZebin(f elfFile) (*Zebin, error) {
	info := f.SectionByType(sectionZeInfo)
	if info == nil {
		return nil, errors.New("the ELF file is no zebin: it has no .ze_info")
	}
	z := &Zebin{}
	if err := z.identify(f); err != nil {
		return nil, err
	}
	symbols, err := f.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, fmt.Errorf("the zebin's symbols are damaged: %w", err)
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && int(s.Section) < len(f.Sections) && s.Section != elf.SHN_UNDEF {
			isConstant := f.Sections[s.Section].Flags&elf.SHF_WRITE == 0
			z.Variables = append(z.Variables, target.Variable{Name: s.Name, Size: int(s.Size), Constant: isConstant})
		}
	}
	z.Kernels, err = decodeZeInfo(f.contents(info), func(kernel string) bool {
		return len(f.contents(f.Section(".text."+kernel))) > 0
	})
	return z, err
}

func (z *Zebin) identify(f elfFile) error {
	if f.Machine != machineIntelGT {
		const flagsOffset = 48
		if z.flags = binary.LittleEndian.Uint32(f.data[flagsOffset:]); z.flags&flagMachineIsCore != 0 {
			z.Core = uint32(f.Machine)
		} else {
			z.Product = uint32(f.Machine)
		}
		return nil
	}
	fields := map[uint32]*uint32{noteProduct: &z.Product, noteCore: &z.Core, noteFlags: &z.flags, noteIP: (*uint32)(&z.IP)}
	for notes := f.contents(f.Section(".note.intelgt.compat")); len(notes) > 0; {
		var header struct{ OwnerSize, ValueSize, Type uint32 }
		start, err := binary.Decode(notes, binary.LittleEndian, &header)
		value := start + target.AlignUp(int(header.OwnerSize), 4)
		if err != nil || value+int(header.ValueSize) > len(notes) {
			return errors.New("the zebin's notes are damaged")
		}
		if field := fields[header.Type]; field != nil && header.ValueSize == 4 && string(notes[start:value]) == "IntelGT\x00" {
			*field = binary.LittleEndian.Uint32(notes[value:])
		}
		notes = notes[min(value+target.AlignUp(int(header.ValueSize), 4), len(notes)):]
	}
	return nil
}

// runsOn applies compute-runtime's rules.
func (z *Zebin) runsOn(device intel.IP) bool {
	if z.IP != 0 {
		return z.IP == device || slices.Contains(device.Compatible(), z.IP)
	}
	p := intel.ByIP(device)
	return p != nil && z.suits(p, device.Revision())
}

func (z *Zebin) suits(p *intel.Product, stepping int) bool {
	if z.flags&flagCheckStepping != 0 && (stepping < int(z.flags>>8&31) || stepping > int(z.flags>>16&31)) {
		return false
	}
	return z.Product|z.Core != 0 && (z.Product == 0 || z.Product == p.Number) && (z.Core == 0 || z.Core == p.Core)
}

func (z *Zebin) family() string {
	if z.IP != 0 {
		return z.IP.Family()
	}
	// The steppings tell apart the families of one product, even where they do not bind.
	strict := *z
	strict.flags |= flagCheckStepping
	for _, view := range []*Zebin{&strict, z} {
		if p := intel.Find(func(p *intel.Product) bool { return view.suits(p, p.IP.Revision()) }); p != nil {
			return p.Family
		}
	}
	return fmt.Sprintf("product %d of core %d", z.Product, z.Core)
}
