package cl

import (
	"slices"
	"sync"

	"gocl/hw"
)

// commandSequence is the operation that runs a command buffer as it was between
// two updates. So an update never changes a run that has been enqueued.
type commandSequence struct {
	Object
	// mu is the buffer's lock, which guards captured and recording.
	mu       *sync.Mutex
	device   *Device
	commands []*recordedCommand
	// These sum up the commands.
	uses              []use
	prints, meetsHost bool
	launches          uint64
	// recording is the driver's own form of the list, if it has one.
	captured  bool
	recording hw.Recording
}

// newSequence needs the lock.
func (b *CommandBuffer) newSequence() *commandSequence {
	s := &commandSequence{mu: &b.mu, device: b.queue.device, commands: slices.Clone(b.commands)}
	seen := map[use]bool{}
	for _, c := range s.commands {
		c.holdAgain()
		s.prints, s.meetsHost = s.prints || c.Prints, s.meetsHost || c.meetsHost
		s.launches += flagIf(c.IsKernel, 1)
		for _, u := range c.uses {
			if !seen[u] {
				seen[u], s.uses = true, append(s.uses, u)
			}
		}
	}
	s.self = s
	s.holdAgain()
	return s
}

func (*commandSequence) invalid() Code { return InvalidCommandBufferKHR }

func (s *commandSequence) destroy() {
	if s.recording != nil {
		logFailure("closing a recording", s.recording.Close())
	}
	for _, c := range s.commands {
		c.drop()
	}
}

// capture has the driver record the commands, once. It needs the lock.
func (s *commandSequence) capture() {
	// A recording could not follow the printf buffer, which changes from run to run.
	if recorder, ok := s.device.driver.(hw.Recorder); ok && !s.captured && !s.prints && len(s.commands) > 1 {
		recording, err := recorder.Capture(func(q hw.Queue) error { return s.submitEach(q, 0) })
		logFailure("capturing a command buffer", err)
		if err == nil {
			s.recording = recording
		}
	}
	s.captured = true
}

func (s *commandSequence) submitEach(q hw.Queue, printf hw.Address) error {
	for _, c := range s.commands {
		if c.operation != nil {
			if err := c.operation.submit(q, printf); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *commandSequence) submit(q hw.Queue, printf hw.Address) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats.launches.Add(s.launches)
	if s.recording != nil {
		return s.recording.Replay(q)
	}
	return s.submitEach(q, printf)
}
