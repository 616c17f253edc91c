package cl

import (
	"gocl/compiler/printf"
	"gocl/hw"
	"gocl/internal/logging"
)

const (
	// printfTextSize is the output that one launch is promised.
	printfTextSize = 1 << 20
	// printfBufferSize has room for that, though each record holds its format and whole arguments.
	printfBufferSize = 16 * printfTextSize
	// maxPrintfBuffers bounds a queue's running commands that print.
	maxPrintfBuffers = 4
)

// printer lends printf buffers to the commands of a queue, whose lock guards it.
type printer struct {
	idle   []hw.Address
	lent   int
	header []byte
}

func (p *printer) available() bool { return p.lent < maxPrintfBuffers }

// open returns a buffer that is empty for the queue's next work.
func (p *printer) open(q *Queue) (hw.Address, error) {
	if len(p.idle) == 0 {
		address, err := q.device.driver.Allocate(hw.DeviceMemory, printfBufferSize)
		if err != nil {
			return 0, err
		}
		p.idle, p.header = append(p.idle, address), printf.Header(printfBufferSize)
	}
	buffer := p.idle[len(p.idle)-1]
	if err := q.driver.Fill(buffer, p.header, printf.HeaderSize); err != nil {
		return 0, err
	}
	p.idle = p.idle[:len(p.idle)-1]
	p.lent++
	return buffer, nil
}

// finish takes a buffer back, and prints it if its command ran.
func (p *printer) finish(d *Device, buffer hw.Address, ran bool) {
	if ran {
		logFailure("printing a kernel's output", printBuffer(d, buffer))
	}
	p.idle = append(p.idle, buffer)
	p.lent--
}

func printBuffer(d *Device, buffer hw.Address) error {
	records := View[byte](dataAt(buffer, printfBufferSize))
	if !d.info.HostMemory {
		header := make([]byte, printf.HeaderSize)
		if err := d.download(header, buffer); err != nil {
			return err
		}
		records = make([]byte, min(printf.Used(header), printfBufferSize))
		if err := d.download(records, buffer); err != nil {
			return err
		}
	}
	_, err := logging.Stdout.Write(printf.Append(nil, records))
	return err
}

func (p *printer) close(d *Device) {
	for _, buffer := range p.idle {
		d.free(buffer)
	}
}
