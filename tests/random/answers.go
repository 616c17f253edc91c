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

// answers gives the digests of the oracle's results by that of a kernel and its
// launches, so that an answer for another version of the generator is never used.
type answers struct {
	known map[digest][]digest
	// path, if set, is a file that replaces the stored answers and gets the new ones.
	path string
}

func (k *kernel) question() digest {
	parts := [][]byte{[]byte(common + k.source())}
	for _, l := range k.launches {
		parts = append(parts, l.request())
	}
	return digestOf(parts...)
}

func loadAnswers(path string) (*answers, error) {
	a, text := &answers{known: map[digest][]digest{}, path: path}, []byte(storedAnswers)
	if path != "" {
		var err error
		if text, err = os.ReadFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	for line := range strings.Lines(string(text)) {
		question, rest, _ := strings.Cut(line, " ")
		var results []digest
		for word := range strings.FieldsSeq(rest) {
			results = append(results, digest(word))
		}
		a.known[digest(question)] = results
	}
	return a, nil
}

// learn asks the oracle about the kernels whose answers are not known.
func (a *answers) learn(folder string, kernels []*kernel) error {
	kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *kernel) bool {
		_, known := a.known[k.question()]
		return known || k.relaxed != ""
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
		question := k.question()
		lines = append(lines, question...)
		for _, r := range results[i] {
			answer := digestOf(r...)
			a.known[question], lines = append(a.known[question], answer), fmt.Append(lines, " ", string(answer))
		}
		lines = append(lines, '\n')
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
