package binary

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gocl/target/intel"
)

// Member is one of the files that Intel's ocloc writes, alone or in an archive.
type Member struct {
	// Name is the name in the archive, or empty.
	Name string
	Kind Kind
	// Data is the whole file.
	Data []byte
	// SPIRV is the intermediate code, if there is any, and Options what it was built with.
	SPIRV   []byte
	Options string
	// Zebin is nil for an OpenCL ELF, whose native code is in a format that drivers have dropped.
	Zebin *Zebin
}

// Members is one of Intel's program binaries.
type Members []*Member

// The types of file and of section in Intel's ELF formats.
const (
	typeOpenCLObject     elf.Type = 0xff02
	typeOpenCLLibrary    elf.Type = 0xff03
	typeOpenCLExecutable elf.Type = 0xff04
	typeZebin            elf.Type = 0xff12

	sectionOpenCLOptions elf.SectionType = 0xff000006
	sectionSPIRV         elf.SectionType = 0xff000009
	sectionZeInfo        elf.SectionType = 0xff000011
)

// genericName is that of an archive's member that holds only intermediate code.
const genericName = "generic_ir"

// IsIntel reports whether data starts as an ELF file or an archive does.
func IsIntel(data []byte) bool {
	return bytes.HasPrefix(data, []byte(elf.ELFMAG)) || bytes.HasPrefix(data, []byte(archiveMagic))
}

// DecodeIntel reads a zebin, an OpenCL ELF or an archive of them. The result points into data.
func DecodeIntel(data []byte) (Members, error) {
	if !bytes.HasPrefix(data, []byte(archiveMagic)) {
		m, err := decodeMember(data)
		if err != nil {
			return nil, err
		}
		return Members{m}, nil
	}
	files, err := readArchive(data)
	if err != nil {
		return nil, err
	}
	var members Members
	for _, file := range files {
		if !strings.HasPrefix(file.name, "64.") && file.name != genericName {
			continue
		}
		m, err := decodeMember(file.data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.name, err)
		}
		m.Name, m.Kind, members = file.name, Executable, append(members, m)
	}
	if members == nil {
		return nil, errors.New("the archive holds no program for a 64-bit device")
	}
	return members, nil
}

// elfFile is a file whose sections all lie within data.
type elfFile struct {
	*elf.File
	data []byte
}

// contents does not go through Section.Data, which would inflate a compressed section.
func (f elfFile) contents(s *elf.Section) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS || s.Type == elf.SHT_NULL {
		return nil
	}
	return f.data[s.Offset:][:s.FileSize]
}

func openELF(data []byte) (elfFile, error) {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return elfFile{}, fmt.Errorf("the ELF file is damaged: %w", err)
	}
	if file.Class != elf.ELFCLASS64 || file.ByteOrder != binary.LittleEndian {
		return elfFile{}, errors.New("the ELF file is not for a 64-bit device")
	}
	for _, s := range file.Sections {
		if size := uint64(len(data)); s.Type != elf.SHT_NOBITS && (s.Offset > size || s.FileSize > size-s.Offset) {
			return elfFile{}, fmt.Errorf("the ELF file is cut short in section %q", s.Name)
		}
	}
	return elfFile{file, data}, nil
}

func decodeMember(data []byte) (*Member, error) {
	f, err := openELF(data)
	if err != nil {
		return nil, err
	}
	m := &Member{Kind: Executable, Data: data, SPIRV: f.contents(f.SectionByType(sectionSPIRV))}
	options := f.SectionByType(sectionOpenCLOptions)
	switch f.Type {
	case typeOpenCLObject:
		m.Kind = Object
	case typeOpenCLLibrary:
		m.Kind = Library
	case typeOpenCLExecutable:
	case elf.ET_REL, typeZebin:
		options = f.Section(".misc.buildOptions")
		m.Zebin, err = decodeZebin(f)
	default:
		err = errors.New("the ELF file is no OpenCL program")
	}
	m.Options = strings.TrimRight(string(f.contents(options)), "\x00")
	return m, err
}

// Family names what the member was built for, or is empty if it does not say.
func (m *Member) Family() string {
	var ip intel.IP
	name := strings.TrimPrefix(m.Name, "64.")
	switch {
	case ip.UnmarshalText([]byte(name)) == nil:
		return ip.Family()
	case m.Zebin != nil:
		return m.Zebin.family()
	case m.Name == genericName:
		return ""
	}
	return name
}

// Families lists what the members were built for.
func (members Members) Families() (families []string) {
	for _, m := range members {
		if family := m.Family(); family != "" && !slices.Contains(families, family) {
			families = append(families, family)
		}
	}
	return families
}

// candidates returns the members that are named for a device, best first, in
// compute-runtime's order: its own IP version and product, then compatible ones.
func (members Members) candidates(device intel.IP) (found Members) {
	if members[0].Name == "" {
		return members
	}
	for _, ip := range append([]intel.IP{device}, device.Compatible()...) {
		product := ip.Family()
		if p := intel.ByIP(ip); p != nil {
			product = p.Product
		}
		for _, name := range []string{
			ip.String(), fmt.Sprintf("%s.%d", product, ip.Revision()),
			fmt.Sprintf("%d.%d", ip.Architecture(), ip.Release()), product,
		} {
			for _, m := range members {
				if strings.HasPrefix(m.Name+".", "64."+name+".") {
					found = append(found, m)
				}
			}
		}
	}
	return found
}

// Native returns the member whose code a device runs, or nil. Zero is no Intel device.
func (members Members) Native(device intel.IP) *Member {
	for _, m := range members.candidates(device) {
		if device != 0 && m.Zebin != nil && m.Zebin.runsOn(device) {
			return m
		}
	}
	return nil
}

// Rebuildable returns the members that hold distinct SPIR-V, those meant for a device first.
func (members Members) Rebuildable(device intel.IP) (found Members) {
	generic := slices.DeleteFunc(slices.Clone(members), func(m *Member) bool { return m.Name != genericName })
	seen := map[string]bool{"": true}
	for _, m := range slices.Concat(members.candidates(device), generic, members) {
		if !seen[string(m.SPIRV)] {
			seen[string(m.SPIRV)], found = true, append(found, m)
		}
	}
	return found
}
