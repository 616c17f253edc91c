// Package pass makes pipelines data: named passes in lists, with rules about their
// order, and one Runner that checks the rules, and verifies, times and prints.
package pass

import (
	"reflect"
	"runtime"
	"slices"
	"strings"

	"gocl/compiler/ir"
)

// Fact is something that has happened to a function for good, in words that can follow "once".
type Fact string

// Pass changes a function, or is a list of passes that do. It reports whether anything changed.
type Pass struct {
	name string
	run  func(*ir.Function) bool

	// A list runs its head, and then does with its body what its form says.
	form       form
	head, body []Pass

	after, before, establishes []Fact
}

type form uint8

const (
	single form = iota
	sequence
	ifChanged
	whileChanging
	guarded
)

// MaxRounds bounds every repetition of passes, and so the compile time.
const MaxRounds = 8

// Of makes a pass of each function, under its name in Go, and lists them. Each
// takes a swept function, leaves it swept, and reports whether it changed it.
func Of(functions ...func(*ir.Function) bool) Pass {
	passes := make([]Pass, len(functions))
	for i, run := range functions {
		passes[i].run = run
	}
	if len(passes) == 1 {
		return passes[0]
	}
	return List(passes...)
}

func (p *Pass) String() string {
	if p.name != "" || p.form != single {
		return p.name
	}
	name := strings.TrimSuffix(runtime.FuncForPC(reflect.ValueOf(p.run).Pointer()).Name(), "-fm") // which marks a bound method
	return name[strings.LastIndexByte(name, '.')+1:]
}

// New is Of for a closure, which has no name of its own.
func New(name string, run func(*ir.Function) bool) Pass { return Pass{name: name, run: run} }

// Always is New for a pass that does not track its changes.
func Always(name string, run func(*ir.Function)) Pass {
	return New(name, func(f *ir.Function) bool {
		run(f)
		return true
	})
}

// List runs passes in turn.
func List(passes ...Pass) Pass { return Pass{form: sequence, head: passes} }

// Stage is a List that has a name, after which it can be printed.
func Stage(name string, passes ...Pass) Pass { return Pass{name: name, form: sequence, head: passes} }

// When is a List that is empty unless a condition, such as one on the target, holds.
func When(holds bool, passes ...Pass) Pass {
	if !holds {
		return List()
	}
	return List(passes...)
}

// Where is a List that runs only on a function that passes a test.
func Where(test func(*ir.Function) bool, passes ...Pass) Pass {
	return Pass{form: guarded, run: test, body: passes}
}

// If runs a pass, and then others if it changed anything.
func If(first Pass, then ...Pass) Pass { return Pass{form: ifChanged, head: []Pass{first}, body: then} }

// While repeats If until the first pass changes nothing, or for MaxRounds.
func While(first Pass, then ...Pass) Pass {
	return Pass{form: whileChanging, head: []Pass{first}, body: then}
}

// After adds the rule that the pass runs only once the facts are established.
func (p Pass) After(facts ...Fact) Pass {
	p.after = slices.Concat(p.after, facts)
	return p
}

// Before adds the rule that the pass runs only until one of the facts is established.
func (p Pass) Before(facts ...Fact) Pass {
	p.before = slices.Concat(p.before, facts)
	return p
}

// Establishes says that the facts hold once the pass has run.
func (p Pass) Establishes(facts ...Fact) Pass {
	p.establishes = slices.Concat(p.establishes, facts)
	return p
}
