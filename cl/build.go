package cl

import (
	"slices"
	"time"

	"gocl/compiler"
	"gocl/compiler/options"
	"gocl/internal/record"
)

// Header is a program whose source Compile lets another include by name.
type Header struct {
	Name    string
	Program *Program
}

// buildStep is Build, Compile or Link.
type buildStep struct {
	step                options.Step
	badOptions, failure Code
	// run makes the program for one device, from the input or from what it had there before.
	run func(*Device, compiler.Input, *compiler.Program, options.Options) (*compiler.Program, error)
}

// Build makes an executable for some devices, or for all the program's if there
// are none. The error of a failed build holds its log.
func (p *Program) Build(devices []*Device, optionText string) error {
	if p.linked {
		return Errorf(InvalidOperation, "a program made by linking cannot be built")
	}
	return p.run(buildStep{options.Build, InvalidBuildOptions, BuildProgramFailure, buildExecutable}, devices, optionText)
}

func buildExecutable(d *Device, input compiler.Input, loaded *compiler.Program, o options.Options) (*compiler.Program, error) {
	switch {
	case input != nil:
		return compiler.Build(input, o, d.info.Target)
	case loaded.Kind == compiler.Executable:
		return loaded, nil
	}
	return compiler.Link([]*compiler.Program{loaded}, o, d.info.Target)
}

// Compile makes an object for Link.
func (p *Program) Compile(devices []*Device, optionText string, headers []Header) error {
	texts := map[string][]byte{}
	for i, h := range slices.Backward(headers) { // the first of a name counts
		if h.Program == nil {
			return Errorf(InvalidProgram, "input_headers[%d] is not a program", i)
		}
		if err := p.context.owns("a program of input_headers", h.Program.context); err != nil {
			return err
		}
		texts[h.Name] = []byte(h.Program.source)
	}
	p.mu.Lock()
	binary := p.input == nil
	p.mu.Unlock()
	if binary {
		return Errorf(InvalidOperation, "the program has no source or SPIR-V to compile")
	}
	compile := func(d *Device, input compiler.Input, _ *compiler.Program, o options.Options) (*compiler.Program, error) {
		if source, ok := input.(compiler.Source); ok {
			source.Headers = texts
			input = source
		}
		return compiler.Compile(input, o, d.info.Target)
	}
	return p.run(buildStep{options.Compile, InvalidCompilerOptions, CompileProgramFailure, compile}, devices, optionText)
}

// Link joins objects and libraries. With LinkProgramFailure it returns a
// program too, whose log can be read, and which the caller must release.
func (c *Context) Link(devices []*Device, optionText string, inputs []*Program) (*Program, error) {
	if err := checkDevices(devices, c.devices); err != nil {
		return nil, err
	}
	if len(devices) == 0 {
		devices = c.devices
	}
	objects, linkable, err := c.linkInputs(devices, inputs)
	if err != nil {
		return nil, err
	}
	link := func(d *Device, _ compiler.Input, _ *compiler.Program, o options.Options) (*compiler.Program, error) {
		return compiler.Link(objects[d], o, d.info.Target)
	}
	p := c.newProgram(devices, nil)
	p.linked = true
	err = p.run(buildStep{options.Link, InvalidLinkerOptions, LinkProgramFailure, link}, linkable, optionText)
	if err != nil && CodeOf(err) != LinkProgramFailure {
		return nil, firstError(err, p.Release())
	}
	return p, err
}

// linkInputs returns the objects for each device, and the devices that have any.
func (c *Context) linkInputs(devices []*Device, inputs []*Program) (map[*Device][]*compiler.Program, []*Device, error) {
	if len(inputs) == 0 {
		return nil, nil, Errorf(InvalidValue, "input_programs is empty")
	}
	objects := map[*Device][]*compiler.Program{}
	for i, input := range inputs {
		if input == nil {
			return nil, nil, Errorf(InvalidProgram, "input_programs[%d] is not a program", i)
		}
		if err := c.owns("a program of input_programs", input.context); err != nil {
			return nil, nil, err
		}
	}
	var linkable []*Device
	for _, d := range devices {
		var found []*compiler.Program
		for _, input := range inputs {
			b, err := input.buildFor(d)
			if err == nil && b.status != BuildInProgress && b.compiled != nil && b.compiled.Kind != compiler.Executable {
				found = append(found, b.compiled)
			}
		}
		if len(found) == len(inputs) {
			objects[d], linkable = found, append(linkable, d)
		} else if len(found) > 0 {
			return nil, nil, Errorf(InvalidOperation, "only some of input_programs are objects or libraries for %s", d.info.Name)
		}
	}
	if linkable == nil {
		return nil, nil, Errorf(InvalidOperation, "input_programs holds no objects or libraries")
	}
	return objects, linkable, nil
}

