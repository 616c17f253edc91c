package random

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

//go:embed testdata/answers.txt
var storedAnswers string

// answers gives the digest of the oracle's result by that of a kernel and its
// launch, so that an answer for another version of the generator is never used.
type answers struct {
	known map[digest]digest
	// path, if set, is a file that replaces the stored answers and gets the new ones.
	path string
}

func (k *kernel) question() digest {
	return digestOf([]byte(common+k.source()), k.launch.request())
}

func loadAnswers(path string) (*answers, error) {
	a, text := &answers{known: map[digest]digest{}, path: path}, []byte(storedAnswers)
	if path != "" {
		var err error
		if text, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for line := range strings.Lines(string(text)) {
		var question, answer []byte
		if _, err := fmt.Sscanf(line, "%x %x", &question, &answer); err != nil || len(question) != len(digest{}) || len(answer) != len(digest{}) {
			return nil, fmt.Errorf("%q is no answer", line)
		}
		a.known[digest(question)] = digest(answer)
	}
	return a, nil
}

// learn asks the oracle about the kernels whose answers are not known.
func (a *answers) learn(folder string, kernels []*kernel) error {
	kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *kernel) bool {
		_, known := a.known[k.question()]
		return known
	})
	if len(kernels) == 0 {
		return nil
	}
	results, err := askOracle(folder, kernels)
	if err != nil {
		return err
	}
	var lines []byte
	for i, k := range kernels {
		question, answer := k.question(), digestOf(results[i]...)
		a.known[question], lines = answer, fmt.Appendf(lines, "%x %x\n", question, answer)
	}
	if a.path == "" {
		return nil
	}
	file, err := os.OpenFile(a.path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
