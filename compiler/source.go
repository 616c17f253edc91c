package compiler

import (
	"gocl/compiler/options"
	"gocl/target"
)

// Source returns the files that the positions in the program's IR refer to. Their
// texts are known unless it comes from SPIR-V, or from a binary that was built without -g.
func (p *Program) Source() (*target.Source, error) {
	m, err := p.module()
	if err != nil {
		return nil, err
	}
	s := &target.Source{Files: m.Files, Texts: m.Texts}
	if s.Texts == nil && p.texts != nil {
		s.Texts = p.texts()
	}
	return s, nil
}

// retranslate runs the front end again, which spares other builds the cost of keeping texts.
func retranslate(in Input, kind Kind, o options.Options, t *target.Target) []string {
	o.Source.Annotated = true
	unit, err := in.translate(kind, o, t)
	if err != nil {
		return nil // an included file has gone
	}
	return unit.module.Texts
}

// joinTexts follows the linker, which lists its inputs' files in turn.
func joinTexts(inputs []*Program) (texts []string) {
	for _, in := range inputs {
		s, err := in.Source()
		if err != nil {
			return nil
		}
		own := make([]string, len(s.Files))
		copy(own, s.Texts)
		texts = append(texts, own...)
	}
	return texts
}
