// Package analysis says what a kernel needs and touches, and lays out its memory. It changes no IR.
package analysis

import (
	"slices"

	"gocl/compiler/ir"
	"gocl/target"
)

// Facts works out what target.Kernel says of a kernel's body. The module
// has no recursion and no undefined function.
type Facts struct {
	segment   map[*ir.Variable]int64
	summaries map[*ir.Function]*summary
}

// summary describes a function together with all that it calls.
type summary struct {
	// values counts the operations with every call inlined.
	values                  int64
	privateBytes            int64
	locals                  []*ir.Variable
	groups, subGroups       bool
	usesPrintf, usesSegment bool
	// written says, for each parameter, whether memory may be written through it.
	written []bool
	// needed says, for each parameter, whether its value matters.
	needed []bool
}

// NewFacts takes the offsets of the variables in the program's segment.
func NewFacts(segment map[*ir.Variable]int64) *Facts {
	return &Facts{segment, map[*ir.Function]*summary{}}
}

// FillIn completes a kernel's target.Kernel, and returns its inlined size.
func (ff *Facts) FillIn(f *ir.Function) int64 {
	s, k := ff.summarize(f), f.Kernel
	k.LocalBytes, k.PrivateBytes = int(PackedSize(s.locals)), int(s.privateBytes)
	k.UsesSubGroups, k.UsesPrintf, k.UsesSegment = s.subGroups, s.usesPrintf, s.usesSegment
	k.SeesGroups = s.groups || s.subGroups || len(s.locals) > 0
	for i := range k.Args {
		switch arg := &k.Args[i]; arg.Kind {
		case target.LocalArg:
			k.SeesGroups = true
		case target.GlobalArg, target.ConstantArg:
			arg.Unwritten = !s.written[i]
		case target.ImageArg:
			arg.Unwritten = arg.Access == target.ReadOnly
		}
	}
	return s.values
}

func (ff *Facts) summarize(f *ir.Function) *summary {
	s := ff.summaries[f]
	if s != nil {
		return s
	}
	s = &summary{}
	needed := neededValues(f, func(callee *ir.Function) []bool { return ff.summarize(callee).needed })
	for _, param := range f.Params {
		s.needed = append(s.needed, needed[param.ID])
	}
	for _, b := range f.Blocks {
		s.values += int64(len(b.Phis) + len(b.Values) + 1)
		for v := range b.All {
			if needed[v.ID] || v.Op != ir.OpWorkItem || v.Query == ir.QueryPrintfBuffer {
				ff.note(s, v)
			}
			for _, arg := range v.Args {
				ff.noteOperand(s, arg)
			}
		}
		if b.Control != nil {
			ff.noteOperand(s, b.Control)
		}
	}
	s.privateBytes = min(s.privateBytes+PackedSize(f.Privates), saturation)
	s.written = writtenParams(f, func(callee *ir.Function) []bool { return ff.summaries[callee].written })
	ff.summaries[f] = s
	return s
}

func (ff *Facts) note(s *summary, v *ir.Value) {
	switch v.Op {
	case ir.OpCall:
		s.include(ff.summarize(v.Callee))
	case ir.OpBarrier:
		s.groups = true
	case ir.OpSubGroupBarrier, ir.OpSubGroupLane, ir.OpShuffle, ir.OpBallot:
		s.subGroups = true
	case ir.OpWorkItem:
		switch v.Query {
		case ir.QueryGlobalID, ir.QueryGlobalSize, ir.QueryGlobalOffset, ir.QueryWorkDim:
		case ir.QueryPrintfBuffer:
			s.usesPrintf = true
		default:
			s.groups = true
		}
	}
}

func (ff *Facts) noteOperand(s *summary, v *ir.Value) {
	if v.Op != ir.OpVariable || v.Variable.Space == ir.Private {
		return
	}
	if v.Variable.Space == ir.Local {
		s.addLocal(v.Variable)
	} else if _, shared := ff.segment[v.Variable]; shared {
		s.usesSegment = true
	}
}

func (s *summary) addLocal(v *ir.Variable) {
	if !slices.Contains(s.locals, v) {
		s.locals = append(s.locals, v)
	}
}

func (s *summary) include(callee *summary) {
	s.values = min(s.values+callee.values, saturation)
	s.privateBytes = max(s.privateBytes, callee.privateBytes)
	s.groups, s.subGroups = s.groups || callee.groups, s.subGroups || callee.subGroups
	s.usesPrintf, s.usesSegment = s.usesPrintf || callee.usesPrintf, s.usesSegment || callee.usesSegment
	for _, v := range callee.locals {
		s.addLocal(v)
	}
}
