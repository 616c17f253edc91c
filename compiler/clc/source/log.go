package source

import (
	"fmt"
	"strings"
)

const (
	maxErrors   = 20
	maxWarnings = 100
	// A log quotes so many bytes on either side of a caret, and so many of a message.
	maxContext, maxMessage = 120, 2000
)

// Log collects the diagnostics of one compilation.
type Log struct {
	Files Set
	// NoWarnings drops warnings, even if WarningsAreErrors is set.
	NoWarnings, WarningsAreErrors bool

	text strings.Builder
	// promoted counts the errors that began as warnings.
	errors, promoted int
	lastError        Pos
	given            []given
	// pushed and pragmas are the stack and the count of diagnostic pragmas.
	pushed  []*policy
	pragmas int
	// abandoning is set while Abandon unwinds, so that Attempt recovers no other panic.
	abandoning bool
}

// abort is the panic with which Fatalf leaves Run.
type abort struct{}

// Run calls compile, which ends early at a fatal error, and reports whether the
// log is free of errors.
func (l *Log) Run(compile func()) (ok bool) {
	defer func() {
		if r := recover(); r != nil && r != (abort{}) {
			panic(r)
		}
	}()
	compile()
	return !l.Failed()
}

// Failed reports whether there was an error.
func (l *Log) Failed() bool { return l.errors > 0 }

// IsBroken reports whether there was an error that may have made the compilation skip something.
func (l *Log) IsBroken() bool { return l.errors > l.promoted }

// Errorf reports an error, unless it follows from one at the same place.
func (l *Log) Errorf(pos Pos, format string, args ...any) {
	if pos == l.lastError && pos != 0 {
		return
	}
	l.lastError = pos
	l.report(pos, fmt.Sprintf(format, args...))
}

func (l *Log) report(pos Pos, message string) {
	if l.errors == maxErrors {
		l.Fatalf(0, "too many errors")
	}
	l.errors++
	l.write(pos, "error", message)
}

// Fatalf reports an error and ends the compilation.
func (l *Log) Fatalf(pos Pos, format string, args ...any) {
	l.errors++
	l.write(pos, "fatal error", fmt.Sprintf(format, args...))
	panic(abort{})
}

// Failf reports an error and abandons the innermost Attempt.
func (l *Log) Failf(pos Pos, format string, args ...any) {
	l.Errorf(pos, format, args...)
	l.Abandon()
}

// Abandon ends the innermost Attempt, because of an error that is in the log.
func (l *Log) Abandon() {
	l.abandoning = true
	panic(abort{})
}

// Attempt calls work, and reports whether it ran to its end.
func (l *Log) Attempt(work func()) (ok bool) {
	defer func() {
		if l.abandoning {
			l.abandoning = false
			_ = recover()
		}
	}()
	work()
	return true
}

// String returns the log as valid UTF-8, whatever the source's encoding.
func (l *Log) String() string {
	return strings.ReplaceAll(strings.ToValidUTF8(l.text.String(), "?"), "\x00", " ")
}

func (l *Log) write(pos Pos, severity, message string) {
	if len(message) > maxMessage {
		message = message[:maxMessage] + "..."
	}
	if pos == 0 {
		fmt.Fprintf(&l.text, "%s: %s\n", severity, message)
		return
	}
	at := l.Files.Position(pos)
	l.writeIncluders(at.includedAt)
	start := max(0, at.Column-1-maxContext)
	fmt.Fprintf(&l.text, "%s:%d:%d: %s: %s\n%s\n%s^\n", at.Name, at.Line, at.Column, severity, message,
		at.Text[start:min(len(at.Text), at.Column+maxContext)], strings.Map(blank, at.Text[start:at.Column-1]))
}

func (l *Log) writeIncluders(pos Pos) {
	if pos != 0 {
		at := l.Files.Position(pos)
		l.writeIncluders(at.includedAt)
		fmt.Fprintf(&l.text, "In file included from %s:%d:\n", at.Name, at.Line)
	}
}

// blank keeps tabs, so that a caret lines up whatever their width.
func blank(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}
