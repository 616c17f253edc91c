package schedule

// pendingList holds a timeline's commands that are not yet submitted, in the order
// of enqueueing. It knows which of them may have become ready, so that the cost of
// an event's end does not grow with the number of commands that wait for others.
type pendingList struct {
	commandList
	// barrier is the first command that all later ones follow. The commands from
	// unchecked on have not been checked, and are not while there is a barrier.
	barrier, unchecked *Command
	// blockedBy has, for each event, the commands that it blocked at their first check.
	blockedBy map[*Event][]*pendingEntry
	// candidates may have become ready; printing lacked only a printf buffer.
	candidates, printing entryQueue
	// recheckAll says that submitted work has failed, which any pending command may follow.
	recheckAll bool
}

// pendingEntry stands for a command that has been checked. Lists keep it after the command has left, and been reused.
type pendingEntry struct {
	command *Command
	// blockers counts its places in blockedBy.
	blockers int
}

type entryQueue []*pendingEntry

// pop returns the first command that is still pending, or nil.
func (q *entryQueue) pop() *Command {
	for len(*q) > 0 {
		c := (*q)[0].command
		if *q = (*q)[1:]; c != nil {
			return c
		}
	}
	return nil
}

func (p *pendingList) add(c *Command) {
	p.push(c)
	if p.unchecked == nil {
		p.unchecked = c
	}
}

func (p *pendingList) take(c *Command) {
	if c == p.unchecked {
		p.unchecked = c.next
	}
	if c == p.barrier {
		p.barrier = nil
	}
	if c.entry != nil {
		c.entry.command, c.entry = nil, nil
	}
	wasFirst := c == p.head
	p.remove(c)
	if p.head == nil {
		*p = pendingList{} // which forgets events that never end
	} else if wasFirst && p.head.AfterAll && p.head.entry != nil {
		p.candidates = append(p.candidates, p.head.entry)
	}
}

// markBlocked notes what holds back a command that is not ready.
func (p *pendingList) markBlocked(c *Command) {
	if entry := c.entry; entry != nil {
		if entry.blockers == 0 && c.Prints {
			p.printing = append(p.printing, entry)
		}
		return
	}
	entry := &pendingEntry{command: c}
	c.entry, p.unchecked = entry, c.next
	if c.BeforeAll {
		p.barrier = c
	}
	if p.blockedBy == nil {
		p.blockedBy = map[*Event][]*pendingEntry{}
	}
	for _, e := range c.waits {
		if !e.permits(c.Timeline) {
			p.blockedBy[e] = append(p.blockedBy[e], entry)
			entry.blockers++
		}
	}
	p.candidates = append(p.candidates, entry) // an event may have changed since the check
}

// resolve takes note of an event that has failed, or permits its followers.
func (p *pendingList) resolve(e *Event) {
	for _, entry := range p.blockedBy[e] {
		if entry.blockers--; entry.blockers == 0 || e.status.Load() == Failed {
			p.candidates = append(p.candidates, entry)
		}
	}
	delete(p.blockedBy, e)
}

// nextCandidate returns nil if no command may have become ready.
func (p *pendingList) nextCandidate(canPrint bool) *Command {
	if p.recheckAll {
		p.recheckAll = false
		for c := p.head; c != p.unchecked; c = c.next {
			p.candidates = append(p.candidates, c.entry)
		}
	}
	c := p.candidates.pop()
	if c == nil && canPrint {
		c = p.printing.pop()
	}
	if c == nil && p.barrier == nil {
		c = p.unchecked
	}
	return c
}
