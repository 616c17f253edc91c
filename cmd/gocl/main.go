// Command gocl compiles and inspects OpenCL programs, lists and checks devices, and measures applications.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"gocl/cl"
)

// The exit codes.
const (
	exitSuccess = iota
	exitFailure
	exitUsage
)

// command is a subcommand. Its setup declares flags, and returns what runs once they are parsed.
type command struct {
	name, operands, summary string
	setup                   func(*flag.FlagSet) action
}

// commandOperands are a command line, whose flags are its own.
const commandOperands = "-- COMMAND [ARGUMENT...]"

type action func(c console, operands []string) error

// console is where a command writes. Errors in writing have nowhere to go.
type console struct{ out, err io.Writer }

func (c console) printf(format string, args ...any) { _, _ = fmt.Fprintf(c.out, format, args...) }
func (c console) warnf(format string, args ...any)  { _, _ = fmt.Fprintf(c.err, format, args...) }

// usageError is a mistake in the command line.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func commands() []command {
	return []command{
		{"devices", "", "list the devices, and say why each driver that has none is absent", setUpDevices},
		{"compile", "FILE", "compile OpenCL C, SPIR-V or a binary for product families, with no device", setUpCompile},
		{"inspect", "FILE", "list the families, kernels and variables in a program binary or SPIR-V", setUpInspect},
		{"profile", commandOperands, "run a program on gocl, and say where its time goes", setUpProfile},
		{"compare", commandOperands, "run a program on gocl and on other implementations, and compare the times", setUpCompare},
		{"selftest", "", "check every device, and print a report", setUpSelfTest},
		{"cache", "[clear]", "show the build cache, or clear it", setUpCache},
	}
}

func main() { os.Exit(run(os.Args[1:], console{os.Stdout, os.Stderr})) }

func run(args []string, c console) int {
	if len(args) == 0 {
		c.warnf("%s", overview())
		return exitUsage
	}
	switch strings.TrimLeft(args[0], "-") {
	case "version":
		c.printf("gocl %s\n", cl.Version)
		return exitSuccess
	case "help", "h":
		if len(args) == 1 {
			c.printf("%s", overview())
			return exitSuccess
		}
		args = []string{args[1], "-help"}
	}
	for _, cmd := range commands() {
		if cmd.name == args[0] {
			return cmd.run(args[1:], c)
		}
	}
	c.warnf("gocl: unknown command %q\n\n%s", args[0], overview())
	return exitUsage
}

func overview() string {
	text := "Usage: gocl COMMAND [flags]\n\n"
	for _, cmd := range commands() {
		text += fmt.Sprintf("  %-9s %s\n", cmd.name, cmd.summary)
	}
	return text + "\n'gocl COMMAND --help' lists a command's flags, and 'gocl --version' gives the version.\n" +
		"The exit code is 0 on success, 1 on failure, and 2 for a wrong command line.\n"
}

func (cmd command) run(args []string, c console) int {
	flags := flag.NewFlagSet(cmd.name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	act := cmd.setup(flags)
	operands, err := parseFlags(flags, args, cmd.operands != commandOperands)
	if err == nil {
		err = cmd.checkOperands(operands)
	}
	if err == nil {
		err = act(c, operands)
	}
	switch {
	case err == nil:
		return exitSuccess
	case errors.Is(err, flag.ErrHelp):
		c.printf("Usage: gocl %s [flags] %s\n\n%s%s.\n\n", cmd.name, cmd.operands, strings.ToUpper(cmd.summary[:1]), cmd.summary[1:])
		flags.SetOutput(c.out)
		flags.PrintDefaults()
		return exitSuccess
	case errors.As(err, new(usageError)):
		c.warnf("gocl %s: %v\nSee 'gocl %s --help'.\n", cmd.name, err, cmd.name)
		return exitUsage
	case errors.As(err, new(buildLog)):
		c.warnf("%s\n", strings.TrimRight(err.Error(), "\n"))
	default:
		c.warnf("gocl %s: %v\n", cmd.name, err)
	}
	return exitFailure
}

func (cmd command) checkOperands(operands []string) error {
	switch {
	case cmd.operands == "" && len(operands) > 0:
		return usagef("it takes no operand")
	case cmd.operands == "FILE" && len(operands) != 1:
		return usagef("it takes one file")
	case cmd.operands == commandOperands && len(operands) == 0:
		return usagef("it takes a command to run")
	}
	return nil
}

// parseFlags takes flags after operands too, if they may be mixed.
func parseFlags(flags *flag.FlagSet, args []string, mixed bool) (operands []string, err error) {
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, usageError{err}
		}
		if flags.NArg() == 0 || !mixed {
			return append(operands, flags.Args()...), nil
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
}
