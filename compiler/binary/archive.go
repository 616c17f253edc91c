package binary

import (
	"errors"
	"strconv"
	"strings"
)

const archiveMagic = "!<arch>\n"

type archiveFile struct {
	name string
	data []byte
}

var errArchive = errors.New("the archive is damaged")

// readArchive lists the files of an ar archive in the System V format.
func readArchive(data []byte) (files []archiveFile, err error) {
	const headerSize = 60
	longNames := ""
	for data = data[len(archiveMagic):]; len(data) > 0; {
		if len(data) < headerSize || string(data[58:60]) != "`\n" {
			return nil, errArchive
		}
		name := strings.TrimRight(string(data[:16]), " ")
		size, err := strconv.ParseUint(strings.TrimRight(string(data[48:58]), " "), 10, 32)
		if data = data[headerSize:]; err != nil || size > uint64(len(data)) {
			return nil, errArchive
		}
		contents := data[:size:size]
		data = data[min(size+size%2, uint64(len(data))):]
		if name == "//" {
			longNames = string(contents)
			continue
		}
		if offset, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && name[0] == '/' {
			if offset < 0 || offset >= len(longNames) {
				return nil, errArchive
			}
			name = longNames[offset:min(offset+256, len(longNames))]
		}
		name, _, _ = strings.Cut(name, "/")
		files = append(files, archiveFile{name, contents})
	}
	return files, nil
}