// run takes a step on some devices, without the lock, so that other threads see it in progress.
func (p *Program) run(s buildStep, devices []*Device, text string) error {
	if err := checkDevices(devices, p.devices); err != nil {
		return err
	}
	chosen, input, err := p.begin(devices, text)
	if err != nil {
		return err
	}
	parsed, optionsErr := options.Parse(text, s.step)
	results := make([]build, len(chosen))
	for n, i := range chosen {
		d, result := p.devices[i], &results[n]
		// Sub-devices share code and variables.
		if twin := slices.IndexFunc(chosen[:n], func(j int) bool { return p.devices[j].root == d.root }); twin >= 0 && input != nil {
			if *result = results[twin]; result.executable != nil {
				result.executable.holdAgain()
			}
			continue
		}
		var failure error
		*result, failure = p.runOn(i, s, input, parsed, optionsErr)
		err = firstError(err, failure)
	}
	for n, i := range chosen {
		results[n].options = text
		p.finish(i, results[n])
	}
	stats.builds.Add(1)
	if err != nil {
		stats.failedBuilds.Add(1)
	}
	return err
}

// begin marks some devices' builds as in progress, and returns their indices.
func (p *Program) begin(devices []*Device, options string) ([]int, compiler.Input, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.kernels > 0 {
		return nil, nil, Errorf(InvalidOperation, "%d kernels of the program have not been released", p.kernels)
	}
	var chosen []int
	for i, d := range p.devices {
		if len(devices) == 0 || slices.Contains(devices, d) {
			if p.builds[i].status == BuildInProgress {
				return nil, nil, Errorf(InvalidOperation, "a build of the program for %s is in progress", d.info.Name)
			}
			chosen = append(chosen, i)
		}
	}
	for _, i := range chosen {
		p.builds[i].status, p.builds[i].options = BuildInProgress, options
	}
	return chosen, p.input, nil
}

func (p *Program) runOn(i int, s buildStep, input compiler.Input, o options.Options, optionsErr error) (build, error) {
	defer traceCompiler(s.step.String(), time.Now())
	// Nobody else changes a build that is in progress.
	d, before := p.devices[i], p.builds[i].compiled
	failed := func(code Code, err error) (build, error) {
		b := build{status: BuildError, log: err.Error()}
		if input == nil {
			b.compiled = before // a binary cannot be made again
		}
		return b, &Error{code, err}
	}
	if optionsErr != nil {
		return failed(s.badOptions, optionsErr)
	}
	compiled, err := s.run(d, input, before, o)
	if err != nil {
		return failed(s.failure, err)
	}
	source, fromSource := input.(compiler.Source)
	if fromSource && record.File() != nil {
		record.Keep(compiled.Digest()+record.SourceSuffix, func() []byte { return source.Text })
	}
	b := build{status: BuildSuccess, log: compiled.Log, hidesArgs: fromSource && !o.KernelArgInfo}
	b.setCompiled(p.context, d, compiled, compiled == before)
	if err := checkAssembly(b.executable); err != nil {
		b.executable.drop()
		return failed(s.failure, err)
	}
	return b, nil
}

// checkAssembly has the vendor's compiler judge inline assembly now, and not at the
// first launch: programs try a build to learn which instructions they may use.
func checkAssembly(x *executable) error {
	for i := 0; x != nil && i < len(x.kernels); i++ {
		if k := &x.kernels[i]; k.HasAssembly {
			if _, err := k.jit.Program(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *Program) finish(i int, result build) {
	p.mu.Lock()
	old := p.builds[i].executable
	p.builds[i] = result
	p.mu.Unlock()
	if old != nil {
		old.drop()
	}
}
